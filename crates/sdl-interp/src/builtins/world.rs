//! Functions that find, create and measure objects, and the two by which an order of battle restores them.

use sdl_sim::engine::{Datum, FieldId, TypeId, World};
use sdl_sim::{Dimension, Handle, Type};
use sdl_syntax::Diagnostic;

use super::Takes::{Anything, OfType, TypeName};
use super::{Builtin, STRING, optional, required};
use crate::arithmetic::Binary;
use crate::bytecode::DriverCall;
use crate::check::Call;
use crate::check::effects::Effect;
use crate::typed::{Expr, Kind};

const LENGTH: Type = Type::Number(Dimension::LENGTH);
const POSITION: Type = Type::Vector(Dimension::LENGTH);

const POPULATION: &str = "The living objects of a type and those derived from it, in id order, or their number.";
const AS_A_TYPE: &str = "The object with this name, or this object, as a `T`; otherwise `none`.";
const RESTORING: &str = "For an order of battle: between the two, `create` computes no default and runs no `on init`.";

pub const BUILTINS: &[Builtin] = &[
    Builtin {
        name: "all",
        parameters: &[required("T", TypeName)],
        effect: Some(Effect::ReadsWorld),
        doc: POPULATION,
        body: |call| {
            let ty = call.object_type;
            let list = Type::list(call.handle_type());
            call.run(list, move |run| {
                let objects = run.world().all(ty);
                run.charge_for_sorting(objects.len());
                Ok(Datum::Words(objects.as_slice().into()))
            })
        },
    },
    Builtin {
        name: "count",
        parameters: &[required("T", TypeName)],
        effect: Some(Effect::ReadsWorld),
        doc: POPULATION,
        body: |call| {
            let ty = call.object_type;
            call.run(Type::Int, move |run| Ok(Datum::Word(run.world().count(ty) as u64)))
        },
    },
    Builtin {
        name: "nearby",
        parameters: &[
            required("T", TypeName),
            required("position", OfType(|| POSITION)),
            required("radius", OfType(|| LENGTH)),
        ],
        effect: Some(Effect::ReadsWorld),
        doc: "The objects whose centres are within the radius, its edge and the caller included, in id order.",
        body: nearby,
    },
    Builtin {
        name: "by_uuid",
        parameters: &[required("T", TypeName), required("uuid", STRING)],
        effect: Some(Effect::ReadsWorld),
        doc: "The object with this UUID, as a `T`; otherwise `none`.",
        body: |call| {
            let ty = call.object_type;
            let handle = call.handle_type();
            call.run(handle, move |run| {
                let found = run.world().view().find_uuid(run.arguments[0].text());
                Ok(handle_if_of_type(found.unwrap_or(Handle::NONE), ty, run.world()))
            })
        },
    },
    Builtin {
        name: "find",
        parameters: &[required("T", TypeName), required("name", STRING)],
        effect: Some(Effect::ReadsWorld),
        doc: AS_A_TYPE,
        body: |call| {
            let ty = call.object_type;
            let handle = call.handle_type();
            call.run(handle, move |run| {
                let found = run.world().find(run.arguments[0].text());
                Ok(handle_if_of_type(found.unwrap_or(Handle::NONE), ty, run.world()))
            })
        },
    },
    Builtin {
        name: "cast",
        parameters: &[required("T", TypeName), required("object", OfType(|| Type::object("Object")))],
        effect: Some(Effect::ReadsWorld),
        doc: AS_A_TYPE,
        body: |call| {
            let ty = call.object_type;
            let handle = call.handle_type();
            call.run(handle, move |run| {
                Ok(handle_if_of_type(Handle::from_bits(run.arguments[0].word()), ty, run.world()))
            })
        },
    },
    Builtin {
        name: "create_by_name",
        parameters: &[required("T", TypeName), required("type_name", STRING), optional("parameters", Anything)],
        effect: Some(Effect::Creates),
        doc: "Creates an object of the type with this name, which is or derives from `T`, from a record of parameters.",
        body: create_by_name,
    },
    Builtin {
        name: "exists",
        parameters: &[required("handle", Anything)],
        effect: Some(Effect::ReadsWorld),
        doc: "Whether an object, a task or a monitor is alive.",
        body: |call| match call.ty(0) {
            Type::Object(_) | Type::Task | Type::None => {
                call.expand(Type::Bool, |[handle]| Kind::Exists(Box::new(handle)))
            }
            _ => call.refuse(0, "an object or a task"),
        },
    },
    Builtin {
        name: "distance",
        parameters: &[required("a", Anything), required("b", Anything)],
        effect: Some(Effect::ReadsWorld),
        doc: "The distance between the centres of two objects.",
        body: |mut call| {
            let [a, b] = call.take();
            let ends = [position_of(a, &mut call)?, position_of(b, &mut call)?];
            let between = Expr::new(Kind::Componentwise(Binary::Subtract, Box::new(ends)), POSITION, call.span);
            Some(Expr::new(Kind::Norm(Box::new(between)), LENGTH, call.span))
        },
    },
    Builtin {
        name: "begin_restoring",
        parameters: &[],
        effect: Some(Effect::Restores),
        doc: RESTORING,
        body: |call| call.call_driver(DriverCall::BeginRestoring),
    },
    Builtin {
        name: "end_restoring",
        parameters: &[required("parts", OfType(|| Type::list(Type::list(Type::object("Object")))))],
        effect: Some(Effect::Restores),
        doc: RESTORING,
        body: |call| call.call_driver(DriverCall::EndRestoring),
    },
];

fn nearby(call: Call) -> Option<Expr> {
    let ty = call.object_type;
    let handle = call.handle_type();
    if !call.checker.may_derive_from(ty, TypeId::PERCEIVABLE) {
        let message = format!("`{handle}` has no position, so `nearby` cannot find it");
        let error = Diagnostic::error(call.object_type_span, message);
        call.checker.report(error.hint("only `Perceivable`, and the types that derive from it, have one"));
        return None;
    }
    call.checker.note_read_of_others(FieldId::POSITION, call.span);
    call.run(Type::list(handle), move |run| {
        let objects = run.world().nearby(ty, run.arguments[0].vector().into(), run.arguments[1].float())?;
        run.charge_for_sorting(objects.len());
        Ok(Datum::Words(objects.as_slice().into()))
    })
}

fn create_by_name(mut call: Call) -> Option<Expr> {
    let record_type = call.arguments[2].as_ref().map(|record| record.ty.clone());
    if !matches!(record_type, None | Some(Type::Record(_))) {
        return call.refuse(2, "a record of parameters");
    }
    let create = DriverCall::CreateByName(call.object_type, record_type);
    Some(Expr::driver_call(create, call.take_all(), call.handle_type(), call.span))
}

fn handle_if_of_type(object: Handle, ty: TypeId, world: &World) -> Datum {
    let handle = if world.is_a(object, ty) { object } else { Handle::NONE };
    Datum::Word(handle.bits())
}

fn position_of(object: Expr, call: &mut Call) -> Option<Expr> {
    let span = object.span;
    if let Type::Vector(_) = object.ty {
        let error =
            Diagnostic::error(span, format!("`{}` takes two objects, but this is `{}`", call.name(), object.ty));
        call.checker.report(error.hint("the distance between two points is `norm(a - b)`"));
        return None;
    }
    let object = call.checker.coerce(object, &Type::object("Perceivable")).unless_broken()?;
    Some(call.checker.read_field(object, FieldId::POSITION, span))
}
