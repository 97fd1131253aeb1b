//! Whether one box can be seen from another.

use std::f64::consts::PI;

use sdl::{Fault, Handle, Vec3, View};

use crate::contact::wrapped;
use crate::rectangle::{Rectangle, direction, in_plan};

/// A sensor in the middle of a box's front.
pub struct Sensor {
    eye: Vec3,
    heading: f64,
    range: f64,
    /// The whole angle of view.
    field: f64,
}

pub fn outline(object: Handle, world: &View) -> Result<Rectangle, Fault> {
    Ok(Rectangle::new(world.position(object)?, direction(world.heading(object)?), world.size(object)?))
}

/// Whether any part of `target` is in view, and not hidden by a solid box.
pub fn is_visible(observer: Handle, target: Handle, range: f64, field: f64, world: &View) -> Result<bool, Fault> {
    let heading = world.heading(observer)?;
    let eye = world.position(observer)? + direction(heading) * (world.size(observer)?.x.abs() / 2.0);
    let sensor = Sensor { eye, heading, range, field };
    let target_outline = outline(target, world)?;
    if target_outline.distance_to(eye) > range {
        return Ok(false);
    }
    let target_position = world.position(target)?;
    let farthest = in_plan(target_position - eye).norm() + world.size(target)?.norm() / 2.0;
    let mut screens = Vec::new();
    for other in world.solids(&[])? {
        let position = world.position(other)?;
        let size = world.size(other)?;
        let is_near = in_plan(position - eye).norm() - size.norm() / 2.0 < farthest.min(range);
        // A bridge overhead, or a car under it, hides nothing.
        let is_level = position.z + size.z.abs() / 2.0 >= eye.z.min(target_position.z)
            && position.z - size.z.abs() / 2.0 <= eye.z.max(target_position.z);
        if other != observer && other != target && is_near && is_level {
            screens.push(outline(other, world)?);
        }
    }
    Ok(sensor.sees(&target_outline, &screens))
}

impl Sensor {
    /// What a ray meets first changes only at certain bearings, so one ray between each two of those decides.
    fn sees(&self, target: &Rectangle, screens: &[Rectangle]) -> bool {
        let half_field = (self.field / 2.0).min(PI);
        let corners = screens.iter().chain([target]).flat_map(Rectangle::corners);
        let mut bearings: Vec<_> =
            corners.chain(self.points_at_range(target)).map(|point| self.bearing(point)).collect();
        bearings.retain(|bearing| bearing.abs() < half_field);
        bearings.extend([-half_field, half_field]);
        bearings.sort_by(f64::total_cmp);
        bearings.windows(2).any(|pair| {
            let ray = direction(self.heading + (pair[0] + pair[1]) / 2.0);
            let Some(distance) = target.distance_along(self.eye, ray) else { return false };
            let hides = |screen: &Rectangle| screen.distance_along(self.eye, ray).is_some_and(|to| to < distance);
            distance <= self.range && !screens.iter().any(hides)
        })
    }

    fn bearing(&self, point: Vec3) -> f64 {
        wrapped(libm::atan2(point.y - self.eye.y, point.x - self.eye.x) - self.heading)
    }

    /// Where the lines of a rectangle's sides cross the edge of the range.
    fn points_at_range(&self, rectangle: &Rectangle) -> Vec<Vec3> {
        let corners = rectangle.corners();
        let mut points = Vec::new();
        for (index, &corner) in corners.iter().enumerate() {
            let side = corners[(index + 1) % 4] - corner;
            let side = side / side.norm();
            let nearest = corner + side * (self.eye - corner).dot(side);
            let distance = in_plan(nearest - self.eye).norm();
            let half_chord = (self.range * self.range - distance * distance).sqrt();
            if half_chord.is_finite() {
                points.extend([nearest + side * half_chord, nearest - side * half_chord]);
            }
        }
        points
    }
}
