//! Starting runs.

use std::mem::MaybeUninit;

use sdl::{Program, Settings};

use crate::event::rendered;
use crate::guard::{Failure, Lent, SdlCode, SdlText, guard_into, invalid};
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
    /// The length of a step, in seconds. 0 leaves it to the script.
    pub step: f64,
    /// The time of the last instant, in seconds. 0 leaves it to the script, and INFINITY takes a script's away.
    pub duration: f64,
    /// Whether `seed` replaces the script's.
    pub has_seed: bool,
    pub seed: i64,
    /// How many threads step the objects. 0 means one. It changes no result.
    pub threads: usize,
    /// Whether to compute sdl_run_digest.
    pub digest: bool,
    /// Values for the script's `param`s, each with its `name`.
    pub params: *const SdlValue,
    pub param_count: usize,
    /// Whether to keep what sdl_run_write_journal needs, which grows with each write.
    pub journal: bool,
}

/// The size of the settings in the first header, with which a host may have been compiled.
const SMALLEST_SETTINGS_BYTES: usize = std::mem::offset_of!(SdlSettings, journal);

/// # Safety
///
/// `given` is null, or as the header says.
unsafe fn read_settings(given: *const SdlSettings) -> Result<Settings, Failure> {
    if given.is_null() {
        return Ok(Settings::default());
    }
    // SAFETY: the caller's promise. The size is read alone first, since the struct may be too short for more.
    let size = unsafe { given.cast::<usize>().read() };
    if size < SMALLEST_SETTINGS_BYTES {
        return Err(invalid("the `size` of the settings must be their `sizeof`"));
    }
    let mut whole = MaybeUninit::<SdlSettings>::zeroed();
    // SAFETY: the caller's promise covers `size` bytes, and zero is a valid value of each member that they lack.
    let given = unsafe {
        given.cast::<u8>().copy_to_nonoverlapping(whole.as_mut_ptr().cast(), size.min(size_of::<SdlSettings>()));
        whole.assume_init()
    };
    // SAFETY: the caller's promise.
    let params = unsafe { params(given.params, given.param_count) }?;

    let mut settings = Settings::default().threads(given.threads.max(1)).digest(given.digest).journal(given.journal);
    for (name, value) in params.iter() {
        settings = settings.param(name, value.clone());
    }
    if given.step != 0.0 {
        settings = settings.step(given.step);
    }
    if given.duration != 0.0 {
        settings = settings.duration(given.duration);
    }
    if given.has_seed {
        settings = settings.seed(given.seed);
    }
    Ok(settings)
}

/// Frees a program. Its runs live on.
#[unsafe(no_mangle)]
pub extern "C" fn sdl_program_free(program: *mut SdlProgram) -> SdlCode {
    free(program)
}

/// What the checker warns of, with the source lines. It is empty if there is nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdl_program_warnings(program: *const SdlProgram, text: *mut SdlText) -> SdlCode {
    let warnings = |lent: &mut Lent| {
        // A host decides for itself when a run ends, so it is not warned of one that may never end.
        let settings = Settings::default().duration(f64::INFINITY);
        Ok(SdlText::lend(&rendered(&find(program)?.0.warnings(&settings)), lent))
    };
    // SAFETY: the header's rule for pointers.
    unsafe { guard_into(text, warnings) }
}

/// Starts a run, and takes it through the instant at 0 s. `settings` may be NULL. You own the run.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdl_program_start(
    program: *const SdlProgram,
    settings: *const SdlSettings,
    run: *mut *mut SdlRun,
) -> SdlCode {
    // SAFETY: the header's rule for pointers.
    unsafe { guard_into(run, |_| Ok(SdlRun::new_handle(find(program)?.0.start(read_settings(settings)?)?))) }
}

/// The same, but nothing happens until the first call that advances, writes or evaluates. A subscriber or a file that
/// is added before then gets every event.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdl_program_prepare(
    program: *const SdlProgram,
    settings: *const SdlSettings,
    run: *mut *mut SdlRun,
) -> SdlCode {
    // SAFETY: the header's rule for pointers.
    unsafe { guard_into(run, |_| Ok(SdlRun::new_handle(find(program)?.0.prepare(read_settings(settings)?)?))) }
}
