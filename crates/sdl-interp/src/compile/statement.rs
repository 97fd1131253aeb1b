//! Statements and loops.

use sdl_sim::Type;
use sdl_syntax::Span;

use super::branch::Jumps;
use super::{Compiler, Home, Shape, Top, shape};
use crate::bytecode::{Bank, Op, Register, Slot};
use crate::typed::{Expr, Kind, LocalId, Statement};

pub struct Loop {
    breaks: Jumps,
    continues: Jumps,
    /// The first data register of the body.
    data: Register,
}

impl Compiler<'_> {
    pub(super) fn statement(&mut self, statement: &Statement) {
        match statement {
            Statement::Let(local, value) => self.bind(*local, value),
            Statement::Define(global, value) => {
                self.briefly(|compiler| compiler.store(Slot::new(Bank::Global, global.0), value));
                self.emit(Op::Define { global: global.0 }, value.span);
            }
            Statement::Assign(target, value) => self.briefly(|compiler| compiler.assign(target, value)),
            Statement::Expr(value) => self.briefly(|compiler| compiler.discard(value)),
            Statement::Wait(time, span) => {
                let (Top { words, data }, seconds) = (self.top, self.briefly(|compiler| compiler.word(time)));
                self.emit(Op::Wait { seconds, words, data }, *span);
            }
            Statement::Block(body) => self.block(body),
            Statement::If(arms, otherwise) => {
                let mut ends = Jumps::default();
                for (index, (condition, body)) in arms.iter().enumerate() {
                    let next = self.jump_if(condition, false);
                    self.block(body);
                    if index + 1 < arms.len() || !otherwise.is_empty() {
                        self.jump(&mut ends);
                    }
                    self.land(next);
                }
                self.block(otherwise);
                self.land(ends);
            }
            Statement::While(condition, body) => {
                let target = self.here();
                let exits = self.jump_if(condition, false);
                let again = self.back_to(target, &exits);
                self.repeat(exits, again, condition.span, |compiler| compiler.block(body));
            }
            Statement::Range { variable, start, end, inclusive, body } => self.briefly(|compiler| {
                let counter = compiler.fresh_word(start);
                compiler.fresh_word(end);
                compiler.count(counter, *inclusive, start.span.to(end.span), |compiler| {
                    compiler.homes[variable.index()] = Home::Word(counter);
                    compiler.turn(*variable, compiler.unit.locals[variable.index()].assigned, body, start.span);
                });
            }),
            Statement::Each { variable, list, body } => self.briefly(|compiler| compiler.each(*variable, list, body)),
            Statement::Break | Statement::Continue => {
                let Some(mut innermost) = self.loops.pop() else { return };
                self.clear_from(innermost.data);
                self.jump(if let Statement::Break = statement {
                    &mut innermost.breaks
                } else {
                    &mut innermost.continues
                });
                self.loops.push(innermost);
            }
            Statement::Return(value) => self.briefly(|compiler| compiler.leave(value.as_ref(), Span::default())),
        }
    }

    fn block(&mut self, body: &[Statement]) {
        self.briefly(|compiler| {
            let first = compiler.top.data;
            body.iter().for_each(|statement| compiler.statement(statement));
            compiler.clear_from(first);
        });
    }

    fn discard(&mut self, value: &Expr) {
        match &value.kind {
            Kind::Change(target, change, operand) if value.ty == Type::Nothing => {
                self.change(target, *change, operand.as_deref(), value.span);
            }
            Kind::Call(..) | Kind::CallMethod { .. } | Kind::CallDriver(..) if shape(&value.ty) == Shape::Word => {
                self.call(value, self.top.words);
            }
            _ => {
                if let Home::Datum(register) = self.evaluate(value) {
                    self.clear_from(register);
                }
            }
        }
    }

    pub(super) fn leave(&mut self, value: Option<&Expr>, span: Span) {
        let (op, kept) = match value.map(|value| (value, shape(&value.ty))) {
            None => (Op::Return { from: 0 }, 0),
            Some((value, Shape::Word)) => (Op::Return { from: self.word(value) }, 0),
            Some((value, Shape::Vector)) => (Op::ReturnVector { from: self.vector(value) }, 0),
            Some((value, Shape::Datum)) => {
                let from = Slot::new(Bank::Temporary, self.fresh(value));
                if from.index() > 0 {
                    self.emit(Op::Copy { to: Slot::new(Bank::Register, 0u16), from }, span);
                }
                (Op::Return { from: 0 }, 1)
            }
        };
        self.clear_from(kept);
        self.emit(op, span);
    }

    /// Goes through a copy of the list, so the body may change the original.
    fn each(&mut self, variable: LocalId, list: &Expr, body: &[Statement]) {
        let copy = self.fresh(list);
        let (of, index, span) = (Slot::new(Bank::Register, copy), self.words(2), list.span);
        self.emit(Op::Constant { to: index, word: 0 }, span);
        self.emit(Op::Length { to: index + 1, of }, span);
        self.count(index, false, span, |compiler| {
            let first = compiler.top.data;
            let local = &compiler.unit.locals[variable.index()];
            let home = compiler.home(&local.ty);
            match home {
                Home::Datum(to) => compiler.emit(Op::Item { to, of, index }, span),
                Home::Vector(to) => compiler.briefly(|compiler| {
                    let item = compiler.datum();
                    compiler.emit(Op::Item { to: item, of, index }, span);
                    compiler.emit(Op::UnwrapVector { to, from: Slot::new(Bank::Temporary, item) }, span);
                }),
                Home::Word(to) | Home::Cell(to) => compiler.emit(Op::ItemWord { to, of, index, offset: 0 }, span),
            }
            compiler.homes[variable.index()] = home;
            compiler.turn(variable, local.needs_cell(), body, span);
            compiler.clear_from(first);
        });
        self.clear_from(copy);
    }

    fn turn(&mut self, variable: LocalId, needs_own_home: bool, body: &[Statement], span: Span) {
        if needs_own_home {
            self.rehouse(variable, span);
        }
        self.block(body);
    }

    /// Counts from the value in `counter` to that in the next register.
    fn count(&mut self, counter: Register, inclusive: bool, span: Span, body: impl FnOnce(&mut Self)) {
        let (mut exits, last) = (Jumps::default(), counter + 1);
        if inclusive {
            self.jump_by(Op::JumpLessInt { when: true, a: last, b: counter, target: 0 }, &mut exits);
        } else {
            self.jump_by(Op::JumpLessInt { when: false, a: counter, b: last, target: 0 }, &mut exits);
            self.emit(Op::SubtractIntK { to: last, a: last, k: 1 }, span);
        }
        self.repeat(exits, Op::Next { counter, target: self.here() }, span, body);
    }

    fn repeat(&mut self, exits: Jumps, again: Op, span: Span, body: impl FnOnce(&mut Self)) {
        self.loops.push(Loop { breaks: exits, continues: Jumps::default(), data: self.top.data });
        self.uncharged_ops = 0;
        self.briefly(body);
        let Some(Loop { breaks, continues, .. }) = self.loops.pop() else { return };
        self.land(continues);
        self.emit(again, span);
        self.land(breaks);
    }
}
