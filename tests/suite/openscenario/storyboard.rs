//! States, priorities, counts and triggers, and entities that come and go.

use super::scenario::*;
use super::xml::*;

/// From 1 s to 5 s, the event `first` goes from 10 m/s to 18 m/s. At 2 s, `second` wants to change the lane.
fn rivals(priority: &str) -> Scenario {
    let second = event_with("second", &format!("priority='{priority}'"), &from(2), &lane_change(-2, 0));
    Scenario::new().events("Ego", &(event("first", &from(1), &speed(18, 4)) + &second))
}

#[test]
fn priorities() {
    rivals("parallel").shows(&[(3.0, Y, -6.0), (6.0, SPEED, 18.0)]);
    rivals("override").shows(&[(3.0, Y, -6.0), (6.0, SPEED, 12.0)]);
    rivals("skip").shows(&[(6.0, Y, -2.0), (6.0, SPEED, 18.0)]);
    rivals("skip").fires(&state("event", "second", "completeState"), Some(2.0));
    Scenario { minor_version: 1, ..rivals("skip") }.shows(&[(4.9, Y, -2.0), (6.0, Y, -6.0)]);
    rivals("skip").fires(&state("event", "second", "skipTransition"), Some(2.0));
    rivals("override").fires(&state("event", "first", "stopTransition"), Some(2.0));
    rivals("override").fires(&state("action", "first_action", "endTransition"), None);
}

#[test]
fn a_skip_or_an_override_uses_up_one_run() {
    let often = |priority| format!("priority='{priority}' maximumExecutionCount='1000'");
    let first = event("first", &from(1), &speed(18, 4));
    let patient = event_with("second", &often("skip"), &from(2), &lane_change(-2, 0));
    Scenario::new().events("Ego", &(first + &patient)).shows(&[(4.9, Y, -2.0), (6.0, Y, -6.0)]);
    let first = event_with("first", &often("parallel"), &from(1), &speed(18, 4));
    let second = event_with("second", "priority='override'", &from(2), &count());
    Scenario::new().events("Ego", &(first + &second)).shows(&[(4.0, SPEED, 15.0)]);
}

#[test]
fn states_and_transitions() {
    let scenario = Scenario::new().doing(&speed(18, 4));
    let times = [("standbyState", 0.0), ("startTransition", 1.0), ("runningState", 1.0), ("endTransition", 5.0)];
    for (name, time) in times {
        scenario.fires(&state("event", "first", name), Some(time));
    }
    for (kind, name) in [("story", "story"), ("act", "story::act"), ("maneuver", "story::group::maneuver")] {
        scenario.fires(&state(kind, name, "completeState"), Some(5.0));
    }
}

#[test]
fn an_action_that_another_overrides_is_stopped() {
    let way = trajectory(&polyline(&[(0, point(60, -2)), (9, point(160, -2))]), false);
    let keeping = keep_distance("distance='20' freespace='false' continuous='true'", "");
    let pairs = [
        (speed(18, 4), speed(3, 0)),
        (keeping, speed(3, 0)),
        (lane_change(-2, 4), lane_change(-1, 1)),
        (follow(&way, "<None/>", 0), lane_change(-1, 1)),
    ];
    for (first, second) in pairs {
        let scenario = Scenario::new().doing(&first).events("Ego", &event("second", &from(2), &second));
        scenario.fires(&state("action", "first_action", "stopTransition"), Some(2.0));
        scenario.fires(&state("action", "first_action", "endTransition"), None);
        scenario.fires(&state("event", "first", "completeState"), Some(2.0));
    }
}

#[test]
fn events_and_groups_run_as_often_as_they_may() {
    let tally = |value| by_value(&format!("<VariableCondition variableRef='tally' rule='equalTo' value='{value}'/>"));
    let thrice = event_with("again", "priority='parallel' maximumExecutionCount='3'", &from(1), &count());
    Scenario::new().events("Ego", &thrice).fires(&(from(2) + &tally(3)), Some(2.0));
    let twice = group(&[], &thrice).replace("maximumExecutionCount='1'", "maximumExecutionCount='2'");
    Scenario::new().act("story", &twice).fires(&(from(2) + &tally(6)), Some(2.0));
}

