//! What the body of a built-in function is given: the checked arguments, and the ways to implement the call.

use std::sync::Arc;

use sdl_sim::engine::{Datum, TypeId};
use sdl_sim::{Dimension, Fault, Random, Type};
use sdl_syntax::{Diagnostic, Span};

use super::Checker;
use super::effects::Effect;
use crate::arithmetic::Unary;
use crate::builtins::{Builtin, Invocation, Kernel, Routine, Word};
use crate::bytecode::{Change, DataOp, DriverCall};
use crate::typed::{Expr, Kind};

/// One call of a built-in function, while it is being checked. Its methods name an argument by its parameter's index.
pub struct Call<'c, 'a> {
    pub checker: &'c mut Checker<'a>,
    pub builtin: &'static Builtin,
    /// The argument for each parameter. It is `None` for one that is left out, and for a type's name.
    pub arguments: Vec<Option<Expr>>,
    /// The type that is named, if a parameter takes one, and where.
    pub object_type: TypeId,
    pub object_type_span: Span,
    pub span: Span,
}

// What a body can ask about the arguments.
impl Call<'_, '_> {
    pub fn name(&self) -> &'static str {
        self.builtin.name
    }

    fn argument(&self, index: usize) -> &Expr {
        self.arguments[index].as_ref().expect("a body asks only about arguments that are given")
    }

    pub fn ty(&self, index: usize) -> Type {
        self.argument(index).ty.clone()
    }

    /// An argument as the script has written it.
    pub fn text_of(&self, argument: &Expr) -> &str {
        self.checker.sources.text(argument.span)
    }

    /// The dimension of a quantity or a vector.
    pub fn dimension(&self, index: usize) -> Dimension {
        self.argument(index).ty.dimension().unwrap_or_default()
    }

    /// The type of a list's elements. Those of `[]` count as `Int`s, so that `sum([])` is 0.
    pub fn element(&self, index: usize) -> Type {
        match &self.argument(index).ty {
            Type::List(element) if **element != Type::Nothing => (**element).clone(),
            _ => Type::Int,
        }
    }

    /// The type of a handle to an object of the named type.
    pub fn handle_type(&self) -> Type {
        self.checker.registry.type_of(self.object_type)
    }

    /// Converts an argument to a type, or reports why it cannot be.
    pub fn convert(&mut self, index: usize, ty: &Type) -> Option<()> {
        let argument = self.arguments[index].take()?;
        self.arguments[index] = Some(self.checker.coerce(argument, ty).unless_broken()?);
        Some(())
    }

    /// Reports that an argument is not what is `wanted`, which reads as "a list of numbers".
    pub fn refuse(self, index: usize, wanted: &str) -> Option<Expr> {
        let error = wrong_argument(self.name(), self.argument(index), wanted);
        self.checker.report(error);
        None
    }

    pub fn take_all(&mut self) -> Vec<Expr> {
        self.arguments.drain(..).flatten().collect()
    }

    pub fn take<const N: usize>(&mut self) -> [Expr; N] {
        self.take_all().try_into().unwrap_or_else(|_| panic!("`{}` does not have {N} arguments", self.name()))
    }
}

// The ways to implement the call. Each takes the type of the result.
impl Call<'_, '_> {
    /// Computes a number from numbers. If they are constants, so is the result.
    pub fn compute<A: Word, R: Word, const N: usize>(
        mut self,
        result: Type,
        body: impl Fn([A; N]) -> Result<R, Fault> + Send + Sync + 'static,
    ) -> Option<Expr> {
        let kernel = Kernel::new(self.name(), false, move |_, operands| body(operands));
        Some(Expr::kernel(kernel, self.take::<N>().into(), result, self.span))
    }

    /// Draws a number from the caller's random stream. A body that fails must do so before it draws.
    pub fn draw<A: Word, R: Word, const N: usize>(
        mut self,
        result: Type,
        body: impl Fn(&mut Random, [A; N]) -> Result<R, Fault> + Send + Sync + 'static,
    ) -> Option<Expr> {
        debug_assert!(self.builtin.effect == Some(Effect::Draws), "`{}` must declare that it draws", self.name());
        let kernel = Kernel::new(self.name(), true, move |random, operands| {
            body(random.expect("a kernel that draws is given a stream"), operands)
        });
        Some(Expr::kernel(kernel, self.take::<N>().into(), result, self.span))
    }

    /// Runs a function of any values. The budget is charged for the size of its arguments and of its result.
    pub fn run(
        self,
        result: Type,
        body: impl Fn(&mut Invocation) -> Result<Datum, Fault> + Send + Sync + 'static,
    ) -> Option<Expr> {
        self.run_without_reading_all(result, move |run| {
            run.charge_for_arguments()?;
            body(run)
        })
    }

    /// The same as `run`, for a function whose time does not depend on all that its arguments hold.
    pub fn run_without_reading_all(
        mut self,
        result: Type,
        body: impl Fn(&mut Invocation) -> Result<Datum, Fault> + Send + Sync + 'static,
    ) -> Option<Expr> {
        let routine = Routine { name: self.name(), effect: self.builtin.effect, body: Arc::new(body) };
        Some(Expr::data(DataOp::Builtin(routine), self.take_all(), result, self.span))
    }

    /// Changes the receiver where it is. The argument, if there is one, is the operand.
    pub fn change(mut self, result: Type, change: Change) -> Option<Expr> {
        let mut arguments = self.take_all().into_iter();
        let receiver = self.checker.changed_receiver(arguments.next()?, self.span);
        Some(Expr::new(Kind::Change(Box::new(receiver), change, arguments.next().map(Box::new)), result, self.span))
    }

    pub fn unary(mut self, operation: Unary, result: Type) -> Option<Expr> {
        let [operand] = self.take();
        Some(Expr::unary(operation, operand, result, self.span))
    }

    /// Makes a node of the typed tree from the arguments.
    pub fn expand<const N: usize>(mut self, result: Type, node: impl FnOnce([Expr; N]) -> Kind) -> Option<Expr> {
        Some(Expr::new(node(self.take()), result, self.span))
    }

    /// Hands the arguments to the driver. There is no result.
    pub fn call_driver(mut self, call: DriverCall) -> Option<Expr> {
        Some(Expr::driver_call(call, self.take_all(), Type::Nothing, self.span))
    }
}

pub fn wrong_argument(function: &str, argument: &Expr, wanted: &str) -> Diagnostic {
    Diagnostic::error(argument.span, format!("`{function}` takes {wanted}, but this is `{}`", argument.ty))
}
