//! The lane sections of a road, with their widths and speed limits.

use sdl::Fault;

use super::element::Element;
use crate::map::{Cubic, LaneShape, Profile, Section, Usage};

/// On one side of one section. A toll plaza has a few dozen.
const MOST_LANES: usize = 128;

/// Of the centres, widths and speed limits of a map's lanes, at 40 bytes each. A lane has those of all further in too.
const MOST_PIECES: usize = 20_000_000;

const DRIVING: [&str; 9] =
    ["driving", "entry", "exit", "onRamp", "offRamp", "connectingRamp", "slipLane", "mwyEntry", "mwyExit"];
const VERGES: [&str; 9] =
    ["shoulder", "stop", "parking", "restricted", "bidirectional", "bus", "taxi", "HOV", "biking"];

/// In the order of `s`. `pieces` counts those of the whole map.
pub fn sections<'a>(road: Element<'a>, length: f64, pieces: &mut usize) -> Result<Vec<(Element<'a>, Section)>, Fault> {
    let offset = Profile::new(0.0, 0.0, Element::pieces(road.inside("lanes", "laneOffset"), "s", 0.0)?);
    let limits = road.children("type").map(|kind| limit(kind.number_or_zero("s")?, kind.children("speed").next()));
    let road_limit = Profile::new(0.0, f64::INFINITY, limits.collect::<Result<_, _>>()?);

    let starts =
        road.inside("lanes", "laneSection").map(|section| Ok((section.number("s")?.clamp(0.0, length), section)));
    let mut starts = starts.collect::<Result<Vec<_>, Fault>>()?;
    starts.sort_by(|a, b| a.0.total_cmp(&b.0));
    starts.first_mut().ok_or_else(|| road.fault("it has no <laneSection> in <lanes>"))?.0 = 0.0;
    let ends = starts.iter().skip(1).map(|(start, _)| *start).chain([length]);
    let sections = starts.iter().zip(ends).map(|(&(from, element), to)| {
        let mut section = Section { from, to, lanes: Vec::new() };
        for side in [1, -1] {
            let is_backward = (side > 0) != road.says("rule", "LHT");
            add_side(element, side, is_backward, [&offset, &road_limit], &mut section, pieces)?;
        }
        Ok((element, section))
    });
    sections.collect()
}

pub fn lanes_of(section: Element<'_>) -> impl Iterator<Item = Element<'_>> {
    section.inside("left", "lane").chain(section.inside("right", "lane"))
}

/// `side` is the sign of the lanes' ids.
fn add_side(
    element: Element,
    side: i32,
    is_backward: bool,
    [offset, road_limit]: [&Profile; 2],
    section: &mut Section,
    pieces: &mut usize,
) -> Result<(), Fault> {
    let (from, to, sign) = (section.from, section.to, f64::from(side));
    let mut lanes = lanes_of(element).map(|lane| Ok((lane.lane("id")?, lane))).collect::<Result<Vec<_>, Fault>>()?;
    lanes.retain(|(id, _)| id.signum() == side);
    lanes.sort_by_key(|(id, _)| id.abs());
    if lanes.len() > MOST_LANES {
        return Err(element.fault(format_args!("one side has more than the limit of {MOST_LANES} lanes")));
    }
    let offset = offset.within(from, to);
    let mut inner = offset.clone();
    for (id, lane) in lanes {
        if section.lanes.last().is_some_and(|last| last.id == id) {
            return Err(lane.fault(format_args!("the section has two lanes {id}")));
        }
        let profile = |name| {
            Ok::<_, Fault>(
                Profile::new(from, 0.0, Element::pieces(lane.children(name), "sOffset", from)?).within(from, to),
            )
        };
        let width = match lane.children("width").next().is_none() && lane.children("border").next().is_some() {
            false => profile("width")?,
            // A border is the lane's outer edge. Some maps count it outwards on the right side too.
            true => {
                let border = profile("border")?;
                let is_outwards = side < 0 && border.at((from + to) / 2.0) > 0.0;
                let outer = offset.plus(&border, if is_outwards { -1.0 } else { 1.0 });
                Profile::constant(0.0).within(from, to).plus(&outer.plus(&inner, -1.0), sign)
            }
        };
        let limits = lane.children("speed").map(|speed| limit(from + speed.number_or_zero("sOffset")?, Some(speed)));
        let speed_limit = match limits.collect::<Result<Vec<_>, _>>()? {
            none if none.is_empty() => road_limit.within(from, to),
            limits => Profile::new(from, road_limit.at(from), limits).within(from, to),
        };
        let is_one_of = |kinds: &[&str]| kinds.iter().any(|kind| lane.says("type", kind));
        let usage = if is_one_of(&DRIVING) {
            Usage::Driving
        } else if is_one_of(&VERGES) {
            Usage::Verge
        } else {
            Usage::Other
        };
        let (centre, is_backward) = (inner.plus(&width, sign / 2.0), is_backward != lane.says("direction", "reversed"));
        inner = inner.plus(&width, sign);
        *pieces += [&centre, &width, &speed_limit].map(|profile| profile.starts().count()).iter().sum::<usize>();
        if *pieces > MOST_PIECES {
            return Err(lane.fault(format_args!(
                "the offsets, widths and speeds of all lanes need more than the limit of {MOST_PIECES} pieces"
            )));
        }
        section.lanes.push(LaneShape { id, usage, is_backward, centre, width, speed_limit });
    }
    Ok(())
}

/// Maps write "no limit", "undefined", 0 or -1 where there is none.
fn limit(start: f64, speed: Option<Element>) -> Result<(f64, Cubic), Fault> {
    let is_number = |speed: &Element| speed.optional("max").is_some_and(|max| !max.starts_with(char::is_alphabetic));
    let limit = match speed.filter(is_number) {
        Some(speed) if speed.says("unit", "km/h") => speed.number("max")? / 3.6,
        Some(speed) if speed.says("unit", "mph") => speed.number("max")? * 0.44704,
        Some(speed) => speed.number("max")?,
        None => 0.0,
    };
    Ok((start, Cubic::linear(if limit > 0.0 { limit } else { f64::INFINITY }, 0.0)))
}
