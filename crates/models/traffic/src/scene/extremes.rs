//! Bounds on all who are on the lanes, which tell a driver how far ahead anybody can matter.

use super::Occupancy;
use crate::map::Network;

#[derive(Clone, Copy, Default)]
pub struct Extremes {
    /// The greatest speed along a lane, in either direction.
    pub speed: f64,
    /// The most by which anybody's box reaches beyond an end of its lane.
    pub overhang: f64,
}

impl Extremes {
    pub fn of(occupancy: &Occupancy, network: &Network) -> Self {
        let mut extremes = Self::default();
        for &lane in occupancy.used_lanes() {
            for occupant in occupancy.on(lane) {
                let beyond_an_end = (-occupant.metres).max(occupant.metres - network[lane].length);
                extremes.overhang = extremes.overhang.max(beyond_an_end + occupant.half_length);
                extremes.speed = extremes.speed.max(occupant.velocity.abs());
            }
        }
        extremes
    }
}
