//! Steps chunks of objects on one thread: in batches as far as those go, and the rest one by one.

use std::mem::take;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Mutex, PoisonError};

use sdl_sim::engine::{Chunk, Datum, FieldId, Halt, Outcome, Request, RequestKind, World, read_vector};
use sdl_sim::{Fault, Handle, Params, Random, View};

use super::census::Census;
use super::creation::fill;
use super::effect::Operands;
use super::meter::Meter;
use super::tree::{TaskId, Tree};
use super::trouble::Trouble;
use crate::bytecode::{Code, Effect, FunctionId};
use crate::vm::batch::{Batch, FEWEST_LANES, LANES, Lanes, Mask, Path, Stepping};
use crate::vm::memory::{Memory, allow};
use crate::vm::stack::Stack;
use crate::vm::{BYTES_PER_FUEL, Exit, Reach, SLOW, execute, weigh};

/// What all the threads of a step have in common.
pub struct Shared<'a> {
    pub code: &'a Code,
    pub memory: &'a Memory,
    pub tree: &'a Tree,
    pub is_cancelled: &'a AtomicBool,
    pub meter: Meter,
    pub uses_batches: bool,
    /// How many objects may use up their budget, and not end the run.
    pub chances: usize,
    /// Those that have, sorted.
    pub runaways: Mutex<Vec<u64>>,
    /// Once one object has passed a limit, those whose errors would not be reported need not each pass it too.
    pub skips_above: AtomicU64,
    /// In the requests, and in the chunks that have been measured.
    pub held_bytes: AtomicUsize,
}

/// What one thread's share of a step gave, apart from the objects' new state.
#[derive(Default)]
pub struct Share {
    pub outcome: Outcome,
    pub troubles: Vec<(Handle, Trouble)>,
    pub fuel_spent: u64,
}

pub struct Stepper<'a> {
    shared: &'a Shared<'a>,
    stack: &'a mut Stack,
    meter: Meter,
    share: Share,
    /// Whether so much has been done in this step that memory must be watched.
    is_measuring: bool,
}

impl<'a> Stepper<'a> {
    pub fn new(shared: &'a Shared<'a>, stack: &'a mut Stack) -> Self {
        Self { shared, stack, meter: shared.meter.clone(), share: Share::default(), is_measuring: false }
    }

    pub fn finish(self) -> Share {
        Share { fuel_spent: self.meter.total(), ..self.share }
    }

