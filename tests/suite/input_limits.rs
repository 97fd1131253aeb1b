//! The limits on inputs other than scripts, at their edges and just past them.

use std::fs::File;
use std::io::Write;

use sdl::{Engine, Settings};
use sdl_tests::command::Outcome;
use sdl_tests::folder::Folder;
use sdl_tests::repository;

use crate::cli_journal::rewritten;
use crate::harness::sdl_among;

const MIB: usize = 1 << 20;

/// Asserts that `edge` passes, and that one more gives one error, with all of `told`.
#[track_caller]
fn assert_edge(edge: usize, told: &[&str], run: impl Fn(usize) -> Outcome) {
    run(edge).exits(0);
    let past = run(edge + 1);

    assert_eq!(past.errors(), 1, "{}", past.stderr);
    assert!(past.stderr.len() < 2000, "the error has {} bytes", past.stderr.len());
    assert_ne!(past.status, Some(0));
    for text in told {
        past.tells(text);
    }
}

fn many(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect()
}

/// The text with spaces added at its end, up to this size.
fn padded(text: &str, bytes: usize) -> String {
    text.to_owned() + &" ".repeat(bytes - text.len())
}

fn load_map(text: &str) -> Outcome {
    sdl_among(&[("a.xodr", text)], &["run", "-e", r#"create RoadNetwork(file = "a.xodr"); stop;"#])
}

/// A map of one straight road. `more` stands inside the road, in the second line.
fn map(lanes: &str, more: &str) -> String {
    let line = r#"<planView><geometry s="0" x="0" y="0" hdg="0" length="1e6"><line/></geometry></planView>"#;
    format!("<OpenDRIVE><road id='7' length='1e6'>{line}<lanes>{lanes}</lanes>\n{more}</road></OpenDRIVE>")
}

fn section(s: usize, lanes: usize) -> String {
    format!("<laneSection s='{s}'><right>{}</right></laneSection>", many(lanes, |i| format!("<lane id='-{}'/>", i + 1)))
}

fn using(name: &str, text: &str) -> Outcome {
    sdl_among(&[(name, text)], &["run", "-e", &format!("use \"{name}\"; stop;")])
}

/// A database entry: `E0`, `E1` and so on, or for `None` the entry `Base`, from which those inherit.
/// Every entry also inherits three parameters from the built-in ones.
fn entry(number: Option<usize>, parameters: &str) -> String {
    let (name, fields) = match number {
        Some(number) => (format!("E{number}"), format!("{} {}", number / 250, number % 250)),
        None => ("Base".into(), "-1 -1".into()),
    };
    format!("[[entry]]\nname = '{name}'\npattern = '1 (9 9 9 9 {fields} -1)'\nparameters = {{ {parameters} }}\n")
}

#[test]
#[ignore = "reads two gigabytes"]
fn the_size_of_a_map_and_of_an_endless_journal() {
    let folder = Folder::with(&[("a.sdl", r#"create RoadNetwork(file = "big");"#)]);
    // The file is sparse, and its first byte is not UTF-8, so that it is quick to make and is not parsed.
    let mut file = File::create(folder.path().join("big")).unwrap();
    file.write_all(&[0xff]).unwrap();
    file.set_len(128 * MIB as u64).unwrap();
    folder.sdl("run a.sdl").tells("not UTF-8");
    file.set_len(128 * MIB as u64 + 1).unwrap();
    folder.sdl("run a.sdl").tells("big` is larger than the limit of 134217728 bytes");
    folder.sdl("replay /dev/zero").tells("zero` is larger than the limit of 1073741824 bytes");
}

#[test]
fn the_nesting_of_a_map() {
    assert_edge(100, &["a.xodr, line 2, road \"7\": elements are nested more than 100 deep"], |n| {
        load_map(&map(&section(0, 1), &("<a>".repeat(n - 2) + "text" + &"</a>".repeat(n - 2))))
    });
}

#[test]
fn the_attributes_of_an_element_of_a_map() {
    assert_edge(100, &["a.xodr, line 2, road \"7\": an element has more than the limit of 100 attributes"], |n| {
        let attributes = many(n, |i| format!(" a{i} = 'x=1'"));
        load_map(&map(&section(0, 1), &format!("<a{attributes}/><!--{attributes}{attributes}-->")))
    });
}

#[test]
fn a_map_may_have_a_document_type_but_no_entities() {
    let with = |declarations| load_map(&format!("<!DOCTYPE OpenDRIVE [\n{declarations}]>{}", map(&section(0, 1), "")));
    with("").exits(0);
    with("<!ENTITY a 'b'>").exits(3).tells("a.xodr, line 2: a map may declare no entities");
}

#[test]
fn the_lanes_of_one_side() {
    assert_edge(128, &["line 1, road \"7\"", "limit of 128 lanes"], |n| load_map(&map(&section(0, n), "")));
}

#[test]
#[ignore = "takes long without the release build"]
fn the_tags_of_a_map() {
    let own = map(&section(0, 1), "").matches('<').count();
    assert_edge(5_000_000, &["a.xodr, line 2", "limit of 5000000 tags"], |n| {
        load_map(&map(&section(0, 1), &"<a/>".repeat(n - own)))
    });
}

#[test]
#[ignore = "takes long without the release build"]
fn the_points_at_which_lanes_are_measured() {
    // Each lane counts as 16, and has a point for each offset.
    assert_edge(10_000_000 / 100 - 16, &["road \"7\"", "limit of 10000000 points"], |n| {
        load_map(&map(&(many(n, |i| format!("<laneOffset s='{i}' a='{}'/>", i % 2)) + &section(0, 100)), ""))
    });
}

#[test]
#[ignore = "takes long without the release build"]
fn the_pieces_of_lanes() {
    // Each lane has every speed limit of its road, a centre and a width.
    assert_edge(20_000_000 / 100 - 2, &["road \"7\"", "limit of 20000000 pieces"], |n| {
        load_map(&map(&section(0, 100), &many(n, |i| format!("<type s='{i}'><speed max='{}'/></type>", 1 + i % 2))))
    });
}

#[test]
#[ignore = "takes long without the release build"]
fn the_pairs_of_vehicles_that_touch() {
    // 1,414 vehicles make 998,991 pairs, and 1,415 make 1,000,405.
    assert_edge(1414, &["limit of 1000000 pairs of vehicles", "all created in one place"], |n| {
        let heap = format!(r#"for i in 0..{n} {{ create Vehicle(location = {{road = "r", lane = -1, s = 9 m}}); }}"#);
        sdl_among(&[], &["run", "-e", &format!(r#"create Road(name = "r", length = 1 km); {heap} wait dt; stop;"#)])
    });
}

#[test]
fn the_size_of_an_fhsim_file() {
    assert_edge(16 * MIB, &["larger than the limit of 16777216 bytes", "a.xml:2:"], |n| {
        using("a.xml", &(padded("<OBJECTS/><!--", n - 4) + "\n-->"))
    });
}

#[test]
fn the_nesting_of_an_fhsim_file() {
    for innermost in ["<a/>", "<a></a>"] {
        assert_edge(100, &["nested more than 100 deep", "a.xml:2:1"], |n| {
            using("a.xml", &format!("<OBJECTS/>{}\n{innermost}{}", "<a>".repeat(n - 1), "</a>".repeat(n - 1)))
        });
    }
}

#[test]
fn the_values_and_variables_of_an_fhsim_file() {
    let variables = |all: String| using("a.xml", &format!("<OBJECTS/><VARIABLES><V\n{all}/></VARIABLES>"));
    assert_edge(1000, &["longer than the limit", "a.xml:2:"], |n| {
        variables(format!("A='x' B='{}$A'", "x".repeat(n - 1)))
    });
    assert_edge(100, &["more than 100 deep", "a.xml:2:"], |n| {
        variables(many(n - 1, |i| format!("V{i}='$V{}' ", i + 1)) + &format!("V{}='x'", n - 1))
    });
}

#[test]
fn the_size_of_a_database() {
    assert_edge(8 * MIB, &["larger than the limit of 8388608 bytes", "a.toml:6:"], |n| {
        using("a.toml", &(padded(&(entry(None, "") + "#"), n - 2) + "\n#"))
    });
}

#[test]
fn the_nesting_of_a_database() {
    let told = ["lists, tables or keys are nested more than 80 deep", "a.toml:4:"];
    assert_edge(80, &told, |n| {
        using("a.toml", &entry(None, &format!("x = {}1{}", "[".repeat(n - 1), "]".repeat(n - 1))))
    });
    let dotted = |n: usize| using("a.toml", &entry(None, &format!("{}x = 1", "x.".repeat(n - 1))));
    dotted(80).exits(2).reports("a.toml:4:16", "a parameter is a number");
    dotted(81).exits(2).tells(told[0]).tells(told[1]);
}

#[test]
#[ignore = "takes long without the release build"]
fn the_entries_of_a_database() {
    assert_edge(20_000, &["at most 20000 entries", "a.toml:80001:"], |n| {
        using("a.toml", &many(n, |i| entry(Some(i), "")))
    });
}

#[test]
fn the_parameters_of_an_entry() {
    assert_edge(1000, &["`E0` has more than the limit of 1000 parameters", "a.toml:6:"], |n| {
        using("a.toml", &(entry(None, &many(n - 4, |i| format!("p{i} = 1,"))) + &entry(Some(0), "own = 1")))
    });
}

#[test]
#[ignore = "takes long without the release build"]
fn the_values_of_a_database() {
    // Each entry has a thousand values. The built-in entries have some too, so 2,000 entries are too many.
    assert_edge(1999, &["limit of 2000000 values", "a.toml:"], |n| {
        using("a.toml", &(entry(None, &format!("x = [{}]", "1,".repeat(996))) + &many(n - 1, |i| entry(Some(i), ""))))
    });
}

#[test]
fn what_a_word_processor_leaves_in_a_database_is_named() {
    using("a.toml", &entry(None, "").replace("name =", "name\u{a0}=")).exits(2).tells("a.toml:2:").tells("U+00A0");
    using("a.toml", &entry(None, "").replace("'Base'", "“Base”")).exits(2).tells("a.toml:2:").tells("curly quote");
}

#[test]
fn the_size_of_a_table() {
    let program = Engine::new().compile("a.sdl", "param rows = [{a = 1}];").unwrap();
    let rows = program.param("rows").unwrap();
    let folder = Folder::default();
    let table = |bytes| padded(&("a\n".to_owned() + &"1\n".repeat(50) + "1"), bytes);
    assert!(program.table_from(rows, "a.csv", table(4 * MIB).as_bytes()).is_ok());
    folder.write("a.csv", &table(4 * MIB + 1));
    let from_reader = program.table_from(rows, "a.csv", folder.read("a.csv").as_bytes());
    for past in [from_reader, program.table(rows, folder.path().join("a.csv"))] {
        assert!(past.unwrap_err().to_string().contains("a.csv` is larger than the limit of 4194304 bytes"));
    }
}

#[test]
fn the_vectors_of_a_table() {
    let script = format!("param rows = [{{ {} n = 1 }}];", many(50, |i| format!("v{i} = (1, 1), ")));
    // Rows with a cell too many are refused without being read, which would take long.
    let read = |rows| {
        let table = many(50, |i| format!("v{i},")) + "n\n" + &(",".repeat(51) + "1\n").repeat(rows);
        sdl_among(&[("a.csv", &table)], &["run", "-e", &script, "--set", "rows=@a.csv"])
    };
    read(2000).exits(2).tells("row 2 has a cell in column 52");
    read(2001).exits(2).reports("a.csv:2002:1", "row 2002 passes the limit of 100000 cells with a vector");
}

#[test]
fn the_titles_of_a_table() {
    assert_edge(49, &["no column is headed `a`", "a.csv:1:1"], |n| {
        let table = "title\n".repeat(n) + "a\n1\n";
        sdl_among(&[("a.csv", &table)], &["run", "-e", "param rows = [{a = 1}];", "--set", "rows=@a.csv"])
    });
}

#[test]
fn the_nesting_of_a_journal() {
    let journal = repository::read(&repository::root().join("tests/formats/journal-1.json"));
    // A `param` stands five deep, and each list around this `none` adds two.
    let nested = |lists: usize| {
        let value = r#"{"list":["#.repeat(lists) + r#""none""# + &"]}".repeat(lists);
        let changed = journal.replacen(r#""params":["#, &format!(r#""params":[["x",{value}],"#), 1);
        sdl_among(&[("a.json", &changed)], &["replay", "a.json"])
    };
    nested(497).exits(2).tells("do not match its checksum");
    nested(498).exits(2).tells("`a.json` is nested more than 1000 deep");
}

#[test]
#[ignore = "takes long without the release build"]
fn the_remote_entities() {
    let mut sender = Engine::new().compile("a.sdl", "create Tank();").unwrap().start(Settings::default()).unwrap();
    let packet: String = sender.take_dis().unwrap()[0].iter().map(|byte| format!("{byte:02x}")).collect();
    let folder = Folder::with(&[("a.sdl", "scenario(site = 9); wait dt; print(count(Tank));")]);
    folder.sdl("run a.sdl --journal a.json").exits(0);
    // The packets come from a journal, since a socket may lose some. The last one updates the first entity, which
    // must still be possible at the limit.
    let hear = |entities: usize| {
        let input =
            |number| format!(r#"{{"step":0,"input":{{"dis":"{}{number:04x}{}"}}}}"#, &packet[..32], &packet[36..]);
        let inputs: Vec<_> = (1..=entities).chain([1]).map(input).collect();
        let journal = folder.read("a.json");
        let hashes = &journal[journal.find(r#""digest""#).unwrap()..journal.find(r#"},"paths""#).unwrap()];
        let journal = journal.replace(hashes, r#""digest":null,"state":null"#);
        folder.write("b.json", &rewritten(&journal, r#""inputs":[]"#, &format!(r#""inputs":[{}]"#, inputs.join(","))));
        folder.sdl("replay b.json")
    };
    let over = "packets over the limit of remote entities";
    assert!(!hear(50_000).exits(0).prints("50000\n").stderr.contains(over));
    hear(50_001).exits(0).prints("50000\n").tells(over);
}
