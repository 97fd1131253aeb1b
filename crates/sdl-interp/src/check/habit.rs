//! Recognises habits from other languages and from physics on paper, so that a message can give our way.

use sdl_sim::{Dimension, Type};
use sdl_syntax::{Diagnostic, Span, tree};

use super::Checker;
use crate::builtins;

/// The units whose names more often mean a variable.
pub const LIKELY_VARIABLES: [&str; 4] = ["d", "g", "t", "L"];

pub const GRAM_IS_NO_GRAVITY: &str = "`g` is the gram: for a multiple of gravity, write as in `0.5 * 9.81 m/s^2`";

impl Checker<'_> {
    /// Whether the text has a number of grams, and would have the expected type if those were an acceleration.
    pub(super) fn takes_grams_for_gravity(&self, span: Span, found: &Type, expected: &Type) -> bool {
        let with_gravity =
            || found.dimension()?.times(Dimension::MASS, -1)?.times(Dimension::SPEED, 1)?.times(Dimension::TIME, -1);
        if expected.dimension().is_none() || with_gravity() != expected.dimension() {
            return false;
        }
        let text = self.sources.text(span);
        text.match_indices('g').any(|(at, _)| {
            let follows_number = text[..at].trim_end().ends_with(|last: char| last.is_ascii_digit());
            follows_number && !text[at + 1..].starts_with(char::is_alphanumeric)
        })
    }

    /// Points out `10 m/s*t` where a variable is named `t`, since that multiplies by a tonne.
    pub(super) fn warn_of_variable_in_unit(&mut self, unit: &tree::Unit) {
        for (at, operator) in unit.text.match_indices(['*', '/']) {
            let rest = &unit.text[at + 1..];
            let name = rest.split(['*', '/', '^']).next().unwrap_or(rest);
            if LIKELY_VARIABLES.contains(&name) && self.is_variable(name, unit.span) {
                let warning = Diagnostic::warning(unit.span, format!("`{name}` is a unit here, and not the variable"));
                let spaced = format!("{} {operator} {rest}", &unit.text[..at]);
                self.report(warning.label(format!("to use the variable, add spaces: `{spaced}`")));
            }
        }
    }

    /// Whether a local, a field or a global has this name, for the code at `span`.
    pub(super) fn is_variable(&self, name: &str, span: Span) -> bool {
        self.scope.find(name).is_some()
            || self.scope.this_type().is_some_and(|ty| self.registry.schema(ty).visible.contains_key(name))
            || self.symbols.names_in(span.file).globals.contains_key(name)
    }
}

/// Whether a function may be offered for a name that is spelt nearly like it.
///
/// The short names of mathematics lie so close together that a near one, such as `sinh` for `sin`, is more likely a
/// function that we lack than a slip.
pub fn is_fair_offer(wrong: &str, known: &str) -> bool {
    let is_short_builtin = known.len() <= 3 && builtins::function(known, 0).is_some();
    !is_short_builtin || known.eq_ignore_ascii_case(wrong)
}

/// What to write in place of a function of another language.
pub fn foreign_function(name: &str) -> Option<&'static str> {
    Some(match name {
        "range" => "a range is written `0..10`",
        "sleep" | "delay" | "elapsed" => "time passes with `wait 2 s;`",
        "assert" => "write `expect condition;`",
        "exit" | "quit" => "`stop;` ends the run",
        "pow" => "a power is written `x^2`",
        "mod" | "fmod" => "a remainder is written `a % b`",
        "int" | "trunc" => "`round`, `floor` and `ceil` give an `Int`",
        "float" => "an `Int` becomes a `Float` wherever one is needed",
        "log2" => "write `ln(x) / ln(2)`",
        "sinh" | "cosh" | "asinh" | "acosh" | "atanh" => {
            "of the hyperbolic functions there is only `tanh`; build this from `exp` or `ln`"
        }
        "length" | "size" => "write `len(xs)`",
        "sort" => "`sorted(xs)` gives a sorted copy",
        "std" | "stddev" => "write `stdev(xs)`",
        "variance" => "write `stdev(xs)^2`",
        "percentile" => "write `quantile(xs, q)`, with `q` from 0 to 1",
        "map" | "filter" => "write `[x * 2 for x in xs if x > 0]`",
        "ends_with" => "there are only `starts_with(text, part)` and `part in text`",
        "random" | "rand" => "write `uniform(0.0, 1.0)`",
        "randint" | "randrange" => "write `random_int(low, high)`, which includes both ends",
        "choice" | "choices" => "write `choose(xs)` or `choose(xs, weights = ws)`",
        "gauss" | "normalvariate" => "write `normal(mean, sd)`",
        "expovariate" => "write `exponential(mean)`, which takes the mean and not the rate",
        _ => return None,
    })
}
