//! `--realtime`: keeps a run to the wall clock.

use std::time::{Duration, Instant};

use sdl::{Event, Run};

use crate::session::WithNoReader;
use crate::{console, signals, summary};

/// How far a run may lag before it warns. The system's own scheduling can cause a smaller lag.
const NOTICEABLE_LAG: Duration = Duration::from_millis(100);

/// A run sleeps in pieces this long, so that it sees Ctrl-C.
const LONGEST_SLEEP: Duration = Duration::from_millis(20);

/// The moment of the first step. Each later one is reckoned from it, so that the errors of sleeping do not add up.
struct Start {
    wall: Instant,
    simulated: f64,
}

/// Holds each instant back until its time has come, `factor` times as fast as the wall clock.
pub fn pace(run: &mut Run, factor: f64, with_no_reader: WithNoReader) {
    run.flush_each_instant();
    let canceller = run.canceller();
    let mut start = None;
    let mut has_warned = false;
    run.subscribe(move |world, event| {
        let Event::Advancing { to, .. } = event else { return };
        if !console::flush() && with_no_reader == WithNoReader::Stop {
            canceller.cancel();
            return;
        }
        let start = start.get_or_insert_with(|| Start { wall: Instant::now(), simulated: world.time() });
        let due = Duration::try_from_secs_f64((to - start.simulated) / factor).unwrap_or(Duration::MAX);
        if !has_warned && start.wall.elapsed().saturating_sub(due) > NOTICEABLE_LAG {
            has_warned = true;
            let now = summary::time(world.time());
            console::warn(format_args!("at {now}, the run has fallen behind the wall clock"));
        }
        while !signals::is_interrupted()
            && let Some(left) = due.checked_sub(start.wall.elapsed())
        {
            std::thread::sleep(left.min(LONGEST_SLEEP));
        }
    });
}
