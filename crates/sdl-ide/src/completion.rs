//! Completion of types, parameters, choices, fields, units and names.

use std::collections::BTreeSet;
use std::ops::Range;

use sdl::syntax::{RESERVED_WORDS, TokenClass};
use sdl::{Domain, Field, Type};
use sdl_interp::{Meaning, MeaningKind};
use sdl_sim::engine::Unit;

use crate::call::Call;
use crate::cursor::Cursor;
use crate::scope::Scope;
use crate::signature::parameter_text;

/// These are offered beside the units that have a name of their own.
const COMPOUND_UNITS: [&str; 4] = ["km/h", "m/s", "m/s^2", "deg/s"];

/// Words that are not reserved, but are keywords in some places.
const CONTEXTUAL_KEYWORDS: [&str; 6] = ["until", "always", "eventually", "within", "library", "super"];

/// What a member of a type may start with.
const MEMBER_KEYWORDS: [&str; 9] = ["param", "var", "fn", "on init", "on step", "state", "input", "output", "rate"];

/// What may follow a number in place of a unit.
const WORDS_AFTER_A_NUMBER: [&str; 4] = ["and", "or", "in", "within"];

/// The types that are neither units nor object types.
const BUILT_IN_TYPES: [&str; 6] = ["Bool", "Int", "Float", "String", "Vec", "Task"];

pub struct Completions {
    /// The bytes that the chosen item replaces.
    pub replaced: Range<usize>,
    /// The likeliest come first. They are not filtered by what has been typed, since editors match loosely.
    pub items: Vec<Completion>,
}

pub struct Completion {
    pub label: String,
    pub kind: CompletionKind,
    /// How a script would declare it, or nothing.
    pub detail: String,
    pub doc: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum CompletionKind {
    Variable,
    Field,
    Function,
    Method,
    Type,
    Parameter,
    /// One of the values that a domain lists.
    Choice,
    Unit,
    Keyword,
}

/// Why the list is wanted.
#[derive(Clone, Copy, PartialEq)]
pub enum Trigger {
    /// The user has asked for it, or has started a word.
    User,
    /// The user has typed a character such as `.` or `(`.
    Punctuation,
}

/// What could stand at `offset` of the text.
pub fn completions(scope: &impl Scope, text: &str, offset: usize, trigger: Trigger) -> Completions {
    let cursor = Cursor::new(text, offset);
    let mut items = items(scope, &cursor);
    // A list that nobody has asked for is welcome only where the choice is narrow.
    if trigger == Trigger::Punctuation && cursor.previous_text(0) != "." {
        items.retain(|item| matches!(item.kind, CompletionKind::Choice | CompletionKind::Parameter));
    }
    let mut seen = BTreeSet::new();
    items.retain(|item| seen.insert(item.label.clone()));

    let mut replaced = cursor.word.clone();
    // A choice brings its own quotes, and an editor has usually closed the string already.
    if cursor.is_in_a_string && text[offset..].starts_with('"') {
        replaced.end += 1;
    }
    Completions { replaced, items }
}

fn items(scope: &impl Scope, cursor: &Cursor) -> Vec<Completion> {
    if cursor.is_in_a_comment || cursor.is_at_a_new_name() {
        return Vec::new();
    }
    if cursor.is_at_a_member() {
        return words(MEMBER_KEYWORDS, CompletionKind::Keyword).collect();
    }
    match cursor.member_keyword() {
        Some("on") => return words(["init", "step"], CompletionKind::Keyword).collect(),
        Some("rate") => return scope.candidates(cursor).into_iter().map(Completion::name).collect(),
        _ => {}
    }
    if cursor.is_at_a_unit() && !cursor.is_in_a_string {
        return units(cursor);
    }
    let call = Call::around(cursor);
    let callee = call.as_ref().and_then(|call| scope.meaning(cursor, call.callee));
    let parameters = callee.map(|callee| callee.fields).unwrap_or_default();

    let receiver = match &call {
        Some(call) if call.is_at_a_value() => current_parameter(call, &parameters).cloned(),
        _ => assigned_or_compared_field(scope, cursor),
    };
    let mut items = receiver.as_ref().map(choices).unwrap_or_default();
    if cursor.is_in_a_string {
        return items;
    }
    if let Some(call) = &call {
        if let Some(fields) = record_fields_left(call, &parameters) {
            return fields;
        }
        if call.is_at_a_new_argument() {
            items.extend(call.parameters_left(&parameters).map(Completion::parameter));
            if call.is_create {
                return items;
            }
        }
    }
    items.extend(names(scope, cursor));
    items
}

fn units(cursor: &Cursor) -> Vec<Completion> {
    let mut items: Vec<_> = words(Unit::names(), CompletionKind::Unit).collect();
    let follows_the_number = !matches!(cursor.previous_text(0), "*" | "/");
    if follows_the_number {
        items.extend(words(COMPOUND_UNITS, CompletionKind::Unit));
        items.extend(words(WORDS_AFTER_A_NUMBER, CompletionKind::Keyword));
    }
    items
}

fn current_parameter<'p>(call: &Call, parameters: &'p [Field]) -> Option<&'p Field> {
    parameters.get(call.current_parameter(parameters, !call.is_create)?)
}

