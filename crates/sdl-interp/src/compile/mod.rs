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
use sdl_sim::engine::Registry;
use sdl_syntax::{Diagnostic, Span};

use crate::bytecode::{Class, Code, Entry, FunctionId, Op, REGISTERS, Register};
use crate::check::symbols::Symbols;
use crate::typed::{Expr, Function, Kind, LocalId, Unit};

/// Appends a unit's code.
pub fn compile(unit: &Unit, registry: &Registry, symbols: &Symbols, code: &mut Code) -> Result<(), Diagnostic> {
    let redefined = unit
        .functions
        .iter()
        .filter_map(|function| Some((function.id, code.functions.get(function.id.index())?.clone())));
    let redefined: Vec<(FunctionId, Entry)> = redefined.collect();
    code.functions.resize(symbols.summaries.len(), Entry::default());
    let first = code.ops.len();
    let homes = vec![Home::Word(0); unit.locals.len()];
    let mut compiler = Compiler {
        code,
        unit,
        registry,
        homes,
        top: Top::default(),
        is_full: false,
        uncharged_ops: 0,
        loops: Vec::new(),
    };
    if first == 0 {
        compiler.emit(Op::End, Span::default());
    }
    unit.functions.iter().try_for_each(|function| compiler.function(function))?;

    for index in first..code.ops.len() {
        if let Op::Call { address, words, data } = code.ops[index] {
            code.ops[index] = Op::Call { address: code.address(FunctionId(address)), words, data };
        }
    }
    for (function, old) in redefined {
        let new_address = code.address(function);
        for op in &mut code.ops[..first] {
            if let Op::Call { address, .. } = op
                && *address == old.address
            {
                *address = new_address;
            }
        }
        code.replaced.push(old);
    }
    code.global_names.extend(symbols.globals[code.global_names.len()..].iter().map(|global| global.name.clone()));
    code.classes.extend(registry.types().skip(code.classes.len()).map(|ty| {
        symbols.types.get(&ty).map_or_else(Class::default, |script| Class {
            methods: script.methods.values().map(|method| method.function).collect(),
            steps: script.steps.clone(),
            constructor: script.constructor,
            restarts: if script.init_starts_tasks { script.inits.clone() } else { Vec::new() },
        })
    }));
    Ok(())
}

struct Compiler<'a> {
    code: &'a mut Code,
    unit: &'a Unit,
    registry: &'a Registry,
    /// Of each local, in the function being compiled.
    homes: Vec<Home>,
    top: Top,
    /// Whether the function has run out of registers.
    is_full: bool,
    /// The ops since the last toll, or the start of a function or a loop.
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
enum Home {
    Word(Register),
    Vector(Register),
    Datum(Register),
    /// The word register that holds the cell.
    Cell(Register),
}

/// How a type is held in registers.
#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Word,
    Vector,
    Datum,
}

fn shape(ty: &Type) -> Shape {
    match ty {
        Type::Vector(_) => Shape::Vector,
        Type::String | Type::List(_) | Type::Record(_) => Shape::Datum,
        _ => Shape::Word,
    }
}

/// Leaves room for a vector in the last register that is handed out.
const USABLE_REGISTERS: Register = (REGISTERS - 8) as Register;

/// A shorter loop or function pays only for its turn or its call.
const OPS_PER_CHARGE: usize = 32;

impl Compiler<'_> {
    fn function(&mut self, function: &Function) -> Result<(), Diagnostic> {
        self.code.functions[function.id.index()] = Entry { address: self.here(), name: function.name.clone() };
        (self.top, self.uncharged_ops) = (Top { words: 1, data: 0 }, 0);
        for &local in &function.captures {
            let variable = &self.unit.locals[local.index()];
            self.homes[local.index()] =
                if variable.needs_cell() { Home::Cell(self.words(1)) } else { self.home(&variable.ty) };
        }
        for &local in &function.parameters {
            self.homes[local.index()] = self.home(&self.unit.locals[local.index()].ty);
        }
        for &local in function.parameters.iter().filter(|local| self.unit.locals[local.index()].needs_cell()) {
            self.rehouse(local, function.span);
        }
        function.body.iter().for_each(|statement| self.statement(statement));
        self.leave(None, function.span);
        if self.is_full {
            let error = Diagnostic::error(
                function.span,
                format!("{} needs more than {USABLE_REGISTERS} values at once", function.name),
            );
            return Err(error.hint("split it into smaller functions, or build a long list with `push`"));
        }
        Ok(())
    }

    fn home(&mut self, ty: &Type) -> Home {
        match shape(ty) {
            Shape::Word => Home::Word(self.words(1)),
            Shape::Vector => Home::Vector(self.words(3)),
            Shape::Datum => Home::Datum(self.datum()),
        }
    }

    /// Gives a variable a home of its own, with its first value.
    fn bind(&mut self, local: LocalId, value: &Expr) {
        self.homes[local.index()] = if self.unit.locals[local.index()].needs_cell() {
            let to = self.words(1);
            let from = self.fresh(value);
            self.emit(Op::NewCell { to, from }, value.span);
            self.top.data = from;
            Home::Cell(to)
        } else {
            self.evaluate(value)
        };
    }

    /// Moves a variable out of the register that it arrived in.
    fn rehouse(&mut self, local: LocalId, span: Span) {
        self.bind(local, &Expr::new(Kind::Local(local), self.unit.locals[local.index()].ty.clone(), span));
    }

    /// Evaluates into the first free registers of the value's row.
    fn evaluate(&mut self, value: &Expr) -> Home {
        let shape = match value.kind {
            Kind::Capture(local) if matches!(self.homes[local.index()], Home::Cell(_)) => Shape::Word,
            _ => shape(&value.ty),
        };
        match shape {
            Shape::Word => Home::Word(self.fresh_word(value)),
            Shape::Vector => Home::Vector(self.fresh_vector(value)),
            Shape::Datum => Home::Datum(self.fresh(value)),
        }
    }

    fn words(&mut self, count: Register) -> Register {
        let first = self.top.words;
        self.is_full |= first + count > USABLE_REGISTERS;
        self.top.words = (first + count).min(USABLE_REGISTERS);
        first
    }

    fn datum(&mut self) -> Register {
        let register = self.top.data;
        self.is_full |= register >= USABLE_REGISTERS;
        self.top.data = (register + 1).min(USABLE_REGISTERS);
        self.code.data_registers = self.code.data_registers.max(usize::from(self.top.data));
        register
    }

    /// Compiles something whose temporaries end with it.
    fn briefly<R>(&mut self, compile: impl FnOnce(&mut Self) -> R) -> R {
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

    fn here(&self) -> u32 {
        self.code.ops.len() as u32
    }
}

/// Adds to one of the code's tables, and gives the index.
fn intern<T>(table: &mut Vec<T>, entry: T) -> u32 {
    table.push(entry);
    table.len() as u32 - 1
}
