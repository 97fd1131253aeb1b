//! Entity State and Aggregate State PDUs, to and from a run's own terms.

use bytes::BytesMut;
use dis_rs::BodyInfo;
use dis_rs::BodyRaw;
use dis_rs::aggregate_state::model::{AggregateMarking, AggregateState, AggregateType};
use dis_rs::entity_state::model::{DrParameters, EntityAppearance, EntityMarking, EntityState};
use dis_rs::enumerations::DeadReckoningAlgorithm;
use dis_rs::model::{EntityId, EntityType, Location, Orientation, Pdu, PduBody, PduHeader, Timestamp, VectorF32};
use sdl::{Fault, Vec3};

use super::earth::{Axes, Frame};
use crate::control::FARTHEST;
use crate::entity_type::{AGGREGATED_UNIT, DISAGGREGATED_UNIT, INDIVIDUAL, Pattern};
use crate::subcomponent::{Report, State};

const HEADER_BYTES: usize = 12;

/// With this many members, an Aggregate State is still within the 8,192 bytes that IEEE 1278.1 allows.
pub const MOST_LISTED_MEMBERS: usize = 1300;

const ENTITY_STATE: u8 = 1;
const AGGREGATE_STATE: u8 = 33;

// In the appearance.
const DAMAGE_SHIFT: u32 = 3;
const FROZEN: u32 = 1 << 21;
const DEACTIVATED: u32 = 1 << 23;

/// Entities and aggregates are numbered apart.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Address {
    pub is_unit: bool,
    /// The site, the application and the number.
    pub id: [u16; 3],
}

/// What one PDU says.
#[derive(Clone, Default)]
pub struct Notice {
    pub address: Address,
    pub ty: Pattern,
    pub force: usize,
    pub marking: String,
    pub damage: usize,
    pub is_deactivated: bool,
    pub report: Report,
    /// Only sent, like the members.
    pub formation: u32,
    pub members: Vec<Address>,
}

/// The PDUs of a datagram, by their own lengths. What cannot be split so comes last, in one piece.
pub fn split(datagram: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut rest = Some(datagram);
    std::iter::from_fn(move || {
        let bytes = rest?;
        let length = number_at(bytes, 8).filter(|length| (HEADER_BYTES..bytes.len()).contains(length));
        let (pdu, after) = bytes.split_at(length.unwrap_or(bytes.len()));
        // Version 7 pads each PDU of a bundle with zeros.
        rest = after.iter().position(|&byte| byte != 0).map(|start| &after[start..]);
        Some(pdu)
    })
}

/// Gives its exercise too. `None` for a PDU that is short, malformed, or of another type or version.
pub fn decode(pdu: &[u8], frame: &Frame) -> Option<(u8, Notice)> {
    let count = |offset| number_at(pdu, offset).unwrap_or(0);
    let (fixed_bytes, counts, listed_bytes, marking) = match *pdu {
        [6 | 7, _, ENTITY_STATE, ..] => (144, 19..20, 16 * usize::from(*pdu.get(19)?), 129..140),
        [6 | 7, _, AGGREGATE_STATE, ..] => {
            (136, 124..136, 6 * (count(124) + count(126)) + 12 * (count(128) + count(130)), 33..64)
        }
        _ => return None,
    };
    if count(8) != pdu.len() || fixed_bytes + listed_bytes > pdu.len() {
        return None;
    }
    // The lists are not used, and dis-rs would take whatever follows them for another PDU.
    let mut fixed = pdu[..fixed_bytes].to_vec();
    fixed[counts].fill(0);
    let Pdu { header, body } = dis_rs::parse(&fixed).ok()?.pop()?;
    let notice = match body {
        // dis-rs keeps only some bits of the appearance, by the entity's kind.
        PduBody::EntityState(body) => entity_notice(&body, (count(84) << 16 | count(86)) as u32, frame),
        PduBody::AggregateState(body) => aggregate_notice(&body, frame),
        _ => return None,
    };
    // dis-rs drops the punctuation at a marking's end.
    let marking = String::from_utf8_lossy(pdu[marking].split(|&byte| byte == 0).next()?).replace(char::is_control, " ");
    let Report { state, acceleration, angular_velocity, .. } = notice.report;
    let sizes = [
        state.position.norm(),
        state.velocity.norm(),
        acceleration.norm(),
        angular_velocity.norm(),
        state.heading.abs(),
    ];
    sizes
        .iter()
        .all(|&size| size <= FARTHEST)
        .then(|| (header.exercise_id, Notice { marking: marking.trim().into(), ..notice }))
}

