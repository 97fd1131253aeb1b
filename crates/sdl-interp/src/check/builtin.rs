//! Checks the arguments of a built-in function or method against its parameters, and then runs its body.

use ecow::EcoString;
use sdl_sim::Type;
use sdl_sim::engine::TypeId;
use sdl_syntax::tree::{self, Argument, ExprKind, Name};
use sdl_syntax::{Diagnostic, Span};

use super::Checker;
use super::builtin_call::{Call, wrong_argument};
use super::effects::Effect;
use super::probe::Meaning;
use crate::builtins::{self, Builtin, ParameterKind, Takes};
use crate::typed::Expr;

impl Checker<'_> {
    pub(super) fn builtin_function(
        &mut self,
        builtin: &'static Builtin,
        name: &Name,
        arguments: &[Argument],
        span: Span,
    ) -> Expr {
        self.probe_meaning(name.span, |_| Meaning::of_builtin(builtin));
        if let ("log", [Argument { value, .. }]) = (builtin.name, arguments) {
            let error = Diagnostic::error(span, "`log` takes the name of a table and a record");
            let hint = format!("for the logarithm write `ln({})`, and for text use `print`", self.quote(value.span));
            return self.fail(error.hint(hint));
        }
        self.builtin(builtin, None, name, arguments, span).unwrap_or_else(|| Expr::broken(span))
    }

    pub(super) fn list_method(&mut self, list: Expr, name: &Name, arguments: &[Argument], span: Span) -> Expr {
        let is_usable = self.element_type(&list) != Type::Unknown;
        match builtins::methods_of(&list.ty).find(|method| method.name == name.text) {
            Some(method) if is_usable => {
                return self.builtin(method, Some(list), name, arguments, span).unwrap_or_else(|| Expr::broken(span));
            }
            Some(_) => {}
            None => self.report(self.unknown_list_method(&list, name)),
        }
        self.check_arguments_alone(arguments);
        Expr::broken(span)
    }

    fn unknown_list_method(&self, list: &Expr, name: &Name) -> Diagnostic {
        let error = Diagnostic::error(name.span, format!("a list has no method `{}`", name.text));
        match name.text.as_str() {
            "append" | "add" | "push_back" => error.meant("push"),
            "sort" => error.label(format!("`sorted({})` gives a sorted copy", self.quote(list.span))),
            "reverse" => error.label(format!("`reversed({})` gives a reversed copy", self.quote(list.span))),
            "index" | "indexOf" | "index_of" => error.label(format!("write `index_of({}, x)`", self.quote(list.span))),
            "contains" | "includes" => error.label(format!("write `x in {}`", self.quote(list.span))),
            "extend" => error.label("`+=` adds a list to a list"),
            "len" | "length" | "size" => error.label(format!("write `len({})`", self.quote(list.span))),
            _ => {
                let mut methods: Vec<_> =
                    builtins::methods_of(&list.ty).map(|method| format!("`{}`", method.name)).collect();
                let last = methods.pop().unwrap_or_default();
                error.label(format!("it has {} and {last}", methods.join(", ")))
            }
        }
    }

    /// Gives `None` once an error has been reported.
    pub(super) fn builtin(
        &mut self,
        builtin: &'static Builtin,
        receiver: Option<Expr>,
        name: &Name,
        arguments: &[Argument],
        span: Span,
    ) -> Option<Expr> {
        match builtin.effect {
            None | Some(Effect::ReadsWorld) => {}
            Some(Effect::Draws) => {
                self.note(Effect::Draws, span, format!("draw random numbers, as `{}` does", name.text))
            }
            Some(Effect::Creates) => self.note(Effect::Creates, span, "create an object"),
            Some(Effect::Restores) => self.note(Effect::Restores, span, "restore objects"),
            Some(effect) => self.note(effect, span, format!("`{}`", name.text)),
        }
        let places = match places_of(builtin, name, arguments) {
            Ok(places) => places,
            Err(error) => {
                self.report(error);
                return None;
            }
        };
        let mut call = Call {
            checker: self,
            builtin,
            arguments: Vec::from_iter(receiver.map(Some)),
            object_type: TypeId::OBJECT,
            object_type_span: span,
            span,
        };
        call.arguments.resize(builtin.parameters.len().max(arguments.len()), None);
        let mut all_fit = true;
        for (&place, argument) in places.iter().zip(arguments) {
            all_fit &= call.add_argument(place, &argument.value).is_some();
        }
        if !all_fit {
            return None;
        }
        call.unify_numbers()?;

        // The code evaluates arguments in the order of the parameters, so any that are written in another order are
        // evaluated ahead of the call.
        let mut before = Vec::new();
        if !places.is_sorted() {
            for &place in &places {
                call.arguments[place] =
                    call.arguments[place].take().map(|value| call.checker.store_in_temporary(value, &mut before));
            }
        }
        Some((builtin.body)(call)?.after(before))
    }
}

