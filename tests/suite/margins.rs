//! The margins of `expect`s.

use sdl::{Engine, Run, Settings, Verdict};
use sdl_host::internal::TestSettings;

const INFINITY: f64 = f64::INFINITY;

/// `x` rises from 0 m to 10 m in 10 s.
const CART: &str = "scenario(step = 100 ms, duration = 10 s);
    let cart = create SimpleEntity(velocity = (1 m/s, 0));
    fn x() -> m { return cart.position.x; }";

fn run(script: &str, settings: Settings) -> Run {
    let program = Engine::new().compile("margin.sdl", script).unwrap();
    let mut run = program.prepare(settings.digest(true)).unwrap();
    run.finish().unwrap();
    run
}

/// Also holds that measuring changes nothing, that batches agree, and that the sign is that of the verdict.
fn margin(script: &str) -> Option<f64> {
    let of = |run: &Run| run.summary().margin().map(|margin| margin.value);
    let [plain, measured, scalar] =
        [Settings::default(), Settings::default().margin(true), Settings::default().margin(true).scalar()]
            .map(|settings| run(script, settings));
    assert_eq!(of(&plain), None);
    assert_eq!((plain.digest(), plain.verdict()), (measured.digest(), measured.verdict()), "{script}");
    assert_eq!(of(&measured), of(&scalar), "{script}");
    assert_eq!(of(&measured).is_some_and(|margin| margin < 0.0), measured.verdict() == Verdict::Fail, "{script}");
    of(&measured)
}

#[track_caller]
fn assert_margins(prelude: &str, cases: &[(&str, f64)]) {
    for &(statements, expected) in cases {
        let found = margin(&format!("{prelude}\n{statements}")).unwrap();
        assert!(found == expected || (found - expected).abs() < 1e-6, "{statements}: {found}, not {expected}");
    }
}

#[test]
fn a_comparison_has_its_difference_in_si() {
    assert_margins(
        "let n = 3; let xs: [Int] = [];",
        &[
            ("expect 36 km/h < 54 km/h;", 5.0),
            ("expect n >= 5;", -2.0),
            ("expect n < 3.5;", 0.5),
            ("expect n <= 3;", 0.0),
            ("expect n < 3;", 0.0),
            ("expect not (n < 3);", 0.0),
            ("expect n == 7;", -4.0),
            ("expect n == 3;", INFINITY),
            ("expect n == 3.0;", 0.0),
            ("expect n != 7;", 4.0),
            ("expect time < 2 min;", 120.0),
            ("expect n < 4 and n > 0;", 1.0),
            ("expect n < 4 or n > 0;", 3.0),
            ("expect n > 4 and n > 9;", -6.0),
            ("expect not (n > 4 or n > 9);", 1.0),
            ("expect n < 9; expect n < 5; expect true;", 2.0),
            ("for i in 0..3 { expect i < 4; }", 2.0),
            ("expect not any([i > 7 for i in 0..9 if i < n]);", 5.0),
            ("expect any([n > 1, n > 2]);", 2.0),
            ("expect inf <= inf and n < 5;", 2.0),
            ("expect 0.0 / 0.0 < 1;", -INFINITY),
            ("expect \"a\" < \"b\";", INFINITY),
            ("let flag = n < 2; expect flag;", -INFINITY),
            ("expect len(xs) == 0 or xs[0] > 1;", INFINITY),
            ("fn endless() -> Int { while true {} return 0; } expect n == 3 or endless() > 0;", INFINITY),
        ],
    );
    assert_eq!(margin("print(1);"), None);
}

#[test]
fn a_monitor_is_measured_for_as_long_as_it_could_have_lasted() {
    assert_margins(
        CART,
        &[
            ("expect always x() < 12 m;", 2.0),
            ("expect always x() < 4 m;", -6.0),
            ("expect eventually x() > 4 m;", 6.0),
            ("expect eventually x() > 4 m within 5 s;", 1.0),
            ("expect eventually x() > 7 m within 5 s;", -2.0),
            ("expect eventually x() > 17 m;", -7.0),
            ("let watch = expect always x() < 4 m; wait 6 s; cancel watch;", -2.0),
            ("race { { expect always x() < 4 m; wait 9 s; } wait 3 s; }", 1.0),
            ("let watch = expect eventually x() > 7 m; wait 1 s; cancel watch; expect 1 < 10;", 9.0),
            ("expect eventually x() > 1 m; wait 3 s; destroy cart;", 2.0),
            ("expect always x() < 5 m; at 4 s { cart.position = (0 m, 0); cart.velocity = (0 m/s, 0); }", 1.0),
            ("for i in 0..300 { expect always x() < 11 m + i * 1 m; }", 1.0),
            ("for i in 0..300 { let name = \"n{i}\"; expect always len(name) < 9; }", 5.0),
        ],
    );
}

#[test]
fn a_collision_is_measured_by_the_clearance() {
    let road = "scenario(step = 100 ms, duration = 2 s);
        create Road(name = \"road\", length = 1 km, lanes = 1);
        let car = create Vehicle(location = {road = \"road\", lane = -1, s = 10 m}, speed = 10 m/s, driver = \"none\");
        fn park(gap: m) -> Vehicle {
            return create Vehicle(location = ahead_of(car, car.size.x + gap), speed = 0, driver = \"none\");
        }";
    assert_margins(
        road,
        &[
            ("park(23 m); park(90 m); expect always not car.crashed;", 3.0),
            ("let other = park(23 m); expect always not collides(car, other);", 3.0),
            ("park(23 m); park(90 m); expect always not any([each.crashed for each in all(Vehicle)]);", 3.0),
            ("park(19.5 m); expect always not car.crashed;", -0.5),
            ("let other = park(19.5 m); expect always not collides(car, other);", -0.5),
            ("park(23 m); expect eventually car.crashed;", -3.0),
            ("expect always not car.crashed;", INFINITY),
        ],
    );
}
