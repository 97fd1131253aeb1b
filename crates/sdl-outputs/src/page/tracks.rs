//! The objects of a page: their shapes and fields over time, sampled more coarsely as the run gets longer.

use std::fmt::Write;

use sdl_sim::engine::{Map, Set};
use serde_json::{Value as Json, json};

use super::clipped;
use sdl::{Handle, Outline, Params, Shape, Value, View};

/// At one time. More would neither fit into a page nor play.
const MOST_OBJECTS: usize = 5000;

/// What the shapes and the fields may come to, by estimate.
const SHAPE_BYTES: usize = 11_000_000;
const FIELD_BYTES: usize = 4_000_000;

pub struct Tracks {
    dt: f64,
    tracks: Map<Handle, Track>,
    living: usize,
    has_left_out: bool,
    /// Each a list of shapes without their points, as JSON.
    styles: Set<String>,
    shapes: Grid,
    fields: Grid,
    count: u64,
}

/// One kind of sample is taken at the last instant of each interval.
struct Grid {
    /// In steps.
    interval: u64,
    bytes: usize,
}

struct Track {
    name: String,
    type_name: String,
    from: f64,
    to: Option<f64>,
    /// Each with its count of steps, where it differs from the one before.
    keys: Vec<(u64, Key)>,
    changes: Vec<(u64, Map<String, String>)>,
    latest: Params,
    /// For an object that does not step, the fields with which it was last drawn. A map is drawn only once.
    drawn_with: Option<Params>,
}

#[derive(PartialEq)]
struct Key {
    style: usize,
    points: Vec<[f64; 3]>,
}

impl Grid {
    fn cell(&self, count: u64) -> u64 {
        count.div_ceil(self.interval)
    }

    /// Keeps the first sample, and merges the others in each interval into the last of them.
    fn thin<T>(&self, samples: &mut Vec<(u64, T)>, merge: impl Fn(&mut T, T)) {
        for (count, sample) in std::mem::take(samples) {
            match &mut samples[..] {
                [_, .., last] if self.cell(last.0) == self.cell(count) => {
                    last.0 = count;
                    merge(&mut last.1, sample);
                }
                _ => samples.push((count, sample)),
            }
        }
    }
}

impl Tracks {
    pub fn new(dt: f64) -> Self {
        let [shapes, fields] = [(); 2].map(|()| Grid { interval: 1, bytes: 0 });
        Self {
            dt,
            tracks: Map::default(),
            living: 0,
            has_left_out: false,
            styles: Set::default(),
            shapes,
            fields,
            count: 0,
        }
    }

    /// `next` is the time of the next instant.
    pub fn sample_if_due(&mut self, world: &View, next: f64) {
        let [now, next] = [world.time(), next].map(|time| (time / self.dt).round() as u64);
        let [shapes, fields] = [&self.shapes, &self.fields].map(|grid| grid.cell(now) != grid.cell(next));
        if shapes || fields {
            self.sample(world, shapes, fields);
        }
        while self.shapes.bytes > SHAPE_BYTES && self.thin_shapes() {}
        while self.fields.bytes > FIELD_BYTES && self.thin_fields() {}
    }

    pub fn sample(&mut self, world: &View, takes_shapes: bool, takes_fields: bool) {
        self.count = (world.time() / self.dt).round() as u64;
        for object in world.all("Object").unwrap_or_default() {
            let is_new = !self.tracks.contains_key(&object);
            if is_new && self.living == MOST_OBJECTS {
                self.has_left_out = true;
                continue;
            }
            self.living += usize::from(is_new);
            let track = self.tracks.entry(object).or_insert_with(|| Track::new(object, world));
            if takes_fields || is_new {
                self.fields.bytes += track.note_fields(object, world, self.count);
            }
            if (takes_shapes || is_new) && track.needs_drawing(object, world) {
                let shapes = world.shapes(object);
                let style = self.styles.insert_full(shapes.iter().map(style).collect::<Json>().to_string()).0;
                let key = Key {
                    style,
                    points: shapes.iter().flat_map(|shape| &shape.points).map(|&point| point.into()).collect(),
                };
                if track.keys.last().is_none_or(|(_, last)| *last != key) {
                    self.shapes.bytes += if track.keys.is_empty() { 0 } else { key.bytes() };
                    track.keys.push((self.count, key));
                }
            }
        }
    }

    pub fn end(&mut self, object: Handle, time: f64) {
        if let Some(track) = self.tracks.get_mut(&object) {
            (track.to, track.latest, track.drawn_with) = (Some(time), Params::default(), None);
            self.living -= 1;
        }
    }

