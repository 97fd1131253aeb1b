//! Files other than scripts, which `use` hands to an importer by their extension.

use std::ops::Range;

use crate::engine::{Map, Registry, Set};
use crate::{Catalog, Fault, Field, Function, ObjectType, Params, Value};

/// One file on its way into a program. Whatever an importer adds belongs to that program alone.
///
/// An importer adds types and catalogs, and [writes](Self::write) the rest of the file as SDL text. That text is
/// checked and run as a script is, but each error in it points to the bytes of the file that it was written for.
pub struct Import<'a> {
    request: ImportRequest<'a>,
    registry: &'a mut Registry,
    files: &'a mut dyn ImportFiles,
    imported: Imported,
    errors: usize,
    /// The settings of `scenario`, by name.
    settings: Map<String, Setting>,
    /// The type of each object that [`create`](Self::create) has made, by the object's name.
    created: Map<String, String>,
    declared: Set<String>,
}

struct Setting {
    at: Range<usize>,
    /// The value, as SDL text.
    text: String,
}

/// What an importer is given.
#[derive(Clone, Copy)]
pub struct ImportRequest<'a> {
    pub text: &'a str,
    /// Whether the file is the whole scenario, and no script uses it.
    pub is_scenario: bool,
    /// The values that the host has given to the file's fixed `param`s.
    pub given: &'a Params,
    /// The words that the text must not declare.
    pub reserved: &'a [&'a str],
    /// This is `None` until the scripts have been checked.
    pub script_types: Option<&'a ScriptTypes>,
}

/// The fields of each type that the scripts declare, by the type's name.
pub type ScriptTypes = Map<String, Vec<Field>>;

/// How an importer reaches the files that its own file names.
pub trait ImportFiles: Send + Sync {
    /// The text of a file, by its path from the imported file.
    fn read(&mut self, path: &str) -> Result<String, Fault>;

    /// The sorted names of the files in a folder that have this extension.
    fn list(&mut self, folder: &str, extension: &str) -> Result<Vec<String>, Fault>;
}

/// For a text that no file holds, so that no path can start from it.
pub(crate) struct NoFiles;

impl ImportFiles for NoFiles {
    fn read(&mut self, path: &str) -> Result<String, Fault> {
        Err(format!("cannot read \"{path}\": this text is part of a model, and has no folder").into())
    }

    fn list(&mut self, folder: &str, _extension: &str) -> Result<Vec<String>, Fault> {
        Err(format!("cannot list \"{folder}\": this text is part of a model, and has no folder").into())
    }
}

/// What an importer has made of a file.
#[derive(Default)]
pub struct Imported {
    pub remarks: Vec<Remark>,
    pub script: String,
    /// Where each piece of `script` starts, with the bytes of the file that it stands for.
    pub origins: Vec<(usize, Range<usize>)>,
    /// The `param`s whose values are built into `script`. Each has that value as its default.
    pub fixed_params: Vec<Field>,
    /// Whether the importer has asked for the scripts' types before they were known, and so must run again.
    pub needs_script_types: bool,
    /// The names in `script` that mean a script's type, even if a registered type has that name too.
    pub used_script_types: Vec<String>,
}

/// An error or a warning, with its bytes of the file.
pub struct Remark {
    pub is_error: bool,
    pub at: Range<usize>,
    pub fault: Fault,
}

/// Further errors and warnings are left out, so that the first stay in sight.
const MAX_DIAGNOSTICS: usize = 100;

