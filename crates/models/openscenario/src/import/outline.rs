//! The tree of stories, acts, groups, maneuvers, events and actions, and which of them need their state kept.

use indexmap::IndexMap;
use sdl::Fault;

use super::Importer;
use super::actions::sets_in_motion;
use super::code::call;
use super::node::{Node, Read};
use crate::term::{Constant, Term, quoted};

/// One element of the storyboard. A maneuver from a catalog stands where it is referred to.
pub struct Part<'a> {
    pub node: Node<'a>,
    /// Its index in the outline.
    pub index: usize,
    pub children: Vec<Part<'a>>,
}

#[derive(Default)]
pub struct Outline {
    entries: Vec<Entry>,
    /// The entries with each kind and name.
    by_name: IndexMap<(&'static str, String), Vec<usize>>,
}

struct Entry {
    name: String,
    parent: Option<usize>,
    /// How often it may run.
    runs: Term,
    /// The SDL variable of its `StoryElement`, if it needs one.
    variable: Option<String>,
}

/// From the outside in: the element's name, and the word for it in a condition.
const LEVELS: [(&str, &str); 6] = [
    ("Story", "story"),
    ("Act", "act"),
    ("ManeuverGroup", "maneuverGroup"),
    ("Maneuver", "maneuver"),
    ("Event", "event"),
    ("Action", "action"),
];

const STATES: [&str; 7] = [
    "standbyState",
    "runningState",
    "completeState",
    "startTransition",
    "endTransition",
    "stopTransition",
    "skipTransition",
];

impl Outline {
    pub fn variable(&self, part: &Part) -> Option<&str> {
        self.entries[part.index].variable.as_deref()
    }

    pub fn name(&self, part: &Part) -> &str {
        &self.entries[part.index].name
    }

    pub fn runs(&self, part: &Part) -> &Term {
        &self.entries[part.index].runs
    }

    /// The variables of all that lies inside a part.
    pub fn variables_inside(&self, part: &Part) -> Vec<String> {
        let mut variables = Vec::new();
        for child in &part.children {
            variables.extend(self.variable(child).map(String::from));
            variables.extend(self.variables_inside(child));
        }
        variables
    }

