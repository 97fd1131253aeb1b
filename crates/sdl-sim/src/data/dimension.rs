//! What a quantity measures.

use std::fmt;
use std::str::FromStr;

use crate::Fault;
use crate::data::unit::Unit;

/// The powers of mass, length, angle and time in a quantity. It is written as its SI unit, and read from any.
///
/// ```
/// # use sdl_sim as sdl;
/// let speed: sdl::Dimension = "km/h".parse()?;
/// assert_eq!(speed.to_string(), "m/s");
/// # Ok::<(), sdl::Fault>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Dimension(pub(crate) [i8; 4]);

const BASE_UNITS: [&str; 4] = ["kg", "m", "rad", "s"];

pub(crate) const NAMED: [(&str, Dimension); 5] = [
    ("N", Dimension([1, 1, 0, -2])),
    ("J", Dimension([1, 2, 0, -2])),
    ("W", Dimension([1, 2, 0, -3])),
    ("Pa", Dimension([1, -1, 0, -2])),
    ("Hz", Dimension([0, 0, 0, -1])),
];

impl Dimension {
    /// A plain number.
    pub const NONE: Self = Self([0; 4]);
    /// `kg`
    pub const MASS: Self = Self([1, 0, 0, 0]);
    /// `m`
    pub const LENGTH: Self = Self([0, 1, 0, 0]);
    /// `rad`
    pub const ANGLE: Self = Self([0, 0, 1, 0]);
    /// `s`
    pub const TIME: Self = Self([0, 0, 0, 1]);
    /// `m/s`
    pub const SPEED: Self = Self([0, 1, 0, -1]);
    /// `N`
    pub const FORCE: Self = Self([1, 1, 0, -2]);

    /// This dimension times a power of another, unless an exponent grows past 127.
    pub fn times(self, other: Self, power: i64) -> Option<Self> {
        let mut exponents = self.0;
        for (exponent, added) in exponents.iter_mut().zip(other.0) {
            let sum = i64::from(added).checked_mul(power)?.checked_add(i64::from(*exponent))?;
            *exponent = i8::try_from(sum).ok()?;
        }
        Some(Self(exponents))
    }

    /// The dimension whose square this is, if there is one.
    pub fn square_root(self) -> Option<Self> {
        self.0.iter().all(|exponent| exponent % 2 == 0).then(|| Self(self.0.map(|exponent| exponent / 2)))
    }
}

impl FromStr for Dimension {
    type Err = Fault;

    fn from_str(unit: &str) -> Result<Self, Fault> {
        Unit::parse(unit).map(|unit| unit.dimension).map_err(|error| error.to_string().into())
    }
}

impl fmt::Display for Dimension {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some((name, _)) = NAMED.iter().find(|(_, dimension)| dimension == self) {
            return f.write_str(name);
        }
        let factors = BASE_UNITS.into_iter().zip(self.0.map(i16::from));
        let above: Vec<_> = factors.clone().filter(|&(_, exponent)| exponent > 0).collect();
        let below: Vec<_> = factors.filter(|&(_, exponent)| exponent < 0).collect();
        // With nothing above the line, the exponents stay negative, as in `m^-1*s^-1`.
        if above.is_empty() {
            return f.write_str(&product(&below));
        }
        f.write_str(&product(&above))?;
        for (name, exponent) in below {
            write!(f, "/{}", power(name, -exponent))?;
        }
        Ok(())
    }
}

fn product(factors: &[(&str, i16)]) -> String {
    factors.iter().map(|&(name, exponent)| power(name, exponent)).collect::<Vec<_>>().join("*")
}

fn power(name: &str, exponent: i16) -> String {
    if exponent == 1 { name.to_owned() } else { format!("{name}^{exponent}") }
}
