//! A compiled script, and the settings of its runs.

use std::sync::Arc;

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use sdl::{Dimension, Settings, Type};

use crate::engine::Setup;
use crate::error::{Diagnostic, OrRaise, diagnostics, refusal};
use crate::recording::Recording;
use crate::run::Run;
use crate::value::Wanted;

#[pyclass(frozen, module = "sdl_lang")]
pub struct Program {
    pub program: sdl::Program,
    pub engine: Arc<sdl::Engine>,
    pub setup: Setup,
}

#[pymethods]
impl Program {
    #[getter]
    fn name(&self) -> &str {
        self.program.name()
    }

    #[getter]
    fn params(&self) -> Vec<String> {
        self.program.params().map(ToString::to_string).collect()
    }

    #[getter]
    fn warnings(&self) -> Vec<Diagnostic> {
        diagnostics(&self.program.warnings(&Settings::default()))
    }

    #[pyo3(signature = (**settings))]
    fn start(&self, py: Python, settings: Option<&Bound<PyDict>>) -> PyResult<Run> {
        let run = self.prepare(settings)?;
        run.advance_steps(py, 0)?;
        Ok(run)
    }

    #[pyo3(signature = (**settings))]
    fn prepare(&self, settings: Option<&Bound<PyDict>>) -> PyResult<Run> {
        // The journal is on by default, since a notebook shows a run by repeating it.
        let settings = self.settings(Settings::default().journal(true), settings)?;
        let run = self.program.prepare(settings).or_raise()?;
        Ok(Run::new(run, self.engine.clone(), Recording::default()))
    }

    fn _engine_setup(&self, py: Python) -> Setup {
        self.setup.clone_ref(py)
    }

    fn __repr__(&self) -> String {
        format!("<sdl_lang.Program {:?}>", self.name())
    }
}

impl Program {
    /// Changes `settings` by the keyword arguments of a call. One that is `None` changes nothing.
    pub fn settings(&self, mut settings: Settings, given: Option<&Bound<PyDict>>) -> PyResult<Settings> {
        let Some(given) = given else { return Ok(settings) };
        for (name, value) in given.iter().filter(|(_, value)| !value.is_none()) {
            settings = match &*name.extract::<String>()? {
                "step" => settings.step(seconds(&self.program, &value)?),
                "duration" => settings.duration(seconds(&self.program, &value)?),
                "seed" => settings.seed(value.extract()?),
                "threads" => settings.threads(value.extract()?),
                "digest" => settings.digest(value.extract()?),
                "margin" => settings.margin(value.extract()?),
                "journal" => settings.journal(value.extract()?),
                "params" => self.with_params(settings, value.cast()?)?,
                other => {
                    let hint = format!("a `param` of the script is given as `params={{\"{other}\": …}}`");
                    return Err(PyTypeError::new_err(format!("there is no setting `{other}`; {hint}")));
                }
            };
        }
        Ok(settings)
    }

    fn with_params(&self, mut settings: Settings, given: &Bound<PyDict>) -> PyResult<Settings> {
        let fields: Vec<_> = self.program.params().cloned().collect();
        let params = Wanted { ty: None, program: Some(&self.program) }.params(Some(given), &fields)?;
        for (name, value) in params.iter() {
            settings = settings.param(name, value.clone());
        }
        Ok(settings)
    }
}

/// Reads a time from a number, or from a text such as `"10 ms"`.
pub fn seconds(program: &sdl::Program, given: &Bound<PyAny>) -> PyResult<f64> {
    let time = Wanted { ty: Some(&Type::Number(Dimension::TIME)), program: Some(program) }.read("time", given)?;
    match time.as_f64() {
        Some(seconds) if seconds >= 0.0 => Ok(seconds),
        _ => refusal(format!("expected a time of 0 s or more, found {time}")),
    }
}
