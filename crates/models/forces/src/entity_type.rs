//! The object type of an entity, and patterns of them: a super-type and the seven fields of DIS.

use std::fmt;

use sdl::Fault;

const WILDCARD: i32 = -1;

// The super-types.

pub const INDIVIDUAL: i32 = 1;
/// In a pattern, this also matches the two kinds of unit below.
const UNIT: i32 = 2;
pub const DISAGGREGATED_UNIT: i32 = 3;
pub const AGGREGATED_UNIT: i32 = 4;

/// The name of each field, with its largest value.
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

/// The patterns that have names, each with its first fields. The other fields are wildcards.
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

const EXAMPLE: &str = "write a super-type and seven numbers, as in \"1 (1 1 225 1 1 3 0)\"";

/// Eight fields, any of which may be a wildcard. A concrete type is a pattern with no wildcard.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Pattern(pub [i32; 8]);

impl Pattern {
    pub fn parse(text: &str) -> Result<Self, Fault> {
        if text.trim_start().starts_with(char::is_alphabetic) { Self::named(text) } else { Self::from_numbers(text) }
    }

    fn named(text: &str) -> Result<Self, Fault> {
        let name = text.trim().to_lowercase().replace(['_', ' '], "-");
        let Some((_, first_fields)) = NAMED.iter().find(|(known, _)| *known == name) else {
            let fault = refusal(text, "there is no pattern of that name");
            return Err(fault.offer(&name, NAMED.map(|(name, _)| name)).hint(EXAMPLE));
        };
        let mut fields = [WILDCARD; 8];
        fields[..first_fields.len()].copy_from_slice(first_fields);
        Ok(Self(fields))
    }

    fn from_numbers(text: &str) -> Result<Self, Fault> {
        let brackets: String = text.matches(['(', ')']).collect();
        if !["", "()"].contains(&brackets.as_str()) {
            return Err(refusal(text, "its brackets do not pair up").hint(EXAMPLE));
        }
        let is_separator = |character: char| character.is_whitespace() || "():,.".contains(character);
        let mut words: Vec<_> = text.split(is_separator).filter(|word| !word.is_empty()).collect();
        let has_super_type = text.split_once('(').is_some_and(|(before, _)| !before.trim().is_empty());
        match words.len() {
            // The seven fields of DIS alone describe an individual.
            7 if !has_super_type => words.insert(0, "1"),
            8 => {}
            count => return Err(refusal(text, &format!("it has {count} numbers")).hint(EXAMPLE)),
        }
        let mut fields = [0; 8];
        for (index, word) in words.into_iter().enumerate() {
            let (name, largest) = FIELDS[index];
            fields[index] = match word.parse() {
                Ok(number) if (WILDCARD..=largest).contains(&number) => number,
                _ => return Err(refusal(text, &format!("its {name} is `{word}`, and must be from -1 to {largest}"))),
            };
        }
        Ok(Self(fields))
    }

    /// The type with 0, which means unknown, in place of each wildcard.
    pub fn concrete(self) -> Self {
        Self(self.0.map(|field| field.max(0)))
    }

    pub fn is_unit(self) -> bool {
        self.0[0] >= UNIT
    }

    /// The values that another pattern may have in one field and still match this one, best first.
    pub fn matches_at(self, index: usize) -> impl DoubleEndedIterator<Item = i32> {
        let own = self.0[index];
        let any_unit = (index == 0 && own > UNIT).then_some(UNIT);
        [Some(own), any_unit, (own != WILDCARD).then_some(WILDCARD)].into_iter().flatten()
    }

    /// Whether this pattern matches everything that `other` does.
    pub fn covers(self, other: Self) -> bool {
        self.0.iter().enumerate().all(|(index, &field)| other.matches_at(index).any(|fitting| fitting == field))
    }
}

fn refusal(text: &str, reason: &str) -> Fault {
    format!("{text:?} is no object type: {reason}").into()
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [super_type, kind, domain, country, category, subcategory, specific, extra] = self.0;
        write!(f, "{super_type} ({kind} {domain} {country} {category} {subcategory} {specific} {extra})")
    }
}
