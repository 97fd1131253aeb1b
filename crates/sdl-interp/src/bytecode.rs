//! The instructions of the register machine.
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

use ecow::EcoString;
use sdl_sim::engine::{Datum, FieldId, TypeId, World};
use sdl_sim::{Fault, Field, Handle, Type};
use sdl_syntax::Span;
use sdl_syntax::tree::Trigger;

use crate::arithmetic::{Binary, Draw, OfTimes, Unary};

pub type Register = u16;

/// How many registers of each row a frame can name.
pub const REGISTERS: usize = 1 << Register::BITS;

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
    /// The first is `End`, which is where a first frame returns to.
    pub ops: Vec<Op>,
    /// Of each op. An empty one belongs to code that no one wrote.
    pub spans: Vec<Span>,
    /// For each op, how many word registers of its frame may hold something that is still needed.
    pub live: Vec<Register>,
    pub functions: Vec<Entry>,
    /// The old code of functions that were defined again. A task may still be waiting in it.
    pub replaced: Vec<Entry>,
    /// By the id of the type.
    pub classes: Vec<Class>,
    pub constants: Vec<Datum>,
    pub builtins: Vec<Builtin>,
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
    /// By slot.
    pub methods: Vec<FunctionId>,
    /// Base first.
    pub steps: Vec<FunctionId>,
    /// Absent if the factory can do all by itself.
    pub constructor: Option<FunctionId>,
    /// Each `on init` that runs again for a restored object. There is none unless they start tasks or monitors.
    pub restarts: Vec<FunctionId>,
}

#[derive(Clone, Copy, Debug)]
#[rustfmt::skip]
pub enum Op {
    /// The task, condition or step is over.
    End,
    /// Pays for the ops before it, so that the budget also bounds a loop or a function that is long.
    ChargeBudget,
    Constant { to: Register, word: u64 },
    Move { to: Register, from: Register },
    MoveVector { to: Register, from: Register },
    Time { to: Register },
    Dt { to: Register },

    Unary { operation: Unary, to: Register, a: Register },
    Binary { operation: Binary, to: Register, a: Register, b: Register },
    OfTimes { operation: OfTimes, to: Register, a: Register, b: Register },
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
    Draw { draw: Draw, to: Register, a: Register, b: Register },

    // Each of these jumps if its test gives `when`. Going back is a loop turn, which costs fuel as a call does.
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

    /// `address` is a [`FunctionId`] until all functions are placed.
    Call { address: u32, words: Register, data: Register },
    CallMethod { slot: u16, name: u32, words: Register, data: Register },
    Return { from: Register },
    ReturnVector { from: Register },

    GetGlobal { to: Register, global: u32 },
    SetGlobal { global: u32, from: Register },
    AddToGlobal { global: u32, from: Register },
    AddIntToGlobal { global: u32, from: Register },
    AddIntKToGlobal { global: u32, k: u64 },
    /// Notes that a global's `let` has run.
    Define { global: u32 },
    /// Fails unless it has.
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
    /// Any field, into a data register.
    GetField { to: Register, object: Register, field: FieldId },
    /// The same, but of an input only what was assigned to it.
    GetAssigned { to: Register, object: Register, field: FieldId },
    SetWord { guard: Guard, object: Register, from: Register, column: u32, field: FieldId },
    SetVector { object: Register, from: Register, column: u32, field: FieldId },
    ObjectExists { to: Register, object: Register },
    TaskExists { to: Register, task: Register },

    /// The operands are `count` data registers from `data`, and the result replaces the first.
    Builtin { builtin: u32, data: Register, count: Register },
    /// Leaves the machine to sleep for so many seconds. `words` and `data` are the tops of the frame.
    Wait { seconds: Register, words: Register, data: Register },
    /// Leaves the machine, for what only its driver can do. The operands lie as those of a call.
    CallDriver { site: u32, words: Register, data: Register },
}

const _: () = assert!(size_of::<Op>() == 16);

/// What a word must pass to be stored in an object.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Guard {
    Nothing,
    NotNan,
    Domain,
}

/// Where a datum is, packed into 32 bits. Using it in place saves counting a reference.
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

/// A change to a variable or a field, or to a part of one.
#[derive(Clone)]
pub struct Edit {
    pub root: Root,
    pub path: Vec<Part>,
    pub change: Change,
    /// Of the operand.
    pub ty: Type,
}

#[derive(Clone, Copy)]
pub enum Root {
    Variable(Slot),
    Field(Register, FieldId),
}

