//! Each kind of position, with orientations.

use std::f64::consts::{FRAC_PI_2, PI};

use super::maps;
use super::scenario::*;
use super::xml::*;

const TURNED: &str = "<Orientation type='relative' h='0.5'/>";

#[track_caller]
fn lies_at(scenario: &Scenario, position: &str, [x, y, heading]: [f64; 3]) {
    let error = format!("acos(cos(Ego.heading - {heading} rad)) / 1 rad");
    Scenario { ego: teleport(position), ..scenario.clone() }.shows(&[(0.0, X, x), (0.0, Y, y), (0.0, &error, 0.0)]);
}

#[test]
fn absolute_positions() {
    let plain = Scenario::new();
    lies_at(&plain, "<WorldPosition x='7' y='30' h='1'/>", [7.0, 30.0, 1.0]);
    lies_at(&plain, &nest("RoadPosition roadId='1' s='20' t='-3'", TURNED), [20.0, -3.0, 0.5]);
    lies_at(&plain, &nest("RoadPosition roadId='2' s='20' t='-3'", TURNED), [980.0, 3.0, PI + 0.5]);
    lies_at(&plain, "<LanePosition roadId='1' laneId='1' s='20' offset='0.5'/>", [20.0, 2.5, PI]);
    let absolute = "<Orientation type='absolute' h='0.5'/>";
    lies_at(&plain, &nest("LanePosition roadId='2' laneId='-2' s='20'", absolute), [980.0, 6.0, 0.5]);
}

#[test]
fn left_hand_traffic_turns_the_lanes_round() {
    let left = Scenario { map: maps::straight("LHT"), ..Scenario::new() };
    lies_at(&left, &lane(1, 1, 20), [20.0, 2.0, 0.0]);
    left.shows(&[(1.0, X, 40.0), (1.0, Y, -2.0)]);
}

#[test]
fn positions_beside_an_entity() {
    let north = Scenario { other: teleport("<WorldPosition x='10' y='50' h='${pi * 0.5}'/>"), ..Scenario::new() };
    let shifted = |kind| nest(&format!("{kind} entityRef='Other' dx='3' dy='1'"), TURNED);
    lies_at(&north, &shifted("RelativeObjectPosition"), [9.0, 53.0, FRAC_PI_2 + 0.5]);
    lies_at(&north, &shifted("RelativeWorldPosition"), [13.0, 51.0, FRAC_PI_2 + 0.5]);
}

#[test]
fn positions_along_an_entitys_road() {
    let plain = Scenario::new();
    let beside = |attributes| format!("<RelativeLanePosition entityRef='Other' {attributes}/>");
    lies_at(&plain, "<RelativeRoadPosition entityRef='Other' ds='-10' dt='3'/>", [90.0, -3.0, 0.0]);
    lies_at(&plain, "<RelativeRoadPosition entityRef='Other' ds='450' dt='3'/>", [550.0, -3.0, 0.0]);
    lies_at(&plain, &beside("dLane='1' ds='450' offset='0.5'"), [550.0, -1.5, 0.0]);
    lies_at(&plain, &beside("dLane='2' ds='10'"), [110.0, 2.0, PI]);
    let oncoming = Scenario { other: teleport(&lane(1, 1, 100)), ..Scenario::new() };
    lies_at(&oncoming, &beside("dLane='1' ds='10'"), [110.0, 6.0, PI]);
    // The lane's radius is 106 m, so 53 m of it are half a radian.
    let ring = Scenario { map: maps::ring(), ..Scenario::new() };
    lies_at(&ring, &beside("dLane='0' dsLane='53'"), [105.734, 92.502, 1.5]);
}

#[test]
fn positions_on_a_route_or_a_trajectory() {
    let fork = Scenario { map: maps::fork(), ..Scenario::new() };
    let tour = nest("RouteRef", &route(&[lane(1, -1, 100), lane(3, -1, 100)], false));
    let on_route = |place| nest("RoutePosition", &(tour.clone() + &nest("InRoutePosition", place)));
    lies_at(&fork, &on_route("<FromLaneCoordinates pathS='61.416' laneId='-2'/>"), [134.0, -30.0, -FRAC_PI_2]);
    lies_at(&fork, &on_route("<FromRoadCoordinates pathS='5' t='-1'/>"), [105.0, -1.0, 0.0]);
    lies_at(&fork, &on_route("<FromCurrentEntity entityRef='Other'/>"), [100.0, -6.0, 0.0]);
    let way = trajectory(&polyline(&[(0, point(0, 20)), (1, point(0, 60))]), false);
    lies_at(&fork, &nest("TrajectoryPosition s='10' t='2'", &(way + TURNED)), [-2.0, 30.0, FRAC_PI_2 + 0.5]);
}
