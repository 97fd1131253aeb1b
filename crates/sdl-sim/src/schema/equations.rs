//! The equations of a continuous type that a script declares.
//!
//! The interpreter describes them here, and a model integrates them. Neither knows the other. They meet in an array of
//! *words* for each object: a copy of its word columns, then its inputs, and then the rates of its states.

use std::ops::Range;

use crate::engine::{FieldId, Registry, Storage, TypeId, World};
use crate::{Context, Fault, Field, Handle, ObjectType, View};

pub struct Equations {
    pub ty: TypeId,
    /// How many of the words are copies of columns.
    pub columns: usize,
    pub size: usize,
    /// The inputs come first, in the order of their indices in the native struct.
    pub ports: Vec<PortWords>,
    /// Where each input starts.
    pub inputs: Vec<(FieldId, usize)>,
    /// The outputs that depend on no input. Each comes after all that it reads, here and in the next list.
    pub early_outputs: Vec<Formula>,
    pub late_outputs: Vec<Formula>,
    pub rates: Vec<Formula>,
    /// The words that some formula reads.
    pub read_words: Vec<usize>,
}

/// A state, an input or an output.
pub struct PortWords {
    pub field: Field,
    pub words: Range<usize>,
    /// Whether it is an input that some output depends on, or an output that depends on some input.
    pub feeds_through: bool,
}

/// A function of the script that takes the object, and gives a number or a vector.
pub struct Formula {
    pub function: u32,
    /// The words of the output or the state that it is about.
    pub subject: Range<usize>,
    /// The words that take its result.
    pub result: Range<usize>,
}

/// An object, and where its words start in an array of many.
#[derive(Clone, Copy)]
pub struct Placement {
    pub object: Handle,
    pub start: usize,
}

/// Runs formulas. It is pure, as a native function is: the result depends only on the object and the time.
pub trait Evaluator: Send + Sync {
    /// Computes these formulas in turn, for objects of the one type. An error comes with the object that it concerns.
    fn evaluate(&self, task: Evaluation<'_>, words: &mut [f64]) -> Result<(), (Handle, Fault)>;
}

#[derive(Clone, Copy)]
pub struct Evaluation<'a> {
    pub world: &'a World,
    pub equations: &'a Equations,
    pub formulas: &'a [Formula],
    pub time: f64,
    pub objects: &'a [Placement],
}

/// Makes the native part of a script's continuous type, whose fields are the inputs.
pub type MakeContinuous = fn(Equations) -> ObjectType;

impl Registry {
    /// Completes a script's continuous type. It does nothing if no model can integrate one.
    pub fn make_continuous(&mut self, equations: Equations) {
        let ty = equations.ty;
        let native = self.make_continuous.and_then(|make| make(equations).native);
        let schema = self.schema_mut(ty);
        schema.native = native.or(schema.native.take());
    }

    /// Whether a type has a struct of Rust or of a library, and so can have no equations of a script.
    pub fn has_a_struct(&self, ty: TypeId) -> bool {
        self.schema(ty).native.is_some() && !self.schema(ty).has_equations
    }

    pub fn word_columns(&self, ty: TypeId) -> usize {
        self.schema(ty).word_columns as usize
    }
}

impl Evaluation<'_> {
    pub fn run(self, words: &mut [f64]) -> Result<(), (Handle, Fault)> {
        match &self.world.evaluator {
            Some(evaluator) if !self.formulas.is_empty() => evaluator.evaluate(self, words),
            _ => Ok(()),
        }
    }
}

impl Equations {
    /// Copies an object's columns into its words.
    pub fn load(&self, world: &View, object: Handle, words: &mut [f64]) {
        let Some((table, row)) = World::of(world).row(object) else { return };
        for (word, column) in words.iter_mut().zip(&table.body.words) {
            *word = f64::from_bits(column[row]);
        }
    }

    /// Copies the outputs back. After a step the states go too, and a change of position is then a move and no jump.
    pub fn store(&self, context: &mut Context, object: Handle, words: &[f64], has_stepped: bool) {
        let world = &mut *context.world;
        let is_perceivable = world.registry.derives(self.ty, TypeId::PERCEIVABLE);
        let Some((table, row)) = world.row_mut(object) else { return };
        let position = table.position(row);
        let states = if has_stepped { &self.rates[..] } else { &[] };
        for formula in self.early_outputs.iter().chain(&self.late_outputs).chain(states) {
            for word in formula.subject.clone() {
                table.body.words[word][row] = words[word].to_bits();
            }
        }
        if is_perceivable && table.position(row) != position {
            table.spatial_index.note_move(object);
            if !has_stepped {
                table.trail.forget(row);
            }
        }
    }
}

impl Storage {
    /// The columns of a number, a `Bool`, a handle, a choice or a vector.
    pub fn words(self) -> Option<Range<usize>> {
        match self {
            Self::Word(column) | Self::Choice(column) => Some(column as usize..column as usize + 1),
            Self::Vector(first) => Some(first as usize..first as usize + 3),
            Self::Identity(_) | Self::Datum(_) | Self::Native(_) | Self::Getter => None,
        }
    }
}
