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

/// 400 bytes for each of the most entries. Parsing takes up to 270 times a file's size in memory.
const LARGEST_FILE_BYTES: usize = 8 << 20;

/// Of lists, tables and dotted keys. The bound is the TOML parser's own, and a database needs five levels.
const DEEPEST: usize = 80;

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
    /// The line in which each was first given.
    names: Map<String, usize>,
    patterns: Map<Pattern, String>,
    /// Where the last name stands, and its line. Entries come in the order of the text, so it is counted only once.
    counted: (usize, usize),
}

pub fn read(import: &mut Import) -> Vec<Written> {
    let root = match parse(import.text()) {
        Ok(root) => root,
        Err((at, fault)) => {
            import.error(at, fault);
            return Vec::new();
        }
    };
    let inherited = import.fields("Entity").unwrap_or_default();
    let mut reader = Reader { import, inherited, names: Map::default(), patterns: Map::default(), counted: (0, 1) };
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

fn parse(text: &str) -> Result<Item<'_>, (Range<usize>, Fault)> {
    if text.len() > LARGEST_FILE_BYTES {
        let fault = format!("this database is larger than the limit of {LARGEST_FILE_BYTES} bytes");
        return Err((LARGEST_FILE_BYTES..LARGEST_FILE_BYTES + 1, fault.into()));
    }
    let root = DeTable::parse(text).map_err(|error| explain(text, &error))?;
    Ok(Spanned::new(root.span(), DeValue::Table(root.into_inner())))
}

fn explain(text: &str, error: &toml::de::Error) -> (Range<usize>, Fault) {
    // The parser's errors have no kinds, and that for a long dotted key has no place.
    if error.message().contains("recursion") {
        let at = error.span().or_else(|| first_long_key(text)).unwrap_or_default();
        return (at, format!("lists, tables or keys are nested more than {DEEPEST} deep").into());
    }
    let (at, fault) = (error.span().unwrap_or_default(), Fault::from(error.message()));
    let start = text[..text.floor_char_boundary(at.start)].rfind('\n').map_or(0, |end| end + 1);
    let is_pasted =
        |character: &char| !character.is_ascii() && (character.is_whitespace() || "“”‘’".contains(*character));
    let fault = match text[start..].chars().take_while(|&character| character != '\n').find(is_pasted) {
        Some(blank) if blank.is_whitespace() => {
            fault.hint(format!("this line has the special space U+{:04X}: type a plain one", u32::from(blank)))
        }
        Some(quote) => fault.hint(format!("this line has the curly quote {quote}: type a straight one")),
        None => fault,
    };
    (at, fault)
}

fn first_long_key(text: &str) -> Option<Range<usize>> {
    let is_long = |line: &&str| line.matches('.').count() >= DEEPEST && !line.trim_start().starts_with('#');
    let start = text.lines().find(is_long)?.as_ptr().addr() - text.as_ptr().addr();
    Some(start..start + 1)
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
        let ((from, line), start) = (self.counted, item.span().start);
        self.counted = (start, line + self.import.text()[from..start].matches('\n').count());
        let fault = match self.names.insert(name.clone(), self.counted.1) {
            Some(line) => format!("the entry `{name}` is given twice, first in line {line}"),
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
