//! Control objects: the points, lines and areas that plans refer to.

use sdl::{Behavior, Context, Fault, Field, Function, Handle, ObjectType, Type, Vec3};

use crate::geometry::{Segment, check_points, polygon_contains};
use crate::marking::MarkingKind;
use crate::queries::with_global_id;
use crate::system::Forces;

/// A named point.
#[derive(Clone, sdl::Object)]
#[object(base = "Perceivable")]
pub struct Waypoint {
    /// A short text that identifies it, and need not be unique.
    #[param(computed = "the name, shortened to fit")]
    marking: String,
}

impl Behavior for Waypoint {
    const STEPS: bool = false;

    fn describe(ty: ObjectType) -> Result<ObjectType, Fault> {
        Ok(with_global_id(ty).preset("solid", false))
    }

    fn init(&mut self, context: &mut Context) -> Result<(), Fault> {
        init_marking(&mut self.marking, context)
    }

    fn written(&mut self, context: &mut Context, _field: &str) -> Result<(), Fault> {
        check_marking(&self.marking, context)
    }
}

/// Points to go through, for `move_along` and `patrol`.
#[derive(Clone, sdl::Object)]
pub struct Route {
    /// Its points, at least one. A task keeps those that it was started with.
    #[param(unit = "m")]
    points: Vec<Vec3>,
    /// A short text that identifies it, and need not be unique.
    #[param(computed = "the name, shortened to fit")]
    marking: String,
}

impl Behavior for Route {
    const STEPS: bool = false;

    fn describe(ty: ObjectType) -> Result<ObjectType, Fault> {
        Ok(with_global_id(ty))
    }

    fn init(&mut self, context: &mut Context) -> Result<(), Fault> {
        init_marking(&mut self.marking, context)?;
        self.written(context, "points")
    }

    fn written(&mut self, context: &mut Context, _field: &str) -> Result<(), Fault> {
        check_points(&self.points, 1)?;
        check_marking(&self.marking, context)
    }
}

/// A polygon, seen from above.
#[derive(Clone, sdl::Object)]
pub struct Area {
    /// Its corners, at least three, either way round.
    #[param(unit = "m")]
    points: Vec<Vec3>,
    /// A short text that identifies it, and need not be unique.
    #[param(computed = "the name, shortened to fit")]
    marking: String,
}

impl Behavior for Area {
    const STEPS: bool = false;

    fn describe(ty: ObjectType) -> Result<ObjectType, Fault> {
        let contains = Function::query("contains", |world, arguments| {
            let corners: Vec<Vec3> = world.get(arguments.get("self")?, "points")?;
            Ok(polygon_contains(&corners, world.position(arguments.get("entity")?)?))
        })
        .doc("Whether the entity's centre is inside, or on the edge.")
        .param(Field::param("entity", Type::object("Perceivable")))
        .returns(Type::Bool)
        .reads("Area", &["points"])
        .reads("Perceivable", &["position"]);
        Ok(with_global_id(ty).method(contains))
    }

    fn init(&mut self, context: &mut Context) -> Result<(), Fault> {
        init_marking(&mut self.marking, context)?;
        self.written(context, "points")
    }

    fn written(&mut self, context: &mut Context, _field: &str) -> Result<(), Fault> {
        check_points(&self.points, 3)?;
        check_marking(&self.marking, context)
    }
}

/// A line between two points, seen from above, that remembers who has crossed it.
#[derive(Clone, sdl::Object)]
pub struct PhaseLine {
    /// One end.
    #[param(unit = "m")]
    a: Vec3,
    /// The other end.
    #[param(unit = "m")]
    b: Vec3,
    /// A short text that identifies it, and need not be unique.
    #[param(computed = "the name, shortened to fit")]
    marking: String,
}

impl Behavior for PhaseLine {
    const STEPS: bool = false;

    fn describe(ty: ObjectType) -> Result<ObjectType, Fault> {
        let crossed = Function::query("crossed", |world, arguments| {
            let entity: Handle = arguments.get("entity")?;
            if !world.exists(entity) {
                return Err(format!("cannot ask about {}, which has been destroyed", world.name(entity)).into());
            }
            Ok(Forces::of(world)?.crossings.has_crossed(entity, arguments.get("self")?))
        })
        .doc("Whether the entity's centre has passed or jumped through it, either way.")
        .param(Field::param("entity", Type::object("Entity")))
        .returns(Type::Bool);
        Ok(with_global_id(ty).method(crossed))
    }

    fn init(&mut self, context: &mut Context) -> Result<(), Fault> {
        init_marking(&mut self.marking, context)?;
        self.written(context, "a")
    }

    fn written(&mut self, context: &mut Context, _field: &str) -> Result<(), Fault> {
        if self.a.x == self.b.x && self.a.y == self.b.y {
            return Err("the ends of a phase line must differ".into());
        }
        check_points(&[self.a, self.b], 2)?;
        check_marking(&self.marking, context)?;
        if let Some(line) = context.handle() {
            context.system::<Forces>()?.crossings.place_line(line, Segment { from: self.a, to: self.b });
        }
        Ok(())
    }

    fn destroyed(&mut self, context: &mut Context) {
        if let Some(line) = context.handle()
            && let Ok(forces) = context.system::<Forces>()
        {
            forces.crossings.remove_line(line);
        }
    }
}

/// Control objects are not indexed by their markings, so a default one never counts as taken.
fn init_marking(marking: &mut String, context: &Context) -> Result<(), Fault> {
    MarkingKind::ControlObject.init(marking, context, |_| false)
}

fn check_marking(marking: &str, context: &Context) -> Result<(), Fault> {
    MarkingKind::ControlObject.check(marking, &context.world())
}
