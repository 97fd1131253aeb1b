//! From a place on a lane to its point and its direction, and back.

use std::f64::consts::PI;

use sdl::Vec3;
use sdl_basics::{left_of, wrapped};

use super::lane::Straight;
use super::{Lane, Network, Place, Track};

/// The road at one place, as one sees it who goes along the track.
#[derive(Clone, Copy)]
pub struct Station {
    pub position: Vec3,
    pub s: f64,
    /// The direction of the reference line, as a unit vector and as an angle.
    pub tangent: Vec3,
    pub tangent_heading: f64,
    /// How far the place moves along the tangent, and to its left, for each metre along the lane's centre.
    ///
    /// The first differs from 1 on a curve, and the second from 0 in a taper.
    forward: f64,
    sideways: f64,
}

/// Newton's method starts near the answer, so this is plenty.
const ITERATIONS: usize = 6;

impl Station {
    /// The heading of one who keeps its offset.
    #[inline]
    pub fn heading(&self) -> f64 {
        self.heading_with(0.0)
    }

    /// The heading of one whose offset grows by `lean` for each metre that it travels.
    #[inline]
    pub fn heading_with(&self, lean: f64) -> f64 {
        if lean == 0.0 && self.sideways == 0.0 {
            return self.tangent_heading;
        }
        let along = self.along_for(1.0, lean);
        wrapped(self.tangent_heading + libm::atan2(self.sideways * along + lean, self.forward * along))
    }

    /// Undoes [`heading_with`](Self::heading_with), for a heading within a right angle of the lane's.
    pub fn lean_for(&self, heading: f64) -> f64 {
        let (sin, cos) = libm::sincos(heading - self.tangent_heading);
        (sin - self.sideways * cos / self.forward).clamp(-1.0, 1.0)
    }

    /// The metres along the lane's centre that one gains who travels `distance`, while its offset grows by `shift`.
    pub fn along_for(&self, distance: f64, shift: f64) -> f64 {
        let square = self.forward * self.forward + self.sideways * self.sideways;
        let mixed = self.sideways * shift;
        let root = (mixed * mixed + square * (distance * distance - shift * shift)).max(0.0).sqrt();
        (root.copysign(distance) - mixed) / square
    }
}

impl Straight {
    #[inline(always)]
    pub fn station(&self, lane: &Lane, place: Place) -> Station {
        let metres = lane.oriented(place.track, place.along);
        let tangent = self.tangent * place.track.sign();
        let mut s = lane.from + metres;
        // The test is seldom true, and is faster than the call of `clamp`.
        if s < lane.from || s > lane.to {
            s = s.clamp(lane.from, lane.to);
        }
        Station {
            position: self.origin + self.tangent * metres + left_of(tangent) * place.offset,
            s,
            tangent,
            tangent_heading: self.headings[usize::from(place.track.is_backward)],
            forward: 1.0,
            sideways: 0.0,
        }
    }
}

impl Network {
    /// Beyond the ends of its lane, a place lies straight on.
    #[inline(always)]
    pub fn station(&self, place: Place) -> Station {
        let lane = &self[place.track.lane];
        match &lane.straight {
            Some(straight) => straight.station(lane, place),
            None => self.station_on_a_curve(place),
        }
    }

    fn station_on_a_curve(&self, place: Place) -> Station {
        let lane = &self[place.track.lane];
        let road = &self[lane.road];
        let s = lane.s_at(place.track, place.along);
        let frame = road.line.frame(s);
        let centre = lane.shape.centre.at(s);
        let slope = lane.shape.centre.slope(s);
        let across = centre + place.track.sign() * place.offset;
        let along_centre = frame.pace - frame.curvature * centre;
        let rate = (along_centre * along_centre + slope * slope).sqrt().clamp(0.05, 20.0);
        let tangent = frame.tangent * place.track.sign();
        let beyond = place.along - place.along.clamp(0.0, lane.length);
        Station {
            position: Vec3 { z: road.elevation.at(s), ..frame.point + frame.normal() * across + tangent * beyond },
            s,
            tangent,
            tangent_heading: wrapped(frame.heading + if place.track.is_backward { PI } else { 0.0 }),
            forward: (frame.pace - frame.curvature * across).max(0.05) / rate,
            sideways: slope / rate,
        }
    }

    pub fn centre(&self, track: Track, along: f64) -> Vec3 {
        self.station(Place { track, along, offset: 0.0 }).position
    }

    /// A point as a place on the track of one near it. It may lie beyond that track's ends.
    pub fn project(&self, point: Vec3, mut near: Place) -> Place {
        for _ in 0..ITERATIONS {
            let station = self.station(near);
            let away = point - station.position;
            let ahead = away.dot(station.tangent) / station.forward;
            near.along += ahead;
            near.offset += away.dot(left_of(station.tangent)) - station.sideways * ahead;
            if ahead.abs() < 1e-7 || self[near.track.lane].straight.is_some() {
                break;
            }
        }
        near
    }
}
