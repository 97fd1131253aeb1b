//! Reads the entries of a TOML file, and reports each mistake at its place.

use std::ops::Range;

use sdl::{Fault, Field, Import};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{Entry, REMOTE_SLOTS, SLOTS, parameter};
use crate::Map;
use crate::entity_type::Pattern;
use crate::subcomponent::Subcomponents;

/// Real databases have some thousands. Each is a type, which costs every run a little.
const MOST_ENTRIES: usize = 20_000;

const KEYS: [&str; 7] = ["name", "short_name", "pattern", "icon", "parameters", "local", "remote"];

pub struct Written {
    pub entry: Entry,
    pub name_at: Range<usize>,
    pub parameters_at: Vec<Range<usize>>,
}

type Item<'a> = Spanned<DeValue<'a>>;

struct Reader<'a, 'i> {
    import: &'a mut Import<'i>,
    /// The fields of `Entity`.
    inherited: Vec<Field>,
    /// Where each was first given.
    names: Map<String, usize>,
    patterns: Map<Pattern, String>,
}

pub fn read(import: &mut Import) -> Vec<Written> {
    let root = match DeTable::parse(import.text()) {
        Ok(root) => Spanned::new(root.span(), DeValue::Table(root.into_inner())),
        Err(error) => {
            import.error(error.span().unwrap_or_default(), error.message().into());
            return Vec::new();
        }
    };
    let inherited = import.fields("Entity").unwrap_or_default();
    let mut reader = Reader { import, inherited, names: Map::default(), patterns: Map::default() };
    let [Some(entries)] = reader.keys(&root, ["entry"], "a database") else { return Vec::new() };
    match entries.get_ref().as_array() {
        Some(entries) if entries.len() <= MOST_ENTRIES => {
            return entries.iter().filter_map(|entry| reader.entry(entry)).collect();
        }
        Some(entries) => {
            import.error(entries[MOST_ENTRIES].span(), format!("a database has at most {MOST_ENTRIES} entries").into())
        }
        None => import.error(entries.span(), "start each entry with `[[entry]]`, in two brackets".into()),
    }
    Vec::new()
}

impl Reader<'_, '_> {
    fn entry(&mut self, item: &Item) -> Option<Written> {
        let errors = self.import.errors();
        let [name, short_name, pattern, icon, parameters, local, remote] = self.keys(item, KEYS, "an entry");
        // A key that is misspelt is not reported again as missing.
        if let Some(key) =
            [(name, "name"), (pattern, "pattern")].iter().find_map(|(item, key)| item.is_none().then_some(key))
            && self.import.errors() == errors
        {
            self.import.error(item.span(), format!("this entry has no `{key}`").into());
        }
        let mut entry = Entry {
            short_name: short_name.and_then(|item| self.short_name(item)).unwrap_or_default(),
            icon: icon.and_then(|item| self.text(item)),
            local: self.components(local, SLOTS.len()),
            remote: self.components(remote, REMOTE_SLOTS),
            ..Entry::default()
        };
        let parameters_at = parameters.map(|item| self.parameters(item, &mut entry)).unwrap_or_default();
        entry.name = self.name(name?)?;
        entry.pattern = self.pattern(pattern?, &entry.name)?;
        if short_name.is_none() {
            entry.short_name.clone_from(&entry.name);
        }
        Some(Written { entry, name_at: name?.span(), parameters_at })
    }

    fn name(&mut self, item: &Item) -> Option<String> {
        let name = self.text(item)?;
        let fault = match self.names.insert(name.clone(), item.span().start) {
            Some(first) => {
                let line = self.import.text()[..first].split('\n').count();
                format!("the entry `{name}` is given twice, first in line {line}")
            }
            None if name == "Entity" => "`Entity` is the base of all entries, and cannot be one".into(),
            None => return Some(name),
        };
        self.checked(item, Err(fault.into()))
    }

