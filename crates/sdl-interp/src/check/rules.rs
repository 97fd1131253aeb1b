//! Which effects are allowed in `on step`, `on init`, defaults and conditions, and in all that these call.

use sdl_sim::engine::{FieldId, Map, Set};
use sdl_sim::{Role, Type};
use sdl_syntax::Diagnostic;
use sdl_syntax::tree::Name;

use super::Checker;
use super::continuous::ONLY_OWN_FIELDS;
use super::effects::{Effect, EffectSite, FieldRead, Summary};
use crate::bytecode::FunctionId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rule {
    Step,
    Condition {
        may_draw: bool,
    },
    Init,
    /// A `rate` or an `output`.
    Equation,
    /// The default of this field, or a preset.
    Default(Option<FieldId>),
}

/// A function that a rule reaches through calls.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Visit {
    function: FunctionId,
    /// Whether its `self` is another object than the one that the rule is about.
    is_foreign: bool,
}

/// For each visit, the visit that has called it and the name in that call. The rule's own functions have none.
type Callers = Map<Visit, Option<(Visit, Name)>>;

impl Rule {
    fn forbids(self, effect: Effect, is_foreign: bool) -> bool {
        use Effect::*;
        match self {
            Self::Equation => true,
            Self::Init | Self::Default(_) => matches!(effect, Waits | CallsAction),
            Self::Condition { may_draw } => match effect {
                Draws => !may_draw,
                // The `create` itself is already refused.
                UsesCreated | ReadsWorld => false,
                _ => true,
            },
            Self::Step => match effect {
                ReadsWorld | Draws | Prints | Sends | Creates | DestroysOwn | DestroysOther => false,
                WritesOwn => is_foreign,
                Waits | CallsAction | StartsTask | Controls | Restores | UsesCreated | WritesShared | WritesOther
                | WritesName => true,
            },
        }
    }

    fn subject(self) -> &'static str {
        match self {
            Self::Step => "`on step`",
            Self::Condition { .. } => "a condition or a `record`",
            Self::Init => "`on init`",
            Self::Equation => "a `rate` or an `output`",
            Self::Default(_) => "a default",
        }
    }

    fn advice(self, effect: Effect) -> &'static str {
        match (self, effect) {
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
            (Self::Equation, _) => ONLY_OWN_FIELDS,
            (Self::Init | Self::Default(_), _) => "start a task that does the waiting: `spawn { … }`",
        }
    }
}

