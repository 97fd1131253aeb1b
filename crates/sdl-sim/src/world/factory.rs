//! The one way into the world, and the way out.

use crate::engine::{Datum, FieldId, Identity, Storage, TypeId, World};
use crate::world::table::unfit;
use crate::{Fault, Handle, Params, Random, Type, Value};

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
        let allocated = self.add_row(ty, params, presets, random).and_then(|(object, row)| {
            let filled = self.fill_row(ty, object, row, params, presets);
            filled.map(|()| object).inspect_err(|_| _ = self.destroy(object))
        });
        allocated
            .map_err(|fault| fault.within(format_args!("cannot create `{}`", self.registry.schema(ty).name.as_str())))
    }

    /// Adds a row of defaults. A native struct is built whole, so its parameters go in now.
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
        let table = &self.tables[ty.0 as usize];
        let preset = |id: FieldId| presets.iter().rfind(|(preset, _)| *preset == id).map(|(_, datum)| datum);
        let is_given = |id| params.iter().any(|(name, _)| self.registry.parameter(ty, name) == Ok(id));
        if let Some(&id) = table.required.iter().find(|&&id| !is_given(id) && preset(id).is_none()) {
            // A misspelt parameter is the better thing to report.
            params.iter().try_for_each(|(name, _)| self.registry.parameter(ty, name).map(drop))?;
            return Err(format!("the parameter `{}` is required", self.registry.placed(id).field).into());
        }
        if table.body.native.is_some() {
            let mut values: Vec<_> =
                table.blank_native.iter().map(|(id, blank)| (*id, preset(*id).unwrap_or(blank).clone())).collect();
            for (name, value) in params.iter() {
                let id = self.registry.parameter(ty, name)?;
                if let Storage::Native(index) = self.registry.placed(id).storage {
                    values[index as usize].1 = self.admit_parameter(id, value)?;
                }
            }
            self.push_struct(ty, &values)?;
        }
        if self.tables[ty.0 as usize].handles.is_empty()
            && let Err(place) = self.used_types.binary_search_by_key(&ty.0, |used| used.0)
        {
            self.used_types.insert(place, ty);
        }
        let table = &mut self.tables[ty.0 as usize];
        let (row, object) = (table.handles.len(), self.directory.add(number, ty, table.handles.len()));
        table.push(object.bits(), random);
        self.unborn.push(object);
        Ok((object, row))
    }

    fn push_struct(&mut self, ty: TypeId, values: &[(FieldId, Datum)]) -> Result<(), Fault> {
        let field = |index: usize| (self.registry.placed(values[index].0), &values[index].1);
        let Some(store) = &mut self.tables[ty.0 as usize].body.native else { return Ok(()) };
        let built = store.push(&|index| field(index).1.to_value(field(index).0.field.ty()));
        built.map_err(field).map_err(|(placed, datum)| unfit(placed, datum))
    }

    fn fill_row(
        &mut self,
        ty: TypeId,
        object: Handle,
        row: usize,
        params: &Params,
        presets: &[(FieldId, Datum)],
    ) -> Result<(), Fault> {
        let mut texts = [None, None];
        for (id, datum) in presets {
            self.fill_field(ty, row, *id, datum.clone(), &mut texts)?;
        }
        for (name, value) in params.iter() {
            let id = self.registry.parameter(ty, name)?;
            self.fill_field(ty, row, id, self.admit_parameter(id, value)?, &mut texts)?;
        }
        let [name, uuid] = texts.each_ref().map(|text| text.as_ref().map(Datum::text));
        self.give_identity(object, name, uuid)
    }

    /// Leaves the name and the UUID in `texts`, since those are settled last.
    #[inline(always)]
    fn fill_field(
        &mut self,
        ty: TypeId,
        row: usize,
        id: FieldId,
        datum: Datum,
        texts: &mut [Option<Datum>; 2],
    ) -> Result<(), Fault> {
        let placed = self.registry.placed(id);
        placed.field.check(&datum)?;
        match placed.storage {
            Storage::Native(_) => {}
            Storage::Identity(identity) => texts[usize::from(identity != Identity::Name)] = Some(datum),
            _ => self.tables[ty.0 as usize].body.write(placed, row, datum)?,
        }
        Ok(())
    }

    #[inline(always)]
    fn admit_parameter(&self, id: FieldId, value: &Value) -> Result<Datum, Fault> {
        let field = &self.registry.placed(id).field;
        match (value, field.ty()) {
            // The commonest, without a call.
            (Value::Int(number), Type::Int) => Ok(Datum::Word(*number as u64)),
            (Value::String(text), Type::String) => Ok(Datum::Text(text.clone())),
            _ => self.admit(value, field.ty()).map_err(|fault| fault.within(format_args!("`{}`", field.name()))),
        }
    }

    /// Lets queries find an allocated object, and runs its native `init`. If that fails the caller destroys it.
    pub fn join(&mut self, object: Handle, params: &Params, presets: &[(FieldId, Datum)]) -> Result<(), Fault> {
        self.unborn.retain(|&unborn| unborn != object);
        let Some((table, _)) = self.row_mut(object) else { return Ok(()) };
        table.space.note_move(object);
        let is_native = table.body.native.is_some();
        self.enter_indexes(object);
        if is_native { self.initialise(object, params, presets) } else { Ok(()) }
    }

    fn initialise(&mut self, object: Handle, params: &Params, presets: &[(FieldId, Datum)]) -> Result<(), Fault> {
        let (registry, earlier) = (self.registry.clone(), self.requests.len());
        let schema = registry.schema(self.living_type(object, "init")?);
        let is_given = |field: FieldId| {
            params.iter().any(|(name, _)| schema.visible.get(name) == Some(&field))
                || presets.iter().any(|(preset, _)| *preset == field)
                || schema.given.contains(&field)
        };
        let initialised = self.run_hook(object, |hooks, context| (hooks.init)(&mut context.knowing(&is_given)));
        self.requests.range_mut(earlier..).for_each(|request| request.is_from_init = true);
        initialised.unwrap_or(Ok(())).map_err(|fault| {
            self.unborn.push(object);
            self.concerning(object, &fault)
        })
    }

    /// Removes an object, and says whether there was one.
    pub fn destroy(&mut self, object: Handle) -> bool {
        let Some(entry) = self.directory.living(object) else { return false };
        let (ty, row) = (entry.ty, entry.row);
        if self.tables[ty.0 as usize].body.native.is_some() && !self.unborn.contains(&object) {
            self.run_hook(object, |hooks, mut context| (hooks.destroyed)(&mut context));
        }
        self.release_identity(object);
        self.leave_indexes(object);
        self.unborn.retain(|&unborn| unborn != object);
        self.directory.remove(object);
        let table = &mut self.tables[ty.0 as usize];
        table.swap_remove(row as usize);
        if let Some(&moved) = table.handles.get(row as usize) {
            self.directory.entry_mut(Handle::from_bits(moved)).row = row;
        }
        true
    }
}
