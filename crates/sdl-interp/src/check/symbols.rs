//! What the checker remembers from one text to the next.

use std::fmt;

use ecow::EcoString;
use sdl_sim::engine::{FieldId, Map, Registry, Set, TypeId};
use sdl_sim::{Dimension, Field, Type};
use sdl_syntax::{FileId, Span};

use crate::builtins;
use crate::bytecode::FunctionId;
use crate::check::effects::Summary;
use crate::check::rules::Rule;
use crate::shared::{SharedList, SharedMap};
use crate::typed::GlobalId;

#[derive(Clone, Default)]
pub struct Symbols {
    /// The identities of the files that have been read.
    pub files: SharedMap<EcoString, ()>,
    /// The identity of each further file that an importer has read, such as a catalog.
    pub read_by_importers: Set<EcoString>,
    /// The files that have added types, by their paths as the first file would write them.
    pub imports: Vec<String>,
    pub data_files: Set<EcoString>,
    pub globals: SharedList<Global>,
    /// How many of the first globals have lost their certainty, because a later text has come.
    pub uncertain_globals: usize,
    /// The globals that rates and outputs read. It is `None` until a type has equations.
    pub globals_in_equations: Option<Set<GlobalId>>,
    /// What scripts have declared.
    pub names: Names,
    /// What the text of each imported file has declared, which no other file sees.
    pub imported_names: Map<FileId, Names>,
    /// The scripts' types that the text of each imported file uses.
    pub script_types_in_imports: Map<FileId, Set<String>>,
    /// The newest declaration of each of the scripts' names, for an order of battle to copy.
    pub declarations: SharedMap<EcoString, Declaration>,
    /// The signatures of the functions and methods that have a name.
    pub signatures: SharedMap<FunctionId, Signature>,
    /// The effects of every function, by its id.
    pub summaries: SharedList<Summary>,
    /// The rules that those functions are under, in the order of their first use.
    pub rules: Set<Rule>,
    pub types: Map<TypeId, ScriptType>,
    pub params: Map<EcoString, Input>,
    pub fixed_params: Vec<Field>,
    /// The settings in the order of [`Setting::ALL`], and then those that the registry adds.
    pub settings: Vec<Input>,
    pub records: Map<EcoString, Dimension>,
}

#[derive(Clone, Default)]
pub struct Names {
    pub globals: SharedMap<EcoString, GlobalId>,
    pub functions: SharedMap<EcoString, FunctionId>,
    /// What each `type Name = …;` stands for.
    pub types: Map<EcoString, Type>,
}

/// What a top-level name stands for.
#[derive(Clone)]
pub enum Declaration {
    /// A function or a type, with its text and its documentation.
    Code {
        span: Span,
        doc: EcoString,
    },
    /// `type Name = …`, whose text lacks the closing `;`.
    NamedType {
        span: Span,
        doc: EcoString,
    },
    Variable {
        is_param: bool,
    },
}

impl Symbols {
    /// The top-level names that the text of a file sees.
    pub fn names_in(&self, file: FileId) -> &Names {
        self.imported_names.get(&file).unwrap_or(&self.names)
    }

    pub fn names_in_mut(&mut self, file: FileId) -> &mut Names {
        self.imported_names.get_mut(&file).unwrap_or(&mut self.names)
    }

    /// The globals that scripts can name. The loader's own have a space in their names, which keeps them out of reach.
    pub fn variables(&self) -> impl Iterator<Item = (&str, GlobalId)> {
        self.names.globals.iter().filter(|(name, _)| !name.contains(' ')).map(|(name, &id)| (name.as_str(), id))
    }
    /// The names of all that a script can call: its own functions, native ones and built-in ones.
    pub fn function_names<'a>(&'a self, registry: &'a Registry) -> impl Iterator<Item = &'a str> {
        let declared = self.names.functions.keys().chain(registry.functions().keys()).map(EcoString::as_str);
        declared.chain(builtins::functions().map(|builtin| -> &str { builtin.name }))
    }
}

