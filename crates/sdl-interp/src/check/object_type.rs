//! Types that scripts declare: their schemas and their members.

use ecow::EcoString;
use sdl_sim::engine::{FieldId, Map, TypeId};
use sdl_sim::{Field, ObjectType, Type};
use sdl_syntax::tree::{self, Member, NamedArgument, TypeDeclaration, Variable};
use sdl_syntax::{Diagnostic, Span};

use super::Checker;
use super::continuous::port_field;
use super::global::circular;
use super::rules::Rule;
use super::scope::Role;
use super::symbols::ScriptType;
use crate::bytecode::{DriverCall, FunctionId, Stage};
use crate::typed::{Expr, Kind, Statement};

impl<'a> Checker<'a> {
    /// Registers the type with the names of its fields. Their types follow once all types have names.
    pub(super) fn declare_type(&mut self, declaration: &'a TypeDeclaration) -> TypeId {
        let base = self.base_of(declaration);
        let mut description = ObjectType::new(&declaration.name.text).doc(&declaration.doc);
        let mut seen = Map::default();
        let mut variables = Vec::new();
        for member in &declaration.members {
            let (variable, field) = match member {
                Member::Param(variable) => (variable, Field::param(&variable.name.text, Type::Unknown)),
                Member::Var(variable) => (variable, Field::state(&variable.name.text, Type::Unknown)),
                Member::Port(kind, variable) => (variable, port_field(*kind, &variable.name.text)),
                _ => continue,
            };
            if self.declare_once(&variable.name, &mut seen) && !self.hides_script_field(base, variable) {
                description = description.field(if variable.default.is_some() { field.computed("") } else { field });
                variables.push(variable);
            }
        }
        let id = self.registry.declare(description, Some(base));
        let schema = self.registry.schema_mut(id);
        schema.driven |= declaration.members.iter().any(|member| matches!(member, Member::Step(..)));
        for variable in variables {
            self.pending_fields.insert(schema.visible[&variable.name.text], Some(variable));
        }
        self.symbols.types.insert(id, ScriptType::default());
        self.declare_ports(id, declaration);
        id
    }

    fn base_of(&mut self, declaration: &TypeDeclaration) -> TypeId {
        let Some(name) = &declaration.base else { return TypeId::OBJECT };
        let mut base = self.object_type(name);
        if base.is_some_and(|base| self.registry.schema(base).lineage.len() > self.limits.nesting) {
            self.report(Diagnostic::error(
                name.span,
                format!("bases are nested more than {} deep", self.limits.nesting),
            ));
            base = None;
        }
        if base.is_none_or(|base| self.broken_types.contains(&base)) {
            // This is the id that the type is about to get.
            self.broken_types.insert(TypeId(self.registry.types().len() as u32));
        }
        base.unwrap_or(TypeId::OBJECT)
    }

    fn hides_script_field(&mut self, base: TypeId, Variable { name, .. }: &Variable) -> bool {
        let owner = self.registry.schema(base).visible.get(&name.text).map(|&field| self.registry.placed(field).owner);
        let Some(owner) = owner.filter(|owner| self.symbols.types.contains_key(owner)) else { return false };
        let is_param = self.registry.parameter(base, &name.text).is_ok();
        let [base, owner] = [base, owner].map(|ty| self.registry.schema(ty).name.as_str());
        let error = Diagnostic::error(name.span, format!("`{}` is already a field of `{owner}`", name.text));
        self.report(if is_param {
            error.hint(format!("give a parameter another default with a preset: `: {base}({} = …)`", name.text))
        } else {
            error.hint("choose another name, or have the base call a method that this type overrides")
        });
        true
    }

