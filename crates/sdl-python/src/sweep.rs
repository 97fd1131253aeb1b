//! The rows of a sweep. `_sweep.py` makes a frame of them, here or on a cluster.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::mpsc::{RecvTimeoutError, channel};

use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict};
use sdl::{Settings, Value};
use sdl_outputs::internal::{cell_texts, csv_line, read_kept_rows, vary_cases};

use crate::callback::SIGNAL_INTERVAL;
use crate::error::OrRaise;
use crate::program::Program;
use crate::value::{Wanted, plain};
use crate::{cases, kept_row, sweep_summary};

#[pyclass(frozen, module = "sdl_lang._native")]
pub struct Sweep(sdl::sweep::Sweep);

/// The cells of every row of a search, and the number and the `param`s of the one that it has ended with.
type SearchResult<'py> = (Bound<'py, PyAny>, Option<u64>, Bound<'py, PyDict>);

#[pymethods]
impl Sweep {
    #[new]
    #[expect(clippy::too_many_arguments, reason = "these are the arguments of `sweep` in Python")]
    fn new(
        program: &Program,
        cases: Option<&Bound<PyDict>>,
        vary: &Bound<PyDict>,
        samples: Option<u64>,
        seeds: u64,
        boundary: Option<&str>,
        falsify: Option<u64>,
        settings: &Bound<PyDict>,
    ) -> PyResult<Self> {
        let settings = program.settings(Settings::default(), Some(settings))?;
        let program = &program.program;
        let mut sweep = sdl::sweep::Sweep::new(program, settings);
        if let Some(columns) = cases {
            sweep = vary_cases(sweep, cases::from_columns(program, columns)?).or_raise()?;
        }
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
        if let Some(most_runs) = falsify {
            sweep = sweep.falsify(most_runs).or_raise()?;
        }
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

    /// Hands each row to `take` as it comes: its cells, how many draws were discarded for it, and its line of CSV.
    fn run(&self, py: Python, start: u64, stop: u64, jobs: usize, take: Py<PyAny>) -> PyResult<()> {
        let numbers = start..stop.min(self.0.count());
        py.detach(|| {
            self.unless_interrupted(|| {
                let mut taken = Ok(());
                let ran = self.0.run(numbers, jobs, |row| {
                    let line = csv_line(&cell_texts(&self.0, &row));
                    taken = Python::attach(|py| {
                        let cells = plain(py, &Value::List(self.0.cells(&row)))?;
                        take.call1(py, (cells, row.discarded_draws, PyBytes::new(py, &line))).map(drop)
                    });
                    if taken.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
                });
                taken.and(ran.or_raise())
            })
        })
    }

    fn search<'py>(&self, py: Python<'py>, jobs: usize) -> PyResult<SearchResult<'py>> {
        let mut rows = Vec::new();
        let take = |row| {
            rows.push(Value::List(self.0.cells(&row)));
            ControlFlow::Continue(())
        };
        let best = py.detach(|| self.unless_interrupted(|| Ok(self.0.search(jobs, take).or_raise()?.row)))?;
        let params = PyDict::new(py);
        for (name, value) in best.iter().flat_map(|row| row.params.iter()) {
            params.set_item(name, plain(py, value)?)?;
        }
        Ok((plain(py, &Value::List(rows))?, best.map(|row| row.index), params))
    }

    /// Checks a file, and gives its whole rows, their discarded draws, and the byte at which they end.
    fn kept_rows<'py>(
        &self,
        py: Python<'py>,
        program: &Program,
        path: PathBuf,
        jobs: usize,
    ) -> PyResult<(Bound<'py, PyAny>, u64, u64)> {
        let mut rows = Vec::new();
        let read = || read_kept_rows(&self.0, &path, 0..self.0.count(), jobs, |row| rows.push(row)).or_raise();
        let kept = py.detach(|| self.unless_interrupted(read))?;
        let values = rows.iter().map(|row| kept_row::values(&program.program, &self.0, &row.cells));
        let values = Value::List(values.collect::<Result<_, _>>().or_raise()?);
        Ok((plain(py, &values)?, rows.iter().map(|row| row.discarded_draws).sum(), kept.bytes))
    }

    #[getter]
    fn line_of_headings<'py>(&self, py: Python<'py>) -> Bound<'py, PyBytes> {
        PyBytes::new(py, &csv_line(&self.0.headings()))
    }

    /// A `param` may be named `verdict` too, so the column is known by its place.
    #[getter]
    fn verdict_column(&self) -> usize {
        self.0.params().count() + 1
    }

    fn failure_shares<'py>(&self, py: Python<'py>, verdicts: Vec<String>) -> PyResult<Vec<Bound<'py, PyDict>>> {
        sweep_summary::failure_shares(py, &self.0, &verdicts)
    }

    #[staticmethod]
    fn read_cases<'py>(
        py: Python<'py>,
        program: &Program,
        path: PathBuf,
    ) -> PyResult<(Bound<'py, PyDict>, Vec<String>)> {
        cases::columns_of_file(py, &program.program, path)
    }
}

impl Sweep {
    /// Python sees Ctrl-C only on its main thread, so the work is done on another while this one watches for it.
    fn unless_interrupted<T: Default + Send>(&self, work: impl FnOnce() -> PyResult<T> + Send) -> PyResult<T> {
        std::thread::scope(|scope| {
            let (sender, receiver) = channel();
            scope.spawn(move || _ = sender.send(work()));
            loop {
                match receiver.recv_timeout(SIGNAL_INTERVAL) {
                    Ok(result) => return result,
                    // The other thread has panicked, and the end of the scope passes that on.
                    Err(RecvTimeoutError::Disconnected) => return Ok(T::default()),
                    Err(RecvTimeoutError::Timeout) => {}
                }
                if let Err(raised) = Python::attach(|py| py.check_signals()) {
                    self.0.canceller().cancel();
                    return Err(raised);
                }
            }
        })
    }
}
