//! The compiled code of a program.
//!
//! A frame has two rows of registers. *Words* hold numbers, booleans, handles and cells with no tag, and a vector
//! takes three. *Data* registers hold strings, lists and records, and whatever is handed to a built-in.
//!
//! ```text
//! words  │ link │ captures │ parameters │ locals │ temporaries │ link │ arguments of a call …
//! data          │ captures │ parameters │ locals │ temporaries │        arguments of a call …
//!        ▲ this frame                                          ▲ the callee's frame, and then its result
//! ```
//!
//! The link holds the return address and how far the call moved each row, so the two rows are the whole state of
//! a task. An instruction is 16 bytes, which leaves room for a 64-bit constant.

mod disassemble;
mod extent;
mod op;
mod tables;

use ecow::EcoString;
use sdl_sim::engine::{Datum, Map, World};
use sdl_sim::{Fault, Handle};
use sdl_syntax::Span;

use crate::builtins::Kernel;
pub use disassemble::disassemble;
pub use extent::Extent;
pub use op::*;
pub use tables::*;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct FunctionId(pub u32);
impl FunctionId {
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// All the code of a program. It is only ever appended to, so a suspended task's addresses stay true.
#[derive(Clone, Default)]
pub struct Code {
    /// The first op is `End`, which is where a first frame returns to.
    pub ops: Vec<Op>,
    /// The place of each op, for errors. It is empty if the op cannot fail, or if the compiler has added it.
    pub spans: Vec<Span>,
    /// The places of the jumps and returns, by address, which only the disassembler needs.
    pub branch_spans: Map<u32, Span>,
    /// For each op, how many word registers of its frame may hold something that is still needed.
    pub live: Vec<Register>,
    pub functions: Vec<Entry>,
    /// The old code of functions that were defined again. A task may still be waiting in it.
    pub replaced: Vec<Entry>,
    /// The code of each object type, by its id.
    pub classes: Vec<Class>,
    pub constants: Vec<Datum>,
    pub kernels: Vec<Kernel>,
    pub data_ops: Vec<DataOp>,
    pub driver_calls: Vec<Site>,
    pub edits: Vec<Edit>,
    pub global_names: Vec<EcoString>,
    /// The most data registers that any frame uses.
    pub data_registers: usize,
}

#[derive(Clone, Default)]
pub struct Entry {
    pub address: u32,
    pub name: EcoString,
}

/// The code of one object type.
#[derive(Clone, Default)]
pub struct Class {
    /// The function in each slot.
    pub methods: Vec<FunctionId>,
    /// Each `on step`, the base's first.
    pub steps: Vec<FunctionId>,
    /// A type needs none if the factory can make its objects alone.
    pub constructor: Option<FunctionId>,
    /// Each `on init` that runs again for a restored object. It is empty unless they start tasks or monitors.
    pub restarts: Vec<FunctionId>,
}

impl Code {
    #[inline]
    pub fn address(&self, function: FunctionId) -> u32 {
        self.functions[function.index()].address
    }

    /// The address of the method in a slot of the receiver's own type. `name` is a constant, for the error.
    #[inline]
    pub fn method(&self, world: &World, receiver: u64, slot: u16, name: u32) -> Result<u32, Fault> {
        let receiver = Handle::from_bits(receiver);
        match world.type_of(receiver).filter(|_| world.exists(receiver)) {
            Some(ty) => Ok(self.address(self.classes[ty.0 as usize].methods[usize::from(slot)])),
            None => Err(world.absent(receiver, self.constants[name as usize].text())),
        }
    }

    /// The place of an op, if it has one.
    pub fn span(&self, address: u32) -> Option<Span> {
        self.spans.get(address as usize).copied().filter(|span| *span != Span::default())
    }

    /// The place of the next op in the same function that has one, or else of the last one before it.
    pub fn span_near(&self, address: u32) -> Option<Span> {
        let start = self.function_at(address)?.address;
        let later_starts = self.entries().map(|entry| entry.address).filter(|&start| start > address);
        let end = later_starts.min().unwrap_or(self.ops.len() as u32);
        (address..end).chain((start..address).rev()).find_map(|other| self.span(other))
    }

    /// The function that holds an address.
    pub fn function_at(&self, address: u32) -> Option<&Entry> {
        self.entries().filter(|entry| entry.address <= address).max_by_key(|entry| entry.address)
    }

    fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.functions.iter().chain(&self.replaced)
    }
}
