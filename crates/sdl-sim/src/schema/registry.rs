//! All the object types and native functions that a program knows, and where each field is stored.

use std::sync::Arc;

use ecow::EcoString;

use crate::engine::{Datum, Map, Set};
use crate::schema::catalog::Catalogs;
use crate::schema::field::verify_name;
use crate::schema::library::Libraries;
use crate::schema::object_type::{Draw, Getter, Native};
use crate::{Dimension, Fault, Field, Function, Import, ObjectType, Type, TypeName, Vec3};

/// Types are only ever added. A type with a name that is taken shadows the earlier one, which lives on.
#[derive(Clone)]
pub struct Registry {
    schemas: Map<TypeName, Schema>,
    newest: Map<EcoString, TypeId>,
    /// The same, without the types that scripts declare.
    registered: Map<EcoString, TypeId>,
    fields: Vec<Placed>,
    functions: Vec<Function>,
    newest_function: Map<EcoString, usize>,
    /// What `scenario` takes beside the language's own settings.
    settings: Vec<Field>,
    /// By their extensions, in lower case.
    pub importers: Map<EcoString, Arc<Importer>>,
    pub catalogs: Catalogs,
    pub libraries: Libraries,
}

type Importer = dyn Fn(&mut Import<'_>) + Send + Sync;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TypeId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FieldId(pub u32);

/// A registered type, with all that it inherits.
#[derive(Clone)]
pub struct Schema {
    pub name: TypeName,
    pub doc: EcoString,
    /// From `Object` down to the type itself.
    pub lineage: Vec<TypeId>,
    /// The type itself, and all that derive from it.
    pub family: Vec<TypeId>,
    /// Base first, hidden ones too.
    pub fields: Vec<FieldId>,
    pub visible: Map<EcoString, FieldId>,
    /// Indices of native functions.
    pub methods: Map<EcoString, usize>,
    /// Constant defaults that replace those of inherited parameters.
    pub presets: Map<FieldId, Datum>,
    /// Those of them that a script has given.
    pub given: Set<FieldId>,
    /// Whether whoever drives the world has a step of their own for these objects.
    pub driven: bool,
    pub(crate) native: Option<Native>,
    pub(crate) draw: Option<Arc<Draw>>,
    reads: Vec<(EcoString, EcoString)>,
    pub(crate) word_columns: u32,
    pub(crate) datum_columns: u32,
}

/// A field and its place. A derived type keeps it in the same place as its base does.
#[derive(Clone)]
pub struct Placed {
    pub field: Field,
    pub owner: TypeId,
    pub storage: Storage,
    /// Whether some step reads it from another object.
    pub watched: bool,
    pub getter: Option<Arc<Getter>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Storage {
    Identity(Identity),
    Word(u32),
    /// Three word columns from this one.
    Vector(u32),
    Datum(u32),
    /// The index of a field in the native struct.
    Native(u32),
    Getter,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Identity {
    Id,
    Uuid,
    Name,
}

impl TypeId {
    pub const OBJECT: Self = Self(0);
    pub const PERCEIVABLE: Self = Self(1);
}

impl FieldId {
    pub const NAME: Self = Self(2);
    pub const LABEL: Self = Self(3);
    pub const POSITION: Self = Self(4);
    pub const HEADING: Self = Self(5);
    pub const SIZE: Self = Self(6);
}

impl Default for Registry {
    /// Knows `Object` and `Perceivable`.
    fn default() -> Self {
        let text = |name| Field::param(name, Type::String).computed("");
        let object = ObjectType::new("Object")
            .doc("The base of every type.")
            .field(Field::state("id", Type::String).read_only().doc("`site:application:number`, never reused."))
            .field(text("uuid").read_only().doc("Unique; by default made from the seed, the id and the first name."))
            .field(text("name").doc("Unique among the living; by default the type and its next number."))
            .field(text("label").default("").doc("Free text."));
        let vector = |name| Field::param(name, Type::Vector(Dimension::LENGTH));
        let perceivable = ObjectType::new("Perceivable")
            .doc("A box in space, which `nearby` can find.")
            .drawn(|world, object| Ok(vec![world.cuboid(object)?.fill("#7d9bc1").stroke("#34506f")]))
            .field(vector("position").default(Vec3::ZERO).doc("The centre of its box."))
            .field(Field::param("heading", Type::Number(Dimension::ANGLE)).default(0).doc("Anticlockwise from +x."))
            .field(vector("size").default(Vec3::new(1.0, 1.0, 1.0)).doc("Length, width and height."));

        let (schemas, newest, registered, fields, functions, newest_function, settings, importers, catalogs, libraries) =
            Default::default();
        let mut registry = Self {
            schemas,
            newest,
            registered,
            fields,
            functions,
            newest_function,
            settings,
            importers,
            catalogs,
            libraries,
        };
        registry.declare(object, None);
        for (placed, identity) in registry.fields.iter_mut().zip([Identity::Id, Identity::Uuid, Identity::Name]) {
            placed.storage = Storage::Identity(identity);
        }
        registry.lay_out(TypeId::OBJECT);
        registry.declare(perceivable, Some(TypeId::OBJECT));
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
        let presets = self.verify_type(&ty, base).map_err(in_type)?;
        let (name, known) = (ty.name.clone(), self.fields.len());
        let id = self.declare(ty, Some(base));
        self.registered.insert(name, id);
        // A name in a type's own description means the newest type of that name, which may be itself.
        for index in known..self.fields.len() {
            self.fields[index].field = self.bind(&self.fields[index].field);
        }
        self.schema_mut(id).presets.extend(presets);
        self.lay_out(id);
        Ok(id)
    }

    fn verify_type(&self, ty: &ObjectType, base: TypeId) -> Result<Vec<(FieldId, Datum)>, Fault> {
        if ["Object", "Perceivable"].contains(&ty.name.as_str()) {
            return Err("that type is built in".into());
        }
        if ty.native.is_some() && self.schema(base).native.is_some() {
            return Err(format!("its base `{}` is a Rust struct too, and an object holds only one", ty.base).into());
        }
        ty.name.split('.').try_for_each(verify_name)?;
        Field::verify_all(&ty.fields)?;
        ty.methods.iter().try_for_each(Function::verify)?;
        let presets = ty.presets.iter().map(|(name, value)| {
            let id = self.parameter(base, name)?;
            let field = &self.placed(id).field;
            let datum = Datum::from_value(value, field.ty(), &|_, _| false)?;
            field.check(&datum).map(|()| (id, datum))
        });
        presets.collect()
    }

    /// Registers a type whose fields' types may not be known yet. [`lay_out`](Self::lay_out) completes it.
    pub fn declare(&mut self, ty: ObjectType, base: Option<TypeId>) -> TypeId {
        let id = TypeId(self.schemas.len() as u32);
        let generation = self.newest.insert(ty.name.clone(), id).map_or(0, |old| self.schema(old).name.generation + 1);
        let name = TypeName { text: ty.name, generation };
        let inherited = base.map(|base| self.schema(base));
        let mut schema = Schema {
            name: name.clone(),
            doc: ty.doc,
            lineage: inherited.iter().flat_map(|base| &base.lineage).copied().chain([id]).collect(),
            family: Vec::new(),
            fields: inherited.map(|base| base.fields.clone()).unwrap_or_default(),
            visible: inherited.map(|base| base.visible.clone()).unwrap_or_default(),
            methods: inherited.map(|base| base.methods.clone()).unwrap_or_default(),
            presets: inherited.map(|base| base.presets.clone()).unwrap_or_default(),
            given: Set::default(),
            driven: inherited.is_some_and(|base| base.driven),
            native: ty.native.clone().or(inherited.and_then(|base| base.native.clone())),
            draw: ty.draw.or(inherited.and_then(|base| base.draw.clone())),
            reads: ty.reads,
            word_columns: 0,
            datum_columns: 0,
        };
        for (index, field) in ty.fields.into_iter().enumerate() {
            let field_id = FieldId(self.fields.len() as u32);
            schema.fields.push(field_id);
            schema.visible.insert(field.name().into(), field_id);
            let in_struct = ty.native.as_ref().is_some_and(|native| index < native.fields);
            let getter = ty.getters.iter().find(|(of, _)| *of == index).map(|(_, getter)| getter.clone());
            let storage = match getter {
                Some(_) => Storage::Getter,
                None if in_struct => Storage::Native(index as u32),
                None => Storage::Word(0),
            };
            self.fields.push(Placed { field, owner: id, storage, watched: false, getter });
        }
        let lineage = schema.lineage.clone();
        self.schemas.insert(name, schema);
        for ancestor in lineage {
            self.schema_mut(ancestor).family.push(id);
        }
        for method in ty.methods {
            let name = method.name().into();
            let index = self.keep_function(method);
            self.schema_mut(id).methods.insert(name, index);
        }
        id
    }

    /// Gives columns to a type's own fields, after those of its base.
    pub fn lay_out(&mut self, id: TypeId) {
        let base = self.base(id).map(|base| self.schema(base));
        let (mut words, mut data) = base.map_or((0, 0), |base| (base.word_columns, base.datum_columns));
        let take = |next: &mut u32, count: u32| std::mem::replace(next, *next + count);
        for field in &self.schemas[id.0 as usize].fields {
            let placed = &mut self.fields[field.0 as usize];
            if placed.owner == id && placed.is_column() {
                placed.storage = match Datum::zero(placed.field.ty()) {
                    Datum::Word(_) => Storage::Word(take(&mut words, 1)),
                    Datum::Vector(_) => Storage::Vector(take(&mut words, 3)),
                    _ => Storage::Datum(take(&mut data, 1)),
                };
            }
        }
        let schema = self.schema_mut(id);
        (schema.word_columns, schema.datum_columns) = (words, data);
    }

    pub fn add_function(&mut self, function: Function) -> Result<(), Fault> {
        function.verify().map_err(|fault| format!("cannot register `{}`: {fault}", function.name()))?;
        let name = function.name().into();
        let index = self.keep_function(function);
        self.newest_function.insert(name, index);
        Ok(())
    }

    pub fn add_setting(&mut self, setting: Field) -> Result<(), Fault> {
        let name = setting.name();
        let is_taken = ["step", "duration", "seed", "on_error", "site", "application"].contains(&name);
        if is_taken || setting.default_value().is_none() {
            return Err(
                format!("cannot register the setting `{name}`: it needs a default, and a name of its own").into()
            );
        }
        Field::verify_all(std::slice::from_ref(&setting))?;
        self.settings.retain(|known| known.name() != name);
        self.settings.push(setting);
        Ok(())
    }

    pub fn settings(&self) -> &[Field] {
        &self.settings
    }

    fn keep_function(&mut self, mut function: Function) -> usize {
        function.parameters = function.parameters.iter().map(|parameter| self.bind(parameter)).collect();
        function.result = self.bind_type(&function.result);
        self.functions.push(function);
        self.functions.len() - 1
    }

    fn bind(&self, field: &Field) -> Field {
        field.clone().with_type(self.bind_type(field.ty()))
    }

    fn bind_type(&self, ty: &Type) -> Type {
        ty.map(&|ty| match ty {
            Type::Object(name) => self.find(name.as_str()).map_or(ty.clone(), |id| self.type_of(id)),
            _ => ty.clone(),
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
        self.functions.iter().try_for_each(|function| self.resolve(&function.reads).map(drop))?;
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

    /// A declaration cannot say which of the types with one name it means, so it holds for them all.
    fn resolve(&self, reads: &[(EcoString, EcoString)]) -> Result<Vec<FieldId>, Fault> {
        let mut fields = Vec::new();
        for (ty, name) in reads {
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

    pub fn require(&self, name: &str) -> Result<TypeId, Fault> {
        let unknown = || Fault::from(format!("there is no type `{name}`")).offer(name, self.type_names());
        self.find(name).ok_or_else(unknown)
    }

    /// The type that native code means by a name, whatever scripts have declared since.
    pub fn registered(&self, name: &str) -> Result<TypeId, Fault> {
        self.registered.get(name).map_or_else(|| self.require(name), |&ty| Ok(ty))
    }

    /// The field that `name` means in an object of this type.
    pub fn field(&self, ty: TypeId, name: &str) -> Result<FieldId, Fault> {
        let schema = self.schema(ty);
        schema.visible.get(name).copied().ok_or_else(|| {
            let names = schema.visible.keys().map(EcoString::as_str);
            Fault::from(format!("`{}` has no field `{name}`", schema.name.text)).offer(name, names)
        })
    }

    /// The same, among those that `create` can set.
    pub fn parameter(&self, ty: TypeId, name: &str) -> Result<FieldId, Fault> {
        let schema = self.schema(ty);
        // Comparing a few names is faster than hashing one, and a type's own parameters come last.
        let near = schema.visible.iter().rev().take(8).find(|(known, _)| *known == name).map(|(_, id)| id);
        near.or_else(|| schema.visible.get(name)).copied().filter(|&id| self.placed(id).field.is_param()).ok_or_else(
            || {
                let names = self.parameters(ty).map(|id| self.placed(id).field.name());
                Fault::from(format!("`{}` has no parameter `{name}`", schema.name.text)).offer(name, names)
            },
        )
    }

    pub fn parameters(&self, ty: TypeId) -> impl Iterator<Item = FieldId> {
        self.schema(ty).visible.values().copied().filter(|&id| self.placed(id).field.is_param())
    }

    pub fn type_names(&self) -> impl Iterator<Item = &str> {
        self.newest.keys().map(EcoString::as_str)
    }

    /// Shadowed ones too.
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

impl Placed {
    pub fn is_column(&self) -> bool {
        matches!(self.storage, Storage::Word(_) | Storage::Vector(_) | Storage::Datum(_))
    }
}

impl Schema {
    /// Whether its objects do anything in a step.
    pub fn steps(&self) -> bool {
        self.driven || self.native.as_ref().is_some_and(|native| native.steps)
    }
}
