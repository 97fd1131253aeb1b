//! `sdl check`.

use std::path::{Path, PathBuf};

use sdl::{Diagnostic, Place, Settings, Severity};
use serde_json::{Value, json};

use crate::{Caution, Exit, console};

#[derive(clap::Args)]
pub struct Options {
    /// The scenarios; `-` reads standard input
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// `json` writes an array of the diagnostics to standard output
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    #[command(flatten)]
    caution: Caution,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

pub fn check(options: &Options) -> Exit {
    let engine = options.caution.engine();
    let diagnostics = options.files.iter().flat_map(|file| {
        let found = match crate::compile(&engine, file) {
            Ok(program) => {
                let mut found = program.warnings(&Settings::default());
                if let Err(error) = program.check_step(&Settings::default()) {
                    found.extend_from_slice(error.diagnostics());
                }
                found
            }
            Err(error) => error.diagnostics().to_vec(),
        };
        found.into_iter().map(move |diagnostic| (file, diagnostic))
    });
    let diagnostics: Vec<_> = diagnostics.collect();
    match options.format {
        Format::Text => diagnostics.iter().for_each(|(_, diagnostic)| console::report(diagnostic)),
        Format::Json => {
            _ = console::print(
                diagnostics.iter().map(|(file, diagnostic)| to_json(file, diagnostic)).collect::<Value>(),
            )
        }
    }
    if diagnostics.iter().any(|(_, diagnostic)| diagnostic.severity() == Severity::Error) {
        Exit::Refused
    } else {
        Exit::Passed
    }
}

fn to_json(checked: &Path, diagnostic: &Diagnostic) -> Value {
    let place = diagnostic.place();
    let (start, end) = (place.map(Place::start).unzip(), place.map(Place::end).unzip());
    let notes = diagnostic.notes().iter().map(|(place, message)| {
        json!({"message": message, "file": place.file(), "line": place.start().0, "column": place.start().1})
    });
    json!({
        "severity": diagnostic.severity().to_string(),
        "message": diagnostic.message(),
        "file": place.map_or(checked.display().to_string(), |place| place.file().to_owned()),
        "line": start.0,
        "column": start.1,
        "end_line": end.0,
        "end_column": end.1,
        "label": diagnostic.label(),
        "hints": diagnostic.hints(),
        "notes": notes.collect::<Value>(),
    })
}
