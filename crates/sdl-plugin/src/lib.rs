//! Model libraries for SDL: object types that a scenario loads at run time, with `use library "name";`.
//!
//! Depend on this crate under the name `sdl`, in a crate of type `cdylib`. Derive [`Object`], implement [`Model`], and
//! list the types in [`export!`]. For C, the header is `include/sdl_model.h`.
//!
//! ```
//! # extern crate sdl_plugin as sdl;
//! use sdl::Vec3;
//!
//! /// Resists motion.
//! #[derive(Clone, sdl::Object)]
//! #[object(name = "Fluid.Drag")]
//! struct Drag {
//!     #[param(default = 1.0, unit = "kg/m", range = 0.0..=1e6)]
//!     coefficient: f64,
//!     #[field(input, unit = "m/s")]
//!     vel: Vec3,
//!     #[field(output, unit = "N")]
//!     force: Vec3,
//! }
//!
//! impl sdl::Model for Drag {
//!     fn outputs(&mut self, _time: f64) {
//!         self.force = self.vel * (-self.coefficient * self.vel.norm());
//!     }
//! }
//!
//! sdl::export!(Drag);
//! # fn main() {}
//! ```
#![warn(missing_docs)]

#[doc(hidden)]
pub mod abi;
#[doc(hidden)]
pub mod export;
mod kind;
mod load;
mod raw;
mod slot;

pub use sdl_sim::{Fault, Object, Vec3};
// The code that `#[derive(Object)]` generates names these.
#[doc(hidden)]
pub use sdl_sim::{Data, Field, ObjectType, Value};

/// The other side of the ABI: finding a library, loading it, and calling its types. A library needs none of it.
pub mod loader {
    pub use crate::kind::Kind;
    pub use crate::load::{find, load};
    pub use crate::slot::Slot;
}

/// What the objects of a library's type do. Every method is optional, and may be called on any thread.
///
/// The engine keeps the fields, and builds the struct anew for each call. So each field has `#[param]` or `#[field]`,
/// and is an `f64`, an `i64`, a `bool`, a [`Vec3`], or a `String` of up to 255 bytes. A panic is a run-time error.
///
/// A type with a field that is marked `state`, `input` or `output` is continuous, and has `outputs` and `rates`. Any
/// other has a `step`. With `#[object(base = "Perceivable")]`, a `position` and a `heading` stand for the inherited ones.
#[expect(unused_variables)]
pub trait Model: Object {
    /// Set this to `false` if `outputs` reads no input, so that the type is no part of an algebraic loop.
    const FEEDS_THROUGH: bool = true;

    /// Runs once the parameters are in place. An error undoes the creation.
    fn init(&mut self) -> Result<(), Fault> {
        Ok(())
    }

    /// Moves the object on from `time` by `dt`, in seconds.
    fn step(&mut self, time: f64, dt: f64) -> Result<(), Fault> {
        Ok(())
    }

    /// Computes the outputs, and changes nothing else. It is called at trial states and times too.
    fn outputs(&mut self, time: f64) {}

    /// Writes the rate of each state into the same field of `rates`, where it is zero at first.
    fn rates(&self, time: f64, rates: &mut Self) {}
}

/// Makes this crate a model library with these types: `sdl::export!(Drag, Beacon);`.
#[macro_export]
macro_rules! export {
    ($($model:ty),+ $(,)?) => {
        /// The entry symbol of an SDL model library.
        #[unsafe(no_mangle)]
        pub extern "C" fn sdl_model_library(_abi: u32) -> *const $crate::abi::SdlLibrary {
            static LIBRARY: ::std::sync::OnceLock<$crate::export::Exported> = ::std::sync::OnceLock::new();
            LIBRARY.get_or_init(|| $crate::export::Exported::new(&[$($crate::export::describe::<$model>),+])).library()
        }
    };
}
