//! A factory for each slot, keyed by the names that a database uses.

use std::sync::Arc;

use sdl::{Catalog, Fault};

use super::held::{Held, HeldComponents, HeldRepository, HeldTasks};
use super::movement::{Gait, Mover};
use super::{
    Blueprint, ComponentManager, NetInterface, PlanManager, StateRepository, TaskManager, net, plans, repository, tasks,
};
use crate::Map;
use crate::database::{Entry, SLOTS};

type Factory<T> = Map<String, Arc<dyn Fn() -> T + Send + Sync>>;

/// The subcomponents that a database may name. It is a catalog of the engine, and a name given again replaces the old.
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
    /// A remote entity has none.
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
        let (repositories, net_interfaces, task_managers, plan_managers, component_managers) = Default::default();
        let mut all = Self { repositories, net_interfaces, task_managers, plan_managers, component_managers };
        all.add_state_repository("ground-entity-state-repository", || repository::Repository::new(false));
        all.add_state_repository("air-entity-state-repository", || repository::Repository::new(true));
        all.add_net_interface("local-net-interface", net::Publisher::default);
        all.add_net_interface("remote-net-interface", || net::DeadReckoner);
        all.add_net_interface("silent-net-interface", || net::Silent);
        all.add_task_manager("local-task-manager", tasks::Navigator::default);
        all.add_task_manager("passive-task-manager", || tasks::Passive);
        all.add_plan_manager("local-plan-manager", || plans::Plans { is_exclusive: false });
        all.add_plan_manager("exclusive-plan-manager", || plans::Plans { is_exclusive: true });
        all.add_component_manager("ground-component-manager", || Mover::new(Gait::Ground));
        all.add_component_manager("air-component-manager", || Mover::new(Gait::Air));
        all.add_component_manager("foot-component-manager", || Mover::new(Gait::Foot));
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

    pub(crate) fn verify(&self, slot: usize, name: &str) -> Result<(), Fault> {
        let names: Vec<_> = match slot {
            0 => self.repositories.keys().collect(),
            1 => self.net_interfaces.keys().collect(),
            2 => self.task_managers.keys().collect(),
            3 => self.plan_managers.keys().collect(),
            _ => self.component_managers.keys().collect(),
        };
        let names: Vec<_> = names.into_iter().map(String::as_str).collect();
        if names.contains(&name) {
            return Ok(());
        }
        let unknown = Fault::from(format!("there is no {} `{name}`", SLOTS[slot]));
        Err(unknown.offer(name, names.iter().copied()).hint(format!("there are `{}`", names.join("`, `"))))
    }

    /// Creates all of an entity's subcomponents, and then initialises them.
    pub(crate) fn assemble(&self, entry: &Entry, is_remote: bool) -> Result<Parts, Fault> {
        let names = &mut entry.components(is_remote);
        let (repository, net) = (create(&self.repositories, names)?, create(&self.net_interfaces, names)?);
        let mut managers = || {
            let (tasks, plans) = (create(&self.task_managers, names)?, create(&self.plan_managers, names)?);
            create(&self.component_managers, names).map(|components| Managers { tasks, plans, components })
        };
        let mut parts = Parts { repository, net, managers: (!is_remote).then(&mut managers).transpose()? };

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

fn create<T>(factory: &Factory<T>, names: &mut dyn Iterator<Item = &str>) -> Result<T, Fault> {
    let name = names.next().unwrap_or_default();
    factory.get(name).map(|make| make()).ok_or_else(|| format!("there is no subcomponent `{name}`").into())
}
