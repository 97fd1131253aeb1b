//! The integrators, loops of ports, saving connected objects, and XML that is written oddly or is broken.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use sdl::{Engine, Model, Settings};
use sdl_tests::folder::Folder;
use sdl_tests::repository;

use crate::harness::{engine, history, numbers, seeded, try_output};

#[derive(Clone, sdl::Object)]
struct Gain {
    #[param(default = 1.0)]
    gain: f64,
    #[field(input)]
    input: f64,
    #[field(output)]
    output: f64,
}

impl Model for Gain {
    fn outputs(&mut self, _time: f64) {
        self.output = self.gain * self.input;
    }
}

/// Adds up its input and the square of the time.
#[derive(Clone, sdl::Object)]
struct Store {
    #[param(default = 0.0, state)]
    level: f64,
    #[param(default = 0.0)]
    ramp: f64,
    #[field(input)]
    input: f64,
    #[field(output)]
    output: f64,
}

impl Model for Store {
    const FEEDS_THROUGH: bool = false;

    fn outputs(&mut self, _time: f64) {
        self.output = self.level;
    }

    fn rates(&self, time: f64, rates: &mut Self) {
        rates.level += self.input + self.ramp * time * time;
    }
}

/// Writes a rate for a field that is not a state, at the offset at which a `Store` has its state.
#[derive(Clone, sdl::Object)]
struct Careless {
    #[field]
    spare: f64,
    #[field(state)]
    level: f64,
}

impl Model for Careless {
    fn rates(&self, _time: f64, rates: &mut Self) {
        rates.spare = 1.0;
    }
}

fn run_blocks(script: &str) -> Result<String, sdl::Error> {
    let mut engine = Engine::new();
    engine.register_model::<Gain>()?;
    engine.register_model::<Store>()?;
    engine.register_model::<Careless>()?;
    try_output(&engine, script)
}

fn example_xml() -> String {
    repository::read(&repository::root().join("examples/mass_spring.xml"))
}

/// The digest of the first second, or the first error.
fn run_xml(text: &str) -> Result<u128, String> {
    let program = Engine::new().compile("model.xml", text).map_err(|error| error.to_string())?;
    Ok(history(&program, Settings::default().duration(1.0)).digest)
}

#[test]
fn an_algebraic_loop_names_its_members() {
    let gains = r#"let a = create Gain(name = "a"); let b = create Gain(name = "b"); let c = create Gain(name = "c");
        connect(a.output, (create Gain(name = "outside")).input); connect(a.output, b.input); connect(b.output, c.input);"#;
    for (last, members) in [("c", "loop: a feeds b feeds c feeds a\n"), ("a", "loop: a feeds a\n")] {
        let error = run_blocks(&format!("{gains} connect({last}.output, a.input);")).unwrap_err().to_string();
        assert!(error.contains(members), "{error}");
    }
}

#[test]
fn a_loop_through_a_state_is_computed_in_order_with_no_lag() {
    // Each gain is created before the one that feeds it, so the order of creation is the wrong one to compute in.
    let script = r#"scenario(step = 500 ms);
        let last = create Gain(gain = -0.5); let first = create Gain(gain = 2); let store = create Store(level = 1);
        connect(last.output, store.input); connect(first.output, last.input); connect(store.output, first.input);
        print(store.input); store.level = 3; print(store.input); wait 1 s; print("{store.input:.6}");"#;
    assert_eq!(run_blocks(script).unwrap(), "-1\n-3\n-1.103638\n");
}

#[test]
fn many_objects_side_by_side_each_get_their_own_rates() {
    let script = r#"scenario(step = 500 ms, duration = 1 s);
        for i in 1..=100 {
            let store = create Store(level = i); let gain = create Gain(gain = -i / 100);
            connect(store.level, gain.input); connect(gain.output, store.input);
            expect always abs(store.level / i - exp(-i / 100 * time / 1 s)) < 1e-7;
        }
        wait 1 s; print("{all(Store)[99].level:.4}");"#;
    assert_eq!(run_blocks(script).unwrap(), "36.7879\n");
}

#[test]
fn each_stage_has_its_own_time() {
    for (integrator, level) in [("rk45", "27\n"), ("rk4", "27\n"), ("euler", "15\n")] {
        let script = format!(
            "scenario(step = 1 s, integrator = {integrator:?}); let store = create Store(ramp = 3); wait 3 s; print(store.level);"
        );
        assert_eq!(run_blocks(&script).unwrap(), level, "{integrator}");
    }
}

#[test]
fn a_rate_is_zero_at_first_whatever_another_type_has_written() {
    let script = "create Careless(); let store = create Store(); wait 1 s; print(store.level);";
    assert_eq!(run_blocks(script).unwrap(), "0\n");
}

