//! The share of a sweep's samples that fail, as dicts.

use pyo3::prelude::*;
use pyo3::types::PyDict;
use sdl::Verdict;
use sdl::sweep::Sweep;
use sdl_outputs::internal::FailureShares;

use crate::value::plain;

/// One for each point of the grid. `verdicts` are those of all the rows.
pub fn failure_shares<'py>(py: Python<'py>, sweep: &Sweep, verdicts: &[String]) -> PyResult<Vec<Bound<'py, PyDict>>> {
    let Some(mut shares) = FailureShares::new(sweep) else { return Ok(Vec::new()) };
    for (index, text) in (0..).zip(verdicts) {
        let known = [Verdict::Pass, Verdict::Fail, Verdict::Discarded];
        shares.add(index, known.into_iter().find(|verdict| verdict.to_string() == *text).unwrap_or(Verdict::Error));
    }
    let mut dicts = Vec::new();
    for share in shares.shares() {
        let [low, high] = share.interval();
        let dict = PyDict::new(py);
        dict.set_item("point", plain(py, &share.point.clone().into())?)?;
        dict.set_item("failed", share.failed)?;
        dict.set_item("samples", share.samples)?;
        dict.set_item("share", share.share())?;
        dict.set_item("interval", (low, high))?;
        dicts.push(dict);
    }
    Ok(dicts)
}
