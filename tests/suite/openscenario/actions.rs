//! Actions along the road and across it. `Other` is at x = 100 m + 5 m/s * time.

use super::maps;
use super::scenario::*;
use super::xml::*;

#[test]
fn a_speed_profile_goes_from_entry_to_entry() {
    let entries = "<SpeedProfileEntry speed='14' time='2'/><SpeedProfileEntry speed='2' time='4'/>";
    let profile = along(&nest("SpeedProfileAction followingMode='position'", entries));
    Scenario::new().doing(&profile).shows(&[(2.0, SPEED, 12.0), (5.0, SPEED, 8.0), (8.0, SPEED, 2.0)]);
    let limited = "<DynamicConstraints maxAcceleration='1'/><SpeedProfileEntry speed='9'/>";
    let relative = along(&nest("SpeedProfileAction followingMode='follow' entityRef='Other'", limited));
    Scenario::new().doing(&relative).shows(&[(3.0, SPEED, 12.0), (8.0, SPEED, 14.0)]);
}

#[test]
fn a_distance_is_taken_at_once_without_limits() {
    let taking = |attributes| Scenario::new().doing(&keep_distance(attributes, ""));
    taking("distance='20' freespace='false' continuous='false'").shows(&[(2.0, X, 95.0)]);
    taking("distance='20' freespace='true' continuous='true'").shows(&[(4.0, X, 96.0), (4.0, SPEED, 5.0)]);
    taking("timeGap='2' freespace='false' continuous='true'").shows(&[(4.0, X, 110.0)]);
    let leading = "distance='20' freespace='true' continuous='false' displacement='leadingReferencedEntity'";
    taking(leading).shows(&[(2.0, X, 139.0)]);
}

#[test]
fn a_distance_is_approached_within_limits() {
    let limits = "<DynamicConstraints maxAcceleration='1' maxDeceleration='2' maxSpeed='11'/>";
    for continuous in [false, true] {
        let action = keep_distance(&format!("distance='20' freespace='false' continuous='{continuous}'"), limits);
        let scenario = Scenario::new().doing(&action).events("Other", &event("away", &from(20), &speed(7, 1)));
        let watch = "expect always Ego.speed < 11.01 m/s and Ego.acceleration > -2.01 m/s^2;";
        let last = if continuous { 7.0 } else { 5.0 };
        scenario.shows_with(watch, &[(19.0, "round(separation(Ego, Other) / 1 m)", 20.0), (29.0, SPEED, last)]);
    }
}

#[test]
fn a_lateral_distance_is_taken_and_kept() {
    let beside = |attributes, limits| {
        let action = across(&nest(&format!("LateralDistanceAction entityRef='Other' {attributes}"), limits));
        Scenario::new().doing(&action).events("Other", &event("over", &from(9), &lane_change(-1, 0)))
    };
    beside("distance='3' freespace='false' continuous='false'", "").shows(&[(2.0, Y, -3.0), (12.0, Y, -3.0)]);
    beside("distance='1' freespace='true' continuous='true'", "").shows(&[(2.0, Y, -3.0), (12.0, Y, -5.0)]);
    let left = "distance='1' freespace='true' continuous='true' displacement='leftToReferencedEntity'";
    beside(left, "").shows(&[(12.0, Y, 1.0)]);
    let limits = "<DynamicConstraints maxAcceleration='0.5'/>";
    beside("distance='3' freespace='false' continuous='false'", limits).shows(&[(1.1, Y, -2.0), (6.0, Y, -3.0)]);
}

fn offset(target: &str, continuous: bool) -> String {
    let dynamics = "<LaneOffsetActionDynamics dynamicsShape='sinusoidal' maxLateralAcc='2'/>";
    let content = format!("{dynamics}{}", nest("LaneOffsetTarget", target));
    across(&nest(&format!("LaneOffsetAction continuous='{continuous}'"), &content))
}

