//! The records of a page. A long series keeps the lowest and the highest sample of each stretch of time.

use sdl_sim::engine::Map;
use serde_json::{Value as Json, json};

use sdl::Program;

/// Of one record: more than a screen has pixels.
const MOST_STRETCHES: usize = 2000;

/// Of all records together, at about 50 bytes each.
const MOST_STRETCHES_IN_ALL: usize = 40_000;

#[derive(Default)]
pub struct Series(Map<String, Curve>);

#[derive(Default)]
struct Curve {
    /// A stretch is two to this power steps long.
    coarseness: u32,
    stretches: Vec<Stretch>,
    last: Sample,
}

/// A time and a value.
type Sample = (f64, f64);

struct Stretch {
    number: u64,
    lowest: Sample,
    highest: Sample,
    /// Whether it goes on from the stretch before, although some lie between them.
    is_held: bool,
}

impl Series {
    fn most_stretches(&self) -> usize {
        MOST_STRETCHES.min(MOST_STRETCHES_IN_ALL / self.0.len().max(1)).max(2)
    }

    /// The clock jumps from `now` to `next`, and the running records keep their values up to the step before that.
    pub fn hold(&mut self, now: f64, next: f64, dt: f64) {
        let most = self.most_stretches();
        for curve in self.0.values_mut().filter(|curve| curve.last.0 == now && next - now > 1.5 * dt) {
            curve.add((next - dt, curve.last.1), dt, most, true);
        }
    }

    pub fn add(&mut self, record: &str, time: f64, dt: f64, value: f64) {
        let most = self.most_stretches();
        let index =
            self.0.get_index_of(record).unwrap_or_else(|| self.0.insert_full(record.into(), Curve::default()).0);
        self.0[index].add((time, value), dt, most, false);
    }

    pub fn to_json(&self, program: &Program) -> Json {
        let unit = |name: &str| {
            program.records().find(|(known, _)| *known == name).map(|(_, unit)| unit.to_string()).unwrap_or_default()
        };
        self.0.iter().map(|(name, curve)| json!({"name": name, "unit": unit(name), "points": curve.points()})).collect()
    }

    pub fn notes(&self) -> Option<String> {
        self.0
            .values()
            .any(|curve| curve.coarseness > 0)
            .then(|| "Long records are thinned, and keep their extremes.".into())
    }
}

impl Curve {
    fn add(&mut self, sample: Sample, dt: f64, most: usize, is_held: bool) {
        self.last = sample;
        let number = (sample.0 / dt).round() as u64 >> self.coarseness;
        self.push(Stretch { number, lowest: sample, highest: sample, is_held });
        while self.stretches.len() > most {
            self.coarseness += 1;
            for stretch in std::mem::take(&mut self.stretches) {
                self.push(Stretch { number: stretch.number / 2, ..stretch });
            }
        }
    }

    fn push(&mut self, new: Stretch) {
        let Some(last) = self.stretches.last_mut().filter(|last| last.number == new.number) else {
            return self.stretches.push(new);
        };
        // A plot can show only the finite extremes.
        for (own, other, sign) in [(&mut last.lowest, new.lowest, -1.0), (&mut last.highest, new.highest, 1.0)] {
            if !own.1.is_finite() || (other.1.is_finite() && sign * other.1 > sign * own.1) {
                *own = other;
            }
        }
    }

    /// NaN, which JSON has as null, marks where it was not being recorded.
    fn points(&self) -> Vec<Sample> {
        let (mut points, mut expected) = (Vec::new(), None);
        for &Stretch { number, lowest, highest, is_held } in &self.stretches {
            let [first, second] = if lowest.0 <= highest.0 { [lowest, highest] } else { [highest, lowest] };
            points.extend(
                expected
                    .replace(number + 1)
                    .filter(|&expected| expected != number && !is_held)
                    .map(|_| (first.0, f64::NAN)),
            );
            points.extend([first].into_iter().chain((second.0 != first.0).then_some(second)));
        }
        points.extend(points.last().filter(|point| point.0 != self.last.0).map(|_| self.last));
        points
    }
}
