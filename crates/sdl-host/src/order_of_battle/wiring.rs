//! The statements that native types ask for, which come once all objects exist.

use super::Writer;
use crate::{Handle, Params, Port, Value, Wiring};

impl Writer<'_> {
    pub(super) fn wire(&mut self, wiring: Wiring) {
        let world = self.machine.world();
        let field = |port: &Port| format!("{}.{}", self.literal(&Value::Handle(port.object)), port.field);
        match wiring {
            Wiring::Assign(input, value) => self.script += &format!("{} = {};\n", field(&input), self.literal(&value)),
            Wiring::Connect(output, input) if self.made.contains(&output.object) => {
                self.script += &format!("connect({}, {});\n", field(&output), field(&input));
            }
            Wiring::Connect(output, Port { object, field }) => {
                self.warnings.push(format!(
                    "`{field}` of {} is saved without {}",
                    world.name(object),
                    world.name(output.object)
                ));
            }
            Wiring::Call(object, method, arguments) => self.call(object, &method, &arguments),
            _ => {}
        }
    }

    fn call(&mut self, object: Handle, method: &str, arguments: &Params) {
        let world = self.machine.world();
        let registry = world.registry();
        let function = world.type_of(object).and_then(|ty| registry.schema(ty).methods.get(method));
        let parameters = function.map(|&function| registry.function(function).parameters()).unwrap_or_default();
        let mut written = Vec::new();
        for (name, value) in arguments.iter() {
            // Rust's numbers have no units, so they take those of their parameters.
            let parameter = parameters.iter().find(|parameter| parameter.name() == name);
            let mut value =
                parameter.and_then(|parameter| parameter.admit(value).ok()).unwrap_or_else(|| value.clone());
            for other in self.blank_missing(&mut value) {
                let (object, other) = (world.name(object), world.name(other));
                self.warnings.push(format!("`{method}` of {object} is saved without {other}"));
            }
            written.push(format!("{name} = {}", self.literal(&value)));
        }
        self.script += &format!("{}.{method}({});\n", self.literal(&Value::Handle(object)), written.join(", "));
    }
}
