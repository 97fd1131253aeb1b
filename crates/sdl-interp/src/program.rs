//! A checked and compiled program, and how more text is added to one.

use std::sync::Arc;

use sdl_sim::engine::{FieldId, Registry, TypeId};
use sdl_sim::{Dimension, Field, Params, Type, Value};
use sdl_syntax::Diagnostic;

use crate::bytecode::{Code, Extent, FunctionId, disassemble};
use crate::check::moments::Moments;
pub use crate::check::symbols::Declaration;
use crate::check::symbols::{Input, Setting, Symbols};
use crate::check::{self, Mode};
use crate::load::{Loaded, Loader};
use crate::{Files, Limits, Probe, Source, Sources, compile};

/// It is cheap to clone. A run that is given more text copies only the parts that this changes.
#[derive(Clone)]
pub struct Program {
    pub sources: Arc<Sources>,
    pub registry: Arc<Registry>,
    pub limits: Limits,
    pub warnings: Vec<Diagnostic>,
    /// A warning that holds only if no one gives the run a duration.
    pub endless: Option<Diagnostic>,
    /// Whether the newest text is one expression that only reads.
    pub is_query: bool,
    /// Whether the newest text settles the step, the seed and the rest.
    pub(crate) has_settings: bool,
    pub(crate) input_kind: InputKind,
    /// The moments that the newest text compares `time` with.
    pub(crate) moments: Moments,
    /// Whether all its texts are empty.
    pub(crate) is_blank: bool,
    pub(crate) symbols: Arc<Symbols>,
    pub(crate) code: Arc<Code>,
    /// How much of the code is from before the newest text.
    earlier_code: Extent,
    /// The function that gives the inputs their defaults, before the clock exists.
    pub(crate) prelude: FunctionId,
    /// The top-level statements of the newest text.
    pub(crate) main: FunctionId,
}

/// How more text joins a run that is under way.
#[derive(Clone, Copy, PartialEq)]
pub enum InputKind {
    /// It has random numbers of its own, and earlier code keeps the functions that it had.
    Separate,
    /// It goes on as the next line of the script would: with the top level's random numbers. A function that it
    /// defines again, with the same signature, replaces the earlier one.
    Line,
}

/// Why a text was refused, with the sources that the diagnostics point into.
pub struct Refusal {
    pub sources: Arc<Sources>,
    pub diagnostics: Vec<Diagnostic>,
}

impl Program {
    /// Checks and compiles a script. `given` has values for the fixed `param`s of imported files.
    pub fn compile(
        registry: Arc<Registry>,
        limits: Limits,
        source: Source,
        files: &mut dyn Files,
        given: &Params,
    ) -> Result<Self, Refusal> {
        let mut empty = Self {
            sources: Arc::default(),
            registry,
            limits,
            warnings: Vec::new(),
            endless: None,
            is_query: false,
            has_settings: false,
            input_kind: InputKind::Separate,
            moments: Moments::default(),
            is_blank: true,
            symbols: Arc::default(),
            code: Arc::default(),
            earlier_code: Extent::default(),
            prelude: FunctionId::default(),
            main: FunctionId::default(),
        };
        empty.with(source, files, given, InputKind::Separate, |_| Mode::File)
    }

    /// This program with more text. A refusal leaves nothing behind.
    ///
    /// Copying the code would make each text slower than the last, so the new program may take it away from this one.
    /// It must then either replace this one, or be given to [`take_code_back`](Self::take_code_back).
    ///
    /// If `may_set`, text with a `scenario` is taken as if the program had started from it.
    pub(crate) fn extended(
        &mut self,
        source: Source,
        files: &mut dyn Files,
        kind: InputKind,
        may_set: bool,
    ) -> Result<Self, Refusal> {
        let mode =
            |loaded: &Loaded| if may_set && !loaded.scenarios.is_empty() { Mode::File } else { Mode::Input(kind) };
        self.with(source, files, &Params::default(), kind, mode)
    }

    /// Makes this program whole again, once the one that has [extended](Self::extended) it is not wanted.
    pub(crate) fn take_code_back(&mut self, extended: Self) {
        if self.code.ops.is_empty() {
            self.code = extended.code;
            Arc::make_mut(&mut self.code).cut_back_to(extended.earlier_code);
        }
    }

