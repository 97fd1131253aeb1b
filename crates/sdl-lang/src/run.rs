//! One run of a program.

use std::time::Duration;

use sdl_interp::{Input, Machine};
use sdl_sim::engine::{Style, TypeId, show};

use crate::event::Listener;
use crate::{
    Canceller, Data, Diagnostic, Ending, Error, Event, Handle, Program, Random, Settings, Summary, TypeInfo, Value,
};

/// A world, its tasks and its clock. It moves only inside a call.
pub struct Run {
    machine: Machine,
    listener: Listener,
    has_begun: bool,
}

/// Whether a run can go on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// It can.
    Running,
    /// It has ended, for this reason. Its objects can still be read.
    Ended(Ending),
}

impl Run {
    pub(crate) fn new(program: &Program, given: &[(&Input, Value)], settings: &Settings) -> Result<Self, Error> {
        let mut listener = Listener { sources: program.compiled.sources.clone(), ..Listener::default() };
        let machine = Machine::new(program.compiled.clone(), given, settings.digest, &mut listener);
        let mut machine = machine.map_err(|errors| Error::new(errors, &listener.sources))?;
        machine.disorder = settings.disorder.map(Random::new);
        Ok(Self { machine, listener, has_begun: false })
    }

    /// Goes on for this long, rounded up to whole steps, unless `duration`, `stop` or an error ends the run first.
    pub fn advance(&mut self, time: Duration) -> Result<Status, Error> {
        self.advance_steps(self.machine.world.clock.steps_in(time.as_secs_f64()))
    }

    /// The same, for a number of steps.
    pub fn advance_steps(&mut self, steps: u64) -> Result<Status, Error> {
        self.begin();
        self.machine.advance(self.machine.world.clock.count().saturating_add(steps), &mut self.listener);
        self.outcome()
    }

    /// Goes on to the end, as `sdl run` does: with no duration, until no task or monitor is left.
    pub fn finish(&mut self) -> Result<Status, Error> {
        self.begin();
        self.machine.finish(&mut self.listener);
        self.outcome()
    }

    fn begin(&mut self) {
        if !std::mem::replace(&mut self.has_begun, true) {
            self.machine.begin(&mut self.listener);
        }
    }

    fn outcome(&self) -> Result<Status, Error> {
        match (self.status(), &self.listener.last_error) {
            (Status::Ended(Ending::Error), Some(error)) => Err(Error(vec![error.clone()])),
            (status, _) => Ok(status),
        }
    }

    /// Whether the run can go on.
    pub fn status(&self) -> Status {
        self.machine.ending.map_or(Status::Running, Status::Ended)
    }

    /// The simulated time, in seconds.
    pub fn time(&self) -> f64 {
        self.machine.world.clock.time()
    }

    /// The verdicts, the records and the objects so far.
    pub fn summary(&self) -> Summary {
        Summary::of(&self.machine)
    }

    /// A hash of the objects' states up to now, if the settings asked for it. Within a release, equal inputs give equal digests.
    pub fn digest(&self) -> Option<u128> {
        self.machine.digest()
    }

    /// The living objects, in id order.
    pub fn objects(&self) -> Vec<Handle> {
        self.machine.world.all(TypeId::OBJECT).into_iter().map(Handle::from_bits).collect()
    }

    /// An object's type.
    pub fn type_of(&self, object: Handle) -> Result<TypeInfo<'_>, Error> {
        Ok(TypeInfo { program: &self.machine.program, id: self.machine.world.living_type(object, "the type")? })
    }

    /// A field of an object. Numbers are in SI.
    pub fn get<T: Data>(&self, object: Handle, field: &str) -> Result<T, Error> {
        Ok(self.machine.world.view().get(object, field)?)
    }

    /// The same, whatever its type.
    pub fn value(&self, object: Handle, field: &str) -> Result<Value, Error> {
        Ok(self.machine.world.view().value(object, field)?)
    }

    /// A value as a script prints it inside a list: objects by their names, and strings in quotes.
    pub fn show(&self, value: &Value) -> String {
        let mut text = String::new();
        show(&mut text, value, Style::Quoted, &|object| self.machine.world.name(object));
        text
    }

    /// Hands each line that the script prints to `sink`, in place of keeping it.
    pub fn on_print(&mut self, sink: impl FnMut(&str) + Send + 'static) {
        self.listener.sink = Some(Box::new(sink));
    }

    /// Calls `subscriber` with the simulated time and each event, as it happens.
    pub fn subscribe(&mut self, subscriber: impl FnMut(f64, &Event) + Send + 'static) {
        self.listener.subscribers.push(Box::new(subscriber));
    }

    /// What the script has printed since this was last called, up to 16 MiB.
    pub fn take_output(&mut self) -> String {
        std::mem::take(&mut self.listener.output)
    }

    /// The failed expectations, warnings and errors since this was last called, up to 1,000.
    pub fn take_diagnostics(&mut self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.listener.diagnostics)
    }

    /// A way to stop this run from another thread.
    pub fn canceller(&self) -> Canceller {
        self.listener.canceller.clone()
    }
}
