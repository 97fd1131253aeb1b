//! The phases of a map's traffic lights.

use std::f64::consts::PI;

use indexmap::IndexMap;
use pathfinding::undirected::connected_components::connected_components;
use sdl_basics::wrapped;

use super::{Network, Overlap, Place, RoadId, Track};

/// A traffic light or a sign of a map.
#[derive(Clone)]
pub struct Signal {
    pub id: String,
    /// Where it stands.
    pub place: Place,
    /// The stop lines that it governs. A light for pedestrians has none.
    pub lines: Vec<Place>,
    /// The number of the map's controller that it belongs to.
    pub controller: Option<usize>,
}

/// In seconds.
#[derive(Clone, Copy)]
pub struct Timing {
    pub green: f64,
    pub yellow: f64,
    pub red: f64,
    pub offset: f64,
}

/// In seconds: of each phase. Nobody has green for the last two, in which the junction clears.
const GREEN: f64 = 15.0;
const YELLOW: f64 = 3.0;
const PHASE: f64 = 20.0;

/// A stop line belongs to a junction that begins within this many metres.
const BEFORE_A_JUNCTION: f64 = 50.0;

/// What makes lights change together.
#[derive(PartialEq, Eq, Hash)]
enum Bond {
    /// One direction of one road.
    Approach(RoadId, bool),
    Controller(usize),
}

/// Gives each light a timing, such that groups whose ways cross or merge never have green together.
pub fn phase(network: &Network, lights: &[Signal]) -> Vec<Timing> {
    let groups = groups(network, lights);
    let rivals = rivals(network, lights, &groups);
    let mut phases = vec![0; groups.len()];
    for (group, rivals) in rivals.iter().enumerate() {
        let is_taken = |phase: &usize| rivals.iter().any(|&rival| rival < group && phases[rival] == *phase);
        phases[group] = (0..).find(|phase| !is_taken(phase)).unwrap_or(0);
    }

    let timing = |phase: usize, count: usize| Timing {
        green: GREEN,
        yellow: YELLOW,
        red: count as f64 * PHASE - GREEN - YELLOW,
        offset: phase as f64 * PHASE,
    };
    let mut timings = vec![timing(0, 2); lights.len()];
    // For each road, the number of phases at its lights, and those in which its own traffic has green.
    let mut by_road: IndexMap<RoadId, (usize, Vec<usize>)> = IndexMap::new();
    for junction in components(groups.len(), |group| rivals[group].clone()) {
        let count = junction.iter().map(|&group| phases[group] + 1).fold(2, usize::max);
        for group in junction {
            for &light in &groups[group] {
                timings[light] = timing(phases[group], count);
                let road = network[lights[light].place.track.lane].road;
                by_road.entry(road).or_insert((count, Vec::new())).1.push(phases[group]);
            }
        }
    }
    // Pedestrians add no phase. They cross while the traffic of their road has red.
    for (index, light) in lights.iter().enumerate().filter(|(_, light)| light.lines.is_empty()) {
        if let Some((count, taken)) = by_road.get(&network[light.place.track.lane].road) {
            timings[index] = timing((0..*count).find(|phase| !taken.contains(phase)).unwrap_or(0), *count);
        }
    }
    timings
}

/// The lights for vehicles, in sets that change together.
fn groups(network: &Network, lights: &[Signal]) -> Vec<Vec<usize>> {
    let mut bonds: IndexMap<Bond, Vec<usize>> = IndexMap::new();
    for (index, light) in lights.iter().enumerate() {
        for line in &light.lines {
            let approach = Bond::Approach(network[line.track.lane].road, line.track.is_backward);
            bonds.entry(approach).or_default().push(index);
        }
        if let Some(controller) = light.controller.filter(|_| !light.lines.is_empty()) {
            bonds.entry(Bond::Controller(controller)).or_default().push(index);
        }
    }
    let mut neighbours = vec![Vec::new(); lights.len()];
    for (bond, members) in &bonds {
        // SUMO writes one controller for a whole junction. That is no group, or crossing streams would get green.
        let heading = |light: usize| network.station(lights[light].lines[0]).heading();
        let is_across =
            |&light: &usize| (wrapped(heading(light) - heading(members[0])).abs() - PI / 2.0).abs() < PI / 4.0;
        if matches!(bond, Bond::Controller(_)) && members.iter().any(is_across) {
            continue;
        }
        for pair in members.windows(2) {
            neighbours[pair[0]].push(pair[1]);
            neighbours[pair[1]].push(pair[0]);
        }
    }
    let mut groups = components(lights.len(), |light| neighbours[light].clone());
    groups.retain(|group| !lights[group[0]].lines.is_empty());
    groups
}

/// For each group, those whose ways through the junction cross or join its own.
fn rivals(network: &Network, lights: &[Signal], groups: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let mut ways = vec![Vec::new(); groups.len()];
    let mut owners: IndexMap<Track, Vec<usize>> = IndexMap::new();
    for (group, members) in groups.iter().enumerate() {
        for line in members.iter().flat_map(|&light| &lights[light].lines) {
            add_ways(network, line.track, network[line.track.lane].length - line.along, &mut ways[group]);
        }
        for &way in &ways[group] {
            owners.entry(way).or_default().push(group);
        }
    }
    let rivals_of = |(group, ways): (usize, &Vec<Track>)| {
        let zones = ways.iter().flat_map(|&way| network.zones(way)).filter(|zone| zone.overlap == Overlap::Meet);
        zones.filter_map(|zone| owners.get(&zone.other)).flatten().copied().filter(|&other| other != group).collect()
    };
    ways.iter().enumerate().map(rivals_of).collect()
}

/// The connected parts of a graph on the numbers below `count`. The library's order is that of a hash, so it is sorted.
fn components(count: usize, neighbours: impl Fn(usize) -> Vec<usize>) -> Vec<Vec<usize>> {
    let all: Vec<_> = (0..count).collect();
    let mut parts = Vec::new();
    for part in connected_components(&all, |&index| neighbours(index)) {
        parts.push_mut(Vec::from_iter(part)).sort_unstable();
    }
    parts.sort();
    parts
}

/// Adds the tracks of the junction that begins `distance` after a stop line, at the end of `track` or later.
fn add_ways(network: &Network, track: Track, distance: f64, ways: &mut Vec<Track>) {
    let mut open = vec![(track, distance)];
    let mut seen = vec![track];
    while let Some((track, distance)) = open.pop() {
        if distance > BEFORE_A_JUNCTION {
            continue;
        }
        for &next in network.next(track) {
            let is_inside = network[next.lane].in_junction;
            let has_left = network[track.lane].in_junction && !is_inside;
            if !has_left && !seen.contains(&next) {
                seen.push(next);
                ways.extend(is_inside.then_some(next));
                open.push((next, if is_inside { 0.0 } else { distance + network[next.lane].length }));
            }
        }
    }
}