impl<'a> ImportRequest<'a> {
    pub fn run(
        self,
        registry: &'a mut Registry,
        files: &'a mut dyn ImportFiles,
        importer: impl FnOnce(&mut Import<'a>),
    ) -> Imported {
        let mut import = Import {
            request: self,
            registry,
            files,
            imported: Imported::default(),
            errors: 0,
            settings: Map::default(),
            created: Map::default(),
            declared: Set::default(),
        };
        importer(&mut import);
        import.finish()
    }
}

impl<'a> Import<'a> {
    /// Puts the settings in front of all else, where a reader looks for them.
    fn finish(mut self) -> Imported {
        let script = std::mem::take(&mut self.imported.script);
        let origins = std::mem::take(&mut self.imported.origins);
        let count = self.settings.len();
        for (index, (name, Setting { at, text })) in std::mem::take(&mut self.settings).into_iter().enumerate() {
            let before = if index == 0 { "scenario(" } else { "" };
            let after = if index + 1 == count { ");\n\n" } else { ", " };
            self.write(at, &format!("{before}{name} = {text}{after}"));
        }
        let shift = self.imported.script.len();
        self.imported.script.push_str(&script);
        self.imported.origins.extend(origins.into_iter().map(|(start, at)| (start + shift, at)));
        self.imported
    }

    /// The whole file, without a byte order mark.
    pub fn text(&self) -> &'a str {
        self.request.text
    }

    /// Whether the file is the whole scenario, and no script uses it.
    pub fn is_scenario(&self) -> bool {
        self.request.is_scenario
    }

    /// The text of another file, without a byte order mark. The path starts from the imported file's folder.
    ///
    /// It is read as `use` reads a script: not in a sandbox, up to the size of a source file, and into the journal.
    pub fn read(&mut self, path: &str) -> Result<String, Fault> {
        self.files.read(path)
    }

    /// The sorted paths of the files directly in a folder that have an extension, such as `"xml"`, in any letter case.
    ///
    /// The folder is named as a file is for [`read`](Self::read), which takes each of the paths. More than 10,000
    /// such files are refused.
    pub fn list(&mut self, folder: &str, extension: &str) -> Result<Vec<String>, Fault> {
        let names = self.files.list(folder, extension)?;
        let separator = if folder.is_empty() || folder.ends_with('/') { "" } else { "/" };
        Ok(names.iter().map(|name| format!("{folder}{separator}{name}")).collect())
    }

    /// A catalog, which is made at its first use.
    pub fn catalog<C: Catalog>(&mut self) -> &mut C {
        self.registry.catalogs.get_or_add()
    }

    /// The parameters and fields of a registered type.
    pub fn fields(&self, type_name: &str) -> Result<Vec<Field>, Fault> {
        let schema = self.registry.schema(self.registry.registered(type_name)?);
        Ok(schema.visible.values().map(|&field| self.registry.placed(field).field.clone()).collect())
    }

    /// The names of the types that the program's scripts declare.
    ///
    /// At first they are not known, and this gives `None`. The importer then leaves out what needs them, with no error.
    /// The scripts are checked, and the file is imported again.
    pub fn script_types(&mut self) -> Option<Vec<String>> {
        if self.request.is_scenario {
            return Some(Vec::new());
        }
        self.imported.needs_script_types = self.request.script_types.is_none();
        Some(self.request.script_types?.keys().cloned().collect())
    }

    /// Makes a name in the SDL text mean one of the [scripts' types](Self::script_types), and gives its fields.
    pub fn use_script_type(&mut self, name: &str) -> Option<Vec<Field>> {
        let fields = self.request.script_types?.get(name)?;
        self.imported.used_script_types.push(name.into());
        Some(fields.clone())
    }

    /// Adds a type. It shadows any with the same name.
    pub fn add_type(&mut self, ty: ObjectType) -> Result<(), Fault> {
        self.registry.add(ty)?;
        Ok(())
    }

    /// Adds a function. It shadows any with the same name.
    pub fn add_function(&mut self, function: Function) -> Result<(), Fault> {
        if self.request.reserved.contains(&function.name()) {
            return Err(format!("`{}` is a reserved word, and cannot name a function", function.name()).into());
        }
        self.registry.add_function(function)
    }

    /// Loads a library as `use library` does, and gives the names of its types.
    pub fn use_library(&mut self, name: &str) -> Result<Vec<String>, Fault> {
        self.registry.use_library(name)
    }

