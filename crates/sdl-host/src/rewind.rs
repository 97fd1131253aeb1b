//! Copies of a run, and going back in one.

use std::sync::Arc;

use sdl_interp::{InputKind, Machine};
use sdl_sim::engine::{Map, TypeId};

use crate::ancestry::Ancestry;
use crate::event::{Audience, Listener};
use crate::files::{DataFiles, Recorded};
use crate::history::{Entry, History, Input, Mark};
use crate::stored::Stored;
use crate::{Dimension, Ending, Error, Fault, Handle, Program, Run, Settings, Value};

/// A run as it was at one moment: its world, tasks, monitors and random streams, but no sink or subscriber.
#[derive(Clone)]
pub struct Checkpoint {
    machine: Machine,
    program: Program,
    history: Option<History>,
    ancestry: Ancestry,
    settings: Settings,
    data_files: DataFiles,
}

impl Checkpoint {
    /// A new run that goes on from here. Handles from before the checkpoint work in it.
    pub fn fork(&self) -> Run {
        self.clone().into_run()
    }

    fn into_run(self) -> Run {
        let Self { machine, program, history, ancestry, settings, data_files } = self;
        let ancestry = ancestry.branch(machine.world().numbered());
        Run { machine, program, listener: Listener { history, ancestry, ..Listener::new(settings, data_files) } }
    }
}

impl Run {
    /// A copy of the run as it is now.
    pub fn checkpoint(&self) -> Checkpoint {
        let Listener { history, ancestry, settings, data_files, .. } = &self.listener;
        Checkpoint {
            machine: self.machine.clone(),
            program: self.program.clone(),
            history: history.clone(),
            ancestry: ancestry.clone(),
            settings: settings.clone(),
            data_files: data_files.clone(),
        }
    }

    /// A second run that goes on from here. Given the same inputs, it does exactly what this one does.
    pub fn fork(&self) -> Run {
        self.checkpoint().into_run()
    }

    /// Puts the run back to a checkpoint, and keeps its sink, its subscribers and its canceller.
    pub fn restore(&mut self, checkpoint: &Checkpoint) {
        let Run { machine, program, listener } = checkpoint.fork();
        self.machine = machine;
        self.program = program;
        self.listener.history = listener.history;
        self.listener.ancestry = listener.ancestry;
        self.listener.settings = listener.settings;
        self.listener.data_files = listener.data_files;
        self.listener.canceller.reset();
    }

    /// Goes back to the end of the instant at a time, and gives the number of later inputs, which are dropped.
    ///
    /// It needs [`Settings::journal`](crate::Settings::journal). The run is repeated silently from an earlier
    /// checkpoint, so the host's own functions and types are called again.
    pub fn rewind_to(&mut self, seconds: f64) -> Result<usize, Error> {
        self.begin();
        let clock = &self.machine.world().clock;
        if seconds.is_nan() || clock.steps_in(-seconds) > 0 || clock.steps_in(seconds) > clock.count() {
            let [time, now] = [seconds, clock.time()].map(|time| Value::Quantity(time, Dimension::TIME));
            return Err(Error::plain(format!("cannot rewind to {time}: the run has gone from 0 s to {now}")));
        }
        let step = clock.steps_in(seconds);
        let entries = self.listener.history.iter().flat_map(|history| &history.entries);
        let dropped = entries.filter(|entry| entry.step > step).count();
        self.go_back_to(step).map(|()| dropped)
    }

    pub(crate) fn go_back_to(&mut self, step: u64) -> Result<(), Error> {
        let mark = self.history()?.end_of(step);
        self.go_back_to_mark(mark)
    }

    pub(crate) fn mark(&mut self) -> Result<Mark, Error> {
        let step = self.machine.world().clock.count();
        Ok(self.history()?.end_of(step))
    }

    fn history(&mut self) -> Result<&mut History, Error> {
        self.listener.history.as_mut().ok_or_else(|| Error::plain("only a run with a journal can be rewound"))
    }

