//! People on foot.

use sdl::{
    Arguments, Behavior, Context, Dimension, Fault, Field, Function, Handle, ObjectType, Step, Ticket, Type, Vec3,
    View, method,
};

use crate::collision::Outline;
use crate::map::{FARTHEST, HEADROOM, Network, Spot};
use crate::system::Traffic;
use crate::vehicle::FASTEST;

/// Walks in straight lines, on the road or off it. Drivers brake for it.
#[derive(Clone, sdl::Object)]
#[object(base = "Perceivable")]
pub struct Pedestrian {
    /// How fast it walks.
    #[param(default = 1.4, unit = "m/s", range = 0.0..=FASTEST)]
    speed: f64,
    /// Whether a vehicle has touched it.
    #[field]
    pub crashed: bool,
    walk: Option<(Ticket, Vec3)>,
    /// In the last step.
    travel: Vec3,
}

/// Drivers reckon with where a pedestrian will be within this many seconds, looked at in this many places.
const FORESIGHT: f64 = 2.0;
const GLANCES: u32 = 3;

/// In metres, so that rounding cannot make an arrival a step late.
const THERE: f64 = 1e-9;

impl Behavior for Pedestrian {
    fn describe(ty: ObjectType) -> Result<ObjectType, Fault> {
        let walk_to = Function::action("walk_to", method(Self::walk_to))
            .doc("Walks straight there. It ends any earlier walk.")
            .param(Field::param("position", Type::Vector(Dimension::LENGTH)));
        Ok(ty.drawn(crate::drawing::pedestrian).method(walk_to).preset("size", Vec3::new(0.5, 0.5, 1.8)))
    }

    fn init(&mut self, context: &mut Context) -> Result<(), Fault> {
        Traffic::disturb(context).map(drop)
    }

    fn step(&mut self, step: &mut Step) -> Result<(), Fault> {
        self.travel = Vec3::ZERO;
        let Some((ticket, goal)) = self.walk else { return Ok(()) };
        let (way, stride) = (goal - step.position(), self.speed * step.dt());
        if way.x != 0.0 || way.y != 0.0 {
            step.set_heading(libm::atan2(way.y, way.x))?;
        }
        if way.norm() <= stride + THERE {
            (self.walk, self.travel) = (None, way);
            step.finish(ticket, ());
            return step.set_position(goal);
        }
        self.travel = way * (stride / way.norm());
        step.set_position(step.position() + self.travel)
    }

    fn written(&mut self, context: &mut Context, _field: &str) -> Result<(), Fault> {
        Traffic::disturb(context).map(drop)
    }

    fn destroyed(&mut self, context: &mut Context) {
        _ = Traffic::disturb(context);
    }

    fn cancelled(&mut self, context: &mut Context, caller: Ticket) {
        self.walk.take_if(|(ticket, _)| *ticket == caller);
        _ = Traffic::disturb(context);
    }
}

impl Pedestrian {
    fn walk_to(&mut self, context: &mut Context, arguments: &Arguments) -> Result<(), Fault> {
        let goal: Vec3 = arguments.get("position")?;
        if !(0.0..=FARTHEST).contains(&goal.norm()) {
            return Err("cannot `walk_to` a position that is so far away, or is no number".into());
        }
        self.walk.take().into_iter().for_each(|(earlier, _)| context.finish(earlier, ()));
        match (goal - context.world().position(arguments.get("self")?)?).norm() {
            ..THERE => context.finish(context.caller(), ()),
            _ => self.walk = Some((context.caller(), goal)),
        }
        Traffic::disturb(context).map(drop)
    }

    pub fn outline(&self, world: &View, handle: Handle) -> Result<Outline, Fault> {
        let travel = [self.travel.x, self.travel.y];
        Ok(Outline {
            position: world.position(handle)?,
            heading: world.heading(handle)?,
            size: world.size(handle)?,
            travel,
        })
    }

    /// Where it is on a lane, or is about to be.
    pub fn spots(&self, network: &Network, outline: &Outline) -> impl Iterator<Item = Spot> {
        let way = self.walk.map_or(Vec3::ZERO, |(_, goal)| goal - outline.position);
        let soon = way * (self.speed * FORESIGHT / way.norm()).min(1.0);
        let points = (0..=if soon == Vec3::ZERO { 0 } else { GLANCES })
            .map(move |glance| outline.position + soon * (f64::from(glance) / f64::from(GLANCES)));
        let half_width = outline.size.x.abs().max(outline.size.y.abs()) / 2.0;
        points.flat_map(move |point| network.spots(point, half_width)).filter(|spot| spot.height < HEADROOM)
    }
}
