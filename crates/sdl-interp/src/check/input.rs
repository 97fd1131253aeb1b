//! Values that may come from outside: `param`s with their domains, and the settings of `scenario`.

use std::path::Path;

use ecow::{EcoString, eco_format};
use sdl_sim::engine::{Datum, Map};
use sdl_sim::{Field, Type, Value};
use sdl_syntax::tree::{self, Domain, Name, NamedArgument, Variable};
use sdl_syntax::{Diagnostic, Severity, Span};

use super::probe::Meaning;
use super::scope::Role;
use super::symbols::{Certainty, Input, Setting};
use super::{Checker, Mode};
use crate::bytecode::DataOp;
use crate::load::Loaded;
use crate::typed::{Expr, GlobalId, Kind, Statement};

/// What is known of the settings that the script gives.
pub struct OwnSettings {
    pub has_duration: bool,
    /// This is `None` if the step is no constant.
    pub step: Option<f64>,
}

impl Checker<'_> {
    /// Gives the statement that sets a top-level `param` to its default. If that can run before the clock exists, the
    /// global's certainty says so.
    pub(super) fn param(&mut self, id: GlobalId, param: &Variable) -> Option<Statement> {
        let default = param.default.as_ref().map(|default| self.global_value(id, default));
        self.pending_globals.swap_remove(&id);
        let ty = self.symbols.globals[id.index()].ty.clone();
        let name = self.name_from_outside(&param.name, id);
        let field = self.describe(Field::param(&name, ty), param, default.as_ref());
        if default.is_none() && self.mode != Mode::File {
            self.report(Diagnostic::error(param.name.span, "a `param` that is declared during a run needs a default"));
        }
        let is_early = default.as_ref().is_none_or(|default| self.is_known_before_the_run(default));
        if is_early && self.mode == Mode::File {
            self.symbols.globals[id.index()].certainty = Certainty::BeforeTheRun;
        }
        let statement = default.map(|default| set_unless_given(id, &field, default));
        self.symbols.params.insert(name, Input { field, span: Some(param.name.span), global: id });
        statement
    }

    /// The name by which `--set` knows a `param`. If a script has taken the name of an imported file's `param`, that
    /// gets the file's name in front.
    fn name_from_outside(&self, name: &Name, id: GlobalId) -> EcoString {
        match self.symbols.names.globals.get(&name.text) {
            Some(&other) if other != id && self.symbols.globals[other.0 as usize].is_param => {
                let file = Path::new(&*self.sources.get(name.span.file).name).file_stem().unwrap_or_default();
                eco_format!("{}.{}", file.display(), name.text)
            }
            _ => name.text.clone(),
        }
    }

    /// Gives a field the documentation, the domain and the default that its declaration has.
    pub(super) fn describe(&mut self, field: Field, variable: &Variable, default: Option<&Expr>) -> Field {
        let field = self.with_domain(field.doc(&variable.doc), variable.domain.as_ref());
        let Some(default) = default else { return field };
        match self.constant_for(&field, default) {
            Some(datum) => {
                let value = datum.to_value(field.ty());
                field.default(value)
            }
            None => field.computed(self.quote(default.span)),
        }
    }

    /// Gives the value if it is a constant in the field's domain. A constant outside the domain is reported.
    pub(super) fn constant_for(&mut self, field: &Field, value: &Expr) -> Option<Datum> {
        let datum = value.constant().filter(|datum| !value.is_broken() && !datum.holds_nan(field.ty()))?;
        let Err(fault) = datum.check_domain(field) else { return Some(datum) };
        let mut error = Diagnostic::error(value.span, fault.message());
        error.hints = fault.hints().to_vec();
        error.fixes.extend(fault.nearest().map(String::from));
        self.report(error);
        None
    }

    fn with_domain(&mut self, field: Field, domain: Option<&Domain>) -> Field {
        let ty = field.ty().clone();
        let mut bound = |bound| self.constant(bound, &ty, "a domain").map(|datum| datum.to_value(&ty));
        let error = match domain {
            None => return field,
            Some(_) if ty == Type::Unknown => return field,
            Some(Domain::Range(low, high)) if ty.is_number() => {
                let (Some(least), Some(greatest)) = (bound(low), bound(high)) else { return field };
                if least.as_f64() <= greatest.as_f64() {
                    return field.range(least..=greatest);
                }
                Diagnostic::error(low.span.to(high.span), "this range is empty: write the lower end first")
            }
            Some(Domain::Range(low, high)) => Diagnostic::error(
                low.span.to(high.span),
                format!("`{ty}` has no ranges: list the choices, as in `in [a, b]`"),
            ),
            Some(Domain::Choices(choices, span)) if choices.is_empty() => {
                Diagnostic::error(*span, "a domain needs at least one choice")
            }
            Some(Domain::Choices(choices, _)) => match choices.iter().map(bound).collect::<Option<Vec<_>>>() {
                Some(choices) => return field.one_of(choices),
                None => return field,
            },
        };
        self.report(error);
        field
    }

    pub(super) fn constant(&mut self, written: &tree::Expr, ty: &Type, purpose: &str) -> Option<Datum> {
        let value = self.in_new_scope(Role::Function(Type::Nothing), |checker| checker.value_of_type(written, ty));
        let value = value.unless_broken()?;
        let constant = value.constant();
        if constant.is_none() {
            let error = Diagnostic::error(value.span, format!("{purpose} must be constant"));
            self.report(error.hint("a constant is built from literals, operators and `pi`"));
        }
        constant
    }

    /// Checks the value from which a variable takes its type. The domain counts too, so `param gap = 0 in 0 m..=5 m` is
    /// a length.
    pub(super) fn first_value(&mut self, name: &Name, written: &tree::Expr, domain: Option<&Domain>) -> Expr {
        let value = self.value(written);
        let bounds = match domain {
            Some(Domain::Range(low, high)) => vec![low, high],
            Some(Domain::Choices(choices, _)) => choices.iter().collect(),
            None => Vec::new(),
        };
        let mut widened = value.ty.clone();
        let reported = self.diagnostics.len();
        for bound in bounds {
            let ty = self.in_new_scope(Role::Test, |checker| checker.value(bound).ty);
            if ty != Type::Unknown {
                widened = self.join(&widened, &ty);
            }
        }
        // The errors in the bounds are reported when the domain itself is checked.
        self.diagnostics.truncate(reported);
        let value = if self.fits(&value, &widened) { self.coerce(value, &widened) } else { value };
        Expr { ty: self.inferred_type(name, &value), ..value }
    }

    pub(super) fn is_known_before_the_run(&self, value: &Expr) -> bool {
        value.is_pure()
            && value.all(&|kind| match kind {
                Kind::Global { id, .. } => self.symbols.globals[id.index()].certainty == Certainty::BeforeTheRun,
                Kind::Time | Kind::Dt | Kind::Field(..) | Kind::Assigned(..) | Kind::Exists(_) => false,
                Kind::Local(_) | Kind::Capture(_) => false,
                Kind::Data(DataOp::Query(_), _) => false,
                Kind::Data(DataOp::Builtin(routine), _) => routine.effect.is_none(),
                _ => true,
            })
    }

    /// Adds the statements that give the settings their values to `body`.
    pub(super) fn settings(&mut self, body: &mut Vec<Statement>, loaded: &Loaded) -> OwnSettings {
        if self.mode != Mode::File {
            self.refuse_late_scenarios(loaded);
            return OwnSettings { has_duration: false, step: default_step() };
        }
        let fields = [&Setting::ALL.map(Setting::field)[..], self.registry.settings()].concat();
        let mut values = Map::default();
        for (span, settings) in &loaded.scenarios {
            let keyword = Span { end: span.start + "scenario".len() as u32, ..*span };
            self.probe_meaning(keyword, |_| Meaning::of_scenario(&fields));
            self.warn_of_repeats(settings);
            for setting in settings {
                values.extend(self.setting(setting, &fields));
            }
        }
        let has_duration = values.contains_key(&(Setting::Duration as usize));
        let step = match values.get(&(Setting::Step as usize)) {
            Some(value) => value.constant_word().map(f64::from_bits),
            None => default_step(),
        };
        self.symbols.settings.clear();
        for (index, field) in fields.into_iter().enumerate() {
            let global = self.add_global(field.name(), field.ty().clone(), true);
            let value = values.swap_remove(&index).unwrap_or_else(|| default_of(&field, Span::default()));
            body.push(set_unless_given(global, &field, value));
            self.symbols.settings.push(Input { field, span: None, global });
        }
        OwnSettings { has_duration, step }
    }

    fn refuse_late_scenarios(&mut self, loaded: &Loaded) {
        for (span, _) in &loaded.scenarios {
            // The settings of a used file always give way to others, so they get only a warning.
            let severity = if span.file == loaded.first { Severity::Error } else { Severity::Warning };
            let late = Diagnostic::new(severity, *span, "`scenario` cannot change a run that is under way");
            self.report(late.hint("it is accepted only as the first input of a run with no script"));
        }
    }

    fn setting(&mut self, NamedArgument { name, value }: &NamedArgument, fields: &[Field]) -> Option<(usize, Expr)> {
        let Some(index) = fields.iter().position(|field| field.name() == name.text) else {
            let error =
                self.unknown(name, format!("there is no setting `{}`", name.text), fields.iter().map(Field::name));
            let hint =
                format!("the settings are `{}`", fields.iter().map(Field::name).collect::<Vec<_>>().join("`, `"));
            self.fail_unknown(error.map(|error| error.hint(hint)), name.span);
            return None;
        };
        self.probe_meaning(name.span, |_| Self::plain_meaning(&fields[index]));
        let value = self.value_of_type(value, fields[index].ty());
        self.constant_for(&fields[index], &value);
        if !self.is_known_before_the_run(&value) {
            let error = Diagnostic::error(value.span, format!("`{}` must be known before the run", name.text));
            self.report(error.hint("build it from constants, and from `param`s whose defaults are constant"));
        }
        Some((index, value))
    }
}

/// The constant default of a field, as an expression; zero if it has none.
pub fn default_of(field: &Field, span: Span) -> Expr {
    let default = field.default_value().and_then(|value| Datum::from_value(value, field.ty(), &|_, _| false).ok());
    Expr::new(Kind::Constant(default.unwrap_or_else(|| Datum::zero(field.ty()))), field.ty().clone(), span)
}

fn default_step() -> Option<f64> {
    Setting::Step.field().default_value().and_then(Value::as_f64)
}

fn set_unless_given(id: GlobalId, field: &Field, value: Expr) -> Statement {
    let ty = value.ty.clone();
    let span = value.span;
    let checked = Expr::data(DataOp::InDomain(Box::new(field.clone())), vec![value], ty, span);
    let is_given = Expr::new(Kind::IsDefined(id), Type::Bool, span);
    Statement::when(is_given.not(), Statement::Define(id, checked))
}
