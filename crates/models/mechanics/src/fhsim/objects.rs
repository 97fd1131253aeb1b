//! The objects of an input file, with their initial conditions and connections.

use std::ops::Range;

use sdl::{Fault, Field, Import, Role, Value};

use super::arithmetic::evaluate;
use super::document::{Attribute, Element, given_twice, is_alike};
use super::value::expression;
use super::variables::Variables;
use crate::{BASE_NAMES, Map};

const REQUIRED: [&str; 3] = ["LibName", "SimObject", "Name"];

pub struct Model<'a> {
    variables: &'a mut Variables,
    /// Pieces of SDL text, each with its bytes of the file. They are written after the variables.
    pub statements: Vec<(Range<usize>, String)>,
    /// The types of each. `None`, here and below, for one whose error has been reported.
    libraries: Map<String, Option<Vec<String>>>,
    objects: Map<String, Option<Object>>,
    /// The states and the inputs that have been given a value, by object and field.
    given: Map<(String, String), ()>,
}

struct Object {
    type_name: String,
    fields: Vec<Field>,
    /// Its variable in the SDL text.
    declared: String,
    /// By the parameter's name, each with its bytes of the file.
    arguments: Map<String, (Range<usize>, String)>,
    at: Range<usize>,
    has_errors: bool,
}

impl<'a> Model<'a> {
    pub fn new(variables: &'a mut Variables) -> Self {
        Self {
            variables,
            statements: Vec::new(),
            libraries: Map::default(),
            objects: Map::default(),
            given: Map::default(),
        }
    }

    pub fn declare(&mut self, element: &Element, import: &mut Import) {
        if !super::expect(element, "Lib", "OBJECTS", import) {
            return;
        }
        let [library, ty, name] = REQUIRED.map(|key| {
            let attribute = element
                .attributes
                .iter()
                .rfind(|attribute| is_alike(&attribute.key, key) && !attribute.value.is_empty());
            if attribute.is_none() {
                import.error(element.at.clone(), format!("this `<Lib>` has no `{key}`").into());
            }
            Some((self.variables.text(attribute?, import)?, attribute?.at.clone()))
        });
        let Some((name, name_at)) = name else { return };
        if self.objects.contains_key(&name) {
            return import.error(name_at, format!("the `Name` \"{name}\" is given to an earlier object too").into());
        }
        let object = library.zip(ty).and_then(|(library, ty)| self.object(&name, library, ty, element, import));
        self.objects.insert(name, object);
    }

    fn object(
        &mut self,
        name: &str,
        (library, library_at): (String, Range<usize>),
        (written, type_at): (String, Range<usize>),
        element: &Element,
        import: &mut Import,
    ) -> Option<Object> {
        if !self.libraries.contains_key(&library) {
            let types = import.use_library(&library).map_err(|fault| import.error(library_at.clone(), fault)).ok();
            if !BASE_NAMES.contains(&&*library) {
                self.statements.push((library_at, format!("use library {:#};\n", Value::from(&*library))));
            }
            self.libraries.insert(library.clone(), types);
        }
        let types = self.libraries[&library].as_ref()?;
        let find = |written: &str| types.iter().find(|known| is_alike(known, written));
        let falling = find("Body.Mass").filter(|_| is_alike(&written, "Body/3DBody"));
        let mut arguments = Map::default();
        arguments.insert("name".to_owned(), (element.at.clone(), format!("{:#}", Value::from(name))));
        if falling.is_some() {
            arguments.insert("gravity".to_owned(), (type_at.clone(), "true".to_owned()));
        }
        let Some(type_name) = falling.or(find(&written)).cloned() else {
            let known: Vec<_> = types.iter().map(|known| known.replace('.', "/")).collect();
            let unknown = Fault::from(format!("the library \"{library}\" has no `SimObject` \"{written}\""));
            import.error(
                type_at,
                unknown.offer(&written, known.iter().map(String::as_str)).hint(format!("it has {}", known.join(", "))),
            );
            return None;
        };
        let (fields, mut given, mut has_errors) = (import.fields(&type_name).ok()?, Vec::new(), false);
        for attribute in
            element.attributes.iter().filter(|attribute| REQUIRED.iter().all(|key| !is_alike(&attribute.key, key)))
        {
            let Some(field) =
                field(&fields, Field::is_param, (&written, "parameter", &attribute.key), attribute, import)
            else {
                has_errors = true;
                continue;
            };
            if given.contains(&field.name()) {
                import.warn(attribute.at.clone(), given_twice(&attribute.key));
            }
            given.push(field.name());
            match expression(attribute, field, self.variables, import) {
                Some(text) => _ = arguments.insert(field.name().into(), (attribute.at.clone(), text)),
                None => has_errors = true,
            }
        }
        let declared = import.declare(name);
        Some(Object { type_name, fields, declared, arguments, at: element.at.clone(), has_errors })
    }

