//! Ports: the fields of continuous types that can be connected.

use crate::{Data, Fault, Field, Handle, Type, Value, params};

/// What a field of a continuous type is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// It is integrated. It is also an output.
    State,
    /// It is assigned, or connected to an output.
    Input,
    /// It is computed.
    Output,
}

/// Names a field of an object, where a function needs the field itself and not its value.
#[derive(Clone, Debug, PartialEq)]
pub struct Port {
    /// The object.
    pub object: Handle,
    /// The name of the field.
    pub field: String,
}

/// A statement in an order of battle that brings back what a parameter list cannot give, such as an input.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Wiring {
    /// Gives an input a value.
    Assign(Port, Value),
    /// Calls `connect` with an output and an input.
    Connect(Port, Port),
    /// Calls a native method of an object, by its name and with these arguments.
    Call(Handle, String, crate::Params),
}

impl Port {
    /// A function's parameter that takes `object.field` as a port, once it is marked as an input or an output.
    ///
    /// The checker requires all the ports of one call to have the same type.
    pub fn param(name: &str) -> Field {
        Field::param(name, port_type())
    }
}

fn port_type() -> Type {
    Type::record([Field::param("object", Type::object("Object")), Field::param("field", Type::String)])
}

impl Data for Port {
    fn ty() -> Result<Type, Fault> {
        Ok(port_type())
    }

    fn to_value(&self) -> Value {
        params![object = self.object, field = self.field.as_str()].into()
    }

    fn from_value(value: Value) -> Option<Self> {
        let Value::Record(fields) = value else { return None };
        Some(Self {
            object: Data::from_value(fields.get("object")?.clone())?,
            field: Data::from_value(fields.get("field")?.clone())?,
        })
    }
}
