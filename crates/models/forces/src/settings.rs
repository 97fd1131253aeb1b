//! What `scenario(…)` says about the exercise.

use sdl::{Data, Fault, Field, Type};

/// Where on the earth x, y and z are zero.
#[derive(Clone, Copy, Default, sdl::Data)]
pub struct Origin {
    #[param(unit = "rad", range = -std::f64::consts::FRAC_PI_2..=std::f64::consts::FRAC_PI_2)]
    pub latitude: f64,
    #[param(unit = "rad", range = -std::f64::consts::TAU..=std::f64::consts::TAU)]
    pub longitude: f64,
    /// Above the WGS 84 ellipsoid.
    #[param(default, unit = "m", range = -1e6..=1e8)]
    pub height: f64,
}

pub fn settings() -> Result<Vec<Field>, Fault> {
    Ok(vec![
        Field::param("protocol", Type::String).default("none").one_of(["none", "dis", "hla"]),
        Field::param("exercise", Type::Int).default(1).range(1..=255),
        Field::param("origin", Origin::ty()?).default(Origin::default()),
    ])
}
