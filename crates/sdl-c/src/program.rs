//! Starting runs.

use sdl::{Program, Settings};

use crate::guard::{Failure, SdlCode, SdlText, guard_into, invalid};
use crate::handles::{find, free};
use crate::run::SdlRun;
use crate::value::{SdlValue, params};

/// A script that has passed the checker.
pub struct SdlProgram(pub Program);

/// Overrides a script's `scenario(…)` and its `param`s. Start from zeros, which leave everything to the script.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct SdlSettings {
    /// sizeof(SdlSettings)
    pub size: usize,
    /// The length of a step, in seconds, unless it is 0.
    pub step: f64,
    /// The time of the last instant, in seconds, unless it is 0. INFINITY takes a script's duration away.
    pub duration: f64,
    /// Whether `seed` counts.
    pub has_seed: bool,
    pub seed: i64,
    /// How many threads step the objects, unless it is 0. It changes no result.
    pub threads: usize,
    /// Whether to compute sdl_run_digest.
    pub digest: bool,
    /// Values for the script's `param`s, each with its `name`.
    pub params: *const SdlValue,
    pub param_count: usize,
}

/// # Safety
///
/// `given` is null, or as the header says.
unsafe fn settings(given: *const SdlSettings) -> Result<Settings, Failure> {
    // SAFETY: the caller's promise. The size is read alone first, since the struct may be too short for more.
    let (given, params) = unsafe {
        match given.cast::<usize>().as_ref() {
            None => return Ok(Settings::default()),
            Some(&size) if size < size_of::<SdlSettings>() => {
                return Err(invalid("the `size` of the settings must be their `sizeof`"));
            }
            Some(_) => (*given, params((*given).params, (*given).param_count)?),
        }
    };
    let settings =
        params.iter().fold(Settings::default(), |settings, (name, value)| settings.param(name, value.clone()));
    let settings = Some(given.step).filter(|&step| step != 0.0).into_iter().fold(settings, Settings::step);
    let settings =
        Some(given.duration).filter(|&duration| duration != 0.0).into_iter().fold(settings, Settings::duration);
    Ok(given
        .has_seed
        .then_some(given.seed)
        .into_iter()
        .fold(settings, Settings::seed)
        .threads(given.threads.max(1))
        .digest(given.digest))
}

/// Frees a program. Its runs live on.
#[unsafe(no_mangle)]
pub extern "C" fn sdl_program_free(program: *mut SdlProgram) -> SdlCode {
    free(program)
}

/// What the checker warns of, with the source lines. It is empty if there is nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdl_program_warnings(program: *const SdlProgram, text: *mut SdlText) -> SdlCode {
    // A host decides for itself when a run ends.
    let warnings = || find(program).map(|program| program.0.warnings(&Settings::default().duration(f64::INFINITY)));
    // SAFETY: the header's rule for pointers.
    unsafe { guard_into(text, |lent| Ok(SdlText::lend(&crate::event::rendered(&warnings()?), lent))) }
}

/// Starts a run, and takes it through the instant at 0 s. `settings` may be NULL. You own the run.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdl_program_start(
    program: *const SdlProgram,
    settings: *const SdlSettings,
    run: *mut *mut SdlRun,
) -> SdlCode {
    // SAFETY: the header's rule for pointers.
    unsafe { guard_into(run, |_| Ok(SdlRun::issue(find(program)?.0.start(self::settings(settings)?)?))) }
}

/// The same, but nothing happens until the first call that advances, writes or evaluates. So you can listen to it all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdl_program_prepare(
    program: *const SdlProgram,
    settings: *const SdlSettings,
    run: *mut *mut SdlRun,
) -> SdlCode {
    // SAFETY: the header's rule for pointers.
    unsafe { guard_into(run, |_| Ok(SdlRun::issue(find(program)?.0.prepare(self::settings(settings)?)?))) }
}
