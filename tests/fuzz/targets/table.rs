//! A CSV file, for a `param` of each shape.
#![no_main]

use std::sync::LazyLock;

use sdl_fuzz::{ENGINE, render};

const SCRIPT: &str = "param trials: [{name: String, gap: m, speed: m/s, lane: Int, wet: Bool, share: Float}]; param gaps: [m]; param spots: [{at: Vec<m>}];";

static PROGRAM: LazyLock<sdl::Program> = LazyLock::new(|| ENGINE.compile("a.sdl", SCRIPT).unwrap());

libfuzzer_sys::fuzz_target!(|table: &[u8]| {
    for param in PROGRAM.params() {
        render(PROGRAM.table_from(param, "a.csv", table));
    }
});
