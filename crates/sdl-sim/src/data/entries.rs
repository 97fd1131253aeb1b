//! The keys and values of a map, in the order of insertion.

use std::hash::{Hash, Hasher};
use std::mem::take;
use std::sync::Arc;

use crate::engine::{Datum, Map};

/// Finding, adding and removing an entry take constant time on average.
///
/// Closing the gap after each removal would take time in proportion to the size. So a removed entry leaves a hole, and
/// the holes are closed all at once when they outnumber the entries.
#[derive(Clone, Debug, Default)]
pub struct Entries {
    /// Each key with its value, oldest first. A hole holds two zeros.
    pairs: Vec<[Datum; 2]>,
    is_hole: Vec<bool>,
    /// The index of each key in `pairs`. Nothing depends on the order of this table.
    places: Map<Key, usize>,
}

impl Entries {
    /// About how much memory an entry takes, without what its key and value hold.
    pub const BYTES_EACH: usize = size_of::<[Datum; 2]>() + size_of::<(Key, usize)>() + 2 * size_of::<usize>();

    pub fn count(&self) -> usize {
        self.places.len()
    }

    pub fn get(&self, key: &Datum) -> Option<&Datum> {
        Some(&self.pairs[self.place_of(key)?][1])
    }

    pub fn get_mut(&mut self, key: &Datum) -> Option<&mut Datum> {
        let place = self.place_of(key)?;
        Some(&mut self.pairs[place][1])
    }

    fn place_of(&self, key: &Datum) -> Option<usize> {
        self.places.get(&Key(key.clone())).copied()
    }

    /// A key that is already there keeps its place in the order.
    pub fn insert(&mut self, key: Datum, value: Datum) {
        let end = self.pairs.len();
        let place = *self.places.entry(Key(key.clone())).or_insert(end);
        if place == end {
            self.pairs.push([key, value]);
            self.is_hole.push(false);
        } else {
            self.pairs[place][1] = value;
        }
    }

    /// Gives the value that the key had.
    pub fn remove(&mut self, key: &Datum) -> Option<Datum> {
        let place = self.places.swap_remove(&Key(key.clone()))?;
        let [_, value] = take(&mut self.pairs[place]);
        self.is_hole[place] = true;
        if self.pairs.len() > 2 * self.count() {
            *self = self.iter().map(|(key, value)| (key.clone(), value.clone())).collect();
        }
        Some(value)
    }

    /// Each key with its value, oldest first.
    pub fn iter(&self) -> impl Iterator<Item = (&Datum, &Datum)> {
        let kept = self.pairs.iter().zip(&self.is_hole).filter(|(_, is_hole)| !**is_hole);
        kept.map(|([key, value], _)| (key, value))
    }

    /// All keys and values, and the zeros in the holes, for code that only measures or searches them.
    pub fn contents(&self) -> &[Datum] {
        self.pairs.as_flattened()
    }

    pub fn buffer_bytes(&self) -> usize {
        self.pairs.len() * Self::BYTES_EACH
    }
}

impl FromIterator<(Datum, Datum)> for Entries {
    fn from_iter<I: IntoIterator<Item = (Datum, Datum)>>(pairs: I) -> Self {
        let mut entries = Self::default();
        for (key, value) in pairs {
            entries.insert(key, value);
        }
        entries
    }
}

impl From<Entries> for Datum {
    fn from(entries: Entries) -> Self {
        Self::Map(Arc::new(entries))
    }
}

/// A word, a text or a record of those. No float is a key, so keys are equal when their bits are, whatever their type.
#[derive(Clone, Debug)]
struct Key(Datum);

impl PartialEq for Key {
    fn eq(&self, other: &Self) -> bool {
        are_same(&self.0, &other.0)
    }
}

impl Eq for Key {}

impl Hash for Key {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        add_to_hash(&self.0, hasher);
    }
}

fn are_same(a: &Datum, b: &Datum) -> bool {
    a.word() == b.word() && a.text() == b.text() && a.nested().iter().zip(b.nested()).all(|(a, b)| are_same(a, b))
}

fn add_to_hash(key: &Datum, hasher: &mut impl Hasher) {
    match key {
        Datum::Word(word) => word.hash(hasher),
        Datum::Text(text) => text.hash(hasher),
        Datum::Items(fields) => {
            for field in fields {
                add_to_hash(field, hasher);
            }
        }
        Datum::Vector(_) | Datum::Words(_) | Datum::Map(_) => {}
    }
}