impl Checker<'_> {
    pub(super) fn check_rules(&mut self, first_new: FunctionId, has_new_types: bool) {
        // An override, or a function that is defined again, may make the code of earlier texts break its rules.
        let may_affect_earlier = has_new_types || self.unit.functions.iter().any(|new| new.id.0 < first_new.0);
        let first = if may_affect_earlier { 0 } else { first_new.0 };
        let mut roots: Map<Rule, Vec<FunctionId>> = self.symbols.rules.iter().map(|&rule| (rule, Vec::new())).collect();
        for (id, summary) in (first..).zip(self.symbols.summaries.iter_from(first as usize)) {
            if let Some(rule) = summary.rule {
                roots.entry(rule).or_default().push(FunctionId(id));
            }
        }
        self.symbols.rules.extend(roots.keys());
        let mut reported = Set::default();
        for (rule, roots) in roots {
            let callers = self.follow_calls(&roots);
            for &visit in callers.keys() {
                for diagnostic in self.violations(rule, visit, callers[&visit].is_some()) {
                    // An old function has already had its warnings.
                    let is_new = diagnostic.is_error() || visit.function.0 >= first_new.0;
                    if is_new && reported.insert(diagnostic.span) {
                        self.report(with_call_trace(diagnostic, rule, visit, &callers));
                    }
                }
                if rule == Rule::Step {
                    self.keep_readable_in_steps(visit);
                } else if rule == Rule::Equation {
                    let globals = self.symbols.summaries[visit.function.index()].globals.keys();
                    self.symbols.globals_in_equations.get_or_insert_default().extend(globals);
                }
            }
        }
    }

    /// Marks the fields that a step reads from other objects, so that the world copies them before each step.
    fn keep_readable_in_steps(&mut self, visit: Visit) {
        for read in self.symbols.summaries[visit.function.index()].reads.keys() {
            if visit.is_foreign || !read.is_own {
                self.registry.placed_mut(read.field).watched = true;
            }
        }
    }

    pub(super) fn may_start_tasks(&self, functions: &[FunctionId]) -> bool {
        self.reached_from(functions).any(|summary| summary.has_any(&[Effect::StartsTask, Effect::Sends]))
    }

    /// These functions, and all that they may call.
    pub(super) fn reached_from(&self, functions: &[FunctionId]) -> impl Iterator<Item = &Summary> + use<'_> {
        self.ids_reached_from(functions).map(|function| self.summary(function))
    }

    /// The ids of those. One may come twice.
    pub(super) fn ids_reached_from(&self, functions: &[FunctionId]) -> impl Iterator<Item = FunctionId> + use<> {
        self.follow_calls(functions).into_keys().map(|visit| visit.function)
    }

    /// Finds all that these functions may call. It goes breadth first, so that each call trace is the shortest.
    fn follow_calls(&self, roots: &[FunctionId]) -> Callers {
        let mut callers: Callers =
            roots.iter().map(|&function| (Visit { function, is_foreign: false }, None)).collect();
        let mut next = 0;
        while let Some((&visit, _)) = callers.get_index(next) {
            next += 1;
            for call in &self.summary(visit.function).calls {
                let is_foreign = visit.is_foreign || !call.is_on_self;
                for function in self.callees(call.callee) {
                    callers.entry(Visit { function, is_foreign }).or_insert_with(|| Some((visit, call.name.clone())));
                }
            }
        }
        callers
    }

    fn violations(&self, rule: Rule, Visit { function, is_foreign }: Visit, is_callee: bool) -> Vec<Diagnostic> {
        let summary = self.summary(function);
        let mut violations = Vec::new();
        for EffectSite { effect, span, what } in &summary.effects {
            if !rule.forbids(*effect, is_foreign) {
                continue;
            }
            let whose = if *effect == Effect::WritesOwn && is_foreign { " of another object" } else { "" };
            let error = Diagnostic::error(*span, format!("{} cannot {what}{whose}", rule.subject()));
            violations.push(error.hint(rule.advice(*effect)));
            // The mistake is probably to call this function at all, so one error is enough.
            if is_callee {
                break;
            }
        }
        match rule {
            Rule::Step => {
                violations.extend(summary.effects.iter().filter_map(|site| destruction_warning(site, is_foreign)))
            }
            Rule::Default(Some(field)) if !is_foreign => {
                violations.extend(self.reads_of_unfilled_fields(function, field))
            }
            Rule::Equation if violations.is_empty() => violations.extend(self.impure_reads(function, is_foreign)),
            _ => {}
        }
        violations
    }

    fn reads_of_unfilled_fields(&self, function: FunctionId, being_filled: FieldId) -> Vec<Diagnostic> {
        let mut errors = Vec::new();
        for (&FieldRead { field, is_own }, &span) in &self.summary(function).reads {
            let read = &self.registry.placed(field).field;
            let comes_later = field >= being_filled || read.role() == Some(Role::Output);
            if is_own && comes_later && *read.ty() != Type::Unknown {
                let name = self.registry.placed(being_filled).field.name();
                let error = Diagnostic::error(
                    span,
                    format!("the default of `{name}` reads `{}`, which has no value yet", read.name()),
                );
                errors.push(
                    error.hint("fields are filled in the order written, the base's first; `on init` runs after all"),
                );
            }
        }
        errors
    }
}

fn destruction_warning(site: &EffectSite, is_foreign: bool) -> Option<Diagnostic> {
    let destroys_another = site.effect == Effect::DestroysOther || (site.effect == Effect::DestroysOwn && is_foreign);
    if !destroys_another {
        return None;
    }
    let message = "`on step` destroys another object, which a second object may claim in the same step";
    let hint = "`send` a message to it instead: of two such calls, the second is dropped once the object is gone";
    Some(Diagnostic::warning(site.span, message).hint(hint))
}

fn with_call_trace(mut diagnostic: Diagnostic, rule: Rule, mut visit: Visit, callers: &Callers) -> Diagnostic {
    while let Some((caller, name)) = &callers[&visit] {
        let who = if callers[caller].is_none() { rule.subject() } else { "this" };
        diagnostic = diagnostic.trace(name.span, format!("{who} calls `{}`", name.text));
        visit = *caller;
    }
    diagnostic
}
