//! Fills the holes of a string.

use std::cell::Cell;
use std::fmt::Write;

use ecow::{EcoString, eco_format};
use sdl_sim::engine::{Datum, Style, World, show, show_fixed, show_number};
use sdl_sim::{Type, Value};

use crate::bytecode::Piece;

/// Text is built in a reused buffer, so that a short string needs no allocation. This much of the buffer is kept.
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
    let mut next_operand = || operands.next().expect("each hole has an operand");
    for piece in pieces {
        match piece {
            Piece::Text(text) => out.push_str(text),
            Piece::Plain(Type::String) => out.push_str(next_operand().text()),
            Piece::Plain(Type::Int) => out.push_str(itoa::Buffer::new().format(next_operand().word() as i64)),
            Piece::Plain(ty) => show(out, &next_operand().to_value(ty), Style::Quoted, &|object| world.name(object)),
            Piece::Number { ty: Type::Int, decimals, unit, .. } if unit.is_empty() => {
                // Going through a float would lose the digits of a large integer.
                _ = write!(out, "{}", next_operand().word() as i64);
                if let Some(decimals @ 1..) = *decimals {
                    _ = write!(out, ".{}", "0".repeat(decimals.into()));
                }
            }
            Piece::Number { ty: Type::Vector(_), decimals, size, unit } => {
                for (before, component) in ["(", ", ", ", "].into_iter().zip(next_operand().vector()) {
                    out.push_str(before);
                    show_in_unit(out, component / size, *decimals, unit);
                }
                out.push(')');
            }
            Piece::Number { ty, decimals, size, unit } => {
                let number = next_operand().to_value(ty).as_f64().unwrap_or_default();
                show_in_unit(out, number / size, *decimals, unit);
            }
        }
    }
}

fn show_in_unit(out: &mut String, number: f64, decimals: Option<u8>, unit: &str) {
    match decimals {
        Some(decimals) => show_fixed(out, number, decimals.into()),
        None => show_number(out, number),
    }
    if !unit.is_empty() {
        out.push(' ');
        out.push_str(unit);
    }
}
