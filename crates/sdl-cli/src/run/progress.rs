//! The progress bar of a long run.

use std::time::{Duration, Instant};

use sdl::{Event, Run};

use crate::console;

/// A run that is over sooner shows no bar.
const FIRST_DRAW_DELAY: Duration = Duration::from_secs(1);

const REDRAW_INTERVAL: Duration = Duration::from_millis(100);

/// On a terminal, shows how far the run has come.
pub fn show(run: &mut Run) {
    let dt = run.dt();
    let step_count = run.duration().map(|duration| (duration / dt) as u64);
    let template = if step_count.is_some() { "{wide_bar} {msg}, {eta} left" } else { "{spinner} {msg}" };
    let Some(bar) = console::progress(step_count, template) else { return };
    let mut next_draw = Instant::now() + FIRST_DRAW_DELAY;
    run.subscribe(move |world, event| {
        if matches!(event, Event::Advancing { .. }) && Instant::now() > next_draw {
            next_draw = Instant::now() + REDRAW_INTERVAL;
            bar.set_message(format!("at {:.1} s", world.time()));
            bar.set_position((world.time() / dt) as u64);
        }
    });
}
