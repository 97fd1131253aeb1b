//! Writing variables and fields, and their parts.

use sdl_sim::Type;
use sdl_sim::engine::{Layout, Storage};
use sdl_syntax::Span;

use super::datum::container_of;
use super::word::Column;
use super::{Compiler, append};
use crate::arithmetic::Binary;
use crate::bytecode::{Bank, Change, DriverCall, Edit, Guard, Op, Part, Register, Root, Slot};
use crate::typed::{Expr, GlobalId, Kind};

impl Compiler<'_> {
    pub(super) fn assign(&mut self, target: &Expr, value: &Expr) {
        let layout = Layout::of(&target.ty);
        let span = target.span;
        if let Some(to) = self.variable_register(target) {
            if layout == Layout::Word {
                return self.word_into(value, to);
            }
            let op = match &value.kind {
                Kind::Componentwise(operation, operands) => self.componentwise(*operation, to, operands),
                _ => Op::MoveVector { to, from: self.vector(value) },
            };
            return self.emit(op, span);
        }
        if let Some(slot) = self.variable_slot(target) {
            return match self.accumulate(slot, value) {
                Some(op) => self.emit(op, value.span),
                None => self.store(slot, value),
            };
        }
        if let Some(op) = self.set_column(target, value).or_else(|| self.set_word_in_list(target, value)) {
            return self.emit(op, span);
        }
        self.change(target, Change::Set, Some(value), span);
        if let Kind::Field(_, field) = target.kind
            && let Storage::Native(_) = self.registry.placed(field).storage
        {
            self.call(&Expr::driver_call(DriverCall::HandleRequests, Vec::new(), Type::Nothing, span), self.top.words);
        }
    }

    /// The op that writes a field which is stored as words, or a component of one, if the target is that.
    fn set_column(&mut self, target: &Expr, value: &Expr) -> Option<Op> {
        let Column { object, column, field } = self.column_of(target)?;
        let described = &self.registry.placed(field).field;
        let guard = match target.ty {
            // A vector's domain can be checked only with all its components, which takes the general way.
            _ if described.domain().is_some() && Layout::of(described.ty()) != Layout::Word => return None,
            _ if described.domain().is_some() => Guard::Domain,
            Type::Number(_) | Type::Vector(_) => Guard::NotNan,
            _ => Guard::Nothing,
        };
        let object = self.word(object);
        Some(match Layout::of(&target.ty) {
            Layout::Word => Op::SetWord { guard, object, from: self.word(value), column, field },
            _ => Op::SetVector { object, from: self.vector(value), column, field },
        })
    }

    /// The op for `xs[i] = word`, `xs[i][j] = word` or `xs[i].field = word`, if the target is one of these.
    fn set_word_in_list(&mut self, target: &Expr, value: &Expr) -> Option<Op> {
        if Layout::of(&target.ty) != Layout::Word {
            return None;
        }
        if let Kind::Index(operands) = &target.kind
            && let Some(of) = self.variable_slot(&operands[0])
        {
            let index = self.word(&operands[1]);
            return Some(match value.constant_word() {
                Some(k) => Op::SetItemWordK { of, index, k },
                None => Op::SetItemWord { of, index, from: self.word(value) },
            });
        }
        let Kind::Index(outer) = &container_of(target)?.kind else { return None };
        let of = self.variable_slot(&outer[0])?;
        Some(Op::SetInnerWord { of, outer: self.word(&outer[1]), index: self.index_of(target), from: self.word(value) })
    }

    /// The one op for `total = total + x`, where `total` is a global that evaluating `x` cannot change.
    fn accumulate(&mut self, target: Slot, value: &Expr) -> Option<Op> {
        let Kind::Binary(operation @ (Binary::Add | Binary::AddInt), operands) = &value.kind else { return None };
        let [Expr { kind: Kind::Global { id: GlobalId(global), .. }, .. }, ref addend] = **operands else {
            return None;
        };
        if target != Slot::new(Bank::Global, global) || !addend.is_pure() {
            return None;
        }
        Some(match (operation, addend.constant_word()) {
            (Binary::AddInt, Some(k)) => Op::AddIntKToGlobal { global, k },
            (Binary::AddInt, None) => Op::AddIntToGlobal { global, from: self.word(addend) },
            _ => Op::AddToGlobal { global, from: self.word(addend) },
        })
    }

    pub(super) fn store(&mut self, to: Slot, value: &Expr) {
        let op = match Layout::of(&value.ty) {
            Layout::Word if to.bank() == Bank::Global => {
                Op::SetGlobal { global: to.index() as u32, from: self.word(value) }
            }
            Layout::Word => Op::Wrap { to, from: self.word(value) },
            Layout::Vector => Op::WrapVector { to, from: self.vector(value) },
            Layout::Datum => Op::Copy { to, from: self.slot(value) },
        };
        self.emit(op, value.span);
    }

    /// Changes a variable or a field, or a part of one. Any result is left in the first free data register.
    pub(super) fn change(&mut self, target: &Expr, change: Change, operand: Option<&Expr>, span: Span) {
        if let (Change::Push, Some(element)) = (change, operand)
            && Layout::of(&element.ty) == Layout::Word
            && let Some(onto) = self.variable_slot(target)
        {
            let from = self.word(element);
            return self.emit(Op::PushWord { onto, from }, span);
        }
        let mut path = Vec::new();
        let root = self.root(target, &mut path);
        let operand_register = match operand {
            Some(operand) => self.fresh_datum(operand),
            None => self.allocate_datum(),
        };
        let ty = operand.map_or(Type::Nothing, |operand| operand.ty.clone());
        let key_count = path.iter().filter(|part| matches!(part, Part::Key(_))).count();
        let data = operand_register - key_count as Register;
        let edit = append(&mut self.code.edits, Edit { root, path, key_count, change, ty });
        self.emit(Op::Edit { edit, data }, span);
    }

    /// Evaluates the object and the indices in a target, from the outside in, and adds its parts to `path`.
    fn root(&mut self, target: &Expr, path: &mut Vec<Part>) -> Root {
        let (root, part) = match &target.kind {
            Kind::Field(object, field) => return Root::Field(self.word(object), *field),
            Kind::Member(record, index) => (self.root(record, path), Part::Member(*index)),
            Kind::Component(vector, axis) => (self.root(vector, path), Part::Component(*axis)),
            Kind::Entry(operands) => {
                let root = self.root(&operands[0], path);
                self.fresh_datum(&operands[1]);
                (root, Part::Key(operands[1].ty.clone()))
            }
            Kind::Index(operands) => (self.root(&operands[0], path), Part::Index(self.word(&operands[1]))),
            _ => {
                return Root::Variable(
                    self.variable_slot(target).expect("the checker allows only variables and fields"),
                );
            }
        };
        path.push(part);
        root
    }
}
