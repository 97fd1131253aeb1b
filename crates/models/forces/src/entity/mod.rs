//! The entity: its fields, and how its subcomponents work together in a step.

mod life;
mod orders;

use sdl::{Behavior, Context, Fault, Field, Handle, ObjectType, Step, Ticket, Type, Vec3};

use crate::dis::Heard;
use crate::entity_type::Pattern;
use crate::formation::March;
use crate::hierarchy::FORCES;
use crate::subcomponent::{Goal, Limits, Parts, State, in_plan};
use crate::system::Forces;
use orders::Order;

/// By their numbers in DIS.
pub const DAMAGES: [&str; 4] = ["none", "slight", "moderate", "destroyed"];

/// An individual or a unit, put together from subcomponents by its entry in the parameter database.
#[derive(Clone, sdl::Object)]
#[object(base = "Perceivable")]
pub struct Entity {
    /// A super-type and the seven fields of DIS. It picks the entry.
    #[param(default = "0 (0 0 0 0 0 0 0)", read_only)]
    object_type: String,
    /// Unless it is given, an entity that is created under a superior has that one's.
    #[param(default = "friendly", one_of = FORCES)]
    pub force: String,
    /// What the network calls it. It need not be unique.
    #[param(computed = "the name, shortened to fit")]
    pub marking: String,
    /// The entity that it stands under.
    #[param(default = None, of = "Entity", structural)]
    superior: Option<Handle>,
    /// Its number under its superior, or in its force.
    #[param(computed = "the one after the highest", read_only)]
    echelon_number: u64,
    /// Whether another application simulates it.
    #[param(default = false, read_only)]
    pub remote: bool,
    /// `"destroyed"` leaves a wreck, and ends its task and its plans.
    #[param(default = "none", one_of = DAMAGES)]
    pub damage: String,
    /// Its top speed.
    #[param(computed = "(from its entry)", unit = "m/s", range = 0.0..=1e5)]
    max_speed: f64,
    /// For speeding up and for braking.
    #[param(computed = "(from its entry)", unit = "m/s^2", range = 1e-6..=1e6)]
    acceleration: f64,
    /// How fast it can turn.
    #[param(computed = "(from its entry)", unit = "rad/s", range = 1e-6..=1e6)]
    turn_rate: f64,
    /// How a unit's members move together.
    #[param(default = "wedge", one_of = ["wedge", "line", "column"])]
    pub formation: String,
    /// Between neighbours in a unit's formation.
    #[param(default = 50.0, unit = "m", range = 0.0..=1e6)]
    pub spacing: f64,
    /// In the last step.
    #[field(unit = "m/s")]
    pub velocity: Vec3,
    /// The length of its velocity.
    #[field(unit = "m/s")]
    speed: f64,

    pub ty: Pattern,
    /// Present once `init` has run.
    pub parts: Option<Parts>,
    pub task: Option<Order>,
    /// Where its unit wants it, for one step.
    pub station: Option<Goal>,
    pub march: Option<March>,
    pub heard: Option<Box<Heard>>,
    pub is_wreck: bool,
    /// Whether it has members, and none of them can move.
    pub is_stranded: bool,
    /// Since its net interface was last asked.
    pub is_changed: bool,
    /// The last step's stretch, for phase lines. A jump at an instant moves its end.
    pub stepped_from: Vec3,
    pub stepped_to: Vec3,
    /// Whether it has been through a step. Until then it is only being put in its place, which crosses no phase line.
    pub is_settled: bool,
    /// The position and the heading that it last knew of. It is not told when an `on step` writes them.
    placed: (Vec3, f64),
    /// As the index has it.
    indexed_marking: String,
}

impl Behavior for Entity {
    fn describe(ty: ObjectType) -> Result<ObjectType, Fault> {
        let text = |name, doc| Field::state(name, Type::String).doc(doc);
        let components = Field::state("components", Type::list(Type::String)).doc("The names of its subcomponents.");
        let subordinates =
            Field::state("subordinates", Type::list(Type::object("Entity"))).doc("In the order of their numbers.");
        let ty = ty
            .getter(text("entry", "The name of its entry in the database."), |world, entity| {
                Ok(Forces::of(world)?.hierarchy.get(entity)?.entry.name.clone())
            })
            .getter(text("icon", "Its entry's symbol."), |world, entity| {
                Ok(Forces::of(world)?.hierarchy.get(entity)?.entry.icon.clone().unwrap_or_default())
            })
            .getter(components, |world, entity| {
                let member = Forces::of(world)?.hierarchy.get(entity)?;
                Ok(member.entry.components(member.is_remote).map(str::to_owned).collect::<Vec<_>>())
            })
            .getter(subordinates, |world, entity| {
                Ok(Forces::of(world)?.hierarchy.get(entity)?.subordinates.handles().collect::<Vec<_>>())
            })
            .getter(
                text("echelon", "Its place in the hierarchy, such as `1 Tank, 2 Plt, 1 Force`."),
                |world, entity| Forces::of(world)?.hierarchy.echelon(entity),
            );
        Ok(orders::describe(crate::look_up::with_global_id(ty)))
    }

