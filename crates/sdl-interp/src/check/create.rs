//! `create`: checks a parameter list against the schema of its type.

use ecow::EcoString;
use sdl_sim::Type;
use sdl_sim::engine::{Datum, FieldId, Map, Set, TypeId, nearest};
use sdl_syntax::tree::{Name, NamedArgument};
use sdl_syntax::{Diagnostic, Span};

use super::Checker;
use super::effects::Effect;
use crate::bytecode::DriverCall;
use crate::typed::{Expr, Kind};

impl Checker<'_> {
    pub(super) fn create(&mut self, type_name: &Name, arguments: &[NamedArgument], span: Span) -> Expr {
        self.note(Effect::Creates, span, "create an object");
        let Some(ty) = self.object_type(type_name) else {
            for argument in arguments {
                self.value(&argument.value);
            }
            return Expr::broken(span);
        };
        self.warn_of_repeats(arguments);
        let is_broken = self.broken_types.contains(&ty);
        let mut given = Set::default();
        let mut names = Vec::new();
        let mut values = Vec::new();
        for argument in arguments {
            match self.argument(ty, argument, is_broken) {
                Some((field, value)) => {
                    given.insert(field);
                    names.push((argument.name.text.clone(), value.ty.clone()));
                    values.push(value);
                }
                // A misspelt parameter is not reported again as a missing one.
                None => given.extend(self.nearest_parameter(ty, &argument.name.text)),
            }
        }
        self.require_parameters(ty, &given, type_name);
        Expr::driver_call(DriverCall::Create(ty, names), values, self.registry.type_of(ty), span)
    }

    /// Checks one argument of a `create`, or one preset. If it is `quiet`, an unknown name is not reported.
    pub(super) fn argument(&mut self, ty: TypeId, argument: &NamedArgument, quiet: bool) -> Option<(FieldId, Expr)> {
        let NamedArgument { name, value } = argument;
        let id = self.registry.schema(ty).visible.get(&name.text).copied();
        let Some(id) = id.filter(|&id| self.registry.placed(id).field.is_param()) else {
            let error = self.unknown_parameter(ty, name, id.is_some()).filter(|_| !quiet);
            self.fail_unknown(error, name.span);
            self.value(value);
            return None;
        };
        let field = self.field(id, name.span);
        self.probe_meaning(name.span, |checker| checker.field_meaning(ty, id));
        let value = self.value_of_type(value, field.ty());
        match self.constant_for(&field, &value) {
            Some(path) if field.is_file() => {
                let path = Datum::Text(self.sources.seen_from_the_first(name.span.file, path.text()).into());
                self.symbols.data_files.insert(path.text().into());
                Some((id, Expr { kind: Kind::Constant(path), ..value }))
            }
            _ => Some((id, value)),
        }
    }

    fn unknown_parameter(&self, ty: TypeId, name: &Name, is_field: bool) -> Option<Diagnostic> {
        let type_name = self.registry.schema(ty).name.as_str();
        let known = self.registry.parameters(ty).map(|id| self.registry.placed(id).field.name());
        let error = self.unknown(name, format!("`{type_name}` has no parameter `{}`", name.text), known)?;
        let error = if is_field { error.label("this is a field, which `create` cannot set") } else { error };
        let is_scripted = self.symbols.types.contains_key(&ty);
        let from =
            if is_scripted { format!(" --from {}", self.sources.get(name.span.file).name) } else { String::new() };
        Some(error.hint(format!("`sdl types {type_name}{from}` lists its parameters")))
    }

    fn nearest_parameter(&self, ty: TypeId, wrong: &str) -> Option<FieldId> {
        let names = self.registry.parameters(ty).map(|id| self.registry.placed(id).field.name());
        self.registry.schema(ty).visible.get(nearest(wrong, names)?).copied()
    }

    fn require_parameters(&mut self, ty: TypeId, given: &Set<FieldId>, type_name: &Name) {
        let schema = self.registry.schema(ty);
        let has_preset = |field: &FieldId| {
            schema.presets.contains_key(field)
                || self.symbols.types.get(&ty).is_some_and(|ty| ty.presets.contains_key(field))
        };
        let mut missing = Vec::new();
        for id in &schema.fields {
            let field = &self.registry.placed(*id).field;
            if field.is_required() && !given.contains(id) && !has_preset(id) {
                missing.push(field);
            }
        }
        let Some(first) = missing.first() else { return };
        let names: Vec<_> = missing.iter().map(|field| format!("`{}`", field.name())).collect();
        let error =
            Diagnostic::error(type_name.span, format!("`{}` needs a value for {}", type_name.text, names.join(", ")));
        let of_type = if *first.ty() == Type::Unknown { String::new() } else { format!(", of type `{}`", first.ty()) };
        self.report(error.label(format!("add `{} = …`{of_type}", first.name())));
    }

    pub(super) fn warn_of_repeats(&mut self, arguments: &[NamedArgument]) {
        let mut seen: Map<&EcoString, Span> = Map::default();
        for NamedArgument { name, .. } in arguments {
            if let Some(earlier) = seen.insert(&name.text, name.span) {
                let warning = Diagnostic::warning(name.span, format!("`{}` is given twice", name.text));
                self.report(warning.label("this value counts").trace(earlier, "this one is dropped"));
            }
        }
    }
}
