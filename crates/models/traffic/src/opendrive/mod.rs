//! Reads OpenDRIVE 1.4 to 1.8. Elements that it does not know are ignored.

mod document;
mod element;
mod lanes;
mod links;
mod signals;

use std::ops::Range;

use sdl::{Fault, Vec3};

use crate::map::{Curve, LONGEST_ROAD, Network, Profile, ReferenceLine, Road, RoadId, Signal};
use element::Element;

/// What a map has added to a network.
pub struct Map {
    pub roads: Range<RoadId>,
    pub signals: Vec<Signal>,
    pub warnings: Vec<Fault>,
}

/// After an error the network holds part of the map.
pub fn read(file: &str, bytes: &[u8], network: &mut Network) -> Result<Map, Fault> {
    let document = document::parse(file, bytes)?;
    let root = Element::new(file, document.root_element());
    if root.name() != "OpenDRIVE" {
        return Err(root.fault(format_args!("this is not OpenDRIVE: it starts with <{}>", root.name())));
    }

    let (first, mut roads, mut pieces) = (network.next_road_id(), Vec::new(), 0);
    for element in root.children("road") {
        let road = road(element)?;
        let sections = lanes::sections(element, road.length, &mut pieces)?;
        let (elements, sections): (Vec<_>, Vec<_>) = sections.into_iter().unzip();
        roads.push(ReadRoad {
            id: network.add(road, sections).map_err(|fault| element.fault(fault))?,
            element,
            sections: elements,
        });
    }
    if roads.is_empty() {
        return Err(root.fault("the map has no <road>"));
    }
    let (range, mut warnings) = (first..network.next_road_id(), Vec::new());
    links::link(root, &roads, network, &mut warnings)?;
    network.find_dead_ends(&range);
    network.carry_limits_into_junctions(&range);
    Ok(Map { roads: range, signals: signals::read(&roads, network)?, warnings })
}

/// A road that is in the network, with the elements that it came from.
struct ReadRoad<'a> {
    id: RoadId,
    element: Element<'a>,
    sections: Vec<Element<'a>>,
}

fn road(element: Element) -> Result<Road, Fault> {
    let (id, length) = (element.text("id")?.to_owned(), element.number_in("length", 0.0..=LONGEST_ROAD)?);
    let mut geometries = element
        .inside("planView", "geometry")
        .map(|geometry| Ok((geometry.number("s")?, geometry)))
        .collect::<Result<Vec<_>, Fault>>()?;
    geometries.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut line = ReferenceLine::default();
    for (s, geometry) in geometries {
        let (origin, length) = (
            Vec3::new(geometry.number("x")?, geometry.number("y")?, 0.0),
            geometry.number_in("length", 0.0..=LONGEST_ROAD)?,
        );
        let curve = if length > 1e-9 { curve(geometry, length)? } else { Curve::Spiral(0.0, 0.0) };
        line.add(s, length, origin, geometry.number("hdg")?, &curve).map_err(|fault| geometry.fault(fault))?;
    }
    if line.pieces() == 0 {
        return Err(element.fault("it has no <geometry> in a <planView>"));
    }
    let elevation = Profile::new(0.0, 0.0, Element::pieces(element.inside("elevationProfile", "elevation"), "s", 0.0)?);
    let in_junction = element.optional("junction").is_some_and(|junction| junction != "-1");
    Ok(Road { id, length, in_junction, line, elevation, sections: Vec::new() })
}

fn curve(geometry: Element, length: f64) -> Result<Curve, Fault> {
    let kinds = ["line", "arc", "spiral", "poly3", "paramPoly3"];
    let shape = kinds.into_iter().find_map(|kind| geometry.children(kind).next());
    let shape =
        shape.ok_or_else(|| geometry.fault(format_args!("<geometry> holds none of <{}>", kinds.join(">, <"))))?;
    Ok(match shape.name() {
        "line" => Curve::Spiral(0.0, 0.0),
        "arc" => Curve::Spiral(shape.number("curvature")?, shape.number("curvature")?),
        "spiral" => Curve::Spiral(shape.number("curvStart")?, shape.number("curvEnd")?),
        "poly3" => Curve::Graph(shape.cubic(["a", "b", "c", "d"])?),
        _ => {
            let last =
                [("arcLength", length), ("normalized", 1.0)].into_iter().find(|(word, _)| shape.says("pRange", word));
            Curve::Parametric(
                shape.cubic(["aU", "bU", "cU", "dU"])?,
                shape.cubic(["aV", "bV", "cV", "dV"])?,
                last.map(|(_, last)| last),
            )
        }
    })
}
