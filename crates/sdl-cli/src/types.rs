//! `sdl types`: the reference of the object types, made from their schemas.

use std::path::PathBuf;

use sdl::{Error, Field, Program, Role, Signature, TypeInfo};

use crate::{Caution, Exit, console};

#[derive(clap::Args)]
pub struct Options {
    /// The type to describe
    name: Option<String>,
    /// Add the types that this script declares or uses
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,
    #[command(flatten)]
    caution: Caution,
}

/// A declaration that is longer than this does not push the column of documentation along.
const WIDEST_DECLARATION: usize = 60;

/// One line of a section.
struct Row {
    declaration: String,
    doc: String,
}

pub fn types(options: &Options) -> Result<Exit, Error> {
    let engine = options.caution.engine();
    let program = match &options.from {
        Some(file) => crate::compile(&engine, file)?,
        None => engine.compile("", "")?,
    };
    console::print(describe(&program, options.name.as_deref())?);
    Ok(Exit::Passed)
}

/// Describes the type with this name, or else lists all types and functions.
pub fn describe(program: &Program, name: Option<&str>) -> Result<String, Error> {
    let text = match name {
        Some(name) => describe_type(program.object_type(name)?),
        None => {
            let types = section("Types", program.types().map(type_row));
            types + &section("Functions", program.functions().map(function_row))
        }
    };
    Ok(text.trim().into())
}

fn describe_type(ty: TypeInfo) -> String {
    let mut text = format!("{}\n", heading(ty));
    for line in ty.doc().lines() {
        text += &format!("{}\n", sdl::printable(line));
    }
    let fields = ty.fields();
    text += &section("Parameters", fields.iter().filter(|field| field.is_param()).map(field_row));
    text += &section("Fields", fields.iter().filter(|field| !field.is_param()).map(field_row));
    text += &section("Methods", ty.methods().into_iter().map(function_row));
    text
}

fn heading(ty: TypeInfo) -> String {
    match ty.base() {
        // Every type derives from `Object`, which is the one with no base, so that goes unsaid.
        Some(base) if base.base().is_some() => format!("{} : {}", ty.name(), base.name()),
        _ => ty.name().to_owned(),
    }
}

fn type_row(ty: TypeInfo) -> Row {
    Row { declaration: heading(ty), doc: ty.doc().lines().next().unwrap_or_default().into() }
}

fn field_row(field: &Field) -> Row {
    let mut declaration = field.to_string();
    if field.is_required() {
        declaration += " (required)";
    }
    declaration += match field.role() {
        Some(Role::State) => " (state, output)",
        Some(Role::Input) => " (input)",
        Some(Role::Output) => " (output)",
        _ => "",
    };
    if !field.is_writable() {
        declaration += " (read-only)";
    }
    Row { declaration, doc: field.description().replace('\n', " ") }
}

fn function_row(signature: Signature) -> Row {
    let mark = if signature.is_action { " (waits)" } else { "" };
    Row { declaration: signature.text + mark, doc: signature.doc.replace('\n', " ") }
}

/// Two columns under a title, or nothing if there are no rows.
fn section(title: &str, rows: impl Iterator<Item = Row>) -> String {
    let rows: Vec<_> = rows.collect();
    if rows.is_empty() {
        return String::new();
    }
    let widths = rows.iter().map(|row| row.declaration.chars().count());
    let width = widths.filter(|&width| width <= WIDEST_DECLARATION).max().unwrap_or(0);
    let mut text = format!("\n{title}\n");
    for Row { declaration, doc } in rows {
        text += &sdl::printable(format!("  {declaration:width$}  {doc}").trim_end());
        text += "\n";
    }
    text
}
