//! The shape of a path: a line through space that needs no road.

mod arcs;
mod nurbs;

use std::ops::Range;

use sdl::{Fault, Vec3};
use sdl_basics::{direction, in_plan, left_of, wrapped};

pub use arcs::Arc;
pub use nurbs::Nurbs;

/// A line has at most this many nodes, at 64 bytes each.
const MOST_NODES: usize = 2_000_000;

/// Distances along it are called `s`. Before its start and after its end it goes straight on.
pub struct Line {
    /// At least two. Two in a row may have the same `s`.
    nodes: Vec<Node>,
    /// Whether it curves from node to node along their tangents, and does not go straight.
    is_smooth: bool,
    /// Whether the heading turns evenly from node to node, and does not jump at each.
    turns_evenly: bool,
    /// How far before and after a corner the heading turns, where it would else jump.
    pub corner: f64,
    /// Whether its headings are given, and so need not be those of its tangents.
    pub has_own_headings: bool,
    /// For each node of a polyline at which only some points have a heading of their own, and else empty.
    some_headings: Vec<Option<f64>>,
    marks: Marks,
}

/// The places on a line that a timetable gives times for.
enum Marks {
    /// The `s` of each.
    Points(Vec<f64>),
    /// The control points, and the curve's parameter at each node.
    Spline(Nurbs, Vec<f64>),
}

/// A line at one `s`.
#[derive(Clone, Copy)]
pub struct Node {
    pub s: f64,
    pub point: Vec3,
    /// A unit vector.
    pub tangent: Vec3,
    /// That of the tangent, unless the path gives its own.
    pub heading: f64,
}

impl Line {
    /// Straight from point to point. `headings` is empty, or has one for each point.
    pub fn through(points: &[Vec3], headings: &[f64]) -> Result<Self, Fault> {
        let mut nodes: Vec<Node> = Vec::new();
        let mut tangent = first_direction(points).or(headings.first().map(|&heading| direction(heading)));
        let mut heading = tangent.map_or(0.0, |tangent| libm::atan2(tangent.y, tangent.x));
        for (index, &point) in points.iter().enumerate() {
            // A recorded drive repeats a point while it stands, and then keeps its direction.
            if let Some(way) = points.get(index + 1).map(|&next| next - point).filter(|way| way.norm() > 0.0) {
                tangent = Some(way / way.norm());
                if in_plan(way).norm() > 0.0 {
                    heading = libm::atan2(way.y, way.x);
                }
            }
            nodes.push(Node {
                s: nodes.last().map_or(0.0, |last| last.s + (point - last.point).norm()),
                point,
                tangent: tangent.ok_or("a path needs two points that differ")?,
                heading: headings.get(index).copied().unwrap_or(heading),
            });
        }
        let marks = Marks::Points(nodes.iter().map(|node| node.s).collect());
        Ok(Self {
            nodes,
            corner: 0.0,
            some_headings: Vec::new(),
            is_smooth: false,
            turns_evenly: !headings.is_empty(),
            has_own_headings: !headings.is_empty(),
            marks,
        })
    }

    /// The same, for a line that faces along itself at each point that has no heading.
    pub fn with_some_headings(points: &[Vec3], some_headings: Vec<Option<f64>>) -> Result<Self, Fault> {
        Ok(Self { some_headings, has_own_headings: true, ..Self::through(points, &[])? })
    }

    pub fn length(&self) -> f64 {
        self.nodes[self.nodes.len() - 1].s
    }

    pub fn points(&self) -> impl Iterator<Item = Vec3> {
        self.nodes.iter().map(|node| node.point)
    }

    pub fn at(&self, s: f64) -> Node {
        let later = self.nodes.partition_point(|node| node.s <= s);
        if later == 0 || later == self.nodes.len() {
            let end = self.nodes[later.saturating_sub(1)];
            let heading = self.own_heading(later.saturating_sub(1)).unwrap_or(end.heading);
            return Node { s, point: end.point + end.tangent * (s - end.s), heading, ..end };
        }
        self.between(later - 1, (s - self.nodes[later - 1].s) / (self.nodes[later].s - self.nodes[later - 1].s))
    }

