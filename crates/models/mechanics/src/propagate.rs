//! Passes a change at an instant on through the connections, so that a script never reads a stale input or output.

use sdl::{Context, Fault, Handle};

use crate::connections::{Connection, Connections};
use crate::instance::Instance;
use crate::layout::Layout;
use crate::scripted::Moment;
use crate::velocity::derivatives_for;

pub struct Propagation<'a, 'w> {
    pub connections: &'a Connections,
    pub context: &'a mut Context<'w>,
    /// The object whose hook is running. The context does not find it meanwhile.
    pub current: Option<&'a mut Instance>,
}

impl Propagation<'_, '_> {
    /// Brings the inputs and outputs of these objects up to date, and those of all that they feed.
    pub fn run(mut self, changed: &[Handle]) -> Result<(), Fault> {
        for &object in changed {
            self.update_early_outputs(object)?;
        }
        // A state may be among what has changed, and the order alone would not follow a connection from a state.
        let mut roots = self.connections.listeners(changed);
        roots.retain(|&listener| self.connections.layout(listener).feeds_through());
        roots.extend(changed);
        let order = self.connections.evaluation_order(&roots);
        for &object in &order {
            self.update_outputs(object)?;
        }

        // Objects with no feedthrough get their new inputs last, since no output depends on those.
        let mut listeners = self.connections.listeners(&order);
        listeners.sort();
        listeners.dedup();
        for object in listeners {
            self.instance(object)?.words = self.with_fresh_inputs(object)?;
        }
        Ok(())
    }

    /// The outputs that wait for no input come first, since the order of the objects takes them as known.
    fn update_early_outputs(&mut self, object: Handle) -> Result<(), Fault> {
        if self.connections.layout(object).equations.is_none() {
            return Ok(());
        }
        let words = self.words_of(object);
        self.update(object, words, Layout::compute_early_outputs)
    }

    fn update_outputs(&mut self, object: Handle) -> Result<(), Fault> {
        let words = self.with_fresh_inputs(object)?;
        let connections = self.connections;
        let Instance { layout, assigned, .. } = self.instance(object)?;
        let is_open = |input| {
            let is_assigned = assigned[layout.words(input)] != layout.kind.defaults[layout.words(input)];
            layout.is_awaited(input) && !is_assigned && connections.to_input(object, input).next().is_none()
        };
        let may_lack_inputs = layout.equations.is_some() && layout.input_slots().any(is_open);
        self.update(
            object,
            words,
            if may_lack_inputs { Layout::compute_outputs_so_far } else { Layout::compute_outputs },
        )
    }

    /// Works on a copy of the words, so that an error leaves the object as it was.
    fn update(
        &mut self,
        object: Handle,
        mut words: Vec<f64>,
        compute: fn(&Layout, Moment, Handle, &mut [f64]) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let layout = self.connections.layout(object);
        let world = self.context.world();
        layout.load_columns(&world, object, &mut words);
        let computed = compute(layout, Moment::now(&world), object, &mut words);
        if let Err(fault) = computed.and_then(|()| layout.check_for_nan(&words)) {
            // The engine itself puts the current object's name before an error.
            return Err(if self.is_current(object) { fault } else { fault.within(world.name(object)) });
        }
        if let Some(equations) = &layout.equations {
            equations.store(self.context, object, &words, false);
        }
        self.instance(object)?.words = words;
        Ok(())
    }

    /// A copy of an object's words, with each input made anew from its assigned value and its connections.
    fn with_fresh_inputs(&mut self, object: Handle) -> Result<Vec<f64>, Fault> {
        let connections = self.connections;
        let layout = connections.layout(object);
        let instance = self.instance(object)?;
        let connected_inputs = connections.incoming(object).map(|connection| connection.input);
        instance.overridden = connected_inputs.filter(|&input| !layout.is_summed(input)).collect();

        let mut words = instance.words.clone();
        for input in layout.input_slots() {
            words[layout.words(input)].copy_from_slice(&instance.assigned[layout.words(input)]);
        }
        for Connection { source, output, input } in connections.incoming(object) {
            let values = &self.instance(source)?.words[connections.layout(source).words(output)];
            for (word, &value) in words[layout.words(input)].iter_mut().zip(values) {
                *word = if layout.is_summed(input) { *word + value } else { value };
            }
        }

        for derived in &layout.derived_velocities {
            words[derived.words.clone()].fill(0.0);
        }
        for derivative in derivatives_for(object, connections) {
            let rate = derivative.position.rate(Moment::now(&self.context.world()), &|object| self.words_of(object))?;
            words[derivative.target].copy_from_slice(&rate);
        }
        Ok(words)
    }

    fn instance(&mut self, object: Handle) -> Result<&mut Instance, Fault> {
        let instance = if self.is_current(object) && self.current.is_some() {
            self.current.as_deref_mut()
        } else {
            self.context.object_mut(object)
        };
        instance.ok_or_else(|| "a connected object is gone".into())
    }

    fn words_of(&self, object: Handle) -> Vec<f64> {
        let current = self.current.as_deref().filter(|_| self.is_current(object));
        let instance = current.or_else(|| self.context.world().object(object));
        instance.map(|instance| instance.words.clone()).unwrap_or_default()
    }

    fn is_current(&self, object: Handle) -> bool {
        self.context.handle() == Some(object)
    }
}
