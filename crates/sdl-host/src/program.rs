//! A compiled script.

use std::path::PathBuf;
use std::sync::Arc;

use sdl_interp::{Machine, Options, Setting, Source};

use crate::event::Listener;
use crate::files::{DataFiles, Disk, Text};
use crate::history::History;
use crate::variants::Variants;
use crate::{Diagnostic, Dimension, Error, ErrorKind, Fault, Field, Run, Settings, Signature, Type, TypeInfo, Value};

/// A script that has passed the checker. It can start any number of runs, on any thread.
#[derive(Clone)]
pub struct Program {
    pub(crate) compiled: sdl_interp::Program,
    pub(crate) text: Arc<Text>,
    pub(crate) disk: Disk,
    /// The folder that the paths of data files start from.
    pub(crate) folder: PathBuf,
    /// Present if an importer has built `param`s into its text.
    pub(crate) variants: Option<Arc<Variants>>,
    /// Whether it comes from a run, and may hold text that only that run can start.
    pub(crate) is_extended: bool,
    /// The data files that have come with it from another machine.
    pub(crate) brought: Option<DataFiles>,
}

impl Program {
    /// Starts a run, and takes it through the instant at 0 s.
    pub fn start(&self, settings: Settings) -> Result<Run, Error> {
        let mut run = self.prepare(settings)?;
        run.advance_steps(0)?;
        Ok(run)
    }

    /// Makes a run in which nothing has happened yet, so that a host can listen to all of it.
    ///
    /// An error here is in the settings or the `param`s. The instant at 0 s runs in the first call that advances,
    /// writes or evaluates; until then the world is empty.
    pub fn prepare(&self, settings: Settings) -> Result<Run, Error> {
        if self.is_extended {
            return Err(Error::plain(
                "a run's own program cannot be started again: fork the run, or start the original",
            ));
        }
        if let Some(variants) = &self.variants
            && let Some(variant) = variants.program_for(self, &settings.params)?
        {
            return variant.prepare(settings);
        }
        let mut given = Vec::new();
        for (name, value) in settings.params.iter() {
            self.param(name)?;
            let input = self.compiled.params().find(|input| input.field.name() == name);
            given.extend(input.map(|input| (input, value.clone())));
        }
        let overrides = [
            (Setting::Step, settings.step.map(Value::from)),
            (Setting::Duration, settings.duration.map(Value::from)),
            (Setting::Seed, settings.seed.map(Value::from)),
        ];
        given.extend(
            overrides.into_iter().filter_map(|(setting, value)| Some((self.compiled.setting(setting), value?))),
        );

        let files = self.data_files();
        let mut listener = Listener::new(settings.clone(), files.clone());
        let options = Options {
            computes_digest: settings.digest,
            measures_margins: settings.margin,
            is_interactive: settings.interactive,
            threads: settings.threads.unwrap_or(1),
            uses_batches: !settings.is_scalar,
            skips_quiet_steps: !settings.visits_every_step,
            shuffle_seed: settings.disorder,
        };
        let machine = Machine::new(self.compiled.clone(), &given, &options, &mut listener);
        let mut machine = machine.map_err(|errors| Error::new(ErrorKind::Refused, errors, &self.compiled.sources))?;
        machine.read_files_with(move |path| files.read(path));
        listener.history = (settings.journal || settings.interactive).then(|| History::new(&machine));
        Ok(Run { machine, listener, program: self.clone() })
    }

    /// What the checker warns of, for a run with these settings.
    pub fn warnings(&self, settings: &Settings) -> Vec<Diagnostic> {
        let endless = self.compiled.endless.iter().filter(|_| settings.duration.is_none() && !settings.interactive);
        let warnings = self.compiled.warnings.iter().chain(endless);
        warnings.map(|warning| Diagnostic::new(warning.clone(), &self.compiled.sources)).collect()
    }

    /// Refuses a step with which the script makes no sense, because it compares `time` with a moment between two steps.
    pub fn check_step(&self, settings: &Settings) -> Result<(), Error> {
        let errors = self.compiled.errors_at(settings.step);
        if errors.is_empty() { Ok(()) } else { Err(Error::new(ErrorKind::Refused, errors, &self.compiled.sources)) }
    }

    /// The name that it was compiled under.
    pub fn name(&self) -> &str {
        &self.text.name
    }

    /// The compiled code as text, with the source lines, as `sdl check --bytecode` prints it.
    ///
    /// It is for people to read, and may change in any release.
    pub fn bytecode(&self) -> String {
        self.compiled.disassembly()
    }

    /// The paths of its script and of all that it uses.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.compiled.files()
    }

    /// The `record`s that it may start, with what they measure.
    pub fn records(&self) -> impl Iterator<Item = (&str, Dimension)> {
        self.compiled.records()
    }

    /// The top-level variables and `param`s, with their types.
    pub fn variables(&self) -> impl Iterator<Item = (&str, &Type)> {
        self.compiled.variables()
    }

    /// The names of all the functions that the script can call.
    pub fn function_names(&self) -> impl Iterator<Item = &str> {
        self.compiled.function_names()
    }

    /// The script's `param`s, in the order written.
    pub fn params(&self) -> impl Iterator<Item = &Field> {
        self.compiled.params().map(|input| &input.field).chain(self.compiled.fixed_params())
    }

    /// The `param` with this name.
    pub fn param(&self, name: &str) -> Result<&Field, Error> {
        Ok(self.find_param(name)?)
    }

    pub(crate) fn find_param(&self, name: &str) -> Result<&Field, Fault> {
        self.params().find(|field| field.name() == name).ok_or_else(|| {
            let names: Vec<_> = self.params().map(Field::name).collect();
            let fault =
                Fault::from(format!("the script has no `param` named `{name}`")).offer(name, names.iter().copied());
            if names.is_empty() { fault } else { fault.hint(format!("it has: {}", names.join(", "))) }
        })
    }

    /// Reads a constant, such as `60km/h`, as a value for `field`. A `String` needs no quotes.
    pub fn constant(&self, field: &Field, text: &str) -> Result<Value, Error> {
        self.compiled.read_constant(field, Source::new(field.name(), "", text)).map_err(Error::refusal)
    }

    /// The object types: those that ship, the host's, and the script's own.
    pub fn types(&self) -> impl Iterator<Item = TypeInfo<'_>> {
        let registry = &self.compiled.registry;
        registry.type_names().filter_map(|name| registry.find(name)).map(|id| TypeInfo { program: &self.compiled, id })
    }

    /// The object type with this name.
    pub fn object_type(&self, name: &str) -> Result<TypeInfo<'_>, Error> {
        Ok(TypeInfo { program: &self.compiled, id: self.compiled.registry.require(name)? })
    }

    /// The functions that models and the host have registered.
    pub fn functions(&self) -> impl Iterator<Item = Signature> {
        let registry = &self.compiled.registry;
        registry.functions().values().map(|&function| Signature::native(registry.function(function)))
    }

    pub(crate) fn data_files(&self) -> DataFiles {
        self.brought.clone().unwrap_or_else(|| DataFiles::new(self.disk, &self.folder, Default::default()))
    }
}

impl std::fmt::Debug for Program {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Program").field(&self.text.name).finish()
    }
}
