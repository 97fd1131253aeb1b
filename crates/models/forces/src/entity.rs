//! The entity: its fields, and how its subcomponents work together in a step.
//!
//! All that involves other objects or the system is in `behavior`.

use sdl::{Fault, Handle, Step, Vec3};

use crate::active_task::ActiveTask;
use crate::entity_type::Pattern;
use crate::enumerations::{DAMAGES, DESTROYED, FORCES, damage_number, force_number};
use crate::geometry::{Segment, heading_of, horizontal};
use crate::hierarchy::Roster;
use crate::marking::MarkingKind;
use crate::network::LastHeard;
use crate::pdu::{Address, EntityUpdate};
use crate::subcomponent::{Goal, Limits, Managers, Parts, Report, State};

/// An individual or a unit, put together from subcomponents by its entry in the parameter database.
#[derive(Clone, sdl::Object)]
#[object(base = "Perceivable")]
pub struct Entity {
    /// A super-type and the seven fields of DIS. It picks the entry.
    #[param(default = "0 (0 0 0 0 0 0 0)", read_only)]
    pub object_type: String,
    /// The side that it is on. Unless it is given, an entity that is created under a superior has that one's.
    #[param(default = "friendly", one_of = FORCES)]
    pub force: String,
    /// What the network calls it. It need not be unique.
    #[param(computed = "the name, shortened to fit")]
    pub marking: String,
    /// The entity that it stands under.
    #[param(default = None, of = "Entity", structural)]
    pub superior: Option<Handle>,
    /// Its number under its superior, or in its force.
    #[param(computed = "the one after the highest", read_only)]
    pub echelon_number: u64,
    /// Whether another application simulates it.
    #[param(default = false, read_only)]
    pub remote: bool,
    /// `"destroyed"` leaves a wreck, and ends its task and its plans.
    #[param(default = "none", one_of = DAMAGES)]
    pub damage: String,
    /// Its top speed.
    #[param(computed = "(from its entry)", unit = "m/s", range = 0.0..=1e5)]
    pub max_speed: f64,
    /// How hard it can speed up and brake.
    #[param(computed = "(from its entry)", unit = "m/s^2", range = 1e-6..=1e6)]
    pub acceleration: f64,
    /// How fast it can turn.
    #[param(computed = "(from its entry)", unit = "rad/s", range = 1e-6..=1e6)]
    pub turn_rate: f64,
    /// How a unit's members move together.
    #[param(default = "wedge", one_of = ["wedge", "line", "column"])]
    pub formation: String,
    /// The distance between neighbours in a unit's formation.
    #[param(default = 50.0, unit = "m", range = 0.0..=1e6)]
    pub spacing: f64,
    /// Its velocity in the last step.
    #[field(unit = "m/s")]
    pub velocity: Vec3,
    /// The length of its velocity.
    #[field(unit = "m/s")]
    speed: f64,

    /// `object_type`, parsed.
    pub ty: Pattern,
    /// Its subcomponents, which it has once `init` has run.
    pub parts: Option<Parts>,
    pub task: Option<ActiveTask>,
    /// Where its unit wants it in the coming step.
    pub station: Option<Goal>,
    pub formation_move: Option<FormationMove>,
    pub last_heard: Option<Box<LastHeard>>,
    /// Whether `damage` is "destroyed". A step reads this, and need not compare strings.
    pub is_wreck: bool,
    /// Whether it has members, and none of them can move.
    pub is_stranded: bool,
    /// Whether a field has been written since its net interface was last asked whether to publish.
    pub is_changed: bool,
    /// The marking under which the index has it.
    pub indexed_marking: String,
    /// Where the last step started and ended, for phase lines. A jump at an instant moves the end.
    stepped_from: Vec3,
    stepped_to: Vec3,
    has_stepped: bool,
    /// The position and the heading that it last knew of, to notice when an `on step` has written them.
    known_position: Vec3,
    known_heading: f64,
}

