//! A run: its state, which is plain data, and the driver that takes it through instants and steps.

mod action;
mod census;
mod creation;
mod effect;
mod instant;
mod meter;
mod monitor;
mod outside;
mod ready;
mod restore;
mod round;
mod rounding;
mod series;
mod step;
mod stepper;
mod task;
mod tree;
mod trouble;
mod watches;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use ecow::EcoString;
use rayon::{ThreadPool, ThreadPoolBuilder};
use sdl_sim::engine::{Clock, Datum, Digest, FieldId, Map, Set, Timers, TypeId, World};
use sdl_sim::{Fault, Handle, Params, Random, Value, View};
use sdl_syntax::{Diagnostic, Span};

use crate::bytecode::Code;
use crate::load::end_marker_name;
use crate::typed::GlobalId;
use crate::vm::Reach;
use crate::vm::memory::Memory;
use crate::vm::stack::{Fiber, Stack};
use crate::{Input, Program, Setting};
use action::Actions;
use creation::Creation;
use meter::Meter;
use ready::Ready;
pub use series::Series;
use tree::{TaskId, Tree};
use watches::Watches;

/// More than any one machine can use on a step, and few enough to start.
const MOST_THREADS: usize = 1024;

/// Everything that a run is. A clone is a checkpoint.
#[derive(Clone)]
pub struct Machine {
    pub program: Program,
    pub world: World,
    pub series: Map<EcoString, Series>,
    /// What models have announced, by its kind.
    pub tallies: Map<&'static str, Tally>,
    pub expectations_passed: u64,
    pub expectations_failed: u64,
    pub errors: u64,
    pub ending: Option<Ending>,
    /// The threads that step objects beside the caller's. Forks share them.
    helpers: Option<Arc<ThreadPool>>,
    /// Tests turn this off, to hold batches to the scalar machine.
    pub uses_batches: bool,
    /// For tests: steps the objects in small groups, in an order drawn from this.
    pub disorder: Option<Random>,
    /// The error that ended the run, or made it pause. The host takes it.
    pub error: Option<Diagnostic>,
    /// The value of the newest input's last expression.
    pub answer: Option<Value>,
    /// The count of the last instant.
    pub duration: Option<u64>,
    /// The count of the newest instant that the run has left.
    pub last_whole_instant: Option<u64>,
    pub goes_on_after_errors: bool,
    /// Nothing ends an interactive run: an error or a cancellation only makes it pause.
    pub is_interactive: bool,
    digest: Option<Digest>,
    /// Whether some objects missed the last step, because one had passed a limit. Which ones depends on their order.
    is_torn: bool,
    has_begun: bool,
    /// How often the host has been asked whether to go on, in this instant.
    polls: u64,
    /// Those that were not jumped over.
    instants: u64,
    /// The objects that another's native `init` has made, each with its maker.
    parts: Map<Handle, Handle>,
    is_stopping: bool,

    memory: Memory,
    tree: Tree,
    ready: Ready,
    sleepers: Timers,
    /// With the seconds that each waits. They are queued together, which is much faster than each between two tasks.
    falling_asleep: Vec<(TaskId, f64)>,
    alarms: Timers,
    /// Timed monitors that are due, and have not been tested yet.
    ringing: Vec<TaskId>,
    watches: Watches,
    actions: Actions,
    /// The node under which each object's plans and monitors hang.
    roots: Map<Handle, TaskId>,
    /// The node under that for the plans alone, of an object with a native part, which may end them.
    plans: Map<Handle, TaskId>,
    /// The addresses that have had their one warning.
    warned: Set<u32>,
    meter: Meter,
    /// The number of leftovers that calls for a sweep.
    sweep_at: usize,
    /// The stream of the host, which starts all that no task does.
    outside: Random,

    top_level: TopLevel,
    restoration: restore::Restoration,
    rounding: rounding::Rounding,
    /// The task or monitor whose code is running.
    current: TaskId,
    /// The objects being made, innermost last.
    creations: Vec<Creation>,
    /// Whether a step's queue is being carried out.
    is_carrying_out: bool,
}

/// The script's top-level statements, and then each line of the REPL in turn, are one sequence of random draws.
#[derive(Clone)]
struct TopLevel {
    task: TaskId,
    /// What that task has left of its stream, once it has ended.
    random: Option<Random>,
}

/// How often a model has announced one kind of event, such as a collision.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Tally {
    /// What has happened.
    pub kind: String,
    /// How often.
    pub count: u64,
    /// When it first did, in seconds.
    pub first_time: f64,
    /// The names of the objects that it first happened to.
    pub first_objects: Vec<String>,
}

