//! What the test binaries share: the `sdl` command, and the scripts of the repository.

pub mod command;
pub mod repository;