    pub fn step_chunk(&mut self, mut chunk: Chunk) {
        chunk.step_native(&mut self.share.outcome);
        let steps = &self.shared.code.classes[chunk.ty.0 as usize].steps;
        if steps.is_empty() {
            return;
        }
        let mut batches_pay = self.shared.uses_batches;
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
            let halted = &chunk.halted[rows];
            let (count, any_halted) = (halted.len(), halted.iter().fold(false, |any, &halt| any | (halt != Halt::No)));
            let mut left = if any_halted { Mask::of(halted, |halt| halt == Halt::No) } else { Mask::first(count) };
            if batches_pay && left.count() >= FEWEST_LANES {
                let done = self.step_batch(steps, &mut chunk, first..first + count, left);
                left = left.without(done);
                batches_pay = done.count() >= left.count();
            }
            left.for_each(|lane| self.step_object(steps, &mut chunk, first + lane));
        }
        self.share.outcome.writes.append(&mut chunk.writes);
        if self.is_measuring {
            self.shared.held_bytes.fetch_add(bytes_in(chunk.data.iter().flat_map(|column| column.iter())), Relaxed);
        }
    }

    /// Gives the lanes that it has stepped. The others are as they were.
    fn step_batch(
        &mut self,
        steps: &[FunctionId],
        chunk: &mut Chunk,
        rows: std::ops::Range<usize>,
        mask: Mask,
    ) -> Mask {
        let (code, columns) = (self.shared.code, chunk.words.len());
        let inputs = chunk.words.iter().map(|column| &**column).chain([chunk.handles]);
        let inputs: Vec<_> = inputs.map(|column| &column[rows.clone()]).collect();
        let mut batch = Batch::new(code, chunk.world, self.shared.memory, &mut self.stack.buffers, &inputs, rows.len());
        batch.stepping = Some(Stepping { ty: chunk.ty, streams: &chunk.streams[rows.clone()], drawn: Vec::new() });
        let mut path = Path::new(mask, (0..columns).map(Lanes::Input));
        for &step in steps {
            path.set(columns + 1, Lanes::Input(columns));
            path = batch.call(path, code.address(step), columns, 0);
        }

        let (done, drawn) = (path.mask, batch.stepping.map(|stepping| stepping.drawn).unwrap_or_default());
        for (column, value) in
            chunk.words.iter_mut().zip(&path.registers).filter(|(_, value)| !matches!(value, Lanes::Input(_)))
        {
            let (column, value) = (&mut column[rows.clone()], value.source(&[], rows.len()));
            if done == Mask::first(rows.len()) {
                value.copy_to(column)
            } else {
                done.for_each(|lane| column[lane] = value.at(lane))
            }
        }
        if !drawn.is_empty() {
            done.for_each(|lane| chunk.streams[rows.start + lane] = drawn[lane].clone());
        }
        done
    }

    fn step_object(&mut self, steps: &[FunctionId], chunk: &mut Chunk, row: usize) {
        let object = Handle::from_bits(chunk.handles[row]);
        if object.bits() > self.shared.skips_above.load(Relaxed) {
            return;
        }
        self.meter.start_instant();
        let mut turn = Turn { chunk, row, object, memory: self.shared.memory, tree: self.shared.tree };
        let code = self.shared.code;
        let place = || code.span(code.address(steps[0]));
        let stepped = self.watch_memory(&turn).map_err(|fault| Trouble::from(fault).asked_at(place()));
        if let Err(trouble) = stepped.and_then(|()| steps.iter().try_for_each(|&step| self.run_step(step, &mut turn))) {
            chunk.halted[row] = Halt::Driven;
            self.share.troubles.push((object, trouble));
        }
    }

    #[inline]
    fn run_step(&mut self, step: FunctionId, turn: &mut Turn) -> Result<(), Trouble> {
        let mut cursor = self.stack.enter(self.shared.code.address(step), 0, 0);
        self.stack.words[1] = turn.object.bits();
        let fault = loop {
            let result = match execute(self.shared.code, self.stack, &mut cursor, &mut self.meter.fuel, turn) {
                Exit::End => return Ok(()),
                Exit::Perform { site, words, data } => self.request(
                    Operands {
                        site: &self.shared.code.effects[site as usize],
                        link: words as usize,
                        first_datum: data as usize,
                    },
                    cursor.next - 1,
                    turn,
                ),
                Exit::Wait { .. } => unreachable!("the checker lets no step wait"),
                Exit::OutOfFuel => self.refuel(turn).map(|()| cursor.next -= 1),
                Exit::Fault(fault) => Err(fault),
            };
            if let Err(fault) = result {
                break fault;
            }
        };
        let trouble = Trouble::from(fault).at(self.shared.code, cursor, &self.stack.words);
        self.stack.abandon(self.shared.code, 0, cursor);
        Err(trouble)
    }

    fn request(&mut self, operands: Operands, address: u32, turn: &mut Turn) -> Result<(), Fault> {
        let first_object = Handle::from_bits(self.stack.words[operands.link + 1]);
        let cost = 4 * SLOW + weigh(operands.data(self.stack), self.shared.memory.most_bytes)?;
        let kind = match &operands.site.effect {
            Effect::Print => RequestKind::Print(take(&mut operands.data(self.stack)[0]).text().into()),
            Effect::Log(ty) => {
                let data = operands.take_data(self.stack);
                RequestKind::Log(data[0].text().into(), data[1].to_value(ty))
            }
            Effect::Create(ty, names) => {
                let mut params = Params::default();
                fill(&mut params, names, operands.data(self.stack), self.shared.memory.most_bytes)?;
                RequestKind::Create(*ty, params, turn.random().start())
            }
            // The type hears of a step's writes afterwards.
            Effect::Serve => return Ok(()),
            Effect::Destroy => RequestKind::Destroy(first_object),
            Effect::Plan(call) => RequestKind::Send {
                receiver: first_object,
                call: self.shared.code.address(*call),
                words: operands.words(self.stack)[1..].to_vec(),
                data: operands.take_data(self.stack),
                random: turn.random().start(),
            },
            _ => unreachable!("the checker refuses every other effect in a step"),
        };
        self.meter.fuel -= cost;
        self.shared.held_bytes.fetch_add(size_of::<Request>() + (cost - 4 * SLOW) as usize * BYTES_PER_FUEL, Relaxed);
        self.share.outcome.requests.push(Request { by: turn.object, origin: Some(address), is_from_init: false, kind });
        Ok(())
    }

    fn refuel(&mut self, turn: &Turn) -> Result<(), Fault> {
        if self.shared.is_cancelled.load(Relaxed) {
            self.shared.skips_above.store(0, Relaxed);
            return Err("interrupted".into());
        }
        let refilled = self.meter.refill("it");
        if refilled.is_err() {
            let mut runaways = self.shared.runaways.lock().unwrap_or_else(PoisonError::into_inner);
            runaways.push(turn.object.bits());
            runaways.sort();
            self.shared.skips_above.fetch_min(runaways.get(self.shared.chances).copied().unwrap_or(u64::MAX), Relaxed);
        }
        refilled.and_then(|()| self.watch_memory(turn))
    }

    /// No other object steps once memory has run out.
    #[inline]
    fn watch_memory(&mut self, turn: &Turn) -> Result<(), Fault> {
        if !self.meter.take_measurement() {
            return Ok(());
        }
        self.is_measuring = true;
        let own = bytes_in(turn.chunk.data.iter().flat_map(|column| column.iter()).chain(&self.stack.data));
        let allowed = allow(own + self.shared.held_bytes.load(Relaxed), self.shared.memory.most_bytes);
        allowed.inspect_err(|_| self.shared.skips_above.store(0, Relaxed))
    }
}

