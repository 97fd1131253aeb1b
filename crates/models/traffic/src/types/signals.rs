//! Traffic lights and signs.

use sdl::{Arguments, Behavior, Context, Fault, Field, Function, Handle, ObjectType, Step, Type, Vec3, method};

use super::actor::own_handle;
use crate::drawing;
use crate::map::{Location, Place};
use crate::scene::{Colour, Cycle, Rule};
use crate::system::Traffic;

/// Cycles through green, yellow and red, for its lane and for those beside it that have no light of their own.
#[derive(Clone, sdl::Object)]
#[object(base = "Perceivable")]
pub struct TrafficLight {
    /// Of its stop line.
    #[param]
    location: Location,
    /// How long it is green.
    #[param(default = 30.0, unit = "s", range = 0.0..=LONGEST_PHASE)]
    green: f64,
    /// How long it is yellow.
    #[param(default = 3.0, unit = "s", range = 0.0..=LONGEST_PHASE)]
    yellow: f64,
    /// How long it is red.
    #[param(default = 30.0, unit = "s", range = 0.0..=LONGEST_PHASE)]
    red: f64,
    /// Delays its whole cycle, which else starts on green when it is created.
    #[param(default = 0.0, unit = "s", range = -LONGEST_PHASE..=LONGEST_PHASE)]
    offset: f64,
    /// What it shows.
    #[field(default = "green", one_of = COLOURS.map(|(name, _)| name))]
    state: String,
    cycle: Cycle,
    created_at: f64,
    pub place: Place,
}

/// Tells those on its lane and on the lanes beside it to give way at the next junction.
#[derive(Clone, sdl::Object)]
#[object(base = "Perceivable")]
pub struct TrafficSign {
    /// Of its line.
    #[param]
    location: Location,
    /// At a stop sign, a driver first comes to a stand.
    #[param(default = "stop", one_of = ["stop", "yield"], read_only)]
    kind: String,
    pub place: Place,
}

const COLOURS: [(&str, Colour); 3] = [("green", Colour::Green), ("yellow", Colour::Yellow), ("red", Colour::Red)];

/// In seconds.
const LONGEST_PHASE: f64 = 1e9;

const SIZE: Vec3 = Vec3::new(0.4, 0.4, 1.0);

/// Puts a light or a sign at its location, and enters its stop lines. One from a map has those that the map gives.
fn stand(context: &mut Context, handle: Handle, location: &Location, rule: Rule) -> Result<Place, Fault> {
    let name = context.world().name(handle);
    let traffic = context.system::<Traffic>()?;
    let network = &traffic.network;
    let place = network.place(location)?;
    let station = network.station(place);
    let lines = match traffic.lines_from_maps.swap_remove(&name) {
        Some(lines) => lines.into_iter().map(|line| (line, false)).collect(),
        None => {
            let line_on = |track| (network.place_at(track, location.s, 0.0), track != place.track);
            network.abreast(place.track).map(line_on).collect()
        }
    };
    traffic.stop_lines.put(handle, rule, lines);
    context.place(handle, station.position, station.heading())?;
    Ok(place)
}

fn remove(context: &mut Context) {
    if let (Some(handle), Ok(traffic)) = (context.handle(), context.system::<Traffic>()) {
        traffic.stop_lines.remove(handle);
    }
}

impl Behavior for TrafficLight {
    fn describe(ty: ObjectType) -> Result<ObjectType, Fault> {
        let hold = Function::command("hold", method(Self::hold))
            .doc("Keeps this light at one state.")
            .param(Field::param("state", Type::String).one_of(COLOURS.map(|(name, _)| name)));
        let resume = Function::command("resume", method(Self::resume))
            .doc("Goes on with the cycle, which has kept running meanwhile.");
        let ty = ty.drawn(|world, light| {
            let colour = match world.get::<String>(light, "state")?.as_str() {
                "green" => "#2fd06a",
                "yellow" => "#ffc928",
                _ => "#ff3b30",
            };
            Ok(drawing::stop_lines(world, light, colour))
        });
        Ok(ty.method(hold).method(resume).preset("size", SIZE).preset("solid", false))
    }

