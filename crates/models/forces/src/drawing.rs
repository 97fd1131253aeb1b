//! How entities and control objects are drawn: a frame and a colour for the force, and a sign for the icon.

use sdl::{Fault, Handle, Shape, View};

use crate::entity::Entity;

const INK: &str = "#1f2630";
const CONTROL_INK: &str = "#3d4654";
const WRECK_FILL: &str = "#c9ccd1";

struct Frame {
    /// SVG path data.
    path: &'static str,
    fill: &'static str,
}

/// By the force's number.
const FRAMES: [Frame; 4] = [
    Frame { path: "M-12 0a12 12 0 1 0 24 0a12 12 0 1 0-24 0", fill: "#fff3a0" },
    Frame { path: "M-14-9h28v18h-28z", fill: "#8fd3f7" },
    Frame { path: "M0-15L15 0L0 15L-15 0z", fill: "#ff9a94" },
    Frame { path: "M-11-11h22v22h-22z", fill: "#aef0ae" },
];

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

    let Frame { path, fill } = FRAMES[entity.force_number()];
    let mut frame = symbol(path).fill(if entity.is_wreck { WRECK_FILL } else { fill });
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
