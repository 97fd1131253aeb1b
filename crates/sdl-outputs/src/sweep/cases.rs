//! A table of cases as an axis of the grid.

use super::units::use_unit_of;
use super::{Axis, Sweep, refusal};
use sdl::Error;
use sdl::internal::Cases;

/// Takes the sweep through the cases, for each row so far. A case's seed stands in for that of the settings.
pub fn vary_cases(mut sweep: Sweep, cases: Cases) -> Result<Sweep, Error> {
    for (name, unit) in &cases.units {
        use_unit_of(&mut sweep, name, &format!("1 {unit}"));
    }
    if cases.seeds.is_empty() {
        return sweep.vary_together(cases.params);
    }
    if sweep.axes.iter().any(|axis| !axis.seeds.is_empty()) {
        return Err(refusal("two tables of cases have a column `seed`, but a run has only one seed"));
    }
    if cases.params.is_empty() {
        sweep.axes.push(Axis { case_count: cases.seeds.len() as u64, columns: Vec::new(), seeds: Vec::new() });
    }
    sweep = sweep.vary_together(cases.params)?;
    if let Some(axis) = sweep.axes.last_mut() {
        axis.seeds = cases.seeds;
    }
    sweep.counted()
}

impl Sweep {
    /// The seed that a table of cases gives to a row, if one does.
    pub(super) fn seed_of_case(&self, index: u64) -> Option<i64> {
        let mut rest = index / self.rows_per_point();
        for axis in self.axes.iter().rev() {
            if let Some(seed) = axis.seeds.get((rest % axis.case_count) as usize) {
                return *seed;
            }
            rest /= axis.case_count;
        }
        None
    }
}
