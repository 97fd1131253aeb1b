//! All the object types, native functions and settings that a program knows.

use std::sync::Arc;

use ecow::EcoString;

use crate::engine::{Datum, Map};
use crate::schema::base_types;
use crate::schema::catalog::Catalogs;
use crate::schema::equations::MakeContinuous;
use crate::schema::field::verify_name;
use crate::schema::function::{Body, FieldRead};
use crate::schema::layout::{FieldId, Identity, Placed, Schema, Storage, TypeId};
use crate::schema::library::Libraries;
use crate::{Channel, Fault, Field, Function, Import, ObjectType, Type, TypeName};

/// The settings of `scenario` that the language itself has.
const BUILT_IN_SETTINGS: [&str; 6] = ["step", "duration", "seed", "on_error", "site", "application"];

/// A string with up to this many choices is stored as a number. Each write searches them one by one.
const MOST_NUMBERED_CHOICES: usize = 64;

/// Types are only ever added. A type with a name that is taken shadows the earlier one, whose objects live on.
#[derive(Clone)]
pub struct Registry {
    schemas: Map<TypeName, Schema>,
    /// The newest type of each name.
    newest: Map<EcoString, TypeId>,
    /// The newest type of each name that no script has declared.
    registered: Map<EcoString, TypeId>,
    fields: Vec<Placed>,
    functions: Vec<Function>,
    newest_function: Map<EcoString, usize>,
    /// What `scenario` takes beside the language's own settings.
    settings: Vec<Field>,
    /// The importer for each file extension, in lower case.
    pub importers: Map<EcoString, Arc<Importer>>,
    pub channels: Map<EcoString, Channel>,
    /// The names that models have given to types of records.
    pub records: Map<EcoString, Type>,
    /// For some `Bool`s, the index of a function that tells how far they are from their other value.
    pub margins: Map<Measured, usize>,
    /// It is there if a model can integrate the equations of a script.
    pub make_continuous: Option<MakeContinuous>,
    pub catalogs: Catalogs,
    pub libraries: Libraries,
}

/// A `Bool` that has a margin.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Measured {
    Field(FieldId),
    /// By its index.
    Function(usize),
}

