//! The objects of an input file, with their initial conditions and connections.

use std::ops::Range;

use sdl::{Fault, Field, Import, Role, Value};
use sdl_xml::Element;

use super::arithmetic::evaluate;
use super::types::Types;
use super::value::expression;
use super::variables::Variables;
use super::xml::{Attribute, attributes, expect_leaf, given_twice, is_alike};
use crate::{Map, Set};

/// The attributes of a `<Lib>` that are not parameters.
const REQUIRED: [&str; 3] = ["LibName", "SimObject", "Name"];

pub struct Model<'a> {
    variables: &'a mut Variables,
    /// The SDL text so far. It is written later, because the variables must come first.
    pub statements: Vec<Spanned>,
    types: Types,
    /// By name. An object whose type is unknown is `None`, so that its uses give no further errors.
    objects: Map<String, Option<Object>>,
    /// The states and the inputs that have been given a constant, each as `object.field`.
    assigned: Set<String>,
}

/// Some text, with the bytes of the file that it stands for.
pub struct Spanned {
    pub at: Range<usize>,
    pub text: String,
}

struct Object {
    type_name: String,
    fields: Vec<Field>,
    /// The name of its variable in the SDL text.
    identifier: String,
    /// The SDL expression for each parameter, by the parameter's name.
    arguments: Map<String, Spanned>,
    at: Range<usize>,
    has_errors: bool,
}

/// The kind of field that an attribute must name.
#[derive(Clone, Copy)]
enum Wanted {
    Parameter,
    State,
    Input,
    Output,
}

/// What `object.Field` refers to.
struct Member<'t> {
    object: &'t str,
    field: Field,
    /// The same, as SDL writes it.
    expression: String,
}

impl<'a> Model<'a> {
    pub fn new(variables: &'a mut Variables) -> Self {
        Self {
            variables,
            statements: Vec::new(),
            types: Types::default(),
            objects: Map::default(),
            assigned: Set::default(),
        }
    }

    /// Reads a `<Lib>`.
    pub fn add_object(&mut self, element: Element, import: &mut Import) {
        if !expect_leaf(element, "Lib", "OBJECTS", import) {
            return;
        }
        let attributes = attributes(element);
        let [library, sim_object, name] = REQUIRED.map(|key| self.required(key, element, &attributes, import));
        let Some(name) = name else { return };
        if self.objects.contains_key(&name.text) {
            let message = format!("the `Name` \"{}\" is given to an earlier object too", name.text);
            return import.error(name.at, message.into());
        }
        let mut object = None;
        if let (Some(library), Some(sim_object)) = (library, sim_object) {
            object = self.new_object(&name.text, &library, &sim_object, element.name_range(), import);
            if let Some(object) = &mut object {
                self.read_parameters(object, &sim_object.text, &attributes, import);
            }
        }
        self.objects.insert(name.text, object);
    }

    fn required(&mut self, key: &str, element: Element, all: &[Attribute], import: &mut Import) -> Option<Spanned> {
        let Some(attribute) = all.iter().rfind(|attribute| is_alike(attribute.key, key) && !attribute.value.is_empty())
        else {
            import.error(element.name_range(), format!("this `<Lib>` has no `{key}`").into());
            return None;
        };
        Some(Spanned::new(&attribute.at, self.variables.constant_text(attribute, import)?))
    }

    fn new_object(
        &mut self,
        name: &str,
        library: &Spanned,
        sim_object: &Spanned,
        at: Range<usize>,
        import: &mut Import,
    ) -> Option<Object> {
        let found = self.types.find(library, sim_object, &mut self.statements, import)?;
        let mut arguments = Map::default();
        arguments.insert("name".into(), Spanned::new(&at, format!("{:#}", Value::from(name))));
        if found.has_gravity {
            arguments.insert("gravity".into(), Spanned::new(&sim_object.at, "true"));
        }
        let identifier = import.declare(name);
        Some(Object { type_name: found.name, fields: found.fields, identifier, arguments, at, has_errors: false })
    }

    fn read_parameters(&mut self, object: &mut Object, sim_object: &str, all: &[Attribute], import: &mut Import) {
        let mut given = Set::default();
        for attribute in all.iter().filter(|attribute| !REQUIRED.iter().any(|key| is_alike(attribute.key, key))) {
            let field = match Wanted::Parameter.find(&object.fields, sim_object, attribute.key) {
                Ok(field) => field,
                Err(fault) => {
                    import.error(attribute.at.clone(), fault);
                    object.has_errors = true;
                    continue;
                }
            };
            if !given.insert(field.name()) {
                import.warn(attribute.at.clone(), given_twice(attribute.key));
            }
            if let Some(text) = expression(attribute, field, self.variables, import) {
                object.arguments.insert(field.name().into(), Spanned::new(&attribute.at, text));
            } else {
                object.has_errors = true;
            }
        }
    }

    /// Reads an attribute of an `<InitialCondition>`, which becomes an argument of the object's `create`.
    pub fn add_initial_condition(&mut self, attribute: &Attribute, import: &mut Import) {
        if let Some(state) = self.member(attribute.key, Wanted::State, &attribute.at, import)
            && let Some(text) = self.constant(&state, attribute, import)
            && let Some(object) = &mut self.objects[state.object]
        {
            object.arguments.insert(state.field.name().into(), Spanned::new(&attribute.at, text));
        }
    }

