//! The data in the page of `--html` and `:view`. `tests/peers/viewer.py` drives the page itself.

use sdl_tests::folder::Folder;
use serde_json::{Value, json};

use crate::harness::page_data;

fn page(script: &str, options: &str, status: i32) -> String {
    let folder = Folder::with(&[("a.sdl", script)]);
    folder.sdl(&format!("run a.sdl --html p.html {options}")).exits(status);
    folder.read("p.html")
}

/// One key of each item of a list.
fn each(list: &Value, key: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[key].clone()).collect()
}

#[test]
fn a_page_has_the_objects_and_the_events_with_their_source() {
    let script = r#"scenario(step = 100 ms, duration = 3 s);
        create Road(name = "main", length = 1 km);
        let a = create Vehicle(name = "a", location = {road = "main", lane = -1, s = 10 m}, speed = 10 m/s, driver = "none");
        let b = create Vehicle(name = "b", location = ahead_of(a, 14.5 m), driver = "none");
        at 2 s { print("late"); destroy b; expect false, "never"; }"#;
    let data = page_data(&page(script, "", 1));
    assert_eq!(each(&data["objects"], "name"), json!(["main", "a", "b"]));
    assert_eq!(each(&data["objects"], "to"), json!([null, null, 2.0]));
    assert_eq!(each(&data["events"], "kind"), json!(["collision", "print", "failure"]));
    assert_eq!(each(&data["events"], "time"), json!([1.0, 2.0, 2.0]));
    let source = &data["sources"][data["events"][1]["source"].as_u64().unwrap() as usize];
    assert_eq!(source["text"], script.lines().last().unwrap().trim());
    assert_eq!(data["notes"], json!([]));
}

