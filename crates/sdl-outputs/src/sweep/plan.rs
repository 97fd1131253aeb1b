//! Which values each row has.

use sdl::internal::{check_settings, given_params, given_seed};
use xxhash_rust::xxh3::xxh3_64;

use super::redraw::SenselessPoints;
use super::{Axis, Sweep, refusal};
use sdl::{Domain, Error, Fault, Field, Params, Random, Type, Value};

/// Of one `param` in a grid, which are all held in memory.
const MOST_VALUES: u64 = 1_000_000;

/// Below this, the rounding in a range of integers cannot hide a fraction or move a value.
const EXACT_INTEGERS: f64 = 1e12;

impl Sweep {
    /// Takes a `param` through these values, for each row so far. Bare numbers are in SI.
    pub fn vary<T: Into<Value>>(self, name: &str, values: impl IntoIterator<Item = T>) -> Result<Self, Error> {
        self.vary_together(vec![(name.to_owned(), values.into_iter().map(|value| Some(value.into())).collect())])
    }

    /// The same, for `count` values that are evenly spaced from `low` to `high`, both included.
    pub fn vary_evenly(self, name: &str, low: f64, high: f64, count: u64) -> Result<Self, Error> {
        if !(if low == high { 1 } else { 2 }..=MOST_VALUES).contains(&count) {
            return Err(refusal(format!("a range of `{name}` takes from 2 to {MOST_VALUES} values, and not {count}")));
        }
        let scale = low.abs().max(high.abs());
        if !(high - low).is_finite() {
            return Err(refusal(format!("a range of `{name}` needs finite ends")));
        }
        let inner = (1..count.saturating_sub(1)).map(|index| index as f64 / (count - 1) as f64);
        let unit = self.unit_of(name).filter(|unit| unit.is_round(low) && unit.is_round(high));
        let tidy = |number| unit.map_or_else(|| tidied(number, scale), |unit| unit.tidied(number, scale));
        let inner = inner.map(|share| tidy(low + (high - low) * share).clamp(low.min(high), low.max(high)));
        let numbers: Vec<f64> = [low].into_iter().chain(inner).chain((count > 1).then_some(high)).collect();
        if *self.program.param(name)?.ty() != Type::Int {
            return self.vary(name, numbers);
        }
        if scale >= EXACT_INTEGERS {
            return Err(refusal(format!("a range of `{name}` must stay below {EXACT_INTEGERS:e}; list such values")));
        }
        match numbers.iter().find(|number| number.fract() != 0.0) {
            Some(number) => {
                Err(refusal(format!("`{name}` is an `Int`, but {count} even steps would give it {number}")))
            }
            None => self.vary(name, numbers.into_iter().map(|number| number as i64)),
        }
    }

    /// Takes several `param`s through cases, for each row so far: all have their first value, then all their second.
    ///
    /// Each needs an entry for every case. Where that is `None`, the `param` keeps its default.
    pub fn vary_together(mut self, params: Vec<(String, Vec<Option<Value>>)>) -> Result<Self, Error> {
        let Some(case_count) = params.first().map(|(_, values)| values.len() as u64) else { return Ok(self) };
        if case_count > MOST_VALUES {
            return Err(refusal(format!("a `param` takes at most {MOST_VALUES} values, and not {case_count}")));
        }
        let axis = self.axes.len();
        self.axes.push(Axis { case_count, columns: Vec::new(), seeds: Vec::new() });
        for (name, mut values) in params {
            let field = self.free_param(&name)?;
            if values.is_empty() {
                return Err(refusal(format!("`{name}` is given no values")));
            }
            if values.len() as u64 != case_count {
                return Err(refusal(format!("`{name}` is given {} values for {case_count} cases", values.len())));
            }
            if field.is_required() && values.contains(&None) {
                return Err(refusal(format!("`{name}` has no default, and is not given in every case")));
            }
            for value in values.iter_mut().flatten() {
                *value = field.admit(value)?;
            }
            self.axes[axis].columns.push((field, values));
        }
        self.counted()
    }

