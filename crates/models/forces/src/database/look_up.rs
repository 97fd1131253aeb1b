//! The function by which scripts read the tables of one name.

use sdl::{Arguments, Data, Fault, Field, Function, Type, Value, View};

use crate::entity_type::Pattern;
use crate::system::Forces;

/// It is no method of an entry's type, so that it also takes an entity that a script knows only as an `Entity`.
pub fn function(table_name: &str, value_type: &Type) -> Function {
    let name = table_name.to_owned();
    let target = Field::param("target", Type::String)
        .or_field_of("Entity", "object_type")
        .checked_by(|value| Pattern::parse(&String::from_value(value.clone()).unwrap_or_default()).map(drop));
    Function::query(table_name, move |world, arguments| look_up(&name, world, arguments))
        .doc("The best match for a target, or for an object type, in the entity's table of this name.")
        .param(Field::param("entity", Type::object("Entity")))
        .param(target)
        .param(Field::param("default", value_type.clone()).computed("an error"))
        .returns(value_type.clone())
}

fn look_up(table_name: &str, world: &View, arguments: &Arguments) -> Result<Value, Fault> {
    let entity = arguments.get("entity")?;
    if !world.exists(entity) {
        return Err(format!("cannot read `{table_name}` of {}, which has been destroyed", world.name(entity)).into());
    }
    let target = Pattern::parse(&arguments.get::<String>("target")?)?.concrete();
    let entry = &Forces::of(world)?.hierarchy.get(entity)?.entry;
    let table = entry.tables.get(table_name);
    if let Some(value) = table.and_then(|table| table.get(target)) {
        return Ok(value.clone());
    }
    if let [_, _, default] = arguments.values()
        && *default != Value::None
    {
        return Ok(default.clone());
    }
    let owner = format!("{}, whose entry is `{}`,", world.name(entity), entry.name);
    Err(match table {
        Some(_) => Fault::from(format!("{owner} has no row of `{table_name}` that matches {target}"))
            .hint("give the call a `default`, or the table a row for `any`"),
        None => Fault::from(format!("{owner} has no table `{table_name}`")).hint("give the call a `default`"),
    })
}
