//! From a run to its journal, and from a journal to the run again.

use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use sdl_sim::engine::state_of;

use crate::event::Audience;
use crate::files::{Recorded, Text};
use crate::history::{Entry, Input};
use crate::input_files::cannot_write;
use crate::journal::{End, Paths, RELEASE, RecordedLibrary, RecordedSettings, Recording};
use crate::paths::{from_here, full_path};
use crate::stored::{Stored, read_float, write_float};
use crate::syntax::{TokenClass, tokens};
use crate::{Dimension, Ending, Engine, Error, Fault, Journal, Program, Run, Settings, Value};

impl Run {
    /// All that is needed to repeat the run up to now. It needs [`Settings::journal`].
    ///
    /// Of a run that was cancelled, it holds all up to the last whole instant.
    pub fn journal(&mut self) -> Result<Journal, Error> {
        self.machine.begin(&mut self.listener);
        let history = self.listener.history.as_ref().ok_or_else(|| Error::plain("this run keeps no journal"))?;
        let (machine, settings) = (&self.machine, &self.listener.settings);
        let is_interrupted = machine.ending() == Some(Ending::Interrupted);
        let step = machine.last_whole_instant();
        let libraries = machine.world().registry().libraries.loaded.iter().map(|library| RecordedLibrary {
            name: library.name.clone(),
            path: library.file.path.display().to_string(),
            hash: library.file.hash.clone(),
        });
        let data_folder = full_path(&self.program.folder).display().to_string();
        let run = Recording {
            paths: Paths { start: None, data_folder, libraries: libraries.collect() },
            script: (*self.program.text).clone(),
            settings: RecordedSettings {
                step: settings.step.map(write_float),
                duration: settings.duration.map(write_float),
                seed: settings.seed,
                params: Stored::fields(&settings.params),
                interactive: history.began_interactive(),
            },
            data_files: self.listener.data_files.hashes(),
            inputs: history.entries.iter().filter(|entry| Some(entry.step) <= step).cloned().collect(),
            interruptions: history.interruptions.clone(),
            end: End {
                step: step.unwrap_or(0),
                is_over: machine.ending().is_some() && !is_interrupted,
                digest: step.and(machine.digest()).map(hex),
                state: (!is_interrupted).then(|| hex(state_of(machine.world()))),
            },
        };
        Ok(Journal { release: RELEASE.into(), run })
    }

    /// Writes that journal to a file for `sdl replay`. It [overwrites no input](Self::create_output).
    pub fn write_journal(&mut self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        let journal = self.journal()?;
        let mut file = self.create_output(path)?;
        let text = match full_path(path).parent() {
            Some(folder) if path.is_file() => journal.to_json_in(folder),
            // Where a piped journal will be kept is unknown, so its paths start from the working directory.
            _ => journal.to_string(),
        };
        file.write_all(text.as_bytes()).map_err(|error| cannot_write(path, &error))
    }

    /// Checks that a run which was replayed has come to the recorded digest and state.
    pub fn verify(&self, journal: &Journal) -> Result<(), Error> {
        let (end, machine) = (&journal.run.end, &self.machine);
        let differs = |recorded: &Option<String>, own: Option<u128>| {
            recorded.as_ref().zip(own).is_some_and(|(a, b)| *a != hex(b))
        };
        let what = if machine.world().clock.count() != end.step {
            "it ends at another time"
        } else if differs(&end.digest, machine.digest()) || differs(&end.state, Some(state_of(machine.world()))) {
            "its digest differs"
        } else {
            return Ok(());
        };
        let fault = Fault::from(format!("the replay is not the recorded run: {what}"));
        Err(match &journal.release {
            release if release == RELEASE => {
                fault.hint("are the host's types, functions and limits those of the recording?")
            }
            release => fault.hint(format!(
                "this is a difference between versions: it was recorded by {release}, and this is {RELEASE}"
            )),
        }
        .into())
    }
}

impl Engine {
    /// Repeats a recorded run to its end. [`Run::verify`] then checks it.
    ///
    /// `listen` is called with the run before anything has happened in it, to set a sink or take its canceller.
    pub fn replay(&self, journal: &Journal, listen: impl FnOnce(&mut Run)) -> Result<Run, Error> {
        let mut run = self.rebuild(journal, Settings::default().digest(true).margin(true))?;
        listen(&mut run);
        let Recording { inputs, end, .. } = &journal.run;
        let late = inputs.iter().rev().take_while(|entry| end.is_over && entry.is_after_end && entry.step == end.step);
        let (early, late) = inputs.split_at(inputs.len() - late.count());
        let own_duration = run.go_through(early, end.step)?;
        let recorded = run.listener.settings.duration;
        run.set_duration(recorded, own_duration);
        if end.is_over {
            run.machine.finish(&mut run.listener);
        }
        if !late.is_empty() {
            run.replay(late, end.step)?;
        }
        Ok(run)
    }

