//! Stories, as tasks that run side by side.

use std::rc::Rc;

use indexmap::IndexMap;
use sdl::Fault;

use super::Importer;
use super::actions::Action;
use super::code::{Code, block, comment, listed, parallel, race};
use super::entities::Entity;
use super::node::{Node, Read};
use super::outline::Part;

#[derive(Clone)]
struct Actor<'a> {
    entity: Rc<Entity<'a>>,
    /// The SDL variable that says whether it takes part, if that depends on whether it has triggered the act.
    if_triggered: Option<String>,
}

impl<'a> Importer<'a, '_> {
    /// The task that runs the branches, and the stop trigger beside them.
    pub fn storyboard(&mut self, storyboard: &Node<'a>, mut branches: Vec<Code>) -> Read<Code> {
        match self.wait_for(storyboard.optional("StopTrigger"))? {
            Some(wait) => {
                let title = comment(storyboard.at(), "The stop trigger");
                branches.push([vec![title], wait, vec![storyboard.line("stop;")]].concat());
            }
            None if self.import.is_scenario() => {
                let fault = Fault::from("the storyboard has no stop trigger, so the run ends with its stories");
                self.warn_once(storyboard, fault.hint("`--until` gives it a duration"));
            }
            None => {}
        }
        let task = self.local("storyboard");
        let entities: Vec<_> = self.all_entities().iter().map(|entity| entity.variable.clone()).collect();
        Ok(vec![
            block(storyboard.at(), format!("let {task} = spawn"), parallel(storyboard.at(), branches)),
            storyboard.line(format!("hand_to_storyboard({task}, {});", listed("[", &entities, "]"))),
        ])
    }

    pub fn stories(&mut self, stories: &[Part<'a>]) -> Read<Vec<Code>> {
        let mut branches = Vec::new();
        for story in stories {
            let acts = story.children.iter().map(|act| self.act(act)).collect::<Read<_>>()?;
            branches.push(self.titled(story, self.marked(story, parallel(story.node.at(), acts))));
        }
        Ok(branches)
    }

    fn titled(&self, part: &Part, mut code: Code) -> Code {
        code.insert(0, comment(part.node.at(), &format!("{} {}", part.node.name(), self.outline.name(part))));
        code
    }

    /// Tells the part's `StoryElement` when the code starts and ends, if it has one.
    fn marked(&self, part: &Part, mut code: Code) -> Code {
        if let Some(variable) = self.outline.variable(part) {
            code.insert(0, part.node.line(format!("{variable}.start();")));
            code.push(part.node.line(format!("{variable}.end();")));
        }
        code
    }

    /// Calls a method of the `StoryElement`s inside a part.
    fn tell_inside(&self, part: &Part, method: &str) -> Code {
        self.outline.variables_inside(part).iter().map(|inner| part.node.line(format!("{inner}.{method}();"))).collect()
    }

    /// Runs the code as often as the part may, and at most once in an instant.
    fn repeated(&mut self, part: &Part, code: Code) -> Code {
        if self.outline.runs(part).is_always(1.0) {
            return code;
        }
        let (node, run) = (&part.node, self.local("run"));
        let again = [vec![node.line("wait dt;")], self.tell_inside(part, "reset")].concat();
        let mut body = vec![block(node.at(), format!("if {run} > 0"), again)];
        body.extend(code);
        if let Some(variable) = self.outline.variable(part) {
            body.push(block(node.at(), format!("if {variable}.state == \"complete\""), vec![node.line("break;")]));
        }
        vec![block(node.at(), format!("for {run} in 0..{}", self.outline.runs(part).code), body)]
    }

    fn act(&mut self, act: &Part<'a>) -> Read<Code> {
        let mut code = self.wait_for(act.node.optional("StartTrigger"))?.unwrap_or_default();
        let mut triggering = None;
        let mut groups = Vec::new();
        for group in &act.children {
            let cast = group.node.child("Actors")?;
            let named = self.referred_to_in(&cast)?.into_iter();
            let mut actors: Vec<_> = named.map(|entity| Actor { entity, if_triggered: None }).collect();
            if cast.flag("selectTriggeringEntities")? {
                if triggering.is_none() {
                    triggering = Some(self.triggering_actors(&act.node, &mut code)?);
                }
                for actor in triggering.iter().flatten() {
                    if actors.iter().all(|other| other.entity.name != actor.entity.name) {
                        actors.push(actor.clone());
                    }
                }
            }
            let maneuvers =
                group.children.iter().map(|maneuver| self.maneuver(maneuver, &actors)).collect::<Read<_>>()?;
            let once = self.marked(group, parallel(group.node.at(), maneuvers));
            groups.push(self.repeated(group, once));
        }
        let mut body = self.marked(act, parallel(act.node.at(), groups));
        if let Some(mut stop) = self.wait_for(act.node.optional("StopTrigger"))? {
            stop.extend(self.outline.variable(act).map(|variable| act.node.line(format!("{variable}.abort();"))));
            stop.extend(self.tell_inside(act, "abort"));
            body = race(act.node.at(), vec![body, stop]);
        }
        code.extend(body);
        Ok(self.titled(act, code))
    }

    /// The entities that may have started an act. Of several, `code` goes on to find out which have.
    fn triggering_actors(&mut self, act: &Node<'a>, code: &mut Code) -> Read<Vec<Actor<'a>>> {
        let mut candidates: IndexMap<String, (Rc<Entity>, Vec<String>)> = IndexMap::new();
        for group in act.all_in("StartTrigger", "ConditionGroup") {
            for condition in group.all_in("Condition", "ByEntityCondition") {
                for (entity, test) in self.tests_by_entity(&condition)? {
                    candidates.entry(entity.name.clone()).or_insert((entity, Vec::new())).1.push(test);
                }
            }
        }
        code.extend(self.prepared(Code::new()));
        let is_certain = candidates.len() == 1;
        let mut actors = Vec::new();
        for (entity, tests) in candidates.into_values() {
            let if_triggered = (!is_certain).then(|| self.import.declare(&format!("{}_has_triggered", entity.name)));
            code.extend(if_triggered.iter().map(|flag| act.line(format!("let {flag} = {};", tests.join(" or ")))));
            actors.push(Actor { entity, if_triggered });
        }
        Ok(actors)
    }

    fn maneuver(&mut self, maneuver: &Part<'a>, actors: &[Actor<'a>]) -> Read<Code> {
        let events = &maneuver.children;
        let mut bodies = Vec::new();
        let mut priorities = Vec::new();
        for event in events {
            bodies.push(self.actions(event, actors)?);
            priorities.push(event.node.word("priority", &["parallel", "override", "overwrite", "skip"])?);
        }
        // An event that takes time must say when it runs, if another would stop it or give way to it.
        let jealous = priorities.iter().filter(|priority| **priority != "parallel").count();
        let mut rivals = Vec::new();
        for ((event, body), priority) in events.iter().zip(&bodies).zip(&priorities) {
            if body.lasts && jealous > usize::from(*priority != "parallel") {
                rivals.push(self.keep_state_of(event.index, &event.node));
            }
        }
        self.count_work(&maneuver.node, rivals.len() * jealous)?;
        let mut branches = Vec::new();
        for ((event, body), priority) in events.iter().zip(bodies).zip(priorities) {
            branches.push(self.event(event, body.code, priority, &rivals)?);
        }
        Ok(self.marked(maneuver, parallel(maneuver.node.at(), branches)))
    }

    fn event(&mut self, event: &Part<'a>, mut body: Code, priority: &str, rivals: &[String]) -> Read<Code> {
        let node = &event.node;
        let own = self.outline.variable(event).map(String::from);
        let others: Vec<_> = rivals.iter().filter(|rival| Some(*rival) != own.as_ref()).collect();
        let mut code = self.wait_for(node.optional("StartTrigger"))?.unwrap_or_default();
        let idle: Vec<_> = others.iter().map(|other| format!("{other}.state != \"running\"")).collect();
        let if_idle = format!("if {}", idle.join(" and "));
        let gives_way = priority == "skip" && !others.is_empty();
        // From version 1.2 on, a skip counts as a run. In older files the event waits for its turn.
        let skips_count = self.minor_version >= 2.0;
        if gives_way && !skips_count {
            code.push(block(node.at(), &if_idle, vec![node.line("break;")]));
            code.extend(own.iter().map(|own| node.line(format!("{own}.skip();"))));
            code.push(node.line("wait dt;"));
            code = vec![block(node.at(), "while true", code)];
        } else if priority.starts_with("over") {
            code.extend(others.iter().map(|other| node.line(format!("{other}.interrupt();"))));
        }
        if let Some(own) = own.as_ref().filter(|own| rivals.contains(own)) {
            let stopped =
                [vec![node.line(format!("{own}.until_stopped();"))], self.tell_inside(event, "abort")].concat();
            body = race(node.at(), vec![body, stopped]);
        }
        body = self.marked(event, body);
        if gives_way && skips_count {
            body = vec![block(node.at(), if_idle, body)];
            body.extend(own.map(|own| block(node.at(), "else", vec![node.line(format!("{own}.forgo();"))])));
        }
        code.extend(body);
        let code = self.repeated(event, code);
        Ok(self.titled(event, code))
    }

    /// All that an event does, with each private action taken by each actor.
    fn actions(&mut self, event: &Part<'a>, actors: &[Actor<'a>]) -> Read<Action> {
        let mut actions = Vec::new();
        for part in &event.children {
            let node = part.node.choice()?;
            let action = if node.name() == "PrivateAction" {
                if actors.is_empty() {
                    return Err(node.problem("this action has no actor: its `ManeuverGroup` names none"));
                }
                self.action_state = self.outline.variable(part).map(String::from);
                let mut takes = Vec::new();
                for Actor { entity, if_triggered } in actors {
                    let mut take = self.private_action(&node, entity)?;
                    if let Some(flag) = if_triggered {
                        take.code = vec![block(node.at(), format!("if {flag}"), take.code)];
                    }
                    takes.push(take);
                }
                self.action_state = None;
                together(&node, takes)
            } else {
                Action::instant(self.global_action(&node)?)
            };
            actions.push(Action { code: self.marked(part, action.code), lasts: action.lasts });
        }
        Ok(together(&event.node, actions))
    }
}

/// Starts actions in their order, in one instant.
fn together(node: &Node, actions: Vec<Action>) -> Action {
    let at_first = actions.iter().take_while(|action| !action.lasts).count();
    let lasts = at_first < actions.len();
    let mut branches: Vec<Code> = actions.into_iter().map(|action| action.code).collect();
    let mut code: Code = branches.drain(..at_first).flatten().collect();
    code.extend(parallel(node.at(), branches));
    Action { code, lasts }
}
