//! Reading the world.

use crate::engine::{Datum, FieldId, Identity, Storage, World};
use crate::native::store::Rows;
use crate::world::table::{HEADING_COLUMN, POSITION_COLUMN, SIZE_COLUMN, SOLID_COLUMN, read_column};
use crate::{Behavior, Catalog, Data, Fault, Handle, Params, Role, Shape, System, Value, Vec3};

/// Reads the time and the objects. In a step it shows the stepping object live, and the rest as they were before.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub(super) world: &'a World,
    pub(super) own: Option<SteppingRow<'a>>,
}

/// The row of the object that is stepping. It is taken out of the world for the step, so it is read from here.
#[derive(Clone, Copy)]
pub(crate) struct SteppingRow<'a> {
    pub handle: Handle,
    pub row: usize,
    pub words: &'a [&'a mut [u64]],
    pub data: &'a [&'a mut [Datum]],
    pub native: Option<&'a dyn Rows>,
}

impl<'a> View<'a> {
    #[inline]
    pub(crate) fn new(world: &'a World, own: Option<SteppingRow<'a>>) -> Self {
        Self { world, own }
    }

    /// In a step, the world with the stepping object too as it was before. It shows only fields that are declared.
    #[must_use]
    pub fn last_instant(&self) -> Self {
        Self { world: self.world, own: None }
    }

    /// The simulated time, in seconds.
    pub fn time(&self) -> f64 {
        self.world.clock.time()
    }

    /// The length of a step, in seconds.
    pub fn dt(&self) -> f64 {
        self.world.clock.dt()
    }

    /// One of the settings of `scenario`.
    pub fn setting<T: Data>(&self, name: &str) -> Result<T, Fault> {
        let value = self.world.settings.get(name).ok_or_else(|| format!("there is no setting `{name}`"))?;
        value.clone().into_data(name)
    }

