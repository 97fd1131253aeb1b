//! Functions and methods of maps.

use sdl_sim::Type;

use super::Takes::{Key, Map, MapValue};
use super::{Builtin, receiver, required};
use crate::bytecode::{Change, DataOp, MapOp};
use crate::check::Call;
use crate::typed::{Expr, Kind};

const LISTS: &str = "A map's keys or values, as a list.";

pub const BUILTINS: &[Builtin] = &[
    Builtin {
        name: "keys",
        parameters: &[required("map", Map)],
        effect: None,
        doc: LISTS,
        body: |call| {
            let list = Type::list(call.key_and_value(0).0);
            operate(call, MapOp::Keys, list)
        },
    },
    Builtin {
        name: "values",
        parameters: &[required("map", Map)],
        effect: None,
        doc: LISTS,
        body: |call| {
            let list = Type::list(call.key_and_value(0).1);
            operate(call, MapOp::Values, list)
        },
    },
    Builtin {
        name: "get",
        parameters: &[required("map", Map), required("key", Key), required("default", MapValue)],
        effect: None,
        doc: "The key's value, or else `default`.",
        body: |call| {
            let (_, value) = call.key_and_value(0);
            operate(call, MapOp::Get, value)
        },
    },
    Builtin {
        name: "remove",
        parameters: &[receiver("map", Map), required("key", Key)],
        effect: None,
        doc: "Take out and give the key's value.",
        body: |call| {
            let (_, value) = call.key_and_value(0);
            call.change(value, Change::RemoveKey)
        },
    },
];

fn operate(mut call: Call, op: MapOp, result: Type) -> Option<Expr> {
    Some(Expr::new(Kind::Data(DataOp::Map(op), call.take_all()), result, call.span))
}