fn entity_notice(body: &EntityState, appearance: u32, frame: &Frame) -> Notice {
    let (ty, reckoning, axes) = (body.entity_type, &body.dead_reckoning_parameters, body_axes(body.entity_orientation));
    // The algorithms 2 to 5 are in earth-centred axes, and 6 to 9 in the body's. Of those, 6 and 9 keep their
    // orientation, but their way still bends with the angular velocity.
    let algorithm = if appearance & FROZEN == 0 { u8::from(reckoning.algorithm) } else { 1 };
    let local = |vector: VectorF32, is_used: bool, is_of_body: bool| match (is_used, is_of_body) {
        (false, _) => Vec3::ZERO,
        (true, false) => frame.axes.inward(from_wire(vector)),
        (true, true) => frame.axes.inward(axes.outward(from_wire(vector))),
    };
    let turns_with_body = matches!(algorithm, 6..=9);
    let velocity = local(body.entity_linear_velocity, matches!(algorithm, 0 | 2..=9), turns_with_body);
    let angular_velocity = local(reckoning.angular_velocity, matches!(algorithm, 3 | 4 | 6..=9), true);
    let is_rotating = matches!(algorithm, 3 | 4 | 7 | 8);
    let report = Report {
        angular_velocity,
        forward: is_rotating.then(|| frame.axes.inward(axes.outward(Vec3::new(1.0, 0.0, 0.0)))),
        state: state(body.entity_location, axes, velocity, frame),
        acceleration: local(reckoning.linear_acceleration, matches!(algorithm, 4 | 5 | 8 | 9), turns_with_body),
        turn_rate: if is_rotating { angular_velocity.z } else { 0.0 },
        turns_with_body,
    };
    let rest = [ty.category, ty.subcategory, ty.specific, ty.extra];
    Notice {
        address: address(body.entity_id, false),
        ty: pattern(INDIVIDUAL, [ty.kind.into(), ty.domain.into()], ty.country.into(), rest),
        force: force(body.force_id.into()),
        damage: (appearance >> DAMAGE_SHIFT & 3) as usize,
        is_deactivated: appearance & DEACTIVATED != 0,
        report,
        ..Notice::default()
    }
}

fn aggregate_notice(body: &AggregateState, frame: &Frame) -> Notice {
    let (ty, velocity) = (&body.aggregate_type, frame.axes.inward(from_wire(body.velocity)));
    let super_type = if u8::from(body.aggregate_state) < 2 { AGGREGATED_UNIT } else { DISAGGREGATED_UNIT };
    let rest = [ty.category, ty.subcategory.into(), ty.specific.into(), ty.extra];
    Notice {
        address: address(body.aggregate_id, true),
        ty: pattern(super_type, [ty.aggregate_kind.into(), ty.domain.into()], ty.country.into(), rest),
        force: force(body.force_id.into()),
        report: Report {
            state: state(body.center_of_mass, body_axes(body.orientation), velocity, frame),
            ..Report::default()
        },
        ..Notice::default()
    }
}

