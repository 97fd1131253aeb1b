//! Traffic across steps, copies, threads and saving, and maps that are written oddly or are broken.

use sdl_host::internal::TestSettings;
use std::fs;
use std::ops::Range;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use sdl::{Engine, Error, ErrorKind, Event, Journal, Program, Run, Settings};
use sdl_tests::folder::Folder;
use sdl_tests::repository;

use crate::harness::{self, history, seeded};

const STEPS: [f64; 3] = [0.001, 0.01, 0.1];

/// The maps in `tests/scripts/traffic/parts` that each use a different part of OpenDRIVE.
const MAPS: [&str; 7] = ["lights", "curves", "borders", "exit", "limits", "bridge", "lane_drop"];

/// Lights, a junction, sources, a pedestrian, and lane changes by a script and by a driver.
const TOWN: &str = r#"scenario(step = 100 ms, duration = 40 s, seed = 3);
    create RoadNetwork(file = "map.xodr");
    for road in ["west", "south"] {
        create TrafficSource(location = {road = road, lane = -1, s = 100 m}, rate = 0.3 Hz);
        create Vehicle(location = {road = road, lane = -1, s = 170 m}, speed = 10 m/s, route = ["north"]);
    }
    send (create Pedestrian(position = (40 m, -30 m))).walk_to((40 m, 10 m));

    create Road(
        name = "ring", length = 2 * pi * 100 m, lanes = 2, curvature = 1 / 100 m, loop = true, position = (0 m, 500 m),
    );
    for i in 1..=8 {
        create Vehicle(location = {road = "ring", lane = -2, s = i * 60 m}, speed = uniform(8 m/s, 25 m/s));
    }
    let car = create Vehicle(location = {road = "ring", lane = -1, s = 0 m}, speed = 10 m/s, driver = "lane");
    at 1 s {
        parallel { car.change_lane("right"); car.change_speed(14 m/s, rate = 1 m/s^2); }
        print(car.lane, car.speed);
    }"#;

fn map(name: &str) -> String {
    repository::read(&repository::root().join(format!("tests/scripts/traffic/parts/{name}.xodr")))
}

fn engine() -> Engine {
    let mut engine = harness::engine();
    engine.allow_files(true);
    engine
}

/// A script beside `map.xodr`. The folder must outlive its runs.
fn beside(map: &[u8], script: &str) -> (Folder, Program) {
    let folder = Folder::with(&[("a.sdl", script)]);
    fs::write(folder.path().join("map.xodr"), map).unwrap();
    let program = engine().compile_file(folder.path().join("a.sdl")).unwrap();
    (folder, program)
}

fn load(map: &[u8]) -> Result<Run, Error> {
    let (_folder, program) = beside(map, r#"scenario(step = 500 ms); create RoadNetwork(file = "map.xodr");"#);
    program.start(Settings::default())
}

#[track_caller]
fn refusal(map: &[u8]) -> String {
    let error = load(map).map(drop).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::RunTime);
    error.diagnostics()[0].message().to_owned()
}

/// The run of a car at 20 m/s, from s = 100 m in the right of two lanes.
fn driven(step: f64, script: &str) -> Run {
    let source = format!(
        r#"create Road(name = "1", length = 1 km, lanes = 2);
        let car = create Vehicle(location = {{road = "1", lane = -2, s = 100 m}}, speed = 20 m/s); {script}"#
    );
    let mut run = Engine::new().compile("a.sdl", &source).unwrap().start(Settings::default().step(step)).unwrap();
    run.finish().unwrap();
    run
}

#[test]
fn a_stop_ends_at_the_same_place_at_any_step() {
    for step in STEPS {
        let s: f64 = driven(step, "car.change_speed(0); wait 1 s;").eval("car.s / 1 m").unwrap();
        assert!((s - (100.0 + 20.0 * 20.0 / (2.0 * 3.0))).abs() < 0.005, "{s} m at a step of {step} s");
    }
}

