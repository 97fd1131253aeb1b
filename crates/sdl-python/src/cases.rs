//! The cases of a sweep as a dict of columns, which is the form in which they can be sent to a cluster.

use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};
use sdl::{Program, Type, Value};
use sdl_host::internal::{Cases, SweepColumn, read_cases};

use crate::error::{OrRaise, refusal};
use crate::value::{Wanted, plain};

/// Every whole number up to this is exact as a float.
const EXACT_INTEGERS: f64 = 9e15;

/// Gives the columns of a CSV file, and its warnings.
pub fn columns_of_file<'py>(
    py: Python<'py>,
    program: &Program,
    path: PathBuf,
) -> PyResult<(Bound<'py, PyDict>, Vec<String>)> {
    let (cases, warnings) = read_cases(program, &path).or_raise()?;
    let columns = PyDict::new(py);
    for (name, values) in cases.params {
        let values = values.into_iter().map(Option::unwrap_or_default).collect();
        columns.set_item(name, plain(py, &Value::List(values))?)?;
    }
    if !cases.seeds.is_empty() {
        columns.set_item(if program.param("seed").is_ok() { "seed_2" } else { "seed" }, cases.seeds)?;
    }
    Ok((columns, warnings.iter().map(ToString::to_string).collect()))
}

/// Reads a list for each heading, in which `None` keeps the default. The results of an earlier sweep are skipped.
pub fn from_columns(program: &Program, columns: &Bound<PyDict>) -> PyResult<Cases> {
    let names: Vec<String> = columns.keys().extract()?;
    let own_start = SweepColumn::start_among(&names).unwrap_or(names.len());
    let kind = |index, name: &str| SweepColumn::of(name).filter(|_| index >= own_start || program.param(name).is_err());
    let verdict = names.iter().enumerate().position(|(index, name)| kind(index, name) == Some(SweepColumn::Verdict));
    let mut cases = Cases::default();
    for (index, (name, given)) in names.into_iter().zip(columns.values()).enumerate() {
        match kind(index, &name) {
            Some(SweepColumn::Seed) => {
                for seed in read_column(program, &name, &Type::Int, given.cast()?)? {
                    cases.seeds.push(match seed {
                        Some(Value::Int(seed)) => Some(seed),
                        Some(other) => return refusal(format!("a seed is a whole number, and not {other}")),
                        None => None,
                    });
                }
            }
            Some(_) if verdict.is_some_and(|verdict| index >= verdict) => {}
            _ if name.starts_with('#') => {}
            _ => {
                let values = read_column(program, &name, program.param(&name).or_raise()?.ty(), given.cast()?)?;
                cases.params.push((name, values));
            }
        }
    }
    if cases.params.is_empty() && cases.seeds.is_empty() {
        return refusal("`cases` gives no value to any `param`");
    }
    Ok(cases)
}

fn read_column(program: &Program, name: &str, ty: &Type, given: &Bound<PyList>) -> PyResult<Vec<Option<Value>>> {
    let mut values = Vec::new();
    for cell in given {
        values.push(match (Wanted { ty: Some(ty), program: Some(program) }).read(name, &cell)? {
            Value::None => None,
            // pandas turns a column of integers into floats as soon as one is missing.
            Value::Float(number) if *ty == Type::Int && number.fract() == 0.0 && number.abs() < EXACT_INTEGERS => {
                Some(Value::Int(number as i64))
            }
            value => Some(value),
        });
    }
    Ok(values)
}
