//! Finding objects by id and by label. Each index is built at its first use, which may be in a step.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use ecow::EcoString;

use crate::engine::{FieldId, Identity, Map, World};
use crate::{Fault, Handle};

#[derive(Clone, Default)]
pub struct LookUps {
    numbers: OnceLock<Map<u64, Handle>>,
    /// The ids that objects have in other applications.
    foreign_ids: Sets,
    labels: OnceLock<Sets>,
}

#[derive(Clone, Default)]
struct Sets(Map<EcoString, BTreeSet<Handle>>);

impl Sets {
    fn get(&self, text: &str) -> impl Iterator<Item = Handle> {
        self.0.get(text).into_iter().flatten().copied()
    }

    fn insert(&mut self, text: &str, object: Handle) {
        self.0.entry(text.into()).or_default().insert(object);
    }

    fn remove(&mut self, text: &str, object: Handle) {
        if self.0.get_mut(text).is_some_and(|objects| objects.remove(&object) && objects.is_empty()) {
            self.0.swap_remove(text);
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
        let own = id.rsplit(':').next().and_then(|number| self.numbered_as(number.parse().ok()?));
        own.filter(|&own| self.identity(own, Identity::Id) == id).or_else(|| self.look_ups.foreign_ids.get(id).next())
    }

    pub(crate) fn find_label(&self, label: &str) -> Result<Vec<Handle>, Fault> {
        if self.look_ups.labels.get().is_none() {
            let mut labels = Sets::default();
            for object in self.joined() {
                labels.insert(self.view().read(object, FieldId::LABEL)?.text(), object);
            }
            _ = self.look_ups.labels.set(labels);
        }
        Ok(self.look_ups.labels.get().into_iter().flat_map(|labels| labels.get(label)).collect())
    }

    pub(crate) fn set_id(&mut self, object: Handle, id: &str) {
        // The UUID derives from the first id, so it is made before that is lost.
        self.texts_mut(object).uuid = Some(self.identity(object, Identity::Uuid));
        if let Some(old) = self.texts_mut(object).id.replace(id.into()) {
            self.look_ups.foreign_ids.remove(&old, object);
        }
        self.look_ups.foreign_ids.insert(id, object);
    }

    #[inline]
    pub(super) fn enter_indexes(&mut self, object: Handle) {
        self.look_ups.numbers.get_mut().map(|numbers| numbers.insert(object.number(), object));
        self.index_label(object, true);
    }

    #[inline]
    pub(super) fn leave_indexes(&mut self, object: Handle) {
        self.look_ups.numbers.get_mut().map(|numbers| numbers.swap_remove(&object.number()));
        self.index_label(object, false);
        if let Some(id) = self.texts(object).and_then(|texts| texts.id.clone()) {
            self.look_ups.foreign_ids.remove(&id, object);
        }
    }

    /// Enters an object under its present label, or takes it out.
    #[inline]
    pub(super) fn index_label(&mut self, object: Handle, is_in: bool) {
        if self.look_ups.labels.get().is_some()
            && let Ok(label) = self.view().read(object, FieldId::LABEL)
            && let Some(labels) = self.look_ups.labels.get_mut()
        {
            if is_in { labels.insert(label.text(), object) } else { labels.remove(label.text(), object) }
        }
    }

    /// For a label that a step has written.
    pub(super) fn relabel(&mut self, object: Handle, old: &str) {
        self.look_ups.labels.get_mut().into_iter().for_each(|labels| labels.remove(old, object));
        self.index_label(object, true);
    }

    fn joined(&self) -> impl Iterator<Item = Handle> {
        self.objects().filter(|object| !self.unborn.contains(object))
    }
}
