//! Run-time errors and failed expectations: giving them their place, their calls and their time.

use std::fmt::Display;

use sdl_sim::engine::Datum;
use sdl_sim::{Dimension, Fault, Value};
use sdl_syntax::{Diagnostic, Severity, Span};

use super::{Driver, Ended, Ending, Event};
use crate::bytecode::Code;
use crate::vm::stack::Cursor;

/// A diagnostic on its way up, small enough to return cheaply.
pub struct Trouble(pub Box<Diagnostic>);

/// How many places of a call trace are shown.
const CALLS_SHOWN: usize = 8;

impl From<Fault> for Trouble {
    #[cold]
    fn from(fault: Fault) -> Self {
        Self(Box::new(fault.hints().iter().fold(Diagnostic::error(None, fault.message()), Diagnostic::hint)))
    }
}

impl Trouble {
    /// `explanation` holds the script's message and the values, either of which may be empty, and the condition's text.
    pub fn failure(otherwise: &str, explanation: &Datum) -> Self {
        let [message, values, condition] =
            [0, 1, 2].map(|index| explanation.item(index).unwrap_or_default().text().to_owned());
        let message = if message.is_empty() { format!("{otherwise}: {condition}") } else { message };
        let failure = Diagnostic::new(Severity::Failure, None, message);
        Self(Box::new(failure.label(if values.is_empty() { "this is false" } else { &values })))
    }

    /// Adds the frames on the stack. The innermost is the place, unless there is one already.
    #[cold]
    pub fn at(mut self, code: &Code, cursor: Cursor, words: &[u64]) -> Self {
        // Each place with the address that it called and how often, so that a recursion takes one line.
        let (mut calls, mut callee): (Vec<(Span, u32, usize)>, _) = (Vec::new(), None);
        for (address, span) in cursor.addresses(words).filter_map(|address| Some((address, code.span(address)?))) {
            match (callee.replace(address), calls.iter().position(|call| call.0 == span)) {
                (None, _) => self = self.asked_at(Some(span)),
                (Some(_), Some(seen)) => calls[seen].2 += 1,
                (Some(callee), None) if calls.len() < CALLS_SHOWN => calls.push((span, callee, 1)),
                _ => {}
            }
        }
        // The budget may run out at an op with no place of its own, such as the test of a `wait until`.
        if callee.is_none() && self.0.span.is_none() {
            self.0.span = cursor.addresses(words).next().and_then(|address| code.span_near(address));
        }
        self.0.trace.extend(calls.into_iter().map(|(span, callee, times)| {
            let name = code.function_at(callee).map_or("this", |entry| &entry.name);
            (
                span,
                if times > 1 {
                    format!("{name} is called here, {times} times")
                } else {
                    format!("{name} is called here")
                },
            )
        }));
        self
    }

    /// Adds the place that led to it, for what happens away from its code.
    pub fn asked_at(mut self, span: Option<Span>) -> Self {
        match (self.0.span, span) {
            (None, _) => self.0.span = span,
            (Some(inner), Some(span))
                if span.file != inner.file || inner.start < span.start || span.end < inner.end =>
            {
                self.0.trace.push((span, "this led to it".into()));
            }
            _ => {}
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
    pub(super) fn report(&mut self, trouble: Trouble) -> Result<(), Ended> {
        if self.run.ending == Some(Ending::Interrupted) {
            return Err(Ended);
        }
        self.run.errors += 1;
        let error = self.announce(*trouble.0);
        let can_go_on = (self.run.goes_on_after_errors || self.run.is_interactive) && self.run.meter.recover();
        if !can_go_on || !self.run.goes_on_after_errors || std::mem::take(&mut self.is_interrupted) {
            self.run.error.get_or_insert(error);
        }
        match (can_go_on, self.run.is_interactive) {
            (true, _) => return Ok(()),
            (false, true) => self.run.clear_the_instant(),
            (false, false) => self.run.ending = Some(Ending::Error),
        }
        if self.run.is_interactive { Ok(()) } else { Err(Ended) }
    }

    /// Reports the error of an input.
    pub(super) fn report_to_the_host(&mut self, trouble: Trouble) -> Result<(), Ended> {
        if self.run.ending == Some(Ending::Interrupted) {
            return Err(Ended);
        }
        self.is_interrupted = false;
        self.run.meter.start_instant();
        self.pause(*trouble.0);
        Ok(())
    }

    /// Reports an error after which time stands still until the host has taken it.
    pub(super) fn pause(&mut self, error: Diagnostic) {
        let error = self.announce(error);
        self.run.error.get_or_insert(error);
    }

    pub(super) fn fail_expectation(&mut self, failure: Trouble) {
        self.run.expectations_failed += 1;
        self.announce(*failure.0);
    }

    /// Gives the diagnostic its time, and tells the host.
    pub(super) fn announce(&mut self, mut diagnostic: Diagnostic) -> Diagnostic {
        let time = Value::Quantity(self.run.world.clock.time(), Dimension::TIME);
        diagnostic.message = format!("at {time}, {}", diagnostic.message);
        self.run.meter.fuel -= 64 * crate::vm::SLOW;
        self.host.hear(Event::Report(&diagnostic), self.run);
        diagnostic
    }
}
