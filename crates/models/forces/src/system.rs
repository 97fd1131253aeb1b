//! What entities share: the hierarchy, the indexes, the phase lines and the network.

use std::collections::BTreeSet;
use std::hash::Hash;

use sdl::{Context, Fault, Handle, System, Vec3, View};

use crate::control::Crossings;
use crate::dis::Link;
use crate::entity::Entity;
use crate::entity_type::Pattern;
use crate::hierarchy::Hierarchy;
use crate::subcomponent::State;
use crate::{Map, Set, formation};

#[derive(Clone, Default)]
pub struct Forces {
    pub hierarchy: Hierarchy,
    /// What the hierarchy gave for its superiors, until it changes.
    pub superiors: Option<Vec<Handle>>,
    pub by_marking: Index<String>,
    pub by_type: Index<Pattern>,
    /// How many there have been, by short name and force.
    pub created: Map<(String, usize), u64>,
    /// All that may be following another object.
    pub followers: Set<Handle>,
    pub crossings: Crossings,
    pub link: Link,
}

#[derive(Clone, Default)]
pub struct Index<K>(pub Map<K, BTreeSet<Handle>>);

impl<K: Hash + Eq> Index<K> {
    pub fn insert(&mut self, key: K, entity: Handle) {
        self.0.entry(key).or_default().insert(entity);
    }

    pub fn remove(&mut self, key: &K, entity: Handle) {
        if self.0.get_mut(key).is_some_and(|entities| entities.remove(&entity) && entities.is_empty()) {
            self.0.swap_remove(key);
        }
    }
}

impl System for Forces {
    const NAME: &'static str = "forces";

    fn before_step(&mut self, context: &mut Context) -> Result<(), Fault> {
        self.followers.retain(|&follower| Entity::sight(context, follower));
        for &unit in &*self.superiors.get_or_insert_with(|| self.hierarchy.superiors()) {
            formation::muster(context, unit, self.hierarchy.get(unit)?.subordinates.handles());
        }
        Ok(())
    }

    fn after_step(&mut self, context: &mut Context) -> Result<(), Fault> {
        for &unit in self.superiors.get_or_insert_with(|| self.hierarchy.superiors()).iter().rev() {
            let (world, mut velocities, mut count) = (context.world(), Vec3::ZERO, 0.0);
            let (mut from, mut to) = (Vec3::ZERO, Vec3::ZERO);
            self.hierarchy.recount(unit, |member| {
                let entity = world.object::<Entity>(member).filter(|entity| !entity.is_wreck)?;
                (velocities, count) = (velocities + entity.velocity, count + 1.0);
                (from, to) = (from + entity.stepped_from, to + entity.stepped_to);
                world.position(member).ok()
            });
            if let Some(centroid) = self.hierarchy.get(unit)?.subordinates.centroid()
                && centre(context, unit, centroid, Some(velocities / count))?
                && let Some(entity) = context.object_mut::<Entity>(unit)
            {
                // Not the centroid's own stretch, which has its members' jumps in it.
                (entity.stepped_from, entity.stepped_to) = (from / count, to / count);
            }
        }
        self.crossings.note(&context.world());
        Ok(())
    }
}

impl Forces {
    pub fn of<'a>(world: &View<'a>) -> Result<&'a Self, Fault> {
        world.system().ok_or_else(|| "no entity has joined the world yet".into())
    }

    /// Brings a unit and all above it to their members' centroids, at an instant.
    pub fn recentre(&mut self, context: &mut Context, mut unit: Option<Handle>) -> Result<(), Fault> {
        while let Some(current) = unit {
            let member = self.hierarchy.get(current)?;
            unit = member.superior;
            let centroid = member.subordinates.centroid();
            match (member.subordinates.handles().next(), context.object_mut::<Entity>(current)) {
                (None, Some(entity)) => (entity.march, entity.is_stranded) = (None, false),
                (Some(_), Some(entity)) if centroid.is_none() && entity.leads() => entity.halt(),
                _ => {}
            }
            match centroid {
                Some(centroid) if centre(context, current, centroid, None)? => {
                    self.hierarchy.count(current, Some(centroid))
                }
                _ => break,
            }
        }
        Ok(())
    }
}

/// Puts a superior at its members' centroid if it is a local unit, and says whether it is.
fn centre(context: &mut Context, unit: Handle, position: Vec3, velocity: Option<Vec3>) -> Result<bool, Fault> {
    let heading = context.world().heading(unit)?;
    let Some(entity) = context.object_mut::<Entity>(unit).filter(|entity| entity.leads()) else { return Ok(false) };
    entity.set_state(State { position, heading, velocity: velocity.unwrap_or(entity.velocity) });
    entity.stepped_to = position;
    context.place(unit, position, heading).map(|()| true)
}
