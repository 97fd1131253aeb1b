//! Keeps a vehicle's location, its box and its route in agreement when one of them is given from outside.

use sdl::{Context, Fault, Handle, Vec3};

use super::{Driver, Vehicle};
use crate::map::{HEADROOM, Network, Place, Route, Spot, wrapped};

/// In metres. A position that is this near to its location's point is that point, as a saved vehicle's is.
const SAME_POINT: f64 = 0.01;

impl Vehicle {
    /// Puts a new vehicle at its `location`. It keeps a `position` and `heading` that agree with that.
    pub(super) fn enter(&mut self, context: &mut Context, network: &Network, handle: Handle) -> Result<(), Fault> {
        let (position, heading) = (context.world().position(handle)?, context.world().heading(handle)?);
        let mut place = network.place(&self.location)?;
        let pose = network.pose(place);
        let is_elsewhere = (position - pose.position).norm() > SAME_POINT;
        let is_given = context.is_given("position") && (!is_elsewhere || self.mind == Driver::External);
        if context.is_given("position") && !is_given {
            context.warn("its `position` is not at its `location`, which counts".into());
        }
        let heading = if is_given && context.is_given("heading") { heading } else { pose.heading };
        if libm::cos(heading - pose.heading) < 0.0 {
            place = network.place_at(place.track.reversed(), self.location.s, -place.offset);
        }
        self.plan(network, place)?;
        self.is_off_road =
            is_given && is_elsewhere || place.offset.abs() > network.width(place) && self.mind == Driver::External;
        self.stand_at(context, handle, place, if is_given { position } else { pose.position }, heading)
    }

    pub(super) fn move_to_location(
        &mut self,
        context: &mut Context,
        network: &Network,
        handle: Handle,
    ) -> Result<(), Fault> {
        let place = network.place(&self.location)?;
        self.plan(network, place)?;
        let was_shifting = self.shift.is_some();
        self.end_shift(context);
        let pose = network.pose(place);
        (self.came_from, self.is_off_road, self.yaw) = (None, false, 0.0);
        self.stand_at(context, handle, place, pose.position, pose.heading)?;
        if was_shifting {
            self.recentre();
        }
        Ok(())
    }

    fn stand_at(
        &mut self,
        context: &mut Context,
        handle: Handle,
        place: Place,
        position: Vec3,
        heading: f64,
    ) -> Result<(), Fault> {
        (self.place, self.lane, self.s, self.offset) =
            (place, self.location.lane, self.location.s, self.location.offset);
        self.road.clone_from(&self.location.road);
        self.published_road = None;
        self.outline.move_to(position, heading, 0.0);
        context.place(handle, position, heading)
    }

    pub(super) fn plan(&mut self, network: &Network, from: Place) -> Result<(), Fault> {
        let route =
            (!self.route.is_empty()).then(|| Route::plan(network, from, &self.route, self.mind == Driver::Auto));
        self.course.follow(route.transpose()?);
        Ok(())
    }

    /// Finds the lane under a box that someone else has moved.
    pub(super) fn follow_box(&mut self, network: &Network, position: Vec3, heading: f64) {
        let (sin, cos) = libm::sincos(heading);
        let facing = |spot: &Spot| spot.tangent.dot(Vec3::new(cos, sin, 0.0));
        // Inside a junction many lanes overlap. It stays with the one that it was on or was making for.
        let expected: Vec<_> = network
            .walk(self.place, self.course.turns(self.place.track), 50.0)
            .map(|stretch| stretch.track.lane)
            .collect();
        let badness = |spot: &Spot| {
            let track = network.place_of(*spot, facing(spot) < 0.0).track;
            let doubts = [!expected.contains(&spot.lane), !network[spot.lane].carries(track)];
            spot.across.abs() + 10.0 * (1.0 - facing(spot).abs()) + doubts.map(f64::from).iter().sum::<f64>()
        };
        let under = network
            .spots(position, 0.0)
            .into_iter()
            .filter(|spot| spot.height < HEADROOM)
            .min_by(|a, b| badness(a).total_cmp(&badness(b)));
        let moved = (position - self.outline.position).norm();
        self.odometer += if moved.is_finite() { moved } else { 0.0 };
        self.outline.move_to(position, heading, 0.0);
        let Some(spot) = under.or_else(|| network.nearest(position)) else { return };
        let place = network.place_of(spot, facing(&spot) < 0.0);
        self.is_off_road = spot.miss > self.outline.size.y / 2.0;
        self.came_from = if place.track == self.place.track {
            self.came_from
        } else {
            network.previous(place.track).find(|&before| before == self.place.track)
        };
        self.course.catch_up(place.track);
        (self.place, self.yaw) = (place, wrapped(heading - network.pose(place).heading));
        self.publish(network, spot.s);
    }

    /// Brings the fields that scripts read up to its place.
    #[inline]
    pub(super) fn publish(&mut self, network: &Network, s: f64) {
        let lane = &network[self.place.track.lane];
        (self.lane, self.s, self.offset) = (lane.shape.id, s, network.lawful_offset(self.place));
        (self.location.lane, self.location.s, self.location.offset) = (self.lane, self.s, self.offset);
        if self.published_road != Some(lane.road) {
            self.publish_road(&network[lane.road].id);
            self.published_road = Some(lane.road);
        }
    }

    fn publish_road(&mut self, id: &str) {
        if self.road != id {
            self.route.drain(..self.route.iter().take_while(|passed| **passed == self.road).count());
        }
        id.clone_into(&mut self.road);
        id.clone_into(&mut self.location.road);
    }
}

/// For an outside driver in a script's `on step`, of whose writes the vehicle does not hear.
pub fn follow_outside_driver(context: &mut Context, network: &Network, handle: Handle) -> Result<(), Fault> {
    let (position, heading) = (context.world().position(handle)?, context.world().heading(handle)?);
    let moved = context
        .object_mut::<Vehicle>(handle)
        .filter(|vehicle| (vehicle.outline.position, vehicle.outline.heading) != (position, heading));
    moved.into_iter().for_each(|vehicle| vehicle.follow_box(network, position, heading));
    Ok(())
}
