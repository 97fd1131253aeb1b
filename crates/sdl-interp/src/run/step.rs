//! The step: every object moves on its own, on any thread, and whatever else it asks for is queued.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use rayon::{ThreadPool, ThreadPoolBuilder};
use sdl_sim::engine::{Chunk, Outcome, Phase};
use sdl_sim::{Fault, Random};

use super::budget::{Budget, TOLERATED_OVERRUNS};
use super::stepper::{Shared, Stepper, ThreadResult};
use super::{Driver, Ended, Ending, Machine, Options};
use crate::vm::batch::LANES;
use crate::vm::probe::Activity;
use crate::vm::stack::Stack;

/// The objects in a chunk: enough to make its set-up negligible, and few enough for its columns to stay in the cache.
const LARGEST_CHUNK: usize = 4 * LANES;

const SMALLEST_CHUNK: usize = 256;

/// Each thread gets at least this many chunks, so that one that is done early can take over from another.
const CHUNKS_PER_THREAD: usize = 4;

/// A world with fewer objects has finished its step before another thread has woken up.
const FEWEST_OBJECTS_FOR_THREADS: usize = 2000;

/// How often the calling thread polls for the others to finish before it sleeps. Waking up costs more than a chunk.
const SPINS: usize = 2000;

/// More threads than any one computer can use on a step, and still few enough to start.
const MOST_THREADS: usize = 1024;

/// How objects and conditions are run. No result depends on any of it.
#[derive(Clone)]
pub struct Execution {
    /// The threads that step objects beside the caller's. Forks of a run share them.
    pool: Option<Arc<ThreadPool>>,
    shuffle: Option<Random>,
    pub uses_batches: bool,
    pub skips_quiet_steps: bool,
    pub batch_counts: BatchCounts,
}

/// How much has run in batches, so that a test can tell that they were used.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct BatchCounts {
    /// The steps of single objects.
    pub steps: u64,
    /// The tests of single conditions.
    pub conditions: u64,
}

impl Execution {
    pub fn new(options: &Options) -> Result<Self, Fault> {
        let threads = options.threads;
        if !(1..=MOST_THREADS).contains(&threads) {
            return Err(format!("the number of threads must be from 1 to {MOST_THREADS}, but is {threads}").into());
        }
        let mut pool = None;
        if threads > 1 {
            let started = ThreadPoolBuilder::new().num_threads(threads - 1).build();
            pool = Some(Arc::new(started.map_err(|error| format!("cannot start {threads} threads: {error}"))?));
        }
        let shuffle = options.shuffle_seed.map(Random::new);
        Ok(Self {
            pool,
            shuffle,
            uses_batches: options.uses_batches,
            skips_quiet_steps: options.skips_quiet_steps,
            batch_counts: BatchCounts::default(),
        })
    }

    pub fn use_one_thread(&mut self) {
        self.pool = None;
    }

    fn pool_for(&self, objects: usize) -> Option<&ThreadPool> {
        self.pool.as_deref().filter(|_| objects >= FEWEST_OBJECTS_FOR_THREADS || self.shuffle.is_some())
    }

    fn step_in_any_order(&mut self, shared: &Shared, stack: &mut Stack, mut chunks: Vec<Chunk>) -> ThreadResult {
        if let Some(random) = &mut self.shuffle {
            for last in (1..chunks.len()).rev() {
                chunks.swap(last, random.index(last + 1));
            }
        }
        match &self.pool {
            Some(pool) => step_together(pool, shared, stack, chunks),
            None => step_alone(shared, stack, chunks.into_iter()),
        }
    }

    fn chunk_size(&mut self, objects: usize) -> usize {
        if let Some(random) = &mut self.shuffle {
            return 1 << random.index(7);
        }
        let Some(pool) = self.pool_for(objects) else { return LARGEST_CHUNK };
        let even_share = objects / (CHUNKS_PER_THREAD * (pool.current_num_threads() + 1));
        even_share.next_multiple_of(SMALLEST_CHUNK).clamp(SMALLEST_CHUNK, LARGEST_CHUNK)
    }
}

impl Machine {
    /// How many objects may use up their budget in one step without ending the run.
    fn tolerated_overruns(&self) -> usize {
        if self.progress.is_interactive {
            usize::MAX
        } else if self.progress.goes_on_after_errors {
            TOLERATED_OVERRUNS as usize
        } else {
            0
        }
    }
}

