//! The line along which a road is laid out. Every kind of curve becomes short cubics in `s`, so that driving on it
//! takes no trigonometry and no integral.

use sdl::{Fault, Vec3};
use sdl_basics::wrapped;

use super::Cubic;

/// A cubic that turns by this many radians, over this many metres, is within 0.1 mm of a road's curve.
const PIECE_TURN: f64 = 0.05;
const PIECE_LENGTH: f64 = 10.0;

/// A polynomial's parameter may run unevenly, however short it is.
const FEWEST_POLYNOMIAL_PIECES: usize = 24;

/// Enough for the longest road, or for 1,500 turns of a ring.
const MOST_PIECES: usize = 200_000;

#[derive(Clone, Default)]
pub struct ReferenceLine(Vec<Piece>);

#[derive(Clone, Copy)]
struct Piece {
    start: f64,
    x: Cubic,
    y: Cubic,
    heading: Cubic,
    is_straight: bool,
}

/// The line at one `s`.
#[derive(Clone, Copy)]
pub struct Frame {
    pub point: Vec3,
    /// A unit vector.
    pub tangent: Vec3,
    pub heading: f64,
    /// Radians for each unit of `s`.
    pub curvature: f64,
    /// Metres for each unit of `s`. It is 1, unless the map gives a polynomial another length than it has.
    pub pace: f64,
}

/// In coordinates that start at the curve's origin, with the first along its heading.
pub enum Curve {
    /// Its curvature at both ends. Lines and arcs are spirals too.
    Spiral(f64, f64),
    /// The second coordinate, as a function of the first.
    Graph(Cubic),
    /// Both coordinates, and the parameter's last value if that is known.
    Parametric(Cubic, Cubic, Option<f64>),
}

/// A point of a curve, in its own coordinates.
#[derive(Clone, Copy, Default)]
struct Node {
    distance: f64,
    u: f64,
    v: f64,
    heading: f64,
    curvature: f64,
}

impl ReferenceLine {
    /// Appends a curve, which starts at `start` with this point and heading.
    pub fn add(&mut self, start: f64, length: f64, origin: Vec3, heading: f64, curve: &Curve) -> Result<(), Fault> {
        self.0.truncate(self.0.partition_point(|piece| piece.start < start));
        let (sin, cos) = libm::sincos(heading);
        let (nodes, stretch) = match *curve {
            Curve::Spiral(0.0, 0.0) => {
                let [x, y, heading] =
                    [(origin.x, cos), (origin.y, sin), (heading, 0.0)].map(|(a, b)| Cubic::linear(a, b));
                self.0.push(Piece { start, x, y, heading, is_straight: true });
                return Ok(());
            }
            Curve::Spiral(first, last) => {
                let count =
                    self.allow((length * first.abs().max(last.abs()) / PIECE_TURN).max(length / PIECE_LENGTH))?;
                (spiral(first, last, length, count), 1.0)
            }
            // The first coordinate never outruns the length, so this covers the curve and more.
            Curve::Graph(v) => (polynomial(Cubic::linear(0.0, 1.0), v, length, self.allow_polynomial(length)?), 1.0),
            Curve::Parametric(u, v, last) => {
                let count = self.allow_polynomial(length)?;
                let misfit = |last: &f64| (polynomial(u, v, *last, count)[count].distance - length).abs();
                let nodes = polynomial(
                    u,
                    v,
                    last.unwrap_or_else(|| if misfit(&length) < misfit(&1.0) { length } else { 1.0 }),
                    count,
                );
                let stretch = nodes[count].distance / length;
                (nodes, stretch)
            }
        };
        let before = self.0.len();
        for pair in nodes
            .windows(2)
            .filter(|pair| pair[1].distance > pair[0].distance + 1e-9 && pair[0].distance < length * stretch)
        {
            let span = (pair[1].distance - pair[0].distance) / stretch;
            let cubic = |of: &dyn Fn(&Node) -> (f64, f64)| Cubic::through(span, of(&pair[0]), of(&pair[1]));
            self.0.push(Piece {
                start: start + pair[0].distance / stretch,
                x: cubic(&|node| (origin.x + node.u * cos - node.v * sin, stretch * libm::cos(heading + node.heading))),
                y: cubic(&|node| (origin.y + node.u * sin + node.v * cos, stretch * libm::sin(heading + node.heading))),
                // Where a polynomial comes to rest, its curvature has no bound.
                heading: cubic(&|node| {
                    (heading + node.heading, (stretch * node.curvature).clamp(-1.0 / span, 1.0 / span))
                }),
                is_straight: false,
            });
        }
        // A polynomial that stands still has no direction of its own.
        if self.0.len() == before { self.add(start, length, origin, heading, &Curve::Spiral(0.0, 0.0)) } else { Ok(()) }
    }

