//! `sdl check`.

use std::path::{Path, PathBuf};

use sdl::sweep::Sweep;
use sdl::{Diagnostic, Engine, Place, Settings, Severity};
use serde_json::{Value, json};

use crate::sweep::add_variation;
use crate::{Caution, Exit, console};

#[derive(clap::Args)]
pub struct Options {
    /// The scenarios or variation files; `-` reads standard input
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// `json` writes an array of the diagnostics to standard output
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Print the compiled code of each scenario, with its source lines
    #[arg(long, conflicts_with = "format")]
    bytecode: bool,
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
    let mut exit = Exit::Passed;
    let mut as_json = Vec::new();
    for file in &options.files {
        for diagnostic in check_file(&engine, file, options.bytecode) {
            if diagnostic.severity() == Severity::Error {
                exit = Exit::Refused;
            }
            match options.format {
                Format::Text => console::report(&diagnostic),
                Format::Json => as_json.push(to_json(file, &diagnostic)),
            }
        }
    }
    if let Format::Json = options.format {
        console::print(Value::Array(as_json));
    }
    exit
}

fn check_file(engine: &Engine, file: &Path, prints_bytecode: bool) -> Vec<Diagnostic> {
    let (program, variation) = match crate::compile_with_variation(engine, file) {
        Ok(compiled) => compiled,
        Err(error) => return error.diagnostics().to_vec(),
    };
    if prints_bytecode {
        console::write(program.bytecode().as_bytes());
    }
    let mut diagnostics = program.warnings(&Settings::default());
    if let Err(error) = program.check_step(&Settings::default()) {
        diagnostics.extend_from_slice(error.diagnostics());
    }
    if let Some(variation) = &variation
        && let Err(error) = add_variation(Sweep::new(&program, Settings::default()), &program, variation)
    {
        diagnostics.extend_from_slice(error.diagnostics());
    }
    diagnostics
}

fn to_json(checked: &Path, diagnostic: &Diagnostic) -> Value {
    let place = diagnostic.place();
    let (line, column) = place.map(Place::start).unzip();
    let (end_line, end_column) = place.map(Place::end).unzip();
    let notes = diagnostic.notes().iter().map(|(place, message)| {
        json!({"message": message, "file": place.file(), "line": place.start().0, "column": place.start().1})
    });
    json!({
        "severity": diagnostic.severity().to_string(),
        "message": diagnostic.message(),
        "file": place.map_or(checked.display().to_string(), |place| place.file().to_owned()),
        "line": line,
        "column": column,
        "end_line": end_line,
        "end_column": end_column,
        "label": diagnostic.label(),
        "hints": diagnostic.hints(),
        "notes": notes.collect::<Value>(),
    })
}
