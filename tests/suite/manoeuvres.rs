//! Road users' actions across steps and copies, random traffic, and what a map's signals and links mean.

use std::path::{Path, PathBuf};

use sdl::{Engine, Run, Settings, Vec3};
use sdl_tests::folder::Folder;
use sdl_tests::repository;

use crate::harness::{outside_data, sdl_reading};

const RANDOM_ACTIONS: &str = include_str!("traffic/random_actions.sdl");
const MIXED: &str = include_str!("traffic/mixed.sdl");

/// Each takes at least 2 s, and is over or steady after 12 s.
const ACTIONS: [&str; 10] = [
    r#"car.change_speed(4 m/s, over = 3.05 s, shape = "sinusoidal");"#,
    r#"car.change_speed(-3 m/s, distance = 40 m, shape = "cubic");"#,
    r#"car.change_lane("left", lanes = 2, offset = 0.5 m, rate = 2 m/s);"#,
    r#"car.change_lane(to = -2, distance = 45 m, shape = "linear");"#,
    "car.change_offset(2.5 m, acceleration = 0.5 m/s^2);",
    "car.match_speed(other, plus = -3 m/s);",
    "car.keep_gap(other, time = 1 s);",
    "car.arrive_with(other, at = spot(-3, 120 m), other_at = spot(-1, 200 m), speed = 8 m/s, steady = 10 m);",
    "car.follow_path(create Path(position = car.position, heading = car.heading, arcs = [{length = 50 m, end_curvature = -1 / 20 m}]));",
    "car.follow_path(create Path(points = [car.position, (50 m, -30 m), (90 m, -30 m)]), times = [0 s, 4.03 s, 7 s]);",
];

fn acting(action: &str, step: f64) -> Run {
    let source = format!(
        r#"create Road(name = "1", length = 1 km, lanes = 3, curvature = 1 / 300 m);
        fn spot(lane: Int, s: m) -> Location {{ return {{road = "1", lane = lane, s = s}}; }}
        let car = create Vehicle(location = spot(-3, 20 m), speed = 12 m/s, driver = "none");
        let other = create Vehicle(location = spot(-1, 50 m), speed = 14 m/s, driver = "none");
        send other.change_speed(17 m/s, rate = 0.5 m/s^2);
        let task = spawn {{ {action} }};"#
    );
    Engine::new().compile("a.sdl", &source).unwrap().start(Settings::default().step(step).digest(true)).unwrap()
}

fn position_after(run: &mut Run, time: f64) -> Vec3 {
    run.advance_to(time).unwrap();
    run.eval("car.position").unwrap()
}

#[test]
fn each_action_gives_the_same_motion_at_any_step() {
    let unmoved = position_after(&mut acting("", 0.1), 12.0);
    for action in ACTIONS {
        let [fine, coarse] = [0.01, 0.1].map(|step| position_after(&mut acting(action, step), 12.0));
        assert!((fine - coarse).norm() < 0.3, "{action} ends at {fine:?} and at {coarse:?}");
        assert!((coarse - unmoved).norm() > 2.0, "{action} does nothing");
    }
}

#[test]
fn each_action_survives_a_checkpoint_and_can_be_cancelled() {
    for action in ACTIONS {
        let mut run = acting(action, 0.1);
        run.advance_to(1.0).unwrap();
        let mut fork = run.fork();
        let mut cancelled = run.fork();
        cancelled.evaluate("input", "cancel task;").unwrap();
        let speed: f64 = cancelled.eval("car.speed").unwrap();

        let end = position_after(&mut run, 12.0);
        assert_eq!((position_after(&mut fork, 12.0), fork.digest()), (end, run.digest()), "{action}");
        assert!((position_after(&mut cancelled, 12.0) - end).norm() > 0.5, "{action} goes on");
        assert_eq!(cancelled.eval::<f64>("car.speed").unwrap(), speed, "{action}");
    }
}

#[test]
fn road_users_off_the_lanes_are_saved_as_they_stand() {
    let script = r#"create Road(name = "1", length = 300 m);
        create Vehicle(position = (20 m, -1 m), heading = 20 deg, speed = 5 m/s, driver = "none", category = "van");
        create Vehicle(location = {road = "1", lane = -1, s = 90 m}, speed = -1 m/s, driver = "none", reference_point = (-1 m, 0 m));
        create Pedestrian(position = (-30 m, 9 m), heading = 1 rad, walking = true);
        create Obstacle(position = (400 m, 30 m));
        create TrafficSign(location = {road = "1", lane = -1, s = 200 m});
        create Path(arcs = [{length = 5 m, curvature = 1 / 9 m}]);"#;
    let show = r#"wait 2 s; for box in all(Perceivable) { print("{box.position:.6} {box.heading:.6} {box.size}"); }"#;
    let folder = Folder::with(&[("a.sdl", script)]);
    folder.sdl("run a.sdl --until 1s --save saved.sdl").exits(0);
    let unbroken = folder.sdl_reading("run -", &format!("{script} wait 1 s; {show}"));
    let loaded = folder.sdl_reading("run -", &format!("use \"saved.sdl\"; {show}"));
    assert!(!loaded.exits(0).prints(&unbroken.stdout).stderr.contains("warning"), "{}", loaded.stderr);
}

