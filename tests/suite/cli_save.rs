//! `--save`, and how output files are written.

use sdl_tests::folder::Folder;

use crate::harness::{ON_A_MAP, road};

const FLOATS: [&str; 8] =
    ["0.1 + 0.2", "1e-300", "-0.0", "inf", "-inf", "5e-324", "1.7976931348623157e308", "1e21 / 3"];

const TEXT: &str = r#""\"quoted\" {{braces}} back\\slash\nnew line\ttab é 牛 // no comment""#;

/// Saves a script's objects as `saved.sdl`, and checks that saving those again gives the same bytes.
fn saved(script: &str) -> Folder {
    let folder = Folder::with(&[("a.sdl", script)]);
    folder.sdl("run a.sdl --save saved.sdl").exits(0);
    folder.sdl("run saved.sdl --until 0s --save again.sdl").exits(0);
    assert_eq!(folder.read("saved.sdl"), folder.read("again.sdl"));
    folder
}

#[test]
fn floats_come_back_exactly() {
    for float in FLOATS {
        let folder = saved(&format!(
            "create SimpleEntity(name = \"e\", heading = ({float}) * 1 rad, velocity = (({float}) * 1 m/s, 0 m/s));"
        ));
        let same = format!("x == {float} and 1 / x == 1 / ({float})");
        let test = format!(
            "use \"saved.sdl\"; let e = find(SimpleEntity, \"e\");
            for x in [e.heading / 1 rad, e.velocity.x / (1 m/s)] {{ expect {same}; }}"
        );
        folder.sdl_reading("run -", &test).exits(0).tells("2 passed");
    }
}

#[test]
fn text_comes_back_as_it_was() {
    let folder = saved(&format!("create Resource(name = {TEXT}, label = {TEXT});"));
    let test = format!("use \"saved.sdl\"; expect find(Resource, {TEXT}).label == {TEXT};");
    folder.sdl_reading("run -", &test).exits(0).tells("1 passed");
}

#[test]
fn a_world_that_has_moved_is_saved_as_it_is_at_the_end() {
    let folder = saved(
        "scenario(step = 1 s / 60, duration = 2 s, seed = -3);
         destroy create Resource(); create MechanicalBull(); create SimpleEntity(velocity = (1 km/h, 2 km/h));",
    );
    let script = folder.read("saved.sdl");
    assert!(script.contains("seed = -3") && !script.contains("duration") && !script.contains("Resource"), "{script}");
}

#[test]
fn another_script_uses_it_and_finds_the_same_objects() {
    let folder =
        saved("create SimpleEntity(name = \"van\", velocity = (2 m/s, 0 m/s)); print(find(Object, \"van\").uuid);");
    let uuid = folder.sdl("run a.sdl").stdout;
    let plan = "use \"saved.sdl\"; scenario(duration = 3 s); let van = find(SimpleEntity, \"van\");
        print(van.uuid); let new = create SimpleEntity(); expect new.uuid != van.uuid;
        at 3 s { print(van.position.x); }";
    folder.sdl_reading("run -", plan).exits(0).prints(&format!("{uuid}6 m\n")).tells("ended at 3 s");
}

#[test]
fn objects_of_script_types_come_back_with_their_fields() {
    let folder = saved(
        r#"let gain = 2;
        fn twice(n: Int) -> Int { return gain * n; }
        type Wheel { var wear = 0.0; }
        type Cart: SimpleEntity {
            param load = 1 kg;
            var laps = [0];
            var wheel: Wheel = none;
            var friend: Cart = none;
            on init { wheel = create Wheel(); laps.push(1); }
            fn score() -> Int { return twice(len(laps)); }
        }
        let a = create Cart(name = "a", load = 5 kg);
        a.friend = create Cart(name = "b");
        a.friend.friend = a;
        a.wheel.wear = 0.25;
        a.laps.push(7);"#,
    );
    let test = r#"use "saved.sdl"; let cart = find(Cart, "a");
        print(cart.load, cart.laps, cart.wheel.wear, cart.friend.friend, cart.score(), count(Wheel));"#;
    folder.sdl_reading("run -", test).exits(0).prints("5 kg [0, 1, 7] 0.25 a 6 2\n");
}

#[test]
fn a_script_with_the_original_type_can_use_the_saved_objects() {
    let folder = saved("type Tally { var n = 0; on step { n += 1; } } create Tally(); wait 30 ms;");
    let test = r#"use "saved.sdl"; type Tally { var n = 0; on step { n += 10; } } wait 10 ms; print(all(Tally)[0].n);"#;
    folder.sdl_reading("run -", test).exits(0).prints("13\n");
}

#[test]
fn an_order_of_battle_that_has_not_loaded_whole_is_kept() {
    let folder = Folder::with(&[("town.xodr", &road()), ("a.sdl", ON_A_MAP)]);
    folder.sdl("run a.sdl --until 0s --save o.sdl").exits(0);
    let before = folder.read("o.sdl");
    std::fs::remove_file(folder.path().join("town.xodr")).unwrap();
    folder.sdl("run o.sdl --save o.sdl").exits(3).tells("an order of battle that has not loaded whole");
    assert_eq!(folder.read("o.sdl"), before);
}

