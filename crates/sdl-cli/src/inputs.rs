//! The flags that give a scenario its inputs, which several commands share.

use sdl::{Dimension, Error, Field, Params, Program, Settings, Type};

use crate::console;
use crate::outputs::Outputs;

#[derive(clap::Args)]
pub struct Inputs {
    #[command(flatten)]
    pub params: ParamFlags,
    /// End at this time, such as `30s`, in place of the script's `duration`
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    pub until: Option<String>,
    /// The length of a step, such as `10ms`
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    pub step: Option<String>,
    /// The seed of all random numbers
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub seed: Option<i64>,
}

#[derive(clap::Args)]
pub struct ParamFlags {
    /// Give a `param` a value, such as `speed=60km/h`, or the rows of a table: `trials=@plan.csv`
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    pub set: Vec<Assignment>,
}

/// `NAME=VALUE`, as it stands on the command line.
#[derive(Clone)]
pub struct Assignment {
    pub name: String,
    pub value: String,
}

impl Inputs {
    pub fn settings(&self, program: &Program) -> Result<Settings, Error> {
        let mut settings = Settings::default();
        for (name, value) in self.params.values(program)?.iter() {
            settings = settings.param(name, value.clone());
        }
        if let Some(until) = &self.until {
            settings = settings.duration(seconds(program, "--until", until)?);
        }
        if let Some(step) = &self.step {
            settings = settings.step(seconds(program, "--step", step)?);
        }
        if let Some(seed) = self.seed {
            settings = settings.seed(seed);
        }
        Ok(settings)
    }
}

impl ParamFlags {
    /// Reads each value as the type of its `param`, and reports the warnings of the tables.
    pub fn values(&self, program: &Program) -> Result<Params, Error> {
        let mut params = Params::default();
        for Assignment { name, value } in &self.set {
            let param = program.param(name)?;
            // For a `String`, a value that starts with `@` is only text.
            if let Some(path) = value.strip_prefix('@')
                && *param.ty() != Type::String
            {
                let (rows, warnings) = program.table(param, path)?;
                console::report_each(&warnings);
                params.insert(name, rows);
            } else {
                params.insert(name, program.constant(param, value)?);
            }
        }
        Ok(params)
    }

    pub fn protect_tables(&self, outputs: &Outputs) {
        for path in self.set.iter().filter_map(|assignment| assignment.value.strip_prefix('@')) {
            outputs.protect(path, "a table that it reads");
        }
    }
}

/// Reads a time such as `30s`. An error calls it by `name`.
pub fn seconds(program: &Program, name: &str, text: &str) -> Result<f64, Error> {
    let time = program.constant(&Field::param(name, Type::Number(Dimension::TIME)), text)?;
    Ok(time.as_f64().unwrap_or_default())
}

pub fn assignment(text: &str) -> Result<Assignment, &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE, as in speed=60km/h")?;
    Ok(Assignment { name: name.trim().into(), value: value.into() })
}
