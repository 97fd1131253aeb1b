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
    /// The units that have got their first member in this instant. They are only being put in their places.
    pub newly_formed: Set<Handle>,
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
        self.newly_formed.clear();
        self.followers.retain(|&follower| Entity::sight(context, follower));
        for &unit in &*self.superiors.get_or_insert_with(|| self.hierarchy.superiors()) {
            formation::muster(context, unit, self.hierarchy.get(unit)?.subordinates.handles());
        }
        Ok(())
    }

    fn after_step(&mut self, context: &mut Context) -> Result<(), Fault> {
        let mut wiped_out = Set::default();
        for &unit in self.superiors.get_or_insert_with(|| self.hierarchy.superiors()).iter().rev() {
            let world = context.world();
            let mut velocities = Vec3::ZERO;
            let mut count = 0.0;
            self.hierarchy.recount(unit, |member| {
                let entity =
                    world.object::<Entity>(member).filter(|entity| !entity.is_wreck && !wiped_out.contains(&member))?;
                velocities = velocities + entity.velocity;
                count += 1.0;
                world.position(member).ok()
            });
            match self.hierarchy.get(unit)?.subordinates.centroid() {
                Some(centroid) => _ = centre(context, unit, centroid, Some(velocities / count))?,
                None if world.object::<Entity>(unit).is_some_and(Entity::leads) => _ = wiped_out.insert(unit),
                None => {}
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
            let world = context.world();
            let Some(entity) = world.object::<Entity>(current).filter(|entity| entity.leads()) else { break };
            let counts = entity.counts(member);
            let position = centroid.unwrap_or(world.position(current)?);
            if !self.newly_formed.contains(&current) {
                self.crossings.note_jump(current, position, &world);
            }
            centre(context, current, position, None)?;
            self.hierarchy.count(current, counts.then_some(position));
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
