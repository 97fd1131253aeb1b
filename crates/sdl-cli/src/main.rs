//! The `sdl` command. It is a client of `sdl-lang`, and uses nothing that a host could not.

mod check;
mod console;
mod inputs;
mod lsp;
mod network;

mod outputs;
mod repl;
mod replay;
mod run;
mod session;
mod signals;
mod summary;
mod sweep;
mod types;

use std::path::Path;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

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
    /// List the object types, or describe one
    Types(types::Options),
    /// Try statements one at a time, and rewind
    Repl(repl::Options),
    /// Repeat a recorded run, and verify its digest
    Replay(replay::Options),
    /// Run a scenario many times, over its `param`s and seeds
    Sweep(Box<sweep::Options>),
    /// Serve an editor, by the Language Server Protocol on standard input and output
    Lsp(lsp::Options),
    /// Print the script that lets a shell complete this command
    Completions { shell: clap_complete::Shell },
}

#[derive(clap::Args, Clone, Copy, Default)]
struct Trust {
    /// Let the scenario read no file and load no library
    #[arg(long)]
    sandbox: bool,
}

impl Trust {
    fn engine(self) -> sdl::Engine {
        let mut engine = sdl::Engine::new();
        engine.allow_files(!self.sandbox);
        engine.allow_libraries(!self.sandbox);
        engine
    }
}

/// For the commands that only look at a scenario, and so should run none of its code unasked.
#[derive(clap::Args, Clone, Copy)]
struct Caution {
    /// Load the model libraries that the scenario names, which runs their native code
    #[arg(long, conflicts_with = "sandbox")]
    allow_libraries: bool,
    #[command(flatten)]
    trust: Trust,
}

impl Caution {
    fn engine(self) -> sdl::Engine {
        let mut engine = self.trust.engine();
        engine.allow_libraries(self.allow_libraries);
        engine
    }
}

/// The exit statuses.
#[derive(Clone, Copy, PartialEq)]
enum Exit {
    Passed = 0,
    Failed = 1,
    Refused = 2,
    RunTimeError = 3,
    Interrupted = 130,
    /// The reader of standard output went away before the end. A shell gives this status for SIGPIPE.
    NoReader = 141,
}

fn main() -> ExitCode {
    let Arguments { command, trust } = Arguments::parse();
    let result = match command.unwrap_or(Command::Repl(repl::Options { file: None, trust })) {
        Command::Run(options) => run::run(&options),
        Command::Check(options) => Ok(check::check(&options)),
        Command::Types(options) => types::types(&options),
        Command::Repl(options) => repl::repl(&options),
        Command::Replay(options) => replay::replay(&options),
        Command::Sweep(options) => sweep::sweep(&options),
        Command::Lsp(options) => lsp::serve(&options),
        Command::Completions { shell } => {
            clap_complete::generate(shell, &mut Arguments::command(), "sdl", &mut outputs::Stream::standard_output());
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
