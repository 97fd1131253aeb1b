//! The general form of the specialised arithmetic ops and jumps, which exist only to save the scalar machine a
//! dispatch.

use crate::arithmetic::{Binary, Unary};
use crate::bytecode::{Op, Register};

#[derive(Clone, Copy)]
pub enum General {
    Unary { operation: Unary, to: Register, a: Register },
    Binary { operation: Binary, to: Register, a: Register, b: Operand },
    Jump { test: Binary, when: bool, a: Register, b: Operand, target: u32 },
}

#[derive(Clone, Copy)]
pub enum Operand {
    Register(Register),
    Constant(u64),
}

impl General {
    pub fn of(op: Op) -> Option<Self> {
        use Operand::{Constant, Register};
        let binary = |operation, to, a, b| Some(Self::Binary { operation, to, a, b });
        let jump = |test, when, a, b, target| Some(Self::Jump { test, when, a, b, target });
        match op {
            Op::Unary { operation, to, a } => Some(Self::Unary { operation, to, a }),
            Op::ToFloat { to, a } => Some(Self::Unary { operation: Unary::ToFloat, to, a }),
            Op::Binary { operation, to, a, b } => binary(operation, to, a, Register(b)),
            Op::AddInt { to, a, b } => binary(Binary::AddInt, to, a, Register(b)),
            Op::SubtractInt { to, a, b } => binary(Binary::SubtractInt, to, a, Register(b)),
            Op::MultiplyInt { to, a, b } => binary(Binary::MultiplyInt, to, a, Register(b)),
            Op::Add { to, a, b } => binary(Binary::Add, to, a, Register(b)),
            Op::Subtract { to, a, b } => binary(Binary::Subtract, to, a, Register(b)),
            Op::Multiply { to, a, b } => binary(Binary::Multiply, to, a, Register(b)),
            Op::Divide { to, a, b } => binary(Binary::Divide, to, a, Register(b)),
            Op::AddIntK { to, a, k } => binary(Binary::AddInt, to, a, Constant(k)),
            Op::SubtractIntK { to, a, k } => binary(Binary::SubtractInt, to, a, Constant(k)),
            Op::MultiplyIntK { to, a, k } => binary(Binary::MultiplyInt, to, a, Constant(k)),
            Op::RemainderIntK { to, a, k } => binary(Binary::RemainderInt, to, a, Constant(k)),
            Op::AddK { to, a, k } => binary(Binary::Add, to, a, Constant(k)),
            Op::MultiplyK { to, a, k } => binary(Binary::Multiply, to, a, Constant(k)),
            Op::DivideK { to, a, k } => binary(Binary::Divide, to, a, Constant(k)),
            Op::JumpLessInt { when, a, b, target } => jump(Binary::LessInt, when, a, Register(b), target),
            Op::JumpEqualWord { when, a, b, target } => jump(Binary::EqualWord, when, a, Register(b), target),
            Op::JumpLess { when, a, b, target } => jump(Binary::Less, when, a, Register(b), target),
            Op::JumpLessOrEqual { when, a, b, target } => jump(Binary::LessOrEqual, when, a, Register(b), target),
            Op::JumpLessIntK { when, a, k, target } => jump(Binary::LessInt, when, a, Constant(k), target),
            Op::JumpGreaterIntK { when, a, k, target } => jump(Binary::GreaterInt, when, a, Constant(k), target),
            Op::JumpEqualWordK { when, a, k, target } => jump(Binary::EqualWord, when, a, Constant(k), target),
            Op::JumpLessK { when, a, k, target } => jump(Binary::Less, when, a, Constant(k), target),
            Op::JumpGreaterK { when, a, k, target } => jump(Binary::Greater, when, a, Constant(k), target),
            _ => None,
        }
    }
}
