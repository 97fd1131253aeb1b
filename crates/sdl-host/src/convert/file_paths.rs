//! Rewrites the relative paths in an importer's text, for a script that is kept in another folder than the file.
//!
//! A path is the string of a `use`, or one that is given to a [file parameter](crate::Field::file). Those are the two
//! that the checker reads from the folder of the file that holds them. The name of a library is not among them, since
//! it starts from the working directory.

use std::ops::Range;
use std::path::Path;

use crate::paths::{full_path, path_from};
use crate::syntax::{TokenClass, tokens};
use crate::{Error, Fault, Field, Program, Type, Value};

struct Token<'a> {
    class: TokenClass,
    text: &'a str,
    bytes: Range<usize>,
}

/// The text of `program`'s own file, with each path as a script in `folder` must write it.
pub fn seen_from(folder: &Path, text: &str, program: &Program) -> Result<String, Error> {
    if full_path(folder) == full_path(&program.folder) {
        return Ok(text.into());
    }
    let mut changed = String::new();
    let mut copied = 0;
    for literal in path_literals(text, program)? {
        let written = program.constant(&Field::param("path", Type::String), &text[literal.clone()])?;
        let written: String = written.into_data("path")?;
        if written.is_empty() || Path::new(&written).is_absolute() {
            continue;
        }
        let moved = path_from(folder, program.folder.join(&written));
        let moved = moved.to_str().ok_or_else(|| cannot_move(&format!("the way to \"{written}\" is not UTF-8")))?;
        changed += &text[copied..literal.start];
        changed += &format!("{:#}", Value::from(moved));
        copied = literal.end;
    }
    Ok(changed + &text[copied..])
}

/// The bytes of each string that is a path, with its quotes.
fn path_literals(text: &str, program: &Program) -> Result<Vec<Range<usize>>, Fault> {
    let code = tokens(text).filter(|(class, _)| *class != TokenClass::Comment);
    let code: Vec<_> = code.map(|(class, bytes)| Token { class, text: &text[bytes.clone()], bytes }).collect();
    let mut literals = Vec::new();
    // For each open bracket, the file parameters that can be named directly inside it.
    let mut open: Vec<Vec<Field>> = Vec::new();
    for (index, token) in code.iter().enumerate() {
        let is_a_file_parameter = |name| open.last().is_some_and(|fields| fields.iter().any(|own| own.name() == name));
        match &code[index..] {
            [Token { text: "(", .. }, ..] => open.push(file_parameters(&code[..index], program)),
            [Token { text: "[" | "{", .. }, ..] => open.push(Vec::new()),
            [Token { text: ")" | "]" | "}", .. }, ..] => _ = open.pop(),
            [Token { text: "use", .. }, path, ..] if path.class == TokenClass::String => {
                literals.push(path.bytes.clone())
            }
            [_, Token { text: "=", .. }, value, after, ..] if is_a_file_parameter(token.text) => {
                if value.class != TokenClass::String || !matches!(after.text, "," | ")") {
                    return Err(cannot_move(&format!("the path in `{}` is computed", token.text)));
                }
                literals.push(value.bytes.clone());
            }
            _ => {}
        }
    }
    Ok(literals)
}

/// If the tokens end in `create Type` or in a base `: Type`, that type's parameters which name a file.
fn file_parameters(before: &[Token], program: &Program) -> Vec<Field> {
    let is_in_the_name = |token: &Token| token.class == TokenClass::Name || token.text == ".";
    let Some(head) = before.iter().rposition(|token| !is_in_the_name(token)) else { return Vec::new() };
    let type_name: String = before[head + 1..].iter().map(|token| token.text).collect();
    if matches!(before[head].text, "create" | ":")
        && let Ok(ty) = program.object_type(&type_name)
    {
        return ty.fields().into_iter().filter(Field::is_file).collect();
    }
    Vec::new()
}

fn cannot_move(reason: &str) -> Fault {
    let fault = Fault::from(format!("the script cannot be kept in another folder than its file: {reason}"));
    fault.hint("write the script beside the file")
}
