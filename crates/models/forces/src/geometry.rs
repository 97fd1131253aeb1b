//! Vectors, segments and polygons, seen from above.

use std::f64::consts::{PI, TAU};

use sdl::{Fault, Vec3};

/// In metres, well past the moon. Beyond it a float could no longer tell whether an entity has arrived.
pub const FARTHEST: f64 = 1e9;

#[derive(Clone, Copy)]
pub struct Segment {
    pub from: Vec3,
    pub to: Vec3,
}

impl Segment {
    /// Whether a move along this segment passes through `line`. Ending on the line counts, and starting on it does not.
    pub fn crosses(self, line: Self) -> bool {
        let before = line.side_of(self.from);
        let after = line.side_of(self.to);
        before != 0.0 && before * after <= 0.0 && self.side_of(line.from) * self.side_of(line.to) <= 0.0
    }

    /// Positive for a point to its left, negative to its right, and zero in line with it.
    fn side_of(self, point: Vec3) -> f64 {
        let Self { from, to } = self;
        (to.x - from.x) * (point.y - from.y) - (to.y - from.y) * (point.x - from.x)
    }

    fn contains(self, point: Vec3) -> bool {
        let is_between = |a: f64, b: f64, value: f64| (a.min(b)..=a.max(b)).contains(&value);
        self.side_of(point) == 0.0
            && is_between(self.from.x, self.to.x, point.x)
            && is_between(self.from.y, self.to.y, point.y)
    }
}

/// Whether a point is inside a polygon or on its edge. From inside, a ray to the east meets an odd number of edges.
pub fn polygon_contains(corners: &[Vec3], point: Vec3) -> bool {
    let mut is_inside = false;
    for (index, &from) in corners.iter().enumerate() {
        let to = corners[(index + 1) % corners.len()];
        let edge = Segment { from, to };
        if edge.contains(point) {
            return true;
        }
        let spans_the_ray = (from.y > point.y) != (to.y > point.y);
        let is_to_the_east = (edge.side_of(point) > 0.0) == (to.y > from.y);
        if spans_the_ray && is_to_the_east {
            is_inside = !is_inside;
        }
    }
    is_inside
}

/// Refuses too few points, and any that is too far away.
pub fn check_points(points: &[Vec3], fewest: usize) -> Result<(), Fault> {
    if points.len() < fewest {
        return Err(format!("`points` has {}, and needs at least {fewest}", points.len()).into());
    }
    if !points.iter().all(|point| point.norm() <= FARTHEST) {
        return Err(format!("a point must be within {FARTHEST:e} m of the origin").into());
    }
    Ok(())
}

/// Whether a vector is at most this long. It takes no square root.
pub fn is_within(vector: Vec3, length: f64) -> bool {
    vector.dot(vector) <= length * length
}

/// A vector without its height.
pub fn horizontal(vector: Vec3) -> Vec3 {
    Vec3 { z: 0.0, ..vector }
}

/// A vector turned anticlockwise about z.
pub fn turned(vector: Vec3, angle: f64) -> Vec3 {
    let (sin, cos) = libm::sincos(angle);
    Vec3::new(vector.x * cos - vector.y * sin, vector.x * sin + vector.y * cos, vector.z)
}

/// The heading in which a vector points.
pub fn heading_of(vector: Vec3) -> f64 {
    libm::atan2(vector.y, vector.x)
}

/// The same angle, between -π and π.
pub fn wrapped(angle: f64) -> f64 {
    if angle.abs() <= PI { angle } else { (angle + PI).rem_euclid(TAU) - PI }
}
