//! Converting the files of a host's own importer, whose text names other files.

use std::fs;

use sdl::{Behavior, Context, Conversion, Engine, Fault, Object, ObjectType, Settings, params};
use tempfile::TempDir;

use crate::assert_fails;

/// Reads its file when it is created.
#[derive(Clone, Object)]
struct Note {
    #[param(file)]
    file: String,
    #[param(default = "")]
    title: String,
    #[field]
    text: String,
}

impl Behavior for Note {
    fn init(&mut self, context: &mut Context) -> Result<(), Fault> {
        self.text = String::from_utf8_lossy(&context.read_file(&self.file)?).into_owned();
        Ok(())
    }
}

/// A `.plan` is imported as the SDL text that it holds.
fn engine() -> Engine {
    let mut engine = crate::engine_with::<Note>();
    engine.allow_files(true);
    engine.register_importer("plan", |import| import.write(0..0, import.text()));
    engine
}

/// Converts `plans/a.plan`, which has a script and a note beside it.
fn convert(engine: &Engine, text: &str) -> (TempDir, Conversion) {
    let root = tempfile::tempdir().unwrap();
    let plans = root.path().join("plans");
    fs::create_dir_all(root.path().join("other/deep")).unwrap();
    fs::create_dir(&plans).unwrap();
    fs::write(plans.join("a.plan"), text).unwrap();
    fs::write(plans.join("part.sdl"), r#"print("part");"#).unwrap();
    fs::write(plans.join("{a} note.txt"), "noted").unwrap();
    let conversion = engine.convert(plans.join("a.plan")).unwrap();
    (root, conversion)
}

fn output(program: &sdl::Program, settings: Settings) -> String {
    program.start(settings).unwrap().take_output()
}

#[test]
fn the_paths_hold_from_the_folder_of_the_script() {
    let text = r#"
        use "part.sdl";
        type Memo : Note(file = "{{a}} note.txt") {}
        let note = create Note(title = "{{a}} note.txt", file = /* beside */ "../plans/{{a}} note.txt");
        let memo = create Memo();
        print(note.text, memo.text, note.title, {file = "part.sdl"}.file, uniform(0, 1));
    "#;
    let engine = engine();
    let (root, conversion) = convert(&engine, text);
    let expected = output(conversion.program(), Settings::default());
    assert!(expected.starts_with("part\nnoted noted {a} note.txt part.sdl 0."), "{expected}");

    for (folder, path) in [("plans", "part.sdl"), (".", "plans/part.sdl"), ("other/deep", "../../plans/part.sdl")] {
        let folder = root.path().join(folder);
        let script = conversion.script(&folder).unwrap();
        assert!(script.contains(&format!("use \"{path}\";")), "{script}");
        fs::write(folder.join("a.sdl"), script).unwrap();
        assert_eq!(output(&engine.compile_file(folder.join("a.sdl")).unwrap(), Settings::default()), expected);
    }
}

#[test]
fn an_absolute_path_stays_and_a_computed_one_cannot_move() {
    let (root, conversion) = convert(&engine(), r#"create Note(file = "/notes/a.txt");"#);
    assert!(conversion.script(root.path()).unwrap().contains(r#"file = "/notes/a.txt""#));

    let (root, conversion) = convert(&engine(), r#"param day = 1; create Note(file = "{day}.txt");"#);
    assert_fails(conversion.script(root.path()), "the path in `file` is computed");
    assert!(conversion.script(root.path().join("plans")).unwrap().contains(r#"file = "{day}.txt""#));
}

#[test]
fn a_param_of_any_form_takes_a_new_default() {
    let text = r#"
        param gap = (1 m + 2 m) in 0 m..=9 m;
        param count: Int;
        param ratio: Float = 1;
        param lanes = [1, 2];
        param word = "a";
        param twice = 2 * gap;
        print(gap, count, ratio, lanes, word, twice);
    "#;
    let engine = engine();
    let (root, conversion) = convert(&engine, text);
    assert_fails(conversion.clone().with_params(&params![gap = 10.0]), "0 m..=9 m");

    let values = params![gap = 4.0, count = 3, ratio = 2, lanes = Vec::<i64>::new(), word = "{\"}"];
    let script = conversion.with_params(&values).unwrap().script(root.path()).unwrap();
    assert!(script.contains("param gap = 4 m in 0 m..=9 m;"), "{script}");
    assert_eq!(output(&engine.compile("a.sdl", &script).unwrap(), Settings::default()), "4 m 3 2 [] {\"} 8 m\n");
}

#[test]
fn a_value_that_the_script_cannot_hold_is_refused() {
    let engine = engine();
    let (root, _) = convert(&engine, "print(1);");
    fs::write(root.path().join("part.sdl"), "param depth = 1;").unwrap();
    fs::write(root.path().join("b.plan"), r#"use "part.sdl";"#).unwrap();
    let conversion = engine.convert(root.path().join("b.plan")).unwrap().with_params(&params![depth = 2]).unwrap();
    assert_fails(conversion.script(root.path()), "cannot have this value as the default of `depth`");
}

#[test]
fn text_that_needs_the_types_of_its_importer_is_refused() {
    let mut engine = engine();
    engine.register_importer("plan", |import| {
        import.add_type(ObjectType::new("Extra")).unwrap();
        import.write(0..0, import.text());
    });
    let (root, conversion) = convert(&engine, "create Extra();");
    assert_fails(conversion.script(root.path()), "a.plan` has no script form: its text does not compile without it");
    let (root, conversion) = convert(&engine, "print(1);");
    assert_fails(conversion.script(root.path()), "a.plan` has no script form: it adds types");
}
