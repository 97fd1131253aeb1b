//! An entity's task and motion in an order of battle: the calls that are saved, and the methods that they call.
//!
//! None of this is a field, because a new field would change the digest of every journal that has an entity.

use sdl::{Arguments, Context, Data, Dimension, Fault, Field, Function, Handle, ObjectType, Params, Type, Vec3, View};
use sdl::{Wiring, method, params};

use super::actions::{check_takes_tasks, replace_task, speed_of, speed_parameter};
use crate::active_task::{ActiveTask, TaskStart};
use crate::entity::{Entity, FormationMove, remote_write_error};
use crate::geometry::check_points;
use crate::subcomponent::{Limits, State, Task};
use crate::system::Forces;

/// In m/s. It leaves room above the highest `max_speed`.
const FASTEST: f64 = 1e6;

/// A [`FormationMove`], as a record.
#[derive(Clone, sdl::Data)]
struct SavedFormation {
    #[param(unit = "m")]
    position: Vec3,
    #[param(unit = "rad", range = -1e9..=1e9)]
    heading: f64,
    #[param(unit = "m/s")]
    velocity: Vec3,
    #[param(unit = "m/s", range = 0.0..=1e5)]
    max_speed: f64,
    #[param(unit = "m/s^2", range = 0.0..=1e6)]
    acceleration: f64,
    #[param(unit = "rad/s", range = 0.0..=1e6)]
    turn_rate: f64,
    is_formed: bool,
}

pub fn add_methods(ty: ObjectType) -> Result<ObjectType, Fault> {
    let point = Type::Vector(Dimension::LENGTH);
    let limit =
        |name, unit| Ok::<_, Fault>(Field::param(name, Type::FLOAT).unit(unit)?.computed("its own").range(1e-6..=1e6));
    let restore_task = Function::command("restore_task", method(restore_task))
        .doc("For an order of battle: gives it a task that began at `start`, with those limits, and has made `progress`.")
        .param(Field::param("kind", Type::String).one_of(["move", "patrol", "follow"]))
        .param(Field::param("points", Type::list(point.clone())).default(Vec::<Vec3>::new()))
        .param(Field::param("other", Type::object("Perceivable")).default(None::<Handle>))
        .param(Field::param("offset", point.clone()).default(Vec3::ZERO))
        .param(Field::param("last_seen", point.clone()).computed("nowhere"))
        .param(speed_parameter()?)
        .param(Field::param("start", point).computed("its position"))
        .param(limit("acceleration", "m/s^2")?)
        .param(limit("turn_rate", "rad/s")?)
        .param(Field::param("progress", Type::list(Type::FLOAT)).default(Vec::<f64>::new()));
    let restore_motion = Function::command("restore_motion", method(restore_motion))
        .doc("For an order of battle: gives it its velocity, and a unit the centre of its formation.")
        .param(Field::param("velocity", Type::Vector(Dimension::NONE)).unit("m/s")?)
        .param(Field::param("centre", SavedFormation::ty()?).computed("nowhere"))
        .param(Field::param("is_stranded", Type::Bool).default(false));
    Ok(ty.method(restore_task).method(restore_motion))
}

/// The task comes first, because a new task makes a unit forget its formation.
pub fn calls(entity: &Entity, own: Handle, world: &View) -> Vec<Wiring> {
    let mut calls = Vec::new();
    if let Some(arguments) = task_arguments(entity, world) {
        calls.push(Wiring::Call(own, "restore_task".into(), arguments));
    }
    if entity.velocity != Vec3::ZERO || entity.formation_move.is_some() || entity.is_stranded {
        calls.push(Wiring::Call(own, "restore_motion".into(), motion_arguments(entity)));
    }
    calls
}

