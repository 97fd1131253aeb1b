//! The compiler: from the typed tree to bytecode.
//!
//! Registers are handed out like a stack. A data register above the top never holds a string or a list, so a list
//! that only one variable has is changed in place.

mod branch;
mod call;
mod datum;
mod place;
mod statement;
mod word;

use sdl_sim::Type;
use sdl_sim::engine::{Layout, Registry};
use sdl_syntax::{Diagnostic, Span};

use crate::bytecode::{Class, Code, Entry, FunctionId, Op, REGISTERS, Register};
use crate::check::symbols::{ScriptType, Symbols};
use crate::typed::{Expr, Function, Kind, LocalId, Unit};

/// Appends a unit's code.
pub fn compile(unit: &Unit, registry: &Registry, symbols: &Symbols, code: &mut Code) -> Result<(), Diagnostic> {
    // A line of the REPL may define a function again, under its old id.
    let mut redefined = Vec::new();
    for function in &unit.functions {
        if let Some(old) = code.functions.get(function.id.index()) {
            redefined.push((function.id, old.clone()));
        }
    }
    code.functions.resize(symbols.summaries.len(), Entry::default());
    let first_new = code.ops.len();
    let mut compiler = Compiler {
        code,
        unit,
        registry,
        locations: vec![Location::Word(0); unit.locals.len()],
        top: Top::default(),
        is_out_of_registers: false,
        uncharged_ops: 0,
        loops: Vec::new(),
    };
    if first_new == 0 {
        compiler.emit(Op::End, Span::default());
    }
    for function in &unit.functions {
        compiler.function(function)?;
    }
    link_calls(code, first_new, redefined);
    for global in symbols.globals.iter_from(code.global_names.len()) {
        code.global_names.push(global.name.clone());
    }
    for ty in registry.types().skip(code.classes.len()) {
        code.classes.push(symbols.types.get(&ty).map(class_of).unwrap_or_default());
    }
    Ok(())
}

/// Gives each new call the address of its function, and points the old calls of a redefined function to its new code.
fn link_calls(code: &mut Code, first_new: usize, redefined: Vec<(FunctionId, Entry)>) {
    for op in &mut code.ops[first_new..] {
        if let Op::Call { address, .. } = op {
            *address = code.functions[*address as usize].address;
        }
    }
    for (function, old) in redefined {
        let new_address = code.address(function);
        for op in &mut code.ops[..first_new] {
            if let Op::Call { address, .. } = op
                && *address == old.address
            {
                *address = new_address;
            }
        }
        code.replaced.push(old);
    }
}

fn class_of(script: &ScriptType) -> Class {
    Class {
        methods: script.methods.values().copied().collect(),
        steps: script.steps.clone(),
        constructor: script.constructor,
        restarts: if script.init_starts_tasks { script.inits.clone() } else { Vec::new() },
    }
}

struct Compiler<'a> {
    code: &'a mut Code,
    unit: &'a Unit,
    registry: &'a Registry,
    /// Where each local is, in the function that is being compiled.
    locations: Vec<Location>,
    top: Top,
    is_out_of_registers: bool,
    /// The ops since the last `Op::ChargeBudget`, or since the start of the function or the loop.
    uncharged_ops: usize,
    loops: Vec<statement::Loop>,
}

/// The first free register of each row.
#[derive(Clone, Copy, Default)]
struct Top {
    words: Register,
    data: Register,
}

#[derive(Clone, Copy)]
enum Location {
    Word(Register),
    Vector(Register),
    Datum(Register),
    /// The word register that holds the cell.
    Cell(Register),
}

/// A few are held back, so that a vector fits even in the last register that is handed out.
const USABLE_REGISTERS: Register = (REGISTERS - 8) as Register;

/// Long code gets an `Op::ChargeBudget` after every so many ops. Shorter code pays only for its loop turn or its call.
const OPS_PER_CHARGE: usize = 32;

