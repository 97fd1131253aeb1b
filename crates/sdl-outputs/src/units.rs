//! The units in which people read `param`s. Data files stay in SI.

use sdl::internal::declaration_of;
use sdl::syntax::{TokenClass, tokens};
use sdl::{Field, Program, Type, Value};
use sdl_sim::engine::Unit;

/// The unit that someone has written for a `param`.
#[derive(Clone, Debug)]
pub struct WrittenUnit {
    pub param: String,
    pub text: String,
    pub unit: Unit,
}

/// The unit in each `param`'s default, or else in its domain.
pub fn declared_units(program: &Program) -> Vec<WrittenUnit> {
    let declared = |field: &Field| WrittenUnit::first_in(declaration_of(program, field.name())?, field);
    program.params().filter_map(declared).collect()
}

impl WrittenUnit {
    /// The first unit in `text` that follows a number and measures what `field` does.
    pub fn first_in(text: &str, field: &Field) -> Option<Self> {
        let Type::Number(dimension) = *field.ty() else { return None };
        let is_in_a_unit = |letter: char| letter.is_ascii_alphanumeric() || "*/^-".contains(letter);
        for (_, number) in tokens(text).filter(|(class, _)| *class == TokenClass::Number) {
            let word = text[number.end..].trim_start().split(|letter| !is_in_a_unit(letter)).next().unwrap_or_default();
            if word.starts_with(char::is_alphabetic)
                && let Ok(unit) = Unit::parse(word)
                && unit.dimension == dimension
            {
                return Some(Self { param: field.name().into(), text: word.into(), unit });
            }
        }
        None
    }

    /// A constant that reads back bit for bit, if this unit has one.
    pub fn constant(&self, value: &Value) -> Option<String> {
        Some(format!("{} {}", self.digits(value.as_f64()?)?, self.text))
    }

    /// A value in this unit. One that was typed as 30 gives 30, which a division alone may just miss.
    pub fn number(&self, si: f64) -> f64 {
        self.digits(si).and_then(|digits| digits.parse().ok()).unwrap_or(si / self.unit.size())
    }

    /// What the language reads for these digits in this unit.
    pub fn to_si(&self, digits: &str) -> Option<f64> {
        self.unit.to_si(digits)
    }

    /// Whether a value has so few digits in this unit that it was surely meant in it.
    pub fn is_round(&self, si: f64) -> bool {
        self.unit.to_si(&format!("{:.9e}", si / self.unit.size())) == Some(si)
    }

    /// The fewest digits in this unit that the language reads as exactly `si`.
    fn digits(&self, si: f64) -> Option<String> {
        let rough = si / self.unit.size();
        // The usual form of a value in SI is already the shortest.
        if self.unit.size() == 1.0 || !(rough.is_normal() || si == 0.0) {
            return None;
        }
        let sign = if si.is_sign_negative() { "-" } else { "" };
        // A float keeps any 15 digits, so a shorter number shows as zeros at their end. And 17 tell all floats apart.
        for length in 15..=17 {
            let text = format!("{:.*e}", length - 1, rough.abs());
            let (mantissa, exponent) = text.split_once('e')?;
            let exponent = exponent.parse::<i32>().ok()? + 1 - length as i32;
            if let Some(whole) = self.walk_to(si.abs(), mantissa.replace('.', "").parse().ok()?, exponent) {
                return Some(format!("{sign}{}", decimal(whole, exponent)));
            }
        }
        None
    }

    /// Counts from `whole` until `whole` × 10^`exponent` reads as `si`, or has gone past it. The division that gave
    /// `whole` was rounded, so its last digit may be off.
    fn walk_to(&self, si: f64, mut whole: i64, exponent: i32) -> Option<i64> {
        let read = |whole: i64| self.unit.to_si(&format!("{whole}e{exponent}"));
        let mut found = read(whole)?;
        let is_too_small = found < si;
        while found != si {
            if (found < si) != is_too_small {
                return None;
            }
            whole += if is_too_small { 1 } else { -1 };
            found = read(whole)?;
        }
        Some(whole)
    }
}

/// Writes `whole` × 10^`exponent` with no needless zero. It cannot go through a float, which would change the digits.
fn decimal(whole: i64, exponent: i32) -> String {
    let all = whole.to_string();
    let digits = all.trim_end_matches('0');
    let before_point = all.len() as i32 + exponent;
    let places = before_point.unsigned_abs() as usize;
    if digits.is_empty() {
        "0".into()
    } else if !(-4..=15).contains(&before_point) {
        let (first, rest) = digits.split_at(1);
        let point = if rest.is_empty() { "" } else { "." };
        format!("{first}{point}{rest}e{}", before_point - 1)
    } else if before_point <= 0 {
        format!("0.{}{digits}", "0".repeat(places))
    } else if places >= digits.len() {
        format!("{digits:0<places$}")
    } else {
        format!("{}.{}", &digits[..places], &digits[places..])
    }
}
