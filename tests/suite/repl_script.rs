//! What `:script` writes.

use sdl_tests::folder::Folder;

#[test]
fn the_script_passes_the_check_and_does_what_the_session_did() {
    let folder = Folder::with(&[("more.sdl", "fn twice(n: Int) -> Int { return 2 * n; }")]);
    let session = folder.repl(&[
        "scenario(step = 1 s / 60, seed = 3)",
        "type Counter {\n    var n = 0;\n    on step { n += 1; }\n}",
        "let c = create Counter() // no semicolon",
        "refused",
        "let ticks = every 1 s { print(time); }",
        ":step 7",
        ":load more.sdl",
        "twice(c.n)",
        "wait 2 s; c.n",
        "if c.n > 0 { c.n = 0; } c.n + 1;",
        ":run 5 s",
        "c.n = 1000",
        ":rewind 4 s",
        "c.n",
        ":script out.sdl",
    ]);
    assert!(!session.stderr.contains("warning"), "{}", session.stderr);
    assert_eq!(folder.sdl("check out.sdl").exits(0).stderr, "");
    folder.sdl("run out.sdl").exits(0).prints("0 s\n14\n1 s\n2 s\n127\n1\n3 s\n60\n");
}

#[test]
fn it_reads_as_a_person_would_write_it() {
    let folder = Folder::default();
    folder.repl(&["create Resource()", ":run 1.5 s", "let n = 2; n + 1 // three", ":script out.sdl"]);
    assert_eq!(folder.read("out.sdl"), "create Resource();\nwait 1.5 s;\nlet n = 2;\nprint(n + 1); // three\nstop;\n");
}

#[test]
fn it_uses_the_file_that_the_session_started_from() {
    let folder = Folder::with(&[("a {1}.sdl", ""), ("a.sdl", "let n = 4;"), ("waits.sdl", "wait 5 s;")]);
    assert_eq!(folder.sdl_reading("repl a.sdl", ":load a {1}.sdl\nn\n:script out.sdl").stderr, "");
    folder.sdl("run out.sdl").exits(0).prints("4\n");
    folder.sdl_reading("repl waits.sdl", "1\n:script out.sdl").tells("out.sdl:1: this scenario waits");
}

#[test]
fn it_warns_of_what_needs_mending() {
    for (lines, warning) in [
        ("let n = 1\nlet n = 2", "`n` is declared twice"),
        ("let xs = [1]\nprint(xs[2])", "out.sdl:2: this input did not run to its end"),
        ("stop", "out.sdl:1: in a script, `stop` ends the whole run"),
        ("every 1 s {}\n:cancel 2", "out.sdl:2: a script cancels by a handle"),
        ("wait 5 s\n:rewind 1 s", "out.sdl:1: a rewind went back into this input"),
        (":load a.sdl\n:load a.sdl", "out.sdl:2: in a script, `use` runs a file only once"),
    ] {
        let folder = Folder::with(&[("a.sdl", "print(1);")]);
        folder.repl(&[lines, ":script out.sdl"]).tells(warning);
        assert!(folder.read("out.sdl").ends_with("stop;\n"));
    }
}
