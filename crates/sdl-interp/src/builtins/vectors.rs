//! Functions of vectors.

use sdl_sim::{Dimension, Type, Vec3};

use super::Takes::{Anything, Vector};
use super::numbers::ANGLE;
use super::{Builtin, required};
use crate::check::Call;
use crate::typed::{Expr, Kind};

const PRODUCTS: &str = "The length of a vector, and the scalar and vector products.";
const DIRECTIONS: &str = "The vector scaled to length 1 unless zero, or turned anticlockwise about z.";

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
    Builtin {
        name: "cross",
        parameters: &[required("a", Vector), required("b", Vector)],
        effect: None,
        doc: PRODUCTS,
        body: cross,
    },
    Builtin {
        name: "normalized",
        parameters: &[required("v", Vector)],
        effect: None,
        doc: DIRECTIONS,
        body: normalized,
    },
    Builtin {
        name: "rotated",
        parameters: &[required("v", Vector), required("angle", Anything)],
        effect: None,
        doc: DIRECTIONS,
        body: rotated,
    },
];

fn cross(call: Call) -> Option<Expr> {
    let dimension = call.checker.dimension_of_product(call.dimension(0), call.dimension(1), 1, call.span)?;
    call.run(Type::Vector(dimension), |run| {
        let a = Vec3::from(run.arguments[0].vector());
        Ok(a.cross(run.arguments[1].vector().into()).into())
    })
}

fn normalized(call: Call) -> Option<Expr> {
    call.run(Type::Vector(Dimension::NONE), |run| {
        let vector = Vec3::from(run.arguments[0].vector());
        // Unlike `norm`, this squares nothing, so a tiny or a huge vector keeps its direction.
        let length = libm::hypot(libm::hypot(vector.x, vector.y), vector.z);
        Ok(if length == 0.0 { vector } else { vector / length }.into())
    })
}

fn rotated(mut call: Call) -> Option<Expr> {
    // A plain number counts as radians, as it does for `sin`.
    let angle = if [Type::Int, Type::FLOAT].contains(&call.ty(1)) { Type::FLOAT } else { ANGLE };
    call.convert(1, &angle)?;
    let ty = call.ty(0);
    call.run(ty, |run| {
        let [x, y, z] = run.arguments[0].vector();
        let (sin, cos) = libm::sincos(run.arguments[1].float());
        Ok(Vec3::new(x * cos - y * sin, x * sin + y * cos, z).into())
    })
}
