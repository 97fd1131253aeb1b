//! Statements and loops.

use sdl_sim::Type;
use sdl_sim::engine::Layout;
use sdl_syntax::Span;

use super::branch::Jumps;
use super::{Compiler, Location, Top};
use crate::bytecode::{Bank, Op, Register, Slot};
use crate::typed::{Expr, Kind, LocalId, Statement};

pub struct Loop {
    breaks: Jumps,
    continues: Jumps,
    /// The first data register of the body, from which `break` and `continue` must clear them.
    data: Register,
}

impl Compiler<'_> {
    pub(super) fn statements(&mut self, statements: &[Statement]) {
        for statement in statements {
            self.statement(statement);
        }
    }

    fn statement(&mut self, statement: &Statement) {
        match statement {
            Statement::Let(local, value) => self.bind(*local, value),
            Statement::Define(global, value) => {
                self.with_temporaries(|compiler| compiler.store(Slot::new(Bank::Global, global.0), value));
                self.emit(Op::Define { global: global.0 }, value.span);
            }
            Statement::Assign(target, value) => self.with_temporaries(|compiler| compiler.assign(target, value)),
            Statement::Expr(value) => self.with_temporaries(|compiler| compiler.discard(value)),
            Statement::Wait(time, span) => {
                let Top { words, data } = self.top;
                let seconds = self.with_temporaries(|compiler| compiler.word(time));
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
                    self.patch_to_here(next);
                }
                self.block(otherwise);
                self.patch_to_here(ends);
            }
            Statement::While(condition, body) => {
                let target = self.here();
                let exits = self.jump_if(condition, false);
                let again = self.loop_back_op(target, &exits);
                self.close_loop(exits, again, condition.span, |compiler| compiler.block(body));
            }
            Statement::Range { variable, start, end, inclusive, body } => self.with_temporaries(|compiler| {
                let counter = compiler.fresh_word(start);
                compiler.fresh_word(end);
                compiler.counted_loop(counter, *inclusive, start.span.to(end.span), |compiler| {
                    compiler.locations[variable.index()] = Location::Word(counter);
                    compiler.loop_body(*variable, compiler.unit.locals[variable.index()].assigned, body, start.span);
                });
            }),
            Statement::Each { variable, list, body } => {
                self.with_temporaries(|compiler| compiler.list_loop(*variable, list, body))
            }
            Statement::Break | Statement::Continue => {
                let Some(mut innermost) = self.loops.pop() else { return };
                self.clear_from(innermost.data);
                let is_break = matches!(statement, Statement::Break);
                self.jump(if is_break { &mut innermost.breaks } else { &mut innermost.continues });
                self.loops.push(innermost);
            }
            Statement::Return(value) => {
                self.with_temporaries(|compiler| compiler.return_value(value.as_ref(), Span::default()))
            }
        }
    }

    fn block(&mut self, body: &[Statement]) {
        self.with_temporaries(|compiler| {
            let first = compiler.top.data;
            compiler.statements(body);
            compiler.clear_from(first);
        });
    }

    fn discard(&mut self, value: &Expr) {
        match &value.kind {
            Kind::Change(target, change, operand) if value.ty == Type::Nothing => {
                self.change(target, *change, operand.as_deref(), value.span);
            }
            Kind::Call(..) | Kind::CallMethod { .. } | Kind::CallDriver(..)
                if Layout::of(&value.ty) == Layout::Word =>
            {
                self.call(value, self.top.words);
            }
            _ => {
                if let Location::Datum(register) = self.evaluate(value) {
                    self.clear_from(register);
                }
            }
        }
    }

    pub(super) fn return_value(&mut self, value: Option<&Expr>, span: Span) {
        let mut op = Op::Return { from: 0 };
        let mut first_to_clear = 0;
        if let Some(value) = value {
            match Layout::of(&value.ty) {
                Layout::Word => op = Op::Return { from: self.word(value) },
                Layout::Vector => op = Op::ReturnVector { from: self.vector(value) },
                Layout::Datum => {
                    let from = Slot::new(Bank::Temporary, self.fresh_datum(value));
                    if from.index() > 0 {
                        self.emit(Op::Copy { to: Slot::new(Bank::Register, 0u16), from }, span);
                    }
                    first_to_clear = 1;
                }
            }
            self.note_branch(value.span);
        }
        self.clear_from(first_to_clear);
        self.emit(op, span);
    }

    /// Compiles `for x in list`. It goes through a copy of the list, so the body may change the original.
    fn list_loop(&mut self, variable: LocalId, list: &Expr, body: &[Statement]) {
        let copy = self.fresh_datum(list);
        let of = Slot::new(Bank::Register, copy);
        let index = self.allocate_words(2);
        let span = list.span;
        self.emit(Op::Constant { to: index, word: 0 }, span);
        self.emit(Op::Length { to: index + 1, of }, span);
        self.counted_loop(index, false, span, |compiler| {
            let first = compiler.top.data;
            let local = &compiler.unit.locals[variable.index()];
            let location = compiler.allocate(&local.ty);
            match location {
                Location::Datum(to) => compiler.emit(Op::Item { to, of, index }, span),
                Location::Vector(to) => compiler.with_temporaries(|compiler| {
                    let item = compiler.allocate_datum();
                    compiler.emit(Op::Item { to: item, of, index }, span);
                    compiler.emit(Op::UnwrapVector { to, from: Slot::new(Bank::Temporary, item) }, span);
                }),
                Location::Word(to) | Location::Cell(to) => {
                    compiler.emit(Op::ItemWord { to, of, index, offset: 0 }, span)
                }
            }
            compiler.locations[variable.index()] = location;
            compiler.loop_body(variable, local.needs_cell(), body, span);
            compiler.clear_from(first);
        });
        self.clear_from(copy);
    }

    fn loop_body(&mut self, variable: LocalId, needs_own_location: bool, body: &[Statement], span: Span) {
        if needs_own_location {
            self.relocate(variable, span);
        }
        self.block(body);
    }

    /// Compiles a loop that counts from the value in `counter` to the value in the register after it.
    fn counted_loop(&mut self, counter: Register, inclusive: bool, span: Span, body: impl FnOnce(&mut Self)) {
        let mut exits = Jumps::default();
        let last = counter + 1;
        if inclusive {
            self.emit_jump(Op::JumpLessInt { when: true, a: last, b: counter, target: 0 }, &mut exits);
        } else {
            self.emit_jump(Op::JumpLessInt { when: false, a: counter, b: last, target: 0 }, &mut exits);
            self.emit(Op::SubtractIntK { to: last, a: last, k: 1 }, span);
        }
        self.close_loop(exits, Op::Next { counter, target: self.here() }, span, body);
    }

    /// Compiles a loop's body, and then `again`, which goes back. `exits` are the jumps by which its test leaves it.
    fn close_loop(&mut self, exits: Jumps, again: Op, span: Span, body: impl FnOnce(&mut Self)) {
        self.loops.push(Loop { breaks: exits, continues: Jumps::default(), data: self.top.data });
        self.uncharged_ops = 0;
        self.with_temporaries(body);
        let Some(Loop { breaks, continues, .. }) = self.loops.pop() else { return };
        self.patch_to_here(continues);
        self.emit(again, span);
        self.patch_to_here(breaks);
    }
}
