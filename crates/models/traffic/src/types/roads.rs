//! The objects that put roads into the world.

use std::ops::Range;
use std::sync::Arc;

use sdl::{Behavior, Context, Fault, Handle, ObjectType, Params, Vec3, params};

use super::{TrafficLight, TrafficSign};
use crate::map::{
    self, Curve, End, FARTHEST, LONGEST_ROAD, LaneShape, Network, Place, Profile, ReferenceLine, RoadId, Section,
    Signal, Usage,
};
use crate::motion::Guide;
use crate::system::Traffic;
use crate::users::{Pedestrian, RoadUser, TrafficSource, Vehicle};
use crate::{drawing, opendrive};

/// One road, straight or evenly curved. Its name is its id.
#[derive(Clone, sdl::Object)]
pub struct Road {
    /// Of its reference line.
    #[param(unit = "m", range = 0.01..=LONGEST_ROAD, read_only)]
    length: f64,
    /// The lanes -1, -2, …, which lie to the right and run along `s`.
    #[param(default = 1, range = 0..=100, read_only)]
    lanes: i32,
    /// The lanes 1, 2, …, which lie to the left and run against `s`.
    #[param(default = 0, range = 0..=100, read_only)]
    oncoming: i32,
    /// Of each lane.
    #[param(default = 3.5, unit = "m", range = 0.1..=100.0, read_only)]
    lane_width: f64,
    /// One over the radius of its reference line. A positive one turns left.
    #[param(default = 0.0, unit = "m^-1", range = -10.0..=10.0, read_only)]
    curvature: f64,
    /// Joins its end to its start. With a `curvature` of `2 * pi / length` it is a ring.
    #[param(default = false, read_only)]
    r#loop: bool,
    /// Of its reference line at s = 0.
    #[param(default = Vec3::ZERO, unit = "m", read_only)]
    position: Vec3,
    /// The same.
    #[param(default = 0.0, unit = "rad", range = -1e6..=1e6, read_only)]
    heading: f64,
    id: Option<RoadId>,
}

/// The roads, the traffic lights and the stop and yield signs of an OpenDRIVE map.
#[derive(Clone, sdl::Object)]
pub struct RoadNetwork {
    /// The `.xodr` file, relative to the script.
    #[param(file, read_only)]
    file: String,
    roads: Option<Range<RoadId>>,
}

impl Behavior for Road {
    const STEPS: bool = false;

    fn describe(ty: ObjectType) -> Result<ObjectType, Fault> {
        Ok(ty.drawn(|world, road| {
            Ok(drawing::roads(world, world.object::<Self>(road).and_then(|road| road.id).into_iter()))
        }))
    }

    fn init(&mut self, context: &mut Context) -> Result<(), Fault> {
        let inner_lanes = if self.curvature > 0.0 { self.oncoming } else { self.lanes };
        if self.lanes + self.oncoming == 0 {
            return Err("a road needs a lane, in `lanes` or in `oncoming`".into());
        } else if self.curvature.abs() * self.lane_width * f64::from(inner_lanes) >= 1.0 {
            return Err(format!(
                "the lanes do not fit inside a curve with a radius of {} m",
                1.0 / self.curvature.abs()
            )
            .into());
        } else if self.position.norm() > FARTHEST {
            return Err(format!("`position` is further than the limit of {FARTHEST} m from the origin").into());
        }
        let mut line = ReferenceLine::default();
        line.add(0.0, self.length, self.position, self.heading, &Curve::Spiral(self.curvature, self.curvature))?;
        let id = context.handle().map(|road| context.world().name(road)).unwrap_or_default();
        let elevation = Profile::constant(self.position.z);
        let road = map::Road { id, length: self.length, in_junction: false, line, elevation, sections: Vec::new() };
        let lanes = (-self.lanes..=self.oncoming).filter(|&id| id != 0).map(|id| LaneShape {
            id,
            kind: "driving".into(),
            usage: Usage::Driving,
            is_backward: id > 0,
            centre: Profile::constant((f64::from(id) - f64::from(id.signum()) / 2.0) * self.lane_width),
            width: Profile::constant(self.lane_width),
            speed_limit: Profile::constant(f64::INFINITY),
        });
        let network = Arc::make_mut(Traffic::network_mut(context)?);
        let id = network.add(road, vec![Section { from: 0.0, to: self.length, lanes: lanes.collect() }])?;
        self.id = Some(id);
        if self.r#loop {
            for lane in network.section_at(id, 0.0) {
                network.link((lane, End::High), (lane, End::Low));
            }
        }
        locate_again(context, |user| !user.motion.is_on_road && user.motion.lane_guide().is_none())
    }

    fn written(&mut self, _: &mut Context, field: &str) -> Result<(), Fault> {
        if field == "name" { Err("a road cannot be renamed, because its name is its id".into()) } else { Ok(()) }
    }

    fn destroyed(&mut self, context: &mut Context) {
        if let Some(id) = self.id {
            _ = demolish(context, &(id..RoadId(id.0 + 1)));
        }
    }
}

impl Behavior for RoadNetwork {
    const STEPS: bool = false;

