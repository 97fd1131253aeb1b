//! Units, and the exact conversion of a written number to SI.

use std::fmt;

use num_rational::BigRational;
use num_traits::{One, Pow, ToPrimitive};

use crate::Dimension;
use crate::data::dimension::NAMED;

/// A product of unit names, such as `km/h` or `kg*m/s^2`.
#[derive(Clone, Debug)]
pub struct Unit {
    pub dimension: Dimension,
    /// The exact factor to SI. It is absent for an SI unit, which is the usual case and needs no long arithmetic.
    factor: Option<BigRational>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum UnitError {
    /// The name, and its offset in the unit's text.
    UnknownName(String, usize),
    TooLarge,
}

/// The sum of all exponents in one unit, which bounds the size of its exact factor.
const LARGEST_DEGREE: u64 = 127;

/// Pi / 180 to 40 digits, so that `180 deg` rounds to the same float as pi does.
const DEGREE: &str = "31415926535897932384626433832795028841972/1800000000000000000000000000000000000000000";

/// Pi / 30, to the same digits.
const TURN_PER_MINUTE: &str = "31415926535897932384626433832795028841972/300000000000000000000000000000000000000000";

const VOLUME: Dimension = Dimension([0, 3, 0, 0]);
const ANGULAR_SPEED: Dimension = Dimension([0, 0, 1, -1]);

const UNITS: [(&str, Dimension, &str); 26] = [
    ("m", Dimension::LENGTH, "1"),
    ("km", Dimension::LENGTH, "1000"),
    ("cm", Dimension::LENGTH, "1/100"),
    ("mm", Dimension::LENGTH, "1/1000"),
    ("ft", Dimension::LENGTH, "3048/10000"),
    ("mi", Dimension::LENGTH, "1609344/1000"),
    ("nmi", Dimension::LENGTH, "1852"),
    ("s", Dimension::TIME, "1"),
    ("ms", Dimension::TIME, "1/1000"),
    ("us", Dimension::TIME, "1/1000000"),
    ("min", Dimension::TIME, "60"),
    ("h", Dimension::TIME, "3600"),
    ("d", Dimension::TIME, "86400"),
    ("kg", Dimension::MASS, "1"),
    ("g", Dimension::MASS, "1/1000"),
    ("t", Dimension::MASS, "1000"),
    ("L", VOLUME, "1/1000"),
    ("rad", Dimension::ANGLE, "1"),
    ("deg", Dimension::ANGLE, DEGREE),
    ("mph", Dimension::SPEED, "1609344/3600000"),
    ("kn", Dimension::SPEED, "1852/3600"),
    ("rpm", ANGULAR_SPEED, TURN_PER_MINUTE),
    ("kN", NAMED[0].1, "1000"),
    ("kWh", NAMED[1].1, "3600000"),
    ("kW", NAMED[2].1, "1000"),
    ("bar", NAMED[3].1, "100000"),
];

fn table() -> impl Iterator<Item = (&'static str, Dimension, &'static str)> {
    UNITS.into_iter().chain(NAMED.map(|(name, dimension)| (name, dimension, "1")))
}

impl Unit {
    /// Reads names joined by `*` or `/`, each with an optional `^` integer. It may start with `1/`.
    pub fn parse(text: &str) -> Result<Self, UnitError> {
        let mut unit = Self { dimension: Dimension::NONE, factor: None };
        let mut offset = 0;
        let mut degree = 0u64;
        for term in text.split(['*', '/']) {
            let (name, exponent) = term.split_once('^').unwrap_or((term, "1"));
            let is_leading_one = offset == 0 && term == "1";
            if !is_leading_one {
                let known = table().find(|(known, ..)| *known == name);
                let (_, dimension, factor) = known.ok_or_else(|| UnitError::UnknownName(name.into(), offset))?;
                let sign = if text[..offset].ends_with('/') { -1 } else { 1 };
                let power = sign * i64::from(exponent.parse::<i8>().map_err(|_| UnitError::TooLarge)?);
                degree += power.unsigned_abs().max(1);
                let product = unit.dimension.times(dimension, power).filter(|_| degree <= LARGEST_DEGREE);
                unit.dimension = product.ok_or(UnitError::TooLarge)?;
                if factor != "1" {
                    let factor: BigRational = factor.parse().expect("the table holds fractions");
                    unit.factor = Some(unit.factor.unwrap_or_else(One::one) * Pow::pow(factor, power));
                }
            }
            offset += term.len() + 1;
        }
        Ok(unit)
    }

    pub fn names() -> impl Iterator<Item = &'static str> {
        table().map(|(name, ..)| name)
    }

    /// The decimal `digits` in this unit, in SI and rounded once. `None` if that is no finite number.
    pub fn to_si(&self, digits: &str) -> Option<f64> {
        let rough: f64 = digits.parse().ok().filter(|number: &f64| number.is_finite())?;
        // Zero is not converted exactly, because only it can be a finite float with a huge exponent, as in
        // `0e999999999`.
        let Some(factor) = self.factor.as_ref().filter(|_| rough != 0.0) else { return Some(rough) };
        let (mantissa, exponent) = digits.split_once(['e', 'E']).unwrap_or((digits, "0"));
        let (whole, decimals) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let scale = exponent.parse::<i64>().ok()? - decimals.len() as i64;
        let integer: BigRational = format!("{whole}{decimals}").parse().ok()?;
        let exact = integer * Pow::pow(BigRational::from_integer(10.into()), scale) * factor;
        exact.to_f64().filter(|number| number.is_finite())
    }

    /// How much one of this unit is in SI.
    pub fn size(&self) -> f64 {
        self.factor.as_ref().and_then(ToPrimitive::to_f64).unwrap_or(1.0)
    }
}

impl fmt::Display for UnitError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnknownName(name, _) => write!(f, "`{name}` is not a unit"),
            Self::TooLarge => write!(f, "the exponents of a unit are integers that add up to {LARGEST_DEGREE} at most"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn si(digits: &str, unit: &str) -> Option<f64> {
        Unit::parse(unit).unwrap().to_si(digits)
    }

    #[test]
    fn a_literal_is_rounded_once() {
        assert_eq!(si("70", "cm"), Some(0.7));
        assert_eq!(si("36", "km/h"), Some(10.0));
        assert_eq!(si("1.5e2", "ms"), Some(0.15));
        assert_eq!(si("180", "deg"), Some(std::f64::consts::PI));
        assert_eq!(si("1", "mph"), Some(0.44704));
        assert_eq!(si("2", "km^-1"), Some(0.002));
        assert_eq!(si("0e999999999999", "km"), Some(0.0));
        assert_eq!(si("1e308", "km"), None);
    }

    #[test]
    fn a_dimension_is_written_as_a_unit_that_reads_back() {
        for (unit, written) in
            [("kg*km/h", "kg*m/s"), ("1/m", "m^-1"), ("N*m", "J"), ("kg/m/s", "kg/m/s"), ("1/m/s", "m^-1*s^-1")]
        {
            let dimension: Dimension = unit.parse().unwrap();
            assert_eq!(dimension.to_string(), written);
            assert_eq!(written.parse(), Ok(dimension));
        }
    }

    #[test]
    fn a_bad_unit_names_its_fault() {
        assert_eq!(Unit::parse("m/dt").unwrap_err(), UnitError::UnknownName("dt".into(), 2));
        assert_eq!(Unit::parse("m^127*m").unwrap_err(), UnitError::TooLarge);
    }
}
