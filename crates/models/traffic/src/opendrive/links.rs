//! How lanes join: from section to section, from road to road, and through junctions.

use indexmap::{IndexMap, IndexSet};
use sdl::{Fault, Vec3};

use super::element::Element;
use super::lanes::lanes_of;
use super::road::AddedRoad;
use crate::map::{End, LaneId, Network, SAME_S, Track, Usage};

/// A broken map may have thousands of bad links, which would push all other output out of sight.
const MAX_WARNINGS: usize = 20;

/// Lanes that a map has not linked are joined if their ends are within this many metres.
const TOUCHING: f64 = 0.5;

/// One end of one lane section of a road.
#[derive(Clone, Copy)]
struct SectionEnd<'a> {
    road: &'a AddedRoad<'a>,
    section: usize,
    end: End,
}

/// One end of a lane, as a link names it. The map may have no such lane.
#[derive(Clone, Copy)]
struct LaneEnd<'a> {
    at: SectionEnd<'a>,
    id: i32,
}

struct Linker<'a> {
    roads: IndexMap<&'a str, &'a AddedRoad<'a>>,
    network: &'a mut Network,
    warnings: Vec<Fault>,
}

/// Links all the lanes of a map, and gives the warnings about links that lead nowhere.
pub fn link<'a>(root: Element<'a>, roads: &'a [AddedRoad<'a>], network: &'a mut Network) -> Result<Vec<Fault>, Fault> {
    let mut linker = Linker { roads: IndexMap::new(), network, warnings: Vec::new() };
    for road in roads {
        linker.roads.insert(road.element.required("id")?, road);
    }
    for road in roads {
        linker.link_road(road)?;
    }
    linker.warn_of_missing_junctions(root, roads);
    for junction in root.children("junction") {
        for connection in junction.children("connection") {
            linker.link_connection(junction, connection)?;
        }
        for priority in junction.children("priority") {
            let high = linker.find_road(priority, priority.required("high")?);
            let low = linker.find_road(priority, priority.required("low")?);
            if let (Some(high), Some(low)) = (high, low) {
                linker.network.priorities.insert((high.id, low.id));
            }
        }
    }
    Ok(linker.warnings)
}

/// For each road, in order, the values of `s` at which the roads of virtual junctions join or leave it.
pub fn cuts(root: Element<'_>) -> Result<IndexMap<&str, Vec<f64>>, Fault> {
    let mut cuts: IndexMap<&str, Vec<f64>> = IndexMap::new();
    for road in root.children("road") {
        for link in links_at(road, End::Low).chain(links_at(road, End::High)) {
            if link.optional("elementS").is_some() && !leads_to_junction(link) {
                cuts.entry(target_id(link)).or_default().push(link.number("elementS")?);
            }
        }
    }
    for cuts in cuts.values_mut() {
        cuts.sort_by(f64::total_cmp);
    }
    Ok(cuts)
}

/// The `<predecessor>` or `<successor>` links of a road or a lane, at one of its ends.
fn links_at(element: Element<'_>, end: End) -> impl Iterator<Item = Element<'_>> {
    element.inside("link", if end == End::Low { "predecessor" } else { "successor" })
}

fn leads_to_junction(link: Element) -> bool {
    link.is("elementType", "junction")
}

fn target_id(link: Element<'_>) -> &str {
    link.optional("elementId").unwrap_or_default()
}

impl<'a> SectionEnd<'a> {
    fn of_road(road: &'a AddedRoad<'a>, end: End) -> Self {
        Self { road, section: if end == End::Low { 0 } else { road.sections.len() - 1 }, end }
    }

    fn lane(self, id: i32) -> LaneEnd<'a> {
        LaneEnd { at: self, id }
    }
}

impl<'a> Linker<'a> {
    /// Joins a road's sections to each other, and its ends to the roads that they lead to directly.
    fn link_road(&mut self, road: &'a AddedRoad<'a>) -> Result<(), Fault> {
        for section in 1..road.sections.len() {
            let before = SectionEnd { road, section: section - 1, end: End::High };
            let after = SectionEnd { road, section, end: End::Low };
            if road.sections[section].is_continued {
                for (earlier, later) in self.lanes(before).zip(self.lanes(after)) {
                    self.network.link((earlier, End::High), (later, End::Low));
                }
            } else {
                self.join(before, after)?;
            }
        }
        for end in [End::Low, End::High] {
            if let Some(link) = links_at(road.element, end).next()
                && !leads_to_junction(link)
                && let Some(other) = self.find_road(link, target_id(link))
            {
                let own = SectionEnd::of_road(road, end);
                match self.point_along(other, link, own)? {
                    // The links of the lanes there lead along that road, and not to this one.
                    Some(along) if self.follow_lane_links(own, along)? => {}
                    Some(along) => self.join_touching(own, along),
                    None => self.join(own, self.contact_point(other, link, own))?,
                }
            }
        }
        Ok(())
    }

