//! The built-in functions and methods. Each is one [`Builtin`], in the list of its topic's file.
//!
//! The checker, the editor and the manual's tables all read that entry, so a new function needs no other change. After
//! adding one, `UPDATE=1 cargo test --test suite reference` writes the tables anew.

mod distributions;
mod kernel;
mod list_parts;
mod lists;
mod maps;
mod numbers;
mod random;
mod routine;
mod statistics;
mod strings;
mod text;
mod values;
mod vectors;
mod verdicts;
mod world;

use sdl_sim::Type;
use sdl_sim::engine::Set;
use std::ops::RangeInclusive;

use crate::check::Call;
use crate::check::effects::Effect;
use crate::typed::Expr;
pub use kernel::{Kernel, Word};
pub use list_parts::slice;
pub use routine::{Invocation, Routine};
pub use strings::contains_text;
pub use values::VALUES;

/// One table of the manual.
pub struct Topic {
    pub title: &'static str,
    lists: &'static [&'static [Builtin]],
}

pub const TOPICS: &[Topic] = &[
    Topic { title: "Numbers and vectors", lists: &[numbers::BUILTINS, vectors::BUILTINS] },
    Topic {
        title: "Lists and text",
        lists: &[lists::BUILTINS, list_parts::BUILTINS, statistics::BUILTINS, strings::BUILTINS, text::BUILTINS],
    },
    Topic { title: "Maps", lists: &[maps::BUILTINS] },
    Topic { title: "The world", lists: &[world::BUILTINS, verdicts::BUILTINS] },
    Topic { title: "Random numbers", lists: &[random::BUILTINS] },
];

pub struct Builtin {
    /// Two entries may have one name, if they take different numbers of arguments.
    pub name: &'static str,
    pub(crate) parameters: &'static [Parameter],
    /// What it does beyond computing a value from its arguments, which decides where it may be called.
    pub(crate) effect: Option<Effect>,
    /// Neighbours with the same text share a row of the manual.
    pub doc: &'static str,
    /// The checker runs this for each call, once the arguments fit the parameters. It ends by giving the type of the
    /// result and the implementation to one of these methods of the call:
    ///
    /// - `compute` or `draw`, for a function of up to four numbers, which is fast and also runs in batches;
    /// - `run`, for a function of any values;
    /// - `change`, for a method that changes its receiver;
    /// - `unary`, `expand` or `call_driver`, for what the machine has an instruction for.
    ///
    /// It gives `None` once it has reported an error.
    pub(crate) body: fn(Call) -> Option<Expr>,
}

pub struct Parameter {
    pub name: &'static str,
    pub takes: Takes,
    pub kind: ParameterKind,
}

#[derive(Clone, Copy, PartialEq)]
pub enum ParameterKind {
    /// The value before the dot, which makes the entry a method.
    Receiver,
    /// It is given by position.
    Required,
    /// It may be left out, and may be given by name.
    Optional,
    /// It takes all remaining arguments.
    Repeated,
}

/// What the checker accepts as an argument. The body may refuse more.
#[derive(Clone, Copy)]
pub enum Takes {
    /// A value of this type, or one that converts to it.
    OfType(fn() -> Type),
    Anything,
    /// A float of any dimension. All such arguments of a call get the same one.
    Quantity,
    /// The same, but if all such arguments are `Int`s, they stay so.
    Number,
    Vector,
    List,
    /// An element for the list that is the first argument.
    Element,
    Map,
    /// A key for the map that is the first argument.
    Key,
    /// A value for that map.
    MapValue,
    /// The name of an object type. It is no value: the body finds it in the call's `object_type`.
    TypeName,
}

const INT: Takes = Takes::OfType(|| Type::Int);
const FLOAT: Takes = Takes::OfType(|| Type::FLOAT);
const STRING: Takes = Takes::OfType(|| Type::String);

const fn receiver(name: &'static str, takes: Takes) -> Parameter {
    Parameter { name, takes, kind: ParameterKind::Receiver }
}

const fn required(name: &'static str, takes: Takes) -> Parameter {
    Parameter { name, takes, kind: ParameterKind::Required }
}

const fn optional(name: &'static str, takes: Takes) -> Parameter {
    Parameter { name, takes, kind: ParameterKind::Optional }
}

const fn repeated(name: &'static str, takes: Takes) -> Parameter {
    Parameter { name, takes, kind: ParameterKind::Repeated }
}

impl Topic {
    pub fn builtins(&self) -> impl Iterator<Item = &'static Builtin> + use<> {
        self.lists.iter().copied().flatten()
    }
}

/// The first entry for each name of a function.
pub fn functions() -> impl Iterator<Item = &'static Builtin> {
    let mut names = Set::default();
    all().filter(move |builtin| builtin.receiver().is_none() && names.insert(builtin.name))
}

/// The entry with this name that takes so many arguments, or else the first with the name.
pub fn function(name: &str, argument_count: usize) -> Option<&'static Builtin> {
    let named = || all().filter(|builtin| builtin.name == name && builtin.receiver().is_none());
    named().find(|builtin| builtin.argument_counts().contains(&argument_count)).or_else(|| named().next())
}

/// The built-in methods that a value of this type has.
pub fn methods_of(ty: &Type) -> impl Iterator<Item = &'static Builtin> + use<> {
    let is_list = matches!(ty, Type::List(_));
    let is_map = matches!(ty, Type::Map(..));
    all().filter(move |builtin| match builtin.receiver().map(|receiver| receiver.takes) {
        Some(Takes::List) => is_list,
        Some(Takes::Map) => is_map,
        _ => false,
    })
}

fn all() -> impl Iterator<Item = &'static Builtin> {
    TOPICS.iter().flat_map(Topic::builtins)
}

impl Builtin {
    /// How it is called, as the manual shows it: `sorted(xs, by = …)`, `xs.pop()`.
    pub fn usage(&self) -> String {
        let mut shown = Vec::new();
        for parameter in self.parameters_in_parentheses() {
            shown.push(match parameter.kind {
                ParameterKind::Receiver | ParameterKind::Required => parameter.name.to_owned(),
                ParameterKind::Optional => format!("{} = …", parameter.name),
                ParameterKind::Repeated => format!("{}…", parameter.name),
            });
        }
        let receiver = self.receiver().map(|receiver| format!("{}.", receiver.name)).unwrap_or_default();
        format!("{receiver}{}({})", self.name, shown.join(", "))
    }

    pub(crate) fn receiver(&self) -> Option<&'static Parameter> {
        self.parameters.first().filter(|first| first.kind == ParameterKind::Receiver)
    }

    pub(crate) fn parameters_in_parentheses(&self) -> &'static [Parameter] {
        &self.parameters[usize::from(self.receiver().is_some())..]
    }

    /// From how few to how many arguments a call may have in its parentheses.
    pub(crate) fn argument_counts(&self) -> RangeInclusive<usize> {
        let count = |kind| self.parameters.iter().filter(|parameter| parameter.kind == kind).count();
        let fewest = count(ParameterKind::Required);
        let most =
            if count(ParameterKind::Repeated) > 0 { usize::MAX } else { fewest + count(ParameterKind::Optional) };
        fewest..=most
    }
}
