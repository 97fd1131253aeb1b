//! `create`: a parameter list, held to the schema of its type.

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
            arguments.iter().for_each(|argument| _ = self.value(&argument.value));
            return Expr::broken(span);
        };
        self.warn_of_repeats(arguments);
        let is_broken = self.broken_types.contains(&ty);
        let (mut given, mut names, mut values) = (Set::default(), Vec::new(), Vec::new());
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
        Expr::new(Kind::CallDriver(DriverCall::Create(ty, names), values), self.registry.type_of(ty), span)
    }

    /// Checks one argument of a `create`, or one preset.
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
        self.mention(name.span, |checker| checker.field_meaning(ty, id));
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
        let from = match self.symbols.types.contains_key(&ty) {
            true => format!(" --from {}", self.sources.get(name.span.file).name),
            false => String::new(),
        };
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
        let missing = schema.fields.iter().filter(|&id| self.registry.placed(*id).field.is_required());
        let missing: Vec<_> = missing.filter(|&id| !given.contains(id) && !has_preset(id)).collect();
        let Some(first) = missing.first().map(|&&id| &self.registry.placed(id).field) else { return };
        let names: Vec<_> = missing.iter().map(|&&id| format!("`{}`", self.registry.placed(id).field.name())).collect();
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
