//! The trait for each of an entity's five slots.

use dyn_clone::DynClone;
use sdl::{Fault, Value};

use super::data::{Goal, Limits, Report, State, Task};
use crate::entry::Entry;

/// What all five kinds of subcomponent have in common.
pub trait Subcomponent: DynClone + Send + Sync + 'static {
    /// Runs once all the entity's subcomponents exist. An error undoes the creation.
    fn init(&mut self, _entity: &Blueprint<'_>) -> Result<(), Fault> {
        Ok(())
    }
}

/// Holds an entity's state.
pub trait StateRepository: Subcomponent {
    /// The state that it holds.
    fn state(&self) -> State;
    /// Takes a state that a script has written, or that the network has reported.
    fn set(&mut self, state: State);
    /// Takes the state that the component manager has computed for the end of a step. It may constrain that state.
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
    /// How far the task has got, for an order of battle. A task with no such numbers starts over when it is restored.
    fn progress(&self) -> Vec<f64> {
        Vec::new()
    }
    /// Takes back what [`progress`](Self::progress) gave, once [`start`](Self::start) has been given the task again.
    fn resume(&mut self, _progress: &[f64]) -> Result<(), Fault> {
        Ok(())
    }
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
