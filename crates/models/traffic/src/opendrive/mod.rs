//! Reads OpenDRIVE 1.4 to 1.8. Elements that it does not know are ignored.

mod element;
mod lanes;
mod links;
mod signals;

use std::ops::Range;

use roxmltree::{Document, ParsingOptions};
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
    let text = str::from_utf8(bytes).map_err(|error| {
        let valid = String::from_utf8_lossy(&bytes[..error.valid_up_to()]);
        fault_after(file, &valid, "this is not UTF-8 text").hint("save the map as UTF-8, and not compressed")
    })?;
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    let document = Document::parse_with_options(text, options).map_err(|error| malformed(file, text, &error))?;
    let root = Element::root(file, &document);
    if root.name() != "OpenDRIVE" {
        return Err(root.fault(format_args!("this is not OpenDRIVE: it starts with <{}>", root.name())));
    }

    let (first, mut roads) = (network.next_road_id(), Vec::new());
    for element in root.children("road") {
        let road = road(element)?;
        let sections = lanes::sections(element, road.length)?;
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

fn malformed(file: &str, text: &str, error: &roxmltree::Error) -> Fault {
    use roxmltree::Error::{NoRootNode, UnclosedRootNode, UnexpectedEndOfStream};
    let lines = text.split_inclusive('\n').take(error.pos().row as usize).map(str::len).sum::<usize>();
    let is_on_an_open_last_line = lines == text.len() && !text.trim_end().ends_with('>');
    match error {
        _ if !text.contains("<OpenDRIVE") => {
            fault_after(file, "", "this is not OpenDRIVE: it has no <OpenDRIVE> element")
        }
        NoRootNode | UnclosedRootNode | UnexpectedEndOfStream => {
            fault_after(file, text.trim_end(), "the map is cut short")
        }
        _ if is_on_an_open_last_line => fault_after(file, text.trim_end(), "the map is cut short"),
        _ => fault_after(file, text[..lines].trim_end(), &format!("the XML is broken: {error}")),
    }
}

/// For a fault at the end of `before`, where there is no tree to say which road that is in.
fn fault_after(file: &str, before: &str, message: &str) -> Fault {
    let starts = before.rmatch_indices("<road").map(|(at, _)| &before[at..]);
    let road =
        starts.filter(|rest| rest[5..].starts_with(char::is_whitespace)).take(1).find(|rest| !rest.contains("</road>"));
    let tag = road.and_then(|rest| Some(format!("{}/>", rest.split_once('>')?.0)));
    let id = tag.and_then(|tag| Some(Document::parse(&tag).ok()?.root_element().attribute("id")?.to_owned()));
    element::fault_at(file, before.matches('\n').count() + 1, id.as_deref(), message)
}
