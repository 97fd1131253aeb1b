//! An entry of the parameter database: what the entities of some object types are made of.

use std::sync::Arc;

use sdl::Value;

use crate::Map;
use crate::database::Table;
use crate::entity_type::Pattern;

#[derive(Clone, Default)]
pub struct Entry {
    pub name: String,
    pub short_name: String,
    pub pattern: Pattern,
    pub icon: Option<String>,
    pub parameters: Map<String, Value>,
    pub tables: Map<String, Arc<Table>>,
    pub local: ComponentNames,
    pub remote: ComponentNames,
}

/// The name of the subcomponent in each [`Slot`].
pub type ComponentNames = [Option<String>; Slot::ALL.len()];

/// A place for one of an entity's subcomponents.
#[derive(Clone, Copy)]
pub enum Slot {
    StateRepository,
    NetInterface,
    TaskManager,
    PlanManager,
    ComponentManager,
}

impl Entry {
    pub fn components(&self, is_remote: bool) -> &ComponentNames {
        if is_remote { &self.remote } else { &self.local }
    }

    /// Takes whatever it leaves out from an entry with a more general pattern.
    pub fn inherit(&mut self, other: &Self) {
        let fill = |own: &mut Option<String>, inherited: &Option<String>| {
            if own.is_none() {
                own.clone_from(inherited);
            }
        };
        fill(&mut self.icon, &other.icon);
        for index in 0..Slot::ALL.len() {
            fill(&mut self.local[index], &other.local[index]);
            fill(&mut self.remote[index], &other.remote[index]);
        }
        for (name, inherited) in &other.tables {
            self.tables.entry(name.clone()).or_insert_with(|| inherited.clone());
        }
        for (name, inherited) in &other.parameters {
            let own = self.parameters.entry(name.clone()).or_insert_with(|| inherited.clone());
            // `2` may be written for `2.0`, and the parameter must keep its type.
            if let (Value::Int(number), Value::Float(_)) = (&own, inherited) {
                *own = Value::Float(*number as f64);
            }
        }
    }
}

impl Slot {
    /// In the order of construction.
    pub const ALL: [Self; 5] =
        [Self::StateRepository, Self::NetInterface, Self::TaskManager, Self::PlanManager, Self::ComponentManager];

    /// Its key in a database file.
    pub fn name(self) -> &'static str {
        match self {
            Self::StateRepository => "state-repository",
            Self::NetInterface => "net-interface",
            Self::TaskManager => "task-manager",
            Self::PlanManager => "plan-manager",
            Self::ComponentManager => "component-manager",
        }
    }

    /// Whether only a local entity has it. A remote one is moved by another application, and needs no managers.
    pub fn is_local_only(self) -> bool {
        !matches!(self, Self::StateRepository | Self::NetInterface)
    }
}