impl Driver<'_> {
    /// Steps all objects. Gives their requests and writes, in the order in which they are to be dealt with.
    pub(super) fn step(&mut self) -> Result<Outcome, Ended> {
        self.machine.share_formulas();
        self.run_systems(Phase::BeforeStep)?;
        let machine = &mut *self.machine;
        let mut moving = machine.world.begin_step();
        let objects = moving.count();
        let chunk_size = machine.execution.chunk_size(objects);
        let shared = Shared {
            code: self.code,
            memory: &machine.memory,
            tree: &machine.tasks.tree,
            is_cancelled: self.host.cancellation(),
            budget: Budget::new(&machine.program.limits),
            uses_batches: machine.execution.uses_batches,
            tolerated_overruns: machine.tolerated_overruns(),
            overruns: Mutex::default(),
            skips_above: AtomicU64::new(u64::MAX),
            held_bytes: AtomicUsize::new(0),
        };
        let execution = &mut machine.execution;
        let result = if execution.pool_for(objects).is_none() && execution.shuffle.is_none() {
            let mut stepper = Stepper::new(&shared, &mut self.stack);
            moving.for_each_chunk(&machine.world, chunk_size, |chunk| stepper.step_chunk(chunk));
            stepper.finish()
        } else {
            let mut chunks = Vec::new();
            moving.for_each_chunk(&machine.world, chunk_size, |chunk| chunks.push(chunk));
            execution.step_in_any_order(&shared, &mut self.stack, chunks)
        };
        let ThreadResult { mut outcome, mut errors, cost, batched_steps } = result;
        machine.memory.enter(Activity::Other, 0);
        let overruns = shared.overruns.into_inner().unwrap_or_else(PoisonError::into_inner);
        let fatal_overrun = overruns.get(shared.tolerated_overruns).copied();
        machine.progress.has_partial_step = shared.skips_above.into_inner() < u64::MAX;
        machine.world.commit(moving, &mut outcome);
        machine.budget.note_cost_of_step(cost);
        machine.execution.batch_counts.steps += batched_steps;

        if !errors.is_empty() && self.host.is_cancelled() {
            machine.progress.ending = Some(Ending::Interrupted);
        }
        errors.extend(outcome.faults.drain(..).map(|(object, fault)| (object, fault.into())));
        // Errors are reported in the order of the objects, so that thread timing cannot reorder them.
        errors.sort_by_key(|(object, _)| *object);
        for (object, error) in errors {
            if fatal_overrun == Some(object.bits()) {
                self.machine.progress.goes_on_after_errors = false;
            }
            self.report(error.within(format_args!("in the step of {}", self.machine.world.name(object))))?;
        }
        Ok(outcome)
    }

    /// Once the clock has moved, tells native code of the step's writes, and carries out the step's requests.
    pub(super) fn conclude_step(&mut self, Outcome { writes, requests, .. }: Outcome) -> Result<(), Ended> {
        for write in writes {
            if let Err(fault) = self.machine.world.tell(write) {
                self.report(fault.into())?;
            }
        }
        self.run_systems(Phase::AfterStep)?;
        self.machine.creations.has_step_requests = true;
        self.handle_requests_between_tasks()?;
        for request in requests {
            if let Err(error) = self.handle_request(request) {
                self.report(error)?;
            }
            self.handle_requests_between_tasks()?;
        }
        self.machine.creations.has_step_requests = false;
        Ok(())
    }

    fn run_systems(&mut self, phase: Phase) -> Result<(), Ended> {
        let Machine { world, memory, .. } = &mut *self.machine;
        let faults = world.run_systems(phase, |name| memory.enter(Activity::System(name), 0));
        memory.enter(Activity::Other, 0);
        for fault in faults {
            self.report(fault.into())?;
        }
        Ok(())
    }
}

fn step_alone<'a>(shared: &Shared, stack: &mut Stack, chunks: impl Iterator<Item = Chunk<'a>>) -> ThreadResult {
    let mut stepper = Stepper::new(shared, stack);
    for chunk in chunks {
        stepper.step_chunk(chunk);
    }
    stepper.finish()
}

/// The calling thread works beside those of the pool.
fn step_together(pool: &ThreadPool, shared: &Shared, stack: &mut Stack, chunks: Vec<Chunk>) -> ThreadResult {
    let threads = pool.current_num_threads() + 1;
    let chunks: Vec<_> = chunks.into_iter().map(|chunk| Mutex::new(Some(chunk))).collect();
    let whole = Mutex::new(ThreadResult::default());
    let finished = AtomicUsize::new(0);
    let work = |thread: usize, stack: &mut Stack| {
        // A thread starts with the chunks that it had in the last step, which are still in its cache. Then it takes
        // those that the others have not reached, from the end.
        let order = chunks.iter().skip(thread).step_by(threads).chain(chunks.iter().rev());
        let result = step_alone(shared, stack, order.filter_map(|chunk| chunk.try_lock().ok()?.take()));
        whole.lock().unwrap_or_else(PoisonError::into_inner).add(result);
        finished.fetch_add(1, Ordering::Relaxed);
    };
    pool.in_place_scope(|scope| {
        scope.spawn_broadcast(|_, context| {
            let mut stack = Stack::borrow(shared.code);
            work(context.index() + 1, &mut stack);
            stack.give_back();
        });
        work(0, stack);
        for _ in 0..SPINS {
            if finished.load(Ordering::Relaxed) == threads {
                break;
            }
            std::hint::spin_loop();
        }
    });
    whole.into_inner().unwrap_or_else(PoisonError::into_inner)
}
