//! A steady flow of vehicles.

use sdl::{Behavior, Context, Fault, Handle, Step, params};

use crate::map::{Course, Location, Place};
use crate::occupancy::Mover;
use crate::scene::{Scene, Sight};
use crate::system::Traffic;
use crate::vehicle::{Conduct, FASTEST, Idm, SIZE, TOWN_SPEED};

/// Creates vehicles at an even rate. One that finds no safe gap waits, and the later ones do not pile up behind it.
#[derive(Clone, sdl::Object)]
pub struct TrafficSource {
    /// Where they appear.
    #[param]
    location: Location,
    /// How often.
    #[param(unit = "Hz", range = 0.0..=1000.0)]
    rate: f64,
    /// Their speed, and their `target_speed`.
    #[param(default = TOWN_SPEED, unit = "m/s", range = 0.0..=FASTEST)]
    speed: f64,
    /// The share of the next vehicle that is due.
    due: f64,
    pub place: Place,
}

/// So that rounding cannot make a vehicle a step late.
const WHOLE: f64 = 1.0 - 1e-9;

/// In metres. Sources on one lane that are nearer take turns, since neither sees the other's vehicle in that step.
const APART: f64 = 100.0;

impl Behavior for TrafficSource {
    fn init(&mut self, context: &mut Context) -> Result<(), Fault> {
        self.place = Traffic::disturbed_network(context)?.place(&self.location)?;
        Ok(())
    }

    fn step(&mut self, step: &mut Step) -> Result<(), Fault> {
        let is_due = self.is_due(step.dt());
        self.due += self.rate * step.dt();
        if is_due && self.is_safe(Traffic::of(&step.world())?.scene(&step.world()), step.handle(), step.dt()) {
            self.due = (self.due - 1.0).min(WHOLE);
            return step.create("Vehicle", params![location = self.location.clone(), speed = self.speed]);
        }
        self.due = self.due.min(1.0);
        Ok(())
    }

    fn written(&mut self, context: &mut Context, _field: &str) -> Result<(), Fault> {
        self.init(context)
    }

    fn destroyed(&mut self, context: &mut Context) {
        _ = Traffic::disturb(context);
    }
}

impl TrafficSource {
    pub fn is_due(&self, dt: f64) -> bool {
        self.due + self.rate * dt >= WHOLE
    }

    pub fn entry(&self) -> (Place, f64) {
        (self.place, self.speed)
    }

    fn is_safe(&self, scene: Scene, handle: Handle, dt: f64) -> bool {
        let is_rival = |&(other, entry @ (at, _)): &(Handle, (Place, f64))| {
            let is_near = at.track == self.place.track && (at.along - self.place.along).abs() < APART;
            other < handle && is_near && has_gap(scene, other, entry, dt)
        };
        has_gap(scene, handle, self.entry(), dt) && !scene.occupancy.sources.iter().any(is_rival)
    }
}

fn has_gap(scene: Scene, handle: Handle, (place, speed): (Place, f64), dt: f64) -> bool {
    let model = Idm::default();
    let me = Mover {
        handle,
        place,
        came_from: None,
        speed,
        acceleration: 0.0,
        half_length: SIZE.x / 2.0,
        half_width: SIZE.y / 2.0,
        course: Course::default(),
        model,
        conduct: Conduct::Presses,
        rank: None,
    };
    let is_clear_ahead = |sight: Sight| sight.gap + sight.speed.min(0.0) * dt >= model.wanted_gap(speed, sight.speed);
    // The others take a step before the new one appears.
    let is_clear_behind = |sight: Sight| {
        sight.mover.is_some_and(|mover| sight.gap - sight.speed * dt >= mover.model.wanted_gap(sight.speed, speed))
    };
    scene.first_ahead(&me, place, |_| true).is_none_or(is_clear_ahead)
        && scene.follower(&me, place).is_none_or(is_clear_behind)
}
