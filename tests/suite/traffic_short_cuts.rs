//! The short cuts that traffic takes for speed change no result.

use proptest::prelude::*;

use crate::harness::{engine, seeded, try_output};

/// Vehicles of all kinds on a long road, of which some stand, change lane, crash and go. It prints where they end up.
fn motorway(seed: u32, lanes: u32, more: &str) -> String {
    let script = format!(
        r#"scenario(step = 200 ms, duration = 40 s, seed = {seed});
        create Road(name = "1", length = 1800 m, lanes = {lanes}, oncoming = 1, heading = 0.7 rad);
        let cars: [Vehicle] = [];
        for i in 0..40 {{
            cars.push(create Vehicle(
                location = {{road = "1", lane = if i % 5 == 0 {{ 1 }} else {{ -1 - i % {lanes} }}, s = 60 m + i * 35 m}},
                speed = if i == 22 {{ 0 m/s }} else {{ uniform(5 m/s, 20 m/s) }},
                target_speed = uniform(8 m/s, 35 m/s),
                driver = if i == 22 {{ "none" }} else if i % 3 == 0 {{ "lane" }} else {{ "auto" }},
                reaction_time = if i == 7 {{ 1 s }} else {{ 0 s }},
                keeps_side = i == 8,
            ));
        }}
        at 5 s {{ cars[3].target_speed = 2 m/s; cars[4].commanded_acceleration = 3 m/s^2; }}
        at 9 s {{ cars[11].change_speed(3 m/s, rate = 2 m/s^2); }}
        at 12 s {{ destroy cars[2]; }}
        at 40 s {{ for car in all(Vehicle) {{ print(car, car.leader, car.crashed, "{{car.odometer / 1 m:.13}}"); }} }}
        {more}"#
    );
    try_output(&engine(), &script).unwrap()
}

proptest! {
    #![proptest_config(seeded(6))]

    /// Any write to a vehicle has the order of all lanes built anew.
    #[test]
    fn the_order_that_is_kept_is_the_one_that_would_be_built(seed: u32, lanes in 1..4_u32) {
        let write = r#"every dt { cars[22].label = "parked"; }"#;
        prop_assert_eq!(motorway(seed, lanes, ""), motorway(seed, lanes, write));
    }

    /// With a sign on its lane, even one that it has passed, a driver looks at the whole road.
    #[test]
    fn an_open_road_is_driven_as_any_other(seed: u32, lanes in 1..4_u32) {
        let sign = r#"create TrafficSign(location = {road = "1", lane = -1, s = 1 m});"#;
        prop_assert_eq!(motorway(seed, lanes, ""), motorway(seed, lanes, sign));
    }
}

#[test]
fn collisions_are_found_whichever_way_the_road_runs() {
    for road in ["heading = 0 deg", "heading = 90 deg", "heading = 147.3 deg", "curvature = 1 / 1000 m"] {
        let script = format!(
            r#"scenario(step = 100 ms, duration = 3 s);
            create Road(name = "1", length = 6100 m, lanes = 2, {road});
            for i in 0..600 {{
                let location = {{road = "1", lane = -1 - i % 2, s = 10 m + i * 10 m}};
                let speed = if i % 100 == 7 {{ 8 m/s }} else {{ 0 m/s }};
                create Vehicle(location = location, speed = speed, driver = "none");
            }}
            at 3 s {{ let cars = all(Vehicle); print([i for i in 0..600 if cars[i].crashed]); }}"#
        );
        let crashed = try_output(&engine(), &script).unwrap();
        assert_eq!(crashed, "[7, 9, 107, 109, 207, 209, 307, 309, 407, 409, 507, 509]\n", "{road}");
    }
}
