//! Finding objects by id and by label. Each index is built at its first use, which may be in a step.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use ecow::EcoString;

use crate::engine::{Datum, FieldId, Identity, Map, World};
use crate::{Fault, Handle};

#[derive(Clone, Default)]
pub struct LookUps {
    numbers: OnceLock<Map<u64, Handle>>,
    /// The ids that objects have in other applications.
    foreign_ids: MultiMap,
    labels: OnceLock<MultiMap>,
}

/// The objects for each text, in id order.
#[derive(Clone, Default)]
struct MultiMap(Map<EcoString, BTreeSet<Handle>>);

impl MultiMap {
    fn get(&self, text: &str) -> impl Iterator<Item = Handle> {
        self.0.get(text).into_iter().flatten().copied()
    }

    fn insert(&mut self, text: &str, object: Handle) {
        self.0.entry(text.into()).or_default().insert(object);
    }

    fn remove(&mut self, text: &str, object: Handle) {
        if let Some(objects) = self.0.get_mut(text) {
            objects.remove(&object);
            if objects.is_empty() {
                self.0.swap_remove(text);
            }
        }
    }
}

impl World {
    /// The living object with this number.
    pub fn numbered_as(&self, number: u64) -> Option<Handle> {
        let numbers =
            self.look_ups.numbers.get_or_init(|| self.joined().map(|object| (object.number(), object)).collect());
        numbers.get(&number).copied()
    }

    pub(crate) fn find_id(&self, id: &str) -> Option<Handle> {
        // An id of this application ends with the object's number.
        if let Some(number) = id.rsplit(':').next().and_then(|number| number.parse().ok())
            && let Some(object) = self.numbered_as(number)
            && self.identity(object, Identity::Id) == id
        {
            return Some(object);
        }
        self.look_ups.foreign_ids.get(id).next()
    }

    pub(crate) fn find_label(&self, label: &str) -> Result<Vec<Handle>, Fault> {
        if let Some(labels) = self.look_ups.labels.get() {
            return Ok(labels.get(label).collect());
        }
        let mut labels = MultiMap::default();
        for object in self.joined() {
            labels.insert(Datum::read(&self.view(), object, FieldId::LABEL)?.text(), object);
        }
        Ok(self.look_ups.labels.get_or_init(|| labels).get(label).collect())
    }

    pub(crate) fn set_id(&mut self, object: Handle, id: &str) {
        self.fix_uuid(object);
        self.identifiers_mut(object).has_foreign_name = true;
        if let Some(old) = self.identifiers_mut(object).id.replace(id.into()) {
            self.look_ups.foreign_ids.remove(&old, object);
        }
        self.look_ups.foreign_ids.insert(id, object);
    }

    #[inline]
    pub(super) fn enter_indexes(&mut self, object: Handle) {
        if let Some(numbers) = self.look_ups.numbers.get_mut() {
            numbers.insert(object.number(), object);
        }
        self.index_label(object);
    }

    #[inline]
    pub(super) fn leave_indexes(&mut self, object: Handle) {
        if let Some(numbers) = self.look_ups.numbers.get_mut() {
            numbers.swap_remove(&object.number());
        }
        self.unindex_label(object);
        if let Some(id) = self.foreign_id(object).cloned() {
            self.look_ups.foreign_ids.remove(&id, object);
        }
    }

    /// Enters an object under its present label.
    #[inline]
    pub(super) fn index_label(&mut self, object: Handle) {
        self.update_labels(object, MultiMap::insert);
    }

    /// Takes an object out from under its present label.
    #[inline]
    pub(super) fn unindex_label(&mut self, object: Handle) {
        self.update_labels(object, MultiMap::remove);
    }

    /// The label is not even read unless the index has been built.
    #[inline]
    fn update_labels(&mut self, object: Handle, update: impl FnOnce(&mut MultiMap, &str, Handle)) {
        if self.look_ups.labels.get().is_some()
            && let Ok(label) = Datum::read(&self.view(), object, FieldId::LABEL)
            && let Some(labels) = self.look_ups.labels.get_mut()
        {
            update(labels, label.text(), object);
        }
    }

    /// Moves an object in the index after its label has already been changed from `old`, as it is by a step.
    pub(super) fn relabel(&mut self, object: Handle, old: &str) {
        if let Some(labels) = self.look_ups.labels.get_mut() {
            labels.remove(old, object);
        }
        self.index_label(object);
    }

    fn joined(&self) -> impl Iterator<Item = Handle> {
        self.objects().filter(|object| !self.pending.contains(object))
    }
}
