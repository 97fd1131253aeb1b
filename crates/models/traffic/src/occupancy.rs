//! Who is on each lane, in order. It is a copy, so it stands still while the vehicles step.

use std::num::NonZeroU32;
use std::sync::OnceLock;

use indexmap::IndexMap;
use sdl::{Handle, View};

use crate::collision::Outline;
use crate::light::{Colour, TrafficLight};
use crate::map::{Course, LaneId, Network, Place, Side, Track};
use crate::pedestrian::Pedestrian;
use crate::source::TrafficSource;
use crate::vehicle::{Conduct, Idm, Vehicle};

#[derive(Clone, Default)]
pub struct Occupancy {
    pub movers: Vec<Mover>,
    /// Those of the movers, and then those of the pedestrians.
    pub outlines: Vec<(Handle, Outline)>,
    /// The vehicles with an outside driver.
    pub externals: Vec<Handle>,
    /// The sources that have a vehicle to send in the next step, each with its place and speed.
    pub sources: Vec<(Handle, (Place, f64))>,
    lanes: Vec<Load>,
    /// The lanes whose loads are not empty.
    used: Vec<LaneId>,
    slots: OnceLock<IndexMap<Handle, usize>>,
}

/// A vehicle, as others see it.
#[derive(Clone)]
pub struct Mover {
    pub handle: Handle,
    pub place: Place,
    /// The track before this one.
    pub came_from: Option<Track>,
    pub speed: f64,
    pub acceleration: f64,
    pub half_length: f64,
    pub half_width: f64,
    pub course: Course,
    pub model: Idm,
    pub conduct: Conduct,
    /// Its place among the occupants of its lane, from 1, if it is on one and comes from an occupancy.
    pub rank: Option<NonZeroU32>,
}

/// Both lists go by rising `s`.
#[derive(Clone, Default)]
pub struct Load {
    pub occupants: Vec<Occupant>,
    pub lines: Vec<StopLine>,
}

#[derive(Clone, Copy)]
pub struct Occupant {
    /// Of its centre, from the lane's lowest `s`.
    pub metres: f64,
    /// Towards rising `s`.
    pub velocity: f64,
    pub half_length: f64,
    pub presence: Presence,
    /// Its index among the movers, unless it is a pedestrian.
    pub slot: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Presence {
    Centre,
    /// Its box reaches in from the next lane.
    Edge,
    /// It is on the next lane, and shows that it wants to come.
    Indicator,
    /// On the lane, or about to be.
    Pedestrian,
}

#[derive(Clone, Copy)]
pub struct StopLine {
    pub metres: f64,
    pub light: Handle,
    pub colour: Colour,
    /// Whether the light stands on another lane, and so gives way to one of this lane's own.
    pub is_borrowed: bool,
}

/// In metres. A box that reaches no further into a lane is not in the way there.
const GRAZE: f64 = 0.1;

/// Stop lines within this many metres are the same one.
const SAME_LINE: f64 = 5.0;

impl Occupancy {
    pub fn of(network: &Network, world: &View) -> Self {
        let mut occupancy = Self::default();
        occupancy.fill(network, world);
        occupancy
    }

    pub fn fill(&mut self, network: &Network, world: &View) {
        self.clear(network);
        world.objects::<Vehicle>().for_each(|(handle, vehicle)| self.add_vehicle(network, handle, vehicle));
        for (handle, pedestrian) in world.objects::<Pedestrian>() {
            let Ok(outline) = pedestrian.outline(world, handle) else { continue };
            self.outlines.push((handle, outline));
            for spot in pedestrian.spots(network, &outline) {
                let metres = network.place_of(spot, false).along;
                let occupant = Occupant {
                    metres,
                    velocity: 0.0,
                    half_length: outline.radius(),
                    presence: Presence::Pedestrian,
                    slot: u32::MAX,
                };
                self.load_mut(spot.lane).occupants.push(occupant);
            }
        }
        for (handle, light) in world.objects::<TrafficLight>() {
            for (lane, line) in light.stop_lines(network, handle) {
                self.load_mut(lane).lines.push(line);
            }
        }
        self.sources.extend(
            world
                .objects::<TrafficSource>()
                .filter(|(_, source)| source.is_due(world.dt()))
                .map(|(handle, source)| (handle, source.entry())),
        );
        self.put_in_order();
    }

