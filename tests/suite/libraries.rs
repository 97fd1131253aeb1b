//! Model libraries as real shared files, in Rust and in C: finding, trusting, refusing and running them.

use sdl_host::internal::TestSettings;
use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::fs;
use std::mem::offset_of;
use std::path::{Path, PathBuf};
use std::process::Command;

use sdl::{Engine, Journal, Settings};
use sdl_plugin::abi::{self, SdlField, SdlLibrary, SdlType};
use sdl_tests::folder::Folder;
use sdl_tests::{command, repository};

use crate::harness::{assert_refused, history};

const DEFAULT_FOLDER: &str = "SimObjectLibraries";

/// Each example's name, and one of its objects in SDL and in XML.
const EXAMPLES: [(&str, &str, &str); 2] = [
    (
        "marine",
        r#"create Marine.Thruster(name = "it", full_thrust = (1 N, 0 N), lag = 2 s);"#,
        r#"SimObject="Marine/Thruster" FullThrust="1,0,0" Lag="2""#,
    ),
    ("devices", r#"create Devices.Hook(name = "it", lag = 2 s);"#, r#"SimObject="Devices/Hook" Lag="2""#),
];

/// Enough objects for two threads to share, of all four types.
const FLEET: &str = r#"scenario(step = 250 ms, duration = 2 s, seed = 5);
    for i in 0..COUNT {
        create Marine.Drifter(current = (uniform(0 m/s, 1 m/s), 1 m/s));
        create Devices.Battery(charge = uniform(0 J, 300 J));
    }
    let hook = create Devices.Hook();
    let boat = create Body.Mass(mass = 10 kg, pos = (2 m, 0 m));
    let thruster = create Marine.Thruster(full_thrust = (50 N, 0 N));
    connect(boat.pos, hook.target);
    connect(thruster.force, boat.force);
    thruster.throttle = 0.7;"#;

fn file_name(name: &str) -> String {
    format!("{DLL_PREFIX}{name}{DLL_SUFFIX}")
}

/// The path for a library in a directory of the folder. The directory is made if it is missing.
fn place(folder: &Folder, directory: &str, name: &str) -> PathBuf {
    fs::create_dir_all(folder.path().join(directory)).unwrap();
    folder.path().join(directory).join(file_name(name))
}

fn compile_c(source: &Path, options: &[&str], library: &Path) {
    let mut cc = Command::new("cc");
    cc.current_dir(repository::root()).args(["-shared", "-fPIC", "-I", "crates/sdl-plugin/include"]);
    let output = cc.args(options).arg(source).arg("-o").arg(library).output().expect("there is a C compiler");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

fn build(name: &str, library: &Path) {
    let strictly = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror"];
    if name == "devices" {
        compile_c("examples/libraries/devices/devices.c".as_ref(), &strictly, library);
    } else {
        fs::copy(command::library(name), library).unwrap();
    }
}

/// A folder in which these libraries are found by their short names.
fn with(names: &[&str], script: &str) -> Folder {
    let folder = Folder::with(&[("a.sdl", script)]);
    for name in names {
        build(name, &place(&folder, DEFAULT_FOLDER, name));
    }
    folder
}

fn with_probe(options: &[&str], script: &str) -> Folder {
    let folder = with(&[], &format!("use library \"probe\"; {script}"));
    compile_c("tests/libraries/probe.c".as_ref(), options, &place(&folder, DEFAULT_FOLDER, "probe"));
    folder
}

fn xml(library: &str, attributes: &str) -> String {
    format!(r#"<OBJECTS><Lib LibName="{library}" Name="it" {attributes}/></OBJECTS>"#)
}

#[test]
fn the_examples_run() {
    let folder = with(&["marine", "devices"], "");
    for (script, output) in [
        ("marine/boat.sdl", "The boat makes 4.01 m/s, and the buoy is at (20.0 m, 7.0 m, 0.0 m).\n"),
        ("devices/hoist.sdl", "The battery is flat at 4 s.\nThe crate hangs at 6.32 m.\n"),
    ] {
        let script = repository::read(&repository::root().join("examples/libraries").join(script));
        folder.sdl_reading("run -", &script).exits(0).prints(output);
    }
}

#[test]
fn each_form_of_a_name_finds_its_library_from_sdl_and_from_xml() {
    for (name, create, attributes) in EXAMPLES {
        let folder = with(&[], "");
        let family = format!("fhsim_{name}");
        let own = file_name(name);
        let full = file_name(&family);
        build(name, &place(&folder, DEFAULT_FOLDER, &family));
        build(name, &place(&folder, "gear", name));
        for written in [name, &family, &full, &format!("gear/{name}"), &format!("gear\\{name}"), &format!("gear/{own}")]
        {
            folder.write("a.sdl", &format!("use library {written:?}; {create}"));
            folder.write("a.xml", &xml(written, attributes));
            let [from_sdl, from_xml] = ["run a.sdl --digest", "run a.xml --digest"].map(|line| folder.sdl(line));
            from_sdl.exits(0).tells("lag = 2 s");
            from_xml.exits(0).prints(&from_sdl.stdout);
        }
    }
}

#[test]
fn the_plain_name_comes_first_and_the_working_directory_counts() {
    let folder = with(&["devices"], "");
    fs::write(place(&folder, DEFAULT_FOLDER, "fhsim_devices"), "not a library").unwrap();
    fs::create_dir(folder.path().join("deep")).unwrap();
    // One file under two names is one library.
    folder.write("deep/a.sdl", r#"use library "devices"; use library "./SimObjectLibraries/devices";"#);
    folder.sdl("run deep/a.sdl").exits(0);
    command::run(&folder.path().join("deep"), &["run", "a.sdl"], b"")
        .exits(2)
        .tells("a.sdl:1:1")
        .tells("there is neither");
}

#[test]
fn a_librarys_type_can_be_created_by_name() {
    let script =
        r#"use library "marine"; print(create_by_name(Object, "Marine.Thruster", {full_thrust = (1 N, 0 N)}));"#;
    with(&["marine"], script).sdl("run a.sdl").exits(0).prints("Marine.Thruster 1\n");
}

#[test]
fn in_xml_a_librarys_type_comes_before_a_scripts_of_the_same_name() {
    let script = r#"use "a.xml"; type Marine.Thruster { param full_thrust: Vec<N>; } print(count(Marine.Thruster), count(Object));"#;
    let folder = with(&["marine"], script);
    for (library, counts) in [("marine", "0 1\n"), ("script", "1 1\n")] {
        folder.write("a.xml", &xml(library, r#"SimObject="Marine/Thruster" FullThrust="1,0,0""#));
        folder.sdl("run a.sdl").exits(0).prints(counts);
    }
}

#[test]
fn check_and_types_load_a_library_only_when_allowed() {
    for (name, create, attributes) in EXAMPLES {
        let folder = with(&[name], &format!("use library {name:?}; {create}"));
        folder.write("a.xml", &xml(name, attributes));
        for (file, place) in [("a.sdl", "a.sdl:1:1"), ("a.xml", "a.xml:1:15")] {
            for line in [format!("check {file}"), format!("types --from {file}")] {
                folder.sdl(&line).exits(2).reports(place, name).tells("--allow-libraries");
                folder.sdl(&format!("{line} --allow-libraries")).exits(0);
            }
            folder.sdl(&format!("run {file} --sandbox")).exits(2).reports(place, "native code is not allowed");
        }
        folder.sdl("run a.sdl --journal run.json").exits(0);
        folder.sdl("replay run.json").exits(0);
        folder.sdl("replay run.json --sandbox").exits(2).reports("a.sdl:1:1", "native code is not allowed");
        for (wrong, culprit, message) in [
            ("lag = 2 m", "2 m", "expected `s`, found `m`"),
            ("lag = 200 s", "200 s", "`lag` must be in 0.001 s..=100 s"),
            ("lagg = 2 s", "lagg", "has no parameter `lagg`"),
        ] {
            let script = folder.read("a.sdl").replace("lag = 2 s", wrong);
            folder.write("b.sdl", &script);
            let place = format!("b.sdl:1:{}", script.find(culprit).unwrap() + 1);
            folder.sdl("check b.sdl --allow-libraries").exits(2).reports(&place, message);
        }
    }
}

#[test]
fn types_shows_units_defaults_domains_and_docs() {
    let folder = with(&["marine", "devices"], r#"use library "marine"; use library "devices";"#);
    for (ty, line) in [
        ("Marine.Drifter", r#"drogue: String = "sock" in ["sail", "sock"] A sail takes it"#),
        ("Marine.Thruster", "full_thrust: Vec<N> (required) Its thrust at full throttle."),
        ("Marine.Thruster", "throttle: Float = 0 (input)"),
        ("Devices.Battery", r#"mode: String = "on" in ["on", "standby"] On standby"#),
        ("Devices.Hook", "lag: s = 1 s in 0.001 s..=100 s The time in which"),
        ("Devices.Hook", "vel: Vec<m/s> = (0 m/s, 0 m/s, 0 m/s) (output) (read-only) Its velocity."),
    ] {
        let outcome = folder.sdl(&format!("types {ty} --from a.sdl --allow-libraries"));
        let shown = outcome.exits(0).stdout.split_whitespace().collect::<Vec<_>>().join(" ");
        assert!(shown.contains(line), "{shown}");
    }
}

#[test]
fn an_embedded_engine_loads_a_library_only_when_allowed() {
    let folder = with(&["devices"], "");
    let script = format!("use library {:?};", place(&folder, DEFAULT_FOLDER, "devices"));
    let mut engine = Engine::new();
    engine.allow_files(true);
    assert_refused(engine.compile("a.sdl", &script), "a.sdl:1:1", "native code is not allowed");
    engine.allow_libraries(true);
    engine.compile("a.sdl", &script).unwrap();
    // The library's types belong to the program that uses it, and not to the engine.
    assert_refused(engine.compile("b.sdl", "create Devices.Hook();"), "b.sdl:1:8", "no object type `Devices.Hook`");
}

#[test]
fn a_file_that_is_no_library_is_refused_by_name() {
    let folder = with(&[], "");
    fs::write(place(&folder, DEFAULT_FOLDER, "prose"), "This is no library. ".repeat(10)).unwrap();
    fs::write(place(&folder, DEFAULT_FOLDER, "empty"), "").unwrap();
    fs::create_dir(place(&folder, DEFAULT_FOLDER, "folder")).unwrap();
    for (name, reason) in
        [("prose", "is no shared library"), ("empty", "is no shared library"), ("folder", "is not a regular file")]
    {
        folder.write("a.xml", &xml(name, r#"SimObject="A""#));
        let message = format!("{}` {reason}", file_name(name));
        folder.sdl("run a.xml").exits(2).reports("a.xml:1:15", &message);
        folder.sdl_reading("run -", &format!("use library {name:?};")).exits(2).reports("<stdin>:1:1", &message);
    }
}

#[test]
fn a_library_that_breaks_the_abi_is_refused_by_name() {
    for (options, reason) in [
        ("-Dsdl_model_library=another_name", "lacks the entry symbol `sdl_model_library`"),
        ("-DLIBRARY=.abi=2", "is built for version 2 of the library ABI"),
        ("-DLIBRARY=.size=16", "the `size` of an `SdlLibrary` is 16"),
        ("-DLIBRARY=.types=0", "is null"),
        (r#"-DLIBRARY=.error="unlicensed""#, "unlicensed"),
        ("-DUNDEFINED -DTYPE=.init=call_it", "nobody_defines_this"),
        ("-DTYPE=.object_size=-1", "larger than the limit"),
        ("-DFIELD=.offset=32", "must be 8 bytes inside the struct"),
        ("-DFIELD=.offset=4", "must be 8 bytes inside the struct"),
        ("-DFIELD=.offset=8", "`level` and `count` overlap"),
        ("-DFIELD=.kind=9", "`level` is of an unknown kind"),
        (r#"-DFIELD=.unit="cubit""#, "cubit"),
        ("-DFIELD=.flags=SDL_INPUT|SDL_OUTPUT", "is a port, and so can be nothing else"),
        ("-DFIELD=.flags=SDL_STATE", "either a `step`, or states and ports"),
        ("-DTYPE=.outputs=(void*)step", "no state and no port"),
    ] {
        let folder = with_probe(&options.split(' ').collect::<Vec<_>>(), "");
        folder.sdl("run a.sdl").exits(2).reports("a.sdl:1:1", &file_name("probe")).tells(reason);
    }
}

#[test]
fn a_library_may_not_take_the_name_of_another_ones_type() {
    let folder = with_probe(&[r#"-DTYPE=.name="Body.Mass""#], "");
    folder.sdl("run a.sdl").exits(2).reports("a.sdl:1:1", r#"the library "base" has a type `Body.Mass` too"#);
    let folder = with_probe(&[r#"-DTYPE=.name="Devices.Hook""#], r#"use library "devices";"#);
    build("devices", &place(&folder, DEFAULT_FOLDER, "devices"));
    folder.sdl("run a.sdl").exits(2).reports("a.sdl:1:22", r#"the library "probe" has a type `Devices.Hook` too"#);
}

#[test]
fn a_c_type_keeps_private_members_and_texts_that_fit() {
    let script =
        r#"let probe = create Probe(tag = "abc"); wait 30 ms; print(probe.count, probe.tag); probe.tag = "abcd";"#;
    with_probe(&[], script)
        .sdl("run a.sdl")
        .exits(3)
        .prints("6 abc\n")
        .reports("a.sdl:1:104", "`tag` cannot hold \"abcd\"");
}

#[test]
fn an_error_or_a_panic_in_a_library_is_a_run_time_error() {
    let folder =
        with(&["faulty", "marine", "devices"], r#"use library "faulty"; use library "marine"; use library "devices";"#);
    for (script, message) in [
        (r#"create Stepper(fault = "error");"#, "Stepper 1: it has jammed at 0 s"),
        (r#"create Stepper(fault = "panic");"#, "Stepper 1: the library panicked: a gear is missing"),
        (r#"create Stepper(fault = "nan");"#, "Stepper 1: its library has made `level` NaN"),
        (r#"create Stepper(fault = "text");"#, "Stepper 1: a text is longer than 255 bytes"),
        ("create Source();", "Source 1: the library panicked: it has run dry"),
        ("spawn { create Marine.Thruster(full_thrust = (0 N, 0 N)); }", "`full_thrust` must not be zero"),
        (
            "spawn { (create Devices.Hook()).target = (0 m, 0 m, 1 km); }",
            "Devices.Hook 1: the crane is only 100 m high",
        ),
        (
            "spawn { connect((create Body.Mass(mass = 1 kg, pos = (0 m, 0 m, 1 km))).pos, (create Devices.Hook()).target); }",
            "Devices.Hook 1: the crane is only 100 m high",
        ),
    ] {
        let script = format!(
            r#"use "a.sdl"; scenario(on_error = "continue"); {script}
            wait 1 s; print(sum([stepper.level for stepper in all(Stepper)]));"#
        );
        let outcome = folder.sdl_reading("run -", &script);
        assert_eq!(outcome.exits(3).tells(message).prints("0\n").errors(), 1, "{}", outcome.stderr);
    }
}

#[test]
fn the_header_and_the_rust_structs_agree() {
    macro_rules! layout {
        ($($ty:ident { $($member:ident $(. $inner:ident)?)* })*) => {
            [$(
                (format!("sizeof({})", stringify!($ty)), size_of::<$ty>()),
                $((
                    format!("offsetof({}, {})", stringify!($ty), [stringify!($member), $(stringify!($inner))?].last().unwrap()),
                    offset_of!($ty, $member $(. $inner)?),
                ),)*
            )*]
        };
    }
    macro_rules! constants {
        ($($name:ident)*) => { [$((format!("SDL_{}", stringify!($name)), abi::$name as usize)),*] };
    }
    let layout = layout! {
        SdlField { size name offset bytes kind flags unit doc low high choices }
        SdlType {
            size name doc object_size defaults fields field_count flags
            functions.init functions.step functions.outputs functions.rates
        }
        SdlLibrary { size abi types type_count error }
    };
    let constants = constants!(NUMBER VECTOR INTEGER BOOL TEXT PARAM REQUIRED READ_ONLY STATE INPUT OUTPUT PERCEIVABLE NO_FEEDTHROUGH);
    let facts = layout.into_iter().chain(constants).chain([("SDL_MODEL_ABI".into(), abi::VERSION as usize)]);
    let assertions: String = facts.map(|(c, rust)| format!("_Static_assert({c} == {rust}, \"{c}\");\n")).collect();
    let folder = Folder::with(&[("layout.c", &format!("#include \"sdl_model.h\"\n{assertions}"))]);
    compile_c(&folder.path().join("layout.c"), &[], &place(&folder, ".", "layout"));
}

#[test]
fn a_fork_a_resumed_journal_and_two_threads_give_the_same_digest() {
    let folder = with(&["marine", "devices"], "");
    let [marine, devices] = ["marine", "devices"].map(|name| place(&folder, DEFAULT_FOLDER, name));
    let script = format!("use library {marine:?}; use library {devices:?}; {}", FLEET.replace("COUNT", "1100"));
    let mut engine = Engine::new();
    engine.allow_libraries(true);
    let program = engine.compile("a.sdl", &script).unwrap();
    let unbroken = history(&program, Settings::default());
    assert_eq!(unbroken.summary.errors, 0);
    assert_eq!(history(&program, Settings::default().threads(2).disorder(1)), unbroken);

    let settings = Settings::default().digest(true).journal(true);
    let mut run = program.start(settings.clone()).unwrap();
    run.advance_to(0.75).unwrap();
    let journal = Journal::parse(&run.journal().unwrap().to_string()).unwrap();
    for mut copy in [run.fork(), engine.resume(&journal, settings).unwrap(), run] {
        copy.finish().unwrap();
        assert_eq!(copy.digest(), Some(unbroken.digest));
    }
}

#[test]
fn saving_a_saved_run_with_libraries_gives_the_same_bytes() {
    let script = format!(r#"use library "marine"; use library "devices"; {}"#, FLEET.replace("COUNT", "2"));
    let folder = with(&["marine", "devices"], &script);
    folder.sdl("run a.sdl --save saved.sdl").exits(0);
    folder.sdl("run saved.sdl --until 0s --save again.sdl").exits(0);
    assert_eq!(folder.read("saved.sdl"), folder.read("again.sdl"));
    // 50 N * 0.7 * (1 - exp(-2)), through the saved connection.
    let script = r#"use "saved.sdl"; print("{all(Body.Mass)[0].force.x:.3}", all(Marine.Thruster)[0].throttle);"#;
    folder.sdl_reading("run -", script).exits(0).prints("30.263 N 0.7\n");
}

#[test]
fn no_output_replaces_a_loaded_library_and_a_journal_notices_a_changed_one() {
    let folder = with(&["devices"], "use library \"devices\"; create Devices.Hook(); record now = time;");
    let library = format!("{DEFAULT_FOLDER}/{}", file_name("devices"));
    let mut bytes = fs::read(folder.path().join(&library)).unwrap();
    folder.sdl(&format!("run a.sdl --csv {library}")).exits(2).tells("would overwrite a library that the run loads");
    assert_eq!(fs::read(folder.path().join(&library)).unwrap(), bytes);

    folder.sdl("run a.sdl --until 1s --journal r.json").exits(0);
    bytes.push(0);
    fs::write(folder.path().join(&library), bytes).unwrap();
    folder.sdl("replay r.json").exits(2).reports("a.sdl:1:1", &format!("{library}` has changed"));
}

#[test]
fn a_damper_follows_an_end_that_a_library_moves() {
    let script = r#"use library "devices";
        let hook = create Devices.Hook(lag = 2 s);
        hook.target = (10 m, 0 m);
        let damper = create Cable.LinearSpring(stiffness = 0 N/m, relaxed_length = 0 m, damping = 3 N*s/m);
        connect(hook.pos, damper.pos_a);
        wait 1 s;
        expect abs(damper.force_a.x + 15 N * exp(-0.5)) < 1e-5 N;"#;
    with(&["devices"], script).sdl("run a.sdl").exits(0).tells("1 passed");
}
