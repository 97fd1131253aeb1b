//! A vehicle: a road user with a driver.

use sdl::{Fault, Handle, Step, Vec3};

use super::RoadUser;
use crate::driver::{Driver, Mind};
use crate::map::{Network, Place, Route, Side};
use crate::motion::Travel;
use crate::order::{Freedom, Goal};
use crate::right_of_way::Verdict;
use crate::scene::{Conduct, Kind, Mover, Scene};

pub const SIZE: Vec3 = Vec3::new(5.0, 1.8, 1.5);

/// Each with its usual length, width and height.
const CATEGORIES: [(&str, Vec3); 7] = [
    ("car", SIZE),
    ("van", Vec3::new(5.5, 2.0, 2.3)),
    ("truck", Vec3::new(12.0, 2.5, 3.6)),
    ("bus", Vec3::new(12.0, 2.55, 3.2)),
    ("motorbike", Vec3::new(2.2, 0.8, 1.4)),
    ("bicycle", Vec3::new(1.8, 0.6, 1.7)),
    ("trailer", Vec3::new(13.6, 2.5, 4.0)),
];

/// Anything on wheels, on a road or off it, with a driver or without.
#[derive(Clone, sdl::Object)]
#[object(base = "Perceivable")]
pub struct Vehicle {
    /// What it is. Unless a `size` is given, it has the usual one for that.
    #[param(default = "car", one_of = CATEGORIES.map(|(name, _)| name))]
    pub category: String,
    /// What it does at the end of the map: it is destroyed, it stops dead, or it goes straight on.
    #[param(default = "leave", one_of = ["leave", "stop", "go_on"])]
    pub road_end: String,
    /// While it is not `inf`, this overrides the driver and any action. A negative one brakes to a stand, also in reverse.
    #[param(default = f64::INFINITY, unit = "m/s^2")]
    pub commanded_acceleration: f64,
    #[part]
    pub user: RoadUser,
    #[part]
    pub driver: Driver,
}

impl Vehicle {
    pub fn usual_size(&self) -> Vec3 {
        CATEGORIES.iter().find(|(name, _)| *name == self.category).map_or(SIZE, |(_, size)| *size)
    }

    #[inline]
    pub fn is_commanded(&self) -> bool {
        self.commanded_acceleration != f64::INFINITY
    }

    #[inline(always)]
    pub fn show(&self, network: &Network, handle: Handle, mover: &mut Mover) {
        mover.handle = handle;
        mover.kind = Kind::Vehicle;
        mover.model = self.driver.model;
        mover.conduct = self.conduct();
        self.user.show(network, mover);
    }

    #[inline(always)]
    fn conduct(&self) -> Conduct {
        let keeps_time = self.user.motion.path_guide().is_some_and(|guide| guide.timetable.is_some());
        match self.user.order.as_ref().map(|order| &order.goal) {
            Some(Goal::Arrival(_)) => Conduct::Surprises,
            None if self.driver.is_driving() && !self.is_commanded() && !keeps_time => {
                Conduct::Yields(self.driver.manner())
            }
            _ => Conduct::Presses,
        }
    }

    /// `in_view` is the side to which its driver may start to change lane.
    #[inline(always)]
    pub fn take_step(
        &mut self,
        scene: Scene,
        verdict: Verdict,
        in_view: Option<Side>,
        step: &mut Step,
    ) -> Result<(), Fault> {
        let dt = step.dt();
        self.user.has_only_cruised = false;
        if self.driver.mind == Mind::External {
            self.user.stand_by(dt);
            return Ok(());
        }
        let me = self.user.find_itself(scene, step)?;
        let has_a_choice_of_lanes = self.driver.has_a_choice_of_lanes(scene.network, me);
        if has_a_choice_of_lanes {
            let must_leave = scene.network[me.place.track.lane].is_dead_end();
            let is_free_to = (!verdict.has_right_of_way || must_leave) && me.manner().is_some() && me.speed >= 0.0;
            self.driver.choose_lane(scene, me, in_view.filter(|_| is_free_to), &mut self.user.motion);
        }
        // This is most steps on a long road, and takes a quarter less time than the general way.
        if !verdict.is_jammed
            && let Some(travel) = self.driver.follow_on_an_open_road(scene, me, dt)
            && self.user.cruise(scene.network, me, travel, step)?
        {
            // Here only the choice of a lane can have changed what others see of its driver.
            self.user.has_only_cruised = !has_a_choice_of_lanes || me.conduct == self.conduct();
            return Ok(());
        }
        self.choose_speed_and_move(scene, me, verdict, step)
    }

