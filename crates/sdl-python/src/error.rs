//! Errors as exceptions, and exceptions on their way through a run.

use std::cell::RefCell;

use pyo3::create_exception;
use pyo3::exceptions::PyException;
use pyo3::prelude::*;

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

    /// As its text, so that an exception can cross to another process.
    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, pyo3::types::PyType>, (&str,)) {
        (py.get_type::<pyo3::types::PyString>(), (&self.text,))
    }
}

pub fn diagnostics(all: &[sdl::Diagnostic]) -> Vec<Diagnostic> {
    let convert = |diagnostic: &sdl::Diagnostic| {
        let (line, column) = diagnostic.place().map(sdl::Place::start).unzip();
        Diagnostic {
            severity: diagnostic.severity().to_string(),
            message: diagnostic.message().into(),
            hints: diagnostic.hints().into(),
            file: diagnostic.place().map(|place| place.file().into()),
            line,
            column,
            text: diagnostic.to_string(),
        }
    };
    all.iter().map(convert).collect()
}

/// What Python code has raised inside a call.
pub enum Raised {
    /// By a script's function, so it is the cause of the script's error.
    Cause(PyErr),
    /// Ctrl-C, or a subscriber's exception, which goes on as it is.
    Stop(PyErr),
}

thread_local! {
    static RAISED: RefCell<Option<Raised>> = const { RefCell::new(None) };
}

pub fn keep(raised: Raised) {
    RAISED.with_borrow_mut(|kept| {
        if !matches!(kept, Some(Raised::Stop(_))) {
            *kept = Some(raised);
        }
    });
}

/// Ends a call in which Python code may have run.
pub fn settled<T>(py: Python, result: Result<T, sdl::Error>) -> PyResult<T> {
    match RAISED.take() {
        Some(Raised::Stop(raised)) => Err(raised),
        Some(Raised::Cause(cause)) => result.or_raise().inspect_err(|error| error.set_cause(py, Some(cause))),
        None => result.or_raise(),
    }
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
