//! A file that is open in an editor, and what the checker finds in it.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use sdl::Engine;
use sdl_interp::{Meaning, Probe, Question, Source, Sources};
use sdl_syntax::{Diagnostic, FileId, Span};

use crate::cursor::{Cursor, is_word_character};
use crate::repair::{PLACEHOLDER_NAME, placeholder, repairs};
use crate::scope::Scope;

/// The checker numbers the files as it reads them, so this is the one that it was asked about.
pub(crate) const OWN_FILE: FileId = FileId(0);

/// A file as an editor has it, which may differ from what is on the disk.
#[derive(Clone)]
pub struct OpenFile {
    pub path: String,
    /// The path behind any links, by which a `use` finds it.
    pub full_path: String,
    pub text: Arc<str>,
}

/// An open file with all that is needed to check it as a scenario of its own.
pub struct Scenario<'a> {
    pub engine: &'a Engine,
    pub file: &'a OpenFile,
    /// Every open file. A `use` of one of them reads its unsaved text.
    pub open_files: Vec<&'a OpenFile>,
}

/// A stretch of text in any file.
#[derive(Clone)]
pub struct Location {
    pub full_path: String,
    /// The whole file, since it may not be open.
    pub text: Arc<str>,
    pub bytes: Range<usize>,
}

/// What one pass of the checker has found.
pub(crate) struct Analysis {
    pub sources: Sources,
    pub diagnostics: Vec<Diagnostic>,
    pub probe: Probe,
    /// The full paths of the files that it looked for.
    pub used: BTreeSet<String>,
}

/// A name in the scenario's own file, and what it stands for.
pub(crate) struct Reference {
    pub bytes: Range<usize>,
    pub meaning: Meaning,
    /// What is built in or native has none.
    pub definition: Option<Location>,
}

impl OpenFile {
    pub fn new(path: String, text: &str) -> Self {
        Self { full_path: full_path(path.as_ref()), path, text: text.into() }
    }
}

impl Location {
    /// A span in the text that an importer has written leads to the imported file.
    pub(crate) fn new(span: Span, sources: &Sources) -> Self {
        let span = sources.original(span);
        let source = sources.get(span.file);
        Self { full_path: source.identity.to_string(), text: source.text.clone(), bytes: span.range() }
    }
}

impl Scenario<'_> {
    /// Checks `text`, which is the file's own or a repair of it, and notes what stands at `offset`.
    pub(crate) fn analyse(&self, text: &str, offset: Option<usize>) -> Analysis {
        self.ask(text, offset.map(|offset| Question::At(offset as u32)))
    }

    pub(crate) fn ask(&self, text: &str, question: Option<Question>) -> Analysis {
        let mut used = BTreeSet::new();
        let mut unsaved_text = |full_path: &str| {
            used.insert(full_path.to_owned());
            self.open_file(full_path).map(|file| file.text.clone())
        };
        let source = Source::new(&self.file.path, &self.file.full_path, text);
        let (sources, diagnostics, probe) = sdl::internal::analyse(self.engine, source, question, &mut unsaved_text);
        Analysis { sources, diagnostics, probe, used }
    }

    pub(crate) fn open_file(&self, full_path: &str) -> Option<&OpenFile> {
        self.open_files.iter().copied().find(|file| file.full_path == full_path)
    }

    /// The name around `offset`, also in a line that is not finished.
    pub(crate) fn reference_at(&self, offset: usize) -> Option<Reference> {
        let text = &*self.file.text;
        let word_end = text.len() - text[offset..].trim_start_matches(is_word_character).len();
        let cursor = Cursor::new(text, word_end);
        if cursor.word.is_empty() || cursor.is_in_a_string {
            return None;
        }

        let mut analysis = self.analyse(text, Some(offset));
        if analysis.probe.meaning.is_none() && analysis.diagnostics.iter().any(Diagnostic::is_error) {
            let repairs = repairs(&cursor, cursor.word_text());
            let mut attempts = repairs.iter().map(|repair| self.analyse(repair, Some(offset)));
            analysis = attempts.find(|attempt| attempt.probe.meaning.is_some())?;
        }
        let (span, meaning) = analysis.probe.meaning?;
        let definition = meaning.definition.map(|span| self.before_the_repair(span, word_end, &analysis.sources));
        Some(Reference { bytes: span.range(), meaning, definition })
    }

    /// A repair changes only what comes right after the word, so each later name keeps its distance from the end.
    fn before_the_repair(&self, span: Span, word_end: usize, sources: &Sources) -> Location {
        let mut location = Location::new(span, sources);
        if span.file == OWN_FILE {
            if location.bytes.start > word_end {
                let start = self.file.text.len().saturating_sub(location.text.len() - location.bytes.start);
                location.bytes = start..start + location.bytes.len();
            }
            location.text = self.file.text.clone();
        }
        location
    }
}

impl Scope for Scenario<'_> {
    fn meaning(&self, cursor: &Cursor, offset: usize) -> Option<Meaning> {
        for repair in repairs(cursor, placeholder(cursor)) {
            if let Some((_, meaning)) = self.analyse(&repair, Some(offset)).probe.meaning {
                return Some(meaning);
            }
        }
        None
    }

    fn candidates(&self, cursor: &Cursor) -> Vec<Meaning> {
        for repair in repairs(cursor, PLACEHOLDER_NAME) {
            let candidates = self.analyse(&repair, Some(cursor.word.start)).probe.candidates;
            if !candidates.is_empty() {
                return candidates;
            }
        }
        Vec::new()
    }
}

pub(crate) fn full_path(path: &Path) -> String {
    sdl::full_path(path).display().to_string()
}
