//! What becomes of a driver where its lane ends, narrows, or turns into one of another type.

use std::ops::Range;

use super::{NARROW, Network, RoadId, SAME_S, Track, Usage};

/// How many lanes before a dead end know of it.
const WARNED_LANES: usize = 16;

impl Network {
    /// Once these roads are linked, settles which lanes drivers use, and which of those end while their roads go on.
    pub fn find_dead_ends(&mut self, roads: &Range<RoadId>) {
        let lanes = (roads.start.0..roads.end.0).flat_map(|road| self.lanes_of(RoadId(road)));
        let mut tracks: Vec<_> = lanes.map(|lane| self.track(lane)).filter(|&track| self.carries(track)).collect();
        // The list grows by the lanes of other types that turn out to be the only way on.
        let mut index = 0;
        while let Some(&track) = tracks.get(index) {
            index += 1;
            self.keep_the_best_links(track);
            if self.same_way(track).any(|other| self.goes_on(other) && self.leads_to_driving(other)) {
                continue;
            }
            for next in self.next(track).to_vec() {
                if !self.carries(next) && self[next.lane].shape.usage != Usage::Driving {
                    self.lanes[next.lane.0 as usize].is_driven[usize::from(next.is_backward)] = true;
                    tracks.push(next);
                }
            }
        }
        tracks.retain(|&track| track == self.track(track.lane));
        for &track in &tracks {
            if self.ends_early(track) {
                let length = self[track.lane].length;
                let mut rests = (0..=100).map(|share| length * f64::from(share) / 100.0);
                let too_narrow = rests.find(|rest| self.is_wide(track, length - rest));
                self.lanes[track.lane.0 as usize].reach = -too_narrow.unwrap_or(length);
            }
        }
        for &track in tracks.iter().cycle().take(tracks.len() * WARNED_LANES) {
            let onward =
                self.next(track).iter().map(|next| self[next.lane].length + self[next.lane].reach).reduce(f64::max);
            if let Some(onward) = onward.filter(|_| !self[track.lane].is_dead_end()) {
                self.lanes[track.lane.0 as usize].reach = onward;
            }
        }
    }

    /// Whether a track ends where its road does.
    pub fn reaches_the_end_of_its_road(&self, track: Track) -> bool {
        let lane = &self[track.lane];
        if track.is_backward { lane.from <= SAME_S } else { lane.to >= self[lane.road].length - SAME_S }
    }

    /// A lane that opens from nothing, or is of another type, is reached by changing lane if there is a choice.
    fn keep_the_best_links(&mut self, track: Track) {
        let merit = |next: Track| {
            let is_for_driving = self[next.lane].shape.usage == Usage::Driving;
            let is_the_wrong_way = is_for_driving && !self.carries(next);
            (!is_the_wrong_way, is_for_driving, self.is_wide(next, 0.0))
        };
        let best = self.next(track).iter().map(|&next| merit(next)).max();
        let kept = self.next(track).iter().copied().filter(|&next| Some(merit(next)) == best).collect();
        *self.next_mut(track) = kept;
    }

    fn leads_to_driving(&self, track: Track) -> bool {
        self.next(track).iter().any(|next| self[next.lane].shape.usage == Usage::Driving)
    }

    fn goes_on(&self, track: Track) -> bool {
        self.is_wide_at_its_end(track) && self.next(track).iter().any(|&next| self.carries(next))
    }

    fn ends_early(&self, track: Track) -> bool {
        if self.goes_on(track) {
            return false;
        }
        let is_better =
            |other| self.goes_on(other) || (self.is_wide_at_its_end(other) && !self.is_wide_at_its_end(track));
        let leads_nowhere = self.next(track).is_empty();
        // A narrow lane with nothing to change to is still the way on.
        let mut others: Vec<_> = self.abreast(track).collect();
        if leads_nowhere {
            others.extend(self.same_way(track));
        }
        others.into_iter().any(is_better) || (leads_nowhere && !self.reaches_the_end_of_its_road(track))
    }

    fn is_wide_at_its_end(&self, track: Track) -> bool {
        self.is_wide(track, self[track.lane].length)
    }

    fn is_wide(&self, track: Track, along: f64) -> bool {
        let lane = &self[track.lane];
        lane.shape.width.at(lane.s_at(track, along)) >= NARROW
    }
}
