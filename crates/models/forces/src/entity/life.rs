//! An entity's construction, the writes to it, and its end.

use sdl::{Context, Data, Fault, Handle};

use super::{DAMAGES, Entity};
use crate::database::{Database, Entry};
use crate::entity_type::Pattern;
use crate::hierarchy::{FORCES, Member, Ranks};
use crate::marking::Bearer;
use crate::subcomponent::{State, Subcomponents};
use crate::system::Forces;

/// A given echelon number leaves room for those after it.
const HIGHEST_GIVEN_NUMBER: u64 = 1 << 53;

impl Entity {
    /// The factory has allocated it. Nothing that others can see is changed until all that can fail is done.
    pub(super) fn construct(&mut self, forces: &mut Forces, context: &mut Context) -> Result<(), Fault> {
        let (own, world) = (own(context)?, context.world());
        let arrival = forces.link.take_arrival(self, world.time());
        self.ty = Pattern::parse(&self.object_type)?.concrete();
        self.object_type = self.ty.to_string();
        let entry = world.catalog::<Database>().ok_or("there is no parameter database")?.best_match(self.ty)?.clone();
        forces.hierarchy.admit(own, self.superior, &world)?;
        if self.echelon_number > HIGHEST_GIVEN_NUMBER {
            return Err(format!("`echelon_number` is at most {HIGHEST_GIVEN_NUMBER}").into());
        }
        self.take_parameters(&entry, context)?;
        if let Some(superior) = self.superior.filter(|_| !context.is_given("force")) {
            self.force = FORCES[forces.hierarchy.get(superior)?.force].into();
        }
        if arrival.is_none() {
            let is_taken = |marking: &str| forces.by_marking.0.contains_key(marking);
            self.bearer().settle(&mut self.marking, context, is_taken)?;
        }
        self.parts = Some(
            context
                .world()
                .catalog::<Subcomponents>()
                .ok_or("there are no subcomponents")?
                .assemble(&entry, self.remote)?,
        );

        self.is_wreck = self.damage == DAMAGES[3];
        self.stand_where_put(context)?;
        self.index_marking(forces, own);
        forces.by_type.insert(self.ty, own);
        *forces.created.entry((entry.short_name.clone(), self.force_number())).or_default() += 1;
        let (number, subordinates) = (self.echelon_number, Ranks::default());
        let member = Member { entry, is_remote: self.remote, superior: None, force: 0, number, subordinates };
        self.join(forces, own, member);
        if ![0, self.echelon_number].contains(&number) {
            context.warn(format!("the echelon number {number} is taken, so it gets {}", self.echelon_number).into());
        }
        arrival.into_iter().for_each(|notice| forces.adopt(context, own, self, notice));
        self.be_counted(forces, context, own)
    }

    /// Its type has the values of one entry as defaults, but its object type may have picked another.
    fn take_parameters(&mut self, entry: &Entry, context: &mut Context) -> Result<(), Fault> {
        for (name, value) in &entry.parameters {
            let (number, text) =
                (value.as_f64().unwrap_or_default(), || String::from_value(value.clone()).unwrap_or_default());
            match name.as_str() {
                _ if context.is_given(name) => {}
                "max_speed" => self.max_speed = number,
                "acceleration" => self.acceleration = number,
                "turn_rate" => self.turn_rate = number,
                "spacing" => self.spacing = number,
                "formation" => self.formation = text(),
                "force" => self.force = text(),
                "damage" => self.damage = text(),
                // The type need not have a field for it.
                _ => _ = context.set(own(context)?, name, value.clone()),
            }
        }
        Ok(())
    }

    pub(super) fn take_write(&mut self, forces: &mut Forces, context: &mut Context, field: &str) -> Result<(), Fault> {
        let own = own(context)?;
        let member = forces.hierarchy.get(own)?;
        match field {
            "name" | "label" => return Ok(()),
            _ if self.remote => return Err(not_ours(field)),
            "position" if self.leads() && member.subordinates.centroid().is_some() => {
                return Err(
                    Fault::from("a unit stands at its members' centroid").hint("move its members, or give it a task")
                );
            }
            "position" | "heading" => {
                if let Some(from) = self.settled_position() {
                    forces.crossings.note_stretch(own, [from, context.world().position(own)?], &context.world());
                }
                self.stand_where_put(context)?;
            }
            "marking" => {
                self.bearer().check(&self.marking, &context.world())?;
                self.index_marking(forces, own);
            }
            "superior" if self.superior == member.superior => {}
            "superior" | "force" => {
                forces.hierarchy.admit(own, self.superior, &context.world())?;
                let former = self.change_place(forces, own);
                forces.recentre(context, former)?;
            }
            "damage" => {
                self.is_wreck = self.damage == DAMAGES[3];
                if self.is_wreck {
                    self.halt();
                    context.end_plans();
                    self.end_task(context);
                }
            }
            _ => {}
        }
        self.is_changed = true;
        self.be_counted(forces, context, own)
    }

