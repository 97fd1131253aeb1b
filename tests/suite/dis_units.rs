//! What remote entities become: their hierarchy, their types and their names.

use proptest::prelude::*;
use sdl::Run;

use crate::dis::{Packet, events, listener, start};
use crate::harness::seeded;

/// An Aggregate State PDU of a platoon of application 2:3, laid out from IEEE 1278.1.
fn unit(number: u16, marking: &str, units: &[u16], individuals: &[u16]) -> Packet {
    let mut bytes = vec![0; 132];
    for member in units.iter().chain(individuals) {
        bytes.extend([2, 3, *member].map(u16::to_be_bytes).as_flattened());
    }
    bytes.resize(bytes.len().next_multiple_of(4) + 4, 0);
    let length = bytes.len() as u16;
    Packet(bytes)
        .with(0, &[7, 1, 33, 7])
        .with(8, &length.to_be_bytes())
        .with(12, [2, 3, number].map(u16::to_be_bytes).as_flattened())
        .with(18, &[2, 2, 1, 1, 0, 225, 3])
        .with(33, marking.as_bytes())
        .with(88, &6_378_137.0_f64.to_be_bytes())
        .with(124, [units.len() as u16, individuals.len() as u16].map(u16::to_be_bytes).as_flattened())
}

fn superiors(run: &mut Run) -> String {
    assert!(run.take_diagnostics().is_empty());
    run.eval(r#"join(sorted(["{e}<{e.superior}" for e in all(Entity)]), " ")"#).unwrap()
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn any_order_of_arrival_gives_the_same_hierarchy(order in Just(vec![0, 1, 2, 3]).prop_shuffle()) {
        // The company lists its platoon's tanks as well.
        let packets = [unit(1, "C", &[2], &[1, 2]), unit(2, "P", &[], &[2, 1]), Packet::new(1, "A"), Packet::new(2, "B")];
        let mut run = listener();
        for index in order {
            packets[index].send(&mut run);
        }
        prop_assert_eq!(superiors(&mut run), "A<P B<P C<none P<C");
        prop_assert_eq!(run.eval::<String>(r#"str(find(Entity, "P").subordinates)"#).unwrap(), "[B, A]");
    }
}

#[test]
fn members_follow_the_lists_as_they_change() {
    let mut run = listener();
    Packet::new(1, "A").send(&mut run);
    for (packet, expected) in [
        (unit(1, "P", &[], &[1]), "A<P P<none"),
        (unit(2, "Q", &[], &[1]), "A<Q P<none Q<none"),
        (unit(1, "P", &[], &[1]), "A<Q P<none Q<none"),
        (unit(2, "Q", &[], &[]), "A<P P<none Q<none"),
    ] {
        packet.send(&mut run);
        assert_eq!(superiors(&mut run), expected);
    }
    run.advance_to(72.0).unwrap();
    assert_eq!(superiors(&mut run), "A<none");
}

#[test]
fn a_listing_that_would_close_a_cycle_waits_until_it_does_not() {
    let mut run = listener();
    unit(1, "P", &[1, 2], &[]).send(&mut run);
    unit(2, "Q", &[1], &[]).send(&mut run);
    assert_eq!(superiors(&mut run), "P<none Q<P");
    unit(1, "P", &[], &[]).send(&mut run);
    assert_eq!(superiors(&mut run), "P<Q Q<none");
}

#[test]
fn a_remote_unit_cannot_take_a_local_entity() {
    let mut run = start("scenario(site = 2, application = 3); create Tank();");
    unit(1, "P", &[], &[1]).with(12, &[0, 7]).send(&mut run);
    assert_eq!(superiors(&mut run), "P<none Tank 1<none");
}

#[test]
fn a_member_is_listed_by_a_limited_number_of_units() {
    let mut run = listener();
    for number in 1..=17 {
        unit(number, "", &[], &[1]).send(&mut run);
    }
    assert_eq!(events(&run), [("packets over the limit of listed members".into(), 1)]);
}

#[test]
fn an_entity_whose_type_changes_is_made_anew_in_its_place() {
    let mut run = listener();
    unit(1, "P", &[], &[1]).send(&mut run);
    Packet::new(1, "A").send(&mut run);
    let tank = run.find("A");
    Packet::new(1, "A").with(24, &[7]).send(&mut run);
    unit(1, "P", &[], &[1]).with(24, &[5]).send(&mut run);
    assert_ne!(run.find("A"), tank);
    assert_eq!(run.eval::<String>(r#""{all(Truck)} {all(Company)} {all(Truck)[0].id}""#).unwrap(), "[A] [P] 2:3:1");
    assert_eq!(superiors(&mut run), "A<P P<none");
}

#[test]
fn a_name_from_the_network_gives_way_to_a_script() {
    let mut run = start("let own = create Tank();");
    for (number, marking) in [(1, "A"), (2, "B"), (3, "C")] {
        Packet::new(number, marking).send(&mut run);
    }
    run.eval::<()>(r#"create Waypoint(name = "A"); own.name = "B"; create Waypoint(name = "A 2:3:1");"#).unwrap();
    assert_eq!(run.eval::<String>("str(all(Tank))").unwrap(), "[B, A 2:3:1 2:3:1, B 2:3:2, C]");
    // A name that the script itself has given is taken like any other.
    let error = run.eval::<()>(r#"find(Tank, "C").name = "D"; own.name = "D";"#).unwrap_err();
    assert!(error.to_string().contains("is taken"), "{error}");
}
