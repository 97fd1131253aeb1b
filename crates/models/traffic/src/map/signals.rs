//! A map's traffic lights, and their phases.

use indexmap::IndexMap;

use super::{Network, Place, RoadId, Track};

/// A dynamic signal of a map.
#[derive(Clone)]
pub struct Signal {
    pub id: String,
    /// Where the light stands.
    pub place: Place,
    /// The stop lines that it governs. A light for pedestrians has none.
    pub lines: Vec<Place>,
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

/// The lights for one direction of one road, which change together.
#[derive(Default)]
struct Approach {
    signals: Vec<usize>,
    /// Its ways through the junction.
    ways: Vec<Track>,
    has_pedestrians: bool,
    phase: usize,
}

/// Gives each signal a timing, such that approaches whose ways cross or merge never have green together.
pub fn phase(network: &Network, signals: &[Signal]) -> Vec<Timing> {
    // The second is a direction, or `None` for the pedestrians who cross that road.
    let mut approaches: IndexMap<(u32, Option<bool>), Approach> = IndexMap::new();
    for (index, signal) in signals.iter().enumerate() {
        let RoadId(road) = network[signal.place.track.lane].road;
        let approach = approaches.entry((road, signal.lines.first().map(|line| line.track.is_backward))).or_default();
        approach.signals.push(index);
        approach.has_pedestrians = signal.lines.is_empty();
        let lines = if approach.has_pedestrians { std::slice::from_ref(&signal.place) } else { &signal.lines };
        lines.iter().for_each(|line| {
            add_ways(network, line.track, network[line.track.lane].length - line.along, &mut approach.ways)
        });
    }
    approaches.sort_by_key(|_, approach| approach.has_pedestrians);

    let mut owners: IndexMap<Track, Vec<usize>> = IndexMap::new();
    for (index, approach) in approaches.values().enumerate() {
        approach.ways.iter().for_each(|&way| owners.entry(way).or_default().push(index));
    }
    let rivals: Vec<Vec<usize>> = approaches
        .iter()
        .enumerate()
        .map(|(index, (&(road, _), approach))| {
            let zones = approach.ways.iter().flat_map(|&way| network.zones(way)).filter(|zone| !zone.is_split);
            let crossing = zones.filter_map(|zone| owners.get(&zone.other)).flatten().copied();
            let on_its_road = if approach.has_pedestrians { &[Some(false), Some(true)][..] } else { &[None] };
            let on_its_road = on_its_road.iter().filter_map(|&other| approaches.get_index_of(&(road, other)));
            crossing.chain(on_its_road).filter(|&other| other != index).collect()
        })
        .collect();
    for (index, rivals) in rivals.iter().enumerate() {
        let is_taken = |phase: &usize| rivals.iter().any(|&rival| rival < index && approaches[rival].phase == *phase);
        approaches[index].phase = (0..).find(|phase| !is_taken(phase)).unwrap_or(0);
    }

    let mut timings = vec![Timing { green: GREEN, yellow: YELLOW, red: 0.0, offset: 0.0 }; signals.len()];
    let all: Vec<_> = (0..approaches.len()).collect();
    for junction in
        pathfinding::undirected::connected_components::connected_components(&all, |&index| rivals[index].clone())
    {
        let phases = junction.iter().map(|&index| approaches[index].phase + 1).fold(2, usize::max);
        for approach in junction.iter().map(|&index| &approaches[index]) {
            for &signal in &approach.signals {
                (timings[signal].red, timings[signal].offset) =
                    (phases as f64 * PHASE - GREEN - YELLOW, approach.phase as f64 * PHASE);
            }
        }
    }
    timings
}

/// Adds the tracks of the junction that begins `distance` after a stop line, at the end of `track` or later.
fn add_ways(network: &Network, track: Track, distance: f64, ways: &mut Vec<Track>) {
    let (mut open, mut seen) = (vec![(track, distance)], vec![track]);
    while let Some((track, distance)) = open.pop() {
        for &next in network.next(track).iter().filter(|_| distance <= BEFORE_A_JUNCTION) {
            let (is_inside, was_inside) = (network[next.lane].in_junction, network[track.lane].in_junction);
            if (is_inside || !was_inside) && !seen.contains(&next) {
                seen.push(next);
                ways.extend(is_inside.then_some(next));
                open.push((next, if is_inside { 0.0 } else { distance + network[next.lane].length }));
            }
        }
    }
}
