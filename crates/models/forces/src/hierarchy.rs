//! Who stands under whom, the echelon ids that say so, and the centroid of each unit's members.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::Arc;

use sdl::{Fault, Handle, Vec3, View};

use crate::Map;
use crate::entry::Entry;
use crate::enumerations::FORCES;

/// An army has about ten levels. The limit bounds the cost of a change, which goes through all those above an entity.
const MAX_LEVELS: usize = 100;

/// Positions are summed in fixed point, at this many units to the metre, so that any order gives the same centroid.
const UNITS_PER_METRE: f64 = (1u64 << 44) as f64;

#[derive(Clone, Default)]
pub struct Hierarchy {
    members: Map<Handle, Member>,
    /// The entities with no superior, by the number of their force.
    top_level: [Roster; FORCES.len()],
    /// The last result of [`superiors`](Self::superiors), until some entity's superior changes.
    superiors: Option<Arc<[Handle]>>,
}

/// An entity's place in the hierarchy, and what a step may ask about it.
#[derive(Clone)]
pub struct Member {
    pub entry: Arc<Entry>,
    pub is_remote: bool,
    pub superior: Option<Handle>,
    pub force: usize,
    /// Its echelon number. When it joins, 0 asks for the next free one.
    pub number: u64,
    pub subordinates: Roster,
}

/// The entities directly under one superior or one force.
#[derive(Clone, Default)]
pub struct Roster {
    by_number: BTreeMap<u64, Subordinate>,
    position_sum: PositionSum,
}

#[derive(Clone, Copy)]
struct Subordinate {
    entity: Handle,
    /// What it adds to the centroid. A wreck adds nothing.
    position: Option<Vec3>,
}

#[derive(Clone, Default)]
struct PositionSum {
    coordinates: [i128; 3],
    count: i64,
}

impl Hierarchy {
    pub fn get(&self, entity: Handle) -> Result<&Member, Fault> {
        self.members.get(&entity).ok_or_else(|| "this entity has not joined the world yet".into())
    }

    /// The direct subordinates of an entity, in the order of their numbers.
    pub fn subordinates(&self, entity: Handle) -> Result<Vec<Handle>, Fault> {
        Ok(self.get(entity)?.subordinates.handles().collect())
    }

    /// Refuses a superior that is gone, that stands under the entity, or that would make the hierarchy too deep.
    pub fn check_superior(&self, entity: Handle, superior: Option<Handle>, world: &View) -> Result<(), Fault> {
        if let Some(superior) = superior
            && superior != entity
            && !self.members.contains_key(&superior)
        {
            return Err(format!("its superior {} is not in the world", world.name(superior)).into());
        }
        let above: Vec<_> = std::iter::successors(superior, |other| self.members.get(other)?.superior).collect();
        if let Some(end) = above.iter().position(|&other| other == entity) {
            let names: Vec<_> = [entity].iter().chain(&above[..=end]).map(|&other| world.name(other)).collect();
            return Err(format!("the superiors would form a cycle: {}", names.join(" under ")).into());
        }
        if above.len() + self.levels(vec![entity]).count() > MAX_LEVELS {
            return Err(format!("a hierarchy has at most {MAX_LEVELS} levels").into());
        }
        Ok(())
    }

    /// These entities, then all their subordinates, and so on downwards.
    fn levels(&self, first: Vec<Handle>) -> impl Iterator<Item = Vec<Handle>> {
        std::iter::successors(Some(first), |level| {
            let members = level.iter().filter_map(|entity| self.members.get(entity));
            let next: Vec<_> = members.flat_map(|member| member.subordinates.handles()).collect();
            (!next.is_empty()).then_some(next)
        })
    }

    /// All entities that have subordinates, each before those under it.
    pub fn superiors(&mut self) -> Arc<[Handle]> {
        if let Some(superiors) = &self.superiors {
            return superiors.clone();
        }
        let everyone = self.levels(self.top_level.iter().flat_map(Roster::handles).collect()).flatten();
        let superiors = everyone.filter(|entity| !self.members[entity].subordinates.is_empty()).collect();
        self.superiors.insert(superiors).clone()
    }

    /// Adds an entity, and gives its number: the one it asks for if that is free, and else the one after the highest.
    pub fn join(&mut self, entity: Handle, mut member: Member) -> u64 {
        if member.superior.is_some() {
            self.superiors = None;
        }
        let by_number = &mut self.roster(member.superior, member.force).by_number;
        if member.number == 0 || by_number.contains_key(&member.number) {
            member.number = by_number.last_key_value().map_or(1, |(highest, _)| highest + 1);
        }
        let number = member.number;
        by_number.insert(number, Subordinate { entity, position: None });
        self.members.insert(entity, member);
        number
    }

