//! Types and units as they are written.

use sdl_sim::engine::{Map, TypeId, Unit, UnitError, nearest};
use sdl_sim::{Dimension, Field, Type};
use sdl_syntax::tree::{Name, TypeExpr, TypeExprKind};
use sdl_syntax::{Diagnostic, Span};

use super::Checker;
use crate::typed::Expr;

pub const BUILT_IN_TYPES: [&str; 6] = ["Int", "Float", "Bool", "String", "Vec", "Task"];

/// How people write units elsewhere.
const UNIT_SPELLINGS: [(&[&str], &str); 14] = [
    (&["kph", "kmh", "kmph"], "km/h"),
    (&["mps"], "m/s"),
    (&["sec", "secs", "second", "seconds"], "s"),
    (&["mins", "minute", "minutes"], "min"),
    (&["hr", "hour", "hours"], "h"),
    (&["day", "days"], "d"),
    (&["µs", "μs", "usec"], "us"),
    (&["gram", "grams"], "g"),
    (&["tonne", "tonnes"], "t"),
    (&["l", "liter", "liters", "litre", "litres"], "L"),
    (&["meter", "meters", "metre", "metres"], "m"),
    (&["degree", "degrees"], "deg"),
    (&["kt", "kts", "knots"], "kn"),
    (&["mpss", "mps2"], "m/s^2"),
];

/// A variable's type may have this many parts. Each `let b = {x = a, y = a}` doubles them.
const LARGEST_TYPE: usize = 10_000;

impl Checker<'_> {
    pub(super) fn type_expr(&mut self, written: &TypeExpr) -> Type {
        match &written.kind {
            TypeExprKind::Named(text) => self.named_type(&Name { text: text.clone(), span: written.span }),
            TypeExprKind::Unit(text) => self.dimension(text, written.span).map_or(Type::Unknown, Type::Number),
            TypeExprKind::Vector(unit) => self.dimension(&unit.text, unit.span).map_or(Type::Unknown, Type::Vector),
            TypeExprKind::List(element) => Type::list(self.type_expr(element)),
            TypeExprKind::Map(key, value) => self.map_type(key, value),
            TypeExprKind::Record(fields) => {
                let mut seen = Map::default();
                let mut unique = Vec::new();
                for (name, ty) in fields {
                    if self.declare_once(name, &mut seen) {
                        unique.push(Field::param(&name.text, self.type_expr(ty)));
                    }
                }
                Type::record(unique)
            }
        }
    }

    fn named_type(&mut self, name: &Name) -> Type {
        self.probe_candidates(name.span, |checker| [checker.named_type_meanings(), checker.object_types()].concat());
        match name.text.as_str() {
            "Int" => return Type::Int,
            "Float" => return Type::FLOAT,
            "Bool" => return Type::Bool,
            "String" => return Type::String,
            "Vec" => return Type::Vector(Dimension::NONE),
            "Task" => return Type::Task,
            _ => {}
        }
        if let Some(ty) = self.find_named_type(name) {
            return ty;
        }
        if let Some(id) = self.find_type(name) {
            self.probe_meaning(name.span, |checker| checker.type_meaning(id));
            return self.registry.type_of(id);
        }
        if let Some(record) = self.registry.records.get(&name.text) {
            return record.clone();
        }
        if let Ok(unit) = Unit::parse(&name.text) {
            return Type::Number(unit.dimension);
        }
        let records = self
            .registry
            .records
            .keys()
            .chain(self.symbols.names_in(name.span.file).types.keys())
            .map(|name| name.as_str());
        let known = BUILT_IN_TYPES.into_iter().chain(self.registry.type_names()).chain(records);
        let error = self.unknown(name, format!("there is no type `{}`", name.text), known);
        let hint =
            "the types are `Int`, `Float`, `Bool`, `String`, `Vec`, `Task`, object types, and units such as `m/s`";
        self.fail_unknown(error.map(|error| error.hint(hint)), name.span).ty
    }

    /// In an imported file, a name means the registered type, even if a script has declared one with that name,
    /// unless the importer has asked for the script's.
    pub(super) fn find_type(&self, name: &Name) -> Option<TypeId> {
        let asked_for = self.symbols.script_types_in_imports.get(&name.span.file);
        let means_a_scripts = asked_for.is_some_and(|names| names.contains(name.text.as_str()));
        if self.symbols.imported_names.contains_key(&name.span.file) && !means_a_scripts {
            self.registry.registered(&name.text).ok()
        } else {
            self.registry.find(&name.text)
        }
    }

    pub(super) fn object_type(&mut self, name: &Name) -> Option<TypeId> {
        self.probe_candidates(name.span, Self::object_types);
        if self.symbols.names_in(name.span.file).types.contains_key(&name.text) {
            let error = Diagnostic::error(name.span, format!("`{}` is only a name for another type", name.text));
            self.report(error.hint("an object type is declared with no `=`, as in `type Cart : SimpleEntity { … }`"));
            return None;
        }
        let Some(ty) = self.find_type(name) else {
            let error =
                self.unknown(name, format!("there is no object type `{}`", name.text), self.registry.type_names());
            self.fail_unknown(error.map(|error| error.hint("`sdl types` lists the types")), name.span);
            return None;
        };
        self.probe_meaning(name.span, |checker| checker.type_meaning(ty));
        Some(ty)
    }

    fn dimension(&mut self, text: &str, span: Span) -> Option<Dimension> {
        self.unit(text, span).map(|unit| unit.dimension)
    }

    pub(super) fn unit(&mut self, text: &str, span: Span) -> Option<Unit> {
        Unit::parse(text).map_err(|error| self.report(unit_error(text, span, &error))).ok()
    }

    /// The type that a variable takes from its first value.
    pub(super) fn inferred_type(&mut self, name: &Name, value: &Expr) -> Type {
        let error = if let Some(error) = self.too_large(name, &value.ty, value.span) {
            error
        } else if value.ty.holds(&|ty| matches!(ty, Type::None | Type::Nothing)) && !value.is_broken() {
            let example = value.ty.map(&|ty| match ty {
                Type::None => Type::object("Object"),
                Type::Nothing => Type::Int,
                _ => ty.clone(),
            });
            Diagnostic::error(value.span, format!("this does not tell the type of `{}`", name.text)).hint(format!(
                "write the type, as in `{}: {example} = {}`",
                name.text,
                self.quote(value.span)
            ))
        } else {
            return value.ty.clone();
        };
        self.fail(error).ty
    }

    /// The error for the type of `name`, if that is too deep or has too many parts.
    pub(super) fn too_large(&self, name: &Name, ty: &Type, span: Span) -> Option<Diagnostic> {
        let depth = self.limits.nesting;
        let mut parts = LARGEST_TYPE;
        if is_within(ty, depth, &mut parts) {
            return None;
        }
        let name = &name.text;
        let message = format!("the type of `{name}` nests more than {depth} deep, or has over {LARGEST_TYPE} parts");
        Some(Diagnostic::error(span, message))
    }
}

