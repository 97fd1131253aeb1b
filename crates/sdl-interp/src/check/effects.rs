//! What each function does beyond giving a value, and the rules for `on step`, `on init` and conditions.
//!
//! The checker notes each function's own deeds and calls. The rules then follow the calls, to every override.

use std::collections::VecDeque;

use ecow::EcoString;
use sdl_sim::engine::{FieldId, Map, Set, TypeId};
use sdl_syntax::tree::Name;
use sdl_syntax::{Diagnostic, Span};

use super::Checker;
use crate::bytecode::FunctionId;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effect {
    Waits,
    /// Calls a native action, which waits.
    Acts,
    /// A task, a monitor, an `expect` or a `record`.
    Starts,
    /// `cancel` or `stop`.
    Directs,
    Prints,
    Sends,
    Creates,
    UsesCreated,
    DestroysOwn,
    DestroysOther,
    Draws,
    /// A global, or a variable outside the condition.
    WritesShared,
    WritesOwn,
    WritesOther,
    WritesName,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rule {
    Step,
    Condition {
        may_draw: bool,
    },
    Init,
    /// The default of this field, or a preset.
    Default(Option<FieldId>),
}

#[derive(Clone, Default)]
pub struct Summary {
    pub rule: Option<Rule>,
    pub span: Span,
    /// Each with words that follow "cannot".
    effects: Vec<(Effect, Span, EcoString)>,
    calls: Vec<Call>,
    /// The first read of each field, through `self` (true) and through another handle (false).
    reads: Map<(FieldId, bool), Span>,
    /// Set once a deed or a call lets other code run.
    is_busy: bool,
}

#[derive(Clone)]
struct Call {
    callee: Callee,
    is_on_self: bool,
    name: Name,
}

#[derive(Clone, Copy)]
pub enum Callee {
    Function(FunctionId),
    Method(TypeId, u16),
}

/// What the warnings need to know of a text.
#[derive(Default)]
pub struct Notes {
    pub stops: bool,
    pub answers_purely: bool,
    pub repeating: Option<Span>,
    pub race_branches: Vec<FunctionId>,
    /// Each top-level `expect always` and `record`, with how many deeds and calls came before it.
    watchers: Vec<(Span, usize, usize)>,
}

impl Summary {
    pub fn call(&mut self, callee: Callee, is_on_self: bool, name: &Name) {
        self.is_busy = true;
        self.calls.push(Call { callee, is_on_self, name: name.clone() });
    }

    pub fn read(&mut self, field: FieldId, is_own: bool, span: Span) {
        self.reads.entry((field, is_own)).or_insert(span);
    }

    pub fn append(&mut self, other: Summary) {
        self.is_busy |= other.is_busy;
        self.effects.extend(other.effects);
        self.calls.extend(other.calls);
    }

    pub fn runs_no_other_code(&self) -> bool {
        !self.is_busy
    }
}

impl Rule {
    /// `is_foreign` if `self` is another object than the one that the rule is about.
    fn forbids(self, deed: Effect, is_foreign: bool) -> bool {
        match (self, deed) {
            (_, Effect::Waits | Effect::Acts) => true,
            (Self::Init | Self::Default(_), _) => false,
            (Self::Condition { may_draw }, Effect::Draws) => !may_draw,
            (Self::Condition { .. }, _) => deed != Effect::UsesCreated,
            (Self::Step, Effect::WritesOwn) => is_foreign,
            (Self::Step, Effect::Prints | Effect::Sends | Effect::Creates | Effect::Draws) => false,
            (Self::Step, _) => !matches!(deed, Effect::DestroysOwn | Effect::DestroysOther),
        }
    }

    fn subject(self) -> &'static str {
        match self {
            Self::Step => "`on step`",
            Self::Condition { .. } => "a condition or a `record`",
            Self::Init => "`on init`",
            Self::Default(_) => "a default",
        }
    }

    fn advice(self, deed: Effect) -> &'static str {
        match (self, deed) {
            (Self::Step, Effect::UsesCreated) => {
                "a step's `create` is queued, so give the object all that it needs as parameters"
            }
            (Self::Step, Effect::Waits) => "keep the progress in a field, or wait in a task that `on init` starts",
            (Self::Step, _) => {
                "a step writes only its own fields; `send object.method(…)` has the rest done at the next instant"
            }
            (Self::Condition { .. }, Effect::Draws) => {
                "draw into a variable first; only `when`, `whenever` and `aslongas` may draw"
            }
            (Self::Condition { .. }, _) => "it may be evaluated any number of times, so it may only read",
            (Self::Init | Self::Default(_), _) => "start a task that does the waiting: `spawn { … }`",
        }
    }
}

