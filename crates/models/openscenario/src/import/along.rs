//! The actions that set an entity's speed.

use super::Importer;
use super::actions::Action;
use super::code::{Code, block, call, listed, race};
use super::conditions::coordinate_system;
use super::entities::{Entity, Kind, limit};
use super::node::{Node, Read};
use crate::term::{Binding, Term, quoted};

/// How a speed or an offset gets to its target.
pub struct Dynamics {
    /// The named arguments of an SDL action.
    pub arguments: Vec<String>,
    pub lasts: bool,
}

/// The hardest change of speed that an action takes, which stands for no limit.
const AT_ONCE: &str = "rate = 1000 m/s^2";

/// How long an approach takes to lose its last difference in speed, which is at most 5 cm/s.
const SETTLING: &str = "0.1 s";

/// `usual_shape` is the one that the SDL action has by default.
pub fn dynamics(node: &Node, rate_unit: &str, usual_shape: &str) -> Read<Dynamics> {
    let shape = node.word("dynamicsShape", &["step", "linear", "cubic", "sinusoidal"])?;
    if shape == "step" {
        return Ok(Dynamics { arguments: vec!["over = 0 s".into()], lasts: false });
    }
    let value = node.number("value")?;
    let dimension = node.word("dynamicsDimension", &["time", "distance", "rate"])?;
    if dimension != "rate" && value.is_always(0.0) {
        return Ok(Dynamics { arguments: vec!["over = 0 s".into()], lasts: false });
    }
    let mut arguments = vec![match dimension {
        "time" => format!("over = {}", value.with_unit("s")),
        "distance" => format!("distance = {}", value.with_unit("m")),
        // The target says which way it goes, and files give the rate either sign.
        _ if value.inputs.is_empty() => format!("rate = {}", Term::float(value.number().abs()).with_unit(rate_unit)),
        _ => format!("rate = abs({}) * 1 {rate_unit}", value.code),
    }];
    if shape != usual_shape {
        arguments.push(format!("shape = {}", quoted(shape)));
    }
    Ok(Dynamics { arguments, lasts: true })
}

/// A speed that is given relative to another entity's, and the same as an argument of `match_speed`.
fn relative_speed(node: &Node, other: &Entity) -> Read<(String, String)> {
    let value = node.number("value")?;
    Ok(if node.word("speedTargetValueType", &["delta", "factor"])? == "delta" {
        (format!("{} + {}", other.speed(), value.with_unit("m/s")), format!("plus = {}", value.with_unit("m/s")))
    } else {
        (format!("{} * {}", other.speed(), value.within(Binding::Sign)), format!("times = {}", value.code))
    })
}

