//! The factory, through which every object is created and destroyed.

use crate::engine::{Datum, FieldId, Identity, Storage, TypeId, World};
use crate::world::table::does_not_fit;
use crate::{Fault, Handle, Params, Random, Type, Value};

/// The name and the UUID that a new object is given. They are entered last, because they must be unique.
#[derive(Default)]
struct GivenIdentity {
    name: Option<Datum>,
    uuid: Option<Datum>,
}

impl World {
    /// Checks a parameter list, gives the object its id and fills its fields. It is found only after [`join`](Self::join).
    ///
    /// `presets` are defaults that the caller computed. A failure leaves nothing behind but the used id.
    pub fn allocate(
        &mut self,
        ty: TypeId,
        params: &Params,
        presets: &[(FieldId, Datum)],
        random: Random,
    ) -> Result<Handle, Fault> {
        let (object, row) = self.add_row(ty, params, presets, random).map_err(|fault| self.cannot_create(ty, fault))?;
        if let Err(fault) = self.fill_row(ty, object, row, params, presets) {
            self.destroy(object);
            return Err(self.cannot_create(ty, fault));
        }
        Ok(object)
    }

    #[cold]
    fn cannot_create(&self, ty: TypeId, fault: Fault) -> Fault {
        fault.within(format_args!("cannot create `{}`", self.registry.schema(ty).name.as_str()))
    }

    /// Adds a row of defaults, and gives the new object and the number of that row.
    fn add_row(
        &mut self,
        ty: TypeId,
        params: &Params,
        presets: &[(FieldId, Datum)],
        random: Random,
    ) -> Result<(Handle, usize), Fault> {
        let number = self.directory.next_number()?;
        if self.directory.living >= self.max_objects {
            return Err(format!("the limit of {} live objects is reached", self.max_objects).into());
        }
        self.check_required(ty, params, presets)?;
        if self.tables[ty.0 as usize].body.native.is_some() {
            self.push_struct(ty, params, presets)?;
        }

        let table = &mut self.tables[ty.0 as usize];
        let row = table.handles.len();
        if row == 0
            && let Err(index) = self.used_types.binary_search(&ty)
        {
            self.used_types.insert(index, ty);
        }
        let object = self.directory.add(number, ty, row);
        table.push(object.bits(), random);
        self.pending.push(object);
        Ok((object, row))
    }

    #[inline]
    fn check_required(&self, ty: TypeId, params: &Params, presets: &[(FieldId, Datum)]) -> Result<(), Fault> {
        let is_given = |id| params.iter().any(|(name, _)| self.registry.parameter(ty, name) == Ok(id));
        let required = &self.tables[ty.0 as usize].required;
        let Some(&missing) = required.iter().find(|&&id| !is_given(id) && preset(presets, id).is_none()) else {
            return Ok(());
        };
        // The parameter may only be misspelt, and then that is the better thing to report.
        for (name, _) in params.iter() {
            self.registry.parameter(ty, name)?;
        }
        Err(format!("the parameter `{}` is required", self.registry.placed(missing).field).into())
    }

    /// A native struct can only be built whole, so it gets its parameters before the columns do.
    fn push_struct(&mut self, ty: TypeId, params: &Params, presets: &[(FieldId, Datum)]) -> Result<(), Fault> {
        let defaults = &self.tables[ty.0 as usize].default_native;
        let mut values: Vec<_> =
            defaults.iter().map(|(id, default)| (*id, preset(presets, *id).unwrap_or(default).clone())).collect();
        for (name, value) in params.iter() {
            let id = self.registry.parameter(ty, name)?;
            if let Storage::Native(index) = self.registry.placed(id).storage {
                values[index as usize] = (id, self.admit_parameter(id, value)?);
            }
        }

        let Some(store) = &mut self.tables[ty.0 as usize].body.native else { return Ok(()) };
        let value_of = |index: usize| {
            let (id, datum) = &values[index];
            datum.to_value(self.registry.placed(*id).field.ty())
        };
        store.push(&value_of).map_err(|index| {
            let (id, datum) = &values[index];
            does_not_fit(self.registry.placed(*id), datum)
        })
    }

