//! The built-in functions. Most take several types, so each has a rule here in place of a signature.

use ecow::EcoString;
use sdl_sim::engine::{FieldId, TypeId};
use sdl_sim::{Dimension, Type};
use sdl_syntax::tree::{self, Argument, BinaryOperator, ExprKind, Name};
use sdl_syntax::{Diagnostic, Span};

use super::Checker;
use super::effects::Effect;
use super::text::formatted;
use crate::arithmetic::{Binary, Draw, Unary};
use crate::bytecode::{Builtin, DriverCall, Piece};
use crate::typed::{Expr, Kind};

pub const BUILT_IN_FUNCTIONS: [&str; 42] = [
    "abs",
    "min",
    "max",
    "clamp",
    "floor",
    "ceil",
    "round",
    "sqrt",
    "exp",
    "ln",
    "sin",
    "cos",
    "tan",
    "asin",
    "acos",
    "atan",
    "atan2",
    "norm",
    "dot",
    "len",
    "sum",
    "mean",
    "any",
    "str",
    "sorted",
    "uniform",
    "normal",
    "exponential",
    "chance",
    "choose",
    "shuffled",
    "all",
    "nearby",
    "count",
    "find",
    "cast",
    "exists",
    "distance",
    "print",
    "log",
    "begin_restoring",
    "end_restoring",
];

const LENGTH: Type = Type::Number(Dimension::LENGTH);
const ANGLE: Type = Type::Number(Dimension::ANGLE);

/// One call of a built-in. Each rule gives `None` once it has reported an error.
#[derive(Clone, Copy)]
struct Call<'t> {
    name: &'t Name,
    arguments: &'t [Argument],
    span: Span,
}

impl Call<'_> {
    fn gives(self, kind: Kind, ty: Type) -> Option<Expr> {
        Some(Expr::new(kind, ty, self.span))
    }

    fn runs(self, builtin: Builtin, operands: impl Into<Vec<Expr>>, ty: Type) -> Option<Expr> {
        self.gives(Kind::Builtin(builtin, operands.into()), ty)
    }
}

