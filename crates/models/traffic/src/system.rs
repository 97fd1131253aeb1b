//! What all traffic shares.

use std::sync::{Arc, OnceLock};

use indexmap::{IndexMap, IndexSet};
use sdl::{Context, Fault, Handle, System, Ticket, View};

use crate::collision::Collisions;
use crate::driver::side_in_view;
use crate::map::{Network, Place, Side};
use crate::right_of_way::RightOfWay;
use crate::roster::Roster;
use crate::scene::{Kind, Mover, Occupancy, Scene, SomeMover, StopLines};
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
    /// It stands in for the occupancy while tasks keep changing road users and asking about them.
    roster: Roster,
    things: Things,
    collisions: Collisions,
}

impl System for Traffic {
    const NAME: &'static str = "traffic";

    fn before_step(&mut self, context: &mut Context) -> Result<(), Fault> {
        let world = context.world();
        self.is_stepping = true;
        self.roster.clear();
        self.side_in_view = side_in_view(world.time(), world.dt());
        let refreshed = self.things.refresh(&world, &self.network);
        if refreshed != Ok(false) {
            self.occupancy.take();
        }
        let occupancy = self.occupancy.get_or_init(|| new_occupancy(&self.network, &self.things, &world));
        self.right_of_way.settle(Scene {
            network: &self.network,
            occupancy,
            stop_lines: &self.stop_lines,
            time: world.time(),
        });
        refreshed.map(drop)
    }

    fn after_step(&mut self, context: &mut Context) -> Result<(), Fault> {
        self.is_stepping = false;
        if let Err(fault) = self.follow_boxes(context) {
            self.occupancy.take();
            return Err(fault);
        }
        // The old one is brought up to date, since most vehicles keep their entries in it.
        if let Some(occupancy) = self.occupancy.get_mut() {
            fill(occupancy, &self.network, &self.things, &context.world());
        }
        let occupancy = self.occupancy.get_or_init(|| new_occupancy(&self.network, &self.things, &context.world()));
        let scene =
            Scene { network: &self.network, occupancy, stop_lines: &self.stop_lines, time: context.world().time() };
        self.collisions.detect(scene, context)?;
        send_vehicles(scene, context)
    }
}

