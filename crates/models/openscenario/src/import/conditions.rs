//! Conditions, as SDL expressions. Their edges and delays are a matter of `triggers`.

use std::rc::Rc;

use super::Importer;
use super::code::call;
use super::entities::{Entity, each_once};
use super::node::{Node, Read};
use super::parameters::operator;
use crate::term::quoted;

/// The arguments that say how a distance is measured, as far as they are not the usual ones.
pub fn coordinate_system(node: &Node) -> Read<Vec<String>> {
    let mut system = node.word_or_first("coordinateSystem", &["entity", "road", "lane", "trajectory", "world"])?;
    if !node.has("coordinateSystem") && node.flag("alongRoute")? {
        system = "road";
    }
    let mut arguments = Vec::new();
    if system != "entity" {
        arguments.push(format!("system = {}", quoted(system)));
    }
    if node.flag("freespace")? {
        arguments.push("freespace = true".into());
    }
    Ok(arguments)
}

/// The same, with its direction.
fn measure(node: &Node) -> Read<Vec<String>> {
    let kinds = ["euclidianDistance", "cartesianDistance", "longitudinal", "lateral"];
    let mut kind = node.word_or_first("relativeDistanceType", &kinds)?;
    if !node.has("relativeDistanceType") && node.flag("alongRoute")? {
        kind = "longitudinal";
    }
    let mut arguments = coordinate_system(node)?;
    if matches!(kind, "longitudinal" | "lateral") {
        arguments.insert(0, format!("direction = {}", quoted(kind)));
    }
    Ok(arguments)
}

/// Compares with the element's `value`. Measured quantities are never exactly equal, so equality has a tolerance.
fn compared(measured: &str, node: &Node, unit: &str) -> Read<String> {
    let value = node.quantity("value", unit)?;
    Ok(match operator(node)? {
        "==" if unit == "s" => format!("abs({measured} - {value}) <= dt / 2"),
        "!=" if unit == "s" => format!("abs({measured} - {value}) > dt / 2"),
        "==" => format!("abs({measured} - {value}) < 1e-6 {unit}"),
        "!=" => format!("abs({measured} - {value}) >= 1e-6 {unit}"),
        operator => format!("{measured} {operator} {value}"),
    })
}

/// The same for a time that is `inf` while it is not defined, and then meets no rule.
fn compared_if_defined(measured: &str, node: &Node) -> Read<String> {
    let comparison = compared(measured, node, "s")?;
    let holds_for_infinity = matches!(operator(node)?, ">" | ">=" | "!=");
    Ok(if holds_for_infinity { format!("{comparison} and {measured} < inf * 1 s") } else { comparison })
}

/// The part of a vector in an entity's own frame that the element's `direction` names.
fn component(node: &Node) -> Read<&'static str> {
    Ok(match node.word("direction", &["longitudinal", "lateral", "vertical"])? {
        "longitudinal" => "x",
        "lateral" => "y",
        _ => "z",
    })
}

/// Joins expressions, none of which has an `or` outside brackets. Nor has the result.
fn any_of(tests: Vec<String>) -> String {
    match &tests[..] {
        [] => "false".into(),
        [only] => only.clone(),
        _ => format!("({})", tests.join(" or ")),
    }
}

/// No condition holds for an entity that is not there.
fn guarded(entity: &Entity, test: String) -> String {
    if entity.comes_and_goes.get() { format!("exists({}) and {test}", entity.variable) } else { test }
}

