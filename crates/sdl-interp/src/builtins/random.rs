//! Functions that draw random numbers. What a seed gives is promised for every release, so no method may change.

use sdl_sim::{Type, Value};

use super::Takes::{List, Quantity};
use super::lists::numbers;
use super::{Builtin, FLOAT, INT, distributions, optional, required};
use crate::check::Call;
use crate::check::effects::Effect;
use crate::typed::Expr;

const BY_INVERSION: &str = "A number or quantity, by inversion.";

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
        parameters: &[
            required("mean", Quantity),
            required("sd", Quantity),
            optional("low", Quantity),
            optional("high", Quantity),
        ],
        effect: Some(Effect::Draws),
        doc: "A normal number or quantity, by the cosine branch of Box-Muller; within bounds, by rejection.",
        body: normal,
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
        name: "lognormal",
        parameters: &[required("mu", FLOAT), required("sigma", FLOAT)],
        effect: Some(Effect::Draws),
        doc: "`exp(normal(mu, sigma))`.",
        body: |call| call.draw(Type::FLOAT, distributions::lognormal),
    },
    Builtin {
        name: "triangular",
        parameters: &[required("low", Quantity), required("mode", Quantity), required("high", Quantity)],
        effect: Some(Effect::Draws),
        doc: BY_INVERSION,
        body: |call| {
            let ty = call.ty(0);
            call.draw(ty, distributions::triangular)
        },
    },
    Builtin {
        name: "weibull",
        parameters: &[required("scale", Quantity), required("shape", FLOAT)],
        effect: Some(Effect::Draws),
        doc: BY_INVERSION,
        body: |call| {
            let ty = call.ty(0);
            call.draw(ty, distributions::weibull)
        },
    },
    Builtin {
        name: "poisson",
        parameters: &[required("mean", FLOAT)],
        effect: Some(Effect::Draws),
        doc: "A count of events.",
        body: |call| call.draw(Type::Int, distributions::poisson),
    },
    Builtin {
        name: "random_int",
        parameters: &[required("low", INT), required("high", INT)],
        effect: Some(Effect::Draws),
        doc: "An `Int`, both ends included.",
        body: |call| call.draw(Type::Int, distributions::whole_number),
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
        parameters: &[required("xs", List), optional("weights", List)],
        effect: Some(Effect::Draws),
        doc: "One element of a list, equally likely unless weighted.",
        body: choose,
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

fn normal(mut call: Call) -> Option<Expr> {
    let ty = call.ty(0);
    if call.arguments[2].is_some() || call.arguments[3].is_some() {
        call.arguments[2].get_or_insert(Expr::float(f64::NEG_INFINITY, call.span));
        call.arguments[3].get_or_insert(Expr::float(f64::INFINITY, call.span));
        return call.draw(ty, distributions::bounded_normal);
    }
    call.draw(ty, |random, [mean, sd]: [f64; 2]| {
        if sd >= 0.0 {
            return Ok(random.normal(mean, sd));
        }
        Err(format!("`normal` needs a deviation of 0 or more, but is given {}", Value::Float(sd)).into())
    })
}

fn choose(call: Call) -> Option<Expr> {
    const EMPTY: &str = "`choose` is given an empty list";
    let element = call.element(0);
    if call.arguments[1].is_none() {
        return call.run_without_reading_all(element, |run| {
            let list = &run.arguments[0];
            let index = run.random().index(list.count());
            Ok(list.item(index).ok_or(EMPTY)?)
        });
    }
    let weight = call.element(1);
    if !weight.is_number() {
        return call.refuse(1, "a list of numbers as its weights");
    }
    call.run_without_reading_all(element, move |run| {
        let list = &run.arguments[0];
        let weights: Vec<f64> = numbers(&run.arguments[1], &weight).collect();
        if list.count() != weights.len() {
            return Err(format!("`choose` is given {} elements but {} weights", list.count(), weights.len()).into());
        }
        if weights.is_empty() {
            return Err(EMPTY.into());
        }
        run.charge(weights.len() as i64);
        let index = distributions::weighted_index(run.random(), &weights)?;
        Ok(list.item(index).ok_or(EMPTY)?)
    })
}
