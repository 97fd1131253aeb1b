//! Completion of types, parameters, choices, fields, units and names.

use sdl::analysis::{Meaning, MeaningKind, Unit};
use sdl::syntax::{RESERVED_WORDS, TokenClass};
use sdl::{Domain, Field, Type};
use serde_json::{Value as Json, json};

use super::Server;
use super::context::Context;
use super::document::Document;
use super::navigate::shown;

// The protocol's kinds of item.
const METHOD: u8 = 2;
const FUNCTION: u8 = 3;
const FIELD: u8 = 5;
const VARIABLE: u8 = 6;
const CLASS: u8 = 7;
const PROPERTY: u8 = 10;
const UNIT: u8 = 11;
const KEYWORD: u8 = 14;
const CHOICE: u8 = 20;

/// Beside the units that have a name.
const USUAL_UNITS: [&str; 4] = ["km/h", "m/s", "m/s^2", "deg/s"];

/// Words that are not reserved, and stand for themselves.
const PLAIN_WORDS: [&str; 7] = ["until", "always", "eventually", "within", "on init", "on step", "library"];

/// What may follow a number in place of a unit.
const WORDS_AFTER_A_NUMBER: [&str; 4] = ["and", "or", "in", "within"];

/// Beside the units and the object types.
const PLAIN_TYPES: [&str; 5] = ["Bool", "Int", "Float", "String", "Vec"];

struct Item {
    label: String,
    kind: u8,
    /// Written after the label.
    suffix: &'static str,
    detail: String,
    doc: String,
}

impl Item {
    fn plain(label: &str, kind: u8) -> Self {
        Self { label: label.into(), kind, suffix: "", detail: String::new(), doc: String::new() }
    }

    fn parameter(field: &Field) -> Self {
        Self {
            suffix: " = ",
            detail: shown(field),
            doc: field.description().into(),
            ..Self::plain(field.name(), PROPERTY)
        }
    }
}

impl From<Meaning> for Item {
    fn from(Meaning { name, kind, declaration, doc, .. }: Meaning) -> Self {
        let kind = match kind {
            MeaningKind::Variable => VARIABLE,
            MeaningKind::Field => FIELD,
            MeaningKind::Function => FUNCTION,
            MeaningKind::Method => METHOD,
            MeaningKind::Type => CLASS,
        };
        Self { label: name, kind, suffix: "", detail: declaration, doc }
    }
}

impl Server {
    pub(super) fn complete(&self, document: &Document, params: &Json) -> Option<Json> {
        let context = Some(Context::at(&document.text, document.offset(&params["position"])?))
            .filter(|context| !context.is_in_a_comment)?;
        let (mut items, mut replaced) = (self.items(document, &context), context.word.clone());
        // An editor has usually closed the string already.
        replaced.end += usize::from(context.is_in_a_string && document.text[replaced.end..].starts_with('"'));
        // A list that nobody asked for is welcome only where the choice is narrow.
        if params["context"]["triggerCharacter"].is_string() && context.previous(0).is_none_or(|(_, own, _)| own != ".")
        {
            items.retain(|item| matches!(item.kind, CHOICE | PROPERTY));
        }
        let mut seen = std::collections::BTreeSet::new();
        items.retain(|item| seen.insert(item.label.clone()));
        let range = document.range(replaced);
        let convert = |(index, Item { label, kind, suffix, detail, doc })| {
            let edit = json!({"range": range, "newText": format!("{label}{suffix}")});
            json!({"label": label, "kind": kind, "detail": detail, "documentation": doc, "sortText": format!("{index:06}"), "textEdit": edit})
        };
        Some(items.into_iter().enumerate().map(convert).collect())
    }

