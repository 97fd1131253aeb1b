//! Conditions, compiled to jumps.

use sdl_syntax::Span;

use super::Compiler;
use crate::arithmetic::{Binary, Unary};
use crate::bytecode::Op;
use crate::typed::{Expr, Kind};

/// The addresses of jumps whose target is still to come.
pub type Jumps = Vec<u32>;

impl Compiler<'_> {
    /// Jumps if the condition gives `when`, and else goes on.
    pub(super) fn jump_if(&mut self, condition: &Expr, when: bool) -> Jumps {
        self.briefly(|compiler| {
            let mut jumps = Jumps::default();
            match &condition.kind {
                Kind::Constant(holds) if (holds.word() != 0) == when => compiler.jump(&mut jumps),
                Kind::Constant(_) => {}
                Kind::Unary(Unary::Not, operand) => jumps = compiler.jump_if(operand, !when),
                Kind::And(operands) | Kind::Or(operands) => {
                    let settles = matches!(condition.kind, Kind::Or(_));
                    let settled = compiler.jump_if(&operands[0], settles);
                    jumps = compiler.jump_if(&operands[1], when);
                    if settles == when { jumps.extend(settled) } else { compiler.land(settled) }
                }
                _ => {
                    let op = compiler.comparison(condition, when);
                    let op = op.unwrap_or_else(|| Op::JumpEqualWordK {
                        when: !when,
                        a: compiler.word(condition),
                        k: 0,
                        target: 0,
                    });
                    compiler.jump_by(op, &mut jumps);
                }
            }
            jumps
        })
    }

    /// The one op that compares and jumps, if there is one for this condition.
    fn comparison(&mut self, condition: &Expr, when: bool) -> Option<Op> {
        use Binary::*;
        let Kind::Binary(operation, operands) = &condition.kind else { return None };
        let target = 0;
        // For integers `a <= b` is `not a > b`. For floats it is not, because of NaN.
        let (operation, when) = match operation {
            LessOrEqualInt => (GreaterInt, !when),
            GreaterOrEqualInt => (LessInt, !when),
            LessInt | GreaterInt | EqualWord | Less | Greater | LessOrEqual | GreaterOrEqual => (*operation, when),
            _ => return None,
        };
        let a = self.word(&operands[0]);
        Some(match (operation, operands[1].constant_word()) {
            (LessInt, Some(k)) => Op::JumpLessIntK { when, a, k, target },
            (GreaterInt, Some(k)) => Op::JumpGreaterIntK { when, a, k, target },
            (EqualWord, Some(k)) => Op::JumpEqualWordK { when, a, k, target },
            (Less, Some(k)) => Op::JumpLessK { when, a, k, target },
            (Greater, Some(k)) => Op::JumpGreaterK { when, a, k, target },
            _ => match (operation, self.word(&operands[1])) {
                (LessInt, b) => Op::JumpLessInt { when, a, b, target },
                (GreaterInt, b) => Op::JumpLessInt { when, a: b, b: a, target },
                (Less, b) => Op::JumpLess { when, a, b, target },
                (Greater, b) => Op::JumpLess { when, a: b, b: a, target },
                (LessOrEqual, b) => Op::JumpLessOrEqual { when, a, b, target },
                (GreaterOrEqual, b) => Op::JumpLessOrEqual { when, a: b, b: a, target },
                (_, b) => Op::JumpEqualWord { when, a, b, target },
            },
        })
    }

    /// Compiles an `if` that gives a value. `arm` leaves each in the same place.
    pub(super) fn choose(&mut self, arms: &[(Expr, Expr)], otherwise: &Expr, mut arm: impl FnMut(&mut Self, &Expr)) {
        let mut ends = Jumps::default();
        for (condition, value) in arms {
            let next = self.jump_if(condition, false);
            self.briefly(|compiler| arm(compiler, value));
            self.jump(&mut ends);
            self.land(next);
        }
        self.briefly(|compiler| arm(compiler, otherwise));
        self.land(ends);
    }

    pub(super) fn jump(&mut self, jumps: &mut Jumps) {
        self.jump_by(Op::Jump { target: 0 }, jumps);
    }

    pub(super) fn jump_by(&mut self, op: Op, jumps: &mut Jumps) {
        jumps.push(self.here());
        self.emit(op, Span::default());
    }

    /// Makes the jumps go to the next op.
    pub(super) fn land(&mut self, jumps: Jumps) {
        let here = self.here();
        for address in jumps {
            self.code.ops[address as usize].jump_mut().into_iter().for_each(|(target, _)| *target = here);
        }
    }

    /// The op that goes back to the test of a loop. If the test starts with a jump out, it does that jump's work too.
    pub(super) fn back_to(&self, test: u32, exits: &Jumps) -> Op {
        let mut first = self.code.ops.get(test as usize).copied().filter(|_| exits.contains(&test)).unwrap_or(Op::End);
        let Some((target, Some(when))) = first.jump_mut() else { return Op::Jump { target: test } };
        (*target, *when) = (test + 1, !*when);
        first
    }
}
