//! `--set NAME=@FILE.csv`: tables as spreadsheets save them.

use proptest::prelude::*;
use sdl::{Diagnostic, Engine, Program, Settings};
use sdl_tests::folder::Folder;

use crate::harness::seeded;

const SCRIPT: &str = r#"
    param trials = [{name = "a", speed = 1 m/s, laps = 1, wet = false}];
    for trial in trials { print(trial.name, trial.speed, trial.laps, trial.wet); }
"#;

const CLEAN: &str = "name,speed [km/h],laps,wet\nfirst,4.5,1200,true\nsecond,3600,-2,false\n";
const READ: &str = "first 1.25 m/s 1200 true\nsecond 1000 m/s -2 false\n";

fn program() -> Program {
    Engine::new().compile("test.sdl", SCRIPT).unwrap()
}

/// Gives the warnings and then what the script prints, or else the errors.
fn read_by(program: &Program, table: &str) -> Result<String, String> {
    let messages = |all: &[Diagnostic]| all.iter().map(|one| format!("{}\n", one.message())).collect::<String>();
    let read = program.table_from(program.param("trials").unwrap(), "plan.csv", table.as_bytes());
    match read {
        Ok((rows, warnings)) => {
            let mut run = program.start(Settings::default().param("trials", rows)).unwrap();
            Ok(messages(&warnings) + &run.take_output())
        }
        Err(error) => {
            // Rendering an error cuts its line out of the text, which could panic too.
            _ = error.to_string();
            Err(messages(error.diagnostics()))
        }
    }
}

fn read(table: &str) -> Result<String, String> {
    read_by(&program(), table)
}

#[test]
fn a_table_as_a_spreadsheet_saves_it_gives_the_clean_result() {
    let program = program();
    for table in [
        CLEAN,
        &format!("\u{feff}{CLEAN}"),
        &CLEAN.replace('\n', "\r\n"),
        &CLEAN.replace('\n', "\r"),
        &CLEAN.replace(',', "\t"),
        &CLEAN.replace(',', " , "),
        &CLEAN.replace(',', ";").replace('.', ","),
        &CLEAN.replace('\n', "\n\n,,,\n"),
        &CLEAN.replace('\n', ",,\n"),
        &format!("Trials of May; by speed,,,\n\n{CLEAN}"),
        &format!("sep=,\n{CLEAN}"),
        "NAME,SPEED [KM/H],LAPS,WET\nfirst,4.5,1200,TRUE\nsecond,3600,-2,FALSE",
        "Wet,Laps,Speed (km/h),Name\nyes,1200.0,4.5,first\nno,−2,3.6E+03,second",
        "name,speed,laps,wet\nfirst,4.5 km/h,1200,1\nsecond,1 km/s,-2,0",
        "name,speed [km/h],laps,wet\nfirst,4.5,\"1,200\",true\nsecond,\"3,600.00\",-2,false",
        "name,speed [km/h],laps,wet\nfirst,\"4,5\",1200,true\nsecond,3600,-2,false",
        "name;speed [km/h];laps;wet\nfirst;4,5;1.200;true\nsecond;3\u{a0}600;-2;false",
    ] {
        assert_eq!(read_by(&program, table).as_deref(), Ok(READ), "{table:?}");
    }
}

#[test]
fn an_ambiguous_number_is_refused_with_the_cause() {
    for (rows, told) in [
        ("a;1,250;1;no", "row 2, column `speed [m/s]`: \"1,250\" may be 1250 or 1.250"),
        ("a;1.250;1;no", "\"1.250\" may be 1.250 or 1250"),
        ("a;1,5;1;no\nb;2.5;1;no", "row 3, column `speed [m/s]`: \"2.5\" has another decimal mark"),
    ] {
        let errors = read(&format!("name;speed [m/s];laps;wet\n{rows}")).unwrap_err();
        assert!(errors.contains(told), "{errors}");
    }
    assert_eq!(read("name,speed [m/s],laps,wet\na,1.250,1,no").unwrap(), "a 1.25 m/s 1 false\n");
}

