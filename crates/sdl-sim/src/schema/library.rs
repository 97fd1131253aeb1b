//! The model libraries that a program has asked for.

use std::path::PathBuf;
use std::sync::Arc;

use crate::engine::{Map, Registry};
use crate::{Fault, ObjectType};

/// Loads the library with this name, and gives its file and its types.
type Loader = dyn Fn(&str) -> Result<(LibraryFile, Vec<ObjectType>), Fault> + Send + Sync;

#[derive(Clone)]
pub struct LibraryFile {
    /// Behind any links, so that it tells this file from all others.
    pub path: PathBuf,
    /// Of its contents, for the journal.
    pub hash: String,
}

#[derive(Clone)]
pub struct Library {
    /// The name that it was first asked for by.
    pub name: String,
    pub file: LibraryFile,
    pub types: Vec<String>,
}

#[derive(Clone, Default)]
pub struct Libraries {
    /// With none, no library may be loaded.
    pub loader: Option<Arc<Loader>>,
    /// The names of each one's types.
    pub built_in: Map<String, Vec<String>>,
    pub loaded: Vec<Library>,
}

impl Registry {
    /// Adds a library's types, unless they are there, and gives their names.
    pub fn use_library(&mut self, name: &str) -> Result<Vec<String>, Fault> {
        if let Some(types) = self.libraries.built_in.get(name) {
            return Ok(types.clone());
        }
        let within = |fault: Fault| fault.within(format_args!("cannot load the library {name:?}"));
        let refusal = || {
            Fault::from("native code is not allowed here")
                .hint("`check`, `types` and `lsp` need `--allow-libraries`, and `--sandbox` allows none")
        };
        let (file, types) =
            self.libraries.loader.as_ref().ok_or_else(refusal).and_then(|load| load(name)).map_err(within)?;
        if let Some(known) = self.libraries.loaded.iter().find(|known| known.file.path == file.path) {
            return Ok(known.types.clone());
        }
        let names: Vec<_> = types.iter().map(|ty| ty.name.to_string()).collect();
        // The later type would shadow the earlier, also where XML has asked for that one by its library.
        let loaded = self.libraries.loaded.iter().map(|other| (&other.name, &other.types));
        for (other, known) in self.libraries.built_in.iter().chain(loaded) {
            if let Some(ty) = names.iter().find(|ty| known.contains(ty)) {
                return Err(within(format!("the library {other:?} has a type `{ty}` too").into()));
            }
        }
        for ty in types {
            self.add(ty).map_err(within)?;
        }
        self.libraries.loaded.push(Library { name: name.into(), file, types: names.clone() });
        Ok(names)
    }
}
