//! What an editor asks about one place in a text: what the name there means, and which names could stand there.

use ecow::EcoString;
use sdl_sim::engine::{FieldId, Map, TypeId};
use sdl_sim::{Dimension, Field, Type};
use sdl_syntax::tree::{self, Item, Member, Name, StatementKind};
use sdl_syntax::{FileId, Span};

use super::Checker;
use super::builtin_docs::BUILT_IN_DOCS;
use super::call::Target;
use crate::bytecode::Native;
use crate::typed::{GlobalId, LocalId};

/// The checker fills it in as it passes the place, which is in the first file.
#[derive(Default)]
pub struct Probe {
    pub offset: u32,
    pub meaning: Option<(Span, Meaning)>,
    pub candidates: Vec<Meaning>,
    /// Where each variable is declared.
    locals: Map<LocalId, Span>,
    globals: Map<EcoString, Span>,
}

impl Probe {
    pub fn at(offset: u32, items: &[Item]) -> Self {
        Self {
            offset,
            globals: items.iter().filter_map(let_or_param).map(|name| (name.text.clone(), name.span)).collect(),
            ..Self::default()
        }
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
    /// Unless it is native.
    pub definition: Option<Span>,
    /// Of a function, or of a type for `create`. A variable or a field has itself here.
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
        super::builtin::BUILT_IN_FUNCTIONS.contains(&name).then(|| Checker::built_in_meaning(name).fields.len())
    }

    fn of_field(field: &Field, kind: MeaningKind, definition: Option<Span>) -> Self {
        let (name, declaration, doc) = (field.name().into(), field.to_string(), field.description().into());
        Self { name, kind, declaration, doc, definition, fields: vec![field.clone()] }
    }
}

