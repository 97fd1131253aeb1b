//! Warnings about when things happen: a branch that ends its race at once, a monitor that starts late, and a run that
//! has no end.

use sdl_sim::engine::{Map, Set};
use sdl_syntax::tree::{Argument, ExprKind, Name};
use sdl_syntax::{Diagnostic, Span};

use super::Checker;
use super::effects::{Effect, Summary};
use crate::bytecode::FunctionId;

/// What the checker notes of a text as a whole.
#[derive(Default)]
pub struct Notes {
    pub has_stop: bool,
    /// The first monitor that may fire any number of times.
    pub repeating: Option<Span>,
    pub race_branches: Vec<FunctionId>,
    watchers: Vec<Watcher>,
    /// The names in calls with `over = 0 s`, which take no time although they are actions.
    instant_calls: Set<Span>,
}

/// A top-level `expect always` or `record`, which is surely meant to watch the whole run.
struct Watcher {
    span: Span,
    /// How many effects and calls the top level has before it.
    effects_before: usize,
    calls_before: usize,
}

impl Checker<'_> {
    pub(super) fn note_watcher(&mut self, span: Span) {
        if self.scope.is_top_level && !self.scope.is_in_block() {
            let summary = &self.scope.frame().summary;
            let watcher = Watcher { span, effects_before: summary.effects.len(), calls_before: summary.calls.len() };
            self.notes.watchers.push(watcher);
        }
    }

    pub(super) fn note_if_instant(&mut self, name: &Name, arguments: &[Argument]) {
        let over = arguments.iter().find(|argument| argument.name.as_ref().is_some_and(|name| name.text == "over"));
        if let Some(over) = over
            && let ExprKind::Quantity { digits, .. } = &over.value.kind
            && digits.parse() == Ok(0.0)
        {
            self.notes.instant_calls.insert(name.span);
        }
    }

    pub(super) fn warn_of_timing(&mut self, main: FunctionId) {
        if self.notes.race_branches.is_empty() && self.notes.watchers.is_empty() {
            return;
        }
        let waiting = self.waiting_functions(&[&self.notes.race_branches[..], &[main]].concat());
        let mut warnings = Vec::new();
        for &branch in &self.notes.race_branches {
            if !waiting.contains(&branch) {
                let message = "this branch cannot wait, so it ends the `race` at once";
                let warning = Diagnostic::warning(self.summary(branch).span, message);
                warnings.push(warning.hint("each statement of a `race` is a branch; group several with `{ … }`"));
            }
        }
        warnings.extend(self.late_watchers(self.summary(main), &waiting));
        for warning in warnings {
            self.report(warning);
        }
    }

    /// A plain `wait` before a watcher is clearly meant, so only one that is hidden in a call gives a warning.
    fn late_watchers(&self, main: &Summary, waiting: &Set<FunctionId>) -> Vec<Diagnostic> {
        let first_action = main
            .effects
            .iter()
            .position(|site| site.effect == Effect::CallsAction && !self.notes.instant_calls.contains(&site.span));
        let first_waiting_call =
            main.calls.iter().position(|call| self.callees(call.callee).iter().any(|callee| waiting.contains(callee)));
        let mut warnings = Vec::new();
        for watcher in &self.notes.watchers {
            let cause = match (first_action, first_waiting_call) {
                (Some(action), _) if action < watcher.effects_before => main.effects[action].span,
                (_, Some(call)) if call < watcher.calls_before => main.calls[call].name.span,
                _ => continue,
            };
            let warning = Diagnostic::warning(watcher.span, "this starts late, because a call before it waits");
            warnings.push(
                warning.trace(cause, "this waits").hint("move it above that call, or put the call in `spawn { … }`"),
            );
        }
        warnings
    }

    /// Which of these functions and their callees may wait, found by going from each `wait` back through its callers.
    fn waiting_functions(&self, roots: &[FunctionId]) -> Set<FunctionId> {
        let mut waiting = Set::default();
        let mut callers: Map<FunctionId, Vec<FunctionId>> = Map::default();
        for id in self.ids_reached_from(roots) {
            let summary = self.summary(id);
            if summary.has_any(&[Effect::Waits, Effect::CallsAction]) {
                waiting.insert(id);
            }
            for callee in summary.calls.iter().flat_map(|call| self.callees(call.callee)) {
                callers.entry(callee).or_default().push(id);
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
        if self.notes.has_stop {
            return None;
        }
        let warning =
            Diagnostic::warning(self.notes.repeating?, "this repeats, and the run has no `duration` and no `stop`");
        Some(warning.hint("add `scenario(duration = 10 s);`, or run with `--until 10s`"))
    }
}
