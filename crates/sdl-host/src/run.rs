//! One run of a program: moving it on, and reading it.

use std::time::Duration;

use sdl_interp::{LivingTask, Machine};
use sdl_sim::engine::{Style, TypeId, show};

use crate::event::Listener;
use crate::{
    Canceller, Data, Diagnostic, Ending, Error, ErrorKind, Event, Handle, Params, Place, Program, Summary, TypeInfo,
    Value, View,
};

/// A world, its tasks and its clock. It moves only inside a call, and can be sent to another thread.
pub struct Run {
    pub(crate) machine: Machine,
    pub(crate) listener: Listener,
    /// As it was compiled, before any input.
    pub(crate) program: Program,
}

/// Whether a run can go on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// It can.
    Running,
    /// It has ended, for this reason. Its objects and variables can still be read.
    Ended(Ending),
}

/// As the data files say it.
impl std::fmt::Display for Status {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Running => "running",
            Self::Ended(Ending::Duration) => "duration",
            Self::Ended(Ending::Stopped) => "stopped",
            Self::Ended(Ending::NothingLeft) => "nothing left",
            Self::Ended(Ending::Error) => "error",
            Self::Ended(Ending::Discarded) => "discarded",
            Self::Ended(_) => "interrupted",
        })
    }
}

/// A living task or monitor.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Task {
    /// From 0, in the order of starting.
    pub number: u64,
    /// Whether it is a monitor, an `expect` or a `record`.
    pub is_monitor: bool,
    /// Where a task waits, or where a monitor was started.
    pub place: Option<Place>,
}

impl Run {
    /// Goes on for this long, rounded up to whole steps, unless `duration`, `stop` or an error ends the run first.
    ///
    /// It goes on also when no task is left. The error that ends a run is returned once; after that the status tells.
    pub fn advance(&mut self, time: Duration) -> Result<Status, Error> {
        self.advance_steps(self.machine.world().clock.steps_in(time.as_secs_f64()))
    }

    /// The same, up to a simulated time in seconds. It does nothing if that has passed.
    pub fn advance_to(&mut self, seconds: f64) -> Result<Status, Error> {
        let clock = &self.machine.world().clock;
        self.advance_steps(clock.steps_in(seconds).saturating_sub(clock.count()))
    }

    /// The same, for a number of steps.
    pub fn advance_steps(&mut self, steps: u64) -> Result<Status, Error> {
        self.begin();
        let until = self.machine.world().clock.count().saturating_add(steps);
        self.machine.advance(until, &mut self.listener);
        self.outcome()
    }

    /// Goes on to the end, as `sdl run` does: with no duration, until no task or monitor is left.
    pub fn finish(&mut self) -> Result<Status, Error> {
        self.begin();
        self.set_interactive(false);
        self.machine.finish(&mut self.listener);
        self.outcome()
    }

    /// Goes as [`finish`](Self::finish) does, but only to the next instant, so that a host can look at each.
    ///
    /// The clock jumps over the steps in which nothing can happen, but by no more than `most_steps`.
    pub fn proceed(&mut self, most_steps: u64) -> Result<Status, Error> {
        self.begin();
        self.set_interactive(false);
        self.machine.proceed(most_steps, &mut self.listener);
        self.outcome()
    }

    /// Ends the run at the present instant, as its duration would. An `expect eventually` that is still open fails.
    pub fn conclude(&mut self) -> Result<Status, Error> {
        self.begin();
        self.machine.replace_duration(Some(self.machine.world().clock.count()));
        self.finish()
    }

    /// Must come first in each call that can run the script.
    pub(crate) fn begin(&mut self) {
        if self.machine.is_interactive() {
            // A cancellation that is still set was meant for an earlier call.
            self.listener.canceller.reset();
        }
        self.machine.begin(&mut self.listener);
    }

    /// Must come last in each such call. It turns the error that has ended or paused the run into the call's result.
    pub(crate) fn outcome(&mut self) -> Result<Status, Error> {
        if self.machine.is_interactive() && self.machine.ending() == Some(Ending::Interrupted) {
            // Half a step has run, which only going back can undo.
            self.go_back_to(self.machine.world().clock.count())?;
            return Err(Error::plain("interrupted in the middle of a step, which is undone"));
        }
        match self.machine.take_error() {
            Some(error) => Err(Error::new(ErrorKind::RunTime, [error], &self.machine.program().sources)),
            None => Ok(self.status()),
        }
    }

    /// Whether the run can go on.
    pub fn status(&self) -> Status {
        self.machine.ending().map_or(Status::Running, Status::Ended)
    }