    /// Draws this many samples for each point of the grid, of every `param` that has a domain and no other value.
    ///
    /// They depend only on the seed of the settings, the `param`'s name and the sample's number. Each sample also has
    /// a seed of its own, so that the script's own random numbers are sampled too. A sample whose run is discarded is
    /// drawn again.
    pub fn samples(self, count: u64) -> Result<Self, Error> {
        let sweep = Self { samples: Some(count), ..self };
        sweep.check_domains("sample")?;
        sweep.counted()
    }

    pub(super) fn check_domains(&self, purpose: &str) -> Result<(), Error> {
        if self.sampled().next().is_none() {
            return Err(Fault::from(format!("no `param` with a domain is left to {purpose}"))
                .hint("give one a domain, as in `param gap = 5 m in 1 m..=20 m;`")
                .into());
        }
        let mut ranges = self.sampled().filter(|field| matches!(field.domain(), Some(Domain::Range(..))));
        ranges.try_for_each(|field| ends(field).map(drop))
    }

    /// Runs each row with this many seeds, which count up from that of the settings or of the script.
    pub fn seeds(self, count: u64) -> Result<Self, Error> {
        Self { seeds: count, ..self }.counted()
    }

    /// Makes each row bisect this `param`'s range, to a millionth of its width, and hold the run on the passing side.
    pub fn boundary(self, name: &str) -> Result<Self, Error> {
        let field = self.free_param(name)?;
        ends(&field)?;
        Self { boundary: Some(field), ..self }.counted()
    }

    /// How many rows there are, or for a search how many there may be.
    pub fn count(&self) -> u64 {
        self.most_runs.unwrap_or_else(|| self.factors().product())
    }

    /// Refuses what would keep every row from starting, such as a `param` that has no value.
    pub fn check(&self) -> Result<(), Error> {
        let is_missing =
            |field: &&Field| field.is_required() && self.is_free(field) && self.sampled().all(|other| other != *field);
        if let Some(field) = self.program.params().find(is_missing) {
            return Err(Fault::from(format!("`{}` has no default, and is not given", field.name()))
                .hint("set it, or vary it")
                .into());
        }
        self.check_search()?;
        check_settings(&self.program, &self.settings)
    }

    /// The `param`s that differ from row to row, in the order of their columns.
    pub fn params(&self) -> impl Iterator<Item = &Field> {
        self.varied().chain(self.sampled()).chain(&self.boundary)
    }

    /// The seed of a row's run, given the first seed of the sweep.
    pub(super) fn seed(&self, index: u64, draw: u64, first: i64) -> i64 {
        let first = self.seed_of_case(index).unwrap_or(first);
        let own_first = match self.samples {
            // It has at most 15 digits, so that a spreadsheet keeps them all.
            Some(_) => (xxh3_64(format!("{first} {}", self.name_of_draw(index, draw)).as_bytes()) >> 15) as i64,
            None => first,
        };
        own_first.wrapping_add_unsigned(index % self.seeds)
    }

    /// A row's values, but for that of the boundary and those that keep their defaults.
    pub(super) fn point(&self, index: u64, draw_number: u64) -> Params {
        let sample = self.name_of_draw(index, draw_number);
        let key = |field: &Field| {
            xxh3_64(format!("{} {sample} {}", given_seed(&self.settings).unwrap_or(0), field.name()).as_bytes())
        };
        let drawn = self.sampled().map(|field| (field.name(), draw(field, &mut Random::new(key(field)))));
        self.grid_point(index).iter().map(|(name, value)| (name, value.clone())).chain(drawn).collect()
    }

    /// The values that the grid gives to a row.
    pub(super) fn grid_point(&self, index: u64) -> Params {
        let mut rest = index / self.rows_per_point();
        let mut grid = Vec::new();
        for axis in self.axes.iter().rev() {
            let case = (rest % axis.case_count) as usize;
            for (field, values) in axis.columns.iter().rev() {
                grid.extend(values[case].clone().map(|value| (field.name(), value)));
            }
            rest /= axis.case_count;
        }
        grid.into_iter().rev().collect()
    }

