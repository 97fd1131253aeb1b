//! Converts the arguments and the result of a function that is written in Rust.

use sdl_sim::engine::{Datum, World};
use sdl_sim::{Fault, Field, Handle, Type, Value};

use crate::bytecode::Native;

pub struct NativeArguments {
    /// The object, if the function is a method.
    pub receiver: Option<Handle>,
    pub values: Vec<Value>,
}

impl NativeArguments {
    /// Checks that the receiver exists, and that each argument lies in its parameter's domain.
    pub fn new(native: Native, operands: &[Datum], world: &World) -> Result<Self, Fault> {
        let function = world.registry().function(native.function);
        let receiver = native.is_method.then(|| Handle::from_bits(operands[0].word()));
        if let Some(receiver) = receiver {
            world.living_type(receiver, function.name())?;
        }
        let mut values = Vec::with_capacity(function.parameters().len());
        let arguments = function.parameters().iter().zip(&operands[usize::from(native.is_method)..]);
        for (index, (parameter, datum)) in arguments.enumerate() {
            if native.leaves_out(index) {
                values.push(Value::None);
                continue;
            }
            datum.check_domain(parameter)?;
            values.push(datum.to_value(parameter.ty()));
        }
        Ok(Self { receiver, values })
    }
}

/// Checks that what native code has given is of the type that it has declared.
pub fn result_of(function: usize, value: &Value, world: &World) -> Result<Datum, Fault> {
    let function = world.registry().function(function);
    let mut result = function.result().clone();
    // A call may name another type for the handles, and the function then gives only objects of that.
    if function.parameters().iter().any(Field::is_result_type) {
        result = result.map(&|ty| if let Type::Object(_) = ty { Type::object("Object") } else { ty.clone() });
    }
    world.admit(value, &result).map_err(|fault| fault.within(format_args!("the result of `{}`", function.name())))
}
