//! Values to and from Python. Numbers are in SI, a vector is a tuple, a list a list, and a record or a map a dict.

#![deny(clippy::wildcard_enum_match_arm)]
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFloat, PyIterator, PyList, PyString, PyTuple};
use sdl::{Dimension, Field, Handle, Params, Program, Type, Value};

use crate::error::{OrRaise, refusal};
use crate::object::Object;

/// Deeper than any type. It stops a list that holds itself.
const DEEPEST: usize = 256;

/// `object` says what stands for a handle.
pub fn to_python<'py>(
    py: Python<'py>,
    value: &Value,
    object: &dyn Fn(Handle) -> PyResult<Bound<'py, PyAny>>,
) -> PyResult<Bound<'py, PyAny>> {
    match value {
        Value::Int(number) => number.into_bound_py_any(py),
        Value::Float(number) | Value::Quantity(number, _) => number.into_bound_py_any(py),
        Value::Bool(flag) => flag.into_bound_py_any(py),
        Value::String(text) => text.as_str().into_bound_py_any(py),
        Value::Vector(vector, _) => (vector.x, vector.y, vector.z).into_bound_py_any(py),
        Value::List(items) => {
            Ok(PyList::new(py, items.iter().map(|item| to_python(py, item, object)).collect::<PyResult<Vec<_>>>()?)?
                .into_any())
        }
        Value::Record(fields) => {
            let dict = PyDict::new(py);
            for (name, field) in fields.iter() {
                dict.set_item(name, to_python(py, field, object)?)?;
            }
            Ok(dict.into_any())
        }
        Value::Map(entries) => {
            let dict = PyDict::new(py);
            for (key, value) in entries {
                dict.set_item(key_to_python(py, key, object)?, to_python(py, value, object)?)?;
            }
            Ok(dict.into_any())
        }
        Value::Handle(handle) => object(*handle),
        // Only a script can use a task.
        Value::Task(_) | Value::None => Ok(py.None().into_bound(py)),
        _ => unreachable!("clippy holds this match to every kind of value"),
    }
}

/// A dict cannot be a key in Python, so a record is the tuple of its fields, in the order of their names.
fn key_to_python<'py>(
    py: Python<'py>,
    key: &Value,
    object: &dyn Fn(Handle) -> PyResult<Bound<'py, PyAny>>,
) -> PyResult<Bound<'py, PyAny>> {
    let Value::Record(fields) = key else { return to_python(py, key, object) };
    let fields = fields.iter().map(|(_, field)| key_to_python(py, field, object)).collect::<PyResult<Vec<_>>>()?;
    Ok(PyTuple::new(py, fields)?.into_any())
}

/// For a value that holds no handle.
pub fn plain<'py>(py: Python<'py>, value: &Value) -> PyResult<Bound<'py, PyAny>> {
    to_python(py, value, &|handle| handle.number().into_bound_py_any(py))
}

/// What a value is for: its type, if that is known, and what can read a constant such as `"60 km/h"`.
#[derive(Clone, Copy, Default)]
pub struct Wanted<'a> {
    pub ty: Option<&'a Type>,
    pub program: Option<&'a Program>,
}

