//! The five parts of an entity, which its database entry picks by name. A host can register more.
//!
//! An entity is made in this order: allocate it, look up its entry, create each subcomponent through its factory,
//! initialise each, add it to the world. Subcomponents go in the order state repository, net interface, task manager,
//! plan manager, component manager. An error at any stage leaves nothing behind.
//!
//! A subcomponent is plain data: it is cloned with its run, and steps on any thread.

mod factory;
mod held;
mod movement;
mod net;
mod plans;
mod repository;
mod tasks;

use dyn_clone::DynClone;
use sdl::{Fault, Handle, Value, Vec3};

use crate::database::Entry;
pub use factory::Subcomponents;
pub(crate) use factory::{Managers, Parts};
pub(crate) use movement::{in_plan, turned};
pub(crate) use tasks::is_at;

/// What all five have in common.
pub trait Subcomponent: DynClone + Send + Sync + 'static {
    /// Runs once all the entity's subcomponents exist. An error undoes the creation.
    fn init(&mut self, _entity: &Blueprint<'_>) -> Result<(), Fault> {
        Ok(())
    }
}

/// Holds an entity's state.
pub trait StateRepository: Subcomponent {
    /// The state.
    fn state(&self) -> State;
    /// Takes a state that was written or reported.
    fn set(&mut self, state: State);
    /// Takes what the component manager has made of a step.
    fn update(&mut self, state: State) {
        self.set(state);
    }
}

/// Publishes a local entity, or dead-reckons a remote one.
pub trait NetInterface: Subcomponent {
    /// Whether to publish a local entity now, at `time`. It is asked only while a host takes packets.
    ///
    /// `is_changed` says that one of its fields has been written since it was last asked.
    fn publishes(&mut self, _state: &State, _time: f64, _is_changed: bool) -> bool {
        false
    }
    /// Where a remote entity is, `age` seconds after its last report.
    fn reckon(&mut self, report: &Report, _age: f64) -> State {
        report.state
    }
}

/// Runs an entity's task.
pub trait TaskManager: Subcomponent {
    /// Takes a task in place of any earlier one. An error refuses it.
    fn start(&mut self, task: Task, state: &State, limits: &Limits) -> Result<(), Fault>;
    /// Where to head for in this step. `followed` is the state of the object that a [`Task::Follow`] names.
    fn goal(&mut self, state: &State, followed: Option<&State>, dt: f64) -> Option<Goal>;
    /// Whether the task is done, after the step.
    fn is_done(&self, state: &State) -> bool;
}

/// Keeps an entity's plans.
pub trait PlanManager: Subcomponent {
    /// Decides about a new `plan` or `send`: whether it ends the earlier ones. An error refuses it.
    fn replaces_plans(&mut self) -> Result<bool, Fault>;
}

/// Moves an entity.
pub trait ComponentManager: Subcomponent {
    /// The state after a step of `dt` seconds. With no goal, the entity is to come to rest.
    fn drive(&mut self, state: &State, goal: Option<&Goal>, limits: &Limits, dt: f64) -> State;
}

dyn_clone::clone_trait_object!(StateRepository);
dyn_clone::clone_trait_object!(NetInterface);
dyn_clone::clone_trait_object!(TaskManager);
dyn_clone::clone_trait_object!(PlanManager);
dyn_clone::clone_trait_object!(ComponentManager);

/// What a subcomponent may know of the entity that it is for.
pub struct Blueprint<'a>(pub(crate) &'a Entry);

impl Blueprint<'_> {
    /// The name of its entry.
    pub fn entry(&self) -> &str {
        &self.0.name
    }

    /// A parameter of its entry, in SI.
    pub fn parameter(&self, name: &str) -> Option<&Value> {
        self.0.parameters.get(name)
    }
}

/// Where an entity is and how it moves, in SI.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct State {
    /// Of its centre.
    pub position: Vec3,
    /// Anticlockwise from +x.
    pub heading: f64,
    /// In the last step.
    pub velocity: Vec3,
}

/// What was last heard of a remote entity.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// At the time of the report.
    pub state: State,
    /// Zero unless its sender's dead reckoning uses it.
    pub acceleration: Vec3,
    /// In rad/s about each axis; zero unless its sender's dead reckoning uses it.
    pub angular_velocity: Vec3,
    /// The part of that about the vertical, if the entity's orientation turns with it, and else zero.
    pub turn_rate: f64,
    /// Where its nose points, with its pitch, if its orientation turns.
    pub forward: Option<Vec3>,
    /// Whether the velocity and the acceleration turn with the angular velocity.
    pub turns_with_body: bool,
}

/// How an entity may move, in SI.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Limits {
    /// Its top speed.
    pub max_speed: f64,
    /// For speeding up and for braking.
    pub acceleration: f64,
    /// How fast it can turn.
    pub turn_rate: f64,
}

/// What a script has asked of an entity.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Task {
    /// Go through these points, and stop at the last: `move_to` and `move_along`.
    Visit(Vec<Vec3>),
    /// Go through these points and back, for ever.
    Patrol(Vec<Vec3>),
    /// Keep at an offset from an object: x ahead of it, y to its left.
    Follow(Handle, Vec3),
}

/// Where a task leads in one step.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Goal {
    /// The point to head for.
    pub position: Vec3,
    /// How that point moves.
    pub velocity: Vec3,
    /// How far past it the entity may go before it must be able to stand.
    pub run_on: f64,
    /// The way to face there. Such a goal is a place beside another object, and need only be met to a metre.
    pub heading: Option<f64>,
}
