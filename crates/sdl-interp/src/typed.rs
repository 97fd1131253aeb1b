//! The typed tree, which the checker makes and the compiler reads. Names are resolved, numbers are in SI, and syntactic
//! sugar is expanded.

use ecow::EcoString;
use sdl_sim::Type;
use sdl_sim::engine::{Datum, Entries, FieldId};
use sdl_syntax::Span;

use crate::arithmetic::{Binary, TimeOperation, Unary};
use crate::builtins::Kernel;
use crate::bytecode::{Change, DataOp, DriverCall, FunctionId, KERNEL_OPERANDS, Piece};
use crate::check::effects::Effect;

/// What one text adds to a program.
#[derive(Default)]
pub struct Unit {
    pub functions: Vec<Function>,
    /// The variables of all the functions. A block and the function around it know a shared variable by the same id.
    pub locals: Vec<Local>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LocalId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct GlobalId(pub u32);
impl LocalId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl GlobalId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

pub struct Local {
    pub ty: Type,
    /// Whether a block that runs later sees it.
    pub shared: bool,
    pub assigned: bool,
}

impl Local {
    /// A variable that never changes is copied into the blocks that see it. Any other must outlive its frame.
    pub fn needs_cell(&self) -> bool {
        self.shared && self.assigned
    }
}

pub struct Function {
    pub id: FunctionId,
    /// The name in a call trace, such as "`fib`" or "`on step` of `Drone`".
    pub name: EcoString,
    pub span: Span,
    /// The variables that a block shares with its surroundings. They are passed before the parameters.
    pub captures: Vec<LocalId>,
    pub parameters: Vec<LocalId>,
    pub body: Vec<Statement>,
}

#[derive(Clone)]
pub enum Statement {
    Let(LocalId, Expr),
    /// The `let` of a global.
    Define(GlobalId, Expr),
    /// The target is a variable or a field, or a part of one.
    Assign(Expr, Expr),
    Expr(Expr),
    Block(Vec<Statement>),
    If(Vec<(Expr, Vec<Statement>)>, Vec<Statement>),
    While(Expr, Vec<Statement>),
    Range {
        variable: LocalId,
        start: Expr,
        end: Expr,
        inclusive: bool,
        body: Vec<Statement>,
    },
    Each {
        variable: LocalId,
        list: Expr,
        body: Vec<Statement>,
    },
    Wait(Expr, Span),
    Break,
    Continue,
    Return(Option<Expr>),
}

#[derive(Clone)]
pub struct Expr {
    pub kind: Kind,
    pub ty: Type,
    pub span: Span,
}

#[derive(Clone)]
pub enum Kind {
    Constant(Datum),
    /// The literal `0`, which may still take on a dimension.
    Zero,
    Local(LocalId),
    /// A variable as a block receives it: its cell if it has one, and else its value.
    Capture(LocalId),
    /// It is `unsure` if its `let` may not have run, which the code must then test.
    Global {
        id: GlobalId,
        unsure: bool,
    },
    IsDefined(GlobalId),
    Field(Box<Expr>, FieldId),
    /// What was assigned to an input, without what its connections add.
    Assigned(Box<Expr>, FieldId),
    Time,
    Dt,

    Unary(Unary, Box<Expr>),
    Binary(Binary, Box<[Expr; 2]>),
    TimeOperation(TimeOperation, Box<[Expr; 2]>),
    And(Box<[Expr; 2]>),
    Or(Box<[Expr; 2]>),
    If(Vec<(Expr, Expr)>, Box<Expr>),
    Block(Vec<Statement>, Box<Expr>),

    Vector(Box<[Expr; 3]>),
    Component(Box<Expr>, u8),
    /// One of the operands may be a number, which then stands for all three components.
    Componentwise(Binary, Box<[Expr; 2]>),
    Dot(Box<[Expr; 2]>),
    Norm(Box<Expr>),

    List(Vec<Expr>),
    /// The fields in the order written.
    Record(Vec<(EcoString, Expr)>),
    /// A record's field, by its place among the sorted names.
    Member(Box<Expr>, u32),
    Index(Box<[Expr; 2]>),
    /// Each key with its value.
    Map(Vec<[Expr; 2]>),
    /// The value that a map has for a key.
    Entry(Box<[Expr; 2]>),
    Length(Box<Expr>),
    /// Changes a list, a map or a string where it is. The operand is the element, the index, the key or the tail.
    Change(Box<Expr>, Change, Option<Box<Expr>>),

