//! Turns a row of a resumed table back into the values that its run gave.

use sdl::sweep::Sweep;
use sdl::{Error, Program, Type, Value};
use sdl_host::internal::cells::without_guard;

/// `cells` are the texts of a row that has been checked against the sweep.
pub fn values(program: &Program, sweep: &Sweep, cells: &[String]) -> Result<Value, Error> {
    let params: Vec<_> = sweep.params().collect();
    // After the `param`s come the seed, the verdict and the message, and then only numbers.
    let own_types = [Type::Int, Type::String, Type::String];
    let mut types = params.iter().map(|field| field.ty()).chain(&own_types);
    let mut values = Vec::new();
    for (column, cell) in cells.iter().enumerate() {
        let text = without_guard(cell);
        let no_number = || sdl::Fault::from(format!("expected a number in the resumed table, found {text:?}"));
        values.push(match types.next() {
            _ if text.is_empty() => Value::None,
            Some(Type::String) => text.into(),
            Some(Type::Int) => Value::Int(text.parse().map_err(|_| no_number())?),
            Some(Type::Number(_)) | None => Value::Float(text.parse().map_err(|_| no_number())?),
            Some(_) => program.constant(params[column], text)?,
        });
    }
    Ok(Value::List(values))
}
