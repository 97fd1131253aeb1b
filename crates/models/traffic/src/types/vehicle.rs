//! The type `Vehicle`.

use std::sync::Arc;

use sdl::{Behavior, Context, Fault, Field, Handle, ObjectType, Step, Ticket, Type, Value};

use super::actor::{self, Actor, own_handle};
use super::{across, along};
use crate::driver::{Mind, TOWN_SPEED};
use crate::map::{Network, Place};
use crate::scene::{Mover, Rule, Scene};
use crate::system::Traffic;
use crate::users::{Habits, RoadEnd, RoadUser, SIZE, Vehicle};

impl Behavior for Vehicle {
    fn describe(ty: ObjectType) -> Result<ObjectType, Fault> {
        let leader = Field::state("leader", Type::object("Vehicle"))
            .doc("The next vehicle within sight that its outline would touch on its way.");
        let next_light = Field::state("next_light", Type::object("TrafficLight"))
            .doc("The next light that its front has not passed, within sight.");
        let ty = ty
            .preset("size", SIZE)
            .drawn(crate::drawing::vehicle)
            .getter(leader, |world, me| Ok(Traffic::of(world)?.look(world, me, leader_of)))
            .getter(next_light, |world, me| Ok(Traffic::of(world)?.look(world, me, next_light_of)));
        Ok(along::actions::<Self>()?.into_iter().chain(across::actions::<Self>()?).fold(ty, ObjectType::method))
    }

    fn init(&mut self, context: &mut Context) -> Result<(), Fault> {
        let network = Traffic::network_for_own_change(context)?;
        let handle = own_handle(context)?;
        if !context.is_given("target_speed") && self.driver.target_speed == 0.0 {
            self.driver.target_speed = if self.user.speed > 0.0 { self.user.speed } else { TOWN_SPEED };
        }
        if !context.is_given("size") && self.usual_size() != SIZE {
            context.set(handle, "size", Value::Vector(self.usual_size(), sdl::Dimension::LENGTH))?;
        }
        self.tune();
        let has_a_location = self.user.is_given_a_location(context);
        if self.driver.is_driving() && !has_a_location && !context.is_given("position") {
            return Err("a vehicle with a driver needs a `location`".into());
        }
        if !context.is_given("follows_lane") {
            self.user.follows_lane = has_a_location || self.driver.is_driving();
        }
        // A script may have sent a saved one onto a verge, and it must load as it was.
        let is_saved = self.user.enter(context, &network, handle)?;
        if !is_saved {
            self.check_its_lane(&network, self.user.motion.lane_guide().map(|guide| guide.place))?;
        }
        self.plan(&network, None)?;
        make_room(context, network)?;
        actor::join(context, handle)
    }

    #[inline]
    fn step(&mut self, step: &mut Step) -> Result<(), Fault> {
        let traffic = step.system::<Traffic>().ok_or("there is no traffic")?;
        let verdict = traffic.right_of_way.verdict(step.handle());
        self.take_step(traffic.scene_in_a_step(step.time())?, verdict, traffic.side_in_view, step)
    }

    fn written(&mut self, context: &mut Context, field: &str) -> Result<(), Fault> {
        let network = Traffic::network_for_own_change(context)?;
        self.user.has_only_cruised = false;
        match field {
            "location" => {
                let place = network.place(&self.user.location)?;
                self.check_its_lane(&network, Some(place))?;
                self.plan(&network, Some(place))?;
                self.driver.forget();
                return self.user.move_to(context, &network, own_handle(context)?, place);
            }
            "route" => self.plan(&network, None)?,
            "driver" => self.change_driver(context, &network)?,
            "commanded_acceleration" if self.is_commanded() => {
                self.check_actions()?;
                self.user.claims.speed = true;
                self.user.end_order(context, &network);
            }
            _ => {
                self.tune();
                actor::written(&mut self.user, context, &network, field)?;
            }
        }
        if matches!(field, "position" | "heading") {
            self.publish(&network);
        }
        self.user.publish_velocity();
        if field == "size" { make_room(context, network) } else { Ok(()) }
    }

    /// A controller commands an acceleration in every step. Only its first command and its last change anything else.
    fn must_hear_of(&self, field: &str, value: &Value) -> bool {
        if field != "commanded_acceleration" {
            return true;
        }
        let has_control = self.user.claims.speed && self.user.order.is_none() && self.driver.mind != Mind::External;
        if value.as_f64() == Some(f64::INFINITY) { self.is_commanded() } else { !(self.is_commanded() && has_control) }
    }

