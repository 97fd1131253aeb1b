//! Who stands under whom, and the echelon ids that say so.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::Arc;

use sdl::{Fault, Handle, Vec3, View};

use crate::Map;
use crate::database::Entry;

/// By their numbers, in echelon ids and in DIS.
pub const FORCES: [&str; 4] = ["other", "friendly", "opposing", "neutral"];

/// An army has about ten. A change to an entity goes through all those above it.
const MOST_LEVELS: usize = 100;

/// A centroid is summed in parts of a metre this fine. Integers give the same sum in any order.
const PARTS_PER_METRE: f64 = (1u64 << 44) as f64;

#[derive(Clone, Default)]
pub struct Hierarchy {
    members: Map<Handle, Member>,
    /// Those with no superior, by force.
    tops: [Ranks; 4],
}

#[derive(Clone)]
pub struct Member {
    pub entry: Arc<Entry>,
    pub is_remote: bool,
    pub superior: Option<Handle>,
    pub force: usize,
    pub number: u64,
    pub subordinates: Ranks,
}

/// Those under one superior.
#[derive(Clone, Default)]
pub struct Ranks {
    /// Each with the position that it adds to the centroid, if it counts.
    by_number: BTreeMap<u64, (Handle, Option<Vec3>)>,
    sum: [i128; 3],
    counted: i64,
}

impl Hierarchy {
    pub fn get(&self, entity: Handle) -> Result<&Member, Fault> {
        self.members.get(&entity).ok_or_else(|| "this entity has not joined the world yet".into())
    }

    /// Refuses a superior that is under the entity, or too deep.
    pub fn admit(&self, entity: Handle, superior: Option<Handle>, world: &View) -> Result<(), Fault> {
        if let Some(gone) = superior.filter(|&superior| superior != entity && !self.members.contains_key(&superior)) {
            return Err(format!("its superior {} is not in the world", world.name(gone)).into());
        }
        let above: Vec<_> = std::iter::successors(superior, |other| self.members.get(other)?.superior).collect();
        if let Some(end) = above.iter().position(|&other| other == entity) {
            let names: Vec<_> = [entity].iter().chain(&above[..=end]).map(|&other| world.name(other)).collect();
            return Err(format!("the superiors would form a cycle: {}", names.join(" under ")).into());
        }
        if above.len() + self.levels(vec![entity]).count() > MOST_LEVELS {
            return Err(format!("a hierarchy has at most {MOST_LEVELS} levels").into());
        }
        Ok(())
    }

    /// These, then all their subordinates, and so on.
    fn levels(&self, first: Vec<Handle>) -> impl Iterator<Item = Vec<Handle>> {
        std::iter::successors(Some(first), |level| {
            let members = level.iter().filter_map(|entity| self.members.get(entity));
            Some(members.flat_map(|member| member.subordinates.handles()).collect())
                .filter(|next: &Vec<_>| !next.is_empty())
        })
    }

    /// All that have subordinates, each before those under it.
    pub fn superiors(&self) -> Vec<Handle> {
        let all = self.levels(self.tops.iter().flat_map(Ranks::handles).collect()).flatten();
        all.filter(|entity| !self.members[entity].subordinates.by_number.is_empty()).collect()
    }

    /// It keeps its number if that is free, and else takes the one after the highest. Gives the number.
    pub fn join(&mut self, entity: Handle, mut member: Member) -> u64 {
        let ranks = &mut self.ranks(member.superior, member.force).by_number;
        if member.number == 0 || ranks.contains_key(&member.number) {
            member.number = ranks.last_key_value().map_or(1, |(highest, _)| highest + 1);
        }
        ranks.insert(member.number, (entity, None));
        self.members.entry(entity).insert_entry(member).get().number
    }

    /// Its subordinates stay under it, for it to join again or for them to leave.
    pub fn leave(&mut self, entity: Handle) -> Option<Member> {
        self.count(entity, None);
        let member = self.members.swap_remove(&entity)?;
        self.ranks(member.superior, member.force).by_number.remove(&member.number);
        Some(member)
    }

