//! What a host does to a run between steps. Each input reopens the present instant: its tasks run, and its monitors
//! get their first test.

use sdl_sim::engine::TypeId;
use sdl_sim::{Context, Fault, Handle, Params, Random, Ticket, Value};
use sdl_syntax::{Diagnostic, Severity, Span};

use super::instant::LONGEST_OPEN_RUN_SECONDS;
use super::tree::{Role, State, TaskId};
use super::trouble::Trouble;
use super::{Driver, Ended, Host, Machine, TopLevel};
use crate::vm::stack::Fiber;
use crate::{InputKind, Program};

impl Machine {
    /// Whether a `scenario` could still apply to the whole run.
    pub fn is_untouched(&self) -> bool {
        self.program.is_blank && self.world.clock.count() == 0 && self.world.numbered() == 0 && self.ending.is_none()
    }

    /// Evaluates a program whose newest text only reads. Nothing of it stays, so a host may ask at every step.
    pub fn query(&mut self, program: Program, host: &mut dyn Host) -> Result<Option<Value>, Diagnostic> {
        if let Some(error) = program.moments.errors(&self.world.clock, |_| None).pop() {
            return Err(self.drive(host, |driver| driver.announce(error)));
        }
        let (main, meter) = (program.main, self.meter.clone());
        let own = std::mem::replace(&mut self.program, program);
        // It has no loops, so it needs no budget.
        self.meter.fuel = i64::MAX;
        let result = self.drive(host, |driver| driver.evaluate(main).map_err(|trouble| driver.announce(*trouble.0)));
        (self.program, self.meter) = (own, meter);
        result.map(|_| self.answer.take())
    }

    /// Takes over a program with more text, and runs that as a task until it waits or ends.
    pub fn submit(&mut self, program: Program, host: &mut dyn Host) -> Result<Ticket, Vec<Diagnostic>> {
        let errors = program.moments.errors(&self.world.clock, |_| None);
        if !program.has_settings && !errors.is_empty() {
            return Err(errors);
        }
        let mut run = program.has_settings.then(|| self.clone());
        let target = run.as_mut().unwrap_or(self);
        target.world.extend(program.registry.clone());
        target.program = program;
        target.add_globals();
        // On a copy, so that settings which are refused leave nothing behind.
        let top_level_random = match run {
            Some(mut run) => {
                run.settle_inputs(&[], host)?;
                *self = run;
                Some(Random::new(self.world.seed))
            }
            None if self.program.input_kind == InputKind::Line => self.top_level.random.take(),
            None => None,
        };
        let is_top_level = top_level_random.is_some();
        let random = top_level_random.unwrap_or_else(|| self.outside.start());
        let fiber = Fiber::new(self.program.code.address(self.program.main), [], Vec::new());
        let task =
            self.tree.add(None, State::Task, true, random, fiber).map_err(|fault| vec![*Trouble::from(fault).0])?;
        self.tree.get_mut(task).into_iter().for_each(|node| node.role = Role::Input);
        if is_top_level {
            self.top_level = TopLevel { task, random: None };
        }
        self.answer = None;
        self.reopen(host, |driver| driver.run_task(task));
        Ok(Ticket(task.0))
    }

    /// Lets time pass until an input has ended, and says whether it has.
    pub fn wait_for(&mut self, input: Ticket, host: &mut dyn Host) -> bool {
        let (task, clock) = (TaskId(input.0), &self.world.clock);
        let last = clock.count().saturating_add(clock.steps_in(LONGEST_OPEN_RUN_SECONDS));
        _ = self.drive(host, |driver| {
            while driver.run.tree.exists(task) && driver.run.can_advance() {
                if driver.run.world.clock.count() >= last {
                    let place = driver.run.tree.get(task).and_then(|node| driver.run.place_of(node));
                    let error = Diagnostic::error(place, "this input is given up, because it has waited for 24 h");
                    driver.pause(
                        error.hint("put a longer wait in `spawn { … }`, and advance the run by as much as is needed"),
                    );
                    break;
                }
                driver.next_instant(last)?;
            }
            Ok::<_, Ended>(())
        });
        !self.tree.exists(task)
    }