/// Why a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// It reached its duration.
    Duration,
    /// A task ran `stop`.
    Stopped,
    /// It had no duration, and no task or monitor was left.
    NothingLeft,
    /// A run-time error.
    Error,
    /// The host cancelled it.
    Interrupted,
}

/// All that a run needs of the outside.
pub trait Host {
    fn hear(&mut self, event: Event<'_>, run: &Machine);
    /// Set when the host wants the run to stop.
    fn cancellation(&self) -> &AtomicBool;
    fn is_cancelled(&self) -> bool {
        self.cancellation().load(Ordering::Relaxed)
    }
    /// The same, asked from inside a task. A host that replays says yes at the moments at which it did before.
    fn interrupts(&mut self, moment: Moment, run: &Machine) -> bool;
}

/// The count of an instant, and how often the host had been asked in it.
pub type Moment = (u64, u64);

pub enum Event<'a> {
    Print(&'a str, Option<Span>),
    /// Of a `record`.
    Sample(&'a str, f64),
    Log(&'a str, &'a Value),
    /// A failed expectation, a warning or an error.
    Report(&'a Diagnostic),
    Created {
        object: Handle,
        ty: TypeId,
        params: &'a Params,
        span: Option<Span>,
    },
    Destroyed(Handle),
    Happened(&'static str, &'a [Handle]),
    /// The instant is over, and the next has this count.
    Advancing(u64),
}

/// A machine at work, with what is no part of its state.
struct Driver<'a> {
    run: &'a mut Machine,
    host: &'a mut dyn Host,
    code: &'a Code,
    stack: Stack,
    /// Where a nested execution may put its first frame.
    floor: (usize, usize),
    is_serving: bool,
    /// Whether the error on its way up is the host's interruption.
    is_interrupted: bool,
    /// The last creation's parameter list, to be filled again.
    spare_params: Option<Box<Params>>,
}

/// The run has ended, and `Machine::ending` says why.
struct Ended;

impl Machine {
    /// Settles the inputs. Nothing of the script's own has run yet.
    pub fn new(
        program: Program,
        given: &[(&Input, Value)],
        digest: bool,
        host: &mut dyn Host,
    ) -> Result<Self, Vec<Diagnostic>> {
        let clock = Clock::new(1.0).map_err(|fault| vec![*trouble::Trouble::from(fault).0])?;
        let limits = &program.limits;
        let mut run = Self {
            world: World::new(program.registry.clone(), clock, limits.objects),
            series: Map::default(),
            tallies: Map::default(),
            expectations_passed: 0,
            expectations_failed: 0,
            errors: 0,
            ending: None,
            helpers: None,
            uses_batches: true,
            disorder: None,
            digest: digest.then(Digest::default),
            error: None,
            answer: None,
            duration: None,
            last_whole_instant: None,
            is_interactive: false,
            is_torn: false,
            has_begun: false,
            polls: 0,
            instants: 0,
            parts: Map::default(),
            goes_on_after_errors: false,
            is_stopping: false,
            memory: Memory {
                most_bytes: limits.memory_bytes,
                most_calls: limits.calls,
                budget: limits.budget,
                ..Memory::default()
            },
            tree: Tree::new(limits.tasks),
            ready: Ready::default(),
            sleepers: Timers::default(),
            falling_asleep: Vec::new(),
            alarms: Timers::default(),
            ringing: Vec::new(),
            watches: Watches::default(),
            actions: Actions::default(),
            roots: Map::default(),
            plans: Map::default(),
            warned: Set::default(),
            meter: Meter::new(limits),
            sweep_at: census::FEWEST_LEFTOVERS,
            outside: Random::new(0),
            top_level: TopLevel { task: TaskId::NONE, random: None },
            restoration: restore::Restoration::default(),
            rounding: rounding::Rounding::default(),
            current: TaskId::NONE,
            creations: Vec::new(),
            is_carrying_out: false,
            program,
        };
        run.add_globals();
        run.settle_inputs(given, host)?;
        Ok(run)
    }

    fn settle_inputs(&mut self, given: &[(&Input, Value)], host: &mut dyn Host) -> Result<(), Vec<Diagnostic>> {
        self.take_inputs(given)?;
        let prelude = self.program.prelude;
        self.drive(host, |driver| driver.evaluate(prelude)).map_err(|trouble| vec![*trouble.0])?;
        // The first instant does not pay for the settings, of which a host may add any number.
        self.meter.start_instant();
        self.take_settings().map_err(|fault| vec![*trouble::Trouble::from(fault).0])?;
        let value_of = |global: GlobalId| Some(self.memory.globals[global.0 as usize].float());
        let errors = self.program.moments.errors(&self.world.clock, value_of);
        if errors.is_empty() { Ok(()) } else { Err(errors) }
    }

    fn add_globals(&mut self) {
        let added = &self.program.symbols.globals[self.memory.globals.len()..];
        self.memory.globals.extend(added.iter().map(|global| Datum::zero(&global.ty)));
        self.memory.defined.resize(self.memory.globals.len(), false);
    }

    fn take_inputs(&mut self, given: &[(&Input, Value)]) -> Result<(), Vec<Diagnostic>> {
        let mut errors = Vec::new();
        for (Input { field, span, global }, value) in given {
            let datum =
                self.world.admit(value, field.ty()).map_err(|fault| fault.within(format_args!("`{}`", field.name())));
            match datum.and_then(|datum| field.check(&datum).map(|()| datum)) {
                Ok(datum) => self.memory.globals[global.0 as usize] = datum,
                Err(fault) => errors.push(Diagnostic { span: *span, ..*trouble::Trouble::from(fault).0 }),
            }
            self.memory.defined[global.0 as usize] = true;
        }
        let is_missing = |input: &&Input| input.field.is_required() && !self.memory.defined[input.global.0 as usize];
        errors.extend(self.program.params().filter(is_missing).map(|Input { field, span, .. }| {
            let error = Diagnostic::error(*span, format!("`{}` has no default, and is not given", field.name()));
            error.hint(format!("give it a value of type `{}`, as with `--set {}=…`", field.ty(), field.name()))
        }));
        if errors.is_empty() { Ok(()) } else { Err(errors) }
    }

    fn take_settings(&mut self) -> Result<(), Fault> {
        let setting = |setting| &self.memory.globals[self.program.setting(setting).global.0 as usize];
        self.world.clock = Clock::new(setting(Setting::Step).float())?;
        self.world.seed = setting(Setting::Seed).word();
        (self.world.site, self.world.application) =
            (setting(Setting::Site).word(), setting(Setting::Application).word());
        let value = |input: &Input| self.memory.globals[input.global.0 as usize].to_value(input.field.ty());
        self.world.settings =
            Arc::new(self.program.symbols.settings.iter().map(|input| (input.field.name(), value(input))).collect());
        self.outside = Random::new(!self.world.seed);
        self.goes_on_after_errors = setting(Setting::OnError).text() == "continue";
        self.duration = self.steps_of_duration(setting(Setting::Duration).float());
        Ok(())
    }

    /// The values of the top-level `param`s. One that is worked out during the run may have none yet.
    pub fn params(&self) -> Params {
        let known = self.program.params().filter(|input| self.memory.defined[input.global.0 as usize]);
        known
            .map(|input| (input.field.name(), self.memory.globals[input.global.0 as usize].to_value(input.field.ty())))
            .collect()
    }

    /// The value of a top-level variable or `param`. It is zero until its `let` has run.
    pub fn variable(&self, name: &str) -> Option<Value> {
        let index = self.program.symbols.names.globals.get(name)?.0 as usize;
        Some(self.memory.globals[index].to_value(&self.program.symbols.globals[index].ty))
    }

    /// Whether the order of battle with this identity has run to its end.
    pub fn has_loaded(&self, identity: &str) -> bool {
        let marker = self.program.symbols.names.globals.get(&end_marker_name(identity));
        marker.is_some_and(|marker| self.memory.defined[marker.0 as usize])
    }

    /// The count of the last instant that the run can reach.
    fn last_count(&self) -> u64 {
        self.duration.filter(|_| !self.is_interactive).unwrap_or(u64::MAX - 1)
    }

    /// How many threads step the objects, the caller's included.
    pub fn set_threads(&mut self, threads: usize) -> Result<(), Fault> {
        if !(1..=MOST_THREADS).contains(&threads) {
            return Err(format!("the number of threads must be from 1 to {MOST_THREADS}, but is {threads}").into());
        }
        let pool = (threads > 1).then(|| ThreadPoolBuilder::new().num_threads(threads - 1).build().map(Arc::new));
        self.helpers = pool.transpose().map_err(|error| format!("cannot start {threads} threads: {error}"))?;
        Ok(())
    }

    pub fn steps_of_duration(&self, seconds: f64) -> Option<u64> {
        seconds.is_finite().then(|| self.world.clock.steps_in(seconds).min(u64::MAX - 1))
    }

    /// The errors of an interactive run were seen and dealt with, so they do not count against what follows.
    pub fn set_interactive(&mut self, is_on: bool) {
        self.errors = if self.is_interactive { 0 } else { self.errors };
        self.is_interactive = is_on;
    }

    /// The object, which may be gone, whose native `init` has made this one.
    pub fn maker_of(&self, object: Handle) -> Option<Handle> {
        self.parts.get(&object).copied()
    }

    fn tally(&mut self, kind: &'static str, objects: &[Handle]) {
        let first = || {
            let first_objects = objects.iter().map(|&object| self.world.name(object).into()).collect();
            Tally { kind: kind.into(), count: 0, first_time: self.world.clock.time(), first_objects }
        };
        self.tallies.entry(kind).or_insert_with(first).count += 1;
    }

    fn can_advance(&self) -> bool {
        self.ending.is_none() && self.error.is_none()
    }

    /// Runs the instant at 0 s, unless that has been done.
    pub fn begin(&mut self, host: &mut dyn Host) {
        if std::mem::replace(&mut self.has_begun, true) {
            return;
        }
        let main = Fiber::new(self.program.code.address(self.program.main), [], Vec::new());
        let started = self.start_task(None, Random::new(self.world.seed), main);
        self.top_level.task = started.clone().unwrap_or(TaskId::NONE);
        _ = self.drive(host, |driver| {
            started.map(drop).or_else(|fault| driver.report(fault.into()))?;
            driver.instant()
        });
    }

    /// Goes on until the clock's count is `until`, or the run ends.
    pub fn advance(&mut self, until: u64, host: &mut dyn Host) {
        _ = self.drive(host, |driver| {
            while driver.run.can_advance() && driver.run.world.clock.count() < until {
                driver.next_instant(until)?;
            }
            Ok::<_, Ended>(())
        });
    }

    /// Goes on until the run ends, which it also does when nothing is left to wait for.
    pub fn finish(&mut self, host: &mut dyn Host) {
        _ = self.drive(host, |driver| driver.finish(None));
    }

    /// The same, but only to the next instant in which anything can happen, and by at most this many steps.
    pub fn proceed(&mut self, most_steps: u64, host: &mut dyn Host) {
        _ = self.drive(host, |driver| driver.finish(Some(most_steps)));
    }

    /// Of the states up to the present one, if it was asked for at the start.
    pub fn digest(&self) -> Option<u128> {
        let mut digest = self.digest.clone()?;
        // An interruption may have left the world half-way through an instant or a step.
        if self.ending != Some(Ending::Interrupted) && !self.is_torn {
            digest.add(&self.world);
        }
        Some(digest.value())
    }

    fn drive<R>(&mut self, host: &mut dyn Host, work: impl FnOnce(&mut Driver) -> R) -> R {
        let code = self.program.code.clone();
        let (stack, spare_params) = (Stack::borrow(&code), None);
        let mut driver = Driver {
            run: self,
            host,
            code: &code,
            stack,
            floor: (0, 0),
            is_serving: false,
            is_interrupted: false,
            spare_params,
        };
        let result = work(&mut driver);
        driver.stack.give_back();
        result
    }
}

impl Driver<'_> {
    /// Tells the host of something that a script has done, unless that is about to be undone.
    fn tell(&mut self, event: Event<'_>) {
        if !self.run.restoration.is_restarting() {
            self.host.hear(event, self.run);
        }
    }
}

impl Reach for Machine {
    fn view(&self) -> View<'_> {
        self.world.view()
    }

