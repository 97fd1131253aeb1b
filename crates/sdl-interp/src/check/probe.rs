//! What an editor asks about one place in a text: what the name there means, and which names could stand there.

use std::collections::BTreeMap;

use ecow::EcoString;
use sdl_sim::engine::{FieldId, Map, TypeId};
use sdl_sim::{Field, Type};
use sdl_syntax::tree::{self, Item, Member, Name, StatementKind};
use sdl_syntax::{FileId, Span};

use super::Checker;
use super::binding::Binding;
use super::call::Target;
use super::member::COMPONENTS;
use crate::builtins::{self, Builtin, VALUES};
use crate::bytecode::Native;
use crate::typed::{GlobalId, LocalId};

#[derive(Clone, Copy, PartialEq)]
pub enum Question {
    /// What stands at this offset of the first file, and what could.
    At(u32),
    /// Which declaration each name of each file stands for.
    Bindings,
}

/// The question and its answer, which the checker fills in as it passes the names.
#[derive(Default)]
pub struct Probe {
    question: Option<Question>,
    pub bindings: BTreeMap<Span, Binding>,
    pub meaning: Option<(Span, Meaning)>,
    pub candidates: Vec<Meaning>,
    /// Where each variable is declared.
    locals: Map<LocalId, Span>,
    /// A name may have several declarations, since each imported file has a top level of its own.
    globals: Map<EcoString, Vec<Span>>,
}

impl Probe {
    pub fn new(question: Question, items: &[Item]) -> Self {
        let mut probe = Self { question: Some(question), ..Self::default() };
        for name in items.iter().filter_map(let_or_param) {
            probe.globals.entry(name.text.clone()).or_default().push(name.span);
        }
        probe
    }
}

/// What a name stands for.
#[derive(Clone)]
pub struct Meaning {
    pub name: String,
    pub kind: MeaningKind,
    /// As a script would declare it.
    pub declaration: String,
    pub doc: String,
    /// Where a script declares it, if one does.
    pub definition: Option<Span>,
    /// The parameters of a function, or of a type for `create`. A variable or a field has only itself here.
    pub fields: Vec<Field>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum MeaningKind {
    Variable,
    Field,
    Function,
    Method,
    Type,
}

impl Meaning {
    /// How many arguments the built-in function with this name takes at most, or 1 if there is no limit.
    pub fn built_in_arity(name: &str) -> Option<usize> {
        builtins::functions().find(|builtin| builtin.name == name).map(|builtin| builtin.parameters.len())
    }

    pub(super) fn of_builtin(builtin: &Builtin) -> Self {
        let names: Vec<_> = builtin.parameters_in_parentheses().iter().map(|parameter| parameter.name).collect();
        Self {
            name: builtin.name.into(),
            kind: if builtin.receiver().is_some() { MeaningKind::Method } else { MeaningKind::Function },
            declaration: format!("fn {}({})", builtin.name, names.join(", ")),
            doc: builtin.doc.into(),
            definition: None,
            fields: names.into_iter().map(|name| Field::param(name, Type::Unknown)).collect(),
        }
    }

    pub(super) fn of_scenario(settings: &[Field]) -> Self {
        Self {
            name: "scenario".into(),
            kind: MeaningKind::Type,
            declaration: "scenario(…)".into(),
            doc: "The settings of the run.".into(),
            definition: None,
            fields: settings.to_vec(),
        }
    }

    fn of_field(field: &Field, kind: MeaningKind, definition: Option<Span>) -> Self {
        Self {
            name: field.name().into(),
            kind,
            declaration: field.to_string(),
            doc: field.description().into(),
            definition,
            fields: vec![field.clone()],
        }
    }
}

impl Checker<'_> {
    #[inline]
    fn is_probed(&self, span: Span) -> bool {
        let Some(Probe { question: Some(Question::At(offset)), .. }) = &self.probe else { return false };
        span.file == FileId(0) && (span.start..=span.end).contains(offset)
    }

    #[inline]
    pub(super) fn wants_bindings(&self) -> bool {
        self.probe.as_ref().is_some_and(|probe| probe.question == Some(Question::Bindings))
    }

    /// Answers what the name at `span` means, if that is the place that the editor asks about.
    #[inline]
    pub(super) fn probe_meaning(&mut self, span: Span, meaning: impl FnOnce(&Self) -> Meaning) {
        if self.wants_bindings() {
            let Meaning { name, kind, definition, .. } = meaning(self);
            return self.note_binding(span, Binding { name, kind, definition });
        }
        if !self.is_probed(span) {
            return;
        }
        let meaning = meaning(self);
        if let Some(probe) = &mut self.probe {
            probe.meaning = Some((span, meaning));
        }
    }