/// As version 7, with a relative time stamp.
pub fn encode(notice: &Notice, frame: &Frame, exercise: u8, time: f64) -> Result<Vec<u8>, Fault> {
    let State { position, heading, velocity } = notice.report.state;
    let ([x, y, z], [psi, theta, phi]) =
        ((frame.origin + frame.axes.outward(position)).into(), frame.euler_angles(heading));
    let (location, orientation) = (Location::new(x, y, z), Orientation::new(psi as f32, theta as f32, phi as f32));
    let velocity = frame.axes.outward(velocity);
    let velocity = VectorF32::new(velocity.x as f32, velocity.y as f32, velocity.z as f32);
    let id = |&Address { id: [site, application, number], .. }: &Address| EntityId::new(site, application, number);
    let [super_type, kind, domain, _, category, subcategory, specific, extra] = notice.ty.0.map(|field| field as u8);
    let (domain, country, force) = (domain.into(), (notice.ty.0[3] as u16).into(), (notice.force as u8).into());
    // Filled with zeros here, since dis-rs would fill it with spaces.
    let ascii = notice.marking.chars().map(|character| if character.is_ascii() { character } else { '?' });
    let marking = |length| ascii.chain(std::iter::repeat('\0')).take(length).collect::<String>();

    let body = if notice.address.is_unit {
        let members = |is_unit| notice.members.iter().filter(|member| member.is_unit == is_unit).map(id).collect();
        let is_aggregated = notice.members.is_empty() && i32::from(super_type) != DISAGGREGATED_UNIT;
        let (aggregate_kind, subcategory, specific) = (kind.into(), subcategory.into(), specific.into());
        AggregateState::builder()
            .with_aggregate_id(id(&notice.address))
            .with_force_id(force)
            .with_aggregate_state(if is_aggregated { 1 } else { 2 }.into())
            .with_aggregate_type(AggregateType {
                aggregate_kind,
                domain,
                country,
                category,
                subcategory,
                specific,
                extra,
            })
            .with_formation(notice.formation.into())
            .with_aggregate_marking(AggregateMarking::new_ascii(marking(31)))
            .with_center_of_mass(location)
            .with_orientation(orientation)
            .with_velocity(velocity)
            .with_aggregates(members(true))
            .with_entities(members(false))
            .build()
            .into_pdu_body()
    } else {
        let ty = EntityType { kind: kind.into(), domain, country, category, subcategory, specific, extra };
        let appearance = (notice.damage as u32) << DAMAGE_SHIFT | if notice.is_deactivated { DEACTIVATED } else { 0 };
        EntityState::builder()
            .with_entity_id(id(&notice.address))
            .with_force_id(force)
            .with_entity_type(ty)
            .with_alternative_entity_type(ty)
            .with_marking(EntityMarking::new_ascii(marking(11)))
            .with_location(location)
            .with_orientation(orientation)
            .with_velocity(velocity)
            .with_appearance(EntityAppearance::Unspecified(appearance.to_be_bytes()))
            .with_dead_reckoning_parameters(DrParameters::default().with_algorithm(DeadReckoningAlgorithm::from(2)))
            .build()
            .into_pdu_body()
    };
    // The upper 31 bits divide the hour.
    let stamp = Timestamp::new((((time / 3600.0).fract() * f64::from(1u32 << 31)) as u32) << 1);
    let pdu = Pdu::finalize_from_parts(PduHeader::new_v7(exercise, body.body_type()), body, stamp);
    let mut bytes = BytesMut::with_capacity(pdu.pdu_length().into());
    pdu.serialize(&mut bytes).map_err(|error| format!("cannot encode a PDU: {error}"))?;
    Ok(bytes.into())
}

fn number_at(bytes: &[u8], offset: usize) -> Option<usize> {
    Some(u16::from_be_bytes(*bytes.get(offset..)?.first_chunk()?).into())
}

fn address(id: EntityId, is_unit: bool) -> Address {
    Address { is_unit, id: [id.simulation_address.site_id, id.simulation_address.application_id, id.entity_id] }
}

fn pattern(super_type: i32, first: [u8; 2], country: u16, rest: [u8; 4]) -> Pattern {
    let ([kind, domain], [category, subcategory, specific, extra]) = (first.map(i32::from), rest.map(i32::from));
    Pattern([super_type, kind, domain, country.into(), category, subcategory, specific, extra])
}

/// Up to 30, the numbers go on as Friendly 2, Opposing 2, Neutral 2 and so on.
fn force(number: u8) -> usize {
    if (1..=30).contains(&number) { usize::from(number - 1) % 3 + 1 } else { 0 }
}

fn body_axes(Orientation { psi, theta, phi }: Orientation) -> Axes {
    Axes::of_body([psi, theta, phi].map(f64::from))
}

fn from_wire(vector: VectorF32) -> Vec3 {
    [vector.first_vector_component, vector.second_vector_component, vector.third_vector_component].map(f64::from).into()
}

fn state(location: Location, body: Axes, velocity: Vec3, frame: &Frame) -> State {
    let position = Vec3::new(location.x_coordinate, location.y_coordinate, location.z_coordinate) - frame.origin;
    let forward = frame.axes.inward(body.outward(Vec3::new(1.0, 0.0, 0.0)));
    State { position: frame.axes.inward(position), heading: libm::atan2(forward.y, forward.x), velocity }
}
