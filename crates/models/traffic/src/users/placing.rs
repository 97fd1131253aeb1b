//! Keeps a road user's pose, its guide and its location in agreement when one of them is given from outside.

use sdl::{Context, Fault, Handle, Move, Vec3};
use sdl_basics::{direction, in_plan};

use super::RoadUser;
use crate::map::{FARTHEST, Network, Place};
use crate::motion::{Guide, Travel};

/// In metres. A position that is this near to its location's point is that point, as a saved road user's is.
const SAME_POINT: f64 = 0.01;

/// In metres, of a side of a box and of the way to its reference point.
const LARGEST: f64 = 1000.0;

pub fn check_size(size: Vec3) -> Result<(), Fault> {
    if !<[f64; 3]>::from(size).iter().all(|side| (0.0..=LARGEST).contains(side)) {
        return Err(format!("each side of its `size` must be from 0 m to {LARGEST} m").into());
    }
    Ok(())
}

fn check_pose(position: Vec3, heading: f64) -> Result<(), Fault> {
    if position.norm() > 10.0 * FARTHEST || !heading.is_finite() {
        return Err(
            format!("its `heading` must be finite, and its `position` within {FARTHEST} m of the origin").into()
        );
    }
    Ok(())
}

impl RoadUser {
    /// Puts a new one at its `location` or its `position`. It says whether both were given and agree, as for a saved one.
    ///
    /// `follows_lane` has been given its default.
    pub fn enter(&mut self, context: &mut Context, network: &Network, handle: Handle) -> Result<bool, Fault> {
        self.take_box(context, handle)?;
        self.motion.course.key = context.random().index(usize::MAX) as u64;
        let position = context.world().position(handle)?;
        let heading = Some(context.world().heading(handle)?).filter(|_| context.is_given("heading"));
        check_pose(position, heading.unwrap_or(0.0))?;
        if !self.is_given_a_location(context) {
            self.enter_at_a_position(context, network, handle, position, heading)?;
            return Ok(false);
        }

        let location = self.location.clone();
        let mut place = network.place(&location)?;
        let station = network.station(place);
        let agrees = in_plan(position - station.position).norm() <= SAME_POINT;
        let is_unguided = self.habits.is_moved_from_outside || (context.is_given("follows_lane") && !self.follows_lane);
        let position_counts = context.is_given("position") && (agrees || is_unguided);
        if context.is_given("position") && !position_counts {
            context.warn("its `position` is not at its `location`, which counts".into());
        }
        let heading = heading.unwrap_or(station.heading());
        if direction(heading).dot(station.tangent) < -1e-9 {
            place = network.turned(place);
        }
        let position = if position_counts { position } else { self.above(station.position) };
        self.stand_at(network, place, position, heading);
        context.place(handle, position, heading)?;
        // The numbers stay as they were given, so that saving what was loaded gives the same text.
        let is_where_it_was_put = self.location.road == location.road && self.location.lane == location.lane;
        if is_where_it_was_put && (agrees || !position_counts) {
            self.location = location;
            self.publish_location();
        }
        Ok(position_counts)
    }

    /// A saved one that had no road near it has an empty location.
    pub fn is_given_a_location(&self, context: &Context) -> bool {
        context.is_given("location") && !(self.location.road.is_empty() && context.is_given("position"))
    }

    fn enter_at_a_position(
        &mut self,
        context: &mut Context,
        network: &Network,
        handle: Handle,
        position: Vec3,
        heading: Option<f64>,
    ) -> Result<(), Fault> {
        self.motion.put_centre(position, heading.unwrap_or(0.0));
        if self.follows_lane && !self.habits.is_moved_from_outside {
            let lawful = network.nearest(position).map(|spot| network.place_at(network.track(spot.lane), spot.s, 0.0));
            let heading = heading.or(lawful.map(|place| network.station(place).heading()));
            self.motion.put_centre(position, heading.unwrap_or(0.0));
            self.motion.locate(network, None);
            let place = self.motion.place.filter(|_| self.motion.is_on_road).ok_or_else(|| {
                Fault::from("it is to follow a lane, and there is none at its `position`")
                    .hint("give it a `location`; with `driver = \"none\"` a vehicle needs no road")
            })?;
            self.motion.join_lane(network, place, self.habits.has_a_driver.then_some(0.0));
        } else {
            self.motion.locate(network, None);
        }
        self.publish(network);
        context.place(handle, position, self.motion.heading)
    }

    /// The centre of a box whose reference point is at the height of a point on a road.
    fn above(&self, surface: Vec3) -> Vec3 {
        Vec3 { z: surface.z - self.reference_point.z, ..surface }
    }

    fn stand_at(&mut self, network: &Network, place: Place, position: Vec3, heading: f64) {
        self.motion.put_centre(position, heading);
        self.motion.guide = Guide::Free;
        let is_at_the_place = in_plan(network.station(place).position - position).norm() <= SAME_POINT;
        if self.follows_lane && !self.habits.is_moved_from_outside {
            self.motion.join_lane(network, place, Some(place.offset + self.reference_point.y));
        }
        self.motion.place = Some(place);
        self.motion.locate_centre(network, is_at_the_place.then_some(place));
        self.published_road = None;
        self.publish(network);
    }

