//! OpenSCENARIO's variation files, which name a scenario and the values to sweep it over.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use sdl_interp::{Source, Sources};
use sdl_openscenario::variation::{Problem, VariationFile};
use sdl_syntax::Span;

use crate::paths::folder_of;
use crate::{Engine, Error, ErrorKind, Fault, Program, Value};

/// An OpenSCENARIO file with a `ParameterValueDistribution`.
#[derive(Clone)]
pub struct Variation {
    source: Source,
    file: Arc<VariationFile>,
}

impl Engine {
    /// Reads a variation file. It gives `None` for a file of any other kind, such as a script or a scenario.
    ///
    /// The host names this file, so it is read even if scripts may read none.
    pub fn variation(&self, path: impl AsRef<Path>) -> Result<Option<Variation>, Error> {
        if !has_extension(path.as_ref(), "xosc") {
            return Ok(None);
        }
        let source = self.disk().open(path.as_ref()).map_err(Error::plain)?;
        let file = VariationFile::parse(&source.text).map_err(|Problem { at, fault }| error_in(&source, at, &fault))?;
        Ok(file.map(|file| Variation { source, file: Arc::new(file) }))
    }
}

impl Variation {
    /// Compiles its `ScenarioFile`. The variation file names that, so it is read only if scripts may read files.
    pub fn compile_scenario(&self, engine: &Engine) -> Result<Program, Error> {
        let (written, at) = self.file.scenario().map_err(|Problem { at, fault }| error_in(&self.source, at, &fault))?;
        let refusal = |message: String| error_in(&self.source, at.clone(), &message.into());
        // A file of any other kind is not read at all, since errors would show its lines.
        if !has_extension(written.as_ref(), "xosc") && !has_extension(written.as_ref(), "sdl") {
            return Err(refusal(format!("the scenario \"{written}\" must end in `.xosc` or `.sdl`")));
        }
        let disk = engine.disk();
        let path = disk.resolve(folder_of(&self.source.name), written).map_err(refusal)?;
        engine.compile_new(disk.open(&path).map_err(refusal)?)
    }

    /// Its values for a program's `param`s, as the axes of a grid. A sweep's `vary_together` takes each axis.
    ///
    /// An axis has the names of the `param`s that change together, each with its value in every case. That is `None`
    /// where the `param` keeps its default.
    #[expect(clippy::type_complexity, reason = "a host needs no more than the standard types to hand it on")]
    pub fn axes(&self, program: &Program) -> Result<Vec<Vec<(String, Vec<Option<Value>>)>>, Error> {
        let axes = self.file.axes(&|name| program.find_param(name));
        axes.map_err(|Problem { at, fault }| error_in(&self.source, at, &fault))
    }
}

impl std::fmt::Debug for Variation {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Variation").field(&self.source.name).finish()
    }
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

fn error_in(source: &Source, at: Range<usize>, fault: &Fault) -> Error {
    let mut sources = Sources::default();
    let offset = |offset| source.text.floor_char_boundary(offset) as u32;
    let span = Span { file: sources.add(source.clone()), start: offset(at.start), end: offset(at.end) };
    let error = sdl_syntax::Diagnostic::error(span, fault.message());
    Error::new(ErrorKind::Refused, [fault.hints().iter().fold(error, sdl_syntax::Diagnostic::hint)], &sources)
}