    /// Answers which names could stand at `span`, if that is the place that the editor asks about.
    #[inline]
    pub(super) fn probe_candidates(&mut self, span: Span, candidates: impl FnOnce(&Self) -> Vec<Meaning>) {
        if !self.is_probed(span) {
            return;
        }
        let candidates = candidates(self);
        // This is a first guess at the meaning, which the checker replaces if it resolves the name.
        if let Some(own) = candidates.iter().find(|own| own.name == self.sources.text(span)) {
            self.probe_meaning(span, |_| own.clone());
        }
        if let Some(probe) = &mut self.probe {
            probe.candidates = candidates;
        }
    }

    /// Answers for the names that declarations give. The checker never resolves those, so it has not passed them.
    pub(super) fn probe_declarations(&mut self) {
        for item in self.items {
            let Some(name) = self.probed_name_in(item) else { continue };
            let mut meanings = Vec::new();
            if let Item::Type(declaration) = item
                && let Some(ty) = self.registry.find(&declaration.name.text)
            {
                meanings = self.members(&self.registry.type_of(ty));
            }
            meanings.extend(self.visible());
            meanings.extend(self.named_type_meanings());
            if let Some(own) = meanings.into_iter().find(|meaning| meaning.definition == Some(name.span)) {
                self.probe_meaning(name.span, |_| own);
            }
        }
    }

