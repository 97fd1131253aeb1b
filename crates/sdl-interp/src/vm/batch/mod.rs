//! Runs one function for many objects or monitors at once, an op at a time.
//!
//! Lanes that take different branches part into *paths*, which merge again where they meet. A lane that comes to an
//! error, or to an op that only the scalar machine has, simply drops out. It leaves nothing written, and the
//! caller then runs it on the scalar machine, from the start. So batches cannot change a result or a message.

mod access;
mod general;
mod lanes;
mod mask;
mod native;
mod profiled;
mod texts;

use std::mem::{replace, take};

use sdl_sim::Random;
use sdl_sim::engine::{Datum, FieldId, TypeId, World};

use super::cost::LONG_CODE_COST;
use super::memory::Memory;
use crate::arithmetic::{Binary, Unary};
use crate::bytecode::{Code, Op, Register};
use general::{General, Operand};
pub use lanes::{Buffers, LaneValues, Lanes};
pub use mask::{LANES, Mask};
pub use native::Natives;
use texts::Texts;

/// With fewer lanes than this, the scalar machine is as fast.
pub const FEWEST_LANES: usize = 16;

/// After this many loop turns and calls, a batch is left to the scalar machine, since only that checks the budget.
const MOST_TURNS: u64 = 1 << 12;
const DEEPEST_CALL: u32 = 16;

/// Each register may take a buffer, and each branch copies them all, so larger frames are not worth a batch.
pub const MOST_REGISTERS: usize = 512;

pub struct Batch<'a> {
    pub code: &'a Code,
    pub world: &'a World,
    pub memory: &'a Memory,
    pub buffers: &'a mut Buffers,
    /// Columns of one word for each lane.
    pub inputs: &'a [&'a [u64]],
    pub count: usize,
    pub stepping: Option<Stepping<'a>>,
    /// The native structs of the stepping objects. A batch of equations has `stepping`, but not these.
    pub natives: Option<Natives<'a>>,
    pub time: f64,
    pub texts: Texts,
    /// The loop turns and calls of all lanes together, as the scalar machine would count them.
    pub cost: u64,
    turns_left: u64,
}

/// In a step, the inputs are the objects' word columns and then their handles.
pub struct Stepping<'a> {
    pub ty: TypeId,
    /// The native fields that have been copied into further columns, each with the first of those.
    pub native_columns: &'a [(FieldId, usize)],
    /// The objects' columns of strings and lists, if they are not the world's own just now.
    pub data: &'a [&'a mut [Datum]],
    pub streams: &'a [Random],
    /// The streams after the draws so far. They are copied here at the first draw.
    pub drawn: Vec<Random>,
}

/// Some lanes that have gone the same way.
#[derive(Clone)]
pub struct Path {
    pub mask: Mask,
    next: u32,
    /// In a step, these start with the present value of each column. The frames follow.
    pub registers: Vec<Lanes>,
    /// The data registers. Each lane is a plain word, or else the number of a string or a list among the [`Texts`].
    data: Vec<Lanes>,
    /// Where the running function's data registers start.
    data_frame: usize,
}

impl Path {
    pub fn new(mask: Mask, first: impl Iterator<Item = Lanes>) -> Self {
        let mut registers = Vec::with_capacity(first.size_hint().0 + 16);
        registers.extend(first);
        Self { mask, next: 0, registers, data: Vec::new(), data_frame: 0 }
    }

    #[inline]
    pub fn set(&mut self, register: usize, value: Lanes) {
        if self.registers.len() <= register {
            self.registers.resize(register + 1, Lanes::Same(0));
        }
        self.registers[register] = value;
    }

    #[inline]
    pub fn get(&self, register: usize) -> &Lanes {
        self.registers.get(register).unwrap_or(&Lanes::Same(0))
    }
}

/// Where a path goes after an op.
enum Outcome {
    GoOn,
    /// Some of its lanes have left it for another address.
    Split(Box<Path>),
    Returned,
}

