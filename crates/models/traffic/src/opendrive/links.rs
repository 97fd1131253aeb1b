//! How lanes join: from section to section, from road to road, and through junctions.

use indexmap::{IndexMap, IndexSet};
use sdl::{Fault, Vec3};

use super::ReadRoad;
use super::element::Element;
use super::lanes::lanes_of;
use crate::map::{End, LaneId, Network, Place, Track, Usage};

/// A broken map may have thousands, and finding each one's line takes a pass over the text.
const MOST_WARNINGS: usize = 20;

/// Lanes that a map has not linked are joined if their ends are within this many metres.
const TOUCHING: f64 = 0.5;

/// One end of one section of a road.
#[derive(Clone, Copy)]
struct Joint<'r, 'a> {
    road: &'r ReadRoad<'a>,
    section: usize,
    end: End,
}

struct Linker<'r, 'a> {
    roads: IndexMap<&'a str, &'r ReadRoad<'a>>,
    network: &'r mut Network,
    warnings: &'r mut Vec<Fault>,
}

pub fn link<'a>(
    root: Element<'a>,
    roads: &[ReadRoad<'a>],
    network: &mut Network,
    warnings: &mut Vec<Fault>,
) -> Result<(), Fault> {
    let by_id = roads.iter().map(|road| Ok((road.element.text("id")?, road))).collect::<Result<_, Fault>>()?;
    let junctions: IndexSet<_> = root.children("junction").filter_map(|junction| junction.optional("id")).collect();
    let mut linker = Linker { roads: by_id, network, warnings };
    let mut absent = Vec::new();
    for road in roads {
        for section in 1..road.sections.len() {
            linker
                .join(Joint { road, section: section - 1, end: End::High }, Joint { road, section, end: End::Low })?;
        }
        for end in [End::Low, End::High] {
            let Some(link) = road.element.inside("link", name_of(end)).next() else { continue };
            let id = link.optional("elementId").unwrap_or_default();
            if link.says("elementType", "junction") {
                absent.extend((!junctions.contains(id)).then_some((link, id)));
            } else if let Some(other) = linker.road(link, id) {
                let own = Joint::of(road, end);
                linker.join(own, linker.contact(other, link, own))?;
            }
        }
    }
    // SUMO leaves out each junction at a map's edge, so one warning stands for them all.
    if let [(link, id), others @ ..] = &absent[..] {
        let others =
            if others.is_empty() { String::new() } else { format!(", and {} more links lead to none", others.len()) };
        linker.warn(*link, format!("it links to junction \"{id}\", which does not exist{others}"));
    }
    root.children("junction").try_for_each(|junction| {
        junction.children("connection").try_for_each(|connection| linker.connect(junction, connection))
    })
}

fn name_of(end: End) -> &'static str {
    if end == End::Low { "predecessor" } else { "successor" }
}

impl<'r, 'a> Joint<'r, 'a> {
    fn of(road: &'r ReadRoad<'a>, end: End) -> Self {
        Self { road, section: if end == End::Low { 0 } else { road.sections.len() - 1 }, end }
    }
}

impl<'r, 'a> Linker<'r, 'a> {
    /// Follows the links of the lanes on both sides. If there is none at all, lanes that touch are joined.
    fn join(&mut self, a: Joint, b: Joint) -> Result<(), Fault> {
        let mut has_links = false;
        for (own, other) in [(a, b), (b, a)] {
            // The lanes at a junction's edge are linked by the junction, or by the road inside it.
            let is_at_a_junction = own.road.id != other.road.id
                && own.road.element.inside("link", name_of(own.end)).any(|link| link.says("elementType", "junction"));
            for lane in lanes_of(own.road.sections[own.section]).filter(|_| !is_at_a_junction) {
                for link in lane.inside("link", name_of(own.end)) {
                    has_links = true;
                    self.link(link, (own, lane.lane("id")?), (other, link.lane("id")?));
                }
            }
        }
        let pairs =
            self.lanes(a).flat_map(|ours| self.lanes(b).map(move |theirs| (ours, theirs))).filter(|_| !has_links);
        let touching: Vec<_> = pairs
            .filter(|&(ours, theirs)| (self.tip(ours, a.end) - self.tip(theirs, b.end)).norm() < TOUCHING)
            .collect();
        touching.into_iter().for_each(|(ours, theirs)| self.network.link((ours, a.end), (theirs, b.end)));
        Ok(())
    }

