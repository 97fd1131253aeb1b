//! Functions that make text, and those that put it out.

use sdl_sim::Type;

use super::Takes::Anything;
use super::{Builtin, STRING, repeated, required};
use crate::bytecode::{DataOp, DriverCall, Piece};
use crate::check::Call;
use crate::check::effects::Effect;
use crate::typed::{Expr, Kind};

pub const BUILTINS: &[Builtin] = &[
    Builtin {
        name: "str",
        parameters: &[required("x", Anything)],
        effect: None,
        doc: "A value as `print` shows it.",
        body: |call| {
            let pieces = vec![Piece::Plain(call.ty(0))];
            call.expand(Type::String, |[value]| Kind::Data(DataOp::Format(pieces), vec![value]))
        },
    },
    Builtin {
        name: "print",
        parameters: &[repeated("values", Anything)],
        effect: Some(Effect::Prints),
        doc: "Prints its arguments on a line, with spaces between them.",
        body: print,
    },
    Builtin {
        name: "log",
        parameters: &[required("table", STRING), required("row", Anything)],
        effect: Some(Effect::Prints),
        doc: "Adds a record, with the time, to a table that `--log` writes.",
        body: |call| match call.ty(1) {
            row @ Type::Record(_) => call.call_driver(DriverCall::Log(row)),
            _ => call.refuse(1, "a record as its row, such as `{gap = g}`"),
        },
    },
];

fn print(mut call: Call) -> Option<Expr> {
    let values = call.take_all();
    let mut pieces = Vec::new();
    for value in &values {
        if !pieces.is_empty() {
            pieces.push(Piece::Text(" ".into()));
        }
        pieces.push(Piece::Plain(value.ty.clone()));
    }
    let is_already_a_line = matches!(pieces[..], [Piece::Plain(Type::String)]);
    let line = if is_already_a_line { values } else { vec![Expr::format(pieces, values, call.span)] };
    Some(Expr::driver_call(DriverCall::Print, line, Type::Nothing, call.span))
}
