//! The rows of a sweep. `_sweep.py` makes a frame of them, here or on a cluster.

use std::ops::{ControlFlow, Range};
use std::sync::mpsc::{RecvTimeoutError, channel};

use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict};
use sdl::{Settings, Value};

use crate::callback::SIGNAL_INTERVAL;
use crate::error::OrRaise;
use crate::program::Program;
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
        let settings = program.settings(Settings::default(), Some(settings))?;
        let program = &program.program;
        let mut sweep = sdl::sweep::Sweep::new(program, settings);
        for (name, given) in vary {
            let name: String = name.extract()?;
            let wanted = Wanted { ty: Some(program.param(&name).or_raise()?.ty()), program: Some(program) };
            let mut values = Vec::new();
            for value in given.try_iter()? {
                values.push(wanted.read(&name, &value?)?);
            }
            sweep = sweep.vary(&name, values).or_raise()?;
        }
        if let Some(name) = boundary {
            sweep = sweep.boundary(name).or_raise()?;
        }
        if let Some(count) = samples {
            sweep = sweep.samples(count).or_raise()?;
        }
        sweep = sweep.seeds(seeds).or_raise()?;
        sweep.check().or_raise()?;
        Ok(Self(sweep))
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

    fn rows<'py>(&self, py: Python<'py>, start: u64, stop: u64, jobs: usize) -> PyResult<Bound<'py, PyAny>> {
        let rows = py.detach(|| self.rows_unless_interrupted(start..stop.min(self.0.count()), jobs))?;
        plain(py, &Value::List(rows))
    }
}

impl Sweep {
    /// Python sees Ctrl-C only on its main thread, so the rows run on another while this one watches for it.
    fn rows_unless_interrupted(&self, numbers: Range<u64>, jobs: usize) -> PyResult<Vec<Value>> {
        std::thread::scope(|scope| {
            let (sender, receiver) = channel();
            scope.spawn(move || _ = sender.send(self.run_rows(numbers, jobs)));
            loop {
                match receiver.recv_timeout(SIGNAL_INTERVAL) {
                    Ok(rows) => return rows.or_raise(),
                    // The other thread has panicked, and the end of the scope passes that on.
                    Err(RecvTimeoutError::Disconnected) => return Ok(Vec::new()),
                    Err(RecvTimeoutError::Timeout) => {}
                }
                if let Err(raised) = Python::attach(|py| py.check_signals()) {
                    self.0.canceller().cancel();
                    return Err(raised);
                }
            }
        })
    }

    fn run_rows(&self, numbers: Range<u64>, jobs: usize) -> Result<Vec<Value>, sdl::Error> {
        let mut rows = Vec::new();
        self.0.run(numbers, jobs, |row| {
            rows.push(Value::List(self.0.cells(&row)));
            ControlFlow::Continue(())
        })?;
        Ok(rows)
    }
}
