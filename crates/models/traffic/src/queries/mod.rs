//! The functions with which scripts ask about roads and traffic.

mod map;
mod margin;
mod measures;

pub use margin::margin_of_crashed;
use sdl::{Fault, Function};

pub fn functions() -> Result<Vec<Function>, Fault> {
    Ok([map::functions()?, measures::functions()?].concat())
}