    /// Says whether it could.
    pub fn thin(&mut self) -> bool {
        self.thin_shapes() | self.thin_fields()
    }

    fn thin_shapes(&mut self) -> bool {
        if self.shapes.interval > self.count {
            return false;
        }
        self.shapes.interval *= 2;
        self.tracks.values_mut().for_each(|track| self.shapes.thin(&mut track.keys, |last, key| *last = key));
        self.shapes.bytes =
            self.tracks.values().flat_map(|track| track.keys.iter().skip(1)).map(|(_, key)| key.bytes()).sum();
        true
    }

    fn thin_fields(&mut self) -> bool {
        if self.fields.interval > self.count {
            return false;
        }
        self.fields.interval *= 2;
        self.tracks.values_mut().for_each(|track| self.fields.thin(&mut track.changes, Map::extend));
        // No thinning of samples helps against a stream of short lives, so then those within one interval go.
        if self.tracks.values().map(|track| bytes_of(&track.changes[0].1)).sum::<usize>() > FIELD_BYTES / 2 {
            let (before, cell) = (self.tracks.len(), |time: f64| self.fields.cell((time / self.dt).round() as u64));
            self.tracks.retain(|_, track| track.to.is_none_or(|to| cell(track.from) != cell(to)));
            self.has_left_out |= self.tracks.len() < before;
            self.shapes.interval = self.shapes.interval.max(self.fields.interval / 2);
            self.thin_shapes();
        }
        self.fields.bytes =
            self.tracks.values().flat_map(|track| &track.changes).map(|(_, fields)| bytes_of(fields)).sum();
        true
    }

    /// The members of an object, without its braces, and notes on what was thinned.
    pub fn to_json(&self) -> (String, Vec<String>) {
        let (quantum, mut objects) = (self.quantum(), Vec::new());
        for (object, track) in &self.tracks {
            let fields = track.changes.iter().map(|(count, fields)| {
                json!([count, fields.iter().map(|(name, text)| (name, &**text)).collect::<Json>()])
            });
            let Track { name, type_name, from, to, .. } = track;
            let rest = json!({"id": object.number(), "name": name, "type": type_name, "from": from, "to": to, "fields": fields.collect::<Json>()});
            objects.push(format!("{{\"keys\":[{}],{}", track.packed_keys(quantum), &rest.to_string()[1..]));
        }
        let (interval, styles) =
            (self.shapes.interval, self.styles.iter().map(String::as_str).collect::<Vec<_>>().join(","));
        let every = |what, grid: &Grid| {
            (grid.interval > 1)
                .then(|| format!("{what} kept every {} s.", Value::Float(grid.interval as f64 * self.dt)))
        };
        let left_out = self.has_left_out.then(|| {
            format!("Objects are left out: those after {MOST_OBJECTS} at one time, or with the shortest lives.")
        });
        let notes = [every("Motion is", &self.shapes), every("Fields are", &self.fields), left_out]
            .into_iter()
            .flatten()
            .collect();
        (
            format!(
                "\"quantum\":{quantum:e},\"interval\":{interval},\"styles\":[{styles}],\"objects\":[{}]",
                objects.join(",")
            ),
            notes,
        )
    }

    /// A centimetre, or finer for a small scene.
    fn quantum(&self) -> f64 {
        let points = || self.tracks.values().flat_map(|track| &track.keys).flat_map(|(_, key)| &key.points);
        let first = points().next().copied().unwrap_or_default();
        let extent =
            points().flat_map(|point| [0, 1, 2].map(|axis| (point[axis] - first[axis]).abs())).fold(0.0, f64::max);
        (2..20)
            .map(|digits| (10u64.pow(digits) as f64).recip())
            .find(|quantum| extent == 0.0 || extent / quantum >= 1e4)
            .unwrap_or(1e-20)
    }
}

impl Track {
    fn new(object: Handle, world: &View) -> Self {
        let (name, type_name) = (String::new(), world.type_name(object).into());
        let (keys, changes, latest, drawn_with) = Default::default();
        Self { name, type_name, from: world.time(), to: None, keys, changes, latest, drawn_with }
    }

    /// Gives the bytes that it has added.
    fn note_fields(&mut self, object: Handle, world: &View, count: u64) -> usize {
        let now = world.fields(object);
        let changed = now.iter().filter(|&(name, value)| self.latest.get(name) != Some(value));
        let changed: Map<_, _> = changed.map(|(name, value)| (name.into(), clipped(&shown(value, world)))).collect();
        (self.name, self.latest) = (clipped(&world.name(object)), now);
        if changed.is_empty() { 0 } else { bytes_of(&self.changes.push_mut((count, changed)).1) }
    }

