//! Model libraries, and types that are written as theirs are.

use std::sync::Arc;

use sdl_mechanics::object_type;
use sdl_plugin::engine::{Kind, find, load};

use crate::{Engine, Error, Model};

impl Engine {
    /// Lets scripts load model libraries, whose native code runs with all the rights of this process.
    pub fn allow_libraries(&mut self, allow: bool) {
        let loader = |name: &str| {
            let path = find(name)?;
            let file = path.canonicalize().as_ref().unwrap_or(&path).display().to_string();
            Ok((file, load(&path)?.into_iter().map(object_type).collect()))
        };
        self.registry.libraries.loader = allow.then(|| Arc::new(loader) as _);
    }

    /// Adds a type that is written for a model library, such as one with states and ports, with no library.
    pub fn register_model<T: Model>(&mut self) -> Result<(), Error> {
        self.register_type(object_type(Kind::of::<T>()?))
    }
}