    /// Adds a `create` for each object, once all initial conditions have been read.
    pub fn create_objects(&mut self, import: &mut Import) {
        for Object { type_name, fields, identifier, arguments, at, has_errors } in self.objects.values().flatten() {
            let missing = fields.iter().find(|field| field.is_required() && !arguments.contains_key(field.name()));
            // A misspelt parameter is not reported again as a missing one.
            if !has_errors && let Some(missing) = missing {
                import.error(at.clone(), format!("this `<Lib>` needs a value for `{}`", fhsim_name(missing)).into());
            }
            self.statements.push(Spanned::new(at, format!("let {identifier} = create {type_name}(")));
            for (index, (name, argument)) in arguments.iter().enumerate() {
                let comma = if index == 0 { "" } else { ", " };
                self.statements.push(Spanned::new(&argument.at, format!("{comma}{name} = {}", argument.text)));
            }
            self.statements.push(Spanned::new(at, ");\n"));
        }
    }

    /// Reads an attribute of a `<Connection>`. Its key is an input, and its value is an output or a constant.
    pub fn add_connection(&mut self, attribute: &Attribute, import: &mut Import) {
        let Attribute { key, value, at } = attribute;
        let Some(input) = self.member(key, Wanted::Input, at, import) else { return };
        let Some(source) = self.variables.substitute(value, at, import) else { return };
        if !names_a_port(&source) {
            if let Some(text) = self.constant(&input, attribute, import) {
                self.statements.push(Spanned::new(at, format!("{} = {text};\n", input.expression)));
            }
        } else if let Some(output) = self.member(&source, Wanted::Output, at, import) {
            self.variables.fix_those_in(value);
            self.statements.push(Spanned::new(at, format!("connect({}, {});\n", output.expression, input.expression)));
        }
    }

    /// The SDL expression for the value that an attribute gives to a state or an input.
    fn constant(&mut self, target: &Member, attribute: &Attribute, import: &mut Import) -> Option<String> {
        if !self.assigned.insert(target.expression.clone()) {
            import.warn(attribute.at.clone(), given_twice(attribute.key));
        }
        expression(attribute, &target.field, self.variables, import)
    }

    /// Resolves `object.Field`.
    fn member<'t>(&self, text: &'t str, wanted: Wanted, at: &Range<usize>, import: &mut Import) -> Option<Member<'t>> {
        let mut refuse = |fault: Fault| {
            import.error(at.clone(), fault);
            None
        };
        let Some((name, key)) = text.rsplit_once('.') else {
            let noun = wanted.noun();
            return refuse(
                format!("expected an object and its {noun}, with a point between them, found `{text}`").into(),
            );
        };
        let Some(object) = self.objects.get(name) else {
            let names = self.objects.keys().map(String::as_str);
            return refuse(Fault::from(format!("there is no object `{name}`")).offer(name, names));
        };
        let object = object.as_ref()?;
        match wanted.find(&object.fields, name, key) {
            Ok(field) => {
                let expression = format!("{}.{}", object.identifier, field.name());
                Some(Member { object: name, field: field.clone(), expression })
            }
            Err(fault) => refuse(fault),
        }
    }
}

impl Spanned {
    pub fn new(at: &Range<usize>, text: impl Into<String>) -> Self {
        Self { at: at.clone(), text: text.into() }
    }
}

impl Wanted {
    /// The field of this kind that `key` names. `owner` is the name of the type or the object, for the error.
    fn find<'f>(self, fields: &'f [Field], owner: &str, key: &str) -> Result<&'f Field, Fault> {
        let candidates = || fields.iter().filter(|field| self.includes(field));
        // A script's type may have both `k` and `K`.
        let exact = candidates().find(|field| field.name() == key);
        exact.or_else(|| candidates().find(|field| is_alike(field.name(), key))).ok_or_else(|| {
            let known: Vec<_> = candidates().map(fhsim_name).collect();
            unknown_name(format!("`{owner}` has no {} `{key}`", self.noun()), key, &known)
        })
    }

    fn includes(self, field: &Field) -> bool {
        match self {
            Self::Parameter => field.is_param(),
            Self::State => field.role() == Some(Role::State) && field.is_param(),
            Self::Input => field.role() == Some(Role::Input),
            Self::Output => matches!(field.role(), Some(Role::Output | Role::State)),
        }
    }

    fn noun(self) -> &'static str {
        match self {
            Self::Parameter => "parameter",
            Self::State => "state",
            Self::Input => "input",
            Self::Output => "output",
        }
    }
}

/// Whether the value of a connection has the form `object.Port`, and is no number or vector such as `1.e3`.
fn names_a_port(text: &str) -> bool {
    let is_name = |port: &str| port.starts_with(char::is_alphabetic) && !port.contains([',', ';']);
    text.rsplit_once('.').is_some_and(|(_, port)| is_name(port)) && evaluate(text).is_none()
}

pub fn unknown_name(message: String, wrong: &str, known: &[String]) -> Fault {
    let fault = Fault::from(message).offer(wrong, known.iter().map(String::as_str));
    if known.is_empty() { fault } else { fault.hint(format!("it has {}", known.join(", "))) }
}

/// A field's name as FhSim spells it: `relaxed_length` is `RelaxedLength`.
fn fhsim_name(field: &Field) -> String {
    let mut name = String::new();
    for word in field.name().split('_') {
        let mut letters = word.chars();
        if let Some(first) = letters.next() {
            name.extend(first.to_uppercase().chain(letters));
        }
    }
    name
}
