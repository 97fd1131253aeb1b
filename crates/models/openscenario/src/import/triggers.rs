//! Triggers, as statements that wait until they fire.

use super::Importer;
use super::code::{Code, block, call, race};
use super::node::{Node, Read};
use crate::term::{Term, quoted};

struct Condition<'a> {
    node: Node<'a>,
    test: String,
    edge: &'static str,
    delay: Term,
}

impl<'a> Importer<'a, '_> {
    /// `None` if the trigger has no condition.
    pub fn wait_for(&mut self, trigger: Option<Node<'a>>) -> Read<Option<Code>> {
        let Some(trigger) = trigger else { return Ok(None) };
        let mut groups = Vec::new();
        for group in trigger.all("ConditionGroup") {
            let mut conditions = Vec::new();
            for node in group.all("Condition") {
                conditions.push(Condition {
                    test: self.condition(&node)?,
                    edge: node.word_or_first("conditionEdge", &["none", "rising", "falling", "risingOrFalling"])?,
                    delay: node.number_or("delay", 0.0)?,
                    node,
                });
            }
            if !conditions.is_empty() {
                groups.push(self.wait_for_all(&conditions));
            }
        }
        Ok((!groups.is_empty()).then(|| self.prepared(race(trigger.at(), groups))))
    }

    fn wait_for_all(&mut self, conditions: &[Condition]) -> Code {
        let Condition { node, test, edge, delay } = &conditions[0];
        let until = |test: &str| node.line(format!("wait until {test};"));
        let opposite = format!("not ({test})");
        let are_alike = conditions.iter().all(|other| other.edge == "none" && other.delay.code == delay.code);
        let mut code = match *edge {
            _ if are_alike => {
                let tests: Vec<_> = conditions.iter().map(|condition| condition.test.as_str()).collect();
                vec![until(&tests.join(" and "))]
            }
            _ if conditions.len() > 1 => return self.watch_each(conditions),
            "rising" => vec![until(&opposite), until(test)],
            "falling" => vec![until(test), until(&opposite)],
            _ => {
                let at_first = self.local("at_first");
                vec![node.line(format!("let {at_first} = {test};")), until(&format!("({test}) != {at_first}"))]
            }
        };
        if !delay.is_always(0.0) {
            code.push(node.line(format!("wait {};", delay.with_unit("s"))));
        }
        code
    }

    /// Conditions with edges or delays of their own must all be tested in every step, and each needs a memory.
    fn watch_each(&mut self, conditions: &[Condition]) -> Code {
        let first = &conditions[0].node;
        let mut memories = Vec::new();
        let mut code = Code::new();
        let mut body = Code::new();
        let mut tests = Vec::new();
        for Condition { node, test, edge, delay } in conditions {
            let mut arguments = Vec::new();
            if *edge != "none" {
                arguments.push(format!("edge = {}", quoted(&edge.replace("risingOrFalling", "either"))));
            }
            if !delay.is_always(0.0) {
                arguments.push(format!("delay = {}", delay.with_unit("s")));
            }
            if arguments.is_empty() {
                tests.push(test.clone());
                continue;
            }
            let name =
                self.import.declare(node.element.value("name").filter(|name| !name.is_empty()).unwrap_or("condition"));
            code.push(node.line(format!("let {name} = {};", call("create StoryCondition", &arguments))));
            body.push(node.line(format!("{name}.observe({test});")));
            tests.push(format!("{name}.holds"));
            memories.push(node.line(format!("destroy {name};")));
        }
        body.push(block(first.at(), format!("if {}", tests.join(" and ")), vec![first.line("break;")]));
        body.push(first.line("wait dt;"));
        code.push(block(first.at(), "while true", body));
        code.extend(memories);
        code
    }
}
