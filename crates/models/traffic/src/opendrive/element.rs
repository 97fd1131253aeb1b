//! An XML element whose faults say where it stands.

use std::fmt::Display;
use std::ops::RangeInclusive;

use roxmltree::Node;
use sdl::Fault;

use crate::map::{Cubic, FARTHEST};

#[derive(Clone, Copy)]
pub struct Element<'a> {
    file: &'a str,
    node: Node<'a, 'a>,
}

impl<'a> Element<'a> {
    pub fn new(file: &'a str, node: Node<'a, 'a>) -> Self {
        Self { file, node }
    }

    pub fn name(self) -> &'a str {
        self.node.tag_name().name()
    }

    pub fn children(self, name: &'static str) -> impl Iterator<Item = Self> {
        self.node.children().map(move |node| Self { node, ..self }).filter(move |child| child.name() == name)
    }

    pub fn inside(self, group: &'static str, name: &'static str) -> impl Iterator<Item = Self> {
        self.children(group).flat_map(move |group| group.children(name))
    }

    /// `None` for an empty attribute too.
    pub fn optional(self, attribute: &str) -> Option<&'a str> {
        self.node.attribute(attribute).map(str::trim).filter(|text| !text.is_empty())
    }

    /// Whether an attribute is this word, in any letter case.
    pub fn says(self, attribute: &str, word: &str) -> bool {
        self.optional(attribute).is_some_and(|text| text.eq_ignore_ascii_case(word))
    }

    pub fn text(self, attribute: &str) -> Result<&'a str, Fault> {
        self.optional(attribute).ok_or_else(|| self.fault(format_args!("<{}> has no `{attribute}`", self.name())))
    }

    pub fn number(self, attribute: &str) -> Result<f64, Fault> {
        self.number_in(attribute, -FARTHEST..=FARTHEST)
    }

    pub fn number_in(self, attribute: &str, range: RangeInclusive<f64>) -> Result<f64, Fault> {
        let text = self.text(attribute)?;
        let wrong = |what: &dyn Display| {
            self.fault(format_args!("`{attribute}` of <{}> must be {what}, but is \"{text:.40}\"", self.name()))
        };
        match text.parse() {
            Ok(number) if range.contains(&number) => Ok(number),
            Ok(_) => Err(wrong(&format_args!("from {} to {}", range.start(), range.end()))),
            Err(_) if text.contains(',') => Err(wrong(&"a number with a decimal point, and no comma")),
            Err(_) => Err(wrong(&"a number")),
        }
    }

    pub fn number_or_zero(self, attribute: &str) -> Result<f64, Fault> {
        self.optional(attribute).map_or(Ok(0.0), |_| self.number(attribute))
    }

    /// The id of a lane.
    pub fn lane(self, attribute: &str) -> Result<i32, Fault> {
        let number = self.number_in(attribute, -1e6..=1e6)?;
        if number.fract() == 0.0 {
            Ok(number as i32)
        } else {
            Err(self.fault(format_args!("a lane's id is a whole number, and not {number}")))
        }
    }

    pub fn cubic(self, [a, b, c, d]: [&str; 4]) -> Result<Cubic, Fault> {
        Ok(Cubic([self.number(a)?, self.number_or_zero(b)?, self.number_or_zero(c)?, self.number_or_zero(d)?]))
    }

    /// The pieces of a profile, each of which starts at `base` plus an attribute.
    pub fn pieces(elements: impl Iterator<Item = Self>, start: &str, base: f64) -> Result<Vec<(f64, Cubic)>, Fault> {
        elements
            .map(|element| Ok((base + element.number_or_zero(start)?, element.cubic(["a", "b", "c", "d"])?)))
            .collect()
    }

    pub fn fault(self, message: impl Display) -> Fault {
        let line = self.node.document().text_pos_at(self.node.range().start).row;
        let road = self.node.ancestors().find(|node| node.tag_name().name() == "road");
        fault_at(self.file, line as usize, road.and_then(|road| road.attribute("id")), message)
    }
}

pub fn fault_at(file: &str, line: usize, road: Option<&str>, message: impl Display) -> Fault {
    let road = road.map(|id| format!(", road \"{id}\"")).unwrap_or_default();
    format!("{file}, line {line}{road}: {message}").into()
}