    /// Rebuilds a recorded run silently, tasks included, so that it can carry on.
    ///
    /// Of `settings`, the step, the seed and the `param`s must be left to the journal. With no duration there, the
    /// run keeps the one that it was given if that is still ahead, and else has the script's own.
    pub fn resume(&self, journal: &Journal, settings: Settings) -> Result<Run, Error> {
        self.resume_with(journal, settings, |_| Ok(()))
    }

    /// The same, but `listen` is called with the run before anything has happened in it.
    ///
    /// The [files](Run::write) that it adds get the whole run. Sinks and subscribers hear only what is new.
    pub fn resume_with(
        &self,
        journal: &Journal,
        settings: Settings,
        listen: impl FnOnce(&mut Run) -> Result<(), Error>,
    ) -> Result<Run, Error> {
        if settings.step.is_some() || settings.seed.is_some() || settings.params.iter().len() > 0 {
            return Err(Error::plain("a resumed run has the step, the seed and the `param`s of its journal"));
        }
        let mut run = self.rebuild(journal, settings.clone())?;
        listen(&mut run)?;
        run.listener.audience = Audience::Files;
        let own_duration = run.go_through(&journal.run.inputs, journal.run.end.step)?;
        run.listener.audience = Audience::Everyone;
        if run.machine.ending() == Some(Ending::Interrupted) {
            return Err(Error::plain("interrupted before the run had caught up with its journal"));
        }
        match run.verify(journal) {
            Err(difference) if journal.release != RELEASE => {
                run.listener.diagnostics.extend(difference.into_warnings())
            }
            verdict => verdict?,
        }
        let (clock, last) = (&run.machine.world().clock, journal.run.end.step);
        if settings.duration.is_some_and(|until| clock.steps_in(until) < last) {
            let time = Value::Quantity(run.time(), Dimension::TIME);
            return Err(Error::plain(format!(
                "the journal goes up to {time}, which is after the duration that is given"
            )));
        }
        let recorded = run.listener.settings.duration.filter(|&until| clock.steps_in(until) > last);
        run.set_duration(settings.duration.or(recorded), own_duration);
        run.set_interactive(settings.interactive);
        Ok(run)
    }

    /// The recorded run, before its first instant.
    fn rebuild(&self, journal: &Journal, own: Settings) -> Result<Run, Error> {
        let Recording { script, settings: recorded, data_files, inputs, interruptions, paths, .. } = &journal.run;
        let params = Stored::params(&recorded.params, &mut |_| Err("a `param` cannot hold an object".into()))?;
        #[cfg_attr(not(feature = "mechanics"), expect(unused_mut))]
        let mut engine = self.clone();
        #[cfg(feature = "mechanics")]
        engine.load_as_recorded(paths.libraries.clone());
        let compiled = engine.compile_source(script.source(), &mut Recorded(script), &params)?;
        let folder = from_here(paths.data_folder.as_ref());
        let program = Program { folder, ..engine.program(compiled, script.clone()) };
        let mut run = program.prepare(Settings {
            step: recorded.step.as_deref().map(read_float).transpose()?,
            duration: None,
            seed: recorded.seed,
            params,
            interactive: recorded.interactive,
            journal: true,
            ..own
        })?;
        run.listener.settings.duration = recorded.duration.as_deref().map(read_float).transpose()?;
        if let Some(history) = &mut run.listener.history {
            history.interruptions.clone_from(interruptions);
        }
        run.listener.data_files.verify(data_files)?;
        run.listener.later_records = records_in(inputs);
        Ok(run)
    }
}

impl Run {
    /// Replays with no duration, since reaching one would close the verdicts. Gives the script's own.
    fn go_through(&mut self, inputs: &[Arc<Entry>], until: u64) -> Result<Option<u64>, Error> {
        let duration = self.machine.replace_duration(None);
        self.replay(inputs, until)?;
        // A first input may have brought a `scenario`.
        Ok(self.machine.duration().or(duration))
    }

    fn set_duration(&mut self, given: Option<f64>, own: Option<u64>) {
        self.listener.settings.duration = given;
        self.machine.replace_duration(given.map_or(own, |seconds| self.machine.steps_of_duration(seconds)));
    }
}

/// The names of the `record`s that these inputs start.
fn records_in(inputs: &[Arc<Entry>]) -> Vec<String> {
    let mut names = Vec::new();
    for entry in inputs {
        let (Input::Text(text) | Input::Line(text)) = &entry.input else { continue };
        for Text { text, .. } in text.used.iter().map(|(.., used)| used).chain([text]) {
            let code = tokens(text).filter(|(class, _)| *class != TokenClass::Comment);
            let words: Vec<_> = code.map(|(_, bytes)| &text[bytes]).collect();
            let starts = words.windows(3).filter(|words| words[0] == "record" && words[2] == "=");
            names.extend(starts.map(|words| words[1].to_owned()));
        }
    }
    names
}

fn hex(hash: u128) -> String {
    format!("{hash:032x}")
}
