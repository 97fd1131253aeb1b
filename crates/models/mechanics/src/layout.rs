//! A library's type: where each field lies in an object's words, and what the engine works out from that once.
//!
//! An object is an array of 8-byte *words*, which is the library's own struct. A *slot* is the index of a field.

use std::ops::Range;

use sdl::engine::Equations;
use sdl::{Dimension, Fault, Field, Role, Type};
use sdl_plugin::loader::{Kind, Slot};

pub struct Layout {
    pub kind: Kind,
    /// A type that a script declares has these, in place of the functions of `kind`.
    pub equations: Option<Equations>,
    /// The words of each state.
    pub states: Vec<Range<usize>>,
    pub has_outputs: bool,
    pub derived_velocities: Vec<DerivedVelocity>,
    pub known_rate: Option<KnownRate>,
    /// The library's fields that stand for those inherited from `Perceivable`. They are not among the slots.
    pub position: Option<Slot>,
    pub heading: Option<Slot>,
    /// The numbers that the library computes, and so could make NaN.
    computed: Vec<ComputedWord>,
}

/// A velocity input that the engine derives from a position input, while only the position is connected.
pub struct DerivedVelocity {
    pub position_slot: usize,
    pub velocity_slot: usize,
    /// The hidden words that take the derived velocity.
    pub words: Range<usize>,
}

/// A state whose rate is another field, so that deriving its velocity is only a copy.
#[derive(Clone, Copy)]
pub struct KnownRate {
    pub state_slot: usize,
    pub rate_slot: usize,
}

struct ComputedWord {
    word: usize,
    slot: usize,
}

impl Layout {
    pub fn new(mut kind: Kind) -> Self {
        let position = take_inherited(&mut kind, "position", |ty| matches!(ty, Type::Vector(_)));
        let heading = take_inherited(&mut kind, "heading", |ty| matches!(ty, Type::Number(_)));
        let mut states = Vec::new();
        let mut computed = Vec::new();
        for (index, slot) in kind.slots.iter().enumerate() {
            let role = slot.field.role();
            if role == Some(Role::State) {
                states.push(slot.words());
            }
            let is_numeric = matches!(slot.field.ty(), Type::Number(_) | Type::Vector(_));
            if is_numeric && (kind.has_a_step() || role == Some(Role::Output)) {
                computed.extend(slot.words().map(|word| ComputedWord { word, slot: index }));
            }
        }
        let has_outputs = kind.slots.iter().any(|slot| slot.field.role() == Some(Role::Output));
        Self {
            kind,
            equations: None,
            states,
            has_outputs,
            derived_velocities: Vec::new(),
            known_rate: None,
            position,
            heading,
            computed,
        }
    }

    pub fn with_equations(self, equations: Equations) -> Self {
        Self { equations: Some(equations), ..self }
    }

    pub fn with_known_rate(mut self, state: &str, rate: &str) -> Self {
        if let (Some(state_slot), Some(rate_slot)) = (self.slot(state), self.slot(rate)) {
            self.known_rate = Some(KnownRate { state_slot, rate_slot });
        }
        self
    }

    /// Hides the field `derived` from scripts, and feeds it the rate of `position`.
    ///
    /// It must come after all the fields that scripts see, because hiding it renumbers the slots after it.
    pub fn with_derived_velocity(mut self, position: &str, velocity: &str, derived: &str) -> Self {
        if let Some(position_slot) = self.slot(position)
            && let Some(velocity_slot) = self.slot(velocity)
            && let Some(derived_slot) = self.slot(derived)
        {
            let words = self.kind.slots.remove(derived_slot).words();
            self.derived_velocities.push(DerivedVelocity { position_slot, velocity_slot, words });
        }
        self
    }

    /// The number of words in one object.
    #[inline]
    pub fn size(&self) -> usize {
        self.kind.defaults.len()
    }

    pub fn slot(&self, name: &str) -> Option<usize> {
        self.kind.slots.iter().position(|slot| slot.field.name() == name)
    }

    pub fn field(&self, slot: usize) -> &Field {
        &self.kind.slots[slot].field
    }

    pub fn words(&self, slot: usize) -> Range<usize> {
        self.kind.slots[slot].words()
    }

    pub fn has_role(&self, slot: usize, role: Role) -> bool {
        self.field(slot).role() == Some(role)
    }

    pub fn input_slots(&self) -> impl Iterator<Item = usize> {
        (0..self.kind.slots.len()).filter(|&slot| self.has_role(slot, Role::Input))
    }

    /// Whether it has states or ports, and so takes part in integration.
    pub fn is_continuous(&self) -> bool {
        self.kind.slots.iter().any(|slot| slot.field.role().is_some())
    }

    /// Whether it has direct feedthrough, which means that some outputs must wait for inputs.
    pub fn feeds_through(&self) -> bool {
        match &self.equations {
            Some(equations) => !equations.late_outputs.is_empty(),
            None => self.has_outputs && self.kind.feeds_through,
        }
    }

    /// Whether some output must wait for this input. A library says only whether any must wait for any.
    pub fn is_awaited(&self, input: usize) -> bool {
        self.equations.as_ref().map_or(self.feeds_through(), |equations| equations.ports[input].feeds_through)
    }

    /// Whether the value of an output or a state comes only in its object's turn. Any other is known before all turns.
    pub fn is_computed_in_turn(&self, slot: usize) -> bool {
        let is_late = self.equations.as_ref().is_none_or(|equations| equations.ports[slot].feeds_through);
        self.has_role(slot, Role::Output) && is_late
    }

    /// Whether an input adds up all that it is given. Forces do, and any other input takes one source.
    pub fn is_summed(&self, slot: usize) -> bool {
        matches!(self.field(slot).ty(), Type::Vector(Dimension::FORCE) | Type::Number(Dimension::FORCE))
    }

    #[inline]
    pub fn check_for_nan(&self, words: &[f64]) -> Result<(), Fault> {
        match self.computed.iter().find(|computed| words[computed.word].is_nan()) {
            Some(computed) => {
                let maker = if self.equations.is_some() { "equation" } else { "library" };
                Err(format!("its {maker} has made `{}` NaN", self.field(computed.slot).name()).into())
            }
            None => Ok(()),
        }
    }

    /// Puts the default in place of each NaN that the library has computed.
    pub fn clear_nans(&self, words: &mut [f64]) {
        for &ComputedWord { word, .. } in &self.computed {
            if words[word].is_nan() {
                words[word] = self.kind.defaults[word];
            }
        }
    }
}

/// Takes out the slot that stands for a field of `Perceivable`, if the type has one.
fn take_inherited(kind: &mut Kind, name: &str, has_its_type: fn(&Type) -> bool) -> Option<Slot> {
    if !kind.is_perceivable {
        return None;
    }
    let stands_for_it = |field: &Field| field.name() == name && has_its_type(field.ty()) && field.role().is_none();
    let index = kind.slots.iter().position(|slot| stands_for_it(&slot.field))?;
    Some(kind.slots.remove(index))
}