    pub(crate) fn go_back_to_mark(&mut self, mark: Mark) -> Result<(), Error> {
        let (machine, entries) = self.history()?.cut_after(mark);
        // A resumed run has another duration than its first checkpoints, and may have become interactive since.
        let (duration, is_interactive) = (self.machine.duration(), self.machine.is_interactive());
        self.machine = machine;
        self.machine.replace_duration(if is_interactive { None } else { duration });
        self.listener.audience = Audience::Nobody;
        let replayed = self.replay(&entries, mark.step);
        if is_interactive {
            self.set_interactive(true);
            self.machine.replace_duration(duration);
        }
        self.listener.audience = Audience::Everyone;
        self.listener.ancestry = self.listener.ancestry.branch(self.machine.world().numbered());
        self.listener.canceller.reset();
        replayed
    }

    /// Gives the run these inputs, each at its instant, and goes on to a count.
    pub(crate) fn replay(&mut self, entries: &[Arc<Entry>], until: u64) -> Result<(), Error> {
        self.listener.is_replaying = true;
        self.machine.begin(&mut self.listener);
        let replayed = self.apply_all(entries);
        if replayed.is_ok() {
            self.machine.catch_up(until, &mut self.listener);
        }
        self.listener.is_replaying = false;
        replayed
    }

    /// Gives the run each input at its instant, unless the host cancels.
    fn apply_all(&mut self, entries: &[Arc<Entry>]) -> Result<(), Error> {
        let mut objects = Map::default();
        for entry in entries {
            self.machine.catch_up(entry.step, &mut self.listener);
            if self.machine.ending() == Some(Ending::Interrupted) {
                break;
            }
            if entry.is_after_end {
                self.machine.freeze();
            }
            let applied = self.apply(&entry.input, &mut objects);
            self.machine.thaw();
            applied?;
            if let Some(history) = &mut self.listener.history {
                history.entries.push(entry.clone());
            }
        }
        Ok(())
    }

    /// `objects` remembers the handles for the numbers that inputs have used.
    fn apply(&mut self, input: &Input, objects: &mut Map<u64, Handle>) -> Result<(), Error> {
        let machine = &mut self.machine;
        let host = &mut self.listener;
        let mut object = |number: u64| {
            if !objects.contains_key(&number) {
                let all = machine.world().all(TypeId::OBJECT).into_iter().map(Handle::from_bits);
                *objects = all.map(|object| (object.number(), object)).collect();
            }
            objects
                .get(&number)
                .copied()
                .ok_or_else(|| Fault::from(format!("an input is for object {number}, which does not exist")))
        };
        let task = |number| {
            machine
                .task(number)
                .ok_or_else(|| Error::plain(format!("an input is for task {number}, which does not exist")))
        };
        match input {
            Input::Text(text) | Input::Line(text) => {
                let kind = if let Input::Line(_) = input { InputKind::Line } else { InputKind::Separate };
                let program = machine.extend_program(text.source(), &mut Recorded(text), kind);
                _ = machine.submit(program.map_err(Error::refusal)?, host);
            }
            Input::Create { type_name, params } => {
                let params = Stored::params(params, &mut object)?;
                // One that failed the first time is repeated too, since it used up an id.
                let created = machine.create(machine.world().registry().require(type_name)?, params, host);
                objects.extend(created.map(|created| (created.number(), created)));
            }
            Input::Set { object: number, field, value } => {
                let (target, value) = (object(*number)?, value.value(&mut object)?);
                machine.set(target, field, &value, host)?;
            }
            Input::Destroy { object: number } => {
                let target = object(*number)?;
                machine.destroy(target, host);
            }
            Input::FinishAction { task: number, result } => {
                let (task, result) = (task(*number)?, result.value(&mut object)?);
                machine.complete(task, &result, host)?;
            }
            Input::Cancel { task: number } => machine.cancel_task(task(*number)?, host),
            Input::Interactive(is_on) => machine.set_interactive(*is_on),
            Input::Message { channel, bytes } => self.deliver(channel, bytes)?,
            Input::Dis(datagram) => self.deliver("dis", datagram)?,
        }
        Ok(())
    }
}

impl std::fmt::Debug for Checkpoint {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Checkpoint").field("time", &self.machine.world().clock.time()).finish_non_exhaustive()
    }
}
