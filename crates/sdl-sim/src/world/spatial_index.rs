//! The spatial index behind `nearby`.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};

use super::grid::{Grid, is_within};
use crate::engine::{TypeId, World};
use crate::world::table::Table;
use crate::{Fault, Handle, Vec3};

/// Building a grid costs about as much as this many scans of all rows, so the first is built only after them.
const SCANS_BEFORE_BUILDING: u32 = 8;

/// In metres. A grid serves the radii from one power of two to the next, and the first also serves all below this.
const SMALLEST_CELL: f64 = 1.0 / (1 << 24) as f64;
const MOST_GRIDS: usize = 64;

/// Up to this many neighbours are gathered on the stack, and put in order by counting.
const FEW: usize = 64;

/// The index of one table. No result depends on whether it has been built.
#[derive(Default)]
pub struct SpatialIndex {
    snapshot: OnceLock<Snapshot>,
    /// Objects that have moved or joined since the snapshot was taken.
    moved: Vec<u64>,
    /// How many queries have scanned all rows since the snapshot was last dropped.
    scans: AtomicU32,
}

/// Where the objects of a table were, in id order.
struct Snapshot {
    handles: Vec<u64>,
    positions: Vec<Vec3>,
    /// Each is built when a query first has a radius of its size.
    grids: Vec<OnceLock<Box<Grid>>>,
}

/// A checkpoint does without the snapshot, which is taken again if it is needed.
impl Clone for SpatialIndex {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl SpatialIndex {
    #[inline]
    pub fn note_move(&mut self, object: Handle) {
        let Some(snapshot) = self.snapshot.get() else { return };
        if self.moved.last() != Some(&object.bits()) {
            self.moved.push(object.bits());
        }
        // Each query goes through the whole list, so from about this length it is cheaper to start again.
        if self.moved.len() > 16 + 4 * snapshot.handles.len().isqrt() {
            self.invalidate();
        }
    }

    pub fn invalidate(&mut self) {
        *self = Self::default();
    }
}

impl World {
    /// The objects of a `Perceivable` type whose centres are within `radius` of `centre`, in id order.
    pub fn nearby(&self, ty: TypeId, centre: Vec3, radius: f64) -> Result<Vec<u64>, Fault> {
        let mut found = Vec::new();
        for &member in &self.registry.schema(ty).family {
            let table = &self.tables[member.0 as usize];
            if table.handles.is_empty() || !self.registry.derives(member, TypeId::PERCEIVABLE) {
                continue;
            }
            if table.position(0).is_none() {
                return Err("a step that uses `nearby` must declare that it reads `Perceivable.position`".into());
            }
            self.add_nearby(table, centre, radius, &mut found);
        }
        self.drop_pending(&mut found);
        if !found.is_sorted_by(|a, b| a < b) {
            found.sort_unstable();
            found.dedup();
        }
        Ok(found)
    }

    /// Adds those of one table. They may come in any order, and more than once.
    fn add_nearby(&self, table: &Table, centre: Vec3, radius: f64, found: &mut Vec<u64>) {
        let is_row_near = |row| table.position(row).is_some_and(|position| is_within(position.into(), centre, radius));
        let Some((snapshot, grid)) = grid_for(table, radius) else {
            found.extend((0..table.handles.len()).filter(|&row| is_row_near(row)).map(|row| table.handles[row]));
            return;
        };
        let moved = &table.spatial_index.moved;
        // An object that joins counts as moved, so the number of rows tells whether any has been destroyed.
        let is_up_to_date = moved.is_empty() && snapshot.handles.len() == table.handles.len();
        let is_still_near =
            |bits| self.directory.living(Handle::from_bits(bits)).is_some_and(|entry| is_row_near(entry.row as usize));
        if is_up_to_date && add_few_in_order(snapshot, grid, centre, radius, found) {
            return;
        }
        grid.search(centre, radius, |index, was_near| {
            let bits = snapshot.handles[index as usize];
            if was_near && (is_up_to_date || is_still_near(bits)) {
                found.push(bits);
            }
        });
        found.extend(moved.iter().copied().filter(|&bits| is_still_near(bits)));
    }
}

/// Adds the neighbours in id order if they are few, and says whether they were.
///
/// No branch here depends on a position or an id. Those of a filter and a sort would take most of the time.
fn add_few_in_order(snapshot: &Snapshot, grid: &Grid, centre: Vec3, radius: f64, found: &mut Vec<u64>) -> bool {
    // The indices are signed, because every processor can compare several of those at once.
    let mut indices = [i32::MAX; FEW];
    let mut count = 0;
    grid.search(centre, radius, |index, is_near| {
        indices[count % FEW] = index as i32;
        count += usize::from(is_near);
    });
    if count >= FEW {
        return false;
    }
    indices[count] = i32::MAX;
    let first = found.len();
    found.resize(first + count, 0);
    let blocks = &indices.as_chunks::<16>().0[..count.div_ceil(16)];
    for &index in &indices[..count] {
        let mut smaller = 0;
        for block in blocks {
            smaller += block.iter().map(|&other| u32::from(other < index)).sum::<u32>();
        }
        found[first + smaller as usize] = snapshot.handles[index as usize];
    }
    true
}

/// A table's grid for a radius. There is none for an outlandish radius, or until enough queries have done without.
fn grid_for(table: &Table, radius: f64) -> Option<(&Snapshot, &Grid)> {
    let index = &table.spatial_index;
    if radius.is_nan() || radius < 0.0 {
        return None;
    }
    if index.snapshot.get().is_none() && index.scans.fetch_add(1, Ordering::Relaxed) < SCANS_BEFORE_BUILDING {
        return None;
    }
    let snapshot = index.snapshot.get_or_init(|| Snapshot::of(table));
    let cell_size = radius.max(SMALLEST_CELL);
    let exponent = |number: f64| (number.to_bits() >> (f64::MANTISSA_DIGITS - 1)) as usize;
    let grid = snapshot.grids.get(exponent(cell_size) - exponent(SMALLEST_CELL))?;
    Some((snapshot, grid.get_or_init(|| Box::new(Grid::new(&snapshot.positions, cell_size)))))
}

impl Snapshot {
    fn of(table: &Table) -> Self {
        let mut rows: Vec<_> = (0..table.handles.len()).collect();
        rows.sort_by_key(|&row| table.handles[row]);
        Self {
            handles: rows.iter().map(|&row| table.handles[row]).collect(),
            positions: rows.iter().map(|&row| table.position(row).unwrap_or_default().into()).collect(),
            grids: (0..MOST_GRIDS).map(|_| OnceLock::new()).collect(),
        }
    }
}
