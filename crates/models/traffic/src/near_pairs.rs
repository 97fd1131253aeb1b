//! Finds the pairs of boxes that may have touched in a step, by sweeping along an axis. It spares all others the exact
//! test, and no result depends on it.

use sdl::{Fault, Vec3};
use sdl_basics::{Rectangle, direction, left_of};

use crate::scene::{Body, Kind, Mover};

#[derive(Clone)]
pub struct NearPairs {
    /// In the order of their low ends. The last step's order is nearly right.
    spans: Vec<Span>,
    /// The direction of the axis, as an angle and as a unit vector.
    angle: f64,
    axis: Vec3,
    /// If more spans than this overlap each one on average, a road may lie across the axis, and another is tried.
    most_overlaps: usize,
}

/// What one mover has covered along the axis in this step.
#[derive(Clone, Copy, Default)]
struct Span {
    low: f64,
    high: f64,
    /// Where its middle is across the axis, and how far from there it can have reached.
    across: f64,
    reach_across: f64,
    slot: usize,
}

/// So many overlaps of each span are always cheaper than another axis.
const FEW_OVERLAPS: usize = 8;

/// One span in this many is asked how many overlap it.
const SAMPLE_SPACING: usize = 64;

/// If the spans must move further than this on average to be in order, they are sorted from the start.
const FEW_MOVES: usize = 4;

/// In metres. Boxes are taken to be this much larger, so that nothing is missed.
const ALLOWANCE: f64 = 0.05;

impl Default for NearPairs {
    fn default() -> Self {
        Self { spans: Vec::new(), angle: 0.0, axis: Vec3::new(1.0, 0.0, 0.0), most_overlaps: FEW_OVERLAPS }
    }
}

impl NearPairs {
    pub fn for_each<'a>(
        &mut self,
        movers: &'a [Mover],
        mut visit: impl FnMut([&'a Mover; 2]) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        self.measure_spans(movers);
        // Each further axis is allowed twice as many overlaps, so all attempts together cost about as much as the last.
        while self.is_crowded() {
            self.angle += 1.0;
            self.axis = direction(self.angle);
            self.most_overlaps *= 2;
            self.measure_spans(movers);
        }
        let mut overlaps = 0;
        for (index, span) in self.spans.iter().enumerate() {
            for other in self.overlapping(index) {
                overlaps += 1;
                if (span.across - other.across).abs() > span.reach_across + other.reach_across {
                    continue;
                }
                let pair = [&movers[span.slot], &movers[other.slot]];
                if may_have_collided(pair) {
                    visit(pair)?;
                }
            }
        }
        self.most_overlaps = FEW_OVERLAPS.max(2 * overlaps / movers.len().max(1));
        Ok(())
    }

    /// The later spans that overlap one.
    #[inline(always)]
    fn overlapping(&self, index: usize) -> impl Iterator<Item = &Span> {
        let high = self.spans[index].high;
        self.spans[index + 1..].iter().take_while(move |other| other.low <= high)
    }

    /// Judges by a sample of the spans, whose overlaps are counted by bisection.
    fn is_crowded(&self) -> bool {
        if self.spans.len() < SAMPLE_SPACING {
            return false;
        }
        let sample = self.spans.iter().enumerate().step_by(SAMPLE_SPACING);
        let overlaps =
            |(index, span): (usize, &Span)| self.spans[index + 1..].partition_point(|other| other.low <= span.high);
        let count = sample.len();
        sample.map(overlaps).sum::<usize>() > self.most_overlaps * count
    }

    fn measure_spans(&mut self, movers: &[Mover]) {
        if self.spans.len() != movers.len() {
            self.spans.retain(|span| span.slot < movers.len());
            self.spans.extend((self.spans.len()..movers.len()).map(|slot| Span { slot, ..Span::default() }));
        }
        for span in &mut self.spans {
            let body = &movers[span.slot].body;
            let centre = body.position - body.travel / 2.0;
            let reach = half_extent(body) + (body.travel.x.abs() + body.travel.y.abs()) / 2.0 + straying(body);
            let middle = centre.x * self.axis.x + centre.y * self.axis.y;
            span.low = middle - reach;
            span.high = middle + reach;
            span.across = centre.y * self.axis.x - centre.x * self.axis.y;
            span.reach_across = reach;
        }
        self.sort();
    }

    /// Few spans change places in a step, and then inserting each is several times as fast as the library's sort.
    fn sort(&mut self) {
        let mut moves_left = FEW_MOVES * self.spans.len();
        for mut index in 1..self.spans.len() {
            while index > 0 && self.spans[index].low.total_cmp(&self.spans[index - 1].low).is_lt() {
                if moves_left == 0 {
                    return self.spans.sort_by(|a, b| a.low.total_cmp(&b.low));
                }
                moves_left -= 1;
                self.spans.swap(index, index - 1);
                index -= 1;
            }
        }
    }
}

/// No part of a box is further from its centre, in plan.
#[inline]
fn half_extent(body: &Body) -> f64 {
    (body.size.x.abs() + body.size.y.abs()) / 2.0
}

/// How far a box can have been from where a straight move without turning would have had it.
#[inline]
fn straying(body: &Body) -> f64 {
    if body.turn == 0.0 {
        return ALLOWANCE;
    }
    let travel = body.travel.x.abs() + body.travel.y.abs();
    // A curve from one heading to the next also makes up for the slip of a centre that follows an axle.
    let bulge = 0.05 * travel;
    ALLOWANCE + bulge + body.turn * (half_extent(body) + travel / 4.0)
}

#[inline(always)]
fn may_have_collided([a, b]: [&Mover; 2]) -> bool {
    // Most pairs that come here are on lanes side by side.
    let between = b.body.position - a.body.position;
    let passing = a.body.travel - b.body.travel;
    let sideways = left_of(a.body.forward);
    let slant = b.body.forward.dot(sideways).abs();
    let widths = (a.body.size.y.abs() + b.body.size.y.abs() + slant * b.body.size.x.abs()) / 2.0;
    let room = between.dot(sideways).abs() - passing.dot(sideways).abs() - widths;
    if room > 2.0 * (straying(&a.body) + straying(&b.body)) {
        return false;
    }
    (a.kind == Kind::Vehicle || b.kind == Kind::Vehicle)
        && a.body.is_solid
        && b.body.is_solid
        && grown_boxes_meet(&a.body, &b.body)
}

#[inline(never)]
fn grown_boxes_meet(a: &Body, b: &Body) -> bool {
    let [ours, theirs] = [a, b].map(|body| {
        let more = 2.0 * straying(body);
        Rectangle::new(body.position, body.forward, Vec3::new(body.size.x.abs() + more, body.size.y.abs() + more, 0.0))
    });
    // Time runs backwards here, from the end of the step to its start.
    ours.contact(&theirs, a.travel - b.travel).is_some_and(|(first, last)| first <= 1.0 && last >= 0.0)
}
