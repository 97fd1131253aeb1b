//! One lane of one section of a road.

use std::f64::consts::PI;
use std::ops::Range;

use sdl::Vec3;

use super::{Cubic, Profile, Road, RoadId, wrapped};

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
    /// A shoulder or the like, where a script may send a vehicle but no driver goes.
    Verge,
    Other,
}

/// A lane as a map gives it. Its profiles are functions of `s`.
#[derive(Clone)]
pub struct LaneShape {
    /// OpenDRIVE's.
    pub id: i32,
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

/// Between two samples, in metres, a lane's length is taken to grow evenly with `s`.
const SAMPLE_SPACING: f64 = 2.0;
const MOST_SAMPLES_IN_A_PIECE: f64 = 16.0;

impl Lane {
    pub fn samples(&self) -> usize {
        self.s_of_metres.starts().count()
    }

    pub fn new(shape: LaneShape, road: (RoadId, &Road), section: Range<u32>, from: f64, to: f64) -> Self {
        let (straight, (road, &Road { in_junction, ref line, .. })) = (Straight::of(&shape, road.1, from, to), road);
        let mut breaks: Vec<_> = line
            .starts(from, to)
            .chain(shape.centre.starts().filter(|s| (from..to).contains(s)))
            .chain([from, to])
            .collect();
        breaks.sort_by(f64::total_cmp);
        breaks.dedup();
        let (mut length, mut s_of_metres, mut metres_of_s) = (0.0, Vec::new(), Vec::new());
        for pair in breaks.windows(2) {
            let (span, middle) = (pair[1] - pair[0], (pair[0] + pair[1]) / 2.0);
            let is_even = line.is_straight_at(middle) && shape.centre.is_level_at(middle);
            let count = if is_even { 1.0 } else { (span / SAMPLE_SPACING).ceil().min(MOST_SAMPLES_IN_A_PIECE) };
            for start in (0..count as u32).map(|index| pair[0] + span * f64::from(index) / count) {
                let s = start + span / count / 2.0;
                let along = 1.0 - line.frame(s).curvature * shape.centre.at(s);
                // The inside of a very tight curve has no length at all.
                let rate = libm::hypot(along, shape.centre.slope(s)).clamp(0.05, 20.0);
                s_of_metres.push((length, Cubic::linear(start, 1.0 / rate)));
                metres_of_s.push((start, Cubic::linear(length, rate)));
                length += rate * span / count;
            }
        }
        let (s_of_metres, metres_of_s) = (Profile::new(0.0, from, s_of_metres), Profile::new(from, 0.0, metres_of_s));
        Self {
            shape,
            road,
            in_junction,
            section,
            from,
            to,
            length,
            next: Default::default(),
            reach: f64::INFINITY,
            straight,
            s_of_metres,
            metres_of_s,
        }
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

    pub fn along_at(&self, track: Track, s: f64) -> f64 {
        self.oriented(track, self.metres_of_s.at(s).max(0.0).min(self.length))
    }

    #[inline]
    pub fn speed_limit(&self, s: f64) -> f64 {
        self.straight.as_ref().map_or_else(|| self.shape.speed_limit.at(s), |straight| straight.speed_limit)
    }

    pub fn set_speed_limit(&mut self, limit: f64) {
        self.shape.speed_limit = Profile::constant(limit);
        self.straight.iter_mut().for_each(|straight| straight.speed_limit = limit);
    }

    /// Each speed limit, with the distance along the track at which it begins.
    #[inline]
    pub fn limits(&self, track: Track) -> impl Iterator<Item = (f64, f64)> {
        let limits = &self.shape.speed_limit;
        let ranges = limits.starts().zip(limits.starts().skip(1).chain([self.to]));
        let ranges = ranges.map(|(from, to)| (from, to, limits.at(from))).filter(|(.., limit)| limit.is_finite());
        ranges.map(move |(from, to, limit)| (self.along_at(track, if track.is_backward { to } else { from }), limit))
    }

    /// Whether a driver may choose it.
    #[inline]
    pub fn carries(&self, track: Track) -> bool {
        self.shape.usage == Usage::Driving && self.shape.is_backward == track.is_backward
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
    #[inline]
    pub fn sign(self) -> f64 {
        if self == Self::Left { 1.0 } else { -1.0 }
    }

    pub fn name(self) -> &'static str {
        if self == Self::Left { "left" } else { "right" }
    }
}
