//! The system that integrates all continuous objects after each step, with its settings and `connect`.

use std::sync::Arc;

use sdl::engine::{Evaluator, World};
use sdl::{Context, Dimension, Fault, Field, Function, Port, System, Type, Value, View};

use crate::connections::Connections;
use crate::integrator::{Integrator, METHODS};
use crate::ode::{Failure, Ode};
use crate::propagate::Propagation;
use crate::scripted::Moment;

pub fn settings() -> Result<Vec<Field>, Fault> {
    let time = |name| Field::param(name, Type::Number(Dimension::TIME));
    let times = Type::record([time("from"), time("to").default(f64::INFINITY), time("every").default(0.0)]);
    Ok(vec![
        Field::param("integrator", Type::String).default("rk45").one_of(METHODS.map(|method| method.name)),
        Field::param("tolerance", Type::FLOAT).default(1e-8).range(1e-14..=1.0),
        Field::param("output_times", Type::list(times)).default(Value::List(Vec::new())),
    ])
}

pub fn functions() -> Vec<Function> {
    let connect = Function::command("connect", |context, arguments| {
        let from = arguments.get("output")?;
        let to = arguments.get("input")?;
        context.with_system(|mechanics: &mut Mechanics, context| mechanics.connect(&from, &to, context))
    });
    vec![
        connect
            .doc("Joins an output to an input: `connect(spring.force_b, mass.force)`.")
            .param(Port::param("output").output())
            .param(Port::param("input").input()),
    ]
}

#[derive(Clone, Default)]
pub struct Mechanics {
    connections: Connections,
    /// Built at the first step after the connections have changed.
    ode: Option<Ode>,
    integrator: Option<Integrator>,
    status: Status,
    /// What has evaluated the equations of scripts in the last step.
    evaluator: Option<Arc<dyn Evaluator>>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Status {
    /// The objects have changed since they were copied into the ODE.
    #[default]
    Stale,
    Running,
    /// Integration stands still until something is changed, so that it does not fail again at every step.
    Failed,
}

impl System for Mechanics {
    const NAME: &'static str = "mechanics";

    /// Integration comes after the step, so that what a script's `on step` has written counts in that same step.
    fn after_step(&mut self, context: &mut Context) -> Result<(), Fault> {
        if self.status == Status::Failed {
            return Ok(());
        }
        let integrator = match &mut self.integrator {
            Some(integrator) => integrator,
            None => self.integrator.insert(integrator_from_settings(&context.world())?),
        };
        let ode = self.ode.get_or_insert_with(|| Ode::new(&self.connections, &context.world()));
        // In the REPL, a function that an equation calls may have been defined again.
        let evaluator = World::of(&context.world()).evaluator.clone();
        let has_new_code =
            evaluator.as_ref().zip(self.evaluator.as_ref()).is_some_and(|(new, old)| !Arc::ptr_eq(new, old));
        self.evaluator = evaluator;
        let is_stale = self.status == Status::Stale || ode.has_silent_writers || has_new_code;
        let outcome = integrate(ode, integrator, is_stale, context);
        self.status = if outcome.is_ok() { Status::Running } else { Status::Failed };
        outcome.map_err(|Failure { object, fault }| fault.within(context.world().name(object)))
    }
}

impl Mechanics {
    pub fn connections(&self) -> &Connections {
        &self.connections
    }

    /// Drops the ODE, which was built from the connections as they are now.
    pub fn connections_mut(&mut self) -> &mut Connections {
        self.ode = None;
        self.status = Status::Stale;
        &mut self.connections
    }

    /// Notes that a field of a continuous object has been written.
    pub fn note_write(&mut self) {
        self.status = Status::Stale;
    }

    fn connect(&mut self, from: &Port, to: &Port, context: &mut Context) -> Result<(), Fault> {
        let connections = self.connections_mut();
        connections.connect(from, to, &context.world())?;
        let propagated = Propagation { connections, context, current: None }.run(&[to.object]);
        if propagated.is_err() {
            connections.undo_connect(from.object, to.object);
            _ = Propagation { connections, context, current: None }.run(&[to.object]);
        }
        propagated
    }
}

fn integrator_from_settings(world: &View) -> Result<Integrator, Fault> {
    let name: String = world.setting("integrator")?;
    let method = METHODS.into_iter().find(|method| method.name == name).ok_or("there is no such integrator")?;
    Ok(Integrator::new(method, world.setting("tolerance")?))
}

/// Takes the objects through the step that has just ended.
fn integrate(ode: &mut Ode, integrator: &mut Integrator, is_stale: bool, context: &mut Context) -> Result<(), Failure> {
    let end = Moment::now(&context.world());
    let dt = context.world().dt();
    if is_stale {
        let states = ode.load(context);
        integrator.restart(ode, states, end.at(end.time - dt))?;
    }
    integrator.advance(ode, end, dt)?;
    ode.store(context)
}
