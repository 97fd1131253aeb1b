//! The objects that put roads into the world.

use std::ops::Range;
use std::sync::Arc;

use sdl::{Behavior, Context, Fault, ObjectType, Vec3, params};

use crate::light::TrafficLight;
use crate::map::{
    self, Curve, End, FARTHEST, LONGEST_ROAD, LaneShape, Network, Profile, ReferenceLine, RoadId, Section, Signal,
    Usage,
};
use crate::source::TrafficSource;
use crate::system::Traffic;
use crate::vehicle::Vehicle;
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

/// The roads and the traffic lights of an OpenDRIVE map.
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
        let (id, elevation) = (
            context.handle().map(|road| context.world().name(road)).unwrap_or_default(),
            Profile::constant(self.position.z),
        );
        let road = map::Road { id, length: self.length, in_junction: false, line, elevation, sections: Vec::new() };
        let lanes = (-self.lanes..=self.oncoming).filter(|&id| id != 0).map(|id| LaneShape {
            id,
            usage: Usage::Driving,
            is_backward: id > 0,
            centre: Profile::constant((f64::from(id) - f64::from(id.signum()) / 2.0) * self.lane_width),
            width: Profile::constant(self.lane_width),
            speed_limit: Profile::constant(f64::INFINITY),
        });
        let network = Arc::make_mut(&mut Traffic::disturb(context)?.network);
        let id =
            *self.id.insert(network.add(road, vec![Section { from: 0.0, to: self.length, lanes: lanes.collect() }])?);
        network
            .section_at(id, 0.0)
            .filter(|_| self.r#loop)
            .for_each(|lane| network.link((lane, End::High), (lane, End::Low)));
        Ok(())
    }

    fn written(&mut self, _: &mut Context, field: &str) -> Result<(), Fault> {
        if field == "name" { Err("a road cannot be renamed, because its name is its id".into()) } else { Ok(()) }
    }

    fn destroyed(&mut self, context: &mut Context) {
        self.id.into_iter().for_each(|id| demolish(context, &(id..RoadId(id.0 + 1))));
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
        warnings.into_iter().for_each(|warning| context.warn(warning));
        let timings = map::phase(&network, &signals);
        for (Signal { id, place, lines }, timing) in signals.into_iter().zip(timings) {
            // Maps repeat ids, and a run may have several maps.
            let mut name = format!("Signal {id}");
            for count in 2.. {
                if context.world().find(&name).is_none()
                    && !context.system::<Traffic>()?.signal_lines.contains_key(&name)
                {
                    break;
                }
                name = format!("Signal {id} ({count})");
            }
            context.system::<Traffic>()?.signal_lines.insert(name.clone(), lines);
            let map::Timing { green, yellow, red, offset } = timing;
            let location = network.location(place);
            context.create(
                "TrafficLight",
                params![name = name, location = location, green = green, yellow = yellow, red = red, offset = offset],
            )?;
        }
        (self.roads, Traffic::disturb(context)?.network) = (Some(roads), Arc::new(network));
        Ok(())
    }

    fn destroyed(&mut self, context: &mut Context) {
        self.roads.iter().for_each(|roads| demolish(context, roads));
    }
}

/// Removes roads, with all that stands on them.
fn demolish(context: &mut Context, roads: &Range<RoadId>) {
    let Ok(traffic) = Traffic::disturb(context) else { return };
    Arc::make_mut(&mut traffic.network).remove(roads);
    let (network, world) = (traffic.network.clone(), context.world());
    let vehicles = world.objects::<Vehicle>().map(|(handle, vehicle)| (handle, vehicle.place));
    let lights = world.objects::<TrafficLight>().map(|(handle, light)| (handle, light.place));
    let sources = world.objects::<TrafficSource>().map(|(handle, source)| (handle, source.place));
    let on_them =
        vehicles.chain(lights).chain(sources).filter(|(_, place)| roads.contains(&network[place.track.lane].road));
    let mut doomed: Vec<_> = on_them.map(|(handle, _)| handle).collect();
    doomed.sort();
    doomed.into_iter().for_each(|object| context.destroy(object));
}
