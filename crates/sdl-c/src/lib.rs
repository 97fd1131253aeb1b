//! The C API, a thin client of `sdl-lang`. `cbindgen.toml` holds the rules for every call, and makes the header.

mod action;
mod checkpoint;
mod engine;
mod event;
mod function;
mod guard;
mod handles;
mod object;
mod program;
mod run;
mod value;