    /// A catalog, if the host or an importer has used it.
    pub fn catalog<C: Catalog>(&self) -> Option<&'a C> {
        self.world.registry().catalogs.get()
    }

    /// A system, if anything has used it. Its own hooks do not find it here.
    pub fn system<S: System>(&self) -> Option<&'a S> {
        self.world.systems.get()
    }

    /// The struct of an object. There is none during a step, nor while the object's own method runs.
    pub fn object<T: Behavior>(&self, object: Handle) -> Option<&'a T> {
        let (table, row) = self.world.row(object)?;
        table.structs().get(row)?.as_ref()
    }

    /// All the structs of one type that [`object`](Self::object) would give.
    ///
    /// Their order is the same in every run, but is not that of the ids.
    pub fn objects<T: Behavior>(&self) -> impl Iterator<Item = (Handle, &'a T)> + use<'a, T> {
        let world = self.world;
        let tables = world.used_types.iter().map(|ty| &world.tables[ty.0 as usize]);
        let rows = tables.flat_map(|table| table.handles.iter().zip(table.structs::<T>()));
        let objects = rows.filter_map(|(&bits, object)| Some((Handle::from_bits(bits), object.as_ref()?)));
        objects.filter(move |(object, _)| !world.pending.contains(object))
    }

    /// The name of an object, also of one that is destroyed.
    pub fn name(&self, object: Handle) -> String {
        self.world.name(object).into()
    }

    /// The name of its type.
    pub fn type_name(&self, object: Handle) -> &'a str {
        self.world.type_of(object).map_or("Object", |ty| self.world.registry().schema(ty).name.as_str())
    }

    /// Whether it does anything in a step.
    pub fn steps(&self, object: Handle) -> bool {
        self.world.type_of(object).is_some_and(|ty| self.world.registry().schema(ty).steps())
    }

    /// Whether a script has given its type an `on step`, which may move it without its `written` being told.
    pub fn has_on_step(&self, object: Handle) -> bool {
        self.world.type_of(object).is_some_and(|ty| self.world.registry().schema(ty).driven)
    }

    /// All that an object holds: its fields, but for its UUID and those that are worked out when they are read.
    pub fn fields(&self, object: Handle) -> Params {
        let registry = self.world.registry();
        let mut fields = Params::default();
        let Some(ty) = self.world.type_of(object) else { return fields };
        for (name, &field) in &registry.schema(ty).visible {
            let placed = registry.placed(field);
            if !matches!(placed.storage, Storage::Getter | Storage::Identity(Identity::Uuid))
                && let Ok(datum) = Datum::read(self, object, field)
            {
                fields.insert(name.clone(), datum.to_value(placed.field.ty()));
            }
        }
        fields
    }

    /// How its type draws it.
    pub fn shapes(&self, object: Handle) -> Vec<Shape> {
        let draw = self.world.type_of(object).and_then(|ty| self.world.registry().schema(ty).draw.as_ref());
        draw.and_then(|draw| draw(self, object).ok()).unwrap_or_default()
    }

    /// The box of a `Perceivable`, as a shape with no colour yet.
    pub fn cuboid(&self, object: Handle) -> Result<Shape, Fault> {
        Ok(Shape::cuboid(self.position(object)?, self.heading(object)?, self.size(object)?))
    }

    /// Whether an object is still there.
    pub fn exists(&self, object: Handle) -> bool {
        self.world.exists(object)
    }

    /// A field of an object.
    pub fn get<T: Data>(&self, object: Handle, field: &str) -> Result<T, Fault> {
        self.value(object, field)?.into_data(field)
    }

    /// A field of an object, whatever its type.
    pub fn value(&self, object: Handle, field: &str) -> Result<Value, Fault> {
        let registry = self.world.registry();
        let id = registry.field(self.world.living_type(object, field)?, field)?;
        Ok(Datum::read(self, object, id)?.to_value(registry.placed(id).field.ty()))
    }

    /// The centre of a `Perceivable`.
    #[inline]
    pub fn position(&self, object: Handle) -> Result<Vec3, Fault> {
        self.geometry::<3>(object, FieldId::POSITION, POSITION_COLUMN).map(|vector| vector.map(f64::from_bits).into())
    }

    /// The heading of a `Perceivable`.
    #[inline]
    pub fn heading(&self, object: Handle) -> Result<f64, Fault> {
        self.geometry(object, FieldId::HEADING, HEADING_COLUMN).map(|[word]| f64::from_bits(word))
    }

    /// The length, width and height of a `Perceivable`.
    #[inline]
    pub fn size(&self, object: Handle) -> Result<Vec3, Fault> {
        self.geometry::<3>(object, FieldId::SIZE, SIZE_COLUMN).map(|vector| vector.map(f64::from_bits).into())
    }

    /// Whether a `Perceivable` stands in the way of others.
    #[inline]
    pub fn is_solid(&self, object: Handle) -> Result<bool, Fault> {
        self.geometry(object, FieldId::SOLID, SOLID_COLUMN).map(|[word]| word != 0)
    }

    /// The living object with this name.
    pub fn find(&self, name: &str) -> Option<Handle> {
        self.world.find(name)
    }

    /// The living object with this id.
    pub fn find_id(&self, id: &str) -> Option<Handle> {
        self.world.find_id(id)
    }

    /// The living object with this UUID.
    pub fn find_uuid(&self, uuid: &str) -> Option<Handle> {
        self.world.find_uuid(uuid)
    }

    /// The objects with this label, in id order. A step that calls it declares that it reads `Object.label`.
    pub fn find_label(&self, label: &str) -> Result<Vec<Handle>, Fault> {
        self.world.find_label(label)
    }

    /// Whether an object is of a type, or of one derived from it.
    pub fn is_a(&self, object: Handle, type_name: &str) -> Result<bool, Fault> {
        Ok(self.world.is_a(object, self.world.registry().require(type_name)?))
    }

    /// The objects of a type and of those derived from it, in id order.
    pub fn all(&self, type_name: &str) -> Result<Vec<Handle>, Fault> {
        let all = self.world.all(self.world.registry().require(type_name)?);
        Ok(all.into_iter().map(Handle::from_bits).collect())
    }

    /// The objects of a type, or of one derived from it, whose centres are within `radius` of `centre`, in id order.
    pub fn nearby(&self, type_name: &str, centre: Vec3, radius: f64) -> Result<Vec<Handle>, Fault> {
        let near = self.world.nearby(self.world.registry().require(type_name)?, centre, radius)?;
        Ok(near.into_iter().map(Handle::from_bits).collect())
    }

    /// Reads a field of `Perceivable` straight from its columns, since models do that many times in each step.
    #[inline(always)]
    fn geometry<const N: usize>(&self, object: Handle, field: FieldId, first: usize) -> Result<[u64; N], Fault> {
        let words = self.world.row(object).filter(|(table, _)| table.is_perceivable).and_then(|(table, row)| {
            let mut words = [0; N];
            for (word, column) in words.iter_mut().zip(first..) {
                *word = match self.stepping_row(object) {
                    Some(own) => *own.words.get(column)?.get(own.row)?,
                    None => *table.body.words[column].get(row)?,
                };
            }
            Some(words)
        });
        words.ok_or_else(|| self.why_no_geometry(object, field))
    }

    #[cold]
    fn why_no_geometry(&self, object: Handle, field: FieldId) -> Fault {
        match self.world.row(object) {
            Some((table, _)) if !table.is_perceivable => {
                format!("{} is not `Perceivable`", self.world.name(object)).into()
            }
            Some(_) => self.unreadable(object, field),
            None => self.world.absent(object, self.world.registry().placed(field).field.name()),
        }
    }

    #[cold]
    fn unreadable(&self, object: Handle, field: FieldId) -> Fault {
        let name = self.world.registry().placed(field).field.name();
        Fault::from(format!("`{name}` of {} cannot be read here", self.world.name(object)))
            .hint("native code reads its own fields through `self`, and declares what a step `reads` of others")
    }

    /// The row of an object, if it is the one that is stepping.
    #[inline]
    fn stepping_row(&self, object: Handle) -> Option<SteppingRow<'a>> {
        self.own.filter(|own| own.handle == object)
    }
}

