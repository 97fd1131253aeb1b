//! The order of battle: the living objects of native types, written as a plain script.

use std::fmt::Write;

use sdl_interp::Machine;
use sdl_sim::engine::{Set, Style, TypeId, show};

use crate::{Diagnostic, Dimension, Error, Fault, Field, Handle, Run, TypeInfo, Value};

/// The format is a script, which every later release runs. This says which release's conventions it follows.
const HEADER: &str = "// SDL order of battle, format 1";

impl Run {
    /// A script that creates the living objects again, with their names, UUIDs, labels and parameters.
    ///
    /// Objects of a script's own types are left out, and so are handles to them; the warnings say so. An object
    /// that another's `init` made is left to that object.
    pub fn order_of_battle(&self) -> (String, Vec<Diagnostic>) {
        let (machine, world) = (&self.machine, &self.machine.world);
        let all = world
            .all(TypeId::OBJECT)
            .into_iter()
            .map(Handle::from_bits)
            .filter_map(|object| Some((object, world.type_of(object)?)));
        let (scripted, native): (Vec<_>, Vec<_>) = all.partition(|&(_, ty)| machine.program.is_scripted(ty));
        let mut writer = Writer { machine, made: Set::default(), script: String::new(), warnings: Vec::new() };
        writer.settings();
        let mut assignments = Vec::new();
        for &(object, id) in &native {
            if !machine.is_part(object) {
                writer.create(object, TypeInfo { program: &machine.program, id }, &mut assignments);
            }
            writer.made.insert(object);
        }
        assignments.into_iter().for_each(|(object, field)| writer.assign(object, &field));

        let types: Set<_> = scripted.iter().map(|&(_, ty)| world.registry().schema(ty).name.as_str()).collect();
        if !types.is_empty() {
            let (count, types) = (scripted.len(), types.into_iter().collect::<Vec<_>>().join("`, `"));
            let objects = if count == 1 { "1 object is".into() } else { format!("{count} objects are") };
            writer.warnings.push(format!(
                "{objects} left out of the order of battle, because the script declares the type: `{types}`"
            ));
        }
        let warnings =
            writer.warnings.into_iter().flat_map(|warning| Error::from(Fault::from(warning)).into_warnings());
        (writer.script, warnings.collect())
    }
}

struct Writer<'a> {
    machine: &'a Machine,
    /// The objects that exist at this point of the script.
    made: Set<Handle>,
    script: String,
    warnings: Vec<String>,
}

impl Writer<'_> {
    fn settings(&mut self) {
        let (world, on_error) =
            (&self.machine.world, if self.machine.goes_on_after_errors { "continue" } else { "stop" });
        let (step, seed) = (number(world.clock.dt(), Dimension::TIME), world.seed as i64);
        _ = writeln!(self.script, "{HEADER}\nscenario(step = {step}, seed = {seed}, on_error = \"{on_error}\");\n");
    }

    /// Handles wait until all objects exist, unless `create` is the only way to give them.
    fn create(&mut self, object: Handle, ty: TypeInfo, assignments: &mut Vec<(Handle, Field)>) {
        let mut parameters: Vec<_> = ty.fields().into_iter().filter(Field::is_param).collect();
        parameters.sort_by_key(|field| {
            ["name", "uuid", "label"].iter().position(|&first| first == field.name()).unwrap_or(usize::MAX)
        });
        let mut arguments = Vec::new();
        for field in parameters {
            let holds_handles = field.ty().holds(&|ty| matches!(ty, crate::Type::Object(_)));
            if holds_handles && field.is_writable() && !field.is_required() {
                assignments.push((object, field));
            } else {
                let value = self.value(object, &field);
                arguments.push(format!("{} = {}", field.name(), self.literal(&value)));
            }
        }
        _ = writeln!(self.script, "create {}({});", ty.name(), arguments.join(", "));
    }

    fn assign(&mut self, object: Handle, field: &Field) {
        let value = self.value(object, field);
        if Some(&value) != field.default_value() {
            let (object, value) = (self.literal(&Value::Handle(object)), self.literal(&value));
            _ = writeln!(self.script, "{object}.{} = {value};", field.name());
        }
    }

    /// With `none` for each handle whose object the script will not have.
    fn value(&mut self, object: Handle, field: &Field) -> Value {
        let world = &self.machine.world;
        let mut value = world.view().value(object, field.name()).unwrap_or_default();
        let mut parts = vec![&mut value];
        while let Some(part) = parts.pop() {
            match part {
                Value::Handle(other) if !self.made.contains(other) => {
                    if world.exists(*other) {
                        let (object, other) = (world.name(object), world.name(*other));
                        self.warnings
                            .push(format!("`{}` of {object} is saved with `none` in place of {other}", field.name()));
                    }
                    *part = Value::None;
                }
                Value::List(items) => parts.extend(items),
                Value::Record(fields) => parts.extend(fields.values_mut()),
                _ => {}
            }
        }
        value
    }

    /// Text that gives exactly this value.
    fn literal(&self, value: &Value) -> String {
        let world = &self.machine.world;
        match value {
            Value::Float(float) => number(*float, Dimension::NONE),
            Value::Quantity(float, dimension) => number(*float, *dimension),
            Value::Vector(vector, dimension) => {
                format!("({})", <[f64; 3]>::from(*vector).map(|part| number(part, *dimension)).join(", "))
            }
            Value::String(_) => {
                let mut quoted = String::new();
                show(&mut quoted, value, Style::Source, &|object| world.name(object));
                quoted
            }
            Value::List(items) => {
                format!("[{}]", items.iter().map(|item| self.literal(item)).collect::<Vec<_>>().join(", "))
            }
            Value::Record(fields) => {
                let fields: Vec<_> =
                    fields.iter().map(|(name, value)| format!("{name} = {}", self.literal(value))).collect();
                format!("{{{}}}", fields.join(", "))
            }
            Value::Handle(object) => {
                let ty = world.type_of(*object).unwrap_or(TypeId::OBJECT);
                format!(
                    "find({}, {})",
                    world.registry().schema(ty).name.as_str(),
                    self.literal(&Value::String(world.name(*object)))
                )
            }
            _ => value.to_string(),
        }
    }
}

/// Every digit, in SI.
fn number(number: f64, dimension: Dimension) -> String {
    match dimension {
        Dimension::NONE => format!("{number:?}"),
        _ if number.is_infinite() => format!("{number} * 1 {dimension}"),
        _ => format!("{} {dimension}", format!("{number:?}").trim_end_matches(".0")),
    }
}