    fn with(
        &mut self,
        source: Source,
        files: &mut dyn Files,
        given: &Params,
        input_kind: InputKind,
        mode: impl FnOnce(&Loaded) -> Mode,
    ) -> Result<Self, Refusal> {
        let mut new = Self { input_kind, earlier_code: self.code.extent(), ..self.clone() };
        let known_types = new.registry.types().len();
        let sources = Arc::make_mut(&mut new.sources);
        let symbols = Arc::make_mut(&mut new.symbols);
        let mut loaded =
            Loader { sources, symbols, registry: &mut new.registry, files, limits: &new.limits, given }.load(source);
        let mut diagnostics = std::mem::take(&mut loaded.errors);
        let mode = mode(&loaded);
        new.has_settings = mode == Mode::File;
        new.is_blank &= loaded.items.is_empty() && loaded.scenarios.is_empty() && symbols.imports.is_empty();
        if !loaded.incomplete {
            let registry = Arc::make_mut(&mut new.registry);
            let checked = check::check(&loaded, mode, sources, registry, symbols, &new.limits, &mut diagnostics);
            new.prelude = checked.prelude;
            new.main = checked.main;
            new.endless = checked.endless;
            new.moments = checked.moments;
            if files.are_recorded() {
                diagnostics.retain(|diagnostic| !diagnostic.is_lint);
                new.moments = Moments::default();
            }
            new.is_query = checked.is_query && loaded.files == 1 && registry.types().len() == known_types;
            if !diagnostics.iter().any(Diagnostic::is_error) {
                let redefines = checked.unit.functions.iter().any(|own| own.id.index() < self.code.functions.len());
                if !redefines && !new.has_settings {
                    // With only one owner, the code grows in place.
                    self.code = Arc::default();
                }
                diagnostics
                    .extend(compile::compile(&checked.unit, registry, symbols, Arc::make_mut(&mut new.code)).err());
            }
        }
        new.sources.arrange(&mut diagnostics);
        if diagnostics.iter().any(Diagnostic::is_error) {
            let sources = new.sources.clone();
            self.take_code_back(new);
            return Err(Refusal { sources, diagnostics });
        }
        Ok(Self { warnings: diagnostics, ..new })
    }

    /// The top-level `param`s, in the order written.
    pub fn params(&self) -> impl Iterator<Item = &Input> {
        self.symbols.params.values()
    }

    /// The `param`s whose values an importer has built into its text. Another value needs another program.
    pub fn fixed_params(&self) -> &[Field] {
        &self.symbols.fixed_params
    }

    /// The errors that a run is sure to give if it has this step, or else the script's own.
    pub fn errors_at(&self, step: Option<f64>) -> Vec<Diagnostic> {
        self.moments.errors_at(step)
    }

    /// The top-level variables and `param`s.
    pub fn variables(&self) -> impl Iterator<Item = (&str, &Type)> {
        self.symbols.variables().map(|(name, id)| (name, &self.symbols.globals[id.index()].ty))
    }

    /// The newest top-level declaration of a name.
    pub fn declaration(&self, name: &str) -> Option<&Declaration> {
        self.symbols.declarations.get(name)
    }

    pub fn function_names(&self) -> impl Iterator<Item = &str> {
        self.symbols.function_names(&self.registry)
    }

    /// The signature and the documentation of a function that a script declares.
    pub fn function(&self, name: &str) -> Option<(String, &str)> {
        let signature = &self.symbols.signatures[self.symbols.names.functions.get(name)?];
        Some((signature.to_string(), signature.doc.as_str()))
    }

    /// Whether a script declares the type.
    pub fn is_scripted(&self, ty: TypeId) -> bool {
        self.symbols.types.contains_key(&ty)
    }