fn own_map(name: &str) -> PathBuf {
    repository::root().join(format!("tests/scripts/traffic/parts/{name}.xodr"))
}

/// Runs one of the two scripts, which print each rule that is broken, and gives the summary.
fn drive(script: &str, map: &Path, vehicles: usize, duration: &str, seed: u64) -> String {
    let head = format!(
        r#"scenario(step = 100 ms, duration = {duration}, seed = {seed}, on_error = "continue");
        create RoadNetwork(file = {map:?}); let vehicles = {vehicles}; let longest_standstill = 5 min;"#
    );
    let outcome = sdl_reading(format!("{head}\n{script}").as_bytes(), &["run", "-"]);
    assert_eq!(outcome.stdout, "", "on {} with the seed {seed}", map.display());
    // A random change of lane may be to one that is about to end.
    let is_expected = |line: &str| line.contains("cannot finish changing lane");
    assert!(outcome.stderr.lines().filter(|line| line.starts_with("error:")).all(is_expected), "{}", outcome.stderr);
    outcome.tells("the duration is over").stderr.clone()
}

/// Other people's maps, each with the number of vehicles that keeps it busy.
fn outside_maps() -> Vec<(PathBuf, usize)> {
    let folder = std::fs::canonicalize(outside_data("opendrive")).unwrap();
    let mut maps: Vec<_> = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    maps.retain(|path| path.extension().is_some_and(|extension| extension == "xodr"));
    maps.sort();
    assert!(!maps.is_empty());
    let is_a_town = |map: &Path| std::fs::metadata(map).unwrap().len() > 200_000;
    maps.into_iter().map(|map| (map.clone(), if is_a_town(&map) { 60 } else { 14 })).collect()
}

#[test]
fn random_actions_keep_to_the_rules_of_motion() {
    for map in ["signs", "taper", "roundabout", "exit"] {
        drive(RANDOM_ACTIONS, &own_map(map), 5, "60 s", 1);
    }
}

#[test]
#[ignore = "needs SDL_TEST_DATA"]
fn random_actions_keep_to_the_rules_of_motion_on_other_peoples_maps() {
    for (map, vehicles) in outside_maps() {
        drive(RANDOM_ACTIONS, &map, vehicles, "8 min", 1);
    }
}

#[test]
#[ignore = "needs SDL_TEST_DATA"]
fn an_hour_of_mixed_traffic_neither_collides_nor_locks() {
    for (map, vehicles) in outside_maps().into_iter().chain([(own_map("signs"), 14), (own_map("roundabout"), 14)]) {
        let summary = drive(MIXED, &map, vehicles, "1 h", 1);
        assert!(!summary.contains("collision:"), "on {}: {summary}", map.display());
    }
}

/// Runs a script beside a changed copy of one of our maps.
fn on_changed(map: &Path, from: &str, to: &str, script: &str) -> sdl_tests::command::Outcome {
    let text = repository::read(map);
    assert!(text.contains(from), "{from}");
    let folder = Folder::with(&[("map.xodr", &text.replacen(from, to, 1))]);
    folder.sdl_reading("run -", &format!("scenario(step = 100 ms); create RoadNetwork(file = \"map.xodr\"); {script}"))
}

