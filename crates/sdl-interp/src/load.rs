//! Reads a script and all that it uses, and puts their items in the order in which they run.

use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use ecow::EcoString;
use sdl_sim::Import;
use sdl_sim::engine::{Imported, Registry};
use sdl_syntax::tree::{Item, NamedArgument};
use sdl_syntax::{Diagnostic, FileId, Severity, Span};

use crate::check::symbols::Symbols;
use crate::{Limits, imported};

/// How the host lets a script reach files.
pub trait Files {
    /// Reads `path` as written in `from`, or says why not.
    fn read(&mut self, from: &Source, path: &str) -> Result<Source, String>;
}

#[derive(Clone, Debug)]
pub struct Source {
    /// As diagnostics show it.
    pub name: EcoString,
    /// The same for every way of naming one file.
    pub identity: EcoString,
    pub text: Arc<str>,
    /// Where each line starts, found when a place is first shown.
    lines: Arc<OnceLock<Vec<usize>>>,
}

impl Source {
    pub fn new(name: &str, identity: &str, text: &str) -> Self {
        Self { name: name.into(), identity: identity.into(), text: text.into(), lines: Arc::default() }
    }

    /// The number, from 1, and the start of the line that holds a byte. A byte order mark is before the first line.
    pub fn line_at(&self, offset: usize) -> (usize, usize) {
        let first = if self.text.starts_with('\u{feff}') { 3.min(offset) } else { 0 };
        let lines = self.lines.get_or_init(|| self.text.match_indices('\n').map(|(end, _)| end + 1).collect());
        let before = lines.partition_point(|&start| start <= offset);
        (before + 1, before.checked_sub(1).map_or(first, |line| lines[line]))
    }
}

/// Every text of a program, by its [`FileId`].
#[derive(Clone, Debug, Default)]
pub struct Sources(Vec<Arc<Source>>);

impl Sources {
    pub fn get(&self, file: FileId) -> &Arc<Source> {
        &self.0[file.0 as usize]
    }

    pub fn text(&self, span: Span) -> &str {
        self.get(span.file).text.get(span.range()).unwrap_or_default()
    }

    /// A path that is written in one file, as the first file would write it.
    pub fn seen_from_the_first(&self, file: FileId, written: &str) -> String {
        let [first, own] = [FileId(0), file].map(|file| Path::new(&*self.get(file).identity).parent());
        let folder = own.zip(first).map(|(own, first)| own.strip_prefix(first).unwrap_or(own));
        folder.map_or(written.into(), |folder| folder.join(written).display().to_string())
    }

    pub fn add(&mut self, source: Source) -> FileId {
        self.0.push(Arc::new(source));
        FileId(self.0.len() as u32 - 1)
    }
}

#[derive(Default)]
pub struct Loaded {
    /// With each `use` replaced by that file's items, and without the `scenario`s.
    pub items: Vec<Item>,
    /// Of each `scenario`. A later one overrides an earlier.
    pub scenarios: Vec<(Span, Vec<NamedArgument>)>,
    /// How many texts were read, and the first of them.
    pub files: usize,
    pub first: FileId,
    pub errors: Vec<Diagnostic>,
    /// Set if checking the items would only give errors that follow from these.
    pub incomplete: bool,
    /// A place in the first text that an editor asks about.
    pub probe: Option<u32>,
}

pub struct Loader<'a> {
    pub sources: &'a mut Sources,
    pub symbols: &'a mut Symbols,
    pub registry: &'a mut Arc<Registry>,
    pub files: &'a mut dyn Files,
    pub limits: &'a Limits,
}

