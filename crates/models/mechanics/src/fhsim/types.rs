//! Which type a `<Lib>` means: that of its library if there is one, and else one that a script declares.

use sdl::{Fault, Field, Import, Value};

use super::objects::{Spanned, unknown_name};
use super::xml::is_alike;
use crate::{Map, Set, base};

#[derive(Default)]
pub struct Types {
    /// The names of each library's types, or why it could not be loaded.
    libraries: Map<String, Result<Vec<String>, Fault>>,
    /// The libraries whose failure has been reported.
    reported: Set<String>,
    /// Whether each type that has been found is a script's.
    is_scripted: Map<String, bool>,
}

pub struct FoundType {
    pub name: String,
    pub fields: Vec<Field>,
    /// Whether it is FhSim's `Body/3DBody`, which is a mass that falls.
    pub has_gravity: bool,
}

impl Types {
    /// A library that is loaded adds its `use library` to `statements`.
    ///
    /// While the scripts' types are not known, this gives `None` with no error, because the file will be imported again.
    pub fn find(
        &mut self,
        library: &Spanned,
        sim_object: &Spanned,
        statements: &mut Vec<Spanned>,
        import: &mut Import,
    ) -> Option<FoundType> {
        let in_library = self.load(library, statements, import);
        let falling_mass = named(in_library, "Body.Mass").filter(|_| is_alike(&sim_object.text, "Body/3DBody"));
        let has_gravity = falling_mass.is_some();
        if let Some(name) = falling_mass.or(named(in_library, &sim_object.text)) {
            self.note_use(&name, false, sim_object, import)?;
            return Some(FoundType { fields: import.fields(&name).ok()?, name, has_gravity });
        }
        let in_scripts = import.script_types()?;
        let Some(name) = named(&in_scripts, &sim_object.text) else {
            self.report_unknown(library, sim_object, &in_scripts, import);
            return None;
        };
        self.note_use(&name, true, sim_object, import)?;
        Some(FoundType { fields: import.use_script_type(&name)?, name, has_gravity: false })
    }

    /// Loads a library at its first use, and gives the names of its types. One that cannot be loaded has none.
    fn load(&mut self, library: &Spanned, statements: &mut Vec<Spanned>, import: &mut Import) -> &[String] {
        let name = library.text.as_str();
        if !self.libraries.contains_key(name) {
            let types = import.use_library(name);
            if types.is_ok() && !base::NAMES.contains(&name) {
                statements.push(Spanned::new(&library.at, format!("use library {:#};\n", Value::from(name))));
            }
            self.libraries.insert(name.into(), types);
        }
        self.libraries[name].as_deref().unwrap_or_default()
    }

    /// In the SDL text, one name can mean only one type.
    fn note_use(&mut self, name: &str, is_scripted: bool, sim_object: &Spanned, import: &mut Import) -> Option<()> {
        if *self.is_scripted.entry(name.into()).or_insert(is_scripted) != is_scripted {
            let fault = Fault::from(format!("this file uses both a library's `{name}` and a script's"));
            import.error(sim_object.at.clone(), fault.hint("give the script's type another name"));
            return None;
        }
        Some(())
    }

    fn report_unknown(&mut self, library: &Spanned, sim_object: &Spanned, in_scripts: &[String], import: &mut Import) {
        let written = &sim_object.text;
        let (at, mut fault) = match &self.libraries[&library.text] {
            Ok(types) => {
                let known: Vec<_> = types.iter().map(|known| known.replace('.', "/")).collect();
                let message = format!("the library \"{}\" has no `SimObject` \"{written}\"", library.text);
                (&sim_object.at, unknown_name(message, written, &known))
            }
            Err(fault) if self.reported.insert(library.text.clone()) => (&library.at, fault.clone()),
            Err(_) => return,
        };
        if !in_scripts.is_empty() {
            fault = fault.hint(format!("no script declares a type `{written}` either"));
            fault = fault.offer(written, in_scripts.iter().map(String::as_str));
        }
        import.error(at.clone(), fault);
    }
}

/// Scripts may have two types whose names differ only in letter case, so the exact name comes first.
fn named(types: &[String], written: &str) -> Option<String> {
    let exact = types.iter().find(|known| *known == written);
    exact.or_else(|| types.iter().find(|known| is_alike(known, written))).cloned()
}
