//! The `param`s that a search varies, as a cube whose axes go from 0 to 1.

use sdl::{Domain, Field, Params, Random, Value};

/// Each end of a range takes up this much of an axis, so that a search can hit it exactly.
const RIM: f64 = 0.02;

/// A number from 0 to 1 for each axis.
pub type Point = Vec<f64>;

#[derive(Clone)]
pub struct Space {
    /// Ranges come first. Choices have no order, so no way down can be followed along them.
    pub fields: Vec<Field>,
}

impl Space {
    pub fn new(mut fields: Vec<Field>) -> Self {
        fields.sort_by_key(|field| !is_range(field));
        Self { fields }
    }

    pub fn range_count(&self) -> usize {
        self.fields.iter().filter(|field| is_range(field)).count()
    }

    pub fn params(&self, point: &[f64]) -> Params {
        self.fields.iter().zip(point).map(|(field, &share)| (field.name(), value_at(field, share))).collect()
    }

    pub fn random_point(&self, random: &mut Random) -> Point {
        self.fields.iter().map(|_| random.uniform(0.0, 1.0)).collect()
    }

    /// Every point, if there are at most `most`.
    pub fn all_points(&self, most: u64) -> Option<Vec<Point>> {
        let counts: Vec<u64> = self.fields.iter().map(value_count).collect::<Option<_>>()?;
        let total = counts.iter().try_fold(1, |total: u64, &count| total.checked_mul(count))?;
        let point = |mut number: u64| {
            let share_of = |&count: &u64| {
                let index = number % count;
                number /= count;
                (index as f64 + 0.5) / count as f64
            };
            counts.iter().map(share_of).collect()
        };
        (total <= most).then(|| (0..total).map(point).collect())
    }

    /// The axes with separate values: choices, and ranges of `Int`s.
    pub fn stepped_axes(&self) -> Vec<usize> {
        (0..self.fields.len()).filter(|&axis| value_count(&self.fields[axis]).is_some_and(|count| count > 1)).collect()
    }

    /// The same point, but on one stepped axis with another choice, or with the next `Int` up or down.
    pub fn neighbour(&self, point: &[f64], axis: usize, random: &mut Random) -> Point {
        let field = &self.fields[axis];
        let count = value_count(field).unwrap_or(1) as f64;
        let mut neighbour = point.to_vec();
        neighbour[axis] = if is_range(field) {
            (point[axis] + if random.chance(0.5) { 1.0 } else { -1.0 } / count).clamp(0.0, 1.0)
        } else {
            (point[axis] + (1 + random.index(count as usize - 1)) as f64 / count).fract()
        };
        neighbour
    }
}

/// Brings a number onto an axis, as if mirrors stood just beyond its ends.
pub fn folded(number: f64) -> f64 {
    let width = 1.0 + 2.0 * RIM;
    let inside = (number + RIM).rem_euclid(2.0 * width);
    (inside.min(2.0 * width - inside) - RIM).clamp(0.0, 1.0)
}

pub fn distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum::<f64>().sqrt()
}

fn is_range(field: &Field) -> bool {
    matches!(field.domain(), Some(Domain::Range(..)))
}

/// Gives `None` for a range of floats with more than one value.
fn value_count(field: &Field) -> Option<u64> {
    match field.domain()? {
        Domain::Choices(choices) => Some(choices.len() as u64),
        &Domain::Range(Value::Int(low), Value::Int(high)) => Some(high.abs_diff(low).saturating_add(1)),
        Domain::Range(low, high) if low == high => Some(1),
        _ => None,
    }
}

fn value_at(field: &Field, share: f64) -> Value {
    let count = value_count(field).unwrap_or(1);
    let index = ((share * count as f64) as u64).min(count - 1);
    match field.domain() {
        Some(Domain::Choices(choices)) => choices[index as usize].clone(),
        Some(&Domain::Range(Value::Int(low), _)) => Value::Int(low.wrapping_add_unsigned(index)),
        Some(Domain::Range(low, high)) => {
            let [low, high] = [low, high].map(|end| end.as_f64().unwrap_or_default());
            let number = (low * (1.0 - share) + high * share).clamp(low, high);
            field.admit(&number.into()).unwrap_or_default()
        }
        _ => Value::None,
    }
}
