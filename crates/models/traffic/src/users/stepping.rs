//! A road user's step, once its speed is settled.

use sdl::{Fault, Step, Vec3};

use super::{RoadEnd, RoadUser};
use crate::map::{Network, Place};
use crate::motion::{Guide, Passage, Shift, Travel};
use crate::order::{Freedom, Progress};
use crate::scene::{Mover, Scene};

impl RoadUser {
    /// Itself, among the movers of the last instant.
    #[inline(always)]
    pub fn find_itself<'a>(&mut self, scene: Scene<'a>, step: &Step) -> Result<&'a Mover, Fault> {
        self.slot = scene.occupancy.slot(step.handle(), self.slot).ok_or("it is not part of the traffic")?;
        Ok(&scene.occupancy.movers[self.slot])
    }

    /// The travel that its order asks for, if it has one. When that ends, it also gives the speed that the order named.
    #[inline(never)]
    pub fn obey(
        &mut self,
        scene: Scene,
        me: &Mover,
        freedom: Freedom,
        step: &mut Step,
    ) -> Option<(Travel, Option<f64>)> {
        let order = self.order.as_mut()?;
        let (travel, progress) = order.goal.pursue(scene, me, freedom, step.dt());
        match progress {
            Progress::Going => return Some((travel, None)),
            Progress::Ended(is_met) => step.finish(order.caller, is_met),
            Progress::Failed(fault) => step.fail(order.caller, fault),
        }
        Some((travel, self.order.take()?.goal.final_speed()))
    }

    /// Takes the step of one that goes straight along a straight lane, and says whether it could.
    ///
    /// That is most steps of most vehicles. Only a few of its fields change then, and they are published too.
    #[inline(always)]
    pub fn cruise(&mut self, network: &Network, me: &Mover, travel: Travel, step: &mut Step) -> Result<bool, Fault> {
        let Guide::Lane(guide) = &mut self.motion.guide else { return Ok(false) };
        let lane = &network[guide.place.track.lane];
        let (Some(straight), Some(_)) = (&lane.straight, me.rank) else { return Ok(false) };
        // Reading the place back just after a part of it is written would stall the processor.
        let place = Place { along: guide.place.along + travel.distance, ..guide.place };
        let station = straight.station(lane, place);
        if !guide.coast(network, travel.distance) {
            return Ok(false);
        }
        if let Some(centre) = &mut self.motion.place {
            centre.along = place.along;
        }
        self.motion.position = station.position;
        self.motion.s = station.s;
        self.location.s = station.s;
        self.s = station.s;
        self.travel = station.tangent * travel.distance;
        self.turn = 0.0;
        self.odometer += travel.distance.abs();
        self.acceleration = (travel.speed - self.earlier_speed.unwrap_or(self.speed)) / step.dt();
        self.earlier_speed = Some(travel.speed);
        self.speed = travel.speed;
        self.velocity = station.tangent * travel.speed + Vec3::ZERO;
        step.set_position(station.position)?;
        Ok(true)
    }

    /// Moves it. It says whether it has come to another track. The caller then publishes its fields.
    #[inline(always)]
    pub fn advance(&mut self, network: &Network, mut travel: Travel, step: &mut Step) -> Result<bool, Fault> {
        let dt = step.dt();
        let speed = self.present_speed();
        let position = self.motion.position;
        let forward = self.motion.forward;
        let mut has_changed_track = false;
        if let Guide::Lane(guide) = &mut self.motion.guide
            && guide.coast(network, travel.distance)
        {
            self.motion.follow_guide(network);
            self.speed = travel.speed;
            self.travel = self.motion.position - position;
        } else {
            has_changed_track = self.advance_otherwise(network, speed, &mut travel, step);
            self.speed = travel.speed;
            self.travel = self.motion.position - position;
            // The ends of a loop may lie apart. It has then come from before the start.
            if self.travel.norm() > 2.0 * travel.distance.abs() + self.size.norm() {
                self.travel = self.motion.forward * travel.distance;
            }
        }
        let turned = self.motion.forward - forward;
        self.turn = 1.6 * (turned.x.abs() + turned.y.abs());
        self.odometer += travel.distance.abs();
        self.note_end_of_step(speed, dt);
        step.set_position(self.motion.position)?;
        step.set_heading(self.motion.heading)?;
        Ok(has_changed_track)
    }

    /// For a step in which it does not move by itself.
    pub fn stand_by(&mut self, dt: f64) {
        self.travel = Vec3::ZERO;
        self.turn = 0.0;
        self.note_end_of_step(self.present_speed(), dt);
        self.publish_velocity();
    }

    #[inline(always)]
    fn note_end_of_step(&mut self, speed_at_its_start: f64, dt: f64) {
        let speed = self.present_speed();
        self.acceleration = (speed - self.earlier_speed.unwrap_or(speed_at_its_start)) / dt;
        self.earlier_speed = Some(speed);
    }

    /// A script's `on step` runs after its own step, and what that does to its speed belongs to the same step.
    pub fn note_speed_written_in_a_step(&mut self, dt: f64) {
        let speed = self.present_speed();
        self.acceleration += (speed - self.earlier_speed.unwrap_or(speed)) / dt;
        self.earlier_speed = Some(speed);
    }

    #[inline(never)]
    fn advance_otherwise(&mut self, network: &Network, speed: f64, travel: &mut Travel, step: &mut Step) -> bool {
        let motion = &mut self.motion;
        match &mut motion.guide {
            Guide::Path(guide) => {
                let overrun = match guide.keep_time(step.dt()) {
                    Some((timed, overrun)) => {
                        *travel = timed;
                        overrun
                    }
                    None => guide.advance(travel.distance),
                };
                let caller = guide.caller;
                motion.follow_guide(network);
                let Some(overrun) = overrun else { return false };
                if let Some(caller) = caller {
                    step.finish(caller, true);
                }
                motion.guide = Guide::Free;
                if self.habits.waits {
                    travel.distance -= overrun;
                } else {
                    motion.go_straight(network, overrun);
                }
                self.take_to_the_lane(network)
            }
            _ if travel.distance == 0.0 => false,
            Guide::Free => {
                motion.go_straight(network, travel.distance);
                self.habits.has_a_driver && self.take_to_the_lane(network)
            }
            Guide::Lane(guide) => {
                let Passage { has_changed_track, finished, broken_off, overrun } =
                    guide.advance(network, &mut motion.course, speed, *travel, step.dt());
                let is_at_the_end_of_the_map = overrun.is_some() && {
                    let track = guide.place.track;
                    network.reaches_the_end_of_its_road(if travel.distance < 0.0 { track.reversed() } else { track })
                };
                motion.follow_guide(network);
                if let Some(Shift { caller: Some(caller), .. }) = finished {
                    step.finish(caller, true);
                }
                if let Some(Shift { caller: Some(caller), side, .. }) = broken_off {
                    match side {
                        Some(side) => step.fail(caller, lane_has_ended(side.name())),
                        None => step.finish(caller, false),
                    }
                }
                if let Some(overrun) = overrun {
                    self.run_off(network, overrun, is_at_the_end_of_the_map, travel, step);
                }
                has_changed_track
            }
        }
    }

    fn run_off(
        &mut self,
        network: &Network,
        overrun: f64,
        is_the_end_of_the_map: bool,
        travel: &mut Travel,
        step: &mut Step,
    ) {
        match self.habits.road_end {
            RoadEnd::Stop => *travel = Travel { distance: travel.distance - overrun, speed: 0.0 },
            RoadEnd::Leave if is_the_end_of_the_map => {
                // It goes all the way of its last step, so that it still hits what stands there.
                self.motion.go_straight(network, overrun);
                step.announce("left_map", &[step.handle()]);
                step.destroy(step.handle());
            }
            RoadEnd::Leave | RoadEnd::GoOn => {
                if let Some(caller) = self.motion.lane_guide().and_then(|guide| guide.shift()?.caller) {
                    step.finish(caller, false);
                }
                self.motion.guide = Guide::Free;
                self.follows_lane = false;
                self.motion.go_straight(network, overrun);
            }
        }
    }
}

fn lane_has_ended(side: &str) -> Fault {
    format!("cannot finish changing lane, because the lane to the {side} has ended").into()
}
