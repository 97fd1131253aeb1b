//! Who is on each lane, in a form that takes one change at a time.
//!
//! The occupancy is made for steps: it is fast to read, and is built anew after any change. A loop that changes one
//! road user and then asks for a `leader` would build it in every turn. The roster instead enters only that road user
//! again, and answers with a small occupancy of those near the one who asks.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use indexmap::{IndexMap, IndexSet};
use sdl::{Handle, View};

use crate::map::{LaneId, Network};
use crate::scene::{Kind, Mover, NEAR, Occupancy, Occupant, Way, lone_occupant, occupants_of};
use crate::things::Things;
use crate::users::{Pedestrian, Vehicle};

/// Making the lists costs about as much as building the occupancy this many times, so it is done only after those.
const BUILDS_BEFORE_LISTING: u32 = 8;

/// With no more movers than this, the whole occupancy is as cheap as a part of it.
const FEW_MOVERS: usize = 32;

/// In metres. A search takes in this much more than it needs, so that rounding cannot lose anyone.
const SPARE: f64 = 1.0;

/// It lasts until the next step. Queries only share the traffic, so they need a lock to bring it up to date.
#[derive(Default)]
pub struct Roster(Mutex<State>);

#[derive(Default)]
struct State {
    /// How many queries have had the whole occupancy built.
    builds: u32,
    lists: Option<Box<Lists>>,
}

#[derive(Default)]
struct Lists {
    entries: IndexMap<Handle, Entry>,
    occupants: BTreeMap<Key, Occupant>,
    /// How many occupants have each length, by its bits.
    lengths: BTreeMap<u64, usize>,
    /// The objects whose entries may be out of date.
    changed: IndexSet<Handle>,
    /// The last answer, which is kept for its allocations.
    surroundings: Occupancy,
}

struct Entry {
    mover: Mover,
    keys: Vec<Key>,
}

/// An occupant's place in the order of all lanes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    lane: LaneId,
    /// The [`sortable`] bits of its distance along the lane.
    metres: u64,
    object: Handle,
    /// Its number among the occupants of that object, from 1.
    number: usize,
}

/// A checkpoint does without the lists, which are made again if they are needed.
impl Clone for Roster {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Roster {
    pub fn clear(&mut self) {
        *self.0.get_mut().unwrap_or_else(PoisonError::into_inner) = State::default();
    }

    /// With no object, anything may have changed.
    pub fn note_change(&mut self, object: Option<Handle>) {
        let Some(object) = object else { return self.clear() };
        if let Some(lists) = &mut self.0.get_mut().unwrap_or_else(PoisonError::into_inner).lists {
            lists.changed.insert(object);
        }
    }

    /// Gives `look` an occupancy in which `me` is the first mover, and has the same leader as in the whole one. Gives
    /// `None` if the caller must build the whole one.
    pub fn with_surroundings<R>(
        &self,
        world: &View,
        network: &Network,
        things: &Things,
        me: Handle,
        look: impl FnOnce(&Occupancy) -> R,
    ) -> Option<R> {
        let mut state = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if state.lists.is_none() {
            state.builds = state.builds.saturating_add(1);
            if state.builds <= BUILDS_BEFORE_LISTING || road_users(world).nth(FEW_MOVERS).is_none() {
                return None;
            }
        }
        let lists = state.lists.get_or_insert_with(|| Box::new(Lists::new(world, network, things)));
        while let Some(object) = lists.changed.pop() {
            lists.update(world, network, object);
        }
        lists.surroundings_of(network, me).map(look)
    }
}

fn road_users(world: &View) -> impl Iterator<Item = Handle> {
    let vehicles = world.objects::<Vehicle>().map(|(handle, _)| handle);
    vehicles.chain(world.objects::<Pedestrian>().map(|(handle, _)| handle))
}

impl Lists {
    fn new(world: &View, network: &Network, things: &Things) -> Self {
        let mut lists = Self { changed: road_users(world).collect(), ..Self::default() };
        for mover in things.movers() {
            lists.enter(network, mover.clone());
        }
        lists
    }

    fn update(&mut self, world: &View, network: &Network, object: Handle) {
        // The occupancy, too, shows a thing as it was when the last step ended.
        if self.entries.get(&object).is_some_and(|entry| entry.mover.kind == Kind::Thing) {
            return;
        }
        self.remove(object);
        if let Some(vehicle) = world.object::<Vehicle>(object) {
            self.enter(network, Mover::written_by(|mover| vehicle.show(network, object, mover)));
        } else if let Some(pedestrian) = world.object::<Pedestrian>(object) {
            self.enter(network, Mover::written_by(|mover| pedestrian.show(network, object, mover)));
        }
    }

