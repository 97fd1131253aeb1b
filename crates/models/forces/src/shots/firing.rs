//! The methods by which an entity fires.

use sdl::{Arguments, Context, Data, Dimension, Fault, Field, Function, Handle, ObjectType, Type, Vec3, View};

use super::{Flight, MAX_SHOTS, Shot, Shots, result_number};
use crate::entity::Entity;
use crate::entity_type::{INDIVIDUAL, Pattern};
use crate::geometry::check_points;
use crate::pdu::{Address, Exercise, RESULTS, ShotReport, Stage};
use crate::system::Forces;

pub fn add_methods(ty: ObjectType) -> Result<ObjectType, Fault> {
    let at_target = Function::command("fire_at", fire_at)
        .doc("Fires a shot that detonates where the target then is.")
        .param(Field::param("target", Type::object("Entity")));
    let at_place = Function::command("fire_at_place", fire_at_place)
        .doc("Fires a shot that detonates there.")
        .param(Field::param("position", Type::Vector(Dimension::LENGTH)));
    Ok(ty.method(with_shot_parameters(at_target, "hit")?).method(with_shot_parameters(at_place, "ground")?))
}

fn with_shot_parameters(method: Function, result: &str) -> Result<Function, Fault> {
    let speed = Field::param("speed", f64::ty()?).unit("m/s")?.default(1000.0).range(1e-3..=3e8);
    Ok(method
        .param(Field::param("munition", Type::String).default("munition"))
        .param(speed)
        .param(Field::param("result", Type::String).default(result).one_of(RESULTS))
        .param(Field::param("rounds", Type::Int).default(1).range(1..=i32::from(u16::MAX))))
}

fn fire_at(context: &mut Context, arguments: &Arguments) -> Result<(), Fault> {
    let target: Option<Handle> = arguments.get("target")?;
    let world = context.world();
    let Some(target) = target.filter(|&target| world.exists(target)) else {
        return Err(Fault::from("the target does not exist").hint("test it with `exists` first"));
    };
    let aim = world.position(target)?;
    fire(Some(target), aim, context, arguments)
}

fn fire_at_place(context: &mut Context, arguments: &Arguments) -> Result<(), Fault> {
    fire(None, arguments.get("position")?, context, arguments)
}

fn fire(target: Option<Handle>, aim: Vec3, context: &mut Context, arguments: &Arguments) -> Result<(), Fault> {
    let shooter = arguments.get("self")?;
    let world = context.world();
    check_shooter(shooter, target, &world)?;
    let muzzle = world.position(shooter)?;
    check_points(&[muzzle, aim], 1)?;
    let speed: f64 = arguments.get("speed")?;
    let result = result_number(&arguments.get::<String>("result")?);
    let range = (aim - muzzle).norm();
    let now = world.time();
    let exercise = Exercise::of(&world)?;
    let mut report = ShotReport {
        stage: Stage::Fire { range },
        event: exercise.local_address(0, false),
        shooter: address_of(shooter, &exercise, &world).unwrap_or_default(),
        target: target.and_then(|target| address_of(target, &exercise, &world)).unwrap_or_default(),
        munition: munition(&arguments.get::<String>("munition")?)?,
        rounds: arguments.get::<u32>("rounds")? as u16,
        position: muzzle,
        velocity: if range > 0.0 { (aim - muzzle) / range * speed } else { Vec3::ZERO },
    };

    context.with_system(|shots: &mut Shots, context| {
        if shots.in_flight.len() == MAX_SHOTS {
            return Err(format!("at most {MAX_SHOTS} shots can be in flight").into());
        }
        // The number 0 means no event, so the count starts again at 1.
        shots.last_event_number = shots.last_event_number % u16::MAX + 1;
        report.event.number = shots.last_event_number;
        let landing = ShotReport { stage: Stage::Detonation { result }, position: aim, ..report };
        let detonation = Shot { report: landing, shooter: Some(shooter), target };
        shots.in_flight.push(Flight { detonation, landing_time: now + range / speed });
        shots.outbox.push(report.clone(), now);
        shots.tell(Shot { report, shooter: Some(shooter), target }, context);
        Ok(())
    })
}

fn check_shooter(shooter: Handle, target: Option<Handle>, world: &View) -> Result<(), Fault> {
    let entity = world.object::<Entity>(shooter).ok_or("this needs an entity")?;
    if entity.remote {
        return Err(
            Fault::from("a remote entity cannot be told to fire").hint("the application that simulates it decides")
        );
    }
    if entity.is_wreck {
        return Err("a wreck cannot fire".into());
    }
    if target == Some(shooter) {
        return Err("it cannot fire at itself".into());
    }
    Ok(())
}

fn munition(text: &str) -> Result<Pattern, Fault> {
    let munition = Pattern::parse(text)?.concrete();
    if munition.0[0] != INDIVIDUAL {
        let fault = Fault::from(format!("the munition {text:?} is no individual"));
        return Err(fault.hint("write the seven fields of DIS, as in \"2 2 225 2 13 0 0\""));
    }
    Ok(munition)
}

/// A remote entity that a script has made has no address.
fn address_of(handle: Handle, exercise: &Exercise, world: &View) -> Option<Address> {
    let entity = world.object::<Entity>(handle)?;
    if let Some(heard) = &entity.last_heard {
        return Some(heard.address);
    }
    let number = world.system::<Forces>()?.network.number_of(handle).ok()?;
    Some(exercise.local_address(number, entity.ty.is_unit()))
}
