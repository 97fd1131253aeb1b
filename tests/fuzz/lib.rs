//! What the fuzz targets share: an engine with low limits, and a short run. Any panic, hang or large allocation is a fault.

use std::sync::LazyLock;

use sdl::{Engine, Error, Event, Program, Run, Settings};
use tempfile::TempDir;

/// Runs are cancelled after this many instants, since a long one would look like a hang and find little more.
const MOST_INSTANTS: usize = 40;

/// Its scripts can read no file, so that a random path leads nowhere.
pub static ENGINE: LazyLock<Engine> = LazyLock::new(|| {
    let mut engine = Engine::new();
    let limits = engine.limits_mut();
    limits.objects = 200;
    limits.tasks = 200;
    limits.memory_bytes = 1 << 20;
    limits.budget = 20_000;
    engine
});

static FOLDER: LazyLock<TempDir> = LazyLock::new(|| TempDir::new().unwrap());

/// Writes a file where the scripts of `with_file` find it.
pub fn write_file(name: &str, content: &[u8]) {
    let path = FOLDER.path().join(name);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, content).unwrap();
}

/// Compiles a fixed script beside a file that holds the input.
pub fn with_file(name: &str, input: &[u8], script: &str) -> Result<Program, Error> {
    write_file(name, input);
    let mut engine = ENGINE.clone();
    engine.allow_files(true);
    engine.compile(FOLDER.path().join("main.sdl").to_str().unwrap(), script)
}

pub fn keep_short(run: &mut Run) {
    let canceller = run.canceller();
    let mut instants = 0;
    run.subscribe(move |_, event| {
        if matches!(event, Event::Advancing { .. }) {
            instants += 1;
        }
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

/// Turns an error into text, which could panic too.
pub fn render<T>(result: Result<T, Error>) {
    if let Err(error) = result {
        drop(error.to_string());
    }
}
