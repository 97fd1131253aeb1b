//! The parameters of the call that is being typed.

use std::ops::Range;

use sdl::{Field, Type};
use sdl_interp::MeaningKind;

use crate::call::Call;
use crate::cursor::Cursor;
use crate::scope::Scope;

pub struct SignatureHelp {
    /// The whole signature, such as `dim(by: W, gently: Bool = true) -> W`.
    pub text: String,
    pub doc: String,
    pub parameters: Vec<Parameter>,
    /// The index of the parameter that the argument at the cursor is for.
    pub active: Option<usize>,
}

pub struct Parameter {
    /// Its bytes of the signature's text.
    pub bytes: Range<usize>,
    pub doc: String,
}

/// The signature of the innermost call, `create` or `scenario` that is open at `offset` of the text.
pub fn signature_help(scope: &impl Scope, text: &str, offset: usize) -> Option<SignatureHelp> {
    let cursor = Cursor::new(text, offset);
    let call = Call::around(&cursor)?;
    let callee = scope.meaning(&cursor, call.callee)?;

    let mut signature = format!("{}(", callee.name);
    let mut parameters = Vec::new();
    for field in &callee.fields {
        if !parameters.is_empty() {
            signature += ", ";
        }
        let start = signature.len();
        signature += &parameter_text(field);
        parameters.push(Parameter { bytes: start..signature.len(), doc: field.description().into() });
    }
    signature += ")";
    if let Some((_, result)) = callee.declaration.rsplit_once(") -> ") {
        signature += &format!(" -> {result}");
    }
    let active = call.current_parameter(&callee.fields, callee.kind != MeaningKind::Type);
    Some(SignatureHelp { text: signature, doc: callee.doc, parameters, active })
}

/// If the text ends where a `create` is ready for an argument, the parameters that it has not been given.
pub fn parameters_left_to_create(scope: &impl Scope, text: &str) -> Option<Vec<Field>> {
    let cursor = Cursor::new(text, text.len());
    let call = Call::around(&cursor)?;
    if !call.is_create || !call.is_at_a_new_argument() || !cursor.word.is_empty() {
        return None;
    }
    let callee = scope.meaning(&cursor, call.callee)?;
    Some(call.parameters_left(&callee.fields).cloned().collect())
}

/// A parameter as a script declares it. That of a built-in function takes several types, so it has only its name.
pub(crate) fn parameter_text(field: &Field) -> String {
    if *field.ty() == Type::Unknown { field.name().into() } else { field.to_string() }
}