#[test]
fn halving_the_step_shows_each_methods_order() {
    let error = |integrator: &str, step: f64| {
        let script = format!(
            "scenario(integrator = {integrator:?}, tolerance = 1);
            let body = create Body.Mass(mass = 1 kg, pos = (3 m, 0 m));
            let spring = create Cable.LinearSpring(stiffness = 1 N/m, relaxed_length = 2 m);
            connect(body.pos, spring.pos_b); connect(spring.force_b, body.force); wait 2 s;"
        );
        let mut run = Engine::new().compile("a.sdl", &script).unwrap().start(Settings::default().step(step)).unwrap();
        run.finish().unwrap();
        let [x, v] = ["body.pos.x / 1 m", "body.vel.x / 1 m/s"].map(|text| run.eval::<f64>(text).unwrap());
        libm::hypot(x - 2.0 - libm::cos(2.0), v + libm::sin(2.0))
    };
    // With so loose a tolerance, Dormand-Prince takes each step whole.
    for (integrator, step, expected) in [("euler", 0.01, 1.0), ("rk4", 0.1, 4.0), ("rk45", 0.1, 5.0)] {
        let order = libm::log2(error(integrator, step) / error(integrator, step / 2.0));
        assert!((order - expected).abs() < 0.05, "{integrator} has the order {order}");
    }
}

#[test]
fn the_mass_on_a_spring_is_the_same_in_sdl_and_in_xml() {
    let script = repository::read(&repository::root().join("examples/mass_spring.sdl"));
    let program = Engine::new().compile("a.sdl", &script).unwrap();
    assert_eq!(run_xml(&example_xml()), Ok(history(&program, Settings::default().duration(1.0)).digest));
}

#[test]
fn saving_saved_connections_gives_the_same_bytes_and_the_same_motion() {
    let script = r#"use "model.xml"; scenario(integrator = "rk4"); find(Body.Mass, "mass").force = (0 N, 30 N);
        find(Cable.LinearSpring, "spring").pos_a = (0 m, 0 m, 1 m);"#;
    let folder = Folder::with(&[("a.sdl", script), ("model.xml", &example_xml())]);
    folder.sdl("run a.sdl --until 2s --save saved.sdl").exits(0);
    folder.sdl("run saved.sdl --until 0s --save again.sdl").exits(0);
    assert_eq!(folder.read("saved.sdl"), folder.read("again.sdl"));
    folder.sdl("run saved.sdl --until 3s --save continued.sdl").exits(0);
    folder.sdl("run a.sdl --until 5s --save unbroken.sdl").exits(0);
    assert_eq!(folder.read("continued.sdl"), folder.read("unbroken.sdl"));
}

#[test]
fn a_connection_to_an_object_of_a_script_type_is_saved() {
    let script = r#"type Bob: Body.Mass {}
        connect((create Bob(mass = 1 kg)).pos, (create Cable.LinearSpring(name = "rod", stiffness = 1 N/m, relaxed_length = 1 m)).pos_a);"#;
    let folder = Folder::with(&[("a.sdl", script)]);
    folder.sdl("run a.sdl --save saved.sdl").exits(0);
    let test = r#"use "saved.sdl"; all(Bob)[0].pos = (4 m, 0 m); print(find(Cable.LinearSpring, "rod").pos_a.x);"#;
    folder.sdl_reading("run -", test).exits(0).prints("4 m\n");
}

#[test]
fn an_xml_file_takes_values_for_its_variables_and_gives_its_states() {
    let folder = Folder::with(&[("a.xml", &example_xml().replace("0:0.1:30", "0:0.5:2, 3.25"))]);
    folder.sdl("run a.xml --set Stretch=0.5 --csv r.csv").exits(0);
    let times = numbers(&folder.read("r.csv"), "time");
    assert_eq!(times, [0.0, 0.5, 1.0, 1.5, 2.0, 3.25]);
    for (time, x) in times.into_iter().zip(numbers(&folder.read("r.csv"), "mass_pos_x")) {
        assert!((x - 2.0 - 0.5 * libm::cos(time / 2.0)).abs() < 1e-6, "{x} at {time} s");
    }
    folder.sdl("run a.xml --set Strech=1").exits(2).tells("did you mean `Stretch`?");
}

#[test]
fn a_variable_that_is_no_number_or_sets_the_times_can_be_given_too() {
    let xml = example_xml()
        .replace("Stretch=\"1.0\"", "Stretch=\"1.0\" End=\"3*$Length\" Kind=\"Mass\"")
        .replace("0:0.1:30", "0:1:$End")
        .replace("Body/Mass", "Body/$Kind");
    let folder = Folder::with(&[("a.xml", &xml)]);
    folder.sdl("run a.xml --set Length=1 --set Kind=3DBody").exits(0).tells("ended at 3 s").tells("gravity = true");
    folder.write("a.sdl", "use \"a.xml\"; record now = time;");
    let table = folder.sdl("sweep a.sdl --vary End=1,2").exits(0).stdout.clone();
    assert_eq!(numbers(&table, "now_last"), [1.0, 2.0]);
}