    fn describe(ty: ObjectType) -> Result<ObjectType, Fault> {
        Ok(ty.drawn(|world, map| {
            let roads = world.object::<Self>(map).and_then(|map| map.roads.as_ref());
            Ok(drawing::roads(world, roads.into_iter().flat_map(|roads| roads.start.0..roads.end.0).map(RoadId)))
        }))
    }

    fn init(&mut self, context: &mut Context) -> Result<(), Fault> {
        // Into a copy, so that an error leaves nothing behind.
        let mut network = Network::clone(&Traffic::disturb(context)?.network);
        let opendrive::Map { roads, signals, warnings } =
            opendrive::read(&self.file, &context.read_file(&self.file)?, &mut network)?;
        for warning in warnings {
            context.warn(warning);
        }
        let timings = map::phase(&network, &signals.lights);
        for (light, map::Timing { green, yellow, red, offset }) in signals.lights.into_iter().zip(timings) {
            let params = params![green = green, yellow = yellow, red = red, offset = offset];
            put_up(context, &network, "TrafficLight", "Signal", light, params)?;
        }
        for (kind, signs) in [("stop", signals.stop_signs), ("yield", signals.yield_signs)] {
            for sign in signs {
                put_up(context, &network, "TrafficSign", "Sign", sign, params![kind = kind])?;
            }
        }
        self.roads = Some(roads);
        *Traffic::network_mut(context)? = Arc::new(network);
        locate_again(context, |user| !user.motion.is_on_road && user.motion.lane_guide().is_none())
    }

    fn destroyed(&mut self, context: &mut Context) {
        if let Some(roads) = &self.roads {
            _ = demolish(context, roads);
        }
    }
}

/// Creates a light or a sign of a map. It is named by a word and its id.
fn put_up(
    context: &mut Context,
    network: &Network,
    ty: &str,
    word: &str,
    signal: Signal,
    mut params: Params,
) -> Result<(), Fault> {
    let Signal { id, place, lines, .. } = signal;
    // Maps repeat ids, and a run may have several maps.
    let mut name = format!("{word} {id}");
    for count in 2.. {
        if context.world().find(&name).is_none() && !context.system::<Traffic>()?.lines_from_maps.contains_key(&name) {
            break;
        }
        name = format!("{word} {id} ({count})");
    }
    context.system::<Traffic>()?.lines_from_maps.insert(name.clone(), lines);
    params.insert("name", name);
    params.insert("location", network.location(place));
    context.create(ty, params)
}

/// Removes roads, with all that stands on them but for pedestrians and obstacles.
fn demolish(context: &mut Context, roads: &Range<RoadId>) -> Result<(), Fault> {
    Arc::make_mut(Traffic::network_mut(context)?).remove(roads);
    let network = Traffic::disturbed_network(context)?;
    let is_gone = |place: Place| roads.contains(&network[place.track.lane].road);
    let is_on_them = |user: &RoadUser| {
        let followed = user.motion.lane_guide().map(|guide| guide.place);
        followed.or(user.motion.place.filter(|_| user.motion.is_on_road)).is_some_and(is_gone)
    };
    let world = context.world();
    let mut doomed: Vec<Handle> = Vec::new();
    doomed
        .extend(world.objects::<Vehicle>().filter(|(_, vehicle)| is_on_them(&vehicle.user)).map(|(handle, _)| handle));
    doomed.extend(world.objects::<TrafficLight>().filter(|(_, light)| is_gone(light.place)).map(|(handle, _)| handle));
    doomed.extend(world.objects::<TrafficSign>().filter(|(_, sign)| is_gone(sign.place)).map(|(handle, _)| handle));
    doomed
        .extend(world.objects::<TrafficSource>().filter(|(_, source)| is_gone(source.place)).map(|(handle, _)| handle));
    doomed.sort();
    for object in doomed {
        context.destroy(object);
    }
    locate_again(context, |user| is_on_them(user) || user.motion.place.is_some_and(is_gone))
}

/// Finds the lanes under some road users anew, after the roads have changed. They follow none from now on.
fn locate_again(context: &mut Context, is_affected: impl Fn(&RoadUser) -> bool) -> Result<(), Fault> {
    let network = Traffic::disturbed_network(context)?;
    let world = context.world();
    let vehicles = world.objects::<Vehicle>().map(|(handle, vehicle)| (handle, &vehicle.user));
    let pedestrians = world.objects::<Pedestrian>().map(|(handle, pedestrian)| (handle, &pedestrian.user));
    let affected: Vec<_> =
        vehicles.chain(pedestrians).filter(|(_, user)| is_affected(user)).map(|(handle, _)| handle).collect();
    let locate = |user: &mut RoadUser| {
        if user.motion.lane_guide().is_some() {
            user.motion.guide = Guide::Free;
            user.follows_lane = false;
        }
        user.motion.place = None;
        user.motion.locate(&network, None);
        user.publish(&network);
    };
    for object in affected {
        if let Some(vehicle) = context.object_mut::<Vehicle>(object) {
            locate(&mut vehicle.user);
        } else if let Some(pedestrian) = context.object_mut::<Pedestrian>(object) {
            locate(&mut pedestrian.user);
        }
    }
    Ok(())
}