    fn short_name(&mut self, item: &Item) -> Option<String> {
        let name = Some(self.text(item)?.trim().to_owned()).filter(|name| !name.is_empty() && !name.contains(','));
        self.checked(
            item,
            name.ok_or_else(|| "a short name is not empty, and has no comma: that parts an echelon id".into()),
        )
    }

    fn pattern(&mut self, item: &Item, name: &str) -> Option<Pattern> {
        let pattern =
            Pattern::parse(&self.text(item)?).and_then(|pattern| match self.patterns.insert(pattern, name.into()) {
                Some(first) => Err(format!("`{name}` has the same pattern as `{first}`: {pattern}").into()),
                None => Ok(pattern),
            });
        self.checked(item, pattern)
    }

    fn parameters(&mut self, item: &Item, entry: &mut Entry) -> Vec<Range<usize>> {
        let mut places = Vec::new();
        for (key, item) in self.table(item).into_iter().flatten() {
            let name = key.get_ref().replace('-', "_");
            let known = || self.inherited.iter().filter(|field| field.is_param()).map(Field::name);
            let name = known().find(|known| known.eq_ignore_ascii_case(&name)).unwrap_or(&name).to_owned();
            // Any name is allowed, so a slip would else pass in silence.
            let slip = Fault::from(format!("`{name}` is a new field, which moves nothing")).offer(&name, known());
            if known().all(|known| known != name) && !slip.hints().is_empty() && name.len() > 5 {
                self.import.warn(key.span(), slip);
            }
            let value = match entry.parameters.contains_key(&name) {
                true => Err(format!("`{name}` is given twice").into()),
                false => parameter::read(&name, item.get_ref(), &self.inherited),
            };
            if let Some(value) = self.checked(item, value) {
                entry.parameters.insert(name, value);
                places.push(item.span());
            }
        }
        places
    }

    fn components(&mut self, list: Option<&Item>, slots: usize) -> [Option<String>; 5] {
        let items = list.map_or([None; 5], |list| self.keys(list, SLOTS, "a subcomponent list"));
        std::array::from_fn(|slot| {
            let name = self.text(items[slot]?)?;
            let known = match slot < slots {
                true => self.import.catalog::<Subcomponents>().verify(slot, &name),
                false => Err(format!("a remote entity has no {}", SLOTS[slot]).into()),
            };
            self.checked(items[slot]?, known.map(|()| name))
        })
    }

    /// The value of each key, whatever its letter case and with `-` or `_`. Any other key is an error.
    fn keys<'t, 's, const N: usize>(
        &mut self,
        item: &'t Item<'s>,
        keys: [&str; N],
        what: &str,
    ) -> [Option<&'t Item<'s>>; N] {
        let (mut found, plain) = ([None; N], |key: &str| key.to_lowercase().replace('-', "_"));
        for (key, item) in self.table(item).into_iter().flatten() {
            let fault = match keys.iter().position(|known| plain(known) == plain(key.get_ref())) {
                Some(index) if found[index].replace(item).is_none() => continue,
                Some(index) => format!("`{}` is given twice", keys[index]).into(),
                None => Fault::from(format!("{what} has no key `{}`", key.get_ref()))
                    .offer(key.get_ref(), keys)
                    .hint(format!("it takes `{}`", keys.join("`, `"))),
            };
            self.import.error(key.span(), fault);
        }
        found
    }

    fn table<'t, 's>(&mut self, item: &'t Item<'s>) -> Option<&'t DeTable<'s>> {
        self.checked(
            item,
            item.get_ref().as_table().ok_or_else(|| "expected a table, such as `{ key = value }`".into()),
        )
    }

    fn text(&mut self, item: &Item) -> Option<String> {
        self.checked(
            item,
            item.get_ref().as_str().map(str::to_owned).ok_or_else(|| "expected a string, in quotes".into()),
        )
    }

    fn checked<T>(&mut self, item: &Item, result: Result<T, Fault>) -> Option<T> {
        result.map_err(|fault| self.import.error(item.span(), fault)).ok()
    }
}
