//! Local variables, and the blocks that capture them.

use ecow::EcoString;
use sdl_sim::Type;
use sdl_sim::engine::{Map, Set, TypeId};
use sdl_syntax::Span;
use sdl_syntax::tree::Name;

use super::Checker;
use super::effects::Summary;
use super::rules::Rule;
use crate::bytecode::FunctionId;
use crate::typed::{Expr, Function, Kind, Local, LocalId, Statement};

/// What the code being checked can see.
pub struct Scope {
    /// The function, and then each block inside it that runs on its own.
    frames: Vec<Frame>,
    /// For each name, the variables that it has meant, innermost last.
    names: Map<EcoString, Vec<LocalId>>,
    /// The names in the order of declaration, so that the end of a block can take its own out again.
    declared: Vec<EcoString>,
    /// This is set within a member of a type.
    pub this: Option<This>,
    pub is_top_level: bool,
}

/// What `self` is.
#[derive(Clone, Copy)]
pub struct This {
    pub ty: TypeId,
    pub local: LocalId,
}

pub struct Frame {
    pub role: Role,
    /// Variables before this one belong to an outer frame.
    first_local: LocalId,
    captures: Set<LocalId>,
    pub loops: u32,
    pub summary: Summary,
}

#[derive(Clone, PartialEq)]
pub enum Role {
    TopLevel,
    /// A function, with the type of its result.
    Function(Type),
    /// A task or a monitor, named by its keyword.
    Task(&'static str),
    /// A condition that only its own task waits for, so that the variables it reads cannot change meanwhile.
    Test,
}

pub struct Closure<const N: usize> {
    pub functions: [FunctionId; N],
    /// The operands to start any of the functions with.
    pub captures: Vec<Expr>,
}

impl Scope {
    pub fn top_level() -> Self {
        Self::new(Role::TopLevel)
    }

    fn new(role: Role) -> Self {
        let is_top_level = role == Role::TopLevel;
        Self {
            frames: vec![Frame::new(role, LocalId(0))],
            names: Map::default(),
            declared: Vec::new(),
            this: None,
            is_top_level,
        }
    }

    pub fn frame(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("a scope has its function's frame")
    }

    /// Whether a block that runs on its own encloses the code.
    pub fn is_in_block(&self) -> bool {
        self.frames.len() > 1
    }

    pub fn this_type(&self) -> Option<TypeId> {
        self.this.map(|this| this.ty)
    }

    pub fn find(&self, name: &str) -> Option<LocalId> {
        self.names.get(name)?.last().copied()
    }

    pub fn visible_names(&self) -> impl Iterator<Item = &str> {
        self.declared.iter().map(EcoString::as_str)
    }

    pub fn is_outer(&mut self, local: LocalId) -> bool {
        local < self.frame().first_local
    }
}

impl Frame {
    fn new(role: Role, first_local: LocalId) -> Self {
        Self { role, first_local, captures: Set::default(), loops: 0, summary: Summary::default() }
    }
}

impl Checker<'_> {
    /// Checks code that sees none of the present local variables.
    pub(super) fn in_new_scope<R>(&mut self, role: Role, check: impl FnOnce(&mut Self) -> R) -> R {
        let outer = std::mem::replace(&mut self.scope, Scope::new(role));
        let result = crate::with_stack_room(|| check(self));
        self.scope = outer;
        result
    }

    /// Checks code whose variables end with it.
    pub(super) fn in_block_scope<R>(&mut self, check: impl FnOnce(&mut Self) -> R) -> R {
        let outer = self.scope.declared.len();
        let result = crate::with_stack_room(|| check(self));
        for name in self.scope.declared.drain(outer..) {
            self.scope.names[&name].pop();
        }
        result
    }

