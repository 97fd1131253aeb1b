//! A map's XML, with errors that name the file, the line and the road.

use std::fmt::Display;
use std::ops::RangeInclusive;

use sdl::{Fault, Value};
use sdl_xml::{Document, ErrorKind};

use crate::map::{Cubic, FARTHEST};

/// Its square is still finite.
const LARGEST_COEFFICIENT: f64 = 1e100;

/// In metres. A piece of a profile that is no longer stands for a step, and its slopes mean nothing.
const NEGLIGIBLE_PIECE: f64 = 1e-6;

pub fn parse(file: &str, bytes: &[u8]) -> Result<Document, Fault> {
    sdl_xml::parse(bytes).map_err(|error| {
        let at_error = |message: &str| fault_at(file, error.line(), error.enclosing(), message);
        match error.kind() {
            ErrorKind::NotUtf8 => at_error(&error.to_string()).hint("save the map as UTF-8, and not compressed"),
            // It helps more to say that the file is of another kind than how it fails to be XML.
            _ if !String::from_utf8_lossy(bytes).contains("<OpenDRIVE") => {
                fault_at(file, 1, None, "this is not OpenDRIVE: it has no <OpenDRIVE> element")
            }
            ErrorKind::Truncated(_) => at_error("the map is cut short"),
            ErrorKind::Malformed(reason) => at_error(&format!("the XML is broken: {reason}")),
            ErrorKind::DeclaresEntity => at_error("a map may declare no entities: write out their values"),
            _ => at_error(&error.to_string()),
        }
    })
}

/// An element of a map, which reads its attributes as OpenDRIVE's types.
#[derive(Clone, Copy)]
pub struct Element<'a> {
    file: &'a str,
    xml: sdl_xml::Element<'a>,
}

impl<'a> Element<'a> {
    pub fn new(file: &'a str, xml: sdl_xml::Element<'a>) -> Self {
        Self { file, xml }
    }

    pub fn name(self) -> &'a str {
        self.xml.name()
    }

    pub fn children(self, name: &'static str) -> impl Iterator<Item = Self> {
        self.xml.children_named(name).map(move |xml| Self { xml, ..self })
    }

    pub fn child(self, name: &'static str) -> Option<Self> {
        self.children(name).next()
    }

    /// The grandchildren called `name`, inside the children called `group`.
    pub fn inside(self, group: &'static str, name: &'static str) -> impl Iterator<Item = Self> {
        self.children(group).flat_map(move |group| group.children(name))
    }

    /// The value of an attribute. An empty one counts as missing.
    pub fn optional(self, attribute: &str) -> Option<&'a str> {
        self.xml.value(attribute).map(str::trim).filter(|text| !text.is_empty())
    }

    pub fn required(self, attribute: &str) -> Result<&'a str, Fault> {
        self.optional(attribute).ok_or_else(|| self.fault(format_args!("<{}> has no `{attribute}`", self.name())))
    }

    /// Whether an attribute is this word, in any letter case.
    pub fn is(self, attribute: &str, word: &str) -> bool {
        self.is_one_of(attribute, &[word])
    }

    pub fn is_one_of(self, attribute: &str, words: &[&str]) -> bool {
        self.optional(attribute).is_some_and(|text| words.iter().any(|word| text.eq_ignore_ascii_case(word)))
    }

    pub fn number(self, attribute: &str) -> Result<f64, Fault> {
        self.number_in(attribute, -FARTHEST..=FARTHEST)
    }

    pub fn number_in(self, attribute: &str, range: RangeInclusive<f64>) -> Result<f64, Fault> {
        let text = self.required(attribute)?;
        let expected = match text.parse() {
            Ok(number) if range.contains(&number) => return Ok(number),
            Ok(_) => &format!("from {} to {}", Value::from(*range.start()), Value::from(*range.end())),
            Err(_) if text.contains(',') => "a number with a decimal point, and no comma",
            Err(_) => "a number",
        };
        Err(self.fault(format_args!("`{attribute}` of <{}> must be {expected}, but is \"{text:.40}\"", self.name())))
    }

    pub fn number_or_zero(self, attribute: &str) -> Result<f64, Fault> {
        if self.optional(attribute).is_some() { self.number(attribute) } else { Ok(0.0) }
    }

    pub fn lane_id(self, attribute: &str) -> Result<i32, Fault> {
        let number = self.number_in(attribute, -1e6..=1e6)?;
        if number.fract() != 0.0 {
            return Err(self.fault(format_args!("a lane's id is a whole number, and not {number}")));
        }
        Ok(number as i32)
    }

    /// A factor of a polynomial, or a curvature. It is no distance, so a very short piece may have a huge one.
    pub fn coefficient(self, attribute: &str) -> Result<f64, Fault> {
        self.number_in(attribute, -LARGEST_COEFFICIENT..=LARGEST_COEFFICIENT)
    }

    /// The cubic whose coefficients are these attributes. Only the constant one is required.
    pub fn cubic(self, [a, b, c, d]: [&str; 4]) -> Result<Cubic, Fault> {
        let coefficient = |name| if self.optional(name).is_some() { self.coefficient(name) } else { Ok(0.0) };
        Ok(Cubic([self.number(a)?, coefficient(b)?, coefficient(c)?, coefficient(d)?]))
    }

    pub fn fault(self, message: impl Display) -> Fault {
        fault_at(self.file, self.xml.line(), Some(self.xml), message)
    }
}

/// The pieces of a profile that ends at `end`. Each starts at `base` plus the attribute named by `start`.
pub fn cubic_pieces<'a>(
    elements: impl Iterator<Item = Element<'a>>,
    start: &str,
    base: f64,
    end: f64,
) -> Result<Vec<(f64, Cubic)>, Fault> {
    let mut read = Vec::new();
    for element in elements {
        read.push((base + element.number_or_zero(start)?, element.cubic(["a", "b", "c", "d"])?, element));
    }
    read.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut pieces = Vec::new();
    for (index, &(from, cubic, element)) in read.iter().enumerate() {
        let length = read.get(index + 1).map_or(end, |next| next.0.min(end)) - from;
        if length <= NEGLIGIBLE_PIECE {
            pieces.push((from, Cubic::linear(cubic.at(0.0), 0.0)));
        } else if cubic.bound(length) > 10.0 * FARTHEST {
            return Err(element.fault(format_args!("<{}> grows beyond the limit of {FARTHEST} m", element.name())));
        } else {
            pieces.push((from, cubic));
        }
    }
    Ok(pieces)
}

fn fault_at(file: &str, line: usize, inside: Option<sdl_xml::Element>, message: impl Display) -> Fault {
    let road = inside.and_then(|element| element.ancestors().find(|ancestor| ancestor.name() == "road"));
    match road.and_then(|road| road.value("id")) {
        Some(id) => format!("{file}, line {line}, road \"{id}\": {message}").into(),
        None => format!("{file}, line {line}: {message}").into(),
    }
}
