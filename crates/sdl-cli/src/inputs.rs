//! The options that `run` and `sweep` give every run.

use sdl::{Dimension, Error, Field, Program, Settings, Type};

use crate::console;
use crate::outputs::Outputs;

#[derive(clap::Args)]
pub struct Inputs {
    /// Give a `param` a value, such as `speed=60km/h`, or the rows of a table: `trials=@plan.csv`
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    pub set: Vec<(String, String)>,
    /// End at this time, such as `30s`, in place of the script's `duration`
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    pub until: Option<String>,
    /// The length of a step, such as `10ms`
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    pub step: Option<String>,
    /// The seed of all random numbers
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    seed: Option<i64>,
}

impl Inputs {
    pub fn settings(&self, program: &Program) -> Result<Settings, Error> {
        let mut settings = Settings::default();
        for (name, text) in &self.set {
            let param = program.param(name)?;
            let (value, warnings) = match text.strip_prefix('@').filter(|_| *param.ty() != Type::String) {
                Some(path) => program.table(param, path)?,
                None => (program.constant(param, text)?, Vec::new()),
            };
            warnings.iter().for_each(console::report);
            settings = settings.param(name, value);
        }
        if let Some(until) = &self.until {
            settings = settings.duration(seconds(program, "--until", until)?);
        }
        if let Some(step) = &self.step {
            settings = settings.step(seconds(program, "--step", step)?);
        }
        Ok(self.seed.into_iter().fold(settings, Settings::seed))
    }

    pub fn protect_tables(&self, outputs: &Outputs) {
        for path in self.set.iter().filter_map(|(_, text)| text.strip_prefix('@')) {
            outputs.protect(path, "a table that it reads");
        }
    }
}

/// Reads a time such as `30s`.
pub fn seconds(program: &Program, name: &str, text: &str) -> Result<f64, Error> {
    let time = program.constant(&Field::param(name, Type::Number(Dimension::TIME)), text)?;
    Ok(time.as_f64().unwrap_or_default())
}

pub fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE, as in speed=60km/h")?;
    Ok((name.trim().to_owned(), value.to_owned()))
}
