//! The model libraries that a program has asked for.

use std::path::PathBuf;
use std::sync::Arc;

use crate::engine::{Map, Registry};
use crate::{Fault, ObjectType};

/// Loads the library with this name, and gives its file and its types.
type Loader = dyn Fn(&str) -> Result<(LibraryFile, Vec<ObjectType>), Fault> + Send + Sync;

#[derive(Clone)]
pub struct LibraryFile {
    /// Its path with all links resolved, so that two names for one file are found to be the same.
    pub path: PathBuf,
    /// The hash of its contents, for the journal.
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
    /// The host's way to load a library. Without one, none may be loaded.
    pub loader: Option<Arc<Loader>>,
    /// The libraries that need no file, each with the names of its types.
    pub built_in: Map<String, Vec<String>>,
    pub loaded: Vec<Library>,
}

impl Registry {
    /// Adds a library's types, unless they are there, and gives their names.
    pub fn use_library(&mut self, name: &str) -> Result<Vec<String>, Fault> {
        if let Some(types) = self.libraries.built_in.get(name) {
            return Ok(types.clone());
        }
        self.load_library(name).map_err(|fault| fault.within(format_args!("cannot load the library {name:?}")))
    }

    fn load_library(&mut self, name: &str) -> Result<Vec<String>, Fault> {
        let Some(load) = &self.libraries.loader else {
            return Err(Fault::from("native code is not allowed here")
                .hint("`check`, `convert`, `types` and `lsp` need `--allow-libraries`, and `--sandbox` allows none"));
        };
        let (file, types) = load(name)?;
        if let Some(known) = self.libraries.loaded.iter().find(|known| known.file.path == file.path) {
            return Ok(known.types.clone());
        }
        let names: Vec<_> = types.iter().map(|ty| ty.name.to_string()).collect();
        // Two libraries may not share a type's name. The later type would shadow the earlier one, even in an XML file
        // that asks for the earlier one by its library.
        let loaded = self.libraries.loaded.iter().map(|other| (&other.name, &other.types));
        for (other, known) in self.libraries.built_in.iter().chain(loaded) {
            if let Some(ty) = names.iter().find(|ty| known.contains(ty)) {
                return Err(format!("the library {other:?} has a type `{ty}` too").into());
            }
        }
        for ty in types {
            self.add(ty)?;
        }
        self.libraries.loaded.push(Library { name: name.into(), file, types: names.clone() });
        Ok(names)
    }
}
