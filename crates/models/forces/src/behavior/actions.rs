//! An entity's methods: the actions that give it a task, and `reorganize`.

use sdl::{Arguments, Context, Dimension, Fault, Field, Function, ObjectType, Type, Vec3, method};

use crate::entity::{ActiveTask, Entity};
use crate::geometry::check_points;
use crate::subcomponent::Task;
use crate::system::Forces;

pub fn add_methods(ty: ObjectType) -> ObjectType {
    let vector = |name| Field::param(name, Type::Vector(Dimension::LENGTH));
    let route = || Field::param("route", Type::object("Route"));
    let move_to = Function::action("move_to", method(move_to)).doc("Goes there, and stops.").param(vector("position"));
    let move_along = Function::action("move_along", method(move_along))
        .doc("Goes through the route's points, and stops at the last.")
        .param(route());
    let follow = Function::action("follow", method(follow))
        .doc("Keeps at an offset, x ahead of the other and y to its left, while that exists.")
        .param(Field::param("other", Type::object("Perceivable")))
        .param(vector("offset").default(Vec3::new(-50.0, 0.0, 0.0)));
    let patrol = Function::action("patrol", method(patrol))
        .doc("Goes along the route and back, until it is cancelled.")
        .param(route());
    let reorganize =
        Function::command("reorganize", reorganize).doc("Closes up the echelon numbers of its subordinates.");
    ty.method(move_to).method(move_along).method(follow).method(patrol).method(reorganize)
}

fn move_to(entity: &mut Entity, context: &mut Context, arguments: &Arguments) -> Result<(), Fault> {
    start_task(entity, Task::Visit(vec![arguments.get("position")?]), context)
}

fn move_along(entity: &mut Entity, context: &mut Context, arguments: &Arguments) -> Result<(), Fault> {
    let points = context.world().get(arguments.get("route")?, "points")?;
    start_task(entity, Task::Visit(points), context)
}

fn patrol(entity: &mut Entity, context: &mut Context, arguments: &Arguments) -> Result<(), Fault> {
    let points = context.world().get(arguments.get("route")?, "points")?;
    start_task(entity, Task::Patrol(points), context)
}

fn follow(entity: &mut Entity, context: &mut Context, arguments: &Arguments) -> Result<(), Fault> {
    start_task(entity, Task::Follow(arguments.get("other")?, arguments.get("offset")?), context)
}

/// Replaces the entity's task. An error leaves the old one running.
fn start_task(entity: &mut Entity, task: Task, context: &mut Context) -> Result<(), Fault> {
    let state = entity.state();
    let limits = entity.limits();
    let is_wreck = entity.is_wreck;
    let managers = entity.managers("task")?;
    if is_wreck {
        return Err("a wreck takes no task".into());
    }
    if limits.max_speed == 0.0 {
        return Err("it cannot move, because its `max_speed` is 0 m/s".into());
    }
    let target = match &task {
        Task::Follow(other, _) if Some(*other) == context.handle() => return Err("it cannot follow itself".into()),
        Task::Follow(other, offset) => {
            check_points(&[*offset, context.world().position(*other)?], 1)?;
            Some(*other)
        }
        Task::Visit(points) | Task::Patrol(points) => {
            check_points(points, 1)?;
            None
        }
    };
    managers.tasks.start(task, &state, &limits)?;

    end_task(entity, context);
    entity.task = Some(ActiveTask { caller: context.caller(), target, target_state: None });
    if target.is_some()
        && let Some(handle) = context.handle()
    {
        context.system::<Forces>()?.followers.insert(handle);
    }
    Ok(())
}

/// Ends the entity's task, if it has one, and lets the script that waits for it go on.
pub fn end_task(entity: &mut Entity, context: &mut Context) {
    entity.formation_move = None;
    if let Some(task) = entity.task.take() {
        context.finish(task.caller, ());
    }
}

fn reorganize(context: &mut Context, arguments: &Arguments) -> Result<(), Fault> {
    let superior = arguments.get("self")?;
    let hierarchy = &mut context.system::<Forces>()?.hierarchy;
    hierarchy.reorganize(superior);
    for (number, subordinate) in (1..).zip(hierarchy.subordinates(superior)?) {
        if let Some(entity) = context.object_mut::<Entity>(subordinate) {
            entity.echelon_number = number;
        }
    }
    Ok(())
}
