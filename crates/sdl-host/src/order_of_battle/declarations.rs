//! The declarations that saved objects need: their types, and the functions and variables that those name.

use sdl_interp::{Declaration, Program};
use sdl_sim::engine::{Map, Set, TypeId};

use crate::Type;
use crate::syntax::{TokenClass, tokens};

#[derive(Default)]
pub struct Needed {
    /// The text of each type and function, in the order of the scripts.
    pub code: Vec<String>,
    pub variables: Vec<Variable>,
}

pub struct Variable {
    pub name: String,
    pub ty: Type,
    pub is_param: bool,
}

/// Follows every name in these types' text. One that only looks like a top-level name brings in more than is needed.
pub fn needed_by(types: impl Iterator<Item = TypeId>, program: &Program) -> Needed {
    let variable_types: Map<&str, &Type> = program.variables().collect();
    let mut names: Set<String> = types.map(|ty| program.registry.schema(ty).name.as_str().to_owned()).collect();
    let mut code = Vec::new();
    let mut variables = Vec::new();
    let mut next = 0;
    while let Some(name) = names.get_index(next).cloned() {
        next += 1;
        match program.declaration(&name) {
            Some(declaration @ (Declaration::Code { span, doc } | Declaration::NamedType { span, doc })) => {
                let text = program.sources.text(*span);
                names.extend(names_in(text));
                let doc: String = doc.lines().map(|line| format!("/// {line}\n")).collect();
                let end = if matches!(declaration, Declaration::NamedType { .. }) { ";" } else { "" };
                code.push((*span, doc + &text.replace("\r\n", "\n") + end));
            }
            Some(&Declaration::Variable { is_param }) => {
                let Some(&ty) = variable_types.get(name.as_str()) else { continue };
                names.extend(names_in(&ty.to_string()));
                variables.push(Variable { name, ty: ty.clone(), is_param });
            }
            // Only the run knows which types this function will be asked for.
            None if name == "create_by_name" => {
                let scripted = program.registry.types().filter(|&ty| program.is_scripted(ty));
                names.extend(scripted.map(|ty| program.registry.schema(ty).name.as_str().to_owned()));
            }
            None => {}
        }
    }
    code.sort_by_key(|(span, _)| *span);
    variables.sort_by(|a, b| a.name.cmp(&b.name));
    Needed { code: code.into_iter().map(|(_, text)| text).collect(), variables }
}

/// Of `a.b` it gives `a` and `a.b`, which may be the name of a type, but not the member `b`.
fn names_in(text: &str) -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    let mut previous = "";
    for (class, bytes) in tokens(text).filter(|(class, _)| *class != TokenClass::Comment) {
        let word = &text[bytes];
        if class == TokenClass::Name {
            let group = names.last().filter(|group| previous == "." && !group.contains('.'));
            match group {
                Some(group) => names.push(format!("{group}.{word}")),
                None if previous != "." => names.push(word.into()),
                None => {}
            }
        }
        previous = word;
    }
    names
}
