//! The functions by which scripts find objects. Each goes through an index.

use sdl::{Arguments, Fault, Field, Function, Handle, ObjectType, Type, Value, View};

use crate::control;
use crate::database::Database;
use crate::entity_type::Pattern;
use crate::enumerations::{FORCES, force_number};
use crate::system::Forces;

/// The letter in a suggested name, by the number of the force.
const FORCE_LETTERS: [char; FORCES.len()] = ['X', 'F', 'O', 'N'];

pub fn functions() -> Vec<Function> {
    let object = || Type::object("Object");
    let entity = || Type::object("Entity");
    let next_name = Function::query("next_name", |world, arguments| {
        next_name(world, &arguments.get::<String>("object_type")?, &arguments.get::<String>("force")?)
    });
    vec![
        by_text("find_id", "id", |world, id| Ok(world.find_id(id)))
            .doc("The object with this id, or `none`.")
            .returns(object()),
        by_text("find_uuid", "uuid", |world, uuid| Ok(world.find_uuid(uuid)))
            .doc("The object with this UUID, or `none`.")
            .returns(object()),
        by_text("find_label", "label", |world, label| world.find_label(label))
            .doc("The objects with this label.")
            .reads("Object", &["label"])
            .returns(Type::list(object())),
        by_text("find_echelon", "echelon", find_echelon)
            .doc("The entity with this echelon id, or `none`.")
            .returns(entity()),
        Function::query("find_marking", find_marking)
            .doc("The entities and control objects of the type `T` that have this marking.")
            .param(Field::param("marking", Type::String))
            .param(Field::result_type("T", "Entity"))
            .returns(Type::list(entity())),
        Function::query("matching", matching)
            .doc("The entities and control objects of the type `T` whose object type matches.")
            .param(Field::param("pattern", Type::String))
            .param(Field::result_type("T", "Entity"))
            .returns(Type::list(entity())),
        next_name
            .doc("A name that is free, such as `Tank F3`.")
            .param(Field::param("object_type", Type::String))
            .param(Field::param("force", Type::String).default("friendly").one_of(FORCES))
            .returns(Type::String),
    ]
}

/// Adds the field `global_id`, which entities and control objects share.
pub fn with_global_id(ty: ObjectType) -> ObjectType {
    let field = Field::state("global_id", Type::String).doc("Its `name` under HLA, and else its `id`.");
    ty.getter(field, |world, object| {
        let is_hla = world.setting::<String>("protocol")? == "hla";
        world.value(object, if is_hla { "name" } else { "id" })
    })
}

/// A query with one parameter, which is a string.
fn by_text<R: Into<Value> + 'static>(
    name: &str,
    parameter: &'static str,
    find: fn(&View, &str) -> Result<R, Fault>,
) -> Function {
    Function::query(name, move |world, arguments| find(world, &arguments.get::<String>(parameter)?))
        .param(Field::param(parameter, Type::String))
}

fn find_echelon(world: &View, echelon: &str) -> Result<Option<Handle>, Fault> {
    Ok(world.system::<Forces>().and_then(|forces| forces.hierarchy.find(echelon)))
}

fn find_marking(world: &View, arguments: &Arguments) -> Result<Vec<Handle>, Fault> {
    let Some(forces) = world.system::<Forces>() else { return Ok(Vec::new()) };
    let marking: String = arguments.get("marking")?;
    let mut found: Vec<_> = forces.by_marking.get(&marking).collect();
    let Some(type_name) = arguments.optional::<String>("T")? else { return Ok(found) };
    found.extend(forces.control_markings.get(&marking));
    only_of_type(found, &type_name, world)
}

fn matching(world: &View, arguments: &Arguments) -> Result<Vec<Handle>, Fault> {
    let pattern = Pattern::parse(&arguments.get::<String>("pattern")?)?;
    let Some(forces) = world.system::<Forces>() else { return Ok(Vec::new()) };
    let mut found = forces.by_type.matching(|&ty| pattern.covers(ty));
    let Some(type_name) = arguments.optional::<String>("T")? else { return Ok(found) };
    for (name, object_type) in control::TYPES {
        if pattern.covers(Pattern::parse(object_type)?) {
            found.extend(world.all(name)?);
        }
    }
    only_of_type(found, &type_name, world)
}

/// It gives them in id order.
fn only_of_type(objects: Vec<Handle>, type_name: &str, world: &View) -> Result<Vec<Handle>, Fault> {
    let mut kept = Vec::new();
    for object in objects {
        if world.is_a(object, type_name)? {
            kept.push(object);
        }
    }
    kept.sort();
    Ok(kept)
}

/// The name is short, so that it fits in a marking.
fn next_name(world: &View, object_type: &str, force: &str) -> Result<String, Fault> {
    let ty = Pattern::parse(object_type)?.concrete();
    let short_name = match control::TYPES.iter().find(|(_, object_type)| *object_type == ty.to_string()) {
        Some(&(name, _)) => name,
        None => &Database::of(world)?.best_match(ty)?.short_name,
    };
    let force = force_number(force);
    // Counting on from how many there have been seldom meets a name that is taken.
    let created = world.system::<Forces>().and_then(|forces| forces.created[force].get(short_name));
    let mut number = created.copied().unwrap_or(0);
    loop {
        number += 1;
        let name = format!("{short_name} {}{number}", FORCE_LETTERS[force]);
        if world.find(&name).is_none() {
            return Ok(name);
        }
    }
}
