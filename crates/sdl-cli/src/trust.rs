//! The flags that say what a scenario may reach.

/// For the commands that run a scenario. It may read files and load libraries, unless the user forbids that.
#[derive(clap::Args, Clone, Copy)]
pub struct Trust {
    /// Let the scenario read no file and load no library
    #[arg(long)]
    pub sandbox: bool,
}

/// For the commands that only look at a scenario. They load no library unasked, since that runs native code.
#[derive(clap::Args, Clone, Copy)]
pub struct Caution {
    /// Load the model libraries that the scenario names, which runs their native code
    #[arg(long, conflicts_with = "sandbox")]
    allow_libraries: bool,
    #[command(flatten)]
    trust: Trust,
}

impl Trust {
    pub fn engine(self) -> sdl::Engine {
        let mut engine = sdl::Engine::new();
        engine.allow_files(!self.sandbox);
        engine.allow_libraries(!self.sandbox);
        engine
    }
}

impl Caution {
    pub fn engine(self) -> sdl::Engine {
        let mut engine = self.trust.engine();
        engine.allow_libraries(self.allow_libraries);
        engine
    }
}
