//! The `sdl` command. It is a client of `sdl-lang`, and uses nothing that a host could not.

mod check;
mod console;
mod run;
mod summary;
mod types;

use std::path::Path;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Checks and runs scenarios that are written in SDL.
#[derive(Parser)]
#[command(name = "sdl", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Check a scenario, then run it
    Run(run::Options),
    /// Check scenarios, and report every error
    Check(check::Options),
    /// List the object types, or describe one
    Types(types::Options),
}

/// The exit statuses.
#[derive(Clone, Copy, PartialEq)]
enum Exit {
    Passed = 0,
    Failed = 1,
    Refused = 2,
    RunTimeError = 3,
    Interrupted = 130,
}

fn main() -> ExitCode {
    let result = match Arguments::parse().command {
        Command::Run(options) => run::run(&options),
        Command::Check(options) => Ok(check::check(&options)),
        Command::Types(options) => types::types(&options),
    };
    let exit = result.unwrap_or_else(|refusal| {
        refusal.diagnostics().iter().for_each(console::report);
        Exit::Refused
    });
    ExitCode::from(console::close(exit) as u8)
}

fn engine() -> sdl::Engine {
    let mut engine = sdl::Engine::new();
    engine.allow_files(true);
    engine
}

/// Compiles a file, or standard input for `-`.
fn compile(engine: &sdl::Engine, file: &Path) -> Result<sdl::Program, sdl::Error> {
    if file == Path::new("-") { engine.compile_reader("<stdin>", std::io::stdin()) } else { engine.compile_file(file) }
}
