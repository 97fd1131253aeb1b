//! A program with its data files, for a process that cannot reach this one's disk.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::files::{DataFiles, KnownTexts, Recorder, Text};
use crate::journal::RELEASE;
use crate::{Engine, Error, Params, Program, Value};

/// The first line. The files follow it, back to back. It is never stored, so it has no version but the release.
#[derive(Serialize, Deserialize)]
struct Heading {
    release: String,
    script: Text,
    /// Each with its size.
    files: Vec<(String, usize)>,
}

impl Program {
    /// The program as bytes, which [`Engine::unpack`] of the same release takes on another machine.
    ///
    /// They hold the data files that the script names in a constant, those that any text in `values` names, and `more`.
    pub fn pack(&self, mut values: Vec<&Value>, more: &[String]) -> Result<Vec<u8>, Error> {
        let disk = self.data_files();
        // Most texts are no path, and a run that needs a missing file says so itself. So errors are passed over here.
        while let Some(value) = values.pop() {
            if let Value::String(path) = value {
                _ = disk.read(path);
            }
            values.extend(value.parts());
        }
        for path in self.compiled.data_files() {
            _ = disk.read(path);
        }
        for path in more {
            disk.read(path)?;
        }

        let files = disk.all();
        let sizes = files.iter().map(|(path, bytes)| (path.clone(), bytes.len())).collect();
        let heading = Heading { release: RELEASE.into(), script: (*self.text).clone(), files: sizes };
        let mut bundle = serde_json::to_vec(&heading).map_err(|error| Error::plain(error.to_string()))?;
        bundle.push(b'\n');
        for bytes in files.values() {
            bundle.extend_from_slice(bytes);
        }
        Ok(bundle)
    }
}

impl Engine {
    /// Compiles what [`Program::pack`] has made. Its runs read the data files that came with it.
    pub fn unpack(&self, bundle: &[u8]) -> Result<Program, Error> {
        let refusal = || {
            Error::plain(format!("this program was not packed by release {RELEASE}: install the same on every machine"))
        };
        let end_of_line = bundle.iter().position(|&byte| byte == b'\n').ok_or_else(refusal)?;
        let heading: Heading = serde_json::from_slice(&bundle[..end_of_line]).map_err(|_| refusal())?;
        if heading.release != RELEASE {
            return Err(refusal());
        }
        let mut rest = &bundle[end_of_line + 1..];
        let files = heading.files.into_iter().map(|(path, size)| Some((path, Arc::from(rest.split_off(..size)?))));
        let files = files.collect::<Option<_>>().ok_or_else(refusal)?;

        let script = heading.script;
        let mut recorder = Recorder::after(self.disk(), Arc::new(script.clone()), KnownTexts::default());
        let compiled = self.compile_source(script.source(), &mut recorder, &Params::default())?;
        let program = self.program(compiled, script);
        Ok(Program { brought: Some(DataFiles::new(program.disk, &program.folder, files)), ..program })
    }
}
