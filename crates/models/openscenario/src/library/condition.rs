//! The type `StoryCondition`.

use std::collections::VecDeque;

use sdl::{Arguments, Behavior, Context, Fault, Field, Function, ObjectType, Type, method};

/// Gives a condition an edge and a delay, where it must hold together with others.
#[derive(Clone, sdl::Object)]
pub struct StoryCondition {
    /// The change of the condition that counts. The first look at it finds none.
    #[param(default = "none", one_of = ["none", "rising", "falling", "either"], read_only)]
    edge: String,
    /// How much later that counts.
    #[param(default = 0.0, unit = "s", range = 0.0..=f64::INFINITY, read_only)]
    delay: f64,
    /// Whether it counts now.
    #[field]
    holds: bool,
    last_seen: Option<bool>,
    /// The changes of `holds` that are still to come, each with its time.
    pending: VecDeque<(f64, bool)>,
}

impl Behavior for StoryCondition {
    const STEPS: bool = false;

    fn describe(ty: ObjectType) -> Result<ObjectType, Fault> {
        let observe = Function::command("observe", method(Self::observe))
            .doc("Tells it the condition's present value. Call it once in each instant.")
            .param(Field::param("value", Type::Bool));
        Ok(ty.method(observe))
    }
}

impl StoryCondition {
    fn observe(&mut self, context: &mut Context, arguments: &Arguments) -> Result<(), Fault> {
        let value: bool = arguments.get("value")?;
        let has_changed = self.last_seen.replace(value) == Some(!value);
        let counts = match self.edge.as_str() {
            "rising" => has_changed && value,
            "falling" => has_changed && !value,
            "either" => has_changed,
            _ => value,
        };
        let now = context.world().time();
        if counts != self.pending.back().map_or(self.holds, |&(_, last)| last) {
            self.pending.push_back((now + self.delay, counts));
        }
        let tolerance = context.world().dt() * sdl::engine::ROUNDING;
        while let Some((_, holds)) = self.pending.pop_front_if(|(time, _)| *time <= now + tolerance) {
            self.holds = holds;
        }
        Ok(())
    }
}
