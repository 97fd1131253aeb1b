//! The offset from a lane's centre, as a road user moves along it.
//!
//! The offset is the sum of a plan and a correction. The plan holds an offset or shifts to another. The correction takes
//! up whatever does not fit the plan, such as a given heading, a kink in the lane or a change that is broken off, and
//! fades out over some metres. So the heading never jumps, and nothing moves sideways while it stands.

use sdl::Ticket;

use super::travel::{DONE, Easing};
use crate::map::{Cubic, Side};

/// A planned move sideways turns at most this far from the lane. It is the sine of about 40 degrees.
const STEEPEST_SHIFT: f64 = 0.65;

/// In metres. It curves no more tightly.
const TIGHTEST_RADIUS: f64 = 3.0;

/// In seconds and metres: how long a correction of the heading takes, and the least way that it needs.
const CORRECTION_TIME: f64 = 1.5;
const SHORTEST_CORRECTION: f64 = 4.0;

/// In metres: how far a correction of the heading may swing out, unless that takes more than the tyres can give.
const SWING: f64 = 0.35;

/// In m/s^2, sideways.
const GRIP: f64 = 15.0;
const COMFORT: f64 = 2.0;

/// An error in the offset or the slope that is smaller comes from rounding.
const NEGLIGIBLE: f64 = 1e-7;

#[derive(Clone, Copy, Default)]
pub struct Sideways {
    pub offset: f64,
    /// How much the offset grows for each metre travelled, forwards or backwards.
    pub slope: f64,
}

#[derive(Clone, Copy)]
pub struct Steering {
    /// The offset that it ends at.
    pub target: f64,
    pub shift: Option<Shift>,
    correction: Option<Correction>,
}

/// A planned move to the target. It takes a time, and at least a distance, so at a stand it waits.
#[derive(Clone, Copy)]
pub struct Shift {
    pub from: f64,
    pub easing: Easing,
    /// In seconds. With 0, the distance alone counts.
    pub duration: f64,
    pub length: f64,
    /// The share that is over.
    pub progress: f64,
    /// The side on which the new lane lies, if it changes lane.
    pub side: Option<Side>,
    /// `None` if it is the driver's own.
    pub caller: Option<Ticket>,
}

#[derive(Clone, Copy)]
struct Correction {
    curve: Cubic,
    length: f64,
    travelled: f64,
}

impl Shift {
    /// In seconds.
    pub const USUAL_DURATION: f64 = 3.0;

    /// The least distance in which a road user can move so far sideways.
    pub fn least_length(width: f64, easing: Easing) -> f64 {
        let for_turning = if easing == Easing::Linear { 0.0 } else { (6.0 * width.abs() * TIGHTEST_RADIUS).sqrt() };
        (width.abs() * easing.steepest() / STEEPEST_SHIFT).max(for_turning).max(NEGLIGIBLE)
    }

    pub fn is_done(&self) -> bool {
        self.progress >= 1.0 - DONE
    }
}

impl Steering {
    pub fn holding(target: f64) -> Self {
        Self { target, shift: None, correction: None }
    }

    pub fn shifting(target: f64, shift: Shift) -> Self {
        let length = shift.length.max(Shift::least_length(target - shift.from, shift.easing));
        Self { target, shift: Some(Shift { length, ..shift }), correction: None }
    }

    /// Whether there is nothing left to steer for one who has this offset.
    pub fn is_idle(&self, offset: f64) -> bool {
        self.shift.is_none() && self.correction.is_none() && (offset - self.target).abs() < NEGLIGIBLE
    }

    /// Starts a new correction, unless the present one already accounts for how the road user really stands.
    pub fn absorb(&mut self, actual: Sideways, speed: f64) {
        let planned = self.planned(speed);
        let known = self.correction.map_or(Sideways::default(), |correction| correction.state());
        let mut error = Sideways { offset: actual.offset - planned.offset, slope: actual.slope - planned.slope };
        // A linear shift is asked for because of its corners.
        if self.shift.is_some_and(|shift| shift.easing == Easing::Linear) {
            error.slope = known.slope;
        }
        if (error.offset - known.offset).abs() > NEGLIGIBLE || (error.slope - known.slope).abs() > NEGLIGIBLE {
            self.correction = Some(Correction::new(error, speed.abs()));
        }
    }

    /// Moves on by a distance, which is not negative. `speed` is that at the end.
    pub fn advance(&mut self, distance: f64, dt: f64, speed: f64) -> Sideways {
        if let Some(shift) = &mut self.shift {
            shift.progress += (dt / shift.duration).min(distance / shift.length);
        }
        if let Some(correction) = &mut self.correction {
            correction.travelled += distance;
        }
        self.correction.take_if(|correction| correction.travelled >= correction.length);
        let planned = self.planned(speed);
        let error = self.correction.map_or(Sideways::default(), |correction| correction.state());
        Sideways { offset: planned.offset + error.offset, slope: planned.slope + error.slope }
    }

    /// Where it will be after a distance, if it keeps its speed.
    pub fn after(mut self, distance: f64, speed: f64) -> Sideways {
        self.advance(distance, distance / speed.abs().max(NEGLIGIBLE), speed)
    }

    fn planned(&self, speed: f64) -> Sideways {
        let Some(shift) = self.shift.filter(|shift| !shift.is_done()) else {
            return Sideways { offset: self.target, slope: 0.0 };
        };
        let width = self.target - shift.from;
        let length = shift.length.max(shift.duration * speed.abs());
        Sideways {
            offset: shift.from + width * shift.easing.at(shift.progress),
            slope: width * shift.easing.slope(shift.progress) / length,
        }
    }
}

impl Correction {
    /// The cubic swings out by 4/27 of its slope times its length, and bends most where it starts.
    fn new(error: Sideways, speed: f64) -> Self {
        let Sideways { offset, slope } = error;
        let for_the_heading = (CORRECTION_TIME * speed).min(SWING * 27.0 / 4.0 / slope.abs());
        let within_grip = 4.0 * slope.abs() * speed * speed / GRIP;
        let for_the_offset = (speed * (6.0 * offset.abs() / COMFORT).sqrt()).max(3.0 * offset.abs());
        let length = for_the_heading.max(within_grip).max(for_the_offset).max(SHORTEST_CORRECTION);
        Self { curve: Cubic::through(length, (offset, slope), (0.0, 0.0)), length, travelled: 0.0 }
    }

    fn state(&self) -> Sideways {
        Sideways { offset: self.curve.at(self.travelled), slope: self.curve.slope(self.travelled) }
    }
}
