//! A road user or another solid box, as others see it.

use std::num::NonZeroU32;
use std::sync::Arc;

use sdl::{Handle, Vec3};
use sdl_basics::{Rectangle, left_of};

use super::Idm;
use crate::line::Line;
use crate::map::{Course, Network, Place, Side, Track, Turns};
use crate::motion::{Sideways, Steering};

#[derive(Clone)]
pub struct Mover {
    pub handle: Handle,
    pub kind: Kind,
    pub body: Body,
    /// Of its centre, counted from the lane that it follows, or else from the nearest.
    pub place: Place,
    /// The track before that one.
    pub came_from: Option<Track>,
    /// Along its own way.
    pub speed: f64,
    pub acceleration: f64,
    /// How far its box reaches along its lane, and across it.
    pub half_length: f64,
    pub half_width: f64,
    pub course: Course,
    pub model: Idm,
    pub conduct: Conduct,
    /// Its place among the occupants of its lane, from 1, if it and those near it keep to that lane.
    ///
    /// Whoever writes a mover anew clears it. That tells the occupancy to drop the mover's old entries.
    pub rank: Option<NonZeroU32>,
    /// `None` for a vehicle that only keeps its lane, as most do.
    pub manoeuvre: Option<Box<Manoeuvre>>,
}

/// A mover of the occupancy, or one that was made for a question. It is small, unlike a `Cow` of one.
pub enum SomeMover<'a> {
    Kept(&'a Mover),
    Made(Box<Mover>),
}

impl SomeMover<'_> {
    pub fn new(mover: Mover) -> Self {
        Self::Made(Box::new(mover))
    }
}

impl std::ops::Deref for SomeMover<'_> {
    type Target = Mover;

    #[inline]
    fn deref(&self) -> &Mover {
        match self {
            Self::Kept(mover) => mover,
            Self::Made(mover) => mover,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Vehicle,
    Pedestrian,
    /// No road user.
    Thing,
}

/// A box, and roughly how it has moved in the last step.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Body {
    pub position: Vec3,
    /// The unit vector of its heading.
    pub forward: Vec3,
    pub size: Vec3,
    pub travel: Vec3,
    /// About the angle by which it has turned, and never less.
    pub turn: f64,
    pub is_solid: bool,
}

#[derive(Clone)]
pub struct Manoeuvre {
    pub way: Way,
    pub velocity: Vec3,
    /// The part of that which goes along its lane.
    pub lane_speed: f64,
    /// How far its reference point is ahead of its centre.
    pub reference: f64,
    /// The seconds for which others reckon that it goes on moving sideways.
    pub foresight: f64,
}

/// Where it is going.
#[derive(Clone)]
pub enum Way {
    /// Along its lanes. The steering has taken up how it stands now.
    Lanes(Option<Steering>),
    /// Nothing guides it. It is near a road, so measures follow the lanes there.
    NearLanes,
    /// From an `s`, which grows with its speed times the sense.
    Path { line: Arc<Line>, s: f64, sense: f64, is_on_road: bool },
    /// There is no road near it.
    Straight,
}

/// What a vehicle does where ways cross.
#[derive(Clone, Copy, PartialEq)]
pub enum Conduct {
    Yields(Manner),
    /// It will not stop, and the others see that.
    Presses,
    /// It is timed to meet another, who sees nothing coming.
    Surprises,
}

/// How a driver comes to a junction.
#[derive(Clone, Copy, PartialEq)]
pub struct Manner {
    pub obeys_lights: bool,
    /// Whether its route needs another lane first.
    pub is_in_the_wrong_lane: bool,
    /// Whether it has stood for so long that it no longer waits for those with priority.
    pub is_impatient: bool,
    /// The side on which it wants to be let in.
    pub indicator: Option<Side>,
    /// The stop sign at which it has stopped.
    pub stopped_at: Handle,
    pub reaction_time: f32,
}

/// In metres. A driver who needs more to stop in comfort sees that far.
const SIGHT: f64 = 300.0;

/// In m/s. Anything slower stands.
pub const STANDING: f64 = 0.1;

/// The places on a curved way at which it is tried against something that it has to get round.
const TRIALS: u32 = 24;

impl Body {
    pub fn outline(&self) -> Rectangle {
        Rectangle::new(self.position, self.forward, self.size)
    }

    /// Of a circle around it, in plan.
    #[inline]
    pub fn radius(&self) -> f64 {
        (self.size.x * self.size.x + self.size.y * self.size.y).sqrt() / 2.0
    }
}

impl Default for Mover {
    fn default() -> Self {
        Self {
            handle: Handle::NONE,
            kind: Kind::Thing,
            body: Body::default(),
            place: Place::default(),
            came_from: None,
            speed: 0.0,
            acceleration: 0.0,
            half_length: 0.0,
            half_width: 0.0,
            course: Course::default(),
            model: Idm::default(),
            conduct: Conduct::Presses,
            rank: None,
            manoeuvre: None,
        }
    }
}

impl Mover {
    pub fn written_by(write: impl FnOnce(&mut Self)) -> Self {
        let mut mover = Self::default();
        write(&mut mover);
        mover
    }

    /// Something with no driver and no guide, at a place if there is a road near it.
    pub fn loose(handle: Handle, body: Body, velocity: Vec3, place: Option<Place>, network: &Network) -> Self {
        let way = if place.is_some() { Way::NearLanes } else { Way::Straight };
        let speed = velocity.dot(body.forward);
        let mut mover = Self {
            handle,
            body,
            speed,
            half_length: body.size.x.abs() / 2.0,
            half_width: body.size.y.abs() / 2.0,
            manoeuvre: Some(Box::new(Manoeuvre { way, velocity, lane_speed: speed, reference: 0.0, foresight: 1.0 })),
            ..Self::default()
        };
        if let Some(place) = place {
            mover.put_at(network, place);
        }
        mover
    }