    /// Whether the names in front of `::` are those of an entry's ancestors, in their order.
    fn lies_within(&self, index: usize, prefixes: &[&str]) -> bool {
        let mut ancestors = std::iter::successors(self.entries[index].parent, |&index| self.entries[index].parent);
        prefixes.iter().rev().all(|prefix| ancestors.any(|ancestor| self.entries[ancestor].name == *prefix))
    }
}

impl<'a> Importer<'a, '_> {
    /// Also learns what the storyboard does to entities and parameters, which must be known before it is translated.
    pub fn outline_stories(&mut self, storyboard: &Node<'a>) -> Read<Vec<Part<'a>>> {
        let stories = self.parts(storyboard, 0, None)?;
        for holder in [storyboard.optional("Init"), storyboard.optional("StopTrigger")].iter().flatten() {
            self.foresee(holder)?;
        }
        for story in &stories {
            self.foresee_within(story)?;
        }
        Ok(stories)
    }

    fn parts(&mut self, holder: &Node<'a>, level: usize, parent: Option<usize>) -> Read<Vec<Part<'a>>> {
        let Some(&(element, kind)) = LEVELS.get(level) else { return Ok(Vec::new()) };
        let mut parts = Vec::new();
        for child in holder.children() {
            if child.name() != element && (element, child.name()) != ("Maneuver", "CatalogReference") {
                continue;
            }
            let node = self.resolve(&child, &[element])?;
            let name = if node.has("name") { node.text("name")? } else { String::new() };
            let mut runs = Term::literal(Constant::Int(1));
            if node.has("maximumExecutionCount") {
                runs = node.term("maximumExecutionCount", Term::into_int)?;
            }
            let index = self.outline.entries.len();
            self.outline.by_name.entry((kind, name.clone())).or_default().push(index);
            self.outline.entries.push(Entry { name, parent, runs, variable: None });
            parts.push(Part { children: self.parts(&node, level + 1, Some(index))?, node, index });
        }
        Ok(parts)
    }

    fn foresee_within(&mut self, part: &Part<'a>) -> Read<()> {
        if part.node.name() == "Action" {
            return self.foresee(&part.node);
        }
        if let Some(actors) = part.node.optional("Actors")
            && part.children.iter().any(|maneuver| sets_in_motion(&maneuver.node))
        {
            self.referred_to_in(&actors)?.iter().for_each(|actor| actor.moves.set(true));
        }
        for trigger in ["StartTrigger", "StopTrigger"].into_iter().filter_map(|name| part.node.optional(name)) {
            self.foresee(&trigger)?;
        }
        part.children.iter().try_for_each(|child| self.foresee_within(child))
    }

    fn foresee(&mut self, holder: &Node<'a>) -> Read<()> {
        for element in holder.element.descendants() {
            let node = holder.beside(element);
            match node.name() {
                "StoryboardElementStateCondition" => {
                    let index = self.referred_part(&node)?;
                    self.keep_state_of(index, &node);
                }
                "TimeOfDayCondition" => self.keep_time_of_day(&node),
                "ParameterAction" => self.let_parameter_change(&node)?,
                "EntityAction" => {
                    let entity = self.entity(&node, "entityRef")?;
                    entity.comes_and_goes.set(true);
                    entity.is_added.set(entity.is_added.get() || node.optional("AddEntityAction").is_some());
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Gives the variable of the part's `StoryElement`.
    pub fn keep_state_of(&mut self, index: usize, node: &Node) -> String {
        let entry = &mut self.outline.entries[index];
        if let Some(variable) = &entry.variable {
            return variable.clone();
        }
        let variable = self.import.declare(if entry.name.is_empty() { "element" } else { &entry.name });
        let mut arguments = vec![format!("label = {}", quoted(&entry.name))];
        if !entry.runs.is_always(1.0) {
            arguments.push(format!("runs = {}", entry.runs.code));
        }
        self.declarations.push(node.line(format!("let {variable} = {};", call("create StoryElement", &arguments))));
        entry.variable = Some(variable.clone());
        variable
    }

    fn referred_part(&self, condition: &Node) -> Read<usize> {
        let kind = condition.word("storyboardElementType", &LEVELS.map(|(_, kind)| kind))?;
        let written = condition.text("storyboardElementRef")?;
        let mut prefixes: Vec<_> = written.split("::").collect();
        let name = prefixes.pop().unwrap_or_default();
        let named = self.outline.by_name.get(&(kind, name.to_owned())).map_or(&[][..], Vec::as_slice);
        let mut found = named.iter().copied().filter(|&index| self.outline.lies_within(index, &prefixes));
        let fault = match (found.next(), found.next()) {
            (Some(index), None) => return Ok(index),
            (Some(_), Some(_)) => Fault::from(format!("more than one {kind} is named {}", quoted(&written)))
                .hint(format!("put the name of what it lies in before it, as in \"Story::{name}\"")),
            (None, _) => {
                let known = self.outline.by_name.keys().filter(|(other, _)| *other == kind);
                Fault::from(format!("there is no {kind} {}", quoted(&written)))
                    .offer(name, known.map(|(_, name)| name.as_str()))
            }
        };
        Err(condition.problem_with("storyboardElementRef", fault))
    }

    pub fn element_condition(&mut self, condition: &Node) -> Read<String> {
        let variable = self.keep_state_of(self.referred_part(condition)?, condition);
        let state = condition.word("state", &STATES)?;
        Ok(match state.strip_suffix("State") {
            Some(state) => format!("{variable}.state == {}", quoted(state)),
            None => format!("{variable}.just_did({})", quoted(state.trim_end_matches("Transition"))),
        })
    }
}
