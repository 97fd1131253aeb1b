//! What a name stands for.

use std::ops::Range;

use sdl::Field;
use sdl_interp::MeaningKind;

use crate::scenario::{Reference, Scenario};

pub struct Hover {
    /// The bytes of the name.
    pub bytes: Range<usize>,
    /// How a script would declare it.
    pub declaration: String,
    pub doc: String,
    /// What `create` takes, if it is a type. The parameters of a function are in its declaration.
    pub parameters: Vec<Field>,
}

/// Describes the name at `offset`.
pub fn hover(scenario: &Scenario, offset: usize) -> Option<Hover> {
    let Reference { bytes, meaning, .. } = scenario.reference_at(offset)?;
    let parameters = if meaning.kind == MeaningKind::Type { meaning.fields } else { Vec::new() };
    Some(Hover { bytes, declaration: meaning.declaration, doc: meaning.doc, parameters })
}
