//! Parameters with their constraints, and variables.

use std::ops::Range;
use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};
use sdl::{Data, Fault, Field, Import, Value};

use super::Importer;
use super::code::{Code, call, line};
use super::node::{Node, Read, Scope, look_up};
use crate::expression::{calculate, combine};
use crate::term::{Binding, Constant, Input, Term, quoted};

/// One of the file's top-level parameters.
pub struct Parameter {
    at: Range<usize>,
    name: String,
    default: Term,
    /// The host's value, or else that of the default.
    value: Constant,
    input: Input,
}

const TYPES: [&str; 8] = ["double", "string", "boolean", "int", "integer", "unsignedInt", "unsignedShort", "dateTime"];

const RULES: [&str; 6] = ["equalTo", "notEqualTo", "lessThan", "lessOrEqual", "greaterThan", "greaterOrEqual"];

/// The SDL operator for an element's `rule`.
pub fn operator(node: &Node) -> Read<&'static str> {
    Ok(match node.word("rule", &RULES)? {
        "equalTo" => "==",
        "notEqualTo" => "!=",
        "lessThan" => "<",
        "lessOrEqual" => "<=",
        "greaterThan" => ">",
        _ => ">=",
    })
}

/// Compares a term with an element's `value`, by its `rule`.
pub fn compare(term: Term, node: &Node) -> Read<Term> {
    let operator = operator(node)?;
    let is_numeric = matches!(term.value, Constant::Float(_) | Constant::Int(_)) || !matches!(operator, "==" | "!=");
    let a = if is_numeric { term.into_number().map_err(|fault| node.problem(fault))? } else { term };
    let b = node.term("value", |b| if is_numeric { b.into_number() } else { b.into_type_of(&a.value) })?;
    let is_equal = if is_numeric { a.number() == b.number() } else { a.value == b.value };
    let holds = match operator {
        "==" => is_equal,
        "!=" => !is_equal,
        "<" => a.number() < b.number(),
        "<=" => a.number() <= b.number(),
        ">" => a.number() > b.number(),
        _ => a.number() >= b.number(),
    };
    let code = format!("{} {operator} {}", a.within(Binding::Sum), b.within(Binding::Sum));
    Term::made_of(&[&a, &b], code, Binding::Comparison, Constant::Bool(holds)).map_err(|fault| node.problem(fault))
}

/// The `value` of one element, with the type that an attribute of a declaration gives.
fn typed_value(giver: &Node, declaration: &Node, attribute: &str) -> Read<Term> {
    match declaration.word(attribute, &TYPES)? {
        "double" => giver.number("value"),
        "boolean" => giver.term("value", Term::into_bool),
        "string" | "dateTime" => giver.term("value", |term| Ok(term.into_text())),
        _ => giver.term("value", Term::into_int),
    }
}

/// A declaration that only repeats an earlier one is left out.
fn declarations_in<'a>(holder: &Node<'a>) -> Vec<Node<'a>> {
    let mut seen = IndexSet::new();
    let mut declarations = holder.all_in("ParameterDeclarations", "ParameterDeclaration");
    declarations.retain(|node| {
        let content = ["name", "parameterType", "value"].map(|attribute| node.element.value(attribute));
        seen.insert(content) || node.optional("ConstraintGroup").is_some()
    });
    declarations
}

fn enter(declaration: &Node, name: &str, term: Term) -> Read<()> {
    match declaration.scope.parameters.borrow_mut().insert(name.into(), term) {
        Some(_) => Err(declaration.problem_with("name", format!("the parameter `{name}` is declared twice"))),
        None => Ok(()),
    }
}

pub fn declare_top_level(import: &mut Import, root: &Node, requirements: &mut Code) -> Read<Vec<Parameter>> {
    let declarations = declarations_in(root);
    let mut parameters = Vec::new();
    for declaration in &declarations {
        let written = declaration.reference("name")?;
        let name = import.declare(&written);
        let default = typed_value(declaration, declaration, "parameterType")?;
        let given = import.given(&name).and_then(|value| constant_like(&default.value, value.clone()));
        let input = Input::new(given.is_some().into());
        let value = given.unwrap_or_else(|| default.value.clone());
        enter(declaration, &written, Term::named(&name, value.clone(), vec![input.clone()]))?;
        parameters.push(Parameter { at: declaration.at(), name, default, value, input });
    }
    for declaration in &declarations {
        requirements.extend(constraint(declaration)?);
    }
    Ok(parameters)
}

fn constant_like(default: &Constant, value: Value) -> Option<Constant> {
    match default {
        Constant::Float(_) => f64::from_value(value).map(Constant::Float),
        Constant::Int(_) => i64::from_value(value).map(Constant::Int),
        Constant::Bool(_) => bool::from_value(value).map(Constant::Bool),
        Constant::Text(_) => String::from_value(value).map(Constant::Text),
    }
}

/// The statement that checks a parameter. Its groups of constraints are alternatives.
fn constraint(declaration: &Node) -> Read<Code> {
    let name = declaration.reference("name")?;
    let term = declaration.scope.find(&name).map_err(|fault| declaration.problem(fault))?;
    let join = |terms: Vec<Term>, operator| {
        let joined = terms.into_iter().map(Ok).reduce(|a, b| combine(a, operator, b));
        joined.transpose().map_err(|fault| declaration.problem(fault))
    };
    let mut alternatives = Vec::new();
    let mut descriptions = Vec::new();
    for group in declaration.all("ConstraintGroup") {
        let mut comparisons = Vec::new();
        let mut words = Vec::new();
        for constraint in group.all("ValueConstraint") {
            comparisons.push(compare(term.clone(), &constraint)?);
            words.push(format!("{} {}", operator(&constraint)?, constraint.element.value("value").unwrap_or_default()));
        }
        alternatives.extend(join(comparisons, Binding::And)?);
        descriptions.push(words.join(" and "));
    }
    let Some(condition) = join(alternatives, Binding::Or)? else { return Ok(Code::new()) };
    if condition.inputs.is_empty() && condition.value == Constant::Bool(true) {
        return Ok(Code::new());
    }
    let rule = quoted(&format!("{name} must be {}, and is ", descriptions.join(", or ")));
    let message = format!("{rule} + str({})", term.code);
    Ok(vec![declaration.line(format!("{};", call("require", &[condition.code, message])))])
}

