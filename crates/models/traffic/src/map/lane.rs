//! One lane of one section of a road.

use std::f64::consts::PI;
use std::ops::Range;

use sdl::Vec3;
use sdl_basics::wrapped;

use super::{Cubic, Profile, Road, RoadId};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LaneId(pub u32);

/// A lane and a direction of travel on it, which may be the wrong one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Track {
    pub lane: LaneId,
    /// Whether `s` falls.
    pub is_backward: bool,
}

/// As the driver sees it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Side {
    Left,
    Right,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Usage {
    Driving,
    /// For buses, for both directions, or the like. A driver takes it only where its own lane leads nowhere else.
    Reserved,
    /// A shoulder or the like, where a script may send a vehicle but no driver goes.
    Verge,
    Other,
}

/// A lane as a map gives it. Its profiles are functions of `s`.
#[derive(Clone)]
pub struct LaneShape {
    /// OpenDRIVE's.
    pub id: i32,
    /// Its type, as the map writes it.
    pub kind: String,
    pub usage: Usage,
    /// Whether its traffic runs against `s`.
    pub is_backward: bool,
    /// To the left of the reference line.
    pub centre: Profile,
    pub width: Profile,
    pub speed_limit: Profile,
}

#[derive(Clone)]
pub struct Lane {
    pub shape: LaneShape,
    pub road: RoadId,
    pub in_junction: bool,
    /// The lanes of its section, from right to left.
    pub section: Range<u32>,
    pub from: f64,
    pub to: f64,
    /// Along its centre, which on a curve differs from its range of `s`.
    pub length: f64,
    /// Where its two tracks lead, the backward one second.
    pub next: [Vec<Track>; 2],
    /// How far past its end one can drive without changing lane. Below zero if it is too narrow before its end.
    pub reach: f64,
    pub straight: Option<Straight>,
    /// Whether drivers use each of its two tracks.
    pub is_driven: [bool; 2],
    /// Whether it is only a painted strip, which a vehicle crosses to get to the lane beyond.
    pub is_strip: bool,
    /// Where its centre turns or jumps abruptly, in metres from its lowest `s`.
    pub kinks: Vec<f64>,
    /// In the order of `s`.
    pub bends: Vec<Bend>,
    /// The greatest curvature of those.
    pub sharpest: f64,
    /// The speed limits of its two tracks, the backward one second. Drivers look them up in every step.
    limits: [Vec<(f64, f64)>; 2],
    s_of_metres: Profile,
    metres_of_s: Profile,
}

/// A whole lane that is straight and level, with one width and one speed limit. Most are, and need no search.
#[derive(Clone, Copy)]
pub struct Straight {
    /// The centre at its lowest `s`.
    pub origin: Vec3,
    pub tangent: Vec3,
    /// Of its two tracks, the backward one second.
    pub headings: [f64; 2],
    pub width: f64,
    pub speed_limit: f64,
}

/// A stretch of a lane that curves about evenly. Its ends are in metres from the lane's lowest `s`.
#[derive(Clone, Copy)]
pub struct Bend {
    pub from: f64,
    pub to: f64,
    /// Never negative.
    pub curvature: f64,
}

/// Between two samples, in metres, a lane's length is taken to grow evenly with `s`.
const SAMPLE_SPACING: f64 = 2.0;
const MOST_SAMPLES_IN_A_PIECE: f64 = 16.0;

/// A lane goes on smoothly if it turns by less than this many radians, and jumps by less than this many metres.
pub const SMOOTH_TURN: f64 = 0.002;
pub const SMOOTH_GAP: f64 = 0.01;

/// In metres: how far before and after a joint a lane is looked at.
pub const BESIDE_A_JOINT: f64 = 1e-6;

/// In metres. A driver rounds a kink off over about this length.
const ROUNDING_LENGTH: f64 = 5.0;

/// Nobody slows down for less curvature than this, in 1/m.
const GENTLE: f64 = 1e-4;

/// In metres. A lane that is nowhere wider is no place to drive in.
const STRIP_WIDTH: f64 = 1.0;

/// The centre of a lane at one `s`.
struct Sample {
    point: Vec3,
    heading: f64,
    /// The metres along the centre for each unit of `s`.
    rate: f64,
}

impl Sample {
    fn at(s: f64, shape: &LaneShape, road: &Road) -> Self {
        let frame = road.line.frame(s);
        let across = shape.centre.at(s);
        let slope = shape.centre.slope(s);
        let along = frame.pace - frame.curvature * across;
        Self {
            point: frame.point + frame.normal() * across,
            heading: frame.heading + if slope == 0.0 { 0.0 } else { libm::atan2(slope, along.max(0.05)) },
            // The inside of a very tight curve has no length at all.
            rate: libm::hypot(along, slope).clamp(0.05, 20.0),
        }
    }
}

