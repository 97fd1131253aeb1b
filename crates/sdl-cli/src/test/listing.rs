//! What `sdl test` prints: a line for each scenario, the details of those that went wrong, and the totals.

use sdl::Verdict;
use sdl_outputs::internal::Case;

use crate::{Exit, console};

/// Of each stream only this many lines are shown, so that one scenario cannot bury the others or swell the JUnit file.
const MOST_LINES: usize = 40;

/// A line is cut short after this many characters, for the same reason.
const LONGEST_LINE: usize = 300;

#[derive(Default)]
pub struct Listing {
    cases: Vec<Case>,
}

impl Listing {
    pub fn add(&mut self, case: Case) {
        // After Ctrl-C there may be hundreds that have not run, which the totals only count.
        if case.verdict != Verdict::Interrupted {
            console::print(headline(&case));
            // The log of a CI job is a pipe, and should still show how far the suite has come.
            console::flush();
        }
        self.cases.push(case);
    }

    pub fn finish(&self) {
        for case in &self.cases {
            if matches!(case.verdict, Verdict::Fail | Verdict::Error) && !case.details.is_empty() {
                console::print(format_args!("\n---- {} ----", case.name));
                for line in case.details.lines() {
                    console::print(format!("    {line}").trim_end());
                }
            }
        }
        let errors = self.count(Verdict::Error);
        let mut totals = format!(
            "{} passed, {} failed, {errors} {}, {} skipped",
            self.count(Verdict::Pass),
            self.count(Verdict::Fail),
            if errors == 1 { "error" } else { "errors" },
            self.count(Verdict::Discarded),
        );
        let interrupted = self.count(Verdict::Interrupted);
        if interrupted > 0 {
            totals += &format!(", {interrupted} interrupted");
        }
        console::print(format_args!("\n{totals}"));
    }

    pub fn cases(&self) -> &[Case] {
        &self.cases
    }

    pub fn exit(&self) -> Exit {
        if self.count(Verdict::Interrupted) > 0 {
            Exit::Interrupted
        } else if self.count(Verdict::Error) > 0 {
            Exit::RunTimeError
        } else if self.count(Verdict::Fail) > 0 {
            Exit::Failed
        } else {
            Exit::Passed
        }
    }

    fn count(&self, verdict: Verdict) -> usize {
        self.cases.iter().filter(|case| case.verdict == verdict).count()
    }
}

fn headline(case: &Case) -> String {
    let word = match case.verdict {
        Verdict::Pass => "pass",
        Verdict::Fail => "FAIL",
        Verdict::Discarded => "skip",
        _ => "ERROR",
    };
    let separator = if case.message.is_empty() { "" } else { ": " };
    format!("{word:5} {}{separator}{}", case.name, case.message)
}

/// The first lines of a text, safe for a terminal. Each ends in a line break.
pub fn excerpt(text: &str) -> String {
    let mut lines = text.trim_end().lines();
    let mut shown = String::new();
    for line in lines.by_ref().take(MOST_LINES) {
        shown += &one_line(line);
        shown += "\n";
    }
    if lines.next().is_some() {
        shown += "… `sdl run` shows the rest\n";
    }
    shown
}

/// The start of a text, as one line that is safe for a terminal.
pub fn one_line(text: &str) -> String {
    match text.char_indices().nth(LONGEST_LINE) {
        Some((end, _)) => sdl::printable(&text[..end]) + "…",
        None => sdl::printable(text),
    }
}
