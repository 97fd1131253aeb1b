//! An FhSim input file. The engine loads no library.
#![no_main]

use sdl_fuzz::{play, with_file};

libfuzzer_sys::fuzz_target!(|xml: &[u8]| {
    play(with_file("a.xml", xml, r#"use "a.xml";"#), sdl::Settings::default().step(0.001).duration(0.002));
});