#[test]
fn markup_stays_text() {
    let markup = "</script><!--<script><img src=x onerror=alert(1)>";
    let script = format!(r#"let text = "{markup}"; create SimpleEntity(name = text, label = text); print(text);"#);
    let page = page(&script, "", 0);
    assert!(!page.contains("<img src=x") && !page.contains("<!--<"));
    let data = page_data(&page);
    assert_eq!([&data["objects"][0]["name"], &data["events"][0]["text"]], [markup; 2]);
}

#[test]
fn a_thinned_page_keeps_its_events_and_the_extremes_of_each_record() {
    let script = r#"
        scenario(step = 1 s, duration = 12000 s);
        let spike = 0.0;
        record level = spike + sin(time / 1 s);
        every 1 s { print("flood"); }
        at 4321 s { spike = 50; wait 1 s; spike = -70; wait 1 s; spike = 0; }
        at 11999 s { expect false, "late"; }
    "#;
    let data = page_data(&page(script, "", 1));
    let points = data["records"][0]["points"].as_array().unwrap();
    let outliers = points.iter().filter(|point| point[1].as_f64().unwrap().abs() > 1.0).map(|point| &point[0]);
    assert_eq!(outliers.collect::<Vec<_>>(), [4321.0, 4322.0]);
    assert!(points.len() <= 4001 && points.last().unwrap()[0] == 12000.0);
    assert_eq!(data["events"].as_array().unwrap().last().unwrap()["time"], 11999.0);
    let notes = data["notes"].to_string();
    assert!(notes.contains("thinned") && notes.contains("2001 more are left out"), "{notes}");
}

#[test]
fn a_failure_has_the_objects_that_it_names_and_its_whole_statement() {
    let script = r#"
        param reach = 1 m;
        param unset = 2;
        create SimpleEntity(name = "bystander");
        let ego = create SimpleEntity();
        create SimpleEntity(name = "red kite");
        expect
            ego.position.x > reach, // Why not?
            "far from the red kite";
        print(unset);
    "#;
    let data = page_data(&page(script, "--set reach=3m --seed 7", 1));
    assert_eq!(data["events"][0]["objects"], json!([data["objects"][1]["id"], data["objects"][2]["id"]]));
    let statement = "expect\n    ego.position.x > reach, // Why not?\n    \"far from the red kite\";";
    assert_eq!(data["sources"][0]["text"], statement);
    assert_eq!(json!([data["given"], data["seed"]]), json!([[["reach", "3 m"]], "7"]));
}

#[test]
fn thinning_keeps_the_objects_of_each_failure_even_if_they_are_destroyed_at_once() {
    let script = r#"
        scenario(step = 1 s, duration = 1000 s);
        type Ballast { var text = ""; on step { text = "{time} PADDING"; } }
        for i in 0..40 { create Ballast(); }
        let cart = create SimpleEntity(name = "cart", velocity = (1 m/s, 0 m/s));
        for moment in [101 s, 333 s] { at moment { expect cart.position.x < 0 m; } }
        at 777 s { expect cart.position.x < 0 m; destroy cart; }
    "#;
    let data = page_data(&page(&script.replace("PADDING", &"x".repeat(280)), "", 1));
    assert!(data["fieldInterval"].as_u64().unwrap() > 1);
    let changes = data["objects"][40]["fields"].as_array().unwrap();
    let odd: Vec<_> = changes.iter().filter(|change| change[0].as_u64().unwrap() % 2 == 1).collect();
    assert_eq!(odd.iter().map(|change| &change[0]).collect::<Vec<_>>(), [101, 333, 777]);
    assert!(odd[1][1]["position"].as_str().unwrap().starts_with("(333"), "{}", odd[1]);
}

#[test]
fn a_thinned_record_stays_level_while_the_clock_jumps_and_marks_its_end() {
    let script = r#"
        scenario(step = 1 s, duration = 90000 s);
        let level = 0;
        race {
            { record queue = level; wait 1000 h; }
            { for i in 0..5002 { wait 1 s; level = i % 2 * 9; } wait 1 s; level = 5; wait 50000 s; }
        }
    "#;
    let record = &page_data(&page(script, "", 0))["records"][0];
    let points = record["points"].as_array().unwrap();
    assert_eq!(points[points.len() - 3..], [json!([5003.0, 5.0]), json!([55002.0, 5.0]), json!([55003.0, null])]);
    assert_eq!(json!([record["thinned"], record["least"], record["greatest"]]), json!([true, [0.0, 0.0], [2.0, 9.0]]));
}

#[test]
fn view_shows_the_run_so_far_and_no_rewound_future() {
    let folder = Folder::default();
    let inputs = [
        r#"let cart = create SimpleEntity(name = "cart");"#,
        ":run 2 s",
        r#"let late = create SimpleEntity(name = "late"); print("future");"#,
        ":run 1 s",
        ":view before.html",
        ":rewind to 1 s",
        r#"print("again");"#,
        ":view after.html",
        "time",
    ];
    folder.repl(&inputs).exits(0).prints("future\nagain\n1 s\n");
    let seen = ["before.html", "after.html"].map(|name| {
        let data = page_data(&folder.read(name));
        json!([data["end"], each(&data["objects"], "name"), each(&data["events"], "text")])
    });
    assert_eq!(seen, [json!([3.0, ["cart", "late"], ["future"]]), json!([1.0, ["cart"], ["again"]])]);
}

#[test]
#[ignore = "takes long without the release build"]
fn ten_minutes_of_200_vehicles_are_under_20_megabytes() {
    let script = r#"
        scenario(step = 10 ms, duration = 10 min);
        create Road(name = "ring", length = 4 km, lanes = 2, loop = true, curvature = 2 * pi / 4 km);
        for i in 0..200 {
            let location = {road = "ring", lane = -1 - i % 2, s = i * 20 m};
            create Vehicle(location = location, speed = 20 m/s, target_speed = uniform(20 m/s, 35 m/s));
        }
        record pace = find(Vehicle, "Vehicle 1").speed;
        at 333.33 s { print("kept"); }
    "#;
    let page = page(script, "", 0);
    assert!(page.len() < 20_000_000, "{} bytes", page.len());
    let data = page_data(&page);
    assert!(data["end"] == 600.0 && data["objects"].as_array().unwrap().len() == 201);
    assert!(data["interval"].as_u64().unwrap() <= 64, "motion is kept only every {} steps", data["interval"]);
    assert_eq!(each(&data["events"], "text"), json!(["kept"]));
}
