//! Shots: those in flight, and the fire and the detonations that scripts hear of.
//!
//! Whatever happens in an instant or a step, here or on the network, is heard throughout the next instant. So every task
//! hears all of it, whatever the order of the tasks and whenever a packet enters.

mod firing;
mod hearing;
mod wire;

use std::mem::take;

use sdl::{Context, Fault, Handle, System, View};

pub use firing::add_methods;
pub use hearing::functions;

use crate::pdu::{RESULTS, ShotReport, Stage};
use crate::subcomponent::TIME_TOLERANCE;

/// Bounds the shots in flight, and what is heard in one instant. These take about 20 MB.
const MAX_SHOTS: usize = 100_000;

#[derive(Clone, Default)]
pub struct Shots {
    /// In the order in which they were fired.
    in_flight: Vec<Flight>,
    /// What scripts will hear in the next instant.
    coming: Vec<Shot>,
    /// What they hear in this one.
    heard: Vec<Shot>,
    last_event_number: u16,
    pub outbox: wire::Outbox,
    recent: wire::RecentPdus,
}

/// A fire or a detonation, with the entities that it names.
#[derive(Clone)]
pub struct Shot {
    pub report: ShotReport,
    pub shooter: Option<Handle>,
    pub target: Option<Handle>,
}

#[derive(Clone)]
struct Flight {
    detonation: Shot,
    landing_time: f64,
}

impl System for Shots {
    const NAME: &'static str = "shots";

    fn before_step(&mut self, context: &mut Context) -> Result<(), Fault> {
        self.outbox.drop_stale(context.world().time());
        Ok(())
    }

    fn after_step(&mut self, context: &mut Context) -> Result<(), Fault> {
        let now = context.world().time();
        let landed: Vec<_> =
            self.in_flight.extract_if(.., |flight| flight.landing_time <= now + TIME_TOLERANCE).collect();
        for Flight { mut detonation, .. } in landed {
            detonation.follow_target(&context.world());
            self.outbox.push(detonation.report.clone(), now);
            self.tell(detonation, context);
        }
        self.heard = take(&mut self.coming);
        Ok(())
    }

    fn needs_step(&self) -> bool {
        !self.in_flight.is_empty() || !self.coming.is_empty() || !self.heard.is_empty()
    }
}

impl Shots {
    /// Counts a fire or a detonation as an event, and keeps it for scripts to hear.
    fn tell(&mut self, shot: Shot, context: &mut Context) {
        let kind = match shot.report.stage {
            Stage::Fire { .. } => "fire",
            Stage::Detonation { .. } => "detonation",
        };
        let world = context.world();
        let parties: Vec<_> =
            [shot.shooter, shot.target].into_iter().flatten().filter(|&one| world.exists(one)).collect();
        context.announce(kind, &parties);
        self.coming.push(shot);
    }
}

impl Shot {
    /// Moves a detonation to where its target is now. If that is gone, the shot falls where it was aimed.
    fn follow_target(&mut self, world: &View) {
        let Some(target) = self.target else { return };
        if world.exists(target)
            && let Ok(position) = world.position(target)
        {
            self.report.position = position;
        } else {
            self.report.stage = Stage::Detonation { result: result_number("ground") };
        }
    }
}

fn result_number(result: &str) -> usize {
    RESULTS.iter().position(|&known| known == result).unwrap_or(0)
}