impl Wanted<'_> {
    pub fn read(self, name: &str, given: &Bound<PyAny>) -> PyResult<Value> {
        self.read_within(name, given, DEEPEST)
    }

    fn read_within(self, name: &str, given: &Bound<PyAny>, depth: usize) -> PyResult<Value> {
        if depth == 0 {
            return refusal(format!("`{name}` is nested more than {DEEPEST} deep"));
        } else if let Ok(number) = given.cast::<PyFloat>() {
            return Ok(Value::Float(number.value()));
        } else if let Ok(flag) = given.cast::<PyBool>() {
            return Ok(Value::Bool(flag.is_true()));
        } else if let Ok(object) = given.cast::<Object>() {
            return Ok(Value::Handle(object.get().handle));
        } else if let Ok(text) = given.cast::<PyString>() {
            return match self.ty.zip(self.program).filter(|(ty, _)| **ty != Type::String) {
                Some((ty, program)) => program.constant(&Field::param(name, ty.clone()), text.to_str()?).or_raise(),
                None => Ok(text.to_str()?.into()),
            };
        } else if let Ok(dict) = given.cast::<PyDict>() {
            let has_only_names = dict.iter().all(|(key, _)| key.is_instance_of::<PyString>());
            if self.ty.map_or(!has_only_names, |ty| matches!(ty, Type::Map(..))) {
                return self.read_entries(name, dict, depth - 1);
            }
            let fields = if let Some(Type::Record(fields)) = self.ty { &fields[..] } else { &[] };
            return self.params_within(dict, fields, depth - 1).map(Value::from);
        } else if given.is_none() {
            return Ok(Value::None);
        }
        // pandas' frames, and NumPy's arrays and numbers.
        if given.hasattr("columns")? && given.hasattr("to_dict")? {
            return self.read_within(name, &given.call_method1("to_dict", ("records",))?, depth - 1);
        } else if given.hasattr("tolist")? {
            return self.read_within(name, &given.call_method0("tolist")?, depth - 1);
        }
        if let Ok(items) = given.try_iter() {
            return self.read_items(name, items, given.is_instance_of::<PyTuple>(), depth);
        }
        if given.hasattr("__index__")? {
            return given.extract().map(Value::Int);
        }
        Err(PyTypeError::new_err(format!("`{name}` cannot take a value of the type `{}`", given.get_type().name()?)))
    }

    fn read_entries(self, name: &str, given: &Bound<PyDict>, depth: usize) -> PyResult<Value> {
        let mut types = self.ty.into_iter().flat_map(Type::parts);
        let keys = Wanted { ty: types.next(), ..self };
        let values = Wanted { ty: types.next(), ..self };
        let mut entries = Vec::new();
        for (key, value) in given.iter() {
            entries.push((keys.read_key(name, &key, depth)?, values.read_within(name, &value, depth)?));
        }
        Ok(Value::Map(entries))
    }

    /// A tuple stands for a record, with its fields in the order of their names.
    fn read_key(self, name: &str, given: &Bound<PyAny>, depth: usize) -> PyResult<Value> {
        if let Some(Type::Record(fields)) = self.ty
            && let Ok(tuple) = given.cast::<PyTuple>()
            && tuple.len() == fields.len()
        {
            let read = |(field, item): (&Field, Bound<PyAny>)| {
                let value = Wanted { ty: Some(field.ty()), ..self }.read_key(name, &item, depth)?;
                Ok((field.name().to_owned(), value))
            };
            return fields.iter().zip(tuple.iter()).map(read).collect::<PyResult<Params>>().map(Value::from);
        }
        self.read_within(name, given, depth)
    }

    /// Reads a list, or a vector if that is wanted. With no type to go by, a tuple of two or three numbers is a vector.
    fn read_items(self, name: &str, items: Bound<PyIterator>, is_tuple: bool, depth: usize) -> PyResult<Value> {
        let element_type = self.ty.and_then(element_type);
        let element = Wanted { ty: element_type.as_ref(), program: self.program };
        let mut values = Vec::new();
        for item in items {
            values.push(element.read_within(name, &item?, depth - 1)?);
        }
        let is_vector = self.ty.map_or(is_tuple, |ty| matches!(ty, Type::Vector(_)));
        let numbers: Option<Vec<_>> = values.iter().map(Value::as_f64).collect();
        Ok(match numbers.as_deref() {
            Some(&[x, y]) if is_vector => Value::Vector([x, y, 0.0].into(), Dimension::NONE),
            Some(&[x, y, z]) if is_vector => Value::Vector([x, y, z].into(), Dimension::NONE),
            _ => Value::List(values),
        })
    }

    /// `fields` are the names that are known.
    pub fn params(self, given: Option<&Bound<PyDict>>, fields: &[Field]) -> PyResult<Params> {
        given.map_or(Ok(Params::default()), |given| self.params_within(given, fields, DEEPEST))
    }

    fn params_within(self, given: &Bound<PyDict>, fields: &[Field], depth: usize) -> PyResult<Params> {
        let read = |(name, value): (Bound<PyAny>, Bound<PyAny>)| {
            let name: String = name.extract()?;
            let ty = fields.iter().find(|field| field.name() == name).map(Field::ty);
            Wanted { ty, program: self.program }.read_within(&name, &value, depth).map(|value| (name, value))
        };
        given.iter().map(read).collect()
    }
}

/// What each item of a Python iterable must be, to make a value of this type.
fn element_type(ty: &Type) -> Option<Type> {
    match ty {
        Type::List(element) => Some((**element).clone()),
        Type::Vector(unit) => Some(Type::Number(*unit)),
        Type::Int | Type::Number(_) | Type::Bool | Type::String | Type::Map(..) | Type::Record(_) => None,
        Type::Object(_) | Type::Task | Type::Nothing | Type::None | Type::Unknown => None,
        _ => unreachable!("clippy holds this match to every kind of type"),
    }
}
