//! All continuous objects as one system of ordinary differential equations, whose rates the integrator asks for.
//!
//! It holds a copy of the objects, side by side in one array, and a schedule that computes them in dependency order.

use std::mem::take;
use std::sync::Arc;

use sdl::engine::{Equations, Formula, Placement, World};
use sdl::{Context, Fault, Handle, View};

use crate::connections::Connections;
use crate::instance::Instance;
use crate::layout::Layout;
use crate::scripted::Moment;
use crate::transfers::Transfers;
use crate::velocity::{Derivative, derivatives_for};
use crate::{Map, Set};

/// The most objects in a batch: enough for its loops to be tight, and few enough to stay in the nearest cache.
const MAX_BATCH: usize = 32;

/// The same for a batch with a script's types, whose code takes longer to get going.
const MAX_SCRIPTED_BATCH: usize = 256;

#[derive(Clone, Default)]
pub struct Ode {
    /// The words of all objects, and then a copy of what is assigned to each connected force input.
    words: Vec<f64>,
    /// In id order.
    members: Vec<Member>,
    /// For each word of those copies, the object and the index in its `assigned` that it comes from.
    assigned: Vec<ObjectWord>,
    /// For each of the integrator's states, the object and the index in `words`.
    states: Vec<ObjectWord>,
    /// Copies the integrator's states into `words`.
    scatter_states: Transfers,
    /// The objects of scripts' types with outputs that depend on no input, which are computed before all else.
    early_outputs: Vec<Group>,
    /// In the order in which they can be computed.
    output_batches: Vec<Batch>,
    /// These also feed the inputs that no output has needed.
    rate_batches: Vec<Batch>,
    /// Room for the objects of one batch. A library writes rates into a second struct of its own layout.
    scratch: Vec<f64>,
    has_derivatives: bool,
    /// Whether a script's `on step` may write what the equations read, which nobody is told of.
    pub has_silent_writers: bool,
}

/// Objects of one script's type, whose equations are evaluated together.
#[derive(Clone)]
struct Group {
    layout: Arc<Layout>,
    objects: Vec<Placement>,
}

/// An object, and where its words start.
#[derive(Clone)]
struct Member {
    object: Handle,
    layout: Arc<Layout>,
    start: usize,
}

#[derive(Clone, Copy)]
struct ObjectWord {
    object: Handle,
    index: usize,
}

/// Objects that need nothing of each other, so that first all are fed and then all are called.
#[derive(Clone, Default)]
struct Batch {
    copies: Transfers,
    sums: Transfers,
    /// Their targets are indices into [`Ode::words`].
    derivatives: Vec<Derivative>,
    /// The objects of libraries' types.
    members: Vec<Member>,
    groups: Vec<Group>,
    /// These copy to the integrator's rates: from [`Ode::scratch`] for the members, and from the words for the groups.
    gather_rates: Transfers,
    gather_scripted_rates: Transfers,
    objects: Set<Handle>,
    scratch_words: usize,
}

/// An error, with the object that it concerns.
pub struct Failure {
    pub object: Handle,
    pub fault: Fault,
}

impl Ode {
    pub fn new(connections: &Connections, world: &View) -> Self {
        let mut builder =
            Builder { ode: Self::default(), connections, starts: Map::default(), batch: Batch::default() };
        let mut objects: Vec<_> = connections.objects().collect();
        objects.sort();
        builder.lay_out(&objects);
        builder.schedule_outputs(&objects);
        builder.schedule_rates(&objects);
        let is_driven = |equations: &Equations| World::of(world).registry().schema(equations.ty).driven;
        let has_silent_writers =
            builder.ode.members.iter().any(|member| member.layout.equations.as_ref().is_some_and(is_driven));
        Self { has_silent_writers, ..builder.ode }
    }

    /// Copies the objects in, and gives their states.
    pub fn load(&mut self, context: &Context) -> Vec<f64> {
        let world = context.world();
        for member in &self.members {
            if let Some(instance) = world.object::<Instance>(member.object) {
                self.words[member.start..][..instance.words.len()].copy_from_slice(&instance.words);
            }
            member.layout.load_columns(&world, member.object, &mut self.words[member.start..]);
        }
        let first_copy = self.words.len() - self.assigned.len();
        for (copy, source) in self.words[first_copy..].iter_mut().zip(&self.assigned) {
            *copy = world.object::<Instance>(source.object).map_or(0.0, |instance| instance.assigned[source.index]);
        }
        self.states.iter().map(|state| self.words[state.index]).collect()
    }

