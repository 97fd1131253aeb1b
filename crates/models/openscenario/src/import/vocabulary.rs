//! Catches a misspelt element or attribute, which would else be passed over and leave a default in its place.

use std::sync::LazyLock;

use indexmap::IndexMap;
use sdl::{Fault, Import};

use super::node::{Node, Problem, Read};

/// The attributes and the children of each element. Nothing inside one that is not listed is read.
static WORDS: LazyLock<IndexMap<&str, Vec<&str>>> = LazyLock::new(|| {
    let mut table = IndexMap::new();
    for (elements, words) in include_str!("vocabulary.txt").lines().filter_map(|line| line.split_once(':')) {
        table.extend(elements.split_whitespace().map(|element| (element, words.split_whitespace().collect())));
    }
    table
});

/// An unknown element is refused, and so is an attribute that is like a known one. Tools add others of their own.
pub fn check(import: &mut Import, node: &Node) -> Read<()> {
    let Some(words) = WORDS.get(node.name()) else { return Ok(()) };
    let is_an_element = |word: &&str| word.starts_with(char::is_uppercase);
    for name in node.element.attributes().map(|attribute| attribute.name()) {
        if words.contains(&name) || name.contains(':') || name == "xmlns" {
            continue;
        }
        let absent = words.iter().copied().filter(|word| !is_an_element(word) && !node.has(word));
        let fault = Fault::from(format!("`{}` has no attribute `{name}`", node.name())).offer(name, absent);
        if fault.nearest().is_some() {
            return Err(node.problem_with(name, fault));
        }
        let Problem { at, fault } = node.problem_with(name, fault.hint("it is left out"));
        import.warn(at, fault);
    }
    for child in node.children() {
        let name = child.name();
        if !words.contains(&name) {
            let fault = Fault::from(format!("`{name}` does not belong in `{}`", node.name()));
            return Err(child.problem(fault.offer(name, words.iter().copied().filter(is_an_element))));
        }
        check(import, &child)?;
    }
    Ok(())
}
