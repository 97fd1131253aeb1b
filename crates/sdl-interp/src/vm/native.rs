//! Converts the arguments and the result of a function that is written in Rust.

use sdl_sim::engine::{Datum, World};
use sdl_sim::{Fault, Field, Handle, Type, Value};
use smallvec::SmallVec;

use crate::bytecode::Native;

#[derive(Default)]
pub struct NativeArguments {
    /// The object, if the function is a method.
    pub receiver: Option<Handle>,
    pub values: SmallVec<[Value; 3]>,
}

impl NativeArguments {
    /// Takes in the operands. It checks that the receiver exists, and that each argument lies in its parameter's domain.
    #[inline(always)]
    pub fn fill(&mut self, native: Native, operands: &[Datum], world: &World) -> Result<(), Fault> {
        let function = world.registry().function(native.function);
        self.receiver = native.is_method.then(|| Handle::from_bits(operands[0].word()));
        if let Some(receiver) = self.receiver {
            world.living_type(receiver, function.name())?;
        }
        let arguments = function.parameters().iter().zip(&operands[usize::from(native.is_method)..]);
        for (index, (parameter, datum)) in arguments.enumerate() {
            if native.leaves_out(index) {
                self.values.push(Value::None);
                continue;
            }
            datum.check_domain(parameter)?;
            self.values.push(datum.to_value(parameter.ty()));
        }
        Ok(())
    }
}

/// Checks that what native code has given is of the type that it has declared.
#[inline]
pub fn result_of(function: usize, value: &Value, world: &World) -> Result<Datum, Fault> {
    let function = world.registry().function(function);
    if let Some(datum) = Datum::from_simple_value(value, function.result()) {
        return Ok(datum);
    }
    let mut result = function.result().clone();
    // A call may name another type for the handles, and the function then gives only objects of that.
    if function.parameters().iter().any(Field::is_result_type) {
        result = result.map(&|ty| if let Type::Object(_) = ty { Type::object("Object") } else { ty.clone() });
    }
    world.admit(value, &result).map_err(|fault| fault.within(format_args!("the result of `{}`", function.name())))
}
