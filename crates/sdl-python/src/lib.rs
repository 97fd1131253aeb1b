//! The native half of the Python package, a thin client of `sdl-lang`. `_native.pyi` documents it.

mod callback;
mod cases;
mod engine;
mod error;
mod kept_row;
mod object;
mod program;
mod recording;
mod run;
mod sweep;
mod sweep_summary;
mod value;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::engine::Engine;
    #[pymodule_export]
    use crate::error::{Diagnostic, Error, RefusedError, RunTimeError};
    #[pymodule_export]
    use crate::object::Object;
    #[pymodule_export]
    use crate::program::Program;
    #[pymodule_export]
    use crate::run::{Checkpoint, Run};
    #[pymodule_export]
    use crate::sweep::Sweep;

    #[pymodule_export]
    #[expect(non_upper_case_globals)]
    const __version__: &str = env!("CARGO_PKG_VERSION");
}
