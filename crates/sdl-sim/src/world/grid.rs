//! Points sorted into cubic cells, to find those near a place.
//!
//! The cells are hashed into buckets, so empty space costs nothing. A *line* is all the cells that differ only in x.
//! Its cells get consecutive buckets, so a search reads one slice for each line that it crosses.

use crate::Vec3;

pub struct Grid {
    cells_per_metre: f64,
    /// The least and the greatest cell that has a point, on each axis.
    lowest: [i64; 3],
    highest: [i64; 3],
    /// The number of buckets is 2 to this power.
    bucket_bits: u32,
    /// Where each bucket starts among the points, and then where the last one ends.
    starts: Vec<u32>,
    points: Vec<Point>,
}

#[derive(Clone, Copy, Default)]
struct Point {
    position: Vec3,
    /// Lines may share buckets, and this keeps a search from finding a point once for each of them.
    line: u32,
    index: u32,
}

/// There are more buckets than a search has cells on a line, so that it meets no bucket twice there.
const FEWEST_BUCKETS: usize = 64;

/// In metres. The square of a shorter distance may be rounded to zero.
const UNDERFLOW: f64 = 1e-150;

impl Grid {
    pub fn new(positions: &[Vec3], cell_size: f64) -> Self {
        let buckets = (2 * positions.len()).next_power_of_two().max(FEWEST_BUCKETS);
        let mut grid = Self {
            cells_per_metre: 1.0 / cell_size,
            lowest: [i64::MAX; 3],
            highest: [i64::MIN; 3],
            bucket_bits: buckets.ilog2(),
            starts: vec![0; buckets + 1],
            points: vec![Point::default(); positions.len()],
        };
        let mut places = Vec::with_capacity(positions.len());
        for &position in positions {
            let cell = grid.cell(position, 0.0);
            for (axis, &coordinate) in cell.iter().enumerate() {
                grid.lowest[axis] = grid.lowest[axis].min(coordinate);
                grid.highest[axis] = grid.highest[axis].max(coordinate);
            }
            let line = line_of(cell[1], cell[2]);
            let bucket = grid.bucket(line, cell[0]);
            grid.starts[bucket] += 1;
            places.push((line, bucket as u32));
        }
        // The counts become the ends of the buckets. Filling each from its end then leaves its start.
        let mut total = 0;
        for start in &mut grid.starts {
            total += *start;
            *start = total;
        }
        for (index, (&position, (line, bucket))) in (0..).zip(positions.iter().zip(places)) {
            let start = &mut grid.starts[bucket as usize];
            *start -= 1;
            grid.points[*start as usize] = Point { position, line, index };
        }
        grid
    }

    /// Gives `visit` the index of each point in the cells around a ball, and whether it is within the ball.
    ///
    /// The caller gets the answer to that test, and not only the points that pass it, so that it can do without a
    /// branch which the processor would often guess wrongly. The radius must be at most a few cells.
    #[inline(always)]
    pub fn search(&self, centre: Vec3, radius: f64, mut visit: impl FnMut(u32, bool)) {
        // The box is a little wider than the ball, so that rounding cannot lose a point on the ball's edge.
        let reach = radius * (1.0 + 1e-9) + UNDERFLOW;
        let mut low = self.cell(centre, -reach);
        let mut high = self.cell(centre, reach);
        for axis in 0..3 {
            low[axis] = low[axis].max(self.lowest[axis]);
            high[axis] = high[axis].min(self.highest[axis]);
            if low[axis] > high[axis] {
                return;
            }
        }
        for z in low[2]..=high[2] {
            for y in low[1]..=high[1] {
                let line = line_of(y, z);
                for points in self.points_in(self.bucket(line, low[0]), self.bucket(line, high[0])) {
                    for point in points {
                        visit(point.index, (point.line == line) & is_within(point.position, centre, radius));
                    }
                }
            }
        }
    }

    /// The points from one bucket to another. There is a second part if that range wraps round the last bucket.
    #[inline(always)]
    fn points_in(&self, first: usize, last: usize) -> [&[Point]; 2] {
        let start = self.starts[first] as usize;
        let end = self.starts[last + 1] as usize;
        if first <= last { [&self.points[start..end], &[]] } else { [&self.points[start..], &self.points[..end]] }
    }

    /// The cell of a position that is shifted along every axis. The cast saturates, which keeps the cells in order.
    #[inline(always)]
    fn cell(&self, position: Vec3, shift: f64) -> [i64; 3] {
        let along = |coordinate: f64| ((coordinate + shift) * self.cells_per_metre) as i64;
        [along(position.x), along(position.y), along(position.z)]
    }

    #[inline(always)]
    fn bucket(&self, line: u32, x: i64) -> usize {
        let hash = u64::from(line).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - self.bucket_bits);
        (hash.wrapping_add(x as u64) & ((1 << self.bucket_bits) - 1)) as usize
    }
}

/// A number for a line. Any two lines that one search crosses have different numbers.
#[inline(always)]
fn line_of(y: i64, z: i64) -> u32 {
    (y as u32).wrapping_mul(65_599).wrapping_add(z as u32)
}

#[inline(always)]
pub fn is_within(position: Vec3, centre: Vec3, radius: f64) -> bool {
    (position - centre).norm() <= radius
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_search_finds_what_a_scan_does() {
        let scatter = |i: usize, prime: usize| (i * prime % 41) as f64 - 20.0;
        for (origin, scale) in [(0.0, 1.0), (0.0, 1e-200), (-1e7, 0.1), (1e16, 1.0), (1e30, 1e14)] {
            for [x, y, z] in [[1.0, 1.0, 1.0], [1.0, 1.0, 0.0], [0.0, 0.0, 9.0], [9.0, 0.0, 0.0]] {
                let place = |i| Vec3::new(x * scatter(i, 7), y * scatter(i / 3, 11), z * scatter(i / 7, 13)) * scale;
                let mut positions: Vec<_> = (0..150).map(|i| place(i) + Vec3::new(origin, origin, origin)).collect();
                positions.push(Vec3::new(f64::INFINITY, 0.0, f64::NEG_INFINITY));
                let grid = Grid::new(&positions, 5.0);
                for (&centre, radius) in positions[..150].iter().zip([0.0, 3.0, 5.0, 9.0].into_iter().cycle()) {
                    let mut found = Vec::new();
                    grid.search(centre, radius, |index, is_near| found.extend(is_near.then_some(index as usize)));
                    found.sort_unstable();
                    let scanned = (0..positions.len()).filter(|&index| is_within(positions[index], centre, radius));
                    assert_eq!(found, Vec::from_iter(scanned), "within {radius} of {centre:?}");
                }
            }
        }
    }
}