    pub fn initialise(&mut self, attribute: &Attribute, import: &mut Import) -> Option<()> {
        let is_settable = |field: &Field| field.role() == Some(Role::State) && field.is_param();
        let (name, field) = self.member(&attribute.key, "state", is_settable, attribute, import)?;
        let text = self.constant(name, &field, attribute, import)?;
        self.objects[name].as_mut()?.arguments.insert(field.name().into(), (attribute.at.clone(), text));
        Some(())
    }

    pub fn create(&mut self, import: &mut Import) {
        for Object { type_name, fields, declared, arguments, at, has_errors } in self.objects.values().flatten() {
            let missing = fields.iter().find(|field| field.is_required() && !arguments.contains_key(field.name()));
            // A misspelt parameter is not reported again as a missing one.
            if let Some(missing) = missing.filter(|_| !has_errors) {
                import.error(at.clone(), format!("this `<Lib>` needs a value for `{}`", spelt(missing)).into());
            }
            self.statements.push((at.clone(), format!("let {declared} = create {type_name}(")));
            for (index, (name, (at, text))) in arguments.iter().enumerate() {
                let comma = if index == 0 { "" } else { ", " };
                self.statements.push((at.clone(), format!("{comma}{name} = {text}")));
            }
            self.statements.push((at.clone(), ");\n".into()));
        }
    }

    /// The value is an output, or a constant.
    pub fn connect(&mut self, attribute: &Attribute, import: &mut Import) -> Option<()> {
        let (name, input) =
            self.member(&attribute.key, "input", |field| field.role() == Some(Role::Input), attribute, import)?;
        let target = format!("{}.{}", self.objects[name].as_ref()?.declared, input.name());
        let source = self.variables.substituted(&attribute.value, &attribute.at, import)?;
        if source
            .rsplit_once('.')
            .is_none_or(|(_, port)| !port.starts_with(char::is_alphabetic) || port.contains([',', ';']))
            || evaluate(&source).is_some()
        {
            let text = self.constant(name, &input, attribute, import)?;
            self.statements.push((attribute.at.clone(), format!("{target} = {text};\n")));
            return Some(());
        }
        let is_output = |field: &Field| matches!(field.role(), Some(Role::Output | Role::State));
        let (source, output) = self.member(&source, "output", is_output, attribute, import)?;
        self.variables.fix_those_in(&attribute.value);
        let source = format!("{}.{}", self.objects[source].as_ref()?.declared, output.name());
        self.statements.push((attribute.at.clone(), format!("connect({source}, {target});\n")));
        Some(())
    }

    fn constant(&mut self, name: &str, field: &Field, attribute: &Attribute, import: &mut Import) -> Option<String> {
        if self.given.insert((name.into(), field.name().into()), ()).is_some() {
            import.warn(attribute.at.clone(), given_twice(&attribute.key));
        }
        expression(attribute, field, self.variables, import)
    }

    /// Reads `object.Field`.
    fn member<'t>(
        &self,
        text: &'t str,
        what: &str,
        is_one: fn(&Field) -> bool,
        attribute: &Attribute,
        import: &mut Import,
    ) -> Option<(&'t str, Field)> {
        let fault = match text.rsplit_once('.').map(|(name, key)| (name, key, self.objects.get(name))) {
            Some((name, key, Some(object))) => {
                return field(&object.as_ref()?.fields, is_one, (name, what, key), attribute, import)
                    .map(|field| (name, field.clone()));
            }
            Some((name, ..)) => {
                Fault::from(format!("there is no object `{name}`")).offer(name, self.objects.keys().map(String::as_str))
            }
            None => format!("expected an object and its {what}, with a point between them, found `{text}`").into(),
        };
        import.error(attribute.at.clone(), fault);
        None
    }
}

fn field<'f>(
    fields: &'f [Field],
    is_one: fn(&Field) -> bool,
    (owner, what, key): (&str, &str, &str),
    attribute: &Attribute,
    import: &mut Import,
) -> Option<&'f Field> {
    let found = fields.iter().filter(|field| is_one(field)).find(|field| is_alike(field.name(), key));
    if found.is_none() {
        let known: Vec<_> = fields.iter().filter(|field| is_one(field)).map(spelt).collect();
        let unknown =
            Fault::from(format!("`{owner}` has no {what} `{key}`")).offer(key, known.iter().map(String::as_str));
        import.error(
            attribute.at.clone(),
            if known.is_empty() { unknown } else { unknown.hint(format!("it has {}", known.join(", "))) },
        );
    }
    found
}

/// `relaxed_length` is `RelaxedLength`.
fn spelt(field: &Field) -> String {
    field
        .name()
        .split('_')
        .flat_map(|word| word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)))
        .collect()
}
