//! Shots on their way to and from the network.

use std::collections::VecDeque;
use std::sync::Arc;

use sdl::Context;

use super::{MAX_SHOTS, Shot, Shots};
use crate::Set;
use crate::pdu::{Exercise, ShotReport, encode_shot};

/// In seconds. A run with no network never takes its PDUs, so they must not pile up.
const UNSENT_LIFETIME: f64 = 5.0;

/// In seconds. A network repeats a packet within far less, and an event number does not come round so soon.
const DUPLICATE_WINDOW: f64 = 10.0;

/// The local fires and detonations that are still to be sent, each with its time. Scripts cannot see it.
#[derive(Clone, Default)]
pub struct Outbox(VecDeque<(ShotReport, f64)>);

impl Outbox {
    pub fn push(&mut self, report: ShotReport, time: f64) {
        // In one instant, all the shots in flight may land and as many be fired.
        if self.0.len() == 2 * MAX_SHOTS {
            self.0.pop_front();
        }
        self.0.push_back((report, time));
    }

    pub fn drop_stale(&mut self, now: f64) {
        while self.0.front().is_some_and(|(_, time)| now - time > UNSENT_LIFETIME) {
            self.0.pop_front();
        }
    }

    pub fn take_pdus(&mut self, exercise: &Exercise) -> Vec<Vec<u8>> {
        self.0.drain(..).map(|(report, time)| encode_shot(&report, exercise, time)).collect()
    }
}

/// The PDUs that were heard lately. They are compared whole, because one shot may have several detonations.
#[derive(Clone, Default)]
pub struct RecentPdus {
    known: Set<Arc<[u8]>>,
    by_age: VecDeque<(Arc<[u8]>, f64)>,
}

impl RecentPdus {
    /// Says whether the PDU is new.
    fn insert(&mut self, pdu: &[u8], now: f64) -> bool {
        while let Some((oldest, time)) = self.by_age.front()
            && (now - time > DUPLICATE_WINDOW || self.by_age.len() > MAX_SHOTS)
        {
            self.known.swap_remove(oldest);
            self.by_age.pop_front();
        }
        let pdu: Arc<[u8]> = pdu.into();
        let is_new = self.known.insert(pdu.clone());
        if is_new {
            self.by_age.push_back((pdu, now));
        }
        is_new
    }
}

impl Shots {
    /// Takes in another application's fire or detonation, unless `pdu` is a duplicate.
    pub fn receive(&mut self, shot: Shot, pdu: &[u8], context: &mut Context) {
        if self.coming.len() >= MAX_SHOTS {
            context.announce("packets over the limit of shots", &[]);
        } else if self.recent.insert(pdu, context.world().time()) {
            self.tell(shot, context);
        } else {
            context.announce("duplicate packets", &[]);
        }
    }
}
