//! What the project's other crates and its tests need beyond the API. `sdl-lang` does not export it.

pub use sdl_interp::profile;
use sdl_interp::{BatchCounts, Setting};

pub use crate::format::format_script;
pub use crate::history::Mark;
pub use crate::output::cells;
pub use crate::output::logs::{Tables, boxed};
pub use crate::table::cases::{Cases, SweepColumn, read_cases};
pub use crate::unsaved::analyse;
use crate::{Canceller, Error, InputFile, Params, Place, Program, Run, Settings, Signature};

/// The seed that the settings give, if they give one.
pub fn given_seed(settings: &Settings) -> Option<i64> {
    settings.seed
}

/// The values that the settings give to `param`s.
pub fn given_params(settings: &Settings) -> &Params {
    &settings.params
}

/// The settings with which a run was started.
pub fn settings_of(run: &Run) -> &Settings {
    &run.listener.settings
}

/// All the text of the file that a place is in.
pub fn text_around(place: &Place) -> &str {
    &place.source.text
}

/// The duration and the step that the settings give, in seconds.
pub fn given_times(settings: &Settings) -> (Option<f64>, Option<f64>) {
    (settings.duration, settings.step)
}

/// The text that declares a `param`, from after its name to the next semicolon.
pub fn declaration_of<'a>(program: &'a Program, name: &str) -> Option<&'a str> {
    let span = program.compiled.params().find(|input| input.field.name() == name)?.span?;
    program.compiled.sources.get(span.file).text.get(span.range().end..)?.split(';').next()
}

/// Refuses settings with which no run of the program could start.
pub fn check_settings(program: &Program, settings: &Settings) -> Result<(), Error> {
    program.check_step(settings)?;
    for (setting, time) in [(Setting::Step, settings.step), (Setting::Duration, settings.duration)] {
        if let Some(time) = time {
            program.compiled.setting(setting).field.admit(&time.into())?;
        }
    }
    for (name, value) in settings.params.iter() {
        program.param(name)?.admit(value)?;
    }
    Ok(())
}

/// Makes a run stop when others that share this canceller do.
pub fn share_canceller(run: &mut Run, canceller: &Canceller) {
    run.listener.canceller = canceller.clone();
}

/// The data files that a run has read so far, and those that were read to import its variant of the program.
pub fn data_files(run: &Run) -> Vec<InputFile> {
    let read = run.listener.data_files.all();
    read.keys().map(|path| run.program.data_file(path)).chain(run.program.files_read_by_importers()).collect()
}

/// The names of the `record`s that a run may start, those in the rest of its journal included.
pub fn record_names(run: &Run) -> Vec<String> {
    let own = run.machine.program().records().map(|(name, _)| name.to_owned());
    own.chain(run.listener.later_records.iter().cloned()).collect()
}

/// How far a run with a journal has got.
pub fn mark_of(run: &mut Run) -> Result<Mark, Error> {
    run.mark()
}

/// Rewinds a run to an earlier mark of its own.
pub fn go_back_to(run: &mut Run, mark: Mark) -> Result<(), Error> {
    run.go_back_to_mark(mark)
}

/// The function with this name that the script itself declares.
pub fn declared_function(program: &Program, name: &str) -> Option<Signature> {
    let (text, doc) = program.compiled.function(name)?;
    Some(Signature { name: name.into(), text, doc: doc.into(), is_action: false })
}

/// How much has run in batches.
pub fn batch_counts(run: &Run) -> BatchCounts {
    run.machine.batch_counts()
}

/// Profiles the rest of a run, whose objects then step on one thread.
pub fn start_profile(run: &mut Run) -> Result<(), Error> {
    Ok(run.machine.start_profile()?)
}

/// Where the time of a run has gone, if it is being profiled.
pub fn profile_of(run: &Run) -> Option<profile::Profile> {
    run.machine.profile()
}

/// Settings for tests, which show that the way of stepping changes no result.
pub trait TestSettings {
    /// Runs nothing in batches.
    #[must_use]
    fn scalar(self) -> Self;

    /// Tests conditions and samples records at every step, also where nothing can have changed.
    #[must_use]
    fn every_step(self) -> Self;

    /// Steps the objects in an order drawn from `seed`.
    #[must_use]
    fn disorder(self, seed: u64) -> Self;
}

impl TestSettings for Settings {
    fn scalar(self) -> Self {
        Self { is_scalar: true, ..self }
    }

    fn every_step(self) -> Self {
        Self { visits_every_step: true, ..self }
    }

    fn disorder(self, seed: u64) -> Self {
        Self { disorder: Some(seed), ..self }
    }
}

/// The times between now and `to` for which a table of records repeats its last row.
///
/// A step under a millisecond is chosen for exact waits, and a row for each would fill a disk. There are then none.
pub fn skipped_times(world: &sdl_sim::View, to: f64) -> impl Iterator<Item = f64> + use<> {
    let clock = sdl_sim::engine::World::of(world).clock.clone();
    let end = if clock.dt() >= 1e-3 { (to / clock.dt()).round() as u64 } else { 0 };
    (clock.count() + 1..end).map(move |count| clock.time_at(count))
}