    fn allow(&self, pieces: f64) -> Result<usize, Fault> {
        match (pieces.ceil() as usize).max(1) {
            count if count > MOST_PIECES.saturating_sub(self.0.len()) => {
                Err(format!("it winds too much: its line needs more than the limit of {MOST_PIECES} pieces").into())
            }
            count => Ok(count),
        }
    }

    fn allow_polynomial(&self, length: f64) -> Result<usize, Fault> {
        self.allow((2.0 * length / PIECE_LENGTH).max(FEWEST_POLYNOMIAL_PIECES as f64))
    }

    pub fn pieces(&self) -> usize {
        self.0.len()
    }

    /// Where the pieces start that lie strictly inside a range.
    pub fn starts(&self, from: f64, to: f64) -> impl Iterator<Item = f64> {
        let later = &self.0[self.0.partition_point(|piece| piece.start <= from)..];
        later.iter().map(|piece| piece.start).take_while(move |&start| start < to)
    }

    pub fn is_straight_at(&self, s: f64) -> bool {
        self.piece(s).is_straight
    }

    #[inline]
    pub fn frame(&self, s: f64) -> Frame {
        let piece = self.piece(s);
        let ds = s - piece.start;
        let direction = Vec3::new(piece.x.slope(ds), piece.y.slope(ds), 0.0);
        let norm = if piece.is_straight { 1.0 } else { direction.norm().max(1e-12) };
        Frame {
            point: Vec3::new(piece.x.at(ds), piece.y.at(ds), 0.0),
            tangent: direction / norm,
            // The cubics only come near to an arc, and their error must not enter its length.
            pace: if (norm - 1.0).abs() < 1e-5 { 1.0 } else { norm },
            heading: piece.heading.at(ds),
            curvature: piece.heading.slope(ds),
        }
    }

    #[inline]
    fn piece(&self, s: f64) -> &Piece {
        &self.0[self.0[1..].partition_point(|piece| piece.start <= s)]
    }
}

impl Frame {
    /// The unit vector to the left.
    #[inline]
    pub fn normal(&self) -> Vec3 {
        Vec3::new(-self.tangent.y, self.tangent.x, 0.0)
    }
}

fn spiral(first: f64, last: f64, length: f64, count: usize) -> Vec<Node> {
    let heading = Cubic([0.0, first, (last - first) / (2.0 * length), 0.0]);
    let mut nodes = vec![Node { curvature: first, ..Node::default() }];
    for index in 1..=count {
        let (before, distance) = (nodes[index - 1], length * index as f64 / count as f64);
        nodes.push(Node {
            distance,
            u: before.u + integral(before.distance, distance, |s| libm::cos(heading.at(s))),
            v: before.v + integral(before.distance, distance, |s| libm::sin(heading.at(s))),
            heading: heading.at(distance),
            curvature: heading.slope(distance),
        });
    }
    nodes
}

/// The parameter is not linear in the distance, so each node is given its true distance.
fn polynomial(u: Cubic, v: Cubic, last: f64, count: usize) -> Vec<Node> {
    let (mut nodes, speed) = (Vec::<Node>::new(), |p| libm::hypot(u.slope(p), v.slope(p)));
    let parameter = |index: usize| last * index as f64 / count as f64;
    for index in 0..=count {
        let p = parameter(index);
        // The curve may come to rest at an end, and has a direction only beside it.
        let near = if speed(p) > 1e-9 { p } else { p.clamp(1e-6 * last, (1.0 - 1e-6) * last) };
        let (du, dv, pace) = (u.slope(near), v.slope(near), speed(near).max(1e-12));
        let before = nodes.last().copied().unwrap_or_default();
        nodes.push(Node {
            distance: before.distance + integral(parameter(index.saturating_sub(1)), p, speed),
            u: u.at(p),
            v: v.at(p),
            heading: before.heading + wrapped(libm::atan2(dv, du) - before.heading),
            curvature: (du * v.bend(near) - dv * u.bend(near)) / (pace * pace * pace),
        });
    }
    nodes
}

/// By Gauss and Legendre's rule with three points.
pub fn integral(from: f64, to: f64, function: impl Fn(f64) -> f64) -> f64 {
    let (middle, half) = ((from + to) / 2.0, (to - from) / 2.0);
    let reach = half * 0.6_f64.sqrt();
    half * (5.0 * function(middle - reach) + 8.0 * function(middle) + 5.0 * function(middle + reach)) / 9.0
}
