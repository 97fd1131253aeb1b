//! Forces on a DIS network: what is sent, what is heard, and how a networked run is repeated.

use std::f64::consts::{FRAC_PI_2, PI, TAU};
use std::net::UdpSocket;
use std::thread;

use proptest::prelude::*;
use proptest::sample::Index;
use sdl::{Data, Engine, Journal, Run, Settings, Status, Vec3};
use sdl_tests::folder::Folder;

use crate::harness::{engine, seeded};

/// Every kind of mover, and a unit.
pub const MANOEUVRE: &str = r#"
    let route = create Route(points = [(0 m, 0 m), (150 m, 20 m, 40 m), (100 m, -120 m)]);
    let unit = create Platoon(marking = "Platoon {side}");
    for i in 0..2 { create Truck(marking = "Truck {side}{i}", superior = unit); }
    send unit.patrol(route);
    send (create Tank(marking = "Tank {side}", heading = 3 rad)).patrol(route);
    send (create Soldier(marking = "Soldier {side}")).move_to((-20 m, 5 m));
    send (create Helicopter(marking = "Heli {side}")).patrol(route);"#;

const SKIPPED: &str = "skipped packets";

pub fn recorded() -> Settings {
    Settings::default().digest(true).journal(true)
}

pub fn start(script: &str) -> Run {
    engine().compile("a.sdl", script).unwrap().start(recorded()).unwrap()
}

/// The angle in degrees between two headings in radians.
pub fn angle_between(a: f64, b: f64) -> f64 {
    ((a - b + PI).rem_euclid(TAU) - PI).abs().to_degrees()
}

fn side(number: u16, step: &str) -> Run {
    let origin = "{latitude = -33.9 deg, longitude = 151.2 deg, height = 40 m}";
    start(&format!(
        "scenario(step = {step}, application = {number}, origin = {origin}); let side = {number}; {MANOEUVRE}"
    ))
}

pub fn listener() -> Run {
    start("scenario(step = 500 ms, site = 9);")
}

/// Delivers the packets that one run has sent to the other, and gives their number.
pub fn carry(from: &mut Run, to: &mut Run) -> usize {
    let packets = from.take_dis().unwrap();
    for packet in &packets {
        to.receive_dis(packet).unwrap();
    }
    packets.len()
}

#[track_caller]
fn field<T: Data>(run: &Run, name: &str, field: &str) -> T {
    run.get(run.find(name).unwrap(), field).unwrap()
}

pub fn events(run: &Run) -> Vec<(String, u64)> {
    run.summary().events.into_iter().map(|tally| (tally.kind, tally.count)).collect()
}

/// An Entity State PDU, laid out from IEEE 1278.1 and not by our encoder.
///
/// At the default origin the earth-centred x is up, y east and z north.
#[derive(Clone)]
pub struct Packet(pub Vec<u8>);

impl Packet {
    /// A tank of application 2:3 at the origin, which faces north.
    pub fn new(number: u16, marking: &str) -> Self {
        Self(vec![0; 144])
            .with(0, &[7, 1, 1, 1])
            .with(8, &[0, 144])
            .with(12, &[0, 2, 0, 3])
            .with(16, &number.to_be_bytes())
            .with(18, &[2, 0, 1, 1, 0, 225, 1, 1, 3, 0])
            .with(48, &6_378_137.0_f64.to_be_bytes())
            .with_floats(72, [0.0, -FRAC_PI_2 as f32, 0.0])
            .with(88, &[2])
            .with(128, &[1])
            .with(129, marking.as_bytes())
    }

    pub fn with(mut self, offset: usize, bytes: &[u8]) -> Self {
        self.0[offset..][..bytes.len()].copy_from_slice(bytes);
        self
    }

    fn with_floats(self, offset: usize, floats: [f32; 3]) -> Self {
        self.with(offset, floats.map(f32::to_be_bytes).as_flattened())
    }

    pub fn with_appearance(self, bits: u32) -> Self {
        self.with(84, &bits.to_be_bytes())
    }

    pub fn send(&self, to: &mut Run) {
        to.receive_dis(&self.0).unwrap();
    }
}