    /// Copies the objects out, as the last evaluation has left them.
    pub fn store(&self, context: &mut Context) -> Result<(), Failure> {
        for member in &self.members {
            let words = member.words(&self.words);
            member.layout.check_for_nan(words).map_err(|fault| member.failure(fault))?;
            if let Some(instance) = context.object_mut::<Instance>(member.object) {
                instance.words.copy_from_slice(words);
            }
            if let Some(equations) = &member.layout.equations {
                equations.store(context, member.object, words, true);
            }
        }
        Ok(())
    }

    /// Computes all outputs and rates for these states.
    pub fn evaluate(&mut self, moment: Moment, states: &[f64], rates: &mut [f64]) -> Result<(), Failure> {
        // The rate of a position may depend on inputs that only a later batch feeds, so that takes a second pass.
        if self.has_derivatives {
            self.evaluate_once(moment, states, rates)?;
        }
        self.evaluate_once(moment, states, rates)
    }

    fn evaluate_once(&mut self, moment: Moment, states: &[f64], rates: &mut [f64]) -> Result<(), Failure> {
        let time = moment.time;
        let words = &mut self.words[..];
        self.scatter_states.copy(states, words);
        evaluate_groups(&self.early_outputs, |equations| &equations.early_outputs, moment, words)?;
        for batch in &self.output_batches {
            batch.feed_inputs(words);
            for Derivative { position, target } in &batch.derivatives {
                let rate = position.rate(moment, &|object| find(&self.members, object).words(words).to_vec());
                let rate = rate.map_err(|fault| Failure { object: position.object, fault })?;
                words[target.clone()].copy_from_slice(&rate);
            }
            for member in &batch.members {
                member.layout.kind.outputs(&mut words[member.start..], time).map_err(|fault| member.failure(fault))?;
            }
            evaluate_groups(&batch.groups, |equations| &equations.late_outputs, moment, words)?;
        }
        for batch in &self.rate_batches {
            batch.feed_inputs(words);
            let mut scratch = &mut self.scratch[..batch.scratch_words];
            scratch.fill(0.0);
            for member in &batch.members {
                let Member { layout, start, .. } = member;
                layout.kind.rates(&mut words[*start..], time, scratch).map_err(|fault| member.failure(fault))?;
                scratch = &mut scratch[layout.size()..];
            }
            batch.gather_rates.copy(&self.scratch, rates);
            evaluate_groups(&batch.groups, |equations| &equations.rates, moment, words)?;
            batch.gather_scripted_rates.copy(words, rates);
        }
        Ok(())
    }

    /// Attributes an error to the object that has the state with this index.
    pub fn failure_of_state(&self, state: usize, fault: Fault) -> Failure {
        Failure { object: self.states[state].object, fault }
    }
}

#[inline]
fn evaluate_groups(
    groups: &[Group],
    formulas: fn(&Equations) -> &[Formula],
    moment: Moment,
    words: &mut [f64],
) -> Result<(), Failure> {
    for Group { layout, objects } in groups {
        let Some(equations) = &layout.equations else { continue };
        moment
            .evaluate(equations, formulas(equations), objects, words)
            .map_err(|(object, fault)| Failure { object, fault })?;
    }
    Ok(())
}

fn find(members: &[Member], object: Handle) -> &Member {
    &members[members.partition_point(|member| member.object < object)]
}

impl Member {
    fn words<'a>(&self, all: &'a [f64]) -> &'a [f64] {
        &all[self.start..][..self.layout.size()]
    }

    fn failure(&self, fault: Fault) -> Failure {
        Failure { object: self.object, fault }
    }
}

fn add_to_group(groups: &mut Vec<Group>, Member { object, layout, start }: Member) {
    let placement = Placement { object, start };
    match groups.iter_mut().find(|group| Arc::ptr_eq(&group.layout, &layout)) {
        Some(group) => group.objects.push(placement),
        None => groups.push(Group { layout, objects: vec![placement] }),
    }
}

impl Batch {
    fn add(&mut self, member: Member) {
        self.objects.insert(member.object);
        if member.layout.equations.is_some() {
            add_to_group(&mut self.groups, member);
        } else {
            self.members.push(member);
        }
    }

    fn is_full(&self) -> bool {
        self.objects.len() >= if self.groups.is_empty() { MAX_BATCH } else { MAX_SCRIPTED_BATCH }
    }

    fn feed_inputs(&self, words: &mut [f64]) {
        self.copies.copy_within(words);
        self.sums.add_within(words);
    }
}

struct Builder<'a> {
    ode: Ode,
    connections: &'a Connections,
    starts: Map<Handle, usize>,
    /// The batch that is being filled.
    batch: Batch,
}

