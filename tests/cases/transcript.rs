//! Checks a REPL session as a terminal shows it: prompts such as `2 s> `, inputs, and all that comes back.

use libtest_mimic::Failed;
use sdl_tests::command;
use sdl_tests::folder::Folder;

pub fn check(transcript: &str) -> Result<(), Failed> {
    let mut typed = String::new();
    let mut expected = String::new();
    let mut lines = transcript.lines();
    while let Some(line) = lines.next() {
        let Some((time, input)) = line.split_once("> ").filter(|(prompt, _)| is_time(prompt)) else {
            expected += line;
            expected += "\n";
            continue;
        };
        // Piped input has no prompt, so the session so far is repeated and asked for its time.
        compare(&format!("{typed}time\n"), &format!("{expected}{time}\n"))?;
        let mut input = format!("{input}\n");
        while !input.starts_with(':') && sdl::syntax::is_unfinished(&input) {
            input += lines.next().ok_or("the last input is unfinished")?;
            input += "\n";
        }
        typed += &input;
    }
    compare(&typed, &expected)
}

fn is_time(text: &str) -> bool {
    text.strip_suffix(" s").is_some_and(|number| number.parse::<f64>().is_ok())
}

fn compare(typed: &str, expected: &str) -> Result<(), Failed> {
    let shown = command::run_merged(Folder::default().path(), &["repl"], typed.as_bytes()).stdout;
    if shown.trim_end() == expected.trim_end() {
        return Ok(());
    }
    Err(format!("the REPL shows\n{shown}\nand the page has\n{expected}").into())
}
