//! The order of battle: the living objects, written as a plain script.

mod declarations;
mod wiring;

use std::fmt::Write;
use std::path::{Path, PathBuf};

use sdl_interp::{Machine, SAVED_HEADER};
use sdl_sim::engine::{Identity, Map, Set, Style, TypeId, show};

use crate::paths::{full_path, path_from};
use crate::{Diagnostic, Error, Fault, Field, Handle, Run, Type, TypeInfo, Value};
use declarations::{Needed, Variable};

/// The format is a script, which every later release runs. This says which release's conventions it follows.
const FORMAT: u32 = 3;

impl Run {
    /// A script that creates the living local objects again, with their names, UUIDs, labels and parameters.
    ///
    /// An object of a script's own type also keeps its other fields, and the script has a copy of the type. An object
    /// that a native `init` made is left to its maker, if that is saved: it comes back as `init` makes it.
    ///
    /// `folder` is where the script will be kept. It names other files by their paths from there.
    pub fn order_of_battle(&self, folder: impl AsRef<Path>) -> (String, Vec<Diagnostic>) {
        let mut writer = Writer {
            machine: &self.machine,
            scenario_folder: self.program.folder.clone(),
            own_folder: full_path(folder.as_ref()),
            saved: Set::default(),
            made: Set::default(),
            stand_ins: Map::default(),
            assignments: Vec::new(),
            script: String::new(),
            warnings: Vec::new(),
        };
        writer.write_all();
        let warnings =
            writer.warnings.into_iter().flat_map(|warning| Error::from(Fault::from(warning)).into_warnings());
        let script = sdl_syntax::format(&writer.script).unwrap_or(writer.script);
        (script, warnings.collect())
    }
}

struct Writer<'a> {
    machine: &'a Machine,
    /// What the run's own paths start from.
    scenario_folder: PathBuf,
    own_folder: PathBuf,
    /// The objects that the whole script makes.
    saved: Set<Handle>,
    /// Those that exist at this point of it.
    made: Set<Handle>,
    /// The first of those for each type and each base.
    stand_ins: Map<TypeId, Handle>,
    assignments: Vec<Assignment>,
    script: String,
    warnings: Vec<String>,
}

/// A field to write once all objects exist.
struct Assignment {
    object: Handle,
    field: Field,
    /// What `create` has left in it, if that is known.
    first: Option<Value>,
}

