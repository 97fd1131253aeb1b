//! What an Entity State or an Aggregate State PDU says.

use std::fmt;

use crate::entity_type::Pattern;
use crate::subcomponent::Report;

// The bits of an entity's appearance.
pub const DAMAGE_SHIFT: u32 = 3;
pub const DAMAGE_MASK: u32 = 0b11;
pub const FROZEN: u32 = 1 << 21;
pub const DEACTIVATED: u32 = 1 << 23;

/// Identifies an entity on the network.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Address {
    pub site: u16,
    pub application: u16,
    pub number: u16,
    /// DIS numbers entities and aggregates apart, so the same three numbers may stand for one of each.
    pub is_unit: bool,
}

#[derive(Clone, Default)]
pub struct EntityUpdate {
    pub address: Address,
    pub ty: Pattern,
    /// An index into `FORCES`.
    pub force: usize,
    pub marking: String,
    /// An index into `DAMAGES`.
    pub damage: usize,
    pub is_deactivated: bool,
    pub report: Report,
    /// A unit's formation is sent, but not read.
    pub formation: String,
    pub members: Vec<Address>,
}

/// As an object's `id`.
impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.site, self.application, self.number)
    }
}