#[derive(Clone)]
pub struct Global {
    pub name: EcoString,
    pub ty: Type,
    pub is_param: bool,
    pub certainty: Certainty,
    /// The first place that assigns it.
    pub assigned_at: Option<Span>,
    /// The global of an earlier input that had this name.
    pub shadows: Option<GlobalId>,
}

/// Which code may take for granted that a global's `let` has run.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Certainty {
    None,
    /// The top-level statements after it.
    Below,
    /// All code, since no function or task can run before it.
    Everywhere,
    /// All code and the defaults of other inputs, since it has its value before the run.
    BeforeTheRun,
}

/// A value that may come from outside: a top-level `param`, or a setting of `scenario`.
#[derive(Clone)]
pub struct Input {
    pub field: Field,
    pub span: Option<Span>,
    pub(crate) global: GlobalId,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Setting {
    Step,
    Duration,
    Seed,
    OnError,
    Site,
    Application,
}

impl Setting {
    pub const ALL: [Self; 6] = [Self::Step, Self::Duration, Self::Seed, Self::OnError, Self::Site, Self::Application];

    pub fn field(self) -> Field {
        let time = |name| Field::param(name, Type::Number(Dimension::TIME));
        match self {
            Self::Step => time("step").default(0.01).range(1e-9..=1e9),
            Self::Duration => time("duration").default(f64::INFINITY).range(0.0..=f64::INFINITY),
            Self::Seed => Field::param("seed", Type::Int).default(0),
            Self::OnError => Field::param("on_error", Type::String).default("stop").one_of(["stop", "continue"]),
            Self::Site => Field::param("site", Type::Int).default(1).range(0..=65_534),
            Self::Application => Field::param("application", Type::Int).default(1).range(0..=65_534),
        }
    }
}

#[derive(Clone)]
pub struct Signature {
    pub name: EcoString,
    pub doc: EcoString,
    pub span: Span,
    /// The callee computes a default, so each parameter that has one is followed by a flag that says it is given.
    pub parameters: Vec<Field>,
    pub result: Type,
}

impl Signature {
    /// Whether a call that was checked against one of the two fits the other.
    pub fn matches(&self, other: &Self) -> bool {
        let same_defaults =
            self.parameters.iter().map(Field::is_required).eq(other.parameters.iter().map(Field::is_required));
        self.parameters == other.parameters && self.result == other.result && same_defaults
    }

    /// Whether one of its types has been refused.
    pub fn is_broken(&self) -> bool {
        self.result == Type::Unknown || self.parameters.iter().any(|parameter| *parameter.ty() == Type::Unknown)
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parameters: Vec<_> = self.parameters.iter().map(Field::to_string).collect();
        write!(f, "{}({})", self.name, parameters.join(", "))?;
        if self.result == Type::Nothing { Ok(()) } else { write!(f, " -> {}", self.result) }
    }
}

/// What a script adds to a type's schema, with all that the type inherits.
#[derive(Clone, Default)]
pub struct ScriptType {
    /// A method's place here is its slot.
    pub methods: Map<EcoString, FunctionId>,
    /// Every field with a preset, and the function for one that is no constant.
    pub presets: Map<FieldId, Option<FunctionId>>,
    /// The functions that store the defaults which are no constants, base first.
    pub defaults: Vec<(FieldId, FunctionId)>,
    pub inits: Vec<FunctionId>,
    /// Whether an `on init` may start a task or a monitor, and so must run again for a restored object.
    pub init_starts_tasks: bool,
    pub steps: Vec<FunctionId>,
    /// The functions that give each output, and the rate of each state.
    pub outputs: Map<FieldId, FunctionId>,
    pub rates: Map<FieldId, FunctionId>,
    pub constructor: Option<FunctionId>,
}
