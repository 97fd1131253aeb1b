//! Reads a script and all that it uses, and puts their items in the order in which they run.

mod script_types;

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use ecow::{EcoString, eco_format};
use sdl_sim::engine::{ImportFiles, ImportRequest, Registry, ScriptTypes, Set};
use sdl_sim::{Fault, Params};
use sdl_syntax::tree::{Expr, ExprKind, Item, Name, NamedArgument, Statement, StatementKind};
use sdl_syntax::{Diagnostic, FileId, RESERVED_WORDS, Severity, Span};

use crate::builtins::VALUES;
use crate::check::symbols::Symbols;
use crate::{Limits, Source, Sources};

/// How an order of battle starts. The number of its format follows.
pub const SAVED_HEADER: &str = "// SDL order of battle";

/// How the host lets a script reach files.
pub trait Files: Send + Sync {
    /// Reads `path` as written in `from`, or says why not.
    fn read(&mut self, from: &Source, path: &str) -> Result<Source, String>;

    /// The sorted names of the files with an extension in `folder`, as that is written in `from`.
    fn list(&mut self, from: &Source, folder: &str, extension: &str) -> Result<Vec<String>, String>;

    /// Whether the texts are those of a recorded run. They have run before, so no lint may refuse them now.
    fn are_recorded(&self) -> bool {
        false
    }
}

#[derive(Default)]
pub struct Loaded {
    /// The items, with each `use` replaced by that file's own, and without the `scenario`s.
    pub items: Vec<Item>,
    /// The settings of each `scenario`. A later one overrides an earlier.
    pub scenarios: Vec<(Span, Vec<NamedArgument>)>,
    /// How many texts were read.
    pub files: usize,
    /// The first of them.
    pub first: FileId,
    pub errors: Vec<Diagnostic>,
    /// Whether so much is missing that checking the items would only give errors that follow from these.
    pub incomplete: bool,
    /// What an editor asks about the texts.
    pub probe: Option<crate::Question>,
    /// The texts that are orders of battle.
    saved: Set<FileId>,
    has_syntax_errors: bool,
    /// Whether an importer has asked for the scripts' types before they were known.
    needs_script_types: bool,
    script_types: Option<ScriptTypes>,
}

pub struct Loader<'a> {
    pub sources: &'a mut Sources,
    pub symbols: &'a mut Symbols,
    pub registry: &'a mut Arc<Registry>,
    pub files: &'a mut dyn Files,
    pub limits: &'a Limits,
    /// The values that the host has given to the fixed `param`s of imported files.
    pub given: &'a Params,
}

