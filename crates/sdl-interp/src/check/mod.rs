//! The checker: from the syntax tree to the typed tree, or to every error in it.
//!
//! One mistake gives one error. An expression that is wrong gets the type `Unknown`, which fits everywhere.

mod argument;
pub mod binding;
mod builtin;
mod builtin_call;
mod call;
mod coerce;
mod constructor;
mod continuous;
mod copies;
mod create;
mod declare;
pub mod effects;
mod equations;
mod expression;
mod function;
mod global;
mod habit;
mod input;
mod map;
mod margin;
mod member;
mod mismatch;
pub mod moments;
mod named_type;
mod object_type;
mod operator;
mod place;
mod port;
pub mod probe;
mod rules;
mod scope;
mod statement;
mod super_call;
pub mod symbols;
mod task;
mod text;
mod timing;
mod type_expr;
mod verdict;

use ecow::EcoString;
use sdl_sim::engine::{FieldId, Map, Registry, Set, TypeId, nearest};
use sdl_sim::{Field, Value};
use sdl_syntax::tree::{self, Item, Name, StatementKind};
use sdl_syntax::{Diagnostic, FileId, Span};

use crate::bytecode::FunctionId;
use crate::load::Loaded;
use crate::typed::{Expr, GlobalId, Unit};
use crate::{InputKind, Limits, Sources};
pub use builtin_call::Call;
use global::Pending;
use probe::Probe;
use scope::Scope;
use symbols::Symbols;

/// Warnings stop at this many diagnostics, and errors at twice as many, so that warnings can never hide an error.
const MOST_WARNINGS: usize = 100;
const MOST_ERRORS: usize = 2 * MOST_WARNINGS;

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    /// The text that a program starts from.
    File,
    /// Text for a run that is under way. It may shadow earlier names, and its last expression is its answer.
    Input(InputKind),
}

pub struct Checked {
    pub unit: Unit,
    pub prelude: FunctionId,
    pub main: FunctionId,
    pub endless: Option<Diagnostic>,
    pub moments: moments::Moments,
    /// Whether the text is one expression that only reads.
    pub is_query: bool,
    pub probe: Option<Probe>,
}

pub fn check(
    loaded: &Loaded,
    mode: Mode,
    sources: &Sources,
    registry: &mut Registry,
    symbols: &mut Symbols,
    limits: &Limits,
    diagnostics: &mut Vec<Diagnostic>,
) -> Checked {
    let first_function = FunctionId(symbols.summaries.len() as u32);
    let mut checker = Checker::new(mode, sources, registry, symbols, limits, diagnostics);
    checker.items = &loaded.items;
    checker.probe = loaded.probe.map(|question| Probe::new(question, &loaded.items));
    checker.first_file = loaded.first;
    let declared = checker.declare(&loaded.items);
    // The prelude gives the `param`s and the settings their values, before the clock exists.
    let mut prelude = Vec::new();
    let main = checker.top_level(&loaded.items, &declared.globals, &mut prelude);
    let settings = checker.settings(&mut prelude, loaded);
    for &(id, function) in &declared.functions {
        checker.function_body(id, function, None);
    }
    for &(id, declaration) in &declared.types {
        checker.type_body(id, declaration);
    }
    checker.probe_declarations();
    checker.bind_declarations();
    checker.check_rules(first_function, !declared.types.is_empty());
    for &(id, _) in &declared.types {
        checker.complete_equations(id);
    }
    checker.warn_of_timing(main);
    for &(id, _) in &declared.types {
        checker.symbols.types[&id].init_starts_tasks = checker.may_start_tasks(&checker.symbols.types[&id].inits);
    }
    // After an error, an expression may have been left unchecked, and a read in it would have been missed.
    if !checker.diagnostics.iter().any(|diagnostic| diagnostic.is_error() && !diagnostic.is_lint) {
        checker.refuse_lost_changes();
    }
    let mut moments = checker.moments(&mut prelude);
    moments.own_step = settings.step;
    let prelude = checker.unnamed_function("the settings", Span::default(), prelude, None);
    let endless = checker.endless_warning().filter(|_| !settings.has_duration && mode == Mode::File);
    Checked {
        is_query: checker.has_pure_answer && loaded.items.len() == 1,
        unit: checker.unit,
        probe: checker.probe,
        prelude,
        main,
        endless,
        moments,
    }
}

