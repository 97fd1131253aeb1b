//! Which output is connected to which input, and what a change at an instant does to them.

use std::ops::Range;
use std::sync::Arc;

use sdl::{Context, Fault, Handle, Port, Role, View};

use crate::Map;
use crate::instance::{Instance, Layout};
use crate::velocity::Signal;

#[derive(Clone, Default)]
pub struct Wires(Map<Handle, Node>);

#[derive(Clone)]
struct Node {
    layout: Arc<Layout>,
    /// In the order of connection, which is that of a sum.
    sources: Vec<Wire>,
    /// Each with the slot that it listens to.
    listeners: Vec<(Handle, usize)>,
}

/// The ports are slots.
#[derive(Clone, Copy, PartialEq)]
pub struct Wire {
    pub from: Handle,
    pub output: usize,
    pub input: usize,
}

/// All objects, the one whose hook is running included.
pub struct Instances<'a, 'w> {
    pub context: &'a mut Context<'w>,
    pub lent: Option<&'a mut Instance>,
}

impl Instances<'_, '_> {
    fn words(&self, object: Handle) -> Vec<f64> {
        let world = self.context.world();
        let lent = self.lent.as_deref().filter(|_| self.context.handle() == Some(object));
        match lent.or_else(|| world.object(object)) {
            Some(instance) => instance.words.clone(),
            None => Vec::new(),
        }
    }
    fn get(&mut self, object: Handle) -> Result<&mut Instance, Fault> {
        let lent = self.lent.as_deref_mut().filter(|_| self.context.handle() == Some(object));
        lent.or_else(|| self.context.object_mut(object)).ok_or_else(|| "a connected object is gone".into())
    }
}

impl Wires {
    pub fn add(&mut self, object: Handle, layout: Arc<Layout>) {
        self.0.insert(object, Node { layout, sources: Vec::new(), listeners: Vec::new() });
    }

    /// Gives the objects that have lost a source.
    pub fn remove(&mut self, object: Handle) -> Vec<Handle> {
        let Some(node) = self.0.swap_remove(&object) else { return Vec::new() };
        for Wire { from, .. } in node.sources.iter().filter(|wire| wire.from != object) {
            self.0[from].listeners.retain(|&(listener, _)| listener != object);
        }
        let listeners: Vec<_> =
            node.listeners.iter().map(|&(listener, _)| listener).filter(|&listener| listener != object).collect();
        listeners.iter().for_each(|listener| self.0[listener].sources.retain(|wire| wire.from != object));
        listeners
    }

    pub fn connect(&mut self, from: &Port, to: &Port, world: &View) -> Result<(), Fault> {
        let slot = |Port { object, field }: &Port| {
            // Reading it gives the usual error for an object that is gone.
            world.value(*object, field)?;
            let slot = self.0.get(object).and_then(|node| node.layout.slot(field));
            slot.ok_or_else(|| {
                Fault::from(format!("`{field}` of {} is no port of a model library's type", world.name(*object)))
            })
        };
        let wire = Wire { from: from.object, output: slot(from)?, input: slot(to)? };
        let sums = self.layout(to.object).sums(wire.input);
        if let Some(known) =
            self.sources(to.object).find(|known| known.input == wire.input && (!sums || *known == wire))
        {
            let [input, source] = [(to.object, wire.input), (known.from, known.output)]
                .map(|(object, slot)| self.show(object, slot, world));
            return Err(format!("{input} is already connected to {source}").into());
        }
        if self.is_direct(from.object, (to.object, wire.output))
            && let Err(mut members) = self.downstream(&[to.object], Some(from.object))
        {
            members.push(to.object);
            let names: Vec<_> = members.iter().map(|&member| world.name(member)).collect();
            let fault = Fault::from(format!("this would close an algebraic loop: {}", names.join(" feeds ")));
            return Err(fault
                .hint("each of their outputs depends at once on an input; put an object with a state between them"));
        }
        self.0[&to.object].sources.push(wire);
        self.0[&from.object].listeners.push((to.object, wire.output));
        Ok(())
    }

    /// Takes back the newest connection, which is between these two.
    pub fn undo_connect(&mut self, from: Handle, to: Handle) {
        self.0[&to].sources.pop();
        self.0[&from].listeners.pop();
    }

