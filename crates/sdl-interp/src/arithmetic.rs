//! Each operation on words, defined once for all who compute: the folding of constants and the executors.

use sdl_sim::engine::{Clock, ROUNDING, nearest_whole};
use sdl_sim::{Fault, Random, Value};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unary {
    Not,
    NegateInt,
    AbsInt,
    ToFloat,
    Negate,
    Abs,
    Square,
    Sqrt,
    Floor,
    Ceil,
    Round,
    Exp,
    Ln,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
}

/// Those without `Int` or `Word` in their names take floats.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Binary {
    AddInt,
    SubtractInt,
    MultiplyInt,
    RemainderInt,
    MinInt,
    MaxInt,
    LessInt,
    LessOrEqualInt,
    GreaterInt,
    GreaterOrEqualInt,
    EqualWord,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
    Min,
    Max,
    Atan2,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Equal,
    /// Zero for two times that differ only by rounding. Times are compared by its sign.
    TimeDifference,
    /// A whole number if it differs from one only by rounding, so that `floor(time / dt)` counts the steps.
    TimeRatio,
}

/// Arithmetic on two times. It depends on the clock, since a result that is a whole number of steps is made exact.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum OfTimes {
    Add,
    Subtract,
    Remainder,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Draw {
    Uniform,
    Normal,
    Exponential,
    Chance,
}

impl Unary {
    /// `None` is a run-time error, which [`fault`](Self::fault) words.
    #[inline(always)]
    pub fn apply(self, word: u64) -> Option<u64> {
        let (int, x) = (word as i64, f64::from_bits(word));
        let float = |result: f64| Some(result.to_bits());
        match self {
            Self::Not => Some(u64::from(word == 0)),
            Self::NegateInt => int.checked_neg().map(i64::cast_unsigned),
            Self::AbsInt => int.checked_abs().map(i64::cast_unsigned),
            Self::ToFloat => float(int as f64),
            Self::Negate => float(-x),
            Self::Abs => float(x.abs()),
            Self::Square => float(x * x),
            Self::Sqrt => float(x.sqrt()),
            Self::Floor => to_int(x.floor()),
            Self::Ceil => to_int(x.ceil()),
            Self::Round => to_int(x.round()),
            Self::Exp => float(libm::exp(x)),
            Self::Ln => float(libm::log(x)),
            Self::Sin => float(libm::sin(x)),
            Self::Cos => float(libm::cos(x)),
            Self::Tan => float(libm::tan(x)),
            Self::Asin => float(libm::asin(x)),
            Self::Acos => float(libm::acos(x)),
            Self::Atan => float(libm::atan(x)),
        }
    }

    /// For an operation that is not known where it is called.
    #[inline(never)]
    pub fn compute(self, word: u64) -> Result<u64, Fault> {
        self.apply(word).ok_or_else(|| self.fault(word))
    }

    #[cold]
    fn fault(self, word: u64) -> Fault {
        match self {
            Self::NegateInt | Self::AbsInt => overflow(format_args!("the opposite of {}", word as i64)),
            _ => format!("{} does not fit in an `Int`", Value::Float(f64::from_bits(word))).into(),
        }
    }
}

impl Binary {
    /// `None` is a run-time error, which [`fault`](Self::fault) words.
    #[inline(always)]
    pub fn apply(self, left: u64, right: u64) -> Option<u64> {
        let (m, n, x, y) = (left as i64, right as i64, f64::from_bits(left), f64::from_bits(right));
        let int = |result: Option<i64>| result.map(i64::cast_unsigned);
        let float = |result: f64| Some(result.to_bits());
        let truth = |holds: bool| Some(u64::from(holds));
        match self {
            Self::AddInt => int(m.checked_add(n)),
            Self::SubtractInt => int(m.checked_sub(n)),
            Self::MultiplyInt => int(m.checked_mul(n)),
            Self::RemainderInt => int(remainder_int(m, n)),
            Self::MinInt => int(Some(m.min(n))),
            Self::MaxInt => int(Some(m.max(n))),
            Self::LessInt => truth(m < n),
            Self::LessOrEqualInt => truth(m <= n),
            Self::GreaterInt => truth(m > n),
            Self::GreaterOrEqualInt => truth(m >= n),
            Self::EqualWord => truth(m == n),
            Self::Add => float(x + y),
            Self::Subtract => float(x - y),
            Self::Multiply => float(x * y),
            Self::Divide => float(x / y),
            Self::Remainder => float(remainder(x, y)),
            Self::Power => float(if y == 2.0 { x * x } else { libm::pow(x, y) }),
            // Not `f64::min`, which hides a NaN and may give either zero.
            Self::Min => float(if y < x || y.is_nan() { y } else { x }),
            Self::Max => float(if y > x || y.is_nan() { y } else { x }),
            Self::Atan2 => float(libm::atan2(x, y)),
            Self::Less => truth(x < y),
            Self::LessOrEqual => truth(x <= y),
            Self::Greater => truth(x > y),
            Self::GreaterOrEqual => truth(x >= y),
            Self::Equal => truth(x == y),
            Self::TimeDifference => float(if x == y || (x - y).abs() < ROUNDING * x.abs() { 0.0 } else { x - y }),
            Self::TimeRatio => {
                let (ratio, whole) = (x / y, nearest_whole(x / y));
                float(if (ratio - whole).abs() < ROUNDING * ratio.abs() { whole } else { ratio })
            }
        }
    }

