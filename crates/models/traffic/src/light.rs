//! Traffic lights.

use sdl::{Arguments, Behavior, Context, Fault, Field, Function, Handle, ObjectType, Step, Type, Vec3, method};

use crate::map::{LaneId, Location, Network, Place};
use crate::occupancy::StopLine;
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
    #[field(default = "green", one_of = ["green", "yellow", "red"])]
    state: String,
    colour: Colour,
    held: Option<Colour>,
    created_at: f64,
    pub place: Place,
    /// Each with whether it is on another lane than the one that it was given.
    lines: Vec<(Place, bool)>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Colour {
    #[default]
    Green,
    Yellow,
    Red,
}

const COLOURS: [(&str, Colour); 3] = [("green", Colour::Green), ("yellow", Colour::Yellow), ("red", Colour::Red)];

/// In seconds.
const LONGEST_PHASE: f64 = 1e9;

/// In seconds, so that rounding cannot make a change a step late.
const EARLY: f64 = 1e-9;

impl Behavior for TrafficLight {
    fn describe(ty: ObjectType) -> Result<ObjectType, Fault> {
        let hold = Function::command("hold", method(Self::hold))
            .doc("Keeps this light at one state.")
            .param(Field::param("state", Type::String).one_of(COLOURS.map(|(name, _)| name)));
        let resume = Function::command("resume", method(Self::resume))
            .doc("Goes on with the cycle, which has kept running meanwhile.");
        let ty = ty.drawn(|world, light| {
            let light = world.object::<Self>(light).ok_or("it is gone")?;
            let colour = ["#2fd06a", "#ffc928", "#ff3b30"][light.colour as usize];
            Ok(crate::drawing::stop_lines(world, light.lines.iter().map(|&(place, _)| place), colour))
        });
        Ok(ty.method(hold).method(resume).preset("size", Vec3::new(0.4, 0.4, 1.0)))
    }

    fn init(&mut self, context: &mut Context) -> Result<(), Fault> {
        self.created_at = context.world().time();
        self.stand(context)?;
        let name = context.handle().map(|light| context.world().name(light)).unwrap_or_default();
        if let Some(lines) = Traffic::disturb(context)?.signal_lines.swap_remove(&name) {
            self.lines = lines.into_iter().map(|line| (line, false)).collect();
        }
        self.update(context)
    }

    fn step(&mut self, step: &mut Step) -> Result<(), Fault> {
        self.show(step.time() + step.dt());
        Ok(())
    }

    fn written(&mut self, context: &mut Context, field: &str) -> Result<(), Fault> {
        match field {
            "location" => self.stand(context)?,
            "position" => return Err("a light stands at its stop line: write its `location`".into()),
            _ => {}
        }
        self.update(context)
    }

    fn destroyed(&mut self, context: &mut Context) {
        _ = Traffic::disturb(context);
    }
}

impl TrafficLight {
    fn hold(&mut self, context: &mut Context, arguments: &Arguments) -> Result<(), Fault> {
        let state: String = arguments.get("state")?;
        self.held = COLOURS.iter().find(|(name, _)| *name == state).map(|(_, colour)| *colour);
        self.update(context)
    }

    fn resume(&mut self, context: &mut Context, _: &Arguments) -> Result<(), Fault> {
        self.held = None;
        self.update(context)
    }

    fn stand(&mut self, context: &mut Context) -> Result<(), Fault> {
        let network = Traffic::disturbed_network(context)?;
        self.place = network.place(&self.location)?;
        let (own, pose) = (self.place.track, network.pose(self.place));
        self.lines =
            network.abreast(own).map(|track| (network.place_at(track, self.location.s, 0.0), track != own)).collect();
        context.handle().map_or(Ok(()), |light| context.place(light, pose.position, pose.heading))
    }

    fn update(&mut self, context: &mut Context) -> Result<(), Fault> {
        if self.green + self.yellow + self.red <= 0.0 {
            return Err("`green`, `yellow` and `red` cannot all be 0 s".into());
        }
        self.show(context.world().time());
        Traffic::disturb(context).map(drop)
    }

    fn show(&mut self, time: f64) {
        let phase = (time - self.created_at - self.offset + EARLY).rem_euclid(self.green + self.yellow + self.red);
        let index = usize::from(phase >= self.green) + usize::from(phase >= self.green + self.yellow);
        self.colour = self.held.unwrap_or(COLOURS[index].1);
        COLOURS[self.colour as usize].0.clone_into(&mut self.state);
    }

    pub fn stop_lines(&self, network: &Network, light: Handle) -> impl Iterator<Item = (LaneId, StopLine)> {
        self.lines.iter().map(move |&(Place { track, along, .. }, is_borrowed)| {
            (
                track.lane,
                StopLine {
                    metres: network[track.lane].oriented(track, along),
                    light,
                    colour: self.colour,
                    is_borrowed,
                },
            )
        })
    }
}
