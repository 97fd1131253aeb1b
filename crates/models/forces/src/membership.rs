//! Keeps the hierarchy and the indexes in step with an entity that joins, changes or leaves.
//!
//! The entity is passed beside its handle, because the context does not find it while its own hook runs.

use std::sync::Arc;

use sdl::{Context, Fault, Handle};

use crate::entity::Entity;
use crate::entry::Entry;
use crate::hierarchy::{Member, Roster};
use crate::system::Forces;

impl Forces {
    pub fn add_entity(&mut self, handle: Handle, entity: &mut Entity, entry: Arc<Entry>) {
        self.index_marking(handle, entity);
        self.by_type.insert(entity.ty, handle);
        let force = entity.force_number();
        *self.created[force].entry(entry.short_name.clone()).or_default() += 1;
        let member = Member {
            entry,
            is_remote: entity.remote,
            superior: entity.superior,
            force,
            number: entity.echelon_number,
            subordinates: Roster::default(),
        };
        self.join(handle, entity, member);
    }

    pub fn remove_entity(&mut self, handle: Handle, entity: &Entity, context: &mut Context) -> Result<(), Fault> {
        self.by_marking.remove(&entity.indexed_marking, handle);
        self.by_type.remove(&entity.ty, handle);
        self.followers.swap_remove(&handle);
        self.crossings.remove_entity(handle);
        for subordinate in self.hierarchy.subordinates(handle)? {
            self.promote(subordinate, entity.superior, context)?;
        }
        self.hierarchy.leave(handle);
        self.recentre(context, entity.superior)
    }

    /// Moves an entity up from under a superior that is leaving. It takes the number after the highest there.
    fn promote(&mut self, handle: Handle, superior: Option<Handle>, context: &mut Context) -> Result<(), Fault> {
        let position = context.world().position(handle)?;
        let Some(member) = self.hierarchy.leave(handle) else { return Ok(()) };
        let number = self.hierarchy.join(handle, Member { superior, number: 0, ..member });
        if let Some(entity) = context.object_mut::<Entity>(handle) {
            entity.superior = superior;
            entity.echelon_number = number;
            let adds_to_centroid = entity.adds_to_centroid(&self.hierarchy.get(handle)?.subordinates);
            self.hierarchy.set_position(handle, adds_to_centroid.then_some(position));
        }
        Ok(())
    }

    /// Follows a change of an entity's `superior` or `force`, and gives the superior that it had.
    pub fn reassign(&mut self, handle: Handle, entity: &mut Entity) -> Option<Handle> {
        let member = self.hierarchy.leave(handle)?;
        let former_superior = member.superior;
        let force = entity.force_number();
        let keeps_its_place =
            former_superior == entity.superior && (former_superior.is_some() || member.force == force);
        let number = if keeps_its_place { member.number } else { 0 };
        self.join(handle, entity, Member { superior: entity.superior, force, number, ..member });
        former_superior
    }

    fn join(&mut self, handle: Handle, entity: &mut Entity, member: Member) {
        if let Some(superior) = member.superior
            && self.hierarchy.get(superior).is_ok_and(|superior| superior.subordinates.is_empty())
        {
            self.newly_formed.insert(superior);
        }
        entity.echelon_number = self.hierarchy.join(handle, member);
    }

    /// Follows a change of an entity's `marking`.
    pub fn index_marking(&mut self, handle: Handle, entity: &mut Entity) {
        self.by_marking.remove(&entity.indexed_marking, handle);
        self.by_marking.insert(entity.marking.clone(), handle);
        entity.indexed_marking.clone_from(&entity.marking);
    }

    /// Follows a change of an entity's position or damage, which moves the units above it.
    pub fn update_centroids(&mut self, handle: Handle, entity: &Entity, context: &mut Context) -> Result<(), Fault> {
        let position = context.world().position(handle)?;
        let adds_to_centroid = entity.adds_to_centroid(&self.hierarchy.get(handle)?.subordinates);
        self.hierarchy.set_position(handle, adds_to_centroid.then_some(position));
        self.recentre(context, entity.superior)
    }
}
