//! The continuous types that scripts declare. Their objects are [`Instance`]s too.
//!
//! Only the inputs live in the instance. Its other words are copies of the object's columns: they are loaded before an
//! equation is evaluated, and the results are stored back.

use sdl::engine::{Equations, Evaluation, Formula, Placement, World};
use sdl::{Fault, Handle, ObjectType, Role, View};
use sdl_plugin::loader::{Kind, Slot};

use crate::instance::Instance;
use crate::layout::Layout;

pub fn native_part(equations: Equations) -> ObjectType {
    let mut ty = ObjectType::new("");
    let mut defaults = vec![0.0; equations.size];
    let mut slots = Vec::new();
    for port in &equations.ports {
        let slot = Slot::in_words(port.field.clone(), port.words.clone());
        if port.field.role() == Some(Role::Input) {
            ty = ty.field(port.field.clone());
            if let Some(default) = port.field.default_value() {
                slot.set(&mut defaults, default);
            } else if port.field.computation().is_some() {
                // No value equals this, so an order of battle always keeps what is assigned.
                defaults[port.words.clone()].fill(f64::NAN);
            }
        }
        slots.push(slot);
    }
    let layout = Layout::new(Kind::without_functions(defaults, slots)).with_equations(equations);
    ty.held_by(Instance::new(layout), true)
}

/// When and where equations are evaluated.
#[derive(Clone, Copy)]
pub struct Moment<'a> {
    pub world: &'a World,
    pub time: f64,
}

impl<'a> Moment<'a> {
    pub fn now(world: &View<'a>) -> Self {
        Self { world: World::of(world), time: world.time() }
    }

    pub fn at(self, time: f64) -> Self {
        Self { time, ..self }
    }

    pub fn evaluate(
        self,
        equations: &Equations,
        formulas: &[Formula],
        objects: &[Placement],
        words: &mut [f64],
    ) -> Result<(), (Handle, Fault)> {
        Evaluation { world: self.world, equations, formulas, time: self.time, objects }.run(words)
    }
}

/// These work on one object of any continuous type.
impl Layout {
    pub fn compute_outputs(&self, moment: Moment, object: Handle, words: &mut [f64]) -> Result<(), Fault> {
        let Some(equations) = &self.equations else { return self.kind.outputs(words, moment.time) };
        self.compute_early_outputs(moment, object, words)?;
        evaluate_one(moment, equations, &equations.late_outputs, object, words)
    }

    /// The same, for an object that may lack some inputs still, as a spring does until both ends are connected.
    ///
    /// An output that has no value then reads as zero. If that lasts until the next step, it is an error there.
    pub fn compute_outputs_so_far(&self, moment: Moment, object: Handle, words: &mut [f64]) -> Result<(), Fault> {
        let Some(equations) = &self.equations else { return self.kind.outputs(words, moment.time) };
        self.compute_early_outputs(moment, object, words)?;
        for output in equations.late_outputs.chunks(1) {
            let is_computed = evaluate_one(moment, equations, output, object, words).is_ok();
            let result = &mut words[output[0].result.clone()];
            if !is_computed || !result.iter().all(|number| number.is_finite()) {
                result.fill(0.0);
            }
        }
        Ok(())
    }

    /// Computes those outputs of a script's type that depend on no input.
    pub fn compute_early_outputs(&self, moment: Moment, object: Handle, words: &mut [f64]) -> Result<(), Fault> {
        let Some(equations) = &self.equations else { return Ok(()) };
        evaluate_one(moment, equations, &equations.early_outputs, object, words)
    }

    /// Puts the rate of each state into `rates`, at the state's own words.
    pub fn compute_rates(
        &self,
        moment: Moment,
        object: Handle,
        words: &mut [f64],
        rates: &mut [f64],
    ) -> Result<(), Fault> {
        let Some(equations) = &self.equations else { return self.kind.rates(words, moment.time, rates) };
        evaluate_one(moment, equations, &equations.rates, object, words)?;
        for rate in &equations.rates {
            rates[rate.subject.clone()].copy_from_slice(&words[rate.result.clone()]);
        }
        Ok(())
    }

    /// Brings the copies of a scripted object's columns up to date.
    pub fn load_columns(&self, world: &View, object: Handle, words: &mut [f64]) {
        if let Some(equations) = &self.equations {
            equations.load(world, object, words);
        }
    }
}

fn evaluate_one(
    moment: Moment,
    equations: &Equations,
    formulas: &[Formula],
    object: Handle,
    words: &mut [f64],
) -> Result<(), Fault> {
    moment.evaluate(equations, formulas, &[Placement { object, start: 0 }], words).map_err(|(_, fault)| fault)
}
