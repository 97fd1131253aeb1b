//! An XML file as elements and attributes, each with its place.

use std::ops::Range;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use sdl::{Fault, Import};

use crate::Map;

/// Over 100,000 objects. Reading takes up to 130 times a file's size in memory.
const LARGEST_FILE_BYTES: usize = 16 << 20;

/// The format has three levels.
const DEEPEST: usize = 100;

#[derive(Default)]
pub struct Element {
    pub name: String,
    /// Of the name.
    pub at: Range<usize>,
    pub attributes: Vec<Attribute>,
    pub children: Vec<Element>,
}

pub struct Attribute {
    pub key: String,
    pub value: String,
    /// Of both.
    pub at: Range<usize>,
}

/// The elements at the top, or `None` after an error.
pub fn parse(import: &mut Import) -> Option<Vec<Element>> {
    elements(import).map_err(|(at, fault)| import.error(at, fault)).ok()
}

fn elements(import: &mut Import) -> Result<Vec<Element>, (Range<usize>, Fault)> {
    if import.text().len() > LARGEST_FILE_BYTES {
        let fault = format!("this file is larger than the limit of {LARGEST_FILE_BYTES} bytes");
        return Err((LARGEST_FILE_BYTES..LARGEST_FILE_BYTES + 1, fault.into()));
    }
    let (mut reader, mut open, mut current) = (Reader::from_str(import.text()), Vec::new(), Element::default());
    loop {
        let (start, event) = (reader.buffer_position() as usize, reader.read_event());
        match event.map_err(|error| (start..start + 1, format!("this is not well-formed XML: {error}").into()))? {
            Event::Start(_) | Event::Empty(_) if open.len() == DEEPEST => {
                return Err((start..start + 1, format!("elements are nested more than {DEEPEST} deep").into()));
            }
            Event::Start(tag) => open.push(std::mem::replace(&mut current, element(&tag, start + 1, import)?)),
            Event::Empty(tag) => current.children.push(element(&tag, start + 1, import)?),
            Event::End(_) => {
                let child = std::mem::replace(&mut current, open.pop().unwrap_or_default());
                current.children.push(child);
            }
            Event::Eof if open.is_empty() => return Ok(current.children),
            Event::Eof => return Err((current.at, format!("the file ends before `</{}>`", current.name).into())),
            // Such as an element that has lost its `<`.
            Event::Text(_) => {
                let text = &import.text()[start..reader.buffer_position() as usize];
                if let Some(first) = text.find(|character: char| !character.is_whitespace()) {
                    import
                        .warn(start + first..start + text.trim_end().len(), "text between elements is not read".into());
                }
            }
            _ => {}
        }
    }
}

/// `start` is where the tag's name stands.
fn element(tag: &BytesStart, start: usize, import: &mut Import) -> Result<Element, (Range<usize>, Fault)> {
    let (name, mut attributes) = (tag.name().0, Map::<String, Attribute>::default());
    let (at, offset_of) =
        (start..start + name.len(), |part: &str| start + part.as_ptr().addr().saturating_sub(name.as_ptr().addr()));
    for attribute in tag.attributes().with_checks(false) {
        let attribute = attribute
            .map_err(|error| (at.clone(), format!("an attribute of `<{name}>` is not well-formed: {error}").into()))?;
        let (key, at) =
            (attribute.key.0, offset_of(attribute.key.0)..offset_of(&attribute.value) + attribute.value.len() + 1);
        let value = attribute
            .normalized_value(XmlVersion::Implicit1_0)
            .map_err(|error| (at.clone(), error.to_string().into()))?;
        if attributes
            .insert(key.into(), Attribute { key: key.into(), value: value.trim().into(), at: at.clone() })
            .is_some()
        {
            import.warn(at, given_twice(key));
        }
    }
    Ok(Element { name: name.into(), at, attributes: attributes.into_values().collect(), children: Vec::new() })
}

pub fn given_twice(key: &str) -> Fault {
    format!("`{key}` is given twice, and this value counts").into()
}

/// Whether two names are the same but for letter case, `_`, and `/` for `.`.
pub fn is_alike(a: &str, b: &str) -> bool {
    let plain = |name: &str| name.to_lowercase().replace('_', "").replace('/', ".");
    plain(a) == plain(b)
}
