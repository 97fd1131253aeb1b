//! The machine's arithmetic. Constant folding, the scalar machine and batches all use these definitions, so they agree.

use sdl_sim::engine::{Clock, ROUNDING, nearest_whole};
use sdl_sim::{Fault, Value};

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
}

/// The operations without `Int` or `Word` in their names take floats.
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
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Equal,
    /// The difference of two times, or zero if they differ only by rounding. Times are compared by its sign.
    TimeDifference,
    /// The ratio of two times, made whole if it differs from that only by rounding, so that `floor(time / dt)` counts
    /// steps.
    TimeRatio,
}

/// Arithmetic on two times. It depends on the clock, since a result that is a whole number of steps is made exact.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TimeOperation {
    Add,
    Subtract,
    Remainder,
    /// The [`TimeDifference`](Binary::TimeDifference) of a side that goes along with `time` and one that does not. The
    /// clock can foresee when its sign changes, since it `rises` or falls by a second in each second.
    Compare {
        rises: bool,
    },
}

impl Unary {
    /// Gives `None` for a run-time error. [`fault`](Self::fault) then has the message.
    #[inline(always)]
    pub fn apply(self, word: u64) -> Option<u64> {
        let int = word as i64;
        let x = f64::from_bits(word);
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
        }
    }

    /// For a caller that has the operation in a variable. Inlining the whole `match` there would bloat the VM's loop.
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
    /// Gives `None` for a run-time error. [`fault`](Self::fault) then has the message.
    #[inline(always)]
    pub fn apply(self, left: u64, right: u64) -> Option<u64> {
        let m = left as i64;
        let n = right as i64;
        let x = f64::from_bits(left);
        let y = f64::from_bits(right);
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
            // `f64::min` would hide a NaN, and may give either of the two zeros.
            Self::Min => float(if y < x || y.is_nan() { y } else { x }),
            Self::Max => float(if y > x || y.is_nan() { y } else { x }),

            Self::Less => truth(x < y),
            Self::LessOrEqual => truth(x <= y),
            Self::Greater => truth(x > y),
            Self::GreaterOrEqual => truth(x >= y),
            Self::Equal => truth(x == y),
            Self::TimeDifference => float(if x == y || (x - y).abs() < ROUNDING * x.abs() { 0.0 } else { x - y }),
            Self::TimeRatio => {
                let ratio = x / y;
                let whole = nearest_whole(ratio);
                float(if (ratio - whole).abs() < ROUNDING * ratio.abs() { whole } else { ratio })
            }
        }
    }

    /// For a caller that has the operation in a variable. Inlining the whole `match` there would bloat the VM's loop.
    #[inline(never)]
    pub fn compute(self, left: u64, right: u64) -> Result<u64, Fault> {
        self.apply(left, right).ok_or_else(|| self.fault(left, right))
    }

    #[cold]
    pub fn fault(self, left: u64, right: u64) -> Fault {
        let m = left as i64;
        let n = right as i64;
        match self {
            Self::RemainderInt => format!("`{m} % 0` divides by zero").into(),
            Self::AddInt => overflow(format_args!("{m} + {n}")),
            Self::SubtractInt => overflow(format_args!("{m} - {n}")),
            _ => overflow(format_args!("{m} * {n}")),
        }
    }
}

impl TimeOperation {
    #[inline(always)]
    pub fn apply(self, clock: &Clock, left: u64, right: u64) -> u64 {
        let x = f64::from_bits(left);
        let y = f64::from_bits(right);
        let scale = x.abs() + y.abs();
        let result = match self {
            Self::Add => clock.snap(x + y, scale),
            Self::Subtract => clock.snap(x - y, scale),
            Self::Compare { rises } => {
                clock.foresee(if rises { y - x } else { x - y }, scale);
                return Binary::TimeDifference.apply(left, right).unwrap_or_default();
            }
            Self::Remainder if y.is_infinite() => remainder(x, y),
            Self::Remainder => {
                let rest = remainder(x, y);
                if (rest - y).abs() < ROUNDING * scale { 0.0 } else { clock.snap(rest, scale) }
            }
        };
        result.to_bits()
    }

    pub fn on_plain_numbers(self) -> Binary {
        match self {
            Self::Add => Binary::Add,
            Self::Subtract => Binary::Subtract,
            Self::Remainder => Binary::Remainder,
            Self::Compare { .. } => Binary::TimeDifference,
        }
    }
}

fn overflow(what: std::fmt::Arguments) -> Fault {
    Fault::from(format!("integer overflow: {what} does not fit in 64 bits")).hint("use a `Float` for larger numbers")
}

#[inline]
fn to_int(whole: f64) -> Option<u64> {
    (i64::MIN as f64..i64::MAX as f64).contains(&whole).then_some(whole as i64 as u64)
}

/// The remainder with the sign of the divisor.
#[inline(always)]
fn remainder_int(m: i64, n: i64) -> Option<i64> {
    // Many processors divide 32 bits several times as fast as 64.
    if let (Ok(m), Ok(n)) = (u32::try_from(m), u32::try_from(n)) {
        return m.checked_rem(n).map(i64::from);
    }
    if n == 0 {
        return None;
    }
    let rest = m.wrapping_rem(n);
    Some(if rest != 0 && (rest < 0) != (n < 0) { rest + n } else { rest })
}

fn remainder(x: f64, y: f64) -> f64 {
    let rest = libm::fmod(x, y);
    if rest != 0.0 && (rest < 0.0) != (y < 0.0) { rest + y } else { rest }
}
