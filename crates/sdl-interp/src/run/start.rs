//! Making a machine, and giving the `param`s and the settings their values.

use std::sync::Arc;

use sdl_sim::engine::{Clock, Datum, Digest, World};
use sdl_sim::{Fault, Random, Value};
use sdl_syntax::Diagnostic;

use super::budget::Budget;
use super::collect_garbage::SMALLEST_THRESHOLD;
use super::margins::Margins;
use super::run_time_error::RunTimeError;
use super::step::Execution;
use super::task::Tasks;
use super::{Host, Machine};
use crate::typed::GlobalId;
use crate::vm::memory::Memory;
use crate::{Input, Program, Setting};

/// What a host decides about a run, beyond the values of the script's inputs.
pub struct Options {
    pub computes_digest: bool,
    pub measures_margins: bool,
    /// Nothing ends an interactive run: an error or a cancellation only makes it pause.
    pub is_interactive: bool,
    /// How many threads step the objects, the caller's included.
    pub threads: usize,
    /// Tests turn this off, to compare batches with the scalar machine.
    pub uses_batches: bool,
    /// Tests turn this off, to compare with a run that tests its conditions at every step.
    pub skips_quiet_steps: bool,
    /// Tests give a seed here, to step the objects in small groups and in a random order.
    pub shuffle_seed: Option<u64>,
}

impl Machine {
    /// Gives the `param`s and the settings their values. No statement of the script runs yet.
    pub fn new(
        program: Program,
        given: &[(&Input, Value)],
        options: &Options,
        host: &mut dyn Host,
    ) -> Result<Self, Vec<Diagnostic>> {
        // The real clock needs the step, which the script has yet to compute.
        let provisional_clock = Clock::new(1.0).map_err(refusal)?;
        let limits = &program.limits;
        let mut machine = Self {
            world: World::new(program.registry.clone(), provisional_clock, limits.objects),
            memory: Memory::new(limits),
            tasks: Tasks::new(limits.tasks),
            monitors: Default::default(),
            creations: Default::default(),
            progress: Default::default(),
            results: Default::default(),
            margins: Margins::new(options.measures_margins),
            execution: Execution::new(options).map_err(refusal)?,
            budget: Budget::new(limits),
            rounding: Default::default(),
            digest: options.computes_digest.then(Digest::default),
            formulas: None,
            garbage_threshold: SMALLEST_THRESHOLD,
            host_random: Random::new(0),
            program,
        };
        machine.add_globals();
        machine.settle_inputs(given, host)?;
        machine.progress.is_interactive = options.is_interactive;
        Ok(machine)
    }

    /// Says how models read their data files, such as maps. Without it they can read none.
    pub fn read_files_with(&mut self, read: impl Fn(&str) -> Result<Arc<[u8]>, Fault> + Send + Sync + 'static) {
        self.world.read_file = Some(Arc::new(read));
    }

    /// Makes room for the globals that the newest text has declared.
    pub(super) fn add_globals(&mut self) {
        for global in self.program.symbols.globals.iter_from(self.memory.globals.len()) {
            self.memory.globals.push(Datum::zero(&global.ty));
            self.memory.defined.push(false);
        }
    }

    pub(super) fn settle_inputs(
        &mut self,
        given: &[(&Input, Value)],
        host: &mut dyn Host,
    ) -> Result<(), Vec<Diagnostic>> {
        self.store_given_inputs(given)?;
        let prelude = self.program.prelude;
        self.drive(host, |driver| driver.evaluate(prelude)).map_err(refusal)?;
        // A host may add any number of settings, so their cost must not count against the first instant.
        self.budget.reset();
        self.apply_settings().map_err(refusal)?;
        let value_of = |global: GlobalId| Some(self.memory.globals[global.index()].float());
        let errors = self.program.moments.errors(&self.world.clock, value_of);
        if errors.is_empty() { Ok(()) } else { Err(errors) }
    }

    fn store_given_inputs(&mut self, given: &[(&Input, Value)]) -> Result<(), Vec<Diagnostic>> {
        let mut errors = Vec::new();
        for (input, value) in given {
            match self.admit_input(input, value) {
                Ok(datum) => self.memory.globals[input.global.index()] = datum,
                Err(fault) => errors.push(RunTimeError::from(fault).caused_at(input.span).into()),
            }
            self.memory.defined[input.global.index()] = true;
        }
        for Input { field, span, global } in self.program.params() {
            if field.is_required() && !self.memory.defined[global.index()] {
                let error = Diagnostic::error(*span, format!("`{}` has no default, and is not given", field.name()));
                let hint = format!("give it a value of type `{}`, as with `--set {}=…`", field.ty(), field.name());
                errors.push(error.hint(hint));
            }
        }
        if errors.is_empty() { Ok(()) } else { Err(errors) }
    }

    fn admit_input(&self, Input { field, .. }: &Input, value: &Value) -> Result<Datum, Fault> {
        let datum =
            self.world.admit(value, field.ty()).map_err(|fault| fault.within(format_args!("`{}`", field.name())))?;
        datum.check(field)?;
        Ok(datum)
    }

    fn apply_settings(&mut self) -> Result<(), Fault> {
        let settings = self.program.symbols.settings.iter();
        self.world.settings = Arc::new(settings.map(|input| (input.field.name(), self.value_of(input))).collect());
        self.world.clock = Clock::new(self.setting(Setting::Step).float())?;
        self.world.seed = self.setting(Setting::Seed).word();
        self.world.site = self.setting(Setting::Site).word();
        self.world.application = self.setting(Setting::Application).word();
        self.host_random = Random::new(!self.world.seed);
        self.progress.goes_on_after_errors = self.setting(Setting::OnError).text() == "continue";
        self.progress.duration = self.steps_of_duration(self.setting(Setting::Duration).float());
        Ok(())
    }

    fn setting(&self, setting: Setting) -> &Datum {
        &self.memory.globals[self.program.setting(setting).global.index()]
    }
}

pub fn refusal(error: impl Into<RunTimeError>) -> Vec<Diagnostic> {
    vec![error.into().into()]
}
