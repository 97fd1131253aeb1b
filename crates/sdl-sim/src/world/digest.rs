//! One number that stands for the whole history of the objects.

use xxhash_rust::xxh3::xxh3_128;

use crate::engine::{Datum, SLOT_BITS, Storage, TypeId, World};
use crate::world::table::SOLID_COLUMN;
use crate::{Handle, Type};

/// Bytes are hashed in blocks of about this size, so that a large world is never copied whole.
const BLOCK: usize = 1 << 16;

#[derive(Clone, Default)]
pub struct Digest {
    history: u128,
    latest_state: Option<u128>,
}

impl Digest {
    /// Takes in the present instant, unless its state is that of the one before. So a jump of the clock changes
    /// nothing.
    pub fn add(&mut self, world: &World) {
        let state = state_of(world);
        if self.latest_state.replace(state) != Some(state) {
            let parts = [self.history, world.clock.time().to_bits().into(), state];
            self.history = xxh3_128(parts.map(u128::to_le_bytes).as_flattened());
        }
    }

    pub fn value(&self) -> u128 {
        self.history
    }
}

/// The hash of the objects as they are now.
pub fn state_of(world: &World) -> u128 {
    let registry = world.registry();
    let mut types: Vec<_> = registry.types().filter(|&ty| world.count_exactly(ty) > 0).collect();
    types.sort_by_key(|&ty| registry.schema(ty).name.as_str());
    let mut hasher = Hasher::default();
    for ty in types {
        let schema = registry.schema(ty);
        let table = &world.tables[ty.0 as usize];
        let mut rows: Vec<_> = (0..table.handles.len()).collect();
        rows.sort_by_key(|&row| table.handles[row]);
        hasher.text(schema.name.as_str());
        hasher.word(rows.len() as u64);
        for object in rows.iter().map(|&row| Handle::from_bits(table.handles[row])) {
            hasher.word(object.number());
            // A given name that equals the default one must hash the same, so both are hashed as their ordinal.
            let [name, uuid] = world.given_texts(object);
            let as_default = |name: &str| {
                let ordinal = name.strip_prefix(schema.name.as_str())?.strip_prefix(' ')?;
                ordinal.parse().ok().filter(|number: &u64| number.to_string() == ordinal)
            };
            match name.map_or(world.directory.entry(object).map(|entry| entry.ordinal), as_default) {
                Some(ordinal) => hasher.word(ordinal),
                None => hasher.text(name.unwrap_or_default()),
            }
            if let Some(uuid) = uuid {
                hasher.text(uuid);
            }
        }
        let fields = schema.fields.iter().map(|&field| registry.placed(field));
        let mut fields: Vec<_> =
            fields.filter(|placed| !matches!(placed.storage, Storage::Identity(_) | Storage::Getter)).collect();
        // Few scripts say what is solid. Leaving the default out lets the journals of release 0.1 still verify.
        if registry.derives(ty, TypeId::PERCEIVABLE) && table.has_only_default(SOLID_COLUMN) {
            fields.retain(|placed| placed.storage != Storage::Word(SOLID_COLUMN as u32));
        }
        fields.sort_by_key(|placed| placed.field.name());
        for placed in fields {
            hasher.text(placed.field.name());
            for datum in rows.iter().filter_map(|&row| table.body.read(placed, row)) {
                if placed.field.is_file() && *placed.field.ty() == Type::String {
                    // The way to a file depends on where the script is kept, which changes nothing in a run.
                    hasher.text(datum.text().rsplit(['/', '\\']).next().unwrap_or_default());
                } else {
                    hasher.datum(&datum, placed.field.ty());
                }
            }
        }
    }
    xxh3_128(&hasher.0)
}

#[derive(Default)]
struct Hasher(Vec<u8>);

impl Hasher {
    #[deny(clippy::wildcard_enum_match_arm, clippy::match_wildcard_for_single_variants)]
    fn datum(&mut self, datum: &Datum, ty: &Type) {
        match ty {
            Type::Int | Type::Bool | Type::Nothing | Type::None | Type::Unknown => self.word(datum.word()),
            Type::Number(_) => self.number(datum.float()),
            Type::Vector(_) => {
                for component in datum.vector() {
                    self.number(component);
                }
            }
            Type::String => self.text(datum.text()),
            Type::List(element) => {
                self.word(datum.count() as u64);
                for item in datum.items() {
                    self.datum(&item, element);
                }
            }
            // The order counts, because a script can see it.
            Type::Map(key_type, value_type) => {
                self.word(datum.count() as u64);
                for (key, value) in datum.entries() {
                    self.datum(key, key_type);
                    self.datum(value, value_type);
                }
            }
            Type::Record(fields) => {
                for (item, field) in datum.items().zip(fields.iter()) {
                    self.datum(&item, field.ty());
                }
            }
            // Only the number counts, because the slot depends on which others happened to be free.
            Type::Object(_) | Type::Task => self.word(datum.word() >> SLOT_BITS),
        }
    }

    fn number(&mut self, number: f64) {
        // The bits of a NaN differ between platforms, and a native struct may hold one.
        self.word(if number.is_nan() { u64::MAX } else { number.to_bits() });
    }

    fn text(&mut self, text: &str) {
        self.0.extend_from_slice(text.as_bytes());
        self.word(text.len() as u64);
    }

    fn word(&mut self, word: u64) {
        self.0.extend_from_slice(&word.to_le_bytes());
        if self.0.len() >= BLOCK {
            let block = xxh3_128(&self.0);
            self.0.clear();
            self.0.extend_from_slice(&block.to_le_bytes());
        }
    }
}
