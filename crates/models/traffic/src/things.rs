//! The solid boxes that are no road users. They tell nobody when they move, so they are looked at around each step.

use sdl::{Fault, Handle, View};
use sdl_basics::{direction, wrapped};

use crate::map::{LaneId, Network};
use crate::scene::{Body, Mover, Occupancy, Occupant, occupants_of};

#[derive(Clone, Default)]
pub struct Things(Vec<Thing>);

#[derive(Clone)]
struct Thing {
    mover: Mover,
    /// Most things never move, and finding the lanes under one takes a search.
    occupants: Vec<(LaneId, Occupant)>,
}

/// Any `Perceivable` that is no road user, as drivers see it.
pub fn as_mover(world: &View, network: &Network, object: Handle) -> Result<Mover, Fault> {
    let moved = world.last_move(object)?;
    let body = Body {
        position: moved.to,
        forward: direction(moved.heading),
        size: world.size(object)?,
        travel: moved.to - moved.from,
        turn: wrapped(moved.heading - moved.from_heading).abs(),
        is_solid: true,
    };
    Ok(Mover::loose(object, body, world.velocity(object)?, None, network))
}

impl Things {
    /// Looks at them all again, and says whether any has come, gone or changed.
    pub fn refresh(&mut self, world: &View, network: &Network) -> Result<bool, Fault> {
        let mut has_changed = false;
        let mut count = 0;
        for object in world.solids(&["Vehicle", "Pedestrian"])? {
            let mover = as_mover(world, network, object)?;
            // One that has flown off to infinity is in nobody's way.
            if !(mover.body.position.norm() + mover.body.size.norm() + mover.body.travel.norm() + mover.speed)
                .is_finite()
            {
                continue;
            }
            let is_the_same = |known: &Thing| {
                known.mover.handle == object
                    && known.mover.body == mover.body
                    && known.mover.velocity() == mover.velocity()
            };
            if !self.0.get(count).is_some_and(is_the_same) {
                has_changed = true;
                let thing = Thing { occupants: occupants_of(network, &mover), mover };
                match self.0.get_mut(count) {
                    Some(known) => *known = thing,
                    None => self.0.push(thing),
                }
            }
            count += 1;
        }
        has_changed |= count < self.0.len();
        self.0.truncate(count);
        Ok(has_changed)
    }

    pub fn movers(&self) -> impl Iterator<Item = &Mover> {
        self.0.iter().map(|thing| &thing.mover)
    }

    pub fn enter(&self, occupancy: &mut Occupancy) {
        for Thing { mover, occupants } in &self.0 {
            occupancy.add().clone_from(mover);
            occupancy.enter_all(occupants);
        }
    }
}
