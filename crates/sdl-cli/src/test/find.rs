//! Finds the scenarios under some paths.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf, is_separator};

/// No importer takes a larger file, so the run refuses one that is cut short here.
const MOST_BYTES: u64 = sdl_xml::MAX_BYTES as u64;

pub struct Scenario {
    pub path: PathBuf,
    /// Why the path could not be searched. It counts as an error, since it may hide scenarios that fail.
    pub obstacle: Option<io::Error>,
}

struct Search<'a> {
    excluded: &'a [String],
    /// The folders and files so far, with the links to folders resolved, so that a cycle ends and none comes twice.
    seen: BTreeSet<PathBuf>,
    found: Vec<Scenario>,
}

/// The scenarios in the order of the paths, and by name within a folder. A file that is named is always taken.
pub fn scenarios(paths: &[PathBuf], excluded: &[String]) -> Vec<Scenario> {
    let mut search = Search { excluded, seen: BTreeSet::new(), found: Vec::new() };
    for path in paths {
        if path != Path::new("-") && path.is_dir() {
            search.add_folder(path);
        } else {
            search.add_file(path);
        }
    }
    search.found
}

/// Reads the value of `--exclude`. A path would match nothing, and so is refused.
pub fn plain_name(text: &str) -> Result<String, &'static str> {
    let name = text.trim_end_matches(is_separator);
    if name.contains(is_separator) {
        Err("expected the name of a file or a folder, not a path")
    } else {
        Ok(name.into())
    }
}

impl Search<'_> {
    fn add_folder(&mut self, folder: &Path) {
        if let Err(error) = self.add_entries(folder) {
            self.found.push(Scenario { path: folder.into(), obstacle: Some(error) });
        }
    }

    fn add_entries(&mut self, folder: &Path) -> io::Result<()> {
        if !self.seen.insert(folder.canonicalize()?) {
            return Ok(());
        }
        let mut names = Vec::new();
        for entry in fs::read_dir(folder)? {
            names.push(entry?.file_name());
        }
        names.sort();
        for name in names {
            let is_hidden = name.as_encoded_bytes().starts_with(b".");
            if is_hidden || self.excluded.iter().any(|excluded| name == excluded.as_str()) {
                continue;
            }
            let path = folder.join(name);
            if path.is_dir() {
                self.add_folder(&path);
            } else if is_a_scenario(&path) {
                self.add_file(&path);
            }
        }
        Ok(())
    }

    fn add_file(&mut self, path: &Path) {
        let scenario = Scenario { path: path.into(), obstacle: None };
        let identity = match (scenario.folder().canonicalize(), path.file_name()) {
            (Ok(folder), Some(name)) => folder.join(name),
            _ => path.into(),
        };
        if self.seen.insert(identity) {
            self.found.push(scenario);
        }
    }
}

impl Scenario {
    pub fn name(&self) -> String {
        if self.is_standard_input() {
            return "<stdin>".into();
        }
        self.path.strip_prefix(".").unwrap_or(&self.path).display().to_string()
    }

    pub fn is_standard_input(&self) -> bool {
        self.path.as_os_str() == "-"
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
    }

    pub fn read(&self) -> io::Result<Vec<u8>> {
        if self.is_standard_input() { read_bounded(io::stdin()) } else { read_file(&self.path) }
    }
}

fn is_a_scenario(path: &Path) -> bool {
    let has_extension = |wanted: &str| path.extension().is_some_and(|its| its.eq_ignore_ascii_case(wanted));
    has_extension("sdl") || (has_extension("xosc") && !is_a_catalog_or_variation(path))
}

/// A broken file is neither, so that it is run and its error is seen.
fn is_a_catalog_or_variation(path: &Path) -> bool {
    let Ok(bytes) = read_file(path) else { return false };
    let Ok(document) = sdl_xml::parse(bytes) else { return false };
    document.root().children().any(|child| matches!(child.name(), "Catalog" | "ParameterValueDistribution"))
}

fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    // Opening a pipe could wait for ever, and no time limit is running yet.
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    read_bounded(File::open(path)?)
}

fn read_bounded(reader: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(MOST_BYTES).read_to_end(&mut bytes)?;
    Ok(bytes)
}
