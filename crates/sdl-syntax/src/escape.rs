//! What the text between a string's quotes and holes stands for.

use ecow::EcoString;

use crate::{Diagnostic, Span};

/// Resolves escapes and doubled braces. Stops at the first bad one, since a Windows path is one mistake.
pub(crate) fn unescape(written: &str, span: Span) -> Result<EcoString, Box<Diagnostic>> {
    let mut text = EcoString::new();
    let mut rest = written;
    while let Some(at) = rest.find(['\\', '{', '}']) {
        text.push_str(&rest[..at]);
        rest = &rest[at..];
        let (length, meaning) = first_escape(rest);
        text.push(meaning.map_err(|(problem, fix)| {
            let start = span.end - rest.len() as u32;
            let span = Span { start, end: start + length as u32, ..span };
            Diagnostic::error(span, format!("{problem} `{}` in a string", &rest[..length])).hint(fix)
        })?);
        rest = &rest[length..];
    }
    text.push_str(rest);
    Ok(text)
}

/// What is wrong with an escape, and the fix.
type Problem = (&'static str, &'static str);

/// The length and the meaning of the escape that the text starts with.
fn first_escape(text: &str) -> (usize, Result<char, Problem>) {
    match text.as_bytes() {
        [b'{', b'{', ..] => (2, Ok('{')),
        [b'}', b'}', ..] => (2, Ok('}')),
        [b'{' | b'}', ..] => (1, Err(("unmatched", "write `}}` for a plain brace"))),
        [_, b'n', ..] => (2, Ok('\n')),
        [_, b't', ..] => (2, Ok('\t')),
        [_, b'"', ..] => (2, Ok('"')),
        [_, b'\\', ..] => (2, Ok('\\')),
        [_, b'u', ..] => unicode_escape(text),
        [_, b'{' | b'}', ..] => (2, Err(("unknown escape", "write `{{` and `}}` for plain braces"))),
        _ => {
            let fix = r#"write `\\` for a backslash; the other escapes are `\n`, `\t`, `\"` and `\u{…}`"#;
            (text.chars().take(2).map(char::len_utf8).sum(), Err(("unknown escape", fix)))
        }
    }
}

fn unicode_escape(text: &str) -> (usize, Result<char, Problem>) {
    let problem = ("invalid escape", r"write the character's number in hexadecimal, as in `\u{e9}`");
    let braced = text.strip_prefix(r"\u{").and_then(|rest| rest.split_once('}'));
    match braced.filter(|(digits, _)| digits.len() <= 8 && digits.bytes().all(|byte| byte.is_ascii_alphanumeric())) {
        Some((digits, rest)) => {
            (text.len() - rest.len(), u32::from_str_radix(digits, 16).ok().and_then(char::from_u32).ok_or(problem))
        }
        None => (r"\u".len(), Err(problem)),
    }
}