#[test]
fn a_bad_cell_is_named_by_the_row_that_a_spreadsheet_shows() {
    let table = "Title\r\n\r\nname,speed [km/h],laps,wet\r\n\"two\nlines\",fast,1,no\r\n\r\nb,1,1.5,maybe\r\nc,,1,no";
    assert_eq!(
        read(table).unwrap_err(),
        "row 4, column `speed [km/h]`: expected a number, found \"fast\"\n\
         row 6, column `laps`: expected an integer, found 1.5\n\
         row 6, column `wet`: expected true or false, found \"maybe\"\n\
         row 7, column `speed [km/h]`: the cell is empty\n"
    );
}

#[test]
fn a_table_of_the_wrong_shape_gets_one_error() {
    for (from, to, told) in [
        ("speed [km/h]", "sped [km/h]", "no column is headed `speed`"),
        ("speed [km/h]", "speed", "4.5 has no unit"),
        ("[km/h]", "[kg]", "cannot be given in `kg`"),
        ("laps", "laps [m]", "has no unit"),
        ("wet", "wet,Wet", "two columns are headed `wet`"),
        ("4.5", "4,5", "row 2 has a cell in column 5, which has no heading"),
        ("first", "\"first", "row 2 opens a quote that is never closed"),
    ] {
        let errors = read(&CLEAN.replace(from, to)).unwrap_err();
        assert!(errors.contains(told) && errors.lines().count() == 1, "{errors}");
    }
}

#[test]
fn an_unread_column_and_a_row_of_totals_are_warned_of() {
    let unread = "the column `notes` is not read, since the records have no such field\n";
    assert_eq!(read(&CLEAN.replace("wet", "wet,notes")).unwrap(), format!("{unread}{READ}"));
    let total = read(&format!("{CLEAN}Total,3604.5,1198,0")).unwrap();
    assert_eq!(total, format!("row 4 is a total, and is left out\n{READ}"));
    let no_sum = read(&format!("{CLEAN}Total,7,7,0")).unwrap();
    assert!(no_sum.starts_with("row 4 looks like a total"), "{no_sum}");
}

#[test]
fn a_logged_table_reads_back() {
    let script = r#"param rows = [{text = "=1+1", x = 1 / 3.0}]; for row in rows { log("t", row); }"#;
    let folder = Folder::with(&[("a.sdl", script)]);
    folder.sdl("run a.sdl --log first").exits(0);
    folder.sdl("run a.sdl --log second --set rows=@first/t.csv").exits(0);
    assert_eq!(folder.read("second/t.csv"), "time,text,x\n0.0,'=1+1,0.3333333333333333\n");
}

#[test]
fn the_command_checks_the_table_before_the_run() {
    let folder = Folder::with(&[("a.sdl", &format!("param n = 1; {SCRIPT}")), ("plan.csv", CLEAN)]);
    folder.write("bad.csv", &CLEAN.replace("-2", "x"));
    folder.sdl("run a.sdl --set trials=@plan.csv --sandbox").exits(0).prints(READ);
    folder
        .sdl("run a.sdl --set trials=@bad.csv")
        .exits(2)
        .prints("")
        .reports("bad.csv:3:1", "row 3, column `laps`: expected a number");
    folder.sdl("run a.sdl --set trials=@none.csv").exits(2).prints("").reports("", "cannot read `none.csv`");
    folder.sdl("run a.sdl --set n=@plan.csv").exits(2).prints("").tells("only a list of records");
}

#[test]
fn no_table_panics() {
    let program = program();
    let scrap = "[,;\t\"\r\n .0-9eE+'’−°é\u{a0}\u{feff}\\[\\]()m/-]{0,6}";
    proptest!(seeded(1000), |(edits in prop::collection::vec((0..CLEAN.len(), 0..4_usize, scrap), 1..4))| {
        let mut table = CLEAN.to_owned();
        for (at, length, scrap) in edits {
            table.replace_range(table.floor_char_boundary(at)..table.floor_char_boundary(at + length), &scrap);
        }
        prop_assert_ne!(read_by(&program, &table), Err(String::new()));
    });
}
