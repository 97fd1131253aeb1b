//! One lane of one section of a road.

use std::ops::Range;

use super::{Cubic, Profile, ReferenceLine, RoadId};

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
    s_of_metres: Profile,
    metres_of_s: Profile,
}

/// Between two samples, in metres, a lane's length is taken to grow evenly with `s`.
const SAMPLE_SPACING: f64 = 2.0;
const MOST_SAMPLES_IN_A_PIECE: f64 = 16.0;

impl Lane {
    pub fn new(
        shape: LaneShape,
        (road, in_junction): (RoadId, bool),
        line: &ReferenceLine,
        section: Range<u32>,
        (from, to): (f64, f64),
    ) -> Self {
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
            s_of_metres,
            metres_of_s,
        }
    }

    /// Turns a distance from a track's start into one from the lane's lowest `s`, and back.
    #[inline]
    pub fn oriented(&self, track: Track, distance: f64) -> f64 {
        if track.is_backward { self.length - distance } else { distance }
    }

    #[inline]
    pub fn s_at(&self, track: Track, along: f64) -> f64 {
        self.s_of_metres.at(self.oriented(track, along)).max(self.from).min(self.to)
    }

    pub fn along_at(&self, track: Track, s: f64) -> f64 {
        self.oriented(track, self.metres_of_s.at(s).max(0.0).min(self.length))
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
    pub fn sign(self) -> f64 {
        if self == Self::Left { 1.0 } else { -1.0 }
    }

    pub fn name(self) -> &'static str {
        if self == Self::Left { "left" } else { "right" }
    }
}
