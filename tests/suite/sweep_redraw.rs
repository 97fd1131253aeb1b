//! `--samples` draws again for a discarded run.

use sdl_tests::command::Outcome;
use sdl_tests::folder::Folder;

use crate::harness::{column, numbers};

const PARAMS: &str = "param x = 0.5 in 0..=1; param limit = 0.5;\n";

fn sweep(script: &str, options: &str) -> Outcome {
    Folder::with(&[("a.sdl", &format!("{PARAMS}{script}"))]).sdl(&format!("sweep a.sdl {options}"))
}

#[test]
fn every_row_counts_and_an_accepted_first_draw_is_kept() {
    let free = sweep("", "--samples 40").stdout;
    let outcome = sweep("require(x < limit);", "--samples 40 --jobs 1");
    outcome.exits(0).tells("40 rows: 40 passed").tells("draws were discarded and drawn again");
    assert!(numbers(&outcome.stdout, "x").iter().all(|&x| x < 0.5));
    for ((x, old), new) in numbers(&free, "x").into_iter().zip(free.lines().skip(1)).zip(outcome.stdout.lines().skip(1))
    {
        assert_eq!(old == new, x < 0.5, "{old} became {new}");
    }

    sweep("require(x < limit);", "--samples 40 --jobs 7").prints(&outcome.stdout);
    let shard = sweep("require(x < limit);", "--samples 40 --shard 2/3").stdout;
    assert!(shard.lines().skip(1).eq(outcome.stdout.lines().skip(2).step_by(3)), "{shard}");
}

#[test]
fn one_accepted_draw_in_a_thousand_is_enough() {
    sweep("require(x < 0.001);", "--samples 3").exits(0).tells("3 rows: 3 passed");
}

#[test]
fn it_gives_up_at_the_first_row_and_names_the_commonest_requirement() {
    let outcome = sweep("require(x > 0.1);\nrequire(x > 2, \"too small\");", "--samples 1000000 --jobs 1");
    outcome.exits(4).tells("all 20000 draws for row 1").tells("`require` at a.sdl:3:1: too small");
    outcome.tells("gave up after 0 of 1000000 rows");
}

#[test]
fn a_senseless_point_of_a_grid_is_searched_once_and_stays_discarded() {
    let outcome = sweep("require(x < limit);", "--vary limit=-1,0.5 --samples 300");
    outcome.exits(0).tells("300 passed, 0 failed, 0 with an error, 300 discarded").tells("`require` at a.sdl:2:1");
}

#[test]
fn the_seeds_of_a_sample_share_its_values() {
    let table = sweep("require(x < 0.2);", "--samples 5 --seeds 2").stdout;
    assert!(column(&table, "x").chunks(2).all(|pair| pair[0] == pair[1]), "{table}");
    assert!(numbers(&table, "seed").chunks(2).all(|pair| pair[0] + 1.0 == pair[1]), "{table}");
}

#[test]
fn a_requirement_on_the_script_s_random_numbers_gets_new_seeds() {
    let outcome = sweep("let luck = uniform(0, 1); require(luck < 0.2); record drawn = luck;", "--samples 9 --seeds 2");
    outcome.exits(0).tells("18 rows: 18 passed");
    assert!(numbers(&outcome.stdout, "drawn_last").iter().all(|&luck| luck < 0.2));
}

#[test]
fn a_discarded_search_is_drawn_again() {
    let table = sweep("param y = 0.0 in 0..=1; require(x < 0.3); expect y < x;", "--samples 6 --boundary y").stdout;
    assert_eq!(column(&table, "verdict"), ["pass"; 6]);
    assert!(numbers(&table, "x").iter().zip(numbers(&table, "y")).all(|(x, y)| *x < 0.3 && (x - y).abs() < 1e-5));
}
