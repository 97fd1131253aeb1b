//! A handle never reaches an object that it was not made for.

use sdl::{Handle, Run, params};

use crate::{assert_fails, resumed, start};

const SOURCE: &str = "scenario(step = 1 s); type Holder { param held: [Object] = []; } let holder = create Holder();";

#[track_caller]
fn assert_refused(run: &mut Run, object: Handle, words: &str) {
    let holder = run.eval("holder").unwrap();
    assert_fails(run.get::<String>(object, "name"), words);
    assert_fails(run.type_of(object), words);
    assert_fails(run.set(object, "label", "x"), words);
    assert_fails(run.set(holder, "held", [object]), words);
    assert_fails(run.create("Holder", params![held = [object]]), words);
    assert_fails(run.destroy(object), words);
}

fn create(run: &mut Run) -> Handle {
    run.create("Holder", params![]).unwrap()
}

#[test]
fn a_stale_handle_is_refused_even_when_its_slot_is_used_again() {
    let mut run = start(SOURCE);
    let gone = create(&mut run);
    run.destroy(gone).unwrap();
    run.eval::<()>("for i in 0..20000 { destroy create Holder(); } create Holder(); wait 1 s;").unwrap();
    assert_refused(&mut run, gone, "destroyed");
}

#[test]
fn a_handle_from_another_run_is_refused() {
    let mut run = start(SOURCE);
    let mut other = start(SOURCE);
    let nested: Vec<Handle> = other.eval("[holder]").unwrap();
    for theirs in [other.objects()[0], other.find("Holder 1").unwrap(), nested[0]] {
        assert_refused(&mut run, theirs, "another run");
    }
    assert_refused(&mut resumed(&sdl::Engine::new(), &mut other), nested[0], "another run");
}

#[test]
fn a_fork_shares_the_past_and_not_the_future() {
    let mut run = start(SOURCE);
    let shared = create(&mut run);
    let mut fork = run.fork();
    let own = create(&mut run);
    let theirs = create(&mut fork);
    assert_refused(&mut run, theirs, "another run");
    assert_refused(&mut fork, own, "another run");
    fork.destroy(shared).unwrap();
    run.set(shared, "label", "still here").unwrap();
}

#[test]
fn a_handle_from_a_future_that_was_undone_is_refused() {
    for is_rewound in [false, true] {
        let mut run = start(SOURCE);
        let early = create(&mut run);
        let checkpoint = run.checkpoint();
        run.advance_steps(2).unwrap();
        let late = create(&mut run);
        run.destroy(early).unwrap();
        if is_rewound {
            run.rewind_to(1.0).unwrap();
        } else {
            run.restore(&checkpoint);
        }
        assert_eq!(create(&mut run).number(), late.number());
        assert_refused(&mut run, late, "rewound");
        run.set(early, "label", "back again").unwrap();
    }
}

#[test]
fn a_handle_to_an_object_of_the_wrong_type_is_refused() {
    let mut run = start("type Rider { param bull: MechanicalBull; }");
    let desk = run.create("Resource", params![]).unwrap();
    assert_fails(run.create("Rider", params![bull = desk]), "`bull`: expected `MechanicalBull`");
}
