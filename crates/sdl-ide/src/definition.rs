//! Go to definition.

use std::path::Path;

use crate::scenario::{Location, Scenario, full_path};
use crate::uses::used_paths;

/// Where the name at `offset` is declared. On the path of a `use`, it is the start of that file.
pub fn definition(scenario: &Scenario, offset: usize) -> Option<Location> {
    match used_paths(&scenario.file.text).iter().find(|used| used.bytes.contains(&offset)) {
        Some(used) => start_of_used_file(scenario, used.path),
        None => scenario.reference_at(offset)?.definition,
    }
}

fn start_of_used_file(scenario: &Scenario, written: &str) -> Option<Location> {
    let full_path = full_path(&Path::new(&scenario.file.path).parent()?.join(written));
    let exists = scenario.open_file(&full_path).is_some() || Path::new(&full_path).is_file();
    exists.then(|| Location { full_path, text: "".into(), bytes: 0..0 })
}
