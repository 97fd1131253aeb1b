//! `--sandbox`.

use sdl_tests::folder::Folder;

fn folder() -> Folder {
    Folder::with(&[("a.sdl", "use \"secret.sdl\";"), ("secret.sdl", "print(42);")])
}

#[test]
fn a_script_can_read_no_file() {
    for command in ["run", "check", "repl", "types --from"] {
        folder().sdl(&format!("{command} a.sdl")).exits(0);
        folder().sdl(&format!("{command} a.sdl --sandbox")).exits(2).prints("").reports("a.sdl:1:1", "in a sandbox");
    }
}

#[test]
fn nor_can_an_input_but_the_user_may_load_one() {
    for command in ["--sandbox", "repl --sandbox"] {
        let outcome = folder().sdl_reading(command, "use \"secret.sdl\"\n:reset\n:load a.sdl\n:load secret.sdl");
        assert_eq!(outcome.prints("42\n").tells("sandbox").errors(), 2);
    }
}

#[test]
fn outputs_are_still_written_and_a_journal_brings_its_own_sources() {
    let folder = folder();
    folder.sdl("run secret.sdl --sandbox --save saved.sdl").exits(0);
    folder.sdl("run saved.sdl --sandbox").exits(0);
    folder.sdl("run a.sdl --journal run.json").exits(0);
    folder.write("secret.sdl", "print(43);");
    folder.sdl("replay run.json --sandbox").exits(0).prints("42\n");
}
