//! An entity's construction and its end.

use sdl::{Context, Data, Fault, Handle};

use crate::database::Database;
use crate::entity::Entity;
use crate::entity_type::Pattern;
use crate::entry::Entry;
use crate::enumerations::{DESTROYED, FORCES};
use crate::network::LastHeard;
use crate::pdu::{EntityUpdate, Exercise};
use crate::subcomponent::{State, Subcomponents};
use crate::system::Forces;

/// The highest echelon number that a script may give. It leaves room for the entities that are numbered after it.
const MAX_GIVEN_NUMBER: u64 = 1 << 53;

/// Completes an entity that the factory has allocated.
pub fn create(entity: &mut Entity, handle: Handle, forces: &mut Forces, context: &mut Context) -> Result<(), Fault> {
    let arrival = forces.network.take_arrival(entity.remote, &entity.marking, context.world().time());

    // All that can fail comes first, so that an error leaves nothing in the system.
    entity.ty = Pattern::parse(&entity.object_type)?.concrete();
    entity.object_type = entity.ty.to_string();
    let entry = Database::of(&context.world())?.best_match(entity.ty)?.clone();
    forces.hierarchy.check_superior(handle, entity.superior, &context.world())?;
    let given_number = entity.echelon_number;
    if given_number > MAX_GIVEN_NUMBER {
        return Err(format!("`echelon_number` is at most {MAX_GIVEN_NUMBER}").into());
    }
    take_parameters(entity, handle, &entry, context);
    if let Some(superior) = entity.superior
        && !context.is_given("force")
    {
        entity.force = FORCES[forces.hierarchy.get(superior)?.force].into();
    }
    // A marking from the network is kept as it is, whatever its length.
    if arrival.is_none() {
        let is_taken = |marking: &str| forces.by_marking.get(marking).next().is_some();
        entity.marking_kind().init(&mut entity.marking, context, is_taken)?;
    }
    let subcomponents = context.world().catalog::<Subcomponents>().ok_or("there are no subcomponents")?;
    entity.parts = Some(subcomponents.assemble(&entry, entity.remote)?);
    entity.is_wreck = entity.damage == DESTROYED;
    take_pose(entity, handle, context)?;
    // A unit's box only marks the centroid of its members.
    if entity.ty.is_unit() && !context.is_given("solid") {
        context.set(handle, "solid", false)?;
    }

    forces.add_entity(handle, entity, entry);
    if given_number != 0 && given_number != entity.echelon_number {
        let message = format!("the echelon number {given_number} is taken, so it gets {}", entity.echelon_number);
        context.warn(message.into());
    }
    if let Some(update) = arrival {
        context.set_id(&update.address.to_string());
        forces.network.remote_entities.insert(update.address, handle);
        entity.apply_update(&update, LastHeard::new(&update, &context.world()));
        forces.place_remote(handle, update.address, entity, &context.world());
        forces.take_members(update.address, &update.members, context);
    } else if !entity.remote {
        forces.network.add_local(handle);
    }
    forces.update_centroids(handle, entity, context)
}

/// The entity's script type has the values of one entry as its defaults, but its object type may have picked another.
fn take_parameters(entity: &mut Entity, handle: Handle, entry: &Entry, context: &mut Context) {
    for (name, value) in &entry.parameters {
        if context.is_given(name) {
            continue;
        }
        // The database has already held each of these values to the type of its field.
        let number = || value.as_f64().unwrap_or_default();
        let text = || String::from_value(value.clone()).unwrap_or_default();
        match name.as_str() {
            "max_speed" => entity.max_speed = number(),
            "acceleration" => entity.acceleration = number(),
            "turn_rate" => entity.turn_rate = number(),
            "spacing" => entity.spacing = number(),
            "formation" => entity.formation = text(),
            "force" => entity.force = text(),
            "damage" => entity.damage = text(),
            // This fails if the type has no such field, and the parameter is then only for the subcomponents.
            _ => _ = context.set(handle, name, value.clone()),
        }
    }
}

/// Gives the entity's state the position and the heading that its object has in the world.
pub fn take_pose(entity: &mut Entity, handle: Handle, context: &Context) -> Result<(), Fault> {
    let position = context.world().position(handle)?;
    let heading = context.world().heading(handle)?;
    entity.move_to_state(State { position, heading, velocity: entity.velocity });
    Ok(())
}

pub fn destroy(entity: &Entity, handle: Handle, forces: &mut Forces, context: &mut Context) -> Result<(), Fault> {
    if let Some(heard) = &entity.last_heard {
        forces.network.remote_entities.swap_remove(&heard.address);
        forces.take_members(heard.address, &[], context);
    }
    // An Aggregate State PDU has no way to say that a unit is gone, so a unit just falls silent.
    if let Some(local) = forces.network.remove_local(handle)
        && local.is_published
        && !entity.ty.is_unit()
    {
        let address = Exercise::of(&context.world())?.local_address(local.number, false);
        let update = entity.to_update(address, entity.state());
        forces.network.deactivations.push(EntityUpdate { is_deactivated: true, ..update });
    }
    forces.remove_entity(handle, entity, context)
}
