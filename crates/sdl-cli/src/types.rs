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

pub fn types(options: &Options) -> Result<Exit, Error> {
    let engine = options.caution.engine();
    let program = options.from.as_ref().map_or_else(|| engine.compile("", ""), |file| crate::compile(&engine, file))?;
    console::print(describe(&program, options.name.as_deref())?);
    Ok(Exit::Passed)
}

pub fn describe(program: &Program, name: Option<&str>) -> Result<String, Error> {
    let Some(name) = name else {
        let types = program.types().map(|ty| (heading(ty), first_line(ty.doc())));
        return Ok([section("Types", types), section("Functions", program.functions().map(signature))]
            .concat()
            .trim()
            .into());
    };
    let ty = program.object_type(name)?;
    let (parameters, fields): (Vec<_>, Vec<_>) = ty.fields().into_iter().partition(Field::is_param);
    let sections = [
        [heading(ty)].into_iter().chain(ty.doc().lines().map(sdl::printable)).map(|line| line + "\n").collect(),
        section("Parameters", parameters.iter().map(field)),
        section("Fields", fields.iter().map(field)),
        section("Methods", ty.methods().into_iter().map(signature)),
    ];
    Ok(sections.concat().trim().into())
}

fn heading(ty: TypeInfo) -> String {
    match ty.base().filter(|base| base.base().is_some()) {
        Some(base) => format!("{} : {}", ty.name(), base.name()),
        None => ty.name().to_owned(),
    }
}

fn field(field: &Field) -> (String, String) {
    let marks = [
        (field.is_required(), " (required)"),
        (field.role() == Some(Role::State), " (state, output)"),
        (field.role() == Some(Role::Input), " (input)"),
        (field.role() == Some(Role::Output), " (output)"),
        (!field.is_writable(), " (read-only)"),
    ];
    let marks: String = marks.into_iter().filter_map(|(holds, mark)| holds.then_some(mark)).collect();
    (format!("{field}{marks}"), field.description().replace('\n', " "))
}

fn signature(signature: Signature) -> (String, String) {
    (signature.text + if signature.is_action { " (waits)" } else { "" }, signature.doc.replace('\n', " "))
}

fn first_line(doc: &str) -> String {
    doc.lines().next().unwrap_or_default().to_owned()
}

/// Two columns under a title, or nothing if there are no rows.
fn section(title: &str, rows: impl Iterator<Item = (String, String)>) -> String {
    /// A longer first column does not push the others along.
    const WIDEST: usize = 60;
    let rows: Vec<_> = rows.collect();
    let width = rows.iter().map(|(left, _)| left.chars().count()).filter(|&width| width <= WIDEST).max().unwrap_or(0);
    let lines: String = rows
        .iter()
        .map(|(left, right)| sdl::printable(format!("  {left:width$}  {right}").trim_end()) + "\n")
        .collect();
    if lines.is_empty() { lines } else { format!("\n{title}\n{lines}") }
}
