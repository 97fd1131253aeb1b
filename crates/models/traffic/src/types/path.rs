//! The type `Path`.

use std::sync::Arc;

use sdl::{
    Arguments, Behavior, Context, Data, Dimension, Fault, Field, Function, Handle, ObjectType, Shape, Type, Value,
    Vec3, View,
};

use super::along::check_point;
use crate::line::{self, Line, Node, Nurbs};
use crate::map::SAME_S;

/// A line for road users to follow, which needs no road. It goes through `points`, or along `arcs`.
#[derive(Clone, sdl::Object)]
pub struct Path {
    /// The corners of a polyline, or the control points of a NURBS curve.
    #[param(default = [], unit = "m", read_only)]
    points: Vec<Vec3>,
    /// The way that a road user faces at each point. Without them it faces along the path.
    #[param(default = [], unit = "rad", read_only)]
    headings: Vec<f64>,
    /// The indexes of the points of a polyline that the `headings` are for, if not all have one.
    #[param(default = [], read_only)]
    headed: Vec<usize>,
    /// Without `headings`, a road user turns from this far before each corner of a polyline to this far after it.
    #[param(default = 0.0, unit = "m", range = 0.0..=1000.0, read_only)]
    corner: f64,
    /// Above 1, it makes a NURBS curve of the points.
    #[param(default = 1, range = 1..=10, read_only)]
    degree: usize,
    /// Of a NURBS curve, one for each point. Without them all count alike.
    #[param(default = [], read_only)]
    weights: Vec<f64>,
    /// Of a NURBS curve. Without them it goes evenly from its first point to its last.
    #[param(default = [], read_only)]
    knots: Vec<f64>,
    /// Lines, arcs and clothoids, one after the other. A `curvature` is 0 and stays as it is, unless it is given.
    #[param(default = [], read_only)]
    arcs: Vec<line::Arc>,
    /// Where the arcs start.
    #[param(default = Vec3::ZERO, unit = "m", read_only)]
    position: Vec3,
    /// The same.
    #[param(default = 0.0, unit = "rad", range = -1e6..=1e6, read_only)]
    heading: f64,
    /// From its start to its end.
    #[field(unit = "m")]
    length: f64,
    line: Option<Arc<Line>>,
}

impl Behavior for Path {
    const STEPS: bool = false;

    fn describe(ty: ObjectType) -> Result<ObjectType, Fault> {
        let s = Field::param("s", Type::Number(Dimension::LENGTH));
        let position_at = Function::query("position_at", |world, arguments| Ok(node(world, arguments)?.point))
            .doc("The point at a distance from its start.")
            .param(s.clone())
            .returns(Type::Vector(Dimension::LENGTH));
        let heading_at = Function::query("heading_at", |world, arguments| Ok(node(world, arguments)?.heading))
            .doc("The heading at a distance from its start.")
            .param(s)
            .returns(Type::Number(Dimension::ANGLE));
        Ok(ty
            .refine("points", |points| points.checked_by(check_points))
            .refine("arcs", |arcs| arcs.checked_by(check_arcs))
            .refine("position", |position| position.checked_by(check_point))
            .method(position_at)
            .method(heading_at)
            .drawn(|world, path| {
                let points = Self::line_of(world, Some(path))?.points().collect();
                Ok(vec![Shape::line(points, 0.0).stroke("#d9480f").dashed()])
            }))
    }

    fn init(&mut self, _: &mut Context) -> Result<(), Fault> {
        let line = if self.arcs.is_empty() { self.through_points()? } else { self.along_arcs()? };
        self.length = line.length();
        self.line = Some(Arc::new(line));
        Ok(())
    }
}

impl Path {
    pub fn line_of<'a>(world: &View<'a>, path: Option<Handle>) -> Result<&'a Arc<Line>, Fault> {
        let path = path.ok_or("a path is needed, and this is `none`")?;
        let line = world.object::<Self>(path).and_then(|path| path.line.as_ref());
        line.ok_or_else(|| format!("{} has been destroyed, or is stepping", world.name(path)).into())
    }

    fn through_points(&self) -> Result<Line, Fault> {
        let count = self.points.len();
        if count == 0 {
            return Err("a path needs `points` or `arcs`".into());
        }
        if self.position != Vec3::ZERO || self.heading != 0.0 {
            return Err("`position` and `heading` say where `arcs` start, and do not move `points`".into());
        }
        if !self.headed.is_empty() {
            return self.partly_headed();
        }
        if !self.headings.is_empty() && (self.headings.len() != count || !self.headings.iter().all(|h| h.is_finite())) {
            return Err(format!("`headings` needs a finite angle for each of the {count} points").into());
        }
        if self.degree == 1 && self.weights.is_empty() && self.knots.is_empty() {
            let mut line = Line::through(&self.points, &self.headings)?;
            line.corner = self.corner;
            return Ok(line);
        }
        Line::of_nurbs(Nurbs::new(&self.points, self.degree, &self.weights, &self.knots)?, &self.headings)
    }

    fn partly_headed(&self) -> Result<Line, Fault> {
        if self.degree > 1 || !self.weights.is_empty() || !self.knots.is_empty() {
            return Err("only a polyline takes `headed`".into());
        }
        if self.headings.len() != self.headed.len() || !self.headings.iter().all(|heading| heading.is_finite()) {
            return Err("`headings` needs a finite angle for each index in `headed`".into());
        }
        let mut headings = vec![None; self.points.len()];
        for (&index, &heading) in self.headed.iter().zip(&self.headings) {
            *headings.get_mut(index).ok_or_else(|| format!("`headed` names point {index}, and there is none"))? =
                Some(heading);
        }
        let mut line = Line::with_some_headings(&self.points, headings)?;
        line.corner = self.corner;
        Ok(line)
    }

    fn along_arcs(&self) -> Result<Line, Fault> {
        let has_points = [
            self.points.len(),
            self.headings.len() + self.headed.len(),
            self.weights.len(),
            self.knots.len(),
            self.degree - 1,
        ] != [0; 5];
        if has_points {
            return Err(
                "a path with `arcs` takes no `points`, nor their `headings`, `degree`, `weights` or `knots`".into()
            );
        }
        Line::of_arcs(self.position, self.heading, &self.arcs)
    }
}

fn check_points(points: &Value) -> Result<(), Fault> {
    let points = points.parts();
    if points.len() == 1 {
        return Err("a path needs at least two points, and this has one".into());
    }
    points.into_iter().try_for_each(check_point)
}

fn check_arcs(arcs: &Value) -> Result<(), Fault> {
    Vec::<line::Arc>::from_value(arcs.clone()).unwrap_or_default().iter().try_for_each(line::Arc::check)
}

fn node(world: &View, arguments: &Arguments) -> Result<Node, Fault> {
    let line = Path::line_of(world, arguments.get("self")?)?;
    let s: f64 = arguments.get("s")?;
    if !(-SAME_S..=line.length() + SAME_S).contains(&s) {
        return Err(format!("the path has no s = {s} m: it runs from 0 m to {} m", line.length()).into());
    }
    Ok(line.at(s))
}
