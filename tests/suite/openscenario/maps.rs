//! Small maps. Each road has two lanes of 4 m on either side, so their centres are at t = ±2 m and ±6 m.

use std::f64::consts::PI;

fn map(content: &[String]) -> String {
    format!(r#"<OpenDRIVE><header revMajor="1" revMinor="7"/>{}</OpenDRIVE>"#, content.concat())
}

/// `far_side` is -1 if the next road runs the other way, so that the lanes' ids change their sign.
fn road(attributes: &str, links: &str, [x, y, heading, length, curvature]: [f64; 5], far_side: i32) -> String {
    let lane = |id: i32| {
        let link = format!(r#"<link><predecessor id="{id}"/><successor id="{}"/></link>"#, id * far_side);
        format!(r#"<lane id="{id}" type="driving">{link}<width sOffset="0" a="4" b="0" c="0" d="0"/></lane>"#)
    };
    let shape = if curvature == 0.0 { "<line/>".into() } else { format!(r#"<arc curvature="{curvature}"/>"#) };
    let [left, right] = [lane(2) + &lane(1), lane(-1) + &lane(-2)];
    format!(
        r#"<road {attributes} length="{length}"><link>{links}</link>
        <planView><geometry s="0" x="{x}" y="{y}" hdg="{heading}" length="{length}">{shape}</geometry></planView>
        <lanes><laneSection s="0"><left>{left}</left><center><lane id="0" type="none"/></center>
        <right>{right}</right></laneSection></lanes></road>"#
    )
}

fn link(kind: &str, road: &str, end: &str) -> String {
    format!(r#"<{kind} elementType="road" elementId="{road}" contactPoint="{end}"/>"#)
}

/// Road 1 runs along x from 0 to 500 m. Road 2 runs back from 1000 m to meet it. `rule` is `RHT` or `LHT`.
pub fn straight(rule: &str) -> String {
    let attributes = |id| format!(r#"id="{id}" junction="-1" rule="{rule}""#);
    map(&[
        road(&attributes(1), &link("successor", "2", "end"), [0.0, 0.0, 0.0, 500.0, 0.0], -1),
        road(&attributes(2), &link("successor", "1", "end"), [1000.0, 0.0, PI, 500.0, 0.0], -1),
    ])
}

/// Roads 1 and 2 are the halves of a circle around (0, 100 m), anticlockwise from the origin.
pub fn ring() -> String {
    let links = |other| link("predecessor", other, "end") + &link("successor", other, "start");
    map(&[
        road(r#"id="1" junction="-1""#, &links("2"), [0.0, 0.0, 0.0, 100.0 * PI, 0.01], 1),
        road(r#"id="2" junction="-1""#, &links("1"), [0.0, 200.0, PI, 100.0 * PI, 0.01], 1),
    ])
}

/// Road 1 runs along x to 120 m. From there road 2 goes straight on, and road 3 goes south along x = 140 m.
pub fn fork() -> String {
    let junction = |kind| format!(r#"<{kind} elementType="junction" elementId="9"/>"#);
    let to = |next| link("predecessor", "1", "end") + &link("successor", next, "start");
    let connection = |id| {
        format!(
            r#"<connection id="{id}" incomingRoad="1" connectingRoad="{id}" contactPoint="start">
            <laneLink from="-1" to="-1"/><laneLink from="-2" to="-2"/></connection>"#
        )
    };
    map(&[
        road(r#"id="1" junction="-1""#, &junction("successor"), [0.0, 0.0, 0.0, 120.0, 0.0], 1),
        road(r#"id="12" junction="9""#, &to("2"), [120.0, 0.0, 0.0, 20.0, 0.0], 1),
        road(r#"id="13" junction="9""#, &to("3"), [120.0, 0.0, 0.0, 10.0 * PI, -0.05], 1),
        road(r#"id="2" junction="-1""#, &junction("predecessor"), [140.0, 0.0, 0.0, 200.0, 0.0], 1),
        road(r#"id="3" junction="-1""#, &junction("predecessor"), [140.0, -20.0, -PI / 2.0, 200.0, 0.0], 1),
        format!(r#"<junction id="9">{}{}</junction>"#, connection(12), connection(13)),
    ])
}