    /// SUMO leaves out each junction at a map's edge, so one warning stands for them all.
    fn warn_of_missing_junctions(&mut self, root: Element, roads: &[AddedRoad]) {
        let junctions: IndexSet<_> = root.children("junction").filter_map(|junction| junction.optional("id")).collect();
        let links = roads.iter().flat_map(|road| [End::Low, End::High].map(|end| links_at(road.element, end).next()));
        let mut broken =
            links.flatten().filter(|&link| leads_to_junction(link) && !junctions.contains(target_id(link)));
        let Some(first) = broken.next() else { return };
        let others = match broken.count() {
            0 => String::new(),
            count => format!(", and {count} more links lead to none"),
        };
        self.warn(first, format!("it links to junction \"{}\", which does not exist{others}", target_id(first)));
    }

    /// Follows the lane links of both sections. If neither has any, the lanes that touch are joined.
    fn join(&mut self, a: SectionEnd, b: SectionEnd) -> Result<(), Fault> {
        let a_has_links = self.follow_lane_links(a, b)?;
        let b_has_links = self.follow_lane_links(b, a)?;
        if !a_has_links && !b_has_links {
            self.join_touching(a, b);
        }
        Ok(())
    }

    fn join_touching(&mut self, a: SectionEnd, b: SectionEnd) {
        for lane_a in self.lanes(a) {
            for lane_b in self.lanes(b) {
                if (self.lane_point(lane_a, a.end) - self.lane_point(lane_b, b.end)).norm() < TOUCHING {
                    self.network.link((lane_a, a.end), (lane_b, b.end));
                }
            }
        }
    }

    /// Follows the links from the lanes of one section to those of another, and says whether there were any.
    fn follow_lane_links(&mut self, from: SectionEnd, to: SectionEnd) -> Result<bool, Fault> {
        // The lanes at a junction's edge are linked by the junction, or by the road inside it.
        if from.road.id != to.road.id && links_at(from.road.element, from.end).any(leads_to_junction) {
            return Ok(false);
        }
        let mut has_links = false;
        for lane in lanes_of(from.road.sections[from.section].element) {
            for link in links_at(lane, from.end) {
                has_links = true;
                self.link_lanes(link, from.lane(lane.lane_id("id")?), to.lane(link.lane_id("id")?));
            }
        }
        Ok(has_links)
    }

    fn link_connection(&mut self, junction: Element, connection: Element) -> Result<(), Fault> {
        let incoming_id = connection.optional("incomingRoad");
        let connecting_id = connection.optional("connectingRoad").or(connection.optional("linkedRoad"));
        let (Some(incoming_id), Some(connecting_id)) = (incoming_id, connecting_id) else { return Ok(()) };
        let incoming = self.find_road(connection, incoming_id);
        let connecting = self.find_road(connection, connecting_id);
        let (Some(incoming), Some(connecting)) = (incoming, connecting) else { return Ok(()) };

        let (outer, inner) = self.ends_of_connection(junction, connection, incoming, connecting)?;
        for link in connection.children("laneLink") {
            self.link_lanes(link, outer.lane(link.lane_id("from")?), inner.lane(link.lane_id("to")?));
        }
        Ok(())
    }

    /// Where a connection leaves its incoming road, and where it enters the connecting one.
    fn ends_of_connection(
        &self,
        junction: Element,
        connection: Element,
        incoming: &'a AddedRoad<'a>,
        connecting: &'a AddedRoad<'a>,
    ) -> Result<(SectionEnd<'a>, SectionEnd<'a>), Fault> {
        let entered = if connection.is("contactPoint", "end") { End::High } else { End::Low };
        let entered = SectionEnd::of_road(connecting, entered);
        if let Some(link) = links_at(connecting.element, entered.end).next()
            && Some(target_id(link)) == incoming.element.optional("id")
            && let Some(along) = self.point_along(incoming, link, entered)?
        {
            return Ok((along, entered));
        }

        let names_junction = |end| {
            links_at(incoming.element, end)
                .any(|link| leads_to_junction(link) && link.optional("elementId") == junction.optional("id"))
        };
        let gap_at = |end| {
            let outer = SectionEnd::of_road(incoming, end);
            self.distance(outer, self.contact_point(connecting, connection, outer))
        };
        // If both ends of the incoming road name this junction, or neither does, the nearer end is meant.
        let is_at_high_end = if names_junction(End::Low) == names_junction(End::High) {
            gap_at(End::High) < gap_at(End::Low)
        } else {
            names_junction(End::High)
        };

        let outer = SectionEnd::of_road(incoming, if is_at_high_end { End::High } else { End::Low });
        Ok((outer, self.contact_point(connecting, connection, outer)))
    }

