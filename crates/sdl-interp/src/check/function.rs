//! The declarations and bodies of functions and methods.

use sdl_sim::engine::{Map, TypeId};
use sdl_sim::{Field, Type};
use sdl_syntax::Diagnostic;
use sdl_syntax::tree::{self, Block, ExprKind, StatementKind};

use super::copies::CopyKind;
use super::scope::Role;
use super::symbols::Signature;
use super::{Checker, Mode};
use crate::InputKind;
use crate::bytecode::FunctionId;
use crate::typed::{Function, Statement};

impl Checker<'_> {
    pub(super) fn declare_function(&mut self, function: &tree::Function) -> FunctionId {
        let signature = self.signature(function);
        let id = self.reserve_function();
        self.symbols.signatures.insert(id, signature);
        id
    }

    /// In the REPL, a function takes over the id of an earlier one with its name and signature, so that earlier code
    /// calls the new one.
    pub(super) fn declare_top_level_function(&mut self, function: &tree::Function) -> FunctionId {
        let name = &function.name;
        let signature = self.signature(function);
        let earlier = self.symbols.names_in(name.span.file).functions.get(&name.text).copied();
        let id = match earlier.filter(|_| self.mode == Mode::Input(InputKind::Line)) {
            Some(earlier) if self.symbols.signatures[&earlier].matches(&signature) => earlier,
            Some(earlier) if self.is_called_by_a_declaration(earlier) => {
                let message = format!("earlier code keeps the earlier `{}`, which has another signature", name.text);
                self.report(Diagnostic::warning(name.span, message).hint("enter its callers again too"));
                self.reserve_function()
            }
            _ => self.reserve_function(),
        };
        self.symbols.signatures.insert(id, signature);
        self.symbols.names_in_mut(name.span.file).functions.insert(name.text.clone(), id);
        id
    }

    fn signature(&mut self, function: &tree::Function) -> Signature {
        let mut seen = Map::default();
        let mut parameters = Vec::new();
        for parameter in &function.parameters {
            self.declare_once(&parameter.name, &mut seen);
            let ty = parameter.ty.as_ref().map_or(Type::Unknown, |ty| self.type_expr(ty));
            let mut field = Field::param(&parameter.name.text, ty);
            if let Some(default) = &parameter.default {
                field = field.computed(self.quote(default.span));
            }
            parameters.push(field);
        }
        let result = function.result.as_ref().map_or(Type::Nothing, |ty| self.type_expr(ty));
        Signature {
            name: function.name.text.clone(),
            doc: function.doc.clone(),
            span: function.name.span,
            parameters,
            result,
        }
    }

    pub(super) fn function_body(&mut self, id: FunctionId, function: &tree::Function, owner: Option<TypeId>) {
        let signature = self.symbols.signatures[&id].clone();
        self.in_new_scope(Role::Function(signature.result.clone()), |checker| {
            if let Some(ty) = owner {
                checker.enter_type(ty);
            }
            let mut parameters = Vec::from_iter(checker.scope.this.map(|this| this.local));
            let mut body = Vec::new();
            for (field, written) in signature.parameters.iter().zip(&function.parameters) {
                let default = written.default.as_ref().map(|default| checker.value_of_type(default, field.ty()));
                let local = checker.declare_local(&written.name, field.ty().clone());
                checker.note_copy(local, &written.name, CopyKind::Parameter);
                parameters.push(local);
                if let Some(default) = default {
                    let is_given = checker.new_local(Type::Bool);
                    parameters.push(is_given);
                    let [target, is_given] = [local, is_given].map(|local| checker.read_local(local, default.span));
                    body.push(Statement::when(is_given.not(), Statement::Assign(target, default)));
                }
            }
            body.extend(checker.block(&function.body));
            if signature.result != Type::Nothing && !never_reaches_its_end(&function.body) {
                let message = format!("`{}` may end without returning a value", signature.name);
                let error = Diagnostic::error(signature.span, message);
                checker.report(
                    error.hint(format!("end every path with `return` and a value of type `{}`", signature.result)),
                );
            }
            let name = format!("`{}`", signature.name).into();
            let span = signature.span;
            checker.finish_function(Function { id, name, span, captures: Vec::new(), parameters, body }, None);
        });
    }
}

fn never_reaches_its_end(block: &Block) -> bool {
    block.statements.iter().any(|statement| match &statement.kind {
        StatementKind::Return(_) | StatementKind::Stop | StatementKind::Broken(_) => true,
        StatementKind::Block(inner) => never_reaches_its_end(inner),
        StatementKind::If { arms, otherwise } => {
            arms.iter().all(|(_, arm)| never_reaches_its_end(arm))
                && otherwise.as_ref().is_some_and(never_reaches_its_end)
        }
        StatementKind::While { condition, body } => condition.kind == ExprKind::Bool(true) && !has_break(body),
        _ => false,
    })
}

fn has_break(block: &Block) -> bool {
    block.statements.iter().any(|statement| match &statement.kind {
        StatementKind::Break => true,
        StatementKind::Block(inner) => has_break(inner),
        StatementKind::If { arms, otherwise } => arms.iter().map(|(_, arm)| arm).chain(otherwise).any(has_break),
        _ => false,
    })
}
