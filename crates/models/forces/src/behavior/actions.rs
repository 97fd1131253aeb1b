//! An entity's methods: the actions that give it a task, and `reorganize`.

use sdl::{Arguments, Context, Dimension, Fault, Field, Function, ObjectType, Type, Vec3, method};

use crate::active_task::{ActiveTask, TaskStart};
use crate::entity::Entity;
use crate::geometry::check_points;
use crate::subcomponent::{Limits, Task};
use crate::system::Forces;

pub fn add_methods(mut ty: ObjectType) -> Result<ObjectType, Fault> {
    let vector = |name| Field::param(name, Type::Vector(Dimension::LENGTH));
    let route = || Field::param("route", Type::object("Route"));
    let move_to = Function::action("move_to", method(move_to))
        .doc("Goes to a position, or to where a `Perceivable` is now, and stops. Gives whether it has arrived.")
        .param(vector("position").or_field_of("Perceivable", "position"));
    let move_along = Function::action("move_along", method(move_along))
        .doc("Goes through the route's points, and stops at the last. Gives whether it has arrived.")
        .param(route());
    let follow = Function::action("follow", method(follow))
        .doc("Keeps at an offset, x ahead of the other and y to its left. Gives whether it did until that was gone.")
        .param(Field::param("other", Type::object("Perceivable")))
        .param(vector("offset").default(Vec3::new(-50.0, 0.0, 0.0)));
    let patrol = Function::action("patrol", method(patrol))
        .doc("Goes along the route and back, until something ends that. So it gives `false`.")
        .param(route());
    let resume_task = Function::action("resume_task", method(resume_task))
        .doc("Waits for the task that an order of battle has restored, and gives its result. With none it gives `false`.")
        .returns(Type::Bool);
    let reorganize =
        Function::command("reorganize", reorganize).doc("Closes up the echelon numbers of its subordinates.");

    for task in [move_to, move_along, follow, patrol] {
        ty = ty.method(task.param(speed_parameter()?).returns(Type::Bool));
    }
    Ok(ty.method(resume_task).method(reorganize))
}

pub fn speed_parameter() -> Result<Field, Fault> {
    Ok(Field::param("speed", Type::FLOAT).unit("m/s")?.computed("its `max_speed`").checked_by(|speed| {
        if speed.as_f64().is_some_and(|speed| speed > 0.0) {
            Ok(())
        } else {
            Err(format!("`speed` must be above 0 m/s, but is given {speed}").into())
        }
    }))
}

pub fn speed_of(arguments: &Arguments) -> Result<f64, Fault> {
    Ok(arguments.optional("speed")?.unwrap_or(f64::INFINITY))
}

fn move_to(entity: &mut Entity, context: &mut Context, arguments: &Arguments) -> Result<(), Fault> {
    start_task(entity, Task::Visit(vec![arguments.get("position")?]), speed_of(arguments)?, context)
}

fn move_along(entity: &mut Entity, context: &mut Context, arguments: &Arguments) -> Result<(), Fault> {
    let points = context.world().get(arguments.get("route")?, "points")?;
    start_task(entity, Task::Visit(points), speed_of(arguments)?, context)
}

fn patrol(entity: &mut Entity, context: &mut Context, arguments: &Arguments) -> Result<(), Fault> {
    let points = context.world().get(arguments.get("route")?, "points")?;
    start_task(entity, Task::Patrol(points), speed_of(arguments)?, context)
}

fn follow(entity: &mut Entity, context: &mut Context, arguments: &Arguments) -> Result<(), Fault> {
    start_task(entity, Task::Follow(arguments.get("other")?, arguments.get("offset")?), speed_of(arguments)?, context)
}

fn resume_task(entity: &mut Entity, context: &mut Context, _: &Arguments) -> Result<(), Fault> {
    match &mut entity.task {
        Some(task) if task.caller.is_none() => task.caller = Some(context.caller()),
        _ => context.finish(context.caller(), false),
    }
    Ok(())
}

fn start_task(entity: &mut Entity, task: Task, speed: f64, context: &mut Context) -> Result<(), Fault> {
    // A restored object's `on init` asks again for the task that was saved, which must go on and not start over.
    if let Some(restored) = &mut entity.task
        && restored.caller.is_none()
        && restored.start.task == task
    {
        restored.caller = Some(context.caller());
        restored.speed = speed;
        return Ok(());
    }
    check_takes_tasks(entity)?;
    if entity.max_speed == 0.0 {
        return Err("it cannot move, because its `max_speed` is 0 m/s".into());
    }
    let limits = Limits { max_speed: entity.max_speed.min(speed), ..entity.limits() };
    let start = TaskStart { task, position: entity.state().position, limits };
    replace_task(entity, ActiveTask::new(start, speed, Some(context.caller())), context)
}

pub fn check_takes_tasks(entity: &mut Entity) -> Result<(), Fault> {
    entity.managers("task")?;
    if entity.is_wreck { Err("a wreck takes no task".into()) } else { Ok(()) }
}

/// An error leaves the old task running.
pub fn replace_task(entity: &mut Entity, task: ActiveTask, context: &mut Context) -> Result<(), Fault> {
    match &task.start.task {
        Task::Follow(other, _) if Some(*other) == context.handle() => return Err("it cannot follow itself".into()),
        Task::Follow(other, offset) => check_points(&[*offset, context.world().position(*other)?], 1)?,
        Task::Visit(points) | Task::Patrol(points) => check_points(points, 1)?,
    }
    let mut state = entity.state();
    state.position = task.start.position;
    entity.managers("task")?.tasks.start(task.start.task.clone(), &state, &task.start.limits)?;

    end_task(entity, context);
    if task.target.is_some()
        && let Some(handle) = context.handle()
    {
        context.system::<Forces>()?.followers.insert(handle);
    }
    entity.task = Some(task);
    Ok(())
}

/// Ends the entity's task as not completed, if it has one.
pub fn end_task(entity: &mut Entity, context: &mut Context) {
    entity.formation_move = None;
    if let Some(task) = entity.task.take() {
        task.finish(false, context);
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