impl Builder<'_> {
    fn lay_out(&mut self, objects: &[Handle]) {
        // The objects with states lie together, because scattering and computing rates touch only them.
        let mut in_memory_order = objects.to_vec();
        in_memory_order.sort_by_key(|&object| self.connections.layout(object).states.is_empty());
        for object in in_memory_order {
            self.starts.insert(object, self.ode.words.len());
            self.ode.words.extend(&self.connections.layout(object).kind.defaults);
        }
        self.ode.members = objects.iter().map(|&object| self.member(object)).collect();
    }

    fn schedule_outputs(&mut self, objects: &[Handle]) {
        let connections = self.connections;
        for object in connections.evaluation_order(objects) {
            let layout = connections.layout(object);
            if layout.equations.as_ref().is_some_and(|equations| !equations.early_outputs.is_empty()) {
                let member = self.member(object);
                add_to_group(&mut self.ode.early_outputs, member);
            }
            if !(0..layout.kind.slots.len()).any(|slot| layout.is_computed_in_turn(slot)) {
                continue;
            }
            let needs_this_batch = connections.incoming(object).any(|connection| {
                self.batch.objects.contains(&connection.source) && connections.must_wait(object, connection)
            });
            if self.batch.is_full() || needs_this_batch {
                self.ode.output_batches.push(take(&mut self.batch));
            }
            self.schedule_inputs(object, true);
            self.batch.add(self.member(object));
        }
        self.ode.output_batches.push(take(&mut self.batch));
    }

    fn schedule_rates(&mut self, objects: &[Handle]) {
        for &object in objects {
            let layout = self.connections.layout(object);
            if self.batch.is_full() {
                self.ode.rate_batches.push(take(&mut self.batch));
            }
            self.schedule_inputs(object, false);
            if !layout.states.is_empty() {
                self.schedule_states(object);
            }
        }
        self.ode.rate_batches.push(take(&mut self.batch));
    }

    /// Feeds the inputs that an output waits for, or else the others.
    fn schedule_inputs(&mut self, object: Handle, are_awaited: bool) {
        let connections = self.connections;
        let layout = connections.layout(object);
        for input in layout.input_slots().filter(|&input| layout.is_awaited(input) == are_awaited) {
            let to = self.first_word(object, input);
            let length = layout.words(input).len();
            let is_summed = layout.is_summed(input);
            if is_summed && connections.to_input(object, input).next().is_some() {
                // A sum starts from the assigned value, of which a copy is kept after the objects.
                self.batch.copies.push(self.ode.words.len(), to, length);
                self.ode.assigned.extend(layout.words(input).map(|index| ObjectWord { object, index }));
                self.ode.words.resize(self.ode.words.len() + length, 0.0);
            }
            for connection in connections.to_input(object, input) {
                let from = self.first_word(connection.source, connection.output);
                let transfers = if is_summed { &mut self.batch.sums } else { &mut self.batch.copies };
                transfers.push(from, to, length);
            }
        }
        if layout.feeds_through() != are_awaited {
            return;
        }
        for Derivative { position, target } in derivatives_for(object, connections) {
            let to = self.starts[&object] + target.start;
            if let Some(known) = position.layout.known_rate
                && known.state_slot == position.slot
            {
                self.batch.copies.push(self.first_word(position.object, known.rate_slot), to, target.len());
            } else {
                self.batch.derivatives.push(Derivative { position, target: to..to + target.len() });
                self.ode.has_derivatives = true;
            }
        }
    }

    fn schedule_states(&mut self, object: Handle) {
        let member = self.member(object);
        let Self { ode, batch, .. } = self;
        for state in &member.layout.states {
            ode.scatter_states.push(ode.states.len(), member.start + state.start, state.len());
            let mut rates = member.layout.equations.iter().flat_map(|equations| &equations.rates);
            match rates.find(|rate| rate.subject == *state) {
                Some(rate) => {
                    batch.gather_scripted_rates.push(member.start + rate.result.start, ode.states.len(), state.len())
                }
                None => batch.gather_rates.push(batch.scratch_words + state.start, ode.states.len(), state.len()),
            }
            ode.states.extend(state.clone().map(|word| ObjectWord { object, index: member.start + word }));
        }
        if member.layout.equations.is_none() {
            batch.scratch_words += member.layout.size();
            ode.scratch.resize(ode.scratch.len().max(batch.scratch_words), 0.0);
        }
        batch.add(member);
    }

    fn member(&self, object: Handle) -> Member {
        Member { object, layout: self.connections.layout(object).clone(), start: self.starts[&object] }
    }

    fn first_word(&self, object: Handle, slot: usize) -> usize {
        self.starts[&object] + self.connections.layout(object).words(slot).start
    }
}
