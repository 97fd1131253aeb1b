//! Finding objects by their identities, each through an index.

use sdl::{Fault, Field, Function, Handle, ObjectType, Type, Value, View};

use crate::database::Database;
use crate::entity_type::Pattern;
use crate::hierarchy::FORCES;
use crate::system::Forces;

pub fn functions() -> Vec<Function> {
    let (object, entity) = (Type::object("Object"), Type::object("Entity"));
    let next_name = Function::query("next_name", |world, arguments| {
        next_name(world, &arguments.get::<String>("object_type")?, &arguments.get::<String>("force")?)
    });
    vec![
        by_text("find_id", "id", |world, id| Ok(world.find_id(id)))
            .doc("The object with this id, or `none`.")
            .returns(object.clone()),
        by_text("find_uuid", "uuid", |world, uuid| Ok(world.find_uuid(uuid)))
            .doc("The object with this UUID, or `none`.")
            .returns(object.clone()),
        by_text("find_label", "label", |world, label| world.find_label(label))
            .doc("The objects with this label.")
            .reads("Object", &["label"])
            .returns(Type::list(object)),
        by_text("find_echelon", "echelon", |world, echelon| {
            Ok(world.system::<Forces>().and_then(|forces| forces.hierarchy.find(echelon)))
        })
        .doc("The entity with this echelon id, or `none`.")
        .returns(entity.clone()),
        by_text("find_marking", "marking", find_marking)
            .doc("The entities with this marking.")
            .returns(Type::list(entity.clone())),
        by_text("matching", "pattern", matching)
            .doc("The entities whose object type matches.")
            .returns(Type::list(entity)),
        next_name
            .doc("A name that is free, such as `Tank F3`.")
            .param(Field::param("object_type", Type::String))
            .param(Field::param("force", Type::String).default("friendly").one_of(FORCES))
            .returns(Type::String),
    ]
}

pub fn with_global_id(ty: ObjectType) -> ObjectType {
    ty.getter(
        Field::state("global_id", Type::String).doc("Its `name` under HLA, and else its `id`."),
        |world, object| world.value(object, if world.setting::<String>("protocol")? == "hla" { "name" } else { "id" }),
    )
}

fn by_text<R: Into<Value> + 'static>(
    name: &str,
    parameter: &'static str,
    find: fn(&View, &str) -> Result<R, Fault>,
) -> Function {
    Function::query(name, move |world, arguments| find(world, &arguments.get::<String>(parameter)?))
        .param(Field::param(parameter, Type::String))
}

fn find_marking(world: &View, marking: &str) -> Result<Vec<Handle>, Fault> {
    Ok(world
        .system::<Forces>()
        .and_then(|forces| forces.by_marking.0.get(marking))
        .into_iter()
        .flatten()
        .copied()
        .collect())
}

fn matching(world: &View, pattern: &str) -> Result<Vec<Handle>, Fault> {
    let pattern = Pattern::parse(pattern)?;
    let types = world.system::<Forces>().into_iter().flat_map(|forces| &forces.by_type.0);
    let mut found: Vec<_> =
        types.filter(|(ty, _)| pattern.covers(**ty)).flat_map(|(_, entities)| entities).copied().collect();
    found.sort();
    Ok(found)
}

/// Short, so that it fits in a marking. It counts on from how many there have been, and so seldom has to search.
fn next_name(world: &View, object_type: &str, force: &str) -> Result<String, Fault> {
    let database = world.catalog::<Database>().ok_or("there is no parameter database")?;
    let short_name = &database.best_match(Pattern::parse(object_type)?.concrete())?.short_name;
    let force = FORCES.iter().position(|&known| known == force).unwrap_or(0);
    let created = world.system::<Forces>().and_then(|forces| forces.created.get(&(short_name.clone(), force)));
    let mut names = (created.map_or(1, |count| count + 1)..)
        .map(|number| format!("{short_name} {}{number}", ["X", "F", "O", "N"][force]));
    Ok(names.find(|name| world.find(name).is_none()).unwrap_or_default())
}
