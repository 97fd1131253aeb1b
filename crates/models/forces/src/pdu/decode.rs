//! Reads Entity State and Aggregate State PDUs of versions 6 and 7.

use std::ops::Range;

use dis_rs::aggregate_state::model::AggregateState;
use dis_rs::entity_state::model::EntityState;
use dis_rs::model::{EntityId, Location, Orientation, Pdu, PduBody, VectorF32};
use sdl::Vec3;

use super::earth::{Axes, EulerAngles, Frame};
use super::update::{Address, DAMAGE_MASK, DAMAGE_SHIFT, DEACTIVATED, EntityUpdate, FROZEN};
use super::warfare::address_at;
use crate::entity_type::{AGGREGATED_UNIT, DISAGGREGATED_UNIT, INDIVIDUAL, Pattern};
use crate::geometry::{FARTHEST, heading_of};
use crate::subcomponent::{Report, State};

const HEADER_BYTES: usize = 12;

// The offsets of the PDU's length in the header, and of the appearance in an Entity State PDU.
const LENGTH_OFFSET: usize = 8;
const APPEARANCE_OFFSET: usize = 84;

// The PDU types.
const ENTITY_STATE: u8 = 1;
const AGGREGATE_STATE: u8 = 33;

/// The dead reckoning algorithm of an entity that does not move.
const STATIC: u8 = 1;

pub struct Decoded {
    pub exercise_id: u8,
    pub update: EntityUpdate,
}

/// Where the parts of a PDU lie, in bytes. It has a part of fixed size, and then lists whose counts are in that part.
struct Layout {
    fixed_size: usize,
    list_counts: Range<usize>,
    lists_size: usize,
    marking: Range<usize>,
}

/// The PDUs of a datagram, by their own lengths. Whatever cannot be split in that way comes last, in one piece.
pub fn split(datagram: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut rest = Some(datagram);
    std::iter::from_fn(move || {
        let bytes = rest?;
        let length = u16_at(bytes, LENGTH_OFFSET).filter(|length| (HEADER_BYTES..bytes.len()).contains(length));
        let (pdu, after) = bytes.split_at(length.unwrap_or(bytes.len()));
        // Version 7 pads each PDU of a bundle with zeros.
        rest = after.iter().position(|&byte| byte != 0).map(|start| &after[start..]);
        Some(pdu)
    })
}

/// Gives `None` for a PDU that is short, malformed, or of another type or version.
pub fn decode(pdu: &[u8], frame: &Frame) -> Option<Decoded> {
    let layout = layout_of(pdu)?;
    if u16_at(pdu, LENGTH_OFFSET)? != pdu.len() || layout.fixed_size + layout.lists_size > pdu.len() {
        return None;
    }
    // The lists are cut off. They are read from the bytes, since dis-rs would take whatever follows them for another PDU.
    let mut fixed_part = pdu[..layout.fixed_size].to_vec();
    fixed_part[layout.list_counts].fill(0);
    let Pdu { header, body } = dis_rs::parse(&fixed_part).ok()?.pop()?;
    let mut update = match body {
        PduBody::EntityState(body) => {
            // This is read from the bytes, because dis-rs keeps only some of its bits, by the entity's kind.
            let appearance = u32::from_be_bytes(*pdu[APPEARANCE_OFFSET..].first_chunk()?);
            from_entity_state(&body, appearance, frame)
        }
        PduBody::AggregateState(body) => EntityUpdate { members: members(pdu)?, ..from_aggregate_state(&body, frame) },
        _ => return None,
    };
    // This is read from the bytes too, because dis-rs drops the punctuation at a marking's end.
    update.marking = marking(&pdu[layout.marking]);
    is_plausible(&update.report).then_some(Decoded { exercise_id: header.exercise_id, update })
}

fn layout_of(pdu: &[u8]) -> Option<Layout> {
    // The header starts with the version, the exercise and the type.
    match *pdu {
        [6 | 7, _, ENTITY_STATE, ..] => {
            let variable_parameters = usize::from(*pdu.get(19)?);
            Some(Layout {
                fixed_size: 144,
                list_counts: 19..20,
                lists_size: 16 * variable_parameters,
                marking: 129..140,
            })
        }
        [6 | 7, _, AGGREGATE_STATE, ..] => {
            let member_ids = u16_at(pdu, 124)? + u16_at(pdu, 126)?;
            let silent_systems = u16_at(pdu, 128)? + u16_at(pdu, 130)?;
            let lists_size = 6 * member_ids + 12 * silent_systems;
            Some(Layout { fixed_size: 136, list_counts: 124..136, lists_size, marking: 33..64 })
        }
        _ => None,
    }
}

fn from_entity_state(body: &EntityState, appearance: u32, frame: &Frame) -> EntityUpdate {
    let ty = body.entity_type;
    EntityUpdate {
        address: address(body.entity_id, false),
        ty: Pattern([
            INDIVIDUAL,
            u8::from(ty.kind).into(),
            u8::from(ty.domain).into(),
            u16::from(ty.country).into(),
            ty.category.into(),
            ty.subcategory.into(),
            ty.specific.into(),
            ty.extra.into(),
        ]),
        force: force(body.force_id.into()),
        damage: (appearance >> DAMAGE_SHIFT & DAMAGE_MASK) as usize,
        is_deactivated: appearance & DEACTIVATED != 0,
        report: dead_reckoning_report(body, appearance & FROZEN != 0, frame),
        ..EntityUpdate::default()
    }
}

