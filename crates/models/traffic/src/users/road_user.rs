//! What vehicles and pedestrians share: their motion, the action that sets their speed, and the fields that show them.

use sdl::Vec3;

use super::Claims;
use crate::map::{Location, Network, Place, RoadId};
use crate::motion::{FASTEST, Guide, Motion, Sideways};
use crate::order::Order;
use crate::scene::{Kind, Manoeuvre, Mover, Way};

#[derive(Clone, sdl::Object)]
pub struct RoadUser {
    /// Of its centre. Writing it moves it there.
    #[param(computed = "(that of its `position`)")]
    pub location: Location,
    /// Along its own way. A negative one reverses.
    #[param(default = 0.0, unit = "m/s", range = -FASTEST..=FASTEST)]
    pub speed: f64,
    /// Whether it goes along its lane, and not straight on or along a path.
    #[param(computed = "(whether it has a `location` or a driver)")]
    pub follows_lane: bool,
    /// The point that follows a lane or a path, such as the rear axle. It counts from the centre: ahead, left and up.
    #[param(default = Vec3::ZERO, unit = "m")]
    pub reference_point: Vec3,

    /// Whether its centre is on a lane. If not, the next four fields are those of the nearest lane.
    #[field]
    on_road: bool,
    /// The id of its road.
    #[field]
    pub road: String,
    /// The id of the lane under its centre.
    #[field]
    pub lane: i32,
    /// Along the road's reference line.
    #[field(unit = "m")]
    pub(super) s: f64,
    /// From the lane's centre, to the left of that lane's traffic.
    #[field(unit = "m")]
    offset: f64,
    /// How fast it moves, and which way.
    #[field(unit = "m/s")]
    pub velocity: Vec3,
    /// The change of its speed over the last step, whoever has made it.
    #[field(unit = "m/s^2")]
    pub acceleration: f64,
    /// How far it has travelled.
    #[field(unit = "m")]
    pub odometer: f64,
    /// Whether it has been in a collision.
    #[field]
    pub crashed: bool,
    /// The speed of the other box against its own, at its first collision.
    #[field(unit = "m/s")]
    pub impact_speed: f64,

    pub motion: Motion,
    pub order: Option<Box<Order>>,
    pub habits: Habits,
    pub claims: Claims,
    pub(super) size: Vec3,
    pub(super) is_solid: bool,
    /// Its move in the last step, for the test of collisions.
    pub(super) travel: Vec3,
    pub(super) turn: f64,
    /// Its speed at the end of the last step. `None` until it has taken one.
    pub(super) earlier_speed: Option<f64>,
    pub(super) published_road: Option<RoadId>,
    /// Whether nothing but a [cruise](Self::cruise) has changed it since the last occupancy.
    pub has_only_cruised: bool,
    /// Its index in the last occupancy.
    pub(super) slot: usize,
}

/// What a road user does of its own accord.
#[derive(Clone, Copy, Default)]
pub struct Habits {
    /// Whether it makes for the centre of a lane whenever nothing else guides it.
    pub has_a_driver: bool,
    /// Whether that driver also decides which lane.
    pub chooses_lanes: bool,
    /// Whether it goes on along the lane under it after a path.
    pub takes_to_lanes: bool,
    /// Whether it stands unless it is on a path, whatever its `speed`.
    pub waits: bool,
    /// Whether only writes move it.
    pub is_moved_from_outside: bool,
    pub road_end: RoadEnd,
}

/// What becomes of it at the end of the map.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum RoadEnd {
    Leave,
    Stop,
    #[default]
    GoOn,
}

/// In seconds: how far ahead drivers reckon with where a pedestrian is going, and anything else.
const PEDESTRIAN_FORESIGHT: f64 = 2.0;
const FORESIGHT: f64 = 1.0;

/// In metres. One that is further from any lane is measured along its heading.
const NEAR_A_LANE: f64 = 10.0;

impl RoadUser {
    /// The speed at which it really moves.
    #[inline]
    pub fn present_speed(&self) -> f64 {
        if self.habits.waits && self.motion.path_guide().is_none() { 0.0 } else { self.speed }
    }

    /// Brings the fields that scripts read up to its motion.
    #[inline(always)]
    pub fn publish(&mut self, network: &Network) {
        self.publish_velocity();
        self.on_road = self.motion.is_on_road;
        let Some(place) = self.motion.place else { return self.publish_no_place() };
        let lane = &network[place.track.lane];
        self.location.lane = lane.shape.id;
        self.location.s = self.motion.s;
        self.location.offset = network.lawful_offset(place);
        self.publish_location();
        if self.published_road != Some(lane.road) {
            self.publish_road(network, lane.road);
        }
    }

