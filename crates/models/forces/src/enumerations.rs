//! The values of an entity's `force` and `damage`. The index of each is its number in DIS.

/// An echelon id ends with this number too.
pub const FORCES: [&str; 4] = ["other", "friendly", "opposing", "neutral"];

pub const DAMAGES: [&str; 4] = ["none", "slight", "moderate", DESTROYED];

/// The damage that makes an entity a wreck.
pub const DESTROYED: &str = "destroyed";

pub fn force_number(force: &str) -> usize {
    FORCES.iter().position(|&known| known == force).unwrap_or(0)
}

pub fn damage_number(damage: &str) -> usize {
    DAMAGES.iter().position(|&known| known == damage).unwrap_or(0)
}
