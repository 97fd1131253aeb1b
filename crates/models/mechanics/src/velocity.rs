//! How fast an output changes. A damper needs the velocities of its ends when only their positions are connected.

use std::ops::Range;
use std::sync::Arc;

use sdl::{Fault, Handle, Role};

use crate::connections::Connections;
use crate::layout::Layout;
use crate::scripted::Moment;

/// Half the width of the central difference, in seconds. Its error is about 1e-10 of the position per second.
const HALF_WIDTH: f64 = 1e-6;

/// An output is followed back through at most this many objects with direct feedthrough.
const MAX_CHAIN: usize = 16;

/// A velocity that is to be derived from a position.
#[derive(Clone)]
pub struct Derivative {
    pub position: Signal,
    /// The words that take the velocity.
    pub target: Range<usize>,
}

/// An output or a state, with all that it depends on at the same instant.
#[derive(Clone)]
pub struct Signal {
    pub object: Handle,
    pub layout: Arc<Layout>,
    pub slot: usize,
    inputs: Vec<ConnectedInput>,
}

#[derive(Clone)]
struct ConnectedInput {
    slot: usize,
    source: Signal,
}

/// A derivative for each position input of an object that is connected while its velocity input is not.
pub fn derivatives_for(object: Handle, connections: &Connections) -> Vec<Derivative> {
    let mut derivatives = Vec::new();
    for derived in &connections.layout(object).derived_velocities {
        if let Some(connection) = connections.to_input(object, derived.position_slot).next()
            && connections.to_input(object, derived.velocity_slot).next().is_none()
        {
            let position = Signal::new(connection.source, connection.output, connections, 0);
            derivatives.push(Derivative { position, target: derived.words.clone() });
        }
    }
    derivatives
}

impl Signal {
    fn new(object: Handle, slot: usize, connections: &Connections, depth: usize) -> Self {
        let layout = connections.layout(object).clone();
        let mut inputs = Vec::new();
        if layout.is_computed_in_turn(slot) && depth < MAX_CHAIN {
            let is_followed = |input| layout.is_awaited(input) && !layout.is_summed(input);
            for connection in connections.incoming(object).filter(|connection| is_followed(connection.input)) {
                let source = Self::new(connection.source, connection.output, connections, depth + 1);
                inputs.push(ConnectedInput { slot: connection.input, source });
            }
        }
        Self { object, layout, slot, inputs }
    }

    /// Its derivative by time. `words_of` gives the present words of an object.
    pub fn rate(&self, moment: Moment, words_of: &dyn Fn(Handle) -> Vec<f64>) -> Result<Vec<f64>, Fault> {
        let layout = &self.layout;
        let mut words = words_of(self.object);
        let mut rates = vec![0.0; words.len()];
        layout.compute_outputs(moment, self.object, &mut words)?;
        layout.compute_rates(moment, self.object, &mut words, &mut rates)?;
        if layout.has_role(self.slot, Role::State) {
            return Ok(rates[layout.words(self.slot)].to_vec());
        }

        // An output has no rate of its own, so it is computed a moment earlier and a moment later.
        let mut moving = layout.states.clone();
        for input in &self.inputs {
            rates[layout.words(input.slot)].copy_from_slice(&input.source.rate(moment, words_of)?);
            moving.push(layout.words(input.slot));
        }
        let words_after = |seconds: f64| -> Result<Vec<f64>, Fault> {
            let mut moved = words.clone();
            for word in moving.iter().cloned().flatten() {
                moved[word] += seconds * rates[word];
            }
            layout.compute_outputs(moment.at(moment.time + seconds), self.object, &mut moved)?;
            Ok(moved)
        };
        let before = words_after(-HALF_WIDTH)?;
        let after = words_after(HALF_WIDTH)?;
        Ok(layout.words(self.slot).map(|word| (after[word] - before[word]) / (2.0 * HALF_WIDTH)).collect())
    }
}
