//! What Tab offers, and the hint after the cursor. `sdl-ide` knows the language, and this adds the commands.

use sdl::{Field, Program};
use sdl_ide::{CompletionKind, Trigger};

use super::command::COMMANDS;

/// Every object has these parameters, so a hint would only be the longer for them.
const COMMON_PARAMETERS: [&str; 3] = ["name", "label", "uuid"];

/// The word before the cursor, and all that it may become.
pub struct Offer {
    pub start: usize,
    pub words: Vec<String>,
}

pub fn wants_a_file(before: &str) -> bool {
    let Some((name, _)) = before.split_once(' ') else { return false };
    COMMANDS.iter().any(|command| command.name == name && command.argument == "FILE")
}

/// Completes the text that stands before the cursor.
pub fn complete(program: &Program, before: &str) -> Offer {
    let mut offer = if before.starts_with(':') { in_a_command(program, before) } else { in_code(program, before) };
    offer.words.retain(|word| word.starts_with(&before[offer.start..]));
    offer.words.sort();
    offer.words.dedup();
    offer
}

/// Where a `create` is ready for an argument, the parameters that it has not been given.
pub fn hint(program: &Program, line: &str) -> Option<String> {
    let mut parameters = sdl_ide::parameters_left_to_create(program, line)?;
    parameters.retain(|field| !COMMON_PARAMETERS.contains(&field.name()));
    Some(parameters.iter().map(Field::to_string).collect::<Vec<_>>().join(", "))
}

fn in_a_command(program: &Program, before: &str) -> Offer {
    let start = before.rfind(' ').map_or(0, |space| space + 1);
    let words = match before[..start].trim_end() {
        "" => COMMANDS.iter().map(|command| command.name.to_owned()).collect(),
        ":types" => program.types().map(|ty| ty.name().to_owned()).collect(),
        ":help" => program.types().map(|ty| ty.name()).chain(program.function_names()).map(str::to_owned).collect(),
        _ => Vec::new(),
    };
    Offer { start, words }
}

fn in_code(program: &Program, before: &str) -> Offer {
    let completions = sdl_ide::completions(program, before, before.len(), Trigger::User);
    // A terminal shows no icons, so the bracket is what tells a method from a field.
    let words = completions.items.iter().map(|item| match item.kind {
        CompletionKind::Method => item.text() + "(",
        _ => item.text(),
    });
    Offer { start: completions.replaced.start, words: words.collect() }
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
            ("create MechanicalBull(aggressiveness = max(1, me", &["mean", "median"]),
            ("print(bull.agg", &["aggressiveness"]),
            ("herd[len(herd) - 1].position.", &["x", "y", "z"]),
            ("herd.pu", &["push("]),
            ("é + stam", &["stampede"]),
            ("nothing.", &[]),
            ("create Body.Ma", &["Mass"]),
            (":types Body.Ma", &["Body.Mass"]),
            ("create MechanicalBull(meanness = \"h", &["\"high\""]),
            ("bull.meanness == \"l", &["\"low\""]),
            ("create Vehicle(location = {lane = 1, ro", &["road = "]),
            ("wait 3 mi", &["mi", "min"]),
            ("// sta", &[]),
        ] {
            assert_eq!(complete(&program(), before).words, expected, "{before}");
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
