//! `sdl sweep --resume`.

use sdl_tests::folder::Folder;

const STUDY: &str = r#"
    scenario(step = 1 s, seed = 7);
    param x = 0.5 in 0..=1;
    param gain = 1.0;
    require(x < 0.6);
    record level = gain * x * time;
    wait 3 s;
    expect x < 0.3, "zu groß,\n\"{x}\"\n";
"#;

/// A folder whose `t.csv` holds the whole table, with that table and the summary.
fn finished(options: &str) -> (Folder, String, String) {
    let folder = Folder::with(&[("a.sdl", STUDY)]);
    let outcome = folder.sdl(&format!("sweep a.sdl --csv t.csv {options}"));
    let summary = outcome.stderr[outcome.stderr.rfind(" rows: ").unwrap()..].to_owned();
    let table = folder.read("t.csv");
    (folder, table, summary)
}

#[test]
fn a_file_that_is_cut_anywhere_gets_the_same_bytes_and_summary() {
    let (folder, table, summary) = finished("--samples 5");
    assert!(summary.contains("discarded") && table.contains("groß"), "{summary}");
    let is_delicate = |&end: &usize| matches!(table.as_bytes()[end - 1], b'\n' | b'"' | 0xc3) || end % 97 == 9;
    for end in (1..=table.len()).filter(is_delicate).chain([0, table.len() - 1]) {
        std::fs::write(folder.path().join("t.csv"), &table.as_bytes()[..end]).unwrap();
        folder.sdl("sweep a.sdl --csv t.csv --samples 5 --resume").exits(1).tells(&summary);
        assert_eq!(folder.read("t.csv"), table, "cut at {end}");
    }
}

#[test]
fn shards_searches_and_missing_files_resume_too() {
    for options in ["--vary gain=1,2 --samples 4 --seeds 2 --shard 2/3", "--vary gain=1,2,3 --boundary x"] {
        let (folder, table, summary) = finished(options);
        folder.write("t.csv", &table[..table.len() * 2 / 3]);
        for file in ["t.csv", "new.csv"] {
            folder.sdl(&format!("sweep a.sdl --csv {file} --resume {options}")).tells(&summary);
            assert_eq!(folder.read(file), table);
        }
    }
}

#[test]
fn another_study_is_refused_and_left_as_it_was() {
    let (folder, table, _) = finished("--samples 6");
    let cut = &table[..table.len() - 5];
    folder.write("t.csv", cut);
    folder.write("b.sdl", &STUDY.replace("x < 0.3", "x < 0.0"));
    for (command, cause) in [
        ("a.sdl --samples 6 --vary gain=1", "its headings are"),
        ("a.sdl --samples 6 --seed 8", "`x` in row 1"),
        ("a.sdl --samples 6 --shard 2/2", "`x` in row 2"),
        ("a.sdl --samples 3", "more than the 3 rows"),
        ("a.sdl --samples 6 --set gain=2", "`level_max` in row 1"),
        ("a.sdl --samples 6 --until 2s", "in row 1"),
        ("a.sdl --samples 6 --step 2s", "in row 1"),
        ("b.sdl --samples 6", "`margin` in row 1"),
    ] {
        folder.sdl(&format!("sweep {command} --csv t.csv --resume")).exits(2).tells("another study").tells(cause);
        assert_eq!(folder.read("t.csv"), cut);
    }
}

#[test]
fn a_damaged_file_loses_nothing() {
    let (folder, table, _) = finished("--vary x=0..0.2:4");
    for (damaged, cause) in [
        ("my notes".to_owned(), "its headings are"),
        (table.replace('\n', "\r\n"), "another program has saved it"),
        (table.replacen("pass,", "pass,\"", 1), "row 1 has an open quote"),
        (table.replacen("pass", "good", 1), "row 1 is not as a sweep writes it"),
        (table.replacen("\n0.2,7", "\n0.2,8", 1), "`seed` in row 4"),
    ] {
        folder.write("t.csv", &damaged);
        folder.sdl("sweep a.sdl --vary x=0..0.2:4 --csv t.csv --resume").exits(2).tells(cause);
        assert_eq!(folder.read("t.csv"), damaged);
    }
}

#[test]
fn it_needs_a_file_of_its_own_and_refuses_outputs_that_would_be_partial() {
    let (folder, ..) = finished("--samples 2");
    folder.sdl("sweep a.sdl --resume").exits(2).tells("needs the file");
    for flag in ["--junit", "--html", "--log"] {
        let outcome = folder.sdl(&format!("sweep a.sdl --samples 2 --csv t.csv --resume {flag} out{flag}"));
        outcome.exits(2).tells(&format!("`{flag}` cannot go with `--resume`"));
    }
    let held = std::fs::File::open(folder.path().join("t.csv")).unwrap();
    held.lock().unwrap();
    folder.sdl("sweep a.sdl --samples 2 --csv t.csv --resume").exits(2).tells("another sweep is still writing");
}
