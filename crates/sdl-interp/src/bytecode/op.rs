//! The instructions of the register machine.
//!
//! A frame has two rows of registers. *Words* hold numbers, booleans, handles and cells with no tag, and a vector
//! takes three. *Data* registers hold strings, lists and records, and the operands of an `Op::Data`.
//!
//! ```text
//! words  │ link │ captures │ parameters │ locals │ temporaries │ link │ arguments of a call …
//! data          │ captures │ parameters │ locals │ temporaries │        arguments of a call …
//!        ▲ this frame                                          ▲ the callee's frame, and then its result
//! ```
//!
//! The link holds the return address and how far the call moved each row, so the two rows are the whole state of
//! a task. An instruction is 16 bytes, which leaves room for a 64-bit constant.

use sdl_sim::engine::FieldId;

use crate::arithmetic::{Binary, TimeOperation, Unary};

pub type Register = u16;

/// How many registers of each row a frame can name.
pub const REGISTERS: usize = 1 << Register::BITS;

/// The most operands that a kernel can have, which is as many as fit in an op.
pub const KERNEL_OPERANDS: usize = 4;

#[derive(Clone, Copy, Debug)]
#[rustfmt::skip]
pub enum Op {
    /// The task, condition or step is over.
    End,
    /// Charges the budget for the ops before it, so that the budget also bounds a loop or a function with a long body.
    ChargeBudget,
    Constant { to: Register, word: u64 },
    Move { to: Register, from: Register },
    MoveVector { to: Register, from: Register },
    Time { to: Register },
    Dt { to: Register },

    Unary { operation: Unary, to: Register, a: Register },
    Binary { operation: Binary, to: Register, a: Register, b: Register },
    TimeOperation { operation: TimeOperation, to: Register, a: Register, b: Register },
    // The commonest unary and binary operations again, to save a second dispatch. A `K` marks a constant operand.
    ToFloat { to: Register, a: Register },
    AddInt { to: Register, a: Register, b: Register },
    SubtractInt { to: Register, a: Register, b: Register },
    MultiplyInt { to: Register, a: Register, b: Register },
    Add { to: Register, a: Register, b: Register },
    Subtract { to: Register, a: Register, b: Register },
    Multiply { to: Register, a: Register, b: Register },
    Divide { to: Register, a: Register, b: Register },
    AddIntK { to: Register, a: Register, k: u64 },
    SubtractIntK { to: Register, a: Register, k: u64 },
    MultiplyIntK { to: Register, a: Register, k: u64 },
    RemainderIntK { to: Register, a: Register, k: u64 },
    AddK { to: Register, a: Register, k: u64 },
    MultiplyK { to: Register, a: Register, k: u64 },
    DivideK { to: Register, a: Register, k: u64 },
    /// An integer times a float, as in `i * 0.5` and `n * 1 s`.
    ScaleInt { to: Register, a: Register, k: u64 },
    AddVector { to: Register, a: Register, b: Register },
    SubtractVector { to: Register, a: Register, b: Register },
    /// The second operand of these two is one number.
    MultiplyVector { to: Register, a: Register, b: Register },
    DivideVector { to: Register, a: Register, b: Register },
    Dot { to: Register, a: Register, b: Register },
    /// Calls a built-in function's kernel, which ignores the operands that it does not have.
    Compute { kernel: u32, to: Register, operands: [Register; KERNEL_OPERANDS] },
    /// The same, for a kernel that draws random numbers.
    Draw { kernel: u32, to: Register, operands: [Register; KERNEL_OPERANDS] },

    // Each of these jumps if its test gives `when`. A jump back is a loop turn, which charges the budget as a call
    // does.
    Jump { target: u32 },
    JumpLessInt { when: bool, a: Register, b: Register, target: u32 },
    JumpEqualWord { when: bool, a: Register, b: Register, target: u32 },
    JumpLess { when: bool, a: Register, b: Register, target: u32 },
    JumpLessOrEqual { when: bool, a: Register, b: Register, target: u32 },
    JumpLessIntK { when: bool, a: Register, k: u64, target: u32 },
    JumpGreaterIntK { when: bool, a: Register, k: u64, target: u32 },
    JumpEqualWordK { when: bool, a: Register, k: u64, target: u32 },
    JumpLessK { when: bool, a: Register, k: u64, target: u32 },
    JumpGreaterK { when: bool, a: Register, k: u64, target: u32 },
    /// Adds one to the counter and jumps, unless it has reached the register after it.
    Next { counter: Register, target: u32 },

    /// While the code is being compiled, `address` holds the function's id.
    Call { address: u32, words: Register, data: Register },
    CallMethod { slot: u16, name: u32, words: Register, data: Register },
    Return { from: Register },
    ReturnVector { from: Register },