impl<'a> Batch<'a> {
    pub fn new(
        code: &'a Code,
        world: &'a World,
        memory: &'a Memory,
        buffers: &'a mut Buffers,
        inputs: &'a [&'a [u64]],
        count: usize,
    ) -> Self {
        let turns_left = MOST_TURNS.min(memory.budget);
        Self {
            code,
            world,
            memory,
            buffers,
            inputs,
            count,
            stepping: None,
            natives: None,
            time: world.clock.time(),
            texts: Texts::default(),
            cost: 0,
            turns_left,
        }
    }

    /// Calls the function at `address`, whose frame starts at the register `frame`. Gives the lanes that return.
    pub fn call(&mut self, path: Path, address: u32, frame: usize, depth: u32) -> Path {
        let mut waiting: Vec<Path> = Vec::new();
        let mut returned: Option<Path> = None;
        let mut path = Path { next: address, ..path };
        loop {
            // The path that is furthest behind goes first, so that all meet at the end of an `if` or a loop.
            while let Some(other) = waiting.pop_if(|other| other.next <= path.next) {
                if other.next == path.next {
                    let live = frame + usize::from(self.code.live[path.next as usize]);
                    path = self.merge(path, other, live);
                } else {
                    park(&mut waiting, replace(&mut path, other));
                }
            }
            let outcome = match &self.memory.probe {
                None => self.run_op(&mut path, frame, depth),
                Some(probe) => self.run_op_profiled(probe, &mut path, frame, depth),
            };
            let has_left = match outcome {
                Outcome::GoOn => path.mask.is_empty(),
                Outcome::Split(other) => {
                    park(&mut waiting, *other);
                    false
                }
                Outcome::Returned => true,
            };
            if has_left {
                let done = match returned.take() {
                    Some(earlier) => self.merge(earlier, path, frame + 3),
                    None => path,
                };
                let Some(next) = waiting.pop() else { return done };
                returned = Some(done);
                path = next;
            }
        }
    }

    /// Joins two paths that have met. Only their first `live` registers are still needed.
    fn merge(&mut self, a: Path, b: Path, live: usize) -> Path {
        // Blending costs by the number of lanes that are copied in, so the smaller path goes into the larger.
        let (mut most, few) = if a.mask.count() >= b.mask.count() { (a, b) } else { (b, a) };
        most.registers.truncate(live);
        if few.mask.is_empty() {
            return most;
        }
        for (register, theirs) in few.registers.iter().enumerate().take(live) {
            if !most.get(register).is(theirs) {
                let ours = most.take(register);
                let theirs = theirs.source(self.inputs, self.count);
                most.set(register, self.buffers.blend(ours, self.inputs, self.count, theirs, few.mask));
            }
        }
        most.data.resize(most.data.len().max(few.data.len()), Lanes::Same(0));
        for (ours, theirs) in most.data.iter_mut().zip(&few.data).filter(|(ours, theirs)| !ours.is(theirs)) {
            let theirs = theirs.source(self.inputs, self.count);
            *ours = self.buffers.blend(replace(ours, Lanes::Same(0)), self.inputs, self.count, theirs, few.mask);
        }
        Path { mask: most.mask.or(few.mask), ..most }
    }

    fn run_op(&mut self, path: &mut Path, frame: usize, depth: u32) -> Outcome {
        let op = self.code.ops[path.next as usize];
        let at = |register: Register| frame + usize::from(register);
        if frame + usize::from(self.code.live[path.next as usize]) > MOST_REGISTERS {
            return path.drop_out();
        }
        path.next += 1;
        if let Some(general) = General::of(op) {
            return self.run_general(general, path, frame);
        }
        match op {
            Op::Constant { to, word } => path.set(at(to), Lanes::Same(word)),
            Op::Move { to, from } => path.set(at(to), path.get(at(from)).clone()),
            Op::MoveVector { to, from } => path.move_vector(at(to), at(from)),
            Op::Time { to } => path.set(at(to), Lanes::Same(self.time.to_bits())),
            Op::Dt { to } => path.set(at(to), Lanes::Same(self.world.clock.dt().to_bits())),
            Op::TimeOperation { operation, to, a, b } => {
                let operands = [a, b].map(|register| path.get(at(register)).clone());
                let [a, b] = operands.each_ref().map(|operand| operand.source(self.inputs, self.count));
                let result = self.buffers.of_times(operation, &self.world.clock, a, b);
                path.set(at(to), result);
            }
            Op::ScaleInt { to, a, k } => {
                let float = self.unary(Unary::ToFloat, path, at(a));
                let scaled = self.binary(Binary::Multiply, path, &float, &Lanes::Same(k));
                path.set(at(to), scaled);
            }
            Op::AddVector { to, a, b } => self.componentwise(Binary::Add, path, [to, a, b].map(at), 1),
            Op::SubtractVector { to, a, b } => self.componentwise(Binary::Subtract, path, [to, a, b].map(at), 1),
            Op::MultiplyVector { to, a, b } => self.componentwise(Binary::Multiply, path, [to, a, b].map(at), 0),
            Op::DivideVector { to, a, b } => self.componentwise(Binary::Divide, path, [to, a, b].map(at), 0),
            Op::Dot { to, a, b } => {
                let [x, y, z] = [0, 1, 2].map(|axis| {
                    let [a, b] = [a, b].map(|vector| path.get(at(vector) + axis).clone());
                    self.binary(Binary::Multiply, path, &a, &b)
                });
                let partial = self.binary(Binary::Add, path, &x, &y);
                let sum = self.binary(Binary::Add, path, &partial, &z);
                path.set(at(to), sum);
            }

            Op::Jump { target } => return self.branch(path, path.mask, target),
            Op::Call { .. } | Op::CallMethod { .. } | Op::Next { .. } if !self.spend(path.mask, 1) => {
                return path.drop_out();
            }
            Op::ChargeBudget if !self.spend(path.mask, LONG_CODE_COST as u64) => return path.drop_out(),
            Op::ChargeBudget => {}
            Op::Next { counter, target } => {
                let [count, last] = [0, 1].map(|offset| path.get(at(counter) + offset).clone());
                let goes_on = self.test(Binary::LessInt, path, &count, &last);
                // Only the lanes that go on are counted up, since the others will not read the counter again.
                let mut counting = goes_on;
                let count = count.source(self.inputs, self.count);
                let counted = self.buffers.binary(Binary::AddInt, count, LaneValues::Same(1), &mut counting);
                path.set(at(counter), counted);
                return path.split(goes_on, target);
            }
            Op::Call { .. } | Op::CallMethod { .. } if depth >= DEEPEST_CALL.min(self.memory.most_calls) => {
                return path.drop_out();
            }
            Op::Call { address, words, data } => self.call_from(path, address, at(words), data, depth),
            Op::CallMethod { slot, words, data, .. } => match self.method(path, at(words) + 1, slot) {
                Some(address) => self.call_from(path, address, at(words), data, depth),
                None => return path.drop_out(),
            },
            Op::Return { from } => {
                path.set(frame, path.get(at(from)).clone());
                path.registers.truncate(frame + 1);
                return Outcome::Returned;
            }
            Op::ReturnVector { from } => {
                path.move_vector(frame, at(from));
                return Outcome::Returned;
            }
            _ if self.access(op, path, frame).is_none() => return path.drop_out(),
            _ => {}
        }
        Outcome::GoOn
    }

    fn run_general(&mut self, general: General, path: &mut Path, frame: usize) -> Outcome {
        let at = |register: Register| frame + usize::from(register);
        let operands = |path: &Path, a, b| match b {
            Operand::Register(b) => (path.get(at(a)).clone(), path.get(at(b)).clone()),
            Operand::Constant(word) => (path.get(at(a)).clone(), Lanes::Same(word)),
        };
        let (to, result) = match general {
            General::Unary { operation, to, a } => (to, self.unary(operation, path, at(a))),
            General::Binary { operation, to, a, b } => {
                let (a, b) = operands(path, a, b);
                (to, self.binary(operation, path, &a, &b))
            }
            General::Jump { test, when, a, b, target } => {
                let (a, b) = operands(path, a, b);
                let holds = self.test(test, path, &a, &b);
                return self.branch(path, if when { holds } else { path.mask.without(holds) }, target);
            }
        };
        path.set(at(to), result);
        Outcome::GoOn
    }

    /// `stride` is 1 if the second operand is a vector, and 0 if it is one number.
    fn componentwise(&mut self, operation: Binary, path: &mut Path, [to, a, b]: [usize; 3], stride: usize) {
        let results = [0, 1, 2].map(|axis| {
            let a = path.get(a + axis).clone();
            let b = path.get(b + axis * stride).clone();
            self.binary(operation, path, &a, &b)
        });
        path.set_vector(to, results);
    }

    fn unary(&mut self, operation: Unary, path: &mut Path, register: usize) -> Lanes {
        let operand = path.get(register).clone();
        self.buffers.unary(operation, operand.source(self.inputs, self.count), &mut path.mask)
    }

    fn binary(&mut self, operation: Binary, path: &mut Path, a: &Lanes, b: &Lanes) -> Lanes {
        let [a, b] = [a, b].map(|operand| operand.source(self.inputs, self.count));
        self.buffers.binary(operation, a, b, &mut path.mask)
    }

    /// The lanes of the path in which a comparison holds.
    fn test(&self, comparison: Binary, path: &Path, a: &Lanes, b: &Lanes) -> Mask {
        let [a, b] = [a, b].map(|operand| operand.source(self.inputs, self.count));
        path.mask.and(lanes::compare(comparison, a, b))
    }

    fn call_from(&mut self, path: &mut Path, address: u32, frame: usize, data_shift: Register, depth: u32) {
        let data_frame = path.data_frame + usize::from(data_shift);
        let caller = Path { registers: take(&mut path.registers), data: take(&mut path.data), data_frame, ..*path };
        *path = Path { next: path.next, data_frame: path.data_frame, ..self.call(caller, address, frame, depth + 1) };
    }

    fn branch(&mut self, path: &mut Path, jumping: Mask, target: u32) -> Outcome {
        if target < path.next && !jumping.is_empty() && !self.spend(jumping, 1) {
            path.mask = path.mask.without(jumping);
            return Outcome::GoOn;
        }
        path.split(jumping, target)
    }

    /// Counts so many loop turns or calls for each of the lanes, and says whether the batch may go on.
    fn spend(&mut self, lanes: Mask, cost: u64) -> bool {
        let count = lanes.count();
        self.cost += cost * count as u64;
        // A turn takes about as long however few lanes are in it, so a thin path is given up sooner.
        let turns = if count < FEWEST_LANES { cost.max(32) } else { cost };
        if self.turns_left < turns {
            return false;
        }
        self.turns_left -= turns;
        true
    }
}

impl Path {
    fn split(&mut self, jumping: Mask, target: u32) -> Outcome {
        if jumping == self.mask {
            self.next = target;
        } else if !jumping.is_empty() {
            self.mask = self.mask.without(jumping);
            return Outcome::Split(Box::new(Path { mask: jumping, next: target, ..self.clone() }));
        }
        Outcome::GoOn
    }

    fn drop_out(&mut self) -> Outcome {
        self.mask = Mask::default();
        Outcome::GoOn
    }

    fn take(&mut self, register: usize) -> Lanes {
        match self.registers.get_mut(register) {
            Some(value) => replace(value, Lanes::Same(0)),
            None => Lanes::Same(0),
        }
    }

    fn move_vector(&mut self, to: usize, from: usize) {
        self.set_vector(to, [0, 1, 2].map(|axis| self.get(from + axis).clone()));
    }

    fn set_vector(&mut self, first: usize, vector: [Lanes; 3]) {
        for (register, component) in (first..).zip(vector) {
            self.set(register, component);
        }
    }
}

/// Adds a path to those that wait, which are sorted so that the one that is furthest behind is last.
fn park(waiting: &mut Vec<Path>, path: Path) {
    waiting.insert(waiting.partition_point(|other| other.next > path.next), path);
}
