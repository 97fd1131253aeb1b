//! Errors as exceptions.

use pyo3::create_exception;
use pyo3::exceptions::PyException;
use pyo3::prelude::*;
use pyo3::types::{PyString, PyType};

create_exception!(sdl_lang, Error, PyException, "Why a call failed. It is shown with its source lines.");
create_exception!(sdl_lang, RefusedError, Error, "A script, a setting, a file or a call was not accepted.");
create_exception!(sdl_lang, RunTimeError, Error, "The script failed while it ran.");

#[pyclass(frozen, get_all, module = "sdl_lang")]
pub struct Diagnostic {
    severity: String,
    message: String,
    hints: Vec<String>,
    file: Option<String>,
    line: Option<usize>,
    column: Option<usize>,
    text: String,
}

#[pymethods]
impl Diagnostic {
    fn __repr__(&self) -> &str {
        &self.text
    }

    /// It is pickled as its text, so that an exception that holds it can cross to another process.
    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, (&str,)) {
        (py.get_type::<PyString>(), (&self.text,))
    }
}

impl From<&sdl::Diagnostic> for Diagnostic {
    fn from(diagnostic: &sdl::Diagnostic) -> Self {
        let (line, column) = diagnostic.place().map(sdl::Place::start).unzip();
        Self {
            severity: diagnostic.severity().to_string(),
            message: diagnostic.message().into(),
            hints: diagnostic.hints().into(),
            file: diagnostic.place().map(|place| place.file().into()),
            line,
            column,
            text: diagnostic.to_string(),
        }
    }
}

pub fn diagnostics(all: &[sdl::Diagnostic]) -> Vec<Diagnostic> {
    all.iter().map(Diagnostic::from).collect()
}

pub trait OrRaise<T> {
    fn or_raise(self) -> PyResult<T>;
}

impl<T> OrRaise<T> for Result<T, sdl::Error> {
    fn or_raise(self) -> PyResult<T> {
        self.map_err(|error| {
            let raised = if error.kind() == sdl::ErrorKind::RunTime {
                RunTimeError::new_err(error.to_string())
            } else {
                RefusedError::new_err(error.to_string())
            };
            Python::attach(|py| _ = raised.value(py).setattr("diagnostics", diagnostics(error.diagnostics())));
            raised
        })
    }
}

pub fn refusal<T>(message: impl Into<String>) -> PyResult<T> {
    Err(sdl::Fault::from(message.into()).into()).or_raise()
}
