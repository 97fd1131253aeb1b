//! How far one step goes. It is in closed form, so that no result depends on the step.

use std::f64::consts::{FRAC_PI_2, PI};

/// In m/s and m/s^2. Nothing on a road comes near them, and they keep every sum finite.
pub const FASTEST: f64 = 1000.0;
pub const HARDEST: f64 = 1000.0;

/// In m/s, and as a share of an action, so that rounding cannot make one a step longer.
pub const DONE: f64 = 1e-9;

/// Both are negative in reverse.
#[derive(Clone, Copy)]
pub struct Travel {
    pub distance: f64,
    /// At the end of the step.
    pub speed: f64,
}

impl Travel {
    #[inline]
    pub fn steady(speed: f64, dt: f64) -> Self {
        Self { distance: speed * dt, speed }
    }

    /// Changes speed at a rate, which is not negative, and holds the goal from the moment that it is reached.
    #[inline(always)]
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
    #[inline(always)]
    pub fn accelerating(speed: f64, acceleration: f64, most: f64, dt: f64) -> Self {
        Self::towards(speed, if acceleration < 0.0 { 0.0 } else { most.max(speed) }, acceleration.abs(), dt)
    }
}

/// How a speed or an offset goes from one value to another. Each function takes the share of the time that is over.
#[derive(Clone, Copy, PartialEq)]
pub enum Easing {
    Sinusoidal,
    Cubic,
    Linear,
}

impl Easing {
    pub const NAMES: [&str; 3] = ["sinusoidal", "cubic", "linear"];

    pub fn named(name: &str) -> Self {
        match name {
            "sinusoidal" => Self::Sinusoidal,
            "cubic" => Self::Cubic,
            _ => Self::Linear,
        }
    }

    /// The share of the change that is done.
    pub fn at(self, share: f64) -> f64 {
        match self {
            Self::Sinusoidal => (1.0 - libm::cos(PI * share)) / 2.0,
            Self::Cubic => share * share * (3.0 - 2.0 * share),
            Self::Linear => share,
        }
    }

    pub fn slope(self, share: f64) -> f64 {
        match self {
            Self::Sinusoidal => FRAC_PI_2 * libm::sin(PI * share),
            Self::Cubic => 6.0 * share * (1.0 - share),
            Self::Linear => 1.0,
        }
    }

    /// The area under [`at`](Self::at), from the start.
    pub fn integral(self, share: f64) -> f64 {
        match self {
            Self::Sinusoidal => (share - libm::sin(PI * share) / PI) / 2.0,
            Self::Cubic => share * share * share * (1.0 - share / 2.0),
            Self::Linear => share * share / 2.0,
        }
    }

    pub fn steepest(self) -> f64 {
        self.slope(0.5)
    }
}
