//! The spatial index behind `nearby`.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};

use rstar::primitives::GeomWithData;
use rstar::{AABB, RTree};

use crate::engine::{TypeId, World};
use crate::world::table::Table;
use crate::{Fault, Handle, Vec3};

/// Building the tree costs about as much as this many scans of all rows, so it is built only after them.
const SCANS_BEFORE_BUILDING: u32 = 16;

/// In the tree, coordinates are clamped to this, so that its sums of squares cannot overflow.
const FARTHEST: f64 = 1e100;

/// The x and y of each object, with the bits of its handle.
type Tree = RTree<GeomWithData<[f64; 2], u64>>;

/// The R-tree of one table. It only proposes candidates, so no result depends on whether it exists.
#[derive(Default)]
pub struct SpatialIndex {
    tree: OnceLock<Tree>,
    /// Objects that have moved or joined since the tree was built.
    moved: Vec<u64>,
    /// How many queries have scanned all rows since the tree was last dropped.
    scans: AtomicU32,
}

/// A checkpoint does without the tree, which is built again if it is needed.
impl Clone for SpatialIndex {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl SpatialIndex {
    #[inline]
    pub fn note_move(&mut self, object: Handle) {
        let Some(tree) = self.tree.get() else { return };
        if self.moved.last() != Some(&object.bits()) {
            self.moved.push(object.bits());
        }
        // Each query goes through the whole list, so from about this length it is cheaper to build the tree again.
        if self.moved.len() > 16 + 8 * tree.size().isqrt() {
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
        let is_near = |position: [f64; 3]| (Vec3::from(position) - centre).norm() <= radius;
        for &member in &self.registry.schema(ty).family {
            let table = &self.tables[member.0 as usize];
            if table.handles.is_empty() || !self.registry.derives(member, TypeId::PERCEIVABLE) {
                continue;
            }
            if table.position(0).is_none() {
                return Err("a step that uses `nearby` must declare that it reads `Perceivable.position`".into());
            }
            let is_row_near = |row: usize| table.position(row).is_some_and(is_near);
            if let Some(tree) = tree_of(table)
                && radius >= 0.0
                && !centre.norm().is_nan()
            {
                let in_square = tree.locate_in_envelope(square_around(centre, radius)).map(|point| point.data);
                let candidates = in_square.chain(table.spatial_index.moved.iter().copied());
                found.extend(candidates.filter(|&bits| {
                    self.directory.living(Handle::from_bits(bits)).is_some_and(|entry| is_row_near(entry.row as usize))
                }));
            } else {
                found.extend((0..table.handles.len()).filter(|&row| is_row_near(row)).map(|row| table.handles[row]));
            }
        }
        self.drop_pending(&mut found);
        found.sort_unstable();
        found.dedup();
        Ok(found)
    }
}

/// A table's tree, which is built once enough queries have done without it.
fn tree_of(table: &Table) -> Option<&Tree> {
    let index = &table.spatial_index;
    if index.tree.get().is_none() && index.scans.fetch_add(1, Ordering::Relaxed) < SCANS_BEFORE_BUILDING {
        return None;
    }
    let point = |(row, &handle)| Some(GeomWithData::new(ground_point(table.position(row)?), handle));
    Some(index.tree.get_or_init(|| RTree::bulk_load(table.handles.iter().enumerate().filter_map(point).collect())))
}

/// The square is a little wider than the circle, so that rounding cannot lose a point on the circle's edge.
fn square_around(centre: Vec3, radius: f64) -> AABB<[f64; 2]> {
    let reach = radius.min(4.0 * FARTHEST) * (1.0 + 1e-9) + 1e-9 * centre.norm().min(FARTHEST);
    let [x, y] = ground_point(centre.into());
    AABB::from_corners([x - reach, y - reach], [x + reach, y + reach])
}

fn ground_point([x, y, _]: [f64; 3]) -> [f64; 2] {
    [x, y].map(|coordinate| coordinate.clamp(-FARTHEST, FARTHEST))
}
