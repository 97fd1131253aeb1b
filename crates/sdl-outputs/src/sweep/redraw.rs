//! Draws a sample again until its run meets every `require`.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::{Row, Sweep};
use sdl::{Diagnostic, Error, Fault, Verdict};

/// For one row. If 1 draw in 1,000 is accepted, 1 row in 500 million needs more.
pub(super) const MOST_DRAWS: u64 = 20_000;

/// Rows run in order, so only the latest points of a grid are asked about. This is more than there can be jobs.
const MOST_REMEMBERED_POINTS: usize = 4096;

/// Whether each point of the grid accepts no draw. It only saves time, since each answer follows from the sweep alone.
#[derive(Clone, Debug, Default)]
pub(super) struct SenselessPoints(Arc<Mutex<BTreeMap<u64, Arc<OnceLock<bool>>>>>);

impl Sweep {
    /// The first draw of a row that is not discarded, if there is one.
    pub(super) fn accepted_draw(&self, index: u64) -> Row {
        let first = self.row_of_draw(index, 0);
        if self.samples.is_none() || first.verdict != Verdict::Discarded {
            return first;
        }
        if self.count() > self.rows_per_point() && self.is_at_a_senseless_point(index) {
            // A cancelled search has found nothing either, which says nothing of the point.
            return Row { is_cut_short: self.canceller.is_set(), ..first };
        }
        self.draw_again(first)
    }

    /// The first row of a point decides for all of them, or else each would spend [`MOST_DRAWS`] to learn the same.
    fn is_at_a_senseless_point(&self, index: u64) -> bool {
        let first_row = index - index % self.rows_per_point();
        let answer = self.senseless_points.answer_for(first_row);
        *answer.get_or_init(|| self.draw_again(self.row_of_draw(first_row, 0)).has_given_up)
    }

    /// If it gives up, the row is a draw that the most often unmet `require` has discarded.
    fn draw_again(&self, first: Row) -> Row {
        let index = first.index;
        let mut row = first;
        let mut by_place: BTreeMap<String, (u64, Row)> = BTreeMap::new();
        for draw in 1..MOST_DRAWS {
            if row.verdict != Verdict::Discarded {
                return row;
            }
            if self.canceller.is_set() {
                return Row { is_cut_short: true, ..row };
            }
            let (count, _) = by_place.entry(place_of_requirement(&row)).or_insert((0, row));
            *count += 1;
            row = Row { discarded_draws: draw, ..self.row_of_draw(index, draw) };
        }
        if row.verdict != Verdict::Discarded {
            return row;
        }
        let commonest = by_place.into_values().max_by_key(|(count, _)| *count).map_or(row, |(_, example)| example);
        Row { discarded_draws: MOST_DRAWS, has_given_up: true, ..commonest }
    }

    /// Why the sweep ends at a row for which no draw was accepted.
    pub(super) fn giving_up(&self, row: &Row) -> Error {
        let mut fault = Fault::from(format!(
            "all {MOST_DRAWS} draws for row {} were discarded, most often by the `require` at {}: {}",
            row.index + 1,
            place_of_requirement(row),
            sdl::printable(&row.message),
        ))
        .hint("narrow the domains to the values that meet it, or compute one `param` from another");
        if let Some(field) = &self.boundary {
            fault = fault.hint(format!("a search must meet it in the whole range of `{}`", field.name()));
        }
        fault.into()
    }
}

/// Says why a row of samples has stayed discarded, if it has.
pub fn senseless_point(sweep: &Sweep, row: &Row) -> Option<String> {
    (sweep.samples.is_some() && row.verdict == Verdict::Discarded).then(|| {
        format!(
            "none of {MOST_DRAWS} draws was accepted at the grid's point of row {}, so discarded rows stay there; \
             that row does not meet the `require` at {}: {}",
            row.index + 1,
            place_of_requirement(row),
            sdl::printable(&row.message),
        )
    })
}

impl SenselessPoints {
    fn answer_for(&self, first_row: u64) -> Arc<OnceLock<bool>> {
        let mut answers = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if answers.len() >= MOST_REMEMBERED_POINTS {
            answers.pop_first();
        }
        answers.entry(first_row).or_default().clone()
    }
}

fn place_of_requirement(row: &Row) -> String {
    row.unmet_requirement.as_ref().and_then(Diagnostic::place).map(ToString::to_string).unwrap_or_default()
}
