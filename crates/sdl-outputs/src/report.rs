//! What a run has come to, as JSON or as JUnit's XML.

use std::io::{self, Write};

use serde_json::{Value as Json, json};

use crate::Sink;
use crate::junit::{Case, write_junit};
use sdl::internal::cells::{number, object};
use sdl::{Diagnostic, Error, Event, Run, Severity, Verdict, View, Writer};

/// Raised when a key is lost, or changes its meaning. Keys may be added.
const VERSION: u32 = 1;

/// Of each severity. The counts take in the rest.
const MOST_DIAGNOSTICS: usize = 1000;

pub struct Report {
    to: Sink,
    is_junit: bool,
    /// Each with its time.
    diagnostics: Vec<(f64, Diagnostic)>,
    counts: [usize; 3],
}

impl Report {
    pub fn json(to: Sink) -> Self {
        Self { to, is_junit: false, diagnostics: Vec::new(), counts: [0; 3] }
    }

    pub fn junit(to: Sink) -> Self {
        Self { is_junit: true, ..Self::json(to) }
    }

    fn to_json(&self, run: &Run) -> Json {
        let summary = run.summary();
        let records = summary.records.iter().map(|record| {
            let [min, max, mean, last] = [record.min, record.max, record.mean, record.last].map(number);
            (
                &record.name,
                json!({"unit": record.dimension.to_string(), "min": min, "max": max, "mean": mean, "last": last}),
            )
        });
        let events = summary
            .events
            .iter()
            .map(|tally| (&tally.kind, json!({"count": tally.count, "first_time": tally.first_time})));
        let diagnostics = self.diagnostics.iter().map(|(time, diagnostic)| timed(*time, diagnostic));
        let mut outcome = json!({
            "time": run.time(),
            "ending": run.status().to_string(),
            "verdict": run.verdict().to_string(),
            "passed": summary.passed,
            "failed": summary.failed,
            "errors": summary.errors,
            "margin": summary.margin().map(|margin| number(margin.value)),
            "digest": run.digest().map(|digest| format!("{digest:032x}")),
            "records": records.collect::<Json>(),
            "events": events.collect::<Json>(),
            "objects": summary.objects.iter().cloned().collect::<Json>(),
            "diagnostics": diagnostics.collect::<Json>(),
        });
        if let Some(unmet) = run.unmet_requirement() {
            outcome["unmet_requirement"] = described(&unmet);
        }
        with(heading("sdl-report", VERSION, run), outcome)
    }

    fn case(&self, run: &Run) -> Case {
        let problems = || {
            self.diagnostics
                .iter()
                .map(|(_, diagnostic)| diagnostic)
                .filter(|problem| problem.severity() != Severity::Warning)
        };
        let worst = problems().find(|problem| problem.severity() == Severity::Error).or(problems().next());
        let unmet = run.unmet_requirement().filter(|_| run.verdict() == Verdict::Discarded);
        Case {
            name: run.program().name().into(),
            verdict: run.verdict(),
            message: unmet.as_ref().or(worst).map_or("", Diagnostic::message).into(),
            details: problems().map(|problem| format!("{problem}\n")).collect(),
        }
    }
}

impl Writer for Report {
    fn hear(&mut self, world: &View, event: &Event) -> io::Result<()> {
        if let Event::Reported(diagnostic) = *event {
            let count = &mut self.counts[diagnostic.severity() as usize];
            *count += 1;
            if *count <= MOST_DIAGNOSTICS {
                self.diagnostics.push((world.time(), diagnostic.clone()));
            }
        }
        Ok(())
    }

    fn close(&mut self, run: &Run) -> io::Result<()> {
        if self.is_junit {
            let case = self.case(run);
            return write_junit(&mut self.to, run.program().name(), &[case]);
        }
        let report = self.to_json(run);
        writeln!(self.to, "{report:#}").and_then(|()| self.to.flush())
    }
}

fn errors_in(refusal: &Error) -> impl Iterator<Item = &Diagnostic> {
    refusal.diagnostics().iter().filter(|diagnostic| diagnostic.severity() == Severity::Error)
}

pub fn refusal_as_junit(refusal: &Error, script: &str) -> Option<String> {
    let message = errors_in(refusal).next().map_or("", Diagnostic::message).into();
    let case = Case { name: script.into(), verdict: Verdict::Error, message, details: format!("{refusal}\n") };
    let mut xml = Vec::new();
    write_junit(&mut xml, script, &[case]).ok()?;
    String::from_utf8(xml).ok()
}

pub fn refusal_as_json(refusal: &Error, script: &str) -> String {
    let diagnostics = refusal.diagnostics().iter().map(|diagnostic| timed(0.0, diagnostic));
    let report = json!({
        "format": "sdl-report",
        "version": VERSION,
        "release": env!("CARGO_PKG_VERSION"),
        "script": script,
        "step": null,
        "seed": null,
        "params": {},
        "time": 0.0,
        "ending": "refused",
        "verdict": Verdict::Error.to_string(),
        "passed": 0,
        "failed": 0,
        "errors": errors_in(refusal).count(),
        "margin": null,
        "digest": null,
        "records": {},
        "events": {},
        "objects": {},
        "diagnostics": diagnostics.collect::<Json>(),
    });
    format!("{report:#}\n")
}

fn timed(time: f64, diagnostic: &Diagnostic) -> Json {
    with(json!({"time": time, "severity": diagnostic.severity().to_string()}), described(diagnostic))
}

/// What a file starts with: its format, and all that is needed to repeat the run.
pub fn heading(format: &str, version: u32, run: &Run) -> Json {
    json!({
        "format": format,
        "version": version,
        "release": env!("CARGO_PKG_VERSION"),
        "script": run.program().name(),
        "step": run.dt(),
        "seed": run.world().setting::<i64>("seed").ok(),
        "params": object(&run.params(), &run.world()),
    })
}

pub fn described(diagnostic: &Diagnostic) -> Json {
    let place = diagnostic.place();
    let (line, column) = place.map(|place| place.start()).unzip();
    json!({"message": diagnostic.message(), "label": diagnostic.label(), "file": place.map(|place| place.file()), "line": line, "column": column})
}

fn with(first: Json, second: Json) -> Json {
    [first, second]
        .into_iter()
        .flat_map(|part| if let Json::Object(keys) = part { keys } else { Default::default() })
        .collect()
}
