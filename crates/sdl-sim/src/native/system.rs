//! State that spans objects.

use std::any::Any;

use crate::engine::World;
use crate::{Context, Fault, Random, Ticket};

/// What the objects of a model share, such as roads or an index. A run has at most one of each type.
///
/// It needs no registration: [`Context::system`] makes it at its first use. Its hooks run around each step, on one
/// thread and in the order of the systems' names. They may write any object, and a step may read the system.
#[expect(unused_variables)]
pub trait System: Clone + Default + Send + Sync + 'static {
    /// Settles its place among the systems.
    const NAME: &'static str;

    /// Runs when an instant is over, before any object steps.
    fn before_step(&mut self, context: &mut Context<'_>) -> Result<(), Fault> {
        Ok(())
    }

    /// Runs when all objects have stepped and the clock has moved, before what they asked for is carried out.
    fn after_step(&mut self, context: &mut Context<'_>) -> Result<(), Fault> {
        Ok(())
    }
}

#[derive(Clone, Copy)]
pub enum Phase {
    BeforeStep,
    AfterStep,
}

pub trait AnySystem: Any + Send + Sync {
    fn run(&mut self, phase: Phase, context: &mut Context<'_>) -> Result<(), Fault>;
    fn duplicate(&self) -> Box<dyn AnySystem>;
}

impl<S: System> AnySystem for S {
    fn run(&mut self, phase: Phase, context: &mut Context<'_>) -> Result<(), Fault> {
        match phase {
            Phase::BeforeStep => self.before_step(context),
            Phase::AfterStep => self.after_step(context),
        }
    }

    fn duplicate(&self) -> Box<dyn AnySystem> {
        Box::new(self.clone())
    }
}

impl Clone for Box<dyn AnySystem> {
    fn clone(&self) -> Self {
        (**self).duplicate()
    }
}

/// In the order of their names.
#[derive(Clone, Default)]
pub struct Systems(Vec<Slot>);

#[derive(Clone)]
struct Slot {
    name: &'static str,
    kind: std::any::TypeId,
    /// Empty while its hook runs.
    system: Option<Box<dyn AnySystem>>,
    random: Random,
}

impl Systems {
    #[inline]
    pub fn get<S: System>(&self) -> Option<&S> {
        let system: &dyn Any = self.0[self.position(std::any::TypeId::of::<S>())?].system.as_deref()?;
        system.downcast_ref()
    }

    pub fn get_or_add<S: System>(&mut self, seed: u64) -> Option<&mut S> {
        let kind = std::any::TypeId::of::<S>();
        let index = self.position(kind).unwrap_or_else(|| {
            let index = self.0.partition_point(|slot| slot.name <= S::NAME);
            let random = Random::new(seed ^ xxhash_rust::xxh3::xxh3_64(S::NAME.as_bytes()));
            self.0.insert(index, Slot { name: S::NAME, kind, system: Some(Box::new(S::default())), random });
            index
        });
        let system: &mut dyn Any = self.0[index].system.as_deref_mut()?;
        system.downcast_mut()
    }

    pub fn lend<S: System>(&mut self) -> Option<Box<dyn AnySystem>> {
        self.position(std::any::TypeId::of::<S>()).and_then(|index| self.0[index].system.take())
    }

    pub fn take_back<S: System>(&mut self, system: Option<Box<dyn AnySystem>>) {
        if let Some(index) = self.position(std::any::TypeId::of::<S>()) {
            self.0[index].system = system;
        }
    }

    #[inline]
    fn position(&self, kind: std::any::TypeId) -> Option<usize> {
        self.0.iter().position(|slot| slot.kind == kind)
    }
}

impl World {
    /// Runs one hook of every system, and gives their errors.
    pub fn run_systems(&mut self, phase: Phase) -> Vec<Fault> {
        let (mut faults, mut index) = (Vec::new(), 0);
        while let Some(slot) = self.systems.0.get_mut(index) {
            let (kind, mut system, mut random) = (slot.kind, slot.system.take(), slot.random.clone());
            let context = &mut Context::new(self, None, Ticket(0), &mut random);
            faults.extend(system.as_mut().and_then(|system| system.run(phase, context).err()));
            // The hook may have added another system before this one.
            index = self.systems.position(kind).unwrap_or(index);
            (self.systems.0[index].system, self.systems.0[index].random) = (system, random);
            index += 1;
        }
        faults
    }
}
