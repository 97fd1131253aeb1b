//! The `sdl` command. It runs scenarios through `sdl-lang`, as any host does, and has `sdl-ide` for editors.

mod check;
mod console;
mod convert;
mod fmt;
mod inputs;
mod lsp;
mod outputs;
mod repl;
mod replay;
mod run;
mod session;
mod signals;
mod summary;
mod sweep;
mod test;
mod trust;
mod types;

use std::path::Path;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use outputs::StreamedFile;
use trust::{Caution, Trust};

/// Checks and runs scenarios that are written in SDL. With no command, it starts the REPL.
#[derive(Parser)]
#[command(name = "sdl", version, args_conflicts_with_subcommands = true)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    trust: Trust,
}

#[derive(Subcommand)]
enum Command {
    /// Check a scenario, then run it
    Run(Box<run::Options>),
    /// Check scenarios, and report every error
    Check(check::Options),
    /// Lay scripts out in the standard style
    Fmt(fmt::Options),
    /// Print a file of another format as a script that gives the same run
    Convert(convert::Options),
    /// List the object types, or describe one
    Types(types::Options),
    /// Try statements one at a time, and rewind
    Repl(repl::Options),
    /// Repeat a recorded run, and verify its digest
    Replay(replay::Options),
    /// Run a scenario many times, over its `param`s and seeds
    Sweep(Box<sweep::Options>),
    /// Run every scenario under some paths, and report those that fail
    Test(test::Options),
    /// Serve an editor, by the Language Server Protocol on standard input and output
    Lsp(lsp::Options),
    /// Print the script that lets a shell complete this command
    Completions { shell: clap_complete::Shell },
}

/// The exit statuses.
#[derive(Clone, Copy, PartialEq)]
enum Exit {
    Passed = 0,
    Failed = 1,
    Refused = 2,
    RunTimeError = 3,
    /// A `require` was not met, in the only run or in every row of a sweep.
    Discarded = 4,
    Interrupted = 130,
    /// The reader of standard output went away before the end. A shell gives this status for SIGPIPE.
    NoReader = 141,
}

fn main() -> ExitCode {
    let Arguments { command, trust } = Arguments::parse();
    let result = match command.unwrap_or(Command::Repl(repl::Options { origin: repl::Origin::default(), trust })) {
        Command::Run(options) => Ok(run::run(&options)),
        Command::Check(options) => Ok(check::check(&options)),
        Command::Fmt(options) => Ok(fmt::fmt(&options)),
        Command::Convert(options) => convert::convert(&options),
        Command::Types(options) => types::types(&options),
        Command::Repl(options) => repl::repl(&options),
        Command::Replay(options) => replay::replay(&options),
        Command::Sweep(options) => sweep::sweep(&options),
        Command::Test(options) => test::test(&options),
        Command::Lsp(options) => lsp::serve(&options),
        Command::Completions { shell } => {
            clap_complete::generate(shell, &mut Arguments::command(), "sdl", &mut StreamedFile::standard_output());
            Ok(Exit::Passed)
        }
    };
    let exit = result.unwrap_or_else(|refusal| {
        console::report_all(&refusal);
        Exit::Refused
    });
    ExitCode::from(console::close(exit) as u8)
}

/// Compiles a file, or standard input for `-`.
fn compile(engine: &sdl::Engine, file: &Path) -> Result<sdl::Program, sdl::Error> {
    if file == Path::new("-") { engine.compile_reader("<stdin>", std::io::stdin()) } else { engine.compile_file(file) }
}

/// The same, but the file may also be a variation file. The program is then that of its scenario.
fn compile_with_variation(
    engine: &sdl::Engine,
    file: &Path,
) -> Result<(sdl::Program, Option<sdl::Variation>), sdl::Error> {
    match engine.variation(file)? {
        Some(variation) => Ok((variation.compile_scenario(engine)?, Some(variation))),
        None => Ok((compile(engine, file)?, None)),
    }
}
