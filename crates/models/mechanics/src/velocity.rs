//! How fast an output changes. A damper needs that of its ends when only their positions are connected.

use std::ops::Range;
use std::sync::Arc;

use sdl::{Fault, Handle, Role};

use crate::instance::Layout;
use crate::wiring::Wires;

/// Half the width of the central difference, in seconds. Its error is about 1e-10 of the position per second.
const HALF_WIDTH: f64 = 1e-6;

/// An output is followed back through at most this many objects that pass their inputs straight on.
const LONGEST_CHAIN: usize = 16;

/// Two inputs of a type, and the hidden words that stand in for the second while only the first is connected.
pub struct DerivedVelocity {
    pub position: usize,
    pub velocity: usize,
    pub words: Range<usize>,
}

/// An output or a state, with all that it depends on at the same instant.
#[derive(Clone)]
pub struct Signal {
    pub object: Handle,
    pub layout: Arc<Layout>,
    pub slot: usize,
    /// Each with the slot of the input that it feeds.
    inputs: Vec<(usize, Signal)>,
}

impl Signal {
    pub fn new(object: Handle, slot: usize, wires: &Wires) -> Self {
        Self::at_depth(object, slot, wires, 0)
    }

    fn at_depth(object: Handle, slot: usize, wires: &Wires, depth: usize) -> Self {
        let layout = wires.layout(object).clone();
        let is_state = layout.kind.slots[slot].field.role() == Some(Role::State);
        let mut inputs = Vec::new();
        if !is_state && layout.feeds_through() && depth < LONGEST_CHAIN {
            for wire in wires.sources(object).filter(|wire| !layout.sums(wire.input)) {
                inputs.push((wire.input, Self::at_depth(wire.from, wire.output, wires, depth + 1)));
            }
        }
        Self { object, layout, slot, inputs }
    }

    /// `words_of` gives the present words of an object.
    pub fn rate(&self, time: f64, words_of: &dyn Fn(Handle) -> Vec<f64>) -> Result<Vec<f64>, Fault> {
        let mut words = words_of(self.object);
        let mut rates = vec![0.0; words.len()];
        self.layout.kind.outputs(&mut words, time)?;
        self.layout.kind.rates(&mut words, time, &mut rates)?;
        let own = self.layout.words(self.slot);
        if self.layout.kind.slots[self.slot].field.role() == Some(Role::State) {
            return Ok(rates[own].to_vec());
        }
        let mut moving = self.layout.states.clone();
        for (input, signal) in &self.inputs {
            rates[self.layout.words(*input)].copy_from_slice(&signal.rate(time, words_of)?);
            moving.push(self.layout.words(*input));
        }
        let output_after = |seconds: f64| {
            let mut moved = words.clone();
            for word in moving.iter().cloned().flatten() {
                moved[word] += seconds * rates[word];
            }
            self.layout.kind.outputs(&mut moved, time + seconds).map(|()| moved)
        };
        let before = output_after(-HALF_WIDTH)?;
        let after = output_after(HALF_WIDTH)?;
        Ok(own.map(|word| (after[word] - before[word]) / (2.0 * HALF_WIDTH)).collect())
    }
}
