//! Sorts actions by their kind.

use super::Importer;
use super::code::{Code, Statement, block, comment};
use super::entities::Entity;
use super::node::{Node, Read};

/// An action in SDL.
pub struct Action {
    pub code: Code,
    /// Whether it may take time.
    pub lasts: bool,
}

impl Action {
    pub fn instant(code: Code) -> Self {
        Self { code, lasts: false }
    }

    pub fn lasting(code: Code) -> Self {
        Self { code, lasts: true }
    }
}

/// The elements that only sort actions into kinds.
const HOLDERS: [&str; 7] = [
    "GlobalAction",
    "PrivateAction",
    "LongitudinalAction",
    "LateralAction",
    "RoutingAction",
    "InfrastructureAction",
    "TrafficSignalAction",
];

/// The element that says what an action does.
pub fn innermost<'a>(action: &Node<'a>) -> Read<Node<'a>> {
    let mut node = action.clone();
    while HOLDERS.contains(&node.name()) {
        node = node.choice()?;
    }
    Ok(node)
}

impl<'a> Importer<'a, '_> {
    /// One that no actor takes.
    pub fn global_action(&mut self, action: &Node<'a>) -> Read<Code> {
        let node = innermost(action)?;
        self.count_work(&node, 1)?;
        let code = match node.name() {
            "EntityAction" => self.entity_action(&node)?,
            "ParameterAction" | "VariableAction" => self.assignment(&node)?,
            "TrafficSignalStateAction" => self.set_signal(&node, "name")?,
            "TrafficSignalControllerAction" => self.set_phase(&node)?,
            "EnvironmentAction" => [self.without_effect(&node), self.set_time_of_day(&node)?].concat(),
            "SetMonitorAction" => self.without_effect(&node),
            "TrafficAction" | "UserDefinedAction" => return Err(node.choice()?.unsupported()),
            _ => return Err(node.unsupported()),
        };
        Ok(self.prepared(code))
    }

    pub fn private_action(&mut self, action: &Node<'a>, actor: &Entity) -> Read<Action> {
        let node = innermost(action)?;
        self.count_work(&node, 1)?;
        let Action { code, lasts } = match node.name() {
            "TeleportAction" => {
                let pose = self.pose(&node.child("Position")?)?;
                Action::instant(vec![node.line(format!("teleport({}, {pose});", actor.variable))])
            }
            "AppearanceAction" | "VisibilityAction" => return Ok(Action::instant(self.without_effect(&node))),
            "ControllerAction" | "ActivateControllerAction" => {
                return Ok(Action::instant(self.controller_action(&node)?));
            }
            "TrailerAction" => return Err(node.unsupported()),
            "SpeedAction" if actor.is_an_obstacle() => Action::instant(Code::new()),
            _ => self.motion(&node, actor)?,
        };
        let code = self.prepared(code);
        Ok(self.while_they_exist(&node, actor, Action { code, lasts }))
    }

    /// An action is stopped if its actor, or an entity that it needs, is not there.
    pub fn while_they_exist(&mut self, node: &Node<'a>, actor: &Entity, action: Action) -> Action {
        let Action { mut code, lasts } = action;
        let others = self.mentioned_in(node);
        let others = others.iter().filter(|other| other.comes_and_goes.get() && other.name != actor.name);
        let mut tests: Vec<_> = others.map(|other| format!("exists({})", other.variable)).collect();
        if actor.comes_and_goes.get() {
            tests.insert(0, format!("exists({})", actor.variable));
        }
        if !tests.is_empty() {
            code = vec![block(node.at(), format!("if {}", tests.join(" and ")), code)];
            code.extend(self.note_stop(node).map(|stop| block(node.at(), "else", vec![stop])));
        }
        if lasts && actor.comes_and_goes.get() {
            // A `plan` would end with its object too, but would outlive its event and not count as the storyboard's.
            let (task, tasks) = (self.local("action"), self.tasks_of(actor));
            let other = self.local("other");
            code = vec![
                block(node.at(), format!("let {task} = spawn"), code),
                node.line(format!("{tasks} = [{other} for {other} in {tasks} if exists({other})] + [{task}];")),
                node.line(format!("wait until not exists({task});")),
            ];
            let is_gone = format!("if not exists({})", actor.variable);
            code.extend(self.note_stop(node).map(|stop| block(node.at(), is_gone, vec![stop])));
        }
        Action { code, lasts }
    }

    /// The SDL variable with the tasks of an entity's actions, which must be cancelled before it is deleted.
    pub fn tasks_of(&mut self, entity: &Entity) -> String {
        let declare = || {
            let tasks = self.import.declare(&format!("{}_actions", entity.name));
            self.declarations.push(entity.declaration.line(format!("let {tasks}: [Task] = [];")));
            tasks
        };
        entity.tasks.get_or_init(declare).clone()
    }

    /// The start of the condition of a loop that must end once an entity that the action refers to is gone.
    pub fn while_present(&self, node: &Node<'a>) -> String {
        let others = self.mentioned_in(node);
        let others = others.iter().filter(|other| other.comes_and_goes.get());
        others.map(|other| format!("exists({}) and ", other.variable)).collect()
    }

    /// Notes that the action has not reached its goal, if a condition may ask.
    pub fn note_stop(&self, node: &Node) -> Option<Statement> {
        self.action_state.as_ref().map(|state| node.line(format!("{state}.abort();")))
    }

    /// Takes an SDL action, which says whether it has reached its goal.
    pub fn attempt(&self, node: &Node, call: &str, lasts: bool) -> Action {
        let statement = match self.note_stop(node) {
            Some(stop) => block(node.at(), format!("if not {call}"), vec![stop]),
            None => node.line(format!("{call};")),
        };
        Action { code: vec![statement], lasts }
    }

    /// An action that has no goal, and so can only be stopped.
    pub fn endless(&self, node: &Node, mut code: Code) -> Action {
        code.extend(self.note_stop(node));
        Action::lasting(code)
    }

    fn motion(&mut self, node: &Node<'a>, actor: &Entity) -> Read<Action> {
        let variable = &actor.variable;
        Ok(match node.name() {
            "SpeedAction" => self.speed_action(node, actor)?,
            "SpeedProfileAction" => self.speed_profile(node, actor)?,
            "LongitudinalDistanceAction" => self.longitudinal_distance(node, actor)?,
            "SynchronizeAction" => self.synchronize(node, actor)?,
            "LaneChangeAction" => self.lane_change(node, actor)?,
            "LaneOffsetAction" => self.lane_offset(node, actor)?,
            "LateralDistanceAction" => self.lateral_distance(node, actor)?,
            "FollowTrajectoryAction" => Action::lasting(self.follow_trajectory(node, actor)?.0),
            "AssignRouteAction" => {
                let (waypoints, is_closed) = self.route(node)?;
                let closed = if is_closed { ", closed = true" } else { "" };
                Action::instant(vec![node.line(format!("assign_route({variable}, {waypoints}{closed});"))])
            }
            "AcquirePositionAction" => {
                let goal = self.pose(&node.child("Position")?)?;
                Action::instant(vec![node.line(format!("assign_route({variable}, [pose_of({variable}), {goal}]);"))])
            }
            _ => return Err(node.unsupported()),
        })
    }

    fn without_effect(&mut self, node: &Node) -> Code {
        self.warn_once(node, "weather, looks and monitors change no motion, and are left out");
        vec![comment(node.at(), &format!("The {} changes no motion.", node.name()))]
    }

    fn controller_action(&mut self, node: &Node) -> Read<Code> {
        for pedal in node.all("OverrideControllerValueAction").iter().flat_map(Node::children) {
            if pedal.flag("active")? {
                return Err(pedal.problem("an active `OverrideControllerValueAction` is not supported"));
            }
        }
        if let Some(assignment) = node.optional("AssignControllerAction") {
            self.note_controller(&assignment);
        }
        Ok(vec![comment(node.at(), "The file's controllers are not run.")])
    }
}

/// Whether any private action inside an element does. Tools give a speed of 0 also to what cannot move.
pub fn sets_in_motion(holder: &Node) -> bool {
    holder.element.descendants().any(|element| match element.name() {
        "AbsoluteTargetSpeed" => !holder.beside(element).number("value").is_ok_and(|speed| speed.is_always(0.0)),
        "RelativeTargetSpeed" | "SpeedProfileAction" | "LongitudinalDistanceAction" => true,
        "LateralAction" | "RoutingAction" | "SynchronizeAction" => true,
        _ => false,
    })
}
