//! The types that scripts declare, for an importer whose file names one.
//!
//! Importers run before the checker, which alone knows the types of fields. So if one asks, the scripts are checked on
//! copies of the registry and the symbols, and then everything is loaded again.

use sdl_sim::engine::{Registry, ScriptTypes, TypeId};
use sdl_sim::{Field, Type};
use sdl_syntax::Diagnostic;
use sdl_syntax::tree::Item;

use super::{Loaded, Loader};
use crate::check::symbols::Symbols;
use crate::check::{self, Mode};

impl Loader<'_> {
    /// Gives `None` if a declaration is wrong. An importer could then only give errors that hide the real one.
    pub(super) fn find_script_types(&self, loaded: &Loaded) -> Option<ScriptTypes> {
        let mut registry = Registry::clone(self.registry);
        let mut symbols = self.symbols.clone();
        let mut diagnostics = Vec::new();
        check::check(loaded, Mode::File, self.sources, &mut registry, &mut symbols, self.limits, &mut diagnostics);

        let mut types = ScriptTypes::default();
        // Of two types with one name, the newer comes later and replaces the other.
        for &ty in symbols.types.keys() {
            types.insert(registry.schema(ty).name.as_str().into(), fields_of(ty, &registry, &symbols));
        }
        let lacks_a_type = types.values().flatten().any(|field| field.ty().holds(&|ty| *ty == Type::Unknown));
        let lacks_a_base = loaded.items.iter().any(|item| has_unknown_base(item, &registry));
        let is_refused = diagnostics.iter().chain(&loaded.errors).any(Diagnostic::is_error);
        if is_refused && (lacks_a_type || lacks_a_base || loaded.has_syntax_errors) {
            return None;
        }
        Some(types)
    }
}

fn fields_of(ty: TypeId, registry: &Registry, symbols: &Symbols) -> Vec<Field> {
    let schema = registry.schema(ty);
    let mut fields = Vec::new();
    for id in schema.visible.values() {
        let field = registry.placed(*id).field.clone();
        // A parameter with a preset is no longer required.
        let has_preset = schema.presets.contains_key(id) || symbols.types[&ty].presets.contains_key(id);
        fields.push(if has_preset { field.computed("a preset") } else { field });
    }
    fields
}

fn has_unknown_base(item: &Item, registry: &Registry) -> bool {
    let Item::Type(declaration) = item else { return false };
    declaration.base.as_ref().is_some_and(|base| registry.find(&base.text).is_none())
}