impl<'a> Importer<'a, '_> {
    /// The expression has no `or` outside brackets.
    pub fn condition(&mut self, condition: &Node<'a>) -> Read<String> {
        let kind = condition.choice()?;
        if kind.name() == "ByValueCondition" {
            return self.condition_by_value(&kind.choice()?);
        }
        let tests: Vec<_> = self.tests_by_entity(&kind)?.into_iter().map(|(_, test)| test).collect();
        let rule = kind.child("TriggeringEntities")?.word("triggeringEntitiesRule", &["any", "all"])?;
        Ok(if rule == "all" && !tests.is_empty() { tests.join(" and ") } else { any_of(tests) })
    }

    /// Each triggering entity of a `ByEntityCondition`, with the test for it.
    pub fn tests_by_entity(&mut self, condition: &Node<'a>) -> Read<Vec<(Rc<Entity<'a>>, String)>> {
        let node = condition.child("EntityCondition")?.choice()?;
        let mut tests = Vec::new();
        for entity in self.referred_to_in(&condition.child("TriggeringEntities")?)? {
            self.count_work(&node, 1)?;
            let mut test = self.test_of(&node, &entity)?;
            if node.name() != "CollisionCondition" {
                for other in self.mentioned_in(&node) {
                    test = guarded(&other, test);
                }
            }
            tests.push((entity.clone(), guarded(&entity, test)));
        }
        Ok(tests)
    }

    /// The entities that an element or any inside it refers to.
    pub fn mentioned_in(&self, node: &Node<'a>) -> Vec<Rc<Entity<'a>>> {
        let mut entities = Vec::new();
        for element in [node.element].into_iter().chain(node.element.descendants()) {
            // A name that is wrong is reported when its element is translated.
            let attribute = if element.name() == "SynchronizeAction" { "masterEntityRef" } else { "entityRef" };
            if element.attribute(attribute).is_some()
                && let Ok(members) = self.members(&node.beside(element), attribute)
            {
                entities.extend(members);
            }
        }
        each_once(entities)
    }

    fn condition_by_value(&mut self, node: &Node<'a>) -> Read<String> {
        self.count_work(node, 1)?;
        match node.name() {
            "SimulationTimeCondition" => compared("time", node, "s"),
            "TimeOfDayCondition" => self.time_of_day_condition(node),
            "ParameterCondition" | "VariableCondition" => self.value_condition(node),
            "StoryboardElementStateCondition" => self.element_condition(node),
            "TrafficSignalCondition" => self.signal_condition(node),
            "TrafficSignalControllerCondition" => self.phase_condition(node),
            _ => Err(node.unsupported()),
        }
    }

    fn test_of(&mut self, node: &Node<'a>, entity: &Entity<'a>) -> Read<String> {
        let me = &entity.variable;
        let lasting = |timer: &str| Ok(format!("{timer}({me}) >= {}", node.quantity("duration", "s")?));
        match node.name() {
            "EndOfRoadCondition" => lasting("time_at_end_of_road"),
            "OffroadCondition" => lasting("time_off_road"),
            "StandStillCondition" => lasting("time_standing"),
            "CollisionCondition" => {
                let target = node.choice()?;
                let others = match target.name() {
                    "ByType" => {
                        self.entities_of_type(&target, if target.has("type") { "type" } else { "objectType" })?
                    }
                    _ => self.members(&target, "entityRef")?,
                };
                self.count_work(node, others.len())?;
                let others = others.iter().filter(|other| other.name != entity.name);
                Ok(any_of(others.map(|other| guarded(other, format!("collides({me}, {})", other.variable))).collect()))
            }
            "TraveledDistanceCondition" => {
                Ok(format!("{} >= {}", entity.field_or_zero("odometer", "m"), node.quantity("value", "m")?))
            }
            "SpeedCondition" if node.has("direction") => {
                compared(&format!("velocity_seen_by({me}, {me}).{}", component(node)?), node, "m/s")
            }
            "SpeedCondition" => compared(&entity.speed(), node, "m/s"),
            "AccelerationCondition" if node.has("direction") => {
                compared(&format!("own_acceleration({me}).{}", component(node)?), node, "m/s^2")
            }
            "AccelerationCondition" => compared(&entity.field_or_zero("acceleration", "m/s^2"), node, "m/s^2"),
            "RelativeSpeedCondition" => {
                let other = self.entity(node, "entityRef")?;
                if !node.has("direction") {
                    return compared(&format!("{} - {}", entity.speed(), other.speed()), node, "m/s");
                }
                let difference = format!("velocity_seen_by({me}, {me}) - velocity_seen_by({me}, {})", other.variable);
                compared(&format!("({difference}).{}", component(node)?), node, "m/s")
            }
            "ReachPositionCondition" => {
                let pose = self.pose(&node.child("Position")?)?;
                Ok(format!("separation({me}, pose = {pose}) <= {}", node.quantity("tolerance", "m")?))
            }
            "DistanceCondition" | "RelativeDistanceCondition" => {
                compared(&self.measurement("separation", node, node, entity)?, node, "m")
            }
            "TimeHeadwayCondition" => compared_if_defined(&self.measurement("headway", node, node, entity)?, node),
            "TimeToCollisionCondition" => {
                let target = node.child("TimeToCollisionConditionTarget")?;
                let target = target.optional("EntityRef").unwrap_or(target);
                compared_if_defined(&self.measurement("time_to_close", node, &target, entity)?, node)
            }
            "AngleCondition" | "RelativeAngleCondition" => self.angle_condition(node, entity),
            "RelativeClearanceCondition" => self.clearance_condition(node, entity),
            _ => Err(node.unsupported()),
        }
    }

    /// A call that measures from an entity to the one that `target` names, or to the position in it.
    fn measurement(&mut self, function: &str, node: &Node, target: &Node<'a>, entity: &Entity) -> Read<String> {
        let other = match target.optional("Position") {
            Some(position) => format!("pose = {}", self.pose(&position)?),
            None => self.entity(target, "entityRef")?.variable.clone(),
        };
        Ok(call(function, &[vec![entity.variable.clone(), other], measure(node)?].concat()))
    }

    fn angle_condition(&mut self, node: &Node, entity: &Entity) -> Read<String> {
        if node.word("angleType", &["heading", "pitch", "roll"])? != "heading" {
            return Err(node.problem_with("angleType", "pitch and roll are not supported, since entities stay level"));
        }
        let me = &entity.variable;
        let base = if node.name() == "RelativeAngleCondition" {
            format!(" - {}.heading", self.entity(node, "entityRef")?.variable)
        } else {
            match node.word_or_first("coordinateSystem", &["world", "entity", "road", "lane", "trajectory"])? {
                "world" => String::new(),
                "road" | "lane" => format!(" - heading_of(locate({me}.position))"),
                _ => format!(" - {me}.heading"),
            }
        };
        let (angle, tolerance) = (node.quantity("angle", "rad")?, node.quantity("angleTolerance", "rad")?);
        Ok(format!("acos(cos({me}.heading{base} - {angle})) <= {tolerance}"))
    }

    fn clearance_condition(&mut self, node: &Node, entity: &Entity) -> Read<String> {
        let mut others = self.referred_to_in(node)?;
        if others.is_empty() {
            others = self.all_entities();
        }
        self.count_work(node, others.len())?;
        let others: Vec<_> = others.iter().map(|other| other.variable.as_str()).collect();
        let mut arguments = vec![entity.variable.clone(), format!("[{}]", others.join(", "))];
        arguments.extend(node.argument("ahead", "distanceForward", "m")?);
        arguments.extend(node.argument("behind", "distanceBackward", "m")?);
        arguments.push(format!("freespace = {}", node.flag("freeSpace")?));
        arguments.push(format!("oncoming = {}", node.flag("oppositeLanes")?));
        let mut tests = Vec::new();
        for range in node.all("RelativeLaneRange") {
            let mut arguments = arguments.clone();
            for end in ["from", "to"].into_iter().filter(|end| range.has(end)) {
                arguments.push(format!("{end}_lane = {}", range.whole(end)?));
            }
            tests.push(call("is_clear", &arguments));
        }
        Ok(if tests.is_empty() { call("is_clear", &arguments) } else { tests.join(" and ") })
    }
}
