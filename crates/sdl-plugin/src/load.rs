//! From a library's name to its file, and from that to its types.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::error::Error;
use std::path::{Path, PathBuf};

use sdl_sim::Fault;

use crate::abi::{self, SdlLibrary};
use crate::kind::Kind;

/// Under the working directory.
const DEFAULT_FOLDER: &str = "SimObjectLibraries/";

/// Each candidate has a folder in it, so the system's own search never takes part.
pub fn find(name: &str) -> Result<PathBuf, Fault> {
    let name = name.replace('\\', "/");
    let (folder, file) = name.rfind('/').map_or((DEFAULT_FOLDER, &*name), |slash| name.split_at(slash + 1));
    let (prefix, suffix) = if file.ends_with(DLL_SUFFIX) { ("", "") } else { (DLL_PREFIX, DLL_SUFFIX) };
    let [first, second] = ["", "fhsim_"].map(|family| format!("{folder}{prefix}{family}{file}{suffix}"));
    let missing = || {
        Fault::from(format!("there is neither `{first}` nor `{second}`"))
            .hint("a library is looked for from the working directory")
    };
    [&first, &second].into_iter().map(PathBuf::from).find(|path| path.exists()).ok_or_else(missing)
}

/// Runs the file's code, with all the rights of this process.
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
        // Runs hold its functions for as long as they like.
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
/// That of [`libloading::Library::new`].
unsafe fn open(path: &Path) -> Result<libloading::Library, libloading::Error> {
    #[cfg(unix)]
    // SAFETY: the caller's promise.
    unsafe {
        use libloading::os::unix::{Library, RTLD_LOCAL, RTLD_NOW};
        Library::open(Some(path), RTLD_NOW | RTLD_LOCAL).map(Into::into)
    }
    #[cfg(not(unix))]
    // SAFETY: the same.
    unsafe {
        libloading::Library::new(path)
    }
}
