//! The functions by which scripts hear of fire and detonations.

use sdl::{Data, Fault, Function, Handle, Vec3, View};

use super::{Shot, Shots};
use crate::pdu::{RESULTS, Stage};

#[derive(sdl::Data)]
struct Fire {
    #[param(of = "Entity")]
    shooter: Option<Handle>,
    #[param(of = "Entity")]
    target: Option<Handle>,
    munition: String,
    rounds: u32,
    #[param(unit = "m")]
    position: Vec3,
    #[param(unit = "m/s")]
    velocity: Vec3,
}

#[derive(sdl::Data)]
struct Detonation {
    #[param(of = "Entity")]
    shooter: Option<Handle>,
    #[param(of = "Entity")]
    target: Option<Handle>,
    munition: String,
    rounds: u32,
    #[param(unit = "m")]
    position: Vec3,
    result: String,
}

pub fn functions() -> Result<Vec<Function>, Fault> {
    Ok(vec![
        Function::query("fires", |world, _| Ok(fires(world)))
            .doc("The shots that have been fired in the instant before, here or on the network.")
            .returns(Vec::<Fire>::ty()?),
        Function::query("detonations", |world, _| Ok(detonations(world)))
            .doc("The shots that have detonated since the instant before, here or on the network.")
            .returns(Vec::<Detonation>::ty()?),
    ])
}

fn fires(world: &View) -> Vec<Fire> {
    let mut fires = Vec::new();
    for Shot { report, shooter, target } in heard(world) {
        if let Stage::Fire { .. } = report.stage {
            fires.push(Fire {
                shooter: living(*shooter, world),
                target: living(*target, world),
                munition: report.munition.to_string(),
                rounds: report.rounds.into(),
                position: report.position,
                velocity: report.velocity,
            });
        }
    }
    fires
}

fn detonations(world: &View) -> Vec<Detonation> {
    let mut detonations = Vec::new();
    for Shot { report, shooter, target } in heard(world) {
        if let Stage::Detonation { result } = report.stage {
            detonations.push(Detonation {
                shooter: living(*shooter, world),
                target: living(*target, world),
                munition: report.munition.to_string(),
                rounds: report.rounds.into(),
                position: report.position,
                result: RESULTS[result].into(),
            });
        }
    }
    detonations
}

fn heard<'a>(world: &View<'a>) -> &'a [Shot] {
    world.system::<Shots>().map_or(&[], |shots| &shots.heard)
}

/// An entity that is gone is `none`, as one is that the network names and has never described.
fn living(entity: Option<Handle>, world: &View) -> Option<Handle> {
    entity.filter(|&entity| world.exists(entity))
}
