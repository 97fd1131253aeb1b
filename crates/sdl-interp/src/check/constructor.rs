//! The constructor of a script's type: the function that has the factory make an object, and runs the type's own code
//! between its stages.

use sdl_sim::Type;
use sdl_sim::engine::{FieldId, TypeId};
use sdl_syntax::Span;

use super::Checker;
use super::symbols::ScriptType;
use crate::bytecode::{DriverCall, FunctionId, Stage};
use crate::typed::{Expr, Kind, Statement};

impl Checker<'_> {
    /// Gives `None` if the type has no code to run, so that the factory can make its objects alone.
    ///
    /// The constructor's ops have no places, so an error in one is reported at the `create`.
    pub(super) fn constructor(&mut self, ty: TypeId, script: &ScriptType) -> Option<FunctionId> {
        let mut body = Vec::new();
        for (&field, &preset) in &script.presets {
            if let Some(function) = preset {
                body.push(unless_given(field, call(function, Vec::new())));
            }
        }
        if body.is_empty() && script.defaults.is_empty() && script.inits.is_empty() {
            return None;
        }
        let local = self.new_local(self.registry.type_of(ty));
        let this = self.read_local(local, Span::default());
        body.push(Statement::Let(local, stage(Stage::Allocate, this.ty.clone())));
        for &(field, function) in &script.defaults {
            body.push(unless_given(field, call(function, vec![this.clone()])));
        }
        body.push(Statement::Expr(stage(Stage::JoinWorld, Type::Nothing)));
        for &init in &script.inits {
            body.push(call(init, vec![this.clone()]));
        }
        body.push(Statement::Expr(stage(Stage::Finish, Type::Nothing)));
        body.push(Statement::Return(Some(this)));
        Some(self.unnamed_function("a creation", Span::default(), body, None))
    }
}

fn stage(stage: Stage, result: Type) -> Expr {
    Expr::driver_call(DriverCall::Construct(stage), Vec::new(), result, Span::default())
}

fn call(function: FunctionId, arguments: Vec<Expr>) -> Statement {
    Statement::Expr(Expr::new(Kind::Call(function, arguments), Type::Nothing, Span::default()))
}

fn unless_given(field: FieldId, statement: Statement) -> Statement {
    Statement::when(stage(Stage::IsGiven(field), Type::Bool).not(), statement)
}
