//! A vehicle's step: decide, move along, move across.

use sdl::{Fault, Step};

use super::directing::{Freedom, Goal, Progress};
use super::driver::{self, Duties};
use super::motion::{Motion, Shift};
use super::{Driver, Vehicle, mobil};
use crate::map::{Network, Place, Side, wrapped};
use crate::occupancy::Mover;
use crate::right_of_way::Verdict;
use crate::scene::Scene;
use crate::system::Traffic;

/// In seconds at a stand. A driver then gives up a lane that its route needs, or a random turn into a full road.
const PATIENCE: f64 = 15.0;

/// In m/s.
const STANDING: f64 = 0.1;

/// A driver who needs another lane within this many metres asks to be let in.
const URGENT: f64 = 80.0;

/// It drops back for a gap on that lane from this many seconds before.
const SEEKING: f64 = 12.0;

/// Lanes may have no length, so a step is bounded by their number too.
const MOST_LANES_IN_A_STEP: usize = 10_000;

impl Vehicle {
    #[inline]
    pub(super) fn take_step(&mut self, step: &mut Step) -> Result<(), Fault> {
        let (dt, handle) = (step.dt(), step.handle());
        self.outline.size = step.size();
        if self.mind == Driver::External {
            self.acceleration = (self.speed - std::mem::replace(&mut self.earlier_speed, self.speed)) / dt;
            return Ok(());
        }
        let traffic = step.system::<Traffic>().ok_or("there is no road")?;
        let scene = Scene {
            network: &traffic.network,
            occupancy: traffic.settled().ok_or("the traffic is not ready for a step")?,
        };
        self.slot = scene.occupancy.slot(handle, self.slot).ok_or("it is not part of the traffic")?;
        let (me, verdict) = (&scene.occupancy.movers[self.slot], traffic.right_of_way.verdict(handle));

        if self.mind == Driver::Auto && scene.network[self.place.track.lane].section.len() > 1 {
            self.choose_lane(scene, me, verdict, traffic.side_in_view);
        }
        let motion = self.choose_speed(scene, me, verdict, step);
        self.waited = if motion.speed < STANDING { self.waited + dt } else { 0.0 };
        if verdict.is_jammed && !verdict.has_right_of_way && self.waited > PATIENCE && self.route.is_empty() {
            (self.course.key, self.waited) = (step.random().index(usize::MAX) as u64, 0.0);
        }
        (self.acceleration, self.speed, self.earlier_speed) =
            ((motion.speed - self.speed) / dt, motion.speed, motion.speed);
        self.odometer += motion.distance;
        self.place.along += motion.distance;
        if self.place.along > scene.network[self.place.track.lane].length {
            self.leave_lane(scene.network, step);
        }
        self.yaw = if self.shift.is_some() { self.move_across(scene.network, step) } else { 0.0 };

        let pose = scene.network.pose(self.place);
        self.publish(scene.network, pose.s);
        self.outline.move_to(pose.position, wrapped(pose.heading + self.yaw), 1.5 * motion.distance + dt);
        step.set_position(pose.position)?;
        step.set_heading(self.outline.heading)
    }

    #[inline(never)]
    fn choose_lane(&mut self, scene: Scene, me: &Mover, verdict: Verdict, in_view: Option<Side>) {
        if self.shift.is_some() {
            return;
        }
        let network = scene.network;
        let has_given_up = self.waited > PATIENCE && !network[self.place.track.lane].is_dead_end() || self.has_given_up;
        let needed = self.course.needed_change(network, self.place).filter(|_| !has_given_up);
        self.has_given_up = has_given_up
            && self.course.reach(network, self.place.track) <= 0.0
            && !network[self.place.track.lane].is_dead_end();
        self.is_in_the_wrong_lane = needed.is_some() && self.course.reach(network, self.place.track) <= 0.0;
        self.seeks_gap = needed.filter(|_| self.course.room(network, self.place) < URGENT.max(SEEKING * self.speed));
        self.indicator = needed.filter(|_| self.course.room(network, self.place) < URGENT);
        if let Some(side) = in_view.filter(|_| !verdict.has_right_of_way && self.order.is_none())
            && let Some(there) = mobil::choose(scene, me, side, needed, mobil::POLITENESS / self.aggressiveness)
        {
            (self.shift, self.indicator) = (Some(Box::new(Shift::new(Some(side), -there.offset))), Some(side));
        }
    }

