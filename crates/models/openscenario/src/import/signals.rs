//! Traffic signals and their controllers. A signal's state is a variable, and the map's light shows its colour.

use indexmap::IndexMap;
use sdl::Fault;

use super::Importer;
use super::code::{Code, block};
use super::node::{Node, Read, look_up};
use crate::term::quoted;

#[derive(Default)]
pub struct Signals {
    /// The SDL variable that holds each signal's state, by the signal's id.
    states: IndexMap<String, String>,
    controllers: IndexMap<String, Controller>,
}

struct Controller {
    /// The SDL function that goes through the phases, and the variables for its task and for its present phase.
    function: String,
    task: String,
    phase: String,
    /// The index of each phase.
    phases: IndexMap<String, usize>,
}

/// States are free text. Tools write a colour, or a word for each bulb from the top.
fn colour(state: &str) -> Option<&'static str> {
    let state = state.to_lowercase();
    let bulbs: Vec<bool> = state.split(';').map(|bulb| matches!(bulb.trim(), "on" | "true" | "flashing")).collect();
    match bulbs[..] {
        [true, _, _] | [true, _] => Some("red"),
        [false, true, _] => Some("yellow"),
        [false, false, true] | [false, true] => Some("green"),
        _ if state.contains("red") || state == "stop" => Some("red"),
        _ if state.contains("yellow") || state.contains("amber") => Some("yellow"),
        _ if state.contains("green") || state == "go" => Some("green"),
        _ => None,
    }
}

impl Importer<'_, '_> {
    fn signal_state(&mut self, node: &Node, id: &str) -> String {
        if !self.signals.states.contains_key(id) {
            let variable = self.import.declare(&format!("signal_{id}"));
            self.declarations.push(node.line(format!("let {variable} = \"\";")));
            self.signals.states.insert(id.into(), variable);
        }
        self.signals.states[id].clone()
    }

    /// `attribute` holds the signal's id.
    pub fn set_signal(&mut self, node: &Node, attribute: &str) -> Read<Code> {
        let (id, state) = (node.text(attribute)?, node.text("state")?);
        let mut code = vec![node.line(format!("{} = {};", self.signal_state(node, &id), quoted(&state)))];
        match colour(&state) {
            // A signal that is not for vehicles has no light, and `send` does nothing for `none`.
            Some(colour) => {
                let light = format!("find(TrafficLight, {})", quoted(&format!("Signal {id}")));
                code.push(node.line(format!("send {light}.hold({});", quoted(colour))));
            }
            None => {
                let fault = Fault::from(format!("the state {} shows no colour to drivers", quoted(&state)));
                self.warn_once(
                    node,
                    fault.hint("they know \"red\", \"yellow\" and \"green\", and bulbs as in \"on;off;off\""),
                );
            }
        }
        Ok(code)
    }

    pub fn signal_condition(&mut self, node: &Node) -> Read<String> {
        Ok(format!("{} == {}", self.signal_state(node, &node.text("name")?), quoted(&node.text("state")?)))
    }

    /// Gives the statements that start them.
    pub fn declare_signal_controllers(&mut self, root: &Node) -> Read<Code> {
        let networks = root.all("RoadNetwork");
        let mut nodes = IndexMap::new();
        for node in networks.iter().flat_map(|network| network.all_in("TrafficSignals", "TrafficSignalController")) {
            nodes.insert(node.text("name")?, node);
        }
        let mut starts = Vec::new();
        for (name, node) in nodes.iter().filter(|(_, node)| node.optional("Phase").is_some()) {
            let controller = self.declare_controller(name, node)?;
            let mut body = Code::new();
            let mut earlier = node;
            // Its delay counts from the start of the controller that it refers to.
            for depth in 0.. {
                if earlier.has("delay") {
                    body.push(earlier.line(format!("wait {};", earlier.quantity("delay", "s")?)));
                }
                if !earlier.has("reference") {
                    break;
                }
                self.count_work(earlier, 1)?;
                if depth == nodes.len() {
                    return Err(node.problem("controllers refer to each other in a circle"));
                }
                earlier = look_up(&nodes, "controller", earlier, "reference", &earlier.text("reference")?)?;
            }
            body.push(node.line(format!("{}(0);", controller.function)));
            starts.push(block(node.at(), format!("{} = spawn", controller.task), body));
            self.signals.controllers.insert(name.clone(), controller);
        }
        Ok(starts)
    }

    fn declare_controller(&mut self, name: &str, node: &Node) -> Read<Controller> {
        let mut controller = Controller {
            function: self.import.declare(&format!("cycle_{name}")),
            task: self.import.declare(&format!("{name}_task")),
            phase: self.import.declare(&format!("{name}_phase")),
            phases: IndexMap::new(),
        };
        let first = self.local("first_phase");
        let mut cycle = Code::new();
        for (index, phase) in node.all("Phase").iter().enumerate() {
            if let Some(group) = phase.optional("TrafficSignalGroupState") {
                return Err(group.unsupported());
            }
            let name = phase.text("name")?;
            let mut body = vec![phase.line(format!("{} = {};", controller.phase, quoted(&name)))];
            for state in phase.all("TrafficSignalState") {
                body.extend(self.set_signal(&state, "trafficSignalId")?);
            }
            body.push(phase.line(format!("wait {};", phase.quantity("duration", "s")?)));
            cycle.push(block(phase.at(), format!("if {first} <= {index}"), body));
            controller.phases.entry(name).or_insert(index);
        }
        cycle.push(node.line(format!("{first} = 0;")));
        let body = vec![block(node.at(), "while true", cycle)];
        self.declarations.extend([
            node.line(format!("let {} = \"\";", controller.phase)),
            node.line(format!("let {}: Task = none;", controller.task)),
            block(node.at(), format!("fn {}({first}: Int)", controller.function), body),
        ]);
        Ok(controller)
    }

    /// The controller that an element names, with the name and the index of its phase.
    fn phase(&self, node: &Node) -> Read<(&Controller, String, usize)> {
        let attribute = "trafficSignalControllerRef";
        let controller = look_up(&self.signals.controllers, "controller", node, attribute, &node.text(attribute)?)?;
        let name = node.text("phase")?;
        let index = *look_up(&controller.phases, "phase", node, "phase", &name)?;
        Ok((controller, name, index))
    }

    pub fn set_phase(&self, action: &Node) -> Read<Code> {
        let (Controller { function, task, .. }, _, index) = self.phase(action)?;
        let cycle = vec![action.line(format!("{function}({index});"))];
        Ok(vec![action.line(format!("cancel {task};")), block(action.at(), format!("{task} = spawn"), cycle)])
    }

    pub fn phase_condition(&self, condition: &Node) -> Read<String> {
        let (controller, name, _) = self.phase(condition)?;
        Ok(format!("{} == {}", controller.phase, quoted(&name)))
    }
}
