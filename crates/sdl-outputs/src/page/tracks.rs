//! The objects of a page: their shapes and fields over time, sampled more coarsely as the run gets longer.

use std::fmt::Write;

use sdl_sim::engine::{Map, Set};
use serde_json::{Value as Json, json};

use super::clipped;
use sdl::{Handle, Outline, Params, Shape, Value, Vec3, View};

/// At one time. More would neither fit into a page nor play.
const MOST_OBJECTS: usize = 5000;

/// What the shapes and the fields may come to, by estimate.
const SHAPE_BYTES: usize = 11_000_000;
const FIELD_BYTES: usize = 4_000_000;

/// What the pinned samples of one kind of event may come to, so that a flood of failures hides no collision.
const PINNED_BYTES_OF_A_KIND: usize = 1_000_000;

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
    /// The objects that an event has pinned in this instant.
    pinned_now: Set<Handle>,
    /// By the kind of event.
    pinned_bytes: Map<String, usize>,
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
    /// The counts of steps, in order, whose samples no thinning may drop.
    pins: Vec<u64>,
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

    /// Keeps the first sample and the pinned ones, and merges the others in each interval into the last of them.
    fn thin<T>(&self, samples: &mut Vec<(u64, T)>, pins: &[u64], merge: impl Fn(&mut T, T)) {
        for (count, sample) in std::mem::take(samples) {
            match &mut samples[..] {
                [_, .., last] if self.cell(last.0) == self.cell(count) && pins.binary_search(&last.0).is_err() => {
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
            pinned_now: Set::default(),
            pinned_bytes: Map::default(),
        }
    }

    /// `next` is the time of the next instant.
    pub fn sample_if_due(&mut self, world: &View, next: f64) {
        self.sample_pinned(world);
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
            self.sample_object(object, world, takes_shapes, takes_fields);
        }
    }

    /// Samples some objects at an event of some kind, and protects those samples from thinning.
    pub fn pin(&mut self, world: &View, kind: &str, objects: &[Handle]) {
        self.count = (world.time() / self.dt).round() as u64;
        let mut bytes = self.pinned_bytes.get(kind).copied().unwrap_or(0);
        for &object in objects {
            if bytes > PINNED_BYTES_OF_A_KIND || !world.exists(object) {
                continue;
            }
            let before = self.shapes.bytes + self.fields.bytes;
            // An object that is new in this instant has no track until it is sampled.
            self.sample_object(object, world, false, false);
            let Some(track) = self.tracks.get_mut(&object) else { continue };
            if !track.is_pinned_at(self.count) {
                track.pins.push(self.count);
            }
            // It is sampled at once, in case the script answers the event by destroying it.
            self.sample_object(object, world, true, true);
            self.pinned_now.insert(object);
            bytes += self.shapes.bytes + self.fields.bytes - before;
        }
        self.pinned_bytes.insert(kind.to_owned(), bytes);
    }

    /// Samples the pinned objects again, so that they show the end of their instant as all other samples do.
    pub fn sample_pinned(&mut self, world: &View) {
        for object in std::mem::take(&mut self.pinned_now) {
            if world.exists(object) {
                self.sample_object(object, world, true, true);
            }
        }
    }

    fn sample_object(&mut self, object: Handle, world: &View, takes_shapes: bool, takes_fields: bool) {
        let is_new = !self.tracks.contains_key(&object);
        if is_new && self.living == MOST_OBJECTS {
            self.has_left_out = true;
            return;
        }
        self.living += usize::from(is_new);
        let track = self.tracks.entry(object).or_insert_with(|| Track::new(object, world));
        if takes_fields || is_new {
            self.fields.bytes += track.note_fields(object, world, self.count);
        }
        if (takes_shapes || is_new) && (track.needs_drawing(object, world) || track.is_pinned_at(self.count)) {
            let shapes = shapes_of(object, world);
            let style = self.styles.insert_full(shapes.iter().map(style).collect::<Json>().to_string()).0;
            let points = shapes.iter().flat_map(|shape| &shape.points).map(|&point| point.into()).collect();
            self.shapes.bytes += track.note_key(Key { style, points }, self.count);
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
        self.tracks
            .values_mut()
            .for_each(|track| self.shapes.thin(&mut track.keys, &track.pins, |last, key| *last = key));
        self.shapes.bytes =
            self.tracks.values().flat_map(|track| track.keys.iter().skip(1)).map(|(_, key)| key.bytes()).sum();
        true
    }

    fn thin_fields(&mut self) -> bool {
        if self.fields.interval > self.count {
            return false;
        }
        self.fields.interval *= 2;
        self.tracks.values_mut().for_each(|track| self.fields.thin(&mut track.changes, &track.pins, Map::extend));
        // No thinning of samples helps against a stream of short lives, so then those within one interval go.
        if self.tracks.values().map(|track| bytes_of(&track.changes[0].1)).sum::<usize>() > FIELD_BYTES / 2 {
            let (before, cell) = (self.tracks.len(), |time: f64| self.fields.cell((time / self.dt).round() as u64));
            self.tracks
                .retain(|_, track| !track.pins.is_empty() || track.to.is_none_or(|to| cell(track.from) != cell(to)));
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
        // Pinning can start an object's track before those of older objects.
        let mut tracks: Vec<_> = self.tracks.iter().collect();
        tracks.sort_by_key(|(object, _)| object.number());
        for (object, track) in tracks {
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
        let is_thinned = interval > 1 || self.fields.interval > 1;
        let has_pinned_all = self.pinned_bytes.values().all(|&bytes| bytes <= PINNED_BYTES_OF_A_KIND);
        let pinned = (is_thinned && !self.pinned_bytes.is_empty()).then(|| {
            let which = if has_pinned_all { "each failure and collision" } else { "the first failures and collisions" };
            format!("The objects of {which} are kept exactly.")
        });
        let field_interval = self.fields.interval;
        let notes = [every("Motion is", &self.shapes), every("Fields are", &self.fields), pinned, left_out]
            .into_iter()
            .flatten()
            .collect();
        (
            format!(
                "\"quantum\":{quantum:e},\"interval\":{interval},\"fieldInterval\":{field_interval},\"styles\":[{styles}],\"objects\":[{}]",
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
        let (keys, changes, pins, latest, drawn_with) = Default::default();
        Self { name, type_name, from: world.time(), to: None, keys, changes, pins, latest, drawn_with }
    }

    /// Gives the bytes that it has added.
    fn note_fields(&mut self, object: Handle, world: &View, count: u64) -> usize {
        let now = world.fields(object);
        let changed = now.iter().filter(|&(name, value)| self.latest.get(name) != Some(value));
        let mut changed: Map<String, _> =
            changed.map(|(name, value)| (name.into(), clipped(&shown(value, world)))).collect();
        self.name = clipped(&world.name(object));
        self.latest = now;
        // The page labels the object with this field, so it has no quotes.
        if let Some(name) = changed.get_mut("name") {
            name.clone_from(&self.name);
        }
        // A pinned sample is stored even with no change, to keep those before it from merging with later ones.
        if changed.is_empty() && !self.is_pinned_at(count) {
            return 0;
        }
        let bytes = bytes_of(&changed);
        match self.changes.last_mut() {
            Some((last_count, last)) if *last_count == count => last.extend(changed),
            _ => self.changes.push((count, changed)),
        }
        bytes
    }

    /// Gives the bytes that it has added. A first key counts for none, since no thinning can drop it.
    fn note_key(&mut self, key: Key, count: u64) -> usize {
        // A map is too large to copy, and needs no copy, since no thinning drops its only key.
        let is_fixed = self.drawn_with.is_some() && self.keys.len() == 1;
        let needs_copy = self.is_pinned_at(count) && !is_fixed;
        if !needs_copy && self.keys.last().is_some_and(|(_, last)| *last == key) {
            return 0;
        }
        self.keys.pop_if(|(last_count, _)| *last_count == count);
        let bytes = if self.keys.is_empty() { 0 } else { key.bytes() };
        self.keys.push((count, key));
        bytes
    }

    fn is_pinned_at(&self, count: u64) -> bool {
        self.pins.last() == Some(&count)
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

/// A box with no colours of its own gets a third point, in the direction of its velocity from its centre.
///
/// The page draws an arrow that way. The box itself is not turned, because tests of contact go by its heading.
fn shapes_of(object: Handle, world: &View) -> Vec<Shape> {
    let mut shapes = world.shapes(object);
    if let [shape] = &mut shapes[..]
        && let (&Outline::Box { width, .. }, &[rear, front]) = (&shape.outline, &shape.points[..])
        && shape.fill.is_empty()
        && shape.stroke.is_empty()
    {
        let direction = match world.value(object, "velocity") {
            Ok(Value::Vector(velocity, _)) if velocity.norm().is_normal() => velocity / velocity.norm(),
            _ => Vec3::ZERO,
        };
        shape.points.push((rear + front) / 2.0 + direction * (front - rear).norm().max(width));
    }
    shapes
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
