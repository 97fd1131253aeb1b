//! Converts the arguments and the result of a function that is written in Rust.

use sdl_sim::engine::{Body, Datum, World};
use sdl_sim::{Fault, Field, Function, Handle, Type, Value, View};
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

    /// Replaces one argument by a word, with the same check as [`fill`](Self::fill) makes.
    #[inline(always)]
    pub fn replace(&mut self, index: usize, parameter: &Field, word: u64) -> Result<(), Fault> {
        Datum::Word(word).check_domain(parameter)?;
        // The commonest kinds are changed in place, which saves dropping one value and building the next.
        match &mut self.values[index] {
            Value::Handle(object) if word != 0 => *object = Handle::from_bits(word),
            Value::Float(number) | Value::Quantity(number, _) => *number = f64::from_bits(word),
            value => *value = Datum::Word(word).to_value(parameter.ty()),
        }
        Ok(())
    }

    /// Calls a function that only reads.
    #[inline(always)]
    pub fn ask(&self, function: &Function, view: &View) -> Result<Value, Fault> {
        let Body::Query(body) = Body::of(function) else {
            unreachable!("the checker sends other bodies to the driver")
        };
        body(view, &Body::arguments(function, self.receiver, &self.values))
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