#[test]
fn a_lane_change_has_the_same_peak_heading_at_any_step() {
    // The greatest slope of each shape, as a multiple of the mean.
    for (shape, slope) in [("sinusoidal", std::f64::consts::FRAC_PI_2), ("cubic", 1.5), ("linear", 1.0)] {
        for step in STEPS {
            let script = format!(r#"record yaw = car.heading; car.change_lane("left", shape = "{shape}");"#);
            let run = driven(step, &script);
            let error = (run.summary().records[0].max - libm::atan(slope * 3.5 / 3.0 / 20.0)).to_degrees();
            assert!(error.abs() < 0.05, "{shape} is off by {error} degrees at a step of {step} s");
            assert_eq!(run.time(), 3.0);
        }
    }
}

#[test]
fn a_host_hears_of_a_collision_once() {
    let source = r#"scenario(step = 100 ms, duration = 5 s); create Road(name = "1", length = 1 km);
        create Vehicle(name = "fast", location = {road = "1", lane = -1, s = 50 m}, speed = 10 m/s, driver = "none");
        create Vehicle(name = "parked", location = {road = "1", lane = -1, s = 74.5 m}, driver = "none");"#;
    let mut run = Engine::new().compile("a.sdl", source).unwrap().start(Settings::default()).unwrap();
    let (sender, events) = std::sync::mpsc::channel();
    run.subscribe(move |world, event| {
        let time = world.time();
        if let Event::Happened { kind, objects, .. } = event {
            sender.send((time, kind.to_string(), objects.to_vec())).unwrap();
        }
    });
    run.finish().unwrap();
    let both = ["fast", "parked"].map(|name| run.find(name).unwrap()).to_vec();
    assert_eq!(events.try_iter().collect::<Vec<_>>(), [(2.0, "collision".into(), both)]);
}

#[test]
fn a_host_drives_an_external_vehicle_and_its_journal_repeats_that() {
    let source = r#"scenario(step = 100 ms); create Road(name = "1", length = 1 km, lanes = 2);
        create Vehicle(name = "ego", location = {road = "1", lane = -2, s = 80 m}, driver = "external");
        let car = create Vehicle(location = {road = "1", lane = -1, s = 10 m}, speed = 15 m/s, driver = "lane");"#;
    let settings = Settings::default().digest(true).journal(true);
    let mut run = Engine::new().compile("a.sdl", source).unwrap().start(settings.clone()).unwrap();
    let ego = run.find("ego").unwrap();
    for step in 1..=20 {
        run.set(ego, "position", sdl::Vec3::new(80.0, -5.25 + 0.175 * f64::from(step), 0.0)).unwrap();
        run.advance_steps(1).unwrap();
    }
    run.advance_to(30.0).unwrap();
    assert_eq!(run.get::<i64>(ego, "lane").unwrap(), -1);
    assert!(run.eval::<bool>("car.speed < 0.1 m/s and car.s < 75 m").unwrap());
    assert_eq!(Engine::new().resume(&run.journal().unwrap(), settings).unwrap().digest(), run.digest());
}

#[test]
fn a_fork_and_a_resumed_journal_go_on_as_the_unbroken_run() {
    let (_folder, program) = beside(map("lights").as_bytes(), TOWN);
    let unbroken = history(&program, Settings::default());
    let settings = Settings::default().digest(true).journal(true);
    assert_eq!(unbroken.output, "-2 14 m/s\n");
    // The run is cut in the middle of a lane change: before and after the car's centre has crossed the line.
    for cut in [2.0, 3.0] {
        let mut run = program.start(settings.clone()).unwrap();
        run.advance_to(cut).unwrap();
        assert!(run.eval::<bool>("abs(car.offset) > 0.5 m").unwrap());
        let journal = Journal::parse(&run.journal().unwrap().to_string()).unwrap();
        for mut copy in [run.fork(), engine().resume(&journal, settings.clone()).unwrap(), run] {
            copy.finish().unwrap();
            assert_eq!((copy.digest().unwrap(), &copy.take_output()), (unbroken.digest, &unbroken.output), "{cut} s");
        }
    }
}

#[test]
fn threads_and_the_order_of_steps_change_nothing() {
    let (_folder, program) = beside(map("lights").as_bytes(), TOWN);
    let in_order = history(&program, Settings::default());
    assert_eq!(in_order.summary.errors, 0);
    for (threads, seed) in [(1, 1), (2, 2), (2, 3)] {
        assert_eq!(history(&program, Settings::default().threads(threads).disorder(seed)), in_order);
    }
}

#[test]
fn saving_a_saved_town_gives_the_same_bytes() {
    // At the start, before and after the line in a lane change, and with queues at the lights.
    for time in ["0s", "2s", "3s", "30s"] {
        let folder = Folder::with(&[("a.sdl", TOWN), ("map.xodr", &map("lights"))]);
        folder.sdl(&format!("run a.sdl --until {time} --save saved.sdl")).exits(0);
        folder.sdl("run saved.sdl --until 0s --save again.sdl").exits(0);
        assert_eq!(folder.read("saved.sdl"), folder.read("again.sdl"), "at {time}");
        folder.sdl_reading("run -", r#"use "saved.sdl"; print(all(TrafficLight));"#).prints("[Signal 7, Signal 9]\n");
    }
}

#[test]
fn a_town_that_is_saved_into_another_folder_finds_its_map() {
    let folder = Folder::with(&[("a.sdl", TOWN), ("map.xodr", &map("lights"))]);
    fs::create_dir(folder.path().join("out")).unwrap();
    folder.sdl("run a.sdl --until 2s --save out/saved.sdl").exits(0);
    folder.sdl("run out/saved.sdl --until 0s --save out/again.sdl").exits(0);
    assert_eq!(folder.read("out/saved.sdl"), folder.read("out/again.sdl"));
    folder.sdl_reading("run -", r#"use "out/saved.sdl"; print(count(TrafficLight));"#).exits(0).prints("2\n");
}

#[test]
fn a_vehicle_that_is_saved_in_a_lane_change_comes_back_between_its_lanes() {
    let folder = Folder::with(&[("a.sdl", TOWN), ("map.xodr", &map("lights"))]);
    folder.sdl("run a.sdl --until 2s --save saved.sdl").exits(0);
    let script = r#"use "saved.sdl"; let car = [car for car in all(Vehicle) if car.driver == "lane"][0];
        print("{car.lane} {car.offset:.3} {norm(car.position - (0 m, 600 m)):.3}");"#;
    // After 1 s of 3 s it has done a quarter of 3.5 m, outwards from a radius of 101.75 m.
    folder.sdl_reading("run -", script).exits(0).prints("-1 -0.875 m 102.625 m\n");
}

/// The lane and the point that a map has nearest to each of a grid of points, and its lights.
fn survey(map: &str) -> String {
    let script = r#"create RoadNetwork(file = "map.xodr");
        for x in -2..6 {
            for y in -2..6 {
                let spot = locate((x * 47 m, y * 103 m));
                spot.offset = 0;
                print(spot, position_of(spot));
            }
        }
        print([light.location for light in all(TrafficLight)]);"#;
    let (_folder, program) = beside(map.as_bytes(), script);
    program.start(Settings::default()).unwrap().take_output()
}

fn with_attributes_reversed(map: &str) -> String {
    let tags = map.split_inclusive('>').map(|tag| match (tag.find("=\""), tag.rfind('"')) {
        (Some(first), Some(last)) if !tag.contains("<?") && !tag.contains("<!--") => {
            let start = tag[..first].rfind(' ').unwrap();
            let parts: Vec<_> = tag[start..=last].split_inclusive('"').collect();
            format!("{}{}{}", &tag[..start], parts.rchunks(2).map(<[_]>::concat).collect::<String>(), &tag[last + 1..])
        }
        _ => tag.to_owned(),
    });
    tags.collect()
}

#[test]
fn a_map_gives_the_same_points_however_it_is_written() {
    for name in MAPS {
        let plain = map(name);
        let variants = [
            format!("\u{feff}{plain}"),
            plain.replace('\n', "\r\n"),
            with_attributes_reversed(&plain),
            plain.replace('"', "'"),
            plain.replace("<OpenDRIVE>", r#"<OpenDRIVE xmlns="urn:example">"#),
            plain.replace("<lanes>", r#"<lanes><userData><road id="decoy"/><laneSection/></userData><novelty/>"#),
        ];
        let points = survey(&plain);
        for (index, variant) in variants.iter().enumerate() {
            assert_ne!(*variant, plain);
            assert_eq!(survey(variant), points, "variant {index} of {name}");
        }
    }
}

fn line_at(text: &str, offset: usize) -> usize {
    text[..offset].matches('\n').count() + 1
}

#[test]
fn a_map_that_is_cut_short_names_the_file_the_line_and_the_road() {
    let whole = map("lights");
    for cut in (0..whole.trim_end().len()).step_by(7) {
        let text = whole[..cut].trim_end();
        let message = refusal(&whole.as_bytes()[..cut]);
        if !text.contains("<OpenDRIVE") {
            assert!(message.contains("map.xodr, line 1: this is not OpenDRIVE"), "at {cut}: {message}");
            continue;
        }
        let mut place = format!("map.xodr, line {}", line_at(text, text.len()));
        if let Some((_, last_road)) = text.rsplit_once("<road id=\"")
            && last_road.contains('>')
            && !last_road.contains("</road>")
        {
            place += &format!(", road \"{}\"", last_road.split_once('"').unwrap().0);
        }
        assert!(message.ends_with(&format!("{place}: the map is cut short")), "at {cut}, not {place}: {message}");
    }
}

#[test]
fn a_file_that_is_no_map_is_named() {
    let files: [(&[u8], &str); 6] = [
        (b"", "line 1: this is not OpenDRIVE"),
        (b"road,lane\n1,-1\n", "line 1: this is not OpenDRIVE"),
        (b"<?xml version=\"1.0\"?>\n<osm><node/></osm>", "line 2: this is not OpenDRIVE: it starts with <osm>"),
        (b"\x1f\x8b\x08\x00", "line 1: this is not UTF-8"),
        (b"<OpenDRIVE>\n<road id=\"1\">\n<userData name=\"Stra\xdfe\"/>", "line 3, road \"1\": this is not UTF-8"),
        (b"<OpenDRIVE><header/></OpenDRIVE>", "line 1: the map has no <road>"),
    ];
    for (bytes, words) in files {
        let message = refusal(bytes);
        assert!(message.contains(&format!("map.xodr, {words}")), "{message}");
    }
}

#[test]
fn a_missing_map_is_named() {
    let folder = Folder::with(&[("a.sdl", TOWN)]);
    folder.sdl("run a.sdl").exits(3).reports("a.sdl:2:5", "cannot read `map.xodr`");
}

#[test]
fn a_fault_in_a_road_names_the_file_the_line_and_the_road() {
    let whole = map("exit");
    let ramp = whole.find("<road id=\"ramp\"").unwrap();
    for (from, to, words) in [
        ("length=\"300\"", "length=\"-1\"", "`length` of <road> must be from 0"),
        ("y=\"-3.5\"", "y=\"-3,5\"", "decimal point"),
        ("y=\"-3.5\"", "y=\"NaN\"", "`y` of <geometry>"),
        (" hdg=\"0\"", "", "has no `hdg`"),
        ("<arc ", "<bezier ", "holds none of <line>"),
        ("<lane id=\"-1\"", "<lane id=\"-1.5\"", "whole number"),
        ("</planView>", "</plan>", "the XML is broken"),
    ] {
        let broken = whole[..ramp].to_owned() + &whole[ramp..].replacen(from, to, 1);
        let line = line_at(&whole, ramp + whole[ramp..].find(from).unwrap());
        let message = refusal(broken.as_bytes());
        assert!(message.contains(&format!("map.xodr, line {line}, road \"ramp\": ")), "{message}");
        assert!(message.contains(words), "{message}");
    }
}

const ODD_VALUES: &[&str] = &[
    "", "0", "1", "-1", "2", "-2", "0.001", "1e-300", "-50", "1e4", "1e8", "1e300", "NaN", "inf", "end", "start",
    "road", "junction", "west", "main", "X", "J", "sidewalk",
];

/// Where the values of the attributes stand, after the XML declaration.
fn values(map: &str) -> Vec<Range<usize>> {
    let starts = map.match_indices("=\"").skip(2).map(|(at, _)| at + 2);
    starts.map(|start| start..start + map[start..].find('"').unwrap()).collect()
}

/// A map with a few values replaced, and perhaps without one of its elements that take a line.
fn mutant() -> impl Strategy<Value = String> {
    let edits = prop::collection::vec((any::<Index>(), select(ODD_VALUES)), 1..4);
    (select(&MAPS), edits, any::<Option<Index>>()).prop_map(|(name, edits, dropped)| {
        let mut text = map(name);
        for (index, value) in edits {
            text.replace_range(index.get(&values(&text)).clone(), value);
        }
        if let Some(index) = dropped {
            let leaves: Vec<_> = text.lines().filter(|line| line.contains("/>")).collect();
            text = text.replacen(index.get(&leaves), "", 1);
        }
        text
    })
}

/// Puts vehicles on whatever lanes there are. A map may have none within reach, so errors do not stop it.
const TEST_DRIVE: &str = r#"scenario(step = 500 ms, duration = 10 s, on_error = "continue");
    create RoadNetwork(file = "map.xodr");
    for point in [(-30 m, 0 m), (0 m, -30 m), (50 m, 100 m), (90 m, -2 m), (280 m, -5 m), (380 m, -5 m)] {
        spawn { let spot = locate(point); spot.offset = 0; create Vehicle(location = spot, speed = 15 m/s); }
    }
    every 2 s { for a in all(Vehicle) { for b in all(Vehicle) { print(gap(a, b), conflict(a, b), a.position); } } }"#;

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_mutated_map_is_refused_with_its_line_or_can_be_driven_on(text in mutant()) {
        let (_folder, program) = beside(text.as_bytes(), TEST_DRIVE);
        let run = history(&program, Settings::default());
        prop_assert!(run.summary.errors > 0 || !run.output.is_empty());
        prop_assert!(!run.output.contains("NaN"), "{}", run.output);
        for report in run.reports {
            let is_out_of_reach = report.contains("there is no road\n") || report.contains("the result of `locate`");
            let is_no_driving_lane = report.contains("which is not for driving");
            prop_assert!(report.contains("map.xodr, line ") || is_out_of_reach || is_no_driving_lane, "{report}");
        }
    }
}
