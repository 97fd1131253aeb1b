//! What an importer has made of a file, as a script's own statements. So it is checked and run as they are.

use std::ops::Range;

use ecow::eco_format;
use sdl_sim::engine::{Deed, Map};
use sdl_sim::{Dimension, Params, Value};
use sdl_syntax::Span;
use sdl_syntax::tree::{Argument, Expr, ExprKind, Item, Name, NamedArgument, Statement, StatementKind, Unit};

pub fn statements(
    deeds: Vec<(Range<usize>, Deed)>,
    place: &impl Fn(Range<usize>) -> Span,
) -> impl Iterator<Item = Item> {
    let mut types = Map::default();
    deeds.into_iter().map(move |(bytes, deed)| {
        let at = At(place(bytes));
        let field = |[object, field]: [String; 2]| {
            let ty = at.expr(ExprKind::Name(types.get(&object).map_or("Object", String::as_str).into()));
            at.expr(ExprKind::Field {
                object: Box::new(at.call("find", [ty, at.value(&object.into())])),
                field: at.name(&field),
            })
        };
        let kind = match deed {
            Deed::Assign(target, value) => {
                StatementKind::Assign { target: field(target), operator: None, value: at.value(&value) }
            }
            Deed::Connect(output, input) => StatementKind::Expr(at.call("connect", [output, input].map(field))),
            Deed::Create(ty, params) => {
                let create = ExprKind::Create { type_name: at.name(&ty), arguments: at.arguments(&params) };
                types.extend(
                    params.get("name").and_then(|name| Some((name.clone().into_data::<String>("name").ok()?, ty))),
                );
                StatementKind::Expr(at.expr(create))
            }
        };
        Item::Statement(Statement { kind, span: at.0 })
    })
}

pub fn setting(name: &str, value: &Value, span: Span) -> NamedArgument {
    NamedArgument { name: At(span).name(name), value: At(span).value(value) }
}

/// Makes nodes that all stand at one place.
#[derive(Clone, Copy)]
struct At(Span);

impl At {
    fn name(self, text: &str) -> Name {
        Name { text: text.into(), span: self.0 }
    }

    fn expr(self, kind: ExprKind) -> Expr {
        Expr { kind, span: self.0 }
    }

    fn call(self, function: &str, arguments: [Expr; 2]) -> Expr {
        self.expr(ExprKind::Call {
            function: self.name(function),
            arguments: arguments.map(|value| Argument { name: None, value }).into(),
        })
    }

    fn arguments(self, params: &Params) -> Vec<NamedArgument> {
        params.iter().map(|(name, value)| setting(name, value, self.0)).collect()
    }

    fn value(self, value: &Value) -> Expr {
        self.expr(match *value {
            Value::Int(number) => ExprKind::Int(number),
            Value::Float(number) | Value::Quantity(number, Dimension::NONE) => ExprKind::Float(number),
            Value::Quantity(number, unit) => ExprKind::Quantity {
                digits: eco_format!("{number:e}"),
                unit: Unit { text: eco_format!("{unit}"), span: self.0 },
            },
            Value::Bool(flag) => ExprKind::Bool(flag),
            Value::String(ref text) => ExprKind::String(text.clone()),
            Value::Vector(vector, unit) => {
                ExprKind::Vector(<[f64; 3]>::from(vector).map(|part| self.value(&Value::Quantity(part, unit))).into())
            }
            Value::List(ref items) => ExprKind::List(items.iter().map(|item| self.value(item)).collect()),
            Value::Record(ref fields) => ExprKind::Record(self.arguments(fields)),
            _ => ExprKind::None,
        })
    }
}