    /// An error is the host's own, and does not end the run.
    pub fn create(&mut self, ty: TypeId, params: Params, host: &mut dyn Host) -> Result<Handle, Diagnostic> {
        let (random, mut created) = (self.outside.start(), Ok(Handle::NONE));
        self.reopen(host, |driver| {
            created = driver.create(ty, params, random, None).map_err(|trouble| *trouble.0);
            Ok(())
        });
        created
    }

    pub fn set(&mut self, object: Handle, field: &str, value: &Value, host: &mut dyn Host) -> Result<(), Fault> {
        self.world.set(object, field, value)?;
        if !self.world.requests.is_empty() {
            self.reopen(host, |_| Ok(()));
        }
        Ok(())
    }

    /// Lets native code act on what has come from outside. What fails of that is a warning, and ends no run.
    pub fn intervene(&mut self, host: &mut dyn Host, act: impl FnOnce(&mut Context) -> Result<(), Fault>) {
        let acted = act(&mut Context::new(&mut self.world, None, Ticket(0), &mut self.outside));
        if acted.is_ok() && self.world.requests.is_empty() {
            return;
        }
        self.reopen(host, |driver| {
            if let Err(Trouble(error)) = acted.map_err(Trouble::from).and_then(|()| driver.serve_above(0, 0)) {
                driver.announce(Diagnostic { severity: Severity::Warning, ..*error });
            }
            Ok(())
        });
    }

    pub fn destroy(&mut self, object: Handle, host: &mut dyn Host) {
        self.reopen(host, |driver| {
            driver.destroy(object);
            Ok(())
        });
    }

    /// Ends the action that a task waits in.
    pub fn complete(&mut self, task: Ticket, result: &Value, host: &mut dyn Host) -> Result<(), Fault> {
        if !self.actions.is_waiting(TaskId(task.0)) {
            return Err("no task is waiting in an action with this ticket".into());
        }
        self.finish_action(TaskId(task.0), Some(result))?;
        self.reopen(host, |_| Ok(()));
        Ok(())
    }

    pub fn cancel_task(&mut self, task: Ticket, host: &mut dyn Host) {
        self.reopen(host, |driver| {
            driver.run.abort_task(TaskId(task.0));
            Ok(())
        });
    }

    /// Ends the run if its duration, which the host may have changed, is over.
    pub fn end_if_due(&mut self, host: &mut dyn Host) {
        if self.ending.is_none() {
            _ = self.drive(host, |driver| driver.end_if_due());
        }
    }

    /// The living tasks and monitors, oldest first: each one's ticket, whether it is a monitor, and where it is.
    pub fn tasks(&self) -> Vec<(Ticket, bool, Option<Span>)> {
        let tasks = self
            .tree
            .living()
            .map(|node| (Ticket(node.id.0), matches!(node.state, State::Monitor(_)), self.place_of(node)));
        let mut tasks: Vec<_> = tasks.collect();
        tasks.sort_by_key(|(ticket, ..)| ticket.0);
        tasks
    }

    /// The living task or monitor with this number.
    pub fn task(&self, number: u64) -> Option<Ticket> {
        self.tree.living().find(|node| Ticket(node.id.0).number() == number).map(|node| Ticket(node.id.0))
    }

    fn reopen(&mut self, host: &mut dyn Host, input: impl FnOnce(&mut Driver) -> Result<(), Ended>) {
        self.meter.start_instant();
        let ending = self.ending;
        _ = self.drive(host, |driver| {
            input(driver)?;
            driver.serve_between_tasks()?;
            // A run that has ended can still be asked and written, but nothing in it goes on.
            if ending.is_none() { driver.settle() } else { Ok(()) }
        });
        self.ending = ending.or(self.ending);
    }
}
