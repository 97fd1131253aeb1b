//! What a host can read of a run.

use sdl_sim::engine::World;
use sdl_sim::{Handle, Params, Ticket, Value};
use sdl_syntax::Span;

use super::tree::State;
use super::{BatchCounts, Ending, Machine, Results};
use crate::load::end_marker_name;
use crate::{Input, Program};

pub struct LivingTask {
    pub ticket: Ticket,
    pub is_monitor: bool,
    /// Where a task waits, or where a monitor was started.
    pub place: Option<Span>,
}

impl Machine {
    /// The program, with all the text that the run has been given.
    pub fn program(&self) -> &Program {
        &self.program
    }

    pub fn world(&self) -> &World {
        &self.world
    }

    pub fn results(&self) -> &Results {
        &self.results
    }

    /// The margin of each `expect` that has one, with its place. It is empty unless the host has asked for margins.
    pub fn margins(&self) -> Vec<(Span, f64)> {
        let margins = self.margins.by_expectation().into_iter();
        margins.filter_map(|(address, margin)| Some((self.program.code.span(address)?, margin))).collect()
    }

    pub fn batch_counts(&self) -> BatchCounts {
        self.execution.batch_counts
    }

    pub fn ending(&self) -> Option<Ending> {
        self.progress.ending
    }

    pub fn is_interactive(&self) -> bool {
        self.progress.is_interactive
    }

    /// The count of the last instant, if the run has a duration.
    pub fn duration(&self) -> Option<u64> {
        self.progress.duration
    }

    /// The count of the newest instant that has run to its end, if one has. An interruption leaves the present one
    /// unfinished.
    pub fn last_whole_instant(&self) -> Option<u64> {
        match self.progress.ending {
            Some(Ending::Interrupted) => self.progress.last_whole_instant,
            _ => Some(self.world.clock.count()),
        }
    }

    /// Whether nothing has happened yet, so that a `scenario` could still apply to the whole run.
    pub fn is_untouched(&self) -> bool {
        self.program.is_blank && self.world.clock.count() == 0 && self.world.numbered() == 0 && !self.progress.is_over()
    }

    /// The digest of all states up to the present one, if the options asked for it.
    pub fn digest(&self) -> Option<u128> {
        let mut digest = self.digest.clone()?;
        // A world that was left half-way through an instant or a step would differ from one run to the next.
        if self.progress.ending != Some(Ending::Interrupted) && !self.progress.has_partial_step {
            digest.add(&self.world);
        }
        Some(digest.value())
    }

    /// The values of the top-level `param`s. One that is computed during the run is left out until it has a value.
    pub fn params(&self) -> Params {
        let known = self.program.params().filter(|input| self.memory.defined[input.global.index()]);
        known.map(|input| (input.field.name(), self.value_of(input))).collect()
    }

    pub(super) fn value_of(&self, input: &Input) -> Value {
        self.memory.globals[input.global.index()].to_value(input.field.ty())
    }

    /// The value of a top-level variable or `param`. It is zero until its `let` has run.
    pub fn variable(&self, name: &str) -> Option<Value> {
        let index = self.program.symbols.names.globals.get(name)?.index();
        Some(self.memory.globals[index].to_value(&self.program.symbols.globals[index].ty))
    }

    /// Whether the order of battle with this identity has run to its end.
    pub fn has_loaded(&self, identity: &str) -> bool {
        let marker = self.program.symbols.names.globals.get(&end_marker_name(identity));
        marker.is_some_and(|marker| self.memory.defined[marker.index()])
    }

    /// The object, which may be gone, whose native `init` has made this one.
    pub fn maker_of(&self, object: Handle) -> Option<Handle> {
        self.creations.makers.get(&object).copied()
    }

    /// The objects that an object's `on init` has created, if it also starts tasks. Some may be gone.
    pub fn parts_of(&self, object: Handle) -> &[Handle] {
        self.creations.restoration.parts.get(&object).map_or(&[], Vec::as_slice)
    }

    /// The living tasks and monitors, oldest first.
    pub fn tasks(&self) -> Vec<LivingTask> {
        let mut tasks = Vec::new();
        for node in self.tasks.tree.living() {
            let is_monitor = matches!(node.state, State::Monitor(_));
            tasks.push(LivingTask {
                ticket: Ticket::from_bits(node.id.0),
                is_monitor,
                place: self.tasks.tree.place_of(node.id, &self.program.code),
            });
        }
        tasks.sort_by_key(|task| task.ticket.bits());
        tasks
    }

    /// The living task or monitor with this number.
    pub fn task(&self, number: u64) -> Option<Ticket> {
        self.tasks.tree.living().map(|node| Ticket::from_bits(node.id.0)).find(|ticket| ticket.number() == number)
    }
}
