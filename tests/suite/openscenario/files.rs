//! Conversion, odd names, the habits of editors, and errors.

use sdl_tests::folder::Folder;

use super::scenario::*;
use super::xml::*;

#[track_caller]
fn digest(folder: &Folder, file: &str) -> String {
    let outcome = folder.sdl(&format!("run {file} --digest --until 4s -q"));
    let text = format!("{}{}", outcome.exits(0).stdout, outcome.stderr);
    text.lines().find(|line| line.contains("digest")).expect(&text).to_owned()
}

#[track_caller]
fn converts(text: &str) {
    let folder = Scenario::new().folder();
    folder.write("test.xosc", text);
    folder.write("converted.sdl", &folder.sdl("convert test.xosc").exits(0).stdout);
    assert_eq!(digest(&folder, "converted.sdl"), digest(&folder, "test.xosc"));
}

fn busy() -> Scenario {
    let second = event_with("second", "priority='override'", &from(2), &lane_change(-2, 1));
    let scenario = Scenario { parameters: parameter("goal", "double", "18"), ..Scenario::new() };
    scenario.events("Ego", &(event("first", &from(1), &speed("$goal", 4)) + &second))
}

#[test]
fn the_converted_text_gives_the_same_run() {
    converts(&busy().text());
}

#[test]
fn any_name_will_do() {
    let words = ["while", "time", "dt", "pi", "m", "s", "teleport", "lane_pose", "Vehicle", "storyboard", "_"];
    for name in words.into_iter().chain(["a b", "1st", "x&quot;{y}\\", "two&#10;lines", "né"]) {
        converts(&busy().text().replace("'Ego'", &format!("'{name}'")).replace("'first'", &format!("'{name}'")));
    }
    for name in words {
        converts(&busy().text().replace("goal", name));
    }
}

#[test]
fn an_editors_habits_change_nothing() {
    let folder = busy().folder();
    let text = busy().text().replace('\n', "<!-- a remark -->\r\n");
    let text = text.replace("roadId='1' laneId='-1'", "laneId = \"-1\"\r\n\troadId='1'");
    folder.write("saved.xosc", &format!("\u{feff}<?xml version=\"1.0\" encoding=\"UTF-8\"?>\r\n{text}"));
    assert_eq!(digest(&folder, "saved.xosc"), digest(&folder, "test.xosc"));
}

#[track_caller]
fn is_refused(scenario: Scenario, line: u32, words: &[&str]) {
    let outcome = scenario.folder().sdl("check test.xosc");
    outcome.exits(2).tells(&format!("test.xosc:{line}:"));
    for word in words {
        outcome.tells(word);
    }
}

#[test]
fn a_wrong_name_gets_the_nearest() {
    is_refused(Scenario::new().events("Othr", &event("go", &from(1), &speed(1, 0))), 7, &["no entity", "`Other`"]);
    is_refused(busy().doing(&speed("$goals", 0)), 7, &["no parameter `goals`", "`goal`"]);
    is_refused(busy().events("Ego", &event("go", &state("event", "firs", "runningState"), &count())), 7, &["`first`"]);
    let entities = nest("ScenarioObject name='Third'", "<CatalogReference catalogName='Part' entryName='van'/>");
    is_refused(Scenario { entities, ..Scenario::new() }, 5, &["no catalog", "`Parts`"]);
}

#[test]
fn an_error_in_a_catalog_names_both_places() {
    let reference = "<CatalogReference catalogName='Parts' entryName='van'/>";
    let entities = nest("ScenarioObject name='Third'", reference);
    let catalog = car("van").replace("length='4'", "length='long'");
    is_refused(Scenario { entities, catalog, ..Scenario::new() }, 5, &["expected a number", "line 2 of", "all.xosc"]);
    let on_itself = nest("TrajectoryPosition s='1'/TrajectoryRef", reference);
    let shape = polyline(&[(0, on_itself.clone()), (1, point(0, 0))]);
    let catalog = nest("Trajectory name='van' closed='false'/Shape", &shape);
    is_refused(Scenario { catalog, ..Scenario::new() }.doing(&teleport(&on_itself)), 7, &["refer to each other"]);
}

#[test]
fn what_is_not_supported_is_refused_by_name() {
    let paths = [
        "GlobalAction/TrafficAction/TrafficSwarmAction",
        "PrivateAction/TrailerAction",
        "PrivateAction/RoutingAction/RandomRouteAction",
        "PrivateAction/TeleportAction/Position/GeoPosition",
        "UserDefinedAction/CustomCommandAction",
    ];
    for path in paths {
        let message = format!("`{}` is not supported", path.rsplit('/').next().unwrap());
        is_refused(Scenario::new().doing(&nest(path, "")), 7, &[&message]);
    }
}

#[test]
fn a_deep_expression_does_not_overflow_the_stack() {
    let nested = format!("{}1{}", "(".repeat(4900), ")".repeat(4900));
    for expression in [nested, "-".repeat(9900) + "1", "1+".repeat(4900) + "1", "(".repeat(9900)] {
        let parameters = parameter("deep", "double", &format!("${{{expression}}}"));
        let outcome = Scenario { parameters, ..Scenario::new() }.folder().sdl("check test.xosc");
        assert!(matches!(outcome.status, Some(0 | 2)), "{:?}", outcome.status);
    }
}
