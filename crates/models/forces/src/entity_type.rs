//! The object type of an entity, and patterns of them: a super-type and the seven fields of DIS.

use std::fmt;

use sdl::Fault;

pub const WILDCARD: i32 = -1;

pub const INDIVIDUAL: i32 = 1;
/// In a pattern, this also matches the two kinds of unit below.
pub const UNIT: i32 = 2;
pub const DISAGGREGATED_UNIT: i32 = 3;
pub const AGGREGATED_UNIT: i32 = 4;

/// Each with its largest value.
const FIELDS: [(&str, i32); 8] = [
    ("super-type", AGGREGATED_UNIT),
    ("kind", 255),
    ("domain", 255),
    ("country", 65535),
    ("category", 255),
    ("subcategory", 255),
    ("specific", 255),
    ("extra", 255),
];

/// Each with its first fields. The rest are wildcards.
const NAMED: [(&str, &[i32]); 9] = [
    ("null", &[0; 8]),
    ("any", &[]),
    ("individual", &[INDIVIDUAL]),
    ("aggregate", &[UNIT]),
    ("pseudo-aggregate", &[DISAGGREGATED_UNIT]),
    ("platform", &[INDIVIDUAL, 1]),
    ("munition", &[INDIVIDUAL, 2]),
    ("lifeform", &[INDIVIDUAL, 3]),
    ("cultural-feature", &[INDIVIDUAL, 5]),
];

/// A concrete type is a pattern with no wildcard.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Pattern(pub [i32; 8]);

impl Pattern {
    pub fn parse(text: &str) -> Result<Self, Fault> {
        let refusal = |reason: String| Fault::from(format!("{text:?} is no object type: {reason}"));
        let example = "write a super-type and seven numbers, as in \"1 (1 1 225 1 1 3 0)\"";
        if text.trim_start().starts_with(char::is_alphabetic) {
            let name = text.trim().to_lowercase().replace(['_', ' '], "-");
            let (_, first) = NAMED.iter().find(|(known, _)| *known == name).ok_or_else(|| {
                refusal("there is no pattern of that name".into())
                    .offer(&name, NAMED.map(|(name, _)| name))
                    .hint(example)
            })?;
            return Ok(Self(std::array::from_fn(|index| first.get(index).copied().unwrap_or(WILDCARD))));
        }
        let brackets: String = text.matches(['(', ')']).collect();
        if !["", "()"].contains(&brackets.as_str()) {
            return Err(refusal("its brackets do not pair up".into()).hint(example));
        }
        let is_separator = |character: char| character.is_whitespace() || "():,.".contains(character);
        let mut words: Vec<_> = text.split(is_separator).filter(|word| !word.is_empty()).collect();
        let has_super_type = text.split_once('(').is_some_and(|(before, _)| !before.trim().is_empty());
        match words.len() {
            7 if !has_super_type => words.insert(0, "1"),
            8 => {}
            count => return Err(refusal(format!("it has {count} numbers")).hint(example)),
        }
        let mut fields = [0; 8];
        for ((field, word), (name, largest)) in fields.iter_mut().zip(words).zip(FIELDS) {
            let number = word.parse().ok().filter(|number| (WILDCARD..=largest).contains(number));
            *field =
                number.ok_or_else(|| refusal(format!("its {name} is `{word}`, and must be from -1 to {largest}")))?;
        }
        Ok(Self(fields))
    }

    /// With 0, for unknown, in place of each wildcard.
    pub fn concrete(self) -> Self {
        Self(self.0.map(|field| field.max(0)))
    }

    pub fn is_unit(self) -> bool {
        self.0[0] >= UNIT
    }

    /// What a pattern may hold in one field to match this there, best first.
    pub fn matches_at(self, index: usize) -> impl Iterator<Item = i32> {
        let own = self.0[index];
        let any_unit = (index == 0 && own > UNIT).then_some(UNIT);
        [Some(own), any_unit, (own != WILDCARD).then_some(WILDCARD)].into_iter().flatten()
    }

    pub fn covers(self, other: Self) -> bool {
        self.0.iter().enumerate().all(|(index, &field)| other.matches_at(index).any(|fitting| fitting == field))
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [super_type, kind, domain, country, category, subcategory, specific, extra] = self.0;
        write!(f, "{super_type} ({kind} {domain} {country} {category} {subcategory} {specific} {extra})")
    }
}
