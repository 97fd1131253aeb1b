//! What a host sets up once: the types and functions that scripts may use, and their limits.

use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use sdl_interp::{Files, Source};
use sdl_sim::engine::Registry;

use crate::files::{Disk, Recorder, Text, text_of};
use crate::paths::folder_of;
use crate::variants::Variants;
use crate::{Behavior, Catalog, Error, Fault, Field, Function, Import, Installer, Limits, ObjectType, Params, Program};

type Install = fn(&mut Installer<'_>) -> Result<(), Fault>;

const SHIPPED_MODELS: &[Install] = &[
    sdl_basics::install,
    #[cfg(feature = "traffic")]
    sdl_traffic::install,
    #[cfg(feature = "traffic")]
    sdl_openscenario::install,
    #[cfg(feature = "forces")]
    sdl_forces::install,
    #[cfg(feature = "mechanics")]
    sdl_mechanics::install,
];

/// Compiles scripts against the shipped types and the host's own.
#[derive(Clone)]
pub struct Engine {
    pub(crate) registry: Registry,
    pub(crate) limits: Limits,
    allows_files: bool,
}

impl Default for Engine {
    fn default() -> Self {
        Self::new()
    }
}

impl Engine {
    /// An engine with the shipped types and the default limits, whose scripts can read no file and load no library.
    pub fn new() -> Self {
        let mut engine = Self { registry: Registry::default(), limits: Limits::default(), allows_files: false };
        for model in SHIPPED_MODELS {
            engine.install(model).expect("the shipped models are valid");
        }
        engine
    }

    /// Adds a model: all the types, functions, settings, importers and channels that its function registers.
    pub fn install(&mut self, model: impl FnOnce(&mut Installer<'_>) -> Result<(), Fault>) -> Result<(), Error> {
        Ok(model(&mut self.registry.installer())?)
    }

    /// Adds a type that is a Rust struct. It shadows any type with the same name.
    pub fn register<T: Behavior>(&mut self) -> Result<(), Error> {
        self.install(|installer| installer.register::<T>())
    }

    /// Adds a type that was described at run time.
    pub fn register_type(&mut self, ty: ObjectType) -> Result<(), Error> {
        self.install(|installer| installer.register_type(ty))
    }

    /// Adds a function or an action. It shadows any with the same name.
    pub fn register_function(&mut self, function: Function) -> Result<(), Error> {
        self.install(|installer| installer.register_functions([function]))
    }

    /// The same, for one that is declared as a script would, without the `fn`: `"drag(v: m/s, area: m^2 = 2 m^2) -> N"`.
    ///
    /// `make` is given the name, and adds the body. A default is a constant of up to 40 characters.
    pub fn register_declared(&mut self, signature: &str, make: impl FnOnce(&str) -> Function) -> Result<(), Error> {
        let program = self.compile("<signature>", &format!("fn {signature} {{ stop; }}"))?;
        let (name, parameters, result) =
            program.compiled.first_function().ok_or_else(|| Error::plain("this declares no function"))?;
        let mut function = make(name).returns(result.clone());
        for parameter in parameters {
            function = match parameter.computation() {
                Some(text) => function.param(parameter.clone().default(program.constant(parameter, text)?)),
                None => function.param(parameter.clone()),
            };
        }
        self.register_function(function)
    }

    /// Adds a setting for `scenario(…)`, which [`View::setting`](crate::View::setting) reads. It needs a default.
    pub fn register_setting(&mut self, setting: Field) -> Result<(), Error> {
        self.install(|installer| installer.register_settings([setting]))
    }

    /// Lets `use` take the files with an extension, such as `"toml"`.
    pub fn register_importer(&mut self, extension: &str, importer: impl Fn(&mut Import<'_>) + Send + Sync + 'static) {
        self.registry.installer().register_importer(extension, importer);
    }

    /// A catalog, which is made at its first use. The programs that are compiled from now on have it.
    pub fn catalog<C: Catalog>(&mut self) -> &mut C {
        self.registry.catalogs.get_or_add()
    }

    /// Lets scripts read files, as `use` and a type with a data file do, with all the rights of this process.
    pub fn allow_files(&mut self, allow: bool) {
        self.allows_files = allow;
    }

    /// The limits of the programs that are compiled from now on.
    pub fn limits_mut(&mut self) -> &mut Limits {
        &mut self.limits
    }

    /// Checks and compiles a script. `name` stands in diagnostics, and `use` is relative to it.
    pub fn compile(&self, name: &str, source: &str) -> Result<Program, Error> {
        self.compile_new(Source::new(name, &Disk::identity(name.as_ref()), source))
    }

    /// The same, for text that is still to be read.
    pub fn compile_reader(&self, name: &str, reader: impl Read) -> Result<Program, Error> {
        self.compile(name, &text_of(name, reader, self.limits.source_bytes).map_err(Error::plain)?)
    }

    /// The same, for a file. The host names this one, so it is read even if scripts may read none.
    pub fn compile_file(&self, path: impl AsRef<Path>) -> Result<Program, Error> {
        self.compile_new(self.disk().open(path.as_ref()).map_err(Error::plain)?)
    }

    pub(crate) fn compile_new(&self, source: Source) -> Result<Program, Error> {
        let mut files = Recorder::new(self.disk());
        let compiled = self.compile_source(source.clone(), &mut files, &Params::default())?;
        Ok(self.program(compiled, Text::new(&source, files)))
    }

    /// `given` has values for the `param`s that an importer builds into its text.
    pub(crate) fn compile_source(
        &self,
        source: Source,
        files: &mut dyn Files,
        given: &Params,
    ) -> Result<sdl_interp::Program, Error> {
        let mut registry = self.registry.clone();
        registry.link()?;
        sdl_interp::Program::compile(Arc::new(registry), self.limits.clone(), source, files, given)
            .map_err(Error::refusal)
    }

    pub(crate) fn program(&self, compiled: sdl_interp::Program, text: Text) -> Program {
        Program {
            variants: (!compiled.fixed_params().is_empty()).then(|| Arc::new(Variants::new(self.clone()))),
            compiled,
            folder: folder_of(&text.name).into(),
            text: Arc::new(text),
            disk: self.disk(),
            is_extended: false,
            brought: None,
        }
    }

    pub(crate) fn disk(&self) -> Disk {
        Disk { is_allowed: self.allows_files, source_bytes: self.limits.source_bytes }
    }
}

impl std::fmt::Debug for Engine {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Engine")
            .field("limits", &self.limits)
            .field("allows_files", &self.allows_files)
            .finish_non_exhaustive()
    }
}
