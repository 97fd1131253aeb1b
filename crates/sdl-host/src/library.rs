//! Model libraries, and types that are written as theirs are.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use sdl_mechanics::object_type;
use sdl_plugin::loader::{Kind, find, load};

use sdl_sim::engine::LibraryFile;

use crate::files::hash;
use crate::journal::RecordedLibrary;
use crate::paths::full_path;
use crate::{Engine, Error, Fault, Model, ObjectType};

impl Engine {
    /// Lets scripts load model libraries, whose native code runs with all the rights of this process.
    pub fn allow_libraries(&mut self, allow: bool) {
        let loader = |name: &str| load_file(&find(name)?, None);
        self.registry.libraries.loader = allow.then(|| Arc::new(loader) as _);
    }

    /// Makes scripts get the libraries that a journal has recorded, and only if those have not changed.
    pub(crate) fn load_as_recorded(&mut self, libraries: Vec<RecordedLibrary>) {
        let loader = move |name: &str| match libraries.iter().find(|library| library.name == name) {
            Some(library) if Path::new(&library.path).exists() => load_file(library.path.as_ref(), Some(&library.hash)),
            recorded => load_file(&find(name)?, recorded.map(|library| library.hash.as_str())),
        };
        if self.registry.libraries.loader.is_some() {
            self.registry.libraries.loader = Some(Arc::new(loader));
        }
    }

    /// Adds a type that is written for a model library, such as one with states and ports, with no library.
    pub fn register_model<T: Model>(&mut self) -> Result<(), Error> {
        self.register_type(object_type(Kind::of::<T>()?))
    }
}

fn load_file(path: &Path, recorded_hash: Option<&str>) -> Result<(LibraryFile, Vec<ObjectType>), Fault> {
    /// The hash of each file that this process has loaded. The system would hand out that code again, and not the new.
    static LOADED: Mutex<BTreeMap<PathBuf, String>> = Mutex::new(BTreeMap::new());

    // If it cannot be read, loading it gives the reason.
    let contents = if path.is_file() { std::fs::read(path).unwrap_or_default() } else { Vec::new() };
    let file = LibraryFile { path: full_path(path), hash: hash(&contents) };
    if recorded_hash.is_some_and(|recorded| recorded != file.hash) {
        return Err(format!("`{}` has changed since the journal was written", path.display()).into());
    }
    let mut loaded = LOADED.lock().unwrap_or_else(PoisonError::into_inner);
    if loaded.get(&file.path).is_some_and(|earlier| *earlier != file.hash) {
        let fault = Fault::from(format!("`{}` has changed since this process loaded it", path.display()));
        return Err(fault.hint("a library cannot be unloaded, so start the program again"));
    }
    let types = load(path)?.into_iter().map(object_type).collect();
    loaded.insert(file.path.clone(), file.hash.clone());
    Ok((file, types))
}
