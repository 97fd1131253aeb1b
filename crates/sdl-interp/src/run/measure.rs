//! Takes the readings of margins. That leaves no trace: it costs the script no budget, and reports no error.

use std::mem::{replace, take};

use sdl_sim::engine::Datum;

use super::Driver;
use super::driver_call::Operands;
use super::margins::{Expectation, Gauge, Gauges};
use super::round::Round;
use crate::bytecode::{FunctionId, WatchKind};
use crate::vm::batch::{Batch, FEWEST_LANES, LANES, Lanes, Mask, Path};

impl Driver<'_> {
    /// Measures a plain `expect`, whose captures are the operands.
    pub(super) fn measure_once(&mut self, expectation: Expectation, operands: Operands) {
        let data = operands.take_data(&mut self.stack);
        if !self.machine.margins.are_wanted {
            return;
        }
        let words = operands.words(&self.stack).to_vec();
        let outer_free = replace(&mut self.free_stack, operands.start);
        let reading = self.read_margin(expectation, &words, &data);
        self.free_stack = outer_free;
        if let Some(margin) = reading {
            self.machine.margins.note(expectation.address, margin);
        }
    }

    /// Reads the gauges against the world that a round of tests has just seen.
    #[inline]
    pub(super) fn read_gauges(&mut self, round: Round) {
        if self.machine.margins.groups.is_empty() {
            return;
        }
        // If no task is about to run, the closing round will see the same world.
        if round == Round::Opening && self.machine.tasks.ready.is_empty() {
            return;
        }
        let now = self.machine.world.clock.count();
        // An instant may have any number of rounds for new monitors, so each must cost only as much as what is new.
        if round != Round::NewMonitors {
            self.machine.margins.end_gauges(now, &self.machine.tasks.tree);
        }
        let mut groups = take(&mut self.machine.margins.groups);
        for group in groups.values_mut().filter(|group| round != Round::Last || group.kind != WatchKind::Always) {
            let is_new = |gauge: &&Gauge| gauge.margin.is_none() && !gauge.is_broken;
            let new_count = group.gauges.iter().rev().take_while(is_new).count();
            let first = if round == Round::NewMonitors { group.gauges.len() - new_count } else { 0 };
            for start in (first..group.gauges.len()).step_by(LANES) {
                self.read_chunk(group, start);
            }
        }
        self.machine.margins.groups = groups;
        match round {
            Round::Closing | Round::ClosingUnchanged => {
                self.machine.margins.end_gauges(now + 1, &self.machine.tasks.tree)
            }
            Round::Last => self.machine.margins.end_gauges(u64::MAX, &self.machine.tasks.tree),
            Round::Opening | Round::NewMonitors => {}
        }
    }

    /// Reads as many gauges as a batch has lanes, from `start` on.
    fn read_chunk(&mut self, group: &mut Gauges, start: usize) {
        let Gauges { expectation, kind, gauges } = group;
        let end = gauges.len().min(start + LANES);
        let gauges = &mut gauges[start..end];
        let mut are_read = Mask::default();
        if self.machine.execution.uses_batches && gauges.len() >= FEWEST_LANES && gauges[0].data.is_empty() {
            let column = |index: usize| gauges.iter().map(|gauge| gauge.words[index]).collect();
            let columns: Vec<Vec<u64>> = (0..gauges[0].words.len()).map(column).collect();
            let inputs: Vec<_> = columns.iter().map(Vec::as_slice).collect();
            let machine = &*self.machine;
            let link = Lanes::Same(0);
            let registers = [link].into_iter().chain((0..inputs.len()).map(Lanes::Input));
            let path = Path::new(Mask::first(gauges.len()), registers);
            let mut batch =
                Batch::new(self.code, &machine.world, &machine.memory, &mut self.stack.buffers, &inputs, gauges.len());
            let path = batch.call(path, self.code.address(expectation.margin), 0, 0);
            let result = path.get(0);
            let readings = result.source(&inputs, gauges.len());
            path.mask.for_each(|lane| gauges[lane].take_in(f64::from_bits(readings.at(lane)), kind));
            are_read = path.mask;
        }
        for (_, gauge) in gauges.iter_mut().enumerate().filter(|(lane, _)| !are_read.contains(*lane)) {
            match self.read_margin(*expectation, &gauge.words, &gauge.data) {
                Some(reading) => gauge.take_in(reading, kind),
                None => gauge.is_broken = true,
            }
        }
    }

    /// A margin evaluates both sides of an `and` or an `or`. If the side that the test skips gives an error, as in
    /// `n == 0 or xs[0] > 1`, the condition counts as a plain `Bool`.
    fn read_margin(&mut self, expectation: Expectation, words: &[u64], data: &[Datum]) -> Option<f64> {
        if let Some(word) = self.try_function(expectation.margin, words, data) {
            return Some(f64::from_bits(word));
        }
        let holds = self.try_function(expectation.test, words, data)? != 0;
        Some(if holds { f64::INFINITY } else { f64::NEG_INFINITY })
    }

    fn try_function(&mut self, function: FunctionId, words: &[u64], data: &[Datum]) -> Option<u64> {
        let start = self.free_stack;
        self.stack.make_room(self.code, start).ok()?;
        self.stack.words[start.words + 1..][..words.len()].copy_from_slice(words);
        self.stack.data[start.data..][..data.len()].clone_from_slice(data);
        self.as_a_trial(|driver| driver.evaluate(function)).ok()
    }
}