    #[inline(always)]
    pub fn publish_velocity(&mut self) {
        // Adding zero turns the -0 of one that stands into 0.
        self.velocity = self.motion.direction_of_travel() * self.present_speed() + Vec3::ZERO;
    }

    #[inline(always)]
    pub(super) fn publish_location(&mut self) {
        self.lane = self.location.lane;
        self.s = self.location.s;
        self.offset = self.location.offset;
    }

    #[cold]
    fn publish_road(&mut self, network: &Network, road: RoadId) {
        self.published_road = Some(road);
        self.road.clone_from(&network[road].id);
        self.location.road.clone_from(&self.road);
    }

    #[cold]
    fn publish_no_place(&mut self) {
        self.location = Location::default();
        self.road.clear();
        self.published_road = None;
        self.publish_location();
    }

    /// Brings its own mover of the last instant up to date, after it has only cruised.
    #[inline(always)]
    pub fn show_cruise(&self, mover: &mut Mover) {
        mover.body.position = self.motion.position;
        mover.body.travel = self.travel;
        mover.body.turn = 0.0;
        mover.place.along = self.motion.place.map_or(0.0, |place| place.along);
        mover.speed = self.speed;
        mover.acceleration = self.acceleration;
    }

    /// Writes how others see it over what a mover held. The caller sets its handle, kind, model and conduct.
    ///
    /// Field by field, this is several times as fast as building a new mover for each vehicle in each step.
    #[inline(always)]
    pub fn show(&self, network: &Network, mover: &mut Mover) {
        let guide = self.motion.lane_guide();
        mover.body.position = self.motion.position;
        mover.body.forward = self.motion.forward;
        mover.body.size = self.size;
        mover.body.travel = self.travel;
        mover.body.turn = self.turn;
        mover.body.is_solid = self.is_solid;
        if let Some(guide) = guide {
            mover.place.track = guide.place.track;
            mover.place.along = guide.place.along;
            mover.place.offset = guide.place.offset;
        }
        mover.came_from = guide.and_then(|guide| guide.came_from);
        mover.speed = self.present_speed();
        mover.acceleration = self.acceleration;
        mover.half_length = self.size.x / 2.0;
        mover.half_width = self.size.y / 2.0;
        mover.course.copy(&self.motion.course);
        mover.rank = None;
        mover.manoeuvre = None;
        let only_keeps_its_lane =
            guide.is_some_and(|guide| guide.steering.is_none()) && self.motion.reference == Vec3::ZERO;
        if !only_keeps_its_lane || mover.kind != Kind::Vehicle {
            self.add_manoeuvre(network, mover);
        }
    }

    #[inline(never)]
    fn add_manoeuvre(&self, network: &Network, mover: &mut Mover) {
        let motion = &self.motion;
        let mut foresight = if mover.kind == Kind::Pedestrian { PEDESTRIAN_FORESIGHT } else { FORESIGHT };
        let mut place = motion.place;
        mover.place = Place::default();
        let way = match &motion.guide {
            Guide::Lane(guide) => {
                let ahead = motion.reference.x * (1.0 - guide.lean * guide.lean).sqrt();
                let offset = guide.place.offset - motion.reference.x * guide.lean - motion.reference.y;
                place = Some(Place { along: guide.place.along - ahead, offset, ..guide.place });
                let mut steering = guide.steering.as_deref().copied();
                if let Some(steering) = &mut steering {
                    steering.absorb(Sideways { offset: guide.place.offset, slope: guide.lean }, mover.speed);
                }
                Way::Lanes(steering)
            }
            Guide::Path(guide) => {
                if self.habits.waits {
                    foresight = foresight.min((guide.line.length() - guide.node.s) / mover.speed.abs());
                }
                Way::Path {
                    line: guide.line.clone(),
                    s: guide.node.s,
                    sense: guide.sense(),
                    is_on_road: motion.is_on_road,
                }
            }
            Guide::Free => {
                let is_near =
                    |place: &Place| (network.centre(place.track, place.along) - motion.position).norm() < NEAR_A_LANE;
                let goes_along_it = mover.kind == Kind::Vehicle && place.as_ref().is_some_and(is_near);
                let is_steered = self.habits.is_moved_from_outside || motion.is_along_a_lane(network);
                if goes_along_it && is_steered { Way::NearLanes } else { Way::Straight }
            }
        };
        let velocity = self.velocity;
        let reference = motion.reference.x;
        mover.manoeuvre = Some(Box::new(Manoeuvre { way, velocity, lane_speed: mover.speed, reference, foresight }));
        let is_aligned = matches!(mover.way(), Way::Lanes(None));
        match place.filter(|_| mover.has_place()) {
            Some(place) if is_aligned => mover.place = place,
            Some(place) => mover.put_at(network, place),
            None => {}
        }
    }
}