    /// A share of the way from one node to the next.
    pub fn between(&self, index: usize, share: f64) -> Node {
        let [first, last] = [self.nodes[index], self.nodes[index + 1]];
        let span = last.s - first.s;
        let chord = last.point - first.point;
        let mut node = Node { s: first.s + span * share, point: first.point + chord * share, ..first };
        if self.turns_evenly {
            node.heading = wrapped(first.heading + wrapped(last.heading - first.heading) * share);
        } else if self.corner > 0.0 {
            node.heading = wrapped(first.heading + self.turn_at_corners(index, span * share));
        }
        for (end, weight) in [(index, 1.0 - share), (index + 1, share)] {
            if let Some(heading) = self.own_heading(end) {
                // The turn between two headings of its own must take the short way, wherever the piece points.
                let base = self.own_heading(index).filter(|_| end > index).unwrap_or(first.heading);
                let turn = wrapped(base - first.heading) + wrapped(heading - base);
                node.heading = wrapped(node.heading + turn * weight);
            }
        }
        if self.is_smooth {
            // Hermite's cubic.
            let [early, late] = [first, last].map(|end| end.tangent * span - chord);
            node.point = node.point + (early * (1.0 - share) - late * share) * (share * (1.0 - share));
            let tangent = first.tangent * (1.0 - share) + last.tangent * share;
            node.tangent = tangent / tangent.norm().max(1e-12);
        }
        node
    }

    fn own_heading(&self, index: usize) -> Option<f64> {
        self.some_headings.get(index).copied().flatten()
    }

    /// How far the heading differs from that of a straight piece, at a distance along it. Each piece takes half a corner.
    fn turn_at_corners(&self, index: usize, along: f64) -> f64 {
        let [first, last] = [self.nodes[index], self.nodes[index + 1]];
        let span = last.s - first.s;
        let reach = self.corner.min(span / 2.0);
        let (neighbour, from_corner) =
            if along < span / 2.0 { (self.nodes[index.saturating_sub(1)], along) } else { (last, span - along) };
        if from_corner >= reach || self.own_heading(index + usize::from(along >= span / 2.0)).is_some() {
            return 0.0;
        }
        wrapped(neighbour.heading - first.heading) / 2.0 * (1.0 - from_corner / reach)
    }

    /// The `s` abreast of a point, and how far the point is to the left, for the nearest part within a range of `s`.
    pub fn project(&self, point: Vec3, within: Range<f64>) -> (f64, f64) {
        let first = self.nodes.partition_point(|node| node.s < within.start).saturating_sub(1);
        let end = (self.nodes.partition_point(|node| node.s < within.end) + 1).min(self.nodes.len());
        let mut s = self.nodes[first].s;
        let mut least = f64::INFINITY;
        for pair in self.nodes[first..end].windows(2) {
            let chord = in_plan(pair[1].point - pair[0].point);
            let away = in_plan(point - pair[0].point);
            let share = (away.dot(chord) / chord.dot(chord).max(1e-18)).clamp(0.0, 1.0);
            let miss = (away - chord * share).norm();
            if miss < least - 1e-9 {
                least = miss;
                s = pair[0].s + (pair[1].s - pair[0].s) * share;
            }
        }
        let node = self.at(s);
        let away = in_plan(point - node.point);
        let is_at_an_end = s <= 0.0 || s >= self.length();
        let ahead = if self.is_smooth || is_at_an_end { away.dot(node.tangent) } else { 0.0 };
        let across = away.dot(left_of(node.tangent));
        (s + ahead, if is_at_an_end { across } else { least.copysign(across) })
    }

    /// When the line is at each of its nodes, given a time for each of its points.
    pub fn schedule(&self, times: &[f64]) -> Result<Vec<f64>, Fault> {
        let count = match &self.marks {
            Marks::Points(marks) => marks.len(),
            Marks::Spline(spline, _) => spline.points.len(),
        };
        if times.len() != count {
            return Err(
                format!("`times` has {}, but needs one for each of the path's {count} points", times.len()).into()
            );
        }
        Ok(match &self.marks {
            Marks::Points(marks) if marks.len() == self.nodes.len() => times.to_vec(),
            Marks::Points(marks) => {
                let time_at = |node: &Node| {
                    let later = marks.partition_point(|&mark| mark <= node.s).clamp(1, count - 1);
                    let share = (node.s - marks[later - 1]) / (marks[later] - marks[later - 1]);
                    times[later - 1] + (times[later] - times[later - 1]) * share
                };
                self.nodes.iter().map(time_at).collect()
            }
            Marks::Spline(spline, parameters) => {
                let time_at = |&parameter: &f64| spline.blend(parameter, |index| Vec3::new(times[index], 0.0, 0.0)).x;
                parameters.iter().map(time_at).collect()
            }
        })
    }

    /// The `s` of a node.
    pub fn s_of(&self, index: usize) -> f64 {
        self.nodes[index].s
    }
}

fn first_direction(points: &[Vec3]) -> Option<Vec3> {
    points.windows(2).map(|pair| pair[1] - pair[0]).find(|way| way.norm() > 0.0).map(|way| way / way.norm())
}

fn too_winding() -> Fault {
    format!("the path winds too much: it needs more than the limit of {MOST_NODES} points").into()
}