    /// Counts it from a place, with its extents and its speed as one on that lane sees them.
    pub fn put_at(&mut self, network: &Network, place: Place) {
        let along = sdl_basics::direction(network.station(place).heading());
        let outline = self.body.outline();
        self.place = place;
        self.half_length = outline.reach(along);
        self.half_width = outline.reach(left_of(along));
        if let Some(manoeuvre) = &mut self.manoeuvre {
            manoeuvre.lane_speed = manoeuvre.velocity.dot(along);
        }
    }

    #[inline]
    pub fn way(&self) -> &Way {
        self.manoeuvre.as_ref().map_or(&Way::Lanes(None), |manoeuvre| &manoeuvre.way)
    }

    #[inline]
    pub fn follows_lanes(&self) -> bool {
        matches!(self.way(), Way::Lanes(_))
    }

    /// Whether `place` says where it is.
    #[inline]
    pub fn has_place(&self) -> bool {
        matches!(self.way(), Way::Lanes(_) | Way::NearLanes | Way::Path { is_on_road: true, .. })
    }

    /// Whether it is on its lane, and not only near it.
    pub fn is_on_road(&self, network: &Network) -> bool {
        let is_on_its_lane = || self.place.offset.abs() <= (network.width(self.place) + self.body.size.y) / 2.0;
        self.follows_lanes() || (self.has_place() && is_on_its_lane())
    }

    #[inline]
    pub fn steering(&self) -> Option<&Steering> {
        if let Way::Lanes(steering) = self.way() { steering.as_ref() } else { None }
    }

    #[inline]
    pub fn lane_speed(&self) -> f64 {
        self.manoeuvre.as_ref().map_or(self.speed, |manoeuvre| manoeuvre.lane_speed)
    }

    pub fn velocity(&self) -> Vec3 {
        self.manoeuvre.as_ref().map_or(self.body.forward * self.speed, |manoeuvre| manoeuvre.velocity)
    }

    pub fn reference(&self) -> f64 {
        self.manoeuvre.as_ref().map_or(0.0, |manoeuvre| manoeuvre.reference)
    }

    #[inline]
    pub fn manner(&self) -> Option<&Manner> {
        if let Conduct::Yields(manner) = &self.conduct { Some(manner) } else { None }
    }

    /// Whether it stands and is not going to move on, as one in a queue is.
    pub fn is_parked(&self) -> bool {
        self.speed.abs() < STANDING && self.kind != Kind::Pedestrian && self.manner().is_none()
    }

    #[inline]
    pub fn sight(&self) -> f64 {
        if self.can_stop(SIGHT / 1.5, self.model.braking) {
            return self.half_length + SIGHT;
        }
        std::hint::cold_path();
        self.half_length + 1.5 * self.model.stopping_distance(self.speed)
    }

    #[inline]
    pub fn can_see(&self, distance: f64) -> bool {
        distance <= SIGHT || distance <= self.sight()
    }

    #[inline]
    pub fn turns(&self) -> Turns<'_> {
        self.course.turns(self.place.track)
    }

    /// Whether it can stop within a distance.
    #[inline]
    pub fn can_stop(&self, distance: f64, braking: f64) -> bool {
        self.speed * self.speed <= 2.0 * braking * distance
    }

    /// The offsets on the right and on the left between which its box stays, until it has finished steering.
    pub fn swept_offsets(&self) -> (f64, f64) {
        let target = self.steering().map_or(self.place.offset, |steering| steering.target);
        (self.place.offset.min(target) - self.half_width, self.place.offset.max(target) + self.half_width)
    }

    /// Whether it would come within `margin` of a box that stands on its lanes, if it steered so.
    ///
    /// The box is given by the gap to it, its length, and the offsets of its right and its left side.
    pub fn would_touch(&self, steering: &Steering, gap: f64, length: f64, sides: (f64, f64), margin: f64) -> bool {
        let (right, left) = sides;
        let half_width = self.body.size.y / 2.0 + margin;
        if right < steering.target + half_width && left > steering.target - half_width {
            return true;
        }
        let centre = Vec3::new(self.half_length + gap + length / 2.0, (right + left) / 2.0, 0.0);
        let size = Vec3::new(length + 2.0 * margin, left - right + 2.0 * margin, 0.0);
        let other = Rectangle::new(centre, Vec3::new(1.0, 0.0, 0.0), size);
        let first = (gap - self.body.size.y).max(0.0);
        let last = gap + length + self.body.size.x;
        let mut ahead = first;
        let mut earlier = first;
        for trial in 0..=TRIALS {
            // The front is the likeliest to touch, so the trials lie closest together there.
            let share = f64::from(trial) / f64::from(TRIALS);
            let distance = first + (last - first) * share * share;
            let Sideways { offset, slope } = steering.after(distance, self.speed);
            let forward = Vec3::new((1.0 - slope * slope).max(0.0).sqrt(), slope.clamp(-1.0, 1.0), 0.0);
            ahead += (distance - earlier) * forward.x;
            earlier = distance;
            let centre =
                Vec3::new(ahead, offset, 0.0) - forward * self.reference() + Vec3::new(self.reference(), 0.0, 0.0);
            if Rectangle::new(centre, forward, self.body.size).touches(&other) {
                return true;
            }
        }
        false
    }
}
