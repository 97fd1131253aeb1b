//! Run-time errors and failed expectations: giving them their place, their calls and their time.

use std::fmt::Display;

use sdl_sim::engine::Datum;
use sdl_sim::{Dimension, Fault, Value};
use sdl_syntax::{Diagnostic, Severity, Span};

use super::{Driver, Ended, Ending, Event};
use crate::bytecode::Code;
use crate::vm::stack::Cursor;

/// A diagnostic that is being returned to the driver. It is boxed, so that a `Result` with it stays small.
pub struct RunTimeError(Box<Diagnostic>);

/// One line of a call trace. A recursion takes only one, with a count.
struct Caller {
    place: Span,
    callee_address: u32,
    times: usize,
}

/// How many places of a call trace are shown.
const CALLS_SHOWN: usize = 8;

impl From<Fault> for RunTimeError {
    #[cold]
    fn from(fault: Fault) -> Self {
        Self(Box::new(Diagnostic { hints: fault.hints().to_vec(), ..Diagnostic::error(None, fault.message()) }))
    }
}

impl From<RunTimeError> for Diagnostic {
    fn from(error: RunTimeError) -> Self {
        *error.0
    }
}

impl RunTimeError {
    /// A failed expectation. `explanation` is a list of three strings: the script's message, the values, and the
    /// condition's text. The first two may be empty.
    pub fn failure(otherwise: &str, explanation: &Datum) -> Self {
        let [message, values, condition] =
            [0, 1, 2].map(|index| explanation.item(index).unwrap_or_default().text().to_owned());
        let message = if message.is_empty() { format!("{otherwise}: {condition}") } else { message };
        let failure = Diagnostic::new(Severity::Failure, None, message);
        Self(Box::new(failure.label(if values.is_empty() { "this is false" } else { &values })))
    }

    /// Adds the calls on the stack. The innermost frame gives the error its place, unless it has one already.
    #[cold]
    pub fn with_call_trace(mut self, code: &Code, cursor: Cursor, words: &[u64]) -> Self {
        let mut frames = cursor.addresses(words).filter_map(|address| Some((address, code.span(address)?)));
        let Some((mut callee_address, innermost)) = frames.next() else {
            // The budget may run out at an op with no place of its own, such as the test of a `wait until`.
            let nearest = cursor.addresses(words).next().and_then(|address| code.span_near(address));
            self.0.span = self.0.span.or(nearest);
            return self;
        };
        self = self.caused_at(Some(innermost));
        let mut callers: Vec<Caller> = Vec::new();
        for (address, place) in frames {
            if let Some(caller) = callers.iter_mut().find(|caller| caller.place == place) {
                caller.times += 1;
            } else if callers.len() < CALLS_SHOWN {
                callers.push(Caller { place, callee_address, times: 1 });
            }
            callee_address = address;
        }
        for Caller { place, callee_address, times } in callers {
            let name = code.function_at(callee_address).map_or("this", |entry| &entry.name);
            let how_often = if times > 1 { format!(", {times} times") } else { String::new() };
            self.0.trace.push((place, format!("{name} is called here{how_often}")));
        }
        self
    }

    /// Gives the error this place. If it has another already, the new one is added as what led to it.
    pub fn caused_at(mut self, cause: Option<Span>) -> Self {
        let Some(cause) = cause else { return self };
        let own = *self.0.span.get_or_insert(cause);
        let is_inside_cause = own.file == cause.file && cause.start <= own.start && own.end <= cause.end;
        if !is_inside_cause {
            self.0.trace.push((cause, "this led to it".into()));
        }
        self
    }

    pub fn within(mut self, subject: impl Display) -> Self {
        self.0.message = format!("{subject}: {}", self.0.message);
        self
    }
}

impl Driver<'_> {
    /// Reports a run-time error, which ends the run unless the scenario says to go on.
    pub(super) fn report(&mut self, error: RunTimeError) -> Result<(), Ended> {
        if self.machine.progress.ending == Some(Ending::Interrupted) {
            return Err(Ended);
        }
        // Nothing ends an interactive run, so there a `require` that is not met is an error like any other.
        if std::mem::take(&mut self.is_discarding) && !self.machine.progress.is_interactive {
            return self.discard(error);
        }
        self.machine.results.errors += 1;
        let error = self.send_diagnostic(error.into());
        let progress = &mut self.machine.progress;
        let can_go_on = (progress.goes_on_after_errors || progress.is_interactive) && self.machine.budget.recover();
        let must_pause = !can_go_on || !progress.goes_on_after_errors || std::mem::take(&mut self.is_interrupted);
        if must_pause {
            progress.error.get_or_insert(error);
        }
        if can_go_on {
            Ok(())
        } else if progress.is_interactive {
            self.machine.clear_the_instant();
            Ok(())
        } else {
            progress.ending = Some(Ending::Error);
            Err(Ended)
        }
    }

    /// Ends the run in the middle of its instant. The expectations that are still open are not judged.
    fn discard(&mut self, reason: RunTimeError) -> Result<(), Ended> {
        if self.machine.progress.ending.is_none() {
            self.machine.results.unmet_requirement = Some(reason.into());
            self.machine.progress.ending = Some(Ending::Discarded);
        }
        Err(Ended)
    }

    /// Reports the error of text that the host has given. It pauses the run, and does not count against it.
    pub(super) fn report_to_the_host(&mut self, error: RunTimeError) -> Result<(), Ended> {
        if self.machine.progress.ending == Some(Ending::Interrupted) {
            return Err(Ended);
        }
        self.is_interrupted = false;
        self.is_discarding = false;
        self.machine.budget.reset();
        self.pause(error.into());
        Ok(())
    }

    /// Reports an error after which time stands still until the host has taken it.
    pub(super) fn pause(&mut self, error: Diagnostic) {
        let error = self.send_diagnostic(error);
        self.machine.progress.error.get_or_insert(error);
    }

    pub(super) fn fail_expectation(&mut self, failure: RunTimeError) {
        self.machine.results.expectations_failed += 1;
        self.send_diagnostic(failure.into());
    }

    /// Gives the diagnostic its time, and tells the host.
    pub(super) fn send_diagnostic(&mut self, mut diagnostic: Diagnostic) -> Diagnostic {
        let time = Value::Quantity(self.machine.world.clock.time(), Dimension::TIME);
        diagnostic.message = format!("at {time}, {}", diagnostic.message);
        self.machine.budget.allowance -= 64 * crate::vm::ALLOCATION_COST;
        self.host.on_event(Event::Report(&diagnostic), self.machine);
        diagnostic
    }
}
