//! Where an entity keeps the subcomponents that work in every step.

use std::any::Any;

use sdl::Fault;

use super::data::{Goal, Limits, State, Task};
use super::movement::Mover;
use super::repository::Repository;
use super::tasks::Navigator;
use super::traits::{Blueprint, ComponentManager, StateRepository, Subcomponent, TaskManager};

/// A subcomponent, which is boxed only if it is not the usual one.
///
/// The usual one lies in the entity itself, so that its code is inlined into the step and costs no cache miss.
#[derive(Clone)]
pub enum Held<Shipped, Boxed> {
    Shipped(Shipped),
    Other(Boxed),
}

pub type HeldRepository = Held<Repository, Box<dyn StateRepository>>;
pub type HeldTasks = Held<Navigator, Box<dyn TaskManager>>;
pub type HeldComponents = Held<Mover, Box<dyn ComponentManager>>;

impl<Shipped: Clone + Any, Boxed> Held<Shipped, Boxed> {
    pub fn new<T: Any>(part: T, boxed: fn(T) -> Boxed) -> Self {
        match (&part as &dyn Any).downcast_ref::<Shipped>() {
            Some(shipped) => Self::Shipped(shipped.clone()),
            None => Self::Other(boxed(part)),
        }
    }
}

/// Gives a [`Held`] type these methods of its trait, each of which calls the subcomponent in either variant.
macro_rules! forward {
    ($held:ty: $(fn $name:ident($this:ident: $receiver:ty $(, $argument:ident: $ty:ty)*) -> $result:ty;)*) => {
        impl $held {
            $(#[inline(always)]
            pub fn $name($this: $receiver $(, $argument: $ty)*) -> $result {
                match $this {
                    Self::Shipped(part) => part.$name($($argument),*),
                    Self::Other(part) => part.$name($($argument),*),
                }
            })*
        }
    };
}

forward! {
    HeldRepository:
    fn init(self: &mut Self, entity: &Blueprint) -> Result<(), Fault>;
    fn state(self: &Self) -> State;
    fn set(self: &mut Self, state: State) -> ();
    fn update(self: &mut Self, state: State) -> ();
}

forward! {
    HeldTasks:
    fn init(self: &mut Self, entity: &Blueprint) -> Result<(), Fault>;
    fn start(self: &mut Self, task: Task, state: &State, limits: &Limits) -> Result<(), Fault>;
    fn goal(self: &mut Self, state: &State, followed: Option<&State>, dt: f64) -> Option<Goal>;
    fn is_done(self: &Self, state: &State) -> bool;
    fn progress(self: &Self) -> Vec<f64>;
    fn resume(self: &mut Self, progress: &[f64]) -> Result<(), Fault>;
}

forward! {
    HeldComponents:
    fn init(self: &mut Self, entity: &Blueprint) -> Result<(), Fault>;
    fn drive(self: &mut Self, state: &State, goal: Option<&Goal>, limits: &Limits, dt: f64) -> State;
}
