//! The events of a page's timeline, with their source and their objects.

use sdl_sim::engine::Map;
use serde_json::{Value as Json, json};

use super::mentions::Mentions;
use super::statement::statement_at;
use super::{clipped, clipped_to};
use sdl::{Diagnostic, Event, Handle, Severity, View};

/// Of each kind, so that a flood of prints hides no collision.
const MOST_OF_A_KIND: usize = 10_000;

/// The same, for their texts.
const MOST_BYTES_OF_A_KIND: usize = 1_000_000;

/// Of one statement, in characters.
const LONGEST_SOURCE: usize = 4000;

#[derive(Default)]
pub struct Moments {
    events: Vec<Json>,
    /// Each place with its statement.
    sources: Map<String, String>,
    kinds: Map<String, Kind>,
    mentions: Mentions,
    /// The time of the latest collision, and the objects of each collision at that time.
    collided: (f64, Vec<Vec<Handle>>),
}

#[derive(Default)]
struct Kind {
    kept: usize,
    bytes: usize,
    left_out: u64,
}

impl Moments {
    /// Gives the objects that the event is about, or none if it is left out.
    pub fn add(&mut self, world: &View, event: &Event) -> Vec<Handle> {
        let (kind, text, place) = match event {
            Event::Printed { line, place, .. } => ("print".into(), clipped(line), place.as_ref()),
            Event::Reported(diagnostic) => {
                let text = match diagnostic.label() {
                    // This label says something only where it points at the source.
                    None | Some("this is false") => diagnostic.message().to_owned(),
                    Some(label) => format!("{}: {label}", diagnostic.message()),
                };
                (diagnostic.severity().to_string(), clipped(&text), diagnostic.place())
            }
            Event::Happened { kind, objects, .. } => {
                if *kind == "collision" {
                    self.note_collision(world.time(), objects);
                }
                let names: Vec<_> = objects.iter().map(|&object| world.name(object)).collect();
                ((*kind).to_owned(), clipped(&names.join(" and ")), None)
            }
            Event::Created { object, place: Some(place), .. } => {
                self.mentions.note_creation(*object, place);
                return Vec::new();
            }
            _ => return Vec::new(),
        };
        let count = self.kinds.entry(kind.clone()).or_default();
        if count.kept == MOST_OF_A_KIND || count.bytes > MOST_BYTES_OF_A_KIND {
            count.left_out += 1;
            return Vec::new();
        }
        count.kept += 1;
        count.bytes += text.len();
        let mut source = None;
        if let Some(place) = place {
            let entry = self.sources.entry(place.to_string());
            source = Some(entry.index());
            entry.or_insert_with(|| {
                let statement = clipped_to(&statement_at(place), LONGEST_SOURCE);
                count.bytes += statement.len();
                statement
            });
        }
        let objects = match event {
            Event::Happened { objects, .. } => objects.to_vec(),
            Event::Reported(diagnostic) if diagnostic.severity() != Severity::Warning => {
                self.objects_at_fault(diagnostic, world)
            }
            _ => Vec::new(),
        };
        let numbers: Json = objects.iter().map(|object| object.number()).collect();
        self.events
            .push(json!({"time": world.time(), "kind": kind, "text": text, "objects": numbers, "source": source}));
        objects
    }

    fn note_collision(&mut self, time: f64, objects: &[Handle]) {
        if self.collided.0 != time {
            self.collided = (time, Vec::new());
        }
        self.collided.1.push(objects.to_vec());
    }

    /// Those that it names, and those that have just hit them. If it names none, the first that have just collided.
    fn objects_at_fault(&self, diagnostic: &Diagnostic, world: &View) -> Vec<Handle> {
        let mut objects = self.mentions.objects_in(diagnostic, world);
        let (time, collisions) = &self.collided;
        let is_involved =
            |parties: &&Vec<Handle>| objects.is_empty() || parties.iter().any(|one| objects.contains(one));
        if *time == world.time()
            && let Some(parties) = collisions.iter().find(is_involved)
        {
            for party in parties {
                if !objects.contains(party) {
                    objects.push(*party);
                }
            }
        }
        objects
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
