//! What a PDU does to the world.

use sdl::{Context, Fault, Handle, Vec3, View, params};

use super::earth::Frame;
use super::pdu::{Notice, decode};
use super::{Heard, Link};
use crate::database::Database;
use crate::entity::{DAMAGES, Entity};
use crate::hierarchy::FORCES;
use crate::system::Forces;

/// About 100 MB of them, which is all that a stranger on the network can make a run hold.
const MOST_REMOTE_ENTITIES: usize = 50_000;

/// Takes in one PDU. The caller carries out what it asks for before the next.
pub fn receive(context: &mut Context, pdu: &[u8]) -> Result<(), Fault> {
    let world = context.world();
    let own = [world.setting::<u32>("site")? as u16, world.setting::<u32>("application")? as u16];
    let left_out = match decode(pdu, &Frame::at(world.setting("origin")?)) {
        None => "skipped packets",
        Some((exercise, _)) if u32::from(exercise) != world.setting::<u32>("exercise")? => "packets of other exercises",
        Some((_, notice)) if notice.address.id[..2] == own => "packets with our own site and application",
        Some((_, notice)) => return context.with_system(|forces: &mut Forces, context| forces.take(context, notice)),
    };
    context.announce(left_out, &[]);
    Ok(())
}

impl Link {
    /// For the `init` that follows a request to the factory.
    pub fn take_arrival(&mut self, entity: &Entity, time: f64) -> Option<Notice> {
        // The factory may have refused that request, and this be a later one.
        self.arrival
            .take()
            .filter(|(notice, asked)| entity.remote && entity.marking == notice.marking && *asked == time)
            .map(|(notice, _)| notice)
    }
}

impl Forces {
    fn take(&mut self, context: &mut Context, notice: Notice) -> Result<(), Fault> {
        match self.link.remote.get(&notice.address).copied() {
            Some(known) if notice.is_deactivated => context.destroy(known),
            Some(known) => return self.update(context, known, notice),
            None if notice.is_deactivated => {}
            None if self.link.remote.len() >= MOST_REMOTE_ENTITIES => {
                context.announce("packets over the limit of remote entities", &[])
            }
            None => return self.ask_for(context, notice),
        }
        Ok(())
    }

    fn ask_for(&mut self, context: &mut Context, notice: Notice) -> Result<(), Fault> {
        let (world, id) = (context.world(), id_of(&notice));
        let entry =
            world.catalog::<Database>().ok_or("there is no parameter database")?.best_match(notice.ty)?.name.clone();
        let longer = |name: &String| Some(format!("{name} {id}").trim_start().to_owned());
        let name = std::iter::successors(Some(notice.marking.clone()), longer)
            .find(|name| !name.is_empty() && world.find(name).is_none());
        let params = params![
            name = name.unwrap_or_default(),
            object_type = notice.ty.to_string(),
            remote = true,
            marking = notice.marking.as_str(),
            force = FORCES[notice.force],
            position = notice.report.state.position,
            heading = notice.report.state.heading,
        ];
        self.link.arrival = Some((notice, world.time()));
        context.create(&entry, params)
    }

    /// The last part of a heard entity's `init`.
    pub fn adopt(&mut self, context: &mut Context, handle: Handle, entity: &mut Entity, notice: Notice) {
        context.set_id(&id_of(&notice));
        self.link.remote.insert(notice.address, handle);
        hear(entity, &notice, heard(&notice, &context.world()));
    }

    fn update(&mut self, context: &mut Context, handle: Handle, notice: Notice) -> Result<(), Fault> {
        let (heard, force) = (heard(&notice, &context.world()), FORCES[notice.force]);
        self.crossings.note_jump(handle, notice.report.state.position, &context.world());
        let Some(entity) = context.object_mut::<Entity>(handle) else { return Ok(()) };
        hear(entity, &notice, heard);
        if entity.marking != notice.marking {
            entity.marking = notice.marking;
            entity.index_marking(self, handle);
        }
        if entity.force != force {
            entity.force = force.into();
            entity.change_place(self, handle);
        }
        context.place(handle, notice.report.state.position, notice.report.state.heading)
    }
}

fn heard(notice: &Notice, world: &View) -> Heard {
    // The standard lets those that need no dead reckoning send their heartbeats less often.
    let setting = match notice.report.state.velocity {
        _ if notice.address.is_unit => "unit_timeout",
        Vec3::ZERO if notice.report.acceleration == Vec3::ZERO => "stationary_timeout",
        _ => "moving_timeout",
    };
    let timeout = world.setting(setting).unwrap_or(f64::INFINITY);
    Heard { address: notice.address, report: notice.report, time: world.time(), timeout }
}

fn hear(entity: &mut Entity, notice: &Notice, heard: Heard) {
    entity.stepped_to = notice.report.state.position;
    entity.set_state(notice.report.state);
    (entity.damage, entity.is_wreck) = (DAMAGES[notice.damage].into(), notice.damage == 3);
    entity.heard = Some(Box::new(heard));
}

fn id_of(notice: &Notice) -> String {
    notice.address.id.map(|part| part.to_string()).join(":")
}