impl Loader<'_> {
    pub fn load(mut self, source: Source) -> Loaded {
        let mut loaded = Loaded { first: FileId(self.sources.0.len() as u32), ..Loaded::default() };
        self.include(source, None, &mut Vec::new(), &mut loaded);
        loaded
    }

    fn include(&mut self, source: Source, used_at: Option<Span>, chain: &mut Vec<Source>, loaded: &mut Loaded) {
        let largest = self.limits.source_bytes.min(u32::MAX as usize);
        if source.text.len() > largest {
            let message = format!("`{}` is larger than the limit of {largest} bytes for a source file", source.name);
            return loaded.refuse(Diagnostic::error(used_at, message));
        }
        self.symbols.files.insert(source.identity.clone());
        let file = self.sources.add(source.clone());
        // An editor shows a new line there, where a comment would silently go on.
        let is_lone =
            |&(at, _): &(usize, &str)| !matches!(source.text.as_bytes().get(at + 1), Some(b'\n' | b'\r') | None);
        if let Some((at, _)) = source.text.match_indices('\r').find(is_lone) {
            let error = Diagnostic::error(
                Span { file, start: at as u32, end: at as u32 + 1 },
                "a line ends in a lone carriage return",
            );
            return loaded.refuse(error.hint("save the file with LF or CRLF line ends"));
        }
        loaded.files += 1;
        if self.import(file, &source, loaded) {
            return;
        }
        let parsed = sdl_syntax::parse(file, &source.text, self.limits.nesting);
        loaded.errors.extend(parsed.errors);
        loaded.incomplete |= !parsed.trustworthy;

        chain.push(source);
        let mut scenario: Option<(Span, _)> = None;
        for item in parsed.script.items {
            match item {
                Item::Use { path, library: true, span } => {
                    if let Err(fault) = Arc::make_mut(self.registry).use_library(&path) {
                        loaded.refuse(
                            fault.hints().iter().fold(Diagnostic::error(span, fault.message()), Diagnostic::hint),
                        );
                    }
                }
                Item::Use { path, span, .. } => match self.resolve(&path, chain) {
                    Ok(used) if self.symbols.files.contains(&used.identity) => {}
                    Ok(used) => crate::deeper(|| self.include(used, Some(span), chain, loaded)),
                    Err(message) => loaded.refuse(Diagnostic::error(span, message)),
                },
                Item::Scenario { settings, span } => match &scenario {
                    None => scenario = Some((span, settings)),
                    Some((first, _)) => loaded.errors.push(
                        Diagnostic::error(span, "a file has at most one `scenario`")
                            .trace(*first, "the first is here")
                            .hint("move these settings into the first"),
                    ),
                },
                item => loaded.items.push(item),
            }
        }
        chain.pop();
        // Last, so that a file overrides those that it uses.
        loaded.scenarios.extend(scenario);
    }

    /// Hands a file to the importer for its extension, and says whether there is one.
    fn import(&mut self, file: FileId, source: &Source, loaded: &mut Loaded) -> bool {
        let importer = extension(&source.name).and_then(|extension| self.registry.importers.get(&*extension).cloned());
        let Some(importer) = importer else { return false };
        let (text, registry) = (source.text.trim_start_matches('\u{feff}'), Arc::make_mut(self.registry));
        let offset = |offset| (source.text.len() - text.len() + text.floor_char_boundary(offset)) as u32;
        let place =
            |bytes: Range<usize>| Span { file, start: offset(bytes.start), end: offset(bytes.end.max(bytes.start)) };
        let known = registry.types().len();
        let Imported { remarks, deeds, settings } = Import::run(text, registry, |import| importer(import));
        for remark in remarks {
            let severity = if remark.is_error { Severity::Error } else { Severity::Warning };
            let diagnostic = Diagnostic::new(severity, place(remark.at), remark.fault.message());
            loaded.errors.push(remark.fault.hints().iter().fold(diagnostic, Diagnostic::hint));
            loaded.incomplete |= remark.is_error;
        }
        if let Err(fault) = registry.link() {
            loaded.refuse(Diagnostic::error(None, fault.to_string()));
        }
        if registry.types().len() > known && deeds.is_empty() {
            let name = Path::new(&*source.identity).file_name().unwrap_or_default().to_string_lossy();
            self.symbols.imports.push(self.sources.seen_from_the_first(file, &name));
        }
        loaded.items.extend(imported::statements(deeds, &place));
        let settings: Vec<_> =
            settings.into_iter().map(|(name, (at, value))| imported::setting(&name, &value, place(at))).collect();
        loaded.scenarios.extend(settings.first().map(|first| first.name.span).map(|span| (span, settings)));
        true
    }

    fn resolve(&mut self, path: &str, chain: &[Source]) -> Result<Source, String> {
        let known: Vec<_> = ["sdl"].into_iter().chain(self.registry.importers.keys().map(EcoString::as_str)).collect();
        if extension(path).is_some_and(|extension| !known.contains(&&*extension)) {
            return Err(format!("cannot use \"{path}\": `use` takes files that end in `.{}`", known.join("`, `.")));
        }
        if chain.len() > self.limits.nesting {
            return Err(format!("`use` is nested more than {} deep", self.limits.nesting));
        }
        let used = self.files.read(&chain[chain.len() - 1], path)?;
        match chain.iter().position(|source| source.identity == used.identity) {
            None => Ok(used),
            Some(start) => {
                let names: Vec<_> = chain[start..].iter().chain([&used]).map(|source| source.name.as_str()).collect();
                Err(format!("these files form a cycle: {}", names.join(" uses ")))
            }
        }
    }
}

fn extension(path: &str) -> Option<String> {
    Path::new(path).extension().map(|extension| extension.to_string_lossy().to_lowercase())
}

impl Loaded {
    fn refuse(&mut self, error: Diagnostic) {
        self.errors.push(error);
        self.incomplete = true;
    }
}
