//! Decides whether a file may be written, for `run`, `sweep` and the REPL alike.
//!
//! No output may take the place of a file that the run reads, or of another output. That is tested before the run, and
//! again after it, because a script may compute the path of a map. So nothing old is given up before [`Outputs::finish`].

mod file;
mod log_file;
mod stream;

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use sdl::{Error, Fault, Format, InputFile, InputFileKind};

use file::OutputFile;
pub use log_file::LogFile;
use stream::SetAside;
pub use stream::{Stream, Whole};

/// The files of one command. Its clones share them.
#[derive(Clone, Default)]
pub struct Outputs(Arc<Mutex<Files>>);

#[derive(Default)]
struct Files {
    /// What the command itself reads, each with what it is to the user.
    read: Vec<(PathBuf, &'static str)>,
    read_by_the_run: Vec<InputFile>,
    resumed_journal: Option<PathBuf>,
    claimed: Vec<PathBuf>,
    set_aside: Vec<SetAside>,
}

/// What an output is, as far as that lets it replace an input.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// It may replace an order of battle that the run has loaded whole, since it holds the same objects.
    OrderOfBattle,
    /// It may replace the journal that the run has resumed, since it holds all of that.
    Journal,
    Other,
}

/// A place that an output may be written to.
pub struct Claim {
    file: OutputFile,
    kind: Kind,
    outputs: Outputs,
}

impl Outputs {
    pub fn protect(&self, path: impl Into<PathBuf>, what: &'static str) {
        self.files().read.push((path.into(), what));
    }

    pub fn protect_resumed_journal(&self, path: &Path) {
        self.files().resumed_journal = Some(path.into());
    }

    /// Replaces what an earlier call has given, since a run comes to read more.
    pub fn protect_inputs(&self, inputs: Vec<InputFile>) {
        self.files().read_by_the_run = inputs;
    }

    /// Fails now, and not after a long run, if the file cannot be written or must not be.
    pub fn claim(&self, path: &Path, kind: Kind) -> Result<Claim, Error> {
        let file = OutputFile::new(path)?;
        let mut files = self.files();
        files.refuse_an_input(&file, kind, false)?;
        if !file.is_a_device() && files.claimed.iter().any(|other| file.is_at(other)) {
            return Err(clash(&file, "another output"));
        }
        files.claimed.push(path.into());
        Ok(Claim { file, kind, outputs: self.clone() })
    }

    pub fn claim_if_given(&self, path: Option<&PathBuf>, kind: Kind) -> Result<Option<Claim>, Error> {
        path.map(|path| self.claim(path, kind)).transpose()
    }

    /// Makes a folder for logs, and gives what opens a file in it.
    pub fn log_folder(&self, folder: &Path) -> Result<impl FnMut(&str) -> std::io::Result<LogFile> + use<>, Error> {
        let probe = std::fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder));
        probe.map_err(|error| Fault::from(format!("cannot write in `{}`: {error}", folder.display())))?;
        let (outputs, folder) = (self.clone(), folder.to_owned());
        Ok(move |name: &str| Ok(LogFile::new(outputs.clone(), folder.join(name))))
    }

    /// Gives up the old contents of the streamed files, but puts back each that has turned out to be an input.
    pub fn finish(&self) -> Vec<Error> {
        let mut files = self.files();
        let mut errors = Vec::new();
        for old in std::mem::take(&mut files.set_aside) {
            if let Err(error) = files.refuse_an_input(&old.file, Kind::Other, true) {
                errors.push(error);
                errors.extend(old.put_back().err());
            }
        }
        errors
    }

    /// Puts back the old contents of all streamed files, for a run that is refused after all.
    pub fn abandon(&self) -> Vec<Error> {
        let set_aside = std::mem::take(&mut self.files().set_aside);
        set_aside.into_iter().filter_map(|old| old.put_back().err()).collect()
    }

    fn files(&self) -> MutexGuard<'_, Files> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Files {
    /// Before the run has ended, an order of battle may yet be loaded whole.
    fn refuse_an_input(&self, file: &OutputFile, kind: Kind, has_run: bool) -> Result<(), Error> {
        if file.is_a_device() {
            return Ok(());
        }
        if let Some((_, what)) = self.read.iter().find(|(path, _)| file.is_at(path)) {
            return Err(clash(file, what));
        }
        if kind != Kind::Journal && self.resumed_journal.as_ref().is_some_and(|path| file.is_at(path)) {
            return Err(clash(file, "the journal"));
        }
        for input in self.read_by_the_run.iter().filter(|input| file.is_at(&input.path)) {
            let is_saved_again = kind == Kind::OrderOfBattle;
            let what = match input.kind {
                InputFileKind::OrderOfBattle if is_saved_again => continue,
                InputFileKind::UnloadedOrderOfBattle if is_saved_again && !has_run => continue,
                InputFileKind::UnloadedOrderOfBattle if is_saved_again => {
                    "an order of battle that has not loaded whole"
                }
                InputFileKind::Library => "a library that the run loads",
                InputFileKind::Data => "a file that the run reads",
                _ => "a script that the run reads",
            };
            return Err(clash(file, what));
        }
        // No output is ever a map, so this can be refused before a run has said which maps it reads.
        if file.path().is_file() && file.path().extension().is_some_and(|its| its.eq_ignore_ascii_case("xodr")) {
            return Err(clash(file, "a map"));
        }
        Ok(())
    }
}

impl Claim {
    pub fn folder(&self) -> &Path {
        self.file.folder()
    }

    pub fn is_a_device(&self) -> bool {
        self.file.is_a_device()
    }

    /// Writes the file whole, or leaves the old one. Call [`Outputs::protect_inputs`] before it.
    pub fn write(&self, contents: &str) -> Result<(), Error> {
        self.outputs.files().refuse_an_input(&self.file, self.kind, true)?;
        self.file.write(contents)
    }
}

impl Outputs {
    /// Writes why a scenario was refused to its report or its JUnit file, which would else still tell of an earlier run.
    ///
    /// What the scenario would have read may be unknown, so this replaces nothing but an earlier file of the same format.
    pub fn record_refusal(&self, path: &Path, format: Format, script: &str, refusal: &Error) {
        let Ok(file) = OutputFile::new(path) else { return };
        if self.files().refuse_an_input(&file, Kind::Other, false).is_err() {
            return;
        }
        let mark = if format == Format::Junit { "<testsuite" } else { "\"sdl-report\"" };
        let mut start = Vec::new();
        if path.is_file() && std::fs::File::open(path).and_then(|old| old.take(200).read_to_end(&mut start)).is_err() {
            return;
        }
        if (start.is_empty() || String::from_utf8_lossy(&start).contains(mark))
            && let Some(contents) = refusal.as_file(format, script)
            && let Err(error) = file.write(&contents)
        {
            crate::console::report_all(&error);
        }
    }
}

fn clash(file: &OutputFile, other: &str) -> Error {
    let fault = Fault::from(format!("`{}` would overwrite {other}", file.path().display()));
    fault.hint("the file is left as it was; give the output another name").into()
}
