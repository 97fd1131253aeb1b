//! An object of a run, whose fields are attributes.

use pyo3::exceptions::PyAttributeError;
use pyo3::prelude::*;
use sdl::Handle;

use crate::error::OrRaise;
use crate::run::{Run, python_value};
use crate::value::Wanted;

#[pyclass(frozen, module = "sdl_lang")]
pub struct Object {
    pub run: Py<Run>,
    pub handle: Handle,
}

#[pymethods]
impl Object {
    /// Fields come first, since Python calls `__getattr__` only after it has made an exception.
    fn __getattribute__<'py>(this: &Bound<'py, Self>, name: &str) -> PyResult<Bound<'py, PyAny>> {
        match name.starts_with("__") {
            true => this.py().get_type::<PyAny>().call_method1("__getattribute__", (this, name)),
            false => this.get().__getattr__(this.py(), name),
        }
    }

    fn __getattr__<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyAny>> {
        let run = self.run.get().lock()?;
        match run.value(self.handle, name) {
            // A notebook asks even a destroyed object for `_repr_html_`.
            Err(error) if name.starts_with('_') || run.type_of(self.handle).is_ok() => {
                Err(PyAttributeError::new_err(error.to_string()))
            }
            value => python_value(self.run.bind(py), &value.or_raise()?),
        }
    }

    fn __setattr__(&self, py: Python, name: &str, value: &Bound<PyAny>) -> PyResult<()> {
        let value = match value.cast::<pyo3::types::PyFloat>() {
            Ok(number) => number.value().into(),
            Err(_) => {
                let (fields, program) = self
                    .run
                    .get()
                    .lock()
                    .and_then(|run| Ok((run.type_of(self.handle).or_raise()?.fields(), run.program())))?;
                Wanted {
                    ty: fields.iter().find(|field| field.name() == name).map(sdl::Field::ty),
                    program: Some(&program),
                }
                .read(name, value)?
            }
        };
        self.run.get().work(py, |run| run.set(self.handle, name, value))
    }

    fn __dir__(&self) -> PyResult<Vec<String>> {
        Ok(self
            .run
            .get()
            .lock()?
            .type_of(self.handle)
            .or_raise()?
            .fields()
            .iter()
            .map(|field| field.name().into())
            .collect())
    }

    fn __eq__(&self, other: &Self) -> bool {
        self.handle == other.handle && self.run.is(&other.run)
    }

    fn __hash__(&self) -> u64 {
        self.handle.number()
    }

    fn __repr__(&self) -> String {
        let Ok(run) = self.run.get().lock() else { return format!("<object {}>", self.handle.number()) };
        let ty = run.type_of(self.handle).map_or("destroyed", |ty| ty.name());
        format!("<{ty} {:?}>", run.show(&self.handle.into()))
    }
}