    pub(super) fn rows_per_point(&self) -> u64 {
        self.samples.unwrap_or(1) * self.seeds
    }

    /// What a draw's values and seed are hashed from. Stored studies repeat only as long as this stays the same.
    fn name_of_draw(&self, index: u64, draw: u64) -> String {
        let sample = index / self.seeds % self.samples.unwrap_or(1);
        if draw == 0 { sample.to_string() } else { format!("{sample}/{draw}") }
    }

    fn varied(&self) -> impl Iterator<Item = &Field> {
        self.axes.iter().flat_map(|axis| &axis.columns).map(|(field, _)| field)
    }

    /// The `param`s that take values from their domains, by chance or in a search.
    fn sampled(&self) -> impl Iterator<Item = &Field> {
        let uses_domains = self.samples.is_some() || self.most_runs.is_some();
        self.program.params().filter(move |field| uses_domains && field.domain().is_some() && self.is_free(field))
    }

    fn is_free(&self, field: &Field) -> bool {
        let mut taken = self.varied().chain(&self.boundary);
        given_params(&self.settings).get(field.name()).is_none() && taken.all(|other| other != field)
    }

    fn free_param(&self, name: &str) -> Result<Field, Error> {
        let field = Some(self.program.param(name)?).filter(|field| self.is_free(field)).cloned();
        field.ok_or_else(|| {
            refusal(format!("`{name}` is given values twice: it can be set, varied or searched, but only one of those"))
        })
    }

    fn factors(&self) -> impl Iterator<Item = u64> {
        self.axes.iter().map(|axis| axis.case_count).chain(self.samples).chain([self.seeds])
    }

    /// Ends each change of the plan.
    pub(super) fn counted(mut self) -> Result<Self, Error> {
        // What was learnt of the points holds only for the old plan.
        self.senseless_points = SenselessPoints::default();
        let rows = self.factors().try_fold(1, u64::checked_mul);
        match rows {
            Some(1..) => Ok(self),
            Some(0) => Err(refusal("a sweep needs at least one sample and one seed")),
            None => Err(refusal("this sweep has more rows than can be counted")),
        }
    }
}

/// Takes off what rounding has added, so that -0.1 to 0.5 has 0 and 0.3, and not 1.4e-17 and 0.30000000000000004.
pub fn tidied(number: f64, scale: f64) -> f64 {
    let exponent = format!("{scale:e}").rsplit('e').next().and_then(|digits| digits.parse().ok()).unwrap_or(0_i32);
    let short: f64 = format!("{number:.*}", (12 - exponent).max(0) as usize).parse().unwrap_or(number);
    if (short - number).abs() <= 4.0 * f64::EPSILON * scale { short + 0.0 } else { number }
}

/// Of a `param`'s range, which must be finite.
pub fn ends(field: &Field) -> Result<[Value; 2], Error> {
    match field.domain() {
        Some(Domain::Range(low, high))
            if low.as_f64().zip(high.as_f64()).is_some_and(|(low, high)| (high - low).is_finite()) =>
        {
            Ok([low.clone(), high.clone()])
        }
        _ => Err(Fault::from(format!("`{}` needs a finite range for this", field.name()))
            .hint("give it a domain, as in `in 1 m..=20 m`")
            .into()),
    }
}

fn draw(field: &Field, random: &mut Random) -> Value {
    match field.domain() {
        Some(Domain::Choices(choices)) => choices[random.index(choices.len())].clone(),
        Some(&Domain::Range(Value::Int(low), Value::Int(high))) => {
            Value::Int(low.wrapping_add(random.index(high.abs_diff(low).saturating_add(1) as usize) as i64))
        }
        Some(Domain::Range(low, high)) => field
            .admit(&random.uniform(low.as_f64().unwrap_or(0.0), high.as_f64().unwrap_or(0.0)).into())
            .unwrap_or_default(),
        _ => Value::None,
    }
}