#[test]
fn a_stop_trigger_ends_an_act_and_all_in_it() {
    let events = event("first", &from(1), &speed(18, 4)) + &event("late", &from(4), &speed(0, 0));
    let act = group(&["Ego"], &events) + &start(&from(2)) + &nest("StopTrigger/ConditionGroup", &from(3));
    let scenario = Scenario::new().act("story", &act);
    scenario.shows(&[(6.0, SPEED, 12.0)]);
    scenario.fires(&state("act", "story::act", "stopTransition"), Some(3.0));
    scenario.fires(&state("event", "late", "completeState"), Some(3.0));
}

#[test]
fn edges_delays_and_groups() {
    let events = event("down", &from(2), &speed(1, 0)) + &event("up", &from(4), &speed(10, 0));
    let scenario = Scenario::new().events("Ego", &events);
    let fast = by_ego("<SpeedCondition rule='greaterThan' value='5'/>");
    for (edge, time) in [("none", 0.0), ("falling", 2.0), ("rising", 4.0), ("risingOrFalling", 2.0)] {
        let condition = fast.replace("'none'", &format!("'{edge}'")).replace("delay='0'", "delay='1.5'");
        scenario.fires(&condition, Some(time + 1.5));
        scenario.fires(&(condition + &from(1)), Some(time + 1.5));
    }
    scenario.fires(&(fast.clone() + &from(3)), Some(4.0));
    scenario.fires(&(fast.replace("'none'", "'falling'") + &from(3)), None);
    scenario.fires(&format!("{}</ConditionGroup><ConditionGroup>{}", from(7), from(6)), Some(6.0));
}

#[test]
fn selections_and_triggering_entities_act() {
    let entities = nest("EntitySelection name='Cars'/Members", "<ByType objectType='vehicle'/>");
    let scenario = Scenario { entities, ..Scenario::new() };
    let halt = event("halt", &from(1), &speed(0, 1));
    scenario.clone().events("Cars", &halt).shows(&[(3.0, SPEED, 0.0), (3.0, "Other.speed", 0.0)]);
    let slow = "<SpeedCondition rule='lessThan' value='7'/>";
    scenario.fires(&by_entities("all", &["Cars"], slow), None);
    let act = group(&[], &halt).replace("'false'", "'true'") + &start(&by_entities("any", &["Cars"], slow));
    scenario.act("story", &act).shows(&[(3.0, SPEED, 10.0), (3.0, "Other.speed", 0.0)]);
}

#[test]
fn an_entity_is_added_and_deleted() {
    let entities = nest("ScenarioObject name='Third'", &car("car"));
    let events = event("early", &from(0), &delete("Third"))
        + &event("come", &from(1), &add("Third", &lane(1, -1, 200)))
        + &event("go", &from(2), &speed(8, 4))
        + &event("leave", &from(4), &delete("Third"))
        + &event("late", &from(5), &speed(1, 0));
    let scenario = Scenario { entities, ..Scenario::new() }.events("Third", &events);
    scenario.shows(&[(3.0, "pose_of(find(Vehicle, \"Third\")).position.x", 201.0), (6.0, "len(all(Vehicle))", 2.0)]);
    scenario.fires(&by_entities("any", &["Third"], "<SpeedCondition rule='lessThan' value='1'/>"), Some(1.0));
    scenario.fires(&state("event", "go", "completeState"), Some(4.0));
}

