//! What entities share: the hierarchy, the indexes, the phase lines and the network.

use sdl::{Context, Fault, Handle, System, Vec3, View};

use crate::control_markings::ControlMarkings;
use crate::crossings::Crossings;
use crate::entity::Entity;
use crate::entity_type::Pattern;
use crate::enumerations::FORCES;
use crate::hierarchy::Hierarchy;
use crate::index::Index;
use crate::network::Network;
use crate::subcomponent::State;
use crate::{Map, Set, following, formation};

#[derive(Clone, Default)]
pub struct Forces {
    pub hierarchy: Hierarchy,
    pub by_marking: Index<String>,
    pub control_markings: ControlMarkings,
    pub by_type: Index<Pattern>,
    /// How many entities have been created, by the number of their force and then by their short name.
    pub created: [Map<String, u64>; FORCES.len()],
    /// The entities that may be following another object.
    pub followers: Set<Handle>,
    pub crossings: Crossings,
    /// The units that have got their first member in this instant. Their jumps to a centroid cross no phase line.
    pub newly_formed: Set<Handle>,
    pub network: Network,
}

impl System for Forces {
    const NAME: &'static str = "forces";

    fn before_step(&mut self, context: &mut Context) -> Result<(), Fault> {
        self.newly_formed.clear();
        self.followers.retain(|&follower| following::observe_target(context, follower));
        for &unit in self.hierarchy.superiors().iter() {
            formation::assign_stations(context, unit, self.hierarchy.get(unit)?.subordinates.handles());
        }
        Ok(())
    }

    fn after_step(&mut self, context: &mut Context) -> Result<(), Fault> {
        self.recentre_all(context)?;
        if self.crossings.has_lines() {
            for (handle, entity) in context.world().objects::<Entity>() {
                self.crossings.note_move(handle, entity.last_step());
            }
        }
        Ok(())
    }
}

impl Forces {
    pub fn of<'a>(world: &View<'a>) -> Result<&'a Self, Fault> {
        world.system().ok_or_else(|| "no entity has joined the world yet".into())
    }

    /// After a step, brings each unit to its members' centroid and mean velocity, from the lowest level upwards.
    fn recentre_all(&mut self, context: &mut Context) -> Result<(), Fault> {
        let mut wiped_out = Set::default();
        for &unit in self.hierarchy.superiors().iter().rev() {
            let world = context.world();
            let mut velocity_sum = Vec3::ZERO;
            let mut count = 0.0;
            self.hierarchy.set_positions(unit, |member| {
                let entity = world.object::<Entity>(member)?;
                if entity.is_wreck || wiped_out.contains(&member) {
                    return None;
                }
                velocity_sum = velocity_sum + entity.velocity;
                count += 1.0;
                world.position(member).ok()
            });
            if !world.object::<Entity>(unit).is_some_and(Entity::is_active_unit) {
                continue;
            }
            if let Some(centroid) = self.hierarchy.get(unit)?.subordinates.centroid() {
                move_unit(context, unit, centroid, velocity_sum / count)?;
            } else {
                wiped_out.insert(unit);
            }
        }
        Ok(())
    }

    /// After a change at an instant, brings a unit and all those above it to their members' centroids.
    pub fn recentre(&mut self, context: &mut Context, mut next: Option<Handle>) -> Result<(), Fault> {
        while let Some(unit) = next {
            let member = self.hierarchy.get(unit)?;
            next = member.superior;
            let centroid = member.subordinates.centroid();
            let position = centroid.unwrap_or(context.world().position(unit)?);

            let Some(entity) = context.object_mut::<Entity>(unit) else { break };
            if member.subordinates.is_empty() {
                // With no members left, it moves as an individual does.
                entity.formation_move = None;
                entity.is_stranded = false;
            }
            if !entity.is_active_unit() {
                break;
            }
            if member.subordinates.is_wiped_out() {
                entity.halt();
            }
            if !self.newly_formed.contains(&unit)
                && let Some(jump) = entity.jump_to(position)
            {
                self.crossings.note_move(unit, jump);
            }
            let adds_to_centroid = entity.adds_to_centroid(&member.subordinates);
            let velocity = entity.velocity;
            move_unit(context, unit, position, velocity)?;
            self.hierarchy.set_position(unit, adds_to_centroid.then_some(position));
        }
        Ok(())
    }
}

fn move_unit(context: &mut Context, unit: Handle, position: Vec3, velocity: Vec3) -> Result<(), Fault> {
    let heading = context.world().heading(unit)?;
    if let Some(entity) = context.object_mut::<Entity>(unit) {
        entity.move_to_state(State { position, heading, velocity });
    }
    context.place(unit, position, heading)
}
