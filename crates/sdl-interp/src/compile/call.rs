//! Calls, and the effects whose operands lie as a call's do.

use sdl_sim::engine::Datum;

use super::{Compiler, intern};
use crate::bytecode::{Op, Register, Site};
use crate::typed::{Expr, Kind};

impl Compiler<'_> {
    /// The result replaces `link`, which is the top or just under it, or else lies in the first free data register.
    pub(super) fn call(&mut self, expr: &Expr, link: Register) {
        let (Kind::Call(_, operands) | Kind::CallMethod { arguments: operands, .. } | Kind::CallDriver(_, operands)) =
            &expr.kind
        else {
            unreachable!("every other kind of expression has code of its own");
        };
        self.briefly(|compiler| {
            compiler.top.words = link;
            let (words, data) = (compiler.words(1), compiler.top.data);
            for operand in operands {
                match &expr.kind {
                    Kind::CallDriver(effect, _) if effect.takes_data() => _ = compiler.fresh(operand),
                    _ => _ = compiler.evaluate(operand),
                }
            }
            let op = match &expr.kind {
                Kind::Call(function, _) => Op::Call { address: function.0, words, data },
                Kind::CallMethod { slot, name, .. } => {
                    let name = intern(&mut compiler.code.constants, Datum::Text(name.clone()));
                    Op::CallMethod { slot: *slot, name, words, data }
                }
                Kind::CallDriver(effect, _) => {
                    let (effect, top) = (effect.clone(), compiler.top);
                    let site = Site { call: effect, words: top.words.saturating_sub(words + 1), data: top.data - data };
                    Op::CallDriver { site: intern(&mut compiler.code.driver_calls, site), words, data }
                }
                _ => return,
            };
            compiler.emit(op, expr.span);
        });
    }
}
