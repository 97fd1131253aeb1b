//! Conditions, compiled to jumps.

use sdl_syntax::Span;

use super::Compiler;
use crate::arithmetic::{Binary, Unary};
use crate::bytecode::Op;
use crate::typed::{Expr, Kind};

/// The addresses of jumps whose target is still to come.
pub type Jumps = Vec<u32>;

impl Compiler<'_> {
    /// Compiles jumps that are taken if the condition gives `when`. The caller patches in their target.
    pub(super) fn jump_if(&mut self, condition: &Expr, when: bool) -> Jumps {
        self.with_temporaries(|compiler| match &condition.kind {
            Kind::Constant(holds) => {
                let mut jumps = Jumps::default();
                if (holds.word() != 0) == when {
                    compiler.jump(&mut jumps);
                }
                jumps
            }
            Kind::Unary(Unary::Not, operand) => compiler.jump_if(operand, !when),
            Kind::And(operands) => compiler.short_circuit(operands, false, when),
            Kind::Or(operands) => compiler.short_circuit(operands, true, when),
            _ => {
                let op = match compiler.comparison(condition, when) {
                    Some(op) => op,
                    None => Op::JumpEqualWordK { when: !when, a: compiler.word(condition), k: 0, target: 0 },
                };
                let mut jumps = Jumps::default();
                compiler.note_branch(condition.span);
                compiler.emit_jump(op, &mut jumps);
                jumps
            }
        })
    }

    /// Compiles `and` or `or`. If the left side gives `decisive`, that is the result, and the right side is skipped.
    fn short_circuit(&mut self, [left, right]: &[Expr; 2], decisive: bool, when: bool) -> Jumps {
        let early = self.jump_if(left, decisive);
        let mut jumps = self.jump_if(right, when);
        if decisive == when {
            jumps.extend(early);
        } else {
            self.patch_to_here(early);
        }
        jumps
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

    /// Compiles an `if` that gives a value. `arm` compiles each value, and must leave them all in the same place.
    pub(super) fn if_expression(
        &mut self,
        arms: &[(Expr, Expr)],
        otherwise: &Expr,
        mut arm: impl FnMut(&mut Self, &Expr),
    ) {
        let mut ends = Jumps::default();
        for (condition, value) in arms {
            let next = self.jump_if(condition, false);
            self.with_temporaries(|compiler| arm(compiler, value));
            self.jump(&mut ends);
            self.patch_to_here(next);
        }
        self.with_temporaries(|compiler| arm(compiler, otherwise));
        self.patch_to_here(ends);
    }

    pub(super) fn jump(&mut self, jumps: &mut Jumps) {
        self.emit_jump(Op::Jump { target: 0 }, jumps);
    }

    pub(super) fn emit_jump(&mut self, op: Op, jumps: &mut Jumps) {
        jumps.push(self.here());
        self.emit(op, Span::default());
    }

    /// Makes the jumps go to the next op.
    pub(super) fn patch_to_here(&mut self, jumps: Jumps) {
        let here = self.here();
        for address in jumps {
            if let Some((target, _)) = self.code.ops[address as usize].jump_mut() {
                *target = here;
            }
        }
    }

    /// The op that goes back to the test of a `while`.
    ///
    /// If the test starts with a conditional jump out of the loop, this is the opposite jump, to the op after it. That
    /// saves a dispatch in each turn.
    pub(super) fn loop_back_op(&self, test: u32, exits: &Jumps) -> Op {
        if exits.contains(&test) {
            let mut op = self.code.ops[test as usize];
            if let Some((target, Some(when))) = op.jump_mut() {
                *target = test + 1;
                *when = !*when;
                return op;
            }
        }
        Op::Jump { target: test }
    }
}
