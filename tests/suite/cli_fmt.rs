//! `sdl fmt`.

use std::fs;

use sdl_tests::folder::Folder;
use sdl_tests::{command, repository};

#[test]
fn the_examples_are_formatted() {
    command::run(repository::root(), &["fmt", "--check", "examples"], b"").prints("").exits(0);
}

#[test]
fn it_checks_and_rewrites_the_scripts_of_a_folder() {
    let folder = Folder::with(&[("a.sdl", "f( 1 );"), ("b.sdl", "f(1);\n"), (".c.sdl", "f( 1 );"), ("d.txt", "f( )")]);
    folder.sdl("fmt --check .").exits(1).prints("./a.sdl\n");
    assert_eq!(folder.read("a.sdl"), "f( 1 );");
    folder.sdl("fmt .").exits(0).prints("");
    assert_eq!(["a.sdl", ".c.sdl", "d.txt"].map(|name| folder.read(name)), ["f(1);\n", "f( 1 );", "f( )"]);
    folder.sdl_reading("fmt -", "f( 1 );").exits(0).prints("f(1);\n");
}

#[test]
fn a_file_that_cannot_be_formatted_is_left_and_the_others_are_done() {
    let folder = Folder::with(&[("a.sdl", "let  a = 1\nlet b = 2;"), ("c.sdl", "f( 1 );")]);
    fs::write(folder.path().join("b.sdl"), b"f( ); // \xff").unwrap();
    let outcome = folder.sdl("fmt a.sdl b.sdl missing.sdl c.sdl");
    outcome.exits(2).tells("missing `;`").tells("cannot read `b.sdl`").tells("cannot read `missing.sdl`");
    assert_eq!(folder.read("a.sdl"), "let  a = 1\nlet b = 2;");
    assert_eq!(folder.read("c.sdl"), "f(1);\n");
}

#[cfg(unix)]
#[test]
fn a_link_the_permissions_the_bom_and_the_line_ends_are_kept() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = Folder::with(&[("a.sdl", "\u{feff}f( 1 );\r\n")]);
    let file = folder.path().join("a.sdl");
    fs::set_permissions(&file, fs::Permissions::from_mode(0o750)).unwrap();
    symlink("a.sdl", folder.path().join("link.sdl")).unwrap();
    folder.sdl("fmt link.sdl").exits(0);
    assert_eq!(fs::read_to_string(&file).unwrap(), "\u{feff}f(1);\r\n");
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o750);
    assert!(folder.path().join("link.sdl").is_symlink());
}