fn follow_its_script(context: &mut Context, network: &Network, object: Handle) -> Result<(), Fault> {
    let world = context.world();
    let vehicle = world.object::<Vehicle>(object);
    if vehicle.is_some_and(|vehicle| vehicle.user.agrees_with_its_box(&world, object)) {
        return Ok(());
    }
    let moved = world.last_move(object)?;
    if vehicle.is_some() {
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
        let traffic = Self::note_own_change(context)?;
        traffic.roster.clear();
        Ok(traffic)
    }

    /// The same, for a hook or a method that changes nothing but its own object.
    pub fn note_own_change<'a>(context: &'a mut Context) -> Result<&'a mut Self, Fault> {
        let object = context.handle();
        let traffic = context.system::<Self>()?;
        traffic.roster.note_change(object);
        // It is about to be filled again anyway.
        if !traffic.is_stepping {
            traffic.occupancy.take();
        }
        Ok(traffic)
    }

    /// The roads, for a hook or a method that changes nothing but its own object.
    pub fn network_for_own_change(context: &mut Context) -> Result<Arc<Network>, Fault> {
        Self::note_own_change(context).map(|traffic| traffic.network.clone())
    }

    /// The roads, for whoever changes anything else that others can see.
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

    #[inline]
    pub fn of<'a>(world: &View<'a>) -> Result<&'a Self, Fault> {
        world.system().ok_or_else(|| Fault::from("there is no road").hint("create a `Road` or a `RoadNetwork` first"))
    }

    pub fn scene(&self, world: &View) -> Scene<'_> {
        let occupancy = self.occupancy.get_or_init(|| new_occupancy(&self.network, &self.things, world));
        Scene { network: &self.network, occupancy, stop_lines: &self.stop_lines, time: world.time() }
    }

    /// What a vehicle finds ahead of itself. `find` must look no further than `Scene::leader` does.
    #[inline(always)]
    pub fn look(&self, world: &View, me: Handle, find: impl Fn(Scene, &Mover) -> Option<Handle>) -> Option<Handle> {
        if self.occupancy.get().is_none() {
            let look_around = |occupancy: &Occupancy| {
                let scene =
                    Scene { network: &self.network, occupancy, stop_lines: &self.stop_lines, time: world.time() };
                find(scene, &occupancy.movers[0])
            };
            if let Some(found) = self.roster.with_surroundings(world, &self.network, &self.things, me, look_around) {
                return found;
            }
        }
        let scene = self.scene(world);
        find(scene, scene.occupancy.mover(me)?)
    }

    #[inline(always)]
    pub fn scene_in_a_step(&self, time: f64) -> Result<Scene<'_>, Fault> {
        let occupancy = self.occupancy.get().ok_or("the traffic is not ready for a step")?;
        Ok(Scene { network: &self.network, occupancy, stop_lines: &self.stop_lines, time })
    }

    /// Takes up what has moved or changed a box in the step without a word.
    fn follow_boxes(&mut self, context: &mut Context) -> Result<(), Fault> {
        for &object in &self.scripted {
            follow_its_script(context, &self.network, object)
                .map_err(|fault| fault.within(context.world().name(object)))?;
        }
        self.things.refresh(&context.world(), &self.network).map(drop)
    }

    /// Any `Perceivable`. At an instant it needs no occupancy, so a script can place one after another at no cost.
    #[inline(always)]
    pub fn mover(&self, world: &View, object: Option<Handle>) -> Result<SomeMover<'_>, Fault> {
        let object = object.ok_or("a vehicle is needed, and this is `none`")?;
        // The occupancy is dropped when a road user changes at an instant, but other things tell nobody.
        let kept = self.occupancy.get().and_then(|occupancy| occupancy.mover(object));
        match kept.filter(|mover| self.is_stepping || mover.kind != Kind::Thing) {
            Some(mover) if world.exists(object) => Ok(SomeMover::Kept(mover)),
            _ => self.new_mover(world, object).map(SomeMover::new),
        }
    }

    #[inline(never)]
    fn new_mover(&self, world: &View, object: Handle) -> Result<Mover, Fault> {
        if !world.exists(object) {
            return Err(Fault::from(format!("{} has been destroyed", world.name(object)))
                .hint("a vehicle that runs off the end of its road is; test with `exists(…)` first"));
        }
        if let Some(vehicle) = world.object::<Vehicle>(object) {
            return Ok(Mover::written_by(|mover| vehicle.show(&self.network, object, mover)));
        }
        if let Some(pedestrian) = world.object::<Pedestrian>(object) {
            return Ok(Mover::written_by(|mover| pedestrian.show(&self.network, object, mover)));
        }
        things::as_mover(&world.last_instant(), &self.network, object)
    }
}

#[inline(never)]
fn new_occupancy(network: &Network, things: &Things, world: &View) -> Occupancy {
    let mut occupancy = Occupancy::default();
    fill(&mut occupancy, network, things, world);
    occupancy
}

fn fill(occupancy: &mut Occupancy, network: &Network, things: &Things, world: &View) {
    occupancy.begin(network);
    // This is faster than a `for` loop, which cannot treat the tables of several types one by one.
    world.objects::<Vehicle>().for_each(|(handle, vehicle)| {
        let mover = occupancy.add();
        if let Some(rank) = mover.rank.filter(|_| vehicle.user.has_only_cruised && mover.handle == handle) {
            vehicle.user.show_cruise(mover);
            occupancy.move_newest(network, rank);
        } else {
            vehicle.show(network, handle, mover);
            occupancy.enter_newest(network);
        }
    });
    for (handle, pedestrian) in world.objects::<Pedestrian>() {
        pedestrian.show(network, handle, occupancy.add());
        occupancy.enter_newest(network);
    }
    things.enter(occupancy);
    occupancy.put_in_order();
}
