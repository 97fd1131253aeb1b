//! What `scenario(…)` says about the exercise.

use sdl::{Data, Dimension, Fault, Field, Type};

/// Where on the earth x, y and z are zero.
#[derive(Clone, Copy, Default, sdl::Data)]
pub struct Origin {
    #[param(unit = "rad", range = -std::f64::consts::FRAC_PI_2..=std::f64::consts::FRAC_PI_2)]
    pub latitude: f64,
    #[param(unit = "rad", range = -std::f64::consts::TAU..=std::f64::consts::TAU)]
    pub longitude: f64,
    /// The height above the WGS 84 ellipsoid.
    #[param(default, unit = "m", range = -1e6..=1e8)]
    pub height: f64,
}

pub fn settings() -> Result<Vec<Field>, Fault> {
    let standard = dis_rs::VariableParameters::default();
    // The standard's time-outs are whole seconds. They are rounded, because its multiplier is only an `f32`.
    let timeout = |name, heartbeat: f32| {
        let seconds = f64::from(heartbeat * standard.HBT_TIMEOUT_MPLIER).round();
        Field::param(name, Type::Number(Dimension::TIME)).default(seconds).range(0.0..=f64::INFINITY)
    };
    Ok(vec![
        Field::param("protocol", Type::String).default("none").one_of(["none", "dis", "hla"]),
        Field::param("exercise", Type::Int).default(1).range(1..=255),
        Field::param("origin", Origin::ty()?).default(Origin::default()),
        timeout("moving_timeout", standard.HBT_ESPDU_PLATFORM_LAND),
        // This one heartbeat is given in minutes.
        timeout("stationary_timeout", 60.0 * standard.HBT_STATIONARY),
        timeout("unit_timeout", standard.HBT_PDU_AGGREGATE_STATE),
    ])
}
