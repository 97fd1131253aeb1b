//! Brings a journal of version 1 up to date, so that it repeats the run that it has recorded.

use sdl_syntax::tree::{Domain, Item, Member, Variable};
use sdl_syntax::{FileId, parse};

use crate::Limits;
use crate::journal::Recording;
use crate::paths::{folder_of, full_path};

pub fn migrate(run: &mut Recording) {
    // Data files were found by the script's name, from the working directory.
    run.paths.data_folder = full_path(folder_of(&run.script.name)).display().to_string();
    for text in run.texts_mut() {
        // A `use` knew its own file by that file's name.
        text.change_each(|text| &text.name, |text| text.text = with_tests_in_parentheses(&text.text).into());
    }
}

/// `var is_heavy = kind in ["truck"];` was a test, and would now declare a domain.
fn with_tests_in_parentheses(script: &str) -> String {
    let mut migrated = script.to_owned();
    for item in parse(FileId(0), script, Limits::default().nesting).script.items.iter().rev() {
        let Item::Type(declaration) = item else { continue };
        for member in declaration.members.iter().rev() {
            if let Member::Var(Variable { default: Some(value), domain: Some(Domain::Choices(_, list)), .. }) = member {
                migrated.insert(list.end as usize, ')');
                migrated.insert(value.span.start as usize, '(');
            }
        }
    }
    migrated
}