impl Call<'_, '_> {
    fn takes(&self, place: usize) -> Takes {
        let parameters = self.builtin.parameters;
        // A repeated parameter is the last, and takes all places from its own on.
        parameters[place.min(parameters.len() - 1)].takes
    }

    fn add_argument(&mut self, place: usize, written: &tree::Expr) -> Option<()> {
        let takes = self.takes(place);
        let value = match takes {
            Takes::TypeName => return self.add_type_name(written),
            Takes::OfType(ty) => self.checker.value_of_type(written, &ty()),
            Takes::Element => {
                let element = self.arguments[0].as_ref().map_or(Type::Unknown, |list| self.checker.element_type(list));
                self.checker.value_of_type(written, &element)
            }
            Takes::Key | Takes::MapValue => {
                let (key, value) = self.checker.key_and_value(self.arguments[0].as_ref()?);
                let ty = if let Takes::Key = takes { key } else { value };
                self.checker.value_of_type(written, &ty)
            }
            Takes::Anything | Takes::Quantity | Takes::Number | Takes::Vector | Takes::List | Takes::Map => {
                self.checker.value(written)
            }
        };
        let value = value.unless_broken()?;
        let wanted = match takes {
            Takes::Vector if !matches!(value.ty, Type::Vector(_)) => "a vector",
            Takes::List if !matches!(value.ty, Type::List(_)) => "a list",
            Takes::Map if !matches!(value.ty, Type::Map(..)) => "a map",
            _ => {
                self.arguments[place] = Some(value);
                return Some(());
            }
        };
        self.checker.report(wrong_argument(self.name(), &value, wanted));
        None
    }

    fn add_type_name(&mut self, written: &tree::Expr) -> Option<()> {
        let Some(text) = type_path(written) else {
            let mut error =
                Diagnostic::error(written.span, format!("`{}` takes the name of an object type first", self.name()));
            if self.name() == "count" {
                error = error.hint("`len(xs)` counts the elements of a list");
            }
            self.checker.report(error);
            return None;
        };
        self.object_type = self.checker.object_type(&Name { text, span: written.span })?;
        self.object_type_span = written.span;
        Some(())
    }

    /// Converts all arguments that are taken as a `Number` or a `Quantity` to one type.
    fn unify_numbers(&mut self) -> Option<()> {
        let mut places = Vec::new();
        let mut are_all_ints = true;
        for (place, argument) in self.arguments.iter().enumerate() {
            if let Some(argument) = argument
                && let takes @ (Takes::Number | Takes::Quantity) = self.takes(place)
            {
                places.push(place);
                are_all_ints &= matches!(takes, Takes::Number) && argument.ty == Type::Int;
            }
        }
        if are_all_ints {
            return Some(());
        }
        let values = places.iter().filter_map(|&place| self.arguments[place].take()).collect();
        let (values, _) = self.checker.quantities(values)?;
        for (place, value) in places.into_iter().zip(values) {
            self.arguments[place] = Some(value);
        }
        Some(())
    }
}

/// Finds the index of each argument's parameter.
fn places_of(builtin: &Builtin, callee: &Name, arguments: &[Argument]) -> Result<Vec<usize>, Diagnostic> {
    let first = usize::from(builtin.receiver().is_some());
    let mut places = Vec::new();
    let mut positional_count = 0;
    for Argument { name, value } in arguments {
        let Some(name) = name else {
            if positional_count < places.len() {
                return Err(Diagnostic::error(value.span, "positional arguments come before named ones"));
            }
            places.push(first + positional_count);
            positional_count += 1;
            continue;
        };
        let place = builtin
            .parameters
            .iter()
            .position(|parameter| parameter.kind == ParameterKind::Optional && parameter.name == name.text);
        let Some(place) = place else {
            return Err(Diagnostic::error(
                name.span,
                format!("`{}` has no named parameter `{}`", callee.text, name.text),
            ));
        };
        if places.contains(&place) {
            return Err(Diagnostic::error(value.span, format!("`{}` is given twice", name.text)));
        }
        places.push(place);
    }
    let counts = builtin.argument_counts();
    if counts.contains(&positional_count) {
        return Ok(places);
    }
    let wanted = match counts.into_inner() {
        (1, 1) => "1 argument".to_owned(),
        (fewest, most) if fewest == most => format!("{most} arguments"),
        (fewest, most) => format!("{fewest} to {most} arguments"),
    };
    Err(Diagnostic::error(callee.span, format!("`{}` takes {wanted}, but is given {positional_count}", callee.text)))
}

/// The name of a type, where an expression stands. One with a dot, such as `Body.Mass`, has been parsed as a field.
fn type_path(written: &tree::Expr) -> Option<EcoString> {
    match &written.kind {
        ExprKind::Name(name) => Some(name.clone()),
        ExprKind::Field { object, field } => Some(type_path(object)? + "." + field.text.as_str()),
        _ => None,
    }
}
