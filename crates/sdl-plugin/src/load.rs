//! From a library's name to its file, and from that to its types.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::error::Error;
use std::path::{Path, PathBuf};

use sdl_sim::Fault;

use crate::abi::{self, SdlLibrary};
use crate::kind::Kind;

/// Where a library whose name has no folder is looked for, under the working directory.
const DEFAULT_FOLDER: &str = "SimObjectLibraries/";

/// The file of the library with this name. The path always has a folder in it, so the system's own search takes no part.
pub fn find(name: &str) -> Result<PathBuf, Fault> {
    let name = name.replace('\\', "/");
    let (folder, file) = match name.rfind('/') {
        Some(slash) => name.split_at(slash + 1),
        None => (DEFAULT_FOLDER, name.as_str()),
    };
    let (prefix, suffix) = if file.ends_with(DLL_SUFFIX) { ("", "") } else { (DLL_PREFIX, DLL_SUFFIX) };
    let plain = format!("{folder}{prefix}{file}{suffix}");
    let as_in_fhsim = format!("{folder}{prefix}fhsim_{file}{suffix}");
    for candidate in [&plain, &as_in_fhsim] {
        if Path::new(candidate).exists() {
            return Ok(candidate.into());
        }
    }
    let missing = Fault::from(format!("there is neither `{plain}` nor `{as_in_fhsim}`"));
    Err(missing.hint("a library is looked for from the working directory"))
}

/// Loads a library and gives its types. That runs the file's code, with all the rights of this process.
pub fn load(path: &Path) -> Result<Vec<Kind>, Fault> {
    let refusal = |reason: &str| Fault::from(format!("`{}` {reason}", path.display()));
    if !path.is_file() {
        return Err(refusal("is not a regular file"));
    }
    // SAFETY: the host has allowed libraries, and so trusts this one to keep to the header.
    unsafe {
        let library = open(path).map_err(|error| {
            refusal(&format!("is no shared library that this machine can load: {}", error.source().unwrap_or(&error)))
        })?;
        // The library is never unloaded, because runs and their checkpoints keep pointers to its functions.
        let library = Box::leak(Box::new(library));
        let entry = library.get::<unsafe extern "C" fn(u32) -> *const SdlLibrary>(abi::ENTRY_SYMBOL).map_err(|_| {
            refusal(&format!("is no SDL model library: it lacks the entry symbol `{}`", abi::ENTRY_SYMBOL))
                .hint("a library that was built for FhSim's C++ interface cannot be loaded")
        })?;
        Kind::all_in(entry(abi::VERSION)).map_err(|fault| fault.within(format_args!("`{}`", path.display())))
    }
}

/// Binds every symbol at once, since one that is found missing at its first call ends the process.
///
/// # Safety
///
/// The library's initialisers run, so the conditions of [`libloading::Library::new`] apply.
unsafe fn open(path: &Path) -> Result<libloading::Library, libloading::Error> {
    #[cfg(unix)]
    // SAFETY: the caller has accepted those conditions.
    unsafe {
        use libloading::os::unix::{Library, RTLD_LOCAL, RTLD_NOW};
        Library::open(Some(path), RTLD_NOW | RTLD_LOCAL).map(Into::into)
    }
    #[cfg(not(unix))]
    // SAFETY: the caller has accepted those conditions.
    unsafe {
        libloading::Library::new(path)
    }
}