    pub(super) fn declare_members(&mut self, id: TypeId, declaration: &'a TypeDeclaration) {
        for field in self.own_fields(id) {
            let Some(variable) = self.pending_fields[&field] else { continue };
            let ty = variable.ty.as_ref().map(|ty| self.type_expr(ty));
            if let Some(ty) = ty.or_else(|| self.evident_type(variable.default.as_ref()?)) {
                let placed = self.registry.placed_mut(field);
                placed.field = placed.field.clone().with_type(ty);
            }
        }
        let ScriptType { mut methods, mut presets, .. } = self.inherited(id);
        let mut seen = Map::default();
        for member in &declaration.members {
            if let Member::Method(method) = member
                && self.declare_once(&method.name, &mut seen)
            {
                let function = self.declare_function(method);
                if let Some(overridden) = methods.insert(method.name.text.clone(), function) {
                    self.check_override(function, overridden);
                }
            }
        }
        self.warn_of_repeats(&declaration.presets);
        let base = self.registry.base(id).unwrap_or(TypeId::OBJECT);
        for preset in &declaration.presets {
            if let Ok(field) = self.registry.parameter(base, &preset.name.text) {
                presets.insert(field, None);
            }
        }
        self.symbols.types[&id] = ScriptType { methods, presets, ..ScriptType::default() };
    }

    fn check_override(&mut self, new: FunctionId, old: FunctionId) {
        let new = &self.symbols.signatures[&new];
        let old = &self.symbols.signatures[&old];
        if !new.matches(old) && !new.is_broken() && !old.is_broken() {
            let message = format!("`{}` overrides a method, so it needs the same signature", new.name);
            let error = Diagnostic::error(new.span, message).label(format!("write `fn {old}`"));
            self.report(error.trace(old.span, "the overridden method is here"));
        }
    }

    /// Gives a field, after checking its declaration if that has not been done, so that its type and its domain are
    /// known.
    pub(super) fn field(&mut self, id: FieldId, needed_at: Span) -> Field {
        match self.pending_fields.get(&id) {
            Some(&Some(variable)) => {
                self.pending_fields[&id] = None;
                self.in_new_scope(Role::Function(Type::Nothing), |checker| checker.complete_field(id, variable));
                self.pending_fields.swap_remove(&id);
            }
            Some(None) if *self.registry.placed(id).field.ty() == Type::Unknown => {
                self.report(circular(self.registry.placed(id).field.name(), needed_at));
            }
            _ => {}
        }
        self.registry.placed(id).field.clone()
    }

    fn complete_field(&mut self, id: FieldId, variable: &Variable) {
        let placed = self.registry.placed(id).clone();
        self.enter_type(placed.owner);
        let is_typed = variable.ty.is_some() || *placed.field.ty() != Type::Unknown;
        let mut ty = placed.field.ty().clone();
        let default = variable.default.as_ref().map(|written| {
            if is_typed {
                return self.value_of_type(written, &ty);
            }
            let mut default = self.first_value(&variable.name, written, variable.domain.as_ref());
            if placed.field.role().is_some() {
                default = self.widen(default);
            }
            ty = default.ty.clone();
            default
        });
        if placed.field.role().is_some() {
            self.check_port_type(id, &ty, &variable.name);
        }
        if placed.field.role() == Some(sdl_sim::Role::Output)
            && let Some(equation) = default
        {
            let function = self.equation(&format!("the output `{}`", variable.name.text), &variable.name, equation);
            self.field_defaults.insert(id, function);
            let field = Field::state(&variable.name.text, ty).read_only().output().doc(&variable.doc);
            self.registry.placed_mut(id).field = field;
            return;
        }
        let field = self.describe(placed.field.with_type(ty.clone()), variable, default.as_ref());
        // A default that is no constant becomes a function, which the constructor calls.
        if let Some(default) = default
            && field.default_value().is_none()
        {
            let span = default.span;
            let target = Expr::new(Kind::Field(Box::new(self.self_object(span)), id), ty, span);
            let name = format!("the default of `{}`", field.name());
            let body = vec![Statement::Assign(target, default)];
            let function = self.unnamed_function(&name, variable.name.span, body, Some(Rule::Default(Some(id))));
            self.field_defaults.insert(id, function);
        }
        self.registry.placed_mut(id).field = field;
    }

