//! Draws the values of a `Stochastic` distribution. They depend on the file alone, so every sweep has the same.

use sdl::{Field, Random, Type, Value};
use sdl_xml::Element;

use super::values::{number, value_of_number, value_of_text};
use super::{Axis, Problem, Reader, attribute, children, limits, only_child, some_children};

const KINDS: &[&str] = &[
    "NormalDistribution",
    "LogNormalDistribution",
    "UniformDistribution",
    "PoissonDistribution",
    "Histogram",
    "ProbabilityDistributionSet",
];

/// A number outside the `Range` is drawn again. After this many in a row, the range is taken to be a mistake.
const MOST_TRIES: usize = 10_000;

/// From this mean on, a Poisson number is not found by counting, whose time grows with the mean.
const LARGE_POISSON_MEAN: f64 = 10.0;

/// How a number is drawn.
enum Law {
    Normal {
        mean: f64,
        deviation: f64,
    },
    /// The mean and the deviation are those of the number's logarithm.
    LogNormal {
        mean: f64,
        deviation: f64,
    },
    Uniform {
        low: f64,
        high: f64,
    },
    Poisson {
        mean: f64,
    },
    Histogram(Weighted<(f64, f64)>),
}

/// Choices that are as likely as their weights say.
struct Weighted<T> {
    choices: Vec<T>,
    /// For each choice, the sum of the weights up to and including its own.
    sums: Vec<f64>,
}

impl Reader<'_, '_> {
    pub(super) fn stochastic(&mut self, stochastic: Element) -> Result<Axis, Problem> {
        let runs = number(attribute(stochastic, "numberOfTestRuns")?)?;
        if runs < 1.0 || runs.fract() != 0.0 {
            return Err(Problem::of(stochastic, "needs a whole `numberOfTestRuns` of at least 1"));
        }
        let runs = runs as usize;
        let seed = stochastic.attribute("randomSeed").map(number).transpose()?.unwrap_or(0.0);
        let mut streams = Random::new(seed.to_bits());

        let mut axis = Axis::new();
        for distribution in some_children(stochastic, "StochasticDistribution")? {
            let field = self.claim_param(attribute(distribution, "parameterName")?)?;
            self.make_room(runs, stochastic)?;
            // Each parameter has a stream of its own, so that more runs leave the first ones as they were.
            let values = draw_values(only_child(distribution, KINDS)?, field, runs, &mut streams.start())?;
            axis.push((field.name().to_owned(), values));
        }
        Ok(axis)
    }
}

fn draw_values(kind: Element, field: &Field, runs: usize, random: &mut Random) -> Result<Vec<Option<Value>>, Problem> {
    if kind.name() == "ProbabilityDistributionSet" {
        let set = Weighted::read(kind, "Element", |element| value_of_text(attribute(element, "value")?, field))?;
        return Ok((0..runs).map(|_| Some(set.draw(random).clone())).collect());
    }
    let law = Law::read(kind)?;
    let (low, high) = kind.child("Range").map(limits).transpose()?.unwrap_or((f64::NEG_INFINITY, f64::INFINITY));
    let mut values = Vec::with_capacity(runs);
    for _ in 0..runs {
        let tries = (0..MOST_TRIES).map(|_| law.draw(random));
        let mut tries = tries.map(|number| if *field.ty() == Type::Int { number.round() } else { number });
        let Some(number) = tries.find(|number| (low..=high).contains(number)) else {
            return Err(Problem::of(kind, &format!("has drawn {MOST_TRIES} numbers in a row outside its `Range`")));
        };
        values.push(Some(value_of_number(number, field, kind.name_range())?));
    }
    Ok(values)
}