    fn enter(&mut self, network: &Network, mover: Mover) {
        let occupants = if !mover.body.is_solid {
            Vec::new()
        } else if let Some(occupant) = lone_occupant(network, &mover) {
            vec![(mover.place.track.lane, occupant)]
        } else {
            occupants_of(network, &mover)
        };
        let mut keys = Vec::with_capacity(occupants.len());
        for (number, (lane, occupant)) in (1..).zip(occupants) {
            let key = Key { lane, metres: sortable(occupant.metres), object: mover.handle, number };
            self.occupants.insert(key, occupant);
            *self.lengths.entry(length_bits(&occupant)).or_default() += 1;
            keys.push(key);
        }
        self.entries.insert(mover.handle, Entry { mover, keys });
    }

    fn remove(&mut self, object: Handle) {
        let Some(entry) = self.entries.swap_remove(&object) else { return };
        for key in entry.keys {
            let length = length_bits(&self.occupants.remove(&key).expect("an entry's keys are in the map"));
            let count = self.lengths.entry(length).or_default();
            *count -= 1;
            if *count == 0 {
                self.lengths.remove(&length);
            }
        }
    }

    /// Gives `None` where only the whole occupancy is sure to give the right leader.
    fn surroundings_of(&mut self, network: &Network, me: Handle) -> Option<&Occupancy> {
        let Entry { mover, keys: own_keys } = self.entries.get(&me)?;
        // One who follows no lane looks at everybody.
        if matches!(mover.way(), Way::Path { .. } | Way::Straight) {
            return None;
        }
        let longest = self.lengths.last_key_value().map_or(0.0, |(&bits, _)| f64::from_bits(bits));
        let mut near = within_sight(&self.occupants, network, mover, longest)?;
        if let [own] = own_keys[..] {
            // Its rank depends on these, however far away they are. One more shows whether the last has a twin.
            let is_on_its_lane = |(key, _): &(&Key, &Occupant)| key.lane == own.lane;
            near.extend(self.occupants.range(..own).rev().take(NEAR + 1).take_while(is_on_its_lane));
            near.extend(self.occupants.range(own..).take(2 * NEAR + 2).take_while(is_on_its_lane));
        }
        near.sort_by_key(|(key, _)| **key);
        near.dedup_by_key(|(key, _)| **key);
        // The occupancy orders two at the same place by their rows, which are not known here.
        let are_twins = |a: &Key, b: &Key| a.lane == b.lane && a.metres == b.metres && a.object != b.object;
        if near.windows(2).any(|pair| are_twins(pair[0].0, pair[1].0)) {
            return None;
        }

        let surroundings = &mut self.surroundings;
        surroundings.begin(network);
        surroundings.add().clone_from(mover);
        for (key, occupant) in near.iter().filter(|(key, _)| key.object == me) {
            surroundings.enter_all(&[(key.lane, **occupant)]);
        }
        for (key, occupant) in near.iter().filter(|(key, _)| key.object != me) {
            surroundings.add().clone_from(&self.entries[&key.object].mover);
            surroundings.enter_all(&[(key.lane, **occupant)]);
        }
        surroundings.put_in_order();
        surroundings.longest = longest;
        Some(surroundings)
    }
}

/// The occupants that a mover can see ahead, on each lane that its box sweeps.
fn within_sight<'a>(
    occupants: &'a BTreeMap<Key, Occupant>,
    network: &Network,
    me: &Mover,
    longest: f64,
) -> Option<Vec<(&'a Key, &'a Occupant)>> {
    let mut found = Vec::new();
    if !me.is_on_road(network) {
        return Some(found);
    }
    let reach = me.sight() + me.half_length.abs() + longest + SPARE;
    if !reach.is_finite() {
        return None;
    }
    let (right, left) = me.swept_offsets();
    for place in network.across(me.place, right, left) {
        let mut after = place.along - SPARE;
        for stretch in network.walk(place, me.course.turns(place.track), me.sight()) {
            let lane = stretch.track.lane;
            let [from, to] =
                [after, reach - stretch.start].map(|along| sortable(network[lane].oriented(stretch.track, along)));
            let bound = |metres| Key { lane, metres, object: Handle::NONE, number: 0 };
            found.extend(occupants.range(bound(from.min(to))..bound(from.max(to))));
            after = f64::NEG_INFINITY;
        }
    }
    Some(found)
}

/// Bits that sort as [`f64::total_cmp`] sorts the numbers.
fn sortable(number: f64) -> u64 {
    if number.is_sign_negative() { !number.to_bits() } else { number.to_bits() | 1 << 63 }
}

/// A length is never negative, so its plain bits sort as it does.
fn length_bits(occupant: &Occupant) -> u64 {
    (2.0 * occupant.half_length).max(0.0).abs().to_bits()
}
