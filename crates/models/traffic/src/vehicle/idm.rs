//! The Intelligent Driver Model of Treiber, Hennecke and Helbing, with the exponent 4.

#[derive(Clone, Copy)]
pub struct Idm {
    pub time_gap: f64,
    pub min_gap: f64,
    pub acceleration: f64,
    /// The comfortable one.
    pub braking: f64,
    pub max_braking: f64,
}

/// In metres, in place of a gap that has closed.
const LEAST_GAP: f64 = 1e-3;

impl Idm {
    pub const USUAL: Self = Self { time_gap: 1.5, min_gap: 2.0, acceleration: 1.0, braking: 1.5, max_braking: 9.0 };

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

    #[inline]
    pub fn wanted_gap(&self, speed: f64, their_speed: f64) -> f64 {
        let closing = speed * (speed - their_speed) / (2.0 * (self.acceleration * self.braking).sqrt());
        self.min_gap.max(LEAST_GAP) + (speed * self.time_gap + closing).max(0.0)
    }

    /// In comfort.
    #[inline]
    pub fn stopping_distance(&self, speed: f64) -> f64 {
        speed * speed / (2.0 * self.braking)
    }
}

impl Default for Idm {
    fn default() -> Self {
        Self::USUAL
    }
}