#[test]
fn an_action_ends_when_the_entity_that_it_refers_to_is_gone() {
    let limits = "<DynamicConstraints maxAcceleration='1' maxDeceleration='1' maxSpeed='20'/>";
    let relative = "<RelativeTargetSpeed entityRef='Other' value='1' speedTargetValueType='delta' continuous='true'/>";
    let targets = nest("TargetPositionMaster", &lane(1, -2, 150)) + &nest("TargetPosition", &lane(1, -1, 170));
    let actions = [
        keep_distance("distance='20' freespace='false' continuous='true'", ""),
        keep_distance("distance='20' freespace='false' continuous='false'", limits),
        across("<LateralDistanceAction entityRef='Other' distance='3' freespace='false' continuous='true'/>"),
        speed_to(relative, 0),
        nest("PrivateAction/SynchronizeAction masterEntityRef='Other'", &targets),
    ];
    for action in actions {
        for (deletion, end) in [(0, 1.0), (2, 2.0)] {
            let scenario = Scenario::new().doing(&action);
            let scenario = scenario.events("Ego", &event("leave", &from(deletion), &delete("Other")));
            scenario.fires(&state("event", "first", "completeState"), Some(end));
        }
    }
}

#[test]
fn an_entity_is_deleted_on_its_first_trajectory() {
    let ego = follow(&trajectory(&polyline(&[(0, point(0, 20)), (9, point(90, 20))]), false), "<None/>", 0);
    Scenario { ego, ..Scenario::new() }.doing(&delete("Ego")).fires(&from(3), Some(3.0));
}

#[test]
fn signals_go_through_their_phases() {
    let phase = |name, seconds| {
        let state = format!("<TrafficSignalState trafficSignalId='7' state='{name}'/>");
        nest(&format!("Phase name='{name}' duration='{seconds}'"), &state)
    };
    let signals = nest("TrafficSignals/TrafficSignalController name='main'", &(phase("red", 3) + &phase("green", 2)));
    let scenario = Scenario { signals, ..Scenario::new() };
    let shows = |state| by_value(&format!("<TrafficSignalCondition name='7' state='{state}'/>"));
    let green = "trafficSignalControllerRef='main' phase='green'";
    scenario.fires(&by_value(&format!("<TrafficSignalControllerCondition {green}/>")), Some(3.0));
    scenario.fires(&(shows("red") + &from(4)), Some(5.0));
    let action = |content: &str| nest("GlobalAction/InfrastructureAction/TrafficSignalAction", content);
    let skipping = scenario.clone().doing(&action(&format!("<TrafficSignalControllerAction {green}/>")));
    skipping.fires(&(shows("red") + &from(2)), Some(3.0));
    scenario.doing(&action("<TrafficSignalStateAction name='7' state='yellow'/>")).fires(&shows("yellow"), Some(1.0));
}

#[test]
fn the_time_of_day_runs_from_when_it_is_set() {
    let set = |animation| {
        let time = format!("<TimeOfDay animation='{animation}' dateTime='2024-02-29T23:59:58'/>");
        Scenario::new().doing(&nest("GlobalAction/EnvironmentAction/Environment name='night'", &time))
    };
    let after = |moment| by_value(&format!("<TimeOfDayCondition rule='greaterThan' dateTime='{moment}'/>"));
    set(true).fires(&after("2024-03-01T00:00:01.5"), Some(4.5));
    set(true).fires(&after("2024-03-01T01:00:00+01:00"), Some(3.0));
    set(false).fires(&after("2024-03-01T00:00:00Z"), None);
    set(false).fires(&after("2023-12-31T00:00:00"), Some(1.0));
    set(true).events("Ego", &event("odd", &after("noon"), &count())).run("", "").tells("expected a date and a time");
}

#[test]
fn the_action_of_an_entity_that_is_deleted_later_stops_with_its_event() {
    let scenario = rivals("override").events("Ego", &event("leave", &from(9), &delete("Ego")));
    scenario.shows(&[(6.0, SPEED, 12.0)]);
}

#[test]
fn an_entity_comes_back() {
    let events = event("first", &from(1), &speed(18, 4))
        + &event("leave", &from(2), &delete("Ego"))
        + &event("come", &from(3), &add("Ego", &lane(1, -1, 200)))
        + &event("go", &from(4), &speed(4, 2));
    let scenario = Scenario::new().events("Ego", &events);
    scenario.shows(&[(7.0, "pose_of(find(Vehicle, \"Ego\")).position.x", 208.0)]);
    scenario.fires(&state("action", "first_action", "stopTransition"), Some(2.0));
    scenario.fires(&state("action", "go_action", "endTransition"), Some(6.0));
}