    /// A unit's `force` and `damage` are those of all its local members. Only the repair of a wrecked unit repairs wrecks.
    pub(super) fn pass_write_to_members(
        &mut self,
        context: &mut Context,
        field: &str,
        was_wreck: bool,
    ) -> Result<(), Fault> {
        let value = match field {
            "force" if self.ty.is_unit() => self.force.as_str(),
            "damage" if self.ty.is_unit() => self.damage.as_str(),
            _ => return Ok(()),
        };
        let own = own(context)?;
        let members: Vec<_> = context.system::<Forces>()?.hierarchy.get(own)?.subordinates.handles().collect();
        for member in members {
            let Some(entity) = context.world().object::<Self>(member).map(|entity| (entity.remote, entity.is_wreck))
            else {
                continue;
            };
            let (is_remote, is_wreck) = entity;
            if !is_remote && (field == "force" || !is_wreck || was_wreck) {
                context.set(member, field, value)?;
            }
        }
        context.with_system(|forces: &mut Forces, context| self.be_counted(forces, context, own))
    }

    pub(super) fn leave(&mut self, forces: &mut Forces, context: &mut Context) -> Result<(), Fault> {
        let own = own(context)?;
        forces.by_marking.remove(&self.indexed_marking, own);
        forces.by_type.remove(&self.ty, own);
        forces.followers.swap_remove(&own);
        forces.crossings.forget(own);
        forces.link.part_with(own, self);
        // Its subordinates move up, and take the numbers after the highest there.
        let orphans: Vec<_> = forces.hierarchy.get(own)?.subordinates.handles().collect();
        for orphan in orphans {
            let (Some(member), position) = (forces.hierarchy.leave(orphan), context.world().position(orphan)?) else {
                continue;
            };
            let number = forces.hierarchy.join(orphan, Member { superior: self.superior, number: 0, ..member });
            if let Some(entity) = context.object_mut::<Self>(orphan) {
                (entity.superior, entity.echelon_number) = (self.superior, number);
                let counts = entity.counts(forces.hierarchy.get(orphan)?);
                forces.hierarchy.count(orphan, counts.then_some(position));
            }
        }
        forces.hierarchy.leave(own);
        forces.superiors.take_if(|superiors| self.superior.is_some() || superiors.contains(&own));
        forces.recentre(context, self.superior)
    }

    /// After a change of superior or of force. Gives the superior that it had.
    pub fn change_place(&mut self, forces: &mut Forces, own: Handle) -> Option<Handle> {
        let member = forces.hierarchy.leave(own)?;
        let former = member.superior;
        let stays = former == self.superior && (former.is_some() || member.force == self.force_number());
        forces.superiors.take_if(|_| former.is_some());
        self.join(forces, own, Member { number: if stays { member.number } else { 0 }, ..member });
        former
    }

    fn join(&mut self, forces: &mut Forces, own: Handle, member: Member) {
        if let Some(superior) = self
            .superior
            .filter(|&unit| forces.hierarchy.get(unit).is_ok_and(|unit| unit.subordinates.handles().next().is_none()))
        {
            forces.newly_formed.insert(superior);
        }
        self.echelon_number =
            forces.hierarchy.join(own, Member { superior: self.superior, force: self.force_number(), ..member });
        forces.superiors.take_if(|_| self.superior.is_some());
    }

    fn be_counted(&self, forces: &mut Forces, context: &mut Context, own: Handle) -> Result<(), Fault> {
        let counts = self.counts(forces.hierarchy.get(own)?);
        forces.hierarchy.count(own, counts.then_some(context.world().position(own)?));
        forces.recentre(context, self.superior)
    }

    /// Whether it adds to its superior's centroid. A wreck does not, and nor does a unit whose members all are wrecks.
    pub fn counts(&self, member: &Member) -> bool {
        let is_wiped_out = self.leads() && member.subordinates.are_wiped_out();
        !self.is_wreck && !is_wiped_out
    }

    pub(super) fn reorganize(context: &mut Context) -> Result<(), Fault> {
        let own = own(context)?;
        for (number, member) in context.system::<Forces>()?.hierarchy.reorganize(own) {
            context.object_mut::<Self>(member).into_iter().for_each(|entity| entity.echelon_number = number);
        }
        Ok(())
    }

    fn stand_where_put(&mut self, context: &Context) -> Result<(), Fault> {
        let (own, world) = (own(context)?, context.world());
        self.stepped_to = world.position(own)?;
        self.set_state(State { position: self.stepped_to, heading: world.heading(own)?, velocity: self.velocity });
        Ok(())
    }

    pub fn index_marking(&mut self, forces: &mut Forces, own: Handle) {
        forces.by_marking.remove(&self.indexed_marking, own);
        self.indexed_marking.clone_from(&self.marking);
        forces.by_marking.insert(self.marking.clone(), own);
    }

    pub fn force_number(&self) -> usize {
        FORCES.iter().position(|&force| force == self.force).unwrap_or(0)
    }

    fn bearer(&self) -> Bearer {
        if self.ty.is_unit() { Bearer::Unit } else { Bearer::Individual }
    }
}

pub(super) fn not_ours(field: &str) -> Fault {
    Fault::from(format!("cannot write `{field}` of a remote entity"))
        .hint("the application that simulates it owns its state")
}

fn own(context: &Context) -> Result<Handle, Fault> {
    context.handle().ok_or_else(|| "this needs an entity".into())
}