    #[inline]
    fn choose_speed(&mut self, scene: Scene, me: &Mover, verdict: Verdict, step: &mut Step) -> Motion {
        let (dt, side) = (step.dt(), self.shift.as_ref().and_then(|shift| shift.side));
        let Some(order) = &self.order else {
            if self.mind == Driver::None {
                return Motion { distance: self.speed * dt, speed: self.speed };
            }
            let limit = scene.network[self.place.track.lane].speed_limit(self.s);
            let wanted_speed = self.target_speed.min(self.max_speed).min(limit);
            return driver::drive(
                scene,
                me,
                Duties {
                    wanted_speed,
                    obeys_lights: self.obeys_lights,
                    hold: verdict.hold,
                    side,
                    seeks_gap: self.seeks_gap.filter(|_| self.shift.is_none()),
                },
                dt,
            );
        };
        let (motion, progress) = order.carry_out(
            scene,
            me,
            Freedom { max_speed: self.max_speed, side, must_clear: verdict.has_right_of_way },
            dt,
        );
        match progress {
            Progress::Going => return motion,
            Progress::Ended(is_met) => step.finish(order.caller, order.result(is_met)),
            Progress::Failed(fault) => step.fail(order.caller, fault),
        }
        if let Goal::Speed { to, .. } = order.goal {
            self.target_speed = to.min(self.max_speed);
        }
        self.order = None;
        motion
    }

    #[cold]
    fn leave_lane(&mut self, network: &Network, step: &mut Step) {
        for _ in 0..MOST_LANES_IN_A_STEP {
            let (place, lane) = (self.place, &network[self.place.track.lane]);
            if place.along <= lane.length {
                return self.keep_to_the_route(network, step);
            }
            let Some(track) = self.course.advance(network, place.track) else { break };
            (self.place, self.came_from) =
                (Place { track, along: place.along - lane.length, ..place }, Some(place.track));
            (self.has_given_up, self.is_in_the_wrong_lane, self.seeks_gap) = (false, false, None);
            self.indicator.take_if(|_| self.shift.is_none());
            // The ends of a loop may lie apart, and its box then comes from the start.
            if track == place.track {
                let start = network.pose(Place { along: 0.0, ..place });
                if (start.position - self.outline.position).norm() > 1.5 * self.speed * step.dt() {
                    self.outline.move_to(start.position, start.heading, 0.0);
                }
            }
            // A lane that narrows to nothing ends at the edge of the next, and not at its centre.
            if lane.is_dead_end() && self.shift.is_none() {
                let (end, start) = (
                    network.pose(Place { along: lane.length, ..place }),
                    network.pose(Place { track, along: 0.0, offset: 0.0 }),
                );
                let ((sin, cos), away) = (libm::sincos(start.heading), end.position - start.position);
                self.place.offset = away.y * cos - away.x * sin;
                self.shift = Some(Box::new(Shift::new(None, -self.place.offset)));
            }
        }
        self.place.along = network[self.place.track.lane].length;
        self.is_off_road = true;
        step.destroy(step.handle());
    }

    fn keep_to_the_route(&mut self, network: &Network, step: &mut Step) {
        if self.course.is_lost(self.place.track) {
            self.publish(network, self.s);
            if let Err(fault) = self.plan(network, self.place) {
                step.warn(format!("it has missed a turn, and gives up its route: {fault}").into());
                self.route.clear();
                self.course.follow(None);
            }
        }
    }

    /// Gives the angle between its path and the lane.
    #[inline(never)]
    fn move_across(&mut self, network: &Network, step: &mut Step) -> f64 {
        let Some(shift) = &mut self.shift else { return 0.0 };
        shift.elapsed += step.dt();
        let (left, speed) = shift.state();
        match shift.side.map(|side| (side, network.beside(self.place, side))) {
            None => self.place.offset = 0.0 - left,
            Some((side, Some(there))) => {
                self.place.offset -= there.offset + left;
                if side.sign() * self.place.offset >= network.width(self.place) / 2.0 || shift.is_done() {
                    (self.place, self.came_from) =
                        (Place { offset: 0.0 - left, ..there }, network.previous(there.track).next());
                    (shift.side, self.indicator) = (None, None);
                }
            }
            Some((side, None)) => {
                let fault = format!("cannot finish changing lane, because the lane to the {} has ended", side.name());
                shift.caller.into_iter().for_each(|caller| step.fail(caller, fault.as_str().into()));
                (self.shift, self.indicator) = (None, None);
                self.recentre();
                return 0.0;
            }
        }
        if shift.is_done() {
            shift.caller.into_iter().for_each(|caller| step.finish(caller, ()));
            self.shift = None;
        }
        // At a crawl it slides sideways, where a real one would take longer.
        libm::atan2(speed, self.speed.max(2.0 * speed.abs()))
    }
}
