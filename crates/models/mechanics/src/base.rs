//! The `base` library. It is built in, but goes through the C ABI as any other library does.

use sdl::{Fault, Field, Handle, ObjectType, Shape, Type, Vec3, View};
use sdl_plugin::Model;
use sdl_plugin::loader::Kind;

use crate::behavior::type_with_layout;
use crate::layout::Layout;

/// The names under which `use library` and XML files find it.
pub const NAMES: [&str; 2] = ["base", "fhsim_base"];

const GRAVITY: Vec3 = Vec3::new(0.0, 0.0, -9.81);

pub fn types() -> Result<Vec<ObjectType>, Fault> {
    // These fields are kept out of the struct, to keep small what the integrator goes through many times in a step.
    let text = |name, doc| Field::param(name, Type::String).default("").doc(doc);
    let mass = type_with_layout(Layout::new(Kind::of::<Mass>()?).with_known_rate("pos", "vel"))
        .field(text("material", "The name of a material, for a host that draws it."))
        .field(text("mesh", "The name of a mesh, for a host that draws it."))
        .field(Field::param("scale", Type::FLOAT).default(1.0).doc("How large it is drawn."));
    let spring = Layout::new(Kind::of::<LinearSpring>()?)
        .with_derived_velocity("pos_a", "vel_a", "derived_vel_a")
        .with_derived_velocity("pos_b", "vel_b", "derived_vel_b");
    Ok(vec![mass.drawn(draw_mass), type_with_layout(spring).drawn(draw_spring)])
}

fn draw_mass(world: &View, mass: Handle) -> Result<Vec<Shape>, Fault> {
    let radius = (8.0 * world.get::<f64>(mass, "scale")?).clamp(1.0, 60.0);
    let circle = format!("M0 -{radius}a{radius} {radius} 0 1 0 0.01 0z");
    Ok(vec![Shape::symbol(world.get(mass, "pos")?, &circle).fill("#f2a541").stroke("#6b4310")])
}

fn draw_spring(world: &View, spring: Handle) -> Result<Vec<Shape>, Fault> {
    let a = world.get(spring, "pos_a")?;
    let b = world.get(spring, "pos_b")?;
    let is_rope = world.get(spring, "tension_only")?;
    let shape = if is_rope { Shape::line(vec![a, b], 0.0) } else { Shape::spring(a, b) };
    Ok(vec![shape.stroke("#3d4654")])
}

/// A point mass.
#[derive(Clone, sdl::Object)]
#[object(name = "Body.Mass")]
struct Mass {
    /// Its mass.
    #[param(unit = "kg", range = 1e-12..=1e40)]
    mass: f64,
    /// Whether it falls along -z, at 9.81 m/s^2.
    #[param(default = false)]
    gravity: bool,
    /// Its position.
    #[param(default, unit = "m", state)]
    pos: Vec3,
    /// Its velocity.
    #[param(default, unit = "m/s", state)]
    vel: Vec3,
    /// The force on it: the value that is assigned, plus all the outputs that are connected.
    #[field(unit = "N", input)]
    force: Vec3,
}

impl Model for Mass {
    #[inline]
    fn rates(&self, _time: f64, rates: &mut Self) {
        rates.pos = self.vel;
        rates.vel = self.force / self.mass + if self.gravity { GRAVITY } else { Vec3::ZERO };
    }
}

/// A massless spring with a damper, between two points.
#[derive(Clone, sdl::Object)]
#[object(name = "Cable.LinearSpring")]
struct LinearSpring {
    /// Its tension for each metre that it is stretched.
    #[param(unit = "N/m", range = 0.0..=1e30)]
    stiffness: f64,
    /// Its length with no tension.
    #[param(unit = "m", range = 0.0..=1e30)]
    relaxed_length: f64,
    /// Its tension for each m/s at which it grows.
    #[param(default = 0.0, unit = "N*s/m", range = 0.0..=1e30)]
    damping: f64,
    /// Whether it goes slack, as a rope does, and never pushes.
    #[param(default = false)]
    tension_only: bool,
    /// The position of end A.
    #[field(unit = "m", input)]
    pos_a: Vec3,
    /// The position of end B.
    #[field(unit = "m", input)]
    pos_b: Vec3,
    /// The velocity of end A, for the damper. While it is zero, the damper follows what `pos_a` is connected to.
    #[field(unit = "m/s", input)]
    vel_a: Vec3,
    /// The velocity of end B, which works in the same way.
    #[field(unit = "m/s", input)]
    vel_b: Vec3,
    /// The force on end A.
    #[field(unit = "N", output)]
    force_a: Vec3,
    /// The force on end B.
    #[field(unit = "N", output)]
    force_b: Vec3,
    /// How fast `pos_a` changes, while it is connected and `vel_a` is not. Scripts do not see these two.
    #[field]
    derived_vel_a: Vec3,
    #[field]
    derived_vel_b: Vec3,
}

impl Model for LinearSpring {
    #[inline]
    fn outputs(&mut self, _time: f64) {
        let span = self.pos_a - self.pos_b;
        let length = span.norm();
        // With both ends in one place it has no direction, and so gives no force.
        let direction = span * if length > 0.0 { length.recip() } else { 0.0 };
        let vel_a = if self.vel_a == Vec3::ZERO { self.derived_vel_a } else { self.vel_a };
        let vel_b = if self.vel_b == Vec3::ZERO { self.derived_vel_b } else { self.vel_b };
        let tension = self.stiffness * (length - self.relaxed_length) + self.damping * (vel_a - vel_b).dot(direction);
        let is_slack = self.tension_only && (length < self.relaxed_length || tension < 0.0);
        self.force_b = direction * if is_slack { 0.0 } else { tension };
        self.force_a = -self.force_b;
    }
}
