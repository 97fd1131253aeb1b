//! Steps chunks of objects on one thread: in batches as far as those go, and the rest one by one.

use std::mem::take;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Mutex, PoisonError};

use sdl_sim::engine::{Chunk, Datum, Halt, Outcome, Request, RequestKind, Storage};
use sdl_sim::{Fault, Handle, Params};

use super::budget::Budget;
use super::collect_garbage::MemoryCounter;
use super::create_by_name::type_and_params;
use super::creation::fill_params;
use super::driver_call::Operands;
use super::environment::StepEnvironment;
use super::run_time_error::RunTimeError;
use super::tree::Tree;
use crate::bytecode::{Code, DriverCall, FunctionId};
use crate::vm::batch::{Batch, FEWEST_LANES, LANES, Lanes, Mask, Natives, Path, Stepping};
use crate::vm::memory::{Memory, check_memory_limit};
use crate::vm::probe::Activity;
use crate::vm::stack::{Cursor, Stack, StackPosition};
use crate::vm::{ALLOCATION_COST, BYTES_PER_COST_UNIT, Environment, Exit, cost_to_read, execute};

/// What all the threads of a step have in common.
pub struct Shared<'a> {
    pub code: &'a Code,
    pub memory: &'a Memory,
    pub tree: &'a Tree,
    pub is_cancelled: &'a AtomicBool,
    /// An unused budget, which each thread copies.
    pub budget: Budget,
    pub uses_batches: bool,
    /// How many objects may use up their budget without ending the run.
    pub tolerated_overruns: usize,
    /// The handles of the objects that have used up their budget, sorted.
    pub overruns: Mutex<Vec<u64>>,
    /// The objects after this handle are not stepped. The run ends at an earlier error, and each could take seconds.
    pub skips_above: AtomicU64,
    /// The memory in the queued requests, and in the chunks that have been measured.
    pub held_bytes: AtomicUsize,
}

/// What one thread's share of a step gave, apart from the objects' new state.
#[derive(Default)]
pub struct ThreadResult {
    pub outcome: Outcome,
    pub errors: Vec<(Handle, RunTimeError)>,
    pub cost: u64,
    pub batched_steps: u64,
}

impl ThreadResult {
    pub fn add(&mut self, other: Self) {
        self.outcome.requests.extend(other.outcome.requests);
        self.outcome.writes.extend(other.outcome.writes);
        self.outcome.faults.extend(other.outcome.faults);
        self.errors.extend(other.errors);
        self.cost += other.cost;
        self.batched_steps += other.batched_steps;
    }
}

pub struct Stepper<'a> {
    shared: &'a Shared<'a>,
    stack: &'a mut Stack,
    budget: Budget,
    result: ThreadResult,
    /// Whether this step has done so much that it might pass the memory limit.
    is_measuring: bool,
}

impl<'a> Stepper<'a> {
    pub fn new(shared: &'a Shared<'a>, stack: &'a mut Stack) -> Self {
        Self { shared, stack, budget: shared.budget.clone(), result: ThreadResult::default(), is_measuring: false }
    }

    pub fn finish(self) -> ThreadResult {
        ThreadResult { cost: self.budget.into_total(), ..self.result }
    }

    pub fn step_chunk(&mut self, mut chunk: Chunk) {
        self.shared.memory.enter(Activity::Step(chunk.ty), chunk.handles.len());
        chunk.step_native(&mut self.result.outcome);
        let steps = &self.shared.code.classes[chunk.ty.0 as usize].steps;
        if steps.is_empty() {
            return;
        }
        let mut is_worth_batching = self.shared.uses_batches;
        for first in (0..chunk.handles.len()).step_by(LANES) {
            let rows = first..chunk.handles.len().min(first + LANES);
            if rows.len() < FEWEST_LANES {
                for row in rows {
                    if chunk.halted[row] == Halt::No {
                        self.step_object(steps, &mut chunk, row);
                    }
                }
                continue;
            }
            let mut left = lanes_to_step(&chunk.halted[rows.clone()]);
            if is_worth_batching && left.count() >= FEWEST_LANES {
                let done = self.step_batch(steps, chunk.part(rows), left);
                self.result.batched_steps += done.count() as u64;
                self.shared.memory.note_batched(done.count());
                left = left.without(done);
                is_worth_batching = done.count() >= left.count();
            }
            left.for_each(|lane| self.step_object(steps, &mut chunk, first + lane));
        }
        self.result.outcome.writes.append(&mut chunk.writes);
        if self.is_measuring {
            self.shared.held_bytes.fetch_add(bytes_in(chunk.data.iter().flat_map(|column| column.iter())), Relaxed);
        }
    }

