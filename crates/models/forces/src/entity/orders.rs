//! The actions that give an entity its task.

use sdl::{Arguments, Context, Dimension, Fault, Field, Function, Handle, ObjectType, Ticket, Type, Vec3, method};

use super::Entity;
use crate::control::check_points;
use crate::subcomponent::{Managers, State, Task};
use crate::system::Forces;

/// A task that someone waits for.
#[derive(Clone)]
pub struct Order {
    pub caller: Ticket,
    followed: Option<Handle>,
    /// Of the object that it follows, before this step.
    pub sighting: Option<State>,
}

pub fn describe(ty: ObjectType) -> ObjectType {
    let action = |name, doc, task: fn(&Context, &Arguments) -> Result<Task, Fault>| {
        let give = move |entity: &mut Entity, context: &mut Context, arguments: &Arguments| {
            entity.give(task(context, arguments)?, context)
        };
        Function::action(name, method(give)).doc(doc)
    };
    let (vector, route) =
        (|name| Field::param(name, Type::Vector(Dimension::LENGTH)), Field::param("route", Type::object("Route")));
    let move_to =
        action("move_to", "Goes there, and stops.", |_, arguments| Ok(Task::Visit(vec![arguments.get("position")?])));
    let move_along =
        action("move_along", "Goes through the route's points, and stops at the last.", |context, arguments| {
            context.world().get(arguments.get("route")?, "points").map(Task::Visit)
        });
    let patrol = action("patrol", "Goes along the route and back, until it is cancelled.", |context, arguments| {
        context.world().get(arguments.get("route")?, "points").map(Task::Patrol)
    });
    let follow = action(
        "follow",
        "Keeps at an offset, x ahead of the other and y to its left, while that exists.",
        |_, arguments| Ok(Task::Follow(arguments.get("other")?, arguments.get("offset")?)),
    );
    let offset = vector("offset").default(Vec3::new(-50.0, 0.0, 0.0));
    let reorganize = Function::command("reorganize", |context, _| Entity::reorganize(context));
    ty.method(move_to.param(vector("position")))
        .method(move_along.param(route.clone()))
        .method(follow.param(Field::param("other", Type::object("Perceivable"))).param(offset))
        .method(patrol.param(route))
        .method(reorganize.doc("Closes up the echelon numbers of its subordinates."))
}

impl Entity {
    fn give(&mut self, task: Task, context: &mut Context) -> Result<(), Fault> {
        let (state, limits, is_wreck) = (self.state(), self.limits(), self.is_wreck);
        let managers = self.managers("task")?;
        let followed = match &task {
            _ if is_wreck => return Err("a wreck takes no task".into()),
            _ if limits.max_speed == 0.0 => return Err("it cannot move, because its `max_speed` is 0 m/s".into()),
            Task::Follow(other, _) if Some(*other) == context.handle() => return Err("it cannot follow itself".into()),
            Task::Follow(other, offset) => {
                check_points(&[*offset, context.world().position(*other)?], 1).map(|()| Some(*other))?
            }
            Task::Visit(points) | Task::Patrol(points) => check_points(points, 1).map(|()| None)?,
        };
        managers.tasks.start(task, &state, &limits)?;
        self.end_task(context);
        self.task = Some(Order { caller: context.caller(), followed, sighting: None });
        let own = context.handle().filter(|_| followed.is_some());
        context.system::<Forces>().map(|forces| forces.followers.extend(own))
    }

    pub(super) fn end_task(&mut self, context: &mut Context) {
        self.march = None;
        self.task.take().into_iter().for_each(|order| context.finish(order.caller, ()));
    }

    pub(super) fn managers(&mut self, wanted: &str) -> Result<&mut Managers, Fault> {
        let managers = self.parts.as_mut().and_then(|parts| parts.managers.as_mut());
        managers.ok_or_else(|| format!("a remote entity has no {wanted} manager, and takes no {wanted}").into())
    }

    /// Shows a follower where the other is, which a step could not read. Says whether it still follows.
    pub fn sight(context: &mut Context, follower: Handle) -> bool {
        let world = context.world();
        let order = world.object::<Self>(follower).and_then(|entity| entity.task.as_ref());
        let Some(&Order { caller, followed: Some(other), sighting }) = order else { return false };
        let seen = world.position(other).ok().zip(world.heading(other).ok()).map(|(position, heading)| {
            let estimate = || sighting.map_or(Vec3::ZERO, |last| (position - last.position) / world.dt());
            State {
                position,
                heading,
                velocity: world.object::<Self>(other).map_or_else(estimate, |other| other.velocity),
            }
        });
        if let Some(entity) = context.object_mut::<Self>(follower) {
            entity.task = seen.map(|_| Order { caller, followed: Some(other), sighting: seen });
        }
        if seen.is_none() {
            context.finish(caller, ());
        }
        seen.is_some()
    }
}