    pub(super) fn type_body(&mut self, id: TypeId, declaration: &TypeDeclaration) {
        let mut script = ScriptType { methods: self.symbols.types[&id].methods.clone(), ..self.inherited(id) };
        for field in self.own_fields(id) {
            self.field(field, declaration.name.span);
            let Some(&function) = self.field_defaults.get(&field) else { continue };
            if self.registry.placed(field).field.role() == Some(sdl_sim::Role::Output) {
                script.outputs.insert(field, function);
            } else {
                script.defaults.push((field, function));
            }
        }
        self.registry.lay_out(id);
        self.share_pose_columns(id);
        self.rates(id, declaration, &mut script.rates);
        let base = self.registry.base(id).unwrap_or(TypeId::OBJECT);
        self.registry.schema_mut(id).presets = self.registry.schema(base).presets.clone();
        self.registry.schema_mut(id).given = self.registry.schema(base).given.clone();
        for preset in &declaration.presets {
            script.presets.extend(self.preset(id, base, preset));
        }
        let mut seen = Map::default();
        for member in &declaration.members {
            match member {
                Member::Method(method) => {
                    let function = script.methods[&method.name.text];
                    // Of a method that is declared twice, only the first has been given a signature.
                    if self.symbols.signatures[&function].span == method.name.span {
                        self.function_body(function, method, Some(id));
                    }
                }
                Member::Init(span, body) => script.inits.push(self.handler(id, Rule::Init, *span, body, &mut seen)),
                Member::Step(span, body) => script.steps.push(self.handler(id, Rule::Step, *span, body, &mut seen)),
                Member::Param(_) | Member::Var(_) | Member::Port(..) | Member::Rate(..) | Member::Broken(_) => {}
            }
        }
        script.defaults.retain(|(field, _)| !script.presets.contains_key(field));
        script.constructor =
            self.in_new_scope(Role::Function(Type::Nothing), |checker| checker.constructor(id, &script));
        self.symbols.types[&id] = script;
    }

    /// Gives the field, and the function that computes its preset unless that is a constant.
    fn preset(&mut self, ty: TypeId, base: TypeId, preset: &NamedArgument) -> Option<(FieldId, Option<FunctionId>)> {
        self.in_new_scope(Role::Function(Type::Nothing), |checker| {
            let (id, value) = checker.argument(base, preset, checker.broken_types.contains(&ty))?;
            if let Some(constant) = value.constant().filter(|constant| !constant.holds_nan(&value.ty)) {
                checker.registry.schema_mut(ty).presets.insert(id, constant);
                checker.registry.schema_mut(ty).given.insert(id);
                return Some((id, None));
            }
            let name = format!("the preset of `{}`", preset.name.text);
            let body =
                vec![Statement::driver_call(DriverCall::Construct(Stage::Preset(id)), vec![value], Span::default())];
            Some((id, Some(checker.unnamed_function(&name, preset.name.span, body, Some(Rule::Default(None))))))
        })
    }

    /// Checks an `on init` or an `on step`.
    fn handler(
        &mut self,
        ty: TypeId,
        rule: Rule,
        span: Span,
        body: &tree::Block,
        seen: &mut Map<EcoString, Span>,
    ) -> FunctionId {
        let name = tree::Name { text: if rule == Rule::Init { "on init" } else { "on step" }.into(), span };
        self.declare_once(&name, seen);
        self.in_new_scope(Role::Function(Type::Nothing), |checker| {
            checker.enter_type(ty);
            let body = checker.block(body);
            let name = format!("`{}` of `{}`", name.text, checker.registry.schema(ty).name.as_str());
            checker.unnamed_function(&name, span, body, Some(rule))
        })
    }

    pub(super) fn own_fields(&self, ty: TypeId) -> Vec<FieldId> {
        self.registry
            .schema(ty)
            .fields
            .iter()
            .copied()
            .filter(|&field| self.registry.placed(field).owner == ty)
            .collect()
    }

    fn inherited(&self, ty: TypeId) -> ScriptType {
        self.registry.base(ty).and_then(|base| self.symbols.types.get(&base)).cloned().unwrap_or_default()
    }
}
