//! What a script can have a vehicle do.

use sdl::{Arguments, Context, Data, Dimension, Fault, Field, Function, Handle, Ticket, Type, method};

use super::directing::{Goal, Order};
use super::motion::{SHAPES, Shape, Shift};
use super::{Driver, FASTEST, HARDEST, Vehicle};
use crate::map::{FARTHEST, Location, Side, Usage};
use crate::occupancy::Mover;
use crate::queries::mover;
use crate::system::Traffic;

/// In metres. A strip that is narrower is no lane to change to.
const NARROWEST_LANE: f64 = 1.0;

/// In seconds.
const LONGEST: f64 = 1e6;

pub fn all() -> Result<[Function; 4], Fault> {
    let number = |name, unit| Field::param(name, Type::FLOAT).unit(unit);
    let other = Field::param("other", Type::object("Vehicle"));
    Ok([
        Function::action("change_speed", method(Vehicle::change_speed))
            .doc("Changes speed at an even rate. Afterwards that is its `target_speed`.")
            .param(number("to", "m/s")?.range(0.0..=FASTEST))
            .param(number("rate", "m/s^2")?.default(3.0).range(0.001..=HARDEST)),
        Function::action("change_lane", method(Vehicle::change_lane))
            .doc("Moves to the centre of the next lane, on that side as its driver sees it.")
            .param(Field::param("side", Type::String).one_of([Side::Left.name(), Side::Right.name()]))
            .param(number("over", "s")?.default(Shift::USUAL_DURATION).range(0.001..=LONGEST))
            .param(Field::param("shape", Type::String).default(SHAPES[0].0).one_of(SHAPES.map(|(name, _)| name))),
        Function::action("keep_gap", method(Vehicle::keep_gap))
            .doc("Keeps `gap(self, other)` at a length, until it is cancelled or the other is gone. A negative one keeps it ahead.")
            .param(other.clone())
            .param(Field::param("gap", Type::Number(Dimension::LENGTH)).range(-FARTHEST..=FARTHEST)),
        Function::action("arrive_with", method(Vehicle::arrive_with))
            .doc("Adjusts its speed to get to `at` by `lead` before the other gets to `other_at`. It ends when either arrives, and says whether it was on time.")
            .param(other)
            .param(Field::param("at", Location::ty()?))
            .param(Field::param("other_at", Location::ty()?))
            .param(number("lead", "s")?.default(0.0).range(-LONGEST..=LONGEST))
            .returns(Type::Bool),
    ])
}

impl Vehicle {
    fn change_speed(&mut self, context: &mut Context, arguments: &Arguments) -> Result<(), Fault> {
        let (to, rate) = (arguments.get("to")?, arguments.get("rate")?);
        if to > self.max_speed {
            return Err(format!(
                "cannot change speed to {to} m/s, which is above its `max_speed` of {} m/s",
                self.max_speed
            )
            .into());
        }
        self.obey(context, Goal::Speed { to, rate })?;
        if to == self.speed {
            self.target_speed = to;
            self.end_order(context);
        }
        Ok(())
    }

    fn keep_gap(&mut self, context: &mut Context, arguments: &Arguments) -> Result<(), Fault> {
        let (me, other) = (self.as_mover(arguments.get("self")?), other(context, arguments)?);
        if me.relation(&Traffic::of(&context.world())?.network, &other).is_none() {
            return Err(format!(
                "cannot keep a gap to {}, because neither is on the other's way",
                context.world().name(other.handle)
            )
            .into());
        }
        self.obey(context, Goal::Gap { other: other.handle, gap: arguments.get("gap")? })
    }

    fn arrive_with(&mut self, context: &mut Context, arguments: &Arguments) -> Result<(), Fault> {
        let (me, other, world) = (self.as_mover(arguments.get("self")?), other(context, arguments)?, context.world());
        let network = &Traffic::of(&world)?.network;
        let [at, other_at] = [("at", &me), ("other_at", &other)].map(|(name, mover)| {
            let place = network.place(&arguments.get(name)?)?;
            let off_its_way = || {
                Fault::from(format!("`{name}` is not on the way ahead of {}", world.name(mover.handle)))
                    .hint("a `route` settles its turns")
            };
            mover.distance_to(network, place, 0.0).map(|_| place).ok_or_else(off_its_way)
        });
        self.obey(
            context,
            Goal::Arrival { other: other.handle, at: at?, other_at: other_at?, lead: arguments.get("lead")? },
        )
    }

    fn obey(&mut self, context: &mut Context, goal: Goal) -> Result<(), Fault> {
        self.require_a_step()?;
        self.end_order(context);
        self.order = Some(Box::new(Order { caller: context.caller(), goal }));
        Traffic::disturb(context).map(drop)
    }

    fn change_lane(&mut self, context: &mut Context, arguments: &Arguments) -> Result<(), Fault> {
        self.require_a_step()?;
        let side = if arguments.get::<String>("side")? == Side::Left.name() { Side::Left } else { Side::Right };
        let network = Traffic::disturbed_network(context)?;
        let there = network.beside(self.place, side);
        let there = there.filter(|&there| {
            network[there.track.lane].shape.usage != Usage::Other && network.width(there) >= NARROWEST_LANE
        });
        let there = there.ok_or_else(|| {
            format!("there is no lane to the {} of lane {} of road \"{}\"", side.name(), self.lane, self.road)
        })?;
        let name: String = arguments.get("shape")?;
        let shape = SHAPES.iter().find(|(known, _)| *known == name).map_or(Shape::Sinusoidal, |(_, shape)| *shape);
        self.end_shift(context);
        self.shift = Some(Box::new(Shift {
            duration: arguments.get("over")?,
            shape,
            caller: Some(context.caller()),
            ..Shift::new(Some(side), -there.offset)
        }));
        Ok(())
    }

    fn require_a_step(&self) -> Result<(), Fault> {
        match self.mind {
            Driver::External => Err(Fault::from("its driver is \"external\", so it takes no action")
                .hint("write its `position`, `heading` and `speed`")),
            _ => Ok(()),
        }
    }

    pub(super) fn end_order(&mut self, context: &mut Context) {
        self.order.take().into_iter().for_each(|order| context.finish(order.caller, order.result(false)));
    }

    pub(super) fn end_shift(&mut self, context: &mut Context) {
        self.shift.take().and_then(|shift| shift.caller).into_iter().for_each(|caller| context.finish(caller, ()));
        self.indicator = None;
    }

    pub(super) fn drop_actions_of(&mut self, caller: Ticket) {
        self.order.take_if(|order| order.caller == caller);
        if self.shift.take_if(|shift| shift.caller == Some(caller)).is_some() {
            self.recentre();
        }
    }

    /// A driver does not stay between lanes.
    pub(super) fn recentre(&mut self) {
        if matches!(self.mind, Driver::Auto | Driver::Lane) && self.place.offset != 0.0 {
            self.shift = Some(Box::new(Shift::new(None, -self.place.offset)));
        }
    }
}

fn other(context: &Context, arguments: &Arguments) -> Result<Mover, Fault> {
    let other: Option<Handle> = arguments.get("other")?;
    if other == context.handle() {
        Err("`other` must be another vehicle".into())
    } else {
        mover(&context.world(), other)
    }
}