fn bytes_in<'a>(data: impl Iterator<Item = &'a Datum>) -> usize {
    let mut census = Census::default();
    data.for_each(|datum| census.add(datum, &mut |_| ()));
    census.bytes
}

/// What one object's step can reach.
struct Turn<'a, 'w> {
    chunk: &'a mut Chunk<'w>,
    row: usize,
    object: Handle,
    memory: &'a Memory,
    tree: &'a Tree,
}

impl Reach for Turn<'_, '_> {
    fn view(&self) -> View<'_> {
        self.chunk.view(self.row)
    }

    #[inline]
    fn world(&self) -> &World {
        self.chunk.world
    }

    #[inline]
    fn memory(&self) -> &Memory {
        self.memory
    }

    fn memory_mut(&mut self) -> Option<&mut Memory> {
        None
    }

    #[inline]
    fn random(&mut self) -> &mut Random {
        &mut self.chunk.streams[self.row]
    }

    fn task_exists(&self, task: u64) -> bool {
        self.tree.exists(TaskId(task))
    }

    #[inline]
    fn word(&self, object: Handle, column: usize) -> Option<u64> {
        if object == self.object {
            Some(self.chunk.words[column][self.row])
        } else {
            self.chunk.world.word(object, column)
        }
    }

    #[inline]
    fn vector(&self, object: Handle, column: usize) -> Option<[f64; 3]> {
        if object == self.object {
            read_vector(&self.chunk.words, column, self.row)
        } else {
            self.chunk.world.vector(object, column)
        }
    }

    fn datum(&self, object: Handle, column: usize) -> Option<&Datum> {
        if object == self.object {
            Some(&self.chunk.data[column][self.row])
        } else {
            self.chunk.world.datum(object, column)
        }
    }

    // The checker has proved that the object is the one that is stepping.
    #[inline]
    fn word_mut(&mut self, _: Handle, column: usize) -> Option<&mut u64> {
        Some(&mut self.chunk.words[column][self.row])
    }

    fn datum_mut(&mut self, _: Handle, column: usize) -> Option<&mut Datum> {
        Some(&mut self.chunk.data[column][self.row])
    }

    fn write(&mut self, _: Handle, field: FieldId, datum: Datum) -> Result<(), Fault> {
        self.chunk.write(self.row, field, datum)
    }

    fn concerning(&self, _: Handle, fault: Fault) -> Fault {
        fault
    }
}
