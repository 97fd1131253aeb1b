//! The order of things: the stages of an instant, the way to the next, and the end of the run.

use sdl_sim::engine::Outcome;
use sdl_syntax::{Diagnostic, Span};

use super::round::Round;
use super::tree::{Node, State, TaskId};
use super::{Driver, Ended, Ending, Event, Machine};
use crate::bytecode::WatchKind;

/// A run with no duration that gets this far is taken to be waiting for something that will not happen.
pub const LONGEST_OPEN_RUN_SECONDS: f64 = 24.0 * 3600.0;

/// The same, for a tiny step. A day at a step of 5 ms is within it.
const MOST_OPEN_INSTANTS: u64 = 20_000_000;

/// How many of the tasks that are left the error then names.
const WAITERS_SHOWN: usize = 5;

impl Driver<'_> {
    pub(super) fn finish(&mut self, only_steps: Option<u64>) -> Result<(), Ended> {
        let last = self.run.duration.unwrap_or(self.run.world.clock.steps_in(LONGEST_OPEN_RUN_SECONDS));
        if self.run.ending.is_none() {
            self.end_if_due()?;
        }
        while self.run.can_advance() {
            if self.run.duration.is_none() && self.run.tree.busy == 0 {
                return match self.run.open_verdict() {
                    Some(error) => self.abort(error),
                    None => self.end_run(Ending::NothingLeft),
                };
            }
            if self.run.world.clock.count() >= last {
                return self.abort(self.run.still_waiting("24 h"));
            } else if self.run.duration.is_none() && self.run.instants >= MOST_OPEN_INSTANTS {
                return self.abort(self.run.still_waiting(&format!("{MOST_OPEN_INSTANTS} instants")));
            }
            match only_steps {
                Some(steps) => {
                    return self.next_instant(last.min(self.run.world.clock.count().saturating_add(steps.max(1))));
                }
                None => self.next_instant(last)?,
            }
        }
        Ok(())
    }

    /// Takes one step, or jumps over all in which nothing can happen, but not past `limit`. Then runs that instant.
    pub(super) fn next_instant(&mut self, limit: u64) -> Result<(), Ended> {
        let run = &mut *self.run;
        run.instants += 1;
        run.watches.tidy(&run.tree);
        let duration = run.duration.filter(|_| !run.is_interactive);
        let (now, moves) = (run.world.clock.count(), run.world.moves());
        let next = match moves || !run.watches.groups.is_empty() || run.ready.is_holding() {
            true => now + 1,
            false => [run.sleepers.next_due(now), run.alarms.next_due(now), duration]
                .into_iter()
                .flatten()
                .fold(limit, u64::min),
        };
        self.host.hear(Event::Advancing(next), run);
        let is_cancelled = self.host.is_cancelled();
        if is_cancelled && run.is_interactive {
            self.pause(Diagnostic::error(None, "interrupted"));
            return Err(Ended);
        }
        run.digest.iter_mut().for_each(|digest| digest.add(&run.world));
        run.last_whole_instant = Some(now);
        if is_cancelled {
            run.ending = Some(Ending::Interrupted);
            return Err(Ended);
        }
        let stepped = if moves { Some(self.step()?) } else { None };
        self.move_clock(next, stepped)?;
        self.instant()
    }

    fn move_clock(&mut self, count: u64, stepped: Option<Outcome>) -> Result<(), Ended> {
        let run = &mut *self.run;
        run.world.clock.move_to(count);
        run.meter.start_instant();
        run.polls = 0;
        run.ready.wake(&mut run.sleepers, count);
        let mut due = Vec::new();
        run.alarms.take_due(count, &mut due);
        run.ringing.extend(due.into_iter().map(TaskId));
        let Some(Outcome { requests, writes, .. }) = stepped else { return Ok(()) };
        self.conclude_step(writes)?;
        self.run.is_carrying_out = true;
        self.serve_between_tasks()?;
        for request in requests {
            self.carry_out(request).or_else(|trouble| self.report(trouble))?;
            self.serve_between_tasks()?;
        }
        self.run.is_carrying_out = false;
        Ok(())
    }

    pub(super) fn instant(&mut self) -> Result<(), Ended> {
        self.test(Round::Opening)?;
        self.settle()
    }

    /// Stages 2 to 4.
    pub(super) fn settle(&mut self) -> Result<(), Ended> {
        self.run_ready()?;
        while !self.run.ringing.is_empty() || !self.run.watches.fresh.is_empty() {
            self.test(Round::Newcomers)?;
            self.run_ready()?;
        }
        self.run.queue_sleepers();
        self.test(Round::Closing)?;
        self.run.ready.hold();
        self.sweep_if_due(None).or_else(|fault| self.report(fault.into()))?;
        self.end_if_due()
    }

    pub(super) fn end_if_due(&mut self) -> Result<(), Ended> {
        if self.run.is_interactive {
            Ok(())
        } else if self.run.is_stopping {
            self.end_run(Ending::Stopped)
        } else if self.run.duration.is_some_and(|last| self.run.world.clock.count() >= last) {
            self.end_run(Ending::Duration)
        } else {
            Ok(())
        }
    }

    fn end_run(&mut self, ending: Ending) -> Result<(), Ended> {
        self.test(Round::Last)?;
        self.warn_of_rounding();
        self.run.ending = Some(ending);
        Err(Ended)
    }

    fn abort(&mut self, error: Diagnostic) -> Result<(), Ended> {
        self.pause(error);
        (self.run.errors, self.run.ending) = (self.run.errors + 1, Some(Ending::Error));
        Err(Ended)
    }
}

impl Machine {
    /// To end here would pass or fail an expectation that the next step could overturn.
    fn open_verdict(&mut self) -> Option<Diagnostic> {
        self.watches.tidy(&self.tree);
        let is_verdict = |kind: &WatchKind| matches!(kind, WatchKind::Always | WatchKind::Eventually { .. });
        let open = self.watches.groups.values().filter(|group| is_verdict(&group.watch.kind) && self.world.moves());
        let span = self.program.code.span(open.min_by_key(|group| group.owners[0])?.address);
        let error =
            Diagnostic::error(span, "no task is left, but objects still move and this expectation is still open");
        Some(error.hint("say when the run ends: `scenario(duration = 10 s);`, `--until 10s`, or `stop;`"))
    }

    fn still_waiting(&self, limit: &str) -> Diagnostic {
        let mut waiting: Vec<_> = self.tree.living().filter(|node| node.is_busy()).collect();
        waiting.sort_by_key(|node| node.id);
        let mut spans = waiting.iter().filter_map(|node| self.place_of(node));
        let message = format!(
            "the run has no `duration`, and has reached the limit of {limit} with {} still waiting",
            match waiting.len() {
                1 => "a task or monitor".to_owned(),
                count => format!("{count} tasks and monitors"),
            }
        );
        let error = Diagnostic::error(spans.next(), message).label("this is still waiting");
        let error = spans.take(WAITERS_SHOWN - 1).fold(error, |error, span| error.trace(span, "so is this"));
        error.hint("give the run a `duration`, or end it with `stop;`")
    }

    /// Where a task waits, or where a monitor was started.
    pub(super) fn place_of(&self, node: &Node) -> Option<Span> {
        match &node.state {
            State::Monitor(monitor) => self.program.code.span(monitor.address),
            _ => self.tree.fiber(node.id).and_then(|fiber| fiber.cursor.span(&self.program.code, &fiber.words)),
        }
    }
}