    /// Closes up the numbers under a superior, and gives them.
    pub fn reorganize(&mut self, superior: Handle) -> Vec<(u64, Handle)> {
        let ranks = &mut self.ranks(Some(superior), 0).by_number;
        *ranks = (1..).zip(ranks.values().copied()).collect();
        let numbers: Vec<_> = ranks.iter().map(|(&number, &(entity, _))| (number, entity)).collect();
        numbers.iter().for_each(|(number, entity)| self.members[entity].number = *number);
        numbers
    }

    /// Sets what an entity adds to its superior's centroid.
    pub fn count(&mut self, entity: Handle, position: Option<Vec3>) {
        let Some(&Member { superior: superior @ Some(_), number, .. }) = self.members.get(&entity) else { return };
        let ranks = self.ranks(superior, 0);
        let old = ranks.by_number.insert(number, (entity, position)).and_then(|(_, old)| old);
        ranks.add(old, -1);
        ranks.add(position, 1);
    }

    /// The same, for all under one superior.
    pub fn recount(&mut self, superior: Handle, mut position_of: impl FnMut(Handle) -> Option<Vec3>) {
        let ranks = self.ranks(Some(superior), 0);
        let mut by_number = std::mem::take(ranks).by_number;
        for (entity, position) in by_number.values_mut() {
            *position = position_of(*entity);
            ranks.add(*position, 1);
        }
        ranks.by_number = by_number;
    }

    fn ranks(&mut self, superior: Option<Handle>, force: usize) -> &mut Ranks {
        match superior.and_then(|superior| self.members.get_mut(&superior)) {
            Some(superior) => &mut superior.subordinates,
            None => &mut self.tops[force],
        }
    }

    pub fn echelon(&self, entity: Handle) -> Result<String, Fault> {
        let (mut text, mut member) = (String::new(), self.get(entity)?);
        loop {
            _ = write!(text, "{} {}, ", member.number, member.entry.short_name);
            match member.superior {
                Some(superior) => member = self.get(superior)?,
                None => return Ok(format!("{text}{} Force", member.force)),
            }
        }
    }

    /// Goes down from the force, so the hierarchy is its own index.
    pub fn find(&self, echelon: &str) -> Option<Handle> {
        let mut levels = echelon.rsplit(',').map(|level| level.trim().split_once(' '));
        let (force, _) = levels.next()?.filter(|&(_, name)| name == "Force")?;
        let (mut ranks, mut found) = (self.tops.get(force.parse::<usize>().ok()?)?, None);
        for level in levels {
            let (entity, _) = ranks.by_number.get(&level?.0.parse().ok()?)?;
            let member = self
                .members
                .get(entity)
                .filter(|member| Some(&*member.entry.short_name) == level.map(|(_, name)| name))?;
            (ranks, found) = (&member.subordinates, Some(*entity));
        }
        found
    }
}

impl Ranks {
    /// In the order of their numbers.
    pub fn handles(&self) -> impl Iterator<Item = Handle> {
        self.by_number.values().map(|&(entity, _)| entity)
    }

    /// Whether there are some, and none of them counts.
    pub fn are_wiped_out(&self) -> bool {
        self.counted == 0 && !self.by_number.is_empty()
    }

    pub fn centroid(&self) -> Option<Vec3> {
        (self.counted > 0).then(|| self.sum.map(|sum| sum as f64 / PARTS_PER_METRE / self.counted as f64).into())
    }

    fn add(&mut self, position: Option<Vec3>, sign: i64) {
        let Some(position) = position else { return };
        for (sum, coordinate) in self.sum.iter_mut().zip(<[f64; 3]>::from(position)) {
            *sum = sum.wrapping_add(((coordinate * PARTS_PER_METRE) as i128).wrapping_mul(sign.into()));
        }
        self.counted += sign;
    }
}
