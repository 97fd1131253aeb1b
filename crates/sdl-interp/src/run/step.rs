//! The step: every object moves on its own, on any thread, and whatever else it asks for is queued.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use rayon::ThreadPool;
use sdl_sim::engine::{Chunk, Outcome, Phase, Write};

use super::meter::SECOND_CHANCES;
use super::stepper::{Share, Shared, Stepper};
use super::{Driver, Ended, Ending};
use crate::vm::batch::LANES;
use crate::vm::stack::Stack;

/// The objects in a chunk: enough to make its set-up negligible, and few enough for its columns to stay in the cache.
const LARGEST_CHUNK: usize = 4 * LANES;

const SMALLEST_CHUNK: usize = 256;

/// Each thread gets at least this many chunks, so that one that is done early can take over from another.
const CHUNKS_PER_THREAD: usize = 4;

/// A smaller world has stepped before another thread has woken up.
const FEWEST_OBJECTS_FOR_THREADS: usize = 2000;

/// How often a thread with nothing left looks for the others before it sleeps, which would cost more than a chunk.
const SPINS: usize = 2000;

impl Driver<'_> {
    /// Gives the requests and the writes, in the order in which they are to be dealt with.
    pub(super) fn step(&mut self) -> Result<Outcome, Ended> {
        self.run_systems(Phase::BeforeStep)?;
        let run = &mut *self.run;
        let mut moving = run.world.begin_step();
        let pool =
            run.helpers.as_deref().filter(|_| moving.count() >= FEWEST_OBJECTS_FOR_THREADS || run.disorder.is_some());
        let even_share = |pool: &ThreadPool| moving.count() / (CHUNKS_PER_THREAD * (pool.current_num_threads() + 1));
        let size = pool.map_or(LARGEST_CHUNK, |pool| {
            even_share(pool).next_multiple_of(SMALLEST_CHUNK).clamp(SMALLEST_CHUNK, LARGEST_CHUNK)
        });
        let mut chunks = moving.chunks(&run.world, run.disorder.as_mut().map_or(size, |random| 1 << random.index(7)));
        if let Some(random) = &mut run.disorder {
            (1..chunks.len()).rev().for_each(|last| chunks.swap(last, random.index(last + 1)));
        }
        let shared = Shared {
            code: self.code,
            memory: &run.memory,
            tree: &run.tree,
            is_cancelled: self.host.cancellation(),
            meter: run.meter.fresh(),
            uses_batches: run.uses_batches,
            chances: match run.is_interactive {
                true => usize::MAX,
                false => usize::from(run.goes_on_after_errors) * SECOND_CHANCES as usize,
            },
            runaways: Mutex::default(),
            skips_above: AtomicU64::new(u64::MAX),
            held_bytes: AtomicUsize::new(0),
        };
        let Share { mut outcome, mut troubles, fuel_spent } = match pool {
            Some(pool) => step_together(pool, &shared, &mut self.stack, chunks),
            None => step_alone(&shared, &mut self.stack, chunks.into_iter()),
        };
        let last = shared.runaways.into_inner().unwrap_or_else(PoisonError::into_inner).get(shared.chances).copied();
        run.is_torn = shared.skips_above.into_inner() < u64::MAX;
        run.world.commit(moving, &mut outcome);
        run.meter.note_spent(fuel_spent);

        if !troubles.is_empty() && self.host.is_cancelled() {
            run.ending = Some(Ending::Interrupted);
        }
        troubles.extend(outcome.faults.drain(..).map(|(object, fault)| (object, fault.into())));
        troubles.sort_by_key(|(object, _)| *object);
        for (object, trouble) in troubles {
            self.run.goes_on_after_errors &= last != Some(object.bits());
            self.report(trouble.within(format_args!("in the step of {}", self.run.world.name(object))))?;
        }
        Ok(outcome)
    }

    /// Native code catches up with the step, once the clock has moved.
    pub(super) fn conclude_step(&mut self, writes: Vec<Write>) -> Result<(), Ended> {
        for write in writes {
            self.run.world.tell(write).or_else(|fault| self.report(fault.into()))?;
        }
        self.run_systems(Phase::AfterStep)
    }

    fn run_systems(&mut self, phase: Phase) -> Result<(), Ended> {
        self.run.world.run_systems(phase).into_iter().try_for_each(|fault| self.report(fault.into()))
    }
}

fn step_alone<'a>(shared: &Shared, stack: &mut Stack, chunks: impl Iterator<Item = Chunk<'a>>) -> Share {
    let mut stepper = Stepper::new(shared, stack);
    chunks.for_each(|chunk| stepper.step_chunk(chunk));
    stepper.finish()
}

/// The calling thread works beside those of the pool.
fn step_together(pool: &ThreadPool, shared: &Shared, stack: &mut Stack, chunks: Vec<Chunk>) -> Share {
    let threads = pool.current_num_threads() + 1;
    let chunks: Vec<_> = chunks.into_iter().map(|chunk| Mutex::new(Some(chunk))).collect();
    let (shares, finished) = (Mutex::new(Vec::new()), AtomicUsize::new(0));
    let work = |thread: usize, stack: &mut Stack| {
        // Its own chunks first, which are still in its cache from the last step. Then what others have not reached.
        let order = chunks.iter().skip(thread).step_by(threads).chain(chunks.iter().rev());
        let share = step_alone(shared, stack, order.filter_map(|chunk| chunk.try_lock().ok()?.take()));
        shares.lock().unwrap_or_else(PoisonError::into_inner).push(share);
        finished.fetch_add(1, Ordering::Relaxed);
    };
    pool.in_place_scope(|scope| {
        scope.spawn_broadcast(|_, context| {
            let mut stack = Stack::borrow(shared.code);
            work(context.index() + 1, &mut stack);
            stack.give_back();
        });
        work(0, stack);
        (0..SPINS).take_while(|_| finished.load(Ordering::Relaxed) < threads).for_each(|_| std::hint::spin_loop());
    });
    let mut whole = Share::default();
    for share in shares.into_inner().unwrap_or_else(PoisonError::into_inner) {
        whole.outcome.requests.extend(share.outcome.requests);
        whole.outcome.writes.extend(share.outcome.writes);
        whole.outcome.faults.extend(share.outcome.faults);
        whole.troubles.extend(share.troubles);
        whole.fuel_spent += share.fuel_spent;
    }
    whole
}
