//! Builds the elements of a file. Attributes are quoted with `'`, which needs no escape in Rust.

/// Puts content into elements, from the outside in, as in `Private entityRef='Ego'/PrivateAction`.
pub fn nest(path: &str, content: &str) -> String {
    let mut xml = content.to_owned();
    for tag in path.rsplit('/') {
        xml = format!("<{tag}>{xml}</{}>", tag.split(' ').next().unwrap());
    }
    xml
}

/// From its reference point, a car reaches 3 m ahead, 1 m back and 1 m to either side.
pub fn car(name: &str) -> String {
    let bounds = "<Center x='1' y='0' z='0.75'/><Dimensions length='4' width='2' height='1.5'/>";
    let performance = "<Performance maxSpeed='60' maxAcceleration='10' maxDeceleration='10'/>";
    nest(&format!("Vehicle name='{name}' vehicleCategory='car'"), &(nest("BoundingBox", bounds) + performance))
}

pub fn parameter(name: &str, ty: &str, value: &str) -> String {
    format!("<ParameterDeclaration name='{name}' parameterType='{ty}' value='{value}'/>")
}

pub fn lane(road: u32, lane: i32, s: u32) -> String {
    format!("<LanePosition roadId='{road}' laneId='{lane}' s='{s}'/>")
}

pub fn point(x: i32, y: i32) -> String {
    format!("<WorldPosition x='{x}' y='{y}'/>")
}

pub fn teleport(position: &str) -> String {
    nest("PrivateAction/TeleportAction/Position", position)
}

pub fn along(action: &str) -> String {
    nest("PrivateAction/LongitudinalAction", action)
}

pub fn across(action: &str) -> String {
    nest("PrivateAction/LateralAction", action)
}

/// It is a step if it takes no time.
fn dynamics(seconds: u32) -> String {
    let shape = if seconds == 0 { "step" } else { "linear" };
    format!("dynamicsShape='{shape}' dynamicsDimension='time' value='{seconds}'")
}

pub fn speed_to(target: &str, seconds: u32) -> String {
    let content = format!("<SpeedActionDynamics {}/>{}", dynamics(seconds), nest("SpeedActionTarget", target));
    along(&nest("SpeedAction", &content))
}

pub fn speed(value: impl std::fmt::Display, seconds: u32) -> String {
    speed_to(&format!("<AbsoluteTargetSpeed value='{value}'/>"), seconds)
}

pub fn lane_change(lane: i32, seconds: u32) -> String {
    let target = format!("<LaneChangeTarget><AbsoluteTargetLane value='{lane}'/></LaneChangeTarget>");
    across(&nest("LaneChangeAction", &format!("<LaneChangeActionDynamics {}/>{target}", dynamics(seconds))))
}

/// A `LongitudinalDistanceAction` towards `Other`.
pub fn keep_distance(attributes: &str, limits: &str) -> String {
    along(&nest(&format!("LongitudinalDistanceAction entityRef='Other' {attributes}"), limits))
}

/// Each vertex is a time and a position.
pub fn polyline(vertices: &[(u32, String)]) -> String {
    let vertex = |(time, position): &(u32, String)| nest(&format!("Vertex time='{time}'/Position"), position);
    nest("Polyline", &vertices.iter().map(vertex).collect::<String>())
}

pub fn trajectory(shape: &str, closed: bool) -> String {
    nest(&format!("TrajectoryRef/Trajectory name='way' closed='{closed}'/Shape"), shape)
}

pub fn timing(domain: &str, scale: u32, offset: u32) -> String {
    format!("<Timing domainAbsoluteRelative='{domain}' scale='{scale}' offset='{offset}'/>")
}

pub fn follow(trajectory: &str, timing: &str, start: u32) -> String {
    let path = format!("PrivateAction/RoutingAction/FollowTrajectoryAction initialDistanceOffset='{start}'");
    let mode = "<TrajectoryFollowingMode followingMode='position'/>";
    nest(&path, &format!("{trajectory}{}{mode}", nest("TimeReference", timing)))
}

pub fn route(positions: &[String], closed: bool) -> String {
    let waypoint = |position: &String| nest("Waypoint routeStrategy='shortest'/Position", position);
    nest(&format!("Route name='tour' closed='{closed}'"), &positions.iter().map(waypoint).collect::<String>())
}

pub fn delete(entity: &str) -> String {
    nest(&format!("GlobalAction/EntityAction entityRef='{entity}'"), "<DeleteEntityAction/>")
}

pub fn add(entity: &str, position: &str) -> String {
    nest(&format!("GlobalAction/EntityAction entityRef='{entity}'/AddEntityAction/Position"), position)
}

/// Adds 1 to the variable `tally`.
pub fn count() -> String {
    nest("GlobalAction/VariableAction variableRef='tally'/ModifyAction/Rule", "<AddValue value='1'/>")
}

pub fn by_value(test: &str) -> String {
    nest("Condition name='test' delay='0' conditionEdge='none'/ByValueCondition", test)
}

fn references(entities: &[&str]) -> String {
    entities.iter().map(|name| format!("<EntityRef entityRef='{name}'/>")).collect()
}

pub fn by_entities(rule: &str, entities: &[&str], test: &str) -> String {
    let triggering = nest(&format!("TriggeringEntities triggeringEntitiesRule='{rule}'"), &references(entities));
    let content = triggering + &nest("EntityCondition", test);
    nest("Condition name='test' delay='0' conditionEdge='none'/ByEntityCondition", &content)
}

pub fn by_ego(test: &str) -> String {
    by_entities("any", &["Ego"], test)
}

pub fn from(seconds: u32) -> String {
    by_value(&format!("<SimulationTimeCondition rule='greaterOrEqual' value='{seconds}'/>"))
}

pub fn state(kind: &str, name: &str, state: &str) -> String {
    let attributes = format!("storyboardElementType='{kind}' storyboardElementRef='{name}' state='{state}'");
    by_value(&format!("<StoryboardElementStateCondition {attributes}/>"))
}

pub fn start(conditions: &str) -> String {
    nest("StartTrigger/ConditionGroup", conditions)
}

/// Its action is named as it is, with `_action` at the end.
pub fn event_with(name: &str, attributes: &str, conditions: &str, action: &str) -> String {
    let content = nest(&format!("Action name='{name}_action'"), action) + &start(conditions);
    nest(&format!("Event name='{name}' {attributes}"), &content)
}

pub fn event(name: &str, conditions: &str, action: &str) -> String {
    event_with(name, "priority='parallel'", conditions, action)
}

pub fn group(actors: &[&str], events: &str) -> String {
    let actors = nest("Actors selectTriggeringEntities='false'", &references(actors));
    nest("ManeuverGroup name='group' maximumExecutionCount='1'", &(actors + &nest("Maneuver name='maneuver'", events)))
}