    /// The simulated time, in seconds.
    pub fn time(&self) -> f64 {
        self.machine.world().clock.time()
    }

    /// The length of a step, in seconds.
    pub fn dt(&self) -> f64 {
        self.machine.world().clock.dt()
    }

    /// The time of its last instant, if that is settled.
    pub fn duration(&self) -> Option<f64> {
        self.machine.duration().map(|count| self.machine.world().clock.time_at(count))
    }

    /// The values of the script's `param`s.
    pub fn params(&self) -> Params {
        let mut params = self.machine.params();
        for field in self.machine.program().fixed_params() {
            params.insert(field.name(), field.default_value().cloned().unwrap_or_default());
        }
        params
    }

    /// Reads the world as a subscriber does. Unlike [`get`](Self::get), it does not check that a handle is this run's.
    pub fn world(&self) -> View<'_> {
        self.machine.world().view()
    }

    /// The program, with all the text that the run has been given since.
    pub fn program(&self) -> Program {
        Program { compiled: self.machine.program().clone(), is_extended: true, ..self.program.clone() }
    }

    /// The verdicts, the records and the objects so far.
    pub fn summary(&self) -> Summary {
        Summary::of(&self.machine)
    }

    /// A hash of the objects' states up to now, if the settings asked for it.
    ///
    /// Within one release, equal inputs give equal digests.
    pub fn digest(&self) -> Option<u128> {
        self.machine.digest()
    }

    /// The living tasks and monitors, oldest first.
    pub fn tasks(&self) -> Vec<Task> {
        let tasks = self.machine.tasks().into_iter().map(|LivingTask { ticket, is_monitor, place }| {
            let place = place.map(|span| Place::new(span, &self.machine.program().sources));
            Task { number: ticket.number(), is_monitor, place }
        });
        tasks.collect()
    }

    /// Whether the task or monitor with this number is still one of those.
    pub fn has_task(&self, number: u64) -> bool {
        self.machine.task(number).is_some()
    }

    /// The living objects, in id order.
    pub fn objects(&self) -> Vec<Handle> {
        let all = self.machine.world().all(TypeId::OBJECT);
        all.into_iter().map(|bits| self.listener.ancestry.stamp(Handle::from_bits(bits))).collect()
    }

    /// The living object with this name.
    pub fn find(&self, name: &str) -> Option<Handle> {
        self.machine.world().find(name).map(|object| self.listener.ancestry.stamp(object))
    }

    /// An object's type.
    pub fn type_of(&self, object: Handle) -> Result<TypeInfo<'_>, Error> {
        let id = self.machine.world().living_type(self.own(object)?, "the type")?;
        Ok(TypeInfo { program: self.machine.program(), id })
    }

    /// A field of an object. Numbers are in SI.
    pub fn get<T: Data>(&self, object: Handle, field: &str) -> Result<T, Error> {
        Ok(self.value(object, field)?.into_data(field)?)
    }

    /// The same, whatever its type.
    pub fn value(&self, object: Handle, field: &str) -> Result<Value, Error> {
        Ok(self.listener.ancestry.stamp_all(self.machine.world().view().value(self.own(object)?, field)?))
    }

    /// A value as a script prints it inside a list: objects by their names, and strings in quotes.
    pub fn show(&self, value: &Value) -> String {
        let mut text = String::new();
        show(&mut text, value, Style::Quoted, &|object| self.machine.world().name(self.own(object).unwrap_or(object)));
        text
    }

    /// Hands each line that the script prints to `sink`, in place of keeping it.
    pub fn on_print(&mut self, sink: impl FnMut(&str) + Send + 'static) {
        self.listener.sink = Some(Box::new(sink));
    }

    /// Hands each failed expectation, warning and run-time error to `sink`, in place of keeping it.
    pub fn on_report(&mut self, sink: impl FnMut(&Diagnostic) + Send + 'static) {
        self.listener.report_sink = Some(Box::new(sink));
    }

    /// Calls `subscriber` with each event as it happens, and with the world as it is then.
    pub fn subscribe(&mut self, subscriber: impl FnMut(&View, &Event) + Send + 'static) {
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

    /// A host's handle as the machine knows it.
    pub(crate) fn own(&self, object: Handle) -> Result<Handle, Error> {
        Ok(self.listener.ancestry.admit(object, self.machine.world())?)
    }
}

impl std::fmt::Debug for Run {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Run").field("time", &self.time()).field("status", &self.status()).finish_non_exhaustive()
    }
}
