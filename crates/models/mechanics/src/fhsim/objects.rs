//! The objects of an input file, with their initial conditions and connections.

use std::ops::Range;

use sdl::{Fault, Field, Import, Params, Role, Value, params};

use super::document::{Attribute, Element, given_twice, is_alike};
use super::value::Variables;
use crate::Map;

const REQUIRED: [&str; 3] = ["LibName", "SimObject", "Name"];

pub struct Model<'a> {
    variables: &'a Variables,
    /// The types of each. `None`, here and below, for one whose error has been reported.
    libraries: Map<String, Option<Vec<String>>>,
    objects: Map<String, Option<Object>>,
    /// The states and the inputs that have been given a value, by object and field.
    given: Map<(String, String), ()>,
}

struct Object {
    type_name: String,
    fields: Vec<Field>,
    params: Params,
    at: Range<usize>,
    has_errors: bool,
}

impl<'a> Model<'a> {
    pub fn new(variables: &'a Variables) -> Self {
        Self { variables, libraries: Map::default(), objects: Map::default(), given: Map::default() }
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
        let load = || import.use_library(&library).map_err(|fault| import.error(library_at, fault)).ok();
        let (types, mut params) =
            (self.libraries.entry(library.clone()).or_insert_with(load).as_ref()?, params![name = name]);
        let find = |written: &str| types.iter().find(|known| is_alike(known, written));
        let falling =
            find("Body.Mass").filter(|_| is_alike(&written, "Body/3DBody")).inspect(|_| params.insert("gravity", true));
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
            match self.variables.value(attribute, field, import) {
                Some(value) => params.insert(field.name(), value),
                None => has_errors = true,
            }
        }
        Some(Object { type_name, fields, params, at: element.at.clone(), has_errors })
    }

    pub fn initialise(&mut self, attribute: &Attribute, import: &mut Import) -> Option<()> {
        let is_settable = |field: &Field| field.role() == Some(Role::State) && field.is_param();
        let (name, field) = self.member(&attribute.key, "state", is_settable, attribute, import)?;
        let value = self.constant(name, &field, attribute, import)?;
        self.objects[name].as_mut().map(|object| object.params.insert(field.name(), value))
    }

    pub fn create(&mut self, import: &mut Import) {
        for Object { type_name, fields, params, at, has_errors } in self.objects.values_mut().flatten() {
            // A misspelt parameter is not reported again as a missing one.
            match fields.iter().find(|field| field.is_required() && params.get(field.name()).is_none() && !*has_errors)
            {
                Some(missing) => {
                    import.error(at.clone(), format!("this `<Lib>` needs a value for `{}`", spelt(missing)).into())
                }
                None => import.create(at.clone(), type_name, std::mem::take(params)),
            }
        }
    }

    /// The value is an output, or a constant.
    pub fn connect(&mut self, attribute: &Attribute, import: &mut Import) -> Option<()> {
        let (name, input) =
            self.member(&attribute.key, "input", |field| field.role() == Some(Role::Input), attribute, import)?;
        let (source, at) = (self.variables.text(attribute, import)?, attribute.at.clone());
        if source
            .rsplit_once('.')
            .is_none_or(|(_, port)| !port.starts_with(char::is_alphabetic) || port.contains([',', ';']))
        {
            let value = self.constant(name, &input, attribute, import)?;
            import.assign(at, (name, input.name()), value);
            return Some(());
        }
        let is_output = |field: &Field| matches!(field.role(), Some(Role::Output | Role::State));
        let (source, output) = self.member(&source, "output", is_output, attribute, import)?;
        import.connect(at, (source, output.name()), (name, input.name()));
        Some(())
    }

    fn constant(&mut self, name: &str, field: &Field, attribute: &Attribute, import: &mut Import) -> Option<Value> {
        if self.given.insert((name.into(), field.name().into()), ()).is_some() {
            import.warn(attribute.at.clone(), given_twice(&attribute.key));
        }
        self.variables.value(attribute, field, import)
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
