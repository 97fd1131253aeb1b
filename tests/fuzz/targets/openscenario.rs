//! An OpenSCENARIO file, beside the example's map and catalog. An input with a catalog takes that catalog's place.
#![no_main]

use sdl_fuzz::{play, with_file, write_file};

const SCENARIO: &[u8] = include_bytes!("../../../examples/openscenario/approach.xosc");
const CATALOG: &[u8] = include_bytes!("../../../examples/openscenario/catalogs/vehicles.xosc");
const MAP: &[u8] = include_bytes!("../../../examples/openscenario/straight.xodr");

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let is_catalog = String::from_utf8_lossy(input).contains("<Catalog ");
    let (scenario, catalog) = if is_catalog { (SCENARIO, input) } else { (input, CATALOG) };
    write_file("straight.xodr", MAP);
    write_file("catalogs/vehicles.xosc", catalog);
    // The step is long, so that a short run gets as far as the events and the stop trigger.
    play(with_file("a.xosc", scenario, r#"use "a.xosc";"#), sdl::Settings::default().step(0.5));
});
