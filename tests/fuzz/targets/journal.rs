//! A journal as it stands, and as the `run` of one whose checksum is right, so that it is replayed.
#![no_main]

use sdl::Journal;
use sdl_fuzz::{ENGINE, keep_short, render};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let checksum = xxhash_rust::xxh3::xxh3_64(text.as_bytes());
    let whole =
        format!(r#"{{"format":"sdl-journal","version":1,"release":"0","checksum":"{checksum:016x}","run":{text}}}"#);
    for text in [text, &whole] {
        render(Journal::parse(text).and_then(|journal| ENGINE.replay(&journal, keep_short)?.verify(&journal)));
    }
});