    fn needs_drawing(&mut self, object: Handle, world: &View) -> bool {
        let fields = (!world.steps(object)).then(|| world.fields(object));
        std::mem::replace(&mut self.drawn_with, fields).is_none_or(|old| Some(old) != self.drawn_with)
    }

    fn packed_keys(&self, quantum: f64) -> String {
        let (mut text, mut last_count, mut last) = (String::new(), 0, Vec::new());
        for (count, key) in self.keys.iter().skip_while(|(_, key)| key.points.is_empty()) {
            _ = write!(text, ",{},{}", count - std::mem::replace(&mut last_count, *count), key.style);
            // Within what a script's numbers hold exactly.
            let now: Vec<_> = key
                .points
                .as_flattened()
                .iter()
                .map(|part| (part / quantum).round().clamp(-1e15, 1e15) as i64)
                .collect();
            now.iter()
                .enumerate()
                .for_each(|(index, part)| _ = write!(text, ",{}", part - last.get(index).unwrap_or(&0)));
            last = now;
        }
        text.trim_start_matches(',').into()
    }
}

impl Key {
    fn bytes(&self) -> usize {
        5 + 10 * self.points.len()
    }
}

fn bytes_of(fields: &Map<String, String>) -> usize {
    10 + fields.iter().map(|(name, text)| name.len() + text.len() + 6).sum::<usize>()
}

/// With the digits that a reader takes in.
#[deny(clippy::wildcard_enum_match_arm)]
fn shown(value: &Value, world: &View) -> String {
    let rounded = |number: f64| {
        if number.abs() >= 1e4 {
            (number * 100.0).round() / 100.0
        } else {
            format!("{number:.4e}").parse().unwrap_or(number)
        }
    };
    match value {
        Value::Float(number) => Value::Float(rounded(*number)).to_string(),
        Value::Quantity(number, unit) => Value::Quantity(rounded(*number), *unit).to_string(),
        Value::Vector(vector, unit) => Value::Vector(<[f64; 3]>::from(*vector).map(rounded).into(), *unit).to_string(),
        Value::List(items) => format!(
            "[{}]",
            items
                .iter()
                .take(30)
                .map(|item| shown(item, world))
                .chain((items.len() > 30).then(|| "…".into()))
                .collect::<Vec<_>>()
                .join(", ")
        ),
        Value::Map(entries) if entries.is_empty() => value.to_string(),
        Value::Map(entries) => {
            let entry = |(key, value): &(Value, Value)| format!("{}: {}", shown(key, world), shown(value, world));
            let more = (entries.len() > 30).then(|| "…".into());
            format!("[{}]", entries.iter().take(30).map(entry).chain(more).collect::<Vec<_>>().join(", "))
        }
        Value::Record(fields) => format!(
            "{{{}}}",
            fields
                .iter()
                .map(|(name, value)| format!("{name} = {}", shown(value, world)))
                .collect::<Vec<_>>()
                .join(", ")
        ),
        Value::Handle(object) => world.name(*object),
        Value::Int(_) | Value::Bool(_) | Value::String(_) | Value::Task(_) | Value::None => value.to_string(),
        _ => unreachable!("clippy holds this match to every kind of value"),
    }
}

fn style(shape: &Shape) -> Json {
    let text = |text: &str| Some(Json::from(clipped(text))).filter(|_| !text.is_empty());
    let (kind, width, height, path) = match &shape.outline {
        Outline::Box { width, height } => ("box", Some(*width), Some(*height), None),
        Outline::Area => ("area", None, None, None),
        Outline::Line { width } => ("line", Some(*width).filter(|&width| width > 0.0), None, None),
        Outline::Spring => ("spring", None, None, None),
        Outline::Symbol(path) => ("symbol", None, None, Some(&**path)),
    };
    let keys = [
        ("kind", Some(kind.into())),
        ("points", Some(shape.points.len().into())),
        ("width", width.map(Json::from)),
        ("height", height.map(Json::from)),
        ("path", path.map(Json::from)),
        ("fill", text(&shape.fill)),
        ("stroke", text(&shape.stroke)),
        ("text", text(&shape.text)),
        ("dashed", shape.is_dashed.then_some(true.into())),
        ("scenery", shape.is_scenery.then_some(true.into())),
    ];
    keys.into_iter().filter_map(|(key, value)| Some((key, value?))).collect()
}
