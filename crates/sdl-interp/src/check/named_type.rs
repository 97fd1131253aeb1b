//! `type Name = …;`, which gives a type a second name and makes no new one.

use ecow::EcoString;
use sdl_sim::Type;
use sdl_sim::engine::Map;
use sdl_syntax::tree::{Item, Name, NamedType};
use sdl_syntax::{Diagnostic, FileId};

use super::Checker;
use super::probe::{Meaning, MeaningKind};
use super::symbols::Declaration;

/// The named types of this text that are not resolved yet. One is `None` while its own type is being resolved.
pub type PendingTypes<'a> = Map<Key, Option<&'a NamedType>>;

/// A name, with the imported file that has declared it, if it is not the scripts' own.
type Key = (Option<FileId>, EcoString);

impl<'a> Checker<'a> {
    /// Makes the names known. What they stand for follows once the object types have their names too.
    pub(super) fn announce_named_types(&mut self, items: impl Iterator<Item = &'a Item>) {
        for item in items {
            let Some(name) = item.declared_name() else { continue };
            let types = &mut self.symbols.names_in_mut(name.span.file).types;
            if let Item::NamedType(named) = item {
                types.insert(name.text.clone(), Type::Unknown);
                self.pending_types.insert(self.key_of(name), Some(named));
            } else if let Item::Type(_) = item {
                // In the REPL, an object type may take over the name.
                types.shift_remove(&name.text);
            }
        }
    }

    pub(super) fn resolve_named_types(&mut self) {
        let pending: Vec<_> = self.pending_types.values().flatten().copied().collect();
        for named in pending {
            self.find_named_type(&named.name);
        }
    }

    /// What a name stands for, if it is a named type. It is resolved when first needed, so the order does not matter.
    pub(super) fn find_named_type(&mut self, name: &Name) -> Option<Type> {
        let key = self.key_of(name);
        match self.pending_types.get_mut(&key).map(Option::take) {
            Some(Some(named)) => {
                let mut ty = crate::with_stack_room(|| self.type_expr(&named.ty));
                if let Some(error) = self.too_large(name, &ty, named.name.span) {
                    ty = self.fail(error).ty;
                } else if ty.holds(&|part| *part == Type::Unknown) {
                    // What is built from a refused type must not grow too large in its turn, and give a second error.
                    ty = Type::Unknown;
                }
                self.symbols.names_in_mut(name.span.file).types.insert(name.text.clone(), ty);
                self.pending_types.swap_remove(&key);
            }
            Some(None) => {
                let error = Diagnostic::error(name.span, format!("the type `{}` is defined by itself", name.text));
                self.report(error.hint("only an object type, declared with no `=`, may refer to itself"));
            }
            None => {}
        }
        let ty = self.symbols.names_in(name.span.file).types.get(&name.text)?.clone();
        self.probe_meaning(name.span, |checker| checker.named_type_meaning(&name.text, &ty));
        Some(ty)
    }

    fn key_of(&self, name: &Name) -> Key {
        let file = name.span.file;
        (self.symbols.imported_names.contains_key(&file).then_some(file), name.text.clone())
    }

    pub(super) fn named_type_meanings(&self) -> Vec<Meaning> {
        self.symbols.names.types.iter().map(|(name, ty)| self.named_type_meaning(name, ty)).collect()
    }

    fn named_type_meaning(&self, name: &str, ty: &Type) -> Meaning {
        let doc = match self.symbols.declarations.get(name) {
            Some(Declaration::NamedType { doc, .. }) => doc.to_string(),
            _ => String::new(),
        };
        let declared = self.items.iter().filter_map(Item::declared_name).find(|declared| declared.text == name);
        Meaning {
            name: name.into(),
            kind: MeaningKind::Type,
            declaration: format!("type {name} = {ty}"),
            doc,
            definition: declared.map(|declared| declared.span),
            fields: Vec::new(),
        }
    }
}