    /// Takes an entity out. Its subordinates stay under it, so either it joins again or they have left before.
    pub fn leave(&mut self, entity: Handle) -> Option<Member> {
        self.set_position(entity, None);
        let member = self.members.swap_remove(&entity)?;
        if member.superior.is_some() {
            self.superiors = None;
        }
        self.roster(member.superior, member.force).by_number.remove(&member.number);
        Some(member)
    }

    /// Numbers the subordinates of an entity from 1, in their present order.
    pub fn reorganize(&mut self, superior: Handle) {
        let Some(member) = self.members.get_mut(&superior) else { return };
        let renumbered: BTreeMap<_, _> = (1..).zip(member.subordinates.by_number.values().copied()).collect();
        for (&number, subordinate) in &renumbered {
            self.members[&subordinate.entity].number = number;
        }
        self.members[&superior].subordinates.by_number = renumbered;
    }

    /// Sets what an entity adds to its superior's centroid.
    pub fn set_position(&mut self, entity: Handle, position: Option<Vec3>) {
        if let Some(&Member { superior: Some(superior), number, .. }) = self.members.get(&entity)
            && let Some(Member { subordinates: roster, .. }) = self.members.get_mut(&superior)
            && let Some(subordinate) = roster.by_number.get_mut(&number)
        {
            roster.position_sum.add(subordinate.position, -1);
            roster.position_sum.add(position, 1);
            subordinate.position = position;
        }
    }

    /// The same, for all under one superior.
    pub fn set_positions(&mut self, superior: Handle, mut position_of: impl FnMut(Handle) -> Option<Vec3>) {
        let Some(Member { subordinates: roster, .. }) = self.members.get_mut(&superior) else { return };
        roster.position_sum = PositionSum::default();
        for subordinate in roster.by_number.values_mut() {
            subordinate.position = position_of(subordinate.entity);
            roster.position_sum.add(subordinate.position, 1);
        }
    }

    fn roster(&mut self, superior: Option<Handle>, force: usize) -> &mut Roster {
        match superior.and_then(|superior| self.members.get_mut(&superior)) {
            Some(superior) => &mut superior.subordinates,
            None => &mut self.top_level[force],
        }
    }

    /// An entity's echelon id, such as `1 Tank, 2 Plt, 1 Force`.
    pub fn echelon(&self, entity: Handle) -> Result<String, Fault> {
        let mut text = String::new();
        let mut member = self.get(entity)?;
        loop {
            _ = write!(text, "{} {}, ", member.number, member.entry.short_name);
            match member.superior {
                Some(superior) => member = self.get(superior)?,
                None => return Ok(format!("{text}{} Force", member.force)),
            }
        }
    }

    /// The entity with an echelon id. The search goes down from the force, so it needs no index.
    pub fn find(&self, echelon: &str) -> Option<Handle> {
        let mut levels = echelon.rsplit(',').map(str::trim);
        let force: usize = levels.next()?.strip_suffix(" Force")?.parse().ok()?;
        let mut roster = self.top_level.get(force)?;
        let mut found = None;
        for level in levels {
            let (number, short_name) = level.split_once(' ')?;
            let entity = roster.by_number.get(&number.parse().ok()?)?.entity;
            let member = self.members.get(&entity).filter(|member| member.entry.short_name == short_name)?;
            roster = &member.subordinates;
            found = Some(entity);
        }
        found
    }
}

impl Roster {
    /// The entities, in the order of their numbers.
    pub fn handles(&self) -> impl Iterator<Item = Handle> {
        self.by_number.values().map(|subordinate| subordinate.entity)
    }

    pub fn is_empty(&self) -> bool {
        self.by_number.is_empty()
    }

    /// Whether it has entities, but none that adds to the centroid.
    pub fn is_wiped_out(&self) -> bool {
        self.position_sum.count == 0 && !self.is_empty()
    }

    pub fn centroid(&self) -> Option<Vec3> {
        let PositionSum { coordinates, count } = self.position_sum;
        (count > 0).then(|| coordinates.map(|sum| sum as f64 / UNITS_PER_METRE / count as f64).into())
    }
}

impl PositionSum {
    /// A `sign` of -1 takes a position out again.
    fn add(&mut self, position: Option<Vec3>, sign: i64) {
        let Some(position) = position else { return };
        for (sum, coordinate) in self.coordinates.iter_mut().zip(<[f64; 3]>::from(position)) {
            *sum = sum.wrapping_add(((coordinate * UNITS_PER_METRE) as i128).wrapping_mul(sign.into()));
        }
        self.count += sign;
    }
}
