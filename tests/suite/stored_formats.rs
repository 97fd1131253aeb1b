//! A sample of each stored format, as the release that brought it wrote it. A sample is never written again: a new
//! version gets a new one.

use sdl_tests::folder::Folder;
use sdl_tests::repository;

fn sample(name: &str) -> Folder {
    Folder::with(&[(name, &repository::read(&repository::root().join("tests/formats").join(name)))])
}

#[test]
fn a_journal_of_version_1_verifies_and_resumes() {
    let folder = sample("journal-1.json");
    let replayed = folder.sdl("replay journal-1.json");
    replayed.exits(0).prints("welcome, Zoë\n2.5 s: 6\n").tells("ended at 3 s").tells("verified");
    replayed.tells("objects: 3").tells("label = \"from the host\"").tells("aggressiveness = 6");
    folder.sdl("run --resume journal-1.json --until 5s").exits(0).prints("4 s: still here\n");
}

#[test]
fn an_order_of_battle_of_version_1_opens_whole() {
    let folder = sample("order-of-battle-1.sdl");
    folder.sdl("run order-of-battle-1.sdl --until 0s --save again.sdl").exits(0).tells("objects: 3");
    assert_eq!(folder.read("again.sdl"), folder.read("order-of-battle-1.sdl"));
}
