//! The shortest way through some roads.

use pathfinding::directed::dijkstra::dijkstra;
use sdl::Fault;

use super::{LaneId, Network, Place, Side, Track};

/// The sections to drive through. Which lane to take in each is left to the driver.
pub struct Route(pub Vec<Leg>);

pub struct Leg {
    /// The first lane of the section, and the direction.
    pub first: Track,
    /// For each lane, how far past its end the route can be followed with no change of lane.
    reach: Vec<f64>,
}

/// In metres. A change of lane is worth a small detour, and one with little room a large one.
const CHANGE_COST: f64 = 1.0;
const ROOM_TO_CHANGE: f64 = 15.0;
const HASTY_CHANGE_COST: f64 = 1000.0;

impl Route {
    /// `may_change_lane` is false for a driver who will not, and who is then given a way without if there is one.
    pub fn plan(network: &Network, start: Place, roads: &[String], may_change_lane: bool) -> Result<Self, Fault> {
        let goals = roads.iter().map(|id| network.road(id)).collect::<Result<Vec<_>, _>>()?;
        // A state is a track, and the number of goals that are reached on it.
        let enter = |track: Track, reached: usize| {
            (track, reached + goals[reached..].iter().take_while(|&&goal| goal == network[track.lane].road).count())
        };
        let (first, mut most_reached) = (enter(start.track, 0), 0);
        let mut search = |changes_lane: bool| {
            let onward = |&(track, reached): &(Track, usize)| {
                most_reached = most_reached.max(reached);
                let lane = &network[track.lane];
                let is_at_the_start = reached == first.1 && lane.section == network[start.track.lane].section;
                let left = lane.length - if is_at_the_start { start.along } else { 0.0 };
                let beside = Side::BOTH.into_iter().filter_map(move |side| network.next_track(track, side));
                let beside = beside
                    .filter(move |&other| changes_lane && !lane.in_junction && network[other.lane].carries(other));
                let change_cost = if left < ROOM_TO_CHANGE { HASTY_CHANGE_COST } else { CHANGE_COST };
                let ahead = network.next(track).iter().map(move |&next| (enter(next, reached), left.max(0.0)));
                ahead
                    .chain(beside.map(move |other| ((other, reached), change_cost)))
                    .map(|(state, metres)| (state, (metres * 1000.0) as u64))
            };
            dijkstra(&first, onward, |&(_, reached)| reached == goals.len())
        };
        let Some((states, _)) = search(may_change_lane).or_else(|| search(true)) else {
            let from =
                most_reached.checked_sub(1).map_or(&network[network[start.track.lane].road].id, |last| &roads[last]);
            return Err(format!("there is no way from road \"{from}\" to road \"{}\"", roads[most_reached]).into());
        };
        let mut firsts: Vec<_> = states
            .iter()
            .map(|(track, _)| Track { lane: LaneId(network[track.lane].section.start), ..*track })
            .collect();
        firsts.dedup();
        let mut legs: Vec<Leg> = Vec::new();
        for first in firsts.into_iter().rev() {
            let tracks = network[first.lane].section.clone().map(|lane| Track { lane: LaneId(lane), ..first });
            let reach = tracks.map(|track| {
                let onward =
                    legs.last().map_or(f64::INFINITY, |leg| leg.entry(network, track).map_or(0.0, |(_, room)| room));
                onward.min(network[track.lane].reach)
            });
            legs.push(Leg { first, reach: reach.collect() });
        }
        legs.reverse();
        Ok(Self(legs))
    }
}

impl Leg {
    /// `None` for a track that is not of this leg.
    #[inline]
    pub fn reach(&self, track: Track) -> Option<f64> {
        let index =
            track.lane.0.checked_sub(self.first.lane.0).filter(|_| track.is_backward == self.first.is_backward)?;
        self.reach.get(index as usize).copied()
    }

    /// The best track of this leg that another leads to, and how far it can be followed.
    pub fn entry(&self, network: &Network, from: Track) -> Option<(Track, f64)> {
        let entries =
            network.next(from).iter().filter_map(|&next| Some((next, network[next.lane].length + self.reach(next)?)));
        entries.max_by(|a, b| a.1.total_cmp(&b.1))
    }
}
