//! Evaluates the rates and outputs of scripts for the integrator.
//!
//! They are ordinary methods. What makes them see the integrator's trial states and its time is the environment, which
//! takes the object's fields from the integrator's words.

use std::cell::RefCell;
use std::sync::Arc;

use sdl_sim::engine::{Datum, Evaluation, Evaluator, FieldId, Formula, Layout, Placement, World};
use sdl_sim::{Fault, Handle, Random, View};

use super::Machine;
use crate::bytecode::{Code, FunctionId};
use crate::vm::batch::{Batch, FEWEST_LANES, LANES, Lanes, Mask, Path, Stepping};
use crate::vm::memory::Memory;
use crate::vm::stack::{Stack, StackPosition};
use crate::vm::{Environment, Exit, execute};

/// What equations need of a run. They may read only globals that never change, so a copy of those will do.
pub struct Formulas {
    code: Arc<Code>,
    memory: Memory,
    uses_batches: bool,
}

thread_local! {
    /// The words of a batch's objects, column after column. It is kept to reuse its allocation.
    static COLUMNS: RefCell<Vec<u64>> = const { RefCell::new(Vec::new()) };
}

impl Machine {
    /// Gives the world a new evaluator, if code has been added or a global that equations read has got its value.
    #[inline]
    pub(super) fn share_formulas(&mut self) {
        let Some(globals) = &self.program.symbols.globals_in_equations else { return };
        let is_up_to_date = self.formulas.as_ref().is_some_and(|formulas| {
            Arc::ptr_eq(&formulas.code, &self.program.code)
                && globals.iter().all(|id| formulas.memory.defined[id.index()] == self.memory.defined[id.index()])
        });
        if is_up_to_date {
            return;
        }
        let mut memory = Memory::new(&self.program.limits);
        memory.defined.clone_from(&self.memory.defined);
        memory.globals.resize(self.memory.globals.len(), Datum::default());
        for id in globals {
            memory.globals[id.index()] = self.memory.globals[id.index()].clone();
        }
        let code = self.program.code.clone();
        let formulas = Arc::new(Formulas { code, memory, uses_batches: self.execution.uses_batches });
        self.world.evaluator = Some(formulas.clone());
        self.formulas = Some(formulas);
    }
}

impl Evaluator for Formulas {
    fn evaluate(&self, task: Evaluation, words: &mut [f64]) -> Result<(), (Handle, Fault)> {
        let mut stack = Stack::borrow(&self.code);
        let result = task.objects.chunks(LANES).try_for_each(|objects| {
            let mut done = Mask::default();
            if self.uses_batches && objects.len() >= FEWEST_LANES {
                done = COLUMNS.with_borrow_mut(|columns| {
                    self.evaluate_batch(Evaluation { objects, ..task }, words, columns, &mut stack)
                });
            }
            for (_, &object) in objects.iter().enumerate().filter(|(lane, _)| !done.contains(*lane)) {
                for formula in task.formulas {
                    self.evaluate_one(task, formula, object, words, &mut stack)
                        .map_err(|fault| (object.object, fault))?;
                }
            }
            Ok(())
        });
        stack.give_back();
        result
    }
}

impl Formulas {
    /// Gives the lanes that have come through all formulas.
    fn evaluate_batch(&self, task: Evaluation, words: &mut [f64], columns: &mut Vec<u64>, stack: &mut Stack) -> Mask {
        let Evaluation { equations, objects, .. } = task;
        let count = objects.len();
        let size = equations.size;
        columns.resize((size + 1) * count, 0);
        for (lane, object) in objects.iter().enumerate() {
            let own = &words[object.start..][..size];
            for &word in &equations.read_words {
                columns[word * count + lane] = own[word].to_bits();
            }
            columns[size * count + lane] = object.object.bits();
        }

        let inputs: Vec<_> = columns.chunks(count).collect();
        let mut batch = Batch::new(&self.code, task.world, &self.memory, &mut stack.buffers, &inputs, count);
        batch.time = task.time;
        batch.stepping = Some(Stepping {
            ty: equations.ty,
            native_columns: &equations.inputs,
            data: &[],
            streams: &[],
            drawn: Vec::new(),
        });
        let mut path = Path::new(Mask::first(count), (0..size).map(Lanes::Input));
        for formula in task.formulas {
            // The frame lies after the columns. Its first argument is `self`, which is the last input.
            path.set(size + 1, Lanes::Input(size));
            path = batch.call(path, self.code.address(FunctionId(formula.function)), size, 0);
            if path.mask.is_empty() {
                return path.mask;
            }
            for (register, word) in (size..).zip(formula.result.clone()) {
                path.set(word, path.get(register).clone());
            }
        }
        // What a lane that has dropped out gets here is computed again.
        for word in task.formulas.iter().flat_map(|formula| formula.result.clone()) {
            let values = path.get(word).source(&inputs, count);
            for (lane, object) in objects.iter().enumerate() {
                words[object.start + word] = f64::from_bits(values.at(lane));
            }
        }
        path.mask
    }