impl Lane {
    pub fn samples(&self) -> usize {
        self.s_of_metres.starts().count()
    }

    pub fn new(shape: LaneShape, id: RoadId, road: &Road, section: Range<u32>, from: f64, to: f64) -> Self {
        let is_narrow =
            (0..=8).all(|eighth| shape.width.at(from + (to - from) * f64::from(eighth) / 8.0) < STRIP_WIDTH);
        let mut lane = Self {
            road: id,
            in_junction: road.in_junction,
            section,
            from,
            to,
            length: 0.0,
            next: Default::default(),
            reach: f64::INFINITY,
            straight: Straight::of(&shape, road, from, to),
            is_driven: [false, true]
                .map(|is_backward| shape.usage == Usage::Driving && shape.is_backward == is_backward),
            is_strip: is_narrow && shape.usage != Usage::Driving,
            kinks: Vec::new(),
            bends: Vec::new(),
            sharpest: 0.0,
            limits: Default::default(),
            s_of_metres: Profile::constant(from),
            metres_of_s: Profile::constant(0.0),
            shape,
        };
        lane.measure(road);
        lane.list_limits();
        lane
    }

    /// Goes along the centre, and notes its length, its kinks and its bends.
    fn measure(&mut self, road: &Road) {
        let mut joints: Vec<_> = road.line.starts(self.from, self.to).chain([self.from, self.to]).collect();
        joints.extend(self.shape.centre.starts().filter(|s| (self.from..self.to).contains(s)));
        joints.sort_by(f64::total_cmp);
        joints.dedup();
        let mut s_of_metres = Vec::new();
        let mut metres_of_s = Vec::new();
        for pair in joints.windows(2) {
            if pair[0] > self.from {
                self.note_kink(pair[0], road);
            }
            let middle = (pair[0] + pair[1]) / 2.0;
            let is_even = road.line.is_straight_at(middle) && self.shape.centre.is_level_at(middle);
            let span = pair[1] - pair[0];
            let count = if is_even { 1.0 } else { (span / SAMPLE_SPACING).ceil().min(MOST_SAMPLES_IN_A_PIECE) };
            let spacing = span / count;
            for start in (0..count as u32).map(|index| pair[0] + spacing * f64::from(index)) {
                let [early, late] = [0.25, 0.75].map(|share| Sample::at(start + share * spacing, &self.shape, road));
                let rate = (early.rate + late.rate) / 2.0;
                s_of_metres.push((self.length, Cubic::linear(start, 1.0 / rate)));
                metres_of_s.push((start, Cubic::linear(self.length, rate)));
                let from = self.length;
                self.length += rate * spacing;
                let curvature = wrapped(late.heading - early.heading).abs() / (rate * spacing / 2.0);
                self.add_bend(Bend { from, to: self.length, curvature });
            }
        }
        self.s_of_metres = Profile::new(0.0, self.from, s_of_metres);
        self.metres_of_s = Profile::new(self.from, 0.0, metres_of_s);
    }

    fn note_kink(&mut self, s: f64, road: &Road) {
        let [before, after] = [-BESIDE_A_JOINT, BESIDE_A_JOINT].map(|shift| Sample::at(s + shift, &self.shape, road));
        let turn = wrapped(after.heading - before.heading).abs();
        if turn > SMOOTH_TURN || (after.point - before.point).norm() > SMOOTH_GAP {
            self.kinks.push(self.length);
            // The start of a taper is a slight kink, which takes no slowing down.
            let curvature = (turn - 0.1) / ROUNDING_LENGTH;
            self.add_bend(Bend { from: self.length, to: self.length, curvature });
        }
    }

    fn add_bend(&mut self, bend: Bend) {
        if !bend.curvature.is_finite() || bend.curvature < GENTLE {
            return;
        }
        self.sharpest = self.sharpest.max(bend.curvature);
        match self.bends.last_mut() {
            Some(last) if last.to == bend.from && (0.97..=1.001).contains(&(bend.curvature / last.curvature)) => {
                last.to = bend.to;
            }
            _ => self.bends.push(bend),
        }
    }

    /// The bends that reach into a range of distances along a track, each with the distance at which it begins.
    pub fn bends_within(&self, track: Track, from: f64, to: f64) -> impl Iterator<Item = (f64, f64)> {
        let [from, to] = [from, to].map(|along| self.oriented(track, along));
        let later = &self.bends[self.bends.partition_point(|bend| bend.to < from.min(to))..];
        let within = later.iter().take_while(move |bend| bend.from <= from.max(to));
        within.map(move |bend| {
            (self.oriented(track, if track.is_backward { bend.to } else { bend.from }), bend.curvature)
        })
    }

