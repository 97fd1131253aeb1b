//! The functions with which scripts ask about roads and traffic.

mod map;
mod measures;

use sdl::{Fault, Function};

pub fn functions() -> Result<Vec<Function>, Fault> {
    Ok([map::functions()?, measures::functions()?].concat())
}
