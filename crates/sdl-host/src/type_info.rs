//! What a program knows about an object type.

use sdl_sim::engine::{Body, TypeId};

use crate::{Error, Fault, Field, Function};

/// The schema of an object type, with all that it inherits.
#[derive(Clone, Copy)]
pub struct TypeInfo<'a> {
    pub(crate) program: &'a sdl_interp::Program,
    pub(crate) id: TypeId,
}

/// Describes a function or a method for a reader.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Signature {
    /// Its name.
    pub name: String,
    /// As a script would declare it: `kick(by: m/s) -> Bool`.
    pub text: String,
    /// What it does.
    pub doc: String,
    /// Whether it is a native action, whose caller waits until it is done.
    pub is_action: bool,
}

impl<'a> TypeInfo<'a> {
    /// Its name.
    pub fn name(&self) -> &'a str {
        self.program.registry.schema(self.id).name.as_str()
    }

    /// What it models.
    pub fn doc(&self) -> &'a str {
        &self.program.registry.schema(self.id).doc
    }

    /// The type that it derives from. Only `Object` has none.
    pub fn base(&self) -> Option<Self> {
        self.program.registry.base(self.id).map(|id| Self { id, ..*self })
    }

    /// Its parameters and fields, its own first and then those of each base. A preset shows as the default.
    pub fn fields(&self) -> Vec<Field> {
        let registry = &self.program.registry;
        let schema = registry.schema(self.id);
        let mut visible: Vec<_> = schema.visible.values().copied().collect();
        visible.sort_by_key(|&id| (std::cmp::Reverse(registry.placed(id).owner), id));
        let with_preset = |id| {
            let field = registry.placed(id).field.clone();
            match schema.presets.get(&id).map(|preset| preset.to_value(field.ty())) {
                _ if self.program.computes_preset(self.id, id) => field.computed("…"),
                Some(preset) => field.default(preset),
                None => field,
            }
        };
        visible.into_iter().map(with_preset).collect()
    }

    /// Its methods and actions.
    pub fn methods(&self) -> Vec<Signature> {
        let registry = &self.program.registry;
        let scripted = self.program.methods(self.id);
        let mut methods: Vec<_> = scripted
            .map(|(name, text, doc, _)| Signature { name: name.into(), text, doc: doc.into(), is_action: false })
            .collect();
        for (name, &function) in &registry.schema(self.id).methods {
            if methods.iter().all(|method| method.name != *name) {
                methods.push(Signature::native(registry.function(function)));
            }
        }
        methods
    }

    /// The parameters of its method or action with this name.
    pub fn method_parameters(&self, name: &str) -> Result<Vec<Field>, Error> {
        // A script's method hides a native one.
        if let Some((.., parameters)) = self.program.methods(self.id).find(|&(own, ..)| own == name) {
            return Ok(parameters.to_vec());
        }
        let registry = &self.program.registry;
        if let Some(&function) = registry.schema(self.id).methods.get(name) {
            return Ok(registry.function(function).parameters().to_vec());
        }
        let methods = self.methods();
        let fault = Fault::from(format!("`{}` has no action or method `{name}`", self.name()));
        Err(fault.offer(name, methods.iter().map(|method| method.name.as_str())).into())
    }

    /// Whether its objects do anything in a step.
    pub fn steps(&self) -> bool {
        self.program.registry.schema(self.id).steps()
    }
}

impl Signature {
    pub(crate) fn native(function: &Function) -> Self {
        let is_action = matches!(Body::of(function), Body::Action(_));
        Self { name: function.name().into(), text: function.to_string(), doc: function.description().into(), is_action }
    }
}

impl std::fmt::Debug for TypeInfo<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("TypeInfo").field(&self.name()).finish()
    }
}
