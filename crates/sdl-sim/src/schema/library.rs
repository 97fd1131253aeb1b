//! The model libraries that a program has asked for.

use std::sync::Arc;

use crate::engine::{Map, Registry};
use crate::{Fault, ObjectType};

/// From a library's name to what tells its file from all others, and its types.
type Loader = dyn Fn(&str) -> Result<(String, Vec<ObjectType>), Fault> + Send + Sync;

#[derive(Clone, Default)]
pub struct Libraries {
    /// With none, no library may be loaded.
    pub loader: Option<Arc<Loader>>,
    /// The names of each one's types.
    pub built_in: Map<String, Vec<String>>,
    /// By their files, each with the name that it was first asked for by.
    pub loaded: Map<String, (String, Vec<String>)>,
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
        if !self.libraries.loaded.contains_key(&file) {
            let names: Vec<_> = types.iter().map(|ty| ty.name.to_string()).collect();
            // The later type would shadow the earlier, also where XML has asked for that one by its library.
            let built_in = self.libraries.built_in.iter();
            for (other, known) in built_in.chain(self.libraries.loaded.values().map(|(other, known)| (other, known))) {
                if let Some(ty) = names.iter().find(|ty| known.contains(ty)) {
                    return Err(within(format!("the library {other:?} has a type `{ty}` too").into()));
                }
            }
            types.into_iter().try_for_each(|ty| self.add(ty).map(drop)).map_err(within)?;
            self.libraries.loaded.insert(file.clone(), (name.into(), names));
        }
        Ok(self.libraries.loaded[&file].1.clone())
    }
}
