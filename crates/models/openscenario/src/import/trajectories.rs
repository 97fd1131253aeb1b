//! Trajectories, which become `Path`s.

use super::Importer;
use super::code::{Code, block, call, listed};
use super::entities::Entity;
use super::node::{Node, Read};
use crate::expression::calculate;
use crate::term::{Binding, Term};

pub struct Trajectory {
    /// A spline may start anew on its way, and then has several.
    pub pieces: Vec<Piece>,
    is_closed: bool,
}

pub struct Piece {
    /// The SDL variable that holds its path.
    pub path: String,
    /// For each point, or each end of an arc. `None` unless the file gives them all.
    times: Option<Vec<Term>>,
}

/// The standard leaves open how an entity turns at a vertex. It does so over this length on either side, as in esmini.
const CORNER: &str = "2 m";

fn time(node: &Node, attribute: &str) -> Read<Option<Term>> {
    node.has(attribute).then(|| node.number(attribute)).transpose()
}

fn has_an_orientation(position: &Node) -> Read<bool> {
    let position = position.choice()?;
    Ok(position.has("h") || position.optional("Orientation").is_some())
}

impl<'a> Importer<'a, '_> {
    /// Prepares the paths of the trajectory in `holder`. A spline with no start of its own starts at the `follower`.
    pub fn trajectory(&mut self, holder: &Node<'a>, follower: Option<&Entity>) -> Read<Trajectory> {
        let trajectory = self.inline_or_from_catalog(holder, &["Trajectory"])?;
        let is_closed = trajectory.flag("closed")?;
        let shape = trajectory.child("Shape")?.choice()?;
        let name = trajectory.element.value("name").filter(|name| !name.is_empty()).unwrap_or("path");
        let pieces = match shape.name() {
            "Polyline" => vec![self.through_points(name, &shape, "Vertex", is_closed, Vec::new())?],
            "Nurbs" => vec![self.nurbs(name, &shape)?],
            "Clothoid" => vec![self.clothoid(name, &shape)?],
            "ClothoidSpline" => self.spline(name, &shape, follower)?,
            _ => return Err(shape.unsupported()),
        };
        Ok(Trajectory { pieces, is_closed })
    }

    fn create_path(&mut self, name: &str, shape: &Node, arguments: &[String]) -> String {
        let path = self.import.declare(name);
        self.preparation.push(shape.line(format!("let {path} = {};", call("create Path", arguments))));
        path
    }

    fn through_points(
        &mut self,
        name: &str,
        shape: &Node<'a>,
        kind: &str,
        is_closed: bool,
        more: Vec<String>,
    ) -> Read<Piece> {
        let mut poses = Vec::new();
        let mut times = Vec::new();
        let mut headed = Vec::new();
        for point in shape.all(kind) {
            let position = point.child("Position")?;
            poses.push(self.pose(&position)?);
            times.push(time(&point, "time")?);
            if has_an_orientation(&position)? {
                headed.push(poses.len() - 1);
            }
        }
        if poses.len() < 2 {
            return Err(shape.problem(format!("`{}` needs at least two of `{kind}`", shape.name())));
        }
        if is_closed && poses.first() != poses.last() {
            if headed.first() == Some(&0) {
                headed.push(poses.len());
            }
            poses.push(poses[0].clone());
            times.push(None);
        }
        let list = self.import.declare(&format!("{name}_poses"));
        let pose = self.local("pose");
        self.preparation.push(shape.line(format!("let {list} = {};", listed("[", &poses, "]"))));
        let mut arguments = vec![format!("points = [{pose}.position for {pose} in {list}]")];
        let has_headings = headed.len() == poses.len();
        if has_headings {
            arguments.push(format!("headings = [{pose}.heading for {pose} in {list}]"));
        } else if !headed.is_empty() && kind == "Vertex" {
            let headings: Vec<_> = headed.iter().map(|index| format!("{list}[{index}].heading")).collect();
            arguments.push(format!("headings = {}", listed("[", &headings, "]")));
            arguments.push(format!("headed = {headed:?}"));
        } else if !headed.is_empty() {
            self.warn_once(shape, "only some control points have an orientation, so the entity faces along the curve");
        }
        if !has_headings && kind == "Vertex" && poses.len() > 2 {
            arguments.push(format!("corner = {CORNER}"));
        }
        arguments.extend(more);
        Ok(Piece { path: self.create_path(name, shape, &arguments), times: times.into_iter().collect() })
    }

    fn nurbs(&mut self, name: &str, shape: &Node<'a>) -> Read<Piece> {
        let list = |kind, number: &dyn Fn(&Node) -> Read<Term>| -> Read<String> {
            let numbers = shape.all(kind).iter().map(|node| Ok(number(node)?.code)).collect::<Read<Vec<_>>>()?;
            Ok(format!("[{}]", numbers.join(", ")))
        };
        let more = vec![
            format!("degree = {} - 1", shape.whole("order")?),
            format!("weights = {}", list("ControlPoint", &|point| point.number_or("weight", 1.0))?),
            format!("knots = {}", list("Knot", &|knot| knot.number("value"))?),
        ];
        self.through_points(name, shape, "ControlPoint", false, more)
    }

    fn along_arcs(&mut self, name: &str, shape: &Node, start: &str, arcs: &[String]) -> String {
        let pose = self.import.declare(&format!("{name}_start"));
        self.preparation.push(shape.line(format!("let {pose} = {start};")));
        let arguments = [
            format!("position = {pose}.position"),
            format!("heading = {pose}.heading"),
            format!("arcs = {}", listed("[", arcs, "]")),
        ];
        self.create_path(name, shape, &arguments)
    }

    fn clothoid(&mut self, name: &str, shape: &Node<'a>) -> Read<Piece> {
        let start = self.pose(&shape.child("Position")?)?;
        let (length, curvature) = (shape.number("length")?, shape.number("curvature")?);
        let change = shape.number_or(if shape.has("curvatureDot") { "curvatureDot" } else { "curvaturePrime" }, 0.0)?;
        let end = calculate(Ok(curvature.clone()), '+', calculate(Ok(change), '*', Ok(length.clone())));
        let end = end.map_err(|fault| shape.problem(fault))?;
        let times = [time(shape, "startTime")?, time(shape, "stopTime")?].into_iter().collect();
        Ok(Piece { path: self.along_arcs(name, shape, &start, &[arc(&length, &curvature, &end, None)]), times })
    }

    fn spline(&mut self, name: &str, shape: &Node<'a>, follower: Option<&Entity>) -> Read<Vec<Piece>> {
        let segments = shape.all("ClothoidSplineSegment");
        let has_turns = segments.iter().any(|segment| segment.has("hOffset"));
        let runs: Vec<_> = segments.chunk_by(|_, next| next.optional("PositionStart").is_none()).collect();
        let mut pieces = Vec::new();
        for (index, run) in runs.iter().enumerate() {
            let start = match (run[0].optional("PositionStart"), follower) {
                (Some(position), _) => self.pose(&position)?,
                (None, Some(follower)) => format!("pose_of({})", follower.variable),
                (None, None) => {
                    return Err(run[0].problem("nothing follows this spline, so it needs a `PositionStart`"));
                }
            };
            let mut arcs = Vec::new();
            let mut times = Vec::new();
            for segment in *run {
                let turn = has_turns.then(|| segment.number_or("hOffset", 0.0)).transpose()?;
                let (from, to) = (segment.number("curvatureStart")?, segment.number("curvatureEnd")?);
                arcs.push(arc(&segment.number("length")?, &from, &to, turn));
                times.push(time(segment, "timeStart")?);
            }
            times.push(runs.get(index + 1).map_or(time(shape, "timeEnd"), |next| time(&next[0], "timeStart"))?);
            pieces
                .push(Piece { path: self.along_arcs(name, shape, &start, &arcs), times: times.into_iter().collect() });
        }
        if pieces.is_empty() {
            return Err(shape.problem("`ClothoidSpline` needs a `ClothoidSplineSegment` in it"));
        }
        Ok(pieces)
    }

    /// Gives the statements, and the pose at which they put the actor.
    pub fn follow_trajectory(&mut self, action: &Node<'a>, actor: &Entity) -> Read<(Code, String)> {
        let holder = action.optional("TrajectoryRef").unwrap_or_else(|| action.clone());
        let Trajectory { pieces, is_closed } = self.trajectory(&holder, Some(actor))?;
        let timing = action.child("TimeReference")?.optional("Timing");
        let mut start = action.argument("start", "initialDistanceOffset", "m")?;
        if start.is_some() && timing.is_some() && pieces.len() > 1 {
            let message = "with a `Timing`, this is not supported on a spline with several `PositionStart`s";
            return Err(action.problem_with("initialDistanceOffset", message));
        }
        if is_closed && timing.is_some() {
            self.warn_once(
                action,
                "a closed trajectory is followed only once, since its `Timing` has times for one lap",
            );
        }
        let offset = action.number_or("initialDistanceOffset", 0.0)?.with_unit("m");
        let first_pose = format!("path_pose({}, {offset})", pieces[0].path);

        let mut code = Code::new();
        let mut shift = "";
        let began = self.local("began");
        let since_then = format!(" + {began} - time");
        if let Some(timing) = &timing {
            if timing.word("domainAbsoluteRelative", &["relative", "absolute"])? == "absolute" {
                shift = " - time";
            } else if pieces.len() > 1 {
                code.push(timing.line(format!("let {began} = time;")));
                shift = &since_then;
            }
        }
        let mut calls = Vec::new();
        for piece in &pieces {
            let mut arguments = vec![piece.path.clone()];
            arguments.extend(start.take());
            if let Some(timing) = &timing {
                arguments.push(format!("times = {}", self.timetable(timing, piece, shift)?));
            }
            calls.push(call(&format!("{}.follow_path", actor.variable), &arguments));
        }

        // Each piece says whether it was followed to its end, and only then comes the next.
        let mut rest = vec![action.line(format!("keep_lane({});", actor.variable))];
        if is_closed && timing.is_none() {
            let lap: Vec<_> =
                pieces.iter().map(|piece| format!("{}.follow_path({})", actor.variable, piece.path)).collect();
            rest = vec![block(action.at(), format!("while {}", lap.join(" and ")), Code::new())];
            rest.extend(self.note_stop(action));
        }
        code.push(block(action.at(), format!("if {}", calls.join(" and ")), rest));
        code.extend(self.note_stop(action).map(|stop| block(action.at(), "else", vec![stop])));
        Ok((code, first_pose))
    }

    fn timetable(&mut self, timing: &Node, piece: &Piece, shift: &str) -> Read<String> {
        let times = piece
            .times
            .as_ref()
            .ok_or_else(|| timing.problem("a `Timing` needs a time at each point of the trajectory"))?;
        let times = listed("[", &times.iter().map(|time| time.with_unit("s")).collect::<Vec<_>>(), "]");
        let (scale, offset) = (timing.number_or("scale", 1.0)?, timing.number_or("offset", 0.0)?);
        if scale.is_always(1.0) && offset.is_always(0.0) && shift.is_empty() {
            return Ok(times);
        }
        let moment = self.local("moment");
        let scale = scale.within(Binding::Sign);
        Ok(format!("[{moment} * {scale} + {}{shift} for {moment} in {times}]", offset.with_unit("s")))
    }
}

fn arc(length: &Term, from: &Term, to: &Term, turn: Option<Term>) -> String {
    let turn = turn.map(|turn| format!(", turn = {}", turn.with_unit("rad"))).unwrap_or_default();
    let (length, from, to) = (length.with_unit("m"), from.with_unit("m^-1"), to.with_unit("m^-1"));
    format!("{{length = {length}, curvature = {from}, end_curvature = {to}{turn}}}")
}
