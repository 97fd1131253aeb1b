//! Control objects: the points, lines and areas that plans refer to.

use sdl::{Behavior, Context, Fault, Field, Function, Handle, ObjectType, Type, Vec3, View};

use crate::entity::Entity;
use crate::look_up::with_global_id;
use crate::marking::Bearer;
use crate::system::Forces;
use crate::{Map, Set};

/// In metres, well past the moon. Beyond it a float could no longer tell whether an entity has arrived.
pub const FARTHEST: f64 = 1e9;

/// A named point.
#[derive(Clone, sdl::Object)]
#[object(base = "Perceivable")]
pub struct Waypoint {
    /// It need not be unique.
    #[param(computed = "the name, shortened to fit")]
    marking: String,
}

impl Behavior for Waypoint {
    const STEPS: bool = false;

    fn describe(ty: ObjectType) -> Result<ObjectType, Fault> {
        Ok(with_global_id(ty))
    }

    fn init(&mut self, context: &mut Context) -> Result<(), Fault> {
        Bearer::ControlObject.settle(&mut self.marking, context, |_| false)
    }

    fn written(&mut self, context: &mut Context, _field: &str) -> Result<(), Fault> {
        Bearer::ControlObject.check(&self.marking, &context.world())
    }
}

/// Points to go through, for `move_along` and `patrol`.
#[derive(Clone, sdl::Object)]
pub struct Route {
    /// At least one. A task keeps those that it was started with.
    #[param(unit = "m")]
    points: Vec<Vec3>,
    /// It need not be unique.
    #[param(computed = "the name, shortened to fit")]
    marking: String,
}

impl Behavior for Route {
    const STEPS: bool = false;

    fn describe(ty: ObjectType) -> Result<ObjectType, Fault> {
        Ok(with_global_id(ty))
    }

    fn init(&mut self, context: &mut Context) -> Result<(), Fault> {
        Bearer::ControlObject
            .settle(&mut self.marking, context, |_| false)
            .and_then(|()| self.written(context, "points"))
    }

    fn written(&mut self, context: &mut Context, _field: &str) -> Result<(), Fault> {
        check_points(&self.points, 1).and_then(|()| Bearer::ControlObject.check(&self.marking, &context.world()))
    }
}

/// A polygon, in plan.
#[derive(Clone, sdl::Object)]
pub struct Area {
    /// Its corners, at least three, either way round.
    #[param(unit = "m")]
    points: Vec<Vec3>,
    /// It need not be unique.
    #[param(computed = "the name, shortened to fit")]
    marking: String,
}

impl Behavior for Area {
    const STEPS: bool = false;

    fn describe(ty: ObjectType) -> Result<ObjectType, Fault> {
        let contains = Function::query("contains", |world, arguments| {
            let corners: Vec<Vec3> = world.get(arguments.get("self")?, "points")?;
            Ok(encloses(&corners, world.position(arguments.get("entity")?)?))
        });
        let contains = contains.doc("Whether its centre is inside, or on the edge.").returns(Type::Bool);
        let contains = contains.reads("Area", &["points"]).reads("Perceivable", &["position"]);
        Ok(with_global_id(ty).method(contains.param(Field::param("entity", Type::object("Perceivable")))))
    }

    fn init(&mut self, context: &mut Context) -> Result<(), Fault> {
        Bearer::ControlObject
            .settle(&mut self.marking, context, |_| false)
            .and_then(|()| self.written(context, "points"))
    }

    fn written(&mut self, context: &mut Context, _field: &str) -> Result<(), Fault> {
        check_points(&self.points, 3).and_then(|()| Bearer::ControlObject.check(&self.marking, &context.world()))
    }
}

/// A segment, in plan, that remembers who has crossed it.
#[derive(Clone, sdl::Object)]
pub struct PhaseLine {
    /// One end.
    #[param(unit = "m")]
    a: Vec3,
    /// The other.
    #[param(unit = "m")]
    b: Vec3,
    /// It need not be unique.
    #[param(computed = "the name, shortened to fit")]
    marking: String,
}

impl Behavior for PhaseLine {
    const STEPS: bool = false;

    fn describe(ty: ObjectType) -> Result<ObjectType, Fault> {
        let crossed = Function::query("crossed", |world, arguments| {
            let (line, entity): (Handle, Handle) = (arguments.get("self")?, arguments.get("entity")?);
            if !world.exists(entity) {
                return Err(format!("cannot ask about {}, which has been destroyed", world.name(entity)).into());
            }
            Ok(Forces::of(world)?.crossings.0.get(&line).is_some_and(|crossers| crossers.contains(&entity)))
        });
        let crossed = crossed.doc("Whether its centre has passed or jumped through, either way.").returns(Type::Bool);
        Ok(with_global_id(ty).method(crossed.param(Field::param("entity", Type::object("Entity")))))
    }

