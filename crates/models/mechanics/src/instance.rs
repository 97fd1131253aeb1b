//! An object of a library's type: an array of words that the engine owns, and the library's functions.

use std::ops::Range;
use std::sync::Arc;

use sdl::{
    Behavior, Context, Data, Fault, Handle, Object, ObjectType, Port, Role, Step, Type, Value, Vec3, View, Wiring,
};
use sdl_plugin::engine::{Kind, Slot};

use crate::system::Mechanics;
use crate::velocity::DerivedVelocity;
use crate::wiring::Instances;

/// A type, with what the engine works out about it once.
pub struct Layout {
    pub kind: Kind,
    /// The words of each state.
    pub states: Vec<Range<usize>>,
    pub has_outputs: bool,
    pub derived_velocities: Vec<DerivedVelocity>,
    /// The slot of a state, and that of another which is its rate.
    pub known_rate: Option<(usize, usize)>,
    /// The words of the numbers that the library computes, each with its slot.
    computed: Vec<(usize, usize)>,
    /// The slots that stand for the fields of `Perceivable`.
    position: Option<Slot>,
    heading: Option<Slot>,
}

#[derive(Clone)]
pub struct Instance {
    pub layout: Arc<Layout>,
    pub words: Vec<f64>,
    /// In the places of the inputs, what was assigned to them.
    pub assigned: Vec<f64>,
    /// The slots of the inputs that a connection has taken over. A write to one is refused, and so is not kept.
    pub taken: Vec<usize>,
}

pub fn object_type(kind: Kind) -> ObjectType {
    Layout::new(kind).object_type()
}

impl Layout {
    pub fn new(mut kind: Kind) -> Self {
        let mut inherited = |name, is_its_type: fn(&Type) -> bool| {
            let index = kind.slots.iter().position(|slot| {
                slot.field.name() == name && is_its_type(slot.field.ty()) && slot.field.role().is_none()
            });
            index.filter(|_| kind.is_perceivable).map(|index| kind.slots.remove(index))
        };
        let position = inherited("position", |ty| matches!(ty, Type::Vector(_)));
        let heading = inherited("heading", |ty| matches!(ty, Type::Number(_)));
        let numbers = || {
            kind.slots
                .iter()
                .enumerate()
                .filter(|(_, slot)| matches!(slot.field.ty(), Type::Number(_) | Type::Vector(_)))
        };
        let is_computed = |slot: &Slot| kind.has_a_step() || slot.field.role() == Some(Role::Output);
        let computed = numbers()
            .filter(|(_, slot)| is_computed(slot))
            .flat_map(|(index, slot)| slot.words().map(move |word| (word, index)))
            .collect();
        let states = numbers()
            .filter(|(_, slot)| slot.field.role() == Some(Role::State))
            .map(|(_, slot)| slot.words())
            .collect();
        let has_outputs = kind.slots.iter().any(|slot| slot.field.role() == Some(Role::Output));

        Self {
            kind,
            states,
            has_outputs,
            derived_velocities: Vec::new(),
            known_rate: None,
            computed,
            position,
            heading,
        }
    }

    pub fn with_known_rate(mut self, state: &str, rate: &str) -> Self {
        self.known_rate = self.slot(state).zip(self.slot(rate));
        self
    }

    /// Hides the field `derived`, which must come after all that scripts see, and feeds it the rate of `position`.
    pub fn with_derived_velocity(mut self, position: &str, velocity: &str, derived: &str) -> Self {
        if let [Some(position), Some(velocity), Some(derived)] =
            [position, velocity, derived].map(|name| self.slot(name))
        {
            let words = self.kind.slots.remove(derived).words();
            self.derived_velocities.push(DerivedVelocity { position, velocity, words });
        }
        self
    }

    pub fn object_type(self) -> ObjectType {
        let base = if self.kind.is_perceivable { "Perceivable" } else { "Object" };
        let mut ty = ObjectType::new(&self.kind.name).doc(&self.kind.doc).base(base);
        for slot in &self.kind.slots {
            ty = ty.field(slot.field.clone());
        }
        let words = self.kind.defaults.clone();
        let steps = self.kind.has_a_step() || self.is_continuous();
        let assigned = if self.is_continuous() { words.clone() } else { Vec::new() };
        ty.held_by(Instance { layout: Arc::new(self), words, assigned, taken: Vec::new() }, steps)
    }

    pub fn is_continuous(&self) -> bool {
        self.kind.slots.iter().any(|slot| slot.field.role().is_some())
    }

    /// Whether its outputs must wait for its inputs.
    pub fn feeds_through(&self) -> bool {
        self.has_outputs && self.kind.feeds_through
    }

    pub fn slot(&self, name: &str) -> Option<usize> {
        self.kind.slots.iter().position(|slot| slot.field.name() == name)
    }

    pub fn words(&self, slot: usize) -> Range<usize> {
        self.kind.slots[slot].words()
    }

    /// Forces add up, and no other input does.
    pub fn sums(&self, slot: usize) -> bool {
        matches!(self.kind.slots[slot].field.ty(), Type::Vector(unit) | Type::Number(unit) if *unit == sdl::Dimension::FORCE)
    }

    #[inline]
    pub fn check(&self, words: &[f64]) -> Result<(), Fault> {
        match self.computed.iter().find(|(word, _)| words[*word].is_nan()) {
            Some(&(_, slot)) => {
                Err(format!("its library has made `{}` NaN", self.kind.slots[slot].field.name()).into())
            }
            None => Ok(()),
        }
    }
}

