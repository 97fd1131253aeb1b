//! Vehicles, pedestrians and other objects, and selections of them.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;

use indexmap::IndexSet;
use sdl::Fault;

use super::Importer;
use super::code::{Code, block, call};
use super::node::{Node, Read, look_up};
use crate::expression::negate;
use crate::term::{Term, quoted};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Vehicle,
    Pedestrian,
    Object,
}

pub struct Entity<'a> {
    pub name: String,
    /// The SDL variable that holds it.
    pub variable: String,
    /// As the file declares it.
    pub kind: Kind,
    /// Of the `create` that makes it.
    arguments: Vec<String>,
    /// Whether an action sets it in motion.
    pub moves: Cell<bool>,
    pub declaration: Node<'a>,
    /// Whether an action adds or deletes it.
    pub comes_and_goes: Cell<bool>,
    /// Whether an action adds it, so that it is only there from the start if `Init` does something with it.
    pub is_added: Cell<bool>,
    /// See [`Importer::tasks_of`].
    pub tasks: OnceCell<String>,
}

const CATEGORIES: [&str; 10] =
    ["car", "van", "truck", "bus", "motorbike", "bicycle", "trailer", "semitrailer", "train", "tram"];

/// The range of a vehicle's limits of speed and acceleration, in SI.
const LIMITS: (f64, f64) = (0.01, 1000.0);

const DRIVERLESS: [&str; 2] = ["driver = \"none\"", "road_end = \"stop\""];

impl Entity<'_> {
    /// An `Obstacle` stands still, so a `MiscObject` that moves becomes a `Vehicle`.
    pub fn type_name(&self) -> &'static str {
        match self.kind {
            Kind::Pedestrian => "Pedestrian",
            Kind::Object if !self.moves.get() => "Obstacle",
            Kind::Vehicle | Kind::Object => "Vehicle",
        }
    }

    pub fn is_an_obstacle(&self) -> bool {
        self.type_name() == "Obstacle"
    }

    /// The SDL expression that creates it.
    pub fn creation(&self) -> String {
        let mut arguments = self.arguments.clone();
        if self.type_name() == "Vehicle" {
            arguments.extend(DRIVERLESS.map(String::from));
        }
        call(&format!("create {}", self.type_name()), &arguments)
    }

    /// Its speed, in SDL.
    pub fn speed(&self) -> String {
        self.field_or_zero("speed", "m/s")
    }

    /// An `Obstacle` lacks the fields that tell of motion.
    pub fn field_or_zero(&self, field: &str, unit: &str) -> String {
        if self.is_an_obstacle() { format!("0 {unit}") } else { format!("{}.{field}", self.variable) }
    }
}

/// A limit as a quantity, within the range that a vehicle takes.
pub fn limit(node: &Node, attribute: &str, unit: &str) -> Read<String> {
    let term = node.number(attribute)?;
    let (low, high) = LIMITS;
    if term.inputs.is_empty() {
        return Ok(Term::float(term.number().clamp(low, high)).with_unit(unit));
    }
    Ok(format!("clamp({}, {low:?}, {high:?}) * 1 {unit}", term.code))
}

fn vector(parts: [Term; 3]) -> String {
    format!("({})", parts.map(|part| part.with_unit("m")).join(", "))
}

fn box_arguments(object: &Node) -> Read<[String; 2]> {
    let bounds = object.child("BoundingBox")?;
    let (centre, sides) = (bounds.child("Center")?, bounds.child("Dimensions")?);
    let size = [sides.number("length")?, sides.number("width")?, sides.number("height")?];
    let opposite = |axis| centre.term(axis, |term| negate(Ok(term)));
    let reference = [opposite("x")?, opposite("y")?, opposite("z")?];
    Ok([format!("size = {}", vector(size)), format!("reference_point = {}", vector(reference))])
}

fn vehicle_arguments(vehicle: &Node) -> Read<Vec<String>> {
    if let Some(trailer) = vehicle.optional("Trailer") {
        // Catalogs leave room for a trailer, with a parameter that is empty by default.
        let name = trailer.optional("TrailerRef").map(|reference| reference.text("entityRef")).transpose()?;
        if name.is_none_or(|name| !name.is_empty()) {
            return Err(trailer.unsupported());
        }
    }
    let category = match vehicle.word("vehicleCategory", &CATEGORIES)? {
        "semitrailer" => "trailer",
        "train" | "tram" => "bus",
        category => category,
    };
    let mut arguments = vec![format!("category = {}", quoted(category))];
    if let Some(performance) = vehicle.optional("Performance") {
        arguments.push(format!("max_speed = {}", limit(&performance, "maxSpeed", "m/s")?));
        arguments.push(format!("max_acceleration = {}", limit(&performance, "maxAcceleration", "m/s^2")?));
        arguments.push(format!("max_braking = {}", limit(&performance, "maxDeceleration", "m/s^2")?));
    }
    Ok(arguments)
}