    /// Steps the lanes of the mask in a batch, and gives those that have come to its end. The others are unchanged.
    fn step_batch(&mut self, steps: &[FunctionId], mut chunk: Chunk, mask: Mask) -> Mask {
        let code = self.shared.code;
        let Chunk { world, ty, .. } = chunk;
        let count = chunk.handles.len();
        let columns = chunk.words.len();
        let open = chunk.open();
        let inputs: Vec<_> = open.words.iter().map(|column| &**column).chain([open.handles]).collect();
        let mut batch = Batch::new(code, world, self.shared.memory, &mut self.stack.buffers, &inputs, count);
        batch.stepping =
            Some(Stepping { ty, native_columns: &[], data: open.data, streams: open.streams, drawn: Vec::new() });
        batch.natives = Some(Natives::new(open));
        let registry = world.registry();
        let mut fields = registry.schema(ty).fields.iter().map(|&field| registry.placed(field));
        if let Some(field) = fields.rfind(|field| matches!(field.storage, Storage::Choice(_))) {
            batch.texts.start_with(field);
        }
        let mut path = Path::new(mask, (0..columns).map(Lanes::Input));
        for &step in steps {
            // The frame lies after the columns. Its first argument is `self`, which is the last input.
            path.set(columns + 1, Lanes::Input(columns));
            path = batch.call(path, code.address(step), columns, 0);
        }
        let done = path.mask;
        let written_texts = batch.texts.writes(done, &inputs, count);
        let to_tell = batch.natives.map(|natives| natives.finish(done, world)).unwrap_or_default();
        let drawn = batch.stepping.map(|stepping| stepping.drawn).unwrap_or_default();
        for write in to_tell {
            chunk.note(write);
        }
        self.result.outcome.writes.append(&mut chunk.writes);
        for (column, lane, text) in written_texts {
            chunk.data[column][lane] = text;
        }
        for (column, value) in chunk.words.iter_mut().zip(&path.registers) {
            let is_unchanged = matches!(value, Lanes::Input(_));
            if is_unchanged {
                continue;
            }
            let value = value.source(&[], count);
            if done == Mask::first(count) {
                value.copy_to(column);
            } else {
                done.for_each(|lane| column[lane] = value.at(lane));
            }
        }
        if !drawn.is_empty() {
            done.for_each(|lane| chunk.streams[lane] = drawn[lane].clone());
        }
        done
    }

    fn step_object(&mut self, steps: &[FunctionId], chunk: &mut Chunk, row: usize) {
        let object = Handle::from_bits(chunk.handles[row]);
        if object.bits() > self.shared.skips_above.load(Relaxed) {
            return;
        }
        self.budget.reset();
        let mut env = StepEnvironment { chunk, row, object, memory: self.shared.memory, tree: self.shared.tree };
        if let Err(error) = self.run_steps(steps, &mut env) {
            chunk.halted[row] = Halt::Driven;
            self.result.errors.push((object, error));
        }
    }

    #[inline]
    fn run_steps(&mut self, steps: &[FunctionId], env: &mut StepEnvironment) -> Result<(), RunTimeError> {
        let code = self.shared.code;
        if let Err(fault) = self.check_memory_if_due(env) {
            return Err(RunTimeError::from(fault).caused_at(code.span(code.address(steps[0]))));
        }
        for &step in steps {
            let mut cursor = self.stack.enter(code.address(step), StackPosition::BOTTOM);
            self.stack.words[1] = env.object.bits();
            if let Err(fault) = self.run_to_the_end(&mut cursor, env) {
                let error = RunTimeError::from(fault).with_call_trace(code, cursor, &self.stack.words);
                self.stack.abandon(code, 0, cursor);
                return Err(error);
            }
        }
        Ok(())
    }

