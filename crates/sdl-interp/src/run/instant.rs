//! The order in which things happen: the stages of an instant, the move to the next, and the end of the run.

use sdl_syntax::Diagnostic;

use super::round::Round;
use super::tree::TaskId;
use super::{Driver, Ended, Ending, Event, Machine};
use crate::bytecode::WatchKind;

/// A run with no duration that gets this far is taken to be waiting for something that will not happen.
pub const LONGEST_OPEN_RUN_SECONDS: f64 = 24.0 * 3600.0;

/// The same limit in instants, for a run with a tiny step. A day at a step of 5 ms is within it.
const MOST_OPEN_INSTANTS: u64 = 20_000_000;

/// How many of the waiting tasks the error for either limit points to.
const WAITERS_SHOWN: usize = 5;

impl Driver<'_> {
    /// Goes on to the end of the run. With `most_steps`, it goes only to the next instant, and by no more than that.
    pub(super) fn finish(&mut self, most_steps: Option<u64>) -> Result<(), Ended> {
        let longest_open_run = self.machine.world.clock.steps_in(LONGEST_OPEN_RUN_SECONDS);
        let last = self.machine.progress.duration.unwrap_or(longest_open_run);
        if self.machine.progress.ending.is_none() {
            self.end_if_due()?;
        }
        while self.machine.progress.can_advance() {
            let is_open = self.machine.progress.duration.is_none();
            let now = self.machine.world.clock.count();
            if is_open && self.machine.tasks.tree.busy == 0 {
                return match self.machine.open_verdict_error() {
                    Some(error) => self.abort(error),
                    None => self.end_run(Ending::NothingLeft),
                };
            }
            if now >= last {
                return self.abort(self.machine.still_waiting_error("24 h"));
            }
            if is_open && self.machine.progress.instants >= MOST_OPEN_INSTANTS {
                return self.abort(self.machine.still_waiting_error(&format!("{MOST_OPEN_INSTANTS} instants")));
            }
            if let Some(steps) = most_steps {
                return self.next_instant(last.min(now.saturating_add(steps.max(1))));
            }
            self.next_instant(last)?;
        }
        Ok(())
    }

    /// Takes one step, or jumps over all in which nothing can happen, but not past `limit`. Then runs that instant.
    pub(super) fn next_instant(&mut self, limit: u64) -> Result<(), Ended> {
        let machine = &mut *self.machine;
        machine.progress.instants += 1;
        machine.monitors.watches.remove_stale_rows(&machine.tasks.tree);
        let objects_move = machine.world.moves();
        let mut next = machine.next_eventful_count(objects_move, limit);
        let has_watches = !objects_move && !machine.monitors.watches.groups.is_empty();
        if has_watches {
            next = self.next_count_to_test(next);
        }
        let machine = &mut *self.machine;
        self.host.on_event(Event::Advancing(next), machine);
        let is_cancelled = self.host.is_cancelled();
        if is_cancelled && machine.progress.is_interactive {
            self.pause(Diagnostic::error(None, "interrupted"));
            return Err(Ended);
        }
        if let Some(digest) = &mut machine.digest {
            digest.add(&machine.world);
        }
        machine.progress.last_whole_instant = Some(machine.world.clock.count());
        if is_cancelled {
            machine.progress.ending = Some(Ending::Interrupted);
            return Err(Ended);
        }
        if objects_move {
            let outcome = self.step()?;
            self.machine.move_clock(next);
            self.conclude_step(outcome)?;
        } else {
            if has_watches {
                self.hold_records_until(next);
            }
            self.machine.move_clock(next);
        }
        self.instant()
    }

    pub(super) fn instant(&mut self) -> Result<(), Ended> {
        let has_found_something = self.test_round(Round::Opening)?;
        let tasks = &self.machine.tasks;
        let is_still = !has_found_something && tasks.ready.is_empty() && tasks.actions.timed_out.is_empty();
        if is_still { self.close_instant(Round::ClosingUnchanged) } else { self.settle() }
    }

    /// Runs the rest of an instant: the ready tasks, the first tests of new monitors, and the closing tests.
    pub(super) fn settle(&mut self) -> Result<(), Ended> {
        self.run_ready()?;
        loop {
            if !self.machine.monitors.due.is_empty() || !self.machine.monitors.watches.untested.is_empty() {
                self.test_round(Round::NewMonitors)?;
            } else if self.machine.time_out_next() {
                // A time-out comes last, so that what is waited for is in time if it comes in the same instant.
                self.handle_requests_between_tasks()?;
            } else {
                break;
            }
            self.run_ready()?;
        }
        self.close_instant(Round::Closing)
    }

    fn close_instant(&mut self, round: Round) -> Result<(), Ended> {
        self.machine.queue_sleepers();
        self.test_round(round)?;
        self.machine.tasks.ready.hold();
        if let Err(fault) = self.collect_garbage_if_due(None) {
            self.report(fault.into())?;
        }
        self.end_if_due()
    }

    pub(super) fn end_if_due(&mut self) -> Result<(), Ended> {
        if self.machine.progress.is_interactive {
            Ok(())
        } else if self.machine.progress.is_stopping {
            self.end_run(Ending::Stopped)
        } else if self.machine.progress.duration.is_some_and(|last| self.machine.world.clock.count() >= last) {
            self.end_run(Ending::Duration)
        } else {
            Ok(())
        }
    }

    fn end_run(&mut self, ending: Ending) -> Result<(), Ended> {
        self.test_round(Round::Last)?;
        self.warn_of_rounding();
        self.machine.progress.ending = Some(ending);
        Err(Ended)
    }

    fn abort(&mut self, error: Diagnostic) -> Result<(), Ended> {
        self.pause(error);
        self.machine.results.errors += 1;
        self.machine.progress.ending = Some(Ending::Error);
        Err(Ended)
    }
}

