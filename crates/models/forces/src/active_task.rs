//! What an entity knows of its task. Its task manager knows how far it has got.

use std::sync::Arc;

use sdl::{Context, Handle, Ticket, Vec3};

use crate::subcomponent::{Limits, State, Task};

#[derive(Clone)]
pub struct ActiveTask {
    /// The script's task that waits for it. One that an order of battle has brought back starts with none.
    pub caller: Option<Ticket>,
    /// The speed that it keeps below, which is infinite if the call gave none.
    pub speed: f64,
    /// The object that it follows, if it does.
    pub target: Option<Handle>,
    /// The state of that object before this step.
    pub target_state: Option<State>,
    pub start: Arc<TaskStart>,
}

/// What the task manager was given. From the same it plans the same way again, when a saved task is restored.
pub struct TaskStart {
    pub task: Task,
    pub position: Vec3,
    pub limits: Limits,
}

impl ActiveTask {
    pub fn new(start: TaskStart, speed: f64, caller: Option<Ticket>) -> Self {
        let target = if let Task::Follow(other, _) = start.task { Some(other) } else { None };
        Self { caller, speed, target, target_state: None, start: Arc::new(start) }
    }

    /// Lets the script that waits for it go on.
    pub fn finish(self, is_completed: bool, context: &mut Context) {
        if let Some(caller) = self.caller {
            context.finish(caller, is_completed);
        }
    }
}
