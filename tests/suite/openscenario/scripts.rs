//! A script takes an axis from the storyboard, and leaves it the other.

use super::scenario::*;
use super::xml::*;

/// From 1 s to 5 s, the storyboard goes from 10 m/s to 18 m/s, and from y = -2 m to -6 m.
fn speeding_up_and_changing_lane() -> Scenario {
    let scenario = Scenario { other: teleport(&lane(1, 2, 10)), ..Scenario::new() };
    scenario.doing(&speed(18, 4)).doing(&lane_change(-2, 4))
}

#[test]
fn an_action_takes_the_speed() {
    let scenario = speeding_up_and_changing_lane().events("Ego", &event("late", &from(7), &speed(30, 0)));
    scenario.shows_with("Ego.change_speed(8 m/s, over = 0 s);", &[(8.0, SPEED, 8.0), (8.0, Y, -6.0)]);
    scenario.shows_with("wait 3 s; Ego.change_speed(8 m/s, over = 1 s);", &[(8.0, SPEED, 8.0), (8.0, Y, -6.0)]);
}

#[test]
fn an_action_takes_the_way() {
    let scenario = speeding_up_and_changing_lane();
    scenario.shows_with("Ego.change_offset(1 m, over = 2 s);", &[(6.0, SPEED, 18.0), (6.0, Y, -1.0)]);
    scenario.shows_with("wait 2 s; Ego.change_offset(0 m, over = 1 s);", &[(6.0, SPEED, 18.0), (6.0, Y, -2.0)]);
}

#[test]
fn a_commanded_acceleration_takes_the_speed() {
    let scenario = speeding_up_and_changing_lane();
    let command = "Ego.commanded_acceleration = -1 m/s^2;";
    scenario.shows_with(command, &[(6.0, SPEED, 4.0), (6.0, Y, -6.0)]);
    scenario.shows_with(&format!("wait 3 s; {command}"), &[(6.0, SPEED, 11.0), (6.0, Y, -6.0)]);
}

#[test]
fn a_driver_takes_what_it_decides() {
    let scenario = speeding_up_and_changing_lane();
    let hire = |time, driver| format!("wait {time} s; Ego.driver = \"{driver}\"; Ego.target_speed = 10 m/s;");
    for time in [0, 2] {
        scenario.shows_with(&hire(time, "lane"), &[(25.0, SPEED, 10.0), (25.0, Y, -6.0)]);
        scenario.shows_with(&hire(time, "auto"), &[(25.0, SPEED, 10.0)]);
    }
    scenario.shows_with(&hire(0, "auto"), &[(1.0, Y, -2.0), (25.0, SPEED, 10.0)]);
}

#[test]
fn a_host_takes_everything() {
    let scenario = speeding_up_and_changing_lane().events("Ego", &event("late", &from(4), &teleport(&point(0, 0))));
    scenario.shows_with("Ego.driver = \"external\";", &[(6.0, Y, -2.0)]);
    let script = "wait 3 s; Ego.driver = \"external\"; Ego.speed = 0 m/s;";
    scenario.shows_with(script, &[(6.0, SPEED, 0.0), (6.0, Y, -4.0)]);
}

#[test]
fn braking_on_a_timed_trajectory_keeps_to_its_way() {
    let shape = polyline(&[(0, point(60, -2)), (2, point(80, -2)), (12, point(80, 98))]);
    let scenario = Scenario::new().doing(&follow(&trajectory(&shape, false), &timing("relative", 1, 0), 0));
    // At 2 s it is 10 m before the corner, and it needs 20 m to stop.
    let checks = [(8.0, SPEED, 0.0), (8.0, X, 80.0), (8.0, Y, 8.0)];
    scenario.shows_with("wait 2 s; Ego.change_speed(0 m/s, over = 4 s);", &checks);
    scenario.shows_with("wait 2 s; Ego.commanded_acceleration = -2.5 m/s^2;", &checks);
}

#[test]
fn a_script_ends_the_keeping_of_a_distance() {
    let scenario = Scenario::new().doing(&keep_distance("distance='20' freespace='false' continuous='true'", ""));
    scenario.shows_with("wait 2 s; Ego.change_speed(0 m/s, over = 1 s);", &[(5.0, SPEED, 0.0), (5.0, X, 92.5)]);
}

#[test]
fn an_entity_that_is_deleted_later_gives_way_too() {
    let scenario = speeding_up_and_changing_lane().events("Ego", &event("leave", &from(9), &delete("Ego")));
    scenario.shows_with("Ego.change_speed(8 m/s, over = 0 s);", &[(8.0, SPEED, 8.0), (8.0, Y, -6.0)]);
}

#[test]
fn an_action_of_init_gives_way_too() {
    let scenario = Scenario { ego: teleport(&lane(1, -1, 50)) + &speed(20, 10), ..Scenario::new() };
    scenario.shows_with("Ego.commanded_acceleration = 1 m/s^2;", &[(5.0, SPEED, 5.0)]);
    scenario.shows_with("Ego.change_speed(3 m/s, over = 1 s);", &[(5.0, SPEED, 3.0)]);
}

#[test]
fn a_driver_that_chooses_lanes_ends_a_change_of_lane() {
    // The storyboard would lead it into the oncoming lane, and it has not yet left its own.
    let scenario = Scenario::new().doing(&lane_change(1, 8));
    for time in [0, 2] {
        let script = format!("wait {time} s; Ego.driver = \"auto\";");
        scenario.shows_with(&script, &[(12.0, "sign(Ego.position.y / 1 m)", -1.0)]);
    }
}

#[test]
fn a_timed_trajectory_does_not_take_the_speed_back() {
    let shape = polyline(&[(0, point(60, -2)), (1, point(80, -2)), (2, point(80, 98))]);
    let scenario = Scenario::new().doing(&follow(&trajectory(&shape, false), &timing("relative", 1, 0), 0));
    scenario.shows_with("Ego.commanded_acceleration = 0 m/s^2;", &[(5.0, SPEED, 10.0), (5.0, Y, 18.0)]);
}