impl<'a> Importer<'a, '_> {
    pub fn speed_action(&mut self, node: &Node, actor: &Entity) -> Read<Action> {
        let me = &actor.variable;
        let Dynamics { arguments, lasts } = dynamics(&node.child("SpeedActionDynamics")?, "m/s^2", "linear")?;
        let change_to = |speed: String| call(&format!("{me}.change_speed"), &[vec![speed], arguments.clone()].concat());
        let target = node.child("SpeedActionTarget")?.choice()?;
        if target.name() == "AbsoluteTargetSpeed" {
            let change = change_to(target.quantity("value", "m/s")?);
            return Ok(self.attempt(node, &change, lasts));
        }
        let other = self.entity(&target, "entityRef")?;
        let (speed, relation) = relative_speed(&target, &other)?;
        if !target.flag("continuous")? {
            return Ok(self.attempt(node, &change_to(speed), lasts));
        }
        let rate = arguments.iter().find(|argument| argument.starts_with("rate"));
        let matching =
            format!("{me}.match_speed({}, {relation}, {});", other.variable, rate.map_or(AT_ONCE, |rate| rate));
        let mut code = vec![node.line(matching)];
        if rate.is_none() {
            let is_there =
                if other.comes_and_goes.get() { format!(" and exists({})", other.variable) } else { String::new() };
            code = vec![block(node.at(), format!("if {}{is_there}", change_to(speed)), code)];
        }
        Ok(self.endless(node, code))
    }

    pub fn speed_profile(&mut self, node: &Node<'a>, actor: &Entity) -> Read<Action> {
        let me = &actor.variable;
        let mut entries = Vec::new();
        for entry in node.all("SpeedProfileEntry") {
            let time = entry.number_or("time", 0.0)?.with_unit("s");
            entries.push(format!("{{speed = {}, time = {time}}}", entry.quantity("speed", "m/s")?));
        }
        if entries.is_empty() {
            return Err(node.problem("`SpeedProfileAction` needs a `SpeedProfileEntry` in it"));
        }
        let (entry, target, duration) = (self.local("entry"), self.local("target"), self.local("duration"));
        let mut speed = format!("{entry}.speed");
        if node.has("entityRef") {
            speed = format!("{} + {speed}", self.entity(node, "entityRef")?.speed());
        }
        let mut durations = vec![format!("{entry}.time")];
        let follows = node.word("followingMode", &["position", "follow"])? == "follow";
        if let Some(limits) = node.optional("DynamicConstraints").filter(|_| follows) {
            if limits.has("maxSpeed") {
                speed = format!("min({speed}, {})", limit(&limits, "maxSpeed", "m/s")?);
            }
            if limits.has("maxAcceleration") {
                durations.push(format!("({target} - {me}.speed) / ({})", limit(&limits, "maxAcceleration", "m/s^2")?));
            }
            if limits.has("maxDeceleration") {
                durations.push(format!("({me}.speed - {target}) / ({})", limit(&limits, "maxDeceleration", "m/s^2")?));
            }
            self.note_jerk(&limits);
        }
        let stop: Code = self.note_stop(node).into_iter().chain([node.line("break;")]).collect();
        let mut body = vec![
            node.line(format!("let {target} = {speed};")),
            node.line(format!("let {duration} = {};", listed("max([", &durations, "])"))),
            block(node.at(), format!("if not {me}.change_speed({target}, over = {duration})"), stop.clone()),
        ];
        for other in self.mentioned_in(node).iter().filter(|other| other.comes_and_goes.get()) {
            body.insert(0, block(node.at(), format!("if not exists({})", other.variable), stop.clone()));
        }
        Ok(Action::lasting(vec![block(node.at(), format!("for {entry} in {}", listed("[", &entries, "]")), body)]))
    }

    pub fn note_jerk(&mut self, limits: &Node) {
        if limits.has("maxAccelerationRate") || limits.has("maxDecelerationRate") {
            self.warn_once(limits, "an acceleration changes at once here, whatever the limits on its rate");
        }
    }

    pub fn longitudinal_distance(&mut self, node: &Node<'a>, actor: &Entity) -> Read<Action> {
        let me = &actor.variable;
        let other = self.entity(node, "entityRef")?;
        let sides = ["trailingReferencedEntity", "leadingReferencedEntity", "any"];
        let side = match node.word_or_first("displacement", &sides)? {
            "trailingReferencedEntity" => "behind",
            "leadingReferencedEntity" => "ahead",
            _ => "any",
        };
        let mut arguments = vec![me.clone(), other.variable.clone()];
        arguments.push(match (node.has("distance"), node.has("timeGap")) {
            (true, false) => format!("distance = {}", node.quantity("distance", "m")?),
            (false, true) => format!("time = {}", node.quantity("timeGap", "s")?),
            _ => return Err(node.problem("`LongitudinalDistanceAction` needs either a `distance` or a `timeGap`")),
        });
        arguments.push(format!("side = {}", quoted(side)));
        arguments.extend(coordinate_system(node)?);
        let is_continuous = node.flag("continuous")?;
        if node.optional("DynamicConstraints").is_some() {
            return self.close_in(node, actor, arguments, is_continuous);
        }
        let mut jump = node.line(format!("{};", call("put_at_distance", &arguments)));
        if !is_continuous {
            return Ok(Action::instant(vec![jump]));
        }
        let matching = node.line(format!("{me}.match_speed({}, {AT_ONCE});", other.variable));
        if other.comes_and_goes.get() {
            jump = block(node.at(), format!("if exists({})", other.variable), vec![jump]);
        }
        let keeping = block(node.at(), "aslongas true", vec![jump]);
        Ok(self.endless(node, race(node.at(), vec![vec![matching], vec![keeping]])))
    }

    /// Gets to a distance within limits. The speed is set anew for each step, until another action takes over.
    fn close_in(
        &mut self,
        node: &Node<'a>,
        actor: &Entity,
        arguments: Vec<String>,
        is_continuous: bool,
    ) -> Read<Action> {
        let limits = &node.child("DynamicConstraints")?;
        self.note_jerk(limits);
        let mut limited = arguments.clone();
        let names = [
            ("max_speed", "maxSpeed", "m/s"),
            ("max_acceleration", "maxAcceleration", "m/s^2"),
            ("max_braking", "maxDeceleration", "m/s^2"),
        ];
        for (name, attribute, unit) in names {
            if limits.has(attribute) {
                limited.push(format!("{name} = {}", limit(limits, attribute, unit)?));
            } else if actor.kind == Kind::Vehicle {
                limited.push(format!("{name} = {}.{name}", actor.variable));
            }
        }
        let step = format!("{}.change_speed({}, over = dt)", actor.variable, call("speed_for_distance", &limited));
        let present = self.while_present(node);
        if is_continuous {
            return Ok(self.endless(node, vec![block(limits.at(), format!("while {present}{step}"), Code::new())]));
        }
        // The last few cm/s are taken away too, or the distance would drift from then on.
        let speed = self.entity(node, "entityRef")?.speed();
        let arrived = self.local("arrived");
        let settle = node.line(format!("{arrived} = {}.change_speed({speed}, over = {SETTLING});", actor.variable));
        let if_there = format!("if {present}{}", call("is_at_distance", &arguments));
        let body = vec![block(node.at(), if_there, vec![settle, node.line("break;")])];
        let mut code = vec![
            node.line(format!("let {arrived} = false;")),
            block(limits.at(), format!("while {present}{step}"), body),
        ];
        code.extend(self.note_stop(node).map(|stop| block(node.at(), format!("if not {arrived}"), vec![stop])));
        Ok(Action::lasting(code))
    }

    pub fn synchronize(&mut self, node: &Node<'a>, actor: &Entity) -> Read<Action> {
        let master = self.entity(node, "masterEntityRef")?;
        let mut arguments = vec![
            master.variable.clone(),
            format!("point = {}.position", self.pose(&node.child("TargetPosition")?)?),
            format!("other_point = {}.position", self.pose(&node.child("TargetPositionMaster")?)?),
        ];
        if let Some(finish) = node.optional("FinalSpeed") {
            let finish = finish.choice()?;
            let speed = match finish.name() {
                "AbsoluteSpeed" => finish.quantity("value", "m/s")?,
                _ => relative_speed(&finish, &master)?.0,
            };
            arguments.push(format!("speed = {speed}"));
            if let Some(steady) = finish.optional("TargetDistanceSteadyState") {
                arguments.push(format!("steady = {}", steady.quantity("distance", "m")?));
            } else if let Some(steady) = finish.optional("TargetTimeSteadyState") {
                arguments.push(format!("steady = ({speed}) * {}", steady.quantity("time", "s")?));
            }
        }
        let arrival = call(&format!("{}.arrive_with", actor.variable), &arguments);
        Ok(Action::lasting(vec![node.line(format!("{arrival};"))]))
    }
}
