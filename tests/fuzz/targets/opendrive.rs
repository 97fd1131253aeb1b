//! A map, with a few vehicles on it.
#![no_main]

use sdl_fuzz::{play, with_file};

const SCRIPT: &str = r#"
    scenario(step = 1 s, duration = 15 s, on_error = "continue");
    create RoadNetwork(file = "a.xodr");
    for place in [(-30 m, -2 m), (2 m, -30 m), (30 m, 2 m), (0 m, 0 m)] {
        spawn { let car = create Vehicle(location = locate(place), speed = 10 m/s); wait 5 s; car.change_lane("left"); }
    }
"#;

libfuzzer_sys::fuzz_target!(|map: &[u8]| play(with_file("a.xodr", map, SCRIPT), sdl::Settings::default()));
