//! Fills the holes of a string.

use std::fmt::Write;

use sdl_sim::Type;
use sdl_sim::engine::{Datum, Style, World, show, show_fixed, show_number};

use crate::bytecode::Piece;

pub fn format(pieces: &[Piece], operands: &[Datum], world: &World) -> String {
    let mut out = String::with_capacity(64);
    let mut operands = operands.iter();
    for piece in pieces {
        if let Piece::Text(text) = piece {
            out.push_str(text);
            continue;
        }
        let Some(datum) = operands.next() else { break };
        match piece {
            Piece::Plain(Type::String) | Piece::Text(_) => out.push_str(datum.text()),
            Piece::Plain(ty) | Piece::Quoted(ty) => {
                show(&mut out, &datum.to_value(ty), Style::Quoted, &|object| world.name(object))
            }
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
                        number(&mut out, *component);
                    }
                    out.push(')');
                } else {
                    number(&mut out, datum.to_value(ty).as_f64().unwrap_or_default());
                }
            }
        }
    }
    out
}
