//! The REPL's help, `:vars`, `:undo` and `--resume`.

use sdl_tests::command::Outcome;
use sdl_tests::folder::Folder;

fn repl(lines: &[&str]) -> Outcome {
    Folder::default().repl(lines)
}

#[test]
fn help_exit_and_quit_need_no_colon_unless_the_session_declares_them() {
    assert_eq!(repl(&["help"]).exits(0).stdout, repl(&[":help"]).stdout);
    assert_eq!(repl(&["help(uniform)"]).exits(0).stdout, repl(&[":help uniform"]).stdout);
    for word in ["exit", "quit", "exit()", "quit;"] {
        repl(&["1", word, "2"]).exits(0).prints("1\n");
    }
    repl(&["let exit = 4", "exit", "fn help() -> Int { return 5; }", "help()"]).exits(0).prints("4\n5\n");
}

#[test]
fn help_explains_any_function_type_keyword_or_command() {
    for (name, expected) in [
        ("uniform", "uniform("),
        ("gap", "gap("),
        ("change_speed", "Vehicle.change_speed("),
        ("push", "xs.push("),
        ("Vehicle", "Parameters"),
        ("whenever", "becomes true"),
        ("dt", "The length of a step."),
        (":rewind", "goes back"),
        ("twice", "twice(x: m) -> m\n  Doubles it."),
    ] {
        let outcome = repl(&["/// Doubles it.\nfn twice(x: m) -> m { return 2 * x; }", &format!(":help {name}")]);
        assert!(outcome.exits(0).stdout.contains(expected), "{name}: {}", outcome.stdout);
    }
    repl(&[":help unifrom"]).exits(2).tells("did you mean `uniform`?");
}

#[test]
fn vars_lists_the_variables_and_changes_nothing() {
    repl(&[":vars", "let b = 2 km", "let a = [1]", "let a = \"x\"", ":vars", ":undo", ":vars"])
        .exits(0)
        .tells("no variables")
        .prints("a: String = \"x\"\nb: m = 2000 m\na: [Int] = [1]\nb: m = 2000 m\n");
    let folder = Folder::with(&[("late.sdl", "wait 1 s; let late = 1;")]);
    folder.sdl_reading("repl late.sdl", ":vars").exits(0).prints("late: Int (no value yet)\n");
}

#[test]
fn undo_takes_back_one_input_of_an_instant_with_its_time_and_its_random_numbers() {
    repl(&["let n = 1", "n += 1", "n += 10", "n", ":undo", "n", ":undo", "n"]).exits(0).prints("12\n2\n1\n");
    repl(&["wait 1 s", "wait 2 s", ":run 4 s", ":undo", "time", ":undo", "time"]).prints("3 s\n1 s\n");
    repl(&["let n = 1", "wait 1 s", "n = 2", ":rewind to 0 s", ":undo", ":undo", "time"]).exits(0).prints("0 s\n");
    let drawn = repl(&["uniform(0.0, 1.0)", ":undo", "uniform(0.0, 1.0)"]).stdout;
    assert_eq!(drawn.lines().collect::<Vec<_>>(), [drawn.lines().next().unwrap(); 2]);
    repl(&["let n = 1", ":undo", ":undo"]).exits(2).tells("nothing to undo");
}

#[test]
fn what_is_undone_is_in_no_journal_or_script() {
    let folder = Folder::default();
    folder.repl(&["let n = 1", "wait 1 s; n = 77", ":undo", "print(n)", ":journal j.json", ":script s.sdl"]).exits(0);
    folder.sdl("replay j.json").exits(0).prints("1\n");
    assert!(!folder.read("s.sdl").contains("77"));
}

#[test]
fn a_session_goes_on_from_the_journal_of_a_session_or_of_a_run() {
    let folder = Folder::with(&[("s.sdl", "scenario(duration = 2 s); let n = 0; every 1 s { n += 1; print(n); }")]);
    folder.repl(&["let n = 5", "wait 1 s", ":journal first.json"]).exits(0);
    folder.sdl_reading("repl --resume first.json", "n += 1\nwait 1 s\n:journal first.json").exits(0);
    folder.sdl_reading("repl --resume first.json", "n\ntime").exits(0).prints("6\n2 s\n");
    folder.sdl_reading("repl --resume first.json", ":script first.json").exits(2);

    folder.sdl("run s.sdl --journal run.json").exits(0);
    let inputs = "wait 1 s\n:undo\nwait 1 s\n:rewind to 1 s\nwait 2 s\n:journal more.json";
    folder.sdl_reading("repl --resume run.json", inputs).exits(0).prints("4\n4\n3\n4\n");
    folder.sdl("replay more.json").exits(0).prints("1\n2\n3\n4\n");
}
