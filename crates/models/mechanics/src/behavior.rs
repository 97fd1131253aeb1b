//! What a continuous object, or one of a library's type, does when it is created, stepped, written, destroyed and saved.

use sdl::{Behavior, Context, Fault, Handle, ObjectType, Role, Step, View, Wiring};
use sdl_plugin::loader::Kind;

use crate::instance::{Instance, Pose};
use crate::layout::Layout;
use crate::propagate::Propagation;
use crate::scripted::Moment;
use crate::system::Mechanics;

/// The object type for one of a library's types.
pub fn object_type(kind: Kind) -> ObjectType {
    type_with_layout(Layout::new(kind))
}

pub fn type_with_layout(layout: Layout) -> ObjectType {
    let kind = &layout.kind;
    let base = if kind.is_perceivable { "Perceivable" } else { "Object" };
    let mut ty = ObjectType::new(&kind.name).doc(&kind.doc).base(base);
    for slot in &kind.slots {
        ty = ty.field(slot.field.clone());
    }
    let steps = kind.has_a_step() || layout.is_continuous();
    ty.held_by(Instance::new(layout), steps)
}

impl Behavior for Instance {
    fn init(&mut self, context: &mut Context) -> Result<(), Fault> {
        let own = context.handle().ok_or("this needs an object")?;
        let position = context.world().position(own).unwrap_or_default();
        let heading = context.world().heading(own).unwrap_or_default();
        let pose = self.call(Pose { position, heading }, Kind::init)?;
        if self.layout.kind.is_perceivable {
            context.place(own, pose.position, pose.heading)?;
        }
        if self.layout.is_continuous() {
            let world = context.world();
            self.layout.load_columns(&world, own, &mut self.words);
            self.layout.compute_outputs_so_far(Moment::now(&world), own, &mut self.words)?;
            self.layout.check_for_nan(&self.words)?;
            if let Some(equations) = &self.layout.equations {
                equations.store(context, own, &self.words, false);
            }
            context.system::<Mechanics>()?.connections_mut().add(own, self.layout.clone());
        }
        Ok(())
    }

    fn step(&mut self, step: &mut Step) -> Result<(), Fault> {
        if !self.layout.kind.has_a_step() {
            return Ok(());
        }
        let pose = Pose { position: step.position(), heading: step.heading() };
        let pose = self.call(pose, |kind, words| kind.step(words, step.time(), step.dt()))?;
        if self.layout.kind.is_perceivable {
            step.set_position(pose.position)?;
            step.set_heading(pose.heading)?;
        }
        Ok(())
    }

    fn written(&mut self, context: &mut Context, field: &str) -> Result<(), Fault> {
        if !self.layout.is_continuous() {
            return Ok(());
        }
        let slot = self.layout.slot(field);
        // The equations of a script may read any field, and a library's functions only those of its struct.
        let Some(own) = context.handle().filter(|_| slot.is_some() || self.layout.equations.is_some()) else {
            return Ok(());
        };
        if slot.is_some_and(|slot| self.layout.has_role(slot, Role::Output)) {
            return Err(format!("cannot assign `{field}`, which is an output").into());
        }
        context.with_system(|mechanics: &mut Mechanics, context| {
            if let Some(slot) = slot
                && let Some(connection) = mechanics.connections().to_input(own, slot).next()
                && !self.layout.is_summed(slot)
            {
                let source = mechanics.connections().describe(connection.source, connection.output, &context.world());
                let fault = Fault::from(format!("cannot assign `{field}`, which is connected to {source}"));
                return Err(fault.hint("only a force input takes both"));
            }
            mechanics.note_write();
            Propagation { connections: mechanics.connections(), context, current: Some(self) }.run(&[own])
        })
    }

    fn destroyed(&mut self, context: &mut Context) {
        if self.layout.is_continuous()
            && let Some(own) = context.handle()
        {
            // Destruction cannot be refused. If a listener's library fails here, it fails again in the next step.
            _ = context.with_system(|mechanics: &mut Mechanics, context| {
                let listeners = mechanics.connections_mut().remove(own);
                Propagation { connections: mechanics.connections(), context, current: None }.run(&listeners)
            });
        }
    }

    fn wiring(&self, world: &View, own: Handle) -> Vec<Wiring> {
        let Some(connections) = world.system::<Mechanics>().map(Mechanics::connections) else { return Vec::new() };
        let mut wiring = Vec::new();
        for input in self.layout.input_slots() {
            let slot = &self.layout.kind.slots[input];
            if self.assigned[slot.words()] != self.layout.kind.defaults[slot.words()] {
                wiring.push(Wiring::Assign(connections.port(own, input), slot.get(&self.assigned)));
            }
        }
        for connection in connections.incoming(own) {
            let output = connections.port(connection.source, connection.output);
            wiring.push(Wiring::Connect(output, connections.port(own, connection.input)));
        }
        wiring
    }
}
