//! One run of a sweep, and what is kept of it.

use std::sync::mpsc::{channel, sync_channel};

use super::Sweep;
use sdl::internal::cells::columns;
use sdl::internal::{data_files, given_seed, share_canceller};
use sdl::{
    Diagnostic, Ending, Error, Event, InputFile, Margin, Params, Record, Run, Settings, Severity, Status, Value,
    Verdict,
};

/// One row of a sweep.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Row {
    /// Its place in the sweep, from 0.
    pub index: u64,
    /// The values of the varied `param`s in its run. Of a boundary that was not found, this is the end that was run.
    pub params: Params,
    /// The seed of its run.
    pub seed: i64,
    /// What its run came to. An error in one run ends no other.
    pub verdict: Verdict,
    /// The first error, or else the message of a `require` that is not met, or else the first failure.
    pub message: String,
    /// The first few warnings of its run.
    pub warnings: Vec<Diagnostic>,
    /// The data files that its run has read.
    pub data_files: Vec<InputFile>,
    /// Those that have a sample.
    pub records: Vec<Record>,
    /// Of each `expect` that was tested. A run that is discarded or has an error has none.
    pub margins: Vec<Margin>,
    /// Whether a boundary was searched for and found.
    pub is_on_the_boundary: bool,
    /// How many draws of its sample were discarded before this one.
    pub discarded_draws: u64,
    /// Whether the failures lie above that boundary, and not below it.
    #[cfg_attr(not(feature = "viewer"), allow(dead_code))]
    pub(super) fails_above: bool,
    /// Each with its table, and its columns from `time` on.
    pub(super) logs: Vec<(String, Vec<(String, Value)>)>,
    pub(super) is_cut_short: bool,
    pub(super) unmet_requirement: Option<Diagnostic>,
    /// Whether its sample was drawn as often as is allowed, and always discarded.
    pub(super) has_given_up: bool,
}

impl Row {
    /// How near its run has come to failing, in SI: the least of its margins.
    pub fn margin(&self) -> Option<f64> {
        self.margins.iter().map(|margin| margin.value).min_by(f64::total_cmp)
    }
}

/// More would only repeat each other.
const MOST_WARNINGS: usize = 5;

impl Sweep {
    /// Runs one row, on this thread.
    pub fn row(&self, index: u64) -> Row {
        self.accepted_draw(index)
    }

    pub(super) fn row_of_draw(&self, index: u64, draw: u64) -> Row {
        let params = self.point(index, draw);
        match &self.boundary {
            Some(field) => super::boundary::search(field, |value| {
                let params = params.iter().map(|(name, value)| (name, value.clone())).chain([(field.name(), value)]);
                self.one_run(index, draw, params.collect())
            }),
            None => self.one_run(index, draw, params),
        }
    }

    /// The seed that a draw's run would have, found without running it.
    pub(super) fn planned_seed(&self, index: u64, draw: u64, params: &Params) -> i64 {
        let of_the_script = || self.program.prepare(self.settings_with(params)).ok()?.world().setting("seed").ok();
        self.seed(index, draw, given_seed(&self.settings).or_else(of_the_script).unwrap_or(0))
    }

    fn settings_with(&self, params: &Params) -> Settings {
        let mut settings = self.settings.clone();
        for (name, value) in params.iter() {
            settings = settings.param(name, value.clone());
        }
        settings
    }

    pub(super) fn one_run(&self, index: u64, draw: u64, params: Params) -> Row {
        let settings = self.settings_with(&params);
        let mut row = Row {
            index,
            params,
            seed: self.seed(index, draw, given_seed(&self.settings).unwrap_or(0)),
            verdict: Verdict::Error,
            message: String::new(),
            warnings: Vec::new(),
            data_files: Vec::new(),
            records: Vec::new(),
            margins: Vec::new(),
            is_on_the_boundary: false,
            fails_above: false,
            logs: Vec::new(),
            is_cut_short: false,
            discarded_draws: 0,
            unmet_requirement: None,
            has_given_up: false,
        };
        match self.prepare(settings, index, draw) {
            Ok(run) => self.finish(run, &mut row),
            Err(refusal) => row.message = refusal.diagnostics().first().map_or("", Diagnostic::message).into(),
        }
        row
    }

    /// A script may work its seed out from its `param`s, so only a run can tell it.
    fn prepare(&self, settings: Settings, index: u64, draw: u64) -> Result<Run, Error> {
        let run = self.program.prepare(settings.clone())?;
        let first = run.world().setting::<i64>("seed")?;
        let seed = self.seed(index, draw, first);
        if seed == first { Ok(run) } else { self.program.prepare(settings.seed(seed)) }
    }

    /// A case may leave a varied `param` at its default. That can follow from other `param`s, so only the run knows it.
    fn fill_in_defaults(&self, params: &mut Params, run: &Run) {
        if self.params().all(|field| params.get(field.name()).is_some()) {
            return;
        }
        let used = run.params();
        let value_of = |name| params.get(name).or(used.get(name)).cloned();
        let filled = self.params().filter_map(|field| Some((field.name(), value_of(field.name())?))).collect();
        *params = filled;
    }

    fn finish(&self, mut run: Run, row: &mut Row) {
        let (problem_sender, problems) = channel();
        let (warning_sender, warnings) = sync_channel(MOST_WARNINGS);
        let (log_sender, logs) = channel();
        share_canceller(&mut run, &self.canceller);
        run.on_print(|_| ());

        // The last message that is sent is the first error, or else the first failure.
        let mut worst = Verdict::Pass;
        run.on_report(move |diagnostic| {
            let verdict = match diagnostic.severity() {
                Severity::Error => Verdict::Error,
                Severity::Failure => Verdict::Fail,
                _ => {
                    _ = warning_sender.try_send(diagnostic.clone());
                    return;
                }
            };
            if verdict > worst {
                worst = verdict;
                _ = problem_sender.send(diagnostic.message().to_owned());
            }
        });
        if self.keeps_logs {
            run.subscribe(move |world, event| {
                if let Event::Logged { table, row, .. } = *event {
                    _ = log_sender.send((table.to_owned(), columns(row, world)));
                }
            });
        }

        // An error was reported when it happened.
        _ = run.finish();
        self.fill_in_defaults(&mut row.params, &run);
        row.verdict = run.verdict();
        let summary = run.summary();
        row.records = summary.records;
        if matches!(row.verdict, Verdict::Pass | Verdict::Fail) {
            row.margins = summary.margins;
        }
        row.logs = logs.try_iter().collect();
        row.warnings = warnings.try_iter().collect();
        row.data_files = data_files(&run);
        row.message = problems.try_iter().last().unwrap_or_default();
        if row.verdict == Verdict::Discarded
            && let Some(unmet) = run.unmet_requirement()
        {
            row.message = unmet.message().into();
            row.unmet_requirement = Some(unmet);
        }
        row.seed = run.world().setting("seed").unwrap_or(row.seed);
        row.is_cut_short = run.status() == Status::Ended(Ending::Interrupted);
    }
}
