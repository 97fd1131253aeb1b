//! The REPL on a pseudo-terminal: editing, colours, history and Ctrl-C.

use std::process::Command;

use rexpect::session::{PtySession, spawn_command};
use sdl_tests::command::{self, TIME_OUT};
use sdl_tests::folder::Folder;

const CTRL_C: &str = "\x03";
const CTRL_D: &str = "\x04";
const UP: &str = "\x1b[A";

/// The editor turns bracketed paste on each time that it starts to read an input, and off when it has one.
const READING: &str = "\x1b[?2004h";
const HAS_READ: &str = "\x1b[?2004l";

struct Terminal(PtySession);

impl Terminal {
    fn open(folder: &Folder) -> Self {
        Self::running(folder, Command::new(command::binary()))
    }

    fn running(folder: &Folder, mut command: Command) -> Self {
        command.current_dir(folder.path()).env_remove("NO_COLOR");
        command.env("TERM", "xterm").env("XDG_STATE_HOME", folder.path()).env("HOME", folder.path());
        let mut session = spawn_command(command, Some(TIME_OUT.as_millis() as u64)).unwrap();
        session.process_mut().set_kill_timeout(Some(1000));
        let mut terminal = Self(session);
        terminal.shows("`:help` lists the commands").prompts("0 s");
        terminal
    }

    fn types(&mut self, keys: &str) -> &mut Self {
        self.0.send(keys).unwrap();
        self.0.flush().unwrap();
        self
    }

    /// Waits for this text, after all that was waited for before.
    #[track_caller]
    fn shows(&mut self, text: &str) -> &mut Self {
        self.0.exp_string(text).unwrap();
        self
    }

    #[track_caller]
    fn prompts(&mut self, time: &str) -> &mut Self {
        self.shows(READING).shows(&format!("{time}> "))
    }

    /// Ends the input, and passes over its echo.
    #[track_caller]
    fn enters(&mut self, keys: &str) -> &mut Self {
        self.types(keys).types("\r").shows(HAS_READ)
    }

    #[track_caller]
    fn answers(&mut self, input: &str, answer: &str) -> &mut Self {
        self.enters(input).shows(&format!("{answer}\r\n")).shows(READING)
    }

    #[track_caller]
    fn leaves(&mut self) {
        self.types(CTRL_D).0.exp_eof().unwrap();
        let status = self.0.process().wait().unwrap();
        assert!(matches!(status, rexpect::process::WaitStatus::Exited(_, 0)), "{status:?}");
    }
}

#[test]
fn tab_completes_types_parameters_names_fields_commands_and_files() {
    let folder = Folder::with(&[("two words.sdl", "print(6 * 7);")]);
    let mut terminal = Terminal::open(&folder);
    terminal.enters("let bullock = create Mech\t(agg\t2.5)").prompts("0 s");
    terminal.answers("bullo\t.agg\t * 3", "7.5");
    terminal.enters(":obj\t").shows("MechanicalBull(aggressiveness = 2.5").prompts("0 s");
    terminal.answers(":load tw\t", "42").leaves();
}

#[test]
fn the_line_is_highlighted_and_a_create_has_a_hint() {
    let folder = Folder::default();
    let mut terminal = Terminal::open(&folder);
    terminal.types("let s = [\"a\", 12] // why");
    terminal.shows("\x1b[35mlet\x1b[0m s = [\x1b[32m\"a\"\x1b[0m, \x1b[36m12\x1b[0m] \x1b[90m// why\x1b[0m");
    terminal.types(CTRL_C).prompts("0 s");
    terminal.types("create MechanicalBull(").shows("\x1b[90maggressiveness: Float = 1 in 0..=10, meanness");
    terminal.enters(")").shows("MechanicalBull 1: ").prompts("0 s").leaves();
}

#[test]
fn a_type_takes_several_lines_and_an_error_returns_to_the_prompt() {
    let folder = Folder::default();
    let mut terminal = Terminal::open(&folder);
    terminal.enters("type Counter {\rvar n = 0;\ron step { n += 1; }\r}").prompts("0 s");
    terminal.enters("let c = create Countr()").shows("did you mean `Counter`?").prompts("0 s");
    terminal.enters("let c = create Counter()").prompts("0 s");
    terminal.enters(":run 3 s").prompts("3 s").answers("c.n", "300");
    terminal.enters(":rewind 2 s").shows("rewound to 1 s; 1 later input is dropped").prompts("1 s");
    terminal.answers("c.n", "100").leaves();
}

#[test]
fn ctrl_c_stops_each_endless_input_and_keeps_the_world() {
    let folder = Folder::default();
    let mut terminal = Terminal::open(&folder);
    terminal.enters("let n = 0; let bull = create MechanicalBull(aggressiveness = 4.5)").prompts("0 s");
    // Each input prints once it is under way. There are several, because the line editor installs its own signal
    // handler whenever it reads, and the REPL must get Ctrl-C back each time.
    for endless in [
        "while true { n += 1; if n == 1000 { print(6 * 7); } }",
        "wait 1 s; print(6 * 7); wait until n < 0",
        "after 1 s { print(6 * 7); } while true { wait 1 s; }",
    ] {
        terminal.enters(endless).shows("42\r\n").types(CTRL_C).shows("interrupted").shows(READING);
        terminal.answers("[n >= 1000, bull.aggressiveness == 4.5]", "[true, true]");
        terminal.answers(":tasks", "there are no tasks or monitors");
    }
    terminal.enters("after 1 s { print(6 * 7); }").shows(READING);
    terminal.enters(":run 1000000 h").shows("42\r\n").types(CTRL_C).shows("interrupted").shows(READING);
    terminal.answers("bull.aggressiveness * 2", "9").leaves();
}

#[test]
fn a_rewind_and_a_replay_stop_an_endless_loop_where_ctrl_c_did() {
    let folder = Folder::default();
    let mut terminal = Terminal::open(&folder);
    terminal.enters("let n = 0; while true { n += 1; if n == 1000 { print(6 * 7); } }").shows("42\r\n");
    terminal.types(CTRL_C).shows("interrupted").prompts("0 s");
    terminal.enters("create Resource(capacity = n)").prompts("0 s").enters(":run 2 s").prompts("2 s");
    terminal.enters(":rewind 1 s").prompts("1 s").enters(":journal run.json").prompts("1 s").leaves();
    folder.sdl("replay run.json").exits(0).tells("verified");
}

#[test]
fn lines_that_are_typed_ahead_are_kept() {
    let folder = Folder::default();
    let mut terminal = Terminal::open(&folder);
    terminal.types("let n = 6\rn *= 7\rn\r").shows("42\r\n").prompts("0 s").leaves();
}

#[test]
fn the_prompt_stays_on_the_terminal_when_the_output_goes_to_a_file() {
    let folder = Folder::default();
    let mut shell = Command::new("sh");
    shell.args(["-c", "exec \"$0\" > out.txt"]).arg(command::binary());
    let mut terminal = Terminal::running(&folder, shell);
    terminal.enters("6 * 7").prompts("0 s").leaves();
    assert_eq!(folder.read("out.txt"), "42\n");
}

#[test]
fn history_lasts_to_the_next_session() {
    let folder = Folder::default();
    Terminal::open(&folder).answers("max(6 * 7,\r1)", "42").leaves();
    Terminal::open(&folder).answers(UP, "42").leaves();
    assert!(folder.read("sdl/history").contains("6 * 7"));
}
