//! FhSim's input files, which become SDL text: a `param` for each variable, and a `create` for each object.
//!
//! Throughout this module, a function that takes the [`Import`] and gives `None` has reported an error.

mod arithmetic;
mod integration;
mod objects;
mod types;
mod value;
mod variables;
mod xml;

use sdl::{Fault, Import};
use sdl_xml::{Document, Element};

use objects::Model;
use variables::Variables;
use xml::{Attribute, attributes, expect_leaf, is_alike};

const SECTIONS: [&str; 5] = ["VARIABLES", "OBJECTS", "INITIALIZATION", "INTERCONNECTIONS", "INTEGRATION"];

pub fn import(import: &mut Import) {
    let Some(document) = xml::parse(import) else { return };
    let sections = Sections::of(&document);
    if sections.named("OBJECTS").next().is_none() {
        let at = document.root().children().next().map(Element::name_range).unwrap_or_default();
        return import.error(at, "this file has no `<OBJECTS>`, alone or inside `<Contents>`".into());
    }
    sections.warn_of_unread(import);

    // No variable or object may hide the function that the generated text calls.
    import.declare("connect");
    let definitions: Vec<_> = sections.named("VARIABLES").flat_map(Element::children).flat_map(attributes).collect();
    let mut variables = Variables::new(&definitions, import);

    let mut model = Model::new(&mut variables);
    for element in sections.named("OBJECTS").flat_map(Element::children) {
        model.add_object(element, import);
    }
    for attribute in sections.attributes("INITIALIZATION", "InitialCondition", import) {
        model.add_initial_condition(&attribute, import);
    }
    model.create_objects(import);
    for attribute in sections.attributes("INTERCONNECTIONS", "Connection", import) {
        model.add_connection(&attribute, import);
    }
    let statements = model.statements;
    integration::read(&sections.attributes("INTEGRATION", "Engine", import), &mut variables, import);

    // The variables stand first in the text, but how each is declared depends on all its uses.
    variables.write(import);
    for statement in statements {
        import.write(statement.at, &statement.text);
    }
}

/// The elements at the top of the file, or inside `<Contents>`. A section may come more than once.
struct Sections<'a>(Vec<Element<'a>>);

impl<'a> Sections<'a> {
    fn of(document: &'a Document) -> Self {
        let mut sections = Vec::new();
        for element in document.root().children() {
            if is_alike(element.name(), "Contents") {
                sections.extend(element.children());
            } else {
                sections.push(element);
            }
        }
        Self(sections)
    }

    fn named(&self, name: &str) -> impl Iterator<Item = Element<'a>> {
        self.0.iter().copied().filter(move |section| is_alike(section.name(), name))
    }

    /// The attributes of all the elements in a section, each of which must be named `element_name`.
    fn attributes(&self, name: &str, element_name: &str, import: &mut Import) -> Vec<Attribute<'a>> {
        let mut found = Vec::new();
        for section in self.named(name) {
            for element in section.children() {
                if expect_leaf(element, element_name, section.name(), import) {
                    found.extend(attributes(element));
                }
            }
        }
        found
    }

    fn warn_of_unread(&self, import: &mut Import) {
        for &section in &self.0 {
            let name = section.name();
            if !SECTIONS.iter().any(|known| is_alike(name, known)) {
                import.warn(section.name_range(), Fault::from(format!("`<{name}>` is not read")).offer(name, SECTIONS));
                continue;
            }
            for Attribute { key, at, .. } in attributes(section) {
                let fault = Fault::from(format!("`{key}` is not read"));
                import.warn(at, fault.hint(format!("give it to an element inside `<{name}>`")));
            }
        }
    }
}
