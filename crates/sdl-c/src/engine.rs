//! Setting an engine up, and compiling.

use std::sync::Mutex;

use sdl::Engine;
use sdl_plugin::abi::SdlType;
use sdl_plugin::loader::Kind;

use crate::guard::{Failure, SdlCode, SdlText, guard, guard_into, invalid};
use crate::handles::{find, free, new_handle, with_lock};
use crate::program::SdlProgram;

/// The types and functions that scripts may use, and what they may reach.
pub struct SdlEngine(Mutex<Engine>);

pub fn with_engine<R>(
    engine: *mut SdlEngine,
    call: impl FnOnce(&mut Engine) -> Result<R, Failure>,
) -> Result<R, Failure> {
    with_lock(&find(engine)?.0, call)
}

/// Makes an engine with the shipped types, whose scripts can read no file and load no library. You own it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdl_engine_new(engine: *mut *mut SdlEngine) -> SdlCode {
    // SAFETY: the header's rule for pointers.
    unsafe { guard_into(engine, |_| Ok(new_handle(SdlEngine(Mutex::default())))) }
}

/// Frees an engine. Its programs live on.
#[unsafe(no_mangle)]
pub extern "C" fn sdl_engine_free(engine: *mut SdlEngine) -> SdlCode {
    free(engine)
}

/// Lets scripts read files, as `use` and a road map do, with all the rights of this process.
#[unsafe(no_mangle)]
pub extern "C" fn sdl_engine_allow_files(engine: *mut SdlEngine, allow: bool) -> SdlCode {
    guard(|_| {
        with_engine(engine, |engine| {
            engine.allow_files(allow);
            Ok(())
        })
    })
}

/// Lets scripts load model libraries, whose native code runs with all the rights of this process.
#[unsafe(no_mangle)]
pub extern "C" fn sdl_engine_allow_libraries(engine: *mut SdlEngine, allow: bool) -> SdlCode {
    guard(|_| {
        with_engine(engine, |engine| {
            engine.allow_libraries(allow);
            Ok(())
        })
    })
}

/// Adds an object type. sdl_model.h says how to describe one, and on which threads its functions are called.
///
/// The description is copied. The type shadows any with the same name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdl_engine_register_type(engine: *mut SdlEngine, description: *const SdlType) -> SdlCode {
    guard(|_| {
        if description.is_null() {
            return Err(invalid("`description` is null"));
        }
        // SAFETY: the rules of sdl_model.h.
        let kind = unsafe { Kind::at(description) }.map_err(sdl::Error::from)?;
        with_engine(engine, |engine| Ok(engine.register_type(sdl_mechanics::object_type(kind))?))
    })
}

/// Checks and compiles a script. `name` stands in diagnostics, and `use` is relative to it. You own the program.
///
/// After SDL_REFUSED, sdl_error() has every error in the script.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdl_engine_compile(
    engine: *mut SdlEngine,
    name: SdlText,
    source: SdlText,
    program: *mut *mut SdlProgram,
) -> SdlCode {
    let compile =
        |engine: &mut Engine| Ok(new_handle(SdlProgram(engine.compile(name.read("name")?, source.read("source")?)?)));
    // SAFETY: the header's rule for pointers.
    unsafe { guard_into(program, |_| with_engine(engine, compile)) }
}

/// The same, for a file. You name this one, so it is read even if scripts may read none.
///
/// It may be an OpenSCENARIO file, whose map and catalogs need sdl_engine_allow_files.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdl_engine_compile_file(
    engine: *mut SdlEngine,
    path: SdlText,
    program: *mut *mut SdlProgram,
) -> SdlCode {
    let compile = |engine: &mut Engine| Ok(new_handle(SdlProgram(engine.compile_file(path.read("path")?)?)));
    // SAFETY: the header's rule for pointers.
    unsafe { guard_into(program, |_| with_engine(engine, compile)) }
}