    #[inline]
    fn run_to_the_end(&mut self, cursor: &mut Cursor, env: &mut StepEnvironment) -> Result<(), Fault> {
        let code = self.shared.code;
        loop {
            match execute(code, self.stack, cursor, &mut self.budget.allowance, env) {
                Exit::End => return Ok(()),
                Exit::CallDriver { site, words, data } => {
                    let operands =
                        Operands { site: &code.driver_calls[site as usize], start: StackPosition::new(words, data) };
                    // A native type is told of a step's writes only after the step, so it has asked for nothing yet.
                    if !matches!(operands.site.call, DriverCall::HandleRequests) {
                        self.queue_request(operands, cursor.next - 1, env)?;
                    }
                }
                Exit::Wait { .. } => unreachable!("the checker lets no step wait"),
                Exit::BudgetCheckDue => {
                    self.check_budget(env)?;
                    cursor.next -= 1;
                }
                Exit::Fault(fault) => return Err(fault),
            }
        }
    }

    fn queue_request(&mut self, operands: Operands, address: u32, env: &mut StepEnvironment) -> Result<(), Fault> {
        let first_object = Handle::from_bits(self.stack.words[operands.start.words + 1]);
        let operands_cost = cost_to_read(operands.data(self.stack), self.shared.memory.most_bytes)?;
        let kind = match &operands.site.call {
            DriverCall::Print => RequestKind::Print(take(&mut operands.data(self.stack)[0]).text().into()),
            DriverCall::Log(ty) => {
                let data = operands.take_data(self.stack);
                RequestKind::Log(data[0].text().into(), data[1].to_value(ty))
            }
            DriverCall::Create(ty, names) => {
                let mut params = Params::default();
                fill_params(&mut params, names, operands.data(self.stack), self.shared.memory.most_bytes)?;
                RequestKind::Create(*ty, params, env.random().start())
            }
            DriverCall::CreateByName(base, record) => {
                let data = operands.take_data(self.stack);
                let (ty, params) = type_and_params(env.world().registry(), *base, record.as_ref(), &data)?;
                RequestKind::Create(ty, params, env.random().start())
            }
            DriverCall::Destroy => RequestKind::Destroy(first_object),
            DriverCall::Plan(call) => RequestKind::Send {
                receiver: first_object,
                call: self.shared.code.address(*call),
                words: operands.words(self.stack)[1..].to_vec(),
                data: operands.take_data(self.stack),
                random: env.random().start(),
            },
            _ => unreachable!("the checker refuses every other effect in a step"),
        };
        self.budget.allowance -= 4 * ALLOCATION_COST + operands_cost;
        self.shared.held_bytes.fetch_add(size_of::<Request>() + operands_cost as usize * BYTES_PER_COST_UNIT, Relaxed);
        self.result.outcome.requests.push(Request { by: env.object, origin: Some(address), is_from_init: false, kind });
        Ok(())
    }

    /// The budget check of a step.
    fn check_budget(&mut self, env: &StepEnvironment) -> Result<(), Fault> {
        if self.shared.is_cancelled.load(Relaxed) {
            self.shared.skips_above.store(0, Relaxed);
            return Err("interrupted".into());
        }
        if let Err(fault) = self.budget.check("it") {
            let mut overruns = self.shared.overruns.lock().unwrap_or_else(PoisonError::into_inner);
            overruns.push(env.object.bits());
            overruns.sort();
            if let Some(&fatal) = overruns.get(self.shared.tolerated_overruns) {
                self.shared.skips_above.fetch_min(fatal, Relaxed);
            }
            return Err(fault);
        }
        self.check_memory_if_due(env)
    }

    /// Once the memory limit is passed, no other object is stepped either.
    #[inline]
    fn check_memory_if_due(&mut self, env: &StepEnvironment) -> Result<(), Fault> {
        if !self.budget.take_due_measurement() {
            return Ok(());
        }
        self.is_measuring = true;
        let own = bytes_in(env.chunk.data.iter().flat_map(|column| column.iter()).chain(&self.stack.data));
        let allowed = check_memory_limit(own + self.shared.held_bytes.load(Relaxed), self.shared.memory.most_bytes);
        allowed.inspect_err(|_| self.shared.skips_above.store(0, Relaxed))
    }
}

fn bytes_in<'a>(data: impl Iterator<Item = &'a Datum>) -> usize {
    let mut counter = MemoryCounter::default();
    for datum in data {
        counter.add(datum, &mut |_| ());
    }
    counter.bytes
}

fn lanes_to_step(halted: &[Halt]) -> Mask {
    // Nearly always no object has halted. `fold` finds that out faster than `any`, because it is vectorised.
    let has_halted = halted.iter().fold(false, |found, &halt| found | (halt != Halt::No));
    if has_halted { Mask::of(halted, |halt| halt == Halt::No) } else { Mask::first(halted.len()) }
}