/// Keeps only the vectors that the sender's dead reckoning algorithm uses.
fn dead_reckoning_report(body: &EntityState, is_frozen: bool, frame: &Frame) -> Report {
    let parameters = &body.dead_reckoning_parameters;
    let algorithm = if is_frozen { STATIC } else { u8::from(parameters.algorithm) };
    // The algorithms 2 to 5 are in earth-centred axes, and 6 to 9 in the body's. Of those, 6 and 9 keep their
    // orientation, but their path still bends with the angular velocity.
    let turns_with_body = matches!(algorithm, 6..=9);
    let has_velocity = matches!(algorithm, 0 | 2..=9);
    let has_acceleration = matches!(algorithm, 4 | 5 | 8 | 9);
    let has_angular_velocity = matches!(algorithm, 3 | 4 | 6..=9);
    let is_rotating = matches!(algorithm, 3 | 4 | 7 | 8);

    let body_axes = body_axes(body.entity_orientation);
    let from_body = |wire| frame.axes.to_local(body_axes.to_earth(vector(wire)));
    let linear = |wire| if turns_with_body { from_body(wire) } else { frame.axes.to_local(vector(wire)) };
    let velocity = if has_velocity { linear(body.entity_linear_velocity) } else { Vec3::ZERO };
    let angular_velocity = if has_angular_velocity { from_body(parameters.angular_velocity) } else { Vec3::ZERO };
    Report {
        state: state(body.entity_location, body_axes, velocity, frame),
        acceleration: if has_acceleration { linear(parameters.linear_acceleration) } else { Vec3::ZERO },
        angular_velocity,
        turn_rate: if is_rotating { angular_velocity.z } else { 0.0 },
        forward: is_rotating.then(|| forward(body_axes, frame)),
        turns_with_body,
    }
}

fn from_aggregate_state(body: &AggregateState, frame: &Frame) -> EntityUpdate {
    let ty = &body.aggregate_type;
    // The states 0 and 1 are "other" and "aggregated". In all the rest, some members are simulated by themselves.
    let super_type = if u8::from(body.aggregate_state) < 2 { AGGREGATED_UNIT } else { DISAGGREGATED_UNIT };
    let velocity = frame.axes.to_local(vector(body.velocity));
    let state = state(body.center_of_mass, body_axes(body.orientation), velocity, frame);
    EntityUpdate {
        address: address(body.aggregate_id, true),
        ty: Pattern([
            super_type,
            u8::from(ty.aggregate_kind).into(),
            u8::from(ty.domain).into(),
            u16::from(ty.country).into(),
            ty.category.into(),
            u8::from(ty.subcategory).into(),
            u8::from(ty.specific).into(),
            ty.extra.into(),
        ]),
        force: force(body.force_id.into()),
        report: Report { state, ..Report::default() },
        ..EntityUpdate::default()
    }
}

/// The ids that an Aggregate State PDU lists: first those of units, and then those of individuals.
fn members(pdu: &[u8]) -> Option<Vec<Address>> {
    let units = u16_at(pdu, 124)?;
    let individuals = u16_at(pdu, 126)?;
    let member = |index| Some(Address { is_unit: index < units, ..address_at(pdu, 132 + 6 * index)? });
    (0..units + individuals).map(member).collect()
}

/// Whether it is free of NaN and of numbers so large that dead reckoning could overflow.
fn is_plausible(report: &Report) -> bool {
    let vectors = [report.state.position, report.state.velocity, report.acceleration, report.angular_velocity];
    vectors.iter().all(|vector| vector.norm() <= FARTHEST) && report.state.heading.is_finite()
}

fn marking(bytes: &[u8]) -> String {
    let before_padding = bytes.split(|&byte| byte == 0).next().unwrap_or_default();
    String::from_utf8_lossy(before_padding).replace(char::is_control, " ").trim().into()
}

fn u16_at(bytes: &[u8], offset: usize) -> Option<usize> {
    Some(u16::from_be_bytes(*bytes.get(offset..)?.first_chunk()?).into())
}

fn address(id: EntityId, is_unit: bool) -> Address {
    let simulation = id.simulation_address;
    Address { site: simulation.site_id, application: simulation.application_id, number: id.entity_id, is_unit }
}

/// After 1, 2 and 3, the ids go on as Friendly 2, Opposing 2, Neutral 2 and so on, up to 30.
fn force(id: u8) -> usize {
    if (1..=30).contains(&id) { usize::from(id - 1) % 3 + 1 } else { 0 }
}

fn body_axes(Orientation { psi, theta, phi }: Orientation) -> Axes {
    Axes::of_body(EulerAngles { psi: psi.into(), theta: theta.into(), phi: phi.into() })
}

fn vector(wire: VectorF32) -> Vec3 {
    [wire.first_vector_component, wire.second_vector_component, wire.third_vector_component].map(f64::from).into()
}

/// Where a body's nose points, in the run's coordinates.
fn forward(body_axes: Axes, frame: &Frame) -> Vec3 {
    frame.axes.to_local(body_axes.to_earth(Vec3::new(1.0, 0.0, 0.0)))
}

fn state(location: Location, body_axes: Axes, velocity: Vec3, frame: &Frame) -> State {
    let from_origin = Vec3::new(location.x_coordinate, location.y_coordinate, location.z_coordinate) - frame.origin;
    State { position: frame.axes.to_local(from_origin), heading: heading_of(forward(body_axes, frame)), velocity }
}
