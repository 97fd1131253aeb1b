//! What may come next in an input.

use sdl::syntax::{RESERVED_WORDS, TokenClass, tokens};
use sdl::{Field, Program, Type, TypeInfo};

use super::command::COMMANDS;

pub fn wants_a_file(before: &str) -> bool {
    COMMANDS.iter().any(|(name, argument, _)| {
        *argument == "FILE" && before.strip_prefix(name).is_some_and(|rest| rest.starts_with(' '))
    })
}

/// Where the word before the cursor starts, and all that it may become.
pub fn complete(program: &Program, before: &str) -> (usize, Vec<String>) {
    let is_command = before.starts_with(':') && !before.contains(' ');
    let start =
        if is_command { 0 } else { before.trim_end_matches(|last: char| last.is_alphanumeric() || last == '_').len() };
    let (context, word) = (code(&before[..start]), &before[start..]);
    let types = || program.types().map(|ty| ty.name().to_owned());
    let mut words: Vec<String> = match (&context[..], open_create(program, &context)) {
        _ if is_command => COMMANDS.iter().map(|(name, ..)| (*name).to_owned()).collect(),
        ([.., "create"] | [":", "types"], _) => types().collect(),
        ([":", ..], _) => Vec::new(),
        ([path @ .., "."], _) => type_of(program, path)
            .map(|ty| members(program, &ty).into_iter().map(|(name, _)| name).collect())
            .unwrap_or_default(),
        ([.., "(" | ","], Some(parameters)) => parameters.iter().map(|field| format!("{} = ", field.name())).collect(),
        _ => {
            let variables = program.variables().map(|(name, _)| name.to_owned());
            let keywords = RESERVED_WORDS.iter().map(|&word| word.to_owned());
            variables.chain(program.function_names().map(str::to_owned)).chain(types()).chain(keywords).collect()
        }
    };
    words.retain(|candidate| candidate.starts_with(word));
    words.sort();
    words.dedup();
    (start, words)
}

/// Where a `create` is ready for an argument, the parameters that it has not had.
pub fn hint(program: &Program, line: &str) -> Option<String> {
    let context = code(line);
    let parameters = open_create(program, &context).filter(|_| matches!(context.last(), Some(&("(" | ","))))?;
    let own = parameters.iter().filter(|field| !["name", "label", "uuid"].contains(&field.name()));
    Some(own.map(Field::to_string).collect::<Vec<_>>().join(", "))
}

fn code(text: &str) -> Vec<&str> {
    tokens(text).filter(|(class, _)| *class != TokenClass::Comment).map(|(_, token)| &text[token]).collect()
}

/// If the innermost open bracket is that of a `create`, the parameters that it has not had.
fn open_create(program: &Program, context: &[&str]) -> Option<Vec<Field>> {
    let (head, arguments) = context.split_at(opening(context)?);
    let name = head[head.iter().rposition(|&token| token == "create")? + 1..].concat();
    let is_given = |field: &Field| arguments.windows(2).any(|pair| pair == [field.name(), "="]);
    Some(
        program
            .object_type(&name)
            .ok()?
            .fields()
            .into_iter()
            .filter(|field| field.is_param() && !is_given(field))
            .collect(),
    )
}

/// The place of the innermost bracket that is not closed.
fn opening(context: &[&str]) -> Option<usize> {
    let mut depth = 0;
    context.iter().rposition(|&token| {
        depth += i32::from(matches!(token, ")" | "]" | "}")) - i32::from(matches!(token, "(" | "[" | "{"));
        depth < 0
    })
}

/// Of the chain of names, fields and indices at the end of the context.
fn type_of(program: &Program, context: &[&str]) -> Option<Type> {
    match context {
        [inner @ .., "]"] => match type_of(program, &inner[..opening(inner)?])? {
            Type::List(element) => Some((*element).clone()),
            _ => None,
        },
        [owner @ .., ".", member] => {
            members(program, &type_of(program, owner)?).into_iter().find(|(name, _)| name == member).map(|(_, ty)| ty)
        }
        [.., variable] => program.variables().find(|(name, _)| name == variable).map(|(_, ty)| ty.clone()),
        [] => None,
    }
}

fn members(program: &Program, ty: &Type) -> Vec<(String, Type)> {
    let field = |field: &Field| (field.name().to_owned(), field.ty().clone());
    let method = |name: &str| (format!("{name}("), Type::Nothing);
    let of_object =
        |ty: TypeInfo| ty.fields().iter().map(field).chain(ty.methods().iter().map(|m| method(&m.name))).collect();
    match ty {
        Type::Object(name) => program.object_type(name.as_str()).map(of_object).unwrap_or_default(),
        Type::Record(fields) => fields.iter().map(field).collect(),
        Type::Vector(dimension) => ["x", "y", "z"].map(|axis| (axis.to_owned(), Type::Number(*dimension))).into(),
        Type::List(_) => ["push", "pop", "remove"].map(method).into(),
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn program() -> Program {
        let script = "let bull = create MechanicalBull(); let herd = [bull]; fn stampede() {}";
        sdl::Engine::new().compile("", script).unwrap()
    }

    #[test]
    fn completes_by_what_comes_before() {
        for (before, expected) in [
            (":re", &[":reset", ":rewind"][..]),
            (":types Res", &["Resource"]),
            ("let x = create Mech", &["MechanicalBull"]),
            ("create MechanicalBull(size = (1 m, 2 m), me", &["meanness = "]),
            ("create MechanicalBull(aggressiveness = max(1, me", &["mean"]),
            ("print(bull.agg", &["aggressiveness"]),
            ("herd[len(herd) - 1].position.", &["x", "y", "z"]),
            ("herd.pu", &["push("]),
            ("é + sta", &["stampede"]),
            ("nothing.", &[]),
        ] {
            assert_eq!(complete(&program(), before).1, expected, "{before}");
        }
    }

    #[test]
    fn hints_at_the_parameters_that_are_left() {
        let hint = |line| hint(&program(), line);
        assert_eq!(hint("create Resource(").as_deref(), Some("capacity: Int = 1 in 0..=9223372036854775807"));
        assert!(hint("create MechanicalBull(aggressiveness = 2, ").unwrap().starts_with("meanness: String"));
        assert_eq!(hint("create Resource(capacity = "), None);
        assert_eq!(hint("print("), None);
    }
}
