//! Non-uniform rational B-splines.

use sdl::{Fault, Vec3};
use sdl_basics::wrapped;

use super::{Line, MOST_NODES, Marks, Node, too_winding};

pub struct Nurbs {
    pub points: Vec<Vec3>,
    degree: usize,
    weights: Vec<f64>,
    knots: Vec<f64>,
}

/// The nodes between two knots.
const NODES_IN_A_SPAN: usize = 64;

impl Nurbs {
    /// Without weights all count alike. Without knots it starts and ends at its first and last point.
    pub fn new(points: &[Vec3], degree: usize, weights: &[f64], knots: &[f64]) -> Result<Self, Fault> {
        let count = points.len();
        let knot_count = count + degree + 1;
        if count <= degree {
            return Err(format!("a curve of degree {degree} needs at least {} points", degree + 1).into());
        }
        if !weights.is_empty() && (weights.len() != count || weights.iter().any(|w| !(1e-9..=1e9).contains(w))) {
            return Err(format!("`weights` needs a number from 1e-9 to 1e9 for each of the {count} points").into());
        }
        let even_knots = || (0..knot_count).map(|index| (index.clamp(degree, count) - degree) as f64).collect();
        let knots: Vec<f64> = if knots.is_empty() { even_knots() } else { knots.to_vec() };
        if knots.len() != knot_count {
            return Err(format!(
                "{count} points and the degree {degree} need {knot_count} `knots`, not {}",
                knots.len()
            )
            .into());
        }
        if !knots.is_sorted() || knots[degree] == knots[count] || !(knots[knot_count - 1] - knots[0]).is_finite() {
            return Err("`knots` must be finite, never fall, and not all be the same".into());
        }
        let weights = if weights.is_empty() { vec![1.0; count] } else { weights.to_vec() };
        Ok(Self { points: points.to_vec(), degree, weights, knots })
    }

    /// Mixes the values of the control points for one value of the parameter, by De Boor's algorithm.
    pub(super) fn blend(&self, parameter: f64, value_of: impl Fn(usize) -> Vec3) -> Vec3 {
        let end = self.knots[self.points.len()];
        let span = self.knots.partition_point(|&knot| knot <= parameter && knot < end).max(self.degree + 1) - 1;
        let first = span - self.degree;
        let mut mixed: Vec<_> =
            (first..=span).map(|index| (value_of(index) * self.weights[index], self.weights[index])).collect();
        for round in 1..=self.degree {
            for index in (round..=self.degree).rev() {
                let low = self.knots[first + index];
                let share = (parameter - low) / (self.knots[span + index + 1 - round] - low);
                let [(earlier, earlier_weight), (later, later_weight)] = [mixed[index - 1], mixed[index]];
                mixed[index] =
                    (earlier * (1.0 - share) + later * share, earlier_weight * (1.0 - share) + later_weight * share);
            }
        }
        let (sum, weight) = mixed[self.degree];
        sum / weight
    }
}

impl Line {
    /// `headings` is empty, or has one for each control point.
    pub fn of_nurbs(spline: Nurbs, headings: &[f64]) -> Result<Self, Fault> {
        let knots = &spline.knots[spline.degree..=spline.points.len()];
        if knots.len() * NODES_IN_A_SPAN > MOST_NODES {
            return Err(too_winding());
        }
        let mut parameters = vec![knots[0]];
        for span in knots.windows(2).filter(|span| span[0] < span[1]) {
            let share = |index: usize| index as f64 / NODES_IN_A_SPAN as f64;
            parameters.extend((1..=NODES_IN_A_SPAN).map(|index| span[0] + (span[1] - span[0]) * share(index)));
        }
        let point_at = |parameter| spline.blend(parameter, |index| spline.points[index]);
        let points: Vec<_> = parameters.iter().map(|&parameter| point_at(parameter)).collect();
        let mut nodes = Self::through(&points, &[])?.nodes;

        // Angles are blended, each the short way from the last. Blended directions would flip between opposite ones.
        let mut angles = headings.to_vec();
        for index in 1..angles.len() {
            angles[index] = angles[index - 1] + wrapped(angles[index] - angles[index - 1]);
        }
        let nudge = 1e-6 * (parameters[1] - parameters[0]);
        for (node, &parameter) in nodes.iter_mut().zip(&parameters) {
            let [before, after] = [-nudge, nudge].map(|nudge| point_at(parameter + nudge));
            // Where control points coincide the curve comes to rest, and the chord has to do.
            let way = after - before;
            let tangent = if way.norm() > 1e-10 { way / way.norm() } else { node.tangent };
            let heading = match angles[..] {
                [] => libm::atan2(tangent.y, tangent.x),
                _ => wrapped(spline.blend(parameter, |index| Vec3::new(angles[index], 0.0, 0.0)).x),
            };
            *node = Node { tangent, heading, ..*node };
        }
        Ok(Self {
            nodes,
            corner: 0.0,
            some_headings: Vec::new(),
            is_smooth: true,
            turns_evenly: true,
            has_own_headings: !headings.is_empty(),
            marks: Marks::Spline(spline, parameters),
        })
    }
}