    fn fill_row(
        &mut self,
        ty: TypeId,
        object: Handle,
        row: usize,
        params: &Params,
        presets: &[(FieldId, Datum)],
    ) -> Result<(), Fault> {
        let mut identity = GivenIdentity::default();
        for (id, datum) in presets {
            self.fill_field(ty, row, *id, datum.clone(), &mut identity)?;
        }
        for (name, value) in params.iter() {
            let id = self.registry.parameter(ty, name)?;
            self.fill_field(ty, row, id, self.admit_parameter(id, value)?, &mut identity)?;
        }
        self.give_identity(object, identity.name.as_ref().map(Datum::text), identity.uuid.as_ref().map(Datum::text))
    }

    /// Checks a value, and stores it in its column or in `identity`.
    #[inline(always)]
    fn fill_field(
        &mut self,
        ty: TypeId,
        row: usize,
        id: FieldId,
        datum: Datum,
        identity: &mut GivenIdentity,
    ) -> Result<(), Fault> {
        let placed = self.registry.placed(id);
        datum.check(&placed.field)?;
        match placed.storage {
            // The struct has been built with it already.
            Storage::Native(_) => {}
            Storage::Identity(Identity::Name) => identity.name = Some(datum),
            Storage::Identity(Identity::Uuid | Identity::Id) => identity.uuid = Some(datum),
            Storage::Word(_) | Storage::Vector(_) | Storage::Choice(_) | Storage::Datum(_) | Storage::Getter => {
                self.tables[ty.0 as usize].body.write(placed, row, datum)?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn admit_parameter(&self, id: FieldId, value: &Value) -> Result<Datum, Fault> {
        let field = &self.registry.placed(id).field;
        match (value, field.ty()) {
            // The most common cases are converted here, which saves a call.
            (Value::Int(number), Type::Int) => Ok(Datum::Word(*number as u64)),
            (Value::String(text), Type::String) => Ok(Datum::Text(text.clone().into())),
            _ => self.admit(value, field.ty()).map_err(|fault| fault.within(format_args!("`{}`", field.name()))),
        }
    }

    /// Lets queries find an allocated object, and runs its native `init`. If that fails the caller destroys it.
    pub fn join(&mut self, object: Handle, params: &Params, presets: &[(FieldId, Datum)]) -> Result<(), Fault> {
        self.pending.retain(|&other| other != object);
        let Some((table, _)) = self.row_mut(object) else { return Ok(()) };
        table.spatial_index.note_move(object);
        let is_native = table.body.native.is_some();
        self.enter_indexes(object);
        if is_native { self.initialise(object, params, presets) } else { Ok(()) }
    }

    fn initialise(&mut self, object: Handle, params: &Params, presets: &[(FieldId, Datum)]) -> Result<(), Fault> {
        let registry = self.registry.clone();
        let earlier_requests = self.requests.len();
        let schema = registry.schema(self.living_type(object, "init")?);
        let is_given = |field: FieldId| {
            params.iter().any(|(name, _)| schema.visible.get(name) == Some(&field))
                || preset(presets, field).is_some()
                || schema.given.contains(&field)
        };
        let outcome = self.run_hook(object, |hooks, context| (hooks.init)(&mut context.with_given(&is_given)));
        for request in self.requests.range_mut(earlier_requests..) {
            request.is_from_init = true;
        }
        if let Some(Err(fault)) = outcome {
            // It counts as not joined again, so that its `destroyed` does not run.
            self.pending.push(object);
            return Err(self.concerning(object, &fault));
        }
        Ok(())
    }

    /// Removes an object, and says whether there was one.
    pub fn destroy(&mut self, object: Handle) -> bool {
        let Some(entry) = self.directory.living(object) else { return false };
        let ty = entry.ty;
        let row = entry.row;
        if self.tables[ty.0 as usize].body.native.is_some() && !self.pending.contains(&object) {
            self.run_hook(object, |hooks, mut context| (hooks.destroyed)(&mut context));
        }
        self.release_identity(object);
        self.leave_indexes(object);
        self.pending.retain(|&other| other != object);
        self.directory.remove(object);
        let table = &mut self.tables[ty.0 as usize];
        table.swap_remove(row as usize);
        if let Some(&moved) = table.handles.get(row as usize) {
            self.directory.entry_mut(Handle::from_bits(moved)).row = row;
        }
        true
    }
}

/// The value that a list of presets gives to a field. A later one overrides an earlier.
fn preset(presets: &[(FieldId, Datum)], field: FieldId) -> Option<&Datum> {
    presets.iter().rfind(|(id, _)| *id == field).map(|(_, datum)| datum)
}
