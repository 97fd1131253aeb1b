//! State that spans objects.

use std::any::{self, Any};

use crate::engine::World;
use crate::{Context, Fault, Random, Ticket};

/// What the objects of a model share, such as roads or an index. A run has at most one of each type.
///
/// It needs no registration: [`Context::system`] makes it at its first use. Its hooks run around each step, on one
/// thread and in the order of the systems' names. They may write any object, and a step may read the system.
#[expect(unused_variables)]
pub trait System: Clone + Default + Send + Sync + 'static {
    /// Its name, by which the systems are ordered.
    const NAME: &'static str;

    /// Runs when an instant is over, before any object steps.
    fn before_step(&mut self, context: &mut Context<'_>) -> Result<(), Fault> {
        Ok(())
    }

    /// Runs when all objects have stepped and the clock has moved, before what they asked for is carried out.
    fn after_step(&mut self, context: &mut Context<'_>) -> Result<(), Fault> {
        Ok(())
    }

    /// Whether it needs the next step even if no object does. Otherwise the clock may jump, and no hook runs.
    fn needs_step(&self) -> bool {
        false
    }
}

#[derive(Clone, Copy)]
pub enum Phase {
    BeforeStep,
    AfterStep,
}

pub trait AnySystem: Any + Send + Sync {
    fn run(&mut self, phase: Phase, context: &mut Context<'_>) -> Result<(), Fault>;
    fn needs_step(&self) -> bool;
    fn duplicate(&self) -> Box<dyn AnySystem>;
}

impl<S: System> AnySystem for S {
    fn run(&mut self, phase: Phase, context: &mut Context<'_>) -> Result<(), Fault> {
        match phase {
            Phase::BeforeStep => self.before_step(context),
            Phase::AfterStep => self.after_step(context),
        }
    }

    fn needs_step(&self) -> bool {
        System::needs_step(self)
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

/// The systems of a run, in the order of their names.
#[derive(Clone, Default)]
pub struct Systems(Vec<Slot>);

#[derive(Clone)]
struct Slot {
    name: &'static str,
    rust_type: any::TypeId,
    /// It is taken out while one of its hooks runs, or while [`Context::with_system`] does.
    system: Option<Box<dyn AnySystem>>,
    random: Random,
}

impl Systems {
    pub fn need_step(&self) -> bool {
        self.0.iter().any(|slot| slot.system.as_ref().is_some_and(|system| system.needs_step()))
    }

    #[inline]
    pub fn get<S: System>(&self) -> Option<&S> {
        let index = self.position(any::TypeId::of::<S>())?;
        let system: &dyn Any = self.0[index].system.as_deref()?;
        system.downcast_ref()
    }

    /// Gives `None` while the system is taken out.
    pub fn get_or_add<S: System>(&mut self, seed: u64) -> Option<&mut S> {
        let system: &mut dyn Any = self.slot::<S>(seed).system.as_deref_mut()?;
        system.downcast_mut()
    }

    /// Takes a system out until [`put_back`](Self::put_back). Gives `None` if it is out already.
    pub fn take<S: System>(&mut self, seed: u64) -> Option<Box<S>> {
        let system: Box<dyn Any> = self.slot::<S>(seed).system.take()?;
        system.downcast().ok()
    }

    pub fn put_back<S: System>(&mut self, system: Box<S>) {
        if let Some(index) = self.position(any::TypeId::of::<S>()) {
            self.0[index].system = Some(system);
        }
    }

    /// Adds the system at its first use.
    fn slot<S: System>(&mut self, seed: u64) -> &mut Slot {
        let rust_type = any::TypeId::of::<S>();
        if let Some(index) = self.position(rust_type) {
            return &mut self.0[index];
        }
        let index = self.0.partition_point(|slot| slot.name <= S::NAME);
        let random = Random::new(seed ^ xxhash_rust::xxh3::xxh3_64(S::NAME.as_bytes()));
        self.0.insert_mut(index, Slot { name: S::NAME, rust_type, system: Some(Box::new(S::default())), random })
    }

    #[inline]
    fn position(&self, rust_type: any::TypeId) -> Option<usize> {
        self.0.iter().position(|slot| slot.rust_type == rust_type)
    }
}

impl World {
    /// Runs one hook of every system, and gives their errors. `announce` hears each system's name before its hook runs.
    pub fn run_systems(&mut self, phase: Phase, announce: impl Fn(&'static str)) -> Vec<Fault> {
        let mut faults = Vec::new();
        let mut index = 0;
        while let Some(slot) = self.systems.0.get_mut(index) {
            announce(slot.name);
            let rust_type = slot.rust_type;
            let mut random = slot.random.clone();
            let mut system = slot.system.take();
            if let Some(system) = &mut system
                && let Err(fault) = system.run(phase, &mut Context::new(self, None, Ticket(0), &mut random))
            {
                faults.push(fault);
            }
            // The hook may have added another system before this one.
            index = self.systems.position(rust_type).unwrap_or(index);
            self.systems.0[index].system = system;
            self.systems.0[index].random = random;
            index += 1;
        }
        faults
    }
}
