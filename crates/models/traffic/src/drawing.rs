//! How roads, and what is on them, are drawn.

use sdl::{Fault, Handle, Shape, Vec3, View};
use sdl_basics::{direction, left_of};

use crate::map::{LaneId, Network, Place, RoadId, Side, Usage};
use crate::system::Traffic;
use crate::users::Vehicle;

const ASPHALT: &str = "#7b818a";
const MARKS: &str = "#f4f4f0";
const CRASHED: &str = "#e0392f";

const DOT: &str = "M-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0";

/// In metres: the length of a truck's cab.
const CAB: f64 = 2.0;

/// By their numbers, so that neighbours differ.
const PAINTS: [&str; 6] = ["#f2c14e", "#4f9de8", "#f7f7f4", "#5cc29a", "#b48be0", "#f09a56"];

/// In metres: between the points of a curve, and how far a point that is left out may lie off the line.
const SPACING: f64 = 1.0;
const FLATNESS: f64 = 0.02;

/// Of one lane, however long it is.
const MOST_POINTS: f64 = 4000.0;

/// The lanes first, and then their marks.
pub fn roads(world: &View, roads: impl Iterator<Item = RoadId>) -> Vec<Shape> {
    let Some(Traffic { network, .. }) = world.system() else { return Vec::new() };
    let mut lanes: Vec<_> = roads.flat_map(|road| network.lanes_of(road)).collect();
    lanes.sort_by_key(|&lane| network[lane].shape.usage == Usage::Driving);
    let surfaces = lanes.iter().map(|&lane| {
        let colour = match network[lane].shape.usage {
            Usage::Driving => ASPHALT,
            Usage::Reserved | Usage::Verge => "#9a9fa6",
            Usage::Other => "#d5d6d2",
        };
        let outline =
            edge(network, lane, Side::Left).into_iter().chain(edge(network, lane, Side::Right).into_iter().rev());
        // The stroke closes the seams between neighbours.
        Shape::area(outline.collect()).fill(colour).stroke(colour)
    });
    let marked =
        lanes.iter().filter(|&&lane| network[lane].shape.usage == Usage::Driving && !network[lane].in_junction);
    let marks = marked.flat_map(|&lane| [Side::Left, Side::Right].map(|side| mark(network, lane, side))).flatten();
    surfaces.chain(marks).map(Shape::scenery).collect()
}

/// Dashed between two lanes of one direction, of which only one draws it.
fn mark(network: &Network, lane: LaneId, side: Side) -> Option<Shape> {
    let is_alike = |other: LaneId| {
        network[other].shape.usage == Usage::Driving
            && network[other].shape.is_backward == network[lane].shape.is_backward
    };
    let line = || Shape::line(edge(network, lane, side), 0.15).stroke(MARKS);
    match network.neighbour(network.track(lane), side).is_some_and(|other| is_alike(other.lane)) {
        true => (side == Side::Left).then(|| line().dashed()),
        false => Some(line()),
    }
}

fn edge(network: &Network, lane: LaneId, side: Side) -> Vec<Vec3> {
    let (length, mut points) = (network[lane].length, Vec::<Vec3>::new());
    let pieces = (length / SPACING).ceil().clamp(1.0, MOST_POINTS);
    // From the last point that is kept, the way to the first after it.
    let mut direction = Vec3::ZERO;
    for piece in 0..=pieces as u32 {
        let centre = Place { track: network.track(lane), along: length * f64::from(piece) / pieces, offset: 0.0 };
        let point = network.station(Place { offset: side.sign() * network.width(centre) / 2.0, ..centre }).position;
        match &mut points[..] {
            [.., kept, last] if ((point - *kept) - direction * (point - *kept).dot(direction)).norm() < FLATNESS => {
                *last = point
            }
            _ => {
                direction = points.last().map_or(Vec3::ZERO, |&last| (point - last) / (point - last).norm());
                points.push(point);
            }
        }
    }
    points
}

pub fn vehicle(world: &View, vehicle: Handle) -> Result<Vec<Shape>, Fault> {
    let paint = if world.get(vehicle, "crashed")? { CRASHED } else { PAINTS[vehicle.number() as usize % PAINTS.len()] };
    let mut shapes = vec![world.cuboid(vehicle)?.fill(paint).stroke("#23272e")];
    let centre = world.position(vehicle)?;
    match world.object::<Vehicle>(vehicle).map(|vehicle| vehicle.category.as_str()) {
        // The rider, without whom it would be too small to see.
        Some("motorbike" | "bicycle") => shapes.push(Shape::symbol(centre, DOT).fill(paint).stroke("#23272e")),
        // The back of the cab.
        Some("van" | "truck") => {
            let size = world.size(vehicle)?;
            let forward = direction(world.heading(vehicle)?);
            let middle = centre + forward * (size.x / 2.0 - CAB.min(size.x / 2.0));
            let ends = [-0.5, 0.5].map(|side| middle + left_of(forward) * (side * size.y));
            shapes.push(Shape::line(ends.into(), 0.15).stroke("#23272e"));
        }
        _ => {}
    }
    Ok(shapes)
}

pub fn obstacle(world: &View, obstacle: Handle) -> Result<Vec<Shape>, Fault> {
    let paint = if world.get(obstacle, "crashed")? { CRASHED } else { "#a08466" };
    Ok(vec![world.cuboid(obstacle)?.fill(paint).stroke("#23272e")])
}

pub fn pedestrian(world: &View, pedestrian: Handle) -> Result<Vec<Shape>, Fault> {
    let colour = if world.get(pedestrian, "crashed")? { CRASHED } else { "#f58a1f" };
    Ok(vec![Shape::symbol(world.position(pedestrian)?, DOT).fill(colour).stroke("#23272e")])
}

/// A light or a sign is drawn as its stop lines.
pub fn stop_lines(world: &View, post: Handle, colour: &str) -> Vec<Shape> {
    let Some(Traffic { network, stop_lines, .. }) = world.system() else { return Vec::new() };
    let ends = |place: Place| {
        [-0.45, 0.45].map(|side| network.station(Place { offset: side * network.width(place), ..place }).position)
    };
    stop_lines.lines_of(post).map(|place| Shape::line(ends(place).into(), 0.7).stroke(colour)).collect()
}
