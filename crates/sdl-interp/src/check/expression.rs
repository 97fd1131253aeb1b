//! Literals, names and the other expressions that need no file of their own.

use sdl_sim::engine::{Map, Unit};
use sdl_sim::{Field, Type};
use sdl_syntax::tree::{self, ExprKind, LoopSource, Name, NamedArgument};
use sdl_syntax::{Diagnostic, Span};

use super::Checker;
use super::effects::Effect;
use super::global::Pending;
use super::habit::LIKELY_VARIABLES;
use super::scope::This;
use crate::builtins::{self, VALUES};
use crate::bytecode::{Change, DataOp, DriverCall};
use crate::typed::{Expr, Kind, Statement};

impl Checker<'_> {
    /// Checks an expression whose value is used, so that one which gives nothing is an error.
    pub(super) fn value(&mut self, written: &tree::Expr) -> Expr {
        let value = self.expr(written);
        match (&written.kind, &value.ty) {
            (ExprKind::Create { .. }, _) => self.note(Effect::UsesCreated, value.span, "use the value of a `create`"),
            (ExprKind::Call { .. }, _) if matches!(value.kind, Kind::CallDriver(DriverCall::CreateByName(..), _)) => {
                self.note(Effect::UsesCreated, value.span, "use the value of `create_by_name`");
            }
            (_, Type::Nothing) => {
                let error = Diagnostic::error(value.span, "this gives no value");
                return self.fail(error.hint("a function declares its result as in `fn gap() -> m`"));
            }
            _ => {}
        }
        value
    }

    pub(super) fn expr(&mut self, written: &tree::Expr) -> Expr {
        let span = written.span;
        crate::with_stack_room(|| match &written.kind {
            ExprKind::Int(0) => Expr::new(Kind::Zero, Type::Int, span),
            ExprKind::Int(number) => Expr::word(*number as u64, Type::Int, span),
            ExprKind::Float(number) => Expr::float(*number, span),
            ExprKind::Quantity { digits, unit } => self.quantity(digits, unit, span),
            ExprKind::Bool(flag) => Expr::word(u64::from(*flag), Type::Bool, span),
            ExprKind::String(text) => Expr::text(text, span),
            ExprKind::Interpolation(parts) => self.interpolation(parts, span),
            ExprKind::None => Expr::word(0, Type::None, span),
            ExprKind::SelfObject => self.self_object(span),
            ExprKind::Name(text) => self.name(&Name { text: text.clone(), span }),
            ExprKind::Vector(components) => self.vector(components, span),
            ExprKind::List(items) => {
                let items = items.iter().map(|item| self.value(item)).collect();
                let (items, element) = self.unify(items);
                Expr::new(Kind::List(items), Type::list(element), span)
            }
            ExprKind::Comprehension { element, variable, source, filter } => {
                self.comprehension(element, None, variable, source, filter.as_deref(), span)
            }
            ExprKind::Map(entries) => self.map_literal(entries, span),
            ExprKind::Record(fields) => self.record(fields, span),
            ExprKind::Negate(operand) => self.negate(operand, span),
            ExprKind::Not(operand) => Expr { span, ..self.condition(operand).not() },
            ExprKind::Binary { operator, left, right } => self.binary(*operator, left, right, span),
            ExprKind::If { arms, otherwise } => self.choice(arms, otherwise, span),
            ExprKind::Call { function, arguments } => self.call(function, arguments, span),
            ExprKind::MethodCall { receiver, method, arguments } => self.method_call(receiver, method, arguments, span),
            ExprKind::Field { object, field } => {
                let object = self.value(object);
                self.member(object, field, span)
            }
            ExprKind::Index { list, index } => self.index(list, index, span),
            ExprKind::Slice { list, start, end, inclusive } => self.slice(list, [start, end], *inclusive, span),
            ExprKind::Create { type_name, arguments } => self.create(type_name, arguments, span),
            ExprKind::Start(start) => self.start(start, None, span),
            ExprKind::Broken => Expr::broken(span),
        })
    }

    fn quantity(&mut self, digits: &str, written: &tree::Unit, span: Span) -> Expr {
        let Some(unit) = self.unit(&written.text, written.span) else { return Expr::broken(span) };
        self.warn_of_variable_in_unit(written);
        match unit.to_si(digits) {
            Some(number) => Expr::word(number.to_bits(), Type::Number(unit.dimension), span),
            None => self.fail(Diagnostic::error(span, "this number is too large for a `Float`")),
        }
    }

    pub(super) fn self_object(&mut self, span: Span) -> Expr {
        match self.scope.this {
            Some(this) => self.read_local(this.local, span),
            None => self.fail(Diagnostic::error(span, "`self` stands only in the members of a type")),
        }
    }

    /// Looks for a local variable, a field of `self`, a global, and then a built-in value.
    fn name(&mut self, name: &Name) -> Expr {
        let text = name.text.as_str();
        let span = name.span;
        self.probe_candidates(span, Self::visible);
        if let Some(local) = self.scope.find(text) {
            self.probe_meaning(span, |checker| checker.local_meaning(text, local));
            self.note_read_of_copy(local, span);
            return self.read_local(local, span);
        }
        if let Some(This { ty, local: this }) = self.scope.this
            && let Some(&field) = self.registry.schema(ty).visible.get(text)
        {
            let this = self.read_local(this, span);
            let value = self.read_field(this, field, span);
            self.probe_meaning(span, |checker| checker.field_meaning(ty, field));
            return value;
        }
        if let Some(&global) = self.symbols.names_in(span.file).globals.get(text) {
            let value = self.read_global(global, span);
            self.probe_meaning(span, |checker| checker.global_meaning(global));
            return value;
        }
        match VALUES.iter().find(|value| value.name == text) {
            Some(value) => Expr::new((value.kind)(), value.ty.clone(), span),
            None => self.fail_unknown(self.unknown_name(name), span),
        }
    }

    fn unknown_name(&self, name: &Name) -> Option<Diagnostic> {
        let this = self.scope.this_type();
        if this.is_some_and(|ty| self.broken_types.contains(&ty)) {
            return None;
        }
        let fields = this.into_iter().flat_map(|ty| self.registry.schema(ty).visible.keys());
        // A global is not offered within its own first value.
        let is_usable = |id| !matches!(self.pending_globals.get(id), Some(Pending::Inferring));
        let globals = self.symbols.names.globals.iter().filter(|(_, id)| is_usable(*id)).map(|(name, _)| name);
        let declared = fields.chain(globals).map(|name| name.as_str());
        let built_in = VALUES.iter().map(|value| value.name).chain(["true", "false", "none", "self"]);
        let known = self.scope.visible_names().chain(declared).chain(built_in.map(|name| -> &str { name }));
        let text = name.text.as_str();
        let error = self.unknown(name, format!("there is no variable `{text}`"), known)?;
        Some(match text {
            _ if self.registry.find(text).is_some() => {
                error.label(format!("this is a type: `create {text}()` makes an object"))
            }
            _ if self.function_names().any(|known| known == text) => {
                error.label(format!("this is a function: call it, as in `{text}(…)`"))
            }
            "null" | "nil" | "NULL" | "nullptr" => Diagnostic { fixes: Vec::new(), ..error }.meant("none"),
            "super" => Diagnostic { fixes: Vec::new(), ..error }
                .label("in a type, `super.method()` calls the base's method; all else goes through `self`"),
            "this" => Diagnostic { fixes: Vec::new(), ..error }.meant("self"),
            _ if Unit::parse(text).is_ok() && !LIKELY_VARIABLES.contains(&text) => {
                error.hint(format!("as a unit, `{text}` must follow a number on the same line: `1 {text}`"))
            }
            _ => error,
        })
    }

    fn vector(&mut self, components: &[tree::Expr], span: Span) -> Expr {
        let mut parts: Vec<_> = components.iter().map(|component| self.value(component)).collect();
        parts.resize(3, Expr::new(Kind::Zero, Type::FLOAT, span));
        let Some((parts, dimension)) = self.quantities(parts) else { return Expr::broken(span) };
        match parts.try_into() {
            Ok(parts) => Expr::new(Kind::Vector(parts), Type::Vector(dimension), span),
            Err(_) => Expr::broken(span),
        }
    }

    fn record(&mut self, written: &[NamedArgument], span: Span) -> Expr {
        let mut seen = Map::default();
        let mut fields = Vec::new();
        for NamedArgument { name, value } in written {
            let value = self.value(value);
            if self.declare_once(name, &mut seen) {
                fields.push((name.text.clone(), value));
            }
        }
        let ty = Type::record(fields.iter().map(|(name, value)| Field::param(name, value.ty.clone())));
        Expr::new(Kind::Record(fields), ty, span)
    }

    /// Turns a comprehension into a loop that pushes onto a new list. `ty` is the type of its elements, if the context
    /// gives one.
    pub(super) fn comprehension(
        &mut self,
        element: &tree::Expr,
        ty: Option<&Type>,
        variable: &Name,
        source: &LoopSource,
        filter: Option<&tree::Expr>,
        span: Span,
    ) -> Expr {
        let result = self.new_local(Type::Unknown);
        let each = self.for_loop(variable, source, |checker| {
            let filter = filter.map(|filter| checker.condition(filter));
            let element = match ty {
                Some(ty) => checker.value_of_type(element, ty),
                None => checker.value(element),
            };
            checker.unit.locals[result.index()].ty = Type::list(element.ty.clone());
            let push = Kind::Change(Box::new(checker.read_local(result, span)), Change::Push, Some(Box::new(element)));
            let push = Statement::Expr(Expr::new(push, Type::Nothing, span));
            match filter {
                Some(filter) => vec![Statement::when(filter, push)],
                None => vec![push],
            }
        });
        let list = self.read_local(result, span);
        let empty = Expr::new(Kind::List(Vec::new()), list.ty.clone(), span);
        list.after(vec![Statement::Let(result, empty), each])
    }

    fn choice(&mut self, arms: &[(tree::Expr, tree::Expr)], otherwise: &tree::Expr, span: Span) -> Expr {
        let mut conditions = Vec::new();
        let mut values = Vec::new();
        for (condition, value) in arms {
            conditions.push(self.condition(condition));
            values.push(self.value(value));
        }
        values.push(self.value(otherwise));
        let (mut values, ty) = self.unify(values);
        let otherwise = values.pop().unwrap_or_else(|| Expr::broken(span));
        Expr::new(Kind::If(conditions.into_iter().zip(values).collect(), Box::new(otherwise)), ty, span)
    }

    fn index(&mut self, list: &tree::Expr, index: &tree::Expr, span: Span) -> Expr {
        let list = self.value(list);
        if let Type::Map(..) = list.ty {
            return self.map_entry(list, index, span);
        }
        // What is broken may have been meant as a map, so its index need not be an `Int`.
        if list.is_broken() {
            self.value(index);
            return Expr::broken(span);
        }
        let index = self.value_of_type(index, &Type::Int);
        match self.element_type(&list) {
            Type::Unknown => Expr::broken(span),
            element => Expr::new(Kind::Index(Box::new([list, index])), element, span),
        }
    }

    fn slice(&mut self, list: &tree::Expr, ends: [&tree::Expr; 2], inclusive: bool, span: Span) -> Expr {
        let list = self.value(list);
        let [start, end] = ends.map(|end| self.value_of_type(end, &Type::Int));
        match self.element_type(&list) {
            Type::Unknown => Expr::broken(span),
            element => Expr::data(
                DataOp::Builtin(builtins::slice(inclusive)),
                vec![list, start, end],
                Type::list(element),
                span,
            ),
        }
    }

    /// The type of a list's elements. If it has none or is no list, this reports that and gives `Unknown`.
    pub(super) fn element_type(&mut self, list: &Expr) -> Type {
        let error = match &list.ty {
            _ if list.is_broken() => return Type::Unknown,
            Type::List(element) if **element != Type::Nothing => return (**element).clone(),
            Type::List(_) => Diagnostic::error(list.span, "this list is always empty, and its elements have no type"),
            Type::Vector(_) => {
                Diagnostic::error(list.span, "a vector is no list").label("its components are `.x`, `.y` and `.z`")
            }
            other => Diagnostic::error(list.span, format!("expected a list, found `{other}`")),
        };
        self.fail(error).ty
    }
}
