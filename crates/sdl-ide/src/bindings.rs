//! What each name of one program stands for, by places that mean the same in every program that holds their file.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use sdl::syntax::{TokenClass, tokens};
use sdl_interp::{MeaningKind, Question, Sources};
use sdl_syntax::Span;

use crate::scenario::{Location, Scenario};

/// Where a name starts.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub full_path: String,
    pub offset: usize,
}

/// One name in a text.
#[derive(Clone)]
pub struct Occurrence {
    pub name: String,
    pub kind: MeaningKind,
    pub location: Location,
    /// What is built in or native has none, and neither has the field of a record.
    pub definition: Option<Place>,
    /// Whether an importer has written it. Its location is then what it stands for in the imported file.
    pub is_imported: bool,
}

/// The names of a scenario and of all that it uses.
pub struct Bindings {
    /// The full path of the scenario's own file.
    pub root: String,
    pub names: BTreeMap<Place, Occurrence>,
    /// The full paths of all its files.
    pub files: BTreeSet<String>,
    /// The first error, with its file and line.
    pub error: Option<String>,
}

impl Bindings {
    pub fn of(scenario: &Scenario) -> Self {
        let analysis = scenario.ask(&scenario.file.text, Some(Question::Bindings));
        let sources = &analysis.sources;
        let mut names = BTreeMap::new();
        for (span, binding) in analysis.probe.bindings {
            let Some(span) = span_of_name(span, &binding.name, sources) else { continue };
            let occurrence = Occurrence {
                name: binding.name,
                kind: binding.kind,
                location: Location::new(span, sources),
                definition: binding.definition.map(|span| Place::of(span, sources)),
                is_imported: sources.get(span.file).is_imported(),
            };
            names.insert(Place::of(span, sources), occurrence);
        }
        let error = analysis.diagnostics.iter().find(|found| found.is_error()).map(|error| match error.span {
            Some(span) => format!("{}: {}", file_and_line(&Location::new(span, sources)), error.message),
            None => error.message.clone(),
        });
        let files = sources.all().map(|source| source.identity.to_string()).collect();
        Self { root: scenario.file.full_path.clone(), names, files, error }
    }

    /// The name that holds an offset of a file, or ends there.
    pub fn name_at(&self, full_path: &str, offset: usize) -> Option<(&Place, &Occurrence)> {
        let (place, occurrence) = self.names.range(..=Place { full_path: full_path.into(), offset }).next_back()?;
        (place.full_path == full_path && offset <= occurrence.location.bytes.end).then_some((place, occurrence))
    }
}

impl Place {
    fn of(span: Span, sources: &Sources) -> Self {
        Self { full_path: sources.get(span.file).identity.to_string(), offset: span.start as usize }
    }
}

/// Such as `lamp.sdl:3`.
pub fn file_and_line(location: &Location) -> String {
    let before = location.text.get(..location.bytes.start).unwrap_or_default();
    format!("{}:{}", file_name(&location.full_path), before.matches('\n').count() + 1)
}

pub fn file_name(full_path: &str) -> &str {
    full_path.rsplit('/').next().unwrap_or(full_path)
}

/// The span of an expression includes its parentheses. One that does not spell the name is an implicit use of it.
fn span_of_name(span: Span, name: &str, sources: &Sources) -> Option<Span> {
    let text = sources.text(span);
    if text == name {
        return Some(span);
    }
    let parts: Vec<Range<usize>> = tokens(text)
        .filter(|(class, bytes)| *class != TokenClass::Comment && !matches!(&text[bytes.clone()], "(" | ")"))
        .map(|(_, bytes)| bytes)
        .collect();
    let spelling: String = parts.iter().map(|bytes| &text[bytes.clone()]).collect();
    let start = span.start + parts.first()?.start as u32;
    let end = span.start + parts.last()?.end as u32;
    (spelling == name).then_some(Span { start, end, ..span })
}
