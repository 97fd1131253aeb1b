//! Writing variables and fields, and their parts.

use sdl_sim::Type;
use sdl_sim::engine::Storage;
use sdl_syntax::Span;

use super::datum::container_of;
use super::{Compiler, Shape, intern, shape};
use crate::arithmetic::Binary;
use crate::bytecode::{Bank, Change, DriverCall, Edit, Guard, Op, Part, Root, Slot};
use crate::typed::{Expr, GlobalId, Kind};

impl Compiler<'_> {
    pub(super) fn assign(&mut self, target: &Expr, value: &Expr) {
        let (shape, span) = (shape(&target.ty), target.span);
        if let Some(to) = self.resting_place(target) {
            if shape == Shape::Word {
                return self.word_into(value, to);
            }
            let op = match &value.kind {
                Kind::Componentwise(operation, operands) => self.componentwise(*operation, to, operands),
                _ => Op::MoveVector { to, from: self.vector(value) },
            };
            return self.emit(op, span);
        }
        if let Some(slot) = self.variable(target) {
            return match self.accumulate(slot, value) {
                Some(op) => self.emit(op, value.span),
                None => self.store(slot, value),
            };
        }
        if let Some((object, column, field)) = self.column_of(target) {
            let described = &self.registry.placed(field).field;
            let guard = match target.ty {
                _ if described.domain().is_some() => Guard::Domain,
                Type::Number(_) | Type::Vector(_) => Guard::NotNan,
                _ => Guard::Nothing,
            };
            // A vector's domain can be judged only with all its components at hand.
            if guard != Guard::Domain || super::shape(described.ty()) == Shape::Word {
                let object = self.word(object);
                let op = match shape {
                    Shape::Word => Op::SetWord { guard, object, from: self.word(value), column, field },
                    _ => Op::SetVector { object, from: self.vector(value), column, field },
                };
                return self.emit(op, span);
            }
        }
        if let (Kind::Index(operands), Shape::Word) = (&target.kind, shape)
            && let Some(of) = self.variable(&operands[0])
        {
            let index = self.word(&operands[1]);
            let op = value.constant_word().map_or_else(
                || Op::SetItemWord { of, index, from: self.word(value) },
                |k| Op::SetItemWordK { of, index, k },
            );
            return self.emit(op, span);
        }
        if let (Some(Expr { kind: Kind::Index(outer), .. }), Shape::Word) = (container_of(target), shape)
            && let Some(of) = self.variable(&outer[0])
        {
            let op = Op::SetInnerWord {
                of,
                outer: self.word(&outer[1]),
                index: self.index_of(target),
                from: self.word(value),
            };
            return self.emit(op, span);
        }
        self.change(target, Change::Set, Some(value), span);
        if let Kind::Field(_, field) = target.kind
            && let Storage::Native(_) = self.registry.placed(field).storage
        {
            self.call(
                &Expr::new(Kind::CallDriver(DriverCall::HandleRequests, Vec::new()), Type::Nothing, span),
                self.top.words,
            );
        }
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
        let op = match shape(&value.ty) {
            Shape::Word if to.bank() == Bank::Global => {
                Op::SetGlobal { global: to.index() as u32, from: self.word(value) }
            }
            Shape::Word => Op::Wrap { to, from: self.word(value) },
            Shape::Vector => Op::WrapVector { to, from: self.vector(value) },
            Shape::Datum => Op::Copy { to, from: self.slot(value) },
        };
        self.emit(op, value.span);
    }

    /// Any result is left in the first free data register.
    pub(super) fn change(&mut self, target: &Expr, change: Change, operand: Option<&Expr>, span: Span) {
        if let (Change::Push, Some(element)) = (change, operand.filter(|element| shape(&element.ty) == Shape::Word))
            && let Some(onto) = self.variable(target)
        {
            let from = self.word(element);
            return self.emit(Op::PushWord { onto, from }, span);
        }
        let mut path = Vec::new();
        let root = self.root(target, &mut path);
        let data = match operand {
            Some(operand) => self.fresh(operand),
            None => self.datum(),
        };
        let ty = operand.map_or(Type::Nothing, |operand| operand.ty.clone());
        let edit = intern(&mut self.code.edits, Edit { root, path, change, ty });
        self.emit(Op::Edit { edit, data }, span);
    }

    /// Evaluates what picks a part, from the outside in.
    fn root(&mut self, target: &Expr, path: &mut Vec<Part>) -> Root {
        let (root, part) = match &target.kind {
            Kind::Field(object, field) => return Root::Field(self.word(object), *field),
            Kind::Member(record, index) => (self.root(record, path), Part::Member(*index)),
            Kind::Component(vector, axis) => (self.root(vector, path), Part::Component(*axis)),
            Kind::Index(operands) => (self.root(&operands[0], path), Part::Index(self.word(&operands[1]))),
            _ => return Root::Variable(self.variable(target).expect("the checker allows only variables and fields")),
        };
        path.push(part);
        root
    }
}