    fn items(&self, document: &Document, context: &Context) -> Vec<Item> {
        if context.is_at_a_unit() && !context.is_in_a_string {
            let is_first = context.previous(0).is_some_and(|(_, token, _)| !"*/".contains(token));
            return Unit::names()
                .chain(USUAL_UNITS.into_iter().filter(|_| is_first))
                .map(|unit| Item::plain(unit, UNIT))
                .chain(WORDS_AFTER_A_NUMBER.into_iter().filter(|_| is_first).map(|word| Item::plain(word, KEYWORD)))
                .collect();
        }
        if context.is_at_a_new_name() {
            return Vec::new();
        }
        let call = context.call();
        let parameters = call
            .as_ref()
            .and_then(|call| self.meaning_in(document, context, call.callee))
            .map(|callee| callee.fields)
            .unwrap_or_default();
        if let Some(call) = call.as_ref().filter(|_| !context.is_in_a_string)
            && let Some(written) = call.record()
            && let Some(parameter) = call.parameter(&parameters, !call.is_create).and_then(|at| parameters.get(at))
            && let Type::Record(fields) = parameter.ty()
        {
            let is_left = |field: &&Field| !written.windows(2).any(|pair| pair[0] == field.name() && pair[1] == "=");
            return fields.iter().filter(is_left).map(Item::parameter).collect();
        }
        let mut items = choices(self.wanted(document, context, &parameters).as_ref());
        if let Some(call) = call.filter(|call| call.is_at_a_name() && !context.is_in_a_string) {
            let left = parameters.iter().skip(call.positional());
            items.extend(
                left.filter(|field| *field.ty() != Type::Unknown && !call.has_named(field.name())).map(Item::parameter),
            );
            if call.is_create {
                return items;
            }
        }
        if !context.is_in_a_string {
            items.extend(self.names(document, context));
        }
        items
    }

    /// The parameter or the field that the word is a value for.
    fn wanted(&self, document: &Document, context: &Context, parameters: &[Field]) -> Option<Field> {
        let call =
            context.call().filter(|call| matches!(call.arguments.last().map(|own| &own[..]), Some([] | [_, "="])));
        match (call, context.previous(0)?.1) {
            (Some(call), _) => parameters.get(call.parameter(parameters, !call.is_create)?).cloned(),
            (_, "=" | "==" | "!=") => {
                let (.., name) = context.previous(1).filter(|(class, ..)| *class == TokenClass::Name)?;
                self.meaning_in(document, context, name)?.fields.pop()
            }
            _ => None,
        }
    }

    fn names(&self, document: &Document, context: &Context) -> Vec<Item> {
        let attempts = context
            .mended("unfinished")
            .into_iter()
            .map(|text| self.analyse(document, &text, Some(context.word.start)).probe.candidates);
        let mut names: Vec<Item> =
            attempts.into_iter().find(|names| !names.is_empty()).into_iter().flatten().map(Item::from).collect();
        let only_types = !names.is_empty() && names.iter().all(|name| name.kind == CLASS);
        if let Some(group) = context.group().filter(|_| only_types) {
            names.retain_mut(|name| {
                name.label.strip_prefix(group).map(str::to_owned).map(|rest| name.label = rest).is_some()
            });
        }
        if only_types && context.is_at_an_annotation() {
            names.extend(PLAIN_TYPES.map(|name| Item::plain(name, CLASS)));
            names.extend(Unit::names().chain(USUAL_UNITS).map(|unit| Item::plain(unit, UNIT)));
        }
        if !only_types && context.previous(0).is_none_or(|(_, token, _)| token != ".") {
            names.extend(RESERVED_WORDS.iter().chain(&PLAIN_WORDS).map(|word| Item::plain(word, KEYWORD)));
        }
        names
    }
}

fn choices(field: Option<&Field>) -> Vec<Item> {
    match field.map(|field| (field.domain(), field.ty())) {
        Some((Some(Domain::Choices(choices)), _)) => {
            choices.iter().map(|choice| Item::plain(&choice.to_string(), CHOICE)).collect()
        }
        Some((_, Type::Bool)) => ["true", "false"].map(|flag| Item::plain(flag, CHOICE)).into(),
        _ => Vec::new(),
    }
}
