//! Other people's OpenDRIVE maps, which are not in the repository.
//!
//! `SDL_TEST_DATA` names a folder whose `opendrive/` holds each `NAME.xodr` with a `NAME.csv` of lane centres, as
//! `road,lane,s,x,y,heading`. To run these: `cargo test --test suite -- --ignored`, with `SDL_BINARY` naming a
//! release build of the command, since the towns are too slow for a debug one.

use std::f64::consts::{PI, TAU};
use std::fs;
use std::path::PathBuf;

use sdl::{Engine, Run, Settings};
use sdl_tests::repository;

use crate::harness::{outside_data, sdl_reading};

/// In radians.
const HEADING_TOLERANCE: f64 = 0.002;

/// In metres, from a point to that of its location.
const LOCATE_TOLERANCE: f64 = 0.001;

const VEHICLES: usize = 100;

/// In metres, between the places where vehicles may start, and from those to a road's ends.
const SPACING: f64 = 12.0;
const MARGIN: f64 = 8.0;

/// In seconds.
const LONGEST_STANDSTILL: f64 = 180.0;

fn folder() -> PathBuf {
    outside_data("opendrive")
}

/// A script that first reads a map.
fn on_map(map: &str, script: &str) -> String {
    format!(
        "create RoadNetwork(file = {:?}); {script}",
        fs::canonicalize(folder().join(format!("{map}.xodr"))).unwrap()
    )
}

fn start(script: &str) -> Run {
    let mut engine = Engine::new();
    engine.allow_files(true);
    engine.compile("test.sdl", script).unwrap().start(Settings::default()).unwrap()
}

fn location(road: &str, lane: &str, s: f64) -> String {
    format!("{{road = \"{road}\", lane = {lane}, s = {s} m}}")
}

#[test]
#[ignore = "needs SDL_TEST_DATA"]
fn each_reference_point_is_met_and_located() {
    let mut tables: Vec<_> = fs::read_dir(folder()).unwrap().map(|entry| entry.unwrap().path()).collect();
    tables.retain(|path| path.extension().is_some_and(|extension| extension == "csv"));
    tables.sort();
    assert!(!tables.is_empty(), "{} holds no .csv file", folder().display());
    let script = "fn measure(spot: {road: String, lane: Int, s: m}) -> [Float] {
        let point = position_of({road = spot.road, lane = spot.lane, s = spot.s});
        let heading = heading_of({road = spot.road, lane = spot.lane, s = spot.s});
        return [point.x / 1 m, point.y / 1 m, heading / 1 rad, norm(position_of(locate(point)) - point) / 1 m];
    }";
    let mut faults = Vec::new();
    for path in tables {
        let map = path.file_stem().unwrap().to_str().unwrap();
        let table = repository::read(&path);
        let mut run = start(&on_map(map, script));
        let tolerance = if map == "sumo_grid" { 0.02 } else { 0.01 };
        assert!(table.starts_with("road,lane,s,x,y,heading") && table.lines().count() > 1, "{map}.csv has no points");
        for row in table.lines().skip(1) {
            let cells: Vec<_> = row.split(',').collect();
            let [s, x, y, heading] = [2, 3, 4, 5].map(|column| cells[column].parse::<f64>().unwrap());
            let found: Vec<f64> = run.eval(&format!("measure({})", location(cells[0], cells[1], s))).unwrap();
            let miss = libm::hypot(found[0] - x, found[1] - y);
            let turn = (found[2] - heading + PI).rem_euclid(TAU) - PI;
            if !(miss <= tolerance && turn.abs() <= HEADING_TOLERANCE && found[3] <= LOCATE_TOLERANCE) {
                faults.push(format!("{map} {row}: off by {miss} m and {turn} rad, and located {} m away", found[3]));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// The text of each element of this name, from its attributes up to the next of them. It is enough for these maps.
fn elements<'a>(text: &'a str, name: &str) -> Vec<&'a str> {
    text.split(&format!("<{name} ")).skip(1).collect()
}

fn attribute<'a>(element: &'a str, name: &str) -> &'a str {
    let parts: Vec<_> = element.split_once('>').unwrap().0.split('"').collect();
    parts.chunks_exact(2).find(|pair| pair[0].trim().strip_suffix('=') == Some(name)).map_or("", |pair| pair[1])
}