type Importer = dyn Fn(&mut Import<'_>) + Send + Sync;

impl Default for Registry {
    /// A registry that knows `Object` and `Perceivable`.
    fn default() -> Self {
        let mut registry = Self {
            schemas: Map::default(),
            newest: Map::default(),
            registered: Map::default(),
            fields: Vec::new(),
            functions: Vec::new(),
            newest_function: Map::default(),
            settings: Vec::new(),
            importers: Map::default(),
            channels: Map::default(),
            records: Map::default(),
            margins: Map::default(),
            make_continuous: None,
            catalogs: Catalogs::default(),
            libraries: Libraries::default(),
        };
        registry.declare(base_types::object(), None);
        for (placed, identity) in registry.fields.iter_mut().zip([Identity::Id, Identity::Uuid, Identity::Name]) {
            placed.storage = Storage::Identity(identity);
        }
        registry.lay_out(TypeId::OBJECT);
        registry.declare(base_types::perceivable(), Some(TypeId::OBJECT));
        registry.lay_out(TypeId::PERCEIVABLE);
        registry.registered = registry.newest.clone();
        registry
    }
}

impl Registry {
    /// Registers a complete type, or changes nothing.
    pub fn add(&mut self, ty: ObjectType) -> Result<TypeId, Fault> {
        let in_type = |fault: Fault| Fault::from(format!("cannot register `{}`: {fault}", ty.name));
        let base = self.registered(&ty.base).map_err(in_type)?;
        self.verify_type(&ty, base).map_err(in_type)?;
        let presets = self.presets_of(&ty, base).map_err(in_type)?;
        let name = ty.name.clone();
        let first_new_field = self.fields.len();
        let id = self.declare(ty, Some(base));
        self.registered.insert(name, id);
        // A name in a type's own description means the newest type of that name, which may be itself.
        for index in first_new_field..self.fields.len() {
            self.fields[index].field = self.bind(&self.fields[index].field);
        }
        self.schema_mut(id).presets.extend(presets);
        self.lay_out(id);
        Ok(id)
    }

    fn verify_type(&self, ty: &ObjectType, base: TypeId) -> Result<(), Fault> {
        if ["Object", "Perceivable"].contains(&ty.name.as_str()) {
            return Err("that type is built in".into());
        }
        if ty.native.is_some() && self.schema(base).native.is_some() {
            return Err(format!("its base `{}` is a Rust struct too, and an object holds only one", ty.base).into());
        }
        ty.name.split('.').try_for_each(verify_name)?;
        Field::verify_all(&ty.fields)?;
        ty.methods.iter().try_for_each(Function::verify)
    }

    /// Holds each of a type's presets to the parameter of its base that it is for.
    fn presets_of(&self, ty: &ObjectType, base: TypeId) -> Result<Map<FieldId, Datum>, Fault> {
        let mut presets = Map::default();
        for preset in &ty.presets {
            let id = self.parameter(base, &preset.name)?;
            let field = &self.placed(id).field;
            let datum = Datum::from_value(&preset.value, field.ty(), &|_, _| false)?;
            datum.check(field)?;
            presets.insert(id, datum);
        }
        Ok(presets)
    }

    /// Registers a type whose fields' types may not be known yet. [`lay_out`](Self::lay_out) completes it.
    pub fn declare(&mut self, mut ty: ObjectType, base: Option<TypeId>) -> TypeId {
        let id = TypeId(self.schemas.len() as u32);
        let shadowed = self.newest.insert(ty.name.clone(), id);
        let generation = shadowed.map_or(0, |shadowed| self.schema(shadowed).name.generation + 1);
        let mut schema = Schema::new(TypeName { text: ty.name, generation }, ty.doc, ty.reads);
        if let Some(base) = base {
            schema.inherit(self.schema(base));
        }
        schema.lineage.push(id);
        schema.draw = ty.draw.or(schema.draw);

        let fields_in_struct = ty.native.as_ref().map_or(0, |native| native.fields);
        schema.native = ty.native.or(schema.native);
        for (index, field) in ty.fields.into_iter().enumerate() {
            let field_id = FieldId(self.fields.len() as u32);
            schema.fields.push(field_id);
            schema.visible.insert(field.name().into(), field_id);
            let getter = ty.getters.swap_remove(&index);
            let storage = if getter.is_some() {
                Storage::Getter
            } else if index < fields_in_struct {
                Storage::Native(index as u32)
            } else {
                // `lay_out` picks the real column, once the field's type is known.
                Storage::Word(0)
            };
            self.fields.push(Placed { field, owner: id, storage, watched: false, getter });
        }

        let lineage = schema.lineage.clone();
        self.schemas.insert(schema.name.clone(), schema);
        for ancestor in lineage {
            self.schema_mut(ancestor).family.push(id);
        }
        // Methods come after the type itself, since their signatures may name it.
        for method in ty.methods {
            let name = method.name().into();
            let index = self.push_function(method);
            self.schema_mut(id).methods.insert(name, index);
        }
        id
    }

    /// Gives columns to a type's own fields, after those of its base.
    #[deny(clippy::wildcard_enum_match_arm, clippy::match_wildcard_for_single_variants)]
    pub fn lay_out(&mut self, id: TypeId) {
        let base = self.base(id).map(|base| self.schema(base));
        let mut word_columns = base.map_or(0, |base| base.word_columns);
        let mut datum_columns = base.map_or(0, |base| base.datum_columns);
        for field in &self.schemas[id.0 as usize].fields {
            let placed = &mut self.fields[field.0 as usize];
            if placed.owner != id || !placed.is_column() {
                continue;
            }
            match Datum::zero(placed.field.ty()) {
                Datum::Word(_) => {
                    placed.storage = Storage::Word(word_columns);
                    word_columns += 1;
                }
                Datum::Vector(_) => {
                    placed.storage = Storage::Vector(word_columns);
                    word_columns += 3;
                }
                Datum::Text(_) if (1..=MOST_NUMBERED_CHOICES).contains(&placed.choices().len()) => {
                    placed.storage = Storage::Choice(word_columns);
                    word_columns += 1;
                }
                Datum::Text(_) | Datum::Words(_) | Datum::Items(_) | Datum::Map(_) => {
                    placed.storage = Storage::Datum(datum_columns);
                    datum_columns += 1;
                }
            }
        }
        let schema = self.schema_mut(id);
        schema.word_columns = word_columns;
        schema.datum_columns = datum_columns;
    }

    pub fn add_function(&mut self, function: Function) -> Result<(), Fault> {
        function.verify().map_err(|fault| format!("cannot register `{}`: {fault}", function.name()))?;
        let name = function.name().into();
        let index = self.push_function(function);
        self.newest_function.insert(name, index);
        Ok(())
    }

    /// `of` is the name of a function, or `Type.field`.
    pub fn add_margin(&mut self, of: &str, margin: Function) -> Result<(), Fault> {
        let (measured, result, operands) = match of.rsplit_once('.') {
            Some((type_name, name)) => {
                let ty = self.registered(type_name)?;
                let field = self.field(ty, name)?;
                (Measured::Field(field), self.placed(field).field.ty(), vec![self.type_of(self.placed(field).owner)])
            }
            None => {
                let index = *self.newest_function.get(of).ok_or_else(|| format!("there is no function `{of}`"))?;
                let function = &self.functions[index];
                let operands = function.parameters.iter().map(|parameter| parameter.ty().clone()).collect();
                (Measured::Function(index), &function.result, operands)
            }
        };
        let takes_them = margin.parameters.iter().map(|parameter| self.bind_type(parameter.ty())).eq(operands);
        let is_query = matches!(Body::of(&margin), Body::Query(_));
        if *result != Type::Bool || !is_query || !takes_them || !matches!(margin.result, Type::Number(_)) {
            let fault = Fault::from(format!("cannot register `{margin}` as the margin of `{of}`"));
            return Err(
                fault.hint("the margin of a `Bool` is a query that takes the same operands, and gives a number")
            );
        }
        let index = self.push_function(margin);
        self.margins.insert(measured, index);
        Ok(())
    }

    pub fn add_setting(&mut self, setting: Field) -> Result<(), Fault> {
        let name = setting.name();
        if BUILT_IN_SETTINGS.contains(&name) || setting.default_value().is_none() {
            let message = format!("cannot register the setting `{name}`: it needs a default, and a name of its own");
            return Err(message.into());
        }
        Field::verify_all(std::slice::from_ref(&setting))?;
        self.settings.retain(|known| known.name() != name);
        self.settings.push(setting);
        Ok(())
    }

    pub fn settings(&self) -> &[Field] {
        &self.settings
    }

    fn push_function(&mut self, mut function: Function) -> usize {
        function.parameters = function.parameters.iter().map(|parameter| self.bind(parameter)).collect();
        function.result = self.bind_type(&function.result);
        self.functions.push(function);
        self.functions.len() - 1
    }

    fn bind(&self, field: &Field) -> Field {
        field.clone().with_type(self.bind_type(field.ty()))
    }

    /// Makes each object type inside a type mean the newest type of that name.
    fn bind_type(&self, ty: &Type) -> Type {
        ty.map(&|ty| {
            if let Type::Object(name) = ty
                && let Some(id) = self.find(name.as_str())
            {
                return self.type_of(id);
            }
            ty.clone()
        })
    }

    /// Resolves what types say about each other, once all are registered.
    pub fn link(&mut self) -> Result<(), Fault> {
        let signatures = self.functions.iter().flat_map(|f| f.parameters.iter().map(Field::ty).chain([&f.result]));
        for ty in self.fields.iter().map(|placed| placed.field.ty()).chain(signatures) {
            if ty.holds(&|ty| matches!(ty, Type::Object(name) if !self.schemas.contains_key(name))) {
                return Err(format!("a registered type or function uses `{ty}`, which is not registered").into());
            }
        }
        // A function's reads are only checked here. They are watched once the checker finds a step that calls it.
        for function in &self.functions {
            self.resolve(&function.reads)?;
        }
        let reads: Vec<_> = self.schemas.values().flat_map(|schema| schema.reads.clone()).collect();
        for field in self.resolve(&reads)? {
            self.placed_mut(field).watched = true;
        }
        Ok(())
    }

    /// The fields that a native query has declared that it reads.
    pub fn reads_of(&self, function: usize) -> Vec<FieldId> {
        self.resolve(&self.functions[function].reads).unwrap_or_default()
    }

    /// The fields that some declarations mean. One that names a shadowed type holds for all the types of that name.
    fn resolve(&self, reads: &[FieldRead]) -> Result<Vec<FieldId>, Fault> {
        let mut fields = Vec::new();
        for FieldRead { type_name: ty, field: name } in reads {
            let named = self.schemas.values().filter(|schema| schema.name.text == *ty);
            let before = fields.len();
            fields.extend(named.filter_map(|schema| schema.visible.get(name).copied()));
            if fields.len() == before {
                return Err(format!("a registered type or function reads `{ty}.{name}`, which does not exist").into());
            }
        }
        Ok(fields)
    }

    pub fn find(&self, name: &str) -> Option<TypeId> {
        self.newest.get(name).copied()
    }

    /// The newest type of this name, or an error that suggests a near one.
    pub fn require(&self, name: &str) -> Result<TypeId, Fault> {
        let unknown = || Fault::from(format!("there is no type `{name}`")).offer(name, self.type_names());
        self.find(name).ok_or_else(unknown)
    }

    /// The type that native code means by a name, whatever scripts have declared since.
    pub fn registered(&self, name: &str) -> Result<TypeId, Fault> {
        match self.registered.get(name) {
            Some(&ty) => Ok(ty),
            None => self.require(name),
        }
    }

    /// The field that `name` means in an object of this type.
    pub fn field(&self, ty: TypeId, name: &str) -> Result<FieldId, Fault> {
        let schema = self.schema(ty);
        schema.visible.get(name).copied().ok_or_else(|| {
            let names = schema.visible.keys().map(EcoString::as_str);
            Fault::from(format!("`{}` has no field `{name}`", schema.name.text)).offer(name, names)
        })
    }

    /// The field that `name` means in a `create` of this type.
    pub fn parameter(&self, ty: TypeId, name: &str) -> Result<FieldId, Fault> {
        let schema = self.schema(ty);
        // Comparing a few names is faster than hashing one, and a type's own parameters come last.
        let among_last = schema.visible.iter().rev().take(8).find(|(known, _)| *known == name).map(|(_, id)| id);
        if let Some(&id) = among_last.or_else(|| schema.visible.get(name))
            && self.placed(id).field.is_param()
        {
            return Ok(id);
        }
        Err(self.unknown_parameter(ty, name))
    }

    #[cold]
    fn unknown_parameter(&self, ty: TypeId, name: &str) -> Fault {
        let names = self.parameters(ty).map(|id| self.placed(id).field.name());
        Fault::from(format!("`{}` has no parameter `{name}`", self.schema(ty).name.text)).offer(name, names)
    }

    pub fn parameters(&self, ty: TypeId) -> impl Iterator<Item = FieldId> {
        self.schema(ty).visible.values().copied().filter(|&id| self.placed(id).field.is_param())
    }

    pub fn type_names(&self) -> impl Iterator<Item = &str> {
        self.newest.keys().map(EcoString::as_str)
    }

    /// All types, including those that are shadowed.
    pub fn types(&self) -> impl ExactSizeIterator<Item = TypeId> + use<> {
        (0..self.schemas.len() as u32).map(TypeId)
    }

    pub fn id_of(&self, ty: &Type) -> Option<TypeId> {
        let Type::Object(name) = ty else { return None };
        self.schemas.get_index_of(name).map(|index| TypeId(index as u32))
    }

    pub fn type_of(&self, id: TypeId) -> Type {
        Type::Object(self.schema(id).name.clone())
    }

    pub fn base(&self, id: TypeId) -> Option<TypeId> {
        self.schema(id).lineage.iter().rev().nth(1).copied()
    }

    /// Whether `ty` is `base` or derives from it. A base has the same index in every lineage, so this needs no search.
    #[inline]
    pub fn derives(&self, ty: TypeId, base: TypeId) -> bool {
        self.schema(ty).lineage.get(self.schema(base).lineage.len() - 1) == Some(&base)
    }

    #[inline]
    pub fn schema(&self, id: TypeId) -> &Schema {
        &self.schemas[id.0 as usize]
    }

    pub fn schema_mut(&mut self, id: TypeId) -> &mut Schema {
        &mut self.schemas[id.0 as usize]
    }

    #[inline]
    pub fn placed(&self, id: FieldId) -> &Placed {
        &self.fields[id.0 as usize]
    }

    pub fn placed_mut(&mut self, id: FieldId) -> &mut Placed {
        &mut self.fields[id.0 as usize]
    }

    pub fn function(&self, index: usize) -> &Function {
        &self.functions[index]
    }

    /// The functions that are no methods, by name.
    pub fn functions(&self) -> &Map<EcoString, usize> {
        &self.newest_function
    }
}
