//! All continuous objects side by side in one array, with the order in which to compute them.

use std::ops::Range;
use std::sync::Arc;

use sdl::{Context, Fault, Handle, Role};

use crate::Map;
use crate::instance::{Instance, Layout};
use crate::wiring::Wires;

#[derive(Clone, Default)]
pub struct Circuit {
    /// The objects in id order, and then a copy of what is assigned to each connected force input.
    words: Vec<f64>,
    objects: Vec<Call>,
    /// The object and its first word, for each of those copies.
    assigned: Vec<(Handle, usize)>,
    /// Each state's place in `words`, and its object.
    pub states: Vec<u32>,
    owners: Vec<Handle>,
    feeds: Vec<Feed>,
    /// In the order in which they can be computed.
    outputs: Vec<Call>,
    /// One object's worth.
    rates: Vec<f64>,
}

#[derive(Clone)]
struct Call {
    object: Handle,
    layout: Arc<Layout>,
    start: u32,
    /// What must be fed before the call.
    feeds: Range<u32>,
}

#[derive(Clone, Copy)]
struct Feed {
    from: u32,
    to: u32,
    is_vector: bool,
    adds: bool,
}

/// With the object that it concerns.
pub type Failure = (Handle, Fault);

impl Circuit {
    pub fn new(wires: &Wires) -> Self {
        let (mut circuit, mut objects) = (Self::default(), wires.objects().collect::<Vec<_>>());
        objects.sort();
        let mut starts = Map::default();
        for &object in &objects {
            let (layout, start) = (wires.layout(object), circuit.words.len());
            starts.insert(object, start);
            circuit.words.extend(&layout.kind.defaults);
            circuit.rates.resize(circuit.rates.len().max(layout.kind.defaults.len()), 0.0);
            circuit.states.extend(layout.states.iter().map(|word| (start + word) as u32));
            circuit.owners.resize(circuit.states.len(), object);
        }
        for object in wires.in_order(&objects).into_iter().filter(|&object| wires.layout(object).has_outputs) {
            let call = circuit.call(object, wires.layout(object).feeds_through(), wires, &starts);
            circuit.outputs.push(call);
        }
        circuit.objects = objects
            .iter()
            .map(|&object| circuit.call(object, !wires.layout(object).feeds_through(), wires, &starts))
            .collect();
        circuit
    }

    fn call(&mut self, object: Handle, is_fed: bool, wires: &Wires, starts: &Map<Handle, usize>) -> Call {
        let (layout, start, first) = (wires.layout(object).clone(), starts[&object], self.feeds.len() as u32);
        for (input, slot) in
            layout.kind.slots.iter().enumerate().filter(|(_, slot)| is_fed && slot.field.role() == Some(Role::Input))
        {
            let feed = Feed {
                from: 0,
                to: (start + slot.words().start) as u32,
                is_vector: slot.words().len() == 3,
                adds: false,
            };
            for (count, wire) in wires.sources(object).filter(|wire| wire.input == input).enumerate() {
                if count == 0 && layout.sums(input) {
                    self.feeds.push(Feed { from: self.words.len() as u32, ..feed });
                    self.assigned.extend(slot.words().map(|word| (object, word)));
                    self.words.extend(slot.words().map(|_| 0.0));
                }
                let from = starts[&wire.from] + wires.layout(wire.from).words(wire.output).start;
                self.feeds.push(Feed { from: from as u32, adds: layout.sums(input), ..feed });
            }
        }
        Call { object, layout, start: start as u32, feeds: first..self.feeds.len() as u32 }
    }

    /// Copies the objects in, and gives their states.
    pub fn load(&mut self, context: &Context) -> Vec<f64> {
        let (world, first) = (context.world(), self.words.len() - self.assigned.len());
        for (call, instance) in
            self.objects.iter().filter_map(|call| Some((call, world.object::<Instance>(call.object)?)))
        {
            self.words[call.start as usize..][..instance.words.len()].copy_from_slice(&instance.words);
        }
        for (copy, &(object, word)) in self.words[first..].iter_mut().zip(&self.assigned) {
            *copy = world.object::<Instance>(object).map_or(0.0, |instance| instance.assigned[word]);
        }
        self.states.iter().map(|&word| self.words[word as usize]).collect()
    }

    /// Copies the objects out, as the last evaluation has left them.
    pub fn store(&self, context: &mut Context) -> Result<(), Failure> {
        for Call { object, layout, start, .. } in &self.objects {
            let words = &self.words[*start as usize..][..layout.kind.defaults.len()];
            layout.check(words).map_err(|fault| (*object, fault))?;
            context
                .object_mut::<Instance>(*object)
                .into_iter()
                .for_each(|instance| instance.words.copy_from_slice(words));
        }
        Ok(())
    }

    pub fn evaluate(&mut self, time: f64, states: &[f64], rates: &mut [f64]) -> Result<(), Failure> {
        let words = &mut self.words[..];
        self.states.iter().zip(states).for_each(|(&word, &state)| words[word as usize] = state);
        for call in &self.outputs {
            call.feed(&self.feeds, words);
            call.layout.kind.outputs(&mut words[call.start as usize..], time).map_err(|fault| (call.object, fault))?;
        }
        let mut rates = rates.iter_mut();
        for call in &self.objects {
            call.feed(&self.feeds, words);
            if !call.layout.states.is_empty() {
                let Layout { kind, states, .. } = &*call.layout;
                let own = &mut self.rates[..kind.defaults.len()];
                own.fill(0.0);
                kind.rates(&mut words[call.start as usize..], time, own).map_err(|fault| (call.object, fault))?;
                states.iter().zip(&mut rates).for_each(|(&word, rate)| *rate = own[word]);
            }
        }
        Ok(())
    }

    pub fn owner(&self, state: usize) -> Handle {
        self.owners[state]
    }
}

impl Call {
    #[inline(always)]
    fn feed(&self, feeds: &[Feed], words: &mut [f64]) {
        for feed in &feeds[self.feeds.start as usize..self.feeds.end as usize] {
            if feed.is_vector { feed.apply::<3>(words) } else { feed.apply::<1>(words) }
        }
    }
}

impl Feed {
    #[inline(always)]
    fn apply<const N: usize>(self, words: &mut [f64]) {
        let (source, to) = (&words[self.from as usize..self.from as usize + N], self.to as usize);
        let value: [f64; N] = std::array::from_fn(|index| source[index]);
        match (&mut words[to..to + N], self.adds) {
            (target, true) => target.iter_mut().zip(value).for_each(|(word, part)| *word += part),
            (target, false) => target.copy_from_slice(&value),
        }
    }
}
