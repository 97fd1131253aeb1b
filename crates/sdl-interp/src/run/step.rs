//! The step: every object moves on its own, and whatever else it asks for is queued.

use std::mem::take;

use sdl_sim::engine::{Chunk, Datum, FieldId, Halt, Outcome, Request, RequestKind, World, read_vector};
use sdl_sim::{Fault, Handle, Params, Random, View};

use super::census::Census;
use super::creation::fill;
use super::effect::Operands;
use super::meter::Meter;
use super::tree::{TaskId, Tree};
use super::trouble::Trouble;
use super::{Driver, Ended, Ending, Host};
use crate::bytecode::{Code, Effect, FunctionId};
use crate::vm::memory::{Memory, allow};
use crate::vm::stack::Stack;
use crate::vm::{BYTES_PER_FUEL, Exit, Reach, SLOW, execute, weigh};

/// The objects in a chunk: enough to make its set-up negligible, and few enough for its columns to stay in the cache.
const CHUNK: usize = 4096;

impl Driver<'_> {
    /// Gives the requests, in the order in which they are to be carried out.
    pub(super) fn step(&mut self) -> Result<Vec<Request>, Ended> {
        let run = &mut *self.run;
        let mut moving = run.world.begin_step();
        let mut chunks = moving.chunks(&run.world, run.disorder.as_mut().map_or(CHUNK, |random| 1 + random.index(4)));
        if let Some(random) = &mut run.disorder {
            (1..chunks.len()).rev().for_each(|last| chunks.swap(last, random.index(last + 1)));
        }
        let mut stepper = Stepper {
            code: self.code,
            memory: &run.memory,
            tree: &run.tree,
            host: self.host,
            stack: &mut self.stack,
            meter: &mut run.meter,
            outcome: Outcome::default(),
            queued_bytes: 0,
            troubles: Vec::new(),
            skips_above: u64::MAX,
            goes_on_after_errors: run.goes_on_after_errors || run.is_interactive,
        };
        chunks.into_iter().for_each(|chunk| stepper.step_chunk(chunk));
        let Stepper { mut outcome, mut troubles, .. } = stepper;
        run.world.commit(moving, &mut outcome);
        run.meter.start_instant();

        if !troubles.is_empty() && self.host.is_cancelled() {
            run.ending = Some(Ending::Interrupted);
        }
        troubles.extend(outcome.faults.into_iter().map(|(object, fault)| (object, fault.into())));
        troubles.sort_by_key(|(object, _)| *object);
        for (object, trouble) in troubles {
            self.report(trouble.within(format_args!("in the step of {}", self.run.world.name(object))))?;
        }
        Ok(outcome.requests)
    }
}

/// Steps chunks, one after another.
struct Stepper<'a> {
    code: &'a Code,
    memory: &'a Memory,
    tree: &'a Tree,
    host: &'a dyn Host,
    stack: &'a mut Stack,
    meter: &'a mut Meter,
    outcome: Outcome,
    queued_bytes: usize,
    troubles: Vec<(Handle, Trouble)>,
    /// Once one object has passed a limit, those whose errors would not be reported need not each pass it too.
    skips_above: u64,
    goes_on_after_errors: bool,
}

impl Stepper<'_> {
    fn step_chunk(&mut self, mut chunk: Chunk) {
        chunk.step_native(&mut self.outcome);
        let steps = &self.code.classes[chunk.ty.0 as usize].steps;
        for row in 0..if steps.is_empty() { 0 } else { chunk.handles.len() } {
            let object = Handle::from_bits(chunk.handles[row]);
            if chunk.halted[row] != Halt::No || object.bits() > self.skips_above {
                continue;
            }
            self.meter.start_instant();
            let mut turn = Turn { chunk: &mut chunk, row, object, memory: self.memory, tree: self.tree };
            if let Err(trouble) = steps.iter().try_for_each(|&step| self.run_step(step, &mut turn)) {
                chunk.halted[row] = Halt::Driven;
                self.troubles.push((object, trouble));
            }
        }
    }

    #[inline]
    fn run_step(&mut self, step: FunctionId, turn: &mut Turn) -> Result<(), Trouble> {
        let mut cursor = self.stack.enter(self.code.address(step), 0, 0);
        self.stack.words[1] = turn.object.bits();
        let fault = loop {
            let result = match execute(self.code, self.stack, &mut cursor, &mut self.meter.fuel, turn) {
                Exit::End => return Ok(()),
                Exit::Perform { site, words, data } => self.request(
                    Operands {
                        site: &self.code.effects[site as usize],
                        link: words as usize,
                        first_datum: data as usize,
                    },
                    cursor.next - 1,
                    turn,
                ),
                Exit::OutOfFuel => self.refuel(turn).map(|()| cursor.next -= 1),
                Exit::Fault(fault) => Err(fault),
            };
            if let Err(fault) = result {
                break fault;
            }
        };
        let trouble = Trouble::from(fault).at(self.code, cursor, &self.stack.words);
        self.stack.abandon(self.code, 0, cursor);
        Err(trouble)
    }

    fn request(&mut self, operands: Operands, address: u32, turn: &mut Turn) -> Result<(), Fault> {
        let first_object = Handle::from_bits(self.stack.words[operands.link + 1]);
        let cost = 4 * SLOW + weigh(operands.data(self.stack), self.memory.most_bytes)?;
        let kind = match &operands.site.effect {
            Effect::Print => RequestKind::Print(take(&mut operands.data(self.stack)[0]).text().into()),
            Effect::Log(ty) => {
                let data = operands.take_data(self.stack);
                RequestKind::Log(data[0].text().into(), data[1].to_value(ty))
            }
            Effect::Create(ty, names) => {
                let mut params = Params::default();
                fill(&mut params, names, operands.data(self.stack), self.memory.most_bytes)?;
                RequestKind::Create(*ty, params, turn.random().start())
            }
            Effect::Destroy => RequestKind::Destroy(first_object),
            Effect::Plan(call) => RequestKind::Send {
                receiver: first_object,
                call: self.code.address(*call),
                words: operands.words(self.stack)[1..].to_vec(),
                data: operands.take_data(self.stack),
                random: turn.random().start(),
            },
            _ => unreachable!("the checker refuses every other effect in a step"),
        };
        self.meter.fuel -= cost;
        self.queued_bytes += size_of::<Request>() + (cost - 4 * SLOW) as usize * BYTES_PER_FUEL;
        self.outcome.requests.push(Request { by: turn.object, origin: Some(address), is_from_init: false, kind });
        Ok(())
    }

    fn refuel(&mut self, turn: &Turn) -> Result<(), Fault> {
        let mut result = if self.host.is_cancelled() { Err("interrupted".into()) } else { self.meter.refill("it") };
        if result.is_ok() && self.meter.take_measurement() {
            let mut census = Census::default();
            let held = turn.chunk.data.iter().flat_map(|column| column.iter()).chain(&self.stack.data);
            held.for_each(|datum| census.add(datum, &mut |_| ()));
            result = allow(census.bytes + self.queued_bytes, self.memory.most_bytes);
        }
        if result.is_err() && (!self.goes_on_after_errors || self.host.is_cancelled()) {
            self.skips_above = self.skips_above.min(turn.object.bits());
        }
        result
    }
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
