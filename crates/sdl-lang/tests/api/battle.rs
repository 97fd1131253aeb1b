//! The order of battle, with the host's own types.

use sdl::{Behavior, Context, Engine, Fault, Handle, Run, params};

use crate::{engine_with, start_in};

#[derive(Clone, sdl::Data)]
struct Link {
    weight: f64,
    to: Option<Handle>,
}

#[derive(Clone, sdl::Object)]
struct Node {
    #[param(default = None)]
    next: Option<Handle>,
    #[param(default = [])]
    friends: Vec<Handle>,
    #[param(default = [])]
    links: Vec<Link>,
    #[param(default = 0)]
    count: i64,
    #[param(default = [], unit = "1/m")]
    curvatures: Vec<f64>,
}
impl Behavior for Node {}

#[derive(Clone, sdl::Object)]
struct Trailer {
    #[param(of = "Node")]
    towed_by: Handle,
}
impl Behavior for Trailer {}

#[derive(Clone, sdl::Object)]
struct Pole;
impl Behavior for Pole {
    fn init(&mut self, context: &mut Context) -> Result<(), Fault> {
        context.create("Resource", params![])
    }
}

fn engine() -> Engine {
    let mut engine = engine_with::<Node>();
    engine.register::<Trailer>().unwrap();
    engine.register::<Pole>().unwrap();
    engine
}

/// Saves a run, and gives the saved script's run and the warnings. Saving that run gives the same bytes.
#[track_caller]
fn reload(run: &Run) -> (Run, Vec<String>) {
    let (script, warnings) = run.order_of_battle(".");
    let again = start_in(&engine(), &script);
    assert_eq!(again.order_of_battle(".").0, script);
    (again, warnings.iter().map(|warning| warning.message().to_owned()).collect())
}

/// What an expression shows after a script was saved and loaded, which must be what it showed before.
#[track_caller]
fn assert_kept(source: &str, expression: &str) {
    let mut run = start_in(&engine(), source);
    let (mut again, warnings) = reload(&run);
    let text = format!("str({expression})");
    assert_eq!((again.eval::<String>(&text).unwrap(), warnings), (run.eval(&text).unwrap(), vec![]));
}

#[test]
fn cycles_lists_and_records_of_handles_come_back() {
    assert_kept(
        "destroy create Node(); let a = create Node(); let b = create Node(next = a); a.next = b;
        a.friends = [b, a, b]; a.links = [{to = b, weight = 0.5}, {to = none, weight = 1.0}];",
        "[{o = n, uuid = n.uuid, next = n.next, friends = n.friends, links = n.links} for n in all(Node)]",
    );
}

#[test]
fn a_required_handle_comes_back_whichever_object_is_older() {
    let source = "let a = create Node(); let t = create Trailer(towed_by = a);";
    for change in ["", "t.towed_by = create Node();", "t.towed_by = create Node(); destroy a;"] {
        assert_kept(&format!("{source} {change}"), "all(Trailer)[0].towed_by");
    }
}

#[test]
fn every_digit_and_character_comes_back() {
    let mut run = start_in(&engine(), "");
    let numbers = [0.1 + 0.2, -1e-320, f64::MAX, f64::NEG_INFINITY, 1e21];
    let name = "\"é\" {a} \\ \n\r\t\u{0} 🐂";
    run.create("Node", params![name = name, count = i64::MIN, curvatures = numbers]).unwrap();
    let (again, _) = reload(&run);
    let node = again.find(name).unwrap();
    assert_eq!(again.get::<Vec<f64>>(node, "curvatures").unwrap(), numbers);
    assert_eq!(again.get::<i64>(node, "count").unwrap(), i64::MIN);
}

#[test]
fn handles_to_what_is_destroyed_are_left_out() {
    let source = "type Own {} let gone = create Node(); let own = create Own(); let a = create Node(next = gone);
        let friends: [Object] = [gone, own, a]; a.friends = friends; destroy gone;";
    let (mut again, warnings) = reload(&start_in(&engine(), source));
    let handles = again.eval::<String>(r#""{all(Node)[0].next} {all(Node)[0].friends}""#).unwrap();
    assert_eq!(handles, "none [Own 1, Node 2]");
    assert!(warnings.is_empty(), "{warnings:?}");
}

#[test]
fn what_an_init_makes_is_left_to_its_maker() {
    let source = "create Pole(); create Resource(); create Node(next = all(Resource)[0]);";
    let (mut again, warnings) = reload(&start_in(&engine(), source));
    assert!(again.eval::<bool>("count(Resource) == 2 and all(Node)[0].next == all(Resource)[0]").unwrap());
    assert_eq!(warnings, ["`next` of Node 1 is saved as Resource 1, a default name that another run may not give it"]);
    assert_eq!(start_in(&engine(), source).order_of_battle(".").0.matches("create Resource").count(), 1);
}

#[test]
fn a_part_whose_maker_is_not_saved_is_saved_itself() {
    assert_kept("destroy create Pole();", "all(Resource)");
    let (mut again, _) = reload(&start_in(&engine(), "type Own : Pole {} create Own();"));
    assert_eq!(again.eval::<i64>("count(Resource)").unwrap(), 1);
}
