//! `sdl fmt`.

use std::path::{Path, PathBuf};
use std::{fs, io};

use sdl::{Error, Fault, printable};
use sdl_host::internal::format_script;

use crate::outputs::{Kind, Outputs};
use crate::{Exit, console};

#[derive(clap::Args)]
pub struct Options {
    /// The scripts, or folders of them; `-` formats standard input to standard output
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// Change nothing, and list the files that are not formatted
    #[arg(long)]
    check: bool,
}

pub fn fmt(options: &Options) -> Exit {
    let mut exit = Exit::Passed;
    // The next path is the last, so that a folder's contents can take its place.
    let mut paths: Vec<_> = options.files.iter().rev().cloned().collect();
    while let Some(path) = paths.pop() {
        let result = if path.is_dir() && !is_standard_input(&path) {
            contents(&path).map(|found| paths.extend(found.into_iter().rev())).map_err(|error| unread(&path, &error))
        } else if options.check {
            check(&path, &mut exit)
        } else {
            rewrite(&path)
        };
        if let Err(error) = result {
            console::report_all(&error);
            exit = Exit::Refused;
        }
    }
    exit
}

fn check(path: &Path, exit: &mut Exit) -> Result<(), Error> {
    let text = read(path)?;
    if format_script(&name(path), &text)? != text {
        console::print(printable(&name(path)));
        if *exit == Exit::Passed {
            *exit = Exit::Failed;
        }
    }
    Ok(())
}

fn rewrite(path: &Path) -> Result<(), Error> {
    let text = read(path)?;
    let formatted = format_script(&name(path), &text)?;
    if is_standard_input(path) {
        console::write(formatted.as_bytes());
    } else if formatted != text {
        Outputs::default().claim(path, Kind::Other)?.write(&formatted)?;
    }
    Ok(())
}

fn read(path: &Path) -> Result<String, Error> {
    let text = if is_standard_input(path) {
        io::read_to_string(io::stdin())
    } else if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
        // A pipe or a device may never end, and cannot be replaced.
        Err(io::Error::other("it is not a regular file"))
    } else {
        fs::read_to_string(path)
    };
    text.map_err(|error| unread(path, &error))
}

/// The scripts and the folders in a folder, sorted. Links are left out, since they may lead outside it or in a circle.
fn contents(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let path = entry.path();
        let kind = entry.file_type()?;
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        let is_script = kind.is_file() && path.extension().is_some_and(|its| its.eq_ignore_ascii_case("sdl"));
        if !is_hidden && (is_script || kind.is_dir()) {
            found.push(path);
        }
    }
    found.sort();
    Ok(found)
}

fn is_standard_input(path: &Path) -> bool {
    path == "-"
}

fn name(path: &Path) -> String {
    if is_standard_input(path) { "<stdin>".into() } else { path.display().to_string() }
}

fn unread(path: &Path, error: &io::Error) -> Error {
    Fault::from(format!("cannot read `{}`: {error}", name(path))).into()
}
