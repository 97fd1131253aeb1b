//! An object's id, UUID and name. Default ones cost nothing until someone asks for them.

use std::sync::OnceLock;

use ecow::{EcoString, eco_format};
use uuid::Uuid;

use crate::engine::{Identity, Map, TypeId, World};
use crate::world::directory::Texts;
use crate::{Fault, Handle};

/// Generated UUIDs are version 5 in this namespace. Stored scenarios hold them, so it never changes.
const NAMESPACE: Uuid = uuid::uuid!("5d1a4c7e-0b8f-4e52-9a36-c2f07d1e84b9");

#[derive(Clone, Default)]
pub struct Indexes {
    given_names: Map<EcoString, Handle>,
    /// Built when a name that could be a default one is first given or looked up, which may happen in a step.
    default_names: OnceLock<Map<EcoString, Handle>>,
    /// Built when a UUID is first given or looked up.
    uuids: OnceLock<Map<EcoString, Handle>>,
}

impl World {
    pub fn identity(&self, object: Handle, identity: Identity) -> EcoString {
        match identity {
            Identity::Id => self
                .texts(object)
                .and_then(|texts| texts.id.clone())
                .unwrap_or_else(|| eco_format!("{}:{}:{}", self.site, self.application, object.number())),
            Identity::Name => self.name(object),
            Identity::Uuid => {
                self.texts(object).and_then(|texts| texts.uuid.clone()).unwrap_or_else(|| self.make_uuid(object))
            }
        }
    }

    /// Of a destroyed object too.
    pub fn name(&self, object: Handle) -> EcoString {
        match (self.directory.entry(object), self.texts(object).and_then(|texts| texts.name.clone())) {
            (_, Some(name)) => name,
            (Some(entry), None) => self.default_name(entry.ty, entry.ordinal),
            (None, None) => eco_format!("object {}", self.identity(object, Identity::Id)),
        }
    }

    /// The living object with this name.
    pub fn find(&self, name: &str) -> Option<Handle> {
        self.owner_of(name).filter(|object| !self.unborn.contains(object))
    }

    fn owner_of(&self, name: &str) -> Option<Handle> {
        let could_be_default = || {
            let (ty, number) = name.rsplit_once(' ')?;
            self.registry.find(ty).filter(|_| number.parse::<u64>().is_ok())
        };
        let by_default = || could_be_default().and_then(|_| self.default_names().get(name));
        self.indexes.given_names.get(name).or_else(by_default).copied()
    }

    /// The default names of the types after the first `known` may be ones that are in use. Then they need the index.
    pub(super) fn prepare_default_names(&self, known: usize) {
        let may_clash = |ty| {
            let name = &self.registry.schema(ty).name;
            name.generation > 0 || self.indexes.given_names.keys().any(|given| given.starts_with(name.as_str()))
        };
        if self.directory.living > 0 && self.registry.types().skip(known).any(may_clash) {
            self.default_names();
        }
    }

    fn default_names(&self) -> &Map<EcoString, Handle> {
        self.indexes.default_names.get_or_init(|| {
            let has_default = |object: &Handle| {
                self.directory.entry(*object).is_some_and(|entry| entry.ordinal > 0)
                    && self.texts(*object).is_none_or(|texts| texts.name.is_none())
            };
            self.objects().filter(has_default).map(|object| (self.name(object), object)).collect()
        })
    }

    /// Gives a new object its texts.
    pub(super) fn give_identity(
        &mut self,
        object: Handle,
        name: Option<&str>,
        uuid: Option<&str>,
    ) -> Result<(), Fault> {
        match name {
            Some(name) => self.give_name(object, name)?,
            None => self.give_default_name(object),
        }

        if uuid.is_some() {
            self.uuids(object);
        }
        let Some(uuids) = self.indexes.uuids.get() else { return Ok(()) };
        let text = uuid.map_or_else(|| self.make_uuid(object), EcoString::from);
        if let Some(&owner) = uuids.get(&text) {
            return Err(format!("the uuid \"{text}\" belongs to {}", self.name(owner)).into());
        }
        let texts = self.texts_mut(object);
        (texts.uuid, texts.uuid_was_given) = (Some(text.clone()), uuid.is_some());
        self.indexes.uuids.get_mut().map(|uuids| uuids.insert(text, object));
        Ok(())
    }

