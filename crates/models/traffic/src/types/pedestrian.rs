//! The type `Pedestrian`.

use sdl::{
    Arguments, Behavior, Context, Dimension, Fault, Field, Function, Handle, ObjectType, Step, Ticket, Type, Vec3,
    method,
};

use super::actor::{self, Actor, own_handle};
use super::{across, along};
use crate::map::{FARTHEST, Network};
use crate::scene::Mover;
use crate::system::Traffic;
use crate::users::{Pedestrian, RoadUser};

/// In m/s.
const WALKING_SPEED: f64 = 1.4;

impl Behavior for Pedestrian {
    fn describe(ty: ObjectType) -> Result<ObjectType, Fault> {
        let walk_to = Function::action("walk_to", method(Self::walk_to))
            .doc("Walks straight there. It ends any earlier walk.")
            .param(Field::param("position", Type::Vector(Dimension::LENGTH)))
            .returns(Type::Bool);
        let ty = ty
            .refine("speed", |speed| speed.default(WALKING_SPEED).doc("How fast it walks, when it does."))
            .refine("follows_lane", |follows| follows.computed("(whether it has a `location` and no `heading`)"))
            .preset("size", Vec3::new(0.5, 0.5, 1.8))
            .drawn(crate::drawing::pedestrian)
            .method(walk_to);
        Ok(along::actions::<Self>()?.into_iter().chain(across::actions::<Self>()?).fold(ty, ObjectType::method))
    }

    fn init(&mut self, context: &mut Context) -> Result<(), Fault> {
        let network = Traffic::network_for_own_change(context)?;
        let handle = own_handle(context)?;
        self.user.habits.waits = !self.walking;
        if !context.is_given("follows_lane") {
            self.user.follows_lane = self.user.is_given_a_location(context) && !context.is_given("heading");
        }
        self.user.enter(context, &network, handle)?;
        actor::join(context, handle)
    }

    fn step(&mut self, step: &mut Step) -> Result<(), Fault> {
        let traffic = step.system::<Traffic>().ok_or("there is no traffic")?;
        self.take_step(traffic.scene_in_a_step(step.time())?, step)
    }

    fn written(&mut self, context: &mut Context, field: &str) -> Result<(), Fault> {
        let network = Traffic::network_for_own_change(context)?;
        self.user.habits.waits = !self.walking;
        if field == "location" {
            let place = network.place(&self.user.location)?;
            return self.user.move_to(context, &network, own_handle(context)?, place);
        }
        actor::written(&mut self.user, context, &network, field)?;
        if matches!(field, "position" | "heading") {
            self.user.publish(&network);
        }
        self.user.publish_velocity();
        Ok(())
    }

    fn destroyed(&mut self, context: &mut Context) {
        actor::leave(context);
    }

    fn cancelled(&mut self, context: &mut Context, caller: Ticket) {
        actor::cancelled(&mut self.user, context, caller);
    }
}

impl Pedestrian {
    fn walk_to(&mut self, context: &mut Context, arguments: &Arguments) -> Result<(), Fault> {
        let goal: Vec3 = arguments.get("position")?;
        if !(0.0..=FARTHEST).contains(&goal.norm()) {
            return Err("cannot `walk_to` a position that is so far away, or is no number".into());
        }
        let network = Traffic::network_for_own_change(context)?;
        self.user.claims.way = true;
        self.user.end_guidance(context, &network);
        self.user.walk_to(context, goal, Some(context.caller()))?;
        self.user.publish_velocity();
        Ok(())
    }
}

impl Actor for Pedestrian {
    fn user(&mut self) -> &mut RoadUser {
        &mut self.user
    }

    fn max_speed(&self) -> f64 {
        self.max_speed
    }

    fn as_mover(&self, network: &Network, handle: Handle) -> Mover {
        Mover::written_by(|mover| self.show(network, handle, mover))
    }
}
