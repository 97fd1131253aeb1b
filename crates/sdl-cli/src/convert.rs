//! `sdl convert`.

use std::path::PathBuf;

use sdl::{Error, Settings};

use crate::inputs::ParamFlags;
use crate::outputs::{Kind, Outputs};
use crate::{Caution, Exit, console};

#[derive(clap::Args)]
pub struct Options {
    /// The file to convert, such as FhSim's XML
    file: PathBuf,
    #[command(flatten)]
    params: ParamFlags,
    /// Write the script to this file, in place of standard output
    #[arg(long, short, value_name = "FILE.sdl")]
    output: Option<PathBuf>,
    #[command(flatten)]
    caution: Caution,
}

pub fn convert(options: &Options) -> Result<Exit, Error> {
    let conversion = options.caution.engine().convert(&options.file)?;
    let params = options.params.values(conversion.program())?;
    let conversion = conversion.with_params(&params)?;
    console::report_each(&conversion.program().warnings(&Settings::default()));

    if let Some(path) = &options.output {
        let outputs = Outputs::default();
        outputs.protect_inputs(conversion.program().input_files());
        options.params.protect_tables(&outputs);
        let claim = outputs.claim(path, Kind::Other)?;
        claim.write(&conversion.script(claim.folder())?)?;
    } else {
        console::write(conversion.script(".")?.as_bytes());
    }
    Ok(Exit::Passed)
}
