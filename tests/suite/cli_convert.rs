//! `sdl convert`.

use std::fs;
use std::path::{Path, PathBuf};

use sdl_tests::folder::Folder;
use sdl_tests::{command, repository};

/// `Length` is an ordinary `param`. `Tag` and `End` are fixed ones, since they give a name and the duration.
const MODEL: &str = r#"<Contents>
  <VARIABLES><Variable Length="2" Height="3*$Length" Tag="bob" End="1"/></VARIABLES>
  <OBJECTS><Lib LibName="base" SimObject="Body/3DBody" Name="$Tag" Mass="$Length"/></OBJECTS>
  <INITIALIZATION><InitialCondition bob.Pos="0, 0, $Height"/></INITIALIZATION>
  <INTEGRATION><Engine TOutput="0:0.1:$End"/></INTEGRATION>
</Contents>"#;

fn xml_files(folder: &Path, found: &mut Vec<PathBuf>) {
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            xml_files(&path, found);
        } else if path.extension().is_some_and(|extension| extension == "xml") {
            found.push(path);
        }
    }
}

#[test]
fn each_xml_file_gives_the_same_run_as_a_script_or_the_same_errors() {
    let mut files = Vec::new();
    for folder in ["examples", "tests/formats", "tests/scripts"] {
        xml_files(&repository::root().join(folder), &mut files);
    }
    let folder = Folder::default();
    let mut converted = Vec::new();
    for file in &files {
        let path = file.to_str().unwrap();
        let original = command::run(folder.path(), &["run", "--digest", path, "--csv", "xml.csv"], b"");
        let conversion = command::run(folder.path(), &["convert", "--allow-libraries", path], b"");
        if original.status != Some(0) {
            conversion.exits(2).prints("");
            assert_eq!(conversion.stderr, original.stderr, "{path}");
            continue;
        }
        assert!(original.stdout.starts_with("digest "), "{path}");
        folder.write("model.sdl", &conversion.exits(0).stdout);
        folder.sdl("run --digest model.sdl --csv sdl.csv").exits(0).prints(&original.stdout);
        assert_eq!(folder.read("sdl.csv"), folder.read("xml.csv"), "{path}");
        converted.push(file.clone());
    }
    assert!(converted.contains(&repository::root().join("examples/mass_spring.xml")));
    assert!(converted.len() >= 10, "{converted:?}");
}

#[test]
fn the_manual_shows_what_the_example_becomes() {
    let script = command::run(repository::root(), &["convert", "examples/mass_spring.xml"], b"");
    let manual = repository::read(&repository::root().join("docs/command.md"));
    assert!(manual.contains(&format!("```sdl\n{}```", script.exits(0).stdout)), "{}", script.stdout);
    assert_eq!(script.stderr, "");
}

#[test]
fn a_given_value_becomes_the_default_and_what_is_computed_from_it_follows() {
    let folder = Folder::with(&[("model.xml", MODEL)]);
    let unchanged = folder.sdl("run model.xml --digest").exits(0).stdout.clone();
    for (values, line) in [
        ("--set Length=0.1", "param Length = 0.1;"),
        ("--set Height=-7", "param Height = -7.0;"),
        ("--set End=2", "//     End = 2.0\n"),
        ("--set End=0.5 --set Length=5", "param Length = 5.0;"),
    ] {
        let original = folder.sdl(&format!("run model.xml --digest {values}"));
        assert_ne!(original.exits(0).stdout, unchanged);
        folder.sdl(&format!("convert model.xml {values} -o model.sdl")).exits(0).prints("");
        assert!(folder.read("model.sdl").contains(line), "{}", folder.read("model.sdl"));
        folder.sdl("run model.sdl --digest").exits(0).prints(&original.stdout);
    }
    // The script's `param`s can still be given.
    let original = folder.sdl("run model.xml --digest --set End=0.5 --set Length=9");
    folder.sdl("run model.sdl --digest --set Length=9").exits(0).prints(&original.stdout);
}

