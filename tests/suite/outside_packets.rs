//! Other people's DIS packets, which are not in the repository.
//!
//! `SDL_TEST_DATA` names a folder whose `dis/v6` and `dis/v7` hold a packet to a file.
//! To run these: `cargo test --test suite -- --ignored outside_packets`.

use std::fs;

use sdl::{Status, Vec3};

use crate::dis::{angle_between, start};
use crate::harness::outside_data;

#[test]
#[ignore = "needs SDL_TEST_DATA"]
fn no_packet_ends_a_run_and_each_state_gives_an_entity() {
    let files = ["v6", "v7"].into_iter().flat_map(|version| fs::read_dir(outside_data("dis").join(version)).unwrap());
    let paths: Vec<_> = files.map(|file| file.unwrap().path()).collect();
    assert_eq!(paths.len(), 35);
    for path in paths {
        let packet = fs::read(&path).unwrap();
        let mut run = start(&format!("scenario(step = 1 s, site = 999, exercise = {});", packet[1].max(1)));
        run.receive_dis(&packet).unwrap();
        let name = path.file_name().unwrap().to_str().unwrap();
        let is_state = name.starts_with("EntityState") || name.starts_with("AggregateState");
        assert_eq!(run.objects().len(), usize::from(is_state), "{name}: {:?}", run.summary().events);
        let expected_event = match name.split_once("Pdu") {
            Some(("Fire", _)) => "fire",
            Some(("Detonation", _)) => "detonation",
            _ => "skipped packets",
        };
        assert!(is_state || run.summary().events[0].kind == expected_event, "{name}");
        assert_eq!(run.advance_to(150.0).unwrap(), Status::Running, "{name}");
        assert!(run.take_diagnostics().is_empty() && run.objects().is_empty(), "{name}");
    }
}

#[test]
#[ignore = "needs SDL_TEST_DATA"]
fn two_known_entities_land_where_they_are() {
    for (file, exercise, [latitude, longitude, height], compass_heading) in [
        ("EntityStatePdu-26.raw", 7, [42.882481, 20.870044, 499.38], 90.0),
        ("EntityStatePdu-vrf-articulated-parameters.raw", 1, [56.022952, 8.945117, 42.89], -90.0_f64),
    ] {
        let origin = format!("{{latitude = {latitude} deg, longitude = {longitude} deg}}");
        let mut run = start(&format!("scenario(exercise = {exercise}, origin = {origin});"));
        run.receive_dis(&fs::read(outside_data("dis").join("v6").join(file)).unwrap()).unwrap();
        let entity = run.objects()[0];
        let miss = (run.get::<Vec3>(entity, "position").unwrap() - Vec3::new(0.0, 0.0, height)).norm();
        let turn = angle_between(run.get(entity, "heading").unwrap(), (90.0 - compass_heading).to_radians());
        println!("{file}: off by {miss:.3} m and {turn:.4} deg");
        assert!(miss <= 0.1 && turn <= 0.1);
        assert!(exercise != 1 || run.find("Leo2A4 1") == Some(entity));
    }
}

#[test]
#[ignore = "needs SDL_TEST_DATA"]
fn known_shots_are_heard_as_they_were_sent() {
    let fire = r#"["{f.munition} x{f.rounds} {norm(f.velocity):.2}" for f in fires()]"#;
    let detonation = r#"["{d.munition} x{d.rounds} {d.result}" for d in detonations()]"#;
    for (file, query, expected) in [
        ("FirePdu_MunitionDescriptor.raw", fire, "1 (2 2 57 1 2 2 2) x55 8.77 m/s"),
        ("FirePdu_ExpendableDescriptor.raw", fire, "1 (8 2 57 5 6 8 8) x1 8.77 m/s"),
        ("DetonationPdu_Descriptors_VariableParameters.raw", detonation, "1 (2 2 57 9 10 11 12) x1 hit"),
    ] {
        let mut run = start("scenario(site = 999);");
        run.receive_dis(&fs::read(outside_data("dis").join("v7").join(file)).unwrap()).unwrap();
        run.advance_steps(1).unwrap();
        assert_eq!(run.eval::<Vec<String>>(query).unwrap(), [expected], "{file}");
    }
}
