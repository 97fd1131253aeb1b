//! Refuses a change to a loop variable or a parameter that nothing reads. Both are copies, so such a change is lost.

use sdl_sim::engine::Map;
use sdl_syntax::tree::Name;
use sdl_syntax::{Diagnostic, Span};

use super::Checker;
use crate::typed::{Expr, Kind, LocalId};

#[derive(Default)]
pub struct Copies {
    variables: Map<LocalId, CopiedVariable>,
    /// For each loop around the code that is being checked, the text that it repeats. The outermost is first.
    pub open_loops: Vec<Span>,
    /// The newest expression that stands as a statement. If it is `xs.pop()`, it does not count as a read of `xs`.
    pub dropped_value: Span,
}

#[derive(Clone, Copy, PartialEq)]
pub enum CopyKind {
    Parameter,
    Counter,
    Element,
}

struct CopiedVariable {
    name: Name,
    kind: CopyKind,
    /// How many loops enclose its scope. Only a loop inside those can carry a change round to an earlier read.
    loops_outside: usize,
    reads: Vec<Read>,
    changes: Vec<Change>,
}

struct Read {
    position: u32,
    /// The one field of a record that is read, if not all of the value is.
    field: Option<u32>,
}

struct Change {
    span: Span,
    field: Option<u32>,
    /// A read from this position on may see the change.
    seen_from: u32,
}

impl Checker<'_> {
    pub(super) fn note_copy(&mut self, local: LocalId, name: &Name, kind: CopyKind) {
        let loops_outside = self.copies.open_loops.len() + usize::from(kind != CopyKind::Parameter);
        let variable =
            CopiedVariable { name: name.clone(), kind, loops_outside, reads: Vec::new(), changes: Vec::new() };
        self.copies.variables.insert(local, variable);
    }

    pub(super) fn note_read_of_copy(&mut self, local: LocalId, span: Span) {
        if let Some(variable) = self.copies.variables.get_mut(&local) {
            variable.reads.push(Read { position: span.start, field: None });
        }
    }

    /// Notes that the read of `record`, which has just been checked, takes only one field.
    pub(super) fn narrow_read_of_copy(&mut self, record: &Expr, field: u32) {
        if let Kind::Local(local) = record.kind
            && let Some(read) = self.copies.variables.get_mut(&local).and_then(|variable| variable.reads.last_mut())
        {
            read.field = Some(field);
        }
    }

    /// Turns the read that was noted for the variable at `name`, in the target of `statement`, into a change.
    pub(super) fn note_change_of_copy(&mut self, local: LocalId, name: Span, statement: Span) {
        let Some(variable) = self.copies.variables.get_mut(&local) else { return };
        let Some(index) = variable.reads.iter().rposition(|read| read.position == name.start) else { return };
        let field = variable.reads.remove(index).field;
        let enclosing_loop = self.copies.open_loops.get(variable.loops_outside);
        let seen_from = enclosing_loop.map_or(statement.end, |repeated| repeated.start);
        variable.changes.push(Change { span: statement, field, seen_from });
    }

    pub(super) fn refuse_lost_changes(&mut self) {
        for (local, variable) in std::mem::take(&mut self.copies.variables) {
            // A task that shares the variable may run at any time.
            let is_shared = self.local(local).shared;
            let is_seen = |change: &Change| {
                variable.reads.iter().rev().any(|read| {
                    let is_another_field = read.field.zip(change.field).is_some_and(|(read, changed)| read != changed);
                    !is_another_field && (is_shared || read.position >= change.seen_from)
                })
            };
            if let Some(lost) = variable.changes.iter().find(|change| !is_seen(change)) {
                self.report(variable.error(lost.span));
            }
        }
    }
}

impl CopiedVariable {
    fn error(&self, span: Span) -> Diagnostic {
        let name = &self.name.text;
        let (what, hint) = match self.kind {
            CopyKind::Parameter => ("the argument", format!("return `{name}`, and let the caller assign the result")),
            CopyKind::Counter => ("the loop's count", "to choose the next count, write the loop with `while`".into()),
            CopyKind::Element => {
                ("the list's element", "change the list itself: `for i in 0..len(list) { list[i] = …; }`".into())
            }
        };
        Diagnostic::error(span, format!("this change is lost, because `{name}` is a copy of {what}"))
            .label("nothing reads it afterwards")
            .hint(hint)
            .lint()
    }
}
