//! The object types and functions that every scenario has.
//!
//! This crate is internal and may change in any release. Hosts depend on `sdl-lang`.

extern crate sdl_sim as sdl;

mod mechanical_bull;
mod outline;
mod resource;
mod simple_entity;

use sdl::{Fault, Function, ObjectType};

pub fn types() -> Result<Vec<ObjectType>, Fault> {
    Ok(vec![
        ObjectType::of::<simple_entity::SimpleEntity>()?,
        ObjectType::of::<mechanical_bull::MechanicalBull>()?,
        ObjectType::of::<resource::Resource>()?,
    ])
}

pub fn functions() -> Vec<Function> {
    outline::functions()
}