/// Places along the driving lanes outside junctions, and the starts of those lanes that nothing leads to.
fn slots_and_entries(map: &str) -> [Vec<String>; 2] {
    let text = repository::read(&folder().join(format!("{map}.xodr")));
    let junctions: Vec<_> = elements(&text, "junction").into_iter().map(|junction| attribute(junction, "id")).collect();
    let mut slots = Vec::new();
    let mut entries = Vec::new();
    for road in elements(&text, "road").into_iter().filter(|road| attribute(road, "junction") == "-1") {
        let id = attribute(road, "id");
        let length = attribute(road, "length").parse::<f64>().unwrap();
        let head = road.split_once("<planView").unwrap().0;
        let sections = elements(road, "laneSection");
        let end = sections.get(1).map_or(length, |section| attribute(section, "s").parse().unwrap());
        let lanes = elements(sections[0], "lane").into_iter().filter(|lane| attribute(lane, "type") == "driving");
        for lane in lanes.map(|lane| attribute(lane, "id")).filter(|&lane| lane != "0") {
            let along = (0..).map(|count| MARGIN + f64::from(count) * SPACING).take_while(|&s| s < end - MARGIN);
            slots.extend(along.map(|s| location(id, lane, s)));
            let (link, s) = if lane.starts_with('-') { ("predecessor", 3.0) } else { ("successor", length - 3.0) };
            let is_linked = elements(head, link).into_iter().any(|link| {
                attribute(link, "elementType") == "road" || junctions.contains(&attribute(link, "elementId"))
            });
            if !is_linked {
                entries.push(location(id, lane, s));
            }
        }
    }
    [slots, entries]
}

const TOWN: &str = r#"scenario(step = 100 ms, duration = 10 min);
    type Car : Vehicle {
        var stood = 0 s;
        on step { stood = if speed < 0.1 m/s { stood + dt } else { 0 s }; }
    }
    for slot in 0..vehicles { create Car(location = slots.remove(floor(uniform(0, len(slots))))); }
    record standstill = max([car.stood for car in all(Car)]);
    record cars = count(Car);
    aslongas count(Car) < vehicles {
        if len(entries) == 0 { print(time, "a vehicle has left a closed map"); stop; }
        let entry = choose(entries);
        if len(nearby(Car, position_of(entry), 12 m)) == 0 { create Car(location = entry); }
    }"#;

/// One figure of a `record` in the closing summary.
fn recorded(summary: &str, name: &str, figure: &str) -> f64 {
    let column = ["min", "max", "mean", "last"].iter().position(|&heading| heading == figure).unwrap();
    let row = summary.lines().find_map(|line| line.strip_prefix(&format!("  {name} "))).unwrap();
    row.split(' ').filter_map(|word| word.parse().ok()).nth(column).unwrap()
}

fn drive(map: &str, is_open: bool) {
    let [slots, entries] = slots_and_entries(map);
    assert!(slots.len() >= VEHICLES, "{map} has room for {} vehicles", slots.len());
    assert_eq!(!entries.is_empty(), is_open, "{entries:?}");
    let [slots, entries] = [slots, entries].map(|locations| {
        let with_offsets = locations.join(", ").replace('}', ", offset = 0 m}");
        format!("[{{road: String, lane: Int, s: m, offset: m}}] = [{with_offsets}]")
    });
    let script = format!("let vehicles = {VEHICLES}; let slots: {slots}; let entries: {entries}; {TOWN}");
    let mut faults = Vec::new();
    for seed in 1..=5 {
        let outcome = sdl_reading(on_map(map, &script).as_bytes(), &["run", "-", "--seed", &seed.to_string()]);
        let summary = &outcome.exits(0).prints("").tells("ended at 600 s").stderr;
        let standstill = recorded(summary, "standstill", "max");
        let cars = recorded(summary, "cars", "mean");
        let has_collisions = summary.contains("collision:");
        // Vehicles that leave the map must have been replaced, or the traffic would be lighter than it is meant to be.
        if has_collisions || standstill > LONGEST_STANDSTILL || cars < 0.95 * VEHICLES as f64 {
            faults.push(format!("seed {seed}: {summary}"));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
#[ignore = "needs SDL_TEST_DATA"]
fn traffic_in_carla_town01_neither_collides_nor_locks() {
    drive("carla_town01", false);
}

#[test]
#[ignore = "needs SDL_TEST_DATA"]
fn traffic_in_sumo_grid_neither_collides_nor_locks() {
    drive("sumo_grid", true);
}
