//! Paths as stored files hold them: relative, so that a folder can be moved or shared.

use std::path::{Component, Path, PathBuf};

pub use sdl_interp::relative_path;

/// The one path of a file behind any links and `..`, also of one that has yet to be saved.
pub fn full_path(path: &Path) -> PathBuf {
    let in_its_folder = || Some(Path::new(".").join(path.parent()?).canonicalize().ok()?.join(path.file_name()?));
    let canonical = Path::new(".").join(path).canonicalize().ok().or_else(in_its_folder);
    canonical.unwrap_or_else(|| without_detours(&std::path::absolute(path).unwrap_or_else(|_| path.into())))
}

/// The folder that a file's name has in it, which is empty for the working directory.
pub fn folder_of(name: &str) -> &Path {
    Path::new(name).parent().unwrap_or(Path::new(""))
}

/// The relative path by which a file in `folder` can name `file`.
pub fn path_from(folder: impl AsRef<Path>, file: impl AsRef<Path>) -> PathBuf {
    let (folder, file) = (full_path(folder.as_ref()), file.as_ref());
    // A file that is a link keeps its own name, and so still leads to whatever the link is changed to.
    match (file.parent(), file.file_name()) {
        (Some(parent), Some(name)) => relative_path(&full_path(parent), &folder).join(name),
        _ => relative_path(&full_path(file), &folder),
    }
}

/// The way to an absolute path from the working directory.
pub fn from_here(path: &Path) -> PathBuf {
    relative_path(path, &full_path(Path::new(".")))
}

/// Takes out each `..` with the folder before it. That is right only for folders that are no links.
pub fn without_detours(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match (component, plain.components().next_back()) {
            (Component::CurDir, _) => {}
            (Component::ParentDir, Some(Component::Normal(_))) => _ = plain.pop(),
            _ => plain.push(component),
        }
    }
    plain
}
