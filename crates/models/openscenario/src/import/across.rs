//! The actions that move an entity across the road.

use super::Importer;
use super::actions::Action;
use super::along::{Dynamics, dynamics};
use super::code::{Code, block, call};
use super::conditions::coordinate_system;
use super::entities::{Entity, limit};
use super::node::{Node, Read};
use crate::term::quoted;

fn at_once() -> Dynamics {
    Dynamics { arguments: vec!["over = 0 s".into()], lasts: false }
}

impl<'a> Importer<'a, '_> {
    /// Steers to an offset. If that is `continuous`, it does so anew in each step, until another action takes over.
    fn steer(&self, node: &Node<'a>, actor: &Entity, offset: String, dynamics: Dynamics) -> Read<Action> {
        let function = format!("{}.change_offset", actor.variable);
        let first = call(&function, &[vec![offset.clone()], dynamics.arguments].concat());
        if !node.flag("continuous")? {
            return Ok(self.attempt(node, &first, dynamics.lasts));
        }
        let step = call(&function, &[offset, "over = dt".into()]);
        let again = block(node.at(), format!("while {}{step}", self.while_present(node)), Code::new());
        Ok(self.endless(node, vec![block(node.at(), format!("if {first}"), vec![again])]))
    }

    pub fn lane_change(&mut self, node: &Node<'a>, actor: &Entity) -> Read<Action> {
        let me = &actor.variable;
        let target = node.child("LaneChangeTarget")?.choice()?;
        let lane = match target.name() {
            "AbsoluteTargetLane" => target.whole("value")?,
            _ => format!("lane_beside({}, {})", self.entity(&target, "entityRef")?.variable, target.whole("value")?),
        };
        let Dynamics { arguments: pace, lasts } =
            dynamics(&node.child("LaneChangeActionDynamics")?, "m/s", "sinusoidal")?;
        let mut arguments = vec![format!("to = {lane}")];
        arguments.extend(pace);
        let offset = node.number_or("targetLaneOffset", 0.0)?;
        if !offset.is_always(0.0) {
            arguments.push(format!("offset = leftward({me}, {})", offset.with_unit("m")));
        }
        Ok(self.attempt(node, &call(&format!("{me}.change_lane"), &arguments), lasts))
    }

    pub fn lane_offset(&mut self, node: &Node<'a>, actor: &Entity) -> Read<Action> {
        let target = node.child("LaneOffsetTarget")?.choice()?;
        let mut offset = target.quantity("value", "m")?;
        if target.name() == "RelativeTargetLaneOffset" {
            offset = format!("lane_offset({}) + {offset}", self.entity(&target, "entityRef")?.variable);
        }
        let pace = node.child("LaneOffsetActionDynamics")?;
        let shape = pace.word("dynamicsShape", &["step", "linear", "cubic", "sinusoidal"])?;
        // With no limit on its acceleration, nothing makes it take time.
        let dynamics = if shape == "step" || !pace.has("maxLateralAcc") {
            at_once()
        } else {
            let acceleration = format!("acceleration = {}", limit(&pace, "maxLateralAcc", "m/s^2")?);
            Dynamics { arguments: vec![acceleration, format!("shape = {}", quoted(shape))], lasts: true }
        };
        self.steer(node, actor, format!("leftward({}, {offset})", actor.variable), dynamics)
    }

    pub fn lateral_distance(&mut self, node: &Node<'a>, actor: &Entity) -> Read<Action> {
        let side =
            match node.word_or_first("displacement", &["any", "leftToReferencedEntity", "rightToReferencedEntity"])? {
                "leftToReferencedEntity" => "left",
                "rightToReferencedEntity" => "right",
                _ => "any",
            };
        let mut arguments = vec![
            actor.variable.clone(),
            self.entity(node, "entityRef")?.variable.clone(),
            format!("distance = {}", node.number_or("distance", 0.0)?.with_unit("m")),
            format!("side = {}", quoted(side)),
        ];
        arguments.extend(coordinate_system(node)?);
        let mut dynamics = at_once();
        if let Some(limits) = node.optional("DynamicConstraints") {
            self.note_jerk(&limits);
            if limits.has("maxAcceleration") {
                let acceleration = format!("acceleration = {}", limit(&limits, "maxAcceleration", "m/s^2")?);
                dynamics = Dynamics { arguments: vec![acceleration], lasts: true };
            } else if limits.has("maxSpeed") {
                dynamics =
                    Dynamics { arguments: vec![format!("rate = {}", limit(&limits, "maxSpeed", "m/s")?)], lasts: true };
            }
        }
        self.steer(node, actor, call("offset_for_distance", &arguments), dynamics)
    }
}
