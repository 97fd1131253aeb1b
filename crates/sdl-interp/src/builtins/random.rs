//! Functions that draw random numbers. What a seed gives is promised for every release, so no method may change.

use sdl_sim::{Type, Value};

use super::Takes::{List, Quantity};
use super::{Builtin, FLOAT, required};
use crate::check::effects::Effect;

pub const BUILTINS: &[Builtin] = &[
    Builtin {
        name: "uniform",
        parameters: &[required("a", Quantity), required("b", Quantity)],
        effect: Some(Effect::Draws),
        doc: "A number or quantity between the two, by scaling a 53-bit fraction.",
        body: |call| {
            let ty = call.ty(0);
            call.draw(ty, |random, [a, b]: [f64; 2]| {
                if a <= b && (b - a).is_finite() {
                    return Ok(random.uniform(a, b));
                }
                let [a, b] = [a, b].map(Value::Float);
                Err(format!("`uniform` needs two finite bounds, the lower first, but is given {a} and {b}").into())
            })
        },
    },
    Builtin {
        name: "normal",
        parameters: &[required("mean", Quantity), required("sd", Quantity)],
        effect: Some(Effect::Draws),
        doc: "A normally distributed number or quantity, by the cosine branch of Box-Muller.",
        body: |call| {
            let ty = call.ty(0);
            call.draw(ty, |random, [mean, sd]: [f64; 2]| {
                if sd >= 0.0 {
                    return Ok(random.normal(mean, sd));
                }
                Err(format!("`normal` needs a deviation of 0 or more, but is given {}", Value::Float(sd)).into())
            })
        },
    },
    Builtin {
        name: "exponential",
        parameters: &[required("mean", Quantity)],
        effect: Some(Effect::Draws),
        doc: "An exponentially distributed number or quantity, by inversion.",
        body: |call| {
            let ty = call.ty(0);
            call.draw(ty, |random, [mean]: [f64; 1]| {
                if mean >= 0.0 {
                    return Ok(random.exponential(mean));
                }
                Err(format!("`exponential` needs a mean of 0 or more, but is given {}", Value::Float(mean)).into())
            })
        },
    },
    Builtin {
        name: "chance",
        parameters: &[required("p", FLOAT)],
        effect: Some(Effect::Draws),
        doc: "`true` with the probability `p`.",
        body: |call| {
            call.draw(Type::Bool, |random, [p]: [f64; 1]| {
                if p.is_nan() {
                    return Err("`chance` needs a probability, but is given NaN".into());
                }
                Ok(random.chance(p))
            })
        },
    },
    Builtin {
        name: "choose",
        parameters: &[required("xs", List)],
        effect: Some(Effect::Draws),
        doc: "One element of a list, all equally likely.",
        body: |call| {
            let element = call.element(0);
            call.run_without_reading_all(element, |run| {
                let list = &run.arguments[0];
                let index = run.random().index(list.count());
                Ok(list.item(index).ok_or("`choose` is given an empty list")?)
            })
        },
    },
    Builtin {
        name: "shuffled",
        parameters: &[required("xs", List)],
        effect: Some(Effect::Draws),
        doc: "A copy of a list in random order, by Fisher-Yates.",
        body: |call| {
            let ty = call.ty(0);
            call.run_without_reading_all(ty, |run| {
                let mut items: Vec<_> = run.arguments[0].items().collect();
                for last in (1..items.len()).rev() {
                    items.swap(last, run.random().index(last + 1));
                }
                run.charge(4 * items.len() as i64);
                Ok(items.into_iter().collect())
            })
        },
    },
];