/// The variable or the field on the left of the `=`, `==` or `!=` before the cursor.
fn assigned_or_compared_field(scope: &impl Scope, cursor: &Cursor) -> Option<Field> {
    let name = cursor.previous(1)?;
    if name.class != TokenClass::Name || !matches!(cursor.previous_text(0), "=" | "==" | "!=") {
        return None;
    }
    scope.meaning(cursor, name.start)?.fields.pop()
}

fn choices(field: &Field) -> Vec<Completion> {
    if let Some(Domain::Choices(choices)) = field.domain() {
        choices.iter().map(|choice| Completion::word(&choice.to_string(), CompletionKind::Choice)).collect()
    } else if *field.ty() == Type::Bool {
        words(["true", "false"], CompletionKind::Choice).collect()
    } else {
        Vec::new()
    }
}

/// If a field of a record starts at the cursor, the fields that the record still lacks.
fn record_fields_left(call: &Call, parameters: &[Field]) -> Option<Vec<Completion>> {
    let given = call.record_fields_given()?;
    let Type::Record(fields) = current_parameter(call, parameters)?.ty() else { return None };
    Some(fields.iter().filter(|field| !given.contains(&field.name())).map(Completion::parameter).collect())
}

fn names(scope: &impl Scope, cursor: &Cursor) -> Vec<Completion> {
    let mut items: Vec<_> = scope.candidates(cursor).into_iter().map(Completion::name).collect();
    let is_at_a_type = !items.is_empty() && items.iter().all(|item| item.kind == CompletionKind::Type);
    if !is_at_a_type {
        if cursor.previous_text(0) != "." {
            items.extend(words(RESERVED_WORDS.iter().copied().chain(CONTEXTUAL_KEYWORDS), CompletionKind::Keyword));
        }
    } else if let Some(group) = cursor.group() {
        items.retain(|item| item.label.starts_with(group));
        for item in &mut items {
            item.label.replace_range(..group.len(), "");
        }
    } else if cursor.is_at_an_annotation() {
        items.extend(words(BUILT_IN_TYPES, CompletionKind::Type));
        items.extend(words(Unit::names().chain(COMPOUND_UNITS), CompletionKind::Unit));
    }
    items
}

fn words<'a>(labels: impl IntoIterator<Item = &'a str>, kind: CompletionKind) -> impl Iterator<Item = Completion> {
    labels.into_iter().map(move |label| Completion::word(label, kind))
}

impl Completion {
    /// What is written when it is chosen.
    pub fn text(&self) -> String {
        if self.kind == CompletionKind::Parameter { format!("{} = ", self.label) } else { self.label.clone() }
    }

    fn word(label: &str, kind: CompletionKind) -> Self {
        Self { label: label.into(), kind, detail: String::new(), doc: String::new() }
    }

    fn parameter(field: &Field) -> Self {
        let kind = CompletionKind::Parameter;
        Self { label: field.name().into(), kind, detail: parameter_text(field), doc: field.description().into() }
    }

    fn name(meaning: Meaning) -> Self {
        let kind = match meaning.kind {
            MeaningKind::Variable => CompletionKind::Variable,
            MeaningKind::Field => CompletionKind::Field,
            MeaningKind::Function => CompletionKind::Function,
            MeaningKind::Method => CompletionKind::Method,
            MeaningKind::Type => CompletionKind::Type,
        };
        Self { label: meaning.name, kind, detail: meaning.declaration, doc: meaning.doc }
    }
}
