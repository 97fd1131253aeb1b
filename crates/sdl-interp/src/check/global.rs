//! The top-level statements, and the globals that they declare.

use sdl_sim::Type;
use sdl_syntax::tree::{self, ExprKind, Item, Name, StatementKind};
use sdl_syntax::{Diagnostic, Span};

use super::effects::Summary;
use super::moments::Variable;
use super::scope::Role;
use super::symbols::{Certainty, Global};
use super::{Checker, Mode};
use crate::bytecode::{DriverCall, FunctionId};
use crate::typed::{Expr, GlobalId, Kind, Statement};

/// A global whose `let` the checker has not reached.
pub enum Pending<'a> {
    /// Its type is written, or plain from the form of its value.
    Typed,
    Untyped(&'a Name, &'a tree::Expr, Option<&'a tree::Domain>),
    Inferring,
    /// Its value was checked early, because its type was needed.
    Inferred(Box<(Expr, Summary)>),
}

impl<'a> Checker<'a> {
    pub(super) fn declare_global(&mut self, item: &'a Item) -> Option<GlobalId> {
        let (name, written, value, domain) = match item {
            Item::Param(param) => (&param.name, param.ty.as_ref(), param.default.as_ref(), param.domain.as_ref()),
            Item::Statement(tree::Statement { kind: StatementKind::Let { name, ty, value }, .. }) => {
                (name, ty.as_ref(), Some(value), None)
            }
            _ => return None,
        };
        let ty = written.map(|ty| self.type_expr(ty)).or_else(|| self.evident_type(value?));
        let id = self.add_global(&name.text, ty.clone().unwrap_or(Type::Unknown), matches!(item, Item::Param(_)));
        let names = &mut self.symbols.names_in_mut(name.span.file).globals;
        let shadowed = names.get(&name.text).copied();
        names.insert(name.text.clone(), id);
        self.symbols.globals[id.index()].shadows = shadowed;
        let pending = match value {
            Some(value) if ty.is_none() => Pending::Untyped(name, value, domain),
            _ => Pending::Typed,
        };
        self.pending_globals.insert(id, pending);
        Some(id)
    }

    pub(super) fn add_global(&mut self, name: &str, ty: Type, is_param: bool) -> GlobalId {
        self.symbols.globals.push(Global {
            name: name.into(),
            ty,
            is_param,
            certainty: Certainty::None,
            assigned_at: None,
            shadows: None,
        });
        GlobalId(self.symbols.globals.len() as u32 - 1)
    }

    /// The type that is plain from a value's form. With it, the value may refer to the very variable that holds it.
    pub(super) fn evident_type(&self, value: &tree::Expr) -> Option<Type> {
        match &value.kind {
            ExprKind::Start(_) => Some(Type::Task),
            ExprKind::Create { type_name, .. } => self.find_type(type_name).map(|id| self.registry.type_of(id)),
            _ => None,
        }
    }

    /// Gives the function of the top-level statements. Those that must run before the clock exists go to `prelude`.
    pub(super) fn top_level(
        &mut self,
        items: &'a [Item],
        globals: &[Option<GlobalId>],
        prelude: &mut Vec<Statement>,
    ) -> FunctionId {
        let earlier = globals.iter().flatten().next().map_or(self.symbols.globals.len(), |first| first.index());
        for index in self.symbols.uncertain_globals..earlier {
            // An earlier input may have failed half-way, or may still be waiting.
            self.symbols.globals[index].certainty = Certainty::None;
        }
        self.symbols.uncertain_globals = earlier;
        let mut body = Vec::new();
        for (index, (item, &global)) in items.iter().zip(globals).enumerate() {
            let may_be_answer = self.mode != Mode::File && index + 1 == items.len();
            match item {
                Item::Param(param) if let Some(id) = global => {
                    let default = self.param(id, param);
                    let is_early = self.symbols.globals[id.index()].certainty == Certainty::BeforeTheRun;
                    if is_early { prelude.extend(default) } else { body.extend(default) }
                }
                Item::Statement(statement) => match &statement.kind {
                    StatementKind::Let { value, .. } => {
                        if let Some(id) = global {
                            body.push(Statement::Define(id, self.global_value(id, value)));
                        }
                    }
                    StatementKind::Expr(value) if may_be_answer && !matches!(value.kind, ExprKind::Start(_)) => {
                        let answer = self.expr(value);
                        self.has_pure_answer = answer.is_pure();
                        body.push(Statement::driver_call(
                            DriverCall::Answer(answer.ty.clone()),
                            vec![answer],
                            statement.span,
                        ));
                    }
                    _ => self.statement(statement, &mut body),
                },
                _ => {}
            }
        }
        self.unnamed_function("the top level", Span::default(), body, None)
    }

    /// Checks a global's first value, where its `let` stands.
    pub(super) fn global_value(&mut self, id: GlobalId, value: &tree::Expr) -> Expr {
        self.infer_global(id, value.span);
        let value = match self.pending_globals.get_mut(&id).map(|pending| std::mem::replace(pending, Pending::Typed)) {
            Some(Pending::Inferred(inferred)) => {
                let (value, summary) = *inferred;
                self.scope.frame().summary.append(summary);
                value
            }
            _ => self.value_of_type(value, &self.symbols.globals[id.index()].ty.clone()),
        };
        self.pending_globals.swap_remove(&id);
        self.note_first_time(Variable::Global(id), &value);
        let is_alone = self.mode == Mode::File && !self.scope.frame().summary.may_run_other_code;
        self.symbols.globals[id.index()].certainty = if is_alone { Certainty::Everywhere } else { Certainty::Below };
        value
    }

    fn infer_global(&mut self, id: GlobalId, needed_at: Span) {
        match self.pending_globals.get(&id) {
            Some(&Pending::Untyped(name, value, domain)) => {
                self.pending_globals[&id] = Pending::Inferring;
                let (value, summary) = self.in_new_scope(Role::TopLevel, |checker| {
                    (checker.first_value(name, value, domain), std::mem::take(&mut checker.scope.frame().summary))
                });
                self.symbols.globals[id.index()].ty = value.ty.clone();
                self.pending_globals[&id] = Pending::Inferred(Box::new((value, summary)));
            }
            Some(Pending::Inferring) => {
                let name = self.symbols.globals[id.index()].name.clone();
                self.report(circular(&name, needed_at));
            }
            _ => {}
        }
    }

    pub(super) fn read_global(&mut self, mut id: GlobalId, span: Span) -> Expr {
        // If a later input says `let x = x + 1`, the right side means the earlier `x`.
        if self.scope.is_top_level && !self.scope.is_in_block() && self.pending_globals.contains_key(&id) {
            id = self.symbols.globals[id.index()].shadows.unwrap_or(id);
        }
        self.infer_global(id, span);
        self.scope.frame().summary.globals.entry(id).or_insert(span);
        let global = &self.symbols.globals[id.index()];
        let needed = if self.scope.is_top_level { Certainty::Below } else { Certainty::Everywhere };
        Expr::new(Kind::Global { id, unsure: global.certainty < needed }, global.ty.clone(), span)
    }
}

pub fn circular(name: &str, span: Span) -> Diagnostic {
    Diagnostic::error(span, format!("`{name}` is used in its own first value"))
        .label("it has no value, and no type, yet")
        .hint(format!("give `{name}` a first value that does not depend on it"))
}
