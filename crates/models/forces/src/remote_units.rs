//! The hierarchy of remote entities, from the members that Aggregate State PDUs list.
//!
//! The lists are kept by address, so a unit and its members may be heard in any order.

use sdl::{Context, Handle, View};

use crate::entity::Entity;
use crate::hierarchy::Member;
use crate::pdu::Address;
use crate::system::Forces;
use crate::{Map, Set};

/// Over all remote units. It lets each of the most remote entities be listed at four levels.
const MAX_LISTINGS: usize = 200_000;

/// More units than an army has levels. It bounds the cost of choosing a member's superior.
const MAX_UNITS_OF_A_MEMBER: usize = 16;

#[derive(Clone, Default)]
pub struct MemberLists {
    by_unit: Map<Address, Set<Address>>,
    /// The units that list each member, in the order in which they began to.
    by_member: Map<Address, Vec<Address>>,
    count: usize,
}

impl MemberLists {
    /// Replaces a unit's list with as much of `members` as the limits allow, and gives those that it has dropped.
    fn replace(&mut self, unit: Address, members: &Set<Address>) -> Vec<Address> {
        let former = self.by_unit.swap_remove(&unit).unwrap_or_default();
        let dropped: Vec<_> = former.difference(members).copied().collect();
        for member in &dropped {
            self.by_member[member].retain(|&other| other != unit);
            if self.by_member[member].is_empty() {
                self.by_member.swap_remove(member);
            }
            self.count -= 1;
        }
        let mut kept = Set::default();
        for &member in members {
            if former.contains(&member) || self.add_listing(unit, member) {
                kept.insert(member);
            }
        }
        if !kept.is_empty() {
            self.by_unit.insert(unit, kept);
        }
        dropped
    }

    /// Says whether there was room.
    fn add_listing(&mut self, unit: Address, member: Address) -> bool {
        if self.count == MAX_LISTINGS || self.units_of(member).len() == MAX_UNITS_OF_A_MEMBER {
            return false;
        }
        self.by_member.entry(member).or_default().push(unit);
        self.count += 1;
        true
    }

    fn units_of(&self, member: Address) -> &[Address] {
        self.by_member.get(&member).map_or(&[], Vec::as_slice)
    }
}

impl Forces {
    /// Takes a remote unit's latest list of members, and moves each whose place that changes.
    pub fn take_members(&mut self, unit: Address, members: &[Address], context: &mut Context) {
        let members: Set<_> = members.iter().copied().collect();
        let lists = &mut self.network.member_lists;
        let dropped = lists.replace(unit, &members);
        if lists.by_unit.get(&unit).map_or(0, Set::len) < members.len() {
            context.announce("packets over the limit of listed members", &[]);
        }
        // The unit itself is tried too, because a member that has left may have kept it from its place by a cycle.
        for address in dropped.into_iter().chain([unit]).chain(members) {
            if let Some(&handle) = self.network.remote_entities.get(&address) {
                // This fails only for the unit while its own hook runs, which places it or removes it.
                _ = context.with_object(handle, |entity, context| {
                    self.place_remote(handle, address, entity, &context.world());
                    Ok(())
                });
            }
        }
    }

    /// Puts a remote entity under the unit that lists it, or else directly under its force.
    pub fn place_remote(&mut self, handle: Handle, address: Address, entity: &mut Entity, world: &View) {
        let lists = &self.network.member_lists;
        let mut units: Vec<_> = (lists.units_of(address).iter())
            .filter_map(|unit| Some((*self.network.remote_entities.get(unit)?, unit)))
            .collect();
        // A company may list the tanks of its platoons too, so the lowest unit is tried first, and then the latest.
        units.sort_by_cached_key(|&(unit, _)| self.level_of(unit));
        let chosen = units.into_iter().rev().find(|&(unit, _)| {
            entity.superior == Some(unit) || self.hierarchy.check_superior(handle, Some(unit), world).is_ok()
        });
        let superior = chosen.map(|(unit, _)| unit);
        if superior == entity.superior {
            return;
        }
        // It asks for its place in the list as its number, so that the order of arrival does not show.
        let index = chosen.and_then(|(_, unit)| lists.by_unit[unit].get_index_of(&address));
        let number = index.map_or(0, |index| index as u64 + 1);
        let Some(member) = self.hierarchy.leave(handle) else { return };
        entity.superior = superior;
        entity.echelon_number = self.hierarchy.join(handle, Member { superior, number, ..member });
    }

    fn level_of(&self, entity: Handle) -> usize {
        std::iter::successors(Some(entity), |&other| self.hierarchy.get(other).ok()?.superior).count()
    }
}
