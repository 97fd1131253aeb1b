//! Finds objects by a key that several may share.

use std::collections::BTreeSet;
use std::hash::Hash;

use indexmap::Equivalent;
use sdl::Handle;

use crate::Map;

#[derive(Clone, Default)]
pub struct Index<K>(Map<K, BTreeSet<Handle>>);

impl<K: Hash + Eq> Index<K> {
    pub fn insert(&mut self, key: K, object: Handle) {
        self.0.entry(key).or_default().insert(object);
    }

    pub fn remove(&mut self, key: &K, object: Handle) {
        if let Some(objects) = self.0.get_mut(key) {
            objects.remove(&object);
            if objects.is_empty() {
                self.0.swap_remove(key);
            }
        }
    }

    /// The objects with this key, in id order.
    pub fn get(&self, key: &(impl Hash + Equivalent<K> + ?Sized)) -> impl Iterator<Item = Handle> {
        self.0.get(key).into_iter().flatten().copied()
    }

    /// The objects whose keys pass a test, in id order.
    pub fn matching(&self, test: impl Fn(&K) -> bool) -> Vec<Handle> {
        let mut found = Vec::new();
        for (key, objects) in &self.0 {
            if test(key) {
                found.extend(objects);
            }
        }
        found.sort();
        found
    }
}
