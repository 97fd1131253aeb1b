//! Errors and warnings, with their quick fixes.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::Path;

use sdl_interp::Sources;
use sdl_syntax::Span;

use crate::cursor::is_word_character;
use crate::scenario::{Location, OWN_FILE, Scenario};
use crate::uses::{UsedPath, used_paths};

pub struct Report {
    pub diagnostics: Vec<Diagnostic>,
    /// The full paths of the files that the check looked for. When one of them changes, the report is out of date.
    pub used: BTreeSet<String>,
}

pub struct Diagnostic {
    /// In the scenario's own file. A mistake in a used file stands at the `use`, and its first note leads to it.
    pub bytes: Range<usize>,
    pub is_error: bool,
    /// What is wrong, and then the label and each hint on a line of its own.
    pub message: String,
    pub notes: Vec<Note>,
    /// Any one of them would mend it.
    pub fixes: Vec<Fix>,
}

/// Another place that explains a diagnostic.
pub struct Note {
    pub location: Location,
    pub message: String,
}

pub struct Fix {
    pub title: String,
    /// What replaces the bytes of the diagnostic.
    pub text: String,
}

/// Checks the scenario, and runs nothing.
pub fn diagnostics(scenario: &Scenario) -> Report {
    let text = &scenario.file.text;
    let analysis = scenario.analyse(text, None);
    let uses = used_paths(text);
    let diagnostics = analysis.diagnostics.iter().map(|found| for_an_editor(found, &analysis.sources, &uses)).collect();
    Report { diagnostics, used: analysis.used }
}

fn for_an_editor(found: &sdl_syntax::Diagnostic, sources: &Sources, uses: &[UsedPath]) -> Diagnostic {
    let note = |span: Span, message: &str| Note { location: Location::new(span, sources), message: message.into() };
    let mut message = found.message.clone();
    for line in found.label.iter().chain(&found.hints) {
        message += &format!("\n{line}");
    }
    let mut diagnostic = Diagnostic {
        bytes: 0..0,
        is_error: found.is_error(),
        message,
        notes: found.trace.iter().map(|(span, message)| note(*span, message)).collect(),
        fixes: Vec::new(),
    };

    let Some(span) = found.span else { return diagnostic };
    let source = sources.get(span.file);
    if span.file == OWN_FILE {
        diagnostic.bytes = span.range();
        diagnostic.fixes = found.fixes.iter().map(|text| fix(&source.text, span.range(), text)).collect();
    } else {
        let file_name = Path::new(&*source.name).file_name().unwrap_or_default();
        // A file that is used only through another has no `use` here, so its mistakes stand at the first.
        let own_use = uses.iter().find(|used| Path::new(used.path).ends_with(file_name));
        if let Some(used) = own_use.or(uses.first()) {
            diagnostic.bytes = used.bytes.clone();
        }
        diagnostic.message.insert_str(0, &format!("in {}: ", file_name.display()));
        diagnostic.notes.insert(0, note(span, "it is here"));
    }
    diagnostic
}

fn fix(file_text: &str, bytes: Range<usize>, replacement: &str) -> Fix {
    let title = match (&file_text[bytes.clone()], replacement.trim()) {
        ("", added) => format!("Add `{added}`"),
        (removed, "") => format!("Remove `{removed}`"),
        (_, meant) => format!("Write `{meant}`"),
    };
    // The `and` that replaces the sign in `a&&b` must not run into its neighbours.
    let space_between = |left: &str, right: &str| {
        if left.ends_with(is_word_character) && right.starts_with(is_word_character) { " " } else { "" }
    };
    let space_before = space_between(&file_text[..bytes.start], replacement);
    let space_after = space_between(replacement, &file_text[bytes.end..]);
    Fix { title, text: [space_before, replacement, space_after].concat() }
}
