//! The names that an input of the REPL can use: those of the run's program.
//!
//! The input itself is not checked, so this follows a chain such as `herd[0].position` by its tokens.

use sdl::{Field, Program, Type, TypeInfo};
use sdl_interp::{Meaning, MeaningKind};

use crate::cursor::{Cursor, Token, depth_change, is_before_a_type, start_of_dotted_name};
use crate::scope::Scope;

impl Scope for Program {
    fn meaning(&self, cursor: &Cursor, offset: usize) -> Option<Meaning> {
        let count = cursor.before.partition_point(|token| token.start <= offset);
        meaning_of_the_last(self, &cursor.before[..count])
    }

    fn candidates(&self, cursor: &Cursor) -> Vec<Meaning> {
        let group_tokens = if cursor.group().is_some() { 2 } else { 0 };
        if is_before_a_type(&cursor.before[..cursor.before.len() - group_tokens]) {
            return self.types().map(type_meaning).collect();
        }
        candidates_after(self, &cursor.before)
    }
}

fn meaning_of_the_last(program: &Program, tokens: &[Token]) -> Option<Meaning> {
    let (name, before) = tokens.split_last()?;
    let (head, dotted_name) = tokens.split_at(start_of_dotted_name(tokens));
    if is_before_a_type(head) {
        let type_name: String = dotted_name.iter().map(|token| token.text).collect();
        return program.object_type(&type_name).ok().map(type_meaning);
    }
    candidates_after(program, before).into_iter().find(|candidate| candidate.name == name.text)
}

fn candidates_after(program: &Program, tokens: &[Token]) -> Vec<Meaning> {
    if let [owner @ .., Token { text: ".", .. }] = tokens {
        return type_of_the_last(program, owner).map(|ty| members(program, &ty)).unwrap_or_default();
    }
    let mut candidates = Vec::new();
    for (name, ty) in program.variables() {
        candidates.push(field_meaning(MeaningKind::Variable, &Field::param(name, ty.clone())));
    }
    candidates.extend(program.function_names().map(|name| bare_meaning(MeaningKind::Function, name)));
    candidates.extend(program.types().map(type_meaning));
    candidates
}

/// The type of the chain of names, fields and indices that ends the tokens.
fn type_of_the_last(program: &Program, tokens: &[Token]) -> Option<Type> {
    if tokens.last()?.text != "]" {
        let meaning = meaning_of_the_last(program, tokens).filter(|meaning| meaning.kind != MeaningKind::Type)?;
        return meaning.fields.first().map(|field| field.ty().clone());
    }
    let mut depth = 0;
    let opener = tokens.iter().rposition(|token| {
        depth += depth_change(token.text);
        depth == 0
    })?;
    let (Type::List(element) | Type::Map(_, element)) = type_of_the_last(program, &tokens[..opener])? else {
        return None;
    };
    Some((*element).clone())
}

fn members(program: &Program, ty: &Type) -> Vec<Meaning> {
    let field = |field: &Field| field_meaning(MeaningKind::Field, field);
    let method = |name: &str| bare_meaning(MeaningKind::Method, name);
    match ty {
        Type::Object(name) => {
            let Ok(ty) = program.object_type(name.as_str()) else { return Vec::new() };
            let mut members: Vec<_> = ty.fields().iter().map(field).collect();
            members.extend(ty.methods().iter().map(|signature| method(&signature.name)));
            members
        }
        Type::Record(fields) => fields.iter().map(field).collect(),
        Type::Vector(unit) => ["x", "y", "z"].map(|axis| field(&Field::param(axis, Type::Number(*unit)))).into(),
        _ => sdl_interp::methods_of(ty).map(|builtin| method(builtin.name)).collect(),
    }
}

fn type_meaning(ty: TypeInfo) -> Meaning {
    let parameters = ty.fields().into_iter().filter(Field::is_param).collect();
    Meaning { fields: parameters, ..bare_meaning(MeaningKind::Type, ty.name()) }
}

fn field_meaning(kind: MeaningKind, field: &Field) -> Meaning {
    Meaning { fields: vec![field.clone()], ..bare_meaning(kind, field.name()) }
}

/// The REPL lists only names, so it needs no declarations or documentation.
fn bare_meaning(kind: MeaningKind, name: &str) -> Meaning {
    Meaning {
        name: name.into(),
        kind,
        declaration: String::new(),
        doc: String::new(),
        definition: None,
        fields: Vec::new(),
    }
}
