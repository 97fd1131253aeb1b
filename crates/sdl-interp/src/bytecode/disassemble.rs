//! Lists the bytecode as text, for `sdl check --bytecode`.

use std::fmt::{Debug, Write};

use sdl_sim::engine::{Datum, FieldId, Map, Registry};
use sdl_sim::{Value, printable};
use sdl_syntax::Span;

use super::{Bank, Change, Code, DataOp, DriverCall, Edit, FunctionId, Op, Part, Register, Root, Slot};
use crate::Sources;

/// A line of source is shown again whenever the code returns to it, so a very long one is cut to this many characters.
const LONGEST_TEXT: usize = 100;

/// Lists each function, with each line of source above the ops that it has given.
pub fn disassemble(code: &Code, sources: &Sources, registry: &Registry) -> String {
    let functions = code.entries().map(|entry| (entry.address, entry.name.as_str())).collect();
    let listing = Listing { code, registry, functions };
    let mut out = String::new();
    let mut shown_line = None;
    // The `End` at address 0 belongs to no function.
    for (address, op) in (0..).zip(&code.ops).skip(1) {
        if let Some(name) = listing.functions.get(&address) {
            let gap = if out.is_empty() { "" } else { "\n" };
            _ = writeln!(out, "{gap}{name}:");
            shown_line = None;
        }
        if let Some(span) = code.span(address).or(code.branch_spans.get(&address).copied()) {
            let Span { file, start, .. } = sources.original(span);
            let source = sources.get(file);
            let (number, line_start) = source.line_at(start as usize);
            if shown_line.replace((file, number)) != Some((file, number)) {
                let line = shortened(source.text[line_start..].trim_start_matches([' ', '\t']));
                _ = writeln!(out, "  // {}:{number}: {}", printable(&source.name), printable(&line));
            }
        }
        let row = format!("{address:>6}  {:<16} {}", mnemonic(op), listing.operands(*op));
        _ = writeln!(out, "{}", row.trim_end());
    }
    out
}

struct Listing<'a> {
    code: &'a Code,
    registry: &'a Registry,
    /// The name of the function that starts at each address.
    functions: Map<u32, &'a str>,
}

