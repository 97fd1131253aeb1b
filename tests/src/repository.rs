//! Finds the scripts and the pages of the repository. Each list is sorted.

use std::fs;
use std::path::{Path, PathBuf};

/// The top of the workspace.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("this package is inside the workspace")
}

/// The scripts that state their own result.
pub fn script_cases() -> Vec<PathBuf> {
    files(&root().join("tests/scripts"), "sdl")
}

/// The example scenarios, but for those that need their library built first.
pub fn examples() -> Vec<PathBuf> {
    let mut examples = files(&root().join("examples"), "sdl");
    examples.retain(|path| !path.starts_with(root().join("examples/libraries")));
    examples
}

/// The README and the manual.
pub fn pages() -> Vec<PathBuf> {
    let mut pages = files(&root().join("docs"), "md");
    pages.insert(0, root().join("README.md"));
    pages
}

/// The text of a file, without its BOM.
pub fn read(path: &Path) -> String {
    let text = fs::read_to_string(path).unwrap_or_else(|error| panic!("cannot read {}: {error}", path.display()));
    text.trim_start_matches('\u{feff}').to_owned()
}

fn files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let mut found = Vec::new();
    let mut folders = vec![folder.to_owned()];
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder).expect("the folder can be listed") {
            let path = entry.expect("the folder can be listed").path();
            // A folder named `parts` holds files that other scripts `use`.
            if path.is_dir() && !path.ends_with("parts") {
                folders.push(path);
            } else if path.extension().is_some_and(|its| its == extension) {
                found.push(path);
            }
        }
    }
    assert!(!found.is_empty(), "{} holds no .{extension} file", folder.display());
    found.sort();
    found
}
