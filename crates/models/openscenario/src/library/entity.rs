//! An entity as OpenSCENARIO sees it: a box around a reference point.

use sdl::{Arguments, Context, Fault, Function, Handle, Vec3, View};
use sdl_basics::{Rectangle, direction, left_of};
use sdl_traffic::map::{Course, Network, Place};
use sdl_traffic::system::Traffic;
use sdl_traffic::users::{Pedestrian, RoadUser, Vehicle};

use super::poses::Pose;

/// A pose is one too, with no size.
pub struct Entity<'a> {
    pub centre: Vec3,
    /// Its reference point.
    pub point: Vec3,
    pub heading: f64,
    pub forward: Vec3,
    pub size: Vec3,
    pub velocity: Vec3,
    pub user: Option<&'a RoadUser>,
    /// Where lanes overlap, this tells which one a pose is on.
    lane: Option<Place>,
}

pub fn network<'a>(world: &View<'a>) -> Result<&'a Network, Fault> {
    Traffic::of(world).map(|traffic| &*traffic.network)
}

pub fn handle(world: &View, arguments: &Arguments, name: &str) -> Result<Handle, Fault> {
    let object: Handle = arguments.get::<Option<Handle>>(name)?.ok_or_else(|| format!("`{name}` is `none`"))?;
    if !world.exists(object) {
        return Err(format!("{} has been destroyed", world.name(object)).into());
    }
    Ok(object)
}

pub fn user_of<'a>(world: &View<'a>, object: Handle) -> Option<&'a RoadUser> {
    let vehicle = world.object::<Vehicle>(object).map(|vehicle| &vehicle.user);
    vehicle.or_else(|| world.object::<Pedestrian>(object).map(|pedestrian| &pedestrian.user))
}

/// Changes a vehicle or a pedestrian.
pub fn with_user(
    context: &mut Context,
    object: Handle,
    body: impl FnOnce(&mut RoadUser, &mut Context) -> Result<(), Fault>,
) -> Result<(), Fault> {
    if context.world().object::<Vehicle>(object).is_some() {
        context.with_object(object, |vehicle: &mut Vehicle, context| body(&mut vehicle.user, context))
    } else if context.world().object::<Pedestrian>(object).is_some() {
        context.with_object(object, |pedestrian: &mut Pedestrian, context| body(&mut pedestrian.user, context))
    } else {
        Err(format!("{} is neither a vehicle nor a pedestrian", context.world().name(object)).into())
    }
}

/// Declares what [`Entity::of`] reads, so that an `on step` may call a function that uses it.
pub fn reading_entities(function: Function) -> Function {
    let function = function.reads("Perceivable", &["position", "heading", "size", "velocity"]);
    ["Vehicle", "Pedestrian", "Obstacle"]
        .into_iter()
        .fold(function, |function, ty| function.reads(ty, &["reference_point"]))
}

/// From its centre: ahead, left and up. Other types than the traffic model's have none.
pub fn reference_point(world: &View, object: Handle) -> Vec3 {
    world.get(object, "reference_point").unwrap_or(Vec3::ZERO)
}

/// A vector in the frame of one who faces `forward`, as the world sees it.
pub fn from_frame(forward: Vec3, vector: Vec3) -> Vec3 {
    forward * vector.x + left_of(forward) * vector.y + Vec3::new(0.0, 0.0, vector.z)
}

impl<'a> Entity<'a> {
    pub fn named(world: &View<'a>, arguments: &Arguments, name: &str) -> Result<Self, Fault> {
        Self::of(world, handle(world, arguments, name)?)
    }

    pub fn of(world: &View<'a>, object: Handle) -> Result<Self, Fault> {
        let user = user_of(world, object);
        let (centre, heading) = (world.position(object)?, world.heading(object)?);
        let forward = direction(heading);
        let reference = user.map_or_else(|| reference_point(world, object), |user| user.reference_point);
        let point = centre + from_frame(forward, reference);
        let (size, velocity) = (world.size(object)?, world.velocity(object)?);
        Ok(Self { centre, point, heading, forward, size, velocity, user, lane: None })
    }

    pub fn at(world: &View, pose: &Pose) -> Self {
        let (point, heading) = (pose.position, pose.heading);
        let lane = network(world).ok().and_then(|network| pose.lane_in(network));
        let forward = direction(heading);
        Self { centre: point, point, heading, forward, size: Vec3::ZERO, velocity: Vec3::ZERO, user: None, lane }
    }

    pub fn outline(&self) -> Rectangle {
        Rectangle::new(self.centre, self.forward, self.size)
    }

    /// Its reference point, on the lane under that or else on the nearest, in the direction that it faces.
    pub fn place(&self, network: &Network) -> Option<Place> {
        if let Some(guide) = self.user.and_then(|user| user.motion.lane_guide()) {
            return Some(network.on_own_lane(guide.place));
        }
        let near = self.lane.or_else(|| self.user?.motion.place);
        let near = near.or_else(|| Some(network.place_of_box(self.point, self.forward, &[])?.0))?;
        let place = network.on_own_lane(network.project(self.point, near));
        Some(if network.station(place).tangent.dot(self.forward) < -1e-9 { network.turned(place) } else { place })
    }

    pub fn on_a_road(&self, network: &Network) -> Result<Place, Fault> {
        self.place(network).ok_or_else(|| "this needs a road, and there is none".into())
    }

    pub fn course(&self) -> Course {
        self.user.map_or_else(Course::straight_on, |user| user.motion.course.clone())
    }
}