#[derive(Clone, Copy)]
pub enum Part {
    Index(Register),
    Member(u32),
    Component(u8),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Change {
    Set,
    Append,
    Push,
    Pop,
    Remove,
}

/// A function that reads data registers and the world, and changes at most its caller's random stream.
#[derive(Clone)]
pub enum Builtin {
    List,
    /// For each field in the order of their names, its operand.
    Record(Vec<u32>),
    /// Gives a record the fields that it leaves to their defaults.
    Complete(Type, Type),
    /// Gives back its operand, if that lies in the domain.
    InDomain(Box<Field>),
    Join,
    Format(Vec<Piece>),
    /// Says what the two sides of a failed comparison are, which have these types.
    Sides(Type, Type),
    Equal(Type),
    /// Gives -1, 0 or 1.
    CompareText,
    Contains(Type),
    /// Combines a list's elements. If it has none, the result is zero, or an error if the function is named.
    Reduce(Binary, Option<&'static str>),
    SumOfVectors,
    Mean(Type),
    /// Of the first operand, by the last.
    Sorted(Type),
    Choose,
    Shuffled,
    All(TypeId),
    Count(TypeId),
    Nearby(TypeId),
    Find(TypeId),
    Cast(TypeId),
    /// A native function that only reads.
    Query(Native),
}

#[derive(Clone)]
pub enum Piece {
    Text(EcoString),
    /// The next operand, as `print` shows it.
    Plain(Type),

    /// A number or a vector, with the size and the text of the unit to show it in.
    Number {
        ty: Type,
        decimals: Option<u8>,
        size: f64,
        unit: EcoString,
    },
}

#[derive(Clone, Copy)]
pub struct Native {
    /// Its index in the registry.
    pub function: usize,
    /// Whether the first operand is a receiver.
    pub is_method: bool,
}

/// One `Perform`, and how many registers its operands take.
#[derive(Clone)]
pub struct Site {
    pub call: DriverCall,
    pub words: Register,
    pub data: Register,
}

/// What code asks of its driver. Where an effect names a block, the last operands are the block's captures.
#[derive(Clone)]
pub enum DriverCall {
    Print,
    /// The table's name, and a row of this type.
    Log(Type),
    /// An operand for each name and type.
    Create(TypeId, Vec<(EcoString, Type)>),
    Destroy,
    /// A native command or action.
    Native(Native),
    /// Nothing but what a native type has asked for, on hearing of a write.
    HandleRequests,
    /// The value of an input's last expression.
    Answer(Type),

    Spawn(FunctionId),
    /// The first operand is the object.
    Plan(FunctionId),
    Branch(FunctionId),
    /// Waits for the branches just started.
    Join {
        race: bool,
    },
    /// Makes this task last exactly as long as the monitor that is its operand.
    EndWith,
    Cancel,
    Stop,
    /// The first operand is the time.
    Timer(Trigger, FunctionId),
    /// The first operand is the time allowed to an `eventually`, and is ignored otherwise.
    Watch(Watch),
    Pass,
    /// The operand is the explanation.
    Fail,

    BeginRestoring,
    /// The operand lists the objects that each `on init` has made.
    EndRestoring,

    Construct(Stage),
}

/// What a constructor asks of the driver, in this order.
#[derive(Clone, Copy, Debug)]
pub enum Stage {
    /// Gives whether the creation under way has a value for this field.
    IsGiven(FieldId),
    /// Takes the operand as the value of this field.
    Preset(FieldId),
    Allocate,
    JoinWorld,
    Finish,
}

/// A condition or a value that is tested at every instant.
#[derive(Clone)]
pub struct Watch {
    pub kind: WatchKind,
    pub test: FunctionId,
    /// A monitor's body, or the function that explains why an expectation failed.
    pub then: FunctionId,
}

#[derive(Clone, PartialEq)]
pub enum WatchKind {
    Until,
    When,
    Whenever,
    Aslongas,
    Always,
    Eventually { has_deadline: bool },
    Record(EcoString, sdl_sim::Dimension),
}

impl Op {
    /// Of a jump: where it goes, and what its test must give for that, if it has one.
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

impl DriverCall {
    /// Whether all operands go through data registers, as those of a built-in do. So does a native call's result.
    pub fn takes_data(&self) -> bool {
        matches!(self, Self::Create(..) | Self::Native(_) | Self::Construct(Stage::Preset(_)) | Self::Answer(_))
    }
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

    /// Where an op was written, if it was.
    pub fn span(&self, address: u32) -> Option<Span> {
        self.spans.get(address as usize).copied().filter(|span| *span != Span::default())
    }

    /// That of the next op in the same function that has one, or else of the last.
    pub fn span_near(&self, address: u32) -> Option<Span> {
        let starts = self.functions.iter().chain(&self.replaced).map(|entry| entry.address);
        let end = starts.filter(|&start| start > address).min().unwrap_or(self.spans.len() as u32);
        (address..end).chain((self.function_at(address)?.address..address).rev()).find_map(|other| self.span(other))
    }

    /// The function that holds an address.
    pub fn function_at(&self, address: u32) -> Option<&Entry> {
        self.functions
            .iter()
            .chain(&self.replaced)
            .filter(|entry| entry.address <= address)
            .max_by_key(|entry| entry.address)
    }
}