#[test]
fn a_wrong_value_is_refused() {
    let folder = Folder::with(&[("model.xml", MODEL)]);
    let unknown = folder.sdl("convert model.xml --set Lenght=1");
    unknown.exits(2).prints("").tells("no `param` named `Lenght`").tells("did you mean `Length`?");
    folder.sdl("convert model.xml --set Length=1m").exits(2).prints("").tells("expected `Float`").tells("Length:1:1");
    let renamed = folder.sdl("convert model.xml --set Tag=ann");
    renamed.exits(2).prints("").tells("there is no object `bob`").tells("model.xml:4:");
}

#[test]
fn warnings_go_to_standard_error_and_point_into_the_file() {
    let folder = Folder::with(&[("model.xml", &MODEL.replace("TOutput", "Colour=\"red\" TOutput"))]);
    let outcome = folder.sdl("convert model.xml");
    outcome.exits(0).tells("warning: `Colour` is not read").tells("model.xml:5:");
    assert!(outcome.stdout.starts_with("// Converted from model.xml.\n") && !outcome.stdout.contains("Colour"));
}

#[test]
fn a_file_with_no_script_form_is_refused() {
    let folder = Folder::with(&[("a.sdl", "print(1);"), ("map.xodr", "<OpenDRIVE/>")]);
    folder.write("army.toml", &repository::read(&repository::root().join("examples/advance.toml")));
    for (file, message) in [
        ("a.sdl", "`a.sdl` is a script already"),
        ("army.toml", "`army.toml` has no script form: it holds types or data, and no scenario"),
        ("army.toml", "a script takes it with `use \"army.toml\";`"),
        ("map.xodr", "`map.xodr` has no script form: no importer takes this kind of file"),
        ("missing.xml", "cannot read `missing.xml`"),
    ] {
        folder.sdl(&format!("convert {file} -o out.sdl")).exits(2).prints("").tells(message);
    }
    assert_eq!(folder.names(), ["a.sdl", "army.toml", "map.xodr"]);
}

#[test]
fn the_output_replaces_no_input() {
    let folder = Folder::with(&[("model.xml", MODEL)]);
    folder.sdl("convert model.xml -o ./model.xml").exits(2).tells("`./model.xml` would overwrite a script");
    assert_eq!(folder.read("model.xml"), MODEL);
    folder.sdl("convert model.xml -o nowhere/model.sdl").exits(2).tells("cannot write `nowhere/model.sdl`");
}

#[test]
fn the_sandbox_reads_the_named_file_and_loads_a_library_only_if_allowed() {
    let folder = Folder::with(&[("model.xml", MODEL)]);
    let trusted = folder.sdl("convert model.xml");
    folder.sdl("convert model.xml --sandbox").exits(0).prints(&trusted.exits(0).stdout);

    let library = command::library("marine");
    let object =
        format!(r#"<Lib LibName="{}" SimObject="Marine/Drifter" Name="buoy" Current="1, 0, 0"/>"#, library.display());
    folder.write("buoy.xml", &format!("<OBJECTS>{object}</OBJECTS>"));
    folder.sdl("convert buoy.xml").exits(2).tells("native code is not allowed").tells("buoy.xml:1:");
    folder.sdl("convert buoy.xml --allow-libraries -o buoy.sdl").exits(0);
    folder.sdl("run buoy.sdl --digest").exits(0).prints(&folder.sdl("run buoy.xml --digest").stdout);
}

#[cfg(unix)]
#[test]
fn names_stay_text_in_the_script() {
    let folder = Folder::default();
    let model = MODEL.replace(r#"Tag="bob""#, r#"Tag="bob" Odd="&quot;);&#10;stop; {1}""#);
    folder.write("a\nstop;.xml", &model.replace(r#"Name="$Tag""#, r#"Name="$Tag" Label="$Odd""#));
    let original = command::run(folder.path(), &["run", "--digest", "a\nstop;.xml"], b"");
    command::run(folder.path(), &["convert", "a\nstop;.xml", "-o", "a.sdl"], b"").exits(0);
    folder.sdl("run a.sdl --digest").exits(0).prints(&original.exits(0).stdout);
}