impl Checker<'_> {
    pub(super) fn builtin(&mut self, name: &Name, arguments: &[Argument], span: Span) -> Option<Expr> {
        let call = Call { name, arguments, span };
        match name.text.as_str() {
            "floor" => self.of_plain_number(call, Unary::Floor, Type::Int),
            "ceil" => self.of_plain_number(call, Unary::Ceil, Type::Int),
            "round" => self.of_plain_number(call, Unary::Round, Type::Int),
            "exp" => self.of_plain_number(call, Unary::Exp, Type::FLOAT),
            "ln" => self.of_plain_number(call, Unary::Ln, Type::FLOAT),
            "sin" => self.of_plain_number(call, Unary::Sin, Type::FLOAT),
            "cos" => self.of_plain_number(call, Unary::Cos, Type::FLOAT),
            "tan" => self.of_plain_number(call, Unary::Tan, Type::FLOAT),
            "asin" => self.of_plain_number(call, Unary::Asin, ANGLE),
            "acos" => self.of_plain_number(call, Unary::Acos, ANGLE),
            "atan" => self.of_plain_number(call, Unary::Atan, ANGLE),
            "min" | "max" if arguments.len() == 1 => self.of_list(call),
            "abs" | "min" | "max" | "clamp" | "sqrt" | "atan2" => self.of_numbers(call),
            "norm" | "dot" | "distance" => self.of_vectors(call),
            "len" | "sum" | "mean" | "any" | "choose" | "shuffled" => self.of_list(call),
            "sorted" => self.sorted(call),
            "uniform" | "normal" | "exponential" | "chance" => self.draw(call),
            "all" | "count" | "nearby" | "find" | "cast" => self.query(call),
            "exists" => match self.operands(call)? {
                [handle @ Expr { ty: Type::Object(_) | Type::Task | Type::None, .. }] => {
                    call.gives(Kind::Exists(Box::new(handle)), Type::Bool)
                }
                [other] => self.refuse(call, &other, "an object or a task"),
            },
            "str" => {
                self.operands(call).map(|[value]| formatted(vec![Piece::Plain(value.ty.clone())], vec![value], span))
            }
            "print" => self.print(call),
            "begin_restoring" => {
                self.note(Effect::Directs, span, "restore objects");
                let [] = self.operands(call)?;
                call.gives(Kind::CallDriver(DriverCall::BeginRestoring, Vec::new()), Type::Nothing)
            }
            "end_restoring" => {
                self.note(Effect::Directs, span, "restore objects");
                let written = self.positional(name, arguments, 1)?;
                let parts = self.value_of_type(written[0], &Type::list(Type::list(Type::object("Object"))));
                call.gives(Kind::CallDriver(DriverCall::EndRestoring, vec![parts]), Type::Nothing)
            }
            _ => self.log(call),
        }
    }

    fn operands<const N: usize>(&mut self, call: Call) -> Option<[Expr; N]> {
        let written = self.positional(call.name, call.arguments, N)?;
        let values: Vec<_> = written.into_iter().map(|value| self.value(value)).collect();
        Some(values).filter(|values| !values.iter().any(Expr::is_broken))?.try_into().ok()
    }

    fn refuse<T>(&mut self, call: Call, value: &Expr, wanted: &str) -> Option<T> {
        self.report(Diagnostic::error(
            value.span,
            format!("`{}` takes {wanted}, but this is `{}`", call.name.text, value.ty),
        ));
        None
    }

    fn of_plain_number(&mut self, call: Call, operation: Unary, result: Type) -> Option<Expr> {
        let [value] = self.operands(call)?;
        let value = match (operation, &value.ty) {
            // Going through a float would lose the digits of a large integer.
            (Unary::Floor | Unary::Ceil | Unary::Round, Type::Int) => return Some(value.opaque()),
            (Unary::Sin | Unary::Cos | Unary::Tan, &ANGLE) => value,
            _ => self.coerce(value, &Type::FLOAT),
        };
        Some(Expr::unary(operation, value, result, call.span))
    }

    /// Numbers of one type: all integers, or else floats of one dimension.
    fn numbers<const N: usize>(&mut self, call: Call) -> Option<([Expr; N], Type)> {
        let values: [Expr; N] = self.operands(call)?;
        if values.iter().all(|value| value.ty == Type::Int) {
            return Some((values, Type::Int));
        }
        let (values, dimension) = self.quantities(values.into())?;
        Some((values.try_into().ok()?, Type::Number(dimension)))
    }

    fn floats<const N: usize>(&mut self, call: Call) -> Option<([Expr; N], Dimension)> {
        let values: [Expr; N] = self.operands(call)?;
        let (values, dimension) = self.quantities(values.into())?;
        Some((values.try_into().ok()?, dimension))
    }

    fn of_numbers(&mut self, call: Call) -> Option<Expr> {
        let span = call.span;
        Some(match call.name.text.as_str() {
            "abs" => {
                let ([value], ty) = self.numbers(call)?;
                Expr::unary(if ty == Type::Int { Unary::AbsInt } else { Unary::Abs }, value, ty, span)
            }
            "clamp" => {
                let ([value, low, high], ty) = self.numbers(call)?;
                let raised = Expr::binary(extreme("max", &ty), [value, low], ty.clone(), span);
                Expr::binary(extreme("min", &ty), [raised, high], ty, span)
            }
            "sqrt" => {
                let ([value], dimension) = self.floats(call)?;
                let Some(root) = dimension.square_root() else {
                    return self.refuse(call, &value, "a dimension with even exponents");
                };
                Expr::unary(Unary::Sqrt, value, Type::Number(root), span)
            }
            "atan2" => Expr::binary(Binary::Atan2, self.floats(call)?.0, ANGLE, span),
            name => {
                let (values, ty) = self.numbers(call)?;
                Expr::binary(extreme(name, &ty), values, ty, span)
            }
        })
    }

    fn of_vectors(&mut self, call: Call) -> Option<Expr> {
        let dimension_of = |checker: &mut Self, value: &Expr| match value.ty {
            Type::Vector(dimension) => Some(dimension),
            _ => checker.refuse(call, value, "a vector"),
        };
        let vector = match call.name.text.as_str() {
            "dot" => {
                let [a, b] = self.operands(call)?;
                let (first, second) = (dimension_of(self, &a)?, dimension_of(self, &b)?);
                let dimension = self.dimension_of_product(first, second, 1, call.span)?;
                return call.gives(Kind::Dot(Box::new([a, b])), Type::Number(dimension));
            }
            "distance" => {
                let [a, b] = self.operands(call)?;
                let ends = [self.position_of(call, a)?, self.position_of(call, b)?];
                self.operate(BinaryOperator::Subtract, ends, call.span)
            }
            _ => self.operands(call).map(|[vector]| vector)?,
        };
        let dimension = dimension_of(self, &vector)?;
        call.gives(Kind::Norm(Box::new(vector)), Type::Number(dimension))
    }

    fn position_of(&mut self, call: Call, object: Expr) -> Option<Expr> {
        if let Type::Vector(_) = object.ty {
            let error = Diagnostic::error(
                object.span,
                format!("`{}` takes two objects, but this is `{}`", call.name.text, object.ty),
            );
            self.report(error.hint("the distance between two points is `norm(a - b)`"));
            return None;
        }
        let object = Some(self.coerce(object, &Type::object("Perceivable"))).filter(|object| !object.is_broken())?;
        let span = object.span;
        Some(self.read_field(object, FieldId::POSITION, span))
    }

    fn of_list(&mut self, call: Call) -> Option<Expr> {
        let ([list], name) = (self.operands(call)?, call.name.text.as_str());
        let element = match (&list.ty, name) {
            (Type::String | Type::List(_), "len") => return call.gives(Kind::Length(Box::new(list)), Type::Int),
            (Type::List(element), "any") if **element == Type::Nothing => Type::Bool,
            (Type::List(element), _) if **element == Type::Nothing => Type::Int,
            (Type::List(element), _) => (**element).clone(),
            (_, "min" | "max") => return self.refuse(call, &list, "a list, or two numbers"),
            _ => return self.refuse(call, &list, "a list"),
        };
        let add = if element == Type::Int { Binary::AddInt } else { Binary::Add };
        match (name, &element) {
            ("choose" | "shuffled", _) => {
                self.note_draw(call);
                let (builtin, ty) =
                    if name == "choose" { (Builtin::Choose, element) } else { (Builtin::Shuffled, list.ty.clone()) };
                call.runs(builtin, [list], ty)
            }
            ("any", Type::Bool) => call.runs(Builtin::Reduce(Binary::MaxInt, None), [list], Type::Bool),
            ("any", _) => self.refuse(call, &list, "a list of `Bool`"),
            ("sum", Type::Int | Type::Number(_)) => call.runs(Builtin::Reduce(add, None), [list], element),
            ("sum", Type::Vector(_)) => call.runs(Builtin::SumOfVectors, [list], element),
            ("mean", Type::Int) => call.runs(Builtin::Mean(element), [list], Type::FLOAT),
            ("mean", Type::Number(_) | Type::Vector(_)) => call.runs(Builtin::Mean(element.clone()), [list], element),
            ("min", Type::Int | Type::Number(_)) => {
                call.runs(Builtin::Reduce(extreme(name, &element), Some("min")), [list], element)
            }
            ("max", Type::Int | Type::Number(_)) => {
                call.runs(Builtin::Reduce(extreme(name, &element), Some("max")), [list], element)
            }
            _ => self.refuse(call, &list, "a list of numbers"),
        }
    }

    fn sorted(&mut self, call: Call) -> Option<Expr> {
        let lists = match call.arguments {
            [Argument { name: None, value: list }, Argument { name, value: keys }]
                if name.as_ref().is_none_or(|name| name.text == "by") =>
            {
                vec![self.value(list), self.value(keys)]
            }
            _ => Vec::from(self.operands::<1>(call)?),
        };
        if let Some(other) = lists.iter().find(|list| list.is_broken() || !matches!(list.ty, Type::List(_))) {
            return if other.is_broken() { None } else { self.refuse(call, other, "lists") };
        }
        let (ty, keys) = (lists[0].ty.clone(), lists.last()?);
        match &keys.ty {
            Type::List(key)
                if matches!(**key, Type::Int | Type::Number(_) | Type::String | Type::Bool | Type::Nothing) =>
            {
                call.runs(Builtin::Sorted((**key).clone()), lists, ty)
            }
            _ => self.refuse(call, keys, "a list of numbers or strings, or one as `by = keys`"),
        }
    }

    fn draw(&mut self, call: Call) -> Option<Expr> {
        self.note_draw(call);
        let unused = Expr::word(0, Type::FLOAT, call.span);
        let (draw, operands, ty) = match call.name.text.as_str() {
            "chance" => {
                (Draw::Chance, self.operands(call).map(|[p]| [self.coerce(p, &Type::FLOAT), unused])?, Type::Bool)
            }
            "exponential" => self
                .floats(call)
                .map(|([mean], dimension)| (Draw::Exponential, [mean, unused], Type::Number(dimension)))?,
            name => {
                let (operands, dimension) = self.floats(call)?;
                (if name == "uniform" { Draw::Uniform } else { Draw::Normal }, operands, Type::Number(dimension))
            }
        };
        call.gives(Kind::Draw(draw, Box::new(operands)), ty)
    }

    fn note_draw(&mut self, call: Call) {
        self.note(Effect::Draws, call.span, format!("draw random numbers, as `{}` does", call.name.text));
    }

    /// The functions whose first argument is a type.
    fn query(&mut self, call: Call) -> Option<Expr> {
        let name = call.name.text.as_str();
        let rest = match name {
            "nearby" => vec![Type::Vector(Dimension::LENGTH), LENGTH],
            "find" => vec![Type::String],
            "cast" => vec![Type::object("Object")],
            _ => Vec::new(),
        };
        let written = self.positional(call.name, call.arguments, 1 + rest.len())?;
        let operands: Vec<_> =
            written[1..].iter().zip(&rest).map(|(value, ty)| self.value_of_type(value, ty)).collect();
        let Some(text) = type_path(written[0]) else {
            let error = Diagnostic::error(written[0].span, format!("`{name}` takes the name of an object type first"));
            self.report(if name == "count" { error.hint("`len(xs)` counts the elements of a list") } else { error });
            return None;
        };
        let id = self.object_type(&Name { text, span: written[0].span })?;
        let ty = self.registry.type_of(id);
        match name {
            "all" => call.runs(Builtin::All(id), operands, Type::list(ty)),
            "count" => call.runs(Builtin::Count(id), operands, Type::Int),
            "find" => call.runs(Builtin::Find(id), operands, ty),
            "cast" => call.runs(Builtin::Cast(id), operands, ty),
            _ if self.registry.derives(id, TypeId::PERCEIVABLE) || self.broken_types.contains(&id) => {
                self.scope.frame().summary.read(FieldId::POSITION, false, call.span);
                call.runs(Builtin::Nearby(id), operands, Type::list(ty))
            }
            _ => {
                let error =
                    Diagnostic::error(written[0].span, format!("`{ty}` has no position, so `nearby` cannot find it"));
                Some(self.fail(error.hint("only `Perceivable`, and the types that derive from it, have one")))
            }
        }
    }

    fn print(&mut self, call: Call) -> Option<Expr> {
        self.note(Effect::Prints, call.span, "`print`");
        let written = self.positional(call.name, call.arguments, call.arguments.len())?;
        let mut values: Vec<_> = written.into_iter().map(|value| self.value(value)).collect();
        let line = match &values[..] {
            [Expr { ty: Type::String, .. }] => values.remove(0),
            _ => {
                let pieces = values.iter().flat_map(|value| [Piece::Text(" ".into()), Piece::Plain(value.ty.clone())]);
                formatted(pieces.skip(1).collect(), values, call.span)
            }
        };
        call.gives(Kind::CallDriver(DriverCall::Print, vec![line]), Type::Nothing)
    }

    fn log(&mut self, call: Call) -> Option<Expr> {
        if let [Argument { value, .. }] = call.arguments {
            let error = Diagnostic::error(call.span, "`log` takes the name of a table and a record");
            return Some(self.fail(
                error.hint(format!(
                    "for the logarithm write `ln({})`, and for text use `print`",
                    self.quote(value.span)
                )),
            ));
        }
        self.note(Effect::Prints, call.span, "`log`");
        let [table, row] = self.operands(call)?;
        if !matches!(row.ty, Type::Record(_)) {
            return self.refuse(call, &row, "a record as its row, such as `{gap = g}`");
        }
        let effect = DriverCall::Log(row.ty.clone());
        call.gives(Kind::CallDriver(effect, vec![self.coerce(table, &Type::String), row]), Type::Nothing)
    }
}

fn extreme(name: &str, ty: &Type) -> Binary {
    match (name, ty) {
        ("min", Type::Int) => Binary::MinInt,
        ("min", _) => Binary::Min,
        (_, Type::Int) => Binary::MaxInt,
        _ => Binary::Max,
    }
}

/// `Body.Mass` parses as a field of a variable.
fn type_path(written: &tree::Expr) -> Option<EcoString> {
    match &written.kind {
        ExprKind::Name(name) => Some(name.clone()),
        ExprKind::Field { object, field } => Some(type_path(object)? + "." + field.text.as_str()),
        _ => None,
    }
}
