//! A factory for each slot, keyed by the names that a database uses.

use std::sync::Arc;

use sdl::{Catalog, Fault};

use super::held::{Held, HeldComponents, HeldRepository, HeldTasks};
use super::movement::{Locomotion, Mover};
use super::traits::{Blueprint, ComponentManager, NetInterface, PlanManager, StateRepository, TaskManager};
use super::{net, plans, repository, tasks};
use crate::Map;
use crate::entry::{ComponentNames, Entry, Slot};

type Factory<T> = Map<String, Arc<dyn Fn() -> T + Send + Sync>>;

/// The subcomponents that a database may name. It is one of the engine's catalogs.
///
/// Registering a name again replaces the earlier subcomponent.
#[derive(Clone)]
pub struct Subcomponents {
    repositories: Factory<HeldRepository>,
    net_interfaces: Factory<Box<dyn NetInterface>>,
    task_managers: Factory<HeldTasks>,
    plan_managers: Factory<Box<dyn PlanManager>>,
    component_managers: Factory<HeldComponents>,
}

/// The subcomponents of one entity.
#[derive(Clone)]
pub struct Parts {
    pub repository: HeldRepository,
    pub net: Box<dyn NetInterface>,
    /// A remote entity has no managers.
    pub managers: Option<Managers>,
}

#[derive(Clone)]
pub struct Managers {
    pub tasks: HeldTasks,
    pub plans: Box<dyn PlanManager>,
    pub components: HeldComponents,
}

impl Default for Subcomponents {
    fn default() -> Self {
        let mut all = Self {
            repositories: Factory::default(),
            net_interfaces: Factory::default(),
            task_managers: Factory::default(),
            plan_managers: Factory::default(),
            component_managers: Factory::default(),
        };
        all.add_state_repository("ground-entity-state-repository", || repository::Repository::new(false));
        all.add_state_repository("air-entity-state-repository", || repository::Repository::new(true));
        all.add_net_interface("local-net-interface", net::Publisher::default);
        all.add_net_interface("remote-net-interface", || net::DeadReckoner);
        all.add_net_interface("silent-net-interface", || net::Silent);
        all.add_task_manager("local-task-manager", tasks::Navigator::default);
        all.add_task_manager("passive-task-manager", || tasks::Passive);
        all.add_plan_manager("local-plan-manager", || plans::Plans { is_exclusive: false });
        all.add_plan_manager("exclusive-plan-manager", || plans::Plans { is_exclusive: true });
        all.add_component_manager("ground-component-manager", || Mover::new(Locomotion::Ground));
        all.add_component_manager("air-component-manager", || Mover::new(Locomotion::Air));
        all.add_component_manager("foot-component-manager", || Mover::new(Locomotion::Foot));
        all
    }
}

impl Catalog for Subcomponents {}

impl Subcomponents {
    /// Registers a `state-repository`.
    pub fn add_state_repository<T: StateRepository>(
        &mut self,
        name: &str,
        make: impl Fn() -> T + Send + Sync + 'static,
    ) {
        self.repositories.insert(name.into(), Arc::new(move || Held::new(make(), |part| Box::new(part))));
    }

    /// Registers a `net-interface`.
    pub fn add_net_interface<T: NetInterface>(&mut self, name: &str, make: impl Fn() -> T + Send + Sync + 'static) {
        self.net_interfaces.insert(name.into(), Arc::new(move || Box::new(make())));
    }

    /// Registers a `task-manager`.
    pub fn add_task_manager<T: TaskManager>(&mut self, name: &str, make: impl Fn() -> T + Send + Sync + 'static) {
        self.task_managers.insert(name.into(), Arc::new(move || Held::new(make(), |part| Box::new(part))));
    }

    /// Registers a `plan-manager`.
    pub fn add_plan_manager<T: PlanManager>(&mut self, name: &str, make: impl Fn() -> T + Send + Sync + 'static) {
        self.plan_managers.insert(name.into(), Arc::new(move || Box::new(make())));
    }

    /// Registers a `component-manager`.
    pub fn add_component_manager<T: ComponentManager>(
        &mut self,
        name: &str,
        make: impl Fn() -> T + Send + Sync + 'static,
    ) {
        self.component_managers.insert(name.into(), Arc::new(move || Held::new(make(), |part| Box::new(part))));
    }

    /// Refuses a name that is not registered for a slot.
    pub(crate) fn check_name(&self, slot: Slot, name: &str) -> Result<(), Fault> {
        let names = match slot {
            Slot::StateRepository => names_in(&self.repositories),
            Slot::NetInterface => names_in(&self.net_interfaces),
            Slot::TaskManager => names_in(&self.task_managers),
            Slot::PlanManager => names_in(&self.plan_managers),
            Slot::ComponentManager => names_in(&self.component_managers),
        };
        if names.contains(&name) {
            return Ok(());
        }
        let unknown = Fault::from(format!("there is no {} `{name}`", slot.name()));
        Err(unknown.offer(name, names.iter().copied()).hint(format!("there are `{}`", names.join("`, `"))))
    }

    /// Creates all of an entity's subcomponents, and then initialises them.
    pub(crate) fn assemble(&self, entry: &Entry, is_remote: bool) -> Result<Parts, Fault> {
        let names = entry.components(is_remote);
        let mut parts = Parts {
            repository: create(&self.repositories, names, Slot::StateRepository)?,
            net: create(&self.net_interfaces, names, Slot::NetInterface)?,
            managers: None,
        };
        if !is_remote {
            parts.managers = Some(Managers {
                tasks: create(&self.task_managers, names, Slot::TaskManager)?,
                plans: create(&self.plan_managers, names, Slot::PlanManager)?,
                components: create(&self.component_managers, names, Slot::ComponentManager)?,
            });
        }

        let blueprint = Blueprint(entry);
        parts.repository.init(&blueprint)?;
        parts.net.init(&blueprint)?;
        if let Some(Managers { tasks, plans, components }) = &mut parts.managers {
            tasks.init(&blueprint)?;
            plans.init(&blueprint)?;
            components.init(&blueprint)?;
        }
        Ok(parts)
    }
}

fn names_in<T>(factory: &Factory<T>) -> Vec<&str> {
    factory.keys().map(String::as_str).collect()
}

fn create<T>(factory: &Factory<T>, names: &ComponentNames, slot: Slot) -> Result<T, Fault> {
    let name = names[slot as usize].as_deref().unwrap_or_default();
    factory.get(name).map(|make| make()).ok_or_else(|| format!("there is no subcomponent `{name}`").into())
}