impl Checker<'_> {
    #[inline]
    fn is_probed(&self, span: Span) -> bool {
        self.probe
            .as_ref()
            .is_some_and(|probe| span.file == FileId(0) && (span.start..=span.end).contains(&probe.offset))
    }

    #[inline]
    pub(super) fn mention(&mut self, span: Span, meaning: impl FnOnce(&Self) -> Meaning) {
        if self.is_probed(span) {
            let meaning = Some((span, meaning(self)));
            self.probe.iter_mut().for_each(|probe| probe.meaning.clone_from(&meaning));
        }
    }

    #[inline]
    pub(super) fn offer(&mut self, span: Span, candidates: impl FnOnce(&Self) -> Vec<Meaning>) {
        if self.is_probed(span) {
            let candidates = candidates(self);
            // The checker may go on to mention a closer one.
            if let Some(own) = candidates.iter().find(|own| own.name == self.sources.text(span)).cloned() {
                self.mention(span, |_| own);
            }
            self.probe.iter_mut().for_each(|probe| probe.candidates.clone_from(&candidates));
        }
    }

    /// The names of declarations are no uses, so the checker does not pass them.
    pub(super) fn mention_declarations(&mut self) {
        for item in self.items.iter().filter(|_| self.probe.is_some()).collect::<Vec<_>>() {
            let name = match item {
                Item::Function(function) => Some(&function.name),
                Item::Type(ty) => {
                    ty.members.iter().filter_map(member_name).find(|name| self.is_probed(name.span)).or(Some(&ty.name))
                }
                _ => let_or_param(item),
            };
            if let Some(name) = name.filter(|name| self.is_probed(name.span)) {
                let owner = if let Item::Type(ty) = item { self.registry.find(&ty.name.text) } else { None };
                let members = owner.into_iter().flat_map(|ty| self.members(&self.registry.type_of(ty)));
                let own = members.chain(self.visible()).find(|meaning| meaning.definition == Some(name.span));
                own.into_iter().for_each(|meaning| self.mention(name.span, |_| meaning));
            }
        }
    }

    pub(super) fn mention_local(&mut self, name: &Name, local: LocalId) {
        self.probe.iter_mut().for_each(|probe| _ = probe.locals.insert(local, name.span));
        self.mention(name.span, |checker| checker.local_meaning(&name.text, local));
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
        let field = self
            .symbols
            .params
            .get(&global.name)
            .map_or_else(|| Field::param(&global.name, global.ty.clone()), |input| input.field.clone());
        let definition = self.probe.as_ref().and_then(|probe| probe.globals.get(&global.name).copied());
        Meaning::of_field(&field, MeaningKind::Variable, definition)
    }

    /// With the default that it has in this type.
    pub(super) fn field_meaning(&self, ty: TypeId, id: FieldId) -> Meaning {
        let placed = self.registry.placed(id);
        let preset = self.registry.schema(ty).presets.get(&id).map(|preset| preset.to_value(placed.field.ty()));
        let members = self.type_declaration(placed.owner).into_iter().flat_map(|owner| &owner.members);
        let definition =
            members.filter_map(member_name).find(|name| name.text == placed.field.name()).map(|name| name.span);
        Meaning::of_field(
            &preset.into_iter().fold(placed.field.clone(), Field::default),
            MeaningKind::Field,
            definition,
        )
    }

    pub(super) fn plain_meaning(field: &Field) -> Meaning {
        Meaning::of_field(field, MeaningKind::Field, None)
    }

    pub(super) fn type_meaning(&self, ty: TypeId) -> Meaning {
        let (schema, base) = (self.registry.schema(ty), self.registry.base(ty).filter(|&base| base != TypeId::OBJECT));
        let (name, base) = (schema.name.as_str(), base.map(|base| format!(" : {}", self.registry.type_of(base))));
        let mut parameters: Vec<_> = self.registry.parameters(ty).collect();
        parameters.sort_by_key(|&id| std::cmp::Reverse(self.registry.placed(id).owner));
        Meaning {
            name: name.into(),
            kind: MeaningKind::Type,
            declaration: format!("type {name}{}", base.unwrap_or_default()),
            doc: schema.doc.to_string(),
            definition: self.type_declaration(ty).map(|declaration| declaration.name.span),
            fields: parameters.into_iter().flat_map(|id| self.field_meaning(ty, id).fields).collect(),
        }
    }

    pub(super) fn function_meaning(&self, target: Target) -> Meaning {
        let (kind, id) = match target {
            Target::Function(id) => (MeaningKind::Function, id),
            Target::Method(ty, slot) => {
                (MeaningKind::Method, self.symbols.types[&ty].methods[usize::from(slot)].function)
            }
            Target::Native(Native { function, is_method }) => {
                let (own, kind) = (
                    self.registry.function(function),
                    if is_method { MeaningKind::Method } else { MeaningKind::Function },
                );
                let (name, doc, fields) = (own.name().into(), own.description().into(), own.parameters().into());
                return Meaning { name, kind, declaration: format!("fn {own}"), doc, definition: None, fields };
            }
        };
        let own = &self.symbols.signatures[&id];
        let (name, doc, fields) = (own.name.to_string(), own.doc.to_string(), own.parameters.clone());
        Meaning { name, kind, declaration: format!("fn {own}"), doc, definition: Some(own.span), fields }
    }

    pub(super) fn built_in_meaning(name: &str) -> Meaning {
        let (parameters, doc) = BUILT_IN_DOCS
            .iter()
            .find(|(known, ..)| *known == name)
            .map_or(("", ""), |&(_, parameters, doc)| (parameters, doc));
        let fields =
            parameters.split_terminator(", ").map(|parameter| Field::param(parameter, Type::Unknown)).collect();
        Meaning {
            name: name.into(),
            kind: MeaningKind::Function,
            declaration: format!("fn {name}({parameters})"),
            doc: doc.into(),
            definition: None,
            fields,
        }
    }

    pub(super) fn object_types(&self) -> Vec<Meaning> {
        self.registry.type_names().filter_map(|name| self.registry.find(name)).map(|ty| self.type_meaning(ty)).collect()
    }

    /// What may follow a dot.
    pub(super) fn members(&self, of: &Type) -> Vec<Meaning> {
        match (of, self.registry.id_of(of)) {
            (_, Some(ty)) => {
                let methods = self
                    .method_names(ty)
                    .filter_map(|name| self.find_method(ty, name))
                    .map(|method| self.function_meaning(method));
                self.registry
                    .schema(ty)
                    .visible
                    .values()
                    .map(|&field| self.field_meaning(ty, field))
                    .chain(methods)
                    .collect()
            }
            (Type::Record(fields), _) => fields.iter().map(Self::plain_meaning).collect(),
            (Type::Vector(unit), _) => {
                ["x", "y", "z"].map(|axis| Self::plain_meaning(&Field::param(axis, Type::Number(*unit)))).into()
            }
            (Type::List(_), _) => ["push", "pop", "remove"]
                .map(|name| Meaning { kind: MeaningKind::Method, ..Self::built_in_meaning(name) })
                .into(),
            _ => Vec::new(),
        }
    }

    /// What may stand as a name, the innermost first.
    pub(super) fn visible(&self) -> Vec<Meaning> {
        let locals =
            self.scope.visible_names().filter_map(|name| Some(self.local_meaning(name, self.scope.find(name)?)));
        let members = self.scope.this.into_iter().flat_map(|(ty, _)| self.members(&self.registry.type_of(ty)));
        let globals = self.symbols.names.globals.iter().filter(|(name, _)| !name.contains(' '));
        let globals = globals.map(|(_, &global)| self.global_meaning(global));
        let functions = self.symbols.names.functions.values().map(|&id| Target::Function(id));
        let natives =
            self.registry.functions().values().map(|&function| Target::Native(Native { function, is_method: false }));
        let functions = functions.chain(natives).map(|function| self.function_meaning(function));
        let built_in = super::builtin::BUILT_IN_FUNCTIONS.map(Self::built_in_meaning);
        let values = [
            ("time", Type::Number(Dimension::TIME), "The simulated time."),
            ("dt", Type::Number(Dimension::TIME), "The length of a step."),
            ("pi", Type::FLOAT, "A circle's circumference over its diameter."),
            ("inf", Type::FLOAT, "Infinity."),
        ]
        .map(|(name, ty, doc)| Meaning {
            doc: doc.into(),
            ..Meaning::of_field(&Field::param(name, ty), MeaningKind::Variable, None)
        });
        locals
            .chain(members)
            .chain(globals)
            .chain(values)
            .chain(functions)
            .chain(built_in)
            .chain(self.object_types())
            .collect()
    }

    fn type_declaration(&self, ty: TypeId) -> Option<&tree::TypeDeclaration> {
        let name = self.symbols.types.contains_key(&ty).then(|| self.registry.schema(ty).name.as_str())?;
        self.items.iter().find_map(|item| {
            if let Item::Type(own) = item
                && own.name.text == name
            {
                Some(own)
            } else {
                None
            }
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
        Member::Param(variable) | Member::Var(variable) => Some(&variable.name),
        Member::Method(function) => Some(&function.name),
        _ => None,
    }
}
