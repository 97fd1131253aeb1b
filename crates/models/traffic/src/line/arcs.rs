//! A chain of lines, arcs and clothoids.

use sdl::{Fault, Vec3};
use sdl_basics::{direction, wrapped};

use super::{Line, MOST_NODES, Marks, Node, too_winding};
use crate::map::{Cubic, LONGEST_ROAD, integral};

/// A piece of a path whose curvature changes evenly.
#[derive(Clone, Debug, PartialEq, sdl::Data)]
pub struct Arc {
    /// Along the path.
    #[param(unit = "m")]
    pub length: f64,
    /// One over the radius at its start. A positive one turns left.
    #[param(unit = "m^-1", default = 0.0)]
    pub curvature: f64,
    /// The same at its end. If it is left out, the curvature stays as it is.
    #[param(unit = "m^-1", default = f64::INFINITY)]
    pub end_curvature: f64,
    /// A turn on the spot, before it starts.
    #[param(unit = "rad", default = 0.0)]
    pub turn: f64,
}

/// In radians, from node to node.
const NODE_TURN: f64 = 0.02;

/// A clothoid has at least this many pieces, since its heading does not turn evenly.
const FEWEST_CLOTHOID_PIECES: f64 = 32.0;

impl Arc {
    pub fn check(&self) -> Result<(), Fault> {
        if self.length <= 0.0 || self.length > LONGEST_ROAD {
            return Err(format!("an arc's `length` must be above 0 m and at most {LONGEST_ROAD} m").into());
        }
        if ![self.curvature, self.last_curvature(), self.turn].iter().all(|number| number.is_finite()) {
            return Err("an arc's curvatures and its `turn` must be finite".into());
        }
        Ok(())
    }

    fn last_curvature(&self) -> f64 {
        if self.end_curvature == f64::INFINITY { self.curvature } else { self.end_curvature }
    }
}

impl Line {
    /// There is at least one arc, and each is [checked](Arc::check).
    pub fn of_arcs(start: Vec3, heading: f64, arcs: &[Arc]) -> Result<Self, Fault> {
        let node = |s, point, heading: f64| Node { s, point, tangent: direction(heading), heading: wrapped(heading) };
        let mut nodes = Vec::new();
        let mut marks = vec![0.0];
        let mut last = node(0.0, start, heading);
        for arc in arcs {
            let first = node(last.s, last.point, last.heading + arc.turn);
            let change = arc.last_curvature() - arc.curvature;
            let heading = Cubic([first.heading, arc.curvature, change / (2.0 * arc.length), 0.0]);
            let turn = arc.length * arc.curvature.abs().max(arc.last_curvature().abs());
            let count = (turn / NODE_TURN).ceil().max(if change == 0.0 { 1.0 } else { FEWEST_CLOTHOID_PIECES });
            if count + nodes.len() as f64 > MOST_NODES as f64 {
                return Err(too_winding());
            }
            nodes.push(first);
            last = first;
            for index in 1..=count as u32 {
                let [from, to] = [index - 1, index].map(|index| arc.length * (f64::from(index) / count));
                let x = integral(from, to, |s| libm::cos(heading.at(s)));
                let y = integral(from, to, |s| libm::sin(heading.at(s)));
                last = node(first.s + to, last.point + Vec3::new(x, y, 0.0), heading.at(to));
                nodes.push(last);
            }
            marks.push(last.s);
        }
        Ok(Self {
            nodes,
            corner: 0.0,
            some_headings: Vec::new(),
            is_smooth: true,
            turns_evenly: true,
            has_own_headings: false,
            marks: Marks::Points(marks),
        })
    }
}
