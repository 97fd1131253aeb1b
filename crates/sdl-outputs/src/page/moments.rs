//! The events of a page's timeline, with their source lines.

use sdl_sim::engine::{Map, Set};
use serde_json::{Value as Json, json};

use super::clipped;
use sdl::{Event, Place, View};

/// Of each kind, so that a flood of prints hides no collision.
const MOST_OF_A_KIND: usize = 10_000;

/// The same, for their texts.
const MOST_BYTES_OF_A_KIND: usize = 1_000_000;

#[derive(Default)]
pub struct Moments {
    events: Vec<Json>,
    /// Each place with its line.
    sources: Set<(String, String)>,
    kinds: Map<String, Kind>,
}

#[derive(Default)]
struct Kind {
    kept: usize,
    bytes: usize,
    left_out: u64,
}

impl Moments {
    pub fn add(&mut self, world: &View, event: &Event) {
        let (kind, text, objects, place) = match event {
            Event::Printed { line, place, .. } => ("print".into(), clipped(line), &[][..], place.as_ref()),
            Event::Reported(diagnostic) => {
                let text = [Some(diagnostic.message()), diagnostic.label()]
                    .into_iter()
                    .flatten()
                    .collect::<Vec<_>>()
                    .join(": ");
                (diagnostic.severity().to_string(), clipped(&text), &[][..], diagnostic.place())
            }
            Event::Happened { kind, objects, .. } => {
                let names: Vec<_> = objects.iter().map(|&object| world.name(object)).collect();
                ((*kind).to_owned(), clipped(&names.join(" and ")), *objects, None)
            }
            _ => return,
        };
        let count = self.kinds.entry(kind.clone()).or_default();
        if count.kept == MOST_OF_A_KIND || count.bytes > MOST_BYTES_OF_A_KIND {
            count.left_out += 1;
            return;
        }
        count.kept += 1;
        count.bytes += text.len();
        let source =
            place.map(|place: &Place| self.sources.insert_full((place.to_string(), clipped(place.line().trim()))).0);
        let objects: Json = objects.iter().map(|object| object.number()).collect();
        self.events
            .push(json!({"time": world.time(), "kind": kind, "text": text, "objects": objects, "source": source}));
    }

    pub fn to_json(&self) -> (&[Json], Json) {
        (&self.events, self.sources.iter().map(|(place, text)| json!({"place": place, "text": text})).collect())
    }

    pub fn notes(&self) -> impl Iterator<Item = String> {
        let cut = self.kinds.iter().filter(|(_, count)| count.left_out > 0);
        cut.map(|(kind, count)| {
            format!("After the first {} events of the kind “{kind}”, {} more are left out.", count.kept, count.left_out)
        })
    }
}
