//! Starts an object's action for a host.
//!
//! The call is written as text and evaluated, so it is checked, journalled and replayed as any other input is.

use sdl_sim::engine::{Identity, Style, show};

use crate::{Error, Fault, Field, Handle, Params, Run, Ticket, Value};

impl Run {
    /// Starts an action or a method in a plan of the object, and gives the number of that task. Bare numbers are in SI.
    ///
    /// No time passes. The task is one of the [`tasks`](Self::tasks) until the action has ended, and
    /// [`cancel_task`](Self::cancel_task) ends it early. A call that is refused leaves nothing behind, but an action
    /// that fails is a run-time error, as it is in a script.
    pub fn start_action(&mut self, object: Handle, name: &str, arguments: Params) -> Result<u64, Error> {
        self.begin();
        let parameters = self.type_of(object)?.method_parameters(name)?;
        let mut written = Vec::new();
        for (given, value) in arguments.iter() {
            let Some(parameter) = parameters.iter().find(|parameter| parameter.name() == given) else {
                let fault = Fault::from(format!("`{name}` has no parameter `{given}`"));
                return Err(fault.offer(given, parameters.iter().map(Field::name)).into());
            };
            // This gives each bare number the unit that the checker will ask for.
            let value = parameter.admit(&self.admit(value.clone())?)?;
            written.push(format!("{given} = {}", self.literal(&value)));
        }
        if self.machine.ending().is_some() {
            return Err(Error::plain(format!("the run has ended, so `{name}` cannot start")));
        }
        let receiver = self.literal(&Value::Handle(self.own(object)?));
        // A bare plan at the end of a text gives no value, so its task comes back in a list.
        let text = format!("[plan {receiver} {{\n    {receiver}.{name}({});\n}}]", written.join(", "));
        let answer = self.evaluate("<action>", &text)?.unwrap_or_default();
        match answer.parts().first() {
            Some(&&Value::Task(task)) => Ok(Ticket::from_bits(task).number()),
            _ => Err(Error::plain(format!("the run has ended before `{name}` could start"))),
        }
    }

    /// Text that gives exactly this value, here and in a replay.
    fn literal(&self, value: &Value) -> String {
        let world = self.machine.world();
        let reference = |object| {
            let uuid = Value::String(world.identity(object, Identity::Uuid));
            format!("by_uuid({}, {uuid:#})", world.view().type_name(object)).into()
        };
        let mut text = String::new();
        show(&mut text, value, Style::Source, &reference);
        text
    }
}
