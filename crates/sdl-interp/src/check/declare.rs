//! The first pass: every top-level name is known before any code is checked.

use ecow::EcoString;
use sdl_sim::engine::{Map, TypeId};
use sdl_syntax::tree::{self, Item, Member, Name, StatementKind, TypeDeclaration};
use sdl_syntax::{Diagnostic, FileId, Span};

use super::Checker;
use super::symbols::{Declaration, Names};
use super::type_expr::BUILT_IN_TYPES;
use crate::bytecode::FunctionId;
use crate::typed::GlobalId;

pub struct Declared<'a> {
    /// For each item, the global that it declares.
    pub globals: Vec<Option<GlobalId>>,
    pub functions: Vec<(FunctionId, &'a tree::Function)>,
    /// The types, each after its base.
    pub types: Vec<(TypeId, &'a TypeDeclaration)>,
}

impl<'a> Checker<'a> {
    pub(super) fn declare(&mut self, items: &'a [Item]) -> Declared<'a> {
        let accepted = self.declare_names(items);
        let mut type_declarations = Map::default();
        for item in accepted.iter().flatten() {
            if let Item::Type(declaration) = item {
                type_declarations.insert(declaration.name.text.clone(), declaration);
            }
        }
        self.announce_named_types(accepted.iter().flatten().copied());
        let types = self.declare_types(type_declarations);
        self.resolve_named_types();
        for &(id, declaration) in &types {
            self.declare_members(id, declaration);
        }
        let mut functions = Vec::new();
        for item in accepted.iter().flatten() {
            if let Item::Function(function) = item {
                functions.push((self.declare_top_level_function(function), function));
            }
        }
        let globals: Vec<_> = accepted.iter().map(|&item| self.declare_global(item?)).collect();
        for (item, global) in items.iter().zip(&globals) {
            if let (Item::Param(param), Some(global)) = (item, global) {
                self.export_param(&param.name, *global);
            }
        }
        Declared { globals, functions, types }
    }

    /// Gives each item back, or `None` in its place if its name is already taken.
    fn declare_names(&mut self, items: &'a [Item]) -> Vec<Option<&'a Item>> {
        for file in (self.first_file.0..self.sources.next_id().0).map(FileId) {
            if self.sources.get(file).is_imported() {
                self.symbols.imported_names.insert(file, Names::default());
            }
        }
        // The scripts share one top level, and each imported file has its own.
        let mut seen: Map<Option<FileId>, Map<EcoString, Span>> = Map::default();
        let mut accepted = Vec::with_capacity(items.len());
        for item in items {
            let file = item.declared_name().map(|name| name.span.file);
            let imported_file = file.filter(|file| self.symbols.imported_names.contains_key(file));
            let is_free = self.declare_name_of(item, seen.entry(imported_file).or_default());
            accepted.push(is_free.then_some(item));
            if imported_file.is_none() {
                self.remember_declaration(item);
            }
        }
        accepted
    }

    /// Lets scripts read the `param` of an imported file, unless they use its name themselves.
    fn export_param(&mut self, name: &Name, global: GlobalId) {
        if !self.symbols.declarations.contains_key(&name.text) {
            self.symbols.names.globals.insert(name.text.clone(), global);
            self.symbols.declarations.insert(name.text.clone(), Declaration::Variable { is_param: true });
        }
    }

    fn remember_declaration(&mut self, item: &Item) {
        let Some(name) = item.declared_name() else { return };
        let declaration = match item {
            Item::Function(tree::Function { span, doc, .. }) | Item::Type(TypeDeclaration { span, doc, .. }) => {
                Declaration::Code { span: *span, doc: doc.clone() }
            }
            Item::NamedType(named) => Declaration::NamedType { span: named.span, doc: named.doc.clone() },
            _ => Declaration::Variable { is_param: matches!(item, Item::Param(_)) },
        };
        self.symbols.declarations.insert(name.text.clone(), declaration);
    }

    /// Says whether the item's name, if it has one, was free.
    fn declare_name_of(&mut self, item: &Item, seen: &mut Map<EcoString, Span>) -> bool {
        if let Item::Statement(tree::Statement { kind: StatementKind::Broken(names), .. }) = item {
            self.mark_broken(names);
        }
        let Some(name) = item.declared_name() else { return true };
        if let Item::Type(declaration) = item {
            for member in &declaration.members {
                if let Member::Broken(names) = member {
                    self.mark_broken(names);
                }
            }
        }
        if let Item::Type(_) | Item::NamedType(_) = item
            && BUILT_IN_TYPES.iter().chain(&["Object", "Perceivable"]).any(|known| *known == name.text)
        {
            self.report(
                Diagnostic::error(name.span, format!("`{}` is a built-in type", name.text))
                    .label("choose another name"),
            );
            return false;
        }
        self.declare_once(name, seen)
    }

    /// Adds a name to those `seen`, and says whether it was free. If not, it reports that.
    pub(super) fn declare_once(&mut self, name: &Name, seen: &mut Map<EcoString, Span>) -> bool {
        let first = *seen.entry(name.text.clone()).or_insert(name.span);
        if first != name.span {
            let error = Diagnostic::error(name.span, format!("`{}` is declared twice", name.text));
            self.report(error.label("choose another name").trace(first, "it is first declared here"));
            self.mark_broken(std::slice::from_ref(name));
        }
        first == name.span
    }

    /// Keeps the uses of these names from giving further errors.
    pub(super) fn mark_broken(&mut self, names: &[Name]) {
        self.broken_names.extend(names.iter().map(|name| name.text.clone()));
    }

    /// Declares each type after its base, wherever that stands.
    fn declare_types(
        &mut self,
        mut waiting: Map<EcoString, &'a TypeDeclaration>,
    ) -> Vec<(TypeId, &'a TypeDeclaration)> {
        let mut declared = Vec::new();
        for name in waiting.keys().cloned().collect::<Vec<_>>() {
            // The type and its bases that are still to be declared, the type first.
            let mut chain: Vec<&TypeDeclaration> = Vec::new();
            let mut next = Some(&name);
            while let Some(declaration) = next.and_then(|name| waiting.swap_remove(name)) {
                chain.push(declaration);
                next = declaration.base.as_ref().map(|base| &base.text);
            }
            // `type Car : Car` is no cycle if an earlier `Car` exists for it to extend.
            let cycle = chain.iter().position(|declaration| Some(&declaration.name.text) == next);
            let cycle =
                cycle.filter(|&start| start + 1 < chain.len() || self.registry.find(&chain[start].name.text).is_none());
            if let Some(start) = cycle {
                let names: Vec<_> =
                    chain[start..].iter().chain([&chain[start]]).map(|ty| ty.name.text.as_str()).collect();
                let message = format!("a type cannot derive from itself: {}", names.join(" : "));
                self.report(Diagnostic::error(chain[start].name.span, message));
                self.mark_broken(std::slice::from_ref(&chain[start].name));
            }
            for declaration in chain.into_iter().rev() {
                declared.push((self.declare_type(declaration), declaration));
            }
        }
        declared
    }
}
