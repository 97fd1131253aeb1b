//! Searching, splitting and joining text.

use sdl_sim::Type;
use sdl_sim::engine::Datum;

use super::Takes::OfType;
use super::{Builtin, Routine, STRING, required};
use crate::check::Call;
use crate::typed::Expr;

const PARTS: &str = "Cut text at each `by`, or put it together.";

pub const BUILTINS: &[Builtin] = &[
    Builtin {
        name: "starts_with",
        parameters: &[required("text", STRING), required("part", STRING)],
        effect: None,
        doc: "Whether `part` begins `text`.",
        body: |call| {
            call.run(Type::Bool, |run| Ok(run.arguments[0].text().starts_with(run.arguments[1].text()).into()))
        },
    },
    Builtin {
        name: "split",
        parameters: &[required("text", STRING), required("by", STRING)],
        effect: None,
        doc: PARTS,
        body: split,
    },
    Builtin {
        name: "join",
        parameters: &[required("parts", OfType(|| Type::list(Type::String))), required("by", STRING)],
        effect: None,
        doc: PARTS,
        body: join,
    },
];

/// `part in text`
pub fn contains_text() -> Routine {
    Routine::of_operator("in", |run| {
        run.charge_for_arguments()?;
        Ok(run.arguments[1].text().contains(run.arguments[0].text()).into())
    })
}

fn split(call: Call) -> Option<Expr> {
    call.run(Type::list(Type::String), |run| {
        let text = run.arguments[0].text();
        let by = run.arguments[1].text();
        if by.is_empty() {
            return Err("`split` cannot cut at an empty text".into());
        }
        run.check_room_for(text.split(by).count() * size_of::<Datum>())?;
        Ok(text.split(by).map(|part| Datum::Text(part.into())).collect())
    })
}

fn join(call: Call) -> Option<Expr> {
    call.run(Type::String, |run| {
        let parts: Vec<&str> = run.arguments[0].nested().iter().map(Datum::text).collect();
        let by = run.arguments[1].text();
        run.check_room_for(by.len().saturating_mul(parts.len().saturating_sub(1)))?;
        Ok(Datum::Text(parts.join(by).into()))
    })
}
