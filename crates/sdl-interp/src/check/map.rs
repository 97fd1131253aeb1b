//! Maps: their types and literals, and what takes a key.

use sdl_sim::Type;
use sdl_syntax::tree::{self, Argument, Name, TypeExpr};
use sdl_syntax::{Diagnostic, Span};

use super::{Call, Checker};
use crate::builtins;
use crate::bytecode::{DataOp, MapOp};
use crate::typed::{Expr, Kind};

impl Checker<'_> {
    pub(super) fn map_type(&mut self, key: &TypeExpr, value: &TypeExpr) -> Type {
        let key_type = self.type_expr(key);
        let value_type = self.type_expr(value);
        if key_type.is_key() { Type::map_of(key_type, value_type) } else { self.fail(no_key(&key_type, key.span)).ty }
    }

    /// A literal whose type is taken from its entries.
    pub(super) fn map_literal(&mut self, written: &[(tree::Expr, tree::Expr)], span: Span) -> Expr {
        let (keys, values): (Vec<_>, Vec<_>) =
            written.iter().map(|(key, value)| (self.value(key), self.value(value))).unzip();
        if let Some(key) = keys.iter().find(|key| !key.ty.is_key()) {
            return self.fail(no_key(&key.ty, key.span));
        }
        let (keys, key_type) = self.unify(keys);
        let (values, value_type) = self.unify(values);
        let entries = keys.into_iter().zip(values).map(<[Expr; 2]>::from).collect();
        Expr::new(Kind::Map(entries), Type::map_of(key_type, value_type), span)
    }

    /// A literal whose type the context gives. Its entries need only fit that, and not each other.
    pub(super) fn map_literal_of_type(
        &mut self,
        written: &[(tree::Expr, tree::Expr)],
        key_type: &Type,
        value_type: &Type,
        span: Span,
    ) -> Expr {
        let mut entries = Vec::new();
        for (key, value) in written {
            entries.push(crate::with_stack_room(|| {
                [self.value_of_type(key, key_type), self.value_of_type(value, value_type)]
            }));
        }
        if entries.as_flattened().iter().any(Expr::is_broken) {
            return Expr::broken(span);
        }
        Expr::new(Kind::Map(entries), Type::map_of(key_type.clone(), value_type.clone()), span)
    }

    /// `map[key]`
    pub(super) fn map_entry(&mut self, map: Expr, key: &tree::Expr, span: Span) -> Expr {
        let (key_type, value_type) = self.key_and_value(&map);
        let key = self.value_of_type(key, &key_type);
        if key.is_broken() {
            return Expr::broken(span);
        }
        Expr::new(Kind::Entry(Box::new([map, key])), value_type, span)
    }

    /// `key in map`
    pub(super) fn map_membership(&mut self, key: Expr, map: Expr, span: Span) -> Expr {
        let (key_type, _) = self.key_and_value(&map);
        // A handle of a base type may well refer to one of the keys.
        let key = if self.is_subtype(&key_type, &key.ty) { key } else { self.coerce(key, &key_type) };
        if key.is_broken() {
            return Expr::broken(span);
        }
        Expr::data(DataOp::Map(MapOp::Contains), vec![key, map], Type::Bool, span)
    }

    /// What a loop goes through: the keys of a map, and anything else as it is.
    pub(super) fn keys_if_map(&mut self, source: Expr) -> Expr {
        let Type::Map(..) = source.ty else { return source };
        let (key_type, _) = self.key_and_value(&source);
        let span = source.span;
        Expr::data(DataOp::Map(MapOp::Keys), vec![source], Type::list(key_type), span)
    }

    pub(super) fn map_method(&mut self, map: Expr, name: &Name, arguments: &[Argument], span: Span) -> Expr {
        if let Some(method) = builtins::methods_of(&map.ty).find(|method| method.name == name.text) {
            return self.builtin(method, Some(map), name, arguments, span).unwrap_or_else(|| Expr::broken(span));
        }
        let text = self.quote(map.span);
        let advice = match name.text.as_str() {
            "keys" | "values" => format!("write `{}({text})`", name.text),
            "len" | "length" | "size" => format!("write `len({text})`"),
            "get" => format!("write `get({text}, key, default)`"),
            "contains" | "contains_key" | "has" => format!("write `key in {text}`"),
            "insert" | "put" | "set" | "push" => format!("write `{text}[key] = value`"),
            "items" | "entries" => format!("write `for key in {text}`, and read `{text}[key]`"),
            _ => "it has only `remove`".to_owned(),
        };
        self.report(Diagnostic::error(name.span, format!("a map has no method `{}`", name.text)).label(advice));
        self.check_arguments_alone(arguments);
        Expr::broken(span)
    }

    /// The types of a map's keys and values. If it has none, this reports that and gives `Unknown` for both.
    pub(super) fn key_and_value(&mut self, map: &Expr) -> (Type, Type) {
        match &map.ty {
            Type::Map(key, _) if **key == Type::Nothing => {
                self.report(Diagnostic::error(map.span, "this map is always empty, and its keys have no type"));
                (Type::Unknown, Type::Unknown)
            }
            Type::Map(key, value) if !map.is_broken() => ((**key).clone(), (**value).clone()),
            _ => (Type::Unknown, Type::Unknown),
        }
    }
}

impl Call<'_, '_> {
    /// The types of the keys and values of an argument that is a map.
    pub fn key_and_value(&self, index: usize) -> (Type, Type) {
        let Type::Map(key, value) = self.ty(index) else { unreachable!("the parameter takes only a map") };
        ((*key).clone(), (*value).clone())
    }
}

fn no_key(ty: &Type, span: Span) -> Diagnostic {
    Diagnostic::error(span, format!("`{ty}` cannot be the key of a map"))
        .hint("a key is an `Int`, a `Bool`, a `String`, a handle, or a record of those")
}