    #[inline]
    fn world(&self) -> &World {
        &self.world
    }

    #[inline]
    fn memory(&self) -> &Memory {
        &self.memory
    }

    #[inline]
    fn memory_mut(&mut self) -> Option<&mut Memory> {
        Some(&mut self.memory)
    }

    /// An object that is being made draws from its own stream.
    fn random(&mut self) -> &mut Random {
        match self.creations.last_mut() {
            Some(creation) => self.world.random(creation.object).unwrap_or(&mut creation.random),
            None => self.tree.get_mut(self.current).map_or(&mut self.outside, |node| &mut node.random),
        }
    }

    fn task_exists(&self, task: u64) -> bool {
        self.tree.exists(TaskId(task))
    }

    #[inline]
    fn word(&self, object: Handle, column: usize) -> Option<u64> {
        self.world.word(object, column)
    }

    #[inline]
    fn vector(&self, object: Handle, column: usize) -> Option<[f64; 3]> {
        self.world.vector(object, column)
    }

    #[inline]
    fn word_mut(&mut self, object: Handle, column: usize) -> Option<&mut u64> {
        self.world.word_mut(object, column)
    }

    #[inline]
    fn datum(&self, object: Handle, column: usize) -> Option<&Datum> {
        self.world.datum(object, column)
    }

    fn datum_mut(&mut self, object: Handle, column: usize) -> Option<&mut Datum> {
        self.world.datum_mut(object, column)
    }

    fn write(&mut self, object: Handle, field: FieldId, datum: Datum) -> Result<(), Fault> {
        self.world.write(object, field, datum)
    }

    fn concerning(&self, object: Handle, fault: Fault) -> Fault {
        self.world.concerning(object, &fault)
    }
}