    pub(crate) fn find_uuid(&self, uuid: &str) -> Option<Handle> {
        self.uuids(Handle::NONE).get(uuid).copied().filter(|object| !self.unborn.contains(object))
    }

    /// `newcomer` has no UUID yet.
    fn uuids(&self, newcomer: Handle) -> &Map<EcoString, Handle> {
        self.indexes.uuids.get_or_init(|| {
            let others = self.objects().filter(|&other| other != newcomer);
            others.map(|other| (self.identity(other, Identity::Uuid), other)).collect()
        })
    }

    fn give_name(&mut self, object: Handle, name: &str) -> Result<(), Fault> {
        if let Some(owner) = self.owner_of(name).filter(|&owner| owner != object) {
            let fault = format!("the name \"{name}\" is taken by object {}", self.identity(owner, Identity::Id));
            return Err(Fault::from(fault).hint("names are unique among the living; a `label` need not be"));
        }
        self.release_name(object);
        self.texts_mut(object).name = Some(name.into());
        self.indexes.given_names.insert(name.into(), object);
        Ok(())
    }

    fn give_default_name(&mut self, object: Handle) {
        let ty = self.directory.entry_mut(object).ty;
        let mut ordinal = self.tables[ty.0 as usize].ordinal + 1;
        // Until that index exists, no name that looks like a default one has been given.
        if self.indexes.default_names.get().is_some() {
            while self.owner_of(&self.default_name(ty, ordinal)).is_some() {
                ordinal += 1;
            }
            let name = self.default_name(ty, ordinal);
            self.indexes.default_names.get_mut().map(|names| names.insert(name, object));
        }
        self.tables[ty.0 as usize].ordinal = ordinal;
        self.directory.entry_mut(object).ordinal = ordinal;
    }

    pub(super) fn rename(&mut self, object: Handle, name: &str) -> Result<(), Fault> {
        // The UUID derives from the first name, so it is made before that is lost.
        self.texts_mut(object).uuid = Some(self.identity(object, Identity::Uuid));
        self.give_name(object, name).map_err(|fault| self.concerning(object, &fault))
    }

    pub(super) fn release_identity(&mut self, object: Handle) {
        self.release_name(object);
        if self.indexes.uuids.get().is_some() {
            let uuid = self.identity(object, Identity::Uuid);
            release(self.indexes.uuids.get_mut(), &uuid, object);
        }
    }

    fn release_name(&mut self, object: Handle) {
        if let Some(name) = self.texts(object).and_then(|texts| texts.name.clone()) {
            release(Some(&mut self.indexes.given_names), &name, object);
        } else if self.indexes.default_names.get().is_some() {
            let name = self.name(object);
            release(self.indexes.default_names.get_mut(), &name, object);
        }
    }

    /// The name and the UUID, if they were chosen for the object and not made up for it.
    pub fn given_texts(&self, object: Handle) -> [Option<&str>; 2] {
        let Some(texts) = self.texts(object) else { return [None; 2] };
        [texts.name.as_deref(), texts.uuid.as_deref().filter(|_| texts.uuid_was_given)]
    }

    fn make_uuid(&self, object: Handle) -> EcoString {
        let mut source = format!("{} {} {}", self.seed, self.identity(object, Identity::Id), self.name(object));
        loop {
            let uuid = eco_format!("{}", Uuid::new_v5(&NAMESPACE, source.as_bytes()));
            if self.indexes.uuids.get().and_then(|uuids| uuids.get(&uuid)).is_none_or(|&owner| owner == object) {
                return uuid;
            }
            source.push('+');
        }
    }

    fn default_name(&self, ty: TypeId, ordinal: u64) -> EcoString {
        eco_format!("{} {ordinal}", self.registry.schema(ty).name.as_str())
    }

    pub(super) fn objects(&self) -> impl Iterator<Item = Handle> {
        self.tables.iter().flat_map(|table| &table.handles).map(|&bits| Handle::from_bits(bits))
    }

    pub(super) fn texts(&self, object: Handle) -> Option<&Texts> {
        self.directory.entry(object)?.texts.as_deref()
    }

    pub(super) fn texts_mut(&mut self, object: Handle) -> &mut Texts {
        self.directory.entry_mut(object).texts.get_or_insert_default()
    }
}

fn release(index: Option<&mut Map<EcoString, Handle>>, text: &str, object: Handle) {
    if let Some(index) = index.filter(|index| index.get(text) == Some(&object)) {
        index.swap_remove(text);
    }
}