#[test]
fn xml_that_is_saved_another_way_gives_the_same_result() {
    let xml = example_xml();
    let plain = run_xml(&xml).unwrap();
    for variant in [
        format!("\u{feff}{xml}"),
        xml.replace('\n', "\r\n"),
        xml.replace("<Lib", "<!-- <Lib Name=\"mass\"/> --><Lib"),
        xml.replace('"', "'"),
        xml.replace("\"800\"", "\" 800\t\"").replace("\"0:0.1:30\"", "\" 0 : 0.1 : 30 \"").replace("0, 0", "0 ,\n0"),
        xml.replace("Mass=\"800\"/>", "Mass = \"&#56;e2\"></Lib>"),
    ] {
        assert_ne!(variant, xml);
        assert_eq!(run_xml(&variant), Ok(plain), "{variant}");
    }
}

#[test]
fn a_decimal_comma_is_named() {
    for (old, new) in [
        ("800", "800,5"),
        ("2.0", "2,0"),
        ("0, 0, 0", "0,5, 0, 0"),
        ("0, 0, 0", "0,5; 0; 0"),
        ("0, 0, 0", "0,5 0 0"),
        ("0, 0, 0", "1,5 -2,5 -3"),
        ("0:0.1:30", "0:0,1:30"),
        ("0:0.1:30", "0:0.1:2,5"),
        ("0:0.1:30", "2,5"),
    ] {
        let error = run_xml(&example_xml().replace(old, new)).expect_err(new);
        assert!(error.contains("decimal comma") && error.contains("model.xml:"), "{new}: {error}");
    }
}

#[test]
fn xml_that_would_grow_without_bound_is_refused() {
    let variables = |count: usize, value: fn(usize) -> String| {
        let attributes: String = (0..count).map(|index| format!(" V{index}='{}'", value(index + 1))).collect();
        format!("<VARIABLES><V{attributes} V{count}='x'/></VARIABLES><OBJECTS/>")
    };
    for (text, message) in [
        (variables(60, |next| format!("$V{next}$V{next}")), "longer than the limit"),
        (variables(5000, |next| format!("$V{next}")), "more than 100 deep"),
        ("<OBJECTS>".repeat(5000), "nested more than 100 deep"),
        (example_xml().replace("800", &"(".repeat(1000)), "expected a finite number"),
        (example_xml().replace("800", &"-".repeat(1000)), "expected a finite number"),
    ] {
        let error = run_xml(&text).unwrap_err();
        assert!(error.contains(message) && error.contains("model.xml:"), "{error}");
    }
}

/// What a mutation puts in.
#[rustfmt::skip]
const PIECES: &[&str] = &[
    "", "<", ">", "/>", "</OBJECTS>", "\"", "'", "=", "&", "&#0;", "<!--", "<![CDATA[", "$", "${", "$Length", "é",
    "\u{feff}", ".", ",", ":", "-", "^", "(", "0", "/0", "e30", "e-30", "e999", "mass", "spring.", " Name=\"\" ",
    " Name='{' ",
];

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn mutated_xml_is_refused_with_its_place_or_runs(
        edits in prop::collection::vec((any::<Index>(), any::<bool>(), 0..3_usize, select(PIECES)), 1..3),
    ) {
        let mut text = example_xml();
        for (place, is_in_a_value, length, piece) in edits {
            let quotes: Vec<_> = text.match_indices('"').map(|(at, _)| at).collect();
            let start = if is_in_a_value { *place.get(&quotes) } else { text.floor_char_boundary(place.index(text.len())) };
            text.replace_range(text.floor_char_boundary(start.saturating_sub(length))..start, piece);
        }
        match engine().compile("model.xml", &text) {
            Ok(program) => {
                let mut run = program.prepare(Settings::default().step(0.1)).unwrap();
                let is_finite = run.advance_steps(2).is_err()
                    || run.eval::<bool>("[b for b in all(Body.Mass) if not norm(b.pos) < 1e31 m] == []").unwrap();
                prop_assert!(is_finite, "{text}");
            }
            Err(error) => prop_assert!(error.to_string().contains("model.xml:"), "{error}"),
        }
    }
}

#[test]
fn a_saved_continuous_type_of_a_script_goes_on_as_the_unbroken_run_does() {
    let script = r#"
        scenario(step = 100 ms, integrator = "rk4");
        let stiffness = 400 N/m;
        type Buoy : Perceivable {
            param mass = 100 kg;
            state z = 0.1 m;
            state v = 0 m/s;
            input push = mass * 1 m/s^2;
            output position = (0 m, 0 m, z);
            rate z = v;
            rate v = (push - stiffness * z) / mass;
        }
        type Drag { input v = 0 m/s; output force = -v * 10 N*s/m; }
        let buoy = create Buoy();
        let drag = create Drag();
        buoy.push = 0;
        connect(buoy.v, drag.v);
        connect(drag.force, buoy.push);"#;
    let folder = sdl_tests::folder::Folder::with(&[("a.sdl", script)]);
    folder.sdl("run a.sdl --until 1s --save saved.sdl").exits(0);
    let buoy =
        |command| folder.sdl(command).exits(0).stderr.lines().find(|line| line.contains("Buoy(")).unwrap().to_owned();
    assert_eq!(buoy("run saved.sdl --until 1s"), buoy("run a.sdl --until 2s"));
}
