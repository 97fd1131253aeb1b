//! What the test binaries share: the `sdl` command, a folder to run it in, and the scripts of the repository.

pub mod command;
pub mod fence;
pub mod folder;
pub mod repository;