/// The progress of a unit that is under way with its members.
#[derive(Clone)]
pub struct FormationMove {
    /// The point that the unit steers, and around which the stations lie. The members' centroid lags behind it.
    pub centre: State,
    pub limits: Limits,
    /// Whether all the members are at rest at their stations.
    pub is_formed: bool,
    /// Whether this is its first step, in which it faces its goal at once. Turning the formation would take long.
    pub is_new: bool,
}

impl Entity {
    pub fn state(&self) -> State {
        self.parts.as_ref().map(|parts| parts.repository.state()).unwrap_or_default()
    }

    /// Takes a new state from outside its step. The caller places the object in the world.
    pub fn move_to_state(&mut self, state: State) {
        self.set_state(state);
        self.stepped_to = state.position;
    }

    pub fn halt(&mut self) {
        self.set_state(State { velocity: Vec3::ZERO, ..self.state() });
    }

    pub fn set_state(&mut self, state: State) {
        if let Some(parts) = &mut self.parts {
            parts.repository.set(state);
        }
        self.mirror(state);
    }

    /// Copies the repository's state into the entity's own fields.
    #[inline]
    fn mirror(&mut self, state: State) {
        self.velocity = state.velocity;
        self.speed = state.velocity.norm();
        self.known_position = state.position;
        self.known_heading = state.heading;
    }

    pub fn last_step(&self) -> Segment {
        Segment { from: self.stepped_from, to: self.stepped_to }
    }

    /// The path of a jump from where it is. Before its first step it is only being set up, which counts as no jump.
    pub fn jump_to(&self, position: Vec3) -> Option<Segment> {
        self.has_stepped.then_some(Segment { from: self.stepped_to, to: position })
    }

    pub fn limits(&self) -> Limits {
        let max_speed = self.task.as_ref().map_or(self.max_speed, |task| task.speed.min(self.max_speed));
        Limits { max_speed, acceleration: self.acceleration, turn_rate: self.turn_rate }
    }

    pub fn force_number(&self) -> usize {
        force_number(&self.force)
    }

    pub fn marking_kind(&self) -> MarkingKind {
        if self.ty.is_unit() { MarkingKind::Unit } else { MarkingKind::Individual }
    }

    /// Whether it is a local unit and no wreck. Only such a unit follows its members' centroid, and passes tasks on.
    pub fn is_active_unit(&self) -> bool {
        self.ty.is_unit() && !self.remote && !self.is_wreck
    }

    pub fn can_move(&self) -> bool {
        !self.remote && !self.is_wreck && !self.is_stranded && self.max_speed > 0.0
    }

    /// Whether it adds to its superior's centroid. A wreck does not, and nor does a unit whose members all are wrecks.
    pub fn adds_to_centroid(&self, subordinates: &Roster) -> bool {
        let is_wiped_out = self.is_active_unit() && subordinates.is_wiped_out();
        !self.is_wreck && !is_wiped_out
    }

    /// `purpose` is "task" or "plan", for the error.
    pub fn managers(&mut self, purpose: &str) -> Result<&mut Managers, Fault> {
        let managers = self.parts.as_mut().and_then(|parts| parts.managers.as_mut());
        managers.ok_or_else(|| format!("a remote entity has no {purpose} manager, and takes no {purpose}").into())
    }

    /// What a PDU says of this entity, without its members.
    pub fn to_update(&self, address: Address, state: State) -> EntityUpdate {
        EntityUpdate {
            address,
            ty: self.ty,
            force: self.force_number(),
            marking: self.marking.clone(),
            damage: damage_number(&self.damage),
            report: Report { state, ..Report::default() },
            formation: self.formation.clone(),
            ..EntityUpdate::default()
        }
    }

    /// Takes the state and the damage of a remote entity from a PDU.
    pub fn apply_update(&mut self, update: &EntityUpdate, heard: LastHeard) {
        self.move_to_state(update.report.state);
        self.damage = DAMAGES[update.damage].into();
        self.is_wreck = self.damage == DESTROYED;
        self.last_heard = Some(Box::new(heard));
    }

