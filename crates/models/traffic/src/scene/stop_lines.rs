//! The lights and the signs of a run, and their stop lines by lane.

use std::sync::OnceLock;

use indexmap::IndexMap;
use sdl::Handle;

use crate::map::{Place, Track};

#[derive(Clone, Default)]
pub struct StopLines {
    posts: IndexMap<Handle, Post>,
    /// By lane and direction, in order. It is made again after a post has gone, moved or come near another.
    by_track: OnceLock<Vec<[Vec<StopLine>; 2]>>,
    signs: usize,
}

/// A light or a sign.
#[derive(Clone)]
struct Post {
    rule: Rule,
    /// Each with whether it is on another lane than the one that the post was given.
    lines: Vec<(Place, bool)>,
}

#[derive(Clone, Copy)]
pub enum Rule {
    Light(Cycle),
    Stop,
    Yield,
}

#[derive(Clone, Copy)]
pub struct StopLine {
    pub along: f64,
    /// Its post's index.
    post: usize,
    is_light: bool,
    is_borrowed: bool,
}

/// What a light shows when. Its times are in seconds.
#[derive(Clone, Copy, Default)]
pub struct Cycle {
    /// When a green begins.
    pub start: f64,
    pub green: f64,
    pub yellow: f64,
    pub red: f64,
    pub held: Option<Colour>,
    /// When a script last changed it, and what it showed just before. A driver with a reaction time still sees that.
    pub changed: Option<(f64, Colour)>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Colour {
    Green,
    Yellow,
    Red,
}

/// In seconds, so that rounding cannot make a change a step late.
const EARLY: f64 = 1e-9;

/// Stop lines within this many metres are the same one.
const SAME_LINE: f64 = 5.0;

/// Where a light stands within this many metres, a sign is only for when the light is off.
const UNDER_A_LIGHT: f64 = 20.0;

/// In metres. Lines that are further apart have no bearing on each other, not even through those that they overrule.
const LONE: f64 = 2.0 * (UNDER_A_LIGHT + SAME_LINE) + 1.0;

impl Cycle {
    pub fn colour_at(&self, time: f64) -> Colour {
        if let Some((_, before)) = self.changed.filter(|&(since, _)| time + EARLY < since) {
            return before;
        }
        let phase = (time - self.start + EARLY).rem_euclid(self.green + self.yellow + self.red);
        match self.held {
            Some(colour) => colour,
            None if phase < self.green => Colour::Green,
            None if phase < self.green + self.yellow => Colour::Yellow,
            None => Colour::Red,
        }
    }
}

impl StopLines {
    pub fn put(&mut self, handle: Handle, rule: Rule, lines: Vec<(Place, bool)>) {
        if self.posts.contains_key(&handle) || !self.add_lone_lines(rule, &lines) {
            self.remove(handle);
        }
        self.signs += usize::from(!matches!(rule, Rule::Light(_)));
        self.posts.insert(handle, Post { rule, lines });
    }

    /// Adds the lines of the next post to those in order, so that a loop which creates lights and asks for them need
    /// not sort them all in each turn. It says no if another line is near, and the order must then be made again.
    fn add_lone_lines(&mut self, rule: Rule, new: &[(Place, bool)]) -> bool {
        let Some(by_track) = self.by_track.get_mut() else { return false };
        for &(Place { track, along, .. }, is_borrowed) in new {
            let Some(both) = by_track.get_mut(track.lane.0 as usize) else { return false };
            let lines = &mut both[usize::from(track.is_backward)];
            let index = lines.partition_point(|line| line.along < along - LONE);
            if lines.get(index).is_some_and(|line| line.along <= along + LONE) {
                return false;
            }
            let is_light = matches!(rule, Rule::Light(_));
            lines.insert(index, StopLine { along, post: self.posts.len(), is_light, is_borrowed });
        }
        true
    }

    pub fn remove(&mut self, handle: Handle) {
        self.by_track.take();
        if let Some(post) = self.posts.swap_remove(&handle) {
            self.signs -= usize::from(!matches!(post.rule, Rule::Light(_)));
        }
    }

    pub fn set_cycle(&mut self, light: Handle, cycle: Cycle) {
        if let Some(post) = self.posts.get_mut(&light) {
            post.rule = Rule::Light(cycle);
        }
    }

    pub fn has_signs(&self) -> bool {
        self.signs > 0
    }

    /// Where each post stands, and on which lanes it stops traffic.
    pub fn lines_of(&self, handle: Handle) -> impl Iterator<Item = Place> {
        self.posts.get(&handle).into_iter().flat_map(|post| &post.lines).map(|&(place, _)| place)
    }

    pub fn post(&self, line: &StopLine) -> (Handle, &Rule) {
        let (&handle, post) = self.posts.get_index(line.post).expect("the lines are made from the posts");
        (handle, &post.rule)
    }

    #[inline(always)]
    pub fn on(&self, track: Track) -> &[StopLine] {
        if self.posts.is_empty() {
            return &[];
        }
        let by_track = self.by_track.get_or_init(|| self.sort_by_track());
        by_track.get(track.lane.0 as usize).map_or(&[], |both| &both[usize::from(track.is_backward)])
    }

    fn sort_by_track(&self) -> Vec<[Vec<StopLine>; 2]> {
        let mut by_track: Vec<[Vec<StopLine>; 2]> = Vec::new();
        for (post, Post { rule, lines }) in self.posts.values().enumerate() {
            for &(Place { track, along, .. }, is_borrowed) in lines {
                let lane = track.lane.0 as usize;
                by_track.resize(by_track.len().max(lane + 1), Default::default());
                let line = StopLine { along, post, is_light: matches!(rule, Rule::Light(_)), is_borrowed };
                by_track[lane][usize::from(track.is_backward)].push(line);
            }
        }
        for lines in by_track.iter_mut().flatten() {
            lines.sort_by(|a, b| a.along.total_cmp(&b.along).then(self.post(a).0.cmp(&self.post(b).0)));
            *lines = lines.iter().filter(|line| !is_overruled(line, lines)).copied().collect();
        }
        by_track
    }
}

/// A lane's own post goes before that of the lane beside it, and a light before a sign.
fn is_overruled(line: &StopLine, all: &[StopLine]) -> bool {
    let from = all.partition_point(|other| other.along < line.along - UNDER_A_LIGHT);
    let mut near = all[from..].iter().take_while(|other| other.along <= line.along + UNDER_A_LIGHT);
    near.any(|other| {
        let is_the_same_line = other.is_light == line.is_light && (other.along - line.along).abs() <= SAME_LINE;
        (is_the_same_line && line.is_borrowed && !other.is_borrowed) || (other.is_light && !line.is_light)
    })
}