    fn evaluate_one(
        &self,
        task: Evaluation,
        formula: &Formula,
        object: Placement,
        words: &mut [f64],
        stack: &mut Stack,
    ) -> Result<(), Fault> {
        let own = &mut words[object.start..][..task.equations.size];
        let function = FunctionId(formula.function);
        let mut cursor = stack.enter(self.code.address(function), StackPosition::BOTTOM);
        stack.words[1] = object.object.bits();
        let mut allowance = self.memory.budget.try_into().unwrap_or(i64::MAX);
        let mut env = EquationEnvironment { task, own, memory: &self.memory };
        let fault = match execute(&self.code, stack, &mut cursor, &mut allowance, &mut env) {
            Exit::End => {
                for (word, &result) in own[formula.result.clone()].iter_mut().zip(&stack.words) {
                    *word = f64::from_bits(result);
                }
                return Ok(());
            }
            Exit::Fault(fault) => fault,
            Exit::BudgetCheckDue => {
                format!("it has used up its budget of {} loop turns and calls", self.memory.budget).into()
            }
            Exit::CallDriver { .. } | Exit::Wait { .. } => unreachable!("the checker lets an equation have no effect"),
        };
        stack.abandon(&self.code, 0, cursor);
        Err(fault.within(&self.code.functions[function.index()].name))
    }
}

/// The checker has proved that an equation reads only its own object, and writes nothing.
struct EquationEnvironment<'a> {
    task: Evaluation<'a>,
    own: &'a [f64],
    memory: &'a Memory,
}

impl Environment for EquationEnvironment<'_> {
    fn view(&self) -> View<'_> {
        self.task.world.view()
    }

    #[inline]
    fn world(&self) -> &World {
        self.task.world
    }

    #[inline]
    fn memory(&self) -> &Memory {
        self.memory
    }

    #[inline]
    fn time(&self) -> f64 {
        self.task.time
    }

    fn read(&self, object: Handle, field: FieldId) -> Result<Datum, Fault> {
        let Some(&(_, first)) = self.task.equations.inputs.iter().find(|(input, _)| *input == field) else {
            return Datum::read(&self.view(), object, field);
        };
        Ok(match (Layout::of(self.world().registry().placed(field).field.ty()), self.vector(object, first)) {
            (Layout::Vector, Some(vector)) => Datum::Vector(vector),
            _ => Datum::Word(self.own[first].to_bits()),
        })
    }

    #[inline]
    fn word(&self, _: Handle, column: usize) -> Option<u64> {
        Some(self.own[column].to_bits())
    }

    #[inline]
    fn vector(&self, _: Handle, column: usize) -> Option<[f64; 3]> {
        self.own[column..].first_chunk().copied()
    }

    /// No string or list is integrated, so the object's own is the right one.
    fn datum(&self, object: Handle, column: usize) -> Option<&Datum> {
        self.task.world.datum(object, column)
    }

    fn concerning(&self, _: Handle, fault: Fault) -> Fault {
        fault
    }

    fn memory_mut(&mut self) -> Option<&mut Memory> {
        None
    }

    fn word_mut(&mut self, _: Handle, _: usize) -> Option<&mut u64> {
        None
    }

    fn datum_mut(&mut self, _: Handle, _: usize) -> Option<&mut Datum> {
        None
    }

    fn write(&mut self, _: Handle, _: FieldId, _: Datum) -> Result<(), Fault> {
        unreachable!("an equation writes nothing")
    }

    fn random(&mut self) -> &mut Random {
        unreachable!("an equation draws nothing")
    }

    fn task_exists(&self, _: u64) -> bool {
        unreachable!("an equation does not look at the world")
    }
}
