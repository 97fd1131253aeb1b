//! Fills the holes of a string.

use std::cell::Cell;
use std::fmt::Write;

use ecow::{EcoString, eco_format};
use sdl_sim::engine::{Datum, Style, World, show, show_fixed, show_number};
use sdl_sim::{Type, Value};

use crate::bytecode::Piece;

/// The text is built in a buffer that is used again, so that a short one needs no allocation. This much of it is kept.
const KEPT_BYTES: usize = 4096;

pub fn format(pieces: &[Piece], operands: &[Datum], world: &World) -> EcoString {
    thread_local! {
        static SPARE: Cell<String> = const { Cell::new(String::new()) };
    }
    let mut out = SPARE.take();
    fill(&mut out, pieces, operands, world);
    let text = EcoString::from(out.as_str());
    out.clear();
    out.shrink_to(KEPT_BYTES);
    SPARE.set(out);
    text
}

/// Says what the sides of a failed comparison are, with every digit if they would else look the same.
pub fn sides(left: &Value, right: &Value, world: &World) -> EcoString {
    let shown = |style| {
        [left, right].map(|side| {
            let mut text = String::new();
            show(&mut text, side, style, &|object| world.name(object));
            text
        })
    };
    let [mut left_text, mut right_text] = shown(Style::Quoted);
    // The right side of `in` is a list.
    if left_text == right_text || (matches!(right, Value::List(_)) && right_text.contains(&left_text)) {
        [left_text, right_text] = shown(Style::Exact);
    }
    eco_format!("the left side is {left_text}, the right side is {right_text}")
}

fn fill(out: &mut String, pieces: &[Piece], operands: &[Datum], world: &World) {
    let mut operands = operands.iter();
    for piece in pieces {
        if let Piece::Text(text) = piece {
            out.push_str(text);
            continue;
        }
        let Some(datum) = operands.next() else { break };
        match piece {
            Piece::Plain(Type::String) | Piece::Text(_) => out.push_str(datum.text()),
            Piece::Plain(Type::Int) => out.push_str(itoa::Buffer::new().format(datum.word() as i64)),
            Piece::Plain(ty) => show(out, &datum.to_value(ty), Style::Quoted, &|object| world.name(object)),
            Piece::Number { ty: Type::Int, decimals, unit, .. } if unit.is_empty() => {
                // Not through a float, which would lose the digits of a large one.
                let zeros = "0".repeat(decimals.map_or(0, usize::from));
                _ = write!(out, "{}{}{zeros}", datum.word() as i64, if zeros.is_empty() { "" } else { "." });
            }
            Piece::Number { ty, decimals, size, unit } => {
                let number = |out: &mut String, number: f64| {
                    match decimals {
                        Some(decimals) => show_fixed(out, number / size, usize::from(*decimals)),
                        None => show_number(out, number / size),
                    }
                    out.extend([" ", unit].into_iter().filter(|_| !unit.is_empty()));
                };
                if let Datum::Vector(vector) = datum {
                    for (before, component) in ["(", ", ", ", "].into_iter().zip(vector) {
                        out.push_str(before);
                        number(out, *component);
                    }
                    out.push(')');
                } else {
                    number(out, datum.to_value(ty).as_f64().unwrap_or_default());
                }
            }
        }
    }
}