    Exists(Box<Expr>),
    Kernel(Kernel, Vec<Expr>),
    Call(FunctionId, Vec<Expr>),
    /// The first argument is the receiver, whose own type picks the function in this slot.
    CallMethod {
        slot: u16,
        name: EcoString,
        arguments: Vec<Expr>,
    },
    Data(DataOp, Vec<Expr>),
    CallDriver(DriverCall, Vec<Expr>),
}

impl Statement {
    pub fn driver_call(call: DriverCall, operands: Vec<Expr>, span: Span) -> Self {
        Self::Expr(Expr::driver_call(call, operands, Type::Nothing, span))
    }

    /// An `if` with no `else`.
    pub fn when(condition: Expr, then: Statement) -> Self {
        Self::If(vec![(condition, vec![then])], Vec::new())
    }
}

impl Expr {
    pub fn new(kind: Kind, ty: Type, span: Span) -> Self {
        Self { kind, ty, span }
    }

    /// Stands for an expression whose error has been reported. Nothing that uses it reports another.
    pub fn broken(span: Span) -> Self {
        Self::word(0, Type::Unknown, span)
    }

    pub fn is_broken(&self) -> bool {
        self.ty.holds(&|ty| *ty == Type::Unknown)
    }

    pub fn unless_broken(self) -> Option<Self> {
        (!self.is_broken()).then_some(self)
    }

    pub fn word(word: u64, ty: Type, span: Span) -> Self {
        Self::new(Kind::Constant(Datum::Word(word)), ty, span)
    }

    pub fn text(text: &str, span: Span) -> Self {
        Self::new(Kind::Constant(Datum::Text(text.into())), Type::String, span)
    }

    pub fn float(number: f64, span: Span) -> Self {
        Self::word(number.to_bits(), Type::FLOAT, span)
    }

    pub fn data(op: DataOp, operands: Vec<Expr>, ty: Type, span: Span) -> Self {
        Self::new(Kind::Data(op, operands), ty, span)
    }

    /// A string with holes.
    pub fn format(pieces: Vec<Piece>, values: Vec<Expr>, span: Span) -> Self {
        Self::data(DataOp::Format(pieces), values, Type::String, span)
    }

    pub fn driver_call(call: DriverCall, operands: Vec<Expr>, ty: Type, span: Span) -> Self {
        Self::new(Kind::CallDriver(call, operands), ty, span)
    }

    /// This and the next two fold constants. An operation that would fail is kept, so that it fails only if it runs.
    pub fn unary(operation: Unary, operand: Expr, ty: Type, span: Span) -> Self {
        match operand.constant_word().and_then(|word| operation.apply(word)) {
            Some(word) => Self::word(word, ty, span),
            None => Self::new(Kind::Unary(operation, Box::new(operand)), ty, span),
        }
    }

    pub fn binary(operation: Binary, [left, right]: [Expr; 2], ty: Type, span: Span) -> Self {
        if let (Some(a), Some(b)) = (left.constant_word(), right.constant_word())
            && let Some(word) = operation.apply(a, b)
        {
            return Self::word(word, ty, span);
        }
        // `x * 1 m` and `x / 1 s` only change the type.
        let scales = matches!(operation, Binary::Multiply | Binary::Divide | Binary::TimeRatio);
        if scales && right.constant_word() == Some(1f64.to_bits()) {
            return Self { ty, span, ..left }.opaque();
        }
        Self::new(Kind::Binary(operation, Box::new([left, right])), ty, span)
    }

    pub fn kernel(kernel: Kernel, operands: Vec<Expr>, ty: Type, span: Span) -> Self {
        if !kernel.draws
            && let Some(mut words) = operands.iter().map(Self::constant_word).collect::<Option<Vec<_>>>()
        {
            words.resize(KERNEL_OPERANDS, 0);
            if let Ok(word) = kernel.apply(None, std::array::from_fn(|index| words[index])) {
                return Self::word(word, ty, span);
            }
        }
        Self::new(Kind::Kernel(kernel, operands), ty, span)
    }

    /// Hides the shape of an expression, so that it is neither a literal to convert nor a place to assign.
    pub fn opaque(self) -> Self {
        self.in_block(Vec::new())
    }

    fn in_block(self, statements: Vec<Statement>) -> Self {
        let ty = self.ty.clone();
        let span = self.span;
        Self::new(Kind::Block(statements, Box::new(self)), ty, span)
    }

    pub fn not(self) -> Self {
        let span = self.span;
        Self::unary(Unary::Not, self, Type::Bool, span)
    }

