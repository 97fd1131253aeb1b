//! The scripts that an editor knows of, and which of them use which.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use sdl::{Engine, Limits};
use sdl_syntax::parse;
use sdl_syntax::tree::Item;

use crate::scenario::{OWN_FILE, OpenFile, Scenario, full_path};

/// Every script that may hold a name: the open files, and those on the disk around them.
pub struct Workspace<'a> {
    engine: &'a Engine,
    /// By their full paths.
    files: BTreeMap<String, OpenFile>,
    /// For the full path of a file, those of the files that have a `use` of it.
    users: BTreeMap<String, Vec<String>>,
}

impl<'a> Workspace<'a> {
    /// Of two files with one full path the first counts, so the open ones must come first. `read` gives the text of a
    /// used script that is not among them.
    pub fn new(engine: &'a Engine, files: Vec<OpenFile>, read: impl Fn(&Path) -> Option<OpenFile>) -> Self {
        let mut workspace = Self { engine, files: BTreeMap::new(), users: BTreeMap::new() };
        let mut waiting = std::collections::VecDeque::from(files);
        while let Some(file) = waiting.pop_front() {
            if workspace.files.contains_key(&file.full_path) {
                continue;
            }
            let folder = Path::new(&file.path).parent().unwrap_or(Path::new(""));
            for written in used_files(&file.text) {
                let path = folder.join(written);
                let users = workspace.users.entry(full_path(&path)).or_default();
                if users.is_empty() {
                    waiting.extend(read(&path));
                }
                users.push(file.full_path.clone());
            }
            workspace.files.insert(file.full_path.clone(), file);
        }
        workspace
    }

    /// The file, and each that uses it directly or through others.
    pub(crate) fn with_its_users(&self, full_path: &str) -> Vec<&OpenFile> {
        let mut found = BTreeSet::from([full_path]);
        let mut waiting = vec![full_path];
        while let Some(used) = waiting.pop() {
            for user in self.users.get(used).into_iter().flatten() {
                if found.insert(user) {
                    waiting.push(user);
                }
            }
        }
        found.into_iter().filter_map(|path| self.file(path)).collect()
    }

    pub(crate) fn file(&self, full_path: &str) -> Option<&OpenFile> {
        self.files.get(full_path)
    }

    /// A file as a scenario of its own, in which the texts of `edited` take the place of the workspace's.
    pub(crate) fn scenario<'s>(&'s self, file: &'s OpenFile, edited: &'s [OpenFile]) -> Scenario<'s> {
        let file = edited.iter().find(|edited| edited.full_path == file.full_path).unwrap_or(file);
        Scenario { engine: self.engine, file, open_files: edited.iter().chain(self.files.values()).collect() }
    }
}

fn used_files(text: &str) -> Vec<String> {
    let mut paths = Vec::new();
    if text.contains("use") {
        for item in parse(OWN_FILE, text, Limits::default().nesting).script.items {
            if let Item::Use { path, library: false, .. } = item {
                paths.push(path.to_string());
            }
        }
    }
    paths
}
