//! The syntax tree. The parser bounds its depth, so that later stages, and dropping it, may recurse.

use ecow::EcoString;

use crate::Span;

/// One parsed text.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Script {
    pub items: Vec<Item>,
}

/// What may stand at the top level.
#[derive(Clone, Debug, PartialEq)]
pub enum Item {
    Use { path: EcoString, library: bool, span: Span },
    Scenario { settings: Vec<NamedArgument>, span: Span },
    Param(Variable),
    Function(Function),
    Type(TypeDeclaration),
    NamedType(NamedType),
    Statement(Statement),
}

impl Item {
    /// The variable, function or type that it declares.
    pub fn declared_name(&self) -> Option<&Name> {
        match self {
            Self::Param(Variable { name, .. })
            | Self::Function(Function { name, .. })
            | Self::Type(TypeDeclaration { name, .. })
            | Self::NamedType(NamedType { name, .. })
            | Self::Statement(Statement { kind: StatementKind::Let { name, .. }, .. }) => Some(name),
            Self::Use { .. } | Self::Scenario { .. } | Self::Statement(_) => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Name {
    pub text: EcoString,
    pub span: Span,
}

/// A `param`, a `var` or a function's parameter.
///
/// It has a type, a default or both. A function's parameter has no domain.
#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    pub doc: EcoString,
    pub name: Name,
    pub ty: Option<TypeExpr>,
    pub default: Option<Expr>,
    pub domain: Option<Domain>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Domain {
    /// `low..=high`
    Range(Expr, Expr),
    /// `[a, b]`, with its span.
    Choices(Vec<Expr>, Span),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Function {
    pub doc: EcoString,
    pub name: Name,
    /// Each has a type.
    pub parameters: Vec<Variable>,
    pub result: Option<TypeExpr>,
    pub body: Block,
    /// From `fn` to the closing brace.
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TypeDeclaration {
    pub doc: EcoString,
    /// Like every name of an object type, it includes its group: `Body.Mass`.
    pub name: Name,
    pub base: Option<Name>,
    pub presets: Vec<NamedArgument>,
    pub members: Vec<Member>,
    /// From `type` to the closing brace.
    pub span: Span,
}

/// `type Name = type;`
#[derive(Clone, Debug, PartialEq)]
pub struct NamedType {
    pub doc: EcoString,
    pub name: Name,
    pub ty: TypeExpr,
    /// Without the closing `;`.
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Member {
    Param(Variable),
    /// Always has a default.
    Var(Variable),
    /// A `state`, an `input` or an `output`. The default of an output is its equation, and is always there.
    Port(PortKind, Variable),
    /// `rate state = value;`
    Rate(Name, Expr),
    Method(Function),
    /// `on init`, with the span of those two words.
    Init(Span, Block),
    /// `on step`, with the span of those two words.
    Step(Span, Block),
    /// Text that the parser reported and skipped, with the names that it seems to declare.
    Broken(Vec<Name>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PortKind {
    State,
    Input,
    Output,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TypeExpr {
    pub kind: TypeExprKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum TypeExprKind {
    /// One name, perhaps with a group: `Int`, `Vec`, `Body.Mass`, and also the unit `m`.
    Named(EcoString),
    /// A unit of more than one name, as written: `m/s^2`, `m^2`, `1/m`.
    Unit(EcoString),
    /// `Vec<m/s>`
    Vector(Unit),
    List(Box<TypeExpr>),
    /// `[Key: Value]`
    Map(Box<TypeExpr>, Box<TypeExpr>),
    Record(Vec<(Name, TypeExpr)>),
}

/// A unit as written, with no spaces. The parser knows its shape; the checker knows its names.
#[derive(Clone, Debug, PartialEq)]
pub struct Unit {
    pub text: EcoString,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    pub statements: Vec<Statement>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Statement {
    pub kind: StatementKind,
    /// Without the closing `;`.
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum StatementKind {
    Let {
        name: Name,
        ty: Option<TypeExpr>,
        value: Expr,
    },
    /// `target = value`, or with an operator `target += value`. The checker decides what can be assigned.
    Assign {
        target: Expr,
        operator: Option<BinaryOperator>,
        value: Expr,
    },
    Expr(Expr),
    Block(Block),
    /// The `if` and each `else if` are arms, so that a long chain does not make the tree deep.
    If {
        arms: Vec<(Expr, Block)>,
        otherwise: Option<Block>,
    },
    While {
        condition: Expr,
        body: Block,
    },
    For {
        variable: Name,
        source: LoopSource,
        body: Block,
    },
    Break,
    Continue,
    Return(Option<Expr>),
    Wait(Expr),
    WaitUntil(Expr),
    /// Each statement of the block is a branch.
    Parallel(Block),
    /// Each statement of the block is a branch.
    Race(Block),
    Send {
        receiver: Expr,
        method: Name,
        arguments: Vec<Argument>,
    },
    Cancel(Expr),
    Destroy(Expr),
    Stop,
    /// `expect condition, message`, which tests at once.
    Expect {
        condition: Expr,
        message: Option<Expr>,
    },
    /// Text that the parser reported and skipped, with the names that it seems to declare.
    Broken(Vec<Name>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum LoopSource {
    Range { start: Box<Expr>, end: Box<Expr>, inclusive: bool },
    List(Box<Expr>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub kind: ExprKind,
    /// With the parentheses around it, if any.
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    Int(i64),
    Float(f64),
    /// The digits, without `_`, are kept as text so that the value in SI can be rounded once.
    Quantity {
        digits: EcoString,
        unit: Unit,
    },
    Bool(bool),
    /// A string with no holes, its escapes resolved.
    String(EcoString),
    /// A string with at least one hole.
    Interpolation(Vec<StringPart>),
    None,
    SelfObject,
    Name(EcoString),
    /// Two or three components.
    Vector(Vec<Expr>),
    List(Vec<Expr>),
    /// Each key with its value.
    Map(Vec<(Expr, Expr)>),
    Comprehension {
        element: Box<Expr>,
        variable: Name,
        source: LoopSource,
        filter: Option<Box<Expr>>,
    },
    Record(Vec<NamedArgument>),
    Negate(Box<Expr>),
    Not(Box<Expr>),
    Binary {
        operator: BinaryOperator,
        left: Box<Expr>,
        right: Box<Expr>,
    },
    /// The `if` and each `else if` are arms of a condition and a value.
    If {
        arms: Vec<(Expr, Expr)>,
        otherwise: Box<Expr>,
    },
    Call {
        function: Name,
        arguments: Vec<Argument>,
    },
    MethodCall {
        receiver: Box<Expr>,
        method: Name,
        arguments: Vec<Argument>,
    },
    Field {
        object: Box<Expr>,
        field: Name,
    },
    Index {
        list: Box<Expr>,
        index: Box<Expr>,
    },
    /// `list[start..end]`, or `list[start..=end]`.
    Slice {
        list: Box<Expr>,
        start: Box<Expr>,
        end: Box<Expr>,
        inclusive: bool,
    },
    /// The arguments are in the order written, repeated ones too.
    Create {
        type_name: Name,
        arguments: Vec<NamedArgument>,
    },
    /// Whatever gives a `Task`.
    Start(Box<Start>),
    /// Stands for text that the parser reported.
    Broken,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Start {
    Spawn(Block),
    Plan {
        object: Expr,
        body: Block,
    },
    /// `head` is the time or the condition.
    Monitor {
        trigger: Trigger,
        head: Expr,
        body: Block,
    },
    Always {
        condition: Expr,
        message: Option<Expr>,
    },
    Eventually {
        condition: Expr,
        within: Option<Expr>,
        message: Option<Expr>,
    },
    Record {
        name: Name,
        value: Expr,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trigger {
    At,
    After,
    Every,
    When,
    Whenever,
    Aslongas,
}

#[derive(Clone, Debug, PartialEq)]
pub enum StringPart {
    Text(EcoString),
    /// `{value:.decimals unit}`
    Hole {
        value: Expr,
        decimals: Option<u8>,
        unit: Option<Unit>,
    },
}

/// An argument of a call. The checker refuses a positional one after a named one.
#[derive(Clone, Debug, PartialEq)]
pub struct Argument {
    pub name: Option<Name>,
    pub value: Expr,
}

#[derive(Clone, Debug, PartialEq)]
pub struct NamedArgument {
    pub name: Name,
    pub value: Expr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOperator {
    Or,
    And,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    In,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
}

impl BinaryOperator {
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Or => "or",
            Self::And => "and",
            Self::Equal => "==",
            Self::NotEqual => "!=",
            Self::Less => "<",
            Self::LessOrEqual => "<=",
            Self::Greater => ">",
            Self::GreaterOrEqual => ">=",
            Self::In => "in",
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::Remainder => "%",
            Self::Power => "^",
        }
    }
}
