//! Which declaration each name stands for, so that an editor can find and rename all that belong together.

use sdl_sim::engine::TypeId;
use sdl_syntax::Span;
use sdl_syntax::tree::{Function, Item, Member, Name, TypeDeclaration};

use super::Checker;
use super::probe::MeaningKind;

/// What one name in a text stands for.
pub struct Binding {
    pub name: String,
    pub kind: MeaningKind,
    /// The name in its declaration, if a script has one. An override and its parameters lead to what they override.
    pub definition: Option<Span>,
}

impl<'a> Checker<'a> {
    /// The first binding of a span is kept, since a field that a call reads implicitly borrows its argument's span.
    pub(super) fn note_binding(&mut self, span: Span, binding: Binding) {
        if let Some(probe) = &mut self.probe {
            probe.bindings.entry(span).or_insert(binding);
        }
    }

    /// Binds the names that declarations give. The checker never resolves those, so it has not passed them.
    pub(super) fn bind_declarations(&mut self) {
        if !self.wants_bindings() {
            return;
        }
        for item in self.items {
            let Some(name) = item.declared_name() else { continue };
            let kind = match item {
                Item::Function(_) => MeaningKind::Function,
                Item::Type(_) | Item::NamedType(_) => MeaningKind::Type,
                _ => MeaningKind::Variable,
            };
            self.bind_declared(name, kind, Some(name.span));
            if let Item::Type(declaration) = item {
                self.bind_members(declaration);
            }
        }
    }

    fn bind_members(&mut self, declaration: &TypeDeclaration) {
        let base = self.find_type(&declaration.name).and_then(|ty| self.registry.base(ty)).unwrap_or(TypeId::OBJECT);
        for member in &declaration.members {
            match member {
                Member::Param(variable) | Member::Var(variable) => {
                    self.bind_declared(&variable.name, MeaningKind::Field, Some(variable.name.span));
                }
                Member::Port(_, variable) => {
                    // A port with the name of an inherited field, such as `position`, stands for that field.
                    let name = &variable.name;
                    let is_own = !self.registry.schema(base).visible.contains_key(&name.text);
                    self.bind_declared(name, MeaningKind::Field, is_own.then_some(name.span));
                }
                Member::Method(method) => self.bind_method(base, method),
                Member::Rate(..) | Member::Init(..) | Member::Step(..) | Member::Broken(_) => {}
            }
        }
    }

    fn bind_method(&mut self, base: TypeId, method: &Function) {
        let inherited = self.find_method(base, &method.name.text);
        let definition = inherited.and_then(|target| self.function_meaning(target).definition);
        let first = definition.and_then(|span| self.function_declared_at(span)).unwrap_or(method);
        self.bind_declared(&method.name, MeaningKind::Method, Some(first.name.span));
        for (own, overridden) in method.parameters.iter().zip(&first.parameters) {
            self.bind_declared(&own.name, MeaningKind::Variable, Some(overridden.name.span));
        }
    }

    fn bind_declared(&mut self, name: &Name, kind: MeaningKind, definition: Option<Span>) {
        if let Some(probe) = &mut self.probe {
            probe.bindings.insert(name.span, Binding { name: name.text.to_string(), kind, definition });
        }
    }

    /// The function or the method whose name stands at `span`.
    pub(super) fn function_declared_at(&self, span: Span) -> Option<&'a Function> {
        self.items.iter().find_map(|item| match item {
            Item::Function(function) if function.name.span == span => Some(function),
            Item::Type(declaration) => declaration.members.iter().find_map(|member| match member {
                Member::Method(method) if method.name.span == span => Some(method),
                _ => None,
            }),
            _ => None,
        })
    }
}
