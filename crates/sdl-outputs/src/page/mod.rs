//! The viewer: gathers a run, and writes it into one page with its own script.

mod mentions;
mod moments;
mod series;
mod statement;
mod tracks;

use std::io::{self, Write};

use serde_json::{Value as Json, json};

use crate::Sink;
use crate::units::declared_units;
use moments::Moments;
use sdl::internal::{given_params, settings_of};
use sdl::{Event, Run, Severity, View, Writer};
use series::Series;
use tracks::Tracks;

/// A page is thinned to stay under this, which is what mail and a browser still take. A map may come on top.
const LARGEST_DATA_BYTES: usize = 19_000_000;

/// Of any one text in a page, in characters.
const LONGEST_TEXT: usize = 300;

/// The scripts of a run's page. Each may use those before it as it loads.
const RUN_SCRIPTS: [&str; 11] = [
    include_str!("actors.js"),
    include_str!("figures.js"),
    include_str!("painters.js"),
    include_str!("backdrop.js"),
    include_str!("labels.js"),
    include_str!("spread.js"),
    include_str!("scene.js"),
    include_str!("timeline.js"),
    include_str!("records.js"),
    include_str!("objects.js"),
    include_str!("run.js"),
];

pub struct Page {
    to: Sink,
    start: f64,
    tracks: Tracks,
    series: Series,
    moments: Moments,
    has_failed: bool,
}

impl Page {
    pub fn new(to: Sink, run: &Run) -> Self {
        Self {
            to,
            start: run.time(),
            tracks: Tracks::new(run.dt()),
            series: Series::default(),
            moments: Moments::default(),
            has_failed: false,
        }
    }

    fn data(&self, run: &Run) -> String {
        let (tracks, notes) = self.tracks.to_json();
        let (events, sources) = self.moments.to_json();
        let notes: Vec<_> = notes.into_iter().chain(self.series.notes()).chain(self.moments.notes()).collect();
        let units = declared_units(&run.program());
        let given = given_params(settings_of(run)).iter().map(|(name, value)| {
            let in_its_unit = units.iter().find(|unit| unit.param == name).and_then(|unit| unit.constant(value));
            json!([name, clipped(&in_its_unit.unwrap_or_else(|| run.show(value)))])
        });
        let rest = json!({
            "title": run.program().name(),
            "step": run.dt(),
            "start": self.start,
            "end": run.time(),
            "verdict": run.verdict().to_string(),
            "ending": run.status().to_string(),
            "given": given.collect::<Json>(),
            // As text, because a browser's numbers do not hold every seed.
            "seed": run.world().setting::<i64>("seed").ok().map(|seed| seed.to_string()),
            "notes": notes,
            "records": self.series.to_json(run),
            "events": events,
            "sources": sources,
        });
        format!("{{{tracks},{}", &rest.to_string()[1..])
    }

    /// Lists an event, and keeps the objects that it is about as they are now, however the run is thinned later.
    fn add_event(&mut self, world: &View, event: &Event) {
        let objects = self.moments.add(world, event);
        match event {
            Event::Happened { kind, .. } => self.tracks.pin(world, kind, &objects),
            Event::Reported(diagnostic) if diagnostic.severity() != Severity::Warning => {
                self.tracks.pin(world, "failure", &objects);
                // The first failure is the one that is studied, and it may be about objects that it does not name.
                if !self.has_failed {
                    self.has_failed = true;
                    self.tracks.pin(world, "first failure", &world.all("Object").unwrap_or_default());
                }
            }
            _ => {}
        }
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
            _ => self.add_event(world, event),
        }
        Ok(())
    }

    fn close(&mut self, run: &Run) -> io::Result<()> {
        self.tracks.sample_pinned(&run.world());
        self.tracks.sample(&run.world(), true, true);
        let mut data = self.data(run);
        while data.len() + 5 * data.matches('<').count() > LARGEST_DATA_BYTES && self.tracks.thin() {
            data = self.data(run);
        }
        write_page(&mut self.to, include_str!("run.html"), "", &RUN_SCRIPTS, &data)
    }
}

#[cfg(feature = "sweep")]
pub fn write_sweep_page(to: &mut impl Write, data: &Json) -> io::Result<()> {
    let scripts = [
        include_str!("sweep_data.js"),
        include_str!("sweep_chart.js"),
        include_str!("sweep_summary.js"),
        include_str!("sweep_rows.js"),
        include_str!("sweep_margin.js"),
        include_str!("sweep.js"),
    ];
    write_page(to, include_str!("sweep.html"), include_str!("sweep.css"), &scripts, &data.to_string())
}

fn write_page(to: &mut impl Write, body: &str, own_style: &str, scripts: &[&str], data: &str) -> io::Result<()> {
    // In JSON a `<` stands only in a string. Without it no text can close the element, or open another.
    let data = data.replace('<', "\\u003c");
    let script = [&[include_str!("common.js"), include_str!("plot.js")], scripts].concat().join("\n");
    write!(
        to,
        include_str!("frame.html"),
        style = [include_str!("page.css"), own_style].concat(),
        body = body,
        data = data,
        script = script
    )?;
    to.flush()
}

pub fn clipped(text: &str) -> String {
    clipped_to(text, LONGEST_TEXT)
}

fn clipped_to(text: &str, characters: usize) -> String {
    text.char_indices().nth(characters).map_or(text.into(), |(end, _)| format!("{}…", &text[..end]))
}