    /// Adds SDL text, which stands for these bytes of the file. A statement may be written in several pieces.
    ///
    /// Its variables and functions are its own, so they never clash with those of a script that uses the file.
    /// That script sees only its `param`s.
    pub fn write(&mut self, at: Range<usize>, text: &str) {
        self.imported.origins.push((self.imported.script.len(), at));
        self.imported.script.push_str(text);
    }

    /// Reserves a name for the SDL text to declare. It is `wanted` if that is a valid name and free, and else one like it.
    pub fn declare(&mut self, wanted: &str) -> String {
        let mut stem = wanted.replace(|character: char| !character.is_ascii_alphanumeric(), "_");
        if stem.is_empty() || stem.starts_with(|first: char| first.is_ascii_digit()) {
            stem.insert(0, '_');
        }
        let mut name = stem.clone();
        if self.request.reserved.contains(&name.as_str()) {
            name.push('_');
        }
        // Many names may have one stem, so the count of all names is a suffix that is seldom taken.
        let mut number = self.declared.len();
        while !self.declared.insert(name.clone()) {
            number += 1;
            name = format!("{stem}_{number}");
        }
        name
    }

    /// The value that the host has given to a [fixed `param`](Self::fix_param).
    pub fn given(&self, name: &str) -> Option<&'a Value> {
        self.request.given.get(name)
    }

    /// Declares a `param` that SDL text cannot express, such as one that picks a type or a file.
    ///
    /// Its default is the value that the importer has used. For a run with another value the file is imported again,
    /// and [`given`](Self::given) then has that value.
    pub fn fix_param(&mut self, field: Field) {
        self.imported.fixed_params.push(field);
    }

    /// Writes one setting of `scenario`. `at` is its bytes of the file, and a quantity needs its dimension.
    pub fn set(&mut self, at: Range<usize>, setting: &str, value: Value) {
        self.settings.insert(setting.into(), Setting { at, text: format!("{value:#}") });
    }

    /// Writes a `create` statement, which stands for the bytes `at`.
    pub fn create(&mut self, at: Range<usize>, type_name: &str, params: Params) {
        if let Some(Value::String(name)) = params.get("name") {
            self.created.insert(name.to_string(), type_name.into());
        }
        let arguments: Vec<_> = params.iter().map(|(name, value)| format!("{name} = {value:#}")).collect();
        self.write(at, &format!("create {type_name}({});\n", arguments.join(", ")));
    }

    /// Writes an assignment to a field, which goes by the `name` of an object that [`create`](Self::create) has made.
    pub fn assign(&mut self, at: Range<usize>, field: (&str, &str), value: Value) {
        self.write(at, &format!("{} = {value:#};\n", self.field_of(field)));
    }

    /// Writes a call of `connect` with two such fields.
    pub fn connect(&mut self, at: Range<usize>, output: (&str, &str), input: (&str, &str)) {
        self.write(at, &format!("connect({}, {});\n", self.field_of(output), self.field_of(input)));
    }

    fn field_of(&self, (object, field): (&str, &str)) -> String {
        let type_name = self.created.get(object).map_or("Object", String::as_str);
        format!("find({type_name}, {:#}).{field}", Value::from(object))
    }

    /// Refuses the file, for what stands at these bytes of it.
    pub fn error(&mut self, at: Range<usize>, fault: Fault) {
        self.errors += 1;
        if self.errors <= MAX_DIAGNOSTICS {
            self.imported.remarks.push(Remark { is_error: true, at, fault });
        }
    }

    /// Warns of what stands at these bytes of the file, without refusing it.
    pub fn warn(&mut self, at: Range<usize>, fault: Fault) {
        if self.imported.remarks.len() < MAX_DIAGNOSTICS {
            self.imported.remarks.push(Remark { is_error: false, at, fault });
        }
    }

    /// How many errors there have been.
    pub fn errors(&self) -> usize {
        self.errors
    }
}
