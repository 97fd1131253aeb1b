//! Reading scripts, as far as the host allows it.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use sdl_interp::{Files, Source};

#[derive(Clone, Copy)]
pub struct Disk {
    pub is_allowed: bool,
    pub most_bytes: usize,
}

impl Files for Disk {
    fn read(&mut self, from: &Source, written: &str) -> Result<Source, String> {
        if !self.is_allowed {
            return Err(format!("cannot use \"{written}\": this script is not allowed to read files"));
        }
        let path = Path::new(from.name.as_str()).parent().unwrap_or(Path::new("")).join(written);
        // A pipe or a device could keep the reader waiting for ever.
        if path.metadata().is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir()) {
            return Err(format!("cannot read `{}`: it is not a regular file", path.display()));
        }
        self.open(&path)
    }
}

impl Disk {
    /// Reads a file that the host itself has named.
    pub fn open(self, path: &Path) -> Result<Source, String> {
        let name = path.display().to_string();
        if path.is_dir() {
            return Err(format!("cannot read `{name}`: it is a folder"));
        }
        let file = File::open(path).map_err(|error| format!("cannot read `{name}`: {error}"))?;
        let identity = path.canonicalize().map_or(name.clone(), |path| path.display().to_string());
        Ok(Source::new(&name, &identity, &self.text(&name, file)?))
    }

    pub fn text(self, name: &str, reader: impl Read) -> Result<String, String> {
        let (mut bytes, most) = (Vec::new(), self.most_bytes);
        reader
            .take((most as u64).saturating_add(1))
            .read_to_end(&mut bytes)
            .map_err(|error| format!("cannot read `{name}`: {error}"))?;
        if bytes.len() > most {
            return Err(format!("`{name}` is larger than the limit of {most} bytes for a source file"));
        }
        String::from_utf8(bytes).map_err(|error| {
            let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            let line = valid.split(|&byte| byte == b'\n').count();
            format!("`{name}` is not UTF-8 text, from line {line} on: save it as UTF-8")
        })
    }
}