    fn clear(&mut self, network: &Network) {
        for lane in self.used.drain(..) {
            let load = &mut self.lanes[lane.0 as usize];
            load.occupants.clear();
            load.lines.clear();
        }
        self.lanes.resize(network.lane_count(), Load::default());
        self.movers.clear();
        self.outlines.clear();
        self.externals.clear();
        self.sources.clear();
        self.slots.take();
    }

    #[inline(always)]
    fn add_vehicle(&mut self, network: &Network, handle: Handle, vehicle: &Vehicle) {
        // Built in place, since a copy of what was just written stalls the processor.
        self.movers.extend(std::iter::once_with(|| vehicle.as_mover(handle)));
        self.outlines.extend(std::iter::once_with(|| (handle, vehicle.outline)));
        if vehicle.is_external() {
            self.externals.push(handle);
        }
        if vehicle.is_off_road {
            return;
        }
        let (place, size) = (vehicle.place, vehicle.outline.size);
        self.enter(network, place, Presence::Centre);
        // A box that is turned reaches further.
        let spare = (network.width(place) - size.y - size.x * vehicle.yaw.abs().min(1.0)) / 2.0 + GRAZE;
        if place.offset.abs() > spare || vehicle.indicator.is_some() {
            self.enter_beside(network, vehicle, spare);
        }
    }

    #[inline(never)]
    fn enter_beside(&mut self, network: &Network, vehicle: &Vehicle, spare: f64) {
        for side in [Side::Left, Side::Right] {
            let reaches_over = side.sign() * vehicle.place.offset > spare;
            if (reaches_over || vehicle.indicator == Some(side))
                && let Some(beside) = network.beside(vehicle.place, side)
            {
                self.enter(network, beside, if reaches_over { Presence::Edge } else { Presence::Indicator });
            }
        }
    }

    /// Adds the newest mover to a lane.
    #[inline(always)]
    fn enter(&mut self, network: &Network, Place { track, along, .. }: Place, presence: Presence) {
        let slot = self.movers.len() - 1;
        let (Mover { speed, half_length, .. }, metres) =
            (&self.movers[slot], network[track.lane].oriented(track, along));
        let occupant =
            Occupant { metres, velocity: track.sign() * speed, half_length: *half_length, presence, slot: slot as u32 };
        self.load_mut(track.lane).occupants.push(occupant);
    }

    fn put_in_order(&mut self) {
        for lane in &self.used {
            let Load { occupants, lines } = &mut self.lanes[lane.0 as usize];
            occupants.sort_by(|a, b| a.metres.total_cmp(&b.metres));
            for (rank, occupant) in
                occupants.iter().enumerate().filter(|(_, occupant)| occupant.presence == Presence::Centre)
            {
                self.movers[occupant.slot as usize].rank = NonZeroU32::new(rank as u32 + 1);
            }
            if lines.iter().any(|line| line.is_borrowed) {
                let own: Vec<_> = lines.iter().filter(|line| !line.is_borrowed).map(|line| line.metres).collect();
                lines.retain(|line| !line.is_borrowed || own.iter().all(|own| (own - line.metres).abs() > SAME_LINE));
            }
            lines.sort_by(|a, b| a.metres.total_cmp(&b.metres).then(a.light.cmp(&b.light)));
        }
    }

    #[inline]
    fn load_mut(&mut self, lane: LaneId) -> &mut Load {
        let load = &mut self.lanes[lane.0 as usize];
        if load.occupants.is_empty() && load.lines.is_empty() {
            self.used.push(lane);
        }
        load
    }

    #[inline]
    pub fn load(&self, lane: LaneId) -> &Load {
        &self.lanes[lane.0 as usize]
    }

    pub fn used_lanes(&self) -> &[LaneId] {
        &self.used
    }

    /// A vehicle's index among the movers. That seldom changes, so a guess saves the search.
    #[inline(always)]
    pub fn slot(&self, vehicle: Handle, guess: usize) -> Option<usize> {
        let is_right = self.movers.get(guess).is_some_and(|mover| mover.handle == vehicle);
        if is_right { Some(guess) } else { self.find(vehicle) }
    }

    fn find(&self, vehicle: Handle) -> Option<usize> {
        self.slots
            .get_or_init(|| self.movers.iter().map(|mover| mover.handle).zip(0..).collect())
            .get(&vehicle)
            .copied()
    }

    pub fn mover(&self, vehicle: Handle) -> Option<&Mover> {
        self.find(vehicle).map(|slot| &self.movers[slot])
    }
}
