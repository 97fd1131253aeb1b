//! Turns a file that an importer reads into a script that gives the same run.

mod file_paths;

use std::path::Path;

use sdl_syntax::tree::{Item, Variable};
use sdl_syntax::{FileId, parse};

use crate::{Engine, Error, Fault, Params, Program, Type, Value, printable};

/// A file that an importer has written as SDL text, from [`Engine::convert`].
#[derive(Clone, Debug)]
pub struct Conversion {
    engine: Engine,
    /// The file with its own values. Each set of `param`s starts from this again.
    original: Program,
    /// The file as it is imported for `params`, which differs if they reach a fixed `param`.
    program: Program,
    params: Params,
}

impl Engine {
    /// Imports and checks a file, such as FhSim's XML, in order to write it as a script.
    ///
    /// It fails for a file with no script form: one that no importer takes, or that only adds types.
    pub fn convert(&self, path: impl AsRef<Path>) -> Result<Conversion, Error> {
        let path = path.as_ref();
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        if extension == "sdl" {
            return Err(Error::plain(format!("`{}` is a script already", path.display())));
        }
        if !self.registry.importers.contains_key(extension.as_str()) {
            let known: Vec<_> = self.registry.importers.keys().map(|known| format!("`.{known}`")).collect();
            let fault = no_script_form(&path.display().to_string(), "no importer takes this kind of file");
            return Err(fault.hint(format!("there are importers for {}", known.join(", "))).into());
        }
        let program = self.compile_file(path)?;
        imported_text(&program)?;
        Ok(Conversion { engine: self.clone(), original: program.clone(), program, params: Params::default() })
    }
}

impl Conversion {
    /// The imported file, with its `param`s, its warnings and the files that it reads.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// Makes these values the defaults of the script's `param`s, in place of any from an earlier call.
    ///
    /// For a [fixed `param`](crate::Import::fix_param), the file is imported again with the value.
    pub fn with_params(mut self, params: &Params) -> Result<Self, Error> {
        self.program = self.original.clone();
        if let Some(variants) = &self.original.variants
            && let Some(variant) = variants.program_for(&self.original, params)?
        {
            self.program = variant;
        }
        self.params = Params::default();
        for (name, value) in params.iter() {
            self.params.insert(name, self.program.param(name)?.admit(value)?);
        }
        Ok(self)
    }

    /// The text of the script. `folder` is where it will be kept: it names other files by their paths from there.
    ///
    /// The script is checked, and is given only if it can stand without the imported file.
    pub fn script(&self, folder: impl AsRef<Path>) -> Result<String, Error> {
        let text = self.with_new_defaults(imported_text(&self.program)?);
        let text = file_paths::seen_from(folder.as_ref(), &text, &self.program)?;
        let script = format!("{}\n{}\n", self.heading(), text.trim());
        let script = sdl_syntax::format(&script).unwrap_or(script);
        self.verify(&script, folder.as_ref())?;
        Ok(script)
    }

    /// A comment that names the file, and the values which a reader can no longer change in one place.
    fn heading(&self) -> String {
        let file_name = Path::new(self.program.name()).file_name().unwrap_or_default().to_string_lossy();
        let mut heading = format!("// Converted from {}.\n", printable(&file_name));
        let fixed_params = self.program.compiled.fixed_params();
        if !fixed_params.is_empty() {
            heading += "// These values are built into the text below. To change one, convert the file again.\n";
        }
        for field in fixed_params {
            let value = field.default_value().cloned().unwrap_or_default();
            heading += &format!("//     {} = {value:#}\n", printable(field.name()));
        }
        heading
    }

    fn with_new_defaults(&self, text: &str) -> String {
        let mut changed = String::new();
        let mut copied = 0;
        for item in parse(FileId(0), text, self.engine.limits.nesting).script.items {
            if let Item::Param(param) = item
                && let Some(value) = self.params.get(&param.name.text)
                && let Ok(field) = self.program.param(&param.name.text)
            {
                let name_end = param.name.span.range().end;
                changed += &text[copied..name_end];
                changed += &annotation_and_default(&param, field.ty(), value);
                let type_end = param.ty.map_or(name_end, |ty| ty.span.range().end);
                copied = param.default.map_or(type_end, |default| default.span.range().end);
            }
        }
        changed + &text[copied..]
    }

    /// An importer can do things that its text does not say, and the script would then silently be another scenario.
    fn verify(&self, script: &str, folder: &Path) -> Result<(), Fault> {
        let name = self.program.name();
        let converted =
            self.engine.compile(&folder.join("<converted>").to_string_lossy(), script).map_err(|error| {
                let first = error.diagnostics().iter().find(|found| found.severity() == crate::Severity::Error);
                let fault = no_script_form(name, "its text does not compile without it");
                fault.hint(first.map_or("", |first| first.message()))
            })?;
        if converted.compiled.registry.types().len() != self.program.compiled.registry.types().len() {
            return Err(no_script_form(name, "it adds types, which its text does not declare"));
        }
        for (param, value) in self.params.iter() {
            if converted.param(param).is_ok_and(|field| field.default_value() != Some(value)) {
                let fault = Fault::from(format!("the script cannot have this value as the default of `{param}`"));
                return Err(fault.hint("give the value when the script is run"));
            }
        }
        Ok(())
    }
}

/// What the importer has written for the program's own file.
fn imported_text(program: &Program) -> Result<&str, Fault> {
    let mut sources = program.compiled.sources.all();
    match sources.find(|source| source.is_imported() && source.identity == program.text.identity) {
        Some(source) if !source.text.trim().is_empty() => Ok(&source.text),
        _ => {
            let fault = no_script_form(program.name(), "it holds types or data, and no scenario");
            Err(fault.hint(format!("a script takes it with `use {:#};`", Value::from(program.name()))))
        }
    }
}

/// What follows the name of a `param` whose default is `value`.
fn annotation_and_default(param: &Variable, ty: &Type, value: &Value) -> String {
    // An empty list has no type of its own, and it may be deep inside a value.
    let needs_a_type = param.ty.is_some() || matches!(ty, Type::List(_) | Type::Map(..) | Type::Record(_));
    if needs_a_type { format!(": {ty} = {value:#}") } else { format!(" = {value:#}") }
}

fn no_script_form(name: &str, reason: &str) -> Fault {
    Fault::from(format!("`{name}` has no script form: {reason}"))
}
