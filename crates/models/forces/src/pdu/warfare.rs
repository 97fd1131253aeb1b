//! Reads and writes Fire and Detonation PDUs, whose layout is the same in versions 6 and 7.

use sdl::Vec3;

use super::earth::Frame;
use super::encode::timestamp;
use super::exercise::Exercise;
use super::update::Address;
use crate::entity_type::{INDIVIDUAL, Pattern};
use crate::geometry::FARTHEST;

// The PDU types, and their family.
const FIRE: u8 = 2;
const DETONATION: u8 = 3;
const WARFARE_FAMILY: u8 = 2;

// The sizes in bytes. A Detonation PDU may be followed by variable parameters.
const FIRE_SIZE: usize = 96;
const DETONATION_SIZE: usize = 104;
const VARIABLE_PARAMETER_SIZE: usize = 16;

/// In version 7, these bits of the header's status say that the descriptor is of an expendable or an explosion.
const NO_MUNITION: u8 = 0b11_0000;

/// How a shot can end. The index of each is its number in DIS.
pub const RESULTS: [&str; 7] = ["other", "hit", "near", "ground", "near ground", "burst", "dud"];

/// What a Fire or a Detonation PDU says.
#[derive(Clone)]
pub struct ShotReport {
    pub stage: Stage,
    /// The sender's site and application, and its number for the shot.
    pub event: Address,
    /// All zeros stand for no entity.
    pub shooter: Address,
    pub target: Address,
    pub munition: Pattern,
    pub rounds: u16,
    /// Where the shot is fired from, or where it detonates.
    pub position: Vec3,
    pub velocity: Vec3,
}

#[derive(Clone, Copy)]
pub enum Stage {
    Fire {
        range: f64,
    },
    /// `result` is an index into `RESULTS`.
    Detonation {
        result: usize,
    },
}

pub struct DecodedShot<'a> {
    pub exercise_id: u8,
    pub report: ShotReport,
    /// The PDU without its variable parameters, by which a duplicate is known.
    pub fixed_part: &'a [u8],
}

/// `time` is the simulated time, which becomes a relative time stamp.
pub fn encode_shot(report: &ShotReport, exercise: &Exercise, time: f64) -> Vec<u8> {
    let (pdu_type, size) = match report.stage {
        Stage::Fire { .. } => (FIRE, FIRE_SIZE),
        Stage::Detonation { .. } => (DETONATION, DETONATION_SIZE),
    };
    let mut pdu = vec![7, exercise.id, pdu_type, WARFARE_FAMILY];
    pdu.extend(timestamp(time).to_be_bytes());
    pdu.extend((size as u16).to_be_bytes());
    pdu.extend([0; 2]);
    // The munition is no entity of its own, so its id is all zeros.
    for address in [report.shooter, report.target, Address::default(), report.event] {
        pdu.extend([address.site, address.application, address.number].map(u16::to_be_bytes).as_flattened());
    }

    let frame = &exercise.frame;
    let location = <[f64; 3]>::from(frame.origin + frame.axes.to_earth(report.position)).map(f64::to_be_bytes);
    let velocity = <[f64; 3]>::from(frame.axes.to_earth(report.velocity)).map(|part| (part as f32).to_be_bytes());
    match report.stage {
        Stage::Fire { range } => {
            // It belongs to no fire mission.
            pdu.extend([0; 4]);
            pdu.extend(location.as_flattened());
            write_descriptor(report, &mut pdu);
            pdu.extend(velocity.as_flattened());
            pdu.extend((range as f32).to_be_bytes());
        }
        Stage::Detonation { result } => {
            pdu.extend(velocity.as_flattened());
            pdu.extend(location.as_flattened());
            write_descriptor(report, &mut pdu);
            // In the target's own coordinates, it detonates at the origin.
            pdu.extend([0; 12]);
            pdu.extend([result as u8, 0, 0, 0]);
        }
    }
    pdu
}

/// The warhead, the fuse and the rate are left as 0, for "other".
fn write_descriptor(report: &ShotReport, pdu: &mut Vec<u8>) {
    let [_, kind, domain, country, category, subcategory, specific, extra] = report.munition.0;
    pdu.extend([kind as u8, domain as u8]);
    pdu.extend((country as u16).to_be_bytes());
    pdu.extend([category as u8, subcategory as u8, specific as u8, extra as u8]);
    pdu.extend([0, 0, report.rounds, 0].map(u16::to_be_bytes).as_flattened());
}

