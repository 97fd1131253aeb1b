//! Conditions on entities. `Other` starts 50 m ahead of `Ego` and 4 m to its right, and `Ego` gains 5 m each second.

use super::maps;
use super::scenario::*;
use super::xml::*;

fn measure(kind: &str, system: &str, freespace: bool, below: f64) -> String {
    let how = format!("relativeDistanceType='{kind}' coordinateSystem='{system}' freespace='{freespace}'");
    format!("{how} rule='lessThan' value='{below}'")
}

fn distance(how: String) -> String {
    by_ego(&format!("<RelativeDistanceCondition entityRef='Other' {how}/>"))
}

#[test]
fn distances_in_each_system() {
    let scenario = Scenario::new();
    for system in ["entity", "road", "lane", "trajectory"] {
        scenario.fires(&distance(measure("longitudinal", system, false, 20.0)), Some(6.0));
        scenario.fires(&distance(measure("longitudinal", system, true, 20.0)), Some(5.2));
        scenario.fires(&distance(measure("lateral", system, false, 3.9)), None);
        scenario.fires(&distance(measure("lateral", system, true, 2.1)), Some(0.0));
    }
    scenario.fires(&distance(measure("euclidianDistance", "entity", false, 5.0)), Some(9.4));
    scenario.fires(&distance(measure("euclidianDistance", "entity", true, 2.5)), Some(8.9));
}

#[test]
fn the_systems_differ_on_a_curve() {
    // They are half a radian apart, at radii of 102 m and 106 m.
    let (ego, other) = (teleport(&lane(1, -1, 50)), teleport(&lane(1, -2, 100)));
    let scenario = Scenario { map: maps::ring(), ego, other, ..Scenario::new() };
    for (system, metres) in [("road", 50.0), ("lane", 51.0), ("entity", 50.82)] {
        scenario.fires(&distance(measure("longitudinal", system, false, metres + 0.05)), Some(0.0));
        scenario.fires(&distance(measure("longitudinal", system, false, metres - 0.05)), None);
    }
}

#[test]
fn times_to_another_and_to_a_position() {
    let scenario = Scenario::new();
    let how = |freespace| measure("longitudinal", "road", freespace, 2.0);
    let collision = |freespace, target: &str| {
        by_ego(&nest(&format!("TimeToCollisionCondition {}/TimeToCollisionConditionTarget", how(freespace)), target))
    };
    let ahead = nest("Position", &lane(2, 1, 480));
    let near = Scenario { ego: teleport(&lane(1, -1, 450)) + &speed(10, 0), ..Scenario::new() };
    scenario.fires(&by_ego(&format!("<TimeHeadwayCondition entityRef='Other' {}/>", how(false))), Some(6.0));
    scenario.fires(&collision(true, "<EntityRef entityRef='Other'/>"), Some(7.2));
    near.fires(&collision(false, &ahead), Some(5.0));
    near.fires(&by_ego(&nest(&format!("DistanceCondition {}", how(true)), &ahead)), Some(6.5));
    near.fires(&by_ego(&nest("ReachPositionCondition tolerance='5'", &ahead)), Some(6.5));
}

#[test]
fn an_entitys_own_motion() {
    let braking = Scenario::new().doing(&speed(0, 5));
    braking.fires(&by_ego("<AccelerationCondition rule='lessThan' value='-1.9'/>"), Some(1.0));
    braking.fires(&by_ego("<AccelerationCondition rule='lessThan' value='-1' direction='lateral'/>"), None);
    braking.fires(&by_ego("<SpeedCondition rule='lessThan' value='4' direction='longitudinal'/>"), Some(4.0));
    braking.fires(&by_ego("<RelativeSpeedCondition entityRef='Other' rule='lessThan' value='1'/>"), Some(3.0));
    braking.fires(&by_ego("<StandStillCondition duration='2'/>"), Some(8.0));
    braking.fires(&by_ego("<TraveledDistanceCondition value='26'/>"), Some(3.0));
}

#[test]
fn leaving_the_road_and_colliding() {
    Scenario::new().doing(&teleport(&point(0, 50))).fires(&by_ego("<OffroadCondition duration='2'/>"), Some(3.0));
    let at_the_end = by_ego("<EndOfRoadCondition duration='1'/>");
    Scenario::new().doing(&teleport(&lane(1, 1, 20))).fires(&at_the_end, Some(4.0));
    let collision = by_ego("<CollisionCondition><ByType type='vehicle'/></CollisionCondition>");
    Scenario::new().fires(&collision, None);
    Scenario::new().doing(&lane_change(-2, 0)).fires(&collision, Some(9.2));
}

#[test]
fn angles_and_clearance() {
    // On the ring, `Ego` starts at 0.5 rad and turns by 10 / 102 rad each second.
    let ring = Scenario { map: maps::ring(), ..Scenario::new() };
    ring.fires(&by_ego("<AngleCondition angleType='heading' angle='1.1' angleTolerance='0.1'/>"), Some(5.1));
    let aligned = "<RelativeAngleCondition entityRef='Other' angleType='heading' angle='0' angleTolerance='0.1'/>";
    ring.fires(&by_ego(aligned), Some(7.86));
    let clear = |lane, freespace| {
        let ends = "distanceForward='60' distanceBackward='10' oppositeLanes='false'";
        let range = format!("<RelativeLaneRange from='{lane}' to='{lane}'/>");
        by_ego(&nest(&format!("RelativeClearanceCondition {ends} freeSpace='{freespace}'"), &range))
    };
    Scenario::new().fires(&clear(0, false), Some(0.0));
    Scenario::new().fires(&clear(-1, false), Some(12.0));
    Scenario::new().fires(&clear(-1, true), Some(12.8));
}