    fn probed_name_in<'i>(&self, item: &'i Item) -> Option<&'i Name> {
        if let Item::Type(ty) = item
            && let Some(member) = ty.members.iter().filter_map(member_name).find(|name| self.is_probed(name.span))
        {
            return Some(member);
        }
        item.declared_name().filter(|name| self.is_probed(name.span))
    }

    pub(super) fn probe_local(&mut self, name: &Name, local: LocalId) {
        if let Some(probe) = &mut self.probe {
            probe.locals.insert(local, name.span);
        }
        self.probe_meaning(name.span, |checker| checker.local_meaning(&name.text, local));
    }

    pub(super) fn local_meaning(&self, name: &str, local: LocalId) -> Meaning {
        Meaning::of_field(
            &Field::param(name, self.local(local).ty.clone()),
            MeaningKind::Variable,
            self.probe.as_ref().and_then(|probe| probe.locals.get(&local).copied()),
        )
    }

    pub(super) fn global_meaning(&self, id: GlobalId) -> Meaning {
        let global = &self.symbols.globals[id.index()];
        let field = match self.symbols.params.get(&global.name) {
            Some(input) => input.field.clone(),
            None => Field::param(&global.name, global.ty.clone()),
        };
        let namesakes = self.probe.as_ref().and_then(|probe| probe.globals.get(&global.name));
        let declares_it = |span: &Span| self.symbols.names_in(span.file).globals.get(&global.name) == Some(&id);
        let definition = namesakes.into_iter().flatten().copied().find(declares_it);
        Meaning::of_field(&field, MeaningKind::Variable, definition)
    }

    /// The meaning of a field, with the default that it has in this type.
    pub(super) fn field_meaning(&self, ty: TypeId, id: FieldId) -> Meaning {
        let placed = self.registry.placed(id);
        let mut field = placed.field.clone();
        if let Some(preset) = self.registry.schema(ty).presets.get(&id) {
            field = field.default(preset.to_value(placed.field.ty()));
        }
        let members = self.type_declaration(placed.owner).map_or(&[][..], |owner| &owner.members);
        let declared = members.iter().filter_map(member_name).find(|name| name.text == field.name());
        let mut meaning = Meaning::of_field(&field, MeaningKind::Field, declared.map(|name| name.span));
        if let Some(role) = field.role() {
            meaning.declaration = format!("{} {field}", format!("{role:?}").to_lowercase());
        }
        meaning
    }

    /// The meaning of the name of an argument.
    pub(super) fn parameter_meaning(&self, target: Target, place: usize) -> Meaning {
        let callee = self.function_meaning(target);
        let declaration = callee.definition.and_then(|span| self.function_declared_at(span));
        let definition = declaration.map(|function| function.parameters[place].name.span);
        Meaning::of_field(&callee.fields[place], MeaningKind::Variable, definition)
    }

    pub(super) fn plain_meaning(field: &Field) -> Meaning {
        Meaning::of_field(field, MeaningKind::Field, None)
    }

    pub(super) fn type_meaning(&self, ty: TypeId) -> Meaning {
        let schema = self.registry.schema(ty);
        let name = schema.name.as_str();
        let declaration = match self.registry.base(ty) {
            Some(base) if base != TypeId::OBJECT => format!("type {name} : {}", self.registry.type_of(base)),
            _ => format!("type {name}"),
        };
        // A type's own parameters come before those that it inherits.
        let mut parameters: Vec<_> = self.registry.parameters(ty).collect();
        parameters.sort_by_key(|&id| std::cmp::Reverse(self.registry.placed(id).owner));
        Meaning {
            name: name.into(),
            kind: MeaningKind::Type,
            declaration,
            doc: schema.doc.to_string(),
            definition: self.type_declaration(ty).map(|declaration| declaration.name.span),
            fields: parameters.into_iter().flat_map(|id| self.field_meaning(ty, id).fields).collect(),
        }
    }

    pub(super) fn function_meaning(&self, target: Target) -> Meaning {
        let (kind, id) = match target {
            Target::Function(id) => (MeaningKind::Function, id),
            Target::Method(ty, slot) => (MeaningKind::Method, self.symbols.types[&ty].methods[usize::from(slot)]),
            Target::Native(Native { function, is_method, .. }) => {
                let own = self.registry.function(function);
                return Meaning {
                    name: own.name().into(),
                    kind: if is_method { MeaningKind::Method } else { MeaningKind::Function },
                    declaration: format!("fn {own}"),
                    doc: own.description().into(),
                    definition: None,
                    fields: own.parameters().into(),
                };
            }
        };
        let own = &self.symbols.signatures[&id];
        Meaning {
            name: own.name.to_string(),
            kind,
            declaration: format!("fn {own}"),
            doc: own.doc.to_string(),
            definition: Some(own.span),
            fields: own.parameters.clone(),
        }
    }

    pub(super) fn object_types(&self) -> Vec<Meaning> {
        self.registry.type_names().filter_map(|name| self.registry.find(name)).map(|ty| self.type_meaning(ty)).collect()
    }

    /// What may follow a dot.
    pub(super) fn members(&self, of: &Type) -> Vec<Meaning> {
        if let Some(ty) = self.registry.id_of(of) {
            let fields = self.registry.schema(ty).visible.values().map(|&field| self.field_meaning(ty, field));
            let methods = self.method_names(ty).filter_map(|name| self.find_method(ty, name));
            return fields.chain(methods.map(|method| self.function_meaning(method))).collect();
        }
        match of {
            Type::Record(fields) => fields.iter().map(Self::plain_meaning).collect(),
            Type::Vector(unit) => {
                COMPONENTS.map(|axis| Self::plain_meaning(&Field::param(axis, Type::Number(*unit)))).into()
            }
            _ => builtins::methods_of(of).map(Meaning::of_builtin).collect(),
        }
    }

    /// What may stand as a name, the innermost first.
    pub(super) fn visible(&self) -> Vec<Meaning> {
        let mut meanings = Vec::new();
        for name in self.scope.visible_names() {
            meanings.extend(self.scope.find(name).map(|local| self.local_meaning(name, local)));
        }
        if let Some(ty) = self.scope.this_type() {
            meanings.extend(self.members(&self.registry.type_of(ty)));
        }
        meanings.extend(self.symbols.variables().map(|(_, global)| self.global_meaning(global)));
        for value in VALUES {
            let field = Field::param(value.name, value.ty.clone()).doc(value.doc);
            meanings.push(Meaning::of_field(&field, MeaningKind::Variable, None));
        }
        for &function in self.symbols.names.functions.values() {
            meanings.push(self.function_meaning(Target::Function(function)));
        }
        for &function in self.registry.functions().values() {
            meanings.push(self.function_meaning(Target::Native(Native::new(function, false))));
        }
        meanings.extend(builtins::functions().map(Meaning::of_builtin));
        meanings.extend(self.object_types());
        meanings
    }

    fn type_declaration(&self, ty: TypeId) -> Option<&tree::TypeDeclaration> {
        let name = self.symbols.types.contains_key(&ty).then(|| self.registry.schema(ty).name.as_str())?;
        self.items.iter().find_map(|item| match item {
            Item::Type(declaration) if declaration.name.text == name => Some(declaration),
            _ => None,
        })
    }
}

fn let_or_param(item: &Item) -> Option<&Name> {
    match item {
        Item::Param(tree::Variable { name, .. })
        | Item::Statement(tree::Statement { kind: StatementKind::Let { name, .. }, .. }) => Some(name),
        _ => None,
    }
}

fn member_name(member: &Member) -> Option<&Name> {
    match member {
        Member::Param(variable) | Member::Var(variable) | Member::Port(_, variable) => Some(&variable.name),
        Member::Method(function) => Some(&function.name),
        _ => None,
    }
}
