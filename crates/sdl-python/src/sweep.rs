//! The rows of a sweep. `_sweep.py` makes a frame of them, here or on a cluster.

use std::ops::ControlFlow;
use std::sync::mpsc::{RecvTimeoutError, channel};

use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict};
use sdl::{Settings, Value};

use crate::engine::Program;
use crate::error::OrRaise;
use crate::run::SIGNAL_INTERVAL;
use crate::value::{Wanted, plain};

#[pyclass(frozen, module = "sdl_lang._native")]
pub struct Sweep(sdl::sweep::Sweep);

#[pymethods]
impl Sweep {
    #[new]
    fn new(
        program: &Program,
        vary: &Bound<PyDict>,
        samples: Option<u64>,
        seeds: u64,
        boundary: Option<&str>,
        settings: &Bound<PyDict>,
    ) -> PyResult<Self> {
        let (settings, program) = (program.settings(Settings::default(), Some(settings))?, &program.program);
        let mut sweep = sdl::sweep::Sweep::new(program, settings);
        for (name, values) in vary {
            let name: String = name.extract()?;
            let wanted = Wanted { ty: Some(program.param(&name).or_raise()?.ty()), program: Some(program) };
            sweep = sweep
                .vary(&name, values.try_iter()?.map(|value| wanted.read(&name, &value?)).collect::<PyResult<Vec<_>>>()?)
                .or_raise()?;
        }
        let sweep = boundary.into_iter().try_fold(sweep, |sweep, name| sweep.boundary(name)).or_raise()?;
        let sweep = samples
            .into_iter()
            .try_fold(sweep, |sweep, count| sweep.samples(count))
            .and_then(|sweep| sweep.seeds(seeds))
            .or_raise()?;
        sweep.check().or_raise().map(|()| Self(sweep))
    }

    #[getter]
    fn count(&self) -> u64 {
        self.0.count()
    }

    #[getter]
    fn headings(&self) -> Vec<String> {
        self.0.headings()
    }

    fn pack<'py>(&self, py: Python<'py>, files: Vec<String>) -> PyResult<Bound<'py, PyBytes>> {
        Ok(PyBytes::new(py, &self.0.pack(&files).or_raise()?))
    }

    /// They run on other threads, since only this one can see Ctrl-C.
    fn rows<'py>(&self, py: Python<'py>, start: u64, stop: u64, jobs: usize) -> PyResult<Bound<'py, PyAny>> {
        let (sweep, mut rows) = (&self.0, Vec::new());
        let mut take = |row| {
            rows.push(Value::List(sweep.cells(&row)));
            ControlFlow::Continue(())
        };
        py.detach(|| {
            std::thread::scope(|scope| {
                let (done, awaited) = channel();
                scope.spawn(move || _ = done.send(sweep.run(start..stop.min(sweep.count()), jobs, &mut take)));
                loop {
                    match awaited.recv_timeout(SIGNAL_INTERVAL) {
                        Err(RecvTimeoutError::Timeout) => {
                            Python::attach(|py| py.check_signals()).inspect_err(|_| sweep.canceller().cancel())?
                        }
                        result => return result.unwrap_or(Ok(())).or_raise(),
                    }
                }
            })
        })?;
        plain(py, &Value::List(rows))
    }
}