impl Datum {
    /// A field that the object's type is known to have.
    #[inline]
    pub fn read(view: &View, object: Handle, field: FieldId) -> Result<Self, Fault> {
        let placed = view.world.registry().placed(field);
        let (table, row) = view.world.row(object).ok_or_else(|| view.world.absent(object, placed.field.name()))?;
        if let Storage::Identity(identity) = placed.storage {
            return Ok(Datum::Text(view.world.identity(object, identity).into()));
        }
        if let Some(getter) = &placed.getter {
            return view.world.admit(&getter(view, object)?, placed.field.ty());
        }
        if let Some(own) = view.stepping_row(object)
            && let Some(datum) =
                read_column(own.words, own.data, |index| own.native?.get(own.row, index, placed), placed, own.row)
        {
            return Ok(datum);
        }
        table.body.read(placed, row).ok_or_else(|| view.unreadable(object, field))
    }

    /// Reads a field for a change that builds on its value, such as `+=`.
    ///
    /// Of an input it gives what was assigned, without what its connections add, which would else be counted twice.
    pub fn read_assigned(view: &View, object: Handle, field: FieldId) -> Result<Self, Fault> {
        let placed = view.world.registry().placed(field);
        let (Some(Role::Input), Storage::Native(index)) = (placed.field.role(), placed.storage) else {
            return Self::read(view, object, field);
        };
        let (table, row) = view.world.row(object).ok_or_else(|| view.world.absent(object, placed.field.name()))?;
        let assigned = match view.stepping_row(object) {
            Some(own) => own.native.and_then(|rows| rows.get_assigned(own.row, index as usize)),
            None => table.body.native.as_ref().and_then(|store| store.get_assigned(row, index as usize)),
        };
        match assigned {
            Some(value) => view.world.admit(&value, placed.field.ty()),
            None => Self::read(view, object, field),
        }
    }
}

impl World {
    /// The world that a view shows.
    pub fn of<'a>(view: &View<'a>) -> &'a Self {
        view.world
    }
}
