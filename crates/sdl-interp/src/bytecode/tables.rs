//! The operands that do not fit in an op, which names them by their index in one of the code's tables.

use ecow::EcoString;
use sdl_sim::engine::{Datum, FieldId, TypeId};
use sdl_sim::{Dimension, Fault, Field, Type};
use sdl_syntax::tree::Trigger;

use super::{FunctionId, Register, Slot};
use crate::builtins::Routine;

/// A change to a variable or a field, or to a part of one.
#[derive(Clone)]
pub struct Edit {
    pub root: Root,
    pub path: Vec<Part>,
    /// How many keys the path has. They are in the data registers before the operand.
    pub key_count: usize,
    pub change: Change,
    /// The type of the operand.
    pub ty: Type,
}

#[derive(Clone, Copy)]
pub enum Root {
    Variable(Slot),
    Field(Register, FieldId),
}

#[derive(Clone)]
pub enum Part {
    /// The next of the edit's keys, which has this type.
    Key(Type),
    Index(Register),
    Member(u32),
    Component(u8),
}

#[derive(Clone, Copy)]
pub enum Change {
    Set,
    Append,
    Push,
    /// Takes the operand out of a map, and gives its value.
    RemoveKey,
    /// A built-in method, with its name.
    Method(&'static str, ChangeInPlace),
}

/// Changes a value, and leaves any result in place of the operand. Gives its cost to the budget.
pub type ChangeInPlace = fn(target: &mut Datum, operand: &mut Datum) -> Result<i64, Fault>;

/// An operation on data registers. It may read the world, and changes at most its caller's random stream.
#[derive(Clone)]
pub enum DataOp {
    List,
    /// Makes a record. For each field in the order of their names, it has the index of the operand.
    Record(Vec<u32>),
    /// Converts a record from the first type to the second, by adding the fields that it leaves to their defaults.
    Complete(Type, Type),
    /// Gives back its operand, if that lies in the field's domain.
    InDomain(Box<Field>),
    Join,
    Format(Vec<Piece>),
    /// Describes the two sides of a failed comparison, which have these types.
    Sides(Type, Type),
    Equal(Type),
    /// Gives -1, 0 or 1.
    CompareText,
    Contains(Type),
    /// Calls a native function that only reads.
    Query(Native),
    Builtin(Routine),
    Map(MapOp),
}

#[derive(Clone)]
pub enum MapOp {
    /// Makes a map. The operands are keys and values in turn.
    Literal,
    /// `map[key]`, where the key has this type.
    Entry(Type),
    /// `key in map`
    Contains,
    /// `get(map, key, default)`
    Get,
    Keys,
    Values,
}

impl MapOp {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Literal => "Map",
            Self::Entry(_) => "Entry",
            Self::Contains => "ContainsKey",
            Self::Get => "get",
            Self::Keys => "keys",
            Self::Values => "values",
        }
    }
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

#[derive(Clone, Copy, Debug)]
pub struct Native {
    /// Its index in the registry.
    pub function: usize,
    /// Whether the first operand is a receiver.
    pub is_method: bool,
    /// A bit for each parameter with a computed default that the call leaves out.
    pub left_out: u64,
}

impl Native {
    pub fn new(function: usize, is_method: bool) -> Self {
        Self { function, is_method, left_out: 0 }
    }

    pub fn leaves_out(self, parameter: usize) -> bool {
        self.left_out.checked_shr(parameter as u32).is_some_and(|bits| bits & 1 == 1)
    }
}

/// One `Op::CallDriver`, and how many registers its operands take.
#[derive(Clone)]
pub struct Site {
    pub call: DriverCall,
    pub words: Register,
    pub data: Register,
}

/// What code asks of its driver. Where a call names a block, the last operands are the block's captures.
#[derive(Clone, Debug)]
pub enum DriverCall {
    Print,
    /// The operands are the table's name, and a row of this type.
    Log(Type),
    /// There is an operand for each name and type.
    Create(TypeId, Vec<(EcoString, Type)>),
    /// The operands are the name of a type that derives from this one and, if there is a type for it, a record.
    CreateByName(TypeId, Option<Type>),
    Destroy,
    /// A native command or action.
    Native(Native),
    /// Only lets the driver carry out what a native type has asked for, on being told of a write.
    HandleRequests,
    /// Hands the host the value of an input's last expression.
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
    /// Waits until the task or the monitor that is its operand has ended.
    WaitForTask,
    Cancel,
    Stop,
    /// Ends the run for a `require` that is not met. The operand is the message.
    Discard,
    /// The first operand is the time.
    Timer(Trigger, FunctionId),
    /// The first operand is the time allowed to an `eventually`, and is ignored otherwise.
    Watch(Watch),
    /// Counts a plain `expect` as passed, and takes its margin. The operands are the captures of both functions.
    Expect {
        test: FunctionId,
        margin: FunctionId,
    },
    /// Counts it as failed after all. The operand is the explanation.
    Fail,

    BeginRestoring,
    /// The operand lists the objects that each `on init` has made.
    EndRestoring,

    Construct(Stage),
}

impl DriverCall {
    /// Whether all operands go through data registers, also words and vectors. A native call's result does too.
    pub fn takes_data(&self) -> bool {
        matches!(
            self,
            Self::Create(..)
                | Self::CreateByName(..)
                | Self::Native(_)
                | Self::Construct(Stage::Preset(_))
                | Self::Answer(_)
        )
    }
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
#[derive(Clone, Debug)]
pub struct Watch {
    pub kind: WatchKind,
    pub test: FunctionId,
    /// A monitor's body, or the function that explains why an expectation failed.
    pub then: FunctionId,
    /// The function that gives an expectation's margin.
    pub margin: Option<FunctionId>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum WatchKind {
    Until,
    When,
    Whenever,
    Aslongas,
    Always,
    Eventually { has_deadline: bool },
    Record(EcoString, Dimension),
}
