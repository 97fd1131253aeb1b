//! `clearance` and `collides`: the boxes of two objects, seen from above.

use sdl::{Arguments, Data, Dimension, Fault, Field, Function, Handle, Type, Vec3, View};

/// Turning a box leaves errors of about 1e-16 of its size. A gap of up to this many metres therefore counts as none.
const TOUCHING: f64 = 1e-9;

pub fn functions() -> Vec<Function> {
    vec![
        query_of_two("clearance", Outline::clearance)
            .doc("The distance between two outlines, seen from above; never negative.")
            .returns(Type::Number(Dimension::LENGTH)),
        query_of_two("collides", Outline::touches)
            .doc("Whether two outlines touch, seen from above.")
            .returns(Type::Bool),
    ]
}

/// A query that compares the outlines of its parameters `a` and `b`.
fn query_of_two<R: Data + 'static>(name: &str, compare: fn(&Outline, &Outline) -> R) -> Function {
    let body = move |world: &View, arguments: &Arguments| {
        let a = Outline::of(arguments.get("a")?, world)?;
        let b = Outline::of(arguments.get("b")?, world)?;
        Ok(compare(&a, &b))
    };
    Function::query(name, body)
        .param(Field::param("a", Type::object("Perceivable")))
        .param(Field::param("b", Type::object("Perceivable")))
        .reads("Perceivable", &["position", "heading", "size"])
}

/// A rectangle in the ground plane.
struct Outline {
    centre: Vec3,
    /// Its lengthwise axis, and then its crosswise one.
    axes: [Axis; 2],
}

#[derive(Clone, Copy)]
struct Axis {
    /// A unit vector.
    direction: Vec3,
    half_extent: f64,
}

impl Outline {
    fn of(object: Handle, world: &View) -> Result<Self, Fault> {
        let position = world.position(object)?;
        let size = world.size(object)?;
        let (sin, cos) = libm::sincos(world.heading(object)?);
        let along = Axis { direction: Vec3::new(cos, sin, 0.0), half_extent: size.x.abs() / 2.0 };
        let across = Axis { direction: Vec3::new(-sin, cos, 0.0), half_extent: size.y.abs() / 2.0 };
        Ok(Self { centre: Vec3 { z: 0.0, ..position }, axes: [along, across] })
    }

    /// By the separating axis theorem, two rectangles are apart only if they are so along one of their four axes.
    fn touches(&self, other: &Self) -> bool {
        let between = other.centre - self.centre;
        self.axes.iter().chain(&other.axes).all(|&Axis { direction, .. }| {
            between.dot(direction).abs() <= self.reach(direction) + other.reach(direction) + TOUCHING
        })
    }

    /// If two rectangles are apart, the shortest line between them ends at a corner of one.
    fn clearance(&self, other: &Self) -> f64 {
        if self.touches(other) {
            return 0.0;
        }
        let from_own_corners = self.corners().map(|corner| other.distance_to(corner));
        let from_other_corners = other.corners().map(|corner| self.distance_to(corner));
        from_own_corners.into_iter().chain(from_other_corners).fold(f64::INFINITY, f64::min)
    }

    /// How far it extends from its centre along a unit vector.
    fn reach(&self, direction: Vec3) -> f64 {
        self.axes.iter().map(|axis| axis.direction.dot(direction).abs() * axis.half_extent).sum()
    }

    fn corners(&self) -> [Vec3; 4] {
        let [along, across] = self.axes.map(|axis| axis.direction * axis.half_extent);
        [along + across, along - across, across - along, -along - across].map(|corner| self.centre + corner)
    }

    fn distance_to(&self, point: Vec3) -> f64 {
        let beyond = |axis: Axis| ((point - self.centre).dot(axis.direction).abs() - axis.half_extent).max(0.0);
        let [x, y] = self.axes.map(beyond);
        Vec3::new(x, y, 0.0).norm()
    }
}
