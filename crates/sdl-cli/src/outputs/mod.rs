//! Decides whether a file may be written, for every command alike.
//!
//! No output may take the place of a file that the run reads, or of another output. That is tested before the run, and
//! again after it, because a script may compute the path of a map. So old files are kept until [`Outputs::finish`].

mod file;
mod log_file;
mod refusal;
mod writers;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use sdl::{Error, Fault, Format, InputFile, InputFileKind, Run};

use crate::console;
use file::OutputFile;
pub use file::names_a_file;
use log_file::LogFile;
use writers::Backup;
pub use writers::{StreamedFile, WholeFile};

/// The files of one command. Its clones share them.
#[derive(Clone, Default)]
pub struct Outputs(Arc<Mutex<Files>>);

#[derive(Default)]
struct Files {
    read_by_the_command: Vec<ProtectedFile>,
    read_by_the_run: Vec<InputFile>,
    resumed_journal: Option<PathBuf>,
    claimed: Vec<PathBuf>,
    backups: Vec<Backup>,
}

struct ProtectedFile {
    path: PathBuf,
    /// What a refusal calls it, such as "a table that it reads".
    description: &'static str,
}

/// When an output is tested against the inputs.
#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Claiming,
    Writing,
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
    pub fn protect(&self, path: impl Into<PathBuf>, description: &'static str) {
        self.files().read_by_the_command.push(ProtectedFile { path: path.into(), description });
    }

    pub fn protect_resumed_journal(&self, path: &Path) {
        self.files().resumed_journal = Some(path.into());
    }

    /// Protects the files that a run reads. A later call replaces the list, since a run reads more as it goes.
    pub fn protect_inputs(&self, inputs: Vec<InputFile>) {
        self.files().read_by_the_run = inputs;
    }

    /// Fails now, and not after a long run, if the file cannot be written or must not be.
    pub fn claim(&self, path: &Path, kind: Kind) -> Result<Claim, Error> {
        let file = OutputFile::new(path)?;
        let mut files = self.files();
        files.refuse_an_input(&file, kind, Stage::Claiming)?;
        if !file.is_a_device() && files.claimed.iter().any(|other| file.is_at(other)) {
            return Err(clash(&file, "another output"));
        }
        files.claimed.push(path.into());
        Ok(Claim { file, kind, outputs: self.clone() })
    }

    pub fn claim_if_given(&self, path: Option<&Path>, kind: Kind) -> Result<Option<Claim>, Error> {
        path.map(|path| self.claim(path, kind)).transpose()
    }

    /// For a command whose runs are other processes. What those read is unknown, so this replaces nothing but an
    /// earlier file of the format.
    pub fn claim_among_unknown_inputs(&self, path: &Path, format: Format) -> Result<Claim, Error> {
        let claim = self.claim(path, Kind::Other)?;
        if !claim.file.is_a_device() && path.is_file() && !refusal::is_empty_or_has_format(path, format) {
            return Err(clash(&claim.file, "a file of another format, which a scenario may read"));
        }
        Ok(claim)
    }

    /// Makes a folder for logs, and gives the function that opens a file in it.
    pub fn log_folder(&self, folder: &Path) -> Result<impl FnMut(&str) -> std::io::Result<LogFile> + use<>, Error> {
        let probe = std::fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder));
        probe.map_err(|error| Fault::from(format!("cannot write in `{}`: {error}", folder.display())))?;
        let outputs = self.clone();
        let folder = folder.to_owned();
        Ok(move |name: &str| Ok(LogFile::new(outputs.clone(), folder.join(name))))
    }

    /// Deletes the backups of the streamed files, but restores each file that has turned out to be an input.
    pub fn finish(&self) -> Vec<Error> {
        let mut files = self.files();
        let mut errors = Vec::new();
        for backup in std::mem::take(&mut files.backups) {
            if let Err(error) = files.refuse_an_input(&backup.file, Kind::Other, Stage::Writing) {
                errors.push(error);
                errors.extend(backup.restore().err());
            }
        }
        errors
    }

    /// Restores all streamed files, for a run that is refused after all.
    pub fn abandon(&self) -> Vec<Error> {
        let backups = std::mem::take(&mut self.files().backups);
        backups.into_iter().filter_map(|backup| backup.restore().err()).collect()
    }

    fn files(&self) -> MutexGuard<'_, Files> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Files {
    fn refuse_an_input(&self, file: &OutputFile, kind: Kind, stage: Stage) -> Result<(), Error> {
        if file.is_a_device() {
            return Ok(());
        }
        if let Some(input) = self.read_by_the_command.iter().find(|input| file.is_at(&input.path)) {
            return Err(clash(file, input.description));
        }
        if kind != Kind::Journal && self.resumed_journal.as_ref().is_some_and(|path| file.is_at(path)) {
            return Err(clash(file, "the journal"));
        }
        for input in self.read_by_the_run.iter().filter(|input| file.is_at(&input.path)) {
            let is_saved_again = kind == Kind::OrderOfBattle;
            let what = match input.kind {
                InputFileKind::OrderOfBattle if is_saved_again => continue,
                // Before the run has ended, it may yet be loaded whole.
                InputFileKind::UnloadedOrderOfBattle if is_saved_again && stage == Stage::Claiming => continue,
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
    /// The folder from which the output names other files. What goes to a pipe is most likely kept in the working one.
    pub fn folder(&self) -> &Path {
        if self.file.is_a_device() { Path::new(".") } else { self.file.folder() }
    }

    /// Writes the file whole, or leaves the old one. Call [`Outputs::protect_inputs`] before it.
    pub fn write(&self, contents: &str) -> Result<(), Error> {
        self.outputs.files().refuse_an_input(&self.file, self.kind, Stage::Writing)?;
        self.file.write(contents)
    }

    pub fn write_order_of_battle(&self, run: &Run) -> Result<(), Error> {
        let (script, warnings) = run.order_of_battle(self.folder());
        console::report_each(&warnings);
        self.write(&script)
    }

    pub fn write_journal(&self, run: &mut Run) -> Result<(), Error> {
        let journal = run.journal()?;
        // Where a piped journal will be kept is unknown, so it says that its paths start from the working directory.
        self.write(&if self.file.is_a_device() { journal.to_string() } else { journal.to_json_in(self.folder()) })
    }
}

fn clash(file: &OutputFile, other: &str) -> Error {
    let fault = Fault::from(format!("`{}` would overwrite {other}", file.path().display()));
    fault.hint("the file is left as it was; give the output another name").into()
}