    /// Brings the inputs and outputs of these objects up to date, and all that they feed.
    pub fn refresh(&self, changed: &[Handle], instances: &mut Instances) -> Result<(), Fault> {
        let listeners_of = |objects: &[Handle]| -> Vec<_> {
            objects.iter().flat_map(|object| &self.0[object].listeners).map(|&(listener, _)| listener).collect()
        };
        // A state may be among what has changed, and any listener may hang on that.
        let mut first = listeners_of(changed);
        first.retain(|&listener| self.layout(listener).feeds_through());
        first.extend(changed);
        let (order, time) = (self.in_order(&first), instances.context.world().time());
        for &object in &order {
            // On a copy, so that an error leaves the object as it was.
            let (mut words, layout) = (self.fed(object, instances)?, self.layout(object));
            layout.kind.outputs(&mut words, time).and_then(|()| layout.check(&words)).map_err(|fault| {
                let is_named_already = instances.context.handle() == Some(object);
                if is_named_already { fault } else { fault.within(instances.context.world().name(object)) }
            })?;
            instances.get(object)?.words = words;
        }
        let mut last = listeners_of(&order);
        last.sort();
        last.dedup();
        for object in last {
            instances.get(object)?.words = self.fed(object, instances)?;
        }
        Ok(())
    }

    /// The object's words, with its inputs as they now should be.
    fn fed(&self, object: Handle, instances: &mut Instances) -> Result<Vec<f64>, Fault> {
        let (layout, instance) = (self.layout(object), instances.get(object)?);
        instance.taken = self.sources(object).map(|wire| wire.input).filter(|&input| !layout.sums(input)).collect();
        let mut words = instance.words.clone();
        for slot in layout.kind.slots.iter().filter(|slot| slot.field.role() == Some(Role::Input)) {
            words[slot.words()].copy_from_slice(&instance.assigned[slot.words()]);
        }
        for Wire { from, output, input } in self.sources(object) {
            let (source, sums) = (&instances.get(from)?.words[self.layout(from).words(output)], layout.sums(input));
            for (word, &part) in words[layout.words(input)].iter_mut().zip(source) {
                *word = if sums { *word + part } else { part };
            }
        }
        for derived in &layout.derived_velocities {
            words[derived.words.clone()].fill(0.0);
        }
        for (target, position) in self.velocities_to_derive(object) {
            let time = instances.context.world().time();
            words[target].copy_from_slice(&position.rate(time, &|object| instances.words(object))?);
        }
        Ok(words)
    }

    /// The positions that are connected without their velocities, each with the words that take its rate.
    pub fn velocities_to_derive(&self, object: Handle) -> Vec<(Range<usize>, Signal)> {
        let source_of = |input| self.sources(object).find(|wire| wire.input == input);
        let mut wanted = Vec::new();
        for derived in &self.layout(object).derived_velocities {
            if let (Some(wire), None) = (source_of(derived.position), source_of(derived.velocity)) {
                wanted.push((derived.words.clone(), Signal::new(wire.from, wire.output, self)));
            }
        }
        wanted
    }

    /// These objects and all whose outputs hang on theirs, each after those that it needs.
    pub fn in_order(&self, first: &[Handle]) -> Vec<Handle> {
        self.downstream(first, None).unwrap_or_default()
    }

    /// The same, or else the way to `sought`.
    fn downstream(&self, first: &[Handle], sought: Option<Handle>) -> Result<Vec<Handle>, Vec<Handle>> {
        let (mut seen, mut order) = (Map::default(), Vec::new());
        // The way from a first object, each with how many of its listeners have been looked at.
        let mut way = Vec::new();
        for &start in first.iter().rev() {
            way.extend(seen.insert(start, ()).is_none().then_some((start, 0)));
            while let Some((object, looked_at)) = way.last_mut() {
                if Some(*object) == sought {
                    return Err(way.into_iter().map(|(object, _)| object).collect());
                }
                let (object, listener) = (*object, self.0[&*object].listeners.get(*looked_at).copied());
                *looked_at += 1;
                match listener {
                    Some(listener) if self.is_direct(object, listener) && seen.insert(listener.0, ()).is_none() => {
                        way.push((listener.0, 0))
                    }
                    Some(_) => {}
                    None => order.extend(way.pop().map(|(object, _)| object)),
                }
            }
        }
        order.reverse();
        Ok(order)
    }

    /// Whether a listener's outputs must wait for those of its source.
    fn is_direct(&self, source: Handle, (listener, slot): (Handle, usize)) -> bool {
        self.layout(listener).feeds_through() && self.layout(source).kind.slots[slot].field.role() == Some(Role::Output)
    }

    pub fn objects(&self) -> impl Iterator<Item = Handle> {
        self.0.keys().copied()
    }

    pub fn layout(&self, object: Handle) -> &Arc<Layout> {
        &self.0[&object].layout
    }

    pub fn sources(&self, object: Handle) -> impl Iterator<Item = Wire> {
        self.0.get(&object).into_iter().flat_map(|node| &node.sources).copied()
    }

    pub fn port(&self, object: Handle, slot: usize) -> Port {
        Port { object, field: self.layout(object).kind.slots[slot].field.name().into() }
    }

    pub fn show(&self, object: Handle, slot: usize, world: &View) -> String {
        format!("`{}` of {}", self.port(object, slot).field, world.name(object))
    }
}
