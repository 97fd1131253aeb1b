//! Says in a user's words why objects or conditions have dropped out of a batch.

use sdl_sim::engine::Registry;

use crate::bytecode::{Code, DataOp, DriverCall, Op, Root};
use crate::vm::batch::MOST_REGISTERS;

/// The reason for a group of monitors that no batch is even tried for.
pub const CAPTURES_DATA: &str = "it uses a local variable that holds a string, a list, a map or a record";

const USES_DATA: &str = "it works with a list, a map or a record, or does more with a string than compare and store it";

const TAKES_TOO_LONG: &str = "it takes too many loop turns and calls";

/// How far after an operand the op that takes it is looked for.
const MOST_OPERAND_OPS: usize = 32;

/// The reason for lanes that have dropped out at this op. "It" is the op's line.
pub fn reason_for_dropping_out(code: &Code, registry: &Registry, address: u32) -> String {
    if usize::from(code.live[address as usize]) > MOST_REGISTERS {
        return "its function has too many variables".into();
    }
    if let Some(taker) = taker_of_operand(code, address) {
        return reason_for_dropping_out(code, registry, taker);
    }
    let mut op = code.ops[address as usize];
    if op.jump_mut().is_some() {
        return TAKES_TOO_LONG.into();
    }
    let name_of = |field| registry.placed(field).field.name();
    match op {
        Op::Data { op, .. } => reason_for_data_op(&code.data_ops[op as usize], registry),
        Op::CallDriver { site, .. } => reason_for_driver_call(&code.driver_calls[site as usize].call).into(),
        Op::GetNativeWord { field, .. } | Op::GetNativeVector { field, .. } | Op::GetField { field, .. } => {
            format!(
                "it reads `{}` as a list, a record or a computed vector, or of an object that is gone",
                name_of(field)
            )
        }
        Op::GetDatum { field, .. } => {
            format!(
                "it reads `{}`, which is a list, a map, a record or one of too many different strings",
                name_of(field)
            )
        }
        Op::GetWord { field, .. } | Op::GetVector { field, .. } | Op::GetChoice { field, .. } => {
            format!("it reads `{}` of an object that is gone, or of itself by another name than `self`", name_of(field))
        }
        Op::GetAssigned { field, .. } => format!("it changes the input `{}`", name_of(field)),
        Op::Edit { edit, .. } => match code.edits[edit as usize].root {
            Root::Field(_, field) => {
                format!("it writes `{}`, which refuses the value or holds what batches cannot", name_of(field))
            }
            Root::Variable(_) => USES_DATA.into(),
        },
        Op::ChargeBudget | Op::Next { .. } => TAKES_TOO_LONG.into(),
        Op::Call { .. } => "it calls too deeply or too often".into(),
        Op::CallMethod { .. } => "it calls a method that differs between the objects, or calls too often".into(),
        Op::Draw { .. } => "it draws a random number in a condition, or with a bad argument".into(),
        Op::TaskExists { .. } => "it asks whether a task exists".into(),
        Op::Copy { .. }
        | Op::Wrap { .. }
        | Op::WrapVector { .. }
        | Op::Unwrap { .. }
        | Op::UnwrapVector { .. }
        | Op::Clear { .. }
        | Op::Length { .. }
        | Op::Item { .. }
        | Op::ItemWord { .. }
        | Op::InnerWord { .. }
        | Op::SetItemWord { .. }
        | Op::SetItemWordK { .. }
        | Op::SetInnerWord { .. }
        | Op::PushWord { .. }
        | Op::EqualText { .. } => USES_DATA.into(),
        _ => "it comes to an error, or to something that batches cannot do".into(),
    }
}

/// If an op only prepares an operand of a call or a write, gives the address of that, which is the real reason.
fn taker_of_operand(code: &Code, address: u32) -> Option<u32> {
    let takes_operands =
        |later: &u32| matches!(code.ops[*later as usize], Op::Data { .. } | Op::CallDriver { .. } | Op::Edit { .. });
    let taker = (address + 1..code.ops.len() as u32).take(MOST_OPERAND_OPS).find(takes_operands)?;
    let is_an_operand = match code.ops[address as usize] {
        Op::Wrap { .. } | Op::WrapVector { .. } => true,
        // `print` first makes a string of its arguments.
        Op::Data { op, .. } => {
            matches!(code.data_ops[op as usize], DataOp::Format(_)) && is_inside(code, address, taker)
        }
        Op::Copy { .. } => is_inside(code, address, taker),
        _ => false,
    };
    is_an_operand.then_some(taker)
}

/// Whether the text of one op lies within that of another.
fn is_inside(code: &Code, inner: u32, outer: u32) -> bool {
    let (Some(inner), Some(outer)) = (code.span(inner), code.span(outer)) else { return false };
    inner.file == outer.file && outer.start <= inner.start && inner.end <= outer.end
}

fn reason_for_data_op(op: &DataOp, registry: &Registry) -> String {
    match op {
        DataOp::Query(native) => {
            let name = registry.function(native.function).name();
            format!(
                "it calls `{name}` with a list, a record or a vector, gets one or an error, or has assigned a string"
            )
        }
        DataOp::Builtin(routine) => format!("it calls `{}`", routine.name),
        DataOp::List => "it makes a list".into(),
        DataOp::Record(_) | DataOp::Complete(..) => "it makes a record".into(),
        DataOp::Join | DataOp::Format(_) => "it builds a string or a list".into(),
        DataOp::Map(_) => "it uses a map".into(),
        _ => USES_DATA.into(),
    }
}

fn reason_for_driver_call(call: &DriverCall) -> &'static str {
    match call {
        DriverCall::Print => "it calls `print`",
        DriverCall::Log(_) => "it calls `log`",
        DriverCall::Create(..) | DriverCall::CreateByName(..) => "it creates an object",
        DriverCall::Destroy => "it destroys an object",
        DriverCall::Plan(_) => "it has a `send`",
        _ => "it asks for something to be done after the step",
    }
}
