//! SDL statements, each with the bytes of the file that it stands for.

use std::ops::Range;

use sdl::Import;

#[derive(Clone)]
pub struct Statement {
    at: Range<usize>,
    /// The whole statement, or what comes before its block.
    text: String,
    block: Option<Code>,
}

pub type Code = Vec<Statement>;

/// In characters. A longer call or list is written with one item on each line.
const WIDEST: usize = 100;

const INDENT: &str = "    ";

pub fn line(at: Range<usize>, text: impl Into<String>) -> Statement {
    Statement { at, text: text.into(), block: None }
}

pub fn block(at: Range<usize>, head: impl Into<String>, body: Code) -> Statement {
    Statement { at, text: head.into(), block: Some(body) }
}

/// A name may hold a line break, which would end the comment.
pub fn comment(at: Range<usize>, text: &str) -> Statement {
    line(at, format!("// {}", text.replace(sdl::engine::steers_a_terminal, " ").replace(['\n', '\r'], " ")))
}

pub fn gap() -> Statement {
    line(0..0, "")
}

/// Items between two brackets.
pub fn listed(open: &str, items: &[String], close: &str) -> String {
    let in_a_row = format!("{open}{}{close}", items.join(", "));
    if items.len() < 2 || (in_a_row.len() <= WIDEST && !in_a_row.contains('\n')) {
        return in_a_row;
    }
    let rows = items.join(",\n").replace('\n', &format!("\n{INDENT}"));
    format!("{open}\n{INDENT}{rows}\n{close}")
}

pub fn call(function: &str, arguments: &[String]) -> String {
    listed(&format!("{function}("), arguments, ")")
}

fn is_remark(statement: &Statement) -> bool {
    statement.block.is_none() && (statement.text.is_empty() || statement.text.starts_with("//"))
}

/// Runs the branches side by side, until all have ended.
pub fn parallel(at: Range<usize>, branches: Vec<Code>) -> Code {
    let (idle, busy): (Vec<_>, Vec<_>) = branches.into_iter().partition(|branch| branch.iter().all(is_remark));
    let mut code = idle.concat();
    code.extend(side_by_side("parallel", at, busy));
    code
}

/// Runs the branches side by side, until one has ended.
pub fn race(at: Range<usize>, branches: Vec<Code>) -> Code {
    side_by_side("race", at, branches)
}

fn side_by_side(word: &str, at: Range<usize>, branches: Vec<Code>) -> Code {
    if branches.len() < 2 {
        return branches.concat();
    }
    let mut body = Code::new();
    for mut branch in branches {
        let remarks = branch.iter().take_while(|statement| is_remark(statement)).count();
        body.extend(branch.drain(..remarks));
        match &mut branch[..] {
            [Statement { text, block: Some(inner), .. }] if text == word => body.append(inner),
            [_] => body.extend(branch),
            _ => body.push(block(at.clone(), "", branch)),
        }
    }
    vec![block(at, word, body)]
}

pub fn write(import: &mut Import, code: &[Statement], depth: usize) {
    let margin = INDENT.repeat(depth);
    for Statement { at, text, block } in code {
        let text = text.replace('\n', &format!("\n{margin}"));
        match block {
            None if text.is_empty() => import.write(at.clone(), "\n"),
            None => import.write(at.clone(), &format!("{margin}{text}\n")),
            Some(body) => {
                let space = if text.is_empty() { "" } else { " " };
                import.write(at.clone(), &format!("{margin}{text}{space}{{\n"));
                write(import, body, depth + 1);
                // A task whose handle is kept is an expression.
                let end = if text.ends_with("= spawn") { ";" } else { "" };
                import.write(at.clone(), &format!("{margin}}}{end}\n"));
            }
        }
    }
}
