//! Reads OpenDRIVE 1.4 to 1.8. Elements that it does not know are ignored.

mod element;
mod lanes;
mod links;
mod road;
mod signals;

use std::ops::Range;

use sdl::Fault;

use crate::map::{Network, RoadId};
use element::Element;
use signals::Signals;

/// What a map has added to a network.
pub struct Map {
    pub roads: Range<RoadId>,
    pub signals: Signals,
    pub warnings: Vec<Fault>,
}

/// Adds the roads of a map to a network. After an error the network may hold some of them.
pub fn read(file: &str, bytes: &[u8], network: &mut Network) -> Result<Map, Fault> {
    let document = element::parse(file, bytes)?;
    let root = Element::new(file, document.root());
    if root.name() != "OpenDRIVE" {
        return Err(root.fault(format_args!("this is not OpenDRIVE: it starts with <{}>", root.name())));
    }

    let first_id = network.next_road_id();
    let mut roads = Vec::new();
    let mut lane_pieces = 0;
    let cuts = links::cuts(root)?;
    for element in root.children("road") {
        let cuts = cuts.get(element.required("id")?).map_or(&[][..], Vec::as_slice);
        roads.push(road::add(element, cuts, network, &mut lane_pieces)?);
    }
    if roads.is_empty() {
        return Err(root.fault("the map has no <road>"));
    }

    let ids = first_id..network.next_road_id();
    let warnings = links::link(root, &roads, network)?;
    network.find_dead_ends(&ids);
    network.carry_limits_into_junctions(&ids);
    Ok(Map { roads: ids, signals: signals::read(root, &roads, network)?, warnings })
}
