//! Functions of vectors.

use sdl_sim::Type;

use super::Takes::Vector;
use super::{Builtin, required};
use crate::typed::Kind;

const PRODUCTS: &str = "The length of a vector, and the scalar product of two.";

pub const BUILTINS: &[Builtin] = &[
    Builtin {
        name: "norm",
        parameters: &[required("v", Vector)],
        effect: None,
        doc: PRODUCTS,
        body: |call| {
            let length = Type::Number(call.dimension(0));
            call.expand(length, |[vector]| Kind::Norm(Box::new(vector)))
        },
    },
    Builtin {
        name: "dot",
        parameters: &[required("a", Vector), required("b", Vector)],
        effect: None,
        doc: PRODUCTS,
        body: |call| {
            let dimension = call.checker.dimension_of_product(call.dimension(0), call.dimension(1), 1, call.span)?;
            call.expand(Type::Number(dimension), |vectors| Kind::Dot(Box::new(vectors)))
        },
    },
];
