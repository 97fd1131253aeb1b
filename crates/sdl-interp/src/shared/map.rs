//! A map that is cheap to copy and then to add to.

use std::hash::Hash;
use std::ops::Index;
use std::sync::Arc;

use sdl_sim::engine::Map;

/// It keeps its keys in the order in which they first came, as a [`Map`] does.
#[derive(Clone)]
pub struct SharedMap<K, V> {
    older: Arc<Map<K, V>>,
    /// The latest insertions, which go before those in `older`.
    newer: Map<K, V>,
}

impl<K, V> Default for SharedMap<K, V> {
    fn default() -> Self {
        Self { older: Arc::default(), newer: Map::default() }
    }
}

impl<K: Clone + Eq + Hash, V: Clone> SharedMap<K, V> {
    pub fn get<Q: Eq + Hash + ?Sized>(&self, key: &Q) -> Option<&V>
    where
        K: std::borrow::Borrow<Q>,
    {
        self.newer.get(key).or_else(|| self.older.get(key))
    }

    pub fn contains_key<Q: Eq + Hash + ?Sized>(&self, key: &Q) -> bool
    where
        K: std::borrow::Borrow<Q>,
    {
        self.get(key).is_some()
    }

    pub fn insert(&mut self, key: K, value: V) {
        self.newer.insert(key, value);
        // Each copy pays for `newer`, and each merge for `older`. This length keeps the sum of those the least.
        if self.newer.len() > self.older.len().isqrt() {
            Arc::make_mut(&mut self.older).extend(self.newer.drain(..));
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (&K, &V)> {
        let older = self.older.iter().map(|(key, value)| (key, self.newer.get(key).unwrap_or(value)));
        older.chain(self.newer.iter().filter(|(key, _)| !self.older.contains_key(*key)))
    }

    pub fn keys(&self) -> impl Iterator<Item = &K> {
        self.iter().map(|(key, _)| key)
    }

    pub fn values(&self) -> impl Iterator<Item = &V> {
        self.iter().map(|(_, value)| value)
    }
}

impl<K: Clone + Eq + Hash, V: Clone> Index<&K> for SharedMap<K, V> {
    type Output = V;

    fn index(&self, key: &K) -> &V {
        self.get(key).expect("the map has this key")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_copy_keeps_what_a_plain_map_would() {
        let mut shared = SharedMap::default();
        let mut plain = Map::default();
        let mut copies = Vec::new();
        for number in 0..200 {
            let key = number * number % 101;
            shared.insert(key, number);
            plain.insert(key, number);
            copies.push((shared.clone(), plain.clone()));
        }
        for (shared, plain) in copies {
            assert!(shared.iter().eq(&plain));
            assert!((0..101).all(|key| shared.get(&key) == plain.get(&key)));
        }
    }
}
