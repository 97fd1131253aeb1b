//! How long a marking may be.

use sdl::{Context, Fault, View};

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

    /// For `init`: checks a marking that was given, or else makes one from the name.
    pub fn settle(self, marking: &mut String, context: &Context) -> Result<(), Fault> {
        let world = context.world();
        if context.is_given("marking") {
            return self.check(marking, &world);
        }
        let longest = self.longest(&world.setting::<String>("protocol")?);
        let name = context.handle().map(|object| world.name(object)).unwrap_or_default();
        // A default name differs from the others only in its number, so that is kept.
        let (stem, number) = name.split_at(name.rfind(' ').filter(|_| !context.is_given("name")).unwrap_or(name.len()));
        *marking =
            stem.chars().take(longest.saturating_sub(number.len())).chain(number.chars()).take(longest).collect();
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