    /// Moves it on by one step.
    #[inline]
    pub fn advance(&mut self, step: &mut Step) -> Result<(), Fault> {
        let station = self.station.take();
        if step.position() != self.known_position || step.heading() != self.known_heading {
            self.take_written_pose(step)?;
        }
        if self.remote {
            self.dead_reckon(step);
        } else if !self.is_wreck {
            let has_arrived = match self.formation_move {
                Some(_) => self.move_formation(station, step.dt()),
                None => self.move_alone(station, step.dt()),
            };
            if has_arrived && let Some(caller) = self.task.take().and_then(|task| task.caller) {
                step.finish(caller, true);
            }
        }

        let state = self.state();
        self.mirror(state);
        self.stepped_from = self.stepped_to;
        self.stepped_to = state.position;
        self.has_stepped = true;
        step.set_position(state.position)?;
        step.set_heading(state.heading)
    }

    /// Takes over a position or a heading that an `on step` has written, of which `written` is not told.
    #[cold]
    fn take_written_pose(&mut self, step: &Step) -> Result<(), Fault> {
        if self.remote {
            return Err(remote_write_error(if step.position() == self.known_position {
                "heading"
            } else {
                "position"
            }));
        }
        self.set_state(State { position: step.position(), heading: step.heading(), ..self.state() });
        Ok(())
    }

    fn dead_reckon(&mut self, step: &mut Step) {
        let (Some(parts), Some(heard)) = (&mut self.parts, &self.last_heard) else { return };
        let end_of_step = step.time() + step.dt();
        if heard.has_timed_out(end_of_step) {
            step.destroy(step.handle());
        } else {
            parts.repository.set(parts.net.reckon(&heard.report, end_of_step - heard.time));
        }
    }

    /// Heads for the goal of its task, or else for its station. Says whether the task is done.
    #[inline]
    fn move_alone(&mut self, station: Option<Goal>, dt: f64) -> bool {
        let limits = self.limits();
        let Some(Parts { repository, managers: Some(managers), .. }) = &mut self.parts else { return false };
        let state = repository.state();
        let goal = match &self.task {
            Some(task) => managers.tasks.goal(&state, task.target_state.as_ref(), dt),
            None => station,
        };
        repository.update(managers.components.drive(&state, goal.as_ref(), &limits, dt));
        self.task.is_some() && managers.tasks.is_done(&repository.state())
    }

    /// The same for the centre of a formation. The unit itself only turns, and is put at the centroid after the step.
    fn move_formation(&mut self, station: Option<Goal>, dt: f64) -> bool {
        let Some(Parts { repository, managers: Some(managers), .. }) = &mut self.parts else { return false };
        let Some(FormationMove { centre, limits, is_formed, is_new }) = &mut self.formation_move else { return false };
        // The task sees no climb, so that members who cannot climb need not wait for the centre to do so.
        let level_centre = State { velocity: horizontal(centre.velocity), ..*centre };
        let goal = match &self.task {
            Some(task) => managers.tasks.goal(&level_centre, task.target_state.as_ref(), dt),
            None => station,
        };
        if !*is_new {
            *centre = managers.components.drive(centre, goal.as_ref(), limits, dt);
        } else if let Some(goal) = &goal {
            centre.heading = heading_towards(goal, centre);
        }
        repository.set(State { heading: centre.heading, ..repository.state() });
        *is_formed && managers.tasks.is_done(&level_centre)
    }
}

/// The heading that a goal asks for, or else the direction to it, unless it is within a metre.
fn heading_towards(goal: &Goal, state: &State) -> f64 {
    let to_goal = horizontal(goal.position - state.position);
    match goal.heading {
        Some(heading) => heading,
        None if to_goal.norm() > 1.0 => heading_of(to_goal),
        None => state.heading,
    }
}

pub fn remote_write_error(field: &str) -> Fault {
    Fault::from(format!("cannot write `{field}` of a remote entity"))
        .hint("the application that simulates it owns its state")
}
