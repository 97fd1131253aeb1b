//! Expressions whose values are in data registers: strings, lists, records, and whatever a built-in takes or gives.

use sdl_sim::Type;
use sdl_sim::engine::Storage;
use sdl_syntax::Span;

use super::{Compiler, Home, Shape, intern, shape};
use crate::arithmetic::Binary;
use crate::bytecode::{Bank, Builtin, DriverCall, Op, Register, Slot};
use crate::typed::{Expr, GlobalId, Kind};

impl Compiler<'_> {
    /// Where the value is, if it is used before anything can change it.
    pub(super) fn slot(&mut self, expr: &Expr) -> Slot {
        if let Some(constant) = expr.constant() {
            return Slot::new(Bank::Constant, intern(&mut self.code.constants, constant));
        }
        self.variable(expr).unwrap_or_else(|| Slot::new(Bank::Temporary, self.fresh(expr)))
    }

    /// The slot of a variable that is held as a datum.
    pub(super) fn variable(&mut self, expr: &Expr) -> Option<Slot> {
        match expr.kind {
            Kind::Local(local) | Kind::Capture(local) => match self.homes[local.index()] {
                Home::Datum(register) => Some(Slot::new(Bank::Register, register)),
                Home::Cell(register) => Some(Slot::new(Bank::Cell, register)),
                _ => None,
            },
            Kind::Global { id, unsure } => {
                self.require(id, unsure, expr.span);
                Some(Slot::new(Bank::Global, id.0))
            }
            _ => None,
        }
    }

    pub(super) fn require(&mut self, global: GlobalId, unsure: bool, span: Span) {
        if unsure {
            self.emit(Op::Require { global: global.0 }, span);
        }
    }

    /// Whether a word or a vector first arrives as a datum.
    pub(super) fn is_wrapped(&self, expr: &Expr) -> bool {
        match &expr.kind {
            Kind::Local(local) => matches!(self.homes[local.index()], Home::Cell(_)),
            Kind::Field(..) => self.column_of(expr).is_none(),
            Kind::Global { .. } | Kind::Index(_) | Kind::Member(..) | Kind::Change(..) | Kind::Builtin(..) => true,
            Kind::Assigned(..) => true,
            Kind::CallDriver(effect, _) => matches!(effect, DriverCall::Native(_)),
            _ => false,
        }
    }

    /// Evaluates any value into the first free data register.
    pub(super) fn fresh(&mut self, expr: &Expr) -> Register {
        self.briefly(|compiler| {
            if let Some(op) = compiler.datum_op(expr, compiler.top.data) {
                compiler.emit(op, expr.span);
            }
        });
        self.datum()
    }

    /// Compiles all but the last op, and gives that.
    fn datum_op(&mut self, expr: &Expr, to: Register) -> Option<Op> {
        let slot = Slot::new(Bank::Register, to);
        if expr.constant().is_some() {
            return Some(Op::Copy { to: slot, from: self.slot(expr) });
        }
        if let Some(from) = self.variable(expr) {
            return Some(Op::Copy { to: slot, from });
        }
        match (&expr.kind, shape(&expr.ty)) {
            (_, Shape::Word) if !self.is_wrapped(expr) => return Some(Op::Wrap { to: slot, from: self.word(expr) }),
            (_, Shape::Vector) if !self.is_wrapped(expr) => {
                return Some(Op::WrapVector { to: slot, from: self.vector(expr) });
            }
            (&Kind::Field(ref object, field), _) => {
                let object = self.word(object);
                return Some(match self.registry.placed(field).storage {
                    Storage::Datum(column) => Op::GetDatum { to, object, column, field },
                    _ => Op::GetField { to, object, field },
                });
            }
            (&Kind::Assigned(ref object, field), _) => {
                return Some(Op::GetAssigned { to, object: self.word(object), field });
            }
            (Kind::Index(_) | Kind::Member(..), _) => {
                return self.item(expr).map(|(of, index)| Op::Item { to, of, index });
            }
            (Kind::List(items), _) => return Some(self.builtin(Builtin::List, items.iter())),
            (Kind::Builtin(builtin, operands), _) => return Some(self.builtin(builtin.clone(), operands.iter())),
            (Kind::Record(fields), _) => {
                let mut sorted: Vec<_> = (0..fields.len() as u32).collect();
                sorted.sort_by_key(|&index| &fields[index as usize].0);
                return Some(self.builtin(Builtin::Record(sorted), fields.iter().map(|(_, value)| value)));
            }
            (Kind::Change(target, change, operand), _) => self.change(target, *change, operand.as_deref(), expr.span),
            (Kind::If(arms, otherwise), _) => self.choose(arms, otherwise, |compiler, value| _ = compiler.fresh(value)),
            (Kind::Block(statements, value), _) => {
                statements.iter().for_each(|statement| self.statement(statement));
                let result = self.fresh(value);
                if result != to {
                    self.emit(Op::Copy { to: slot, from: Slot::new(Bank::Temporary, result) }, expr.span);
                    self.clear_from(to + 1);
                }
            }
            _ => self.call(expr, self.top.words),
        }
        None
    }

    fn builtin<'e>(&mut self, builtin: Builtin, operands: impl Iterator<Item = &'e Expr>) -> Op {
        let data = self.top.data;
        operands.for_each(|operand| _ = self.fresh(operand));
        Op::Builtin { builtin: intern(&mut self.code.builtins, builtin), data, count: self.top.data - data }
    }

    /// The container and the index of a list's element or a record's field.
    fn item(&mut self, expr: &Expr) -> Option<(Slot, Register)> {
        Some((self.container(expr)?, self.index_of(expr)))
    }

    pub(super) fn item_word(&mut self, expr: &Expr, to: Register) -> Option<Op> {
        if let Kind::Index(outer) = &container_of(expr)?.kind
            && expr.is_pure()
        {
            let (of, outer, (index, offset)) = (self.slot(&outer[0]), self.word(&outer[1]), self.offset_index_of(expr));
            return Some(Op::InnerWord { to, of, outer, index, offset });
        }
        let (of, (index, offset)) = (self.container(expr)?, self.offset_index_of(expr));
        Some(Op::ItemWord { to, of, index, offset })
    }

    fn container(&mut self, expr: &Expr) -> Option<Slot> {
        let container = container_of(expr)?;
        // The list comes first, so an index that may change it must find it already copied.
        let may_change = matches!(&expr.kind, Kind::Index(operands) if !operands[1].is_pure());
        Some(if may_change { Slot::new(Bank::Temporary, self.fresh(container)) } else { self.slot(container) })
    }

    pub(super) fn index_of(&mut self, expr: &Expr) -> Register {
        match &expr.kind {
            Kind::Index(operands) => self.word(&operands[1]),
            Kind::Member(_, index) => self.fresh_word(&Expr::word((*index).into(), Type::Int, expr.span)),
            _ => 0,
        }
    }

    fn offset_index_of(&mut self, expr: &Expr) -> (Register, i16) {
        if let Kind::Index(operands) = &expr.kind
            && let Kind::Binary(operation @ (Binary::AddInt | Binary::SubtractInt), terms) = &operands[1].kind
            && let Some(offset @ 0..) = terms[1].constant_word().and_then(|word| i16::try_from(word).ok())
        {
            return (self.word(&terms[0]), if *operation == Binary::AddInt { offset } else { -offset });
        }
        (self.index_of(expr), 0)
    }
}

/// The list of an element, or the record of a field.
pub fn container_of(expr: &Expr) -> Option<&Expr> {
    match &expr.kind {
        Kind::Index(operands) => Some(&operands[0]),
        Kind::Member(record, _) => Some(record),
        _ => None,
    }
}
