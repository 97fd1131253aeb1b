//! The system that integrates all continuous objects after each step, and `connect`.

use sdl::{Context, Dimension, Fault, Field, Function, Port, System, Type, Value};

use crate::circuit::{Circuit, Failure};
use crate::integrator::{Integrator, METHODS};
use crate::wiring::{Instances, Wires};

pub fn settings() -> Result<Vec<Field>, Fault> {
    let time = |name| Field::param(name, Type::Number(Dimension::TIME));
    let times = Type::record([time("from"), time("to").default(f64::INFINITY), time("every").default(0.0)]);
    Ok(vec![
        Field::param("integrator", Type::String).default("rk45").one_of(METHODS.map(|(name, _)| name)),
        Field::param("tolerance", Type::FLOAT).default(1e-8).range(1e-14..=1.0),
        Field::param("output_times", Type::list(times)).default(Value::List(Vec::new())),
    ])
}

pub fn functions() -> Vec<Function> {
    let connect = Function::command("connect", |context, arguments| {
        let (from, to): (Port, Port) = (arguments.get("output")?, arguments.get("input")?);
        context.with_system(|mechanics: &mut Mechanics, context| {
            let wiring = mechanics.rewire();
            wiring.connect(&from, &to, &context.world())?;
            let instances = &mut Instances { context, lent: None };
            wiring.refresh(&[to.object], instances).inspect_err(|_| {
                wiring.undo_connect(from.object, to.object);
                _ = wiring.refresh(&[to.object], instances);
            })
        })
    });
    let connect = connect.doc("Joins an output to an input: `connect(spring.force_b, mass.force)`.");
    vec![connect.param(Port::param("output").output()).param(Port::param("input").input())]
}

#[derive(Clone, Default)]
pub struct Mechanics {
    pub wiring: Wires,
    /// Built at the first step after the wiring has changed.
    circuit: Option<Circuit>,
    integrator: Option<Integrator>,
    state: State,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    /// The objects have what the circuit has not.
    #[default]
    Touched,
    Running,
    /// It stands still until something is changed, and does not fail again at every step.
    Failed,
}

impl System for Mechanics {
    const NAME: &'static str = "mechanics";

    /// After the step, so that what a script's `on step` has written counts in it.
    fn after_step(&mut self, context: &mut Context) -> Result<(), Fault> {
        if self.integrator.is_none() {
            let (name, tolerance) =
                (context.world().setting::<String>("integrator")?, context.world().setting("tolerance")?);
            let methods: &'static [_] = &METHODS;
            self.integrator =
                methods.iter().find(|(known, _)| *known == name).map(|(_, method)| Integrator::new(method, tolerance));
        }
        self.integrate(context).map_err(|(object, fault)| {
            self.state = State::Failed;
            fault.within(context.world().name(object))
        })
    }
}

impl Mechanics {
    pub fn touch(&mut self) {
        self.state = State::Touched;
    }

    pub fn rewire(&mut self) -> &mut Wires {
        (self.circuit, self.state) = (None, State::Touched);
        &mut self.wiring
    }

    fn integrate(&mut self, context: &mut Context) -> Result<(), Failure> {
        let Some(integrator) = self.integrator.as_mut().filter(|_| self.state != State::Failed) else { return Ok(()) };
        let (circuit, end, dt) = (
            self.circuit.get_or_insert_with(|| Circuit::new(&self.wiring)),
            context.world().time(),
            context.world().dt(),
        );
        if std::mem::replace(&mut self.state, State::Running) == State::Touched {
            let states = circuit.load(context);
            integrator.start(circuit, states, end - dt)?;
        }
        integrator.advance(circuit, end, dt)?;
        circuit.store(context)
    }
}
