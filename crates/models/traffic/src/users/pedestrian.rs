//! A pedestrian: a road user who stands until it is sent somewhere.

use sdl::{Fault, Handle, Step};

use super::RoadUser;
use crate::map::Network;
use crate::motion::{FASTEST, HARDEST, Travel};
use crate::order::Freedom;
use crate::scene::{Conduct, Idm, Kind, Mover, Scene};

/// Walks on the road or off it, and looks out for nothing. Drivers brake for it.
#[derive(Clone, sdl::Object)]
#[object(base = "Perceivable")]
pub struct Pedestrian {
    /// Whether it goes on at its `speed`, along its lane or straight on, when it is not sent anywhere.
    #[param(default = false)]
    pub walking: bool,
    /// The most that an action may ask for.
    #[param(default = 12.0, unit = "m/s", range = 0.0..=FASTEST)]
    pub max_speed: f64,
    /// How hard `keep_gap` and `arrive_with` may speed it up or slow it down.
    #[param(default = 3.0, unit = "m/s^2", range = 0.01..=HARDEST)]
    max_acceleration: f64,
    #[part]
    pub user: RoadUser,
}

impl Pedestrian {
    pub fn show(&self, network: &Network, handle: Handle, mover: &mut Mover) {
        let rate = self.max_acceleration;
        mover.handle = handle;
        mover.kind = Kind::Pedestrian;
        mover.model = Idm::new(0.0, 0.0, rate, rate, rate);
        mover.conduct = Conduct::Presses;
        self.user.show(network, mover);
    }

    pub fn take_step(&mut self, scene: Scene, step: &mut Step) -> Result<(), Fault> {
        let is_standing = self.user.habits.waits && self.user.motion.path_guide().is_none();
        let mut travel = Travel::steady(self.user.speed, step.dt());
        if self.user.order.is_some() {
            // An action sets its pace also while it stands.
            let me = Mover { speed: self.user.speed, ..self.user.find_itself(scene, step)?.clone() };
            let freedom = Freedom { max_speed: self.max_speed, must_clear: false };
            travel = self.user.obey(scene, &me, freedom, step).map_or(travel, |(travel, _)| travel);
        }
        if is_standing {
            self.user.speed = travel.speed;
            self.user.stand_by(step.dt());
            return Ok(());
        }
        self.user.advance(scene.network, travel, step)?;
        self.user.publish(scene.network);
        Ok(())
    }
}
