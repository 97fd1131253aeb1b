//! Expressions whose values are in data registers: strings, lists, records, and whatever a `DataOp` takes or gives.

use sdl_sim::Type;
use sdl_sim::engine::{Layout, Storage};
use sdl_syntax::Span;

use super::{Compiler, Location, append};
use crate::arithmetic::Binary;
use crate::bytecode::{Bank, DataOp, DriverCall, MapOp, Op, Register, Slot};
use crate::typed::{Expr, GlobalId, Kind};

impl Compiler<'_> {
    /// Finds a slot with the value. It may be a variable's own, so it must be read before any other code runs.
    pub(super) fn slot(&mut self, expr: &Expr) -> Slot {
        if let Some(constant) = expr.constant() {
            return Slot::new(Bank::Constant, append(&mut self.code.constants, constant));
        }
        self.variable_slot(expr).unwrap_or_else(|| Slot::new(Bank::Temporary, self.fresh_datum(expr)))
    }

    /// The slot of a variable that is held as a datum.
    pub(super) fn variable_slot(&mut self, expr: &Expr) -> Option<Slot> {
        match expr.kind {
            Kind::Local(local) | Kind::Capture(local) => match self.locations[local.index()] {
                Location::Datum(register) => Some(Slot::new(Bank::Register, register)),
                Location::Cell(register) => Some(Slot::new(Bank::Cell, register)),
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

    /// Whether the op that evaluates this leaves it in a data register, even if it is a word or a vector.
    pub(super) fn arrives_as_datum(&self, expr: &Expr) -> bool {
        match &expr.kind {
            Kind::Local(local) => matches!(self.locations[local.index()], Location::Cell(_)),
            Kind::Field(..) => self.column_of(expr).is_none(),
            Kind::Global { .. } | Kind::Index(_) | Kind::Member(..) | Kind::Change(..) | Kind::Data(..) => true,
            Kind::Assigned(..) | Kind::Entry(_) => true,
            Kind::CallDriver(effect, _) => matches!(effect, DriverCall::Native(_)),
            _ => false,
        }
    }

    /// Evaluates any value into the first free data register.
    pub(super) fn fresh_datum(&mut self, expr: &Expr) -> Register {
        self.with_temporaries(|compiler| {
            if let Some(op) = compiler.datum_op(expr, compiler.top.data) {
                compiler.emit(op, expr.span);
            }
        });
        self.allocate_datum()
    }

    /// Compiles all but the last op, and gives that.
    fn datum_op(&mut self, expr: &Expr, to: Register) -> Option<Op> {
        let slot = Slot::new(Bank::Register, to);
        if expr.constant().is_some() {
            return Some(Op::Copy { to: slot, from: self.slot(expr) });
        }
        if let Some(from) = self.variable_slot(expr) {
            return Some(Op::Copy { to: slot, from });
        }
        match (&expr.kind, Layout::of(&expr.ty)) {
            (_, Layout::Word) if !self.arrives_as_datum(expr) => {
                return Some(Op::Wrap { to: slot, from: self.word(expr) });
            }
            (_, Layout::Vector) if !self.arrives_as_datum(expr) => {
                return Some(Op::WrapVector { to: slot, from: self.vector(expr) });
            }
            (&Kind::Field(ref object, field), _) => {
                let object = self.word(object);
                return Some(match self.registry.placed(field).storage {
                    Storage::Datum(column) => Op::GetDatum { to, object, column, field },
                    Storage::Choice(column) => Op::GetChoice { to, object, column, field },
                    _ => Op::GetField { to, object, field },
                });
            }
            (&Kind::Assigned(ref object, field), _) => {
                return Some(Op::GetAssigned { to, object: self.word(object), field });
            }
            (Kind::Index(_) | Kind::Member(..), _) => {
                return Some(Op::Item { to, of: self.container(expr)?, index: self.index_of(expr) });
            }
            (Kind::List(items), _) => return Some(self.data_op(DataOp::List, items)),
            (Kind::Map(entries), _) => return Some(self.data_op(DataOp::Map(MapOp::Literal), entries.as_flattened())),
            (Kind::Entry(operands), _) => {
                return Some(self.data_op(DataOp::Map(MapOp::Entry(operands[1].ty.clone())), &**operands));
            }
            (Kind::Data(op, operands), _) => return Some(self.data_op(op.clone(), operands)),
            (Kind::Record(fields), _) => {
                let mut sorted: Vec<_> = (0..fields.len() as u32).collect();
                sorted.sort_by_key(|&index| &fields[index as usize].0);
                return Some(self.data_op(DataOp::Record(sorted), fields.iter().map(|(_, value)| value)));
            }
            (Kind::Change(target, change, operand), _) => self.change(target, *change, operand.as_deref(), expr.span),
            (Kind::If(arms, otherwise), _) => {
                self.if_expression(arms, otherwise, |compiler, value| _ = compiler.fresh_datum(value))
            }
            (Kind::Block(statements, value), _) => {
                self.statements(statements);
                let result = self.fresh_datum(value);
                if result != to {
                    self.emit(Op::Copy { to: slot, from: Slot::new(Bank::Temporary, result) }, expr.span);
                    self.clear_from(to + 1);
                }
            }
            _ => self.call(expr, self.top.words),
        }
        None
    }

    fn data_op<'e>(&mut self, op: DataOp, operands: impl IntoIterator<Item = &'e Expr>) -> Op {
        let data = self.top.data;
        self.data_operands(operands);
        Op::Data { op: append(&mut self.code.data_ops, op), data, count: self.top.data - data }
    }

    pub(super) fn item_word(&mut self, expr: &Expr, to: Register) -> Option<Op> {
        if let Kind::Index(outer) = &container_of(expr)?.kind
            && expr.is_pure()
        {
            let of = self.slot(&outer[0]);
            let outer = self.word(&outer[1]);
            let (index, offset) = self.offset_index_of(expr);
            return Some(Op::InnerWord { to, of, outer, index, offset });
        }
        let of = self.container(expr)?;
        let (index, offset) = self.offset_index_of(expr);
        Some(Op::ItemWord { to, of, index, offset })
    }

    fn container(&mut self, expr: &Expr) -> Option<Slot> {
        let container = container_of(expr)?;
        // The list is evaluated before the index, so it is copied if evaluating the index may change it.
        let may_change = matches!(&expr.kind, Kind::Index(operands) if !operands[1].is_pure());
        Some(if may_change { Slot::new(Bank::Temporary, self.fresh_datum(container)) } else { self.slot(container) })
    }

    pub(super) fn index_of(&mut self, expr: &Expr) -> Register {
        match &expr.kind {
            Kind::Index(operands) => self.word(&operands[1]),
            Kind::Member(_, index) => self.fresh_word(&Expr::word((*index).into(), Type::Int, expr.span)),
            _ => 0,
        }
    }

    /// Splits an index such as `i - 1` into a register and a small constant, which the op adds itself.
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
