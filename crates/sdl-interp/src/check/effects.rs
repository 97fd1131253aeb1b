//! Effects: what each function does beyond giving a value.
//!
//! The checker notes each function's own effects and calls here. `rules` and `timing` then follow the calls.

use ecow::EcoString;
use sdl_sim::engine::{FieldId, Map, TypeId};
use sdl_syntax::Span;
use sdl_syntax::tree::Name;

use super::Checker;
use super::rules::Rule;
use crate::bytecode::FunctionId;
use crate::typed::GlobalId;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effect {
    /// A built-in function's result, or a native query's, depends on the objects.
    ReadsWorld,
    Draws,
    Prints,
    Waits,
    /// Calls a native action, which waits.
    CallsAction,
    /// Starts a task, a monitor, an `expect` or a `record`.
    StartsTask,
    /// Runs `cancel`, `stop` or `require`.
    Controls,
    /// Restores objects, as an order of battle does.
    Restores,
    Sends,
    Creates,
    /// Uses the handle that a `create` gives.
    UsesCreated,
    DestroysOwn,
    DestroysOther,
    /// Writes a global, or a variable that a block has captured.
    WritesShared,
    WritesOwn,
    WritesOther,
    WritesName,
}

/// What one function does itself, without what its callees do.
#[derive(Clone, Default)]
pub struct Summary {
    pub rule: Option<Rule>,
    pub span: Span,
    pub(super) effects: Vec<EffectSite>,
    pub(super) calls: Vec<CallSite>,
    /// The place of the first read of each field.
    pub(super) reads: Map<FieldRead, Span>,
    /// The same for each global.
    pub(super) globals: Map<GlobalId, Span>,
    /// Whether one of its effects or calls so far may have let another function or task run.
    pub(super) may_run_other_code: bool,
}

#[derive(Clone)]
pub struct EffectSite {
    pub effect: Effect,
    pub span: Span,
    /// The words that follow "cannot" in an error, such as "create an object".
    pub what: EcoString,
}

#[derive(Clone)]
pub struct CallSite {
    pub callee: Callee,
    pub is_on_self: bool,
    pub name: Name,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Callee {
    Function(FunctionId),
    /// The receiver's declared type, and the slot.
    Method(TypeId, u16),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct FieldRead {
    pub field: FieldId,
    /// Whether it is read through `self`.
    pub is_own: bool,
}

impl Summary {
    pub fn call(&mut self, callee: Callee, is_on_self: bool, name: &Name) {
        self.may_run_other_code = true;
        self.calls.push(CallSite { callee, is_on_self, name: name.clone() });
    }

    pub fn read(&mut self, field: FieldId, is_own: bool, span: Span) {
        self.reads.entry(FieldRead { field, is_own }).or_insert(span);
    }

    pub fn append(&mut self, other: Summary) {
        self.may_run_other_code |= other.may_run_other_code;
        self.effects.extend(other.effects);
        self.calls.extend(other.calls);
    }

    pub fn has_any(&self, effects: &[Effect]) -> bool {
        self.effects.iter().any(|site| effects.contains(&site.effect))
    }
}

impl Checker<'_> {
    /// `what` follows "cannot" in the error, if a rule forbids the effect.
    pub(super) fn note(&mut self, effect: Effect, span: Span, what: impl Into<EcoString>) {
        let summary = &mut self.scope.frame().summary;
        summary.may_run_other_code |= !matches!(effect, Effect::Prints | Effect::Draws | Effect::WritesShared);
        summary.effects.push(EffectSite { effect, span, what: what.into() });
    }

    /// Notes the call of a native query, which runs none of the script's code.
    pub(super) fn note_query(&mut self, name: &Name) {
        let what = format!("call `{}`", name.text).into();
        self.scope.frame().summary.effects.push(EffectSite { effect: Effect::ReadsWorld, span: name.span, what });
    }

    /// Notes that a function reads this field of other objects, so that it is kept readable during a step.
    pub fn note_read_of_others(&mut self, field: FieldId, span: Span) {
        self.scope.frame().summary.read(field, false, span);
    }

    pub(super) fn summary(&self, function: FunctionId) -> &Summary {
        &self.symbols.summaries[function.index()]
    }

    /// The functions that a call may run: for a method, each override.
    pub(super) fn callees(&self, callee: Callee) -> Vec<FunctionId> {
        match callee {
            Callee::Function(function) => vec![function],
            Callee::Method(ty, slot) => {
                let family = self.registry.schema(ty).family.iter().filter_map(|ty| self.symbols.types.get(ty));
                family
                    .filter_map(|script| script.methods.get_index(slot.into()))
                    .map(|(_, &function)| function)
                    .collect()
            }
        }
    }

    /// Whether a function or a type calls this function. The statements of earlier inputs do not count, since they will
    /// not run again.
    pub(super) fn is_called_by_a_declaration(&self, function: FunctionId) -> bool {
        let handlers = self.symbols.types.values().flat_map(|ty| ty.inits.iter().chain(&ty.steps));
        let mut others = self.symbols.signatures.keys().chain(handlers).filter(|&&caller| caller != function);
        others.any(|&caller| self.summary(caller).calls.iter().any(|call| call.callee == Callee::Function(function)))
    }
}
