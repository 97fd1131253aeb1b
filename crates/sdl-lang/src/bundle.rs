//! A sweep's program with its data files, for a process that cannot reach this one's disk.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::files::{DataFiles, Recorder, Text};
use crate::journal::RELEASE;
use crate::sweep::Sweep;
use crate::{Domain, Engine, Error, Params, Program, Value};

/// The first line. The files follow it, back to back. It is never stored, so it has no version but the release.
#[derive(Serialize, Deserialize)]
struct Heading {
    release: String,
    script: Text,
    /// Each with its size.
    files: Vec<(String, usize)>,
}

impl Sweep {
    /// With the data files that the script names in a constant or a `param`, and `more`.
    #[doc(hidden)]
    pub fn pack(&self, more: &[String]) -> Result<Vec<u8>, Error> {
        let (program, disk) = (&self.program, self.program.data_files());
        let choices = program
            .params()
            .filter_map(|field| if let Some(Domain::Choices(choices)) = field.domain() { Some(choices) } else { None });
        let lists = choices.chain(self.varied.iter().map(|(_, values)| values)).flatten();
        let mut values: Vec<_> = lists
            .chain(program.params().filter_map(|field| field.default_value()))
            .chain(self.settings.params.iter().map(|(_, value)| value))
            .collect();
        while let Some(value) = values.pop() {
            if let Value::String(path) = value {
                // Most texts are no path, and a run that needs a missing file says so itself.
                _ = disk.read(path);
            }
            values.extend(value.parts());
        }
        program.compiled.data_files().for_each(|path| _ = disk.read(path));
        more.iter().try_for_each(|path| disk.read(path).map(drop))?;
        let files = disk.all();
        let sizes = files.iter().map(|(path, bytes)| (path.clone(), bytes.len())).collect();
        let heading =
            serde_json::to_vec(&Heading { release: RELEASE.into(), script: (*program.text).clone(), files: sizes });
        let heading = heading.map_err(|error| Error::plain(error.to_string()))?;
        Ok([&heading[..], b"\n"].into_iter().chain(files.values().map(|bytes| &**bytes)).collect::<Vec<_>>().concat())
    }
}

impl Engine {
    #[doc(hidden)]
    pub fn unpack(&self, bundle: &[u8]) -> Result<Program, Error> {
        let mut parts = bundle.splitn(2, |&byte| byte == b'\n');
        let heading = parts
            .next()
            .and_then(|line| serde_json::from_slice::<Heading>(line).ok())
            .filter(|heading| heading.release == RELEASE);
        let refusal = || {
            Error::plain(format!("this program was not packed by release {RELEASE}: install the same on every machine"))
        };
        let (Heading { script, files, .. }, mut rest) =
            (heading.ok_or_else(refusal)?, parts.next().unwrap_or_default());
        let files = files.into_iter().map(|(path, size)| Some((path, Arc::from(rest.split_off(..size)?))));
        let files = files.collect::<Option<_>>().ok_or_else(refusal)?;
        let mut recorder = Recorder::after(self.disk(), Arc::new(script.clone()));
        let program = self.program(self.compile_source(script.source(), &mut recorder, &Params::default())?, script);
        Ok(Program { brought: Some(DataFiles::new(program.disk, &program.folder, files)), ..program })
    }
}
