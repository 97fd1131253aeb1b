//! FhSim's input files, which become SDL text: a `param` for each variable, and a `create` for each object.

mod arithmetic;
mod document;
mod integration;
mod objects;
mod value;
mod variables;

use sdl::{Fault, Import};

use document::{Attribute, Element, is_alike};
use variables::Variables;

const SECTIONS: [&str; 5] = ["VARIABLES", "OBJECTS", "INITIALIZATION", "INTERCONNECTIONS", "INTEGRATION"];

pub fn import(import: &mut Import) {
    let Some(top) = document::parse(import) else { return };
    let sections = top.iter().flat_map(|element| {
        if is_alike(&element.name, "Contents") { &element.children[..] } else { std::slice::from_ref(element) }
    });
    let [variables, objects, conditions, connections, integration] =
        SECTIONS.map(|name| sections.clone().filter(|section| is_alike(&section.name, name)).collect::<Vec<_>>());
    if objects.is_empty() {
        let at = top.first().map(|element| element.at.clone()).unwrap_or_default();
        return import.error(at, "this file has no `<OBJECTS>`, alone or inside `<Contents>`".into());
    }
    for Element { name, at, attributes, .. } in sections {
        if SECTIONS.iter().all(|known| !is_alike(name, known)) {
            import.warn(at.clone(), Fault::from(format!("`<{name}>` is not read")).offer(name, SECTIONS));
            continue;
        }
        for Attribute { key, at, .. } in attributes {
            let fault = Fault::from(format!("`{key}` is not read"));
            import.warn(at.clone(), fault.hint(format!("give it to an element inside `<{name}>`")));
        }
    }

    // No variable or object may hide the function that the text calls.
    import.declare("connect");
    let mut variables = Variables::new(
        variables.iter().flat_map(|section| &section.children).flat_map(|child| &child.attributes),
        import,
    );
    let mut model = objects::Model::new(&mut variables);
    for element in objects.iter().flat_map(|section| &section.children) {
        model.declare(element, import);
    }
    for attribute in attributes(&conditions, "InitialCondition", import) {
        model.initialise(attribute, import);
    }
    model.create(import);
    for attribute in attributes(&connections, "Connection", import) {
        model.connect(attribute, import);
    }
    let statements = model.statements;
    integration::read(&attributes(&integration, "Engine", import), &mut variables, import);

    variables.write(import);
    for (at, text) in statements {
        import.write(at, &text);
    }
}

/// Of the one kind of element that these sections hold.
fn attributes<'a>(sections: &[&'a Element], wanted: &str, import: &mut Import) -> Vec<&'a Attribute> {
    let children = sections.iter().flat_map(|section| section.children.iter().map(|child| (&section.name, child)));
    children
        .filter(|(section, child)| expect(child, wanted, section, import))
        .flat_map(|(_, child)| &child.attributes)
        .collect()
}

fn expect(element: &Element, wanted: &str, section: &str, import: &mut Import) -> bool {
    let is_wanted = is_alike(&element.name, wanted);
    if !is_wanted {
        import.error(
            element.at.clone(),
            format!("`<{section}>` holds only `<{wanted}>`, and no `<{}>`", element.name).into(),
        );
    } else if let Some(child) = element.children.first() {
        import.error(
            child.at.clone(),
            format!("`<{wanted}>` has only attributes, and holds no `<{}>`", child.name).into(),
        );
    }
    is_wanted
}
