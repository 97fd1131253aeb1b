//! Calls of functions and methods, of scripts and native.

use sdl_sim::engine::{Body, TypeId};
use sdl_sim::{Field, Type};
use sdl_syntax::tree::{self, Argument, Name};
use sdl_syntax::{Diagnostic, Span};

use super::Checker;

use super::effects::{Callee, Effect};
use super::habit::{foreign_function, is_fair_offer};
use super::input::default_of;
use crate::builtins;
use crate::bytecode::{DataOp, DriverCall, FunctionId, Native};
use crate::typed::{Expr, Kind, Statement};

#[derive(Clone, Copy)]
pub enum Target {
    Function(FunctionId),
    /// The receiver's type, and the slot.
    Method(TypeId, u16),
    Native(Native),
}

/// A checked argument, and the index of its parameter.
pub struct Given {
    pub place: usize,
    pub value: Expr,
}

impl Checker<'_> {
    /// Looks for a script's method, a script's function, a native method, a native function, and then a built-in.
    pub(super) fn call(&mut self, name: &Name, arguments: &[Argument], span: Span) -> Expr {
        self.probe_candidates(name.span, Self::visible);
        let function = self.symbols.names_in(name.span.file).functions.get(&name.text).copied();
        if let Some(ty) = self.scope.this_type()
            && let Some(method) = self.find_method(ty, &name.text)
            && (matches!(method, Target::Method(..)) || function.is_none())
        {
            let this = self.self_object(name.span);
            return self.invoke(method, Some(this), name, arguments, span);
        }
        if let Some(function) = function {
            return self.invoke(Target::Function(function), None, name, arguments, span);
        }
        if let Some(&function) = self.registry.functions().get(&name.text) {
            return self.invoke(Target::Native(Native::new(function, false)), None, name, arguments, span);
        }
        if let Some(builtin) = builtins::function(&name.text, arguments.len()) {
            return self.builtin_function(builtin, name, arguments, span);
        }
        let error = self.unknown_function(name);
        self.check_arguments_alone(arguments);
        self.fail_unknown(error, span)
    }

    fn unknown_function(&self, name: &Name) -> Option<Diagnostic> {
        let text = &name.text;
        let mut known = Vec::new();
        if let Some(ty) = self.scope.this_type() {
            if self.broken_types.contains(&ty) {
                return None;
            }
            known.extend(self.method_names(ty));
        }
        known.extend(self.function_names().filter(|known| is_fair_offer(text, known)));
        let mut error = self.unknown(name, format!("there is no function `{text}`"), known.into_iter())?;
        if self.registry.find(text).is_some() {
            error.fixes = vec![format!("create {text}")];
            error = error.label(format!("this is a type: write `create {text}(…)`"));
        } else if let Some(advice) = foreign_function(text) {
            error.fixes.clear();
            error = error.label(advice);
        }
        Some(error)
    }

    pub(super) fn method_call(
        &mut self,
        receiver: &tree::Expr,
        name: &Name,
        arguments: &[Argument],
        span: Span,
    ) -> Expr {
        if let Some(ty) = self.type_with_super(receiver) {
            return self.super_call(ty, receiver.span, name, arguments, span);
        }
        let receiver = self.value(receiver);
        self.probe_candidates(name.span, |checker| checker.members(&receiver.ty));
        if let Type::List(_) = receiver.ty {
            return self.list_method(receiver, name, arguments, span);
        }
        if let Type::Map(..) = receiver.ty {
            return self.map_method(receiver, name, arguments, span);
        }
        match self.method(&receiver, name, arguments) {
            Some(target) => self.invoke(target, Some(receiver), name, arguments, span),
            None => Expr::broken(span),
        }
    }

    /// Finds an object's method, or reports that there is none.
    pub(super) fn method(&mut self, receiver: &Expr, name: &Name, arguments: &[Argument]) -> Option<Target> {
        let ty = self.registry.id_of(&receiver.ty);
        if let Some(target) = ty.and_then(|ty| self.find_method(ty, &name.text)) {
            return Some(target);
        }
        let message = format!("`{}` has no method `{}`", receiver.ty, name.text);
        let error = match ty {
            _ if receiver.is_broken() => None,
            _ if self.function_names().any(|known| known == name.text) => {
                let call = format!("{}({})", name.text, self.quote(receiver.span));
                Some(Diagnostic::error(name.span, message).label(format!("this is a function, as in `{call}`")))
            }
            Some(ty) => self.unknown_member(receiver, ty, name, self.unknown(name, message, self.method_names(ty))),
            None => Some(Diagnostic::error(name.span, message)),
        };
        self.fail_unknown(error, name.span);
        self.check_arguments_alone(arguments);
        None
    }

    pub(super) fn find_method(&self, ty: TypeId, name: &str) -> Option<Target> {
        if let Some(script) = self.symbols.types.get(&ty)
            && let Some(slot) = script.methods.get_index_of(name)
        {
            return Some(Target::Method(ty, slot as u16));
        }
        let &function = self.registry.schema(ty).methods.get(name)?;
        Some(Target::Native(Native::new(function, true)))
    }

    pub(super) fn method_names(&self, ty: TypeId) -> impl Iterator<Item = &str> {
        let scripted = self.symbols.types.get(&ty).into_iter().flat_map(|script| script.methods.keys());
        scripted.chain(self.registry.schema(ty).methods.keys()).map(|name| name.as_str())
    }

    pub(super) fn function_names(&self) -> impl Iterator<Item = &str> {
        self.symbols.function_names(self.registry)
    }

    pub(super) fn invoke(
        &mut self,
        target: Target,
        mut receiver: Option<Expr>,
        name: &Name,
        arguments: &[Argument],
        span: Span,
    ) -> Expr {
        let is_on_self = receiver.as_ref().is_some_and(|receiver| self.is_self(receiver));
        let Some(mut given) = self.bind(target, name, arguments) else { return Expr::broken(span) };
        self.note_if_instant(name, arguments);
        let named_result = self.named_result(target, &given);
        // The code evaluates arguments in the order of the parameters. If the order written could give another result,
        // they are evaluated ahead of the call.
        let mut before = Vec::new();
        if !given.is_sorted_by_key(|given| given.place) && !given.iter().all(|given| given.value.is_pure()) {
            receiver = receiver.map(|receiver| self.store_in_temporary(receiver, &mut before));
            given = self.store_arguments(given, &mut before);
        }
        let mut call = self.apply(target, receiver, is_on_self, given, name, span);
        if let Some(result) = named_result {
            call.ty = result;
        }
        call.after(before)
    }

    /// Evaluates arguments in the order written, by statements added to `before`.
    pub(super) fn store_arguments(&mut self, given: Vec<Given>, before: &mut Vec<Statement>) -> Vec<Given> {
        given
            .into_iter()
            .map(|Given { place, value }| Given { place, value: self.store_in_temporary(value, before) })
            .collect()
    }

    /// Makes the call, from checked arguments.
    pub(super) fn apply(
        &mut self,
        target: Target,
        receiver: Option<Expr>,
        is_on_self: bool,
        mut given: Vec<Given>,
        name: &Name,
        span: Span,
    ) -> Expr {
        let (parameters, result) = self.signature_of(target);
        let mut operands = Vec::from_iter(receiver);
        let mut left_out = 0;
        for (index, parameter) in parameters.iter().enumerate() {
            let value = given.iter().position(|given| given.place == index).map(|at| given.swap_remove(at).value);
            if value.is_none() && parameter.computation().is_some() {
                left_out |= 1_u64.checked_shl(index as u32).unwrap_or(0);
            }
            let is_given = Expr::word(u64::from(value.is_some()), Type::Bool, span);
            operands.push(value.unwrap_or_else(|| default_of(parameter, span)));
            // A script's function computes its defaults itself, so it is told which arguments are given.
            if !parameter.is_required() && !matches!(target, Target::Native(_)) {
                operands.push(is_given);
            }
        }
        let summary = &mut self.scope.frame().summary;
        let kind = match target {
            Target::Function(id) => {
                summary.call(Callee::Function(id), is_on_self, name);
                Kind::Call(id, operands)
            }
            Target::Method(ty, slot) => {
                summary.call(Callee::Method(ty, slot), is_on_self, name);
                Kind::CallMethod { slot, name: name.text.clone(), arguments: operands }
            }
            Target::Native(native) => self.native_call(Native { left_out, ..native }, operands, name),
        };
        Expr::new(kind, result, span)
    }

    fn native_call(&mut self, native: Native, operands: Vec<Expr>, name: &Name) -> Kind {
        match Body::of(self.registry.function(native.function)) {
            Body::Query(_) => {
                self.note_query(name);
                for field in self.registry.reads_of(native.function) {
                    self.note_read_of_others(field, name.span);
                }
                return Kind::Data(DataOp::Query(native), operands);
            }
            Body::Command(_) => {
                self.note(Effect::WritesOther, name.span, format!("call `{}`, which changes the world", name.text))
            }
            Body::Action(_) => self.note(Effect::CallsAction, name.span, format!("call `{}`, which waits", name.text)),
        }
        Kind::CallDriver(DriverCall::Native(native), operands)
    }

    fn signature_of(&self, target: Target) -> (Vec<Field>, Type) {
        let id = match target {
            Target::Function(id) => id,
            Target::Method(ty, slot) => self.symbols.types[&ty].methods[usize::from(slot)],
            Target::Native(native) => {
                let function = self.registry.function(native.function);
                return (function.parameters().to_vec(), function.result().clone());
            }
        };
        let signature = &self.symbols.signatures[&id];
        (signature.parameters.clone(), signature.result.clone())
    }

    /// Checks each argument against its parameter, in the order written. Gives `None` once it has reported an error.
    pub(super) fn bind(&mut self, target: Target, callee: &Name, arguments: &[Argument]) -> Option<Vec<Given>> {
        self.probe_meaning(callee.span, |checker| checker.function_meaning(target));
        let (parameters, _) = self.signature_of(target);
        let signature_hint =
            || format!("it takes `({})`", parameters.iter().map(Field::to_string).collect::<Vec<_>>().join(", "));
        let mut given: Vec<Given> = Vec::new();
        let mut first_port = None;
        for (position, argument) in arguments.iter().enumerate() {
            let place = match self.place_of_argument(callee, &parameters, argument, &arguments[..position], &given) {
                Ok(place) => place,
                Err(error) => {
                    self.fail_unknown(error.map(|error| error.hint(signature_hint())), callee.span);
                    self.check_arguments_alone(&arguments[position..]);
                    return None;
                }
            };
            let parameter = &parameters[place];
            if parameter.role().is_some() {
                given.push(Given { place, value: self.port(&argument.value, parameter, &mut first_port)? });
                continue;
            }
            if let Some(name) = &argument.name {
                self.probe_meaning(name.span, |checker| checker.parameter_meaning(target, place));
            }
            let value = self.argument_for(parameter, &argument.value);
            self.constant_for(parameter, &value);
            given.push(Given { place, value });
        }
        for (place, parameter) in parameters.iter().enumerate() {
            if parameter.is_required() && given.iter().all(|given| given.place != place) {
                let message = format!("`{}` needs an argument for `{}`", callee.text, parameter.name());
                self.report(Diagnostic::error(callee.span, message).hint(signature_hint()));
                return None;
            }
        }
        if let Target::Native(native) = target {
            self.check_alternatives(native, callee, &given)?;
        }
        Some(given)
    }

    fn check_alternatives(&mut self, native: Native, callee: &Name, given: &[Given]) -> Option<()> {
        let function = self.registry.function(native.function);
        let name_of = |given: &Given| function.parameters()[given.place].name();
        for names in Body::alternatives(function) {
            let mut among = given.iter().filter(|given| names.iter().any(|name| name == name_of(given)));
            if let (Some(first), Some(second)) = (among.next(), among.next()) {
                let message =
                    format!("`{}` takes `{}` or `{}`, not both", callee.text, name_of(first), name_of(second));
                self.report(Diagnostic::error(second.value.span, message));
                return None;
            }
        }
        Some(())
    }

    /// Finds the index of an argument's parameter. The error is `None` if it follows from another.
    fn place_of_argument(
        &self,
        callee: &Name,
        parameters: &[Field],
        Argument { name, value }: &Argument,
        earlier: &[Argument],
        given: &[Given],
    ) -> Result<usize, Option<Diagnostic>> {
        let refusal = |message: String| Err(Some(Diagnostic::error(value.span, message)));
        let place = match name {
            Some(name) => parameters.iter().position(|parameter| parameter.name() == name.text).ok_or_else(|| {
                let message = format!("`{}` has no parameter `{}`", callee.text, name.text);
                self.unknown(name, message, parameters.iter().map(Field::name))
            })?,
            None if earlier.iter().any(|earlier| earlier.name.is_some()) => {
                return refusal("positional arguments come before named ones".into());
            }
            None if earlier.len() >= parameters.len() => {
                return refusal(format!("too many arguments for `{}`", callee.text));
            }
            None => earlier.len(),
        };
        if given.iter().any(|given| given.place == place) {
            return refusal(format!("`{}` is given twice", parameters[place].name()));
        }
        Ok(place)
    }

    /// Checks the arguments of a wrong call, for errors of their own. A type's name is passed over, since a built-in
    /// may take one.
    pub(super) fn check_arguments_alone(&mut self, arguments: &[Argument]) {
        for Argument { value, .. } in arguments {
            if !matches!(&value.kind, tree::ExprKind::Name(name) if self.registry.find(name).is_some()) {
                self.expr(value);
            }
        }
    }
}
