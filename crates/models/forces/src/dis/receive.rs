//! What a PDU does to the world.

use sdl::{Context, Fault, Handle, View, params};

use crate::database::Database;
use crate::entity::Entity;
use crate::enumerations::FORCES;
use crate::network::LastHeard;
use crate::pdu::{Address, Decoded, DecodedShot, EntityUpdate, Exercise, decode, decode_shot};
use crate::shots::{Shot, Shots};
use crate::system::Forces;

/// These take about 100 MB, which is all that a stranger on the network can make a run hold.
const MAX_REMOTE_ENTITIES: usize = 50_000;

/// Takes in one PDU. The caller must carry out the requests that this queues before it passes the next.
pub fn receive(context: &mut Context, pdu: &[u8]) -> Result<(), Fault> {
    let exercise = Exercise::of(&context.world())?;
    if let Some(Decoded { exercise_id, update }) = decode(pdu, &exercise.frame) {
        if is_for_us(exercise_id, update.address, &exercise, context) {
            context.with_system(|forces, context| take_update(update, forces, context))?;
        }
    } else if let Some(decoded) = decode_shot(pdu, &exercise.frame) {
        if is_for_us(decoded.exercise_id, decoded.report.event, &exercise, context) {
            take_shot(decoded, &exercise, context)?;
        }
    } else {
        context.announce("skipped packets", &[]);
    }
    Ok(())
}

/// Counts the packet if it is not.
fn is_for_us(exercise_id: u8, sender: Address, exercise: &Exercise, context: &mut Context) -> bool {
    if exercise_id != exercise.id {
        context.announce("packets of other exercises", &[]);
        false
    } else if exercise.is_local(sender) {
        context.announce("packets with our own site and application", &[]);
        false
    } else {
        true
    }
}

fn take_shot(decoded: DecodedShot, exercise: &Exercise, context: &mut Context) -> Result<(), Fault> {
    let DecodedShot { report, fixed_part, .. } = decoded;
    let network = &context.system::<Forces>()?.network;
    let shooter = network.find(report.shooter, exercise);
    let target = network.find(report.target, exercise);
    context.with_system(|shots: &mut Shots, context| {
        shots.receive(Shot { report, shooter, target }, fixed_part, context);
        Ok(())
    })
}

fn take_update(update: EntityUpdate, forces: &mut Forces, context: &mut Context) -> Result<(), Fault> {
    let remote_entities = &forces.network.remote_entities;
    match remote_entities.get(&update.address).copied() {
        Some(known) if update.is_deactivated => context.destroy(known),
        Some(known) if context.world().object::<Entity>(known).is_some_and(|entity| entity.ty != update.ty) => {
            // The type picks the entry and the subcomponents, which an entity keeps for life.
            context.destroy(known);
            request_entity(update, Some(known), forces, context)?;
        }
        Some(known) => update_entity(known, update, forces, context)?,
        None if update.is_deactivated => {}
        None if remote_entities.len() >= MAX_REMOTE_ENTITIES => {
            context.announce("packets over the limit of remote entities", &[]);
        }
        None => request_entity(update, None, forces, context)?,
    }
    Ok(())
}

/// Asks the factory for a new remote entity, whose `init` then takes the rest of the update.
fn request_entity(
    update: EntityUpdate,
    replaced: Option<Handle>,
    forces: &mut Forces,
    context: &mut Context,
) -> Result<(), Fault> {
    let world = context.world();
    let type_name = Database::of(&world)?.best_match(update.ty)?.name.clone();
    let params = params![
        name = free_name(&update, replaced, &world),
        object_type = update.ty.to_string(),
        remote = true,
        marking = update.marking.as_str(),
        force = FORCES[update.force],
        position = update.report.state.position,
        heading = update.report.state.heading,
    ];
    forces.network.expect_arrival(update, world.time());
    context.create(&type_name, params)
}

/// The marking, with the id added for as long as the name is empty or taken. The entity that is replaced frees its own.
fn free_name(update: &EntityUpdate, replaced: Option<Handle>, world: &View) -> String {
    let mut name = update.marking.clone();
    while name.is_empty() || world.find(&name).is_some_and(|owner| Some(owner) != replaced) {
        name = format!("{name} {}", update.address).trim_start().to_owned();
    }
    name
}

fn update_entity(
    handle: Handle,
    update: EntityUpdate,
    forces: &mut Forces,
    context: &mut Context,
) -> Result<(), Fault> {
    let heard = LastHeard::new(&update, &context.world());
    let state = update.report.state;
    let Some(entity) = context.object_mut::<Entity>(handle) else { return Ok(()) };
    if let Some(jump) = entity.jump_to(state.position) {
        forces.crossings.note_move(handle, jump);
    }
    entity.apply_update(&update, heard);
    if entity.marking != update.marking {
        entity.marking = update.marking;
        forces.index_marking(handle, entity);
    }
    if entity.force != FORCES[update.force] {
        entity.force = FORCES[update.force].into();
        forces.reassign(handle, entity);
    }
    if update.address.is_unit {
        forces.take_members(update.address, &update.members, context);
    }
    context.place(handle, state.position, state.heading)
}
