//! A read-only tree of XML elements, in which every element, attribute and value knows its bytes of the file.
//!
//! ```
//! let text = "<map>\n  <road id='7' name='A &amp; B'><note>closed</note></road>\n</map>";
//! let document = sdl_xml::parse(text)?;
//! let road = document.root().child("road").unwrap();
//! assert_eq!(road.value("name"), Some("A & B"));
//! assert_eq!(road.child("note").unwrap().text(), "closed");
//!
//! let id = road.attribute("id").unwrap();
//! assert_eq!(&text[id.range()], "id='7'");
//! assert_eq!(document.line(id.range().start), 2);
//! # Ok::<(), sdl_xml::Error>(())
//! ```
//!
//! A [`Document`] owns a copy of its text, so it can be kept, with an index of [`ElementId`]s beside it.
//! Namespaces are not resolved, and no DTD or other file is ever read.
//!
//! This crate is internal and may change in any release. Hosts depend on `sdl-lang`.

#![warn(missing_docs)]

mod error;
mod limits;
mod parser;
mod tree;

pub use error::{Error, ErrorKind};
pub use limits::{MAX_ATTRIBUTES, MAX_BYTES, MAX_DEPTH, MAX_TAGS};
pub use parser::{parse, parse_lenient};
pub use tree::{Attribute, Document, Element, ElementId};
