//! The members of a continuous type: `state`, `input`, `output` and `rate`.

use sdl_sim::engine::{FieldId, Map, Storage, TypeId};
use sdl_sim::{Dimension, Field, Role, Type};
use sdl_syntax::Diagnostic;
use sdl_syntax::tree::{self, Member, Name, PortKind, TypeDeclaration};

use super::rules::Rule;
use super::{Checker, scope};
use crate::bytecode::FunctionId;
use crate::typed::{Expr, Statement};

pub const ONLY_OWN_FIELDS: &str = "it is computed many times within a step, from the object's own fields and `time`; \
    bring anything else in through an `input`";

pub fn port_field(kind: PortKind, name: &str) -> Field {
    match kind {
        PortKind::State => Field::param(name, Type::Unknown).integrated(),
        PortKind::Input => Field::state(name, Type::Unknown).input(),
        PortKind::Output => Field::state(name, Type::Unknown).read_only().output(),
    }
}

impl Checker<'_> {
    /// Marks a type that has ports. Its inputs go into the integrator's struct, which adds up their connections.
    pub(super) fn declare_ports(&mut self, ty: TypeId, declaration: &TypeDeclaration) {
        let first_port = declaration.members.iter().find_map(|member| match member {
            Member::Port(_, variable) => Some(variable.name.span),
            _ => None,
        });
        let Some(span) = first_port else { return };
        if self.registry.has_a_struct(ty) {
            let base = declaration.base.as_ref().map_or("", |base| &base.text);
            let error =
                Diagnostic::error(span, format!("a type that derives from `{base}` cannot add states or ports"));
            return self.report(error.hint("put them into a type of their own, and `connect` the two objects"));
        }
        if self.registry.make_continuous.is_none() {
            return self.report(Diagnostic::error(span, "states and ports need the feature `mechanics`"));
        }
        self.registry.schema_mut(ty).has_equations = true;
        self.symbols.globals_in_equations.get_or_insert_default();
        for (index, input) in (0..).zip(self.ports(ty, Role::Input)) {
            self.registry.placed_mut(input).storage = Storage::Native(index);
        }
        for field in self.own_fields(ty) {
            if let Some(inherited) = self.pose_field(field) {
                let inherited_type = self.registry.placed(inherited).field.ty().clone();
                let placed = self.registry.placed_mut(field);
                placed.field = placed.field.clone().with_type(inherited_type);
            }
        }
    }

    /// The fields of a type that have this role, the base's first.
    pub(super) fn ports(&self, ty: TypeId, role: Role) -> Vec<FieldId> {
        let fields = self.registry.schema(ty).fields.iter().copied();
        fields.filter(|&field| self.registry.placed(field).field.role() == Some(role)).collect()
    }

    /// The field of `Perceivable` that a port stands for, if it has the name of one.
    fn pose_field(&self, port: FieldId) -> Option<FieldId> {
        let placed = self.registry.placed(port);
        let is_candidate = placed.field.role().is_some() && self.registry.derives(placed.owner, TypeId::PERCEIVABLE);
        let has_its_name = |&field: &FieldId| self.registry.placed(field).field.name() == placed.field.name();
        [FieldId::POSITION, FieldId::HEADING, FieldId::SIZE].into_iter().find(has_its_name).filter(|_| is_candidate)
    }

    /// Keeps a state or an output named `position` in the very columns of `Perceivable`'s, so that the two are one.
    pub(super) fn share_pose_columns(&mut self, ty: TypeId) {
        for field in self.own_fields(ty) {
            if let Some(inherited) = self.pose_field(field)
                && self.registry.placed(field).is_column()
            {
                self.registry.placed_mut(field).storage = self.registry.placed(inherited).storage;
            }
        }
    }

    pub(super) fn check_port_type(&mut self, port: FieldId, ty: &Type, name: &Name) {
        let is_input = self.registry.placed(port).field.role() == Some(Role::Input);
        let message = match self.pose_field(port).map(|field| self.registry.placed(field).field.ty()) {
            _ if *ty == Type::Unknown => return,
            Some(_) if is_input => {
                format!("`{}` of a `Perceivable` can be a state or an output, but no input", name.text)
            }
            Some(wanted) if wanted != ty => format!("`{}` of a `Perceivable` is `{wanted}`, and not `{ty}`", name.text),
            _ if matches!(ty, Type::Number(_) | Type::Vector(_)) => return,
            _ => format!("a state or a port is a `Float`, a quantity or a vector, but `{}` is `{ty}`", name.text),
        };
        self.report(Diagnostic::error(name.span, message));
    }

    /// Makes the function of an output or a rate, whose value has just been checked in the scope of its type.
    pub(super) fn equation(&mut self, description: &str, name: &Name, value: Expr) -> FunctionId {
        self.unnamed_function(description, name.span, vec![Statement::Return(Some(value))], Some(Rule::Equation))
    }

    /// Checks a type's rates, and adds them to those that it inherits. It may replace one of those.
    pub(super) fn rates(&mut self, ty: TypeId, declaration: &TypeDeclaration, rates: &mut Map<FieldId, FunctionId>) {
        let mut seen = Map::default();
        let mut may_have_lost_one = false;
        for member in &declaration.members {
            match member {
                Member::Rate(name, value) => match self.state_named(ty, name) {
                    Some(state) => {
                        let first = *seen.entry(state).or_insert(name.span);
                        if first != name.span {
                            let error = Diagnostic::error(name.span, format!("`{}` has two rates", name.text));
                            self.report(error.trace(first, "the first is here").hint("add the terms up in one"));
                        }
                        rates.insert(state, self.rate(ty, state, name, value));
                    }
                    None => may_have_lost_one = true,
                },
                Member::Broken(_) => may_have_lost_one = true,
                _ => {}
            }
        }
        for member in declaration.members.iter().filter(|_| !may_have_lost_one) {
            if let Member::Port(PortKind::State, tree::Variable { name, .. }) = member
                && !self.broken_names.contains(&name.text)
                && !rates.keys().any(|&state| self.registry.placed(state).field.name() == name.text)
            {
                let error = Diagnostic::error(name.span, format!("the state `{}` has no rate", name.text));
                self.report(error.hint(format!("add `rate {} = …;`, or make it a `var` or a `param`", name.text)));
            }
        }
    }

    fn state_named(&mut self, ty: TypeId, name: &Name) -> Option<FieldId> {
        let mut states = self.ports(ty, Role::State);
        states.retain(|&state| self.symbols.types.contains_key(&self.registry.placed(state).owner));
        self.probe_candidates(name.span, |checker| states.iter().map(|&id| checker.field_meaning(ty, id)).collect());
        let name_of = |&state: &FieldId| self.registry.placed(state).field.name();
        if let Some(&state) = states.iter().find(|state| name_of(state) == name.text) {
            self.probe_meaning(name.span, |checker| checker.field_meaning(ty, state));
            return Some(state);
        }
        let message = format!("`{}` is no `state` that a script has declared for this type", name.text);
        let error =
            self.unknown(name, message, states.iter().map(name_of)).filter(|_| !self.broken_types.contains(&ty));
        self.fail_unknown(error, name.span);
        None
    }

    fn rate(&mut self, ty: TypeId, state: FieldId, name: &Name, value: &tree::Expr) -> FunctionId {
        let state_type = self.field(state, name.span).ty().clone();
        let mut over_time = |dimension| self.dimension_of_product(dimension, Dimension::TIME, -1, name.span);
        let rate_type = match state_type {
            Type::Number(dimension) => over_time(dimension).map_or(Type::Unknown, Type::Number),
            Type::Vector(dimension) => over_time(dimension).map_or(Type::Unknown, Type::Vector),
            _ => Type::Unknown,
        };
        self.in_new_scope(scope::Role::Function(Type::Nothing), |checker| {
            checker.enter_type(ty);
            let reported = checker.diagnostics.len();
            let rate = checker.value_of_type(value, &rate_type);
            for error in checker.diagnostics[reported..].iter_mut().filter(|error| error.span == Some(value.span)) {
                error.hints.push(format!("`{}` is `{state_type}`, so its rate is `{rate_type}`", name.text));
            }
            checker.equation(&format!("the rate of `{}`", name.text), name, rate)
        })
    }

    /// The errors for what a function that an equation reaches must not read, because the integrator would not see it
    /// change.
    pub(super) fn impure_reads(&self, function: FunctionId, is_foreign: bool) -> Vec<Diagnostic> {
        let summary = self.summary(function);
        let mut errors = Vec::new();
        for (read, &span) in &summary.reads {
            let placed = self.registry.placed(read.field);
            let name = placed.field.name();
            let what = match placed.storage {
                _ if is_foreign || !read.is_own => format!("`{name}` of another object"),
                Storage::Getter | Storage::Identity(_) => format!("`{name}`, which the world works out"),
                _ => continue,
            };
            errors.push(
                Diagnostic::error(span, format!("a `rate` or an `output` cannot read {what}")).hint(ONLY_OWN_FIELDS),
            );
        }
        for (id, &span) in &summary.globals {
            let global = &self.symbols.globals[id.index()];
            if let Some(assigned_at) = global.assigned_at {
                let message = format!("a `rate` or an `output` cannot read `{}`, which is assigned", global.name);
                errors.push(
                    Diagnostic::error(span, message).trace(assigned_at, "it is assigned here").hint(ONLY_OWN_FIELDS),
                );
            }
        }
        errors
    }
}
