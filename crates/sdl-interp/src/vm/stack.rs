//! The registers of the running code, and what is kept of them while a task waits.

use std::cell::Cell;

use sdl_sim::Fault;
use sdl_sim::engine::Datum;
use sdl_syntax::Span;
use smallvec::SmallVec;
use thin_vec::ThinVec;

use super::batch::Buffers;
use super::frame::Words;
use crate::bytecode::{Code, REGISTERS, Register};

/// All tasks take turns on one stack. It always has room for every register that the top frame could name, so that
/// reading a word register needs no bounds check.
#[derive(Default)]
pub struct Stack {
    pub words: Vec<u64>,
    pub data: Vec<Datum>,
    /// The memory for the registers of batches.
    pub buffers: Buffers,
}

/// A place in each of the stack's two rows.
#[derive(Clone, Copy)]
pub struct StackPosition {
    pub words: usize,
    pub data: usize,
}

impl StackPosition {
    pub const BOTTOM: Self = Self { words: 0, data: 0 };

    #[inline(always)]
    pub fn new(words: u32, data: u32) -> Self {
        Self { words: words as usize, data: data as usize }
    }

    /// The first free place after a call's result that starts here, which is at most a vector or a datum.
    pub fn above_result(self) -> Self {
        Self { words: self.words + 3, data: self.data + 1 }
    }
}

/// How far a callee's frame starts from its caller's, in each row.
#[derive(Clone, Copy)]
pub struct FrameShift {
    pub words: Register,
    pub data: Register,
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

/// The frames of a task that is not running. They are plain data, so they can be cloned.
#[derive(Clone, Default)]
pub struct Fiber {
    pub cursor: Cursor,
    pub words: SmallVec<[u64; 3]>,
    pub data: ThinVec<Datum>,
}

/// The most registers in either row, which is a gigabyte of data or a quarter of that in words. Only a recursion with
/// huge frames gets there before the limit on calls.
const LARGEST_STACK: usize = 1 << 25;

thread_local! {
    /// The stack of the last call from the host, kept so that a short call need not allocate one.
    static SPARE: Cell<Option<Stack>> = const { Cell::new(None) };
}

impl Stack {
    pub fn borrow(code: &Code) -> Self {
        let mut stack = SPARE.take().unwrap_or_else(|| Self { words: vec![0; 2 * REGISTERS], ..Self::default() });
        _ = stack.make_room(code, StackPosition::BOTTOM);
        stack
    }

    pub fn give_back(self) {
        SPARE.set(Some(self));
    }

    /// Makes room for a frame that starts at `start`.
    #[inline]
    pub fn make_room(&mut self, code: &Code, start: StackPosition) -> Result<(), Fault> {
        let words = start.words + size_of::<Words>() / size_of::<u64>();
        let data = start.data + code.data_registers + 1;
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

    /// Starts a callee's frame, and moves the cursor into it.
    #[inline(always)]
    pub fn call(
        &mut self,
        code: &Code,
        cursor: &mut Cursor,
        address: u32,
        shift: FrameShift,
        most_calls: u32,
    ) -> Result<(), Fault> {
        if cursor.depth >= most_calls {
            return Err(too_deep(most_calls));
        }
        let words = cursor.words + u32::from(shift.words);
        let data = cursor.data + u32::from(shift.data);
        self.make_room(code, StackPosition::new(words, data))?;
        // This is the link, which `Cursor::leave` takes apart again.
        self.words[words as usize] =
            u64::from(cursor.next) | u64::from(shift.words) << 32 | u64::from(shift.data) << 48;
        *cursor = Cursor { next: address, words, data, depth: cursor.depth + 1 };
        Ok(())
    }

    /// Starts a first frame. Its link leads to the `End` at address 0, so returning from it ends the execution.
    #[inline]
    pub fn enter(&mut self, address: u32, start: StackPosition) -> Cursor {
        self.words[start.words] = 0;
        Cursor { next: address, words: start.words as u32, data: start.data as u32, depth: 0 }
    }

    /// Moves a task's frames onto the stack.
    #[inline(always)]
    pub fn load(&mut self, code: &Code, fiber: &mut Fiber) -> Cursor {
        // This cannot fail, since the frames fitted when they were saved. But that may have been on another thread's
        // stack.
        _ = self.make_room(code, StackPosition::new(fiber.cursor.words, fiber.cursor.data));
        copy_words(&mut self.words, &fiber.words);
        if !fiber.data.is_empty() {
            for (register, datum) in self.data.iter_mut().zip(fiber.data.drain(..)) {
                *register = datum;
            }
        }
        fiber.cursor
    }

    /// Moves all that lies below `top` off the stack.
    #[inline(always)]
    pub fn save(&mut self, cursor: Cursor, top: StackPosition, fiber: &mut Fiber) {
        let StackPosition { words, data } = top;
        fiber.cursor = cursor;
        if fiber.words.len() != words {
            fiber.words.resize(words, 0);
        }
        copy_words(&mut fiber.words, &self.words[..words]);
        if data > 0 {
            fiber.data.extend(self.data[..data].iter_mut().map(std::mem::take));
        }
    }

    /// Empties the data registers of frames that will never return, from the register `from` up.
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

    /// The innermost place in a script's text. Code that the compiler has added has none.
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
        [a, b] => to[..2].copy_from_slice(&[a, b]),
        [a, b, c] => to[..3].copy_from_slice(&[a, b, c]),
        _ => to[..from.len()].copy_from_slice(from),
    }
}
