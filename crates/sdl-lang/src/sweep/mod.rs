//! Many runs of one program: over a grid of its `param`s, random samples of them, and seeds.

mod boundary;
mod plan;
mod row;
mod table;

use std::ops::ControlFlow;
use std::sync::Mutex;
use std::sync::mpsc::sync_channel;

use crate::{Canceller, Error, Field, Program, Settings, Value};
pub use row::Row;
pub use table::Table;

/// More than any one machine can use, and few enough to start.
const MOST_JOBS: usize = 1024;

/// Each job may be this many rows ahead of the one that is awaited, so that memory stays flat.
const LEAD_PER_JOB: usize = 128;

/// A study. Its rows are numbered in a fixed order: the first varied `param` changes slowest, and the seed fastest.
///
/// ```
/// let program = sdl::Engine::new().compile("gap.sdl", "param gap = 1 m in 0 m..=9 m; expect gap > 2 m;")?;
/// let sweep = sdl::sweep::Sweep::new(&program, sdl::Settings::default()).vary("gap", [1.0, 3.0])?;
/// assert_eq!([0, 1].map(|index| sweep.row(index).verdict), [sdl::Verdict::Fail, sdl::Verdict::Pass]);
/// # Ok::<(), sdl::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Sweep {
    pub(crate) program: Program,
    pub(crate) settings: Settings,
    pub(crate) varied: Vec<(Field, Vec<Value>)>,
    samples: Option<u64>,
    seeds: u64,
    boundary: Option<Field>,
    keeps_logs: bool,
    canceller: Canceller,
}

impl Sweep {
    /// A sweep of one row. `settings` hold for every run.
    pub fn new(program: &Program, settings: Settings) -> Self {
        let (program, canceller) = (program.clone(), Canceller::default());
        Self {
            program,
            settings,
            varied: Vec::new(),
            samples: None,
            seeds: 1,
            boundary: None,
            keeps_logs: false,
            canceller,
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

    /// Runs these rows on `jobs` threads, and hands them to `take` in the order given, until that breaks off.
    pub fn run(
        &self,
        rows: impl Iterator<Item = u64> + Send,
        jobs: usize,
        mut take: impl FnMut(Row) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        if !(1..=MOST_JOBS).contains(&jobs) {
            return Err(Error::plain(format!("the number of jobs must be from 1 to {MOST_JOBS}, but is {jobs}")));
        }
        // A job queues the place for its row as it takes the number, so the places are in order.
        let (places, awaited) = sync_channel(jobs * LEAD_PER_JOB);
        // A run that takes no step never looks at the canceller.
        let next = Mutex::new(Some((rows.take_while(|_| !self.canceller.is_set()), places)));
        let take_a_turn = || {
            let (mut next, (hand_in, place)) = (next.lock().ok()?, sync_channel(1));
            let turn = next.as_mut().and_then(|(rows, places)| rows.next().filter(|_| places.send(place).is_ok()));
            next.take_if(|_| turn.is_none());
            turn.map(|index| (index, hand_in))
        };
        std::thread::scope(|scope| {
            let work =
                || std::iter::from_fn(take_a_turn).for_each(|(index, hand_in)| _ = hand_in.send(self.row(index)));
            let started = (0..jobs).filter(|_| std::thread::Builder::new().spawn_scoped(scope, work).is_ok()).count();
            if started == 0 {
                return Err(Error::plain("cannot start a thread"));
            }
            let mut rows =
                awaited.into_iter().map_while(|place| place.recv().ok()).take_while(|row: &Row| !row.is_cut_short);
            _ = rows.try_for_each(&mut take);
            Ok(())
        })
    }
}