    /// Checks the functions of a block that runs on its own, such as a monitor's test and its body. They share their
    /// captures.
    pub(super) fn closure<const N: usize>(
        &mut self,
        role: Role,
        span: Span,
        check: impl FnOnce(&mut Self) -> [FunctionId; N],
    ) -> Closure<N> {
        self.scope.frames.push(Frame::new(role, LocalId(self.unit.locals.len() as u32)));
        let functions = self.in_block_scope(check);
        let frame = self.scope.frames.pop().expect("the frame has just been pushed");
        let captures = Vec::from_iter(frame.captures);
        for id in functions {
            if let Some(function) = self.unit.functions.iter_mut().rfind(|function| function.id == id) {
                function.captures.clone_from(&captures);
            }
        }
        let operand = |&local| Expr::new(Kind::Capture(local), self.local(local).ty.clone(), span);
        Closure { functions, captures: captures.iter().map(operand).collect() }
    }

    /// Gives an id to a function whose body comes later.
    pub(super) fn reserve_function(&mut self) -> FunctionId {
        self.symbols.summaries.push(Summary::default());
        FunctionId(self.symbols.summaries.len() as u32 - 1)
    }

    /// Ends a function. It takes the effects that were noted in this frame since the last one ended.
    pub(super) fn finish_function(&mut self, function: Function, rule: Option<Rule>) -> FunctionId {
        let id = function.id;
        let mut summary = std::mem::take(&mut self.scope.frame().summary);
        summary.rule = rule;
        summary.span = function.span;
        self.symbols.summaries[id.index()] = summary;
        self.unit.functions.push(function);
        id
    }

    /// Ends a function that no one can call by name. In a type it takes `self`, unless it is a block, which captures
    /// that.
    pub(super) fn unnamed_function(
        &mut self,
        name: &str,
        span: Span,
        body: Vec<Statement>,
        rule: Option<Rule>,
    ) -> FunctionId {
        let this = self.scope.this.filter(|_| !self.scope.is_in_block());
        let parameters = Vec::from_iter(this.map(|this| this.local));
        let id = self.reserve_function();
        self.finish_function(Function { id, name: name.into(), span, captures: Vec::new(), parameters, body }, rule)
    }

    pub(super) fn enter_type(&mut self, ty: TypeId) {
        self.scope.this = Some(This { ty, local: self.new_local(self.registry.type_of(ty)) });
    }

    pub(super) fn new_local(&mut self, ty: Type) -> LocalId {
        self.unit.locals.push(Local { ty, shared: false, assigned: false });
        LocalId(self.unit.locals.len() as u32 - 1)
    }

    pub(super) fn name_local(&mut self, name: &Name, local: LocalId) -> LocalId {
        self.scope.names.entry(name.text.clone()).or_default().push(local);
        self.scope.declared.push(name.text.clone());
        self.probe_local(name, local);
        local
    }

    pub(super) fn declare_local(&mut self, name: &Name, ty: Type) -> LocalId {
        let local = self.new_local(ty);
        self.name_local(name, local)
    }

    /// Evaluates `value` now, by a statement added to `before`, and gives the variable that keeps it.
    pub(super) fn store_in_temporary(&mut self, value: Expr, before: &mut Vec<Statement>) -> Expr {
        if value.constant_word().is_some() {
            return value;
        }
        let local = self.new_local(value.ty.clone());
        let span = value.span;
        before.push(Statement::Let(local, value));
        self.read_local(local, span)
    }

    /// Each block between the variable's declaration and here captures it.
    pub(super) fn read_local(&mut self, local: LocalId, span: Span) -> Expr {
        for frame in self.scope.frames.iter_mut().rev().take_while(|frame| local < frame.first_local) {
            frame.captures.insert(local);
            self.unit.locals[local.index()].shared |= frame.role != Role::Test;
        }
        Expr::new(Kind::Local(local), self.local(local).ty.clone(), span)
    }

    pub(super) fn local(&self, local: LocalId) -> &Local {
        &self.unit.locals[local.index()]
    }

    pub(super) fn is_self(&self, expr: &Expr) -> bool {
        matches!((&expr.kind, self.scope.this), (Kind::Local(local), Some(this)) if *local == this.local)
    }
}