    /// The distance along a track to its first kink after `along`, or before it if `sense` is negative.
    pub fn next_kink(&self, track: Track, along: f64, sense: f64) -> Option<f64> {
        let metres = self.oriented(track, along);
        let kink = if sense * track.sign() > 0.0 {
            self.kinks.get(self.kinks.partition_point(|&kink| kink <= metres))
        } else {
            self.kinks[..self.kinks.partition_point(|&kink| kink < metres)].last()
        };
        kink.map(|&kink| self.oriented(track, kink))
    }

    /// Turns a distance from a track's start into one from the lane's lowest `s`, and back.
    #[inline]
    pub fn oriented(&self, track: Track, distance: f64) -> f64 {
        if track.is_backward { self.length - distance } else { distance }
    }

    #[inline(always)]
    pub fn s_at(&self, track: Track, along: f64) -> f64 {
        let metres = self.oriented(track, along);
        let s = if self.straight.is_some() { self.from + metres } else { self.s_of_metres.at(metres) };
        s.clamp(self.from, self.to)
    }

    #[inline]
    pub fn along_at(&self, track: Track, s: f64) -> f64 {
        self.oriented(track, self.metres_of_s.at(s).max(0.0).min(self.length))
    }

    #[inline]
    pub fn speed_limit(&self, s: f64) -> f64 {
        self.straight.as_ref().map_or_else(|| self.shape.speed_limit.at(s), |straight| straight.speed_limit)
    }

    #[inline]
    pub fn speed_limit_along(&self, track: Track, along: f64) -> f64 {
        self.shape.speed_limit.only_value().unwrap_or_else(|| self.speed_limit(self.s_at(track, along)))
    }

    pub fn set_speed_limit(&mut self, limit: f64) {
        self.shape.speed_limit = Profile::constant(limit);
        if let Some(straight) = &mut self.straight {
            straight.speed_limit = limit;
        }
        self.list_limits();
    }

    /// Each speed limit, with the distance along the track at which it begins.
    #[inline]
    pub fn limits(&self, track: Track) -> &[(f64, f64)] {
        &self.limits[usize::from(track.is_backward)]
    }

    fn list_limits(&mut self) {
        // Only the direction of these tracks is used.
        let tracks = [false, true].map(|is_backward| Track { is_backward, ..Track::default() });
        self.limits = tracks.map(|track| self.find_limits(track).collect());
    }

    fn find_limits(&self, track: Track) -> impl Iterator<Item = (f64, f64)> {
        let limits = &self.shape.speed_limit;
        let ranges = limits.starts().zip(limits.starts().skip(1).chain([self.to]));
        let ranges = ranges.map(|(from, to)| (from, to, limits.at(from))).filter(|(.., limit)| limit.is_finite());
        ranges.map(move |(from, to, limit)| (self.along_at(track, if track.is_backward { to } else { from }), limit))
    }

    /// Whether a driver may choose it.
    #[inline]
    pub fn carries(&self, track: Track) -> bool {
        self.is_driven[usize::from(track.is_backward)]
    }

    pub fn is_two_way(&self) -> bool {
        self.shape.kind.eq_ignore_ascii_case("bidirectional")
    }

    /// Whether it ends while its road goes on.
    #[inline]
    pub fn is_dead_end(&self) -> bool {
        self.reach <= 0.0
    }
}

impl Straight {
    fn of(shape: &LaneShape, road: &Road, from: f64, to: f64) -> Option<Self> {
        let is_constant =
            |profile: &Profile| profile.is_level_at(from) && profile.starts().all(|start| start <= from || to <= start);
        let is_straight = road.line.is_straight_at(from) && road.line.starts(from, to).next().is_none();
        (is_straight && [&shape.centre, &shape.width, &shape.speed_limit, &road.elevation].into_iter().all(is_constant))
            .then(|| {
                let frame = road.line.frame(from);
                Self {
                    origin: Vec3 { z: road.elevation.at(from), ..frame.point + frame.normal() * shape.centre.at(from) },
                    tangent: frame.tangent,
                    headings: [frame.heading, frame.heading + PI].map(wrapped),
                    width: shape.width.at(from),
                    speed_limit: shape.speed_limit.at(from),
                }
            })
    }
}

impl Track {
    #[inline]
    pub fn reversed(self) -> Self {
        Self { is_backward: !self.is_backward, ..self }
    }

    /// 1 along `s`, and -1 against it.
    #[inline]
    pub fn sign(self) -> f64 {
        if self.is_backward { -1.0 } else { 1.0 }
    }
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Left, Self::Right];

    #[inline]
    pub fn sign(self) -> f64 {
        if self == Self::Left { 1.0 } else { -1.0 }
    }

    pub fn opposite(self) -> Self {
        if self == Self::Left { Self::Right } else { Self::Left }
    }

    pub fn name(self) -> &'static str {
        if self == Self::Left { "left" } else { "right" }
    }
}
