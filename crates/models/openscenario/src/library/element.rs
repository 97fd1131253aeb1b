//! The type `StoryElement`.

use sdl::{Arguments, Behavior, Context, Fault, Field, Function, ObjectType, Ticket, Type, View, method};

/// The state of a story, an act, a group, a maneuver, an event or an action that others depend on.
#[derive(Clone, sdl::Object)]
pub struct StoryElement {
    /// How often it may run.
    #[param(default = 1, read_only)]
    runs: i64,
    /// It is complete once it has run that often, or has been aborted.
    #[field(default = "standby", one_of = ["standby", "running", "complete"])]
    state: String,
    ended: i64,
    /// The times of the last two of each of the [`TRANSITIONS`].
    times: [[Option<f64>; 2]; 4],
    waiting: Vec<Ticket>,
}

const TRANSITIONS: [&str; 4] = ["start", "end", "stop", "skip"];

impl Behavior for StoryElement {
    const STEPS: bool = false;

    fn describe(ty: ObjectType) -> Result<ObjectType, Fault> {
        let command = |name, doc, change: fn(&mut Self, &mut Context)| {
            let body = move |element: &mut Self, context: &mut Context, _: &Arguments| {
                change(element, context);
                Ok(())
            };
            Function::command(name, method(body)).doc(doc)
        };
        let until_stopped = |element: &mut Self, context: &mut Context, _: &Arguments| {
            element.waiting.push(context.caller());
            Ok(())
        };
        let just_did = Function::query("just_did", just_did)
            .doc("Whether it made a transition in the last instant, so that each condition sees that once.")
            .param(Field::param("transition", Type::String).one_of(TRANSITIONS))
            .returns(Type::Bool);
        Ok(ty
            .method(command("start", "Makes it run.", |element, context| element.change(context, "start", "running")))
            .method(command("end", "Ends a run, unless it has been stopped.", Self::end))
            .method(command("abort", "Stops it, unless it is complete.", Self::stop))
            .method(command(
                "interrupt",
                "Stops a run, if there is one. It may still have the others.",
                Self::interrupt,
            ))
            .method(command("skip", "Notes that it has given way.", |element, context| {
                element.change(context, "skip", "standby")
            }))
            .method(command("forgo", "The same, which uses up one of its runs.", Self::forgo))
            .method(command("reset", "Puts it on standby, with all its runs before it.", Self::reset))
            .method(Function::action("until_stopped", method(until_stopped)).doc("Waits until it is stopped."))
            .method(just_did))
    }

    fn cancelled(&mut self, _: &mut Context, caller: Ticket) {
        self.waiting.retain(|&other| other != caller);
    }
}

impl StoryElement {
    fn change(&mut self, context: &mut Context, transition: &str, state: &str) {
        state.clone_into(&mut self.state);
        let now = Some(context.world().time());
        for (times, _) in self.times.iter_mut().zip(TRANSITIONS).filter(|(_, name)| *name == transition) {
            if times[1] != now {
                *times = [times[1], now];
            }
        }
    }

    fn end(&mut self, context: &mut Context) {
        if self.state == "running" {
            self.ended += 1;
            self.change(context, "end", if self.ended < self.runs { "standby" } else { "complete" });
        }
    }

    fn stop(&mut self, context: &mut Context) {
        if self.state != "complete" {
            self.change(context, "stop", "complete");
        }
        for task in std::mem::take(&mut self.waiting) {
            context.finish(task, ());
        }
    }

    fn interrupt(&mut self, context: &mut Context) {
        if self.state == "running" {
            self.stop(context);
            // The standard would leave it complete, but files whose events take turns rely on esmini's way.
            self.ended += 1;
            if self.ended < self.runs {
                "standby".clone_into(&mut self.state);
            }
        }
    }

    fn forgo(&mut self, context: &mut Context) {
        self.ended += 1;
        self.change(context, "skip", if self.ended < self.runs { "standby" } else { "complete" });
    }

    fn reset(&mut self, _: &mut Context) {
        self.ended = 0;
        "standby".clone_into(&mut self.state);
    }
}

fn just_did(world: &View, arguments: &Arguments) -> Result<bool, Fault> {
    let element = world.object::<StoryElement>(super::entity::handle(world, arguments, "self")?);
    let element = element.ok_or("a transition cannot be asked for during a step")?;
    let transition: String = arguments.get("transition")?;
    let times = element.times.iter().zip(TRANSITIONS).filter(|(_, name)| *name == transition);
    let last_instant = world.time() - world.dt();
    Ok(times.flat_map(|(times, _)| times.iter().flatten()).any(|time| (time - last_instant).abs() < world.dt() / 2.0))
}
