//! An exercise that is saved under way goes on as the unbroken run does.

use sdl_tests::folder::Folder;

const EXERCISE: &str = r#"scenario(step = 250 ms);
    type Courier: Truck {
        param route: Route;
        var has_arrived = false;
        on init { plan self { has_arrived = move_along(route, speed = 9 m/s); }; }
    }
    let route = create Route(name = "Road", points = [(100 m, 0 m), (100 m, 150 m), (300 m, 150 m, 40 m), (300 m, 0 m)]);
    create PhaseLine(a = (50 m, -1 km), b = (50 m, 1 km));
    let courier = create Courier(name = "Mail", route = route);
    let company = create Company(name = "Bravo");
    for x in [0 m, -150 m] {
        let platoon = create Platoon(superior = company, formation = "line");
        for y in [0 m, 40 m] { create Tank(superior = platoon, position = (x, y)); }
    }
    create Tank(superior = create Platoon(superior = company), max_speed = 0 m/s);
    send company.move_along(route);
    let guard = create Tank();
    send guard.patrol(route);
    send (create Helicopter()).move_along(route);
    send (create Truck()).follow(courier);
    send (create Tank()).follow(create SimpleEntity(velocity = (3 m/s, 1 m/s)), speed = 6 m/s);
    let braking = create Tank();
    race { braking.move_to((5 km, 0 m)); wait 18 s; }
    guard.acceleration = 1 m/s^2;"#;

#[test]
fn a_saved_exercise_goes_on_exactly_as_the_unbroken_run() {
    let folder = Folder::with(&[("a.sdl", EXERCISE)]);
    for saved_at in [20, 33, 47] {
        folder.sdl(&format!("run a.sdl --until {saved_at}s --save saved.sdl")).exits(0);
        folder.sdl("run saved.sdl --until 0s --save again.sdl").exits(0);
        assert_eq!(folder.read("again.sdl"), folder.read("saved.sdl"));
        for end in [55, 400] {
            folder.sdl(&format!("run a.sdl --until {end}s --save unbroken.sdl")).exits(0);
            folder.sdl(&format!("run saved.sdl --until {}s --save resumed.sdl", end - saved_at)).exits(0);
            assert_eq!(folder.read("resumed.sdl"), folder.read("unbroken.sdl"), "saved at {saved_at} s");
        }
    }
    assert!(folder.read("resumed.sdl").contains("has_arrived = true"));
}

#[test]
fn a_script_can_wait_for_a_restored_task() {
    let script = r#"scenario(step = 250 ms); let tank = create Tank(name = "T");
        tank.move_to((400 m, 300 m)); print(time - 10 s);"#;
    let folder = Folder::with(&[("a.sdl", script)]);
    let unbroken = folder.sdl("run a.sdl");
    folder.sdl("run a.sdl --until 10s --save saved.sdl").exits(0);
    let resumed = r#"use "saved.sdl"; if find(Tank, "T").resume_task() { print(time); }"#;
    folder.sdl_reading("run -", resumed).exits(0).prints(&unbroken.stdout);
}

#[test]
fn renaming_objects_in_the_file_breaks_no_reference() {
    let rename = |text: String| {
        ["Road", "Mail", "Bravo"].iter().fold(text, |text, name| {
            assert!(text.contains(&format!("name = \"{name}\"")));
            text.replace(&format!("name = \"{name}\""), &format!("name = \"New {name}\""))
        })
    };
    let folder = Folder::with(&[("a.sdl", EXERCISE)]);
    folder.sdl("run a.sdl --until 20s --save saved.sdl").exits(0);
    let renamed = rename(folder.read("saved.sdl"));
    folder.sdl_reading("run - --until 0s --save again.sdl", &renamed).exits(0);
    assert_eq!(folder.read("again.sdl"), renamed);
}