#[test]
fn a_lane_offset_is_absolute_or_follows_another() {
    let absolute = offset("<AbsoluteTargetLaneOffset value='1'/>", false);
    // A half wave of 1 m that peaks at 2 m/s^2 takes pi / 2 seconds.
    Scenario::new().doing(&absolute).fires(&state("event", "first", "endTransition"), Some(2.57));
    for (continuous, last) in [(false, -2.5), (true, -1.5)] {
        let relative = offset("<RelativeTargetLaneOffset entityRef='Other' value='-0.5'/>", continuous);
        let scenario = Scenario::new().doing(&relative).events("Other", &event("over", &from(4), &absolute));
        scenario.shows(&[(3.5, Y, -2.5), (8.0, Y, last)]);
    }
}

#[test]
fn a_step_changes_the_lane_at_once() {
    Scenario::new().doing(&lane_change(-2, 0)).shows(&[(1.1, Y, -6.0), (1.1, X, 61.0), (1.1, HEADING, 0.0)]);
}

#[test]
fn synchronize_arrives_with_the_master() {
    let targets = nest("TargetPositionMaster", &lane(1, -2, 150)) + &nest("TargetPosition", &lane(1, -1, 170));
    for finish in ["", "<FinalSpeed><AbsoluteSpeed value='8'/></FinalSpeed>"] {
        let action = nest("PrivateAction/SynchronizeAction masterEntityRef='Other'", &(targets.clone() + finish));
        Scenario::new().doing(&action).shows(&[(10.0, X, 170.0)]);
    }
}

#[test]
fn routes_choose_the_turn() {
    let routing = |path, content: &str| nest(&format!("PrivateAction/RoutingAction/{path}"), content);
    let fork = Scenario { map: maps::fork(), ..Scenario::new() };
    fork.shows(&[(15.0, X, 200.0)]);
    let south = routing("AssignRouteAction", &route(&[lane(1, -1, 10), lane(3, -1, 100)], false));
    fork.clone().doing(&south).shows(&[(15.0, X, 138.0)]);
    fork.doing(&routing("AcquirePositionAction/Position", &lane(3, -1, 100))).shows(&[(15.0, X, 138.0)]);
    // At 50 m/s for 20 s, it is 0.5 + 1000 / 102 radians round the ring.
    let laps = routing("AssignRouteAction", &route(&[lane(1, -1, 10), lane(2, -1, 10)], true));
    let ego = teleport(&lane(1, -1, 50)) + &speed(50, 0) + &laps;
    Scenario { map: maps::ring(), ego, ..Scenario::new() }.shows(&[(20.0, HEADING, -2.262)]);
}

#[test]
fn pedestrians_and_other_objects_move_too() {
    for (kind, ty) in [("Pedestrian", "Pedestrian"), ("MiscObject", "Vehicle")] {
        let bounds = "<Center x='0' y='0' z='1'/><Dimensions length='1' width='1' height='2'/>";
        let entities = nest(&format!("ScenarioObject name='Third'/{kind} name='thing'/BoundingBox"), bounds);
        let kerb = nest("RoadPosition roadId='1' s='300' t='-10'", "<Orientation type='relative' h='${pi * 0.5}'/>");
        let events = event("come", &from(1), &add("Third", &kerb)) + &event("cross", &from(2), &speed(2, 0));
        let position = |axis| format!("find({ty}, \"Third\").position.{axis}");
        let scenario = Scenario { entities, ..Scenario::new() }.events("Third", &events);
        scenario.shows(&[(8.0, &position("x"), 300.0), (8.0, &position("y"), 2.0)]);
    }
}

#[test]
fn lanes_with_positive_ids_count_offsets_along_t() {
    let oncoming = Scenario { ego: teleport(&lane(1, 1, 300)) + &speed(10, 0), ..Scenario::new() };
    oncoming.clone().doing(&offset("<AbsoluteTargetLaneOffset value='1'/>", false)).shows(&[(5.0, Y, 3.0)]);
    let to_its_right = lane_change(-1, 2).replace("AbsoluteTargetLane", "RelativeTargetLane");
    let to_its_right = to_its_right.replace("<RelativeTargetLane", "<RelativeTargetLane entityRef='Ego'");
    oncoming.doing(&to_its_right).shows(&[(5.0, Y, 6.0)]);
}
