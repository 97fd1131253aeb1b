//! The share of failing samples in a sweep's summary.

use sdl_tests::command::Outcome;
use sdl_tests::folder::Folder;

use crate::harness::column;

fn sweep(script: &str, options: &str) -> Outcome {
    let script = format!("param x = 0.5 in 0..=1; param limit = 2.0; {script}");
    Folder::with(&[("a.sdl", &script)]).sdl(&format!("sweep a.sdl {options}"))
}

#[test]
fn the_interval_has_a_width_when_no_sample_or_every_sample_fails() {
    sweep("", "--samples 100").tells("0 of 100 samples failed or had an error: 0.0% (95% interval 0.0% to 3.7%)");
    sweep("", "--samples 1000").tells("0.0% to 0.38%");
    sweep("print([0][len([x])]);", "--samples 10").exits(3).tells("10 of 10 samples").tells("72.2% to 100.0%");
}

#[test]
fn each_point_of_a_grid_has_its_own_share() {
    let outcome = sweep("expect x < limit;", "--samples 10 --vary limit=-1,2");
    outcome.tells("at limit = -1").tells(": 10 of 10 samples").tells(": 0 of 10 samples").tells("0.0% to 27.8%");
    sweep("", "--samples 1 --vary limit=0..1:51").tells("no share of failures is given");
}

#[test]
fn the_seeds_of_a_sample_are_one_trial() {
    let outcome = sweep("let luck = uniform(0, 1); expect luck < 0.8;", "--samples 20 --seeds 3");
    let failed = column(&outcome.stdout, "verdict").chunks(3).filter(|rows| rows.contains(&"fail".into())).count();
    outcome.tells(&format!("{failed} of 20 samples failed or had an error with any of 3 seeds"));
    sweep("", "--samples 4 --seeds 3 --shard 1/2").tells("a shard has only some of each sample's seeds");
}

#[test]
fn grids_and_searches_have_no_share() {
    for options in ["--vary x=0,1", "--samples 2 --boundary y"] {
        let outcome = sweep("param y = 0.0 in 0..=1; expect y < x + 0.1;", options);
        assert!(!outcome.exits(0).stderr.contains("interval"), "{}", outcome.stderr);
    }
}
