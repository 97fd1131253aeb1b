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

/// Coordinates are held within this in the tree, whose sums of squares must not overflow.
const FARTHEST: f64 = 1e100;

/// The index of one table, in plan. It only proposes candidates, so no result depends on whether it exists.
#[derive(Default)]
pub struct Space {
    tree: OnceLock<RTree<GeomWithData<[f64; 2], u64>>>,
    /// Objects that have moved or joined since the tree was built.
    moved: Vec<u64>,
    scans: AtomicU32,
}

impl Clone for Space {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Space {
    #[inline]
    pub fn note_move(&mut self, object: Handle) {
        let Some(tree) = self.tree.get() else { return };
        if self.moved.last() != Some(&object.bits()) {
            self.moved.push(object.bits());
        }
        // Each query goes through the whole list, which balances a rebuild at about this length.
        if self.moved.len() > 16 + 8 * tree.size().isqrt() {
            self.forget();
        }
    }

    pub fn forget(&mut self) {
        *self = Self::default();
    }
}

impl World {
    /// The objects of a `Perceivable` type whose centres are within `radius` of `centre`, in id order.
    pub fn nearby(&self, ty: TypeId, centre: Vec3, radius: f64) -> Result<Vec<u64>, Fault> {
        let mut found = Vec::new();
        let is_near = |position: [f64; 3]| (Vec3::from(position) - centre).norm() <= radius;
        for &member in
            self.registry.schema(ty).family.iter().filter(|&&ty| self.registry.derives(ty, TypeId::PERCEIVABLE))
        {
            let table = &self.tables[member.0 as usize];
            if table.handles.is_empty() {
                continue;
            }
            table.position(0).ok_or("a step that uses `nearby` must declare that it reads `Perceivable.position`")?;
            let Some(tree) = tree_of(table).filter(|_| radius >= 0.0 && !centre.norm().is_nan()) else {
                let rows = (0..table.handles.len()).filter(|&row| table.position(row).is_some_and(is_near));
                found.extend(rows.map(|row| table.handles[row]));
                continue;
            };
            // A little wider than the circle, so that rounding cannot lose a point on its edge.
            let reach = radius.min(4.0 * FARTHEST) * (1.0 + 1e-9) + 1e-9 * centre.norm().min(FARTHEST);
            let corner = |sign: f64| in_plan(centre.into()).map(|coordinate| coordinate + sign * reach);
            let square = AABB::from_corners(corner(-1.0), corner(1.0));
            let candidates = tree.locate_in_envelope(square).map(|point| point.data);
            found.extend(candidates.chain(table.space.moved.iter().copied()).filter(|&bits| {
                let entry = self.directory.living(Handle::from_bits(bits));
                entry.and_then(|entry| table.position(entry.row as usize)).is_some_and(is_near)
            }));
        }
        self.drop_unborn(&mut found);
        found.sort_unstable();
        found.dedup();
        Ok(found)
    }
}

fn tree_of(table: &Table) -> Option<&RTree<GeomWithData<[f64; 2], u64>>> {
    let space = &table.space;
    if space.tree.get().is_none() && space.scans.fetch_add(1, Ordering::Relaxed) < SCANS_BEFORE_BUILDING {
        return None;
    }
    let point = |(row, &handle)| Some(GeomWithData::new(in_plan(table.position(row)?), handle));
    Some(space.tree.get_or_init(|| RTree::bulk_load(table.handles.iter().enumerate().filter_map(point).collect())))
}

fn in_plan([x, y, _]: [f64; 3]) -> [f64; 2] {
    [x, y].map(|coordinate| coordinate.clamp(-FARTHEST, FARTHEST))
}
