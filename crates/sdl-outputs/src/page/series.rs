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
}

impl Series {
    pub fn add(&mut self, record: &str, time: f64, dt: f64, value: f64) {
        let most = MOST_STRETCHES.min(MOST_STRETCHES_IN_ALL / self.0.len().max(1)).max(2);
        let index =
            self.0.get_index_of(record).unwrap_or_else(|| self.0.insert_full(record.into(), Curve::default()).0);
        let (curve, sample) = (&mut self.0[index], (time, value));
        curve.last = sample;
        curve.push(Stretch { number: (time / dt).round() as u64 >> curve.coarseness, lowest: sample, highest: sample });
        while curve.stretches.len() > most {
            curve.coarseness += 1;
            std::mem::take(&mut curve.stretches)
                .into_iter()
                .for_each(|stretch| curve.push(Stretch { number: stretch.number / 2, ..stretch }));
        }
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
        for &Stretch { number, lowest, highest } in &self.stretches {
            let [first, second] = if lowest.0 <= highest.0 { [lowest, highest] } else { [highest, lowest] };
            points.extend(
                expected.replace(number + 1).filter(|&expected| expected != number).map(|_| (first.0, f64::NAN)),
            );
            points.extend([first].into_iter().chain((second.0 != first.0).then_some(second)));
        }
        points.extend(points.last().filter(|point| point.0 != self.last.0).map(|_| self.last));
        points
    }
}
