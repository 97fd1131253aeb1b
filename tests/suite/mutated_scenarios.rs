//! The OpenSCENARIO example, as it is and with mistakes. No mistake may cause a panic or a hang.

use std::fs;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use sdl::Settings;
use sdl_tests::folder::Folder;
use sdl_tests::repository;

use crate::harness::{column, engine, history, seeded};

const SCENARIO: &str = "approach.xosc";
const CATALOG: &str = "catalogs/vehicles.xosc";
const VARIATION: &str = "approach_variation.xosc";

/// What a mutation puts in the place of an attribute's value.
#[rustfmt::skip]
const VALUES: &[&str] = &[
    "", " ", "0", "-1", "0.5", "1e30", "-1e30", "1e-30", "1e999", "NaN", "99999999999999999999", "true", "é", "a b", "let",
    "time", "Ego", "Target", "Gap_m", "{", "\\", "&quot;", "&#10;", "*/", "<", "$", "$Gap_m", "$Nothing", "${", "${1 / 0}",
    "${sqrt(-1)}", "${$Ego_speed}", "${not 1}", "string", "boolean", "int", "cubic", "distance", "rising", "skip",
];

#[derive(Clone, Debug)]
enum Mutation {
    SetValue(Index, &'static str),
    RemoveElement(Index),
    RepeatElement(Index),
}

impl Mutation {
    /// Leaves a text alone that an earlier mutation has made into something other than XML.
    fn apply(&self, text: &str) -> String {
        let mut changed = text.to_owned();
        let Ok(document) = roxmltree::Document::parse(text) else { return changed };
        let elements: Vec<_> = document.descendants().filter(|node| node.is_element()).collect();
        match self {
            Self::SetValue(place, value) => {
                let attributes: Vec<_> = elements.iter().flat_map(|element| element.attributes()).collect();
                if !attributes.is_empty() {
                    changed.replace_range(place.get(&attributes).range_value(), value);
                }
            }
            Self::RemoveElement(place) => changed.replace_range(place.get(&elements).range(), ""),
            Self::RepeatElement(place) => {
                let range = place.get(&elements).range();
                changed.insert_str(range.end, &text[range]);
            }
        }
        changed
    }
}

fn mutations() -> impl Strategy<Value = Vec<Mutation>> {
    let mutation = prop_oneof![
        4 => (any::<Index>(), select(VALUES)).prop_map(|(place, value)| Mutation::SetValue(place, value)),
        1 => any::<Index>().prop_map(Mutation::RemoveElement),
        1 => any::<Index>().prop_map(Mutation::RepeatElement),
    ];
    prop::collection::vec(mutation, 1..3)
}

fn copy_of_the_example() -> Folder {
    let folder = Folder::default();
    fs::create_dir(folder.path().join("catalogs")).unwrap();
    for name in [SCENARIO, CATALOG, VARIATION, "straight.xodr", "brake.sdl"] {
        folder.write(name, &repository::read(&repository::root().join("examples/openscenario").join(name)));
    }
    folder
}

#[test]
fn the_tutorial_shows_the_sweep_of_the_unchanged_example() {
    let sweep = copy_of_the_example().sdl("sweep brake.sdl --vary @approach_variation.xosc");
    assert_eq!(column(&sweep.exits(1).stdout, "verdict"), [["pass"; 4], ["fail"; 4]].concat());
    let tutorial = repository::read(&repository::root().join("docs/tutorial.md"));
    for line in sweep.stdout.lines() {
        let (before_the_margin, _) = line.rsplit_once(',').unwrap();
        assert!(tutorial.contains(&format!("{before_the_margin},…")), "{line}");
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_mutated_scenario_or_catalog_is_refused_with_its_place_or_runs(
        name in select(&[SCENARIO, SCENARIO, SCENARIO, CATALOG][..]),
        mutations in mutations(),
    ) {
        let folder = copy_of_the_example();
        for mutation in &mutations {
            folder.write(name, &mutation.apply(&folder.read(name)));
        }
        let mut engine = engine();
        engine.allow_files(true);
        match engine.compile_file(folder.path().join(SCENARIO)) {
            // The duration ends a run whose stop trigger is lost.
            Ok(program) => drop(history(&program, Settings::default().step(0.5).duration(15.0))),
            Err(error) => prop_assert!(error.to_string().contains(".xosc:"), "{error}"),
        }
    }
}
