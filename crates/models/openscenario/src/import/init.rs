//! The storyboard's `Init`. A script that uses the file finds its entities in place, and at their speeds.

use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};

use super::Importer;
use super::actions::{Action, innermost, sets_in_motion};
use super::code::Code;
use super::entities::Entity;
use super::node::{Node, Read};

#[derive(Default)]
pub struct Init {
    pub creation: Code,
    /// What is done before the `use` ends.
    pub instant: Code,
    /// The actions that go on beside the stories.
    pub lasting: Vec<Code>,
}

/// The private actions of each entity, by its name.
type Plans<'a> = IndexMap<String, (Rc<Entity<'a>>, Vec<Node<'a>>)>;

impl<'a> Importer<'a, '_> {
    pub fn init(&mut self, node: &Node<'a>) -> Read<Init> {
        let mut init = Init::default();
        let mut plans = Plans::new();
        let mut globals = Vec::new();
        for action in node.optional("Actions").iter().flat_map(Node::children) {
            if action.name() != "Private" {
                globals.push(action);
                continue;
            }
            for entity in self.members(&action, "entityRef")? {
                entity.moves.set(entity.moves.get() || sets_in_motion(&action));
                plans.entry(entity.name.clone()).or_insert((entity, Vec::new())).1.extend(action.all("PrivateAction"));
            }
        }
        for entity in self.all_entities() {
            let variable = &entity.variable;
            init.creation.push(entity.declaration.line(
                if entity.is_added.get() && !plans.contains_key(&entity.name) {
                    format!("let {variable}: {} = none;", entity.type_name())
                } else {
                    format!("let {variable} = {};", entity.creation())
                },
            ));
        }

        // Each entity is placed after those that its position refers to, and all are placed before anything else.
        let order = self.in_order_of_need(&plans)?;
        for name in &order {
            let (entity, actions) = &plans[name];
            self.place(entity, actions, &mut init)?;
        }
        for action in &globals {
            init.instant.extend(self.global_action(action)?);
        }
        let mut others = Vec::new();
        for (entity, actions) in order.iter().map(|name| &plans[name]) {
            for action in actions {
                let kind = innermost(action)?.name();
                if !places(kind) {
                    others.push((kind != "SpeedAction", entity, action));
                }
            }
        }
        // A gap in seconds needs the speeds.
        others.sort_by_key(|(comes_later, ..)| *comes_later);
        for (_, entity, action) in others {
            let action = self.private_action(action, entity)?;
            if action.lasts {
                init.lasting.push(action.code);
            } else {
                init.instant.extend(action.code);
            }
        }
        Ok(init)
    }

    fn place(&mut self, entity: &Entity, actions: &[Node<'a>], init: &mut Init) -> Read<()> {
        let nodes = actions.iter().map(innermost).collect::<Read<Vec<_>>>()?;
        let of_kind = |kind| nodes.iter().filter(move |node| node.name() == kind);
        let teleport = |node: &Node, pose: &str| vec![node.line(format!("teleport({}, {pose});", entity.variable))];
        for node in of_kind("TeleportAction") {
            init.instant.extend(self.private_action(node, entity)?.code);
        }
        let is_placed = of_kind("TeleportAction").next().is_some();
        for node in of_kind("FollowTrajectoryAction") {
            let (code, first_pose) = self.follow_trajectory(node, entity)?;
            let first = if is_placed { Code::new() } else { teleport(node, &first_pose) };
            init.instant.extend(self.prepared(first));
            init.lasting.push(self.while_they_exist(node, entity, Action::lasting(code)).code);
        }
        if !is_placed && let Some(node) = nodes.iter().find(|node| node.name() == "AssignRouteAction") {
            let first = teleport(node, &format!("{}[0]", self.route(node)?.0));
            init.instant.extend(self.prepared(first));
        }
        Ok(())
    }

    fn in_order_of_need(&self, plans: &Plans<'a>) -> Read<Vec<String>> {
        let mut needs: IndexMap<&String, Vec<String>> = IndexMap::new();
        for (name, (_, actions)) in plans {
            let mut others = Vec::new();
            for action in actions {
                let kind = innermost(action)?.name();
                if places(kind) {
                    others.extend(self.mentioned_in(action).iter().map(|other| other.name.clone()));
                }
            }
            others.retain(|other| other != name && plans.contains_key(other));
            needs.insert(name, others);
        }
        let mut order = IndexSet::new();
        for first in plans.keys() {
            // The chain of those that wait for another to be placed.
            let mut chain = IndexSet::from([first]);
            while let Some(&name) = chain.last() {
                match needs[name].iter().find(|other| !order.contains(*other)) {
                    Some(other) if chain.insert(other) => {}
                    Some(_) => {
                        let message = "in `Init`, its position depends on that of another, which depends on its own";
                        return Err(plans[name].0.declaration.problem(message));
                    }
                    None => {
                        order.insert(name.clone());
                        chain.pop();
                    }
                }
            }
        }
        Ok(order.into_iter().collect())
    }
}

fn places(kind: &str) -> bool {
    matches!(kind, "TeleportAction" | "FollowTrajectoryAction")
}
