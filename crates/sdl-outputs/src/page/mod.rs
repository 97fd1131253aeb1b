//! The viewer: gathers a run, and writes it into one page with its own script. `run.js` describes the data.

mod moments;
mod series;
mod tracks;

use std::io::{self, Write};

use serde_json::{Value as Json, json};

use crate::Sink;
use moments::Moments;
use sdl::{Event, Run, View, Writer};
use series::Series;
use tracks::Tracks;

/// A page is thinned to stay under this, which is what mail and a browser still take. A map may come on top.
const LARGEST_DATA_BYTES: usize = 19_000_000;

/// Of any one text in a page, in characters.
const LONGEST_TEXT: usize = 300;

pub struct Page {
    to: Sink,
    start: f64,
    tracks: Tracks,
    series: Series,
    moments: Moments,
}

impl Page {
    pub fn new(to: Sink, run: &Run) -> Self {
        Self {
            to,
            start: run.time(),
            tracks: Tracks::new(run.dt()),
            series: Series::default(),
            moments: Moments::default(),
        }
    }

    fn data(&self, run: &Run) -> String {
        let (tracks, notes) = self.tracks.to_json();
        let (events, sources) = self.moments.to_json();
        let notes: Vec<_> = notes.into_iter().chain(self.series.notes()).chain(self.moments.notes()).collect();
        let rest = json!({
            "title": run.program().name(),
            "step": run.dt(),
            "start": self.start,
            "end": run.time(),
            "verdict": run.verdict().to_string(),
            "ending": run.status().to_string(),
            "notes": notes,
            "records": self.series.to_json(&run.program()),
            "events": events,
            "sources": sources,
        });
        format!("{{{tracks},{}", &rest.to_string()[1..])
    }
}

impl Writer for Page {
    fn hear(&mut self, world: &View, event: &Event) -> io::Result<()> {
        match *event {
            Event::Advancing { to, .. } => {
                self.tracks.sample_if_due(world, to);
                self.series.hold(world.time(), to, world.dt());
            }
            Event::Destroyed(object) => self.tracks.end(object, world.time()),
            Event::Sampled { record, value, .. } => self.series.add(record, world.time(), world.dt(), value),
            _ => self.moments.add(world, event),
        }
        Ok(())
    }

    fn close(&mut self, run: &Run) -> io::Result<()> {
        self.tracks.sample(&run.world(), true, true);
        let mut data = self.data(run);
        while data.len() + 5 * data.matches('<').count() > LARGEST_DATA_BYTES && self.tracks.thin() {
            data = self.data(run);
        }
        let scripts = [include_str!("scene.js"), include_str!("timeline.js"), include_str!("run.js")];
        write_page(&mut self.to, include_str!("run.html"), &scripts, &data)
    }
}

#[cfg(feature = "sweep")]
pub fn write_sweep_page(to: &mut impl Write, data: &Json) -> io::Result<()> {
    write_page(to, include_str!("sweep.html"), &[include_str!("sweep.js")], &data.to_string())
}

fn write_page(to: &mut impl Write, body: &str, scripts: &[&str], data: &str) -> io::Result<()> {
    // In JSON a `<` stands only in a string. Without it no text can close the element, or open another.
    let data = data.replace('<', "\\u003c");
    let script = [&[include_str!("common.js"), include_str!("plot.js")], scripts].concat().join("\n");
    write!(
        to,
        include_str!("frame.html"),
        style = include_str!("page.css"),
        body = body,
        data = data,
        script = script
    )?;
    to.flush()
}

fn clipped(text: &str) -> String {
    text.char_indices().nth(LONGEST_TEXT).map_or(text.into(), |(end, _)| format!("{}…", &text[..end]))
}
