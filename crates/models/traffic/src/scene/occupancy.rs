//! Who is on each lane, in order. It is a copy, so it stands still while the road users step.

use std::num::NonZeroU32;
use std::sync::OnceLock;

use sdl::{Handle, Vec3};
use sdl_basics::{Rectangle, left_of};

use super::extremes::Extremes;
use super::nearest::{AlongAnAxis, lesser_separation};
use super::{Kind, Mover};
use crate::map::{LaneId, Network, Place};

#[derive(Clone, Default)]
pub struct Occupancy {
    pub movers: Vec<Mover>,
    /// How many of those have been written since the filling began.
    count: usize,
    /// How many of these have only moved along their lanes.
    moved: usize,
    /// What the others take up, until it is put in order.
    entered: Vec<(LaneId, Occupant)>,
    /// By lane, and then by rising `s`.
    lanes: Vec<Vec<Occupant>>,
    /// The greatest length of an occupant.
    pub longest: f64,
    /// The lanes that have occupants.
    used: Vec<LaneId>,
    /// The index of each mover, by the [slot](Handle::slot) of its handle.
    slots: OnceLock<Vec<u32>>,
    along_an_axis: OnceLock<AlongAnAxis>,
    extremes: OnceLock<Extremes>,
}

/// What a mover takes up of one lane.
#[derive(Clone, Copy)]
pub struct Occupant {
    /// Of its middle, from the lane's lowest `s`.
    pub metres: f64,
    /// Towards rising `s`.
    pub velocity: f64,
    pub half_length: f64,
    /// Of its middle, from the lane's centre to the left of the reference line.
    pub across: f64,
    pub half_width: f64,
    pub presence: Presence,
    /// Its index among the movers.
    pub slot: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Presence {
    /// Its whole box is on this lane, and it keeps its offset.
    Alone,
    /// Its box, or a part of that, is here.
    Body,
    /// It is about to be here.
    Expected,
    /// It is on the next lane, and shows that it wants to come.
    Indicator,
    /// It is on foot, on this lane or about to be.
    Pedestrian,
}

/// In metres. What is this near to a lane is entered on it, because a wide vehicle reaches over the edge.
const VERGE: f64 = 1.0;

/// In metres. What is this far above or below a lane's surface is in nobody's way.
const CLEAR_HEIGHT: f64 = 1.5;

/// In metres. A lane is not straight over the length of a large box, so that is entered in tiles of about this size.
const TILE: f64 = 6.0;
const MOST_TILES_ON_A_SIDE: f64 = 64.0;

/// In m/s. One that drifts sideways more slowly is not taken to be crossing.
const DRIFT: f64 = 0.2;

/// In metres. No sideways move is reckoned with for further than this.
const FARTHEST_FORESEEN: f64 = 20.0;

/// One that reaches in from another lane may be beside any of this many on either side of it.
pub const NEAR: usize = 4;

/// Most tests have no more road users than this, and an index would cost them more than it saves.
const FEW: usize = 8;

impl Presence {
    #[inline]
    pub fn is_real(self) -> bool {
        matches!(self, Self::Alone | Self::Body)
    }
}

impl Occupancy {
    /// Begins to fill it again. Each mover is then added and entered, and at last they are put in order.
    pub fn begin(&mut self, network: &Network) {
        self.lanes.resize_with(network.lane_count(), Vec::new);
        self.count = 0;
        self.moved = 0;
        self.along_an_axis.take();
        self.extremes.take();
    }

    #[inline]
    pub fn extremes(&self, network: &Network) -> Extremes {
        *self.extremes.get_or_init(|| Extremes::of(self, network))
    }

    /// How far a mover is from the nearest box that it could crash into. It is negative while they overlap.
    pub fn least_separation(&self, mover: &Mover) -> f64 {
        if self.movers.len() <= FEW {
            return self.movers.iter().fold(f64::INFINITY, |least, other| lesser_separation(least, mover, other));
        }
        self.along_an_axis.get_or_init(|| AlongAnAxis::new(&self.movers)).least_separation(mover, &self.movers)
    }