#[test]
fn a_signal_governs_only_its_own_traffic() {
    let script = r#"print((create Vehicle(location = {road = "west", lane = -1, s = 100 m})).next_light);"#;
    let crossroads = repository::root().join("examples/maps/crossroads.xodr");
    let light = r#"orientation="+" country="OpenDRIVE" type="1000001""#;
    for (changed, seen) in [
        (r#"orientation="+" type="1.000.001""#, "Signal west\n"),
        (r#"orientation="-" type="1000001""#, "none\n"),
        (r#"orientation="+" type="vmsBoard""#, "none\n"),
        (r#"orientation="+" type="274""#, "none\n"),
        (r#"orientation="+" type="1000013""#, "none\n"),
    ] {
        on_changed(&crossroads, light, changed, script).exits(0).prints(seen);
    }
    // The turn has one lane, which runs along `s` and comes from the west.
    for (orientation, seen) in [("-", "none\n"), ("+", "Signal east\n")] {
        let road = r#"<road id="west-north""#;
        let text = repository::read(&crossroads);
        let end = text.find(road).unwrap() + text[text.find(road).unwrap()..].find("</road>").unwrap();
        let reference =
            format!(r#"<signals><signalReference id="east" s="0" t="0" orientation="{orientation}"/></signals>"#);
        let folder = Folder::with(&[("map.xodr", &[&text[..end], &reference, &text[end..]].concat())]);
        let past_its_own = r#"create RoadNetwork(file = "map.xodr");
            print((create Vehicle(location = {road = "west", lane = -1, s = 196 m})).next_light);"#;
        folder.sdl_reading("run -", past_its_own).exits(0).prints(seen);
    }
}

#[test]
fn a_controller_groups_its_lights() {
    let crossroads = repository::root().join("examples/maps/crossroads.xodr");
    let script = r#"print([light.name for light in all(TrafficLight) if light.state == "green"]);"#;
    for (ids, green) in
        [(&["west", "east"][..], r#"["Signal west", "Signal east"]"#), (&["west", "south"], r#"["Signal west"]"#)]
    {
        let controls: String = ids.iter().map(|id| format!("<control signalId=\"{id}\"/>")).collect();
        let controller = format!("<controller id=\"1\">{controls}</controller><junction ");
        on_changed(&crossroads, "<junction ", &controller, script).exits(0).prints(&format!("{green}\n"));
    }
}

#[test]
fn a_junctions_priority_lets_the_later_one_go_first() {
    let script = r#"
        let first = create Vehicle(location = {road = "west", lane = -1, s = 60 m}, speed = 12 m/s, route = ["east"]);
        let later = create Vehicle(location = {road = "south", lane = -1, s = 50 m}, speed = 12 m/s, route = ["north"]);
        wait until first.road == "east" or later.road == "north";
        print(later.road == "north");"#;
    let priority = r#"<priority high="south-north" low="west-east"/></junction>"#;
    on_changed(&own_map("crossing"), "</junction>", priority, script).exits(0).prints("true\n");
    on_changed(&own_map("crossing"), "</junction>", "</junction>", script).exits(0).prints("false\n");
}

#[test]
fn a_virtual_junction_joins_its_road_at_its_element_s() {
    let script = r#"let car = create Vehicle(location = {road = "3", lane = -1, s = 10 m}, speed = 10 m/s);
        wait until car.road == "1"; print("{car.s:.0}");"#;
    let outcome = on_changed(&own_map("virtual_junction"), r#"elementS="307""#, r#"elementS="308.5""#, script);
    assert!(["308 m\n", "309 m\n", "310 m\n"].contains(&outcome.exits(0).stdout.as_str()), "{}", outcome.stdout);
}

#[test]
fn an_unknown_speed_unit_is_an_error() {
    let outcome = on_changed(&own_map("signs"), r#"unit="km/h""#, r#"unit="knots""#, "");
    outcome.exits(3).tells(r#"road "west": `unit` of <speed> must be m/s, km/h or mph, but is "knots""#);
}

#[test]
fn a_piece_with_no_length_may_have_a_huge_coefficient() {
    let width = r#"<width sOffset="0" a="3.5" b="0" c="0" d="0"/>"#;
    let script = r#"print(lanes_at("west", 50 m)[1].width);"#;
    let tiny =
        r#"<width sOffset="0" a="3.5" b="0" c="3e28" d="-2e42"/><width sOffset="1e-14" a="3" b="0" c="0" d="0"/>"#;
    on_changed(&own_map("signs"), width, tiny, script).exits(0).prints("3 m\n");
    let long = r#"<width sOffset="0" a="3.5" b="0" c="3e28" d="0"/>"#;
    on_changed(&own_map("signs"), width, long, script).exits(3).tells("<width> grows beyond the limit");
}

#[test]
fn oncoming_drivers_take_turns_on_a_lane_for_both_directions() {
    let lane = |id: i32, kind: &str, links: &str| {
        format!(r#"<lane id="{id}" type="{kind}"><link>{links}</link><width sOffset="0" a="3.5"/></lane>"#)
    };
    let two_lanes = |s: u32, link: &str| {
        let [left, right] = [1, -1].map(|id| lane(id, "driving", &format!(r#"<{link} id="-1"/>"#)));
        format!(r#"<laneSection s="{s}"><left>{left}</left><right>{right}</right></laneSection>"#)
    };
    let map = format!(
        r#"<OpenDRIVE><road id="1" length="500"><planView><geometry s="0" x="0" y="0" hdg="0" length="500"><line/></geometry></planView>
        <lanes><laneOffset s="0" a="0"/><laneOffset s="200" a="1.75"/><laneOffset s="300" a="0"/>{}
        <laneSection s="200"><right>{}</right></laneSection>{}</lanes></road></OpenDRIVE>"#,
        two_lanes(0, "successor"),
        lane(-1, "bidirectional", ""),
        two_lanes(300, "predecessor"),
    );
    let script = r#"scenario(step = 100 ms); create RoadNetwork(file = "map.xodr");
        let cars = [for_lane(-1, 50 m), for_lane(1, 450 m)];
        fn for_lane(lane: Int, s: m) -> Vehicle { return create Vehicle(location = {road = "1", lane = lane, s = s}, speed = 10 m/s); }
        wait 100 s; print([exists(car) for car in cars]);"#;
    let outcome = Folder::with(&[("map.xodr", &map)]).sdl_reading("run -", script);
    assert!(
        !outcome.exits(0).prints("[false, false]\n").tells("left_map: 2").stderr.contains("collision"),
        "{}",
        outcome.stderr
    );
}