    fn init(&mut self, context: &mut Context) -> Result<(), Fault> {
        context.with_system(|forces: &mut Forces, context| self.construct(forces, context))
    }

    fn step(&mut self, step: &mut Step) -> Result<(), Fault> {
        let (limits, station) = (self.limits(), self.station.take());
        let Some(Parts { repository, net, managers }) = &mut self.parts else { return Ok(()) };
        if (step.position(), step.heading()) != self.placed {
            if self.remote {
                return Err(life::not_ours(if step.position() == self.placed.0 { "heading" } else { "position" }));
            }
            repository.set(State { position: step.position(), heading: step.heading(), ..repository.state() });
        }
        let state = repository.state();
        match (managers, &self.heard) {
            (Some(managers), _) if !self.is_wreck => {
                let (now, limits) = self.march.as_ref().map_or((state, limits), |march| (march.anchor, march.limits));
                // Members who cannot climb do not wait for the centre to.
                let seen = if self.march.is_some() { State { velocity: in_plan(now.velocity), ..now } } else { now };
                let goal = match &self.task {
                    Some(order) => managers.tasks.goal(&seen, order.sighting.as_ref(), step.dt()),
                    None => station,
                };
                let next = match self.march.as_ref().is_some_and(|march| march.is_new) {
                    true => facing(now, goal),
                    false => managers.components.drive(&now, goal.as_ref(), &limits, step.dt()),
                };
                let is_done = match &mut self.march {
                    Some(march) => {
                        march.anchor = next;
                        repository.set(State { heading: march.anchor.heading, ..state });
                        march.is_formed && managers.tasks.is_done(&seen)
                    }
                    None => {
                        repository.update(next);
                        self.task.is_some() && managers.tasks.is_done(&repository.state())
                    }
                };
                self.task.take_if(|_| is_done).into_iter().for_each(|order| step.finish(order.caller, ()));
            }
            (None, Some(heard)) if heard.is_silent(step.time() + step.dt()) => step.destroy(step.handle()),
            (None, Some(heard)) => repository.set(net.reckon(&heard.report, step.time() + step.dt() - heard.time)),
            _ => {}
        }
        let State { position, heading, velocity } = repository.state();
        (self.velocity, self.speed) = (velocity, velocity.norm());
        (self.stepped_from, self.stepped_to, self.placed) = (self.stepped_to, position, (position, heading));
        self.is_settled = true;
        step.set_position(position).and_then(|()| step.set_heading(heading))
    }

    fn written(&mut self, context: &mut Context, field: &str) -> Result<(), Fault> {
        let was_wreck = self.is_wreck;
        context.with_system(|forces: &mut Forces, context| self.take_write(forces, context, field))?;
        self.pass_write_to_members(context, field, was_wreck)
    }

    fn destroyed(&mut self, context: &mut Context) {
        _ = context.with_system(|forces: &mut Forces, context| self.leave(forces, context));
    }

    fn cancelled(&mut self, _: &mut Context, caller: Ticket) {
        self.task.take_if(|order| order.caller == caller);
    }

    fn planning(&mut self, context: &mut Context) -> Result<bool, Fault> {
        if self.managers("plan")?.plans.replaces_plans()? {
            context.end_plans();
        }
        Ok(!self.is_wreck)
    }

    fn is_saved(&self) -> bool {
        !self.remote
    }
}

impl Entity {
    pub fn state(&self) -> State {
        self.parts.as_ref().map(|parts| parts.repository.state()).unwrap_or_default()
    }

    /// The caller places the object.
    pub fn set_state(&mut self, state: State) {
        self.parts.iter_mut().for_each(|parts| parts.repository.set(state));
        (self.velocity, self.speed) = (state.velocity, state.velocity.norm());
        self.placed = (state.position, state.heading);
    }

    pub fn settled_position(&self) -> Option<Vec3> {
        self.is_settled.then_some(self.stepped_to)
    }

    pub fn halt(&mut self) {
        self.set_state(State { velocity: Vec3::ZERO, ..self.state() });
    }

    pub fn limits(&self) -> Limits {
        Limits { max_speed: self.max_speed, acceleration: self.acceleration, turn_rate: self.turn_rate }
    }

    /// Whether it stands at its members' centroid, and passes its task on to them.
    pub fn leads(&self) -> bool {
        self.ty.is_unit() && !self.remote && !self.is_wreck
    }

    pub fn can_move(&self) -> bool {
        !self.remote && !self.is_wreck && !self.is_stranded && self.max_speed > 0.0
    }
}

fn facing(state: State, goal: Option<Goal>) -> State {
    let way = goal.map_or(Vec3::ZERO, |goal| in_plan(goal.position - state.position));
    let heading = goal.and_then(|goal| goal.heading).or((way.norm() > 1.0).then(|| libm::atan2(way.y, way.x)));
    State { heading: heading.unwrap_or(state.heading), ..state }
}
