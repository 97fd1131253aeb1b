//! How long a marking may be.

use sdl::{Context, Fault, View};

/// An Aggregate State has room for one character less than DIS allows a unit.
const SENT_OF_A_UNIT: usize = 31;

#[derive(Clone, Copy, PartialEq)]
pub enum Bearer {
    Individual,
    Unit,
    ControlObject,
}

impl Bearer {
    /// In characters. A run with no protocol shortens its default markings as DIS needs them.
    fn longest(self, protocol: &str) -> usize {
        match self {
            Self::Individual => 11,
            Self::Unit if protocol == "hla" => 10,
            Self::Unit => 32,
            Self::ControlObject => 255,
        }
    }

    /// For `init`: checks a marking that was given, or else makes one from the name that no other object has.
    pub fn settle(self, marking: &mut String, context: &Context, is_taken: impl Fn(&str) -> bool) -> Result<(), Fault> {
        let world = context.world();
        if context.is_given("marking") {
            return self.check(marking, &world);
        }
        let mut longest = self.longest(&world.setting::<String>("protocol")?);
        if self == Self::Unit {
            longest = longest.min(SENT_OF_A_UNIT);
        }
        let name = context.handle().map(|object| world.name(object)).unwrap_or_default();
        // A default name differs from the others only in its number, so that is kept.
        let (stem, number) = name.split_at(name.rfind(' ').filter(|_| !context.is_given("name")).unwrap_or(name.len()));
        let shortened = |suffix: &str| -> String {
            stem.chars().take(longest.saturating_sub(suffix.len())).chain(suffix.chars()).take(longest).collect()
        };
        *marking = shortened(number);
        // The object's own number is seldom taken, however many names start alike.
        let mut own_number = context.handle().map_or(0, |object| object.number());
        while is_taken(marking) {
            *marking = shortened(&format!(" {own_number}"));
            own_number += 1;
        }
        Ok(())
    }

    pub fn check(self, marking: &str, world: &View) -> Result<(), Fault> {
        let protocol: String = world.setting("protocol")?;
        let (length, longest) = (marking.chars().count(), self.longest(&protocol));
        if protocol == "none" || length <= longest {
            return Ok(());
        }
        let bearer = match self {
            Self::Individual => "an individual",
            Self::Unit => "a unit",
            Self::ControlObject => "a control object",
        };
        let protocol = protocol.to_uppercase();
        let fault =
            format!("the marking {marking:?} has {length} characters, and {protocol} allows {longest} for {bearer}");
        Err(Fault::from(fault).hint("a `name` or a `label` may be of any length"))
    }
}
