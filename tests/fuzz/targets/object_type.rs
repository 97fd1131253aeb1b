//! An object type on the first line, and after it a parameter database, which has patterns of them.
#![no_main]

use sdl_fuzz::{play, with_file};

const SCRIPT: &str = r#"
    use "a.toml";
    param written: String;
    scenario(step = 1 s, duration = 2 s, on_error = "continue");
    spawn { create Entity(object_type = written).move_to((9 m, 9 m)); }
    spawn { print(matching(written)); }
    spawn { print(next_name(written, "friendly")); }
"#;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (written, database) = text.split_once('\n').unwrap_or((text, ""));
    play(with_file("a.toml", database.as_bytes(), SCRIPT), sdl::Settings::default().param("written", written));
});
