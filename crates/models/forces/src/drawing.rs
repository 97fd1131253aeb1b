//! How entities and control objects are drawn: a frame and a colour for the force, and a sign for the icon.

use sdl::{Fault, Handle, Shape, Vec3, View};

use crate::entity::Entity;

const INK: &str = "#1f2630";
const CONTROL: &str = "#3d4654";

/// By the force's number, each a frame and its colour.
const FRAMES: [(&str, &str); 4] = [
    ("M-12 0a12 12 0 1 0 24 0a12 12 0 1 0-24 0", "#fff3a0"),
    ("M-14-9h28v18h-28z", "#8fd3f7"),
    ("M0-15L15 0L0 15L-15 0z", "#ff9a94"),
    ("M-11-11h22v22h-22z", "#aef0ae"),
];

const SIGNS: [(&str, &str); 7] = [
    ("armour", "M-4-4h8a4 4 0 0 1 0 8h-8a4 4 0 0 1 0-8"),
    ("motorised", "M-7-3h14v5h-14zM-5 2v3M0 2v3M5 2v3"),
    ("infantry", "M-8-6L8 6M-8 6L8-6"),
    ("helicopter", "M-8-4L8 4v-8L-8 4z"),
    ("aircraft", "M0-7v14M-7 1L0-2L7 1M-3 7L0 5L3 7"),
    ("platoon", "M-7-19h2v2h-2zM-1-19h2v2h-2zM5-19h2v2h-2z"),
    ("company", "M0-23v8"),
];

/// An icon that has no sign is shown by its first letters.
pub fn entity(world: &View, handle: Handle) -> Result<Vec<Shape>, Fault> {
    let (entity, icon) = (world.object::<Entity>(handle).ok_or("it is gone")?, world.get::<String>(handle, "icon")?);
    let ((frame, colour), position) = (FRAMES[entity.force_number()], world.position(handle)?);
    let frame = Shape::symbol(position, frame).fill(if entity.is_wreck { "#c9ccd1" } else { colour }).stroke(INK);
    let sign = SIGNS.iter().find(|(name, _)| *name == icon.replace("armor", "armour")).map(|&(_, sign)| sign);
    let frame =
        if sign.is_none() { frame.text(&icon.to_uppercase().chars().take(3).collect::<String>()) } else { frame };
    let signs = sign.into_iter().chain(entity.is_wreck.then_some("M-15-15L15 15M-15 15L15-15"));
    let frame = if entity.ty.is_unit() { frame.dashed() } else { frame };
    Ok([frame].into_iter().chain(signs.map(|sign| Shape::symbol(position, sign).stroke(INK))).collect())
}

pub fn waypoint(world: &View, waypoint: Handle) -> Result<Vec<Shape>, Fault> {
    Ok(vec![Shape::symbol(world.position(waypoint)?, "M0 0v-17l11 4l-11 4").fill("#ffffff").stroke(CONTROL)])
}

pub fn route(world: &View, route: Handle) -> Result<Vec<Shape>, Fault> {
    Ok(vec![Shape::line(world.get(route, "points")?, 0.0).stroke("#2f6fb3").dashed()])
}

pub fn area(world: &View, area: Handle) -> Result<Vec<Shape>, Fault> {
    Ok(vec![Shape::area(world.get(area, "points")?).fill("#3d465414").stroke(CONTROL)])
}

pub fn phase_line(world: &View, line: Handle) -> Result<Vec<Shape>, Fault> {
    Ok(vec![Shape::line(vec![world.get::<Vec3>(line, "a")?, world.get(line, "b")?], 0.0).stroke(CONTROL)])
}