#[test]
fn a_folder_with_a_saved_file_and_a_journal_can_be_moved() {
    let folder = Folder::default();
    std::fs::create_dir_all(folder.path().join("old/out")).unwrap();
    folder.write("old/town.xodr", &road());
    folder.write("old/a.sdl", ON_A_MAP);
    folder.sdl("run old/a.sdl --until 1s --save old/out/o.sdl --journal old/out/r.json").exits(0);
    std::fs::rename(folder.path().join("old"), folder.path().join("new")).unwrap();
    folder.sdl("run new/out/o.sdl --until 0s").exits(0).tells("objects: 2");
    folder.sdl("replay new/out/r.json").exits(0).tells("verified");
    for name in ["new/out/o.sdl", "new/out/r.json"] {
        assert!(!folder.read(name).contains(folder.path().to_str().unwrap()), "{name}");
    }
}

#[test]
fn an_output_that_cannot_be_written_is_refused_before_the_run() {
    let folder = Folder::with(&[("a.sdl", "print(1);"), ("locked", "old")]);
    let locked = folder.path().join("locked");
    let mut permissions = locked.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(locked, permissions).unwrap();
    for path in ["no/where", ".", "locked", "new/", "a.sdl/below", &"long".repeat(100)] {
        for flag in ["--save", "--journal"] {
            folder
                .sdl(&format!("run a.sdl {flag} {path}"))
                .exits(2)
                .prints("")
                .reports("", &format!("cannot write `{path}`"));
        }
    }
    assert_eq!(folder.names(), ["a.sdl", "locked"]);
}

#[test]
fn an_output_replaces_no_input_but_an_order_of_battle() {
    let folder = saved("create Resource();");
    for options in ["--save ./a.sdl", "--journal a.sdl", "--save new --journal ./new"] {
        folder.sdl(&format!("run a.sdl {options}")).exits(2).tells("would overwrite");
    }
    folder.sdl("run saved.sdl --save saved.sdl").exits(0);
}

#[test]
fn a_refused_script_leaves_the_old_file() {
    let folder = Folder::with(&[("a.sdl", "nope;"), ("old", "old")]);
    folder.sdl("run a.sdl --save old").exits(2).reports("a.sdl:1:1", "there is no variable `nope`");
    assert_eq!(folder.read("old"), "old");
}

#[cfg(unix)]
#[test]
fn a_save_that_fails_half_way_leaves_the_old_file_whole() {
    let script = format!("create Resource(label = \"{}\");", "x".repeat(5000));
    for flag in ["--save", "--journal"] {
        let folder = Folder::with(&[("a.sdl", &script), ("old", "old")]);
        // A limit on the size of files stands in for a full disk.
        let limited = format!("trap '' XFSZ; ulimit -f 1; exec \"$0\" run a.sdl {flag} old");
        let mut shell = std::process::Command::new("sh");
        shell.current_dir(folder.path()).args(["-c", &limited]).arg(sdl_tests::command::binary());
        let output = shell.output().unwrap();
        assert_eq!(output.status.code(), Some(3));
        assert!(String::from_utf8_lossy(&output.stderr).contains("cannot write `old`"));
        assert_eq!(folder.read("old"), "old");
        assert_eq!(folder.names(), ["a.sdl", "old"]);
    }
}

#[cfg(unix)]
#[test]
fn a_link_stays_a_link() {
    let folder = Folder::with(&[("a.sdl", "create Resource();"), ("real", "old")]);
    std::os::unix::fs::symlink("real", folder.path().join("link")).unwrap();
    folder.sdl("run a.sdl --save link").exits(0);
    assert!(folder.path().join("link").is_symlink() && folder.read("real").contains("create Resource"));
}

#[test]
fn saving_to_standard_output_keeps_what_was_printed() {
    let folder = saved("print(1); create Resource();");
    folder.sdl("run a.sdl --save /dev/stdout").exits(0).prints(&format!("1\n{}", folder.read("saved.sdl")));
}

#[test]
fn lone_carriage_returns_are_refused() {
    let folder = saved("create Resource();");
    let script = folder.read("saved.sdl");
    let place = format!("<stdin>:1:{}", script.find('\n').unwrap() + 1);
    folder.sdl_reading("run -", &script.replace('\n', "\r")).exits(2).reports(&place, "lone carriage return");
}

#[test]
fn the_named_types_that_an_object_needs_are_saved_with_it() {
    let folder = saved(
        "type Unused = Int; type Rig { param trials: [Trial]; } create Rig(trials = [{speed = 1 m/s}]);
         type Speed = m/s; type Trial = {speed: Speed}",
    );
    let script = folder.read("saved.sdl");
    assert!(script.contains("type Trial = {speed: Speed};") && !script.contains("Unused"), "{script}");
}

#[test]
fn a_saved_type_can_still_create_another_by_its_name() {
    let folder = saved(
        r#"type Seed {} type Pod { param kind = "Seed"; fn open() { print(create_by_name(Object, kind)); } }
        create Pod();"#,
    );
    folder.sdl_reading("run -", "use \"saved.sdl\"; all(Pod)[0].open();").exits(0).prints("Seed 1\n");
}
