//! Forces across threads, and in an order of battle.

use sdl::{Engine, Settings};
use sdl_tests::folder::Folder;

use crate::dis::MANOEUVRE;
use crate::harness::history;

#[test]
fn two_threads_give_the_history_of_one() {
    let script = format!(
        r#"scenario(step = 500 ms, duration = 6 s);
        type Scout : Tank {{ on step {{ label = str(len(find_label("0"))); if speed > 5 m/s {{ damage = "destroyed"; }} }} }}
        for side in 0..350 {{ {MANOEUVRE} create Scout(superior = unit); send (create Scout()).follow(unit); }}"#
    );
    let program = Engine::new().compile("a.sdl", &script).unwrap();
    let [one, two] = [1, 2].map(|threads| history(&program, Settings::default().threads(threads)));
    assert_eq!((&one, one.summary.errors), (&two, 0));
}

#[test]
fn an_order_of_battle_keeps_identities_and_the_hierarchy() {
    let database =
        "[[entry]]\nname = 'Abrams'\nshort_name = 'M1'\npattern = '1 1 225 1 1 -1 -1'\nparameters.priority = 3";
    let script = r#"use "army.toml";
        scenario(step = 100 ms, duration = 5 s, protocol = "dis", site = 3, origin = {latitude = 48 deg, longitude = 11 deg});
        let early = create Abrams(label = "lead", priority = 9);
        let company = create Company(force = "opposing", name = "Bravo");
        let platoon = create Platoon(superior = company, formation = "line");
        for i in 0..3 { create Tank(superior = platoon, marking = "B{i}", position = (i * 0.1 m, 7 m)); }
        create Entity(superior = platoon, object_type = "1 1 225 1 1 3 0", damage = "destroyed");
        destroy platoon.subordinates[0];
        early.superior = platoon;
        send company.move_to((100 m, 50 m));
        create Tank(remote = true);"#;
    let roll = r#"let roll = ["{e} {e.uuid} {e.label} {e.marking} {e.entry} {e.echelon}" for e in all(Entity) if not e.remote];
        for line in sorted(roll) { print(line); }"#;
    let folder = Folder::with(&[("army.toml", database), ("a.sdl", &format!("{script} {roll}"))]);
    let before = folder.sdl("run a.sdl --save saved.sdl");
    assert!(before.exits(0).stdout.contains("lead Abrams 1 Abrams 5 M1, 1 Plt, 1 Co, 2 Force"), "{}", before.stdout);
    folder.sdl("run saved.sdl --until 0s --save again.sdl").exits(0);
    assert_eq!(folder.read("saved.sdl"), folder.read("again.sdl"));
    assert!(!folder.read("saved.sdl").contains("remote = true"));
    folder.sdl_reading("run -", &format!("use \"saved.sdl\"; {roll}")).exits(0).prints(&before.stdout);
    assert!(folder.sdl("types --from a.sdl Abrams").exits(0).stdout.contains("priority: Int = 3"));
}