    /// After a write of its `location`, whose place this is.
    pub fn move_to(
        &mut self,
        context: &mut Context,
        network: &Network,
        handle: Handle,
        place: Place,
    ) -> Result<(), Fault> {
        let was_steering = self.motion.lane_guide().is_some_and(|guide| guide.shift().is_some());
        self.end_guidance(context, network);
        self.follows_lane |= self.habits.takes_to_lanes;
        let location = self.location.clone();
        let station = network.station(place);
        self.stand_at(network, place, self.above(station.position), station.heading());
        if self.location.lane == location.lane {
            self.location = location;
            self.publish_location();
        }
        if was_steering {
            self.settle_on_its_lane(network);
        }
        context.place(handle, self.motion.position, self.motion.heading)
    }

    /// Moves it along its own way in no time. Its actions go on.
    pub fn jump(&mut self, network: &Network, distance: f64) -> Result<(), Fault> {
        let motion = &mut self.motion;
        let overrun = match &mut motion.guide {
            Guide::Free => {
                motion.position = motion.position + motion.forward * distance;
                None
            }
            Guide::Path(guide) => guide.advance(distance),
            Guide::Lane(guide) => {
                let steering = guide.steering.take();
                let travel = Travel { distance, speed: self.speed };
                let overrun = guide.advance(network, &mut motion.course, self.speed, travel, 0.0).overrun;
                guide.steering = steering.or(guide.steering.take());
                overrun
            }
        };
        motion.follow_guide(network);
        self.has_only_cruised = false;
        self.publish(network);
        match overrun {
            Some(overrun) => Err(format!("that is {:.3} m beyond the end of its way", overrun.abs()).into()),
            None => Ok(()),
        }
    }

    /// Takes up a `position` or a `heading` that someone else has written. It says whether there was one.
    pub fn follow_its_box(&mut self, context: &mut Context, network: &Network, handle: Handle) -> Result<bool, Fault> {
        let position = context.world().position(handle)?;
        let heading = context.world().heading(handle)?;
        if position == self.motion.position && heading == self.motion.heading {
            return Ok(false);
        }
        check_pose(position, heading)?;
        if self.habits.is_moved_from_outside {
            self.odometer += (position - self.motion.position).norm();
        }
        let was_steering = self.motion.lane_guide().is_some_and(|guide| guide.shift().is_some());
        let walk = self.motion.path_guide().and_then(|guide| Some((guide.goal?, guide.caller)));
        if walk.is_none() {
            self.end_guidance(context, network);
        }
        self.motion.put_centre(position, heading);
        self.motion.locate(network, None);
        if let Some((goal, caller)) = walk {
            self.walk_to(context, goal, caller)?;
        } else {
            self.keep_following(network);
            if was_steering {
                self.settle_on_its_lane(network);
            }
        }
        Ok(true)
    }

    /// Whether its box is still as it has left it.
    #[inline]
    pub fn agrees_with_its_box(&self, world: &sdl::View, handle: Handle) -> bool {
        world.position(handle).is_ok_and(|position| position == self.motion.position)
            && world.heading(handle).is_ok_and(|heading| heading == self.motion.heading)
            && world.size(handle).is_ok_and(|size| size == self.size)
            && world.is_solid(handle).is_ok_and(|is_solid| is_solid == self.is_solid)
    }

    /// Takes up its box after a step, in which a script's `on step` may have moved it without a word.
    pub fn follow_its_script(
        &mut self,
        context: &mut Context,
        network: &Network,
        handle: Handle,
        moved: Move,
    ) -> Result<(), Fault> {
        self.has_only_cruised = false;
        self.take_box(context, handle)?;
        if self.follow_its_box(context, network, handle)? {
            self.publish(network);
            self.travel = moved.to - moved.from;
            self.turn = sdl_basics::wrapped(moved.heading - moved.from_heading).abs();
            if self.travel != Vec3::ZERO {
                self.velocity = self.travel / context.world().dt();
            }
        }
        Ok(())
    }

    /// Takes up `follows_lane`, from where it stands.
    pub fn keep_following(&mut self, network: &Network) {
        match self.motion.place.filter(|_| self.follows_lane && !self.habits.is_moved_from_outside) {
            Some(place) => self.motion.join_lane(network, place, None),
            None => self.motion.guide = Guide::Free,
        }
    }

    /// Takes up its `size`, its `solid` and its `reference_point`.
    pub fn take_box(&mut self, context: &Context, handle: Handle) -> Result<(), Fault> {
        let size = context.world().size(handle)?;
        check_size(size)?;
        if self.reference_point.norm() > LARGEST {
            return Err(format!("its `reference_point` must be within {LARGEST} m of its centre").into());
        }
        self.size = size;
        self.is_solid = context.world().is_solid(handle)?;
        self.motion.reference = self.reference_point;
        Ok(())
    }
}
