//! Vehicles: their parameters, and what happens when those are written.

mod actions;
mod directing;
mod driver;
mod idm;
mod mobil;
mod motion;
mod placing;
mod stepping;

use sdl::{Behavior, Context, Fault, Field, Handle, ObjectType, Step, Ticket, Type, Vec3, View};

use crate::collision::Outline;
use crate::map::{Course, Location, Place, RoadId, Side, Track};
use crate::occupancy::Mover;
use crate::scene::Scene;
use crate::system::Traffic;
use directing::{Goal, Order};
pub use idm::Idm;
pub use mobil::side_in_view;
use motion::Shift;
pub use placing::follow_outside_driver;

/// In m/s and m/s^2. Nothing on a road comes near them, and they keep every sum finite.
pub const FASTEST: f64 = 1000.0;
const HARDEST: f64 = 1000.0;

pub const SIZE: Vec3 = Vec3::new(5.0, 1.8, 1.5);
pub const TOWN_SPEED: f64 = 50.0 / 3.6;

/// A car on a road, with a driver.
#[derive(Clone, sdl::Object)]
#[object(base = "Perceivable")]
pub struct Vehicle {
    /// Of its centre. Writing it moves the vehicle there.
    #[param]
    location: Location,
    /// Along its lane.
    #[param(default = 0.0, unit = "m/s", range = 0.0..=FASTEST)]
    speed: f64,
    /// What its driver wants on a free road, within the speed limit.
    #[param(computed = "(its `speed`, or 50 km/h if that is 0)", unit = "m/s", range = 0.0..=FASTEST)]
    target_speed: f64,
    /// The most that its driver or an action may ask for.
    #[param(default = 250.0 / 3.6, unit = "m/s", range = 0.0..=FASTEST)]
    max_speed: f64,
    /// `"auto"` follows, changes lane, yields and obeys lights, and `"lane"` does that in its lane.
    /// `"none"` holds its speed. `"external"` is moved by writing `position`, `heading` and `speed`.
    #[param(default = "auto", one_of = DRIVERS.map(|(name, _)| name))]
    driver: String,
    /// The time that it keeps behind its leader.
    #[param(default = idm::TIME_GAP, unit = "s", range = 0.0..=100.0)]
    time_gap: f64,
    /// The gap that it leaves at a stand.
    #[param(default = idm::MIN_GAP, unit = "m", range = 0.0..=1000.0)]
    min_gap: f64,
    /// From a stand on a free road.
    #[param(default = idm::ACCELERATION, unit = "m/s^2", range = 0.01..=HARDEST)]
    max_acceleration: f64,
    /// What it tries not to brake harder than.
    #[param(default = idm::BRAKING, unit = "m/s^2", range = 0.01..=HARDEST)]
    comfortable_braking: f64,
    /// What it cannot brake harder than.
    #[param(default = idm::MAX_BRAKING, unit = "m/s^2", range = 0.01..=HARDEST)]
    max_braking: f64,
    /// Divides its time gap and its politeness, and multiplies its acceleration.
    #[param(default = 1.0, range = 0.01..=100.0)]
    aggressiveness: f64,
    /// The ids of the roads that it has still to drive through, by the shortest way. After them it turns at random.
    #[param(default = [])]
    route: Vec<String>,
    /// Whether its driver stops for lights.
    #[param(default = true)]
    obeys_lights: bool,

    /// The id of its road.
    #[field]
    road: String,
    /// The id of the lane that its centre is on.
    #[field]
    lane: i32,
    /// Along the road's reference line.
    #[field(unit = "m")]
    s: f64,
    /// From the lane's centre, to the left.
    #[field(unit = "m")]
    offset: f64,
    /// The mean over the last step.
    #[field(unit = "m/s^2")]
    acceleration: f64,
    /// How far it has driven.
    #[field(unit = "m")]
    odometer: f64,
    /// Whether it has touched another vehicle or a pedestrian.
    #[field]
    pub crashed: bool,

    pub place: Place,
    pub outline: Outline,
    /// The angle from its lane to its box.
    pub yaw: f64,
    pub is_off_road: bool,
    /// The side to which its driver is changing lane, or wants to.
    pub indicator: Option<Side>,
    mind: Driver,
    model: Idm,
    course: Course,
    came_from: Option<Track>,
    published_road: Option<RoadId>,
    order: Option<Box<Order>>,
    shift: Option<Box<Shift>>,
    /// Its index in the last occupancy.
    slot: usize,
    earlier_speed: f64,
    /// How long it has stood, in seconds.
    waited: f64,
    /// Whether its route needs another lane before this one ends, and whether it has stopped trying.
    is_in_the_wrong_lane: bool,
    has_given_up: bool,
    seeks_gap: Option<Side>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Driver {
    #[default]
    Auto,
    Lane,
    None,
    External,
}

const DRIVERS: [(&str, Driver); 4] =
    [("auto", Driver::Auto), ("lane", Driver::Lane), ("none", Driver::None), ("external", Driver::External)];

/// What a vehicle does where ways cross.
#[derive(Clone, Copy, PartialEq)]
pub enum Conduct {
    Yields {
        obeys_lights: bool,
        is_changing_lane: bool,
    },
    /// It will not stop, and the others see that.
    Presses,
    /// It is timed to meet another, who sees nothing coming.
    Surprises,
}

impl Behavior for Vehicle {
    fn describe(ty: ObjectType) -> Result<ObjectType, Fault> {
        let leader = Field::state("leader", Type::object("Vehicle")).doc("The next vehicle on its way, within sight.");
        let next_light = Field::state("next_light", Type::object("TrafficLight"))
            .doc("The next light that its front has not passed, within sight.");
        let ty = ty
            .preset("size", SIZE)
            .drawn(crate::drawing::vehicle)
            .getter(leader, |world, me| look(world, me, |scene, me| Some(scene.leader(me)?.mover?.handle)))
            .getter(next_light, |world, me| {
                look(world, me, |scene, me| Some(scene.first_light(me, |_, _| true)?.1.light))
            });
        Ok(actions::all()?.into_iter().fold(ty, ObjectType::method))
    }

