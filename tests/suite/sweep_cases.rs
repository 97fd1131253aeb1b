//! `--vary @FILE.csv`.

use sdl_tests::folder::Folder;

use crate::harness::{column, numbers};

const STUDY: &str = r#"
    param speed = 10 m/s in 0 m/s..=50 m/s;
    param laps = 1 in 0..=3;
    param mood = "calm" in ["calm", "", "=wild"];
    let luck = uniform(0, 1);
    record drawn = luck;
    expect luck < 0.5, "unlucky,\n\"{mood}\"";
"#;

fn folder(cases: &str) -> Folder {
    Folder::with(&[("a.sdl", STUDY), ("cases.csv", cases)])
}

#[test]
fn each_row_is_a_case_and_an_empty_cell_keeps_the_default() {
    let plain = "speed [km/h],laps,mood\n18,2,\n,3,=wild\n";
    let saved = "\u{feff}My cases;;\r\n\r\nLAPS;Speed (km/h);Mood;# note\r\n2;18,0;;slow\r\n;;\r\n3;;=wild\r\n";
    for cases in [plain, saved] {
        let table = folder(cases).sdl("sweep a.sdl --vary @cases.csv").stdout;
        assert_eq!(numbers(&table, "speed"), [5.0, 10.0]);
        assert_eq!(column(&table, "laps"), ["2", "3"]);
        assert_eq!(column(&table, "mood"), ["calm", "'=wild"]);
    }
}

#[test]
fn cases_are_one_axis_and_may_give_seeds() {
    let table = folder("seed\n5\n9\n").sdl("sweep a.sdl --vary @cases.csv --vary laps=0,1 --seeds 2").stdout;
    assert_eq!(column(&table, "seed").join(" "), "5 6 5 6 9 10 9 10");
    folder("seed\n5\n").sdl("sweep a.sdl --vary @cases.csv --seed 1").tells("takes the place of `--seed`");
    folder("seed\n5\n").sdl("sweep a.sdl --vary @cases.csv --vary @cases.csv").exits(2).tells("only one seed");
}

#[test]
fn a_sweep_s_own_table_repeats_its_runs() {
    let table = folder("").sdl("sweep a.sdl --samples 30").stdout;
    folder(&table).sdl("sweep a.sdl --vary @cases.csv").exits(1).prints(&table);
}

#[test]
fn a_bad_table_is_refused_with_its_place_and_cause() {
    for (cases, place, cause) in [
        ("laps,sped\n1,2\n", "cases.csv:1:1", "did you mean `speed`?"),
        ("sped\n1\n", "cases.csv:1:1", "did you mean `speed`?"),
        ("laps\n1\n\n7\n", "cases.csv:4:1", "row 4, column `laps`"),
        ("speed\n5\n", "cases.csv:2:1", "5 has no unit"),
        ("laps,Laps\n1,2\n", "cases.csv:1:1", "two columns are headed `laps`"),
        ("laps\n", "cases.csv:1:1", "no case below its headings"),
        ("5.0,1,7,fail\n", "cases.csv:1:1", "need a row of headings"),
        ("", "cases.csv", "need a row of headings"),
    ] {
        folder(cases).sdl("sweep a.sdl --vary @cases.csv").exits(2).tells(place).tells(cause);
    }
    let files = [("a.sdl", "param a = 1; param b: Int;"), ("cases.csv", "a,b\n1,\n")];
    Folder::with(&files).sdl("sweep a.sdl --vary @cases.csv").exits(2).reports("cases.csv:2:1", "`b` has no default");
}

#[test]
fn no_output_replaces_the_cases() {
    let folder = folder("laps\n2\n");
    for output in ["--csv cases.csv", "--junit cases.csv", "--csv cases.csv --resume"] {
        folder
            .sdl(&format!("sweep a.sdl --vary @cases.csv {output}"))
            .exits(2)
            .tells("would overwrite a table of cases");
        assert_eq!(folder.read("cases.csv"), "laps\n2\n");
    }
}

#[test]
fn a_sweeps_own_columns_feed_no_param_of_the_same_name() {
    let script = "param v = 1.0; param margin = 2.0; param seed = 5; param gap_min = 0.5; record gap = v;
        expect v + margin < 6 and seed == 5 and gap_min == 0.5;";
    let folder = Folder::with(&[("a.sdl", script)]);
    folder.sdl("sweep a.sdl --vary v=1,3 --seed 9 --csv first.csv").exits(0);
    folder.sdl("sweep a.sdl --vary @first.csv").exits(0).prints(&folder.read("first.csv"));
}

#[test]
fn in_a_sweeps_table_no_misspelt_column_is_a_statistic_and_no_row_is_a_total() {
    let script = r#"param v = 1.0; param speed_max = 2.0; param w = "min";"#;
    let folder = Folder::with(&[
        ("a.sdl", script),
        ("cut.csv", "v,sped_max,verdict\n1,3,pass\n"),
        ("whole.csv", "v,sped_max,seed,verdict,message\n1,3,0,pass,\n"),
        ("words.csv", "w,seed,verdict,message\nmin,7,pass,\nmax,7,pass,\nmean,7,pass,\n"),
    ]);
    for cases in ["cut", "whole"] {
        folder.sdl(&format!("sweep a.sdl --vary @{cases}.csv")).exits(2).tells("`sped_max` names no `param`");
    }
    assert_eq!(column(&folder.sdl("sweep a.sdl --vary @words.csv").stdout, "w"), ["min", "max", "mean"]);
}

#[test]
fn a_table_with_an_endless_row_is_not_resumed() {
    let folder = folder(&",".repeat(5 << 20));
    folder.sdl("sweep a.sdl --vary laps=0,1 --csv cases.csv --resume").exits(2).tells("longer than the limit of 4 MiB");
}