/// Gives `None` for a PDU that is short, malformed, or of another type or version.
pub fn decode_shot<'a>(pdu: &'a [u8], frame: &Frame) -> Option<DecodedShot<'a>> {
    // The header starts with the version, the exercise and the type.
    let [version @ (6 | 7), exercise_id, pdu_type @ (FIRE | DETONATION), ..] = *pdu else { return None };
    if usize::from(u16_at(pdu, 8)?) != pdu.len() {
        return None;
    }
    let stage;
    let offsets;
    if pdu_type == FIRE {
        stage = Stage::Fire { range: f32::from_be_bytes(bytes_at(pdu, 92)?).into() };
        offsets = Offsets { location: 40, descriptor: 64, velocity: 80, end: FIRE_SIZE };
    } else {
        let [result, variable_parameters] = bytes_at(pdu, 100)?;
        if DETONATION_SIZE + VARIABLE_PARAMETER_SIZE * usize::from(variable_parameters) > pdu.len() {
            return None;
        }
        stage = Stage::Detonation { result: result_index(result) };
        offsets = Offsets { velocity: 36, location: 48, descriptor: 72, end: DETONATION_SIZE };
    }

    let has_quantity = version == 6 || pdu[10] & NO_MUNITION == 0;
    let report = ShotReport {
        stage,
        shooter: address_at(pdu, 12)?,
        target: address_at(pdu, 18)?,
        event: address_at(pdu, 30)?,
        munition: type_at(pdu, offsets.descriptor)?,
        rounds: if has_quantity { u16_at(pdu, offsets.descriptor + 12)?.max(1) } else { 1 },
        position: frame.axes.to_local(location_at(pdu, offsets.location)? - frame.origin),
        velocity: frame.axes.to_local(velocity_at(pdu, offsets.velocity)?),
    };
    // These comparisons are false for NaN too.
    let is_plausible = report.position.norm() <= FARTHEST && report.velocity.norm() <= FARTHEST;
    is_plausible.then_some(DecodedShot { exercise_id, report, fixed_part: &pdu[..offsets.end] })
}

/// Where the parts lie that both PDUs have, in bytes.
struct Offsets {
    location: usize,
    descriptor: usize,
    velocity: usize,
    end: usize,
}

/// DIS has finer results after the first seven, which are read as the nearest of those.
fn result_index(result: u8) -> usize {
    match result {
        0..=6 => result.into(),
        // These are hits by high explosive or armour-piercing rounds, hits in the air or on buildings, and kills.
        7..=10 | 17..=20 | 26..=30 => 1,
        // These are blasts of dirt or water, and an impact on water.
        11..=16 | 24 => 3,
        // This is a burst in the air.
        25 => 5,
        _ => 0,
    }
}

fn bytes_at<const N: usize>(pdu: &[u8], offset: usize) -> Option<[u8; N]> {
    pdu.get(offset..)?.first_chunk().copied()
}

fn u16_at(pdu: &[u8], offset: usize) -> Option<u16> {
    bytes_at(pdu, offset).map(u16::from_be_bytes)
}

pub(super) fn address_at(pdu: &[u8], offset: usize) -> Option<Address> {
    Some(Address {
        site: u16_at(pdu, offset)?,
        application: u16_at(pdu, offset + 2)?,
        number: u16_at(pdu, offset + 4)?,
        is_unit: false,
    })
}

fn type_at(pdu: &[u8], offset: usize) -> Option<Pattern> {
    let [kind, domain, _, _, category, subcategory, specific, extra] = bytes_at(pdu, offset)?.map(i32::from);
    let country = u16_at(pdu, offset + 2)?.into();
    Some(Pattern([INDIVIDUAL, kind, domain, country, category, subcategory, specific, extra]))
}

fn location_at(pdu: &[u8], offset: usize) -> Option<Vec3> {
    let part = |index: usize| bytes_at(pdu, offset + 8 * index).map(f64::from_be_bytes);
    Some(Vec3::new(part(0)?, part(1)?, part(2)?))
}

fn velocity_at(pdu: &[u8], offset: usize) -> Option<Vec3> {
    let part = |index: usize| bytes_at(pdu, offset + 4 * index).map(f32::from_be_bytes);
    Some(Vec3::new(part(0)?.into(), part(1)?.into(), part(2)?.into()))
}
