//! Motion along and across a lane, in closed form, so that no result depends on the step.

use std::f64::consts::PI;

use sdl::Ticket;

use crate::map::Side;

/// One step along the lane.
#[derive(Clone, Copy)]
pub struct Motion {
    pub distance: f64,
    /// At its end.
    pub speed: f64,
}

/// In m/s, and as a share of a lane change, so that rounding cannot make an action a step longer.
const DONE: f64 = 1e-9;

impl Motion {
    /// Changes speed at a rate, which is not negative, and holds the goal from the moment that it is reached.
    #[inline]
    pub fn towards(speed: f64, goal: f64, rate: f64, dt: f64) -> Self {
        let change = goal - speed;
        if change.abs() > rate * dt + DONE {
            let change = (rate * dt).copysign(change);
            return Self { distance: (speed + change / 2.0) * dt, speed: speed + change };
        }
        let time = if rate > 0.0 { (change.abs() / rate).min(dt) } else { 0.0 };
        Self { distance: goal * dt - change * time / 2.0, speed: goal }
    }

    /// Accelerates up to `most`, or brakes down to a stand.
    #[inline]
    pub fn accelerating(speed: f64, acceleration: f64, most: f64, dt: f64) -> Self {
        Self::towards(speed, if acceleration < 0.0 { 0.0 } else { most.max(speed) }, acceleration.abs(), dt)
    }
}

/// A move sideways, to the centre of a lane.
#[derive(Clone, Copy)]
pub struct Shift {
    /// The side on which that lane lies, until the vehicle's centre is on it.
    pub side: Option<Side>,
    /// To the left, in all.
    pub distance: f64,
    pub duration: f64,
    pub elapsed: f64,
    pub shape: Shape,
    /// `None` if it is the driver's own.
    pub caller: Option<Ticket>,
}

#[derive(Clone, Copy)]
pub enum Shape {
    Sinusoidal,
    Cubic,
    Linear,
}

pub const SHAPES: [(&str, Shape); 3] =
    [("sinusoidal", Shape::Sinusoidal), ("cubic", Shape::Cubic), ("linear", Shape::Linear)];

impl Shift {
    /// In seconds.
    pub const USUAL_DURATION: f64 = 3.0;

    /// As a driver does it.
    pub fn new(side: Option<Side>, distance: f64) -> Self {
        Self { side, distance, duration: Self::USUAL_DURATION, elapsed: 0.0, shape: Shape::Sinusoidal, caller: None }
    }

    pub fn is_done(&self) -> bool {
        self.elapsed >= self.duration * (1.0 - DONE)
    }

    /// The distance that is left, and the speed sideways.
    pub fn state(&self) -> (f64, f64) {
        let time = self.elapsed / self.duration;
        let (done, pace) = match self.shape {
            _ if self.is_done() => (1.0, 0.0),
            Shape::Sinusoidal => ((1.0 - libm::cos(PI * time)) / 2.0, PI / 2.0 * libm::sin(PI * time)),
            Shape::Cubic => (time * time * (3.0 - 2.0 * time), 6.0 * time * (1.0 - time)),
            Shape::Linear => (time, 1.0),
        };
        (self.distance * (1.0 - done), self.distance * pace / self.duration)
    }
}
