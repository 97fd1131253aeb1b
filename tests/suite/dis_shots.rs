//! Fire and detonations on a DIS network.

use std::net::UdpSocket;
use std::thread;

use sdl::{Engine, Journal, Run};
use sdl_tests::folder::Folder;

use crate::dis::{Packet, carry, events, listener, recorded, start};

const DETONATIONS: &str = r#"["{d.shooter} {d.target} {d.munition} {d.rounds} {d.result}" for d in detonations()]"#;

/// The Fire and the Detonation of one shot at a place.
fn one_shot() -> [Packet; 2] {
    let mut run = start("scenario(step = 1 s); (create Tank()).fire_at_place((10 m, 0 m));");
    run.advance_steps(1).unwrap();
    let packets = run.take_dis().unwrap();
    [Packet(packets[1].clone()), Packet(packets[2].clone())]
}

fn counts(run: &Run) -> Vec<String> {
    events(run).iter().map(|(kind, count)| format!("{count} {kind}")).collect()
}

#[test]
fn both_sides_hear_every_detonation_of_a_salvo_once() {
    let mut blue = start(r#"scenario(step = 1 s); let own = create Tank(name = "B");"#);
    let mut red = start(r#"scenario(step = 1 s, application = 2); create Tank(name = "R", position = (9 m, 0 m));"#);
    carry(&mut red, &mut blue);
    blue.eval::<()>(r#"for n in 1..4 { own.fire_at(find(Tank, "R"), "2 2 225 2 13 0 0", rounds = n); }"#).unwrap();
    blue.advance_steps(1).unwrap();
    carry(&mut blue, &mut red);
    red.advance_steps(1).unwrap();
    let expected = [1, 2, 3].map(|rounds| format!("B R 1 (2 2 225 2 13 0 0) {rounds} hit"));
    for run in [&mut blue, &mut red] {
        assert_eq!(run.eval::<Vec<String>>(DETONATIONS).unwrap(), expected);
        assert!(run.eval::<bool>("norm(detonations()[0].position - (9 m, 0 m)) < 1 mm").unwrap());
        assert!(run.eval::<bool>("norm(fires()[2].velocity - (1 km/s, 0 m/s)) < 1 mm/s").unwrap());
        run.advance_steps(1).unwrap();
        assert_eq!(run.eval::<i64>("len(fires()) + len(detonations())").unwrap(), 0);
        assert_eq!(counts(run), ["3 fire", "3 detonation"]);
    }
    assert!(red.take_dis().unwrap().iter().all(|packet| packet[2] == 1), "what is heard is not sent on");
}

#[test]
fn a_run_with_no_entity_hears_version_6_from_a_stranger() {
    let mut run = listener();
    let [_, detonation] = one_shot();
    detonation.with(0, &[6]).send(&mut run);
    run.advance_steps(1).unwrap();
    assert_eq!(run.eval::<Vec<String>>(DETONATIONS).unwrap(), ["none none 1 (2 0 0 0 0 0 0) 1 ground"]);
    run.advance_steps(1).unwrap();
    assert!(run.eval::<Vec<String>>(DETONATIONS).unwrap().is_empty());
}

#[test]
fn shots_that_cannot_be_used_are_counted() {
    let mut run = listener();
    let [fire, detonation] = one_shot();
    for packet in [&fire, &detonation] {
        packet.send(&mut run);
        run.advance_steps(1).unwrap();
        packet.send(&mut run);
        packet.clone().with(1, &[2]).send(&mut run);
        packet.clone().with(30, &[0, 9]).send(&mut run);
        packet.clone().with(48, &f64::NAN.to_be_bytes()).send(&mut run);
        Packet(packet.0[..90].into()).with(8, &[0, 90]).send(&mut run);
    }
    detonation.clone().with(101, &[1]).send(&mut run);
    // One shot may detonate in several ways, and after 10 s the same bytes are a new shot.
    detonation.with(100, &[5]).send(&mut run);
    run.advance_to(11.0).unwrap();
    fire.send(&mut run);
    let expected = [
        "2 fire",
        "2 duplicate packets",
        "2 packets of other exercises",
        "2 packets with our own site and application",
        "5 skipped packets",
        "2 detonation",
    ];
    assert_eq!(counts(&run), expected);
}

#[test]
fn an_instant_takes_a_limited_number_of_shots() {
    let mut run = listener();
    let [fire, _] = one_shot();
    for stamp in 0..=100_000_u32 {
        fire.clone().with(4, &stamp.to_be_bytes()).send(&mut run);
    }
    assert_eq!(counts(&run), ["100000 fire", "1 packets over the limit of shots"]);
}

#[test]
fn a_replay_finds_a_target_whose_number_on_the_wire_is_not_its_own() {
    let mut red = start(
        r#"scenario(step = 1 s, application = 2);
        for i in 0..65_540 { destroy create Object(); }
        let own = create Tank();
        every dt { for d in detonations() { d.target.damage = "destroyed"; } }"#,
    );
    let mut blue = start("scenario(step = 1 s); let own = create Tank();");
    carry(&mut red, &mut blue);
    blue.eval::<()>("own.fire_at(all(Tank)[1]);").unwrap();
    blue.advance_steps(1).unwrap();
    carry(&mut blue, &mut red);
    red.advance_steps(1).unwrap();
    let journal = Journal::parse(&red.journal().unwrap().to_string()).unwrap();
    for mut run in [Engine::new().resume(&journal, recorded()).unwrap(), red] {
        assert_eq!(run.eval::<String>("own.damage").unwrap(), "destroyed");
    }
}

/// Each side fires one salvo of `side` shots. Two hits make a wreck, and each side waits to see the other's damage.
const DUEL: &str = r#"param side: Int;
    scenario(step = 50 ms, duration = 40 s, application = side);
    let own = create Tank(name = "Side {side}", position = (side * 500 m, 0 m));
    every dt {
        for d in detonations() {
            if d.target == own { own.damage = if own.damage == "none" { "slight" } else { "destroyed" }; }
        }
    }
    // A write is sent at once, so the side that starts later need not wait for a heartbeat.
    every 200 ms { own.marking = own.marking; }

    wait until count(Tank) == 2;
    let other = all(Tank)[1];
    if side == 2 { wait until own.damage != "none"; }
    for i in 0..side { own.fire_at(other); }
    wait until own.damage != "none" and other.damage != "none";
    print(own.damage, other.damage);
    stop;"#;

#[test]
fn two_processes_fight_and_their_journals_replay() {
    let folder = &Folder::with(&[("a.sdl", DUEL)]);
    let sockets = [(); 2].map(|()| UdpSocket::bind("127.0.0.1:0").unwrap());
    let [first, second] = sockets.map(|socket| socket.local_addr().unwrap());
    thread::scope(|scope| {
        for (side, own, other, ending) in
            [(1, first, second, "destroyed slight"), (2, second, first, "slight destroyed")]
        {
            scope.spawn(move || {
                let network = format!("--dis-listen {own} --dis-send {other}");
                let live = folder.sdl(&format!("run a.sdl --set side={side} {network} --journal {side}.json --digest"));
                assert!(live.exits(0).stdout.starts_with(&format!("{ending}\ndigest ")), "{}", live.stderr);
                folder.sdl(&format!("replay {side}.json --digest")).exits(0).prints(&live.stdout);
            });
        }
    });
}
