//! A `<road>`: its reference line and its elevation.

use sdl::{Fault, Vec3};

use super::element::{Element, cubic_pieces};
use super::lanes::{self, SectionSource};
use crate::map::{Curve, FARTHEST, LONGEST_ROAD, Network, Profile, ReferenceLine, Road, RoadId};

/// A `<geometry>` of up to this many metres counts as straight, since its curvature would be divided by its length.
const NEGLIGIBLE_LENGTH: f64 = 1e-9;

/// A road that is in the network, with the elements that it came from.
pub struct AddedRoad<'a> {
    pub id: RoadId,
    pub element: Element<'a>,
    /// In the order of `s`.
    pub sections: Vec<SectionSource<'a>>,
}

/// Adds a road, without its links. `lane_pieces` counts the pieces of the whole map's lanes, for their limit.
///
/// Lanes are linked only at their ends, so they are cut at each `s` at which another road joins or leaves.
pub fn add<'a>(
    element: Element<'a>,
    cuts: &[f64],
    network: &mut Network,
    lane_pieces: &mut usize,
) -> Result<AddedRoad<'a>, Fault> {
    let id = element.required("id")?.to_owned();
    let length = element.number_in("length", 0.0..=LONGEST_ROAD)?;
    let road = Road {
        id,
        length,
        in_junction: element.optional("junction").is_some_and(|junction| junction != "-1"),
        line: reference_line(element)?,
        elevation: Profile::new(
            0.0,
            0.0,
            cubic_pieces(element.inside("elevationProfile", "elevation"), "s", 0.0, length)?,
        ),
        sections: Vec::new(),
    };
    let lanes = lanes::read(element, length, cuts, lane_pieces)?;
    let id = network.add(road, lanes.sections).map_err(|fault| element.fault(fault))?;
    Ok(AddedRoad { id, element, sections: lanes.sources })
}

fn reference_line(road: Element) -> Result<ReferenceLine, Fault> {
    let mut geometries = Vec::new();
    for geometry in road.inside("planView", "geometry") {
        geometries.push((geometry.number("s")?, geometry));
    }
    geometries.sort_by(|(a, _), (b, _)| a.total_cmp(b));

    let mut line = ReferenceLine::default();
    for (s, geometry) in geometries {
        let origin = Vec3::new(geometry.number("x")?, geometry.number("y")?, 0.0);
        let length = geometry.number_in("length", 0.0..=LONGEST_ROAD)?;
        let curve = if length > NEGLIGIBLE_LENGTH { curve(geometry, length)? } else { Curve::Spiral(0.0, 0.0) };
        line.add(s, length, origin, geometry.number("hdg")?, &curve).map_err(|fault| geometry.fault(fault))?;
    }
    if line.pieces() == 0 {
        return Err(road.fault("it has no <geometry> in a <planView>"));
    }
    Ok(line)
}

fn curve(geometry: Element, length: f64) -> Result<Curve, Fault> {
    if geometry.child("line").is_some() {
        Ok(Curve::Spiral(0.0, 0.0))
    } else if let Some(arc) = geometry.child("arc") {
        let curvature = arc.coefficient("curvature")?;
        Ok(Curve::Spiral(curvature, curvature))
    } else if let Some(spiral) = geometry.child("spiral") {
        Ok(Curve::Spiral(spiral.coefficient("curvStart")?, spiral.coefficient("curvEnd")?))
    } else if let Some(cubic) = geometry.child("poly3") {
        let graph = cubic.cubic(["a", "b", "c", "d"])?;
        within_reach(cubic, graph.bound(length), Curve::Graph(graph))
    } else if let Some(cubics) = geometry.child("paramPoly3") {
        let u = cubics.cubic(["aU", "bU", "cU", "dU"])?;
        let v = cubics.cubic(["aV", "bV", "cV", "dV"])?;
        let last_parameter = if cubics.is("pRange", "arcLength") {
            Some(length)
        } else if cubics.is("pRange", "normalized") {
            Some(1.0)
        } else {
            None
        };
        let last = last_parameter.unwrap_or(length.min(1.0));
        within_reach(cubics, u.bound(last).max(v.bound(last)), Curve::Parametric(u, v, last_parameter))
    } else {
        Err(geometry.fault("<geometry> holds none of <line>, <arc>, <spiral>, <poly3>, <paramPoly3>"))
    }
}

fn within_reach(element: Element, extent: f64, curve: Curve) -> Result<Curve, Fault> {
    if extent > 10.0 * FARTHEST {
        return Err(element.fault(format_args!("<{}> grows beyond the limit of {FARTHEST} m", element.name())));
    }
    Ok(curve)
}
