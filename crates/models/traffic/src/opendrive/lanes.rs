//! The lane sections of a road, with their widths and speed limits.

use sdl::Fault;

use super::element::{Element, cubic_pieces};
use crate::map::{Cubic, LaneShape, Profile, SAME_S, Section, Usage};

/// The most lanes on one side of a section. A toll plaza has a few dozen.
const MAX_LANES: usize = 128;

/// The most pieces in the centre lines, widths and speed limits of a map's lanes, at 40 bytes each.
///
/// A small file can need many, because a lane's centre line has a piece for each piece of all the lanes further in.
const MAX_PIECES: usize = 20_000_000;

const DRIVING_TYPES: [&str; 9] =
    ["driving", "entry", "exit", "onRamp", "offRamp", "connectingRamp", "slipLane", "mwyEntry", "mwyExit"];
const RESERVED_TYPES: [&str; 4] = ["bidirectional", "bus", "taxi", "HOV"];
const VERGE_TYPES: [&str; 5] = ["shoulder", "stop", "parking", "restricted", "biking"];

/// The units of speed that OpenDRIVE has, and how maps also write them, each with its size in m/s.
const SPEED_UNITS: [(&[&str], f64); 3] =
    [(&["m/s", "mps"], 1.0), (&["km/h", "kmh", "kph", "kmph"], 1.0 / 3.6), (&["mph"], 0.44704)];

// The sign of the ids of the lanes on each side of the reference line.
const LEFT: i32 = 1;
const RIGHT: i32 = -1;

/// The sections of a road in the order of `s`, and where each has come from.
pub struct Lanes<'a> {
    pub sections: Vec<Section>,
    pub sources: Vec<SectionSource<'a>>,
}

#[derive(Clone, Copy)]
pub struct SectionSource<'a> {
    pub element: Element<'a>,
    /// Whether it is a later part of a `<laneSection>` that has been cut.
    pub is_continued: bool,
}

/// What all the sections of a road share.
struct SectionReader<'a> {
    /// How far the centre lane is to the left of the reference line.
    lane_offset: Profile,
    road_speed_limit: Profile,
    is_left_hand_traffic: bool,
    /// How many pieces the whole map has so far.
    pieces: &'a mut usize,
}

pub fn read<'a>(road: Element<'a>, length: f64, cuts: &[f64], pieces: &mut usize) -> Result<Lanes<'a>, Fault> {
    let mut reader = SectionReader {
        lane_offset: Profile::new(0.0, 0.0, cubic_pieces(road.inside("lanes", "laneOffset"), "s", 0.0, length)?),
        road_speed_limit: road_speed_limit(road)?,
        is_left_hand_traffic: road.is("rule", "LHT"),
        pieces,
    };

    let mut starts = Vec::new();
    for element in road.inside("lanes", "laneSection") {
        starts.push((element.number("s")?.clamp(0.0, length), element));
    }
    if starts.is_empty() {
        return Err(road.fault("it has no <laneSection> in <lanes>"));
    }
    starts.sort_by(|(a, _), (b, _)| a.total_cmp(b));

    let mut lanes = Lanes { sections: Vec::new(), sources: Vec::new() };
    for (index, &(start, element)) in starts.iter().enumerate() {
        // The sections cover the whole road, wherever the map says that the first one starts.
        let from = if index == 0 { 0.0 } else { start };
        let to = starts.get(index + 1).map_or(length, |&(next_start, _)| next_start);
        let mut section = Section { from, to, lanes: Vec::new() };
        reader.add_side(element, LEFT, &mut section)?;
        reader.add_side(element, RIGHT, &mut section)?;
        let mut source = SectionSource { element, is_continued: false };
        for &cut in &cuts[cuts.partition_point(|&cut| cut <= from)..cuts.partition_point(|&cut| cut < to)] {
            if section.from + SAME_S < cut && cut < to - SAME_S {
                lanes.sections.push(part_of(&section, section.from, cut));
                lanes.sources.push(source);
                section.from = cut;
                source.is_continued = true;
            }
        }
        lanes.sections.push(if source.is_continued { part_of(&section, section.from, to) } else { section });
        lanes.sources.push(source);
    }
    Ok(lanes)
}

fn part_of(section: &Section, from: f64, to: f64) -> Section {
    let part = |lane: &LaneShape| LaneShape {
        kind: lane.kind.clone(),
        centre: lane.centre.within(from, to),
        width: lane.width.within(from, to),
        speed_limit: lane.speed_limit.within(from, to),
        ..*lane
    };
    Section { from, to, lanes: section.lanes.iter().map(part).collect() }
}