impl Machine {
    /// The count of the next instant in which a step, a task or a timer is due, or `limit` if that comes first.
    fn next_eventful_count(&mut self, objects_move: bool, limit: u64) -> u64 {
        let now = self.world.clock.count();
        if objects_move || self.tasks.ready.is_holding() {
            return now + 1;
        }
        let next_wake = self.tasks.sleepers.next_due(now).unwrap_or(limit);
        let next_timer = self.monitors.timers.next_due(now).unwrap_or(limit);
        let end = self.progress.last_instant().unwrap_or(limit);
        let next_time_out = self.tasks.actions.time_outs.next_due(now).unwrap_or(limit);
        limit.min(next_wake).min(next_timer).min(next_time_out).min(end)
    }

    fn move_clock(&mut self, count: u64) {
        self.world.clock.move_to(count);
        self.budget.reset();
        self.progress.budget_checks = 0;
        self.tasks.ready.wake(&mut self.tasks.sleepers, count);
        let actions = &mut self.tasks.actions;
        if actions.time_outs.queued() > 0 {
            actions.time_outs.take_due(count, &mut actions.timed_out);
            actions.timed_out.reverse();
        }
        let mut due = Vec::new();
        self.monitors.timers.take_due(count, &mut due);
        self.monitors.due.extend(due.into_iter().map(TaskId));
    }

    /// The error for a run that cannot end by itself, because the next step could overturn an open expectation.
    fn open_verdict_error(&mut self) -> Option<Diagnostic> {
        self.monitors.watches.remove_stale_rows(&self.tasks.tree);
        if !self.world.moves() {
            return None;
        }
        let is_verdict = |kind: &WatchKind| matches!(kind, WatchKind::Always | WatchKind::Eventually { .. });
        let open = self.monitors.watches.groups.values().filter(|group| is_verdict(&group.watch.kind));
        let oldest = open.min_by_key(|group| group.owners[0])?;
        let message = "no task is left, but objects still move and this expectation is still open";
        let error = Diagnostic::error(self.program.code.span(oldest.address), message);
        Some(error.hint("say when the run ends: `scenario(duration = 10 s);`, `--until 10s`, or `stop;`"))
    }

    fn still_waiting_error(&self, limit: &str) -> Diagnostic {
        let mut waiting: Vec<_> = self.tasks.tree.living().filter(|node| node.is_busy()).collect();
        waiting.sort_by_key(|node| node.id);
        let who = match waiting.len() {
            1 => "a task or monitor".to_owned(),
            count => format!("{count} tasks and monitors"),
        };
        let message =
            format!("the run has no `duration`, and has reached the limit of {limit} with {who} still waiting");
        let mut places =
            waiting.iter().filter_map(|node| self.tasks.tree.place_of(node.id, &self.program.code)).take(WAITERS_SHOWN);
        let mut error = Diagnostic::error(places.next(), message).label("this is still waiting");
        for place in places {
            error = error.trace(place, "so is this");
        }
        error.hint("give the run a `duration`, or end it with `stop;`")
    }
}
