//! Calls of functions and methods, of scripts and native.

use sdl_sim::engine::{Body, TypeId};
use sdl_sim::{Field, Type};
use sdl_syntax::tree::{self, Argument, Name};
use sdl_syntax::{Diagnostic, Span};

use super::Checker;
use super::builtin::BUILT_IN_FUNCTIONS;
use super::effects::{Callee, Effect};
use super::input::default_of;
use crate::bytecode::{Builtin, DriverCall, FunctionId, Native};
use crate::typed::{Expr, Kind, Statement};

#[derive(Clone, Copy)]
pub enum Target {
    Function(FunctionId),
    /// The receiver's type, and the slot.
    Method(TypeId, u16),
    Native(Native),
}

impl Checker<'_> {
    /// Within a type a script's method comes first, and a native one gives way to a script's function.
    pub(super) fn call(&mut self, name: &Name, arguments: &[Argument], span: Span) -> Expr {
        self.offer(name.span, Self::visible);
        let method = self.scope.this.and_then(|(ty, _)| self.find_method(ty, &name.text));
        let function = self.symbols.names_in(name.span.file).functions.get(&name.text).map(|&id| Target::Function(id));
        let native = self
            .registry
            .functions()
            .get(&name.text)
            .map(|&function| Target::Native(Native { function, is_method: false }));
        match (method, function) {
            (Some(method @ Target::Method(..)), _) | (Some(method), None) => {
                let this = self.self_object(name.span);
                self.invoke(method, Some(this), name, arguments, span)
            }
            _ => match function.or(native) {
                Some(target) => self.invoke(target, None, name, arguments, span),
                None if BUILT_IN_FUNCTIONS.contains(&name.text.as_str()) => {
                    self.mention(name.span, |_| Self::built_in_meaning(&name.text));
                    self.builtin(name, arguments, span).unwrap_or_else(|| Expr::broken(span))
                }
                None => self.unknown_function(name, arguments, span),
            },
        }
    }

    fn unknown_function(&mut self, name: &Name, arguments: &[Argument], span: Span) -> Expr {
        let (text, this) = (&name.text, self.scope.this.map(|(ty, _)| ty));
        let known = this.into_iter().flat_map(|ty| self.method_names(ty)).chain(self.function_names());
        let error = self.unknown(name, format!("there is no function `{text}`"), known);
        let error = error.filter(|_| this.is_none_or(|ty| !self.broken_types.contains(&ty))).map(|error| {
            match self.registry.find(text) {
                Some(_) => Diagnostic { fixes: vec![format!("create {text}")], ..error }
                    .label(format!("this is a type: write `create {text}(…)`")),
                None => foreign_function(text)
                    .into_iter()
                    .fold(error, |error, fix| Diagnostic { fixes: vec![], ..error }.label(fix)),
            }
        });
        self.skip(arguments);
        self.fail_unknown(error, span)
    }

    pub(super) fn method_call(
        &mut self,
        receiver: &tree::Expr,
        name: &Name,
        arguments: &[Argument],
        span: Span,
    ) -> Expr {
        let receiver = self.value(receiver);
        self.offer(name.span, |checker| checker.members(&receiver.ty));
        if let Type::List(_) = receiver.ty {
            return self.list_method(receiver, name, arguments, span);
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
        self.skip(arguments);
        None
    }

    pub(super) fn find_method(&self, ty: TypeId, name: &str) -> Option<Target> {
        let slot = self.symbols.types.get(&ty).and_then(|script| script.methods.get_index_of(name));
        let native =
            || self.registry.schema(ty).methods.get(name).map(|&function| Native { function, is_method: true });
        slot.map(|slot| Target::Method(ty, slot as u16)).or_else(|| native().map(Target::Native))
    }

    pub(super) fn method_names(&self, ty: TypeId) -> impl Iterator<Item = &str> {
        let scripted = self.symbols.types.get(&ty).into_iter().flat_map(|script| script.methods.keys());
        scripted.chain(self.registry.schema(ty).methods.keys()).map(|name| name.as_str())
    }

    pub(super) fn function_names(&self) -> impl Iterator<Item = &str> {
        self.symbols.function_names(self.registry)
    }

    fn invoke(
        &mut self,
        target: Target,
        receiver: Option<Expr>,
        name: &Name,
        arguments: &[Argument],
        span: Span,
    ) -> Expr {
        let is_on_self = receiver.as_ref().is_some_and(|receiver| self.is_self(receiver));
        let Some(given) = self.bind(target, name, arguments) else { return Expr::broken(span) };
        let mut before = Vec::new();
        let in_order = given.is_sorted_by_key(|(index, _)| *index) || given.iter().all(|(_, value)| value.is_pure());
        let (receiver, given) =
            if in_order { (receiver, given) } else { self.keep_operands(receiver, given, &mut before) };
        self.apply(target, receiver, is_on_self, given, name, span).after(before)
    }

    /// Evaluates the operands of a call ahead of it, in the order written.
    pub(super) fn keep_operands(
        &mut self,
        receiver: Option<Expr>,
        given: Vec<(usize, Expr)>,
        before: &mut Vec<Statement>,
    ) -> (Option<Expr>, Vec<(usize, Expr)>) {
        let receiver = receiver.map(|receiver| self.keep(receiver, before));
        (receiver, given.into_iter().map(|(index, value)| (index, self.keep(value, before))).collect())
    }

    /// Makes the call, from checked arguments and the places of their parameters.
    pub(super) fn apply(
        &mut self,
        target: Target,
        receiver: Option<Expr>,
        is_on_self: bool,
        mut given: Vec<(usize, Expr)>,
        name: &Name,
        span: Span,
    ) -> Expr {
        let (parameters, result) = self.signature_of(target);
        let mut operands: Vec<_> = receiver.into_iter().collect();
        for (index, parameter) in parameters.iter().enumerate() {
            let value = given.iter().position(|(place, _)| *place == index).map(|at| given.swap_remove(at).1);
            let is_given = Expr::word(u64::from(value.is_some()), Type::Bool, span);
            operands.push(value.unwrap_or_else(|| default_of(parameter, span)));
            if !parameter.is_required() && !matches!(target, Target::Native(_)) {
                operands.push(is_given);
            }
        }
        let summary = &mut self.scope.frame().summary;
        let kind = match target {
            Target::Function(id) => {
                summary.call(Callee::Function(id), false, name);
                Kind::Call(id, operands)
            }
            Target::Method(ty, slot) => {
                summary.call(Callee::Method(ty, slot), is_on_self, name);
                Kind::CallMethod { slot, name: name.text.clone(), arguments: operands }
            }
            Target::Native(native) => self.native_call(native, operands, name),
        };
        Expr::new(kind, result, span)
    }

    fn native_call(&mut self, native: Native, operands: Vec<Expr>, name: &Name) -> Kind {
        match self.registry.function(native.function).body() {
            Body::Query(_) => {
                for field in self.registry.reads_of(native.function) {
                    self.scope.frame().summary.read(field, false, name.span);
                }
                return Kind::Builtin(Builtin::Query(native), operands);
            }
            Body::Command(_) => {
                self.note(Effect::WritesOther, name.span, format!("call `{}`, which changes the world", name.text))
            }
            Body::Action(_) => self.note(Effect::Acts, name.span, format!("call `{}`, which waits", name.text)),
        }
        Kind::CallDriver(DriverCall::Native(native), operands)
    }

    fn signature_of(&self, target: Target) -> (Vec<Field>, Type) {
        let id = match target {
            Target::Function(id) => id,
            Target::Method(ty, slot) => self.symbols.types[&ty].methods[usize::from(slot)].function,
            Target::Native(native) => {
                let function = self.registry.function(native.function);
                return (function.parameters().to_vec(), function.result().clone());
            }
        };
        let signature = &self.symbols.signatures[&id];
        (signature.parameters.clone(), signature.result.clone())
    }

    /// Pairs each argument, in the order written, with the place of its parameter.
    pub(super) fn bind(&mut self, target: Target, callee: &Name, arguments: &[Argument]) -> Option<Vec<(usize, Expr)>> {
        self.mention(callee.span, |checker| checker.function_meaning(target));
        let (parameters, _) = self.signature_of(target);
        let listed =
            || format!("it takes `({})`", parameters.iter().map(Field::to_string).collect::<Vec<_>>().join(", "));
        let (mut given, mut first_port): (Vec<(usize, Expr)>, _) = (Vec::new(), None);
        for (position, Argument { name, value }) in arguments.iter().enumerate() {
            let index =
                name.as_ref().map_or(Some(position), |name| parameters.iter().position(|p| p.name() == name.text));
            let error = match (name, index.and_then(|index| Some((index, parameters.get(index)?)))) {
                (None, _) if arguments[..position].iter().any(|earlier| earlier.name.is_some()) => {
                    Some(Diagnostic::error(value.span, "positional arguments come before named ones"))
                }
                (None, None) => {
                    Some(Diagnostic::error(value.span, format!("too many arguments for `{}`", callee.text)))
                }
                (Some(name), None) => self.unknown(
                    name,
                    format!("`{}` has no parameter `{}`", callee.text, name.text),
                    parameters.iter().map(Field::name),
                ),
                (_, Some((index, parameter))) if given.iter().any(|(earlier, _)| *earlier == index) => {
                    Some(Diagnostic::error(value.span, format!("`{}` is given twice", parameter.name())))
                }
                (_, Some((index, parameter))) if parameter.role().is_some() => {
                    given.push((index, self.port(value, parameter, &mut first_port)?));
                    continue;
                }
                (_, Some((index, parameter))) => {
                    name.iter().for_each(|name| self.mention(name.span, |_| Self::plain_meaning(parameter)));
                    let value = self.value_of_type(value, parameter.ty());
                    self.constant_for(parameter, &value);
                    given.push((index, value));
                    continue;
                }
            };
            self.fail_unknown(error.map(|error| error.hint(listed())), callee.span);
            self.skip(&arguments[position..]);
            return None;
        }
        let is_missing = |(index, parameter): &(usize, &Field)| {
            parameter.is_required() && given.iter().all(|(place, _)| place != index)
        };
        if let Some((_, missing)) = parameters.iter().enumerate().find(is_missing) {
            let message = format!("`{}` needs an argument for `{}`", callee.text, missing.name());
            self.report(Diagnostic::error(callee.span, message).hint(listed()));
            return None;
        }
        Some(given)
    }

    /// The arguments of a built-in, which takes `count` and no names.
    pub(super) fn positional<'t>(
        &mut self,
        callee: &Name,
        arguments: &'t [Argument],
        count: usize,
    ) -> Option<Vec<&'t tree::Expr>> {
        let error = match arguments.iter().find_map(|argument| argument.name.as_ref()) {
            Some(name) => {
                Diagnostic::error(name.span, format!("`{}` has no named parameter `{}`", callee.text, name.text))
            }
            None if arguments.len() == count => {
                return Some(arguments.iter().map(|argument| &argument.value).collect());
            }
            None => {
                let (name, plural, given) = (&callee.text, if count == 1 { "" } else { "s" }, arguments.len());
                Diagnostic::error(callee.span, format!("`{name}` takes {count} argument{plural}, but is given {given}"))
            }
        };
        self.report(error);
        None
    }

    /// Checks the arguments of a call that is wrong, for the errors of their own. A bare name may be meant as a type.
    pub(super) fn skip(&mut self, arguments: &[Argument]) {
        for Argument { value, .. } in arguments {
            if !matches!(&value.kind, tree::ExprKind::Name(name) if self.registry.find(name).is_some()) {
                self.expr(value);
            }
        }
    }
}

/// What stands here for a function of another language.
fn foreign_function(name: &str) -> Option<&'static str> {
    Some(match name {
        "range" => "a range is written `0..10`",
        "sleep" | "delay" | "elapsed" => "time passes with `wait 2 s;`",
        "assert" => "write `expect condition;`",
        "exit" | "quit" => "`stop;` ends the run",
        "pow" => "a power is written `x^2`",
        "random" | "rand" => "write `uniform(0.0, 1.0)`",
        _ => return None,
    })
}
