//! The texts of a program.

use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, OnceLock};

use ecow::EcoString;
use sdl_syntax::{Diagnostic, FileId, Span};

use crate::shared::SharedList;

#[derive(Clone, Debug)]
pub struct Source {
    /// The name as diagnostics show it.
    pub name: EcoString,
    /// A text that is the same for every way of naming one file: its full path, if it is a file.
    pub identity: EcoString,
    pub text: Arc<str>,
    /// Where each line starts, found when a place is first shown.
    lines: Arc<OnceLock<Vec<usize>>>,
    /// For text that an importer has written: where each piece starts, and what it stands for in the imported file.
    origins: Option<Arc<[(usize, Span)]>>,
}

impl Source {
    pub fn new(name: &str, identity: &str, text: &str) -> Self {
        Self { name: name.into(), identity: identity.into(), text: text.into(), lines: Arc::default(), origins: None }
    }

    /// The SDL text that an importer has written for this file.
    pub(crate) fn imported_as(&self, script: &str, origins: Vec<(usize, Span)>) -> Self {
        Self { origins: Some(origins.into()), ..Self::new(&self.name, &self.identity, script) }
    }

    pub fn is_imported(&self) -> bool {
        self.origins.is_some()
    }

    /// The number, from 1, and the start of the line that holds a byte. A byte order mark is before the first line.
    pub fn line_at(&self, offset: usize) -> (usize, usize) {
        let first = if self.text.starts_with('\u{feff}') { 3.min(offset) } else { 0 };
        let lines = self.lines.get_or_init(|| self.text.match_indices('\n').map(|(end, _)| end + 1).collect());
        let before = lines.partition_point(|&start| start <= offset);
        (before + 1, before.checked_sub(1).map_or(first, |line| lines[line]))
    }

    /// Its folder, unless it is an input that no file holds.
    fn folder(&self) -> Option<&Path> {
        Path::new(&*self.identity).parent().filter(|folder| folder.is_absolute())
    }
}

/// Every text of a program, by its [`FileId`].
#[derive(Clone, Debug, Default)]
pub struct Sources(SharedList<Arc<Source>>);

impl Sources {
    pub fn get(&self, file: FileId) -> &Arc<Source> {
        &self.0[file.0 as usize]
    }

    pub fn all(&self) -> impl Iterator<Item = &Source> {
        self.0.iter_from(0).map(|source| &**source)
    }

    pub fn text(&self, span: Span) -> &str {
        self.get(span.file).text.get(span.range()).unwrap_or_default()
    }

    /// The place that a reader knows: in the imported file, if an importer has written the text at `span`.
    pub fn original(&self, span: Span) -> Span {
        let Some(origins) = &self.get(span.file).origins else { return span };
        let after = origins.partition_point(|&(start, _)| start <= span.start as usize);
        origins.get(after.saturating_sub(1)).map_or(span, |&(_, origin)| origin)
    }

    /// Makes diagnostics point to their [`original`](Self::original) places, and puts them in the order of the text.
    pub(crate) fn arrange(&self, diagnostics: &mut Vec<Diagnostic>) {
        for diagnostic in diagnostics.iter_mut() {
            if let Some(span) = diagnostic.span.filter(|span| self.get(span.file).is_imported()) {
                diagnostic.span = Some(self.original(span));
                diagnostic.fixes.clear();
            }
            for (span, _) in &mut diagnostic.trace {
                *span = self.original(*span);
            }
        }
        diagnostics.sort_by_key(|diagnostic| diagnostic.span);
        diagnostics.dedup();
    }

    /// A path that is written in one file, as the first file would write it.
    pub fn seen_from_the_first(&self, file: FileId, written: &str) -> String {
        match (self.get(file).folder(), self.get(FileId(0)).folder()) {
            (Some(own), Some(first)) => relative_path(own, first).join(written).display().to_string(),
            _ => written.into(),
        }
    }

    pub fn add(&mut self, source: Source) -> FileId {
        self.0.push(Arc::new(source));
        FileId(self.0.len() as u32 - 1)
    }

    pub(crate) fn next_id(&self) -> FileId {
        FileId(self.0.len() as u32)
    }
}

/// The way from `folder` to `path`, which are both absolute. It is `path` itself if they have no common root.
pub fn relative_path(path: &Path, folder: &Path) -> PathBuf {
    let common = path.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
    if common == 0 {
        return path.into();
    }
    let upwards = folder.components().skip(common).map(|_| Component::ParentDir);
    upwards.chain(path.components().skip(common)).collect()
}