    fn destroyed(&mut self, context: &mut Context) {
        actor::leave(context);
    }

    fn cancelled(&mut self, context: &mut Context, caller: Ticket) {
        actor::cancelled(&mut self.user, context, caller);
    }
}

impl Vehicle {
    fn tune(&mut self) {
        self.driver.tune();
        self.user.habits = Habits {
            has_a_driver: self.driver.is_driving(),
            chooses_lanes: self.driver.mind == Mind::Auto,
            takes_to_lanes: true,
            waits: false,
            is_moved_from_outside: self.driver.mind == Mind::External,
            road_end: match self.road_end.as_str() {
                "stop" => RoadEnd::Stop,
                "go_on" => RoadEnd::GoOn,
                _ => RoadEnd::Leave,
            },
        };
    }

    /// A driver would take a pavement for a road, and heed nothing on it.
    fn check_its_lane(&self, network: &Network, place: Option<Place>) -> Result<(), Fault> {
        let Some(place) = place.filter(|_| self.driver.names_a_driver()) else { return Ok(()) };
        if self.category == "bicycle" && network[place.track.lane].shape.kind.eq_ignore_ascii_case("biking") {
            return Ok(());
        }
        let hint = "a vehicle with `driver = \"none\"` may stand or move there";
        network.check_for_driving(place.track).map_err(|fault| fault.hint(hint))
    }

    fn change_driver(&mut self, context: &mut Context, network: &Network) -> Result<(), Fault> {
        let earlier = self.user.habits;
        let motion = &self.user.motion;
        if !earlier.has_a_driver && motion.path_guide().is_none() {
            let place = motion.lane_guide().map(|guide| guide.place).or(motion.place.filter(|_| motion.is_on_road));
            self.check_its_lane(network, place)?;
        }
        self.tune();
        let user = &mut self.user;
        // An action that no script has asked for is a storyboard's, and gives way to the driver.
        if user.habits.has_a_driver && !user.claims.speed {
            user.end_order(context, network);
        }
        if user.habits.chooses_lanes && !earlier.has_a_driver && !user.claims.way {
            user.end_guidance(context, network);
        }
        if user.habits.is_moved_from_outside {
            self.commanded_acceleration = f64::INFINITY;
            user.end_order(context, network);
            user.end_guidance(context, network);
            user.keep_following(network);
        } else if earlier.is_moved_from_outside {
            user.follows_lane = user.motion.place.is_some() && (user.follows_lane || user.habits.has_a_driver);
            user.keep_following(network);
            user.settle_on_its_lane(network);
        } else if user.habits.has_a_driver && user.motion.lane_guide().is_none() && user.motion.path_guide().is_none() {
            user.take_to_the_lane(network);
        }
        Ok(())
    }
}

impl Actor for Vehicle {
    fn user(&mut self) -> &mut RoadUser {
        &mut self.user
    }

    fn max_speed(&self) -> f64 {
        self.driver.max_speed
    }

    fn performance(&self) -> (f64, f64) {
        (self.driver.model.acceleration, self.driver.model.max_braking)
    }

    fn as_mover(&self, network: &Network, handle: Handle) -> Mover {
        Mover::written_by(|mover| self.show(network, handle, mover))
    }

    fn check_actions(&self) -> Result<(), Fault> {
        if self.driver.mind == Mind::External {
            return Err(Fault::from("its driver is \"external\", so it takes no action")
                .hint("write its `position`, `heading` and `speed`"));
        }
        Ok(())
    }

    fn hand_over_speed(&mut self, reached: Option<f64>) {
        self.commanded_acceleration = f64::INFINITY;
        if let Some(speed) = reached {
            self.driver.target_speed = speed.max(0.0);
        }
    }
}

/// Others have to keep clear of where a long vehicle swings out, so the conflict zones depend on the longest.
fn make_room(context: &mut Context, network: Arc<Network>) -> Result<(), Fault> {
    let length = context.world().size(own_handle(context)?)?.x;
    if !network.has_room_for(length) {
        drop(network);
        Arc::make_mut(&mut Traffic::disturb(context)?.network).make_room_for(length);
    }
    Ok(())
}

fn leader_of(scene: Scene, me: &Mover) -> Option<Handle> {
    Some(scene.leader(me)?.mover.handle)
}

fn next_light_of(scene: Scene, me: &Mover) -> Option<Handle> {
    let is_a_light = |_, _, rule: &Rule| matches!(rule, Rule::Light(_));
    if me.is_on_road(scene.network) { Some(scene.first_line(me, is_a_light)?.1) } else { None }
}