    /// For an operation that is not known where it is called.
    #[inline(never)]
    pub fn compute(self, left: u64, right: u64) -> Result<u64, Fault> {
        self.apply(left, right).ok_or_else(|| self.fault(left, right))
    }

    #[cold]
    pub fn fault(self, left: u64, right: u64) -> Fault {
        let (m, n) = (left as i64, right as i64);
        match self {
            Self::RemainderInt => format!("`{m} % 0` divides by zero").into(),
            Self::AddInt => overflow(format_args!("{m} + {n}")),
            Self::SubtractInt => overflow(format_args!("{m} - {n}")),
            _ => overflow(format_args!("{m} * {n}")),
        }
    }
}

impl OfTimes {
    #[inline(always)]
    pub fn apply(self, clock: &Clock, left: u64, right: u64) -> u64 {
        let (x, y) = (f64::from_bits(left), f64::from_bits(right));
        let scale = x.abs() + y.abs();
        let result = match self {
            Self::Add => clock.snap(x + y, scale),
            Self::Subtract => clock.snap(x - y, scale),
            Self::Remainder if y.is_infinite() => remainder(x, y),
            Self::Remainder => {
                let rest = remainder(x, y);
                if (rest - y).abs() < ROUNDING * scale { 0.0 } else { clock.snap(rest, scale) }
            }
        };
        result.to_bits()
    }

    /// The same operation on other numbers.
    pub fn plain(self) -> Binary {
        match self {
            Self::Add => Binary::Add,
            Self::Subtract => Binary::Subtract,
            Self::Remainder => Binary::Remainder,
        }
    }
}

impl Draw {
    /// `None`, with nothing drawn, if the arguments describe no distribution.
    #[inline]
    pub fn apply(self, random: &mut Random, first: u64, second: u64) -> Option<u64> {
        let (a, b) = (f64::from_bits(first), f64::from_bits(second));
        match self {
            Self::Uniform => (a <= b && (b - a).is_finite()).then(|| random.uniform(a, b).to_bits()),
            Self::Normal => (b >= 0.0).then(|| random.normal(a, b).to_bits()),
            Self::Exponential => (a >= 0.0).then(|| random.exponential(a).to_bits()),
            Self::Chance => (!a.is_nan()).then(|| u64::from(random.chance(a))),
        }
    }

    #[cold]
    pub fn fault(self, first: u64, second: u64) -> Fault {
        let [a, b] = [first, second].map(|word| Value::Float(f64::from_bits(word)));
        Fault::from(match self {
            Self::Uniform => format!("`uniform` needs two finite bounds, the lower first, but is given {a} and {b}"),
            Self::Normal => format!("`normal` needs a deviation of 0 or more, but is given {b}"),
            Self::Exponential => format!("`exponential` needs a mean of 0 or more, but is given {a}"),
            Self::Chance => format!("`chance` needs a probability, but is given {a}"),
        })
    }
}

fn overflow(what: std::fmt::Arguments) -> Fault {
    Fault::from(format!("integer overflow: {what} does not fit in 64 bits")).hint("use a `Float` for larger numbers")
}

#[inline]
fn to_int(whole: f64) -> Option<u64> {
    (i64::MIN as f64..i64::MAX as f64).contains(&whole).then_some(whole as i64 as u64)
}

#[inline(always)]
fn remainder_int(m: i64, n: i64) -> Option<i64> {
    if let (Ok(m), Ok(n)) = (u32::try_from(m), u32::try_from(n)) {
        return m.checked_rem(n).map(i64::from);
    }
    let rest = (n != 0).then(|| m.wrapping_rem(n))?;
    Some(if rest != 0 && (rest < 0) != (n < 0) { rest + n } else { rest })
}

fn remainder(x: f64, y: f64) -> f64 {
    let rest = libm::fmod(x, y);
    if rest != 0.0 && (rest < 0.0) != (y < 0.0) { rest + y } else { rest }
}