    /// One more mover, to be written over.
    #[inline(always)]
    pub fn add(&mut self) -> &mut Mover {
        if self.count == self.movers.len() {
            self.movers.push(Mover::default());
        }
        self.count += 1;
        &mut self.movers[self.count - 1]
    }

    /// For the newest of the movers, if it has only moved along its lane. It keeps its entry there, at its rank.
    #[inline(always)]
    pub fn move_newest(&mut self, network: &Network, rank: NonZeroU32) {
        let mover = &self.movers[self.count - 1];
        let track = mover.place.track;
        let occupant = &mut self.lanes[track.lane.0 as usize][rank.get() as usize - 1];
        occupant.metres = network[track.lane].oriented(track, mover.place.along);
        occupant.velocity = track.sign() * mover.speed;
        self.moved += 1;
    }

    /// Enters the newest of the movers on the lanes.
    #[inline(always)]
    pub fn enter_newest(&mut self, network: &Network) {
        let slot = self.count - 1;
        let mover = &self.movers[slot];
        if !mover.body.is_solid {
            return;
        }
        if let Some(occupant) = lone_occupant(network, mover) {
            return self.entered.push((mover.place.track.lane, Occupant { slot: slot as u32, ..occupant }));
        }
        let occupants = occupants_of(network, mover);
        self.enter_all(&occupants);
    }

    /// The same, with what it takes up already worked out.
    pub fn enter_all(&mut self, occupants: &[(LaneId, Occupant)]) {
        let slot = self.count as u32 - 1;
        self.entered.extend(occupants.iter().map(|&(lane, occupant)| (lane, Occupant { slot, ..occupant })));
    }

    /// Once all have been entered.
    pub fn put_in_order(&mut self) {
        let have_all_only_moved = self.moved == self.movers.len();
        let is_in_order = |lane: &LaneId| self.on(*lane).is_sorted_by(|a, b| a.metres < b.metres);
        if have_all_only_moved && self.used.iter().all(is_in_order) {
            return;
        }
        self.movers.truncate(self.count);
        self.slots.take();
        self.replace_entries();
        self.longest = 0.0;
        for lane in &self.used {
            let occupants = &mut self.lanes[lane.0 as usize];
            occupants.sort_by(|a, b| a.metres.total_cmp(&b.metres).then(a.slot.cmp(&b.slot)));
            let is_plain = occupants.iter().all(|occupant| occupant.presence == Presence::Alone);
            for (index, occupant) in occupants.iter().enumerate() {
                self.longest = self.longest.max(2.0 * occupant.half_length);
                let near = || occupants[index.saturating_sub(NEAR)..].iter().take(2 * NEAR + 1);
                let has_a_rank = is_plain || near().all(|occupant| occupant.presence == Presence::Alone);
                self.movers[occupant.slot as usize].rank = NonZeroU32::new(index as u32 + 1).filter(|_| has_a_rank);
            }
        }
    }

    /// Drops the old entries of all that have been written anew, which have no rank yet, and adds their new ones.
    fn replace_entries(&mut self) {
        let has_only_moved =
            |occupant: &Occupant| self.movers.get(occupant.slot as usize).is_some_and(|mover| mover.rank.is_some());
        self.used.retain(|lane| {
            let occupants = &mut self.lanes[lane.0 as usize];
            occupants.retain(has_only_moved);
            !occupants.is_empty()
        });
        for (lane, occupant) in self.entered.drain(..) {
            let occupants = &mut self.lanes[lane.0 as usize];
            if occupants.is_empty() {
                self.used.push(lane);
            }
            occupants.push(occupant);
        }
    }

    #[inline]
    pub fn on(&self, lane: LaneId) -> &[Occupant] {
        &self.lanes[lane.0 as usize]
    }