impl Listing<'_> {
    fn operands(&self, op: Op) -> String {
        use Op::*;
        let slot = |slot| self.slot(slot);
        let global = |global: u32| &self.code.global_names[global as usize];
        let float = f64::from_bits;
        match op {
            End | ChargeBudget => String::new(),
            Constant { to, word } => format!("w{to} = {}", untyped(word)),
            Time { to } | Dt { to } => format!("w{to}"),
            Move { to, from: a }
            | MoveVector { to, from: a }
            | Unary { to, a, .. }
            | ToFloat { to, a }
            | ObjectExists { to, object: a }
            | TaskExists { to, task: a } => format!("w{to} = w{a}"),
            Binary { to, a, b, .. }
            | TimeOperation { to, a, b, .. }
            | AddInt { to, a, b }
            | SubtractInt { to, a, b }
            | MultiplyInt { to, a, b }
            | Add { to, a, b }
            | Subtract { to, a, b }
            | Multiply { to, a, b }
            | Divide { to, a, b }
            | AddVector { to, a, b }
            | SubtractVector { to, a, b }
            | MultiplyVector { to, a, b }
            | DivideVector { to, a, b }
            | Dot { to, a, b } => format!("w{to} = w{a}, w{b}"),
            AddIntK { to, a, k }
            | SubtractIntK { to, a, k }
            | MultiplyIntK { to, a, k }
            | RemainderIntK { to, a, k } => format!("w{to} = w{a}, {}", k as i64),
            AddK { to, a, k } | MultiplyK { to, a, k } | DivideK { to, a, k } | ScaleInt { to, a, k } => {
                format!("w{to} = w{a}, {:?}", float(k))
            }
            Compute { kernel, to, operands } | Draw { kernel, to, operands } => {
                let kernel = &self.code.kernels[kernel as usize];
                format!("w{to} = {}({})", kernel.name, registers('w', operands.into_iter().take(kernel.arity)))
            }

            Jump { target } => format!("to {target}"),
            JumpLessInt { when, a, b, target }
            | JumpEqualWord { when, a, b, target }
            | JumpLess { when, a, b, target }
            | JumpLessOrEqual { when, a, b, target } => format!("w{a}, w{b} to {target} if {when}"),
            JumpLessIntK { when, a, k, target }
            | JumpGreaterIntK { when, a, k, target }
            | JumpEqualWordK { when, a, k, target } => format!("w{a}, {} to {target} if {when}", k as i64),
            JumpLessK { when, a, k, target } | JumpGreaterK { when, a, k, target } => {
                format!("w{a}, {:?} to {target} if {when}", float(k))
            }
            Next { counter, target } => format!("w{counter} to {target}"),
            Call { address, words, data } => format!("{} at w{words}, d{data}", self.functions[&address]),
            CallMethod { name, words, data, .. } => {
                format!("`{}` at w{words}, d{data}", self.code.constants[name as usize].text())
            }
            Return { from } | ReturnVector { from } => format!("w{from}"),
            Wait { seconds, .. } => format!("w{seconds}"),
            CallDriver { site, words, data } => {
                format!("{} at w{words}, d{data}", self.driver_call(&self.code.driver_calls[site as usize].call))
            }

            GetGlobal { to, global: id } | IsDefined { to, global: id } => format!("w{to} = {}", global(id)),
            SetGlobal { global: id, from } => format!("{} = w{from}", global(id)),
            AddToGlobal { global: id, from } | AddIntToGlobal { global: id, from } => {
                format!("{} += w{from}", global(id))
            }
            AddIntKToGlobal { global: id, k } => format!("{} += {}", global(id), k as i64),
            Define { global: id } | Require { global: id } => global(id).to_string(),

            NewCell { to, from } => format!("w{to} = d{from}"),
            Copy { to, from } => format!("{} = {}", slot(to), slot(from)),
            Wrap { to, from } | WrapVector { to, from } | PushWord { onto: to, from } => {
                format!("{}, w{from}", slot(to))
            }
            Unwrap { to, from } | UnwrapVector { to, from } | Length { to, of: from } => {
                format!("w{to} = {}", slot(from))
            }
            Clear { first, count } => registers('d', first..first + count),
            EqualText { to, a, b } => format!("w{to} = {}, {}", slot(a), slot(b)),
            Item { to, of, index } => format!("d{to} = {}[w{index}]", slot(of)),
            ItemWord { to, of, index, offset } => format!("w{to} = {}[w{index}{offset:+}]", slot(of)),
            InnerWord { to, of, outer, index, offset } => format!("w{to} = {}[w{outer}][w{index}{offset:+}]", slot(of)),
            SetItemWord { of, index, from } => format!("{}[w{index}] = w{from}", slot(of)),
            SetItemWordK { of, index, k } => format!("{}[w{index}] = {}", slot(of), untyped(k)),
            SetInnerWord { of, outer, index, from } => format!("{}[w{outer}][w{index}] = w{from}", slot(of)),
            Edit { edit, data } => format!("{} d{data}", self.edit(&self.code.edits[edit as usize])),
            Data { op, data, count } => format!(
                "d{data} = {}({})",
                self.data_op(&self.code.data_ops[op as usize]),
                registers('d', data..data + count)
            ),

            GetWord { to, object, field, .. }
            | GetVector { to, object, field, .. }
            | GetNativeWord { to, object, field }
            | GetNativeVector { to, object, field } => {
                format!("w{to} = {}", self.field(object, field))
            }
            GetDatum { to, object, field, .. }
            | GetChoice { to, object, field, .. }
            | GetField { to, object, field }
            | GetAssigned { to, object, field } => {
                format!("d{to} = {}", self.field(object, field))
            }
            SetWord { object, from, field, .. } | SetVector { object, from, field, .. } => {
                format!("{} = w{from}", self.field(object, field))
            }
        }
    }

    fn slot(&self, slot: Slot) -> String {
        match slot.bank() {
            Bank::Register | Bank::Temporary => format!("d{}", slot.index()),
            Bank::Global => self.code.global_names[slot.index()].to_string(),
            Bank::Cell => format!("cell w{}", slot.index()),
            Bank::Constant => match &self.code.constants[slot.index()] {
                Datum::Word(word) => untyped(*word),
                Datum::Vector([x, y, z]) => format!("({x:?}, {y:?}, {z:?})"),
                Datum::Text(text) => shortened(&Value::from(text.as_str()).to_string()),
                list @ (Datum::Words(_) | Datum::Items(_) | Datum::Map(_)) => format!("constant of {}", list.count()),
            },
        }
    }

    fn field(&self, object: Register, field: FieldId) -> String {
        format!("w{object}.{}", printable(self.registry.placed(field).field.name()))
    }

    fn function(&self, function: FunctionId) -> String {
        format!("the code at {}", self.code.address(function))
    }

    fn edit(&self, edit: &Edit) -> String {
        let mut text = match edit.root {
            Root::Variable(slot) => self.slot(slot),
            Root::Field(object, field) => self.field(object, field),
        };
        for part in &edit.path {
            _ = match part {
                Part::Index(register) => write!(text, "[w{register}]"),
                Part::Key(_) => write!(text, "[key]"),
                Part::Member(index) => write!(text, ".{index}"),
                Part::Component(axis) => write!(text, ".{axis}"),
            };
        }
        let change = match edit.change {
            Change::Set => "=",
            Change::Append => "+=",
            Change::Push => "push",
            Change::RemoveKey => "remove",
            Change::Method(name, _) => name,
        };
        format!("{text} {change}")
    }

    fn data_op<'o>(&'o self, op: &'o DataOp) -> &'o str {
        match op {
            DataOp::List => "List",
            DataOp::Record(_) => "Record",
            DataOp::Complete(..) => "Complete",
            DataOp::InDomain(_) => "InDomain",
            DataOp::Map(op) => op.name(),
            DataOp::Join => "Join",
            DataOp::Format(_) => "Format",
            DataOp::Sides(..) => "Sides",
            DataOp::Equal(_) => "Equal",
            DataOp::CompareText => "CompareText",
            DataOp::Contains(_) => "Contains",
            DataOp::Query(native) => self.registry.function(native.function).name(),
            DataOp::Builtin(routine) => routine.name,
        }
    }

    fn driver_call(&self, call: &DriverCall) -> String {
        let name = variant_name(call);
        match call {
            DriverCall::Create(ty, _) => format!("{name} `{}`", printable(self.registry.schema(*ty).name.as_str())),
            DriverCall::Native(native) => format!("`{}`", self.registry.function(native.function).name()),
            DriverCall::Spawn(block) | DriverCall::Plan(block) | DriverCall::Branch(block) => {
                format!("{name} {}", self.function(*block))
            }
            DriverCall::Timer(trigger, body) => format!("{trigger:?} {}", self.function(*body)),
            DriverCall::Watch(watch) => format!("{} {}", variant_name(&watch.kind), self.function(watch.test)),
            DriverCall::Construct(stage) => variant_name(stage),
            _ => name,
        }
    }
}

