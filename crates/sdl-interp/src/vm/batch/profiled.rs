//! Runs an op of a batch in a profiled run, and notes the lanes that drop out at it.

use super::{Batch, Outcome, Path};
use crate::vm::probe::Probe;

impl Batch<'_> {
    #[cold]
    pub(super) fn run_op_profiled(&mut self, probe: &Probe, path: &mut Path, frame: usize, depth: u32) -> Outcome {
        let address = path.next;
        let lanes_before = path.mask.count();
        let dropouts_before = probe.dropouts();
        probe.note_op(address);
        let outcome = self.run_op(path, frame, depth);
        let mut lanes_after = path.mask.count();
        if let Outcome::Split(other) = &outcome {
            lanes_after += other.mask.count();
        }
        // The lanes that a call has lost are noted already, at the ops of the callee.
        let in_a_callee = probe.dropouts() - dropouts_before;
        let here = (lanes_before.saturating_sub(lanes_after) as u64).saturating_sub(in_a_callee);
        if here > 0 {
            probe.note_dropouts(address, here);
        }
        outcome
    }
}
