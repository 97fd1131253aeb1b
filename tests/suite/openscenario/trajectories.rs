//! The four shapes of trajectory. `Ego` starts on each at 1 s, at 10 m/s.

use std::f64::consts::FRAC_PI_2;

use super::scenario::*;
use super::xml::*;

fn following(shape: &str, timing: &str, start: u32) -> Scenario {
    Scenario::new().doing(&follow(&trajectory(shape, false), timing, start))
}

/// Each goes straight from (0, 20) to (100, 20), with times from 0 s to 5 s.
fn shapes() -> [String; 4] {
    let control = |time, x| nest(&format!("ControlPoint time='{time}'/Position"), &point(x, 20));
    let knots = [0, 0, 0, 1, 1, 1].map(|knot| format!("<Knot value='{knot}'/>")).concat();
    let segment = "ClothoidSplineSegment curvatureStart='0' curvatureEnd='0' length='100' timeStart='0'";
    [
        polyline(&[(0, point(0, 20)), (5, point(100, 20))]),
        nest(
            "Clothoid curvature='0' curvaturePrime='0' length='100' startTime='0' stopTime='5'/Position",
            &point(0, 20),
        ),
        nest(&format!("ClothoidSpline timeEnd='5'/{segment}/PositionStart"), &point(0, 20)),
        nest("Nurbs order='3'", &(control(0.0, 0) + &control(2.5, 50) + &control(5.0, 100) + &knots)),
    ]
}

#[test]
fn without_timing_it_keeps_its_speed() {
    for shape in shapes() {
        following(&shape, "<None/>", 0).shows(&[(3.0, X, 20.0), (3.0, Y, 20.0)]);
        following(&shape, "<None/>", 30).shows(&[(3.0, X, 50.0)]);
    }
}

#[test]
fn a_timing_is_scaled_and_shifted() {
    for shape in shapes() {
        following(&shape, &timing("relative", 1, 0), 0).shows(&[(3.0, X, 40.0), (3.0, SPEED, 20.0)]);
        following(&shape, &timing("absolute", 1, 0), 0).shows(&[(3.0, X, 60.0)]);
        following(&shape, &timing("relative", 4, 1), 0).shows(&[(4.0, X, 10.0), (4.0, SPEED, 5.0)]);
        following(&shape, &timing("absolute", 4, 2), 0).shows(&[(4.0, X, 10.0)]);
    }
}

#[test]
fn the_time_to_the_initial_offset_is_deducted() {
    for shape in shapes() {
        following(&shape, &timing("relative", 1, 0), 30).shows(&[(3.0, X, 70.0)]);
        following(&shape, &timing("relative", 1, 1), 30).shows(&[(1.5, X, 30.0), (3.0, X, 50.0)]);
    }
}

#[test]
fn a_clothoid_bends() {
    let arc = nest("Clothoid curvature='0.05' curvaturePrime='0' length='100'/Position", &point(0, 20));
    following(&arc, "<None/>", 0).shows(&[(3.0, X, 16.829), (3.0, Y, 29.194), (3.0, HEADING, 1.0)]);
    let spiral = nest("Clothoid curvature='0' curvaturePrime='0.002' length='50'/Position", &point(0, 20));
    following(&spiral, "<None/>", 0).shows(&[(4.0, HEADING, 0.9)]);
}

#[test]
fn a_closed_one_is_gone_round_again() {
    let triangle = polyline(&[(0, point(0, 20)), (3, point(30, 20)), (7, point(30, 60))]);
    Scenario::new().doing(&follow(&trajectory(&triangle, true), "<None/>", 0)).shows(&[(14.0, X, 10.0)]);
    let timed = polyline(&[(0, point(0, 20)), (3, point(30, 20)), (6, point(0, 20))]);
    let scenario = Scenario::new().doing(&follow(&trajectory(&timed, true), &timing("relative", 1, 0), 0));
    scenario.run("stop;", "").tells("is followed only once");
}

#[test]
fn a_vertex_without_an_orientation_faces_along_the_line() {
    let turned = "<WorldPosition x='0' y='20' h='1'/>".to_owned();
    let shape = polyline(&[(0, turned), (2, point(20, 20)), (4, point(40, 20)), (8, point(40, 60))]);
    let checks = [(2.0, HEADING, 0.5), (4.0, HEADING, 0.0), (7.0, HEADING, FRAC_PI_2)];
    following(&shape, "<None/>", 0).shows(&checks);
}