    /// Runs `statements` first, if there are any.
    pub fn after(self, statements: Vec<Statement>) -> Self {
        if statements.is_empty() { self } else { self.in_block(statements) }
    }

    pub fn constant_word(&self) -> Option<u64> {
        match self.kind {
            Kind::Constant(Datum::Word(word)) => Some(word),
            Kind::Zero => Some(0),
            _ => None,
        }
    }

    /// Its value, if it is built from literals and operators.
    pub fn constant(&self) -> Option<Datum> {
        let components = |expr: &Expr| match expr.constant()? {
            Datum::Word(word) => Some([word; 3]),
            vector => Some(vector.vector().map(f64::to_bits)),
        };
        match &self.kind {
            Kind::Constant(datum) => Some(datum.clone()),
            Kind::Zero => Some(Datum::Word(0)),
            Kind::Vector(parts) => {
                let [x, y, z] = parts.each_ref().map(|part| part.constant_word().map(f64::from_bits));
                Some(Datum::Vector([x?, y?, z?]))
            }
            Kind::Componentwise(operation, operands) => {
                let a = components(&operands[0])?;
                let b = components(&operands[1])?;
                let [x, y, z] = [0, 1, 2].map(|axis| operation.apply(a[axis], b[axis]).map(f64::from_bits));
                Some(Datum::Vector([x?, y?, z?]))
            }
            Kind::List(items) => items.iter().map(Expr::constant).collect(),
            Kind::Map(entries) => {
                let constants = entries.iter().map(|[key, value]| Some((key.constant()?, value.constant()?)));
                constants.collect::<Option<Entries>>().map(Datum::from)
            }
            Kind::Record(fields) => {
                let mut sorted: Vec<_> = fields.iter().collect();
                sorted.sort_by_key(|(name, _)| name);
                sorted.iter().map(|(_, value)| value.constant()).collect::<Option<_>>().map(Datum::Items)
            }
            _ => None,
        }
    }

    /// Whether `test` holds for this expression and all inside it. A block with statements always fails.
    pub fn all(&self, test: &impl Fn(&Kind) -> bool) -> bool {
        let all = |operands: &[Expr]| operands.iter().all(|operand| operand.all(test));
        test(&self.kind)
            && match &self.kind {
                Kind::Constant(_) | Kind::Zero | Kind::Local(_) | Kind::Capture(_) => true,
                Kind::Global { .. } | Kind::IsDefined(_) | Kind::Time | Kind::Dt => true,
                Kind::Field(operand, _) | Kind::Unary(_, operand) | Kind::Component(operand, _) => operand.all(test),
                Kind::Norm(operand) | Kind::Member(operand, _) | Kind::Length(operand) => operand.all(test),
                Kind::Exists(operand) | Kind::Assigned(operand, _) => operand.all(test),
                Kind::TimeOperation(_, pair) => all(&**pair),
                Kind::Binary(_, pair) | Kind::Componentwise(_, pair) => all(&**pair),
                Kind::And(pair) | Kind::Or(pair) | Kind::Dot(pair) | Kind::Index(pair) => all(&**pair),
                Kind::Map(entries) => all(entries.as_flattened()),
                Kind::Entry(pair) => all(&**pair),
                Kind::Vector(parts) => all(&**parts),
                Kind::If(arms, last) => arms.iter().all(|(c, value)| c.all(test) && value.all(test)) && last.all(test),
                Kind::Block(statements, value) => statements.is_empty() && value.all(test),
                Kind::Record(fields) => fields.iter().all(|(_, value)| value.all(test)),
                Kind::Change(target, _, operand) => target.all(test) && operand.iter().all(|operand| operand.all(test)),
                Kind::List(operands) | Kind::Call(_, operands) | Kind::CallMethod { arguments: operands, .. } => {
                    all(operands)
                }
                Kind::Kernel(_, operands) | Kind::Data(_, operands) | Kind::CallDriver(_, operands) => all(operands),
            }
    }

    /// Whether evaluating it changes nothing, so that it may be moved past the reading of a variable.
    pub fn is_pure(&self) -> bool {
        self.all(&|kind| match kind {
            Kind::Change(..) | Kind::Call(..) | Kind::CallMethod { .. } | Kind::CallDriver(..) => false,
            Kind::Kernel(kernel, _) => !kernel.draws,
            Kind::Data(DataOp::Builtin(routine), _) => matches!(routine.effect, None | Some(Effect::ReadsWorld)),
            _ => true,
        })
    }
}
