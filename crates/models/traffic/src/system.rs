//! What all traffic shares.

use std::sync::{Arc, OnceLock};

use indexmap::IndexMap;
use sdl::{Context, Fault, System, View};

use crate::collision::Collisions;
use crate::map::{Network, Place, Side};
use crate::occupancy::Occupancy;
use crate::right_of_way::RightOfWay;
use crate::scene::Scene;
use crate::vehicle;

#[derive(Clone, Default)]
pub struct Traffic {
    /// Shared with checkpoints.
    pub network: Arc<Network>,
    /// The stop lines that maps give their lights, by the light's name, until that light takes them.
    pub signal_lines: IndexMap<String, Vec<Place>>,
    pub right_of_way: RightOfWay,
    /// The side to which drivers may change lane in this step.
    pub side_in_view: Option<Side>,
    /// Empty from a task's change until the next query. It is always there during a step.
    occupancy: OnceLock<Occupancy>,
    collisions: Collisions,
}

impl System for Traffic {
    const NAME: &'static str = "traffic";

    fn before_step(&mut self, context: &mut Context) -> Result<(), Fault> {
        let occupancy = self.occupancy.get_or_init(|| Occupancy::of(&self.network, &context.world()));
        self.side_in_view = vehicle::side_in_view(context.world().time(), context.world().dt());
        self.right_of_way.settle(Scene { network: &self.network, occupancy });
        Ok(())
    }

    fn after_step(&mut self, context: &mut Context) -> Result<(), Fault> {
        // The old one is filled again, for its memory.
        let mut occupancy = self.occupancy.take().unwrap_or_default();
        for &external in &occupancy.externals {
            vehicle::follow_outside_driver(context, &self.network, external)?;
        }
        occupancy.fill(&self.network, &context.world());
        let detected = self.collisions.detect(Scene { network: &self.network, occupancy: &occupancy }, context);
        self.occupancy = occupancy.into();
        detected
    }
}

impl Traffic {
    /// For whoever changes anything that others can see.
    pub fn disturb<'a>(context: &'a mut Context) -> Result<&'a mut Self, Fault> {
        let traffic = context.system::<Self>()?;
        traffic.occupancy.take();
        Ok(traffic)
    }

    /// The same, for one who needs only the roads.
    pub fn disturbed_network(context: &mut Context) -> Result<Arc<Network>, Fault> {
        Self::disturb(context).map(|traffic| traffic.network.clone())
    }

    pub fn of<'a>(world: &View<'a>) -> Result<&'a Self, Fault> {
        world.system().ok_or_else(|| Fault::from("there is no road").hint("create a `Road` or a `RoadNetwork` first"))
    }

    /// The occupancy, unless a task has changed something since it was made.
    #[inline]
    pub fn settled(&self) -> Option<&Occupancy> {
        self.occupancy.get()
    }

    #[inline]
    pub fn scene(&self, world: &View) -> Scene<'_> {
        Scene { network: &self.network, occupancy: self.occupancy.get_or_init(|| Occupancy::of(&self.network, world)) }
    }
}
