//! Dynamic signals, and the stop lines that they govern.

use indexmap::IndexMap;
use sdl::Fault;

use super::ReadRoad;
use super::element::Element;
use crate::map::{Network, Place, RoadId, Signal, Track, Usage};

/// OpenDRIVE's own codes for the lights of pedestrians and cyclists.
const NOT_FOR_VEHICLES: [&str; 3] = ["1000002", "1000007", "1000013"];

/// A way through a junction has no more sections than this.
const MOST_SECTIONS_BACK: usize = 16;

pub fn read(roads: &[ReadRoad], network: &Network) -> Result<Vec<Signal>, Fault> {
    let mut references: IndexMap<&str, Vec<Place>> = IndexMap::new();
    for road in roads {
        for reference in road.element.inside("signals", "signalReference") {
            let lines = stop_lines(network, road.id, reference)?;
            references.entry(reference.optional("id").unwrap_or_default()).or_default().extend(lines);
        }
    }
    let mut signals = Vec::new();
    for road in roads {
        for element in road
            .element
            .inside("signals", "signal")
            .filter(|signal| ["yes", "true"].iter().any(|word| signal.says("dynamic", word)))
        {
            let id = element.text("id")?;
            let referred = references.get(id).cloned().unwrap_or_default();
            // RoadRunner says which lanes a light is for only in the references to it.
            let is_left_to_them = !referred.is_empty() && valid_lanes(network, road.id, element)?.is_none();
            let mut lines = if is_left_to_them { Vec::new() } else { stop_lines(network, road.id, element)? };
            lines.extend(referred);
            lines.sort_by(|a, b| a.track.cmp(&b.track).then(a.along.total_cmp(&b.along)));
            lines.dedup_by(|a, b| a.track == b.track && a.along == b.along);

            let s = element.number("s")?.clamp(0.0, network[road.id].length);
            let any_lane =
                || network.section_at(road.id, s).next().map(|lane| network.place_at(network.track(lane), s, 0.0));
            let Some(place) = lines.first().copied().or_else(any_lane) else { continue };
            lines.retain(|_| NOT_FOR_VEHICLES.iter().all(|kind| !element.says("type", kind)));
            signals.push(Signal { id: id.into(), place, lines });
        }
    }
    Ok(signals)
}

/// The driving lanes within an element's <validity>, if there is one.
fn valid_lanes(network: &Network, road: RoadId, element: Element) -> Result<Option<Vec<Place>>, Fault> {
    let ranges =
        element.children("validity").map(|validity| Ok([validity.lane("fromLane")?, validity.lane("toLane")?]));
    let ranges = ranges.collect::<Result<Vec<_>, Fault>>()?;
    let mut lanes = driving_lanes(network, road, element)?;
    lanes.retain(|place| {
        ranges.iter().any(|&[a, b]| (a.min(b)..=a.max(b)).contains(&network[place.track.lane].shape.id))
    });
    Ok(Some(lanes).filter(|lanes| !lanes.is_empty()))
}

fn driving_lanes(network: &Network, road: RoadId, element: Element) -> Result<Vec<Place>, Fault> {
    let s = element.number("s")?;
    let lanes = network.section_at(road, s).filter(|&lane| network[lane].shape.usage == Usage::Driving);
    Ok(lanes.map(|lane| network.place_at(network.track(lane), s, 0.0)).collect())
}

fn stop_lines(network: &Network, road: RoadId, element: Element) -> Result<Vec<Place>, Fault> {
    let mut lines = valid_lanes(network, road, element)?.map_or_else(|| driving_lanes(network, road, element), Ok)?;
    let faces = |line: &Place| !element.says("orientation", if line.track.is_backward { "+" } else { "-" });
    // Where the lanes and the orientation disagree, the lanes are right.
    if lines.iter().any(faces) {
        lines.retain(faces);
    }
    // Nobody should wait inside a junction, so a line there moves back to its edge.
    for _ in 0..MOST_SECTIONS_BACK {
        let at_the_end = |track: Track| Place { track, along: network[track.lane].length, offset: 0.0 };
        let step_back = |line: Place| match network.previous(line.track).map(at_the_end).collect::<Vec<_>>() {
            before if network[line.track.lane].in_junction && !before.is_empty() => before,
            _ => vec![line],
        };
        lines = lines.into_iter().flat_map(step_back).collect();
        lines.sort_by_key(|line| line.track);
        lines.dedup_by_key(|line| line.track);
    }
    Ok(lines)
}