    fn init(&mut self, context: &mut Context) -> Result<(), Fault> {
        let (network, handle) = (Traffic::disturbed_network(context)?, own_handle(context)?);
        if !context.is_given("target_speed") && self.target_speed == 0.0 {
            self.target_speed = if self.speed > 0.0 { self.speed } else { TOWN_SPEED };
        }
        (self.mind, self.earlier_speed) = (self.named_driver(), self.speed);
        self.course.key = context.random().index(usize::MAX) as u64;
        self.tune();
        self.take_size(context, handle)?;
        self.enter(context, &network, handle)
    }

    #[inline]
    fn step(&mut self, step: &mut Step) -> Result<(), Fault> {
        self.take_step(step)
    }

    fn written(&mut self, context: &mut Context, field: &str) -> Result<(), Fault> {
        let (network, handle) = (Traffic::disturbed_network(context)?, own_handle(context)?);
        match field {
            "location" => self.move_to_location(context, &network, handle)?,
            "route" => self.plan(&network, self.place)?,
            "size" => self.take_size(context, handle)?,
            "position" | "heading" => {
                let was_shifting = self.shift.is_some();
                self.end_shift(context);
                self.follow_box(&network, context.world().position(handle)?, context.world().heading(handle)?);
                self.is_off_road &= self.is_external();
                if was_shifting {
                    self.recentre();
                }
            }
            "driver" => self.change_driver(context),
            _ => self.tune(),
        }
        Ok(())
    }

    fn destroyed(&mut self, context: &mut Context) {
        _ = Traffic::disturb(context);
    }

    fn cancelled(&mut self, context: &mut Context, caller: Ticket) {
        self.drop_actions_of(caller);
        _ = Traffic::disturb(context);
    }
}

impl Vehicle {
    fn named_driver(&self) -> Driver {
        DRIVERS.iter().find(|(name, _)| *name == self.driver).map_or(Driver::Auto, |(_, driver)| *driver)
    }

    fn tune(&mut self) {
        let (time_gap, acceleration) =
            (self.time_gap / self.aggressiveness, self.max_acceleration * self.aggressiveness);
        self.model = Idm::new(time_gap, self.min_gap, acceleration, self.comfortable_braking, self.max_braking);
    }

    fn change_driver(&mut self, context: &mut Context) {
        let was_external = self.is_external();
        (self.mind, self.is_in_the_wrong_lane, self.seeks_gap) = (self.named_driver(), false, None);
        self.indicator.take_if(|_| self.shift.is_none());
        if self.is_external() {
            self.end_order(context);
            self.end_shift(context);
        } else if was_external {
            self.is_off_road = false;
            self.recentre();
        }
    }

    fn take_size(&mut self, context: &Context, handle: Handle) -> Result<(), Fault> {
        let size = context.world().size(handle)?;
        if !<[f64; 3]>::from(size).iter().all(|side| (0.0..=1000.0).contains(side)) {
            return Err("each side of its `size` must be from 0 m to 1000 m".into());
        }
        self.outline.size = size;
        Ok(())
    }

    #[inline]
    pub fn is_external(&self) -> bool {
        self.mind == Driver::External
    }

    #[inline(always)]
    pub fn as_mover(&self, handle: Handle) -> Mover {
        let conduct = match (self.order.as_ref().map(|order| order.goal), self.mind) {
            (Some(Goal::Arrival { .. }), _) => Conduct::Surprises,
            (None, Driver::Auto | Driver::Lane) => {
                let is_changing_lane = self.is_in_the_wrong_lane
                    || self.shift.as_ref().is_some_and(|shift| shift.side.is_some() || shift.caller.is_none());
                Conduct::Yields { obeys_lights: self.obeys_lights, is_changing_lane }
            }
            _ => Conduct::Presses,
        };
        Mover {
            handle,
            // Field by field: copying the padding too stalls the processor.
            place: Place { track: self.place.track, along: self.place.along, offset: self.place.offset },
            came_from: self.came_from,
            speed: self.speed,
            acceleration: self.acceleration,
            half_length: self.outline.size.x / 2.0,
            half_width: self.outline.size.y / 2.0,
            course: self.course.clone(),
            model: self.model,
            conduct,
            rank: None,
        }
    }
}

fn own_handle(context: &Context) -> Result<Handle, Fault> {
    context.handle().ok_or_else(|| "only a vehicle can do this".into())
}

/// A vehicle that is off the road sees nothing.
fn look(world: &View, me: Handle, find: impl Fn(Scene, &Mover) -> Option<Handle>) -> Result<Option<Handle>, Fault> {
    let scene = Traffic::of(world)?.scene(world);
    Ok(scene.occupancy.mover(me).filter(|me| me.rank.is_some()).and_then(|me| find(scene, me)))
}
