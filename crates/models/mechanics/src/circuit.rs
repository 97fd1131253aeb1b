//! All continuous objects side by side in one array, with the order in which to compute them.

use std::sync::Arc;

use sdl::{Context, Fault, Handle, Role};

use crate::Map;
use crate::instance::{Instance, Layout};
use crate::velocity::Signal;
use crate::wiring::Wires;

/// In a wave: enough for its loops to be tight, and few enough for their words to stay in the nearest cache.
const MOST_CALLS: usize = 32;

#[derive(Clone, Default)]
pub struct Circuit {
    /// The objects, and then a copy of what is assigned to each connected force input.
    words: Vec<f64>,
    /// In id order.
    objects: Vec<Call>,
    /// The object and its word, for each word of those copies.
    assigned: Vec<(Handle, usize)>,
    /// Each state's place in `words`, and its object.
    states: Vec<(usize, Handle)>,
    /// From the integrator's states to `words`.
    spreading: Moves,
    /// In the order in which they can be computed.
    outputs: Vec<Wave>,
    /// These also feed the inputs that no output has needed.
    rates: Vec<Wave>,
    /// The objects into which one wave writes its rates.
    scratch: Vec<f64>,
    has_derivatives: bool,
}

#[derive(Clone)]
struct Call {
    object: Handle,
    layout: Arc<Layout>,
    start: usize,
}

/// Objects that need nothing of each other, so that all are fed and then all are called.
#[derive(Clone, Default)]
struct Wave {
    copies: Moves,
    sums: Moves,
    /// Each with the first of the words that take its rate.
    derivatives: Vec<(usize, Signal)>,
    calls: Vec<Call>,
    /// From `scratch` to the integrator's rates.
    gathering: Moves,
    scratch: usize,
}

/// Each is the first word of a source and of a target.
#[derive(Clone, Default)]
struct Moves {
    numbers: Vec<[u32; 2]>,
    vectors: Vec<[u32; 2]>,
}

/// With the object that it concerns.
pub type Failure = (Handle, Fault);

impl Circuit {
    pub fn new(wires: &Wires) -> Self {
        let (mut circuit, mut objects, mut starts) =
            (Self::default(), wires.objects().collect::<Vec<_>>(), Map::default());
        // Those with states lie together, because two passes touch only them.
        objects.sort_by_key(|&object| (wires.layout(object).states.is_empty(), object));
        for &object in &objects {
            starts.insert(object, circuit.words.len());
            circuit.words.extend(&wires.layout(object).kind.defaults);
        }
        objects.sort();
        let call = |object| Call { object, layout: wires.layout(object).clone(), start: starts[&object] };
        circuit.objects = objects.iter().copied().map(call).collect();

        let mut wave = Wave::default();
        for object in wires.in_order(&objects).into_iter().filter(|&object| wires.layout(object).has_outputs) {
            let needs = |call: &Call| wires.sources(object).any(|wire| wire.from == call.object);
            if wave.calls.len() == MOST_CALLS || wave.calls.iter().any(needs) {
                circuit.outputs.push(std::mem::take(&mut wave));
            }
            if wires.layout(object).feeds_through() {
                circuit.feed(object, &mut wave, wires, &starts);
            }
            wave.calls.push(call(object));
        }
        circuit.outputs.push(std::mem::take(&mut wave));

        for &object in &objects {
            if wave.calls.len() == MOST_CALLS {
                circuit.rates.push(std::mem::take(&mut wave));
            }
            if !wires.layout(object).feeds_through() {
                circuit.feed(object, &mut wave, wires, &starts);
            }
            if !wires.layout(object).states.is_empty() {
                circuit.add_states(call(object), &mut wave);
            }
        }
        circuit.rates.push(wave);
        circuit
    }

    fn feed(&mut self, object: Handle, wave: &mut Wave, wires: &Wires, starts: &Map<Handle, usize>) {
        let layout = wires.layout(object);
        for (input, slot) in
            layout.kind.slots.iter().enumerate().filter(|(_, slot)| slot.field.role() == Some(Role::Input))
        {
            let (to, length, sums) = (starts[&object] + slot.words().start, slot.words().len(), layout.sums(input));
            for (count, wire) in wires.sources(object).filter(|wire| wire.input == input).enumerate() {
                if count == 0 && sums {
                    wave.copies.push(self.words.len(), to, length);
                    self.assigned.extend(slot.words().map(|word| (object, word)));
                    self.words.extend(slot.words().map(|_| 0.0));
                }
                let from = starts[&wire.from] + wires.layout(wire.from).words(wire.output).start;
                if sums { &mut wave.sums } else { &mut wave.copies }.push(from, to, length);
            }
        }
        for (target, position) in wires.velocities_to_derive(object) {
            let to = starts[&object] + target.start;
            match position.layout.known_rate {
                Some((state, rate)) if state == position.slot => {
                    wave.copies.push(starts[&position.object] + position.layout.words(rate).start, to, target.len());
                }
                _ => {
                    wave.derivatives.push((to, position));
                    self.has_derivatives = true;
                }
            }
        }
    }

