//! The packets that are due for the local entities.

use sdl::{Context, Fault, Handle};

use super::Link;
use super::earth::Frame;
use super::pdu::{Address, MOST_LISTED_MEMBERS, Notice, encode};
use crate::entity::{DAMAGES, Entity};
use crate::subcomponent::{Report, State};
use crate::system::Forces;

/// Those above have special meanings.
const HIGHEST_NUMBER: u16 = 65_533;

/// One PDU each. Nothing that a script can see depends on whether this is called.
pub fn publish(context: &mut Context) -> Result<Vec<Vec<u8>>, Fault> {
    let world = context.world();
    if world.setting::<String>("protocol")? == "hla" {
        return Err("this scenario's `protocol` is \"hla\", so it sends no DIS".into());
    }
    let (frame, exercise, time) =
        (Frame::at(world.setting("origin")?), world.setting::<u32>("exercise")? as u8, world.time());
    let [site, application] = [world.setting::<u32>("site")? as u16, world.setting::<u32>("application")? as u16];
    let mut local: Vec<_> = world
        .objects::<Entity>()
        .filter(|(_, entity)| !entity.remote)
        .map(|(handle, entity)| (handle, entity.ty.is_unit()))
        .collect();
    local.sort();
    let mut notices = context.with_system(|Forces { link, hierarchy, .. }, context| {
        local.iter().try_for_each(|&(handle, _)| link.give_number(handle))?;
        let mut notices = std::mem::take(&mut link.farewells);
        for &(handle, _) in &local {
            let (position, heading) = (context.world().position(handle)?, context.world().heading(handle)?);
            let Some(entity) = context.object_mut::<Entity>(handle) else { continue };
            let (state, is_changed) =
                (State { position, heading, velocity: entity.velocity }, std::mem::take(&mut entity.is_changed));
            if entity.parts.as_mut().is_some_and(|parts| parts.net.publishes(&state, time, is_changed)) {
                link.numbers[&handle].1 = true;
                let members = hierarchy.get(handle)?.subordinates.handles().filter_map(|member| {
                    let (_, is_unit) = local[local.binary_search_by_key(&member, |&(handle, _)| handle).ok()?];
                    Some(Address { is_unit, id: [site, application, link.numbers[&member].0] })
                });
                let members = members.take(MOST_LISTED_MEMBERS).collect();
                notices.push(Notice { members, ..notice(entity, link.numbers[&handle].0, state) });
            }
        }
        Ok(notices)
    })?;
    notices.iter_mut().for_each(|notice| notice.address.id[..2].copy_from_slice(&[site, application]));
    notices.iter().map(|notice| encode(notice, &frame, exercise, time)).collect()
}

impl Link {
    /// Its own if that fits. They are given in id order, so no later entity needs one that stands in for another.
    fn give_number(&mut self, entity: Handle) -> Result<(), Fault> {
        if self.numbers.contains_key(&entity) {
            return Ok(());
        }
        if self.numbers.len() == usize::from(HIGHEST_NUMBER) {
            return Err(format!("DIS has numbers for {HIGHEST_NUMBER} local entities, and there are more").into());
        }
        let mut number = u16::try_from(entity.number()).unwrap_or(u16::MAX);
        while number > HIGHEST_NUMBER || !self.numbers_in_use.insert(number) {
            self.stand_in = self.stand_in % HIGHEST_NUMBER + 1;
            number = self.stand_in;
        }
        self.numbers.insert(entity, (number, false));
        Ok(())
    }

    pub fn part_with(&mut self, handle: Handle, entity: &Entity) {
        entity.heard.iter().for_each(|heard| _ = self.remote.swap_remove(&heard.address));
        let Some((number, is_published)) = self.numbers.swap_remove(&handle) else { return };
        self.numbers_in_use.swap_remove(&number);
        // An Aggregate State has no way to say it, so a unit just falls silent.
        if is_published && !entity.ty.is_unit() {
            self.farewells.push(Notice { is_deactivated: true, ..notice(entity, number, entity.state()) });
        }
    }
}

/// Without its site and application.
fn notice(entity: &Entity, number: u16, state: State) -> Notice {
    Notice {
        address: Address { is_unit: entity.ty.is_unit(), id: [0, 0, number] },
        ty: entity.ty,
        force: entity.force_number(),
        marking: entity.marking.clone(),
        damage: DAMAGES.iter().position(|&damage| damage == entity.damage).unwrap_or(0),
        report: Report { state, ..Report::default() },
        formation: match entity.formation.as_str() {
            "wedge" => 3,
            "line" => 4,
            _ => 5,
        },
        ..Notice::default()
    }
}