impl Loader<'_> {
    pub fn load(mut self, source: Source) -> Loaded {
        let sources = self.sources.clone();
        let symbols = self.symbols.clone();
        let registry = self.registry.clone();
        let loaded = self.load_once(source.clone(), None);
        if loaded.needs_script_types
            && let Some(script_types) = self.find_script_types(&loaded)
        {
            *self.sources = sources;
            *self.symbols = symbols;
            *self.registry = registry;
            return self.load_once(source, Some(script_types));
        }
        loaded
    }

    fn load_once(&mut self, source: Source, script_types: Option<ScriptTypes>) -> Loaded {
        let mut loaded = Loaded { first: self.sources.next_id(), script_types, ..Loaded::default() };
        self.include(source, None, &mut Vec::new(), &mut loaded);
        self.drop_saved_copies(&mut loaded);
        loaded
    }

    fn include(&mut self, source: Source, used_at: Option<Span>, chain: &mut Vec<Source>, loaded: &mut Loaded) {
        let largest = self.limits.source_bytes.min(u32::MAX as usize);
        if source.text.len() > largest {
            let message = format!("`{}` is larger than the limit of {largest} bytes for a source file", source.name);
            return loaded.refuse(Diagnostic::error(used_at, message));
        }
        self.symbols.files.insert(source.identity.clone(), ());
        let file = self.sources.add(source.clone());
        // An editor shows a new line there, but a `//` comment would go on and silently swallow that line.
        if let Some(at) = lone_carriage_return(&source.text) {
            let span = Span { file, start: at as u32, end: at as u32 + 1 };
            let error = Diagnostic::error(span, "a line ends in a lone carriage return");
            return loaded.refuse(error.hint("save the file with LF or CRLF line ends"));
        }
        loaded.files += 1;
        if extension(&source.name).is_some_and(|extension| self.registry.importers.contains_key(&*extension)) {
            if let Some(script) = self.import(file, &source, loaded) {
                let file = self.sources.add(script.clone());
                self.add_items(file, script, chain, loaded);
            }
            return;
        }
        self.add_items(file, source.clone(), chain, loaded);
        if source.text.trim_start_matches('\u{feff}').starts_with(SAVED_HEADER) {
            loaded.saved.insert(file);
            loaded.items.push(end_marker(&source.identity, file));
        }
    }

    fn add_items(&mut self, file: FileId, source: Source, chain: &mut Vec<Source>, loaded: &mut Loaded) {
        let parsed = sdl_syntax::parse(file, &source.text, self.limits.nesting);
        loaded.has_syntax_errors |= !parsed.errors.is_empty();
        loaded.errors.extend(parsed.errors);
        loaded.errors.extend(parsed.lints);
        loaded.incomplete |= !parsed.trustworthy;
        chain.push(source);
        let mut scenario: Option<(Span, _)> = None;
        for item in parsed.script.items {
            match item {
                Item::Use { path, library: true, span } => {
                    if let Err(fault) = Arc::make_mut(self.registry).use_library(&path) {
                        loaded.refuse(diagnostic(Severity::Error, span, &fault));
                    }
                }
                Item::Use { path, span, .. } => match self.resolve(&path, chain) {
                    Ok(used) if self.symbols.files.contains_key(&used.identity) => {}
                    Ok(used) => crate::with_stack_room(|| self.include(used, Some(span), chain, loaded)),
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
        // This comes last, so that a file overrides those that it uses.
        loaded.scenarios.extend(scenario);
    }

    /// Hands a file to the importer for its extension, and gives the SDL text for it, unless it has errors.
    fn import(&mut self, file: FileId, source: &Source, loaded: &mut Loaded) -> Option<Source> {
        let importer = self.registry.importers.get(&*extension(&source.name)?)?.clone();
        let text = source.text.trim_start_matches('\u{feff}');
        let offset = |offset| (source.text.len() - text.len() + text.floor_char_boundary(offset)) as u32;
        let place =
            |bytes: Range<usize>| Span { file, start: offset(bytes.start), end: offset(bytes.end.max(bytes.start)) };

        let registry = Arc::make_mut(self.registry);
        let known_types = registry.types().len();
        let mut reserved = RESERVED_WORDS.to_vec();
        reserved.extend(VALUES.iter().map(|value| value.name));
        let request = ImportRequest {
            text,
            is_scenario: file == FileId(0),
            given: self.given,
            reserved: &reserved,
            script_types: loaded.script_types.as_ref(),
        };
        let mut files = FilesOfImport { files: self.files, from: source, read: &mut self.symbols.read_by_importers };
        let imported = request.run(registry, &mut files, |import| importer(import));

        let is_refused = imported.remarks.iter().any(|remark| remark.is_error);
        loaded.incomplete |= is_refused;
        loaded.needs_script_types |= imported.needs_script_types;
        for remark in imported.remarks {
            let severity = if remark.is_error { Severity::Error } else { Severity::Warning };
            loaded.errors.push(diagnostic(severity, place(remark.at), &remark.fault));
        }
        if let Err(fault) = registry.link() {
            loaded.refuse(Diagnostic::error(None, fault.to_string()));
        }
        if registry.types().len() > known_types && imported.script.is_empty() {
            let name = Path::new(&*source.identity).file_name().unwrap_or_default().to_string_lossy();
            self.symbols.imports.push(self.sources.seen_from_the_first(file, &name));
        }
        self.symbols.fixed_params.extend(imported.fixed_params);
        if !is_refused && !imported.used_script_types.is_empty() {
            // The text is the next source to be added.
            let names = imported.used_script_types.into_iter().collect();
            self.symbols.script_types_in_imports.insert(self.sources.next_id(), names);
        }
        let origins = imported.origins.into_iter().map(|(start, bytes)| (start, place(bytes))).collect();
        (!is_refused).then(|| source.imported_as(&imported.script, origins))
    }

    fn resolve(&mut self, path: &str, chain: &[Source]) -> Result<Source, String> {
        // A file of any other kind is not read at all, since errors would show its lines.
        let known: Vec<_> = ["sdl"].into_iter().chain(self.registry.importers.keys().map(EcoString::as_str)).collect();
        let is_usable = match extension(path) {
            Some(extension) => known.contains(&extension.as_str()),
            // A journal of format 1 may hold a `use` of a file with no extension.
            None => self.files.are_recorded(),
        };
        if !is_usable {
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

    /// An order of battle holds copies of the declarations that its objects need. A copy is dropped if the original is
    /// there too, so that the file can be used from the scenario that it was saved from.
    fn drop_saved_copies(&self, loaded: &mut Loaded) {
        if loaded.saved.is_empty() {
            return;
        }
        let names = loaded.items.iter().filter_map(Item::declared_name);
        let originals = names.filter(|name| !loaded.saved.contains(&name.span.file));
        let mut declared: Set<EcoString> = originals.map(|name| name.text.clone()).collect();
        loaded.items.retain(|item| match item.declared_name() {
            Some(name) if loaded.saved.contains(&name.span.file) && !name.text.contains(' ') => {
                !self.symbols.declarations.contains_key(&name.text) && declared.insert(name.text.clone())
            }
            _ => true,
        });
    }
}

/// The host's files, as the importer of `from` sees them.
struct FilesOfImport<'a> {
    files: &'a mut dyn Files,
    from: &'a Source,
    /// The identity of each file that has been read.
    read: &'a mut Set<EcoString>,
}

impl ImportFiles for FilesOfImport<'_> {
    fn read(&mut self, path: &str) -> Result<String, Fault> {
        let source = self.files.read(self.from, path)?;
        self.read.insert(source.identity.clone());
        Ok(source.text.trim_start_matches('\u{feff}').to_owned())
    }

    fn list(&mut self, folder: &str, extension: &str) -> Result<Vec<String>, Fault> {
        Ok(self.files.list(self.from, folder, extension)?)
    }
}

/// The variable that is defined once an order of battle has run to its end. It has a space, so no script can name it.
pub fn end_marker_name(identity: &str) -> EcoString {
    eco_format!("end of {identity}")
}

fn end_marker(identity: &str, file: FileId) -> Item {
    let span = Span { file, start: 0, end: 0 };
    let name = Name { text: end_marker_name(identity), span };
    let value = Expr { kind: ExprKind::Bool(true), span };
    Item::Statement(Statement { kind: StatementKind::Let { name, ty: None, value }, span })
}

fn lone_carriage_return(text: &str) -> Option<usize> {
    let mut offsets = text.match_indices('\r').map(|(offset, _)| offset);
    offsets.find(|offset| !matches!(text.as_bytes().get(offset + 1), Some(b'\n' | b'\r') | None))
}

fn diagnostic(severity: Severity, span: Span, fault: &Fault) -> Diagnostic {
    Diagnostic { hints: fault.hints().to_vec(), ..Diagnostic::new(severity, span, fault.message()) }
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
