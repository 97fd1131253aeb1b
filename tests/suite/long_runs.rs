//! Garbage collection keeps the destroyed objects and ended tasks to which a script still has a handle.

use crate::harness::output;

const CHURN: &str = "
    fn churn() {
        for round in 0..30 {
            for i in 0..1000 { destroy create Resource(); spawn { } }
            wait dt;
        }
    }
";

#[test]
fn a_destroyed_object_keeps_its_name_wherever_it_is_held() {
    let script = r#"
        fn gone(name: String) -> Resource { let it = create Resource(name = name); destroy it; return it; }
        type Holder { param held: Resource; }
        let global = gone("global");
        let nested = [{it = gone("nested")}];
        let holder = create Holder(held = gone("field"));
        let numbered = create MechanicalBull();
        destroy numbered;
        { let captured = gone("captured"); at 1 s { print(captured); } }
        spawn { let local = gone("local"); wait 2 s; print(local); }
        churn();
        let newer = create Resource();
        print(global, nested[0].it, holder.held, numbered, exists(global), global == newer);
    "#;
    assert_eq!(
        output(&format!("{CHURN}{script}")),
        "global nested field MechanicalBull 1 false false\ncaptured\nlocal\n"
    );
}

#[test]
fn cancel_reaches_through_tasks_that_ended_long_ago() {
    let script = r#"
        fn relay(depth: Int, name: String) {
            if depth == 0 { after 5 s { print(name); } } else { spawn { relay(depth - 1, name); } }
        }
        let doomed = spawn { relay(50, "doomed"); };
        let spared = spawn { relay(50, "spared"); };
        let childless = spawn { };
        churn();
        for i in 0..3 { spawn { wait 1 s; print("newer"); } }
        print(exists(doomed), exists(spared), exists(childless));
        cancel doomed;
        cancel childless;
    "#;
    assert_eq!(output(&format!("{CHURN}{script}")), "false false false\nnewer\nnewer\nnewer\nspared\n");
}