    pub fn records(&self) -> impl Iterator<Item = (&str, Dimension)> {
        self.symbols.records.iter().map(|(name, dimension)| (name.as_str(), *dimension))
    }

    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.symbols.files.keys().map(|identity| identity.as_str())
    }

    /// The full paths of the further files that its importers have read.
    pub fn files_read_by_importers(&self) -> impl Iterator<Item = &str> {
        self.symbols.read_by_importers.iter().map(|identity| identity.as_str())
    }

    /// The constant paths that it gives to parameters which name a file.
    pub fn data_files(&self) -> impl Iterator<Item = &str> {
        self.symbols.data_files.iter().map(|path| path.as_str())
    }

    /// The parameters and the result of the first function that it declares, with its name.
    pub fn first_function(&self) -> Option<(&str, &[Field], &Type)> {
        self.symbols
            .signatures
            .values()
            .next()
            .map(|signature| (signature.name.as_str(), &signature.parameters[..], &signature.result))
    }

    pub fn imports(&self) -> &[String] {
        &self.symbols.imports
    }

    /// The bytecode as text, with the source lines.
    pub fn disassembly(&self) -> String {
        disassemble(&self.code, &self.sources, &self.registry)
    }

    pub fn settings(&self) -> impl Iterator<Item = &Field> {
        self.symbols.settings.iter().map(|input| &input.field)
    }

    pub fn setting(&self, setting: Setting) -> &Input {
        &self.symbols.settings[setting as usize]
    }

    /// Reads a constant such as `60km/h` as a value for `field`.
    pub fn read_constant(&self, field: &Field, source: Source) -> Result<Value, Refusal> {
        if *field.ty() == Type::String && !is_quoted(&source.text) {
            return Ok(Value::from(&*source.text));
        }
        // At the start of a statement, a brace would open a block.
        let is_record = source.text.trim_start().starts_with('{');
        let source = if is_record { Source::new(&source.name, "", &format!("({})", source.text)) } else { source };
        let mut sources = Sources::default();
        let parsed = sdl_syntax::parse(sources.add(source.clone()), &source.text, self.limits.nesting);
        let constant = if parsed.errors.is_empty() {
            check::constant(&parsed.script, field, &sources, &self.registry, &self.limits)
        } else {
            Err(parsed.errors)
        };
        constant.map_err(|diagnostics| Refusal { sources: Arc::new(sources), diagnostics })
    }

    /// Whether scripts give this field a preset that is computed at each creation.
    pub fn computes_preset(&self, ty: TypeId, field: FieldId) -> bool {
        self.symbols.types.get(&ty).and_then(|script| script.presets.get(&field)).is_some_and(Option::is_some)
    }

    /// The name, the signature, the documentation and the parameters of each method that scripts have given a type.
    pub fn methods(&self, ty: TypeId) -> impl Iterator<Item = (&str, String, &str, &[Field])> {
        let methods = self.symbols.types.get(&ty).into_iter().flat_map(|script| &script.methods);
        methods.map(|(name, method)| {
            let signature = &self.symbols.signatures[method];
            (name.as_str(), signature.to_string(), signature.doc.as_str(), signature.parameters.as_slice())
        })
    }
}

/// Checks a text for an editor, also one that does not parse. The probe has the answer to `question`.
pub fn analyse(
    registry: Registry,
    limits: &Limits,
    source: Source,
    files: &mut dyn Files,
    question: Option<crate::Question>,
) -> (Sources, Vec<Diagnostic>, Probe) {
    let mut sources = Sources::default();
    let mut symbols = Symbols::default();
    let mut registry = Arc::new(registry);
    let given = &Params::default();
    let mut loaded =
        Loader { sources: &mut sources, symbols: &mut symbols, registry: &mut registry, files, limits, given }
            .load(source);
    loaded.probe = question;
    let mut diagnostics = std::mem::take(&mut loaded.errors);
    // The checker runs in any case, to answer the probe. Its errors count only if the text was whole.
    let mut found = Vec::new();
    let checked =
        check::check(&loaded, Mode::File, &sources, Arc::make_mut(&mut registry), &mut symbols, limits, &mut found);
    if !loaded.incomplete {
        diagnostics.extend(found);
        diagnostics.extend(checked.endless);
        diagnostics.extend(checked.moments.errors_at(None));
    }
    sources.arrange(&mut diagnostics);
    (sources, diagnostics, checked.probe.unwrap_or_default())
}

fn is_quoted(text: &str) -> bool {
    text.len() >= 2 && text.starts_with('"') && text.ends_with('"')
}