    fn connect(&mut self, junction: Element, connection: Element) -> Result<(), Fault> {
        let inner = connection.optional("connectingRoad").or(connection.optional("linkedRoad"));
        let Some((incoming, inner)) = connection.optional("incomingRoad").zip(inner) else { return Ok(()) };
        let Some((incoming, inner)) = self.road(connection, incoming).zip(self.road(connection, inner)) else {
            return Ok(());
        };
        let is_at_it = |end| {
            incoming.element.inside("link", name_of(end)).any(|link| {
                link.says("elementType", "junction") && link.optional("elementId") == junction.optional("id")
            })
        };
        let ends = [End::Low, End::High].map(|end| {
            let outer = Joint::of(incoming, end);
            (outer, self.contact(inner, connection, outer))
        });
        // Both ends of a road may be at one junction.
        let is_high = if is_at_it(End::Low) == is_at_it(End::High) {
            self.apart(ends[1].0, ends[1].1) < self.apart(ends[0].0, ends[0].1)
        } else {
            is_at_it(End::High)
        };
        let (outer, inner) = ends[usize::from(is_high)];
        for link in connection.children("laneLink") {
            self.link(link, (outer, link.lane("from")?), (inner, link.lane("to")?));
        }
        Ok(())
    }

    fn link(&mut self, link: Element, a: (Joint, i32), b: (Joint, i32)) {
        // The centre lane has no width, and some maps link it all the same.
        if a.1 == 0 || b.1 == 0 {
            return;
        }
        let find = |(joint, id): (Joint, i32)| self.lanes(joint).find(|&lane| self.network[lane].shape.id == id);
        let (joint, id) = match [a, b].map(find) {
            [Some(ours), Some(theirs)] => return self.network.link((ours, a.0.end), (theirs, b.0.end)),
            // Maps are careless with the links of kerbs and pavements, which nobody follows.
            [Some(lane), None] | [None, Some(lane)] if self.network[lane].shape.usage != Usage::Driving => return,
            [None, _] => a,
            _ => b,
        };
        let road = &self.network[joint.road.id].id;
        self.warn(link, format!("it links to lane {id} of road \"{road}\", which does not exist there"));
    }

    fn road(&mut self, link: Element, id: &str) -> Option<&'r ReadRoad<'a>> {
        let road = self.roads.get(id).copied();
        if road.is_none() {
            self.warn(link, format!("it links to road \"{id}\", which does not exist"));
        }
        road
    }

    /// The end of a road that a link names, or else the one that is nearer.
    fn contact(&self, road: &'r ReadRoad<'a>, link: Element, near: Joint) -> Joint<'r, 'a> {
        let [low, high] = [End::Low, End::High].map(|end| Joint::of(road, end));
        let is_high = link.says("contactPoint", "end")
            || !link.says("contactPoint", "start") && self.apart(high, near) < self.apart(low, near);
        if is_high { high } else { low }
    }

    fn apart(&self, a: Joint, b: Joint) -> f64 {
        let [a, b] = [a, b].map(|joint| {
            let road = &self.network[joint.road.id];
            road.line.frame(if joint.end == End::Low { 0.0 } else { road.length }).point
        });
        (a - b).norm()
    }

    fn lanes(&self, joint: Joint) -> impl Iterator<Item = LaneId> + use<> {
        self.network[joint.road.id].sections[joint.section].1.clone().map(LaneId)
    }

    fn tip(&self, lane: LaneId, end: End) -> Vec3 {
        self.network.pose(Place { track: Track { lane, is_backward: end == End::High }, ..Place::default() }).position
    }

    fn warn(&mut self, element: Element, message: String) {
        match self.warnings.len() {
            ..MOST_WARNINGS => self.warnings.push(element.fault(message)),
            MOST_WARNINGS => self.warnings.push(element.fault("this and further broken links are not reported")),
            _ => {}
        }
    }
}
