//! From a point back to the lanes under it.

use rstar::RTree;
use rstar::primitives::{GeomWithData, Rectangle};
use sdl::Vec3;

use super::{FARTHEST, HEADROOM, LaneId, Network, Place, RoadId, Track, Usage};

/// A box around each piece of each road, with its range of `s`.
pub type Atlas = RTree<GeomWithData<Rectangle<[f64; 2]>, (RoadId, f64, f64)>>;

/// A point, as seen from one lane.
#[derive(Clone, Copy)]
pub struct Spot {
    pub lane: LaneId,
    pub s: f64,
    /// From the lane's centre, to the left of the reference line.
    pub across: f64,
    /// How far the point is from the lane, in plan. Zero on it.
    pub miss: f64,
    /// How far it lies past `s`, where the lane ends there.
    pub beyond: f64,
    /// How far it is above or below.
    pub height: f64,
    /// Of the reference line.
    pub tangent: Vec3,
}

/// A road's width is looked at in this many places of a piece, and is taken to swell by no more metres in between.
const WIDTH_SAMPLES: u32 = 8;
const MARGIN: f64 = 4.0;

/// Newton's method has converged long before.
const ITERATIONS: usize = 8;

impl Network {
    /// The lane under a point, or else the nearest. Where lanes overlap, the one whose centre is nearest.
    pub fn nearest(&self, point: Vec3) -> Option<Spot> {
        let badness = |spot: &Spot| {
            let is_for_driving = self[spot.lane].shape.usage == Usage::Driving;
            1e6 * spot.miss + 5.0 * spot.height + spot.across.abs() + if is_for_driving { 0.0 } else { 5.0 }
        };
        let (point, mut best) = (within_reach(point), None::<Spot>);
        for (piece, squared) in self.atlas().nearest_neighbor_iter_with_distance_2([point.x, point.y]) {
            if best.is_some_and(|best| squared.sqrt() > best.miss) {
                break;
            }
            best = best
                .into_iter()
                .chain(self.spots_in(piece.data, point))
                .min_by(|a, b| badness(a).total_cmp(&badness(b)));
        }
        best
    }

    /// Each lane that is within `radius` of a point, once.
    pub fn spots(&self, point: Vec3, radius: f64) -> Vec<Spot> {
        let point = within_reach(point);
        let pieces = self.atlas().locate_within_distance([point.x, point.y], radius * radius);
        let mut spots: Vec<_> =
            pieces.flat_map(|piece| self.spots_in(piece.data, point)).filter(|spot| spot.miss <= radius).collect();
        spots.sort_by(|a, b| a.lane.cmp(&b.lane).then(a.miss.total_cmp(&b.miss)).then(a.s.total_cmp(&b.s)));
        spots.dedup_by_key(|spot| spot.lane);
        spots
    }

    /// The lane under a box, or else the nearest, in the direction that the box faces. It says whether that is under it.
    ///
    /// Inside a junction many lanes overlap. Those that are `expected` are then preferred.
    pub fn place_of_box(&self, centre: Vec3, forward: Vec3, expected: &[LaneId]) -> Option<(Place, bool)> {
        let place = |spot: &Spot| self.place_of(*spot, spot.tangent.dot(forward) < 0.0);
        let badness = |spot: &Spot| {
            let doubts = usize::from(!expected.contains(&spot.lane)) + usize::from(!self.carries(place(spot).track));
            spot.across.abs() + 10.0 * (1.0 - spot.tangent.dot(forward).abs()) + doubts as f64
        };
        let under = self.spots(centre, 0.0).into_iter().filter(|spot| spot.height < HEADROOM);
        match under.min_by(|a, b| badness(a).total_cmp(&badness(b))) {
            Some(spot) => Some((place(&spot), true)),
            None => self.nearest(centre).map(|spot| (place(&spot), false)),
        }
    }

    /// For the lane's own direction.
    pub fn lawful_place(&self, spot: Spot) -> Place {
        self.place_of(spot, self.track(spot.lane).is_backward)
    }

    pub fn place_of(&self, spot: Spot, is_backward: bool) -> Place {
        let track = Track { lane: spot.lane, is_backward };
        self.place_at(track, spot.s, track.sign() * spot.across + 0.0)
    }

    fn spots_in(&self, (road, from, to): (RoadId, f64, f64), point: Vec3) -> impl Iterator<Item = Spot> {
        let (mut s, line) = ((from + to) / 2.0, &self[road].line);
        // The next piece may start with a kink.
        let last = to.next_down().max(from);
        for _ in 0..ITERATIONS {
            let frame = line.frame(s);
            let away = point - frame.point;
            let next = (s + away.dot(frame.tangent)
                / (frame.pace - frame.curvature * away.dot(frame.normal())).max(0.1))
            .max(from)
            .min(last);
            if (std::mem::replace(&mut s, next) - next).abs() < 1e-9 {
                break;
            }
        }
        let (frame, height) = (line.frame(s), (point.z - self[road].elevation.at(s)).abs());
        let (beyond, t) = ((point - frame.point).dot(frame.tangent), (point - frame.point).dot(frame.normal()));
        self.section_at(road, s).map(move |lane| {
            let across = t - self[lane].shape.centre.at(s);
            let outside = (across.abs() - self[lane].shape.width.at(s) / 2.0).max(0.0);
            Spot {
                lane,
                s,
                across,
                miss: (libm::hypot(beyond, outside) - 1e-6).max(0.0),
                beyond,
                height,
                tangent: frame.tangent,
            }
        })
    }

    fn atlas(&self) -> &Atlas {
        self.atlas.get_or_init(|| {
            let mut pieces = Vec::new();
            for &id in self.ids.values() {
                let road = &self[id];
                let mut breaks: Vec<_> = [0.0].into_iter().chain(road.line.starts(0.0, road.length)).collect();
                breaks.push(road.length);
                pieces.extend(
                    breaks
                        .windows(2)
                        .map(|pair| GeomWithData::new(self.bounds(id, pair[0], pair[1]), (id, pair[0], pair[1]))),
                );
            }
            RTree::bulk_load(pieces)
        })
    }

    fn bounds(&self, road: RoadId, from: f64, to: f64) -> Rectangle<[f64; 2]> {
        let (mut low, mut high) = ([f64::MAX; 2], [f64::MIN; 2]);
        for s in (0..=WIDTH_SAMPLES).map(|index| from + (to - from) * f64::from(index) / f64::from(WIDTH_SAMPLES)) {
            let edges = self
                .section_at(road, s)
                .map(|lane| self[lane].shape.centre.at(s).abs() + self[lane].shape.width.at(s).abs() / 2.0);
            let (reach, point) =
                (edges.fold(0.0, f64::max).min(FARTHEST) + MARGIN, within_reach(self[road].line.frame(s).point));
            low = [low[0].min(point.x - reach), low[1].min(point.y - reach)];
            high = [high[0].max(point.x + reach), high[1].max(point.y + reach)];
        }
        Rectangle::from_corners(low, high)
    }
}

/// The tree takes only finite numbers.
fn within_reach(point: Vec3) -> Vec3 {
    <[f64; 3]>::from(point).map(|part| if part.is_nan() { 0.0 } else { part.clamp(-FARTHEST, FARTHEST) }).into()
}
