//! Diagnostics, and their fixes as code actions.

use std::ops::Range;
use std::path::Path;

use sdl::analysis::{Analysis, Diagnostic, FileId, Severity, Sources};
use serde_json::{Value as Json, json};

use super::Server;
use super::document::{Document, is_in_a_word};

impl Server {
    pub(super) fn diagnostics(&self, document: &Document, analysis: &Analysis) -> Json {
        analysis.diagnostics.iter().map(|diagnostic| self.convert(diagnostic, document, &analysis.sources)).collect()
    }

    pub(super) fn fixes(&self, document: &Document, params: &Json) -> Option<Json> {
        let (start, end) = (document.offset(&params["range"]["start"])?, document.offset(&params["range"]["end"])?);
        let (analysis, mut actions) = (self.analyse(document, &document.text, None), Vec::new());
        for diagnostic in &analysis.diagnostics {
            let Some(bytes) = diagnostic.span.filter(|span| span.file == FileId(0)).map(|span| span.range()) else {
                continue;
            };
            for fix in diagnostic.fixes.iter().filter(|_| bytes.start <= end && start <= bytes.end) {
                let title = match (&document.text[bytes.clone()], fix.trim()) {
                    ("", added) => format!("Add `{added}`"),
                    (removed, "") => format!("Remove `{removed}`"),
                    (_, meant) => format!("Write `{meant}`"),
                };
                let fix = kept_apart(&document.text[..bytes.start], fix, &document.text[bytes.end..]);
                actions.push(json!({
                    "title": title,
                    "kind": "quickfix",
                    "isPreferred": diagnostic.fixes.len() == 1,
                    "diagnostics": [self.convert(diagnostic, document, &analysis.sources)],
                    "edit": {"changes": {&document.uri: [{"range": document.range(bytes.clone()), "newText": fix}]}},
                }));
            }
        }
        Some(actions.into())
    }

    /// One in another file stands at a `use`, and leads there.
    fn convert(&self, diagnostic: &Diagnostic, document: &Document, sources: &Sources) -> Json {
        let elsewhere = diagnostic.span.filter(|span| span.file != FileId(0));
        let (bytes, message) = match elsewhere
            .map(|span| Path::new(&*sources.get(span.file).name).file_name().unwrap_or_default().to_string_lossy())
        {
            Some(file) => (use_of(&file, document), format!("in {file}: {}", diagnostic.message)),
            None => (diagnostic.span.unwrap_or_default().range(), diagnostic.message.clone()),
        };
        let notes = elsewhere
            .map(|span| (span, "it is here"))
            .into_iter()
            .chain(diagnostic.trace.iter().map(|(span, note)| (*span, &**note)));
        let lines: Vec<_> =
            [&message].into_iter().chain(&diagnostic.label).chain(&diagnostic.hints).map(String::as_str).collect();
        json!({
            "range": document.range(bytes),
            "severity": if diagnostic.severity == Severity::Warning { 2 } else { 1 },
            "source": "sdl",
            "message": lines.join("\n"),
            "relatedInformation": notes.map(|(span, note)| json!({"location": self.location(span, document, sources), "message": note})).collect::<Json>(),
        })
    }
}

/// The `and` that replaces the sign in `a&&b` must not run into its neighbours.
fn kept_apart(before: &str, fix: &str, after: &str) -> String {
    let space = |left: &str, right: &str| {
        if left.ends_with(is_in_a_word) && right.starts_with(is_in_a_word) { " " } else { "" }
    };
    [space(before, fix), fix, space(fix, after)].concat()
}

/// The path in the `use` of this file, or else in the first.
fn use_of(file: &str, document: &Document) -> Range<usize> {
    let paths = document.used_paths();
    let own = paths.iter().find(|&path| Path::new(document.text[path.clone()].trim_matches('"')).ends_with(file));
    own.or(paths.first()).cloned().unwrap_or_default()
}