    fn init(&mut self, context: &mut Context) -> Result<(), Fault> {
        Bearer::ControlObject
            .settle(&mut self.marking, context, |_| false)
            .and_then(|()| self.written(context, "a"))?;
        let line = context.handle().map(|line| (line, Set::default()));
        context.system::<Forces>().map(|forces| forces.crossings.0.extend(line))
    }

    fn written(&mut self, context: &mut Context, _field: &str) -> Result<(), Fault> {
        if (self.a.x, self.a.y) == (self.b.x, self.b.y) {
            return Err("the ends of a phase line must differ".into());
        }
        check_points(&[self.a, self.b], 2).and_then(|()| Bearer::ControlObject.check(&self.marking, &context.world()))
    }

    fn destroyed(&mut self, context: &mut Context) {
        if let (Some(line), Ok(forces)) = (context.handle(), context.system::<Forces>()) {
            forces.crossings.0.swap_remove(&line);
        }
    }
}

/// Who has crossed each phase line.
#[derive(Clone, Default)]
pub struct Crossings(Map<Handle, Set<Handle>>);

impl Crossings {
    /// Takes in the last step.
    pub fn note(&mut self, world: &View) {
        let with_ends = |(&line, crossers)| world.object::<PhaseLine>(line).map(|line| (line.a, line.b, crossers));
        let mut lines: Vec<(_, _, &mut Set<_>)> = self.0.iter_mut().filter_map(with_ends).collect();
        if lines.is_empty() {
            return;
        }
        for (handle, &Entity { stepped_from: from, stepped_to: to, .. }) in world.objects::<Entity>() {
            for (a, b, crossers) in &mut lines {
                if crosses([from, to], [*a, *b]) {
                    crossers.insert(handle);
                }
            }
        }
    }

    /// Takes in a jump at an instant. The entity must still know where it was.
    pub fn note_jump(&mut self, entity: Handle, to: Vec3, world: &View) {
        if let Some(from) = world.object::<Entity>(entity).and_then(Entity::settled_position) {
            self.note_stretch(entity, [from, to], world);
        }
    }

    pub fn note_stretch(&mut self, entity: Handle, stretch: [Vec3; 2], world: &View) {
        for (&line, crossers) in &mut self.0 {
            if world.object::<PhaseLine>(line).is_some_and(|line| crosses(stretch, [line.a, line.b])) {
                crossers.insert(entity);
            }
        }
    }

    pub fn forget(&mut self, entity: Handle) {
        self.0.values_mut().for_each(|crossers| _ = crossers.swap_remove(&entity));
    }
}

pub fn check_points(points: &[Vec3], fewest: usize) -> Result<(), Fault> {
    if points.len() < fewest {
        return Err(format!("`points` has {}, and needs at least {fewest}", points.len()).into());
    }
    match points.iter().all(|point| point.norm() <= FARTHEST) {
        true => Ok(()),
        false => Err(format!("a point must be within {FARTHEST:e} m of the origin").into()),
    }
}

fn crosses([from, to]: [Vec3; 2], [a, b]: [Vec3; 2]) -> bool {
    let (before, after) = (side(a, b, from), side(a, b, to));
    before != 0.0 && before * after <= 0.0 && side(from, to, a) * side(from, to, b) <= 0.0
}

/// Positive to the left of the line from `a` to `b`.
fn side(a: Vec3, b: Vec3, point: Vec3) -> f64 {
    (b.x - a.x) * (point.y - a.y) - (b.y - a.y) * (point.x - a.x)
}

fn encloses(corners: &[Vec3], point: Vec3) -> bool {
    let edges = || corners.iter().copied().zip(corners.iter().copied().cycle().skip(1));
    let is_between = |a: f64, b: f64, own: f64| (a.min(b)..=a.max(b)).contains(&own);
    let is_on = |(a, b): (Vec3, Vec3)| {
        side(a, b, point) == 0.0 && is_between(a.x, b.x, point.x) && is_between(a.y, b.y, point.y)
    };
    let is_to_the_east =
        |&(a, b): &(Vec3, Vec3)| (a.y > point.y) != (b.y > point.y) && (side(a, b, point) > 0.0) == (b.y > a.y);
    edges().any(is_on) || edges().filter(is_to_the_east).count() % 2 == 1
}
