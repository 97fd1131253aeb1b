//! Formats a script, or says why that cannot be done.

use sdl_interp::{Source, Sources};

use crate::{Error, ErrorKind, Fault, Limits};

/// The text in the standard style, or its syntax errors. It reads no file, and checks no names or types.
pub fn format_script(name: &str, text: &str) -> Result<String, Error> {
    if let Some(formatted) = sdl_syntax::format(text) {
        return Ok(formatted);
    }
    let mut sources = Sources::default();
    let file = sources.add(Source::new(name, name, text));
    let errors = sdl_syntax::parse(file, text, Limits::default().nesting).errors;
    if errors.is_empty() {
        let fault = Fault::from(format!("cannot format `{name}` without changing its meaning"));
        return Err(fault.hint("this is a fault in the formatter; the file is left as it was").into());
    }
    Err(Error::new(ErrorKind::Refused, errors, &sources))
}