impl Writer<'_> {
    fn write_all(&mut self) {
        let program = self.machine.program();
        let world = self.machine.world();
        let objects = self.objects_to_save();
        self.saved = objects.iter().map(|&(object, _)| object).collect();
        let script_types = objects.iter().map(|&(_, ty)| ty).filter(|&ty| program.is_scripted(ty));
        let Needed { code, variables } = declarations::needed_by(script_types, program);

        self.settings();
        for declaration in &code {
            _ = writeln!(self.script, "{declaration}\n");
        }
        if !code.is_empty() {
            self.script += "begin_restoring();\n";
        }
        self.create_all(objects);
        for assignment in std::mem::take(&mut self.assignments) {
            self.assign(assignment);
        }
        for variable in variables {
            self.declare(variable);
        }
        if !code.is_empty() {
            self.end_restoring();
        }
        for object in self.made.clone() {
            for wiring in world.wiring(object) {
                self.wire(wiring);
            }
        }
    }

    /// A script can declare a name only once, so the objects of a type that the REPL has redefined are left out.
    fn objects_to_save(&mut self) -> Vec<(Handle, TypeId)> {
        let program = self.machine.program();
        let world = self.machine.world();
        let name_of = |ty| world.registry().schema(ty).name.as_str();
        let is_redefined = |&&ty: &&TypeId| program.is_scripted(ty) && world.registry().find(name_of(ty)) != Some(ty);
        let mut objects = Vec::new();
        let mut left_out: Map<&str, usize> = Map::default();
        for object in world.all(TypeId::OBJECT).into_iter().map(Handle::from_bits) {
            let Some(ty) = world.type_of(object).filter(|_| world.is_saved(object)) else { continue };
            match world.registry().schema(ty).lineage.iter().find(is_redefined) {
                Some(&redefined) => *left_out.entry(name_of(redefined)).or_default() += 1,
                None => objects.push((object, ty)),
            }
        }
        for (name, count) in left_out {
            let objects = if count == 1 { "1 object is".into() } else { format!("{count} objects are") };
            self.warnings
                .push(format!("{objects} left out of the order of battle, because `{name}` has been redefined"));
        }
        objects
    }

    /// Gives a variable that the saved types use its present value.
    fn declare(&mut self, Variable { name, ty, is_param }: Variable) {
        let mut value = self.machine.variable(&name).unwrap_or_default();
        self.blank_missing(&mut value);
        let keyword = if is_param && !ty.holds(&|ty| matches!(ty, Type::Object(_))) { "param" } else { "let" };
        _ = writeln!(self.script, "{keyword} {name}: {ty} = {};", self.literal(&value));
    }

    fn end_restoring(&mut self) {
        let mut lists = String::new();
        for &object in self.made.iter().filter(|&&object| !self.machine.parts_of(object).is_empty()) {
            let mut list = Value::from([&[object], self.machine.parts_of(object)].concat());
            self.blank_missing(&mut list);
            _ = writeln!(lists, "    {},", self.literal(&list));
        }
        _ = writeln!(self.script, "end_restoring([{}{lists}]);", if lists.is_empty() { "" } else { "\n" });
    }

    /// A path that the scenario has, as the saved script must write it. An absolute one that leads elsewhere stays.
    fn path(&self, path: &str) -> Value {
        let relative = path_from(&self.own_folder, self.scenario_folder.join(path));
        let stays = path.is_empty() || (Path::new(path).is_absolute() && relative.starts_with(".."));
        if stays { path.into() } else { relative.display().to_string().into() }
    }

    fn settings(&mut self) {
        let program = self.machine.program();
        let world = self.machine.world();
        _ = writeln!(self.script, "{SAVED_HEADER}, format {FORMAT}");
        for library in &world.registry().libraries.loaded {
            _ = writeln!(self.script, "use library {};", self.literal(&library.name.as_str().into()));
        }
        for path in program.imports() {
            _ = writeln!(self.script, "use {};", self.literal(&self.path(path)));
        }
        let settings = program.settings().zip(world.settings.iter()).filter(|(field, (name, value))| {
            ["step", "seed", "on_error"].contains(name) || (*name != "duration" && field.default_value() != Some(value))
        });
        let settings: Vec<_> = settings.map(|(_, (name, value))| format!("{name} = {}", self.literal(value))).collect();
        _ = writeln!(self.script, "scenario({});\n", settings.join(", "));
    }

    /// In id order, but for the objects that cannot be made before a later one.
    fn create_all(&mut self, mut waiting: Vec<(Handle, TypeId)>) {
        while !waiting.is_empty() {
            let before = waiting.len();
            waiting.retain(|&(object, id)| {
                let must_wait = self.must_wait(object, id);
                if !must_wait {
                    self.create(object, id);
                }
                must_wait
            });
            // They wait for each other, so the oldest starts with `none`.
            if waiting.len() == before {
                let (object, id) = waiting.remove(0);
                self.create(object, id);
            }
        }
    }

    fn must_wait(&self, object: Handle, id: TypeId) -> bool {
        if let Some(maker) = self.saved_maker(object) {
            return !self.made.contains(&maker);
        }
        let parameters = self.machine.world().registry().parameters(id);
        let mut fields = parameters.map(|parameter| &self.machine.world().registry().placed(parameter).field);
        fields.any(|field| {
            holds_handles(field) && !can_be_left_out(field) && !self.is_scripted(object, field) && {
                let missing = self.drop_missing(&mut self.value(object, field), field.ty(), false);
                let has_stand_in = field.is_writable() && !field.is_structural() && self.stand_in(field.ty()).is_some();
                !has_stand_in && missing.iter().any(|other| self.saved.contains(other))
            }
        })
    }

    fn saved_maker(&self, object: Handle) -> Option<Handle> {
        self.machine.maker_of(object).filter(|maker| self.saved.contains(maker))
    }

    fn create(&mut self, object: Handle, id: TypeId) {
        if self.saved_maker(object).is_none() {
            let ty = TypeInfo { program: self.machine.program(), id };
            self.write_create(object, ty);
            for field in ty.fields() {
                // An output is computed, and an input comes back with the connections.
                if !field.is_param() && field.role().is_none() && self.is_scripted(object, &field) {
                    self.assignments.push(Assignment { object, first: field.default_value().cloned(), field });
                }
            }
        }
        self.made.insert(object);
        for &ty in &self.machine.world().registry().schema(id).lineage {
            self.stand_ins.entry(ty).or_insert(object);
        }
    }

    /// Handles wait until all objects exist, unless `create` is the only way to give them.
    fn write_create(&mut self, object: Handle, ty: TypeInfo) {
        let mut parameters: Vec<_> = ty.fields().into_iter().filter(Field::is_param).collect();
        parameters.sort_by_key(|field| {
            ["name", "uuid", "label"].iter().position(|&first| first == field.name()).unwrap_or(usize::MAX)
        });
        let mut arguments = Vec::new();
        for field in parameters {
            if holds_handles(&field) && can_be_left_out(&field) {
                let default = field.default_value().cloned();
                self.assignments.push(Assignment { object, field, first: default });
                continue;
            }
            let mut value = self.value(object, &field);
            let missing = if self.is_scripted(object, &field) {
                self.blank_missing(&mut value)
            } else {
                self.drop_missing(&mut value, field.ty(), field.is_writable())
            };
            self.warn_of_unnamed_parts(object, &field, value.clone());
            arguments.push(format!("{} = {}", field.name(), self.literal(&value)));
            if field.is_writable() && !missing.is_empty() {
                self.assignments.push(Assignment { object, field, first: Some(value) });
            } else {
                self.warn(object, &field, &missing);
            }
        }
        _ = writeln!(self.script, "create {}({});", ty.name(), arguments.join(", "));
    }

    fn assign(&mut self, Assignment { object, field, first }: Assignment) {
        let mut value = self.value(object, &field);
        let mut missing;
        if self.is_scripted(object, &field) {
            missing = self.blank_missing(&mut value);
            missing.retain(|&other| self.machine.world().exists(other));
        } else {
            missing = self.drop_missing(&mut value, field.ty(), false);
        }
        self.warn(object, &field, &missing);
        // The texts are compared, since `-0.0` equals `0.0`.
        if Some(self.literal(&value)) != first.map(|first| self.literal(&first)) {
            self.warn_of_unnamed_parts(object, &field, value.clone());
            let (object, value) = (self.literal(&Value::Handle(object)), self.literal(&value));
            _ = writeln!(self.script, "{object}.{} = {value};", field.name());
        }
    }

    /// A part is found by its name, and one that its maker has not named may get another number next time.
    fn warn_of_unnamed_parts(&mut self, object: Handle, field: &Field, mut value: Value) {
        let world = self.machine.world();
        _ = value.change_handles(&mut |other| {
            if self.saved_maker(other).is_some() && world.given_texts(other)[0].is_none() {
                let (name, object, part) = (field.name(), world.name(object), world.name(other));
                self.warnings.push(format!(
                    "`{name}` of {object} is saved as {part}, a default name that another run may not give it"
                ));
            }
            Ok(other)
        });
    }

    fn value(&self, object: Handle, field: &Field) -> Value {
        match self.machine.world().view().value(object, field.name()).unwrap_or_default() {
            Value::String(path) if field.is_file() => self.path(&path),
            value => value,
        }
    }

    /// Whether a script declares this field of an object.
    fn is_scripted(&self, object: Handle, field: &Field) -> bool {
        let registry = self.machine.world().registry();
        let id = self.machine.world().type_of(object).and_then(|ty| registry.field(ty, field.name()).ok());
        id.is_some_and(|id| self.machine.program().is_scripted(registry.placed(id).owner))
    }

    /// Puts `none` for each task, and for each object that the script does not have at this point. Gives those objects.
    fn blank_missing(&self, value: &mut Value) -> Vec<Handle> {
        let mut missing = Vec::from_iter(self.missing(value));
        if !missing.is_empty() || matches!(value, Value::Task(_)) {
            *value = Value::None;
        }
        if let Value::Map(entries) = value {
            missing.extend(self.drop_missing_keys(entries));
        }
        for part in value.parts_mut() {
            missing.extend(self.blank_missing(part));
        }
        missing
    }

    /// Drops each entry whose key would be blanked, since all of those would become one. Gives the objects in them.
    fn drop_missing_keys(&self, entries: &mut Vec<(Value, Value)>) -> Vec<Handle> {
        let mut missing = Vec::new();
        entries.retain(|(key, _)| {
            let mut blanked = key.clone();
            missing.extend(self.blank_missing(&mut blanked));
            blanked == *key
        });
        missing
    }

    /// Does what `blank_missing` does, for a field of a native type.
    ///
    /// A Rust struct may have no place for `none`. So a list loses the element, and a handle that `is_assigned_later`
    /// has an earlier object of its type until then, if there is one.
    #[deny(clippy::wildcard_enum_match_arm)]
    fn drop_missing(&self, value: &mut Value, ty: &Type, is_assigned_later: bool) -> Vec<Handle> {
        let mut missing = Vec::new();
        let mut parts = vec![(value, ty)];
        while let Some((part, ty)) = parts.pop() {
            match part {
                Value::List(items) => {
                    let Type::List(element) = ty else { continue };
                    missing.extend(items.iter().filter_map(|item| self.missing(item)));
                    items.retain(|item| self.missing(item).is_none());
                    parts.extend(items.iter_mut().map(|item| (item, &**element)));
                }
                Value::Map(entries) => {
                    let Type::Map(_, value_type) = ty else { continue };
                    missing.extend(self.drop_missing_keys(entries));
                    missing.extend(entries.iter().filter_map(|(_, value)| self.missing(value)));
                    entries.retain(|(_, value)| self.missing(value).is_none());
                    parts.extend(entries.iter_mut().map(|(_, value)| (value, &**value_type)));
                }
                Value::Record(values) => parts.extend(values.values_mut().zip(ty.parts())),
                &mut Value::Handle(other) if !self.made.contains(&other) => {
                    missing.push(other);
                    let is_coming = is_assigned_later && self.saved.contains(&other);
                    *part = if is_coming { self.stand_in(ty).into() } else { Value::None };
                }
                Value::Int(_) | Value::Float(_) | Value::Quantity(..) | Value::Bool(_) | Value::String(_) => {}
                Value::Vector(..) | Value::Handle(_) | Value::Task(_) | Value::None => {}
                _ => unreachable!("clippy holds this match to every kind of value"),
            }
        }
        missing
    }

    fn missing(&self, value: &Value) -> Option<Handle> {
        if let Value::Handle(object) = *value { (!self.made.contains(&object)).then_some(object) } else { None }
    }

    fn stand_in(&self, ty: &Type) -> Option<Handle> {
        self.stand_ins.get(&self.machine.world().registry().id_of(ty)?).copied()
    }

    /// An optional handle to what is destroyed is as good as `none`, and needs no warning.
    fn warn(&mut self, object: Handle, field: &Field, missing: &[Handle]) {
        let world = self.machine.world();
        for &other in missing.iter().filter(|&&other| field.is_required() || world.exists(other)) {
            let (object, other) = (world.name(object), world.name(other));
            self.warnings.push(format!("`{}` of {object} is saved without {other}", field.name()));
        }
    }

    /// Text that gives exactly this value.
    fn literal(&self, value: &Value) -> String {
        let mut text = String::new();
        show(&mut text, value, Style::Source, &|object| self.reference(object).into());
        text
    }

    /// It goes by the UUID, so that the object can be renamed in the file.
    fn reference(&self, object: Handle) -> String {
        let world = self.machine.world();
        let type_name = world.view().type_name(object);
        // What a native `init` makes again gets a new UUID, so only its name can find it.
        if self.saved_maker(object).is_some() {
            format!("find({type_name}, {:#})", Value::String(world.name(object)))
        } else {
            format!("by_uuid({type_name}, {:#})", Value::String(world.identity(object, Identity::Uuid)))
        }
    }
}

fn holds_handles(field: &Field) -> bool {
    field.ty().holds(&|ty| matches!(ty, Type::Object(_)))
}

/// Whether it can be left out of `create`, and assigned afterwards.
fn can_be_left_out(field: &Field) -> bool {
    field.is_writable() && !field.is_required() && !field.is_structural()
}
