//! Expressions whose values are words or vectors.
//!
//! A variable's own register serves as an operand. That is safe, because no expression can assign a word variable
//! unless it lives in a cell.

use sdl_sim::Type;
use sdl_sim::engine::{FieldId, Layout, Storage};

use super::branch::Jumps;
use super::{Compiler, Location, append};
use crate::arithmetic::{Binary, Unary};
use crate::builtins::Kernel;
use crate::bytecode::{DataOp, KERNEL_OPERANDS, Op, Register};
use crate::typed::{Expr, Kind};

/// A field that is stored as words, or one component of it.
pub struct Column<'e> {
    pub object: &'e Expr,
    /// The first of the table's word columns that hold it.
    pub column: u32,
    pub field: FieldId,
}

impl Compiler<'_> {
    /// A register that holds the value, and that must not be written.
    pub(super) fn word(&mut self, expr: &Expr) -> Register {
        self.variable_register(expr).unwrap_or_else(|| self.fresh_word(expr))
    }

    pub(super) fn vector(&mut self, expr: &Expr) -> Register {
        self.variable_register(expr).unwrap_or_else(|| self.fresh_vector(expr))
    }

    /// The register of a variable, or of a component of one.
    pub(super) fn variable_register(&self, expr: &Expr) -> Option<Register> {
        match &expr.kind {
            Kind::Local(local) | Kind::Capture(local) => match self.locations[local.index()] {
                Location::Word(register) | Location::Vector(register) => Some(register),
                Location::Cell(register) if matches!(expr.kind, Kind::Capture(_)) => Some(register),
                _ => None,
            },
            Kind::Component(vector, axis) => Some(self.variable_register(vector)? + Register::from(*axis)),
            Kind::Block(statements, value) if statements.is_empty() => self.variable_register(value),
            _ => None,
        }
    }

    pub(super) fn fresh_word(&mut self, expr: &Expr) -> Register {
        let to = self.allocate_words(1);
        self.word_into(expr, to);
        to
    }

    /// Writes `to` only after all its reads, so `to` may be a variable that the expression uses.
    pub(super) fn word_into(&mut self, expr: &Expr, to: Register) {
        self.with_temporaries(|compiler| {
            if let Some(op) = compiler.word_op(expr, to) {
                compiler.emit(op, expr.span);
            }
        });
    }

    /// Compiles all but the last op, and gives that.
    fn word_op(&mut self, expr: &Expr, to: Register) -> Option<Op> {
        if let Some(from) = self.variable_register(expr) {
            return (from != to).then_some(Op::Move { to, from });
        }
        if let Some(Column { object, column, field }) = self.column_of(expr) {
            return Some(Op::GetWord { to, object: self.word(object), column, field });
        }
        Some(match &expr.kind {
            Kind::Constant(datum) => Op::Constant { to, word: datum.word() },
            Kind::Zero => Op::Constant { to, word: 0 },
            Kind::Time => Op::Time { to },
            Kind::Dt => Op::Dt { to },
            Kind::Global { id, unsure } => {
                self.require(*id, *unsure, expr.span);
                Op::GetGlobal { to, global: id.0 }
            }
            Kind::IsDefined(id) => Op::IsDefined { to, global: id.0 },
            Kind::Unary(Unary::ToFloat, operand) => Op::ToFloat { to, a: self.word(operand) },
            Kind::Unary(operation, operand) => Op::Unary { operation: *operation, to, a: self.word(operand) },
            Kind::Binary(operation, operands) => self.binary(*operation, to, operands),
            Kind::TimeOperation(operation, operands) => {
                Op::TimeOperation { operation: *operation, to, a: self.word(&operands[0]), b: self.word(&operands[1]) }
            }
            Kind::Component(vector, axis) => Op::Move { to, from: self.vector(vector) + Register::from(*axis) },
            Kind::Dot(operands) => Op::Dot { to, a: self.vector(&operands[0]), b: self.vector(&operands[1]) },
            Kind::Norm(vector) => {
                let a = self.vector(vector);
                self.emit(Op::Dot { to, a, b: a }, expr.span);
                Op::Unary { operation: Unary::Sqrt, to, a: to }
            }
            Kind::Kernel(kernel, operands) => self.kernel(kernel, to, operands),
            Kind::Exists(handle) if handle.ty == Type::Task => Op::TaskExists { to, task: self.word(handle) },
            Kind::Exists(handle) => Op::ObjectExists { to, object: self.word(handle) },
            Kind::Length(of) => Op::Length { to, of: self.slot(of) },
            Kind::Index(_) | Kind::Member(..) => self.item_word(expr, to)?,
            Kind::Data(DataOp::Equal(Type::String), operands) if operands[1].is_pure() => {
                Op::EqualText { to, a: self.slot(&operands[0]), b: self.slot(&operands[1]) }
            }
            Kind::And(_) | Kind::Or(_) => {
                let is_false = self.jump_if(expr, false);
                let mut end = Jumps::default();
                self.emit(Op::Constant { to, word: 1 }, expr.span);
                self.jump(&mut end);
                self.patch_to_here(is_false);
                self.emit(Op::Constant { to, word: 0 }, expr.span);
                self.patch_to_here(end);
                return None;
            }
            Kind::If(..) | Kind::Block(..) => {
                self.compound(expr, &|compiler, value| compiler.word_into(value, to));
                return None;
            }
            &Kind::Field(ref object, field) if let Storage::Native(_) = self.registry.placed(field).storage => {
                Op::GetNativeWord { to, object: self.word(object), field }
            }
            _ if self.arrives_as_datum(expr) => Op::Unwrap { to, from: self.slot(expr) },
            _ => {
                // The result replaces the link, so a call at the top needs no move.
                let link = if to + 1 == self.top.words { to } else { self.top.words };
                self.call(expr, link);
                return (link != to).then_some(Op::Move { to, from: link });
            }
        })
    }

    fn binary(&mut self, operation: Binary, to: Register, [left, right]: &[Expr; 2]) -> Op {
        use Binary::*;
        let commutes = matches!(operation, AddInt | MultiplyInt | Add | Multiply);
        let (left, right) = if commutes && left.constant_word().is_some() { (right, left) } else { (left, right) };
        if let (Multiply, Kind::Unary(Unary::ToFloat, int), Some(k)) = (operation, &left.kind, right.constant_word()) {
            return Op::ScaleInt { to, a: self.word(int), k };
        }
        let a = self.word(left);
        match (operation, right.constant_word()) {
            (AddInt, Some(k)) => Op::AddIntK { to, a, k },
            (SubtractInt, Some(k)) => Op::SubtractIntK { to, a, k },
            (MultiplyInt, Some(k)) => Op::MultiplyIntK { to, a, k },
            (RemainderInt, Some(k)) => Op::RemainderIntK { to, a, k },
            (Add, Some(k)) => Op::AddK { to, a, k },
            (Subtract, Some(k)) => Op::AddK { to, a, k: (-f64::from_bits(k)).to_bits() },
            (Multiply, Some(k)) => Op::MultiplyK { to, a, k },
            (Divide, Some(k)) => Op::DivideK { to, a, k },
            _ => binary_op(operation, to, a, self.word(right)),
        }
    }

    /// Compiles an `if` or a block, whose value `finish` puts in its place.
    fn compound(&mut self, expr: &Expr, finish: &dyn Fn(&mut Self, &Expr)) {
        if let Kind::If(arms, otherwise) = &expr.kind {
            self.if_expression(arms, otherwise, finish);
        } else if let Kind::Block(statements, value) = &expr.kind {
            let first = self.top.data;
            self.statements(statements);
            finish(self, value);
            self.clear_from(first);
        }
    }

    fn kernel(&mut self, kernel: &Kernel, to: Register, arguments: &[Expr]) -> Op {
        let mut operands = [0; KERNEL_OPERANDS];
        for (operand, argument) in operands.iter_mut().zip(arguments) {
            *operand = self.word(argument);
        }
        let index = append(&mut self.code.kernels, kernel.clone());
        if kernel.draws {
            Op::Draw { kernel: index, to, operands }
        } else {
            Op::Compute { kernel: index, to, operands }
        }
    }

    pub(super) fn fresh_vector(&mut self, expr: &Expr) -> Register {
        let to = self.allocate_words(3);
        self.vector_into(expr, to);
        to
    }

    /// Unlike [`word_into`](Self::word_into), this needs registers that the expression does not read.
    fn vector_into(&mut self, expr: &Expr, to: Register) {
        self.with_temporaries(|compiler| {
            if let Some(op) = compiler.vector_op(expr, to) {
                compiler.emit(op, expr.span);
            }
        });
    }

    fn vector_op(&mut self, expr: &Expr, to: Register) -> Option<Op> {
        if let Some(from) = self.variable_register(expr) {
            return Some(Op::MoveVector { to, from });
        }
        if let Some(Column { object, column, field }) = self.column_of(expr) {
            return Some(Op::GetVector { to, object: self.word(object), column, field });
        }
        match &expr.kind {
            Kind::Constant(vector) => {
                for (to, component) in (to..).zip(vector.vector()) {
                    self.emit(Op::Constant { to, word: component.to_bits() }, expr.span);
                }
            }
            Kind::Vector(parts) => {
                for (to, component) in (to..).zip(parts.iter()) {
                    self.word_into(component, to);
                }
            }
            Kind::Componentwise(operation, operands) => return Some(self.componentwise(*operation, to, operands)),
            Kind::If(..) | Kind::Block(..) => {
                self.compound(expr, &|compiler, value| compiler.vector_into(value, to));
            }
            &Kind::Field(ref object, field) if let Storage::Native(_) = self.registry.placed(field).storage => {
                return Some(Op::GetNativeVector { to, object: self.word(object), field });
            }
            _ if self.arrives_as_datum(expr) => return Some(Op::UnwrapVector { to, from: self.slot(expr) }),
            _ => {
                let link = if to + 3 == self.top.words { to } else { self.top.words };
                self.call(expr, link);
                return (link != to).then_some(Op::MoveVector { to, from: link });
            }
        }
        None
    }

    /// The op reads all before it writes, so `to` may be an operand.
    pub(super) fn componentwise(&mut self, operation: Binary, to: Register, operands: &[Expr; 2]) -> Op {
        let is_vector = |operand: &Expr| Layout::of(&operand.ty) == Layout::Vector;
        let [a, b] = operands
            .each_ref()
            .map(|operand| if is_vector(operand) { self.vector(operand) } else { self.word(operand) });
        match operation {
            Binary::Add => Op::AddVector { to, a, b },
            Binary::Subtract => Op::SubtractVector { to, a, b },
            Binary::Divide => Op::DivideVector { to, a, b },
            _ if is_vector(&operands[0]) => Op::MultiplyVector { to, a, b },
            _ => Op::MultiplyVector { to, a: b, b: a },
        }
    }

    /// The column, if this is a field that is stored as words or a component of one.
    pub(super) fn column_of<'e>(&self, expr: &'e Expr) -> Option<Column<'e>> {
        match &expr.kind {
            Kind::Field(object, field) => match self.registry.placed(*field).storage {
                Storage::Word(column) | Storage::Vector(column) => Some(Column { object, column, field: *field }),
                _ => None,
            },
            Kind::Component(vector, axis) => {
                let whole = self.column_of(vector)?;
                Some(Column { column: whole.column + u32::from(*axis), ..whole })
            }
            _ => None,
        }
    }
}

fn binary_op(operation: Binary, to: Register, a: Register, b: Register) -> Op {
    match operation {
        Binary::AddInt => Op::AddInt { to, a, b },
        Binary::SubtractInt => Op::SubtractInt { to, a, b },
        Binary::MultiplyInt => Op::MultiplyInt { to, a, b },
        Binary::Add => Op::Add { to, a, b },
        Binary::Subtract => Op::Subtract { to, a, b },
        Binary::Multiply => Op::Multiply { to, a, b },
        Binary::Divide => Op::Divide { to, a, b },
        _ => Op::Binary { operation, to, a, b },
    }
}
