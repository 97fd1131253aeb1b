//! A map's bytes as a tree of XML, within bounds that keep building it quick and small.

use roxmltree::{Document, Node, ParsingOptions};
use sdl::Fault;

use super::element::{self, Element};

/// The tree takes about 150 bytes for each. A real map of the largest size has half as many.
const MOST_TAGS: usize = 5_000_000;

/// Of one element. The format has about 25, and the parser takes time by the square of their number.
const MOST_ATTRIBUTES: usize = 100;

/// The format has about ten levels.
const DEEPEST: usize = 100;

pub fn parse<'a>(file: &str, bytes: &'a [u8]) -> Result<Document<'a>, Fault> {
    let text = str::from_utf8(bytes).map_err(|error| {
        let valid = String::from_utf8_lossy(&bytes[..error.valid_up_to()]);
        fault_after(file, &valid, "this is not UTF-8 text").hint("save the map as UTF-8, and not compressed")
    })?;
    check_tags(file, text)?;
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    let document = Document::parse_with_options(text, options).map_err(|error| malformed(file, text, &error))?;
    // The document itself is the last ancestor.
    let is_too_deep = |node: &Node| node.is_element() && node.ancestors().nth(DEEPEST + 1).is_some();
    match document.descendants().find(is_too_deep) {
        Some(node) => Err(Element::new(file, node).fault(format_args!("elements are nested more than {DEEPEST} deep"))),
        None => Ok(document),
    }
}

/// No `<` may stand inside a tag, so each piece that starts with one holds all the attributes of its element.
fn check_tags(file: &str, text: &str) -> Result<(), Fault> {
    let attributes =
        |tag: &str| tag.split('=').skip(1).filter(|rest| rest.trim_start().starts_with(['"', '\''])).count();
    let mut pieces = text.split('<');
    let mut at = pieces.next().map_or(0, str::len);
    for (index, tag) in pieces.enumerate() {
        let refuse = |message: &str| Err(fault_after(file, &text[..at], message));
        if index == MOST_TAGS {
            return refuse(&format!("the map has more than the limit of {MOST_TAGS} tags"));
        } else if tag.starts_with("!ENTITY") {
            // Each use of one copies it, so a small file could fill any memory.
            return refuse("a map may declare no entities: write out their values");
        } else if !tag.starts_with('!') && attributes(tag) > MOST_ATTRIBUTES {
            return refuse(&format!("an element has more than the limit of {MOST_ATTRIBUTES} attributes"));
        }
        at += 1 + tag.len();
    }
    Ok(())
}

fn malformed(file: &str, text: &str, error: &roxmltree::Error) -> Fault {
    use roxmltree::Error::{NoRootNode, UnclosedRootNode, UnexpectedEndOfStream};
    let lines = text.split_inclusive('\n').take(error.pos().row as usize).map(str::len).sum::<usize>();
    let is_on_an_open_last_line = lines == text.len() && !text.trim_end().ends_with('>');
    match error {
        _ if !text.contains("<OpenDRIVE") => {
            fault_after(file, "", "this is not OpenDRIVE: it has no <OpenDRIVE> element")
        }
        NoRootNode | UnclosedRootNode | UnexpectedEndOfStream => {
            fault_after(file, text.trim_end(), "the map is cut short")
        }
        _ if is_on_an_open_last_line => fault_after(file, text.trim_end(), "the map is cut short"),
        _ => fault_after(file, text[..lines].trim_end(), &format!("the XML is broken: {error}")),
    }
}

/// For a fault at the end of `before`, where there is no tree to say which road that is in.
fn fault_after(file: &str, before: &str, message: &str) -> Fault {
    let starts = before.rmatch_indices("<road").map(|(at, _)| &before[at..]);
    let road =
        starts.filter(|rest| rest[5..].starts_with(char::is_whitespace)).take(1).find(|rest| !rest.contains("</road>"));
    let tag = road.and_then(|rest| Some(format!("{}/>", rest.split_once('>')?.0)));
    let id = tag.and_then(|tag| Some(Document::parse(&tag).ok()?.root_element().attribute("id")?.to_owned()));
    element::fault_at(file, before.matches('\n').count() + 1, id.as_deref(), message)
}
