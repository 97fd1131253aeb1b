//! Looks a bare name up, as the REPL's `:help NAME` does.

use sdl::{Fault, Program};
use sdl_interp::{TOPICS, Topic, VALUES};

use crate::keywords::KEYWORDS;

/// One meaning of a name.
#[derive(PartialEq)]
pub struct HelpEntry {
    pub name: String,
    /// How it is declared or used.
    pub usage: String,
    pub doc: String,
}

/// Every keyword, variable, function and method with this name.
pub fn help(program: &Program, name: &str) -> Result<Vec<HelpEntry>, Fault> {
    let (found, others): (Vec<_>, Vec<_>) = all_entries(program).into_iter().partition(|entry| entry.name == name);
    if !found.is_empty() {
        return Ok(found);
    }
    let names = others.iter().map(|entry| entry.name.as_str()).chain(program.types().map(|ty| ty.name()));
    Err(Fault::from(format!("there is no function, type or keyword `{name}`")).offer(name, names))
}

fn all_entries(program: &Program) -> Vec<HelpEntry> {
    let mut entries = Vec::new();
    let mut add = |name: &str, usage: String, doc: &str| {
        entries.push(HelpEntry { name: name.into(), usage, doc: doc.into() });
    };
    for &(word, example, doc) in KEYWORDS {
        add(word, example.into(), doc);
    }
    for (name, ty) in program.variables() {
        add(name, format!("{name}: {ty}"), "");
    }
    let declared = program.function_names().filter_map(|name| sdl::internal::declared_function(program, name));
    for function in declared.chain(program.functions()) {
        add(&function.name, function.text, &function.doc);
    }
    for builtin in TOPICS.iter().flat_map(Topic::builtins) {
        add(builtin.name, builtin.usage(), builtin.doc);
    }
    for value in VALUES {
        add(value.name, format!("{}: {}", value.name, value.ty), value.doc);
    }
    for ty in program.types() {
        // An inherited method is listed once, under the type that declares it.
        let inherited = ty.base().map(|base| base.methods()).unwrap_or_default();
        for method in ty.methods() {
            if inherited.iter().all(|other| other.name != method.name) {
                add(&method.name, format!("{}.{}", ty.name(), method.text), &method.doc);
            }
        }
    }
    entries
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_reserved_word_and_function_has_help() {
        let program = sdl::Engine::new().compile("", "fn own() {}").unwrap();
        for name in sdl::syntax::RESERVED_WORDS.iter().copied().chain(program.function_names()) {
            assert!(help(&program, name).is_ok(), "{name}");
        }
    }
}
