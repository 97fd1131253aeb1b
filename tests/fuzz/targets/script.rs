//! A script, through the checker and the VM.
#![no_main]

use sdl_fuzz::{ENGINE, play};

libfuzzer_sys::fuzz_target!(|script: &str| play(ENGINE.compile("a.sdl", script), sdl::Settings::default()));