/// Whether a type nests at most `depth` deep, and has fewer parts than are left. It stops early, so it is fast for any
/// type.
fn is_within(ty: &Type, depth: usize, parts_left: &mut usize) -> bool {
    *parts_left = parts_left.saturating_sub(1);
    *parts_left > 0 && ty.parts().all(|part| depth > 0 && is_within(part, depth - 1, parts_left))
}

fn unit_error(text: &str, span: Span, error: &UnitError) -> Diagnostic {
    let UnitError::UnknownName(name, offset) = error else { return Diagnostic::error(span, error.to_string()) };
    let start = span.start + *offset as u32;
    let mut diagnostic = Diagnostic::error(Span { start, end: start + name.len() as u32, ..span }, error.to_string());
    let spelling = UNIT_SPELLINGS.iter().find(|(spellings, _)| spellings.contains(&name.to_lowercase().as_str()));
    let (stem, exponent) = name.split_at(name.trim_end_matches(|last: char| last.is_ascii_digit()).len());
    if Unit::names().any(|unit| unit == stem) {
        // This is an exponent without its `^`, as in `m2`.
        diagnostic = diagnostic.meant(&format!("{stem}^{exponent}"));
    } else if let Some(meant) = spelling.map(|(_, unit)| *unit).or_else(|| near_unit(name).filter(|_| *offset == 0)) {
        diagnostic = diagnostic.meant(meant);
    } else if *offset > 0 {
        // In `2 m/dt`, the name after the operator is probably a variable.
        let (before, rest) = text.split_at(*offset);
        let (unit, operator) = before.split_at(offset - 1);
        diagnostic = diagnostic.label(format!("to use the variable, add spaces: `{unit} {operator} {rest}`"));
    }
    diagnostic.hint(format!("the units are {}", Unit::names().collect::<Vec<_>>().join(" ")))
}

/// One letter more or another letter makes a different unit of a short name, as in `ns` or `mg`, so those get no offer.
fn near_unit(name: &str) -> Option<&'static str> {
    nearest(name, Unit::names()).filter(|unit| name.len() > 2 || unit.eq_ignore_ascii_case(name))
}
