//! `clearance` and `collides`: the boxes of two objects, seen from above.

use sdl::{Arguments, Dimension, Fault, Field, Function, Handle, Type, Vec3, View};

pub fn functions() -> Vec<Function> {
    let of_two_boxes = |function: Function| {
        let [a, b] = ["a", "b"].map(|name| Field::param(name, Type::object("Perceivable")));
        function.param(a).param(b).reads("Perceivable", &["position", "heading", "size"])
    };
    let clearance = Function::query("clearance", |world, arguments| outlines(world, arguments).map(clearance))
        .doc("The distance between two outlines in plan; never negative.")
        .returns(Type::Number(Dimension::LENGTH));
    let collides = Function::query("collides", |world, arguments| outlines(world, arguments).map(touch))
        .doc("Whether two outlines touch in plan.")
        .returns(Type::Bool);
    vec![of_two_boxes(clearance), of_two_boxes(collides)]
}

/// Turning a box leaves errors of about 1e-16 of its size, which must not part two that just touch.
const TOUCHING: f64 = 1e-9;

#[derive(Clone, Copy)]
struct Outline {
    centre: Vec3,
    /// Unit vectors along and across, each with the box's half extent that way.
    axes: [(Vec3, f64); 2],
}

fn outlines(world: &View, arguments: &Arguments) -> Result<[Outline; 2], Fault> {
    let outline = |name| {
        let object: Handle = arguments.get(name)?;
        let (position, size, (sin, cos)) =
            (world.position(object)?, world.size(object)?, libm::sincos(world.heading(object)?));
        let axes = [(Vec3::new(cos, sin, 0.0), size.x.abs() / 2.0), (Vec3::new(-sin, cos, 0.0), size.y.abs() / 2.0)];
        Ok::<_, Fault>(Outline { centre: Vec3 { z: 0.0, ..position }, axes })
    };
    Ok([outline("a")?, outline("b")?])
}

/// Two convex shapes are apart only if a line along one of their sides parts them.
fn touch([a, b]: [Outline; 2]) -> bool {
    let mut axes = a.axes.into_iter().chain(b.axes);
    axes.all(|(axis, _)| (b.centre - a.centre).dot(axis).abs() <= a.reach(axis) + b.reach(axis) + TOUCHING)
}

/// Of two that are apart, one is nearest to the other at a corner.
fn clearance([a, b]: [Outline; 2]) -> f64 {
    if touch([a, b]) {
        return 0.0;
    }
    let distances = a.corners().map(|corner| b.distance(corner)).into_iter();
    distances.chain(b.corners().map(|corner| a.distance(corner))).fold(f64::INFINITY, f64::min)
}

impl Outline {
    fn reach(&self, direction: Vec3) -> f64 {
        self.axes.iter().map(|(axis, half)| axis.dot(direction).abs() * half).sum()
    }

    fn corners(&self) -> [Vec3; 4] {
        let [along, across] = self.axes.map(|(axis, half)| axis * half);
        [along + across, along - across, across - along, -along - across].map(|corner| self.centre + corner)
    }

    fn distance(&self, point: Vec3) -> f64 {
        let [x, y] = self.axes.map(|(axis, half)| ((point - self.centre).dot(axis).abs() - half).max(0.0));
        Vec3::new(x, y, 0.0).norm()
    }
}
