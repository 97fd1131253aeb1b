//! FhSim's dialect of XML, in which an attribute may be repeated and names match loosely.

use std::ops::Range;

use sdl::{Fault, Import};
use sdl_xml::{Document, Element};

use crate::{Map, Set};

/// This holds over 100,000 objects. Reading takes up to 130 times a file's size in memory.
const MAX_FILE_BYTES: usize = 16 << 20;

pub struct Attribute<'a> {
    pub key: &'a str,
    /// Without the white space around it.
    pub value: &'a str,
    /// The bytes of the key and the value.
    pub at: Range<usize>,
}

/// Gives `None` after an error.
pub fn parse(import: &mut Import) -> Option<Document> {
    if import.text().len() > MAX_FILE_BYTES {
        let message = format!("this file is larger than the limit of {MAX_FILE_BYTES} bytes");
        import.error(MAX_FILE_BYTES..MAX_FILE_BYTES + 1, message.into());
        return None;
    }
    match sdl_xml::parse_lenient(import.text()) {
        Ok(document) => {
            warn_of_what_is_skipped(&document, import);
            Some(document)
        }
        Err(error) => {
            import.error(error.range(), error.to_string().into());
            None
        }
    }
}

fn warn_of_what_is_skipped(document: &Document, import: &mut Import) {
    // Such text is most often an element that has lost its `<`.
    for range in document.text_ranges() {
        import.warn(range, "text between elements is not read".into());
    }
    for element in document.root().descendants() {
        let mut keys = Set::default();
        for attribute in element.attributes() {
            if !keys.insert(attribute.name()) {
                import.warn(attribute.range(), given_twice(attribute.name()));
            }
        }
    }
}

/// The attributes of an element. One that is repeated keeps its first position in the list, and takes its last value.
pub fn attributes(element: Element<'_>) -> Vec<Attribute<'_>> {
    let mut by_key = Map::default();
    for attribute in element.attributes() {
        let key = attribute.name();
        by_key.insert(key, Attribute { key, value: attribute.value().trim(), at: attribute.range() });
    }
    by_key.into_values().collect()
}

/// Whether an element of a section has the only name that the section allows. Reports an error if it has not, and
/// also if it has children.
pub fn expect_leaf(element: Element, name: &str, section: &str, import: &mut Import) -> bool {
    if !is_alike(element.name(), name) {
        let message = format!("`<{section}>` holds only `<{name}>`, and no `<{}>`", element.name());
        import.error(element.name_range(), message.into());
        return false;
    }
    if let Some(child) = element.children().next() {
        let message = format!("`<{name}>` has only attributes, and holds no `<{}>`", child.name());
        import.error(child.name_range(), message.into());
    }
    true
}

pub fn given_twice(key: &str) -> Fault {
    format!("`{key}` is given twice, and this value counts").into()
}

/// Whether two names are the same but for letter case, `_`, and `/` for `.`.
pub fn is_alike(a: &str, b: &str) -> bool {
    let normalized = |name: &str| name.to_lowercase().replace('_', "").replace('/', ".");
    normalized(a) == normalized(b)
}