    #[inline(never)]
    fn choose_speed_and_move(
        &mut self,
        scene: Scene,
        me: &Mover,
        verdict: Verdict,
        step: &mut Step,
    ) -> Result<(), Fault> {
        let dt = step.dt();
        let travel = match me.conduct {
            Conduct::Yields(_) => self.driver.choose_speed(scene, me, verdict, self.user.odometer, dt),
            Conduct::Presses | Conduct::Surprises => self.travel_as_directed(scene, me, verdict, step),
        };
        self.driver.note_speed(travel.speed, dt);
        if verdict.is_jammed {
            self.driver.try_another_exit(verdict, &mut self.user.motion, step.random(), dt);
        }
        if self.user.cruise(scene.network, me, travel, step)? {
            // Others also see what its driver is about, and the end of an order.
            self.user.has_only_cruised = !verdict.is_jammed && me.conduct == self.conduct();
            return Ok(());
        }
        let has_changed_track = self.user.advance(scene.network, travel, step)?;
        self.publish(scene.network);
        if has_changed_track {
            self.keep_to_the_route(scene.network, step);
        }
        Ok(())
    }

    #[inline(always)]
    fn travel_as_directed(&mut self, scene: Scene, me: &Mover, verdict: Verdict, step: &mut Step) -> Travel {
        let dt = step.dt();
        let max_speed = self.driver.max_speed;
        if self.is_commanded() {
            let acceleration = self.commanded_acceleration.max(-me.model.max_braking);
            let forwards = Travel::accelerating(me.speed.abs(), acceleration, max_speed, dt);
            let is_reversing = me.speed < 0.0;
            return if is_reversing {
                Travel { distance: -forwards.distance, speed: 0.0 - forwards.speed }
            } else {
                forwards
            };
        }
        let freedom = Freedom { max_speed, must_clear: verdict.has_right_of_way };
        let Some((travel, final_speed)) = self.user.obey(scene, me, freedom, step) else {
            return Travel::steady(me.speed, dt);
        };
        if let Some(speed) = final_speed {
            self.driver.target_speed = speed.clamp(0.0, max_speed);
        }
        travel
    }

    /// Publishes its fields, and drops from its route the road that it has left.
    #[inline(always)]
    pub fn publish(&mut self, network: &Network) {
        let was_on_its_first_road = self.is_on_its_first_road();
        self.user.publish(network);
        self.drop_the_road_left(was_on_its_first_road);
    }

    #[inline(always)]
    pub fn is_on_its_first_road(&self) -> bool {
        self.driver.route.first() == Some(&self.user.road)
    }

    #[inline(always)]
    pub fn drop_the_road_left(&mut self, was_on_its_first_road: bool) {
        if was_on_its_first_road && !self.is_on_its_first_road() {
            let route = &mut self.driver.route;
            route.drain(..route.iter().take_while(|road| **road == route[0]).count());
        }
    }

    #[cold]
    fn keep_to_the_route(&mut self, network: &Network, step: &mut Step) {
        self.driver.note_another_track();
        let Some(place) = self.user.motion.lane_guide().map(|guide| guide.place) else { return };
        if self.user.motion.course.is_lost(place.track)
            && let Err(fault) = self.plan(network, Some(place))
        {
            step.warn(format!("it has missed a turn, and gives up its route: {fault}").into());
            self.driver.route.clear();
            self.user.motion.course.follow(None);
        }
    }

    /// Finds the way along its `route`, from a place or else from where it is.
    pub fn plan(&mut self, network: &Network, from: Option<Place>) -> Result<(), Fault> {
        let motion = &mut self.user.motion;
        let mut route = None;
        if !self.driver.route.is_empty() {
            let from = from.or(motion.lane_guide().map(|guide| guide.place)).or(motion.place);
            let from = from.ok_or("it has a `route`, but there is no road")?;
            route = Some(Route::plan(network, from, &self.driver.route, self.driver.mind == Mind::Auto)?);
        }
        motion.course.follow(route);
        Ok(())
    }
}
