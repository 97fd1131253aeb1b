//! OpenSCENARIO's kinds of position.

use sdl::{Arguments, Data, Dimension, Fault, Field, Function, Type, Vec3, View};
use sdl_basics::{in_plan, left_of, wrapped};
use sdl_traffic::map::{HEADROOM, Location, Network, Place};
use sdl_traffic::types::Path;

use super::entity::{Entity, from_frame, network, reading_entities};
use super::roads::{Along, advance, id_beside, place_on_lane, place_on_road, s_of, t_of};
use super::{entity_param, metres, optional};

/// Where a reference point is, and which way its entity faces.
#[derive(Clone, sdl::Data)]
pub struct Pose {
    /// Of the reference point.
    #[param(unit = "m")]
    pub position: Vec3,
    /// Anticlockwise from +x.
    #[param(unit = "rad")]
    pub heading: f64,
    /// The id of the road that it was given on, if any.
    #[param(default = "")]
    pub road: String,
    /// The id of its lane there.
    #[param(default = 0)]
    pub lane: i32,
    /// Along that road's reference line.
    #[param(unit = "m", default = 0.0)]
    pub s: f64,
}

type Body = fn(&View, &Arguments) -> Result<Pose, Fault>;

impl Pose {
    pub fn free(position: Vec3, heading: f64) -> Self {
        Self { position, heading, road: String::new(), lane: 0, s: 0.0 }
    }

    /// It faces along the place's track.
    pub fn on(network: &Network, place: Place) -> Self {
        let Location { road, lane, s, .. } = network.location(place);
        let station = network.station(place);
        Self { position: station.position, heading: station.heading(), road, lane, s }
    }

    /// Its place, counted from the lane that it was given on.
    pub fn lane_in(&self, network: &Network) -> Option<Place> {
        let centre = network.place(&Location { road: self.road.clone(), lane: self.lane, s: self.s, offset: 0.0 });
        Some(network.project(self.position, centre.ok()?))
    }

    /// Takes up a call's `heading`, or its `turn` from a base.
    pub fn oriented(mut self, arguments: &Arguments, base: f64) -> Result<Self, Fault> {
        let turned = arguments.optional::<f64>("turn")?.map(|turn| base + turn);
        self.heading = wrapped(arguments.optional("heading")?.or(turned).unwrap_or(self.heading));
        Ok(self)
    }
}

/// The pose of a place, which turns from the direction of the reference line.
pub fn on_road(network: &Network, place: Place, arguments: &Arguments) -> Result<Pose, Fault> {
    let with_s = if place.track.is_backward { network.turned(place) } else { place };
    Pose::on(network, place).oriented(arguments, network.station(with_s).tangent_heading)
}

/// The pose of a place, which turns from the direction of its own track.
pub fn with_traffic(network: &Network, place: Place, arguments: &Arguments) -> Result<Pose, Fault> {
    Pose::on(network, place).oriented(arguments, network.station(place).heading())
}

/// A function that gives a pose. It also takes an absolute `heading` or a relative `turn`.
pub fn pose_function(name: &str, body: Body, doc: &str, parameters: Vec<Field>) -> Result<Function, Fault> {
    let angle = |name| optional(Field::param(name, Type::Number(Dimension::ANGLE)).range(-1e6..=1e6));
    let function = parameters.into_iter().fold(Function::query(name, body).doc(doc), Function::param);
    let function = function.param(angle("heading")).param(angle("turn")).alternatives(&["heading", "turn"]);
    Ok(reading_entities(function).returns(Pose::ty()?))
}

pub fn functions() -> Result<Vec<Function>, Fault> {
    let road = || Field::param("road", Type::String);
    let zero = |name| metres(name).default(0.0);
    let shift = || vec![entity_param("entity"), metres("dx"), metres("dy"), zero("dz")];
    let lanes = Field::param("lanes", Type::Int).default(0).range(-1000..=1000);
    [
        pose_function("pose_of", pose_of, "Where an entity's reference point is.", vec![entity_param("entity")]),
        pose_function(
            "world_pose",
            world_pose,
            "A point of the world. With no `z`, it lies on the road there.",
            vec![metres("x"), metres("y"), optional(metres("z"))],
        ),
        pose_function(
            "road_pose",
            road_pose,
            "A point at `t` to the left of a road's reference line. It faces along that, and a `turn` counts from it.",
            vec![road(), metres("s"), metres("t")],
        ),
        pose_function(
            "lane_pose",
            lane_pose,
            "A point beside a lane's centre, by an `offset` along `t`. It faces with that lane's traffic, and a `turn` counts from that.",
            vec![road(), Field::param("lane", Type::Int), metres("s"), zero("offset")],
        ),
        pose_function("relative_world_pose", relative_world_pose, "A point beside an entity, along the world's axes.", shift()),
        pose_function("relative_object_pose", relative_object_pose, "A point ahead of an entity and to its left.", shift()),
        pose_function(
            "relative_road_pose",
            relative_road_pose,
            "A point beside an entity, along its road's `s` and `t`.",
            vec![entity_param("entity"), metres("ds"), metres("dt")],
        ),
        pose_function(
            "relative_lane_pose",
            relative_lane_pose,
            "A point some `lanes` from an entity's along `t`, and `ds` along its road or a distance `along_lane` ahead of it.",
            vec![entity_param("entity"), lanes, zero("ds"), zero("along_lane"), zero("offset")],
        ),
        pose_function(
            "path_pose",
            path_pose,
            "A point along a path, and `t` to its left.",
            vec![Field::param("path", Type::object("Path")), metres("s"), zero("t")],
        ),
    ]
    .into_iter()
    .collect()
}

