//! What the text between a string's quotes and holes stands for.

use ecow::EcoString;

use crate::{Diagnostic, Span};

/// Resolves escapes and doubled braces. Only the first bad one is reported, since a Windows path has many.
pub(crate) fn unescape(written: &str, span: Span) -> Result<EcoString, Box<Diagnostic>> {
    let mut text = EcoString::new();
    let mut rest = written;
    while let Some(at) = rest.find(['\\', '{', '}']) {
        text.push_str(&rest[..at]);
        rest = &rest[at..];
        let Escape { length, meaning } = first_escape(rest);
        match meaning {
            Ok(character) => text.push(character),
            Err(Problem { what, hint }) => {
                let start = span.end - rest.len() as u32;
                let span = Span { start, end: start + length as u32, ..span };
                let message = format!("{what} `{}` in a string", &rest[..length]);
                return Err(Box::new(Diagnostic::error(span, message).hint(hint)));
            }
        }
        rest = &rest[length..];
    }
    text.push_str(rest);
    Ok(text)
}

struct Escape {
    /// In bytes.
    length: usize,
    meaning: Result<char, Problem>,
}

struct Problem {
    /// The start of the message.
    what: &'static str,
    hint: &'static str,
}

/// The escape that the text starts with.
fn first_escape(text: &str) -> Escape {
    let known = |character| Escape { length: 2, meaning: Ok(character) };
    let wrong = |length, what, hint| Escape { length, meaning: Err(Problem { what, hint }) };
    match text.as_bytes() {
        [b'{', b'{', ..] => known('{'),
        [b'}', b'}', ..] => known('}'),
        [b'{' | b'}', ..] => wrong(1, "unmatched", "write `}}` for a plain brace"),
        [b'\\', b'n', ..] => known('\n'),
        [b'\\', b't', ..] => known('\t'),
        [b'\\', b'"', ..] => known('"'),
        [b'\\', b'\\', ..] => known('\\'),
        [b'\\', b'u', ..] => unicode_escape(text),
        [b'\\', b'{' | b'}', ..] => wrong(2, "unknown escape", "write `{{` and `}}` for plain braces"),
        _ => {
            let hint = r#"write `\\` for a backslash; the other escapes are `\n`, `\t`, `\"` and `\u{…}`"#;
            wrong(text.chars().take(2).map(char::len_utf8).sum(), "unknown escape", hint)
        }
    }
}

fn unicode_escape(text: &str) -> Escape {
    let problem =
        Problem { what: "invalid escape", hint: r"write the character's number in hexadecimal, as in `\u{e9}`" };
    if let Some(braced) = text.strip_prefix(r"\u{")
        && let Some((digits, rest)) = braced.split_once('}')
        && digits.len() <= 8
        && digits.bytes().all(|byte| byte.is_ascii_alphanumeric())
    {
        let character = u32::from_str_radix(digits, 16).ok().and_then(char::from_u32);
        return Escape { length: text.len() - rest.len(), meaning: character.ok_or(problem) };
    }
    Escape { length: r"\u".len(), meaning: Err(problem) }
}
