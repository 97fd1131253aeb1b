//! The one way into the world, and the way out.

use crate::engine::{Datum, FieldId, Identity, Storage, TypeId, World};
use crate::world::table::unfit;
use crate::{Fault, Handle, Params, Random};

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
        let mut values = std::mem::take(&mut self.scratch);
        values.extend_from_slice(presets);
        let allocated = self.directory.next_number().and_then(|number| {
            self.check_params(ty, params, &mut values)?;
            self.add_row(ty, number, &mut values, random)
        });
        values.clear();
        self.scratch = values;
        allocated
            .map_err(|fault| fault.within(format_args!("cannot create `{}`", self.registry.schema(ty).name.as_str())))
    }

    fn check_params(&self, ty: TypeId, params: &Params, values: &mut Vec<(FieldId, Datum)>) -> Result<(), Fault> {
        if self.directory.living >= self.max_objects {
            return Err(format!("the limit of {} live objects is reached", self.max_objects).into());
        }
        for (name, value) in params.iter() {
            let id = self.registry.parameter(ty, name)?;
            let datum = self.admit(value, self.registry.placed(id).field.ty());
            values.push((id, datum.map_err(|fault| fault.within(format_args!("`{name}`")))?));
        }
        values.iter().try_for_each(|(id, datum)| self.registry.placed(*id).field.check(datum))?;
        match self.tables[ty.0 as usize].required.iter().find(|&&id| given(values, id).is_none()) {
            Some(&id) => Err(format!("the parameter `{}` is required", self.registry.placed(id).field).into()),
            None => Ok(()),
        }
    }

    fn add_row(
        &mut self,
        ty: TypeId,
        number: u64,
        values: &mut Vec<(FieldId, Datum)>,
        random: Random,
    ) -> Result<Handle, Fault> {
        let table = &mut self.tables[ty.0 as usize];
        if let Some(store) = &mut table.body.native {
            let native_field = |index: usize| {
                let (id, blank) = &table.blank_native[index];
                (self.registry.placed(*id), given(values, *id).unwrap_or(blank))
            };
            let built = store.push(&|index| {
                let (placed, datum) = native_field(index);
                datum.to_value(placed.field.ty())
            });
            built.map_err(native_field).map_err(|(placed, datum)| unfit(placed, datum))?;
        }
        let row = table.handles.len();
        let object = self.directory.add(number, ty, row);
        table.push(object.bits(), random);
        self.unborn.push(object);

        let (mut name, mut uuid) = (None, None);
        for (id, datum) in values.drain(..) {
            let placed = self.registry.placed(id);
            match placed.storage {
                Storage::Native(_) => {}
                Storage::Identity(Identity::Name) => name = Some(datum),
                Storage::Identity(_) => uuid = Some(datum),
                _ => table.body.write(placed, row, datum)?,
            }
        }
        self.give_identity(object, name.as_ref().map(Datum::text), uuid.as_ref().map(Datum::text))
            .inspect_err(|_| _ = self.destroy(object))?;
        Ok(object)
    }

    /// Lets queries find an allocated object, and runs its native `init`. If that fails the caller destroys it.
    pub fn join(&mut self, object: Handle) -> Result<(), Fault> {
        self.unborn.retain(|&unborn| unborn != object);
        if let Some((table, _)) = self.row_mut(object) {
            table.space.note_move(object);
        }
        let earlier = self.requests.len();
        let initialised = self.run_hook(object, |hooks, context| (hooks.init)(context)).unwrap_or(Ok(()));
        self.requests.range_mut(earlier..).for_each(|request| request.is_from_init = true);
        initialised.map_err(|fault| self.concerning(object, &fault))
    }

    /// Removes an object, and says whether there was one.
    pub fn destroy(&mut self, object: Handle) -> bool {
        let Some(entry) = self.directory.living(object) else { return false };
        let (ty, row) = (entry.ty, entry.row);
        self.release_identity(object);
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

fn given(values: &[(FieldId, Datum)], field: FieldId) -> Option<&Datum> {
    values.iter().rev().find(|(id, _)| *id == field).map(|(_, datum)| datum)
}
