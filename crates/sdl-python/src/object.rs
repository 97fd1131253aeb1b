//! An object of a run, whose fields are attributes.

use pyo3::exceptions::PyAttributeError;
use pyo3::prelude::*;
use pyo3::types::PyFloat;
use sdl::{Handle, Value};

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
    /// Looks among the fields first. Python would call `__getattr__` only after making an exception, which is slow.
    fn __getattribute__<'py>(this: &Bound<'py, Self>, name: &str) -> PyResult<Bound<'py, PyAny>> {
        if name.starts_with("__") {
            return this.py().get_type::<PyAny>().call_method1("__getattribute__", (this, name));
        }
        this.get().__getattr__(this.py(), name)
    }

    fn __getattr__<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyAny>> {
        let run = self.run.get().lock()?;
        match run.value(self.handle, name) {
            // A destroyed object raises `RefusedError`, but not for a name such as `_repr_html_`, which notebooks try.
            Err(error) if name.starts_with('_') || run.type_of(self.handle).is_ok() => {
                Err(PyAttributeError::new_err(error.to_string()))
            }
            value => python_value(self.run.bind(py), &value.or_raise()?),
        }
    }

    fn __setattr__(&self, py: Python, name: &str, value: &Bound<PyAny>) -> PyResult<()> {
        let value = self.value_for_field(name, value)?;
        self.run.get().without_gil(py, |run| run.set(self.handle, name, value))
    }

    fn __dir__(&self) -> PyResult<Vec<String>> {
        let fields = self.run.get().lock()?.type_of(self.handle).or_raise()?.fields();
        Ok(fields.iter().map(|field| field.name().into()).collect())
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

impl Object {
    fn value_for_field(&self, name: &str, given: &Bound<PyAny>) -> PyResult<Value> {
        // A controller writes a float at each step, and that needs no look-up of the field's type.
        if let Ok(number) = given.cast::<PyFloat>() {
            return Ok(number.value().into());
        }
        let run = self.run.get().lock()?;
        let fields = run.type_of(self.handle).or_raise()?.fields();
        let program = run.program();
        // Reading the value can run Python code, which may use the run.
        drop(run);
        let ty = fields.iter().find(|field| field.name() == name).map(sdl::Field::ty);
        Wanted { ty, program: Some(&program) }.read(name, given)
    }
}
