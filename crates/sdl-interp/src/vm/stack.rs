//! The registers of the running code, and what is kept of them while a task waits.

use std::cell::Cell;

use sdl_sim::Fault;
use sdl_sim::engine::Datum;
use sdl_syntax::Span;
use smallvec::SmallVec;
use thin_vec::ThinVec;

use super::batch::Buffers;
use crate::bytecode::{Code, REGISTERS, Register};

/// All tasks take turns on one stack. It reaches a full window past any frame, so a register needs no bounds check.
#[derive(Default)]
pub struct Stack {
    pub words: Vec<u64>,
    pub data: Vec<Datum>,
    /// The same, for batches.
    pub buffers: Buffers,
}

/// Where the machine is.
#[derive(Clone, Copy, Default)]
pub struct Cursor {
    /// The address of the next op.
    pub next: u32,
    /// Where the frame starts in each row.
    pub words: u32,
    pub data: u32,
    pub depth: u32,
}

/// A task that is not running: plain data.
#[derive(Clone, Default)]
pub struct Fiber {
    pub cursor: Cursor,
    pub words: SmallVec<[u64; 3]>,
    pub data: ThinVec<Datum>,
}

/// In registers of either row: a gigabyte of data, or a quarter of that in words. Only huge frames get there.
const LARGEST_STACK: usize = 1 << 25;

thread_local! {
    /// Saves a short call from the host the cost of a new stack.
    static SPARE: Cell<Option<Stack>> = const { Cell::new(None) };
}

impl Stack {
    pub fn borrow(code: &Code) -> Self {
        let mut stack = SPARE.take().unwrap_or_else(|| Self { words: vec![0; 2 * REGISTERS], ..Self::default() });
        _ = stack.make_room(code, 0, 0);
        stack
    }

    pub fn give_back(self) {
        SPARE.set(Some(self));
    }

    /// For a frame that starts at these places.
    #[inline]
    pub fn make_room(&mut self, code: &Code, words: usize, data: usize) -> Result<(), Fault> {
        let (words, data) = (words + REGISTERS, data + code.data_registers + 1);
        if words > self.words.len() || data > self.data.len() { self.grow(words, data) } else { Ok(()) }
    }

    #[cold]
    fn grow(&mut self, words: usize, data: usize) -> Result<(), Fault> {
        if words.max(data) > LARGEST_STACK {
            return Err(format!("the calls under way hold more than {LARGEST_STACK} values").into());
        }
        self.words.resize(words.max(self.words.len()), 0);
        self.data.resize(data.max(self.data.len()), Datum::default());
        Ok(())
    }

    /// Starts a callee's frame, at these distances from the caller's.
    #[inline(always)]
    pub fn call(
        &mut self,
        code: &Code,
        cursor: &mut Cursor,
        address: u32,
        shift: (Register, Register),
        most: u32,
    ) -> Result<(), Fault> {
        if cursor.depth >= most {
            return Err(too_deep(most));
        }
        let (words, data) = (cursor.words + u32::from(shift.0), cursor.data + u32::from(shift.1));
        self.make_room(code, words as usize, data as usize)?;
        self.words[words as usize] = u64::from(cursor.next) | u64::from(shift.0) << 32 | u64::from(shift.1) << 48;
        *cursor = Cursor { next: address, words, data, depth: cursor.depth + 1 };
        Ok(())
    }

    /// Starts a first frame at these places. Returning from it ends the execution.
    #[inline]
    pub fn enter(&mut self, address: u32, words: usize, data: usize) -> Cursor {
        self.words[words] = 0;
        Cursor { next: address, words: words as u32, data: data as u32, depth: 0 }
    }

    /// Moves a task's frames onto the stack.
    #[inline(always)]
    pub fn load(&mut self, code: &Code, fiber: &mut Fiber) -> Cursor {
        // The frames fitted when they were saved, though perhaps on another thread's stack.
        _ = self.make_room(code, fiber.cursor.words as usize, fiber.cursor.data as usize);
        copy_words(&mut self.words, &fiber.words);
        if !fiber.data.is_empty() {
            self.data.iter_mut().zip(fiber.data.drain(..)).for_each(|(register, datum)| *register = datum);
        }
        fiber.cursor
    }

    /// Moves all that lies below these places off the stack.
    #[inline(always)]
    pub fn save(&mut self, cursor: Cursor, words: usize, data: usize, fiber: &mut Fiber) {
        fiber.cursor = cursor;
        if fiber.words.len() != words {
            fiber.words.resize(words, 0);
        }
        copy_words(&mut fiber.words, &self.words[..words]);
        if data > 0 {
            fiber.data.extend(self.data[..data].iter_mut().map(std::mem::take));
        }
    }

    /// Drops what frames that will never return still hold.
    pub fn abandon(&mut self, code: &Code, from: usize, cursor: Cursor) {
        let end = (cursor.data as usize + code.data_registers + 1).min(self.data.len());
        self.data[from.min(end)..end].fill(Datum::default());
    }
}

impl Cursor {
    /// Goes back to the caller, by the frame's link.
    #[inline(always)]
    pub fn leave(&mut self, link: u64) {
        self.next = link as u32;
        self.words -= u32::from((link >> 32) as Register);
        self.data -= (link >> 48) as u32;
        self.depth = self.depth.wrapping_sub(1);
    }

    /// The address of the op that each frame is at, innermost first.
    pub fn addresses(mut self, words: &[u64]) -> impl Iterator<Item = u32> {
        std::iter::from_fn(move || {
            let address = self.next.checked_sub(1)?;
            self.leave(*words.get(self.words as usize)?);
            Some(address)
        })
    }

    /// The innermost place that someone wrote.
    pub fn span(self, code: &Code, words: &[u64]) -> Option<Span> {
        self.addresses(words).find_map(|address| code.span(address))
    }
}

impl Fiber {
    /// A block that has not begun, with its captures.
    pub fn new(address: u32, words: impl IntoIterator<Item = u64>, data: Vec<Datum>) -> Self {
        Self {
            cursor: Cursor { next: address, ..Cursor::default() },
            words: [0].into_iter().chain(words).collect(),
            data: data.into(),
        }
    }
}

#[cold]
fn too_deep(most: u32) -> Fault {
    Fault::from(format!("calls are nested deeper than the limit of {most}")).hint("does a recursion lack its end?")
}

/// Most frames are a few words, for which a call of `memcpy` would cost more than the rest of a switch of tasks.
#[inline(always)]
fn copy_words(to: &mut [u64], from: &[u64]) {
    match *from {
        [a] => to[0] = a,
        [a, b] => (to[0], to[1]) = (a, b),
        [a, b, c] => (to[0], to[1], to[2]) = (a, b, c),
        _ => to[..from.len()].copy_from_slice(from),
    }
}
