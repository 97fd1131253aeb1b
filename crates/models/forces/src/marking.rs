//! How long a marking may be, and the default one that is made from an object's name.

use sdl::{Context, Fault, View};

/// DIS allows a unit's marking 32 characters, but an Aggregate State PDU has room for only this many.
const SENT_OF_A_UNIT: usize = 31;

/// What a marking belongs to, which settles its length.
#[derive(Clone, Copy, PartialEq)]
pub enum MarkingKind {
    Individual,
    Unit,
    ControlObject,
}

impl MarkingKind {
    /// In characters. With no protocol it is that of DIS, to which default markings are shortened all the same.
    fn max_length(self, protocol: &str) -> usize {
        match self {
            Self::Individual => 11,
            Self::Unit if protocol == "hla" => 10,
            Self::Unit => 32,
            Self::ControlObject => 255,
        }
    }

    /// For an object's `init`: checks a marking that was given, or else makes one from the name that is not taken.
    pub fn init(self, marking: &mut String, context: &Context, is_taken: impl Fn(&str) -> bool) -> Result<(), Fault> {
        let world = context.world();
        if context.is_given("marking") {
            return self.check(marking, &world);
        }
        let mut max_length = self.max_length(&world.setting::<String>("protocol")?);
        if self == Self::Unit {
            max_length = max_length.min(SENT_OF_A_UNIT);
        }
        let object = context.handle().ok_or("this needs an object")?;
        let name = world.name(object);
        // A default name differs from the others only in the number at its end, so shortening keeps that.
        let (stem, number) = match name.rfind(' ') {
            Some(space) if !context.is_given("name") => name.split_at(space),
            _ => (name.as_str(), ""),
        };
        *marking = shortened(stem, number, max_length);
        // The object's own number is seldom taken, however many names start alike.
        let mut number = object.number();
        while is_taken(marking) {
            *marking = shortened(stem, &format!(" {number}"), max_length);
            number += 1;
        }
        Ok(())
    }

    pub fn check(self, marking: &str, world: &View) -> Result<(), Fault> {
        let protocol: String = world.setting("protocol")?;
        let length = marking.chars().count();
        let max_length = self.max_length(&protocol);
        if protocol == "none" || length <= max_length {
            return Ok(());
        }
        let owner = match self {
            Self::Individual => "an individual",
            Self::Unit => "a unit",
            Self::ControlObject => "a control object",
        };
        let protocol = protocol.to_uppercase();
        let message =
            format!("the marking {marking:?} has {length} characters, and {protocol} allows {max_length} for {owner}");
        Err(Fault::from(message).hint("a `name` or a `label` may be of any length"))
    }
}

/// As much of `stem` as leaves room for `suffix`, and then that.
fn shortened(stem: &str, suffix: &str, max_length: usize) -> String {
    stem.chars().take(max_length.saturating_sub(suffix.len())).chain(suffix.chars()).take(max_length).collect()
}
