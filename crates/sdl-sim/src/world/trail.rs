//! Where the boxes were before the last steps, which gives each one's move and velocity.

use crate::engine::{Datum, FieldId};
use crate::world::table::{HEADING_COLUMN, POSITION_COLUMN, SOLID_COLUMN};
use crate::{Fault, Handle, Vec3, View};

/// How a box has moved in the last step. If it was put somewhere at an instant, it has not moved.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Move {
    /// Its centre before the step.
    pub from: Vec3,
    /// Its heading before the step.
    pub from_heading: f64,
    /// Its centre now.
    pub to: Vec3,
    /// Its heading now.
    pub heading: f64,
}

/// The position and the heading.
type Pose = [f64; 4];

/// For a row that has not stepped since it was put where it is.
const UNKNOWN: Pose = [f64::NAN; 4];

/// The poses of a table's rows at the starts of the last steps, the newest first. It is empty unless they step.
#[derive(Clone, Default)]
pub struct Trail {
    /// The third is read only during a step, so rows that come and go need not be entered in it.
    starts: [Vec<Pose>; 3],
    pub is_stepping: bool,
}

impl Trail {
    pub fn begin_step(&mut self, columns: &[Vec<u64>]) {
        self.starts.rotate_right(1);
        let [x, y, z, heading] = &columns[POSITION_COLUMN..=HEADING_COLUMN] else { unreachable!("there are four") };
        let poses = x.iter().zip(y).zip(z).zip(heading).map(|(((&x, &y), &z), &heading)| [x, y, z, heading]);
        self.starts[0].clear();
        self.starts[0].extend(poses.map(|pose| pose.map(f64::from_bits)));
        self.is_stepping = true;
    }

    /// Follows the table, whose `last` row takes the place of the one that is removed.
    pub fn swap_remove(&mut self, row: usize, last: usize) {
        for poses in &mut self.starts[..2] {
            let moved = poses.get(last).copied().unwrap_or(UNKNOWN);
            if let Some(pose) = poses.get_mut(row) {
                *pose = moved;
            }
            poses.truncate(last);
        }
    }

    /// For a row that is put somewhere else at an instant.
    #[inline]
    pub fn forget(&mut self, row: usize) {
        if let Some(pose) = self.starts[0].get_mut(row) {
            *pose = UNKNOWN;
        }
    }

    fn start(&self, steps_ago: usize, row: usize) -> Option<Pose> {
        self.starts[steps_ago].get(row).copied().filter(|pose| !pose[0].is_nan())
    }
}

fn point([x, y, z, _]: Pose) -> Vec3 {
    Vec3::new(x, y, z)
}

impl View<'_> {
    /// The velocity of a `Perceivable`: its type's own field of that name, or else the mean over its last step.
    pub fn velocity(&self, object: Handle) -> Result<Vec3, Fault> {
        if let Some(declared) = self.declared_velocity(object)? {
            return Ok(declared);
        }
        let (table, row) = self.world.row(object).ok_or_else(|| self.world.absent(object, "velocity"))?;
        let age = usize::from(table.trail.is_stepping);
        let Some(from) = table.trail.start(age, row).map(point) else { return Ok(Vec3::ZERO) };
        let to = if age == 1 { table.trail.start(0, row).map_or(from, point) } else { self.position(object)? };
        let earlier = table.trail.start(age + 1, row).map(|start| from - point(start));
        let travel = match earlier {
            Some(earlier) if is_jump(to - from, earlier, self.size(object)?) => earlier,
            _ => to - from,
        };
        Ok(travel / self.dt())
    }

    /// The move of a `Perceivable`. One that reads it in a step declares `position`, `heading`, `size` and `velocity`.
    ///
    /// Once the object that is stepping has moved, its own move is that of this step, and all others stand still.
    pub fn last_move(&self, object: Handle) -> Result<Move, Fault> {
        let to = self.position(object)?;
        let heading = self.heading(object)?;
        let standing = Move { from: to, from_heading: heading, to, heading };
        let Some((table, row)) = self.world.row(object) else { return Ok(standing) };
        let age = match self.stepper_that_has_moved() {
            Some(stepper) if stepper == object => 0,
            Some(_) => return Ok(standing),
            None => usize::from(table.trail.is_stepping),
        };
        let Some(start) = table.trail.start(age, row) else { return Ok(standing) };
        let moved = Move { from: point(start), from_heading: start[3], ..standing };

        let size = self.size(object)?;
        let earlier = table.trail.start(age + 1, row).map(|earlier| moved.from - point(earlier));
        let declared = self.declared_velocity(object)?.map(|velocity| velocity * self.dt());
        let mut expected = earlier.into_iter().chain(declared).peekable();
        if expected.peek().is_none() || expected.any(|travel| !is_jump(to - moved.from, travel, size)) {
            return Ok(moved);
        }
        // It has wrapped round, or has been put back to a start. It has not passed through what lies in between.
        Ok(Move { from: to - declared.unwrap_or(Vec3::ZERO), ..standing })
    }

    /// The solid boxes, without the objects of some registered types and of those derived from them.
    ///
    /// Their order is the same in every run. One that calls it in a step declares that it reads `solid`.
    pub fn solids(&self, except: &[&str]) -> Result<Vec<Handle>, Fault> {
        let registry = self.world.registry();
        let mut solids = Vec::new();
        for &ty in &self.world.used_types {
            let table = &self.world.tables[ty.0 as usize];
            if !table.is_perceivable {
                continue;
            }
            let flags = &table.body.words[SOLID_COLUMN];
            if flags.iter().all(|&is_solid| is_solid == 0) {
                continue;
            }
            let mut is_excepted = false;
            for name in except {
                is_excepted = is_excepted || registry.derives(ty, registry.registered(name)?);
            }
            if !is_excepted {
                let rows = table.handles.iter().zip(flags).filter(|(_, is_solid)| **is_solid != 0);
                solids.extend(rows.map(|(&bits, _)| Handle::from_bits(bits)));
            }
        }
        Ok(solids)
    }

    fn declared_velocity(&self, object: Handle) -> Result<Option<Vec3>, Fault> {
        let ty = self.world.living_type(object, "velocity")?;
        let Some(field) = self.world.tables[ty.0 as usize].own_velocity else { return Ok(None) };
        Ok(Some(Datum::read(self, object, field)?.vector().into()))
    }

    fn stepper_that_has_moved(&self) -> Option<Handle> {
        let own = self.own?;
        let (table, row) = self.world.row(own.handle)?;
        let start = table.trail.start(0, row)?;
        let position = Datum::read(self, own.handle, FieldId::POSITION).ok()?.vector();
        (position != start[..3] || self.heading(own.handle) != Ok(start[3])).then_some(own.handle)
    }
}

/// Whether a move is too far from the expected one for any turn or change of speed to explain it.
fn is_jump(travel: Vec3, expected: Vec3, size: Vec3) -> bool {
    (travel - expected).norm() > expected.norm() + size.norm()
}
