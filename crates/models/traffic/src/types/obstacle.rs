//! The type `Obstacle`. Traffic sees it as it sees any solid box.

use sdl::{Behavior, Context, Fault, ObjectType};
use sdl_basics::in_plan;

use super::actor::own_handle;
use crate::map::Location;
use crate::system::Traffic;
use crate::users::{Obstacle, check_size};

/// In metres. A position that is this near to its location's point is that point.
const SAME_POINT: f64 = 0.01;

impl Behavior for Obstacle {
    const STEPS: bool = false;

    fn describe(ty: ObjectType) -> Result<ObjectType, Fault> {
        Ok(ty.drawn(crate::drawing::obstacle))
    }

    fn init(&mut self, context: &mut Context) -> Result<(), Fault> {
        self.written(context, "size")?;
        if !context.is_given("location") || (self.location.road.is_empty() && context.is_given("position")) {
            return self.written(context, "position");
        }
        if context.is_given("position") {
            // A saved one has both. Off the road, its location is only the nearest.
            let network = Traffic::network_for_own_change(context)?;
            let point = network.station(network.place(&self.location)?).position;
            let position = context.world().position(own_handle(context)?)?;
            let nearest = network.nearest(position).map(|spot| network.station(network.place_of(spot, false)).position);
            if [position].into_iter().chain(nearest).any(|candidate| in_plan(candidate - point).norm() <= SAME_POINT) {
                return Ok(());
            }
            context.warn("its `position` is not at its `location`, which counts".into());
        }
        self.stand_at_its_location(context, context.is_given("heading"))
    }

    fn written(&mut self, context: &mut Context, field: &str) -> Result<(), Fault> {
        let handle = own_handle(context)?;
        match field {
            "size" => check_size(context.world().size(handle)?)?,
            "location" => self.stand_at_its_location(context, false)?,
            "position" => {
                let network = Traffic::network_for_own_change(context)?;
                let spot = network.nearest(context.world().position(handle)?);
                self.location = spot.map_or(Location::default(), |spot| network.location(network.lawful_place(spot)));
            }
            _ => {}
        }
        Ok(())
    }
}

impl Obstacle {
    fn stand_at_its_location(&self, context: &mut Context, keeps_its_heading: bool) -> Result<(), Fault> {
        let handle = own_handle(context)?;
        let network = Traffic::network_for_own_change(context)?;
        let station = network.station(network.place(&self.location)?);
        let heading = if keeps_its_heading { context.world().heading(handle)? } else { station.heading() };
        context.place(handle, station.position, heading)
    }
}
