//! What a host can do to a run between steps. Each of these goes into the journal.

use std::path::Path;

use sdl_interp::{InputKind, Source};

use crate::files::{Recorder, Text};
use crate::history::Input;
use crate::stored::Stored;
use crate::{Data, Error, ErrorKind, Handle, Params, Run, Ticket, Value};

impl Run {
    /// Hands a type's name and a parameter list to the factory. Bare numbers are in SI.
    ///
    /// An error, also one in the object's `init`, leaves nothing behind and does not end the run.
    pub fn create(&mut self, type_name: &str, params: Params) -> Result<Handle, Error> {
        self.begin();
        let ty = self.machine.world().registry().require(type_name)?;
        let params = params.iter().map(|(name, value)| Ok((name, self.admit(value.clone())?)));
        let params: Params = params.collect::<Result<_, Error>>()?;
        self.record(|| Input::Create { type_name: type_name.into(), params: Stored::fields(&params) });
        let created = self.machine.create(ty, params, &mut self.listener);
        let object =
            created.map_err(|error| Error::new(ErrorKind::Refused, [error], &self.machine.program().sources))?;
        self.outcome().map(|_| self.listener.ancestry.stamp(object))
    }

    /// Writes a field. Queries see it at once, and monitors at the next instant. Bare numbers are in SI.
    pub fn set(&mut self, object: Handle, field: &str, value: impl Into<Value>) -> Result<(), Error> {
        self.begin();
        let (object, value) = (self.own(object)?, self.admit(value.into())?);
        self.record(|| Input::Set { object: object.number(), field: field.into(), value: Stored::from(&value) });
        self.machine.set(object, field, &value, &mut self.listener).inspect_err(|_| self.forget_input())?;
        self.outcome().map(drop)
    }

    /// Removes an object, with its plans.
    pub fn destroy(&mut self, object: Handle) -> Result<(), Error> {
        self.begin();
        let object = self.own(object)?;
        self.record(|| Input::Destroy { object: object.number() });
        self.machine.destroy(object, &mut self.listener);
        self.outcome().map(drop)
    }

    /// Ends the action that a task waits in, with its result. The task goes on at once.
    pub fn finish_action(&mut self, ticket: Ticket, result: impl Into<Value>) -> Result<(), Error> {
        self.begin();
        let result = self.admit(result.into())?;
        self.record(|| Input::FinishAction { task: ticket.number(), result: Stored::from(&result) });
        self.machine.complete(ticket, &result, &mut self.listener).inspect_err(|_| self.forget_input())?;
        self.outcome().map(drop)
    }

    /// Ends the task or monitor with this [`number`](crate::Task::number), and all that it started.
    pub fn cancel_task(&mut self, number: u64) -> Result<(), Error> {
        self.begin();
        let task =
            self.machine.task(number).ok_or_else(|| Error::plain(format!("there is no task or monitor {number}")))?;
        self.cancel(task);
        self.outcome().map(drop)
    }

    fn cancel(&mut self, task: Ticket) {
        self.record(|| Input::Cancel { task: task.number() });
        self.machine.cancel_task(task, &mut self.listener);
    }

    /// Runs more text as a task, and gives the value of its last expression: `run.eval::<f64>("bull.aggressiveness")`.
    ///
    /// Ask for `()` to drop the value. [`evaluate`](Self::evaluate) has the rules.
    pub fn eval<T: Data>(&mut self, text: &str) -> Result<T, Error> {
        Ok(self.evaluate("<eval>", text)?.unwrap_or_default().into_data(text)?)
    }

    /// Runs more text as a task, and gives the value of its last expression, if it has one.
    ///
    /// The text sees all earlier names and may shadow them. Time passes for as long as it waits, up to 24 h.
    /// Text that is refused leaves nothing behind. Text that fails keeps its effects, and does not end the run.
    /// `name` stands in diagnostics, and `use` is relative to it.
    pub fn evaluate(&mut self, name: &str, text: &str) -> Result<Option<Value>, Error> {
        self.evaluate_source(Source::new(name, name, text))
    }

    /// The same, for a file. Unlike `use`, it runs the file however often it has run before.
    pub fn evaluate_file(&mut self, path: impl AsRef<Path>) -> Result<Option<Value>, Error> {
        self.evaluate_source(self.program.disk.open(path.as_ref()).map_err(Error::plain)?)
    }

    fn evaluate_source(&mut self, source: Source) -> Result<Option<Value>, Error> {
        self.begin();
        let mut files = Recorder::new(self.program.disk);
        let kind = if self.machine.is_interactive() { InputKind::Line } else { InputKind::Separate };
        let program = self.machine.extend_program(source.clone(), &mut files, kind).map_err(Error::refusal)?;
        let sources = program.sources.clone();
        for warning in &program.warnings {
            self.listener.report(&self.machine.world().view(), warning.clone(), &sources);
        }
        if program.is_query {
            let answer = self.machine.query(program, &mut self.listener);
            return answer
                .map(|answer| self.stamped(answer))
                .map_err(|error| Error::new(ErrorKind::RunTime, [error], &sources));
        }
        self.record(|| match kind {
            InputKind::Separate => Input::Text(Text::new(&source, files)),
            InputKind::Line => Input::Line(Text::new(&source, files)),
        });
        let task = self.machine.submit(program, &mut self.listener).inspect_err(|_| self.forget_input());
        let task = task.map_err(|errors| Error::new(ErrorKind::Refused, errors, &sources))?;

        let has_ended = self.machine.wait_for(task, &mut self.listener);
        let outcome = self.outcome();
        if !has_ended {
            // The task is looked up by its number, since an interruption may have rebuilt the run.
            if let Some(task) = self.machine.task(task.number()) {
                self.cancel(task);
            }
            self.machine.take_error();
            outcome?;
            return Err(Error::plain("the run has ended, so this input cannot wait"));
        }
        let answer = self.machine.take_answer();
        outcome.map(|_| self.stamped(answer))
    }

    fn stamped(&self, answer: Option<Value>) -> Option<Value> {
        answer.map(|value| self.listener.ancestry.stamp_all(value))
    }

    pub(crate) fn admit(&self, value: Value) -> Result<Value, Error> {
        if holds_task(&value) {
            return Err(Error::plain("only a script can pass a task on"));
        }
        Ok(self.listener.ancestry.admit_all(value, self.machine.world())?)
    }

    pub(crate) fn set_interactive(&mut self, is_on: bool) {
        if self.machine.is_interactive() != is_on {
            self.record(|| Input::Interactive(is_on));
            self.machine.set_interactive(is_on);
            self.machine.end_if_due(&mut self.listener);
        }
    }

    /// Takes the newest input out of the journal, because it was refused and has changed nothing.
    fn forget_input(&mut self) {
        if let Some(history) = &mut self.listener.history {
            history.entries.pop();
        }
    }

    /// Adds an input to the journal. This must come before the input takes effect, since that may end the run.
    pub(crate) fn record(&mut self, input: impl FnOnce() -> Input) {
        if let Some(history) = &mut self.listener.history {
            history.add(&self.machine, input());
        }
    }
}

/// A host may not pass a task in, because garbage collection does not see its handle and a journal could not hold it.
fn holds_task(value: &Value) -> bool {
    matches!(value, Value::Task(_)) || value.parts().into_iter().any(holds_task)
}
