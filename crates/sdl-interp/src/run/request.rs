//! The requests that steps and native code queue, because only the driver may carry them out, at a safe point.

use sdl_sim::Handle;
use sdl_sim::engine::{Request, RequestKind};
use sdl_syntax::{Diagnostic, Severity, Span};

use super::run_time_error::RunTimeError;
use super::tree::TaskId;
use super::{Driver, Ended, Event};
use crate::vm::ALLOCATION_COST;
use crate::vm::stack::{Fiber, StackPosition};

impl Driver<'_> {
    /// Carries out what native code has just asked for. A constructor that this runs gets the stack from `free` up.
    #[inline]
    pub(super) fn handle_requests_above(&mut self, free: StackPosition) -> Result<(), RunTimeError> {
        // A nested call leaves its requests to the outer loop, so that a long chain of them needs no deep stack.
        if self.machine.world.requests.is_empty() || self.is_handling_requests {
            return Ok(());
        }
        let outer_free = std::mem::replace(&mut self.free_stack, free);
        self.is_handling_requests = true;
        let result = self.drain_requests();
        self.is_handling_requests = false;
        self.free_stack = outer_free;
        result
    }

    fn drain_requests(&mut self) -> Result<(), RunTimeError> {
        while let Some(request) = self.machine.world.requests.pop_front() {
            self.handle_request(request)?;
        }
        Ok(())
    }

    #[inline]
    pub(super) fn handle_requests_between_tasks(&mut self) -> Result<(), Ended> {
        while let Err(error) = self.handle_requests_above(StackPosition::BOTTOM) {
            self.report(error)?;
        }
        Ok(())
    }

    pub(super) fn handle_request(&mut self, request: Request) -> Result<(), RunTimeError> {
        let requester = request.by;
        let span = request.origin.and_then(|address| self.code.span(address));
        match self.carry_out(request, span) {
            Err(error) if requester != Handle::NONE => {
                Err(error.caused_at(span).within(format_args!("for {}", self.machine.world.name(requester))))
            }
            result => result,
        }
    }

    fn carry_out(
        &mut self,
        Request { by, is_from_init, kind, .. }: Request,
        span: Option<Span>,
    ) -> Result<(), RunTimeError> {
        match kind {
            RequestKind::Create(ty, params, random) => {
                self.charge(4 * ALLOCATION_COST)?;
                let object = self.create(ty, params, random, span)?;
                if is_from_init {
                    self.machine.creations.makers.insert(object, by);
                }
            }
            RequestKind::Destroy(object) => self.destroy(object),
            RequestKind::EndPlans => self.machine.end_plans(by),
            RequestKind::Print(line) => self.notify(Event::Print(&line, span)),
            RequestKind::Log(table, row) => self.notify(Event::Log(&table, &row)),
            RequestKind::Finish(ticket, result) => self.machine.finish_action(TaskId(ticket.bits()), Some(&result))?,
            RequestKind::Fail(ticket, fault) => self.machine.fail_action(TaskId(ticket.bits()), fault)?,
            RequestKind::TimeOut(ticket, seconds) => self.machine.set_time_out(TaskId(ticket.bits()), seconds),
            RequestKind::Warn(fault) => {
                let fault = if by == Handle::NONE { fault } else { self.machine.world.concerning(by, &fault) };
                self.send_diagnostic(Diagnostic { severity: Severity::Warning, ..RunTimeError::from(fault).into() });
            }
            RequestKind::Announce(kind, objects) => {
                self.machine.results.count_event(kind, &objects, &self.machine.world);
                self.host.on_event(Event::Happened(kind, &objects), self.machine);
            }
            RequestKind::Send { receiver, call, words, data, random } => {
                self.machine.start_plan(receiver, random, Fiber::new(call, words, data))?;
            }
        }
        Ok(())
    }
}