impl Law {
    fn read(kind: Element) -> Result<Self, Problem> {
        if kind.name() == "Histogram" {
            return Ok(Self::Histogram(Weighted::read(kind, "Bin", |bin| limits(only_child(bin, &["Range"])?))?));
        }
        if kind.name() == "UniformDistribution" {
            let (low, high) = limits(only_child(kind, &["Range"])?)?;
            return Ok(Self::Uniform { low, high });
        }
        if children(kind, &["Range"])?.len() > 1 {
            return Err(Problem::of(kind, "takes at most one `Range`"));
        }
        if kind.name() == "PoissonDistribution" {
            return Ok(Self::Poisson { mean: not_negative(kind, "expectedValue")? });
        }
        let mean = number(attribute(kind, "expectedValue")?)?;
        let variance = not_negative(kind, "variance")?;
        if kind.name() == "NormalDistribution" {
            return Ok(Self::Normal { mean, deviation: variance.sqrt() });
        }
        if mean <= 0.0 {
            return Err(Problem::of(kind, "needs an `expectedValue` above 0"));
        }
        // The file gives the mean and the variance of the number itself.
        let log_variance = libm::log1p(variance / (mean * mean));
        Ok(Self::LogNormal { mean: libm::log(mean) - log_variance / 2.0, deviation: log_variance.sqrt() })
    }

    fn draw(&self, random: &mut Random) -> f64 {
        match *self {
            Self::Normal { mean, deviation } => random.normal(mean, deviation),
            Self::LogNormal { mean, deviation } => libm::exp(random.normal(mean, deviation)),
            Self::Uniform { low, high } => random.uniform(low, high),
            Self::Poisson { mean } if mean < LARGE_POISSON_MEAN => small_poisson(mean, random),
            Self::Poisson { mean } => large_poisson(mean, random),
            Self::Histogram(ref bins) => {
                let &(low, high) = bins.draw(random);
                random.uniform(low, high)
            }
        }
    }
}

impl<T> Weighted<T> {
    /// Reads the children with this name, each of which has a `weight`.
    fn read(parent: Element, name: &str, choice: impl Fn(Element) -> Result<T, Problem>) -> Result<Self, Problem> {
        let mut weighted = Self { choices: Vec::new(), sums: Vec::new() };
        let mut sum = 0.0;
        for element in some_children(parent, name)? {
            let weight = not_negative(element, "weight")?;
            let choice = choice(element)?;
            if weight > 0.0 {
                sum += weight;
                weighted.choices.push(choice);
                weighted.sums.push(sum);
            }
        }
        if sum == 0.0 || !sum.is_finite() {
            return Err(Problem::of(parent, "needs weights whose sum is finite and above 0"));
        }
        Ok(weighted)
    }

    fn draw(&self, random: &mut Random) -> &T {
        let mark = random.uniform(0.0, self.sums[self.sums.len() - 1]);
        &self.choices[self.sums.partition_point(|&sum| sum < mark)]
    }
}

fn not_negative(element: Element, name: &str) -> Result<f64, Problem> {
    let written = attribute(element, name)?;
    let number = number(written)?;
    if number < 0.0 {
        return Err(Problem::new(written.range(), format!("`{name}` cannot be negative, but is {number}")));
    }
    Ok(number)
}

/// Counts the arrivals within a time of `mean`, if one arrives in each unit of time on average.
fn small_poisson(mean: f64, random: &mut Random) -> f64 {
    let mut count = 0.0;
    let mut time = random.exponential(1.0);
    while time < mean {
        count += 1.0;
        time += random.exponential(1.0);
    }
    count
}

/// Hörmann's transformed rejection with squeeze (PTRS), with its constants. Most first tries are accepted.
fn large_poisson(mean: f64, random: &mut Random) -> f64 {
    let b = 0.931 + 2.53 * mean.sqrt();
    let a = -0.059 + 0.02483 * b;
    let inverse_alpha = 1.1239 + 1.1328 / (b - 3.4);
    let squeeze = 0.9277 - 3.6224 / (b - 2.0);
    loop {
        let across = random.uniform(-0.5, 0.5);
        let height = random.uniform(0.0, 1.0);
        let from_edge = 0.5 - across.abs();
        let count = ((2.0 * a / from_edge + b) * across + mean + 0.43).floor();
        if from_edge >= 0.07 && height <= squeeze {
            return count;
        }
        if count < 0.0 || (from_edge < 0.013 && height > from_edge) {
            continue;
        }
        let log_height = libm::log(height * inverse_alpha / (a / (from_edge * from_edge) + b));
        if log_height <= count * libm::log(mean) - mean - libm::lgamma(count + 1.0) {
            return count;
        }
    }
}