impl Instance {
    fn takes_assignments(&self, slot: usize) -> bool {
        self.layout.kind.slots[slot].field.role() == Some(Role::Input) && !self.taken.contains(&slot)
    }
    /// Makes a call with the inherited fields in their slots, and gives what it has left there.
    fn call(
        &mut self,
        place: (Vec3, f64),
        call: impl FnOnce(&Kind, &mut [f64]) -> Result<(), Fault>,
    ) -> Result<(Vec3, f64), Fault> {
        let (Layout { kind, position, heading, .. }, words) = (&*self.layout, &mut self.words);
        position.iter().for_each(|slot| _ = slot.set(words, &place.0.into()));
        heading.iter().for_each(|slot| _ = slot.set(words, &place.1.into()));
        if let Err(fault) = call(kind, words).and_then(|()| self.layout.check(words)) {
            // The run may go on, and no script must read NaN.
            for &(word, _) in &self.layout.computed {
                words[word] = if words[word].is_nan() { kind.defaults[word] } else { words[word] };
            }
            return Err(fault);
        }
        let position = position.as_ref().and_then(|slot| Vec3::from_value(slot.get(words)));
        Ok((position.unwrap_or(place.0), heading.as_ref().and_then(|slot| slot.get(words).as_f64()).unwrap_or(place.1)))
    }
}

impl Object for Instance {
    fn derived() -> Result<ObjectType, Fault> {
        Err("only a library describes such a type".into())
    }

    fn build(_: &dyn Fn(usize) -> Value) -> Result<Self, usize> {
        Err(0)
    }

    fn get(&self, field: usize) -> Value {
        self.layout.kind.slots[field].get(&self.words)
    }

    fn get_assigned(&self, field: usize) -> Value {
        let slot = &self.layout.kind.slots[field];
        slot.get(if self.takes_assignments(field) { &self.assigned } else { &self.words })
    }

    fn set(&mut self, field: usize, value: Value) -> Option<()> {
        let slot = &self.layout.kind.slots[field];
        if !self.takes_assignments(field) {
            return slot.set(&mut self.words, &value);
        }
        // A force keeps what its connections add, for code that reads it before the wiring is brought up to date.
        let connected: Vec<_> = slot.words().map(|word| self.words[word] - self.assigned[word]).collect();
        slot.set(&mut self.assigned, &value)?;
        for (word, part) in slot.words().zip(connected) {
            self.words[word] = if part.is_normal() { self.assigned[word] + part } else { self.assigned[word] };
        }
        Some(())
    }
}

impl Behavior for Instance {
    fn init(&mut self, context: &mut Context) -> Result<(), Fault> {
        let (own, world) = (context.handle().ok_or("this needs an object")?, context.world());
        let place =
            self.call((world.position(own).unwrap_or_default(), world.heading(own).unwrap_or_default()), Kind::init)?;
        if self.layout.kind.is_perceivable {
            context.place(own, place.0, place.1)?;
        }
        if !self.layout.is_continuous() {
            return Ok(());
        }
        self.layout.kind.outputs(&mut self.words, context.world().time())?;
        self.layout.check(&self.words)?;
        context.system::<Mechanics>().map(|mechanics| mechanics.rewire().add(own, self.layout.clone()))
    }

    fn step(&mut self, step: &mut Step) -> Result<(), Fault> {
        if !self.layout.kind.has_a_step() {
            return Ok(());
        }
        let (position, heading) =
            self.call((step.position(), step.heading()), |kind, words| kind.step(words, step.time(), step.dt()))?;
        match self.layout.kind.is_perceivable {
            true => step.set_position(position).and_then(|()| step.set_heading(heading)),
            false => Ok(()),
        }
    }

    fn written(&mut self, context: &mut Context, field: &str) -> Result<(), Fault> {
        let (Some(own), Some(slot), true) = (context.handle(), self.layout.slot(field), self.layout.is_continuous())
        else {
            return Ok(());
        };
        context.with_system(|mechanics: &mut Mechanics, context| {
            if let Some(source) =
                mechanics.wiring.sources(own).find(|wire| wire.input == slot && !self.layout.sums(slot))
            {
                let source = mechanics.wiring.show(source.from, source.output, &context.world());
                return Err(Fault::from(format!("cannot assign `{field}`, which is connected to {source}"))
                    .hint("only a force input takes both"));
            }
            mechanics.touch();
            mechanics.wiring.refresh(&[own], &mut Instances { context, lent: Some(self) })
        })
    }

    fn destroyed(&mut self, context: &mut Context) {
        let Some(own) = context.handle().filter(|_| self.layout.is_continuous()) else { return };
        _ = context.with_system(|mechanics: &mut Mechanics, context| {
            let listeners = mechanics.rewire().remove(own);
            mechanics.wiring.refresh(&listeners, &mut Instances { context, lent: None })
        });
    }

    fn wiring(&self, world: &View, own: Handle) -> Vec<Wiring> {
        let port = |slot: &Slot| Port { object: own, field: slot.field.name().into() };
        let inputs = self.layout.kind.slots.iter().filter(|slot| slot.field.role() == Some(Role::Input));
        let assigned = inputs.filter(|slot| self.assigned[slot.words()] != self.layout.kind.defaults[slot.words()]);
        let connections = world.system::<Mechanics>().into_iter().flat_map(|Mechanics { wiring, .. }| {
            wiring
                .sources(own)
                .map(|wire| Wiring::Connect(wiring.port(wire.from, wire.output), wiring.port(own, wire.input)))
        });
        assigned.map(|slot| Wiring::Assign(port(slot), slot.get(&self.assigned))).chain(connections).collect()
    }
}
