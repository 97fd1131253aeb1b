//! Calls of functions, of methods and of the driver, which all lay out their operands in the same way.

use sdl_sim::engine::Datum;

use super::{Compiler, append};
use crate::bytecode::{Op, Register, Site};
use crate::typed::{Expr, Kind};

impl Compiler<'_> {
    /// Compiles a call whose frame starts at the word register `link`, which is the top or just under it.
    ///
    /// A word or a vector that it gives replaces the link. Any other result is in the first free data register.
    pub(super) fn call(&mut self, expr: &Expr, link: Register) {
        self.with_temporaries(|compiler| {
            compiler.top.words = link;
            let words = compiler.allocate_words(1);
            let data = compiler.top.data;
            let op = match &expr.kind {
                Kind::Call(function, arguments) => {
                    compiler.arguments(arguments);
                    Op::Call { address: function.0, words, data }
                }
                Kind::CallMethod { slot, name, arguments } => {
                    compiler.arguments(arguments);
                    let name = append(&mut compiler.code.constants, Datum::Text(name.clone().into()));
                    Op::CallMethod { slot: *slot, name, words, data }
                }
                Kind::CallDriver(call, operands) => {
                    if call.takes_data() {
                        compiler.data_operands(operands);
                    } else {
                        compiler.arguments(operands);
                    }
                    let top = compiler.top;
                    let site =
                        Site { call: call.clone(), words: top.words.saturating_sub(words + 1), data: top.data - data };
                    Op::CallDriver { site: append(&mut compiler.code.driver_calls, site), words, data }
                }
                _ => unreachable!("every other kind of expression has code of its own"),
            };
            compiler.emit(op, expr.span);
        });
    }

    fn arguments(&mut self, arguments: &[Expr]) {
        for argument in arguments {
            self.evaluate(argument);
        }
    }

    /// Evaluates each operand into a data register, whatever its type.
    pub(super) fn data_operands<'e>(&mut self, operands: impl IntoIterator<Item = &'e Expr>) {
        for operand in operands {
            self.fresh_datum(operand);
        }
    }
}
