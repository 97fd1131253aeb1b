//! The names that stand for a value, unless a script declares them itself.

use sdl_sim::engine::Datum;
use sdl_sim::{Dimension, Type};

use crate::typed::Kind;

pub struct BuiltinValue {
    pub name: &'static str,
    pub ty: Type,
    pub doc: &'static str,
    pub kind: fn() -> Kind,
}

const TIME: Type = Type::Number(Dimension::TIME);

pub const VALUES: &[BuiltinValue] = &[
    BuiltinValue { name: "time", ty: TIME, doc: "The simulated time.", kind: || Kind::Time },
    BuiltinValue { name: "dt", ty: TIME, doc: "The length of a step.", kind: || Kind::Dt },
    BuiltinValue {
        name: "pi",
        ty: Type::FLOAT,
        doc: "A circle's circumference over its diameter.",
        kind: || Kind::Constant(Datum::from_float(std::f64::consts::PI)),
    },
    BuiltinValue {
        name: "inf",
        ty: Type::FLOAT,
        doc: "Infinity.",
        kind: || Kind::Constant(Datum::from_float(f64::INFINITY)),
    },
];
