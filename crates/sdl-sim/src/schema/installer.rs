//! How a model adds all that it has to an engine.

use std::sync::Arc;

use crate::engine::{ImportRequest, Registry};
use crate::schema::equations::MakeContinuous;
use crate::schema::import::NoFiles;
use crate::{Behavior, Catalog, Channel, Data, Fault, Field, Function, Import, ObjectType, Params};

/// What a model's `install` function is given. Whatever it registers shadows an earlier item of the same name.
pub struct Installer<'a> {
    registry: &'a mut Registry,
}

impl Registry {
    pub fn installer(&mut self) -> Installer<'_> {
        Installer { registry: self }
    }
}

impl Installer<'_> {
    /// Adds a type that is a Rust struct.
    pub fn register<T: Behavior>(&mut self) -> Result<(), Fault> {
        self.register_type(ObjectType::of::<T>()?)
    }

    /// Adds a type that was described at run time.
    pub fn register_type(&mut self, ty: ObjectType) -> Result<(), Fault> {
        self.registry.add(ty).map(drop)
    }

    /// Lets scripts write this name for the type of a record. A script's own type of that name wins.
    pub fn register_record<T: Data>(&mut self, name: &str) -> Result<(), Fault> {
        self.registry.records.insert(name.into(), T::ty()?);
        Ok(())
    }

    /// Adds functions and actions.
    pub fn register_functions(&mut self, functions: impl IntoIterator<Item = Function>) -> Result<(), Fault> {
        functions.into_iter().try_for_each(|function| self.registry.add_function(function))
    }

    /// Gives a `Bool` a margin, which an `expect` uses in place of infinity: how far it is from its other value.
    ///
    /// `of` names a function, whose arguments the query `margin` takes, or a field as `Type.field`, whose object it takes.
    pub fn register_margin(&mut self, of: &str, margin: Function) -> Result<(), Fault> {
        self.registry.add_margin(of, margin)
    }

    /// Says who integrates the continuous types that scripts declare.
    #[doc(hidden)]
    pub fn register_integrator(&mut self, make: MakeContinuous) {
        self.registry.make_continuous = Some(make);
    }

    /// Adds settings for `scenario(…)`. Each needs a default.
    pub fn register_settings(&mut self, settings: impl IntoIterator<Item = Field>) -> Result<(), Fault> {
        settings.into_iter().try_for_each(|setting| self.registry.add_setting(setting))
    }

    /// Lets `use` take the files with an extension, such as `"toml"`.
    pub fn register_importer(&mut self, extension: &str, importer: impl Fn(&mut Import<'_>) + Send + Sync + 'static) {
        self.registry.importers.insert(extension.to_lowercase().into(), Arc::new(importer));
    }

    /// Lets the host carry the model's messages, under this name.
    pub fn register_channel(&mut self, name: &str, channel: Channel) {
        self.registry.channels.insert(name.into(), channel);
    }

    /// Adds types which `use library` also finds under each of these names, with no file.
    pub fn register_library(&mut self, names: &[&str], types: Vec<ObjectType>) -> Result<(), Fault> {
        for &name in names {
            let type_names = types.iter().map(|ty| ty.name.to_string()).collect();
            self.registry.libraries.built_in.insert(name.into(), type_names);
        }
        types.into_iter().try_for_each(|ty| self.register_type(ty))
    }

    /// Adds the types and catalogs that an importer makes of a text, for every program. A warning is an error here.
    pub fn import(&mut self, text: &str, importer: impl FnOnce(&mut Import<'_>)) -> Result<(), Fault> {
        let request =
            ImportRequest { text, is_scenario: false, given: &Params::default(), reserved: &[], script_types: None };
        match request.run(self.registry, &mut NoFiles, importer).remarks.into_iter().next() {
            Some(remark) => Err(remark.fault),
            None => Ok(()),
        }
    }

    /// A catalog, which is made at its first use.
    pub fn catalog<C: Catalog>(&mut self) -> &mut C {
        self.registry.catalogs.get_or_add()
    }
}
