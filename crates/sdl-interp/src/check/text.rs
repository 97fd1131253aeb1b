//! Strings with holes.

use sdl_sim::Type;
use sdl_syntax::tree::{StringPart, Unit};
use sdl_syntax::{Diagnostic, Span};

use super::Checker;
use crate::bytecode::Piece;
use crate::typed::{Expr, Kind};

impl Checker<'_> {
    pub(super) fn interpolation(&mut self, parts: &[StringPart], span: Span) -> Expr {
        let mut pieces = Vec::new();
        let mut values = Vec::new();
        for part in parts {
            match part {
                StringPart::Text(text) => pieces.push(Piece::Text(text.clone())),
                StringPart::Hole { value, decimals, unit } => {
                    let value = self.value(value);
                    pieces.extend(self.piece(&value, *decimals, unit.as_ref()));
                    values.push(value);
                }
            }
        }
        Expr::format(pieces, values, span)
    }

    fn piece(&mut self, value: &Expr, decimals: Option<u8>, written: Option<&Unit>) -> Option<Piece> {
        let ty = value.ty.clone();
        if (decimals.is_none() && written.is_none()) || value.is_broken() {
            return Some(Piece::Plain(ty));
        }
        let Some(dimension) = ty.dimension() else {
            let message = format!("only numbers and vectors take a format, and this is `{ty}`");
            self.report(Diagnostic::error(value.span, message));
            return None;
        };
        let Some(written) = written else {
            return Some(Piece::Number { ty, decimals, size: 1.0, unit: dimension.to_string().into() });
        };
        let unit = self.unit(&written.text, written.span)?;
        if unit.dimension != dimension && !matches!(value.kind, Kind::Zero) {
            let error = Diagnostic::error(written.span, format!("cannot show `{ty}` in `{}`", written.text));
            self.report(error.label(format!("this is a unit of `{}`", Type::Number(unit.dimension))));
        }
        Some(Piece::Number { ty, decimals, size: unit.size(), unit: written.text.clone() })
    }
}
