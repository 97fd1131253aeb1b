//! What a host does to a run between steps. Each input reopens the present instant: its tasks run, and its monitors
//! get their first test.

use sdl_sim::engine::TypeId;
use sdl_sim::{Context, Fault, Handle, Params, Random, Ticket, Value};
use sdl_syntax::{Diagnostic, Severity};

use super::instant::LONGEST_OPEN_RUN_SECONDS;
use super::start::refusal;
use super::task::TopLevel;
use super::tree::{Role, State, TaskId};
use super::{Driver, Ended, Host, Machine};
use crate::vm::stack::{Fiber, StackPosition};
use crate::{Files, InputKind, Program, Refusal, Source};

impl Machine {
    /// Its program with more text. That may have taken the code with it, so it must go to [`query`](Self::query) or
    /// [`submit`](Self::submit) before anything else runs.
    pub fn extend_program(
        &mut self,
        source: Source,
        files: &mut dyn Files,
        kind: InputKind,
    ) -> Result<Program, Refusal> {
        let may_set = self.is_untouched();
        self.program.extended(source, files, kind, may_set)
    }

    /// Evaluates a program whose newest text only reads. Nothing of it stays, so a host may ask at every step.
    pub fn query(&mut self, program: Program, host: &mut dyn Host) -> Result<Option<Value>, Diagnostic> {
        if let Some(error) = program.moments.errors(&self.world.clock, |_| None).pop() {
            self.program.take_code_back(program);
            return Err(self.drive(host, |driver| driver.send_diagnostic(error)));
        }
        let main = program.main;
        let own_program = std::mem::replace(&mut self.program, program);
        let own_budget = self.budget.clone();
        // A query has no loops, so it needs no budget check.
        self.budget.allowance = i64::MAX;
        let result =
            self.drive(host, |driver| driver.evaluate(main).map_err(|error| driver.send_diagnostic(error.into())));
        let program = std::mem::replace(&mut self.program, own_program);
        self.program.take_code_back(program);
        self.budget = own_budget;
        result?;
        Ok(self.take_answer())
    }

    /// Takes over a program with more text, and runs that as a task until it waits or ends.
    pub fn submit(&mut self, program: Program, host: &mut dyn Host) -> Result<Ticket, Vec<Diagnostic>> {
        let mut top_level_random = None;
        if program.has_settings {
            // This works on a copy, so that settings which are refused leave nothing behind.
            let mut copy = self.clone();
            copy.take_over(program);
            copy.settle_inputs(&[], host)?;
            *self = copy;
            top_level_random = Some(Random::new(self.world.seed));
        } else {
            let errors = program.moments.errors(&self.world.clock, |_| None);
            if !errors.is_empty() {
                self.program.take_code_back(program);
                return Err(errors);
            }
            self.take_over(program);
            if self.program.input_kind == InputKind::Line {
                top_level_random = self.tasks.top_level.random.take();
            }
        }
        let is_top_level = top_level_random.is_some();
        let random = top_level_random.unwrap_or_else(|| self.host_random.start());
        let fiber = Fiber::new(self.program.code.address(self.program.main), [], Vec::new());
        let task = self.tasks.tree.add(None, State::Task, true, random, fiber).map_err(refusal)?;
        self.tasks.tree.set_role(task, Role::Input);
        if is_top_level {
            self.tasks.top_level = TopLevel { task, random: None };
        }
        self.progress.answer = None;
        self.reopen(host, |driver| driver.run_task(task));
        Ok(Ticket::from_bits(task.0))
    }

    fn take_over(&mut self, program: Program) {
        self.world.extend(program.registry.clone());
        self.program = program;
        self.add_globals();
    }

    /// Lets time pass until an input has ended, and says whether it has.
    pub fn wait_for(&mut self, input: Ticket, host: &mut dyn Host) -> bool {
        let task = TaskId(input.bits());
        let clock = &self.world.clock;
        let last = clock.count().saturating_add(clock.steps_in(LONGEST_OPEN_RUN_SECONDS));
        _ = self.drive(host, |driver| {
            while driver.machine.tasks.tree.exists(task) && driver.machine.progress.can_advance() {
                if driver.machine.world.clock.count() >= last {
                    let place = driver.machine.tasks.tree.place_of(task, driver.code);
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
        !self.tasks.tree.exists(task)
    }

    /// Creates an object. An error goes to the host alone, and does not end the run.
    pub fn create(&mut self, ty: TypeId, params: Params, host: &mut dyn Host) -> Result<Handle, Diagnostic> {
        let random = self.host_random.start();
        let mut created = Ok(Handle::NONE);
        self.reopen(host, |driver| {
            created = driver.create(ty, params, random, None).map_err(Diagnostic::from);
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

    /// Lets native code act on what has come from outside, such as a packet. A failure is only a warning.
    pub fn intervene(&mut self, host: &mut dyn Host, act: impl FnOnce(&mut Context) -> Result<(), Fault>) {
        let acted = act(&mut self.world.context(&mut self.host_random));
        if acted.is_ok() && self.world.requests.is_empty() {
            return;
        }
        self.reopen(host, |driver| {
            let result = match acted {
                Ok(()) => driver.handle_requests_above(StackPosition::BOTTOM),
                Err(fault) => Err(fault.into()),
            };
            if let Err(error) = result {
                driver.send_diagnostic(Diagnostic { severity: Severity::Warning, ..error.into() });
            }
            Ok(())
        });
    }

    /// Lets native code collect what it has to send out. A replay skips this, so it must change nothing that a script
    /// can see.
    pub fn publish<R>(&mut self, collect: impl FnOnce(&mut Context) -> R) -> R {
        collect(&mut self.world.context(&mut Random::new(0)))
    }

    pub fn destroy(&mut self, object: Handle, host: &mut dyn Host) {
        self.reopen(host, |driver| {
            driver.destroy(object);
            Ok(())
        });
    }

    /// Ends the action that a task waits in.
    pub fn complete(&mut self, task: Ticket, result: &Value, host: &mut dyn Host) -> Result<(), Fault> {
        if !self.tasks.actions.is_waiting(TaskId(task.bits())) {
            return Err("no task is waiting in an action with this ticket".into());
        }
        self.finish_action(TaskId(task.bits()), Some(result))?;
        self.reopen(host, |_| Ok(()));
        Ok(())
    }

    pub fn cancel_task(&mut self, task: Ticket, host: &mut dyn Host) {
        self.reopen(host, |driver| {
            driver.machine.abort_task(TaskId(task.bits()));
            Ok(())
        });
    }

    /// Applies an input, and then runs the present instant again for whatever the input has made ready.
    fn reopen(&mut self, host: &mut dyn Host, input: impl FnOnce(&mut Driver) -> Result<(), Ended>) {
        self.budget.reset();
        let was_over = self.progress.is_over();
        let earlier_ending = self.progress.ending;
        _ = self.drive(host, |driver| {
            input(driver)?;
            driver.handle_requests_between_tasks()?;
            // A run that is over can still be read and written, but nothing in it goes on.
            if was_over { Ok(()) } else { driver.settle() }
        });
        if was_over {
            self.progress.ending = earlier_ending;
        }
    }
}
