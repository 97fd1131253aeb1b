//! The units in which people read a sweep's `param`s.

use sdl::Value;

use super::Sweep;
use crate::units::WrittenUnit;

/// Shows a `param` in the first unit of `typed`, such as `10km/h..50km/h:5`, in place of the script's.
pub fn use_unit_of(sweep: &mut Sweep, name: &str, typed: &str) {
    if let Ok(field) = sweep.program.param(name)
        && let Some(unit) = WrittenUnit::first_in(typed, field)
    {
        sweep.units.retain(|other| other.param != name);
        sweep.units.push(unit);
    }
}

/// A `param`'s value as a constant that reads back bit for bit, in the `param`'s unit if possible.
pub fn constant_for(sweep: &Sweep, name: &str, value: &Value) -> String {
    // The alternate form has every digit.
    sweep.unit_of(name).and_then(|unit| unit.constant(value)).unwrap_or_else(|| format!("{value:#}"))
}

impl Sweep {
    pub(super) fn unit_of(&self, name: &str) -> Option<&WrittenUnit> {
        self.units.iter().find(|unit| unit.param == name)
    }
}

impl WrittenUnit {
    /// Takes off what rounding in SI has added, so that the middle of 10 km/h and 30 km/h is just what `20 km/h` gives.
    /// `scale` is the size of the range's larger end.
    pub fn tidied(&self, si: f64, scale: f64) -> f64 {
        let size = self.unit.size();
        let short = super::plan::tidied(si / size, scale / size);
        self.unit.to_si(&short.to_string()).unwrap_or(si)
    }
}
