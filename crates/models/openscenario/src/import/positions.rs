//! Positions, as SDL expressions that give a `Pose`.

use super::Importer;
use super::code::{call, listed};
use super::node::{Node, Read};
use crate::term::quoted;

impl<'a> Importer<'a, '_> {
    /// `holder` is a `Position`, or another element that holds one kind of position.
    pub fn pose(&mut self, holder: &Node<'a>) -> Read<String> {
        let node = holder.choice()?;
        self.count_work(&node, 1)?;
        let (function, mut arguments) = match node.name() {
            "WorldPosition" => {
                let mut arguments = vec![node.quantity("x", "m")?, node.quantity("y", "m")?];
                arguments.extend(node.argument("z", "z", "m")?);
                arguments.extend(node.argument("heading", "h", "rad")?);
                ("world_pose", arguments)
            }
            "RoadPosition" => ("road_pose", vec![road(&node)?, node.quantity("s", "m")?, node.quantity("t", "m")?]),
            "LanePosition" => {
                let mut arguments = vec![road(&node)?, node.whole("laneId")?, node.quantity("s", "m")?];
                arguments.extend(node.argument("offset", "offset", "m")?);
                ("lane_pose", arguments)
            }
            "RelativeWorldPosition" | "RelativeObjectPosition" => {
                let mut arguments = vec![self.anchor(&node)?, node.quantity("dx", "m")?, node.quantity("dy", "m")?];
                arguments.extend(node.argument("dz", "dz", "m")?);
                let is_in_the_world = node.name() == "RelativeWorldPosition";
                (if is_in_the_world { "relative_world_pose" } else { "relative_object_pose" }, arguments)
            }
            "RelativeRoadPosition" => {
                ("relative_road_pose", vec![self.anchor(&node)?, node.quantity("ds", "m")?, node.quantity("dt", "m")?])
            }
            "RelativeLanePosition" => {
                let mut arguments = vec![self.anchor(&node)?, format!("lanes = {}", node.whole("dLane")?)];
                arguments.extend(node.argument("ds", "ds", "m")?);
                arguments.extend(node.argument("along_lane", "dsLane", "m")?);
                arguments.extend(node.argument("offset", "offset", "m")?);
                ("relative_lane_pose", arguments)
            }
            "RoutePosition" => ("route_pose", self.place_on_route(&node)?),
            "TrajectoryPosition" => {
                let trajectory = self.trajectory(&node.child("TrajectoryRef")?, None)?;
                let [piece] = &trajectory.pieces[..] else {
                    return Err(node.problem("a position on a spline with several `PositionStart`s is not supported"));
                };
                let mut arguments = vec![piece.path.clone(), node.quantity("s", "m")?];
                arguments.extend(node.argument("t", "t", "m")?);
                ("path_pose", arguments)
            }
            _ => return Err(node.unsupported()),
        };
        if let Some(orientation) = node.optional("Orientation") {
            let is_relative = orientation.word_or_first("type", &["absolute", "relative"])? == "relative";
            let name = if is_relative { "turn" } else { "heading" };
            arguments.push(format!("{name} = {}", orientation.number_or("h", 0.0)?.with_unit("rad")));
        }
        Ok(call(function, &arguments))
    }

    fn anchor(&self, node: &Node) -> Read<String> {
        Ok(self.entity(node, "entityRef")?.variable.clone())
    }

    fn place_on_route(&mut self, node: &Node<'a>) -> Read<Vec<String>> {
        let mut arguments = vec![self.route(&node.child("RouteRef")?)?.0];
        let place = node.child("InRoutePosition")?.choice()?;
        match place.name() {
            "FromCurrentEntity" => arguments.push(format!("abreast_of = {}", self.anchor(&place)?)),
            "FromRoadCoordinates" => {
                arguments.push(place.quantity("pathS", "m")?);
                arguments.push(format!("t = {}", place.quantity("t", "m")?));
            }
            _ => {
                arguments.push(place.quantity("pathS", "m")?);
                arguments.push(format!("lane = {}", place.whole("laneId")?));
                arguments.extend(place.argument("offset", "laneOffset", "m")?);
            }
        }
        Ok(arguments)
    }

    /// The waypoints of the route in `holder`, as a list in SDL, and whether it is closed.
    pub fn route(&mut self, holder: &Node<'a>) -> Read<(String, bool)> {
        let route = self.inline_or_from_catalog(holder, &["Route"])?;
        let mut poses = Vec::new();
        for waypoint in route.all("Waypoint") {
            if waypoint.has("routeStrategy") && waypoint.text("routeStrategy")? != "shortest" {
                self.warn_once(
                    &waypoint,
                    "a route takes the shortest way between its waypoints, whatever its strategy",
                );
            }
            poses.push(self.pose(&waypoint.child("Position")?)?);
        }
        if poses.len() < 2 {
            return Err(route.problem("a route needs at least two waypoints"));
        }
        let is_closed = route.flag("closed")?;
        if is_closed {
            poses.push(poses[0].clone());
        }
        Ok((listed("[", &poses, "]"), is_closed))
    }
}

fn road(node: &Node) -> Read<String> {
    Ok(quoted(node.text("roadId")?.trim()))
}
