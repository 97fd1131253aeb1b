//! Writes Entity State and Aggregate State PDUs of version 7.

use bytes::BytesMut;
use dis_rs::aggregate_state::model::{AggregateMarking, AggregateState, AggregateType};
use dis_rs::entity_state::model::{DrParameters, EntityAppearance, EntityMarking, EntityState};
use dis_rs::enumerations::{AggregateStateAggregateState, AggregateStateFormation, DeadReckoningAlgorithm};
use dis_rs::model::{EntityId, EntityType, Location, Orientation, Pdu, PduBody, PduHeader, Timestamp, VectorF32};
use dis_rs::{BodyInfo, BodyRaw};
use sdl::Fault;

use super::earth::{EulerAngles, Frame};
use super::exercise::Exercise;
use super::update::{Address, DAMAGE_SHIFT, DEACTIVATED, EntityUpdate};
use crate::entity_type::DISAGGREGATED_UNIT;
use crate::subcomponent::State;

/// With this many members, an Aggregate State PDU is still within the 8,192 bytes that IEEE 1278.1 allows.
pub const MAX_LISTED_MEMBERS: usize = 1300;

/// The dead reckoning algorithm for a constant velocity in earth-centred axes, with no rotation.
const CONSTANT_VELOCITY: u8 = 2;

/// `time` is the simulated time, which becomes a relative time stamp.
pub fn encode(update: &EntityUpdate, exercise: &Exercise, time: f64) -> Result<Vec<u8>, Fault> {
    let motion = Motion::new(update.report.state, &exercise.frame);
    let body = if update.address.is_unit { aggregate_state(update, motion) } else { entity_state(update, motion) };
    let header = PduHeader::new_v7(exercise.id, body.body_type());
    let pdu = Pdu::finalize_from_parts(header, body, Timestamp::new(timestamp(time)));
    let mut bytes = BytesMut::with_capacity(pdu.pdu_length().into());
    pdu.serialize(&mut bytes).map_err(|error| format!("cannot encode a PDU: {error}"))?;
    Ok(bytes.into())
}

/// A state in earth-centred coordinates.
struct Motion {
    location: Location,
    orientation: Orientation,
    velocity: VectorF32,
}

impl Motion {
    fn new(state: State, frame: &Frame) -> Self {
        let position = frame.origin + frame.axes.to_earth(state.position);
        let EulerAngles { psi, theta, phi } = frame.euler_angles(state.heading);
        let velocity = frame.axes.to_earth(state.velocity);
        Self {
            location: Location::new(position.x, position.y, position.z),
            orientation: Orientation::new(psi as f32, theta as f32, phi as f32),
            velocity: VectorF32::new(velocity.x as f32, velocity.y as f32, velocity.z as f32),
        }
    }
}

fn entity_state(update: &EntityUpdate, motion: Motion) -> PduBody {
    let [_, kind, domain, country, category, subcategory, specific, extra] = update.ty.0;
    let ty = EntityType {
        kind: (kind as u8).into(),
        domain: (domain as u8).into(),
        country: (country as u16).into(),
        category: category as u8,
        subcategory: subcategory as u8,
        specific: specific as u8,
        extra: extra as u8,
    };
    let mut appearance = (update.damage as u32) << DAMAGE_SHIFT;
    if update.is_deactivated {
        appearance |= DEACTIVATED;
    }
    let algorithm = DeadReckoningAlgorithm::from(CONSTANT_VELOCITY);
    EntityState::builder()
        .with_entity_id(entity_id(&update.address))
        .with_force_id((update.force as u8).into())
        .with_entity_type(ty)
        .with_alternative_entity_type(ty)
        .with_marking(EntityMarking::new_ascii(padded_ascii(&update.marking, 11)))
        .with_location(motion.location)
        .with_orientation(motion.orientation)
        .with_velocity(motion.velocity)
        .with_appearance(EntityAppearance::Unspecified(appearance.to_be_bytes()))
        .with_dead_reckoning_parameters(DrParameters::default().with_algorithm(algorithm))
        .build()
        .into_pdu_body()
}

fn aggregate_state(update: &EntityUpdate, motion: Motion) -> PduBody {
    let [super_type, kind, domain, country, category, subcategory, specific, extra] = update.ty.0;
    let ty = AggregateType {
        aggregate_kind: (kind as u8).into(),
        domain: (domain as u8).into(),
        country: (country as u16).into(),
        category: category as u8,
        subcategory: (subcategory as u8).into(),
        specific: (specific as u8).into(),
        extra: extra as u8,
    };
    let state = if update.members.is_empty() && super_type != DISAGGREGATED_UNIT {
        AggregateStateAggregateState::Aggregated
    } else {
        AggregateStateAggregateState::Disaggregated
    };
    let formation = match update.formation.as_str() {
        "wedge" => AggregateStateFormation::Wedge,
        "line" => AggregateStateFormation::Line,
        _ => AggregateStateFormation::Column,
    };
    let members =
        |are_units| update.members.iter().filter(|member| member.is_unit == are_units).map(entity_id).collect();
    AggregateState::builder()
        .with_aggregate_id(entity_id(&update.address))
        .with_force_id((update.force as u8).into())
        .with_aggregate_state(state)
        .with_aggregate_type(ty)
        .with_formation(formation)
        .with_aggregate_marking(AggregateMarking::new_ascii(padded_ascii(&update.marking, 31)))
        .with_center_of_mass(motion.location)
        .with_orientation(motion.orientation)
        .with_velocity(motion.velocity)
        .with_aggregates(members(true))
        .with_entities(members(false))
        .build()
        .into_pdu_body()
}

fn entity_id(address: &Address) -> EntityId {
    EntityId::new(address.site, address.application, address.number)
}

/// A marking at exactly this length. It is padded with zeros here, because dis-rs would pad it with spaces.
fn padded_ascii(marking: &str, length: usize) -> String {
    let ascii = marking.chars().map(|character| if character.is_ascii() { character } else { '?' });
    ascii.chain(std::iter::repeat('\0')).take(length).collect()
}

/// The upper 31 bits are the fraction of the hour. The lowest is 0, which makes the time stamp relative.
pub(super) fn timestamp(time: f64) -> u32 {
    let fraction = (time / 3600.0).fract() * f64::from(1u32 << 31);
    (fraction as u32) << 1
}
