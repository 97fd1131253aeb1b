//! Piecewise cubic functions, in which OpenDRIVE gives widths, offsets and heights.

use super::SAME_S;

/// The coefficients, from the constant up.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cubic(pub [f64; 4]);

impl Cubic {
    pub fn linear(value: f64, slope: f64) -> Self {
        Self([value, slope, 0.0, 0.0])
    }

    /// The cubic with these values and slopes at 0 and at `length`.
    pub fn through(length: f64, (first, first_slope): (f64, f64), (last, last_slope): (f64, f64)) -> Self {
        let mean_slope = (last - first) / length;
        let c = (3.0 * mean_slope - 2.0 * first_slope - last_slope) / length;
        Self([first, first_slope, c, (first_slope + last_slope - 2.0 * mean_slope) / (length * length)])
    }

    #[inline]
    pub fn at(self, x: f64) -> f64 {
        let [a, b, c, d] = self.0;
        a + x * (b + x * (c + x * d))
    }

    #[inline]
    pub fn slope(self, x: f64) -> f64 {
        let [_, b, c, d] = self.0;
        b + x * (2.0 * c + 3.0 * x * d)
    }

    /// No value from 0 to `length` is further from zero.
    pub fn bound(self, length: f64) -> f64 {
        Self(self.0.map(f64::abs)).at(length)
    }

    pub fn bend(self, x: f64) -> f64 {
        2.0 * self.0[2] + 6.0 * x * self.0[3]
    }

    /// The same curve, counted from `x`.
    fn from(self, x: f64) -> Self {
        Self([self.at(x), self.slope(x), self.bend(x) / 2.0, self.0[3]])
    }
}

/// Cubics, each counted from its start and valid up to the next one's. There is always one.
#[derive(Clone, Debug)]
pub struct Profile(Vec<(f64, Cubic)>);

impl Profile {
    pub fn constant(value: f64) -> Self {
        Self(vec![(0.0, Cubic::linear(value, 0.0))])
    }

    /// It is `before` from `start` up to the first piece.
    pub fn new(start: f64, before: f64, mut pieces: Vec<(f64, Cubic)>) -> Self {
        pieces.sort_by(|a, b| a.0.total_cmp(&b.0));
        if pieces.first().is_none_or(|first| first.0 > start + SAME_S) {
            pieces.insert(0, (start, Cubic::linear(before, 0.0)));
        }
        Self(pieces)
    }

    #[inline]
    pub fn at(&self, x: f64) -> f64 {
        let (start, cubic) = self.piece(x);
        cubic.at(x - start)
    }

    #[inline]
    pub fn slope(&self, x: f64) -> f64 {
        let (start, cubic) = self.piece(x);
        cubic.slope(x - start)
    }

    /// Its value, if it is one level piece. The caller then need not work out where to evaluate it.
    #[inline]
    pub fn only_value(&self) -> Option<f64> {
        if let [(_, Cubic([value, 0.0, 0.0, 0.0]))] = self.0[..] { Some(value) } else { None }
    }

    pub fn starts(&self) -> impl DoubleEndedIterator<Item = f64> {
        self.0.iter().map(|piece| piece.0)
    }

    pub fn is_level_at(&self, x: f64) -> bool {
        self.piece(x).1.0[1..] == [0.0; 3]
    }

    /// The part over a range, without the pieces that only rounding lets reach into it.
    pub fn within(&self, from: f64, to: f64) -> Self {
        let (start, first) = self.piece(from + SAME_S);
        let later = self.0[self.0.partition_point(|piece| piece.0 <= from + SAME_S)..].iter();
        Self(
            [(from, first.from(from - start))]
                .into_iter()
                .chain(later.copied().take_while(|piece| piece.0 < to - SAME_S))
                .collect(),
        )
    }

    pub fn plus(&self, other: &Self, factor: f64) -> Self {
        let mut starts: Vec<_> = self.starts().chain(other.starts()).collect();
        starts.sort_by(f64::total_cmp);
        starts.dedup_by(|later, earlier| *later - *earlier < SAME_S);
        let sum = |x: f64| {
            let [ours, theirs] =
                [self, other].map(|profile| profile.piece(x + SAME_S)).map(|(start, cubic)| cubic.from(x - start).0);
            (x, Cubic(std::array::from_fn(|power| ours[power] + factor * theirs[power])))
        };
        Self(starts.into_iter().map(sum).collect())
    }

    #[inline]
    fn piece(&self, x: f64) -> (f64, Cubic) {
        self.0[self.0[1..].partition_point(|piece| piece.0 <= x)]
    }
}
