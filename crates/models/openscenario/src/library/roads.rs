//! OpenDRIVE's coordinates: `s` along a road's reference line, and `t` to the left of it.

use pathfinding::directed::dijkstra::dijkstra;
use sdl::Fault;
use sdl_traffic::map::{Course, LaneId, Location, Network, Place, RoadId, Track};

/// Whether a length is taken along the reference lines, or along the centres of lanes.
#[derive(Clone, Copy, PartialEq)]
pub enum Along {
    Road,
    Lane,
}

impl Along {
    pub fn length_of(self, network: &Network, track: Track) -> f64 {
        let lane = &network[track.lane];
        if self == Self::Lane { lane.length } else { lane.to - lane.from }
    }

    /// How far a place is from the start of its track.
    pub fn progress(self, network: &Network, place: Place) -> f64 {
        if self == Self::Lane {
            return place.along;
        }
        let lane = &network[place.track.lane];
        let s = s_of(network, place);
        if place.track.is_backward { lane.to - s } else { s - lane.from }
    }

    /// Undoes [`progress`](Self::progress).
    pub fn place(self, network: &Network, track: Track, progress: f64, offset: f64) -> Place {
        if self == Self::Lane {
            return Place { track, along: progress, offset };
        }
        let lane = &network[track.lane];
        network.place_at(track, if track.is_backward { lane.to - progress } else { lane.from + progress }, offset)
    }
}

/// It goes on past the ends of the place's lane.
pub fn s_of(network: &Network, place: Place) -> f64 {
    let lane = &network[place.track.lane];
    let within = place.along.clamp(0.0, lane.length);
    lane.s_at(place.track, within) + (place.along - within) * place.track.sign()
}

pub fn t_of(network: &Network, place: Place) -> f64 {
    let lane = &network[place.track.lane];
    lane.shape.centre.at(lane.s_at(place.track, place.along)) + place.track.sign() * place.offset
}

/// A point of a road, counted from the lane under it or else from the nearest, in the direction of `s`.
pub fn place_on_road(network: &Network, road: RoadId, s: f64, t: f64) -> Result<Place, Fault> {
    let outside = |lane: &LaneId| {
        let shape = &network[*lane].shape;
        (t - shape.centre.at(s)).abs() - shape.width.at(s) / 2.0
    };
    let lane = network.section_at(road, s).min_by(|a, b| outside(a).total_cmp(&outside(b)));
    let lane = lane.ok_or_else(|| format!("road \"{}\" has no lane at s = {s} m", network[road].id))?;
    Ok(network.place_at(Track { lane, is_backward: false }, s, t - network[lane].shape.centre.at(s)))
}

/// The same, from a lane's id and an offset along `t`, in that lane's own direction.
pub fn place_on_lane(network: &Network, road: &str, lane: i32, s: f64, offset: f64) -> Result<Place, Fault> {
    let centre = network.place(&Location { road: road.into(), lane, s, offset: 0.0 })?;
    Ok(Place { offset: centre.track.sign() * offset + 0.0, ..centre })
}

/// The id that lies some lanes towards a greater `t`. No lane has the id 0.
pub fn id_beside(id: i32, lanes: i32) -> i32 {
    let rank = if id > 0 { id - 1 } else { id }.saturating_add(lanes);
    if rank >= 0 { rank.saturating_add(1) } else { rank }
}

/// Undoes [`id_beside`].
pub fn lanes_between(from: i32, to: i32) -> i32 {
    let rank = |id: i32| if id > 0 { id - 1 } else { id };
    rank(to).saturating_sub(rank(from))
}

/// The place at a distance ahead on a course. Behind, the way is the straightest.
pub fn advance(network: &Network, place: Place, course: &Course, distance: f64, along: Along) -> Result<Place, Fault> {
    if distance < 0.0 {
        let behind = advance(network, network.turned(place), &Course::straight_on(), -distance, along)?;
        return Ok(network.turned(behind));
    }
    let mut rest = along.progress(network, place) + distance;
    for stretch in network.walk(place, course.intended(place.track), f64::INFINITY) {
        let length = along.length_of(network, stretch.track);
        if rest <= length + sdl_traffic::map::SAME_S {
            return Ok(along.place(network, stretch.track, rest, place.offset));
        }
        rest -= length;
    }
    Err(format!("the position lies {rest:.3} m beyond the end of its lane").into())
}

/// The shortest way over the roads from one place to abreast of another, which is negative if it sets out backwards.
///
/// It also gives the other's place, turned so that it runs the way of the first. `None` if no roads join them.
pub fn way_between(network: &Network, from: Place, to: Place, along: Along) -> Option<(f64, Place)> {
    let facing = |track: Track| if to.track.is_backward == track.is_backward { to } else { network.turned(to) };
    let progress_on = |track: Track| {
        let goal = facing(track);
        along.progress(network, if along == Along::Lane { network.counted_from(goal, track) } else { goal })
    };
    let has_the_goal = |track: Track| network[track.lane].section == network[to.track.lane].section;
    if has_the_goal(from.track) {
        return Some((progress_on(from.track) - along.progress(network, from), facing(from.track)));
    }
    let search = |start: Place| {
        let onward = |&track: &Track| {
            let millimetres = (along.length_of(network, track) * 1000.0) as u64;
            let lanes = network[track.lane].section.clone().map(move |lane| Track { lane: LaneId(lane), ..track });
            // A way that keeps its lane wins a tie.
            lanes.flat_map(move |other| {
                network.next(other).iter().map(move |&next| (next, millimetres + u64::from(other != track)))
            })
        };
        let (tracks, _) = dijkstra(&start.track, onward, |&track| has_the_goal(track))?;
        let (&last, before) = tracks.split_last()?;
        let passed: f64 = before.iter().map(|&track| along.length_of(network, track)).sum();
        Some((passed + progress_on(last) - along.progress(network, start), facing(last)))
    };
    let behind = search(network.turned(from)).map(|(distance, goal)| (-distance, network.turned(goal)));
    search(from).into_iter().chain(behind).min_by(|a, b| a.0.abs().total_cmp(&b.0.abs()))
}