impl Compiler<'_> {
    fn function(&mut self, function: &Function) -> Result<(), Diagnostic> {
        self.code.functions[function.id.index()] = Entry { address: self.here(), name: function.name.clone() };
        // The first word is the link.
        self.top = Top { words: 1, data: 0 };
        self.uncharged_ops = 0;
        for &local in &function.captures {
            let variable = &self.unit.locals[local.index()];
            self.locations[local.index()] = if variable.needs_cell() {
                Location::Cell(self.allocate_words(1))
            } else {
                self.allocate(&variable.ty)
            };
        }
        for &local in &function.parameters {
            self.locations[local.index()] = self.allocate(&self.unit.locals[local.index()].ty);
        }
        for &local in function.parameters.iter().filter(|local| self.unit.locals[local.index()].needs_cell()) {
            self.relocate(local, function.span);
        }
        self.statements(&function.body);
        self.return_value(None, function.span);
        if self.is_out_of_registers {
            let error = Diagnostic::error(
                function.span,
                format!("{} needs more than {USABLE_REGISTERS} values at once", function.name),
            );
            return Err(error.hint("split it into smaller functions, or build a long list with `push`"));
        }
        Ok(())
    }

    fn allocate(&mut self, ty: &Type) -> Location {
        match Layout::of(ty) {
            Layout::Word => Location::Word(self.allocate_words(1)),
            Layout::Vector => Location::Vector(self.allocate_words(3)),
            Layout::Datum => Location::Datum(self.allocate_datum()),
        }
    }

    /// Gives a variable a location of its own, with its first value.
    fn bind(&mut self, local: LocalId, value: &Expr) {
        self.locations[local.index()] = if self.unit.locals[local.index()].needs_cell() {
            let to = self.allocate_words(1);
            let from = self.fresh_datum(value);
            self.emit(Op::NewCell { to, from }, value.span);
            self.top.data = from;
            Location::Cell(to)
        } else {
            self.evaluate(value)
        };
    }

    /// Moves a parameter or a loop variable out of the register that it has arrived in.
    fn relocate(&mut self, local: LocalId, span: Span) {
        self.bind(local, &Expr::new(Kind::Local(local), self.unit.locals[local.index()].ty.clone(), span));
    }

    /// Evaluates into the first free registers of the value's row.
    fn evaluate(&mut self, value: &Expr) -> Location {
        let layout = match value.kind {
            Kind::Capture(local) if matches!(self.locations[local.index()], Location::Cell(_)) => Layout::Word,
            _ => Layout::of(&value.ty),
        };
        match layout {
            Layout::Word => Location::Word(self.fresh_word(value)),
            Layout::Vector => Location::Vector(self.fresh_vector(value)),
            Layout::Datum => Location::Datum(self.fresh_datum(value)),
        }
    }

    fn allocate_words(&mut self, count: Register) -> Register {
        let first = self.top.words;
        self.is_out_of_registers |= first + count > USABLE_REGISTERS;
        self.top.words = (first + count).min(USABLE_REGISTERS);
        first
    }

    fn allocate_datum(&mut self) -> Register {
        let register = self.top.data;
        self.is_out_of_registers |= register >= USABLE_REGISTERS;
        self.top.data = (register + 1).min(USABLE_REGISTERS);
        self.code.data_registers = self.code.data_registers.max(usize::from(self.top.data));
        register
    }

    /// Compiles something, and then frees the registers that it has taken.
    fn with_temporaries<R>(&mut self, compile: impl FnOnce(&mut Self) -> R) -> R {
        let top = self.top;
        let result = crate::with_stack_room(|| compile(self));
        self.top = top;
        result
    }

    /// Empties the data registers from `first` to the top.
    fn clear_from(&mut self, first: Register) {
        if self.top.data > first {
            self.emit(Op::Clear { first, count: self.top.data - first }, Span::default());
        }
    }

    fn emit(&mut self, op: Op, span: Span) {
        self.code.ops.push(op);
        self.code.spans.push(span);
        self.code.live.push(self.top.words);
        self.uncharged_ops = (self.uncharged_ops + 1) % OPS_PER_CHARGE;
        if self.uncharged_ops == 0 {
            self.emit(Op::ChargeBudget, span);
        }
    }

    /// Tells the disassembler the place of the next op, which gets none of its own because it cannot fail.
    fn note_branch(&mut self, span: Span) {
        if span != Span::default() {
            self.code.branch_spans.insert(self.here(), span);
        }
    }

    fn here(&self) -> u32 {
        self.code.ops.len() as u32
    }
}

/// Adds to one of the code's tables, and gives the index.
fn append<T>(table: &mut Vec<T>, entry: T) -> u32 {
    table.push(entry);
    table.len() as u32 - 1
}
