//! The type `TrafficSource`. The system sends its vehicles, once all have stepped.

use sdl::{Behavior, Context, Fault, Step};

use crate::system::Traffic;
use crate::users::TrafficSource;

impl Behavior for TrafficSource {
    fn init(&mut self, context: &mut Context) -> Result<(), Fault> {
        let network = &context.system::<Traffic>()?.network;
        let place = network.place(&self.location)?;
        network.check_for_driving(place.track)?;
        self.place = place;
        Ok(())
    }

    fn step(&mut self, step: &mut Step) -> Result<(), Fault> {
        self.count_time(step.dt());
        Ok(())
    }

    fn written(&mut self, context: &mut Context, _field: &str) -> Result<(), Fault> {
        self.init(context)
    }
}