    /// If a link from `own` has an `elementS`, the end of a section there on the side that traffic comes from or goes to.
    fn point_along(
        &self,
        road: &'a AddedRoad<'a>,
        link: Element,
        own: SectionEnd,
    ) -> Result<Option<SectionEnd<'a>>, Fault> {
        if link.optional("elementS").is_none() || leads_to_junction(link) {
            return Ok(None);
        }
        let target = &self.network[road.id];
        let s = link.number_in("elementS", -SAME_S..=target.length + SAME_S)?;
        let own_road = &self.network[own.road.id];
        let own_tangent = own_road.line.frame(if own.end == End::Low { 0.0 } else { own_road.length }).tangent;
        // The shapes say which way the two run, unless they meet at about a right angle.
        let agreement = own_tangent.dot(target.line.frame(s).tangent);
        let runs_alike = match link.optional("elementDir") {
            Some(direction) if agreement.abs() < 0.5 => direction == "+",
            _ => agreement >= 0.0,
        };
        let (section, end) = if runs_alike == (own.end == End::High) {
            (target.sections.partition_point(|(from, _)| *from <= s + SAME_S), End::Low)
        } else {
            (target.sections.partition_point(|(from, _)| *from < s - SAME_S), End::High)
        };
        // At an end of the road there is a section on one side only, and the link is an ordinary one.
        let is_inside = SAME_S < s && s < target.length - SAME_S;
        Ok(is_inside.then(|| SectionEnd { road, section: section - 1, end }))
    }

    fn link_lanes(&mut self, link: Element, a: LaneEnd, b: LaneEnd) {
        // The centre lane has no width, but some maps link it all the same.
        if a.id == 0 || b.id == 0 {
            return;
        }
        let missing = match (self.find_lane(a), self.find_lane(b)) {
            (Some(lane_a), Some(lane_b)) => return self.network.link((lane_a, a.at.end), (lane_b, b.at.end)),
            // Maps are careless with the links of kerbs and pavements, which nobody follows.
            (Some(lane), None) | (None, Some(lane)) if self.network[lane].shape.usage != Usage::Driving => return,
            (None, _) => a,
            (Some(_), None) => b,
        };
        let road = &self.network[missing.at.road.id].id;
        self.warn(link, format!("it links to lane {} of road \"{road}\", which does not exist there", missing.id));
    }

    fn find_lane(&self, lane_end: LaneEnd) -> Option<LaneId> {
        self.lanes(lane_end.at).find(|&lane| self.network[lane].shape.id == lane_end.id)
    }

    /// Warns if the map has no such road.
    fn find_road(&mut self, link: Element, id: &str) -> Option<&'a AddedRoad<'a>> {
        let road = self.roads.get(id).copied();
        if road.is_none() {
            self.warn(link, format!("it links to road \"{id}\", which does not exist"));
        }
        road
    }

    /// The end of a road that a link names, or else the end that is nearer to `near`.
    fn contact_point(&self, road: &'a AddedRoad<'a>, link: Element, near: SectionEnd) -> SectionEnd<'a> {
        let low = SectionEnd::of_road(road, End::Low);
        let high = SectionEnd::of_road(road, End::High);
        if link.is("contactPoint", "start") {
            low
        } else if link.is("contactPoint", "end") || self.distance(high, near) < self.distance(low, near) {
            high
        } else {
            low
        }
    }

    /// The distance between two ends of roads, on their reference lines.
    fn distance(&self, a: SectionEnd, b: SectionEnd) -> f64 {
        let point = |at: SectionEnd| {
            let road = &self.network[at.road.id];
            road.line.frame(if at.end == End::Low { 0.0 } else { road.length }).point
        };
        (point(a) - point(b)).norm()
    }

    fn lanes(&self, at: SectionEnd) -> impl Iterator<Item = LaneId> + use<> {
        let (_, lanes) = &self.network[at.road.id].sections[at.section];
        lanes.clone().map(LaneId)
    }

    /// The middle of a lane, at one of its ends.
    fn lane_point(&self, lane: LaneId, end: End) -> Vec3 {
        self.network.centre(Track { lane, is_backward: end == End::High }, 0.0)
    }

    fn warn(&mut self, element: Element, message: String) {
        if self.warnings.len() < MAX_WARNINGS {
            self.warnings.push(element.fault(message));
        } else if self.warnings.len() == MAX_WARNINGS {
            self.warnings.push(element.fault("this and further broken links are not reported"));
        }
    }
}
