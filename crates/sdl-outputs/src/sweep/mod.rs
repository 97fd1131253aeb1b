//! Many runs of one program: over a grid of its `param`s, random samples of them, and seeds.

mod boundary;
pub(crate) mod cases;
pub(crate) mod failure_share;
#[cfg(feature = "viewer")]
pub(crate) mod page;
mod plan;
pub(crate) mod redraw;
pub(crate) mod resume;
mod row;
mod search;
mod table;
pub(crate) mod units;

use std::ops::ControlFlow;
use std::sync::Mutex;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

pub use row::Row;
use sdl::internal::given_params;
use sdl::{Canceller, Domain, Error, Fault, Field, Program, Settings, Value};
pub use search::Found;
pub use table::Table;

/// More than any one machine can use, and few enough to start.
const MOST_JOBS: usize = 1024;

/// Each job may be this many rows ahead of the one that is awaited, so that memory stays flat.
const LEAD_PER_JOB: usize = 128;

/// A study. Its rows are numbered in a fixed order: the first varied `param` changes slowest, and the seed fastest.
///
/// ```
/// # use sdl_host as sdl;
/// # use sdl_outputs::sweep::Sweep;
/// let program = sdl::Engine::new().compile("gap.sdl", "param gap = 1 m in 0 m..=9 m; expect gap > 2 m;")?;
/// let sweep = Sweep::new(&program, sdl::Settings::default()).vary("gap", [1.0, 3.0])?;
/// assert_eq!([0, 1].map(|index| sweep.row(index).verdict), [sdl::Verdict::Fail, sdl::Verdict::Pass]);
/// # Ok::<(), sdl::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Sweep {
    program: Program,
    settings: Settings,
    axes: Vec<Axis>,
    samples: Option<u64>,
    seeds: u64,
    boundary: Option<Field>,
    /// The budget of a search, if it is one.
    most_runs: Option<u64>,
    keeps_logs: bool,
    canceller: Canceller,
    senseless_points: redraw::SenselessPoints,
    units: Vec<crate::units::WrittenUnit>,
}

/// One dimension of the grid: the `param`s that change together.
#[derive(Clone, Debug)]
struct Axis {
    case_count: u64,
    /// Each `param` with its value in every case, which is `None` where it keeps its default.
    columns: Vec<(Field, Vec<Option<Value>>)>,
    /// The seed of each case, if a table of cases gives them.
    seeds: Vec<Option<i64>>,
}

impl Sweep {
    /// A sweep of one row. `settings` hold for every run.
    pub fn new(program: &Program, settings: Settings) -> Self {
        Self {
            program: program.clone(),
            settings: settings.margin(true),
            axes: Vec::new(),
            samples: None,
            seeds: 1,
            boundary: None,
            most_runs: None,
            keeps_logs: false,
            canceller: Canceller::default(),
            senseless_points: redraw::SenselessPoints::default(),
            units: crate::units::declared_units(program),
        }
    }

    /// Makes each row hold what its run has logged.
    #[must_use]
    pub fn keep_logs(self) -> Self {
        Self { keeps_logs: true, ..self }
    }

    /// Stops [`run`](Self::run), and the runs under way.
    pub fn canceller(&self) -> Canceller {
        self.canceller.clone()
    }

    /// [Packs](Program::pack) its program, with each data file that a `param` can name, and `more`.
    pub fn pack(&self, more: &[String]) -> Result<Vec<u8>, Error> {
        let mut values = Vec::new();
        for field in self.program.params() {
            values.extend(field.default_value());
            if let Some(Domain::Choices(choices)) = field.domain() {
                values.extend(choices);
            }
        }
        values.extend(self.axes.iter().flat_map(|axis| &axis.columns).flat_map(|(_, values)| values.iter().flatten()));
        values.extend(given_params(&self.settings).iter().map(|(_, value)| value));
        self.program.pack(values, more)
    }

    /// Runs these rows on `jobs` threads, and hands them to `take` in the order given, until that breaks off.
    ///
    /// It fails at a sample for which no draw meets the script's `require`s.
    pub fn run(
        &self,
        rows: impl Iterator<Item = u64> + Send,
        jobs: usize,
        take: impl FnMut(Row) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        if self.most_runs.is_some() {
            return Err(refusal("the rows of a search depend on each other, so only `search` can run them"));
        }
        check_jobs(jobs)?;
        self.run_in_order(rows, jobs, |index| self.row(index), take)
    }

    fn run_in_order(
        &self,
        rows: impl Iterator<Item = u64> + Send,
        jobs: usize,
        run_row: impl Fn(u64) -> Row + Sync,
        mut take: impl FnMut(Row) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        let (order, awaited) = sync_channel(jobs * LEAD_PER_JOB);
        // A run that takes no step never looks at the canceller, so the queue does.
        let rows = rows.take_while(|_| !self.canceller.is_set());
        let queue = Mutex::new(Queue { rows, order: Some(order) });
        let work = || {
            while let Some((index, result)) = queue.lock().ok().and_then(|mut queue| queue.next()) {
                _ = result.send(run_row(index));
            }
        };
        std::thread::scope(|scope| {
            let started = (0..jobs).filter(|_| std::thread::Builder::new().spawn_scoped(scope, work).is_ok()).count();
            if started == 0 {
                return Err(refusal("cannot start a thread"));
            }
            for result in awaited {
                let Ok(row) = result.recv() else { break };
                if row.has_given_up {
                    return Err(self.giving_up(&row));
                }
                if row.is_cut_short || take(row).is_break() {
                    break;
                }
            }
            Ok(())
        })
    }
}

/// The rows that no job has started yet.
struct Queue<Rows> {
    rows: Rows,
    /// Each row's result has a channel of its own, which is sent through here as the row starts. So the results are
    /// awaited in order, whichever job ends first.
    order: Option<SyncSender<Receiver<Row>>>,
}

impl<Rows: Iterator<Item = u64>> Queue<Rows> {
    /// The next row, with where to send its result. At the end `order` is dropped, which ends the wait for results.
    fn next(&mut self) -> Option<(u64, SyncSender<Row>)> {
        let order = self.order.take()?;
        let index = self.rows.next()?;
        let (sender, receiver) = sync_channel(1);
        order.send(receiver).ok()?;
        self.order = Some(order);
        Some((index, sender))
    }
}

fn check_jobs(jobs: usize) -> Result<(), Error> {
    if (1..=MOST_JOBS).contains(&jobs) {
        return Ok(());
    }
    Err(refusal(format!("the number of jobs must be from 1 to {MOST_JOBS}, but is {jobs}")))
}

fn refusal(message: impl Into<String>) -> Error {
    Fault::from(message.into()).into()
}