    pub fn used_lanes(&self) -> &[LaneId] {
        &self.used
    }

    /// An index among the movers. That seldom changes, so a guess saves the search.
    #[inline(always)]
    pub fn slot(&self, object: Handle, guess: usize) -> Option<usize> {
        let is_right = self.movers.get(guess).is_some_and(|mover| mover.handle == object);
        if is_right { Some(guess) } else { self.find(object) }
    }

    #[inline(always)]
    fn find(&self, object: Handle) -> Option<usize> {
        if self.movers.len() <= FEW {
            return self.movers.iter().position(|mover| mover.handle == object);
        }
        let slots = self.slots.get_or_init(|| {
            let mut slots = vec![0; self.movers.iter().map(|mover| mover.handle.slot() + 1).max().unwrap_or(0)];
            for (index, mover) in (0..).zip(&self.movers) {
                slots[mover.handle.slot()] = index;
            }
            slots
        });
        Some(*slots.get(object.slot())? as usize).filter(|&index| self.movers[index].handle == object)
    }

    #[inline(always)]
    pub fn mover(&self, object: Handle) -> Option<&Mover> {
        self.find(object).map(|slot| &self.movers[slot])
    }
}

/// What a solid mover takes up, if it only keeps to its own lane.
#[inline(always)]
pub fn lone_occupant(network: &Network, mover: &Mover) -> Option<Occupant> {
    let shows_an_indicator = mover.manner().is_some_and(|manner| manner.indicator.is_some());
    if mover.manoeuvre.is_some() || shows_an_indicator || !fits_its_lane(network, mover) {
        return None;
    }
    Some(on_lane(network, mover, mover.place, Presence::Alone))
}

#[inline(always)]
fn fits_its_lane(network: &Network, mover: &Mover) -> bool {
    mover.place.offset.abs() + mover.half_width <= network.width(mover.place) / 2.0
}

/// A mover that follows lanes, as counted from one of them.
#[inline(always)]
fn on_lane(network: &Network, mover: &Mover, Place { track, along, offset }: Place, presence: Presence) -> Occupant {
    Occupant {
        metres: network[track.lane].oriented(track, along),
        velocity: track.sign() * mover.lane_speed(),
        half_length: mover.half_length,
        across: track.sign() * offset,
        half_width: mover.half_width,
        presence,
        slot: 0,
    }
}

/// All that a solid mover takes up, or is about to.
#[inline(never)]
pub fn occupants_of(network: &Network, mover: &Mover) -> Vec<(LaneId, Occupant)> {
    let mut occupants = Vec::new();
    let is_a_vehicle_on_lanes = mover.follows_lanes() && mover.kind == Kind::Vehicle;
    if is_a_vehicle_on_lanes {
        add_along_its_lanes(network, mover, &mut occupants);
        // Conflict zones reckon only with those who keep to their lanes, so any other is also seen as a box.
        let under = network.on_own_lane(mover.place);
        let is_off_the_road = under.offset.abs() > network.width(under) / 2.0;
        let strays = network[under.track.lane].in_junction && mover.place.offset.abs() > VERGE / 2.0;
        if !is_off_the_road && !strays {
            return occupants;
        }
    }
    if network.has_roads() {
        let earlier = occupants.len();
        add_by_its_outline(network, mover, &mut occupants);
        if is_a_vehicle_on_lanes {
            let own_road = network[mover.place.track.lane].road;
            occupants.extract_if(earlier.., |(lane, _)| network[*lane].road == own_road).for_each(drop);
        }
    }
    occupants
}

fn add_along_its_lanes(network: &Network, mover: &Mover, occupants: &mut Vec<(LaneId, Occupant)>) {
    let mut add = |from: f64, to: f64, presence| {
        let middle = Place { offset: (from + to) / 2.0, ..mover.place };
        let half_width = (to - from).abs() / 2.0 + mover.half_width;
        for place in network.across(middle, middle.offset - half_width, middle.offset + half_width) {
            occupants.push((place.track.lane, Occupant { half_width, ..on_lane(network, mover, place, presence) }));
        }
    };
    let offset = mover.place.offset;
    add(offset, offset, Presence::Body);
    if let Some(steering) = mover.steering() {
        // A driver signals where it is going. What a script does, others only see happening.
        let is_signalled = steering.shift.is_some_and(|shift| shift.caller.is_none());
        let drift = steering.after(0.0, mover.speed).slope * mover.speed.abs();
        let (right, left) = (offset.min(steering.target), offset.max(steering.target));
        add(
            offset,
            if is_signalled { steering.target } else { (offset + drift).clamp(right, left) },
            Presence::Expected,
        );
    }
    if let Some(side) = mover.manner().and_then(|manner| manner.indicator)
        && let Some(there) = network.next_lane(mover.place, side)
    {
        occupants
            .push((there.track.lane, on_lane(network, mover, Place { offset: 0.0, ..there }, Presence::Indicator)));
    }
}

fn add_by_its_outline(network: &Network, mover: &Mover, occupants: &mut Vec<(LaneId, Occupant)>) {
    let body = &mover.body;
    let [rows, columns] =
        [body.size.x, body.size.y].map(|side| (side.abs() / TILE).ceil().clamp(1.0, MOST_TILES_ON_A_SIDE));
    let size = Vec3::new(body.size.x / rows, body.size.y / columns, body.size.z);
    for row in 0..rows as u32 {
        for column in 0..columns as u32 {
            let ahead = (f64::from(row) + 0.5 - rows / 2.0) * size.x;
            let aside = (f64::from(column) + 0.5 - columns / 2.0) * size.y;
            add_tile(
                network,
                mover,
                body.position + body.forward * ahead + left_of(body.forward) * aside,
                size,
                occupants,
            );
        }
    }
}

fn add_tile(network: &Network, mover: &Mover, centre: Vec3, size: Vec3, occupants: &mut Vec<(LaneId, Occupant)>) {
    let outline = Rectangle::new(centre, mover.body.forward, size);
    let velocity = mover.velocity();
    let foresight = mover.manoeuvre.as_ref().map_or(0.0, |manoeuvre| manoeuvre.foresight);
    let reach = libm::hypot(size.x, size.y) / 2.0 + VERGE + (velocity.norm() * foresight).min(FARTHEST_FORESEEN);
    for spot in network.spots(centre, reach) {
        let normal = left_of(spot.tangent);
        let place = network.place_of(spot, false);
        let body = Occupant {
            metres: place.along + spot.beyond,
            velocity: velocity.dot(spot.tangent),
            half_length: outline.reach(spot.tangent),
            across: spot.across,
            half_width: outline.reach(normal),
            presence: Presence::Body,
            slot: 0,
        };
        if spot.height - size.z.abs() / 2.0 >= CLEAR_HEIGHT || spot.beyond.abs() > body.half_length {
            continue;
        }
        let outside = |occupant: &Occupant| occupant.across.abs() - occupant.half_width - network.width(place) / 2.0;
        if outside(&body) < VERGE {
            occupants.push((spot.lane, body));
        }
        let sideways = velocity.dot(normal);
        let drift = if sideways.abs() > DRIFT { sideways * foresight } else { 0.0 };
        let swept =
            Occupant { across: body.across + drift / 2.0, half_width: body.half_width + drift.abs() / 2.0, ..body };
        if mover.kind == Kind::Pedestrian && outside(&swept) < 0.0 {
            occupants.push((spot.lane, Occupant { presence: Presence::Pedestrian, ..swept }));
        } else if drift != 0.0 && outside(&swept) < VERGE {
            occupants.push((spot.lane, Occupant { presence: Presence::Expected, ..swept }));
        }
    }
}