/// The declarations of the top-level parameters.
pub fn write(import: &mut Import, parameters: &[Parameter]) -> Code {
    // A default names only earlier parameters, so one pass finds all that a fixed one depends on.
    for parameter in parameters.iter().rev().filter(|parameter| parameter.input.get()) {
        parameter.default.fixed();
    }
    let mut code = Code::new();
    for Parameter { at, name, default, value, input } in parameters {
        let ty = value.ty();
        if input.get() {
            code.push(line(at.clone(), format!("let {name} = {};", Term::literal(value.clone()).code)));
            import.fix_param(Field::param(name, ty).default(value.to_value()));
        } else {
            code.push(line(at.clone(), format!("param {name}: {ty} = {};", default.within(Binding::Sum))));
        }
    }
    code
}

impl<'a> Importer<'a, '_> {
    /// An element with its own parameters in scope. A `CatalogReference` may give them other values.
    pub fn with_parameters(&mut self, node: &Node<'a>, assignments: &[Node]) -> Read<Node<'a>> {
        let scope = Scope { outer: Some(node.scope.clone()), ..Scope::default() };
        let node = Node { scope: Rc::new(scope), ..node.clone() };
        let declarations = declarations_in(&node);
        let mut assigned = IndexMap::new();
        for assignment in assignments {
            assigned.insert(assignment.reference("parameterRef")?, assignment);
        }
        for declaration in &declarations {
            let name = declaration.reference("name")?;
            let giver = assigned.get(&name).copied().unwrap_or(declaration);
            enter(declaration, &name, typed_value(giver, declaration, "parameterType")?)?;
        }
        for (name, assignment) in assigned {
            look_up(
                &node.scope.parameters.borrow(),
                "parameter of this entry named",
                assignment,
                "parameterRef",
                &name,
            )?;
        }
        for declaration in &declarations {
            self.requirements.extend(constraint(declaration)?);
        }
        Ok(node)
    }

    pub fn declare_variables(&mut self, root: &Node) -> Read<Code> {
        let mut code = Code::new();
        for declaration in root.all_in("VariableDeclarations", "VariableDeclaration") {
            let written = declaration.reference("name")?;
            let first = typed_value(&declaration, &declaration, "variableType")?;
            let name = self.import.declare(&written);
            code.push(declaration.line(format!("let {name}: {} = {};", first.value.ty(), first.code)));
            if self.variables.insert(written.clone(), Term::named(&name, first.value, Vec::new())).is_some() {
                return Err(declaration.problem(format!("the variable `{written}` is declared twice")));
            }
        }
        Ok(code)
    }

    /// Gives the parameter that a `ParameterAction` changes a variable, since a `param` is read-only.
    pub fn let_parameter_change(&mut self, action: &Node) -> Read<()> {
        let written = action.reference("parameterRef")?;
        if !self.changing_parameters.contains_key(&written) {
            let first = action.scope.find(&written).map_err(|fault| action.problem_with("parameterRef", fault))?;
            let name = self.import.declare(&format!("{written}_now"));
            self.declarations.push(action.line(format!("let {name}: {} = {};", first.value.ty(), first.code)));
            self.changing_parameters.insert(written, Term::named(&name, first.value, Vec::new()));
        }
        Ok(())
    }

    /// The variable or the parameter that an action or a condition is about.
    fn subject(&self, node: &Node) -> Read<Term> {
        if node.name().starts_with("Variable") {
            let name = node.reference("variableRef")?;
            return look_up(&self.variables, "variable", node, "variableRef", &name).cloned();
        }
        let name = node.reference("parameterRef")?;
        match self.changing_parameters.get(&name) {
            Some(variable) => Ok(variable.clone()),
            None => node.scope.find(&name).map_err(|fault| node.problem_with("parameterRef", fault)),
        }
    }

    pub fn value_condition(&self, condition: &Node) -> Read<String> {
        let subject = self.subject(condition)?;
        // A text is put in order as a number, which only works for one that is known now.
        let can_change = subject.inputs.is_empty() && !subject.is_literal;
        let is_a_number = matches!(subject.value, Constant::Float(_) | Constant::Int(_));
        if can_change && !is_a_number && !matches!(operator(condition)?, "==" | "!=") {
            return Err(condition.problem_with("rule", "only numbers are greater or less than each other"));
        }
        Ok(compare(subject, condition)?.code)
    }

    pub fn assignment(&self, action: &Node) -> Read<Code> {
        let variable = self.subject(action)?;
        let change = action.choice()?;
        let value = if change.name() == "SetAction" {
            change.term("value", |term| term.into_type_of(&variable.value))?
        } else {
            if !matches!(variable.value, Constant::Float(_) | Constant::Int(_)) {
                return Err(change.problem(Fault::from("only a number can be added to or multiplied")));
            }
            let rule = change.child("Rule")?.choice()?;
            let operator = if rule.name() == "AddValue" { '+' } else { '*' };
            rule.term("value", |term| {
                calculate(Ok(variable.clone()), operator, Ok(term))?.into_type_of(&variable.value)
            })?
        };
        Ok(vec![action.line(format!("{} = {};", variable.code, value.code))])
    }
}
