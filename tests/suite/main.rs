//! Tests of the command and the host API, a module for each topic. They share a binary to keep linking short.

mod any_text;
mod batches;
mod built_ins;
mod bytecode;
mod c_api;
mod cli_check;
mod cli_convert;
mod cli_journal;
mod cli_process;
mod cli_realtime;
mod cli_run;
mod cli_sandbox;
mod cli_save;
mod cli_types;
mod diagnostics;
mod digest;
mod dis;
mod discarded;
mod editors;
mod every_kind;
mod factory;
mod forces_runs;
mod harness;
mod input_limits;
#[cfg(unix)]
mod libraries;
mod limits;
mod long_runs;
mod manoeuvres;
mod mechanics;
mod nearby;
mod outputs;
mod outside_maps;
mod outside_packets;
mod pages;
mod random;
mod reference;
mod repl_piped;
mod repl_script;
#[cfg(unix)]
mod repl_terminal;
mod step_order;
mod stored_formats;
mod sweeps;
mod tables;
mod traffic;