#[test]
fn two_runs_see_each_other_within_the_thresholds_at_every_instant() {
    let mut runs = [side(1, "50 ms"), side(2, "50 ms")];
    let mut packets = 0;
    let mut worst_distance = 0.0_f64;
    let mut worst_angle = 0.0_f64;
    for _ in 0..1200 {
        for _ in 0..2 {
            runs.reverse();
            let [from, to] = &mut runs;
            packets += carry(from, to);
            for own in from.objects() {
                if !matches!(from.get(own, "remote"), Ok(false)) {
                    continue;
                }
                let name: String = from.get(own, "marking").unwrap();
                let distance = (from.get::<Vec3>(own, "position").unwrap() - field(to, &name, "position")).norm();
                let angle = angle_between(from.get(own, "heading").unwrap(), field(to, &name, "heading"));
                worst_distance = worst_distance.max(distance);
                worst_angle = worst_angle.max(angle);
            }
        }
        for run in &mut runs {
            run.advance_steps(1).unwrap();
        }
    }
    // The thresholds are 1 m and 3 degrees. A packet holds 32-bit floats, whose rounding may add a little.
    assert!((0.9..1.0001).contains(&worst_distance), "{worst_distance} m");
    assert!((2.7..3.0001).contains(&worst_angle), "{worst_angle} degrees");
    assert!(packets < 1200 * 12 / 4, "{packets} packets");
}

