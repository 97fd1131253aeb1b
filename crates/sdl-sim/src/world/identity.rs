//! An object's id, UUID and name. Default ones cost nothing until someone asks for them.

use std::sync::OnceLock;

use ecow::{EcoString, eco_format};
use uuid::Uuid;

use crate::engine::{Identity, Map, TypeId, World};
use crate::world::directory::Identifiers;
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
            Identity::Id => match self.foreign_id(object) {
                Some(id) => id.clone(),
                None => eco_format!("{}:{}:{}", self.site, self.application, object.number()),
            },
            Identity::Name => self.name(object),
            Identity::Uuid => match self.identifiers(object).and_then(|identifiers| identifiers.uuid.clone()) {
                Some(uuid) => uuid,
                None => self.make_uuid(object),
            },
        }
    }

    /// The name of an object, even of one that is destroyed.
    pub fn name(&self, object: Handle) -> EcoString {
        if let Some(name) = self.given_name(object) {
            name.clone()
        } else if let Some(entry) = self.directory.entry(object) {
            self.default_name(entry.ty, entry.ordinal)
        } else {
            eco_format!("object {}", self.identity(object, Identity::Id))
        }
    }

    /// The living object with this name.
    pub fn find(&self, name: &str) -> Option<Handle> {
        self.owner_of(name).filter(|object| !self.pending.contains(object))
    }

    /// The object that has this name, whether or not it has joined the world yet.
    fn owner_of(&self, name: &str) -> Option<Handle> {
        if let Some(&owner) = self.indexes.given_names.get(name) {
            return Some(owner);
        }
        // The index of default names is built only for a name that looks like one.
        let (type_name, number) = name.rsplit_once(' ')?;
        let could_be_default = self.registry.find(type_name).is_some() && number.parse::<u64>().is_ok();
        if could_be_default { self.default_names().get(name).copied() } else { None }
    }

    /// Builds the index of default names if a newly added type could make a name that is in use, so that it skips that.
    pub(super) fn prepare_default_names(&self, known_types: usize) {
        let may_clash = |ty| {
            let name = &self.registry.schema(ty).name;
            name.generation > 0 || self.indexes.given_names.keys().any(|given| given.starts_with(name.as_str()))
        };
        if self.directory.living > 0 && self.registry.types().skip(known_types).any(may_clash) {
            self.default_names();
        }
    }

    fn default_names(&self) -> &Map<EcoString, Handle> {
        self.indexes.default_names.get_or_init(|| {
            let has_default = |object: &Handle| {
                self.directory.entry(*object).is_some_and(|entry| entry.ordinal > 0)
                    && self.given_name(*object).is_none()
            };
            self.objects().filter(has_default).map(|object| (self.name(object), object)).collect()
        })
    }

    /// Gives a new object its name and its UUID, or the default ones.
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

        // A given UUID must be checked against all others, which builds their index. Until then, none is made.
        if uuid.is_some() {
            self.uuids(object);
        }
        let Some(uuids) = self.indexes.uuids.get() else { return Ok(()) };
        let text = uuid.map_or_else(|| self.make_uuid(object), EcoString::from);
        if let Some(&owner) = uuids.get(&text) {
            return Err(format!("the uuid \"{text}\" belongs to {}", self.name(owner)).into());
        }
        let identifiers = self.identifiers_mut(object);
        identifiers.uuid = Some(text.clone());
        identifiers.uuid_was_given = uuid.is_some();
        if let Some(uuids) = self.indexes.uuids.get_mut() {
            uuids.insert(text, object);
        }
        Ok(())
    }

    pub(crate) fn find_uuid(&self, uuid: &str) -> Option<Handle> {
        self.uuids(Handle::NONE).get(uuid).copied().filter(|object| !self.pending.contains(object))
    }

    /// The index of UUIDs. If it has to be built, it leaves out `newcomer`, which has no UUID yet.
    fn uuids(&self, newcomer: Handle) -> &Map<EcoString, Handle> {
        self.indexes.uuids.get_or_init(|| {
            let others = self.objects().filter(|&other| other != newcomer);
            others.map(|other| (self.identity(other, Identity::Uuid), other)).collect()
        })
    }

    fn give_name(&mut self, object: Handle, name: &str) -> Result<(), Fault> {
        if let Some(owner) = self.owner_of(name).filter(|&owner| owner != object) {
            let id = self.identity(owner, Identity::Id);
            if !self.identifiers(owner).is_some_and(|identifiers| identifiers.has_foreign_name) {
                let fault = format!("the name \"{name}\" is taken by object {id}");
                return Err(Fault::from(fault).hint("names are unique among the living; a `label` need not be"));
            }
            // A script cannot know what other applications call their objects, so such a name gives way.
            let mut longer = format!("{name} {id}");
            while self.owner_of(&longer).is_some() {
                longer = format!("{longer} {id}");
            }
            self.store_name(owner, &longer);
        }
        self.store_name(object, name);
        self.identifiers_mut(object).has_foreign_name = false;
        Ok(())
    }

    fn store_name(&mut self, object: Handle, name: &str) {
        self.release_name(object);
        self.identifiers_mut(object).name = Some(name.into());
        self.indexes.given_names.insert(name.into(), object);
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
            if let Some(names) = self.indexes.default_names.get_mut() {
                names.insert(name, object);
            }
        }
        self.tables[ty.0 as usize].ordinal = ordinal;
        self.directory.entry_mut(object).ordinal = ordinal;
    }

    pub(super) fn rename(&mut self, object: Handle, name: &str) -> Result<(), Fault> {
        self.fix_uuid(object);
        self.give_name(object, name).map_err(|fault| self.concerning(object, &fault))
    }

    /// Stores an object's UUID. That derives from its first name and id, so it must be made before either changes.
    pub(super) fn fix_uuid(&mut self, object: Handle) {
        self.identifiers_mut(object).uuid = Some(self.identity(object, Identity::Uuid));
    }

    /// Frees an object's name and UUID for others to take.
    pub(super) fn release_identity(&mut self, object: Handle) {
        self.release_name(object);
        if self.indexes.uuids.get().is_some() {
            let uuid = self.identity(object, Identity::Uuid);
            release(self.indexes.uuids.get_mut(), &uuid, object);
        }
    }

    fn release_name(&mut self, object: Handle) {
        if let Some(name) = self.given_name(object).cloned() {
            release(Some(&mut self.indexes.given_names), &name, object);
        } else if self.indexes.default_names.get().is_some() {
            let name = self.name(object);
            release(self.indexes.default_names.get_mut(), &name, object);
        }
    }

    /// The name and the UUID, if they were chosen for the object and not made up for it.
    pub fn given_texts(&self, object: Handle) -> [Option<&str>; 2] {
        let Some(identifiers) = self.identifiers(object) else { return [None; 2] };
        [identifiers.name.as_deref(), identifiers.uuid.as_deref().filter(|_| identifiers.uuid_was_given)]
    }

    fn make_uuid(&self, object: Handle) -> EcoString {
        let mut source = format!("{} {} {}", self.seed, self.identity(object, Identity::Id), self.name(object));
        loop {
            let uuid = eco_format!("{}", Uuid::new_v5(&NAMESPACE, source.as_bytes()));
            if self.indexes.uuids.get().and_then(|uuids| uuids.get(&uuid)).is_none_or(|&owner| owner == object) {
                return uuid;
            }
            // Another object has been given this very UUID, as happens when a saved scenario is loaded.
            source.push('+');
        }
    }

    fn default_name(&self, ty: TypeId, ordinal: u64) -> EcoString {
        eco_format!("{} {ordinal}", self.registry.schema(ty).name.as_str())
    }

    pub(super) fn objects(&self) -> impl Iterator<Item = Handle> {
        self.tables.iter().flat_map(|table| &table.handles).map(|&bits| Handle::from_bits(bits))
    }

    fn given_name(&self, object: Handle) -> Option<&EcoString> {
        self.identifiers(object)?.name.as_ref()
    }

    /// The id that an object has from another application.
    pub(super) fn foreign_id(&self, object: Handle) -> Option<&EcoString> {
        self.identifiers(object)?.id.as_ref()
    }

    fn identifiers(&self, object: Handle) -> Option<&Identifiers> {
        self.directory.entry(object)?.identifiers.as_deref()
    }

    pub(super) fn identifiers_mut(&mut self, object: Handle) -> &mut Identifiers {
        self.directory.entry_mut(object).identifiers.get_or_insert_default()
    }
}

/// Takes a text out of an index, if that index has been built and has the text for this object.
fn release(index: Option<&mut Map<EcoString, Handle>>, text: &str, object: Handle) {
    if let Some(index) = index.filter(|index| index.get(text) == Some(&object)) {
        index.swap_remove(text);
    }
}
