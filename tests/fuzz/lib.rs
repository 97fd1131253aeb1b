//! What the fuzz targets share: an engine with low limits, and a short run. Any panic, hang or large allocation is a fault.

use std::sync::LazyLock;

use sdl::{Engine, Error, Event, Program, Run, Settings};
use tempfile::TempDir;

/// A longer run is no hang, and finds little more.
const MOST_INSTANTS: usize = 40;

/// Its scripts can read no file, so that a random path leads nowhere.
pub static ENGINE: LazyLock<Engine> = LazyLock::new(|| {
    let mut engine = Engine::new();
    let limits = engine.limits_mut();
    (limits.objects, limits.tasks, limits.memory_bytes, limits.budget) = (200, 200, 1 << 20, 20_000);
    engine
});

/// Compiles a fixed script beside a file that holds the input.
pub fn with_file(name: &str, input: &[u8], script: &str) -> Result<Program, Error> {
    static FOLDER: LazyLock<TempDir> = LazyLock::new(|| TempDir::new().unwrap());
    std::fs::write(FOLDER.path().join(name), input).unwrap();
    let mut engine = ENGINE.clone();
    engine.allow_files(true);
    engine.compile(FOLDER.path().join("main.sdl").to_str().unwrap(), script)
}

pub fn keep_short(run: &mut Run) {
    let (canceller, mut instants) = (run.canceller(), 0);
    run.subscribe(move |_, event| {
        instants += usize::from(matches!(event, Event::Advancing { .. }));
        if instants > MOST_INSTANTS {
            canceller.cancel();
        }
        if let Event::Reported(diagnostic) = event {
            drop(diagnostic.to_string());
        }
    });
}

pub fn play(program: Result<Program, Error>, settings: Settings) {
    let played = program.and_then(|program| {
        let mut run = program.prepare(settings.digest(true))?;
        keep_short(&mut run);
        run.finish()?;
        Ok(run.summary())
    });
    render(played);
}

pub fn render<T>(result: Result<T, Error>) {
    drop(result.map_err(|error| error.to_string()));
}
