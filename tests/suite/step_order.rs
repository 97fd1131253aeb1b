//! The order in which objects are stepped changes nothing that can be seen.

use proptest::prelude::*;
use proptest::sample::select;
use sdl::Settings;
use sdl_host::internal::TestSettings;
use sdl_tests::repository;

use crate::harness::{engine, history, seeded};

#[test]
fn the_examples_run_the_same_in_any_order() {
    let mut engine = engine();
    engine.allow_files(true);
    for path in repository::examples() {
        let program = engine.compile_file(&path).unwrap();
        let in_order = history(&program, Settings::default());
        for seed in 1..=2 {
            assert_eq!(history(&program, Settings::default().disorder(seed)), in_order, "{}", path.display());
        }
    }
}

/// What an `on step` is made of.
const STATEMENTS: &[&str] = &[
    "charge += uniform(-1, 1);",
    "charge = mean([it.charge for it in all(Cell)]);",
    "if exists(friend) { charge += friend.charge / 2; }",
    "if exists(friend) { position = (position + friend.position) / 2; }",
    "if exists(friend) { trail = friend.trail + [len(trail)]; }",
    "if exists(friend) { word = \"{friend.word}{len(trail)}\"; }",
    "if exists(friend) { charge -= friend.doubled(); }",
    "friend = choose(all(Cell));",
    "trail.push(len(nearby(Perceivable, position, 4 m)));",
    "position += (normal(0 m, 1 m), normal(0 m, 1 m));",
    "heading = mean([it.heading for it in all(Perceivable)]) + 1 deg;",
    "for it in nearby(SimpleEntity, position, 9 m) { charge += it.position.x / 1 m; }",
    "if count(Cell) < 20 and chance(0.3) { create Cell(position = position, charge = charge); }",
    "if count(Cell) < 20 and chance(0.3) { create Spore(friend = self); }",
    "if chance(0.1) { destroy self; }",
    "if chance(0.1) { destroy friend; }",
    "send friend.poke(charge);",
    "send self.poke(uniform(0, 1));",
    "print(self, charge, trail, word, friend);",
    "if chance(0.03) { print(trail[1000]); }",
];

fn colony() -> impl Strategy<Value = String> {
    let body = || prop::collection::vec(select(STATEMENTS), 1..8).prop_map(|statements| statements.join("\n"));
    (body(), body(), 2..6, 0..1000, select(&["stop", "continue"])).prop_map(|(cell, spore, count, seed, on_error)| {
        format!(
            r#"
            scenario(step = 1 s, duration = 6 s, seed = {seed}, on_error = "{on_error}");
            type Cell : Perceivable {{
                param charge = uniform(0, 1);
                param friend: Cell = none;
                var trail = [0];
                var word = "";
                fn doubled() -> Float {{ return 2 * charge; }}
                fn poke(by: Float) {{ charge = charge / 2 + by; print(self, "is poked"); }}
                on step {{ {cell} }}
            }}
            type Spore : Cell {{ on step {{ {spore} }} }}
            for i in 0..{count} {{
                create Cell(position = (i * 1 m, 0 m));
                create SimpleEntity(velocity = (uniform(-1 m/s, 1 m/s), 1 m/s));
                create Spore();
                create MechanicalBull(aggressiveness = 9);
            }}
            for cell in all(Cell) {{ cell.friend = choose(all(Cell)); }}
            "#
        )
    })
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn generated_steps_run_the_same_in_any_order(script in colony(), seed: u64) {
        let program = engine().compile("colony.sdl", &script).unwrap();
        prop_assert_eq!(history(&program, Settings::default().disorder(seed)), history(&program, Settings::default()));
    }
}