#[test]
fn what_is_sent_is_what_is_heard() {
    let mut from = start(
        r#"scenario(step = 1 s);
        let unit = create Company(force = "neutral", marking = "A long marking for a company.");
        let tank = create Entity(object_type = "1 1 65535 1 250 251 252", superior = unit, marking = "Bär-1.");"#,
    );
    let mut to = listener();
    carry(&mut from, &mut to);
    let describe = r#"["{e} {e.id} {e.entry} {e.object_type} {e.force} {e.damage} {e.remote}" for e in all(Entity)]"#;
    assert_eq!(
        to.eval::<Vec<String>>(describe).unwrap(),
        [
            "A long marking for a company. 1:1:1 Company 3 (1 1 0 5 0 0 0) neutral none true",
            "B?r-1. 1:1:2 Tank 1 (1 1 65535 1 250 251 252) neutral none true"
        ]
    );
    from.eval::<()>(r#"tank.marking = "B2"; tank.force = "opposing"; tank.damage = "moderate";"#).unwrap();
    assert_eq!(carry(&mut from, &mut to), 1);
    let changed = r#"let e = find_marking("B2")[0]; "{e} {e.echelon} {e.damage}""#;
    assert_eq!(to.eval::<String>(changed).unwrap(), "B?r-1. 1 Tank, 1 Co, 3 Force moderate");
    from.eval::<()>("destroy tank;").unwrap();
    carry(&mut from, &mut to);
    assert_eq!(to.find("B?r-1."), None);
    assert_eq!(events(&to), []);
}

#[test]
fn an_entity_at_rest_is_sent_every_five_seconds() {
    let mut run = start("scenario(step = 100 ms); create Tank(); create Platoon(); create Tank(remote = true);");
    let mut sent = Vec::new();
    for step in 0..=150 {
        sent.extend(run.take_dis().unwrap().iter().map(|packet| (step, packet[2])));
        run.advance_steps(1).unwrap();
    }
    assert_eq!(sent, [0, 50, 100, 150].map(|step| [(step, 1), (step, 33)]).as_flattened());
}

#[test]
fn a_silent_net_interface_neither_sends_nor_reckons() {
    let database = r#"[[entry]]
        name = "Quiet"
        pattern = "1 (1 1 225 -1 -1 -1 -1)"
        local.net-interface = "silent-net-interface"
        remote.net-interface = "silent-net-interface""#;
    let folder = Folder::with(&[("a.toml", database), ("a.sdl", r#"use "a.toml"; create Quiet(); create Tank();"#)]);
    let mut engine = Engine::new();
    engine.allow_files(true);
    let mut run = engine.compile_file(folder.path().join("a.sdl")).unwrap().start(recorded()).unwrap();
    assert_eq!(run.take_dis().unwrap().len(), 1);
    Packet::new(1, "A").with_floats(36, [0.0, 5.0, 0.0]).send(&mut run);
    run.advance_to(1.0).unwrap();
    assert_eq!(field::<Vec3>(&run, "A", "position"), Vec3::ZERO);
}

#[test]
fn a_bundle_may_hold_both_versions_other_pdus_and_padding() {
    let collision = Packet::new(9, "").with(2, &[4]).0;
    let mut with_a_part = Packet::new(2, "B").with(8, &[0, 160]).with(19, &[1]).0;
    with_a_part.extend([7; 16]);
    let bundle = [&Packet::new(1, "A").with(0, &[6]).0[..], &collision, &with_a_part, &[0; 4], &Packet::new(3, "C").0];
    let mut run = listener();
    run.receive_dis(&[&bundle.concat(), &Packet::new(4, "D").0[..100]].concat()).unwrap();
    assert_eq!(run.eval::<String>("str(all(Tank))").unwrap(), "[A, B, C]");
    assert_eq!(events(&run), [(SKIPPED.into(), 2)]);
}

#[test]
fn units_with_any_number_of_members_can_be_bundled() {
    let script = "for size in 0..4 { let unit = create Platoon(); for i in 0..size { create Tank(superior = unit); } }";
    let packets = start(script).take_dis().unwrap();
    let mut run = listener();
    assert!(packets.iter().all(|packet| packet.len() % 4 == 0 && packet.len() == usize::from(packet[9])));
    run.receive_dis(&packets.concat()).unwrap();
    assert_eq!((run.objects().len(), events(&run)), (10, vec![]));
}

#[test]
fn each_dead_reckoning_algorithm_has_its_path() {
    // It heads north at 10 m/s, gains 2 m/s^2 and turns left by a quarter in 2 s.
    let rate = PI / 4.0;
    let north = FRAC_PI_2;
    let west = PI;
    let radius = 10.0 / rate;
    let gain = 2.0 / (rate * rate);
    let expected = [
        (1, [0.0, 0.0], north),
        (2, [0.0, 20.0], north),
        (3, [0.0, 20.0], west),
        (4, [0.0, 24.0], west),
        (5, [0.0, 24.0], north),
        (6, [-radius, radius], north),
        (7, [-radius, radius], west),
        (8, [-radius - gain, radius + gain * (FRAC_PI_2 - 1.0)], west),
        (9, [-radius - gain, radius + gain * (FRAC_PI_2 - 1.0)], north),
    ];
    for (algorithm, [x, y], heading) in expected {
        let ahead = |size| if algorithm < 6 { [0.0, 0.0, size] } else { [size, 0.0, 0.0] };
        let packet = Packet::new(1, "A").with(88, &[algorithm]).with_floats(36, ahead(10.0));
        let mut run = listener();
        run.advance_to(3.0).unwrap();
        packet.with_floats(104, ahead(2.0)).with_floats(116, [0.0, 0.0, -rate as f32]).send(&mut run);
        run.advance_to(5.0).unwrap();
        let position: Vec3 = field(&run, "A", "position");
        assert!((position - Vec3::new(x, y, 0.0)).norm() < 1e-3, "{algorithm}: {position:?}");
        assert!(angle_between(field(&run, "A", "heading"), heading) < 1e-3, "{algorithm}");
    }
}

#[test]
fn every_kind_of_entity_can_be_damaged_frozen_and_deactivated() {
    const FROZEN: u32 = 1 << 21;
    const DESTROYED: u32 = 3 << 3;
    const DEACTIVATED: u32 = 1 << 23;
    for (kind, domain) in (0..=10).flat_map(|kind| (0..=5).map(move |domain| (kind, domain))) {
        let packet = Packet::new(1, "A").with(20, &[kind, domain]).with_floats(36, [1.0; 3]);
        let mut run = listener();
        packet.clone().with_appearance(FROZEN | DESTROYED).send(&mut run);
        run.advance_steps(1).unwrap();
        let state: (String, Vec3) = (field(&run, "A", "damage"), field(&run, "A", "position"));
        assert_eq!(state, ("destroyed".into(), Vec3::ZERO), "kind {kind}, domain {domain}");
        for _ in 0..2 {
            packet.clone().with_appearance(DEACTIVATED).send(&mut run);
            assert_eq!(run.objects(), [], "kind {kind}, domain {domain}");
        }
    }
}

#[test]
fn what_is_not_for_us_is_counted() {
    let mut run = start("create Tank();");
    let packet = Packet::new(1, "A");
    let echo = run.take_dis().unwrap().concat();
    run.receive_dis(&echo).unwrap();
    packet.clone().with(1, &[2]).send(&mut run);
    let unusable = [
        Packet(Vec::new()),
        Packet(packet.0[..143].into()),
        packet.clone().with(0, &[5]),
        packet.clone().with(19, &[1]),
        packet.clone().with(48, &f64::NAN.to_be_bytes()),
        packet.with_floats(36, [f32::INFINITY; 3]),
    ];
    for packet in unusable {
        packet.send(&mut run);
    }
    let counts = [("packets with our own site and application", 1), ("packets of other exercises", 1), (SKIPPED, 6)];
    assert_eq!((run.objects().len(), events(&run)), (1, counts.map(|(kind, count)| (kind.into(), count)).into()));
}

#[test]
fn parked_entities_and_units_outlast_their_slower_heartbeats() {
    let mut unit = start("scenario(application = 5); create Platoon(marking = \"U\");");
    let mut run = listener();
    Packet::new(1, "A").send(&mut run);
    carry(&mut unit, &mut run);
    for (time, count) in [(71.5, 2), (72.0, 1), (143.5, 1), (144.0, 0)] {
        run.advance_to(time).unwrap();
        assert_eq!(run.objects().len(), count, "at {time} s");
    }

    let mut impatient = start("scenario(site = 9, stationary_timeout = 2 s);");
    Packet::new(1, "A").send(&mut impatient);
    impatient.advance_to(2.0).unwrap();
    assert!(impatient.objects().is_empty());
}

#[test]
fn twelve_seconds_of_silence_remove_a_moving_entity_until_it_is_heard_again() {
    let mut run = listener();
    let packet = Packet::new(1, "A").with_floats(36, [0.0, 0.0, 1.0]);
    packet.send(&mut run);
    run.advance_to(10.0).unwrap();
    packet.send(&mut run);
    for (time, count) in [(21.5, 1), (22.0, 0)] {
        run.advance_to(time).unwrap();
        assert_eq!(run.objects().len(), count, "at {time} s");
    }
    assert!(run.eval::<bool>(r#"find_id("2:3:1") == none"#).unwrap());
    packet.send(&mut run);
    assert_eq!(run.eval::<String>(r#"find_id("2:3:1").name"#).unwrap(), "A");
}

#[test]
fn a_name_that_is_taken_gets_the_id_added() {
    let mut run = start(r#"create Waypoint(name = "A");"#);
    for (number, marking) in [(1, "A"), (2, "B"), (3, "B"), (4, ""), (5, "Tank 1")] {
        Packet::new(number, marking).send(&mut run);
    }
    let names = run.eval::<String>(r#"create Tank(); "{all(Tank)} {find_marking("B")}""#).unwrap();
    assert_eq!(names, "[A 2:3:1, B, B 2:3:3, 2:3:4, Tank 1, Tank 2] [B, B 2:3:3]");
}

#[test]
fn a_remote_entity_crosses_a_phase_line_between_two_reports() {
    let mut run = start("let line = create PhaseLine(a = (5 m, -1 m), b = (5 m, 1 m));");
    for east in [0.0_f64, 10.0] {
        Packet::new(1, "A").with(56, &east.to_be_bytes()).send(&mut run);
        run.advance_steps(1).unwrap();
        assert_eq!(run.eval::<bool>("line.crossed(all(Tank)[0])").unwrap(), east > 5.0);
    }
}

#[test]
fn a_packet_past_the_limit_of_objects_only_warns() {
    let mut engine = Engine::new();
    engine.limits_mut().objects = 1;
    let mut run = engine.compile("a.sdl", "").unwrap().start(recorded()).unwrap();
    Packet::new(1, "A").send(&mut run);
    Packet::new(2, "B").send(&mut run);
    assert!(run.take_diagnostics()[0].message().contains("limit of 1 live objects"));
    let own = r#"destroy all(Tank)[0]; (create Tank(remote = true, marking = "C")).id"#;
    assert!(run.eval::<String>(own).unwrap().starts_with("1:1:"));
}

#[test]
fn a_number_past_16_bits_gets_a_free_one_on_the_wire() {
    let mut from = start(
        r#"create Tank(name = "A");
        for i in 2..65_533 { destroy create Object(); }
        for name in ["B", "C", "D", "E"] { create Tank(name = name); }"#,
    );
    let mut to = listener();
    for _ in 0..2 {
        carry(&mut from, &mut to);
        from.advance_to(5.0).unwrap();
    }
    let ids = to.eval::<Vec<String>>("[tank.id for tank in all(Tank)]").unwrap();
    assert_eq!(ids, ["1:1:1", "1:1:65533", "1:1:2", "1:1:3", "1:1:4"]);
}

#[test]
fn an_hla_scenario_sends_no_dis() {
    assert!(start(r#"scenario(protocol = "hla");"#).take_dis().unwrap_err().to_string().contains("sends no DIS"));
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn no_mutated_packet_ends_a_run(
        mutations in prop::collection::vec((prop::collection::vec(any::<(Index, u8)>(), 0..8), any::<Index>()), 30),
    ) {
        let mut sender = start("let unit = create Platoon(); (create Tank(superior = unit)).fire_at(unit);");
        sender.advance_steps(1).unwrap();
        let mut originals = sender.take_dis().unwrap();
        originals.push(Packet::new(1, "A").with(88, &[8]).with_floats(104, [1.0; 3]).with_floats(116, [1.0; 3]).0);
        let mut run = start(
            "scenario(step = 2 s, site = 9); create PhaseLine(a = (0 m, 0 m), b = (1 m, 1 m));
            every dt { fires(); detonations(); }
            every dt { for entity in all(Entity) { nearby(Entity, entity.position, 1 km); find_echelon(entity.echelon); } }",
        );
        for ((changes, end), original) in mutations.iter().zip(originals.iter().cycle()) {
            let mut packet = original.clone();
            for (place, byte) in changes {
*place.get_mut(&mut packet) = *byte;
}
            packet.truncate(end.index(8 * packet.len()));
            run.receive_dis(&packet).unwrap();
            prop_assert_eq!(run.advance_steps(1).unwrap(), Status::Running);
        }
        prop_assert!(run.take_diagnostics().is_empty());
    }
}

#[test]
fn a_fork_and_a_resumed_journal_go_on_as_the_networked_run_does() {
    let mut from = side(1, "200 ms");
    let mut run = side(2, "200 ms");
    for _ in 0..40 {
        carry(&mut from, &mut run);
        run.take_dis().unwrap();
        from.advance_steps(1).unwrap();
        run.advance_steps(1).unwrap();
    }
    let journal = Journal::parse(&run.journal().unwrap().to_string()).unwrap();
    let runs = [Engine::new().resume(&journal, recorded()).unwrap(), run.fork(), run, side(2, "200 ms")];
    let [resumed, fork, original, alone] = runs.map(|mut run| {
        run.advance_to(30.0).unwrap();
        run.digest()
    });
    assert_eq!([resumed, fork], [original; 2]);
    assert_ne!(original, alone);
}

/// Each side drives a circle, checks that the other stays on its own circle, and stops when both have 50 samples.
const CIRCLING: &str = r#"param side: Int;
    scenario(step = 50 ms, duration = 40 s, application = side, origin = {latitude = 48 deg, longitude = 11 deg});
    let rate = 11 deg/s;
    // With its goal behind it, a tank goes at a fifth of its top speed.
    let own = create Tank(position = (side * 1 km, 0 m), max_speed = 25 m/s, acceleration = 1 km/s^2, turn_rate = rate);
    every 1 s { send own.move_to(own.position + (cos(own.heading + 3 rad), sin(own.heading + 3 rad)) * 100 km); }
    let radius = 5 m/s * 1 rad / rate;
    let centre = ((3 - side) * 1 km - 5 m/s * dt / 2, radius);

    wait until count(Tank) == 2;
    let other = all(Tank)[1];
    let heading = other.heading;
    let reported = -1 s;
    let samples = 0;
    while samples < 50 or other.marking != "done" {
        wait dt;
        if other.heading != heading { heading = other.heading; reported = time; }
        // Only fresh reports are sampled, because a busy machine may deliver the next one late.
        if time - reported < 2 deg / rate {
            let spoke = other.position - centre;
            expect abs(norm(spoke) - radius) < 1 m;
            expect cos(atan2(spoke.y, spoke.x) + 90 deg - heading) > cos(3 deg);
            samples += 1;
        }
        if samples == 50 { own.marking = "done"; }
    }
    print("seen");
    stop;"#;

#[test]
fn two_processes_see_each_other_turn_and_their_journals_replay() {
    let folder = &Folder::with(&[("a.sdl", CIRCLING)]);
    let sockets = [(); 2].map(|()| UdpSocket::bind("127.0.0.1:0").unwrap());
    let [first, second] = sockets.map(|socket| socket.local_addr().unwrap());
    thread::scope(|scope| {
        for (side, own, other) in [(1, first, second), (2, second, first)] {
            scope.spawn(move || {
                let network = format!("--dis-listen {own} --dis-send {other}");
                let live = folder.sdl(&format!("run a.sdl --set side={side} {network} --journal {side}.json --digest"));
                assert!(live.exits(0).stdout.starts_with("seen\ndigest "), "{}", live.stderr);
                folder.sdl(&format!("replay {side}.json --digest")).exits(0).prints(&live.stdout);
            });
        }
    });
}

#[test]
fn an_address_that_cannot_be_used_is_refused() {
    let folder = Folder::with(&[("a.sdl", "")]);
    let taken = UdpSocket::bind("127.0.0.1:0").unwrap();
    folder.sdl("run a.sdl --dis-send 127.0.0.1").exits(2).tells("HOST:PORT");
    folder.sdl(&format!("run a.sdl --dis-listen {}", taken.local_addr().unwrap())).exits(2).tells("cannot listen at");
}