pub fn pose_of_entity(world: &View, entity: &Entity) -> Pose {
    let on_a_lane = network(world).ok().and_then(|network| {
        let place = entity.place(network).filter(|place| place.offset.abs() <= network.width(*place) / 2.0)?;
        Some(Pose { position: entity.point, heading: entity.heading, ..Pose::on(network, place) })
    });
    on_a_lane.unwrap_or(Pose::free(entity.point, entity.heading))
}

fn pose_of(world: &View, arguments: &Arguments) -> Result<Pose, Fault> {
    let entity = Entity::named(world, arguments, "entity")?;
    pose_of_entity(world, &entity).oriented(arguments, entity.heading)
}

/// The point of the road's surface that is above or below a point, and nearest to it. Off the road it is that point.
pub fn on_the_ground(world: &View, point: Vec3) -> Vec3 {
    let Ok(network) = network(world) else { return point };
    let under =
        network.spots(point, HEADROOM).into_iter().min_by(|a, b| (a.miss + a.height).total_cmp(&(b.miss + b.height)));
    under.map_or(point, |spot| Vec3 { z: network.station(network.place_of(spot, false)).position.z, ..point })
}

fn world_pose(world: &View, arguments: &Arguments) -> Result<Pose, Fault> {
    let z = arguments.optional("z")?;
    let point = Vec3::new(arguments.get("x")?, arguments.get("y")?, z.unwrap_or(0.0));
    Pose::free(if z.is_some() { point } else { on_the_ground(world, point) }, 0.0).oriented(arguments, 0.0)
}

fn road_pose(world: &View, arguments: &Arguments) -> Result<Pose, Fault> {
    let network = network(world)?;
    let s = arguments.get("s")?;
    let road = network.road_with(&arguments.get::<String>("road")?, s)?;
    on_road(network, place_on_road(network, road, s, arguments.get("t")?)?, arguments)
}

fn lane_pose(world: &View, arguments: &Arguments) -> Result<Pose, Fault> {
    let network = network(world)?;
    let road: String = arguments.get("road")?;
    let place = place_on_lane(network, &road, arguments.get("lane")?, arguments.get("s")?, arguments.get("offset")?)?;
    with_traffic(network, place, arguments)
}

fn shift(arguments: &Arguments) -> Result<Vec3, Fault> {
    Ok(Vec3::new(arguments.get("dx")?, arguments.get("dy")?, arguments.get("dz")?))
}

fn relative_world_pose(world: &View, arguments: &Arguments) -> Result<Pose, Fault> {
    let entity = Entity::named(world, arguments, "entity")?;
    Pose::free(entity.point + shift(arguments)?, entity.heading).oriented(arguments, entity.heading)
}

fn relative_object_pose(world: &View, arguments: &Arguments) -> Result<Pose, Fault> {
    let entity = Entity::named(world, arguments, "entity")?;
    let position = entity.point + from_frame(entity.forward, shift(arguments)?);
    Pose::free(position, entity.heading).oriented(arguments, entity.heading)
}

/// The place that lies `ds` from an entity's along its road, on the same lane and in the entity's direction.
fn along_its_road(network: &Network, entity: &Entity, here: Place, ds: f64) -> Result<Place, Fault> {
    let lane = &network[here.track.lane];
    let (road, s) = (&network[lane.road], s_of(network, here) + ds);
    let followed = advance(network, here, &entity.course(), ds * here.track.sign(), Along::Road);
    if followed.is_ok() || !(0.0..=road.length).contains(&s) {
        return followed;
    }
    // Its lane ends on the way, and the road goes on.
    let there = place_on_road(network, lane.road, s, t_of(network, here))?;
    Ok(if here.track.is_backward { network.turned(there) } else { there })
}

fn relative_road_pose(world: &View, arguments: &Arguments) -> Result<Pose, Fault> {
    let (network, entity) = (network(world)?, Entity::named(world, arguments, "entity")?);
    let here = entity.on_a_road(network)?;
    let there = along_its_road(network, &entity, here, arguments.get("ds")?)?;
    // The next road may run the other way.
    let t = (t_of(network, here) + arguments.get::<f64>("dt")?) * here.track.sign() * there.track.sign();
    let place = place_on_road(network, network[there.track.lane].road, s_of(network, there), t)?;
    on_road(network, if there.track.is_backward { network.turned(place) } else { place }, arguments)
}

fn relative_lane_pose(world: &View, arguments: &Arguments) -> Result<Pose, Fault> {
    let (network, entity) = (network(world)?, Entity::named(world, arguments, "entity")?);
    let here = entity.on_a_road(network)?;
    let there = along_its_road(network, &entity, here, arguments.get("ds")?)?;
    let there = advance(network, there, &entity.course(), arguments.get("along_lane")?, Along::Lane)?;
    let flip = here.track.sign() * there.track.sign();
    let Location { road, lane, s, .. } = network.location(there);
    let lane = id_beside(lane, arguments.get::<i32>("lanes")? * flip as i32);
    on_road(network, place_on_lane(network, &road, lane, s, arguments.get::<f64>("offset")? * flip)?, arguments)
}

fn path_pose(world: &View, arguments: &Arguments) -> Result<Pose, Fault> {
    let node = Path::line_of(world, arguments.get("path")?)?.at(arguments.get("s")?);
    let tangent = in_plan(node.tangent);
    let base = libm::atan2(tangent.y, tangent.x);
    let position = node.point + left_of(sdl_basics::direction(base)) * arguments.get::<f64>("t")?;
    Pose::free(position, node.heading).oriented(arguments, base)
}