fn task_arguments(entity: &Entity, world: &View) -> Option<Params> {
    let task = entity.task.as_ref()?;
    let mut arguments = match &task.start.task {
        Task::Visit(points) => params![kind = "move", points = points.clone()],
        Task::Patrol(points) => params![kind = "patrol", points = points.clone()],
        Task::Follow(other, _) if !world.exists(*other) => return None,
        Task::Follow(other, offset) => params![kind = "follow", other = *other, offset = *offset],
    };
    if let Some(seen) = task.target_state {
        arguments.insert("last_seen", seen.position);
    }
    if task.speed.is_finite() {
        arguments.insert("speed", task.speed);
    }
    arguments.insert("start", task.start.position);
    if task.start.limits.acceleration != entity.acceleration {
        arguments.insert("acceleration", task.start.limits.acceleration);
    }
    if task.start.limits.turn_rate != entity.turn_rate {
        arguments.insert("turn_rate", task.start.limits.turn_rate);
    }
    arguments.insert("progress", entity.parts.as_ref()?.managers.as_ref()?.tasks.progress());
    Some(arguments)
}

fn restore_task(entity: &mut Entity, context: &mut Context, arguments: &Arguments) -> Result<(), Fault> {
    check_takes_tasks(entity)?;
    let task = match arguments.get::<String>("kind")?.as_str() {
        "move" => Task::Visit(arguments.get("points")?),
        "patrol" => Task::Patrol(arguments.get("points")?),
        _ => match arguments.get::<Option<Handle>>("other")? {
            Some(other) => Task::Follow(other, arguments.get("offset")?),
            // The other was not saved, or has been taken out of the file, and following ends when it is gone.
            None => return Ok(()),
        },
    };
    let speed = speed_of(arguments)?;
    let limits = Limits {
        max_speed: entity.max_speed.min(speed),
        acceleration: arguments.optional("acceleration")?.unwrap_or(entity.acceleration),
        turn_rate: arguments.optional("turn_rate")?.unwrap_or(entity.turn_rate),
    };
    let position = arguments.optional("start")?.unwrap_or(entity.state().position);
    let last_seen: Option<Vec3> = arguments.optional("last_seen")?;
    check_points(&[position, last_seen.unwrap_or_default()], 1)?;

    let mut task = ActiveTask::new(TaskStart { task, position, limits }, speed, None);
    task.target_state = last_seen.map(|position| State { position, ..State::default() });
    replace_task(entity, task, context)?;
    let resumed = entity.managers("task")?.tasks.resume(&arguments.get::<Vec<f64>>("progress")?);
    if resumed.is_err() {
        entity.task = None;
    }
    resumed
}

fn motion_arguments(entity: &Entity) -> Params {
    let mut arguments = params![velocity = entity.velocity];
    if let Some(FormationMove { centre, limits, is_formed, .. }) = entity.formation_move {
        let State { position, heading, velocity } = centre;
        let Limits { max_speed, acceleration, turn_rate } = limits;
        let saved = SavedFormation { position, heading, velocity, max_speed, acceleration, turn_rate, is_formed };
        arguments.insert("centre", saved);
    }
    if entity.is_stranded {
        arguments.insert("is_stranded", true);
    }
    arguments
}

fn restore_motion(entity: &mut Entity, context: &mut Context, arguments: &Arguments) -> Result<(), Fault> {
    if entity.remote {
        return Err(remote_write_error("velocity"));
    }
    let velocity = arguments.get("velocity")?;
    check_velocity(velocity)?;
    let formation = arguments.optional("centre")?.map(formation_move).transpose()?;
    // The file may have been edited to make it a wreck, or to take its members away.
    if entity.is_wreck {
        return Ok(());
    }
    entity.set_state(State { velocity, ..entity.state() });
    let members = &Forces::of(&context.world())?.hierarchy.get(arguments.get("self")?)?.subordinates;
    if entity.is_active_unit() && !members.is_empty() {
        entity.formation_move = formation;
        entity.is_stranded = arguments.get("is_stranded")?;
    }
    Ok(())
}

fn formation_move(saved: SavedFormation) -> Result<FormationMove, Fault> {
    let SavedFormation { position, heading, velocity, max_speed, acceleration, turn_rate, is_formed } = saved;
    check_points(&[position], 1)?;
    check_velocity(velocity)?;
    let centre = State { position, heading, velocity };
    Ok(FormationMove { centre, limits: Limits { max_speed, acceleration, turn_rate }, is_formed, is_new: false })
}

fn check_velocity(velocity: Vec3) -> Result<(), Fault> {
    if velocity.norm() <= FASTEST { Ok(()) } else { Err(format!("`velocity` must be below {FASTEST:e} m/s").into()) }
}
