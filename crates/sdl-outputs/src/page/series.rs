//! The records of a page. A long series keeps the lowest and the highest sample of each stretch of time.

use sdl_sim::engine::Map;
use serde_json::{Value as Json, json};

use sdl::Run;
use sdl::internal::cells::number;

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
    /// The first samples with the least and the greatest value, which may be infinite.
    least: Option<Sample>,
    greatest: Option<Sample>,
}

/// A time and a value.
type Sample = (f64, f64);

struct Stretch {
    number: u64,
    lowest: Sample,
    highest: Sample,
    last: Sample,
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
        for curve in self.0.values_mut() {
            let Some(&Stretch { last: (time, value), .. }) = curve.stretches.last() else { continue };
            if time == now && next - now > 1.5 * dt {
                curve.add((next - dt, value), dt, most, true);
            }
        }
    }

    pub fn add(&mut self, record: &str, time: f64, dt: f64, value: f64) {
        let most = self.most_stretches();
        let index =
            self.0.get_index_of(record).unwrap_or_else(|| self.0.insert_full(record.into(), Curve::default()).0);
        self.0[index].add((time, value), dt, most, false);
    }

    pub fn to_json(&self, run: &Run) -> Json {
        let program = run.program();
        let unit = |name: &str| {
            program.records().find(|(known, _)| *known == name).map(|(_, unit)| unit.to_string()).unwrap_or_default()
        };
        let records = self.0.iter().map(|(name, curve)| {
            json!({
                "name": name,
                "unit": unit(name),
                "points": curve.points(run.dt(), run.time()),
                "least": curve.least.map(point),
                "greatest": curve.greatest.map(point),
                "thinned": curve.coarseness > 0,
            })
        });
        records.collect()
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
        let (_, value) = sample;
        if !value.is_nan() && self.least.is_none_or(|(_, least)| value < least) {
            self.least = Some(sample);
        }
        if !value.is_nan() && self.greatest.is_none_or(|(_, greatest)| value > greatest) {
            self.greatest = Some(sample);
        }
        let number = (sample.0 / dt).round() as u64 >> self.coarseness;
        self.push(Stretch { number, lowest: sample, highest: sample, last: sample, is_held });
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
        last.last = new.last;
        // A plot can show only the finite extremes.
        for (own, other, sign) in [(&mut last.lowest, new.lowest, -1.0), (&mut last.highest, new.highest, 1.0)] {
            if !own.1.is_finite() || (other.1.is_finite() && sign * other.1 > sign * own.1) {
                *own = other;
            }
        }
    }

    /// Each is a time and a value. A null marks the first step at which it was no longer recorded.
    fn points(&self, dt: f64, end_of_run: f64) -> Vec<Json> {
        let mut points = Vec::new();
        for (index, stretch) in self.stretches.iter().enumerate() {
            let next = self.stretches.get(index + 1);
            let is_before_a_gap = next.is_none_or(|next| next.number != stretch.number + 1);
            let mut samples = vec![stretch.lowest, stretch.highest];
            // The last value is the one that holds while the clock jumps, and the one with which a record ends.
            if is_before_a_gap {
                samples.push(stretch.last);
            }
            samples.sort_by(|one, other| one.0.total_cmp(&other.0));
            samples.dedup_by_key(|sample| sample.0);
            points.extend(samples.into_iter().map(point));
            let has_ended = match next {
                Some(next) => is_before_a_gap && !next.is_held,
                None => end_of_run - stretch.last.0 > dt / 2.0,
            };
            if has_ended {
                points.push(json!([stretch.last.0 + dt, null]));
            }
        }
        points
    }
}

fn point((time, value): Sample) -> Json {
    json!([time, number(value)])
}