    GetGlobal { to: Register, global: u32 },
    SetGlobal { global: u32, from: Register },
    AddToGlobal { global: u32, from: Register },
    AddIntToGlobal { global: u32, from: Register },
    AddIntKToGlobal { global: u32, k: u64 },
    /// Marks a global as defined, once its `let` has run.
    Define { global: u32 },
    /// Fails unless a global's `let` has run.
    Require { global: u32 },
    IsDefined { to: Register, global: u32 },
    /// Takes a data register's value into a new cell.
    NewCell { to: Register, from: Register },
    Copy { to: Slot, from: Slot },
    Wrap { to: Slot, from: Register },
    WrapVector { to: Slot, from: Register },
    Unwrap { to: Register, from: Slot },
    UnwrapVector { to: Register, from: Slot },
    /// Empties data registers, so that what they shared can be changed without a copy.
    Clear { first: Register, count: Register },

    Length { to: Register, of: Slot },
    Item { to: Register, of: Slot, index: Register },
    /// `offset` is added to the index, as in `xs[i - 1]`.
    ItemWord { to: Register, of: Slot, index: Register, offset: i16 },
    /// The same within an element, as in `grid[row][column]`, with no copy of that element.
    InnerWord { to: Register, of: Slot, outer: Register, index: Register, offset: i16 },
    SetItemWordK { of: Slot, index: Register, k: u64 },
    SetInnerWord { of: Slot, outer: Register, index: Register, from: Register },
    EqualText { to: Register, a: Slot, b: Slot },
    SetItemWord { of: Slot, index: Register, from: Register },
    PushWord { onto: Slot, from: Register },
    /// Any other change to a part of a variable or field. `data` holds the operand, and then the result.
    Edit { edit: u32, data: Register },

    GetWord { to: Register, object: Register, column: u32, field: FieldId },
    GetVector { to: Register, object: Register, column: u32, field: FieldId },
    GetDatum { to: Register, object: Register, column: u32, field: FieldId },
    /// Reads a string that is stored as the index of a choice.
    GetChoice { to: Register, object: Register, column: u32, field: FieldId },
    // These two read a field of a native struct.
    GetNativeWord { to: Register, object: Register, field: FieldId },
    GetNativeVector { to: Register, object: Register, field: FieldId },
    /// Reads any field into a data register, also one that is native or computed.
    GetField { to: Register, object: Register, field: FieldId },
    /// Reads only what was assigned to an input, without what its connections add.
    GetAssigned { to: Register, object: Register, field: FieldId },
    SetWord { guard: Guard, object: Register, from: Register, column: u32, field: FieldId },
    SetVector { object: Register, from: Register, column: u32, field: FieldId },
    ObjectExists { to: Register, object: Register },
    TaskExists { to: Register, task: Register },

    /// The operands are `count` data registers from `data`, and the result replaces the first.
    Data { op: u32, data: Register, count: Register },
    /// Returns to the driver, to sleep for so many seconds. `words` and `data` are the top of the frame.
    Wait { seconds: Register, words: Register, data: Register },
    /// Returns to the driver, for what only that can do. The operands are laid out as the arguments of a call are.
    CallDriver { site: u32, words: Register, data: Register },
}

impl Op {
    /// If this is a jump, gives its target, and its `when` if it has a test.
    pub fn jump_mut(&mut self) -> Option<(&mut u32, Option<&mut bool>)> {
        match self {
            Self::Jump { target } => Some((target, None)),
            Self::JumpLessInt { target, when, .. }
            | Self::JumpEqualWord { target, when, .. }
            | Self::JumpLess { target, when, .. }
            | Self::JumpLessOrEqual { target, when, .. }
            | Self::JumpLessIntK { target, when, .. }
            | Self::JumpGreaterIntK { target, when, .. }
            | Self::JumpEqualWordK { target, when, .. }
            | Self::JumpLessK { target, when, .. }
            | Self::JumpGreaterK { target, when, .. } => Some((target, Some(when))),
            _ => None,
        }
    }
}

/// The check that a word must pass before it is stored in a field.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Guard {
    Nothing,
    NotNan,
    Domain,
}

/// Where a datum is, packed into 32 bits. An op reads it in place, since a copy would have to count a reference.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Slot(u32);

#[derive(Clone, Copy, PartialEq)]
pub enum Bank {
    Register,
    /// A data register that is emptied by being read.
    Temporary,
    Global,
    /// The index is of the word register that holds the cell.
    Cell,
    Constant,
}

impl Slot {
    pub fn new(bank: Bank, index: impl Into<u32>) -> Self {
        Self(index.into() << 3 | bank as u32)
    }

    #[inline(always)]
    pub fn bank(self) -> Bank {
        match self.0 & 7 {
            0 => Bank::Register,
            1 => Bank::Temporary,
            2 => Bank::Global,
            3 => Bank::Cell,
            _ => Bank::Constant,
        }
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        (self.0 >> 3) as usize
    }
}

const _: () = assert!(size_of::<Op>() == 16);