/// The `<lane>`s of a section, without its centre lane.
pub fn lanes_of(section: Element<'_>) -> impl Iterator<Item = Element<'_>> {
    section.inside("left", "lane").chain(section.inside("right", "lane"))
}

impl SectionReader<'_> {
    /// Adds the lanes on one side, from the centre outwards.
    fn add_side(&mut self, element: Element, side: i32, section: &mut Section) -> Result<(), Fault> {
        let mut lanes = Vec::new();
        for lane in lanes_of(element) {
            let id = lane.lane_id("id")?;
            if id.signum() == side {
                lanes.push((id, lane));
            }
        }
        if lanes.len() > MAX_LANES {
            return Err(element.fault(format_args!("one side has more than the limit of {MAX_LANES} lanes")));
        }
        lanes.sort_by_key(|(id, _)| id.abs());

        let sign = f64::from(side);
        let side_is_backward = (side == LEFT) != self.is_left_hand_traffic;
        let mut inner_edge = self.lane_offset.within(section.from, section.to);
        for (id, lane) in lanes {
            if section.lanes.last().is_some_and(|last| last.id == id) {
                return Err(lane.fault(format_args!("the section has two lanes {id}")));
            }
            let width = self.width(lane, side, &inner_edge, section)?;
            let speed_limit = self.speed_limit(lane, section)?;
            let centre = inner_edge.plus(&width, sign / 2.0);
            inner_edge = inner_edge.plus(&width, sign);

            *self.pieces += centre.starts().count() + width.starts().count() + speed_limit.starts().count();
            if *self.pieces > MAX_PIECES {
                return Err(lane.fault(format_args!(
                    "the offsets, widths and speeds of all lanes need more than the limit of {MAX_PIECES} pieces"
                )));
            }
            let is_backward = side_is_backward != lane.is("direction", "reversed");
            let kind = lane.optional("type").unwrap_or("none").to_owned();
            section.lanes.push(LaneShape { id, kind, usage: usage(lane), is_backward, centre, width, speed_limit });
        }
        Ok(())
    }

    fn width(&self, lane: Element, side: i32, inner_edge: &Profile, section: &Section) -> Result<Profile, Fault> {
        let &Section { from, to, .. } = section;
        let has_only_borders = lane.child("width").is_none() && lane.child("border").is_some();
        let pieces =
            cubic_pieces(lane.children(if has_only_borders { "border" } else { "width" }), "sOffset", from, to)?;
        let profile = Profile::new(from, 0.0, pieces).within(from, to);
        if !has_only_borders {
            return Ok(profile);
        }
        // A border is the lane's outer edge. It should be negative on the right side, but some maps count it outwards.
        let counts_outwards = side == RIGHT && profile.at((from + to) / 2.0) > 0.0;
        let outer_edge = self.lane_offset.within(from, to).plus(&profile, if counts_outwards { -1.0 } else { 1.0 });
        let signed_width = outer_edge.plus(inner_edge, -1.0);
        Ok(Profile::constant(0.0).within(from, to).plus(&signed_width, f64::from(side)))
    }

    /// Those of its road, up to where the lane's own limits begin.
    fn speed_limit(&self, lane: Element, section: &Section) -> Result<Profile, Fault> {
        let &Section { from, to, .. } = section;
        let mut limits = Vec::new();
        for speed in lane.children("speed") {
            limits.push((from + speed.number_or_zero("sOffset")?, Cubic::linear(max_speed(speed)?, 0.0)));
        }
        let first = limits.iter().map(|&(start, _)| start).fold(f64::INFINITY, f64::min);
        let of_the_road = self.road_speed_limit.within(from, to);
        for start in of_the_road.starts().filter(|&start| start < first - SAME_S) {
            limits.push((start, Cubic::linear(of_the_road.at(start), 0.0)));
        }
        Ok(Profile::new(from, f64::INFINITY, limits).within(from, to))
    }
}

fn usage(lane: Element) -> Usage {
    if lane.is_one_of("type", &DRIVING_TYPES) {
        Usage::Driving
    } else if lane.is_one_of("type", &RESERVED_TYPES) {
        Usage::Reserved
    } else if lane.is_one_of("type", &VERGE_TYPES) {
        Usage::Verge
    } else {
        Usage::Other
    }
}

fn road_speed_limit(road: Element) -> Result<Profile, Fault> {
    let mut limits = Vec::new();
    for road_type in road.children("type") {
        let start = road_type.number_or_zero("s")?;
        let limit = road_type.child("speed").map_or(Ok(f64::INFINITY), max_speed)?;
        limits.push((start, Cubic::linear(limit, 0.0)));
    }
    Ok(Profile::new(0.0, f64::INFINITY, limits))
}

/// The limit that a `<speed>` gives, in m/s. Maps write "no limit", "undefined", 0 or -1 where there is none.
fn max_speed(speed: Element) -> Result<f64, Fault> {
    if speed.optional("max").is_none_or(|max| max.starts_with(char::is_alphabetic)) {
        return Ok(f64::INFINITY);
    }
    let size = match speed.optional("unit") {
        None => 1.0,
        Some(unit) => {
            let known = SPEED_UNITS.iter().find(|(spellings, _)| speed.is_one_of("unit", spellings));
            let unknown =
                || speed.fault(format_args!("`unit` of <speed> must be m/s, km/h or mph, but is \"{unit:.40}\""));
            known.ok_or_else(unknown)?.1
        }
    };
    let limit = speed.number("max")? * size;
    Ok(if limit > 0.0 { limit } else { f64::INFINITY })
}
