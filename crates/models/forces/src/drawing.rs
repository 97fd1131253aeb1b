//! How entities and control objects are drawn: a frame for the object type and the force, and a sign for the icon.

use sdl::{Fault, Handle, Shape, View};

use crate::entity::Entity;
use crate::entity_type::Pattern;

const INK: &str = "#1f2630";
const CONTROL_INK: &str = "#3d4654";
const WRECK_FILL: &str = "#c9ccd1";

/// By the force's number, as are the frames below.
const FILLS: [&str; 4] = ["#fff3a0", "#8fd3f7", "#ff9a94", "#aef0ae"];

// The frames are those of military maps, as SVG path data: a quatrefoil, a rectangle, a diamond and a square. They are
// open below for what flies, and open above for what dives.
const QUATREFOIL: &str = "M-7-7a7 7 0 1 1 14 0a7 7 0 1 1 0 14a7 7 0 1 1-14 0a7 7 0 1 1 0-14z";
const DIAMOND: &str = "M0-15L15 0L0 15L-15 0z";
const SQUARE: &str = "M-11-11h22v22h-22z";
const LAND_FRAMES: [&str; 4] = [QUATREFOIL, "M-14-9h28v18h-28z", DIAMOND, SQUARE];
const SEA_FRAMES: [&str; 4] = [QUATREFOIL, "M-12 0a12 12 0 1 0 24 0a12 12 0 1 0-24 0", DIAMOND, SQUARE];
const AIR_FRAMES: [&str; 4] = [
    "M-7 9a7 7 0 1 1 0-14a7 7 0 1 1 14 0a7 7 0 1 1 0 14",
    "M-12 10C-12-22 12-22 12 10",
    "M-11 10V-5L0-15L11-5V10",
    "M-11 10V-12H11V10",
];
const SUBSURFACE_FRAMES: [&str; 4] = [
    "M-7-9a7 7 0 1 0 0 14a7 7 0 1 0 14 0a7 7 0 1 0 0-14",
    "M-12-10C-12 22 12 22 12-10",
    "M-11-10V5L0 15L11 5V-10",
    "M-11-10V12H11V-10",
];

// The kind and the domains of DIS that choose a frame.
const MUNITION: i32 = 2;
const AIR: i32 = 2;
const SURFACE: i32 = 3;
const SUBSURFACE: i32 = 4;
const SPACE: i32 = 5;

/// The frames for an object type.
fn frames(ty: Pattern) -> [&'static str; 4] {
    let [_, kind, domain, ..] = ty.0;
    // A munition's domain is that of its target, and it flies whatever that is.
    if kind == MUNITION && !ty.is_unit() {
        return AIR_FRAMES;
    }
    match domain {
        AIR | SPACE => AIR_FRAMES,
        SURFACE => SEA_FRAMES,
        SUBSURFACE => SUBSURFACE_FRAMES,
        _ => LAND_FRAMES,
    }
}

const WRECK_SIGN: &str = "M-15-15L15 15M-15 15L15-15";

/// The SVG path data for an icon.
fn sign(icon: &str) -> Option<&'static str> {
    match icon {
        "armour" | "armor" => Some("M-4-4h8a4 4 0 0 1 0 8h-8a4 4 0 0 1 0-8"),
        "motorised" => Some("M-7-3h14v5h-14zM-5 2v3M0 2v3M5 2v3"),
        "infantry" => Some("M-8-6L8 6M-8 6L8-6"),
        "helicopter" => Some("M-8-4L8 4v-8L-8 4z"),
        "aircraft" => Some("M0-7v14M-7 1L0-2L7 1M-3 7L0 5L3 7"),
        "platoon" => Some("M-7-19h2v2h-2zM-1-19h2v2h-2zM5-19h2v2h-2z"),
        "company" => Some("M0-23v8"),
        _ => None,
    }
}

pub fn entity(world: &View, handle: Handle) -> Result<Vec<Shape>, Fault> {
    let entity = world.object::<Entity>(handle).ok_or("it is gone")?;
    let icon: String = world.get(handle, "icon")?;
    let position = world.position(handle)?;
    let symbol = |path| Shape::symbol(position, path).stroke(INK);

    let force = entity.force_number();
    let fill = if entity.is_wreck { WRECK_FILL } else { FILLS[force] };
    let mut frame = symbol(frames(entity.ty)[force]).fill(fill);
    if entity.ty.is_unit() {
        frame = frame.dashed();
    }
    let mut shapes = match sign(&icon) {
        Some(sign) => vec![frame, symbol(sign)],
        // An icon that has no sign is shown by its first letters.
        None => vec![frame.text(&icon.to_uppercase().chars().take(3).collect::<String>())],
    };
    if entity.is_wreck {
        shapes.push(symbol(WRECK_SIGN));
    }
    Ok(shapes)
}

pub fn waypoint(world: &View, waypoint: Handle) -> Result<Vec<Shape>, Fault> {
    Ok(vec![Shape::symbol(world.position(waypoint)?, "M0 0v-17l11 4l-11 4").fill("#ffffff").stroke(CONTROL_INK)])
}

pub fn route(world: &View, route: Handle) -> Result<Vec<Shape>, Fault> {
    Ok(vec![Shape::line(world.get(route, "points")?, 0.0).stroke("#2f6fb3").dashed()])
}

pub fn area(world: &View, area: Handle) -> Result<Vec<Shape>, Fault> {
    Ok(vec![Shape::area(world.get(area, "points")?).fill("#3d465414").stroke(CONTROL_INK)])
}

pub fn phase_line(world: &View, line: Handle) -> Result<Vec<Shape>, Fault> {
    Ok(vec![Shape::line(vec![world.get(line, "a")?, world.get(line, "b")?], 0.0).stroke(CONTROL_INK)])
}
