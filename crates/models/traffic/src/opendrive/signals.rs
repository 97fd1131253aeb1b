//! Traffic lights and signs, and the stop lines that they govern.

use indexmap::IndexMap;
use sdl::Fault;

use super::element::Element;
use super::road::AddedRoad;
use crate::map::{Network, Place, RoadId, Signal, Usage};

#[derive(Default)]
pub struct Signals {
    pub lights: Vec<Signal>,
    pub stop_signs: Vec<Signal>,
    pub yield_signs: Vec<Signal>,
}

#[derive(Clone, Copy, PartialEq)]
enum Meaning {
    Light,
    /// For pedestrians, cyclists or trams, or a lamp that only warns or permits.
    OtherLight,
    Stop,
    Yield,
}

/// OpenDRIVE's own codes of the lights that stop no vehicle. Its codes for lights all start at this number.
const NOT_FOR_VEHICLES: [u32; 10] =
    [1_000_002, 1_000_007, 1_000_012, 1_000_013, 1_000_014, 1_000_015, 1_000_016, 1_000_017, 1_000_018, 1_000_019];
const FIRST_LIGHT_CODE: u32 = 1_000_001;

/// The German codes, which most tools use for any country, and those of the United States.
const STOP_CODES: [&str; 2] = ["206", "R1-1"];
const YIELD_CODES: [&str; 2] = ["205", "R1-2"];

/// A stop line moves back through at most this many sections, because a broken junction may link them in a ring.
const MAX_SECTIONS_BACK: usize = 16;

pub fn read(root: Element, roads: &[AddedRoad], network: &Network) -> Result<Signals, Fault> {
    let mut references: IndexMap<&str, Vec<(RoadId, Element)>> = IndexMap::new();
    for road in roads {
        for reference in road.element.inside("signals", "signalReference") {
            references.entry(reference.optional("id").unwrap_or_default()).or_default().push((road.id, reference));
        }
    }
    let mut controllers = IndexMap::new();
    for (number, controller) in root.children("controller").enumerate() {
        controllers.extend(controller.children("control").filter_map(|c| Some((c.optional("signalId")?, number))));
    }

    let mut signals = Signals::default();
    for road in roads {
        for element in road.element.inside("signals", "signal") {
            let Some(meaning) = meaning(element) else { continue };
            let id = element.required("id")?;
            let references = references.get(id).map_or(&[][..], Vec::as_slice);
            let mut lines = stop_lines(network, road.id, element, references)?;
            let s = element.number("s")?.clamp(0.0, network[road.id].length);
            let on_any_lane = network.section_at(road.id, s).map(|lane| network.place_at(network.track(lane), s, 0.0));
            let Some(place) = lines.iter().copied().chain(on_any_lane).next() else { continue };
            let list = match meaning {
                Meaning::Light => &mut signals.lights,
                Meaning::OtherLight => {
                    lines.clear();
                    &mut signals.lights
                }
                Meaning::Stop | Meaning::Yield if lines.is_empty() => continue,
                Meaning::Stop => &mut signals.stop_signs,
                Meaning::Yield => &mut signals.yield_signs,
            };
            list.push(Signal { id: id.into(), place, lines, controller: controllers.get(id).copied() });
        }
    }
    Ok(signals)
}

/// Gives `None` for a signal that stops nobody, such as a speed limit or a message board.
fn meaning(signal: Element) -> Option<Meaning> {
    if !signal.is_one_of("dynamic", &["yes", "true"]) {
        let is_stop = signal.is_one_of("type", &STOP_CODES).then_some(Meaning::Stop);
        return is_stop.or(signal.is_one_of("type", &YIELD_CODES).then_some(Meaning::Yield));
    }
    // The standard writes its codes as 1.000.001, and most maps as 1000001.
    let code = signal.optional("type").unwrap_or_default().replace('.', "").to_lowercase();
    let is_a_board = code.contains("board") || code.contains("vms") || signal.child("vmsBoard").is_some();
    // A national sign's code may have a subtype after a hyphen, as in 274-60.
    match code.split('-').next().unwrap_or_default().parse() {
        _ if is_a_board => None,
        Ok(code) if NOT_FOR_VEHICLES.contains(&code) => Some(Meaning::OtherLight),
        Ok(1..FIRST_LIGHT_CODE) => None,
        _ if code.contains("pedestrian") => Some(Meaning::OtherLight),
        _ => Some(Meaning::Light),
    }
}

/// Where vehicles stop for a signal, on its own road and on those that refer to it.
fn stop_lines(
    network: &Network,
    road: RoadId,
    signal: Element,
    references: &[(RoadId, Element)],
) -> Result<Vec<Place>, Fault> {
    // RoadRunner makes a signal valid for the centre lane alone, and names its lanes in the references to it. It gives
    // those references the orientation in which the signal faces, which is against its traffic.
    let is_from_road_runner = signal.child("validity").is_some() && validity(signal)?.is_empty();
    let mut lines = Vec::new();
    if !is_from_road_runner || references.is_empty() {
        lines = governed(network, road, signal, true)?;
    }
    for &(road, reference) in references {
        lines.extend(governed(network, road, reference, is_from_road_runner)?);
    }
    // Nobody should wait inside a junction, so a line there moves back to its edge.
    for _ in 0..MAX_SECTIONS_BACK {
        lines = lines.into_iter().flat_map(|line| back_from_junction(network, line)).collect();
        lines.sort_by(|a, b| a.track.cmp(&b.track).then(a.along.total_cmp(&b.along)));
        lines.dedup_by_key(|line| line.track);
    }
    Ok(lines)
}

/// The place of a `<signal>` or a `<signalReference>` on each lane that it is valid for, and that faces it.
///
/// With `trusts_lanes`, lanes that it names count even if its orientation would leave out all of them.
fn governed(network: &Network, road: RoadId, element: Element, trusts_lanes: bool) -> Result<Vec<Place>, Fault> {
    let s = element.number("s")?;
    let ranges = validity(element)?;
    let mut lines = Vec::new();
    for lane in network.section_at(road, s) {
        let shape = &network[lane].shape;
        let is_valid = ranges.is_empty() || ranges.iter().any(|range| range.contains(&shape.id));
        let lawful = network.track(lane);
        for track in [lawful, lawful.reversed()] {
            let has_traffic = network.carries(track) || (track == lawful && shape.usage == Usage::Reserved);
            if is_valid && has_traffic {
                lines.push(network.place_at(track, s, 0.0));
            }
        }
    }
    let faces_it = |line: &Place| !element.is("orientation", if line.track.is_backward { "+" } else { "-" });
    if ranges.is_empty() || !trusts_lanes || lines.iter().any(faces_it) {
        lines.retain(faces_it);
    }
    Ok(lines)
}

/// The ranges of lanes in an element's `<validity>` children, without those that name only the centre lane.
fn validity(element: Element) -> Result<Vec<std::ops::RangeInclusive<i32>>, Fault> {
    let mut ranges = Vec::new();
    for validity in element.children("validity") {
        let from = validity.lane_id("fromLane")?;
        let to = validity.lane_id("toLane")?;
        if from != 0 || to != 0 {
            ranges.push(from.min(to)..=from.max(to));
        }
    }
    Ok(ranges)
}

/// For a line in a junction, the ends of the lanes that lead to its lane. Any other line stays where it is.
fn back_from_junction(network: &Network, line: Place) -> Vec<Place> {
    let mut before = network.previous(line.track).peekable();
    if !network[line.track.lane].in_junction || before.peek().is_none() {
        return vec![line];
    }
    before.map(|track| Place { track, along: network[track.lane].length, offset: 0.0 }).collect()
}
