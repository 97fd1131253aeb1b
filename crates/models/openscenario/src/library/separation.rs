//! How far two entities are apart, in each of OpenSCENARIO's coordinate systems.

use sdl::{Arguments, Fault, Field, Type, Vec3, View};
use sdl_basics::{in_plan, left_of};

use super::entity::{Entity, network};
use super::roads::{Along, t_of, way_between};

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Longitudinal,
    Lateral,
}

/// Two entities, as seen along one axis. That may bend with the road between them.
pub struct Axis {
    /// From the first's reference point to the second's.
    pub distance: f64,
    /// The axis at each, as a unit vector.
    pub directions: [Vec3; 2],
    /// What must be added to `distance` to have it between the centres, and how much of that the boxes take up.
    centres: f64,
    bodies: f64,
}

pub fn system_param() -> Field {
    Field::param("system", Type::String).default("entity").one_of(["entity", "road", "lane", "trajectory", "world"])
}

pub fn freespace_param() -> Field {
    Field::param("freespace", Type::Bool).default(false)
}

impl Axis {
    /// In the call's `system`, and between the boxes if it asks for `freespace`. `None` if no road joins them.
    pub fn of_call(
        world: &View,
        arguments: &Arguments,
        pair: [&Entity; 2],
        direction: Direction,
    ) -> Result<Option<Self>, Fault> {
        let axis = Self::new(world, pair, direction, &arguments.get::<String>("system")?)?;
        let freespace: bool = arguments.get("freespace")?;
        Ok(axis.map(|axis| if freespace { axis.between_boxes(pair) } else { axis }))
    }

    pub fn new(world: &View, [a, b]: [&Entity; 2], direction: Direction, system: &str) -> Result<Option<Self>, Fault> {
        let path = a.user.and_then(|user| user.motion.path_guide());
        let (ahead, left, tangents) = match (system, path) {
            ("road" | "lane", _) => {
                let network = network(world)?;
                let along = if system == "road" { Along::Road } else { Along::Lane };
                let from = a.on_a_road(network)?;
                let Some((ahead, to)) = way_between(network, from, b.on_a_road(network)?, along) else {
                    return Ok(None);
                };
                let leftward = |place| t_of(network, place) * place.track.sign();
                (ahead, leftward(to) - leftward(from), [from, to].map(|place| network.station(place).tangent))
            }
            ("trajectory", Some(guide)) => {
                let (s, left) = guide.line.project(b.point, f64::NEG_INFINITY..f64::INFINITY);
                (s - guide.node.s, left, [guide.node.tangent, guide.line.at(s).tangent])
            }
            _ => {
                let forward = if system == "world" { Vec3::new(1.0, 0.0, 0.0) } else { a.forward };
                let away = b.point - a.point;
                (away.dot(forward), away.dot(left_of(forward)), [forward; 2])
            }
        };
        let (distance, directions) = match direction {
            Direction::Longitudinal => (ahead, tangents),
            Direction::Lateral => (left, tangents.map(left_of)),
        };
        Ok(Some(Self { distance, directions, centres: 0.0, bodies: 0.0 }))
    }

    pub fn between_boxes(self, [a, b]: [&Entity; 2]) -> Self {
        let [at_a, at_b] = self.directions;
        let centres = (b.centre - b.point).dot(at_b) - (a.centre - a.point).dot(at_a);
        Self { centres, bodies: a.outline().reach(at_a) + b.outline().reach(at_b), ..self }
    }

    /// 1 if the second lies further along the axis, and else -1.
    pub fn side(&self) -> f64 {
        if self.distance + self.centres >= 0.0 { 1.0 } else { -1.0 }
    }

    /// Never negative.
    pub fn gap(&self) -> f64 {
        ((self.distance + self.centres).abs() - self.bodies).max(0.0)
    }

    /// How far the first must move along the axis to have the second on a side, at a gap.
    pub fn way_to(&self, side: f64, gap: f64) -> f64 {
        self.distance + self.centres - side * (gap + self.bodies)
    }
}

/// The straight distance in plan, and the unit vector from the first to the second.
pub fn straight([a, b]: [&Entity; 2], freespace: bool) -> (f64, Vec3) {
    let away = in_plan(if freespace { b.centre - a.centre } else { b.point - a.point });
    let towards = if away == Vec3::ZERO { a.forward } else { away / away.norm() };
    (if freespace { a.outline().clearance(&b.outline()) } else { away.norm() }, towards)
}
