//! Compiles a scenario again for other values of the `param`s that an importer builds into its text.

use std::sync::{Arc, Mutex, PoisonError};

use sdl_sim::engine::Map;

use crate::files::{KnownTexts, Recorder, Text};
use crate::{Engine, Error, Params, Program};

/// A sweep goes back and forth among the combinations of a few maps and catalog entries. With more than this, the
/// oldest is dropped.
const MOST_KEPT: usize = 256;

pub struct Variants {
    engine: Engine,
    /// By the text of the values that they were compiled for.
    compiled: Mutex<Map<String, Program>>,
    /// The files that any variant has read.
    known: KnownTexts,
}

impl Variants {
    pub fn new(engine: Engine) -> Self {
        Self { engine, compiled: Mutex::default(), known: KnownTexts::default() }
    }

    /// The program for these values of all `param`s, or `None` if that is `original`.
    pub fn program_for(&self, original: &Program, params: &Params) -> Result<Option<Program>, Error> {
        let mut fixed = Params::default();
        let mut variant: Option<Program> = None;
        // Another value may make the importer read other parts of its file, and so fix more `param`s.
        loop {
            let count_before = fixed.iter().len();
            for field in variant.as_ref().unwrap_or(original).compiled.fixed_params() {
                let Some(value) = params.get(field.name()).map(|value| field.admit(value)).transpose()? else {
                    continue;
                };
                if field.default_value() != Some(&value) {
                    fixed.insert(field.name(), value);
                }
            }
            if fixed.iter().len() == count_before {
                return Ok(variant);
            }
            variant = Some(self.compile(original, &fixed)?);
        }
    }

    fn compile(&self, original: &Program, fixed: &Params) -> Result<Program, Error> {
        let key: String = fixed.iter().map(|(name, value)| format!("{name}={value:#};")).collect();
        let kept = || self.compiled.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(program) = kept().get(&key) {
            return Ok(program.clone());
        }
        let source = original.text.source();
        let mut files = Recorder::after(original.disk, original.text.clone(), self.known.clone());
        let compiled = self.engine.compile_source(source.clone(), &mut files, fixed)?;
        let program =
            Program { compiled, text: Arc::new(Text::new(&source, files)), variants: None, ..original.clone() };
        let mut kept = kept();
        if kept.len() == MOST_KEPT {
            kept.shift_remove_index(0);
        }
        kept.insert(key, program.clone());
        Ok(program)
    }
}
