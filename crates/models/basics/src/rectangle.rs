//! A box seen from above.

use sdl::Vec3;

/// Turning a box leaves errors of about 1e-16 of its size. A gap of up to this many metres therefore counts as none.
pub const TOUCHING: f64 = 1e-9;

/// A rectangle in the ground plane.
#[derive(Clone, Copy)]
pub struct Rectangle {
    pub centre: Vec3,
    /// Its lengthwise axis, and then its crosswise one.
    axes: [Axis; 2],
}

#[derive(Clone, Copy)]
struct Axis {
    /// A unit vector.
    direction: Vec3,
    half_extent: f64,
}

/// The unit vector of a heading.
pub fn direction(heading: f64) -> Vec3 {
    let (sin, cos) = libm::sincos(heading);
    Vec3::new(cos, sin, 0.0)
}

/// A vector in the ground plane, turned a quarter to the left.
#[inline]
pub fn left_of(vector: Vec3) -> Vec3 {
    Vec3::new(-vector.y, vector.x, 0.0)
}

/// A vector without its height.
#[inline]
pub fn in_plan(vector: Vec3) -> Vec3 {
    Vec3 { z: 0.0, ..vector }
}

impl Rectangle {
    /// `forward` is a unit vector.
    pub fn new(centre: Vec3, forward: Vec3, size: Vec3) -> Self {
        let along = Axis { direction: forward, half_extent: size.x.abs() / 2.0 };
        let across = Axis { direction: left_of(forward), half_extent: size.y.abs() / 2.0 };
        Self { centre: in_plan(centre), axes: [along, across] }
    }

    pub fn touches(&self, other: &Self) -> bool {
        self.contact(other, Vec3::ZERO).is_some()
    }

    /// The first and the last time at which the two touch, if the other moves past this one at a velocity.
    ///
    /// By the separating axis theorem, two rectangles are apart only while they are so along one of their four axes.
    pub fn contact(&self, other: &Self, velocity: Vec3) -> Option<(f64, f64)> {
        let mut first = f64::NEG_INFINITY;
        let mut last = f64::INFINITY;
        for &Axis { direction, .. } in self.axes.iter().chain(&other.axes) {
            let reach = self.reach(direction) + other.reach(direction) + TOUCHING;
            let distance = (other.centre - self.centre).dot(direction);
            let rate = velocity.dot(direction);
            // Rounding gives two that move side by side a tiny rate, at which they would meet in a million years.
            if rate.abs() > 1e-12 {
                let [a, b] = [(-reach - distance) / rate, (reach - distance) / rate];
                first = first.max(a.min(b));
                last = last.min(a.max(b));
            } else if distance.is_nan() || distance.abs() > reach {
                return None;
            }
        }
        (first <= last).then_some((first, last))
    }

    /// How far along a ray it starts, if the ray meets it. `direction` is a unit vector.
    pub fn distance_along(&self, origin: Vec3, direction: Vec3) -> Option<f64> {
        let point = Self { centre: in_plan(origin), axes: self.axes.map(|axis| Axis { half_extent: 0.0, ..axis }) };
        let (first, last) = self.contact(&point, direction)?;
        (last > 0.0).then_some(first.max(0.0))
    }

    /// If two rectangles are apart, the shortest line between them ends at a corner of one.
    pub fn clearance(&self, other: &Self) -> f64 {
        if self.touches(other) {
            return 0.0;
        }
        let mut least_square = f64::INFINITY;
        for (from, to) in [(self, other), (other, self)] {
            for corner in from.corners() {
                least_square = least_square.min(to.square_of_distance_to(corner));
            }
        }
        least_square.sqrt()
    }

    /// The shortest move that would part two rectangles. It is along one of their four axes.
    pub fn overlap(&self, other: &Self) -> f64 {
        let along = |&Axis { direction, .. }: &Axis| {
            self.reach(direction) + other.reach(direction) - (other.centre - self.centre).dot(direction).abs()
        };
        self.axes.iter().chain(&other.axes).map(along).fold(f64::INFINITY, f64::min).max(0.0)
    }

    /// How far it extends from its centre along a unit vector.
    pub fn reach(&self, direction: Vec3) -> f64 {
        self.axes.iter().map(|axis| axis.direction.dot(direction).abs() * axis.half_extent).sum()
    }

    /// In order round it.
    pub fn corners(&self) -> [Vec3; 4] {
        let [along, across] = self.axes.map(|axis| axis.direction * axis.half_extent);
        [along + across, across - along, -along - across, along - across].map(|corner| self.centre + corner)
    }

    pub fn distance_to(&self, point: Vec3) -> f64 {
        self.square_of_distance_to(point).sqrt()
    }

    #[inline]
    fn square_of_distance_to(&self, point: Vec3) -> f64 {
        let beyond = |axis: Axis| ((point - self.centre).dot(axis.direction).abs() - axis.half_extent).max(0.0);
        let (x, y) = (beyond(self.axes[0]), beyond(self.axes[1]));
        x * x + y * y
    }
}