/// The value of a text that is one constant.
pub fn constant(
    script: &tree::Script,
    field: &Field,
    sources: &Sources,
    registry: &Registry,
    limits: &Limits,
) -> Result<Value, Vec<Diagnostic>> {
    let [Item::Statement(tree::Statement { kind: StatementKind::Expr(value), .. })] = &script.items[..] else {
        return Err(vec![Diagnostic::error(
            None,
            format!("`{}` needs a constant of type `{}`", field.name(), field.ty()),
        )]);
    };
    let mut registry = registry.clone();
    let mut symbols = Symbols::default();
    let mut errors = Vec::new();
    let mut checker = Checker::new(Mode::File, sources, &mut registry, &mut symbols, limits, &mut errors);
    let constant = checker.constant(value, field.ty(), &format!("the value of `{}`", field.name()));
    constant.map(|datum| datum.to_value(field.ty())).ok_or(errors)
}

pub struct Checker<'a> {
    mode: Mode,
    sources: &'a Sources,
    registry: &'a mut Registry,
    symbols: &'a mut Symbols,
    limits: &'a Limits,
    diagnostics: &'a mut Vec<Diagnostic>,
    unit: Unit,
    scope: Scope,
    /// The types of globals and fields are inferred when first needed, so their order does not matter.
    pending_globals: Map<GlobalId, Pending<'a>>,
    /// A field is `None` here while its own default is being checked.
    pending_fields: Map<FieldId, Option<&'a tree::Variable>>,
    /// The named types that are still to be resolved.
    pending_types: named_type::PendingTypes<'a>,
    /// The functions that store this text's computed defaults of fields, and those that give its outputs.
    field_defaults: Map<FieldId, FunctionId>,
    /// Names that a refused declaration would have given. Using one is no further error.
    broken_names: Set<EcoString>,
    /// Types whose base was refused. What they inherit is unknown, so no member is missing from them.
    broken_types: Set<TypeId>,
    /// The place of the newest error in which an `Int` has met a `Float` or a quantity.
    int_mismatch: Option<Span>,
    notes: timing::Notes,
    copies: copies::Copies,
    equalities: moments::Equalities,
    /// Whether an input ends in an expression that only reads.
    has_pure_answer: bool,
    /// The first of the texts that are being checked.
    first_file: FileId,
    items: &'a [Item],
    probe: Option<Probe>,
}

impl<'a> Checker<'a> {
    fn new(
        mode: Mode,
        sources: &'a Sources,
        registry: &'a mut Registry,
        symbols: &'a mut Symbols,
        limits: &'a Limits,
        diagnostics: &'a mut Vec<Diagnostic>,
    ) -> Self {
        Self {
            mode,
            sources,
            registry,
            symbols,
            limits,
            diagnostics,
            unit: Unit::default(),
            scope: Scope::top_level(),
            pending_globals: Map::default(),
            pending_fields: Map::default(),
            pending_types: named_type::PendingTypes::default(),
            field_defaults: Map::default(),
            broken_names: Set::default(),
            broken_types: Set::default(),
            int_mismatch: None,
            notes: timing::Notes::default(),
            copies: copies::Copies::default(),
            equalities: moments::Equalities::default(),
            has_pure_answer: false,
            first_file: FileId(0),
            items: &[],
            probe: None,
        }
    }

    pub fn report(&mut self, diagnostic: Diagnostic) {
        let room = if diagnostic.is_error() { MOST_ERRORS } else { MOST_WARNINGS };
        if self.diagnostics.len() < room {
            self.diagnostics.push(diagnostic);
        }
    }

    /// Reports an error, and gives an expression to stand for the one at fault.
    fn fail(&mut self, error: Diagnostic) -> Expr {
        let span = error.span.unwrap_or_default();
        self.report(error);
        Expr::broken(span)
    }

    /// The error for a name that is not among `known`. There is none if it follows from another error, or if no more
    /// are reported, since the search for a near name is slow.
    fn unknown<'k>(&self, name: &Name, message: String, known: impl Iterator<Item = &'k str>) -> Option<Diagnostic> {
        if self.broken_names.contains(&name.text) || self.diagnostics.len() >= MOST_ERRORS {
            return None;
        }
        let error = Diagnostic::error(name.span, message);
        Some(match nearest(&name.text, known) {
            Some(near) => error.meant(near),
            None => error,
        })
    }

    /// The same as `fail`, for what `unknown` gives.
    fn fail_unknown(&mut self, error: Option<Diagnostic>, span: Span) -> Expr {
        if let Some(error) = error {
            self.report(error);
        }
        Expr::broken(span)
    }

    /// Source text, short enough for a message.
    fn quote(&self, span: Span) -> &'a str {
        let text = self.sources.text(span);
        if text.len() <= 40 && !text.contains('\n') { text } else { "…" }
    }
}