/// A function that a rule reaches, and whether its `self` is another object.
type Visit = (FunctionId, bool);

/// For each visit, the one that called it and the call.
type Callers = Map<Visit, Option<(Visit, Name)>>;

impl Checker<'_> {
    pub(super) fn note(&mut self, deed: Effect, span: Span, what: impl Into<EcoString>) {
        let summary = &mut self.scope.frame().summary;
        summary.is_busy |= !matches!(deed, Effect::Prints | Effect::Draws | Effect::WritesShared);
        summary.effects.push((deed, span, what.into()));
    }

    pub(super) fn note_watcher(&mut self, span: Span) {
        if self.scope.is_top_level && !self.scope.is_in_block() {
            let summary = &self.scope.frame().summary;
            let watcher = (span, summary.effects.len(), summary.calls.len());
            self.notes.watchers.push(watcher);
        }
    }

    /// Holds old functions to their rules too, because a new override may break them.
    pub(super) fn check_effects(&mut self, first_new: FunctionId, main: FunctionId) {
        let mut roots: Map<Rule, Vec<FunctionId>> = Map::default();
        for (index, summary) in self.symbols.summaries.iter().enumerate() {
            roots.extend(summary.rule.filter(|rule| !roots.contains_key(rule)).map(|rule| (rule, Vec::new())));
            summary.rule.into_iter().for_each(|rule| roots[&rule].push(FunctionId(index as u32)));
        }
        let mut reported = Set::default();
        for (rule, roots) in roots {
            let callers = self.reach(&roots);
            for &visit in callers.keys() {
                for diagnostic in self.offences(rule, visit, &callers) {
                    let is_news = diagnostic.is_error() || visit.0.0 >= first_new.0;
                    if is_news && reported.insert(diagnostic.span) {
                        self.report(self.with_callers(diagnostic, rule, visit, &callers));
                    }
                }
                if rule == Rule::Step {
                    let reads = self.symbols.summaries[visit.0.index()].reads.keys();
                    for &(field, _) in reads.filter(|(_, is_own)| visit.1 || !is_own) {
                        self.registry.placed_mut(field).watched = true;
                    }
                }
            }
        }
        self.warn_of_timing(main);
    }

    pub(super) fn may_start_tasks(&self, functions: &[FunctionId]) -> bool {
        let starts = |(deed, ..): &(Effect, Span, EcoString)| matches!(deed, Effect::Starts | Effect::Sends);
        self.reach(functions).keys().any(|&(function, _)| self.summary(function).effects.iter().any(starts))
    }

    /// Whether a function or a type calls this function. The statements of earlier inputs will not run again.
    pub(super) fn is_called_by_a_declaration(&self, function: FunctionId) -> bool {
        let types = self.symbols.types.values();
        let handlers = types.flat_map(|ty| ty.inits.iter().chain(&ty.steps));
        let mut callers = self.symbols.signatures.keys().chain(handlers).filter(|&&caller| caller != function);
        let is_it = |call: &Call| matches!(call.callee, Callee::Function(callee) if callee == function);
        callers.any(|&caller| self.summary(caller).calls.iter().any(is_it))
    }

    fn reach(&self, roots: &[FunctionId]) -> Callers {
        let mut callers: Callers = roots.iter().map(|&root| ((root, false), None)).collect();
        let mut queue: VecDeque<_> = callers.keys().copied().collect();
        while let Some(visit) = queue.pop_front() {
            for call in &self.summary(visit.0).calls {
                for callee in self.callees(call.callee).map(|callee| (callee, visit.1 || !call.is_on_self)) {
                    callers.entry(callee).or_insert_with(|| {
                        queue.push_back(callee);
                        Some((visit, call.name.clone()))
                    });
                }
            }
        }
        callers
    }

    fn callees(&self, callee: Callee) -> impl Iterator<Item = FunctionId> {
        let (function, family, slot) = match callee {
            Callee::Function(function) => (Some(function), &[][..], 0),
            Callee::Method(ty, slot) => (None, &self.registry.schema(ty).family[..], usize::from(slot)),
        };
        let overrides = family.iter().filter_map(move |ty| self.symbols.types.get(ty)?.methods.get_index(slot));
        function.into_iter().chain(overrides.map(|(_, method)| method.function))
    }

    fn offences(&self, rule: Rule, visit @ (function, is_foreign): Visit, callers: &Callers) -> Vec<Diagnostic> {
        let summary = self.summary(function);
        let errors =
            summary.effects.iter().filter(|(deed, ..)| rule.forbids(*deed, is_foreign)).map(|(deed, span, what)| {
                let whose = if *deed == Effect::WritesOwn && is_foreign { " of another object" } else { "" };
                Diagnostic::error(*span, format!("{} cannot {what}{whose}", rule.subject())).hint(rule.advice(*deed))
            });
        // Where the mistake is to call a function at all, its first offence is enough.
        let mut offences: Vec<_> = errors.take(if callers[&visit].is_some() { 1 } else { usize::MAX }).collect();
        match rule {
            Rule::Step => {
                let takes_another = |deed| deed == Effect::DestroysOther || (deed == Effect::DestroysOwn && is_foreign);
                offences.extend(summary.effects.iter().filter(|(deed, ..)| takes_another(*deed)).map(|(_, span, _)| {
                    Diagnostic::warning(*span, "`on step` destroys another object, which a second object may claim in the same step")
                        .hint("`send` a message to it instead: of two such calls, the second is dropped once the object is gone")
                }));
            }
            Rule::Default(Some(filling)) if !is_foreign => {
                let is_later = |field: FieldId| {
                    field >= filling && *self.registry.placed(field).field.ty() != sdl_sim::Type::Unknown
                };
                offences.extend(summary.reads.iter().filter(|((field, is_own), _)| *is_own && is_later(*field)).map(
                    |(&(field, _), span)| {
                        let [early, late] = [filling, field].map(|field| self.registry.placed(field).field.name());
                        Diagnostic::error(
                            *span,
                            format!("the default of `{early}` reads `{late}`, which has no value yet"),
                        )
                        .hint("fields are filled in the order written, the base's first; `on init` runs after all")
                    },
                ));
            }
            _ => {}
        }
        offences
    }

    fn with_callers(&self, mut diagnostic: Diagnostic, rule: Rule, mut visit: Visit, callers: &Callers) -> Diagnostic {
        while let Some((caller, name)) = &callers[&visit] {
            let from = if callers[caller].is_none() { rule.subject() } else { "this" };
            diagnostic = diagnostic.trace(name.span, format!("{from} calls `{}`", name.text));
            visit = *caller;
        }
        diagnostic
    }

    fn summary(&self, function: FunctionId) -> &Summary {
        &self.symbols.summaries[function.index()]
    }

    fn warn_of_timing(&mut self, main: FunctionId) {
        if self.notes.race_branches.is_empty() && self.notes.watchers.is_empty() {
            return;
        }
        let (waiting, mut warnings) = (self.waiting_functions(), Vec::new());
        for branch in self.notes.race_branches.iter().filter(|&branch| !waiting.contains(branch)) {
            let warning = Diagnostic::warning(
                self.summary(*branch).span,
                "this branch cannot wait, so it ends the `race` at once",
            );
            warnings.push(warning.hint("each statement of a `race` is a branch; group several with `{ … }`"));
        }
        let main = self.summary(main);
        let action = main.effects.iter().enumerate().find(|(_, (deed, ..))| *deed == Effect::Acts);
        let call = main
            .calls
            .iter()
            .enumerate()
            .find(|(_, call)| self.callees(call.callee).any(|callee| waiting.contains(&callee)));
        for &(span, effects, calls) in &self.notes.watchers {
            let action = action.filter(|(index, _)| *index < effects).map(|(_, (_, span, _))| *span);
            if let Some(cause) = action.or(call.filter(|(index, _)| *index < calls).map(|(_, call)| call.name.span)) {
                let warning = Diagnostic::warning(span, "this starts late, because a call before it waits");
                warnings.push(
                    warning
                        .trace(cause, "this waits")
                        .hint("move it above that call, or put the call in `spawn { … }`"),
                );
            }
        }
        warnings.into_iter().for_each(|warning| self.report(warning));
    }

    /// The functions that may wait, found by going from each `wait` back through its callers.
    fn waiting_functions(&self) -> Set<FunctionId> {
        let (mut waiting, mut callers) = (Set::default(), Map::<_, Vec<_>>::default());
        for (index, summary) in self.symbols.summaries.iter().enumerate() {
            let function = FunctionId(index as u32);
            if summary.effects.iter().any(|(deed, ..)| matches!(deed, Effect::Waits | Effect::Acts)) {
                waiting.insert(function);
            }
            for callee in summary.calls.iter().flat_map(|call| self.callees(call.callee)) {
                callers.entry(callee).or_default().push(function);
            }
        }
        let mut next = 0;
        while let Some(function) = waiting.get_index(next) {
            waiting.extend(callers.swap_remove(function).unwrap_or_default());
            next += 1;
        }
        waiting
    }

    pub(super) fn endless_warning(&self) -> Option<Diagnostic> {
        let warning =
            Diagnostic::warning(self.notes.repeating?, "this repeats, and the run has no `duration` and no `stop`");
        Some(warning.hint("add `scenario(duration = 10 s);`, or run with `--until 10s`")).filter(|_| !self.notes.stops)
    }
}
