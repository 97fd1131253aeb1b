//! What all traffic shares.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use indexmap::{IndexMap, IndexSet};
use sdl::{Context, Fault, Handle, System, Ticket, View};

use crate::collision::Collisions;
use crate::driver::side_in_view;
use crate::map::{Network, Place, Side};
use crate::right_of_way::RightOfWay;
use crate::scene::{Mover, Occupancy, Scene, StopLines};
use crate::things::{self, Things};
use crate::users::{Pedestrian, Vehicle, send_vehicles};

#[derive(Clone, Default)]
pub struct Traffic {
    /// Shared with checkpoints.
    pub network: Arc<Network>,
    pub stop_lines: StopLines,
    /// The stop lines that maps give their lights and signs, by name, until that object takes them.
    pub lines_from_maps: IndexMap<String, Vec<Place>>,
    pub right_of_way: RightOfWay,
    /// The side to which drivers may change lane in this step.
    pub side_in_view: Option<Side>,
    /// The road users that a script's `on step` may move.
    pub scripted: IndexSet<Handle>,
    /// The task that runs each imported storyboard.
    pub storyboards: Vec<Ticket>,
    /// Whether a write comes from an `on step`, and not from a task.
    pub is_stepping: bool,
    /// Empty from a task's change until the next query. It is always there during a step.
    occupancy: OnceLock<Occupancy>,
    things: Things,
    collisions: Collisions,
}

impl System for Traffic {
    const NAME: &'static str = "traffic";

    fn before_step(&mut self, context: &mut Context) -> Result<(), Fault> {
        let world = context.world();
        self.is_stepping = true;
        self.side_in_view = side_in_view(world.time(), world.dt());
        let refreshed = self.things.refresh(&world, &self.network);
        if refreshed != Ok(false) {
            self.occupancy.take();
        }
        let mut right_of_way = std::mem::take(&mut self.right_of_way);
        right_of_way.settle(self.scene(&world));
        self.right_of_way = right_of_way;
        refreshed.map(drop)
    }

    fn after_step(&mut self, context: &mut Context) -> Result<(), Fault> {
        self.is_stepping = false;
        // The old one is filled again, for its memory.
        let mut occupancy = self.occupancy.take().unwrap_or_default();
        for &object in &self.scripted {
            follow_its_script(context, &self.network, object)
                .map_err(|fault| fault.within(context.world().name(object)))?;
        }
        self.things.refresh(&context.world(), &self.network)?;
        self.fill(&mut occupancy, &context.world());
        let occupancy = self.occupancy.get_or_init(|| occupancy);
        let scene =
            Scene { network: &self.network, occupancy, stop_lines: &self.stop_lines, time: context.world().time() };
        self.collisions.detect(scene, context)?;
        send_vehicles(scene, context)
    }
}

fn follow_its_script(context: &mut Context, network: &Network, object: Handle) -> Result<(), Fault> {
    let moved = context.world().last_move(object)?;
    if context.world().object::<Vehicle>(object).is_some() {
        context.with_object(object, |vehicle: &mut Vehicle, context| {
            let was_on_its_first_road = vehicle.is_on_its_first_road();
            vehicle.user.follow_its_script(context, network, object, moved)?;
            vehicle.drop_the_road_left(was_on_its_first_road);
            Ok(())
        })
    } else {
        context.with_object(object, |pedestrian: &mut Pedestrian, context| {
            pedestrian.user.follow_its_script(context, network, object, moved)
        })
    }
}

impl Traffic {
    /// For whoever changes anything that others can see.
    pub fn disturb<'a>(context: &'a mut Context) -> Result<&'a mut Self, Fault> {
        let traffic = context.system::<Self>()?;
        // It is about to be filled again anyway.
        if !traffic.is_stepping {
            traffic.occupancy.take();
        }
        Ok(traffic)
    }

    /// The same, for one who needs only the roads.
    pub fn disturbed_network(context: &mut Context) -> Result<Arc<Network>, Fault> {
        Self::disturb(context).map(|traffic| traffic.network.clone())
    }

    /// The roads, to change them.
    pub fn network_mut<'a>(context: &'a mut Context) -> Result<&'a mut Arc<Network>, Fault> {
        let traffic = Self::disturb(context)?;
        traffic.things = Things::default();
        Ok(&mut traffic.network)
    }

    pub fn is_called_by_a_storyboard(context: &Context) -> bool {
        let storyboards = context.world().system::<Self>().map_or(&[][..], |traffic| &traffic.storyboards);
        !storyboards.is_empty() && context.callers().any(|task| storyboards.contains(&task))
    }

    pub fn of<'a>(world: &View<'a>) -> Result<&'a Self, Fault> {
        world.system().ok_or_else(|| Fault::from("there is no road").hint("create a `Road` or a `RoadNetwork` first"))
    }

    pub fn scene(&self, world: &View) -> Scene<'_> {
        let occupancy = self.occupancy.get_or_init(|| {
            let mut occupancy = Occupancy::default();
            self.fill(&mut occupancy, world);
            occupancy
        });
        Scene { network: &self.network, occupancy, stop_lines: &self.stop_lines, time: world.time() }
    }

    #[inline(always)]
    pub fn scene_in_a_step(&self, time: f64) -> Result<Scene<'_>, Fault> {
        let occupancy = self.occupancy.get().ok_or("the traffic is not ready for a step")?;
        Ok(Scene { network: &self.network, occupancy, stop_lines: &self.stop_lines, time })
    }

    fn fill(&self, occupancy: &mut Occupancy, world: &View) {
        let network = &*self.network;
        occupancy.clear(network);
        // This is faster than a `for` loop, which cannot treat the tables of several types one by one.
        world.objects::<Vehicle>().for_each(|(handle, vehicle)| {
            vehicle.show(network, handle, occupancy.add());
            occupancy.enter_newest(network);
        });
        for (handle, pedestrian) in world.objects::<Pedestrian>() {
            pedestrian.show(network, handle, occupancy.add());
            occupancy.enter_newest(network);
        }
        self.things.enter(occupancy);
        occupancy.put_in_order();
    }

    /// Any `Perceivable`. At an instant it needs no occupancy, so a script can place one after another at no cost.
    pub fn mover(&self, world: &View, object: Option<Handle>) -> Result<Cow<'_, Mover>, Fault> {
        let object = object.ok_or("a vehicle is needed, and this is `none`")?;
        if !world.exists(object) {
            return Err(Fault::from(format!("{} has been destroyed", world.name(object)))
                .hint("a vehicle that runs off the end of its road is; test with `exists(…)` first"));
        }
        if let Some(vehicle) = world.object::<Vehicle>(object) {
            return Ok(Cow::Owned(Mover::written_by(|mover| vehicle.show(&self.network, object, mover))));
        }
        if let Some(pedestrian) = world.object::<Pedestrian>(object) {
            return Ok(Cow::Owned(Mover::written_by(|mover| pedestrian.show(&self.network, object, mover))));
        }
        match self.occupancy.get().filter(|_| self.is_stepping).and_then(|occupancy| occupancy.mover(object)) {
            Some(mover) => Ok(Cow::Borrowed(mover)),
            None => things::as_mover(&world.last_instant(), &self.network, object).map(Cow::Owned),
        }
    }
}