impl<'a> Importer<'a, '_> {
    /// Learns the entities. They are created by [`init`](Self::init), which knows whether they are there at first.
    pub fn learn_entities(&mut self, root: &Node<'a>) -> Read<()> {
        for object in root.all_in("Entities", "ScenarioObject") {
            let entity = self.entity_of(&object)?;
            self.add_name(&object, vec![Rc::new(entity)])?;
            if let Some(controller) = object.optional("ObjectController") {
                self.note_controller(&controller);
            }
        }
        for selection in root.all_in("Entities", "EntitySelection") {
            let mut members = Vec::new();
            for member in selection.child("Members")?.children() {
                match member.name() {
                    "ByType" => members.extend(self.entities_of_type(&member, "objectType")?),
                    _ => members.extend(self.members(&member, "entityRef")?),
                }
                self.count_work(&member, members.len())?;
            }
            self.add_name(&selection, each_once(members))?;
        }
        Ok(())
    }

    fn add_name(&mut self, node: &Node, members: Vec<Rc<Entity<'a>>>) -> Read<()> {
        let name = node.text("name")?;
        match self.entities.insert(name.clone(), members) {
            Some(_) => Err(node.problem_with("name", format!("two entities are named {}", quoted(&name)))),
            None => Ok(()),
        }
    }

    fn entity_of(&mut self, declaration: &Node<'a>) -> Read<Entity<'a>> {
        if let Some(external) = declaration.optional("ExternalObjectReference") {
            return Err(external.unsupported());
        }
        let name = declaration.text("name")?;
        let object = self.inline_or_from_catalog(declaration, &["Vehicle", "Pedestrian", "MiscObject"])?;
        let mut arguments = vec![format!("name = {}", quoted(&name))];
        arguments.extend(box_arguments(&object)?);
        let kind = match object.name() {
            "Vehicle" => {
                arguments.extend(vehicle_arguments(&object)?);
                Kind::Vehicle
            }
            "Pedestrian" => {
                arguments.extend(["walking = true".into(), "speed = 0 m/s".into()]);
                Kind::Pedestrian
            }
            _ => Kind::Object,
        };
        Ok(Entity {
            variable: self.import.declare(&name),
            name,
            kind,
            arguments,
            moves: Cell::new(false),
            declaration: declaration.clone(),
            comes_and_goes: Cell::new(false),
            is_added: Cell::new(false),
            tasks: OnceCell::new(),
        })
    }

    pub fn note_controller(&mut self, node: &Node) {
        let fault = Fault::from("the file's controllers are not run, so the storyboard alone moves its entities");
        self.warn_once(node, fault.hint("a script that uses the file can give one a `driver`, or direct it"));
    }

    /// Every entity, without the selections.
    pub fn all_entities(&self) -> Vec<Rc<Entity<'a>>> {
        each_once(self.entities.values().flatten().cloned().collect())
    }

    pub fn entities_of_type(&self, node: &Node, attribute: &str) -> Read<Vec<Rc<Entity<'a>>>> {
        let kind = match node.word(attribute, &["vehicle", "pedestrian", "miscellaneous", "external"])? {
            "vehicle" => Kind::Vehicle,
            "pedestrian" => Kind::Pedestrian,
            "miscellaneous" => Kind::Object,
            _ => return Ok(Vec::new()),
        };
        Ok(self.all_entities().into_iter().filter(|entity| entity.kind == kind).collect())
    }

    /// The entity that an attribute names, or the members of such a selection.
    pub fn members(&self, node: &Node, attribute: &str) -> Read<Vec<Rc<Entity<'a>>>> {
        look_up(&self.entities, "entity", node, attribute, &node.text(attribute)?).cloned()
    }

    /// The entities that the `EntityRef`s in an element name.
    pub fn referred_to_in(&self, node: &Node) -> Read<Vec<Rc<Entity<'a>>>> {
        let lists =
            node.all("EntityRef").iter().map(|entity| self.members(entity, "entityRef")).collect::<Read<Vec<_>>>()?;
        Ok(each_once(lists.concat()))
    }

    pub fn entity(&self, node: &Node, attribute: &str) -> Read<Rc<Entity<'a>>> {
        match &self.members(node, attribute)?[..] {
            [only] => Ok(only.clone()),
            _ => Err(node.problem_with(attribute, "one entity is needed here, and this is a selection")),
        }
    }

    pub fn entity_action(&mut self, action: &Node<'a>) -> Read<Code> {
        let entity = self.entity(action, "entityRef")?;
        let variable = &entity.variable;
        let change = action.choice()?;
        if change.name() == "DeleteEntityAction" {
            let task = self.local("action");
            let each = format!("for {task} in {}", self.tasks_of(&entity));
            let cancelling = block(change.at(), each, vec![change.line(format!("cancel {task};"))]);
            return Ok(vec![cancelling, change.line(format!("destroy {variable};"))]);
        }
        let pose = self.pose(&change.child("Position")?)?;
        let creation = change.line(format!("{variable} = {};", entity.creation()));
        let creation = block(change.at(), format!("if not exists({variable})"), vec![creation]);
        Ok(vec![creation, change.line(format!("teleport({variable}, {pose});"))])
    }
}

pub fn each_once<'a>(mut entities: Vec<Rc<Entity<'a>>>) -> Vec<Rc<Entity<'a>>> {
    let mut seen = IndexSet::new();
    entities.retain(|entity| seen.insert(entity.name.clone()));
    entities
}
