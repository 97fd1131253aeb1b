//! The Intelligent Driver Model of Treiber, Hennecke and Helbing, with the exponent 4.

#[derive(Clone, Copy)]
pub struct Idm {
    pub time_gap: f64,
    pub min_gap: f64,
    pub acceleration: f64,
    /// The comfortable one.
    pub braking: f64,
    pub max_braking: f64,
    /// 1 / (2 sqrt(acceleration * braking)).
    caution: f64,
}

pub const TIME_GAP: f64 = 1.5;
pub const MIN_GAP: f64 = 2.0;
pub const ACCELERATION: f64 = 1.0;
pub const BRAKING: f64 = 1.5;
pub const MAX_BRAKING: f64 = 9.0;

/// In metres, in place of a gap that has closed.
const LEAST_GAP: f64 = 1e-3;

impl Idm {
    pub fn new(time_gap: f64, min_gap: f64, acceleration: f64, braking: f64, max_braking: f64) -> Self {
        let min_gap = min_gap.max(LEAST_GAP);
        let braking = braking.min(max_braking);
        Self { time_gap, min_gap, acceleration, braking, max_braking, caution: 0.5 / (acceleration * braking).sqrt() }
    }

    /// On a free road. A driver who is too fast slows down in comfort.
    #[inline]
    pub fn free(&self, speed: f64, wanted: f64) -> f64 {
        let ratio = if speed == wanted { 1.0 } else { speed / wanted };
        (self.acceleration * (1.0 - (ratio * ratio) * (ratio * ratio))).max(-self.braking)
    }

    /// What something ahead takes from that.
    #[inline]
    pub fn restraint(&self, speed: f64, gap: f64, their_speed: f64) -> f64 {
        let ratio = self.wanted_gap(speed, their_speed) / gap.max(LEAST_GAP);
        self.acceleration * ratio * ratio
    }

    /// The gap at which something ahead gives this restraint. Any wider one gives less.
    #[inline]
    pub fn gap_for(&self, restraint: f64, speed: f64, their_speed: f64) -> f64 {
        self.wanted_gap(speed, their_speed) * (self.acceleration / restraint).sqrt()
    }

    #[inline]
    pub fn wanted_gap(&self, speed: f64, their_speed: f64) -> f64 {
        self.min_gap + (speed * (self.time_gap + (speed - their_speed) * self.caution)).max(0.0)
    }

    /// In comfort.
    #[inline]
    pub fn stopping_distance(&self, speed: f64) -> f64 {
        speed * speed / (2.0 * self.braking)
    }
}

impl Default for Idm {
    fn default() -> Self {
        Self::new(TIME_GAP, MIN_GAP, ACCELERATION, BRAKING, MAX_BRAKING)
    }
}