    fn add_states(&mut self, call: Call, wave: &mut Wave) {
        for state in &call.layout.states {
            self.spreading.push(self.states.len(), call.start + state.start, state.len());
            wave.gathering.push(wave.scratch + state.start, self.states.len(), state.len());
            self.states.extend(state.clone().map(|word| (call.start + word, call.object)));
        }
        wave.scratch += call.layout.kind.defaults.len();
        self.scratch.resize(self.scratch.len().max(wave.scratch), 0.0);
        wave.calls.push(call);
    }

    /// Copies the objects in, and gives their states.
    pub fn load(&mut self, context: &Context) -> Vec<f64> {
        let (world, first) = (context.world(), self.words.len() - self.assigned.len());
        for (call, instance) in
            self.objects.iter().filter_map(|call| Some((call, world.object::<Instance>(call.object)?)))
        {
            self.words[call.start..][..instance.words.len()].copy_from_slice(&instance.words);
        }
        for (copy, &(object, word)) in self.words[first..].iter_mut().zip(&self.assigned) {
            *copy = world.object::<Instance>(object).map_or(0.0, |instance| instance.assigned[word]);
        }
        self.states.iter().map(|&(word, _)| self.words[word]).collect()
    }

    /// Copies the objects out, as the last evaluation has left them.
    pub fn store(&self, context: &mut Context) -> Result<(), Failure> {
        for Call { object, layout, start } in &self.objects {
            let words = &self.words[*start..][..layout.kind.defaults.len()];
            layout.check(words).map_err(|fault| (*object, fault))?;
            context
                .object_mut::<Instance>(*object)
                .into_iter()
                .for_each(|instance| instance.words.copy_from_slice(words));
        }
        Ok(())
    }

    pub fn evaluate(&mut self, time: f64, states: &[f64], rates: &mut [f64]) -> Result<(), Failure> {
        // The rate of a position may depend on inputs that only a later wave feeds.
        if self.has_derivatives {
            self.evaluate_once(time, states, rates)?;
        }
        self.evaluate_once(time, states, rates)
    }

    fn evaluate_once(&mut self, time: f64, states: &[f64], rates: &mut [f64]) -> Result<(), Failure> {
        let words = &mut self.words[..];
        self.spreading.copy(states, words);
        for wave in &self.outputs {
            wave.feed(words);
            for (to, position) in &wave.derivatives {
                let rate = position.rate(time, &|object| words_of(object, &self.objects, words));
                let rate = rate.map_err(|fault| (position.object, fault))?;
                words[*to..][..rate.len()].copy_from_slice(&rate);
            }
            for Call { object, layout, start } in &wave.calls {
                layout.kind.outputs(&mut words[*start..], time).map_err(|fault| (*object, fault))?;
            }
        }
        for wave in &self.rates {
            wave.feed(words);
            let mut scratch = &mut self.scratch[..wave.scratch];
            scratch.fill(0.0);
            for Call { object, layout, start } in &wave.calls {
                layout.kind.rates(&mut words[*start..], time, scratch).map_err(|fault| (*object, fault))?;
                scratch = &mut scratch[layout.kind.defaults.len()..];
            }
            wave.gathering.copy(&self.scratch, rates);
        }
        Ok(())
    }

    pub fn owner(&self, state: usize) -> Handle {
        self.states[state].1
    }
}

fn words_of(object: Handle, objects: &[Call], words: &[f64]) -> Vec<f64> {
    let call = &objects[objects.partition_point(|call| call.object < object)];
    words[call.start..][..call.layout.kind.defaults.len()].to_vec()
}

impl Wave {
    fn feed(&self, words: &mut [f64]) {
        self.copies.within(words, |_, part| part);
        self.sums.within(words, |sum, part| sum + part);
    }
}

impl Moves {
    fn push(&mut self, from: usize, to: usize, length: usize) {
        if length == 3 { &mut self.vectors } else { &mut self.numbers }.push([from as u32, to as u32]);
    }

    fn copy(&self, source: &[f64], target: &mut [f64]) {
        places(&self.numbers).for_each(|[from, to]| target[to] = source[from]);
        places(&self.vectors).for_each(|[from, to]| target[to..to + 3].copy_from_slice(&source[from..from + 3]));
    }

    /// `join` gets what the target holds, and the source.
    fn within(&self, words: &mut [f64], join: impl Fn(f64, f64) -> f64) {
        places(&self.numbers).for_each(|[from, to]| words[to] = join(words[to], words[from]));
        for [from, to] in places(&self.vectors) {
            let source = &words[from..from + 3];
            let (parts, target) = ([source[0], source[1], source[2]], &mut words[to..to + 3]);
            (0..3).for_each(|axis| target[axis] = join(target[axis], parts[axis]));
        }
    }
}

fn places(moves: &[[u32; 2]]) -> impl Iterator<Item = [usize; 2]> {
    moves.iter().map(|&[from, to]| [from as usize, to as usize])
}
