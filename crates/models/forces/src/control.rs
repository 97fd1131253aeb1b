//! Control objects: the points, lines and areas that plans refer to.

use sdl::{Arguments, Behavior, Context, Fault, Field, Function, Handle, ObjectType, Type, Vec3, View, Wiring, params};

use crate::entity::Entity;
use crate::geometry::{Segment, check_points, polygon_contains};
use crate::marking::MarkingKind;
use crate::queries::with_global_id;
use crate::system::Forces;

// The super-type 0 keeps these apart from individuals and units. The kinds 16, 17 and 18 are points, lines and areas.

const WAYPOINT_TYPE: &str = "0 (16 0 0 1 0 0 0)";
const PHASE_LINE_TYPE: &str = "0 (17 0 0 1 0 0 0)";
const ROUTE_TYPE: &str = "0 (17 0 0 2 0 0 0)";
const AREA_TYPE: &str = "0 (18 0 0 1 0 0 0)";

/// The name of each type of control object, with its object type.
pub const TYPES: [(&str, &str); 4] =
    [("Waypoint", WAYPOINT_TYPE), ("PhaseLine", PHASE_LINE_TYPE), ("Route", ROUTE_TYPE), ("Area", AREA_TYPE)];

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
        Ok(add_getters(ty, WAYPOINT_TYPE).preset("solid", false))
    }

    fn init(&mut self, context: &mut Context) -> Result<(), Fault> {
        init_marking(&mut self.marking, context)?;
        self.written(context, "marking")
    }

    fn written(&mut self, context: &mut Context, _field: &str) -> Result<(), Fault> {
        take_marking(&self.marking, context)
    }

    fn destroyed(&mut self, context: &mut Context) {
        forget_marking(context);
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
        Ok(add_getters(ty, ROUTE_TYPE))
    }

    fn init(&mut self, context: &mut Context) -> Result<(), Fault> {
        init_marking(&mut self.marking, context)?;
        self.written(context, "points")
    }

    fn written(&mut self, context: &mut Context, _field: &str) -> Result<(), Fault> {
        check_points(&self.points, 1)?;
        take_marking(&self.marking, context)
    }

    fn destroyed(&mut self, context: &mut Context) {
        forget_marking(context);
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
        Ok(add_getters(ty, AREA_TYPE).method(contains))
    }

    fn init(&mut self, context: &mut Context) -> Result<(), Fault> {
        init_marking(&mut self.marking, context)?;
        self.written(context, "points")
    }

    fn written(&mut self, context: &mut Context, _field: &str) -> Result<(), Fault> {
        check_points(&self.points, 3)?;
        take_marking(&self.marking, context)
    }

    fn destroyed(&mut self, context: &mut Context) {
        forget_marking(context);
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
        let restore = Function::command("restore_crossings", restore_crossings)
            .doc("For an order of battle: notes that these have crossed it.")
            .param(Field::param("entities", Type::list(Type::object("Entity"))));
        Ok(add_getters(ty, PHASE_LINE_TYPE).method(crossed).method(restore))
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
        take_marking(&self.marking, context)?;
        if let Some(line) = context.handle() {
            context.system::<Forces>()?.crossings.place_line(line, Segment { from: self.a, to: self.b });
        }
        Ok(())
    }

    fn destroyed(&mut self, context: &mut Context) {
        forget_marking(context);
        if let Some(line) = context.handle()
            && let Ok(forces) = context.system::<Forces>()
        {
            forces.crossings.remove_line(line);
        }
    }

    fn wiring(&self, world: &View, own: Handle) -> Vec<Wiring> {
        let mut entities = Forces::of(world).map(|forces| forces.crossings.crossed_by(own)).unwrap_or_default();
        entities.retain(|&entity| world.object::<Entity>(entity).is_some_and(Behavior::is_saved));
        if entities.is_empty() {
            return Vec::new();
        }
        vec![Wiring::Call(own, "restore_crossings".into(), params![entities = entities])]
    }
}

fn restore_crossings(context: &mut Context, arguments: &Arguments) -> Result<(), Fault> {
    let line = arguments.get("self")?;
    let entities: Vec<Option<Handle>> = arguments.get("entities")?;
    for entity in entities.into_iter().flatten() {
        context.system::<Forces>()?.crossings.note_crossing(entity, line);
    }
    Ok(())
}

fn add_getters(ty: ObjectType, object_type: &'static str) -> ObjectType {
    let field = Field::state("object_type", Type::String).doc(&format!("It is always `{object_type}`."));
    with_global_id(ty).getter(field, move |_, _| Ok(object_type))
}

/// A control object's marking has room for a whole name, so a default one needs no number to set it apart.
fn init_marking(marking: &mut String, context: &Context) -> Result<(), Fault> {
    MarkingKind::ControlObject.init(marking, context, |_| false)
}

/// Checks a marking and indexes the object by it. Call it after the other checks, so that an error leaves no trace.
fn take_marking(marking: &str, context: &mut Context) -> Result<(), Fault> {
    MarkingKind::ControlObject.check(marking, &context.world())?;
    if let Some(object) = context.handle() {
        context.system::<Forces>()?.control_markings.set(object, marking);
    }
    Ok(())
}

fn forget_marking(context: &mut Context) {
    if let Some(object) = context.handle()
        && let Ok(forces) = context.system::<Forces>()
    {
        forces.control_markings.remove(object);
    }
}
