//! Finds the objects that a failure is about. A diagnostic holds only text, so they are found by their names in it.

use sdl_sim::engine::{Map, Set};

use sdl::{Diagnostic, Handle, Place, View};

/// Of one name, such as "Vehicle 3" or "Signal west".
const MOST_WORDS: usize = 4;

/// Of one failure. A list of more objects than this is a crowd, in which no single one matters.
const MOST_OBJECTS: usize = 8;

#[derive(Default)]
pub struct Mentions {
    /// The latest object that each variable was given by a `create`.
    variables: Map<String, Handle>,
}

impl Mentions {
    /// Notes the variable in `let ego = create …`, by which a condition calls the object whatever its name is.
    pub fn note_creation(&mut self, object: Handle, place: &Place) {
        let (_, column) = place.start();
        let before: String = place.line().chars().take(column - 1).collect();
        let Some(target) = before.trim_end().strip_suffix('=') else { return };
        if let Some(&(start, end)) = words_in(target).last() {
            self.variables.insert(target[start..end].to_owned(), object);
        }
    }

    /// The living objects that the code at fault, its values or its message name, in that order.
    pub fn objects_in(&self, diagnostic: &Diagnostic, world: &View) -> Vec<Handle> {
        let code = diagnostic.place().map_or("", Place::text);
        let mut objects = Set::default();
        for (start, end) in words_in(code) {
            let is_field = code[..start].ends_with('.');
            if !is_field && let Some(&object) = self.variables.get(&code[start..end]) {
                objects.insert(object);
            }
        }
        for text in [code, diagnostic.label().unwrap_or_default(), diagnostic.message()] {
            let words = words_in(text);
            for (index, &(start, _)) in words.iter().enumerate() {
                for &(_, end) in words[index..].iter().take(MOST_WORDS) {
                    objects.extend(world.find(&text[start..end]));
                }
            }
        }
        objects.into_iter().filter(|&object| world.exists(object)).take(MOST_OBJECTS).collect()
    }
}

/// The bytes at which each word starts and ends.
fn words_in(text: &str) -> Vec<(usize, usize)> {
    let mut words: Vec<(usize, usize)> = Vec::new();
    for (start, letter) in text.match_indices(|letter: char| letter.is_alphanumeric() || letter == '_') {
        match words.last_mut() {
            Some((_, end)) if *end == start => *end += letter.len(),
            _ => words.push((start, start + letter.len())),
        }
    }
    words
}
