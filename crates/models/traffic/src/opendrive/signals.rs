//! Dynamic signals, and the stop lines that they govern.

use indexmap::IndexMap;
use sdl::Fault;

use super::element::Element;
use super::road::AddedRoad;
use crate::map::{Network, Place, RoadId, Signal, Usage};

/// OpenDRIVE's own codes for the lights of pedestrians and cyclists.
const NOT_FOR_VEHICLES: [&str; 3] = ["1000002", "1000007", "1000013"];

/// A stop line moves back through at most this many sections, because a broken junction may link them in a ring.
const MAX_SECTIONS_BACK: usize = 16;

pub fn read(roads: &[AddedRoad], network: &Network) -> Result<Vec<Signal>, Fault> {
    let mut referenced_lines: IndexMap<&str, Vec<Place>> = IndexMap::new();
    for road in roads {
        for reference in road.element.inside("signals", "signalReference") {
            let lines = stop_lines(network, road.id, reference)?;
            referenced_lines.entry(reference.optional("id").unwrap_or_default()).or_default().extend(lines);
        }
    }
    let mut signals = Vec::new();
    for road in roads {
        for element in road.element.inside("signals", "signal") {
            if element.is_one_of("dynamic", &["yes", "true"]) {
                let lines = referenced_lines.get(element.required("id")?).cloned().unwrap_or_default();
                signals.extend(signal(network, road.id, element, lines)?);
            }
        }
    }
    Ok(signals)
}

/// `referenced` holds the stop lines of the references to this signal. Gives `None` where the road has no lane.
fn signal(network: &Network, road: RoadId, element: Element, referenced: Vec<Place>) -> Result<Option<Signal>, Fault> {
    // RoadRunner says which lanes a light is for only in the references to it.
    let has_own_lines = referenced.is_empty() || !valid_lanes(network, road, element)?.is_empty();
    let mut lines = if has_own_lines { stop_lines(network, road, element)? } else { Vec::new() };
    lines.extend(referenced);
    lines.sort_by(|a, b| a.track.cmp(&b.track).then(a.along.total_cmp(&b.along)));
    lines.dedup_by(|a, b| a.track == b.track && a.along == b.along);

    let s = element.number("s")?.clamp(0.0, network[road].length);
    let on_any_lane = || network.section_at(road, s).next().map(|lane| network.place_at(network.track(lane), s, 0.0));
    let Some(place) = lines.first().copied().or_else(on_any_lane) else { return Ok(None) };
    if element.is_one_of("type", &NOT_FOR_VEHICLES) {
        lines.clear();
    }
    Ok(Some(Signal { id: element.required("id")?.into(), place, lines }))
}

/// Where vehicles stop for a `<signal>` or a `<signalReference>`.
fn stop_lines(network: &Network, road: RoadId, element: Element) -> Result<Vec<Place>, Fault> {
    let mut lines = valid_lanes(network, road, element)?;
    if lines.is_empty() {
        lines = driving_lanes(network, road, element)?;
    }
    // If the orientation would leave out all of those lanes, the lanes are trusted and the orientation is not.
    let faces_signal = |line: &Place| !element.is("orientation", if line.track.is_backward { "+" } else { "-" });
    if lines.iter().any(faces_signal) {
        lines.retain(faces_signal);
    }
    // Nobody should wait inside a junction, so a line there moves back to its edge.
    for _ in 0..MAX_SECTIONS_BACK {
        lines = lines.into_iter().flat_map(|line| back_from_junction(network, line)).collect();
        lines.sort_by_key(|line| line.track);
        lines.dedup_by_key(|line| line.track);
    }
    Ok(lines)
}

/// For a line in a junction, the ends of the lanes that lead to its lane. Any other line stays where it is.
fn back_from_junction(network: &Network, line: Place) -> Vec<Place> {
    let mut before = network.previous(line.track).peekable();
    if !network[line.track.lane].in_junction || before.peek().is_none() {
        return vec![line];
    }
    before.map(|track| Place { track, along: network[track.lane].length, offset: 0.0 }).collect()
}

/// The element's place on each driving lane that one of its `<validity>` children includes.
fn valid_lanes(network: &Network, road: RoadId, element: Element) -> Result<Vec<Place>, Fault> {
    let mut ranges = Vec::new();
    for validity in element.children("validity") {
        let from = validity.lane_id("fromLane")?;
        let to = validity.lane_id("toLane")?;
        ranges.push(from.min(to)..=from.max(to));
    }
    let mut places = driving_lanes(network, road, element)?;
    places.retain(|place| ranges.iter().any(|range| range.contains(&network[place.track.lane].shape.id)));
    Ok(places)
}

/// The element's place on each driving lane of its road.
fn driving_lanes(network: &Network, road: RoadId, element: Element) -> Result<Vec<Place>, Fault> {
    let s = element.number("s")?;
    let lanes = network.section_at(road, s).filter(|&lane| network[lane].shape.usage == Usage::Driving);
    Ok(lanes.map(|lane| network.place_at(network.track(lane), s, 0.0)).collect())
}
