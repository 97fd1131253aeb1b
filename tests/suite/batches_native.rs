//! Native fields and functions give in batches exactly what they give on the scalar machine.

use proptest::prelude::*;
use proptest::sample::select;
use sdl::{Behavior, Engine, Field, Function, Type};

use crate::batches::{Agreed, run_in_every_way};
use crate::harness::{engine, seeded};

/// What a batch can do for all of its lanes.
const IN_BATCHES: &[&str] = &[
    "x += speed / 1 m/s;",
    "x += min(gap(self, leader), 99 m) / 1 m + lane;",
    "if exists(leader) { x += (leader.speed + leader.velocity.x - velocity.x) / 1 m/s; }",
    "commanded_acceleration = (rank % 5 - 2) * 1 m/s^2;",
    "commanded_acceleration = if x > rank { 1 m/s^2 } else { inf };",
    "commanded_acceleration = min(commanded_acceleration, 0.5 m/s^2); x += commanded_acceleration / 1 m/s^2;",
    "speed = speed * 0.9 + 1 m/s; x += speed / 1 m/s;",
    "if rank % 3 == 0 { target_speed += 1 m/s; } else { keeps_side = not keeps_side; }",
    "position += (0.1 m, 0 m); x += clearance(self, chief) / 1 m;",
    "size.x += 0.01 m; if collides(self, chief) { x += 1; }",
    "if visible(self, chief, range = rank * 30 m) { x += 1; }",
    r#"if driver == "auto" and road == "1" and not crashed { x += 1; }"#,
];

/// What makes some lanes leave their batch, often after they have written a native field.
const ODDITIES: &[&str] = &[
    "",
    "if rank % 7 == 3 { print(self, x, speed, commanded_acceleration); }",
    "if rank == 5 { time_gap = (4 - rank) * 1 s; }",
    "x += leader.speed / 1 m/s;",
    "if visible(self, chief, range = (rank - 2) * 1 m) { x += 1; }",
    r#"if rank == 9 { driver = "lane"; }"#,
    "if rank == 20 and time > 0 s { destroy self; }",
];

fn fleet(step: &str, monitors: &str) -> String {
    format!(
        r#"scenario(step = 500 ms, duration = 3 s, on_error = "continue");
        type Car : Vehicle {{ param rank: Int; var x = 0.0; on step {{ {step} }} }}
        create Road(name = "1", length = 5 km, lanes = 2);
        for rank in 0..40 {{
            let location = {{road = "1", lane = -1 - rank % 2, s = 10 m + rank * 17 m}};
            create Car(rank = rank, location = location, speed = (rank % 4 + 5) * 1 m/s);
        }}
        let chief = all(Car)[12];
        for car in all(Car) {{ {monitors} }}"#
    )
}

#[test]
fn each_statement_runs_in_batches() {
    for statement in IN_BATCHES {
        let Agreed { history, batched } = run_in_every_way(&engine(), &fleet(statement, ""), 1);
        assert_eq!((history.reports, batched.steps), (Vec::new(), 40 * 6), "{statement}");
    }
}

proptest! {
    #![proptest_config(seeded(30))]

    #[test]
    fn mixed_statements_run_the_same_in_every_way(
        usual in prop::array::uniform3(select(IN_BATCHES)),
        oddity in select(ODDITIES),
        seed: u64,
    ) {
        let [first, second, third] = usual;
        run_in_every_way(&engine(), &fleet(&[first, second, oddity, third].join(" "), ""), seed);
    }
}

#[test]
fn conditions_ask_native_code_in_batches() {
    let monitors = "whenever gap(car, car.leader) < 28 m and car.speed > 6 m/s { print(time, car); }
        expect always not car.crashed;";
    let Agreed { history, batched } = run_in_every_way(&engine(), &fleet("", monitors), 1);
    assert!(!history.output.is_empty() && history.reports.is_empty(), "{history:?}");
    assert!(batched.conditions >= 2 * 40 * 6, "{batched:?}");
}

#[test]
fn calls_of_native_functions_use_up_the_budget_in_every_way() {
    let mut engine = engine();
    engine.limits_mut().budget = 20_000;
    let fleet = fleet("", "when time > 0 s and total(car) < 0 m { }").replace("continue", "stop");
    for (calls, reports) in [(10, 0), (40, 1)] {
        let script = format!(
            "{fleet} fn total(car: Car) -> m {{
                let sum = 0 m;
                for i in 0..{calls} {{ sum += gap(car, car.leader); }}
                return sum;
            }}"
        );
        assert_eq!(run_in_every_way(&engine, &script, 1).history.reports.len(), reports, "{calls} calls");
    }
}

#[derive(Clone, sdl::Object)]
struct Vat {
    #[param(default = 3)]
    litres: u32,
}

impl Behavior for Vat {}

fn engine_with_vats() -> Engine {
    let mut engine = engine();
    engine.register::<Vat>().unwrap();
    let stock = Function::query("stock", |world, arguments| {
        let vat = arguments.get("vat")?;
        Ok(world.get::<i64>(vat, "litres")? + world.get::<i64>(vat, "spare")?)
    });
    engine.register_function(stock.param(Field::param("vat", Type::object("Vat"))).returns(Type::Int)).unwrap();
    engine
}

fn barrels(step: &str) -> String {
    format!(
        r#"scenario(step = 1 s, duration = 1 s, on_error = "continue");
        type Barrel : Vat {{ param rank: Int; var spare = 0; var seen = 0; on step {{ {step} }} }}
        for rank in 0..20 {{ create Barrel(rank = rank); }}
        at 1 s {{ print([barrel.litres * 100 + barrel.seen for barrel in all(Barrel) if barrel.rank % 9 == 1]); }}"#
    )
}

#[test]
fn a_function_sees_what_the_step_has_written_so_far() {
    let script = barrels("litres += 1; spare = rank; seen = stock(self); spare = 50;");
    let Agreed { history, batched } = run_in_every_way(&engine_with_vats(), &script, 1);
    assert_eq!((history.output.as_str(), batched.steps), ("[405, 414, 423]\n", 20));
}

#[test]
fn a_lane_that_drops_out_makes_its_writes_only_once() {
    // The last barrel's second write does not fit its field.
    let script = barrels("litres += 1; litres += 14 - rank; if rank == 10 { print(litres); } seen = 1;");
    let Agreed { history, batched } = run_in_every_way(&engine_with_vats(), &script, 1);
    assert_eq!((history.output.as_str(), batched.steps), ("8\n[1701, 801, 400]\n", 18));
    assert!(history.reports[0].contains("`litres` cannot hold -1"), "{:?}", history.reports);
}