    fn init(&mut self, context: &mut Context) -> Result<(), Fault> {
        self.created_at = context.world().time();
        self.take_up_its_times()?;
        self.show(self.created_at);
        self.place = stand(context, own_handle(context)?, &self.location, Rule::Light(self.cycle))?;
        Ok(())
    }

    fn step(&mut self, step: &mut Step) -> Result<(), Fault> {
        self.show(step.time() + step.dt());
        Ok(())
    }

    fn written(&mut self, context: &mut Context, field: &str) -> Result<(), Fault> {
        match field {
            "location" => self.place = stand(context, own_handle(context)?, &self.location, Rule::Light(self.cycle))?,
            "position" => return Err("a light stands at its stop line: write its `location`".into()),
            _ => self.change(context, self.cycle.held)?,
        }
        Ok(())
    }

    fn destroyed(&mut self, context: &mut Context) {
        remove(context);
    }
}

impl TrafficLight {
    fn hold(&mut self, context: &mut Context, arguments: &Arguments) -> Result<(), Fault> {
        let state: String = arguments.get("state")?;
        self.change(context, COLOURS.iter().find(|(name, _)| *name == state).map(|(_, colour)| *colour))
    }

    fn resume(&mut self, context: &mut Context, _: &Arguments) -> Result<(), Fault> {
        self.change(context, None)
    }

    fn take_up_its_times(&mut self) -> Result<(), Fault> {
        let Self { green, yellow, red, .. } = *self;
        if green + yellow + red <= 0.0 {
            return Err("`green`, `yellow` and `red` cannot all be 0 s".into());
        }
        self.cycle = Cycle { start: self.created_at + self.offset, green, yellow, red, ..self.cycle };
        Ok(())
    }

    fn change(&mut self, context: &mut Context, held: Option<Colour>) -> Result<(), Fault> {
        let time = context.world().time();
        let before = self.cycle.colour_at(time);
        self.take_up_its_times()?;
        self.cycle.held = held;
        // Nobody has seen what it showed in the instant of its creation.
        if self.cycle.colour_at(time) != before && time > self.created_at {
            self.cycle.changed = Some((time, before));
        }
        self.show(time);
        let handle = own_handle(context)?;
        context.system::<Traffic>()?.stop_lines.set_cycle(handle, self.cycle);
        Ok(())
    }

    fn show(&mut self, time: f64) {
        COLOURS[self.cycle.colour_at(time) as usize].0.clone_into(&mut self.state);
    }
}

impl Behavior for TrafficSign {
    const STEPS: bool = false;

    fn describe(ty: ObjectType) -> Result<ObjectType, Fault> {
        let ty = ty.drawn(|world, sign| {
            let lines = drawing::stop_lines(world, sign, "#f4f4f0");
            let is_dashed = world.get::<String>(sign, "kind")? == "yield";
            Ok(lines.into_iter().map(|line| if is_dashed { line.dashed() } else { line }).collect())
        });
        Ok(ty.preset("size", SIZE).preset("solid", false))
    }

    fn init(&mut self, context: &mut Context) -> Result<(), Fault> {
        let rule = if self.kind == "stop" { Rule::Stop } else { Rule::Yield };
        self.place = stand(context, own_handle(context)?, &self.location, rule)?;
        Ok(())
    }

    fn written(&mut self, context: &mut Context, field: &str) -> Result<(), Fault> {
        match field {
            "location" => self.init(context),
            "position" => Err("a sign stands at its line: write its `location`".into()),
            _ => Ok(()),
        }
    }

    fn destroyed(&mut self, context: &mut Context) {
        remove(context);
    }
}
