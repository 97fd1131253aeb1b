//! The folders that the editor has open, and the scripts on the disk in them.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use sdl_ide::OpenFile;
use serde_json::Value;

use super::document::local_path;

/// These hold what tools have built or fetched, which is large and not the user's to edit.
const SKIPPED_FOLDERS: [&str; 2] = ["target", "node_modules"];

pub struct Folders(BTreeSet<PathBuf>);

impl Folders {
    /// Takes the parameters of `initialize`, in which older clients name a single root.
    pub fn new(params: &Value) -> Self {
        let mut folders: BTreeSet<_> = paths(&params["workspaceFolders"]).collect();
        if folders.is_empty() {
            let root = params["rootUri"].as_str().and_then(local_path);
            folders.extend(root.as_deref().or(params["rootPath"].as_str()).map(PathBuf::from));
        }
        Self(folders)
    }

    /// Takes the parameters of `workspace/didChangeWorkspaceFolders`.
    pub fn change(&mut self, params: &Value) {
        for removed in paths(&params["event"]["removed"]) {
            self.0.remove(&removed);
        }
        self.0.extend(paths(&params["event"]["added"]));
    }

    /// The scripts in and below the folders, and those beside `file`, which may be outside them all.
    pub fn scripts(&self, file: &Path) -> Vec<OpenFile> {
        let mut scripts = Vec::new();
        let mut waiting: Vec<_> = self.0.iter().cloned().collect();
        while let Some(folder) = waiting.pop() {
            waiting.extend(read_folder(&folder, &mut scripts));
        }
        if let Some(folder) = file.parent().filter(|folder| folder.is_absolute()) {
            read_folder(folder, &mut scripts);
        }
        // The order of a folder's entries must not decide which refusal is reported.
        scripts.sort_by(|a, b| a.path.cmp(&b.path));
        scripts
    }
}

pub fn read_script(path: &Path) -> Option<OpenFile> {
    if path.extension()? != "sdl" || !path.is_file() {
        return None;
    }
    Some(OpenFile::new(path.to_str()?.into(), &fs::read_to_string(path).ok()?))
}

/// Adds a folder's own scripts, and gives the folders in it. A link to a folder is left out, since it may form a loop.
fn read_folder(folder: &Path, scripts: &mut Vec<OpenFile>) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            scripts.extend(read_script(&entry.path()));
        } else if !name.starts_with('.') && !SKIPPED_FOLDERS.contains(&name.as_str()) {
            folders.push(entry.path());
        }
    }
    folders
}

fn paths(folders: &Value) -> impl Iterator<Item = PathBuf> {
    folders.as_array().into_iter().flatten().filter_map(|folder| local_path(folder["uri"].as_str()?)).map(PathBuf::from)
}