fn mnemonic(op: &Op) -> String {
    match op {
        Op::Unary { operation, .. } => format!("{operation:?}"),
        Op::Binary { operation, .. } => format!("{operation:?}"),
        Op::TimeOperation { operation: crate::arithmetic::TimeOperation::Compare { .. }, .. } => "CompareTimes".into(),
        Op::TimeOperation { operation, .. } => format!("{operation:?}Times"),
        _ => variant_name(op),
    }
}

fn variant_name(value: &impl Debug) -> String {
    format!("{value:?}").chars().take_while(char::is_ascii_alphanumeric).collect()
}

fn registers(row: char, registers: impl Iterator<Item = Register>) -> String {
    registers.map(|register| format!("{row}{register}")).collect::<Vec<_>>().join(", ")
}

/// A word has no type. The bits of an integer of up to 52 bits are no ordinary float, so the rest are taken for floats.
fn untyped(word: u64) -> String {
    let integer = word as i64;
    if integer.unsigned_abs() < 1 << 52 { integer.to_string() } else { format!("{:?}", f64::from_bits(word)) }
}

/// The first line of a text, cut to `LONGEST_TEXT`.
fn shortened(text: &str) -> String {
    let mut characters = text.chars().take_while(|character| !matches!(character, '\r' | '\n'));
    let mut line: String = characters.by_ref().take(LONGEST_TEXT).collect();
    if line.chars().count() == LONGEST_TEXT && characters.next().is_some() {
        line.push('…');
    }
    line
}
