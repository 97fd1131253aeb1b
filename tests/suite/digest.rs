//! The digest follows the objects' state, and not how that is stored.

use sdl::{Engine, Settings};

fn digest(statements: &str) -> u128 {
    let program = Engine::new().compile("test.sdl", &format!("type Cone {{ var x = 0.0; }} {statements}")).unwrap();
    let mut run = program.start(Settings::default().digest(true)).unwrap();
    run.finish().unwrap();
    run.digest().unwrap()
}

#[test]
fn a_name_counts_by_its_text() {
    let plain = digest("create Cone();");
    assert_eq!(digest(r#"create Cone(name = "Cone 1");"#), plain);
    assert_eq!(digest("let cone = create Cone(); wait 1 s; cone.name = cone.name;"), plain);
    assert_ne!(digest(r#"create Cone(name = "Cone 01");"#), plain);
}

#[test]
fn a_change_counts_with_its_time() {
    let changed_at = |time| digest(&format!("let cone = create Cone(); at {time} s {{ cone.x = 1; }}"));
    assert_ne!(changed_at(1), digest("create Cone();"));
    assert_ne!(changed_at(1), changed_at(2));
}
