//! A chain of masses on damped springs in three dimensions, held at the origin, under RK4.
use std::array::from_fn;
use std::hint::black_box;

/// The position, and then the velocity.
type State = [f64; 6];

#[derive(Clone, Copy)]
struct Link {
    mass: f64,
    stiffness: f64,
    relaxed_length: f64,
    damping: f64,
}

/// The force on end B.
fn force(link: &Link, a: &State, b: &State) -> [f64; 3] {
    let way: [f64; 3] = from_fn(|axis| a[axis] - b[axis]);
    let length = way.iter().map(|part| part * part).sum::<f64>().sqrt();
    let inverse = if length > 0.0 { length.recip() } else { 0.0 };
    let growth: f64 = (0..3).map(|axis| (a[3 + axis] - b[3 + axis]) * way[axis] * inverse).sum();
    let tension = link.stiffness * (length - link.relaxed_length) + link.damping * growth;
    way.map(|part| part * inverse * tension)
}

fn evaluate(links: &[Link], states: &[State], rates: &mut [State]) {
    let mut before = force(&links[0], &[0.0; 6], &states[0]);
    for (i, (state, rate)) in states.iter().zip(rates).enumerate() {
        let after = states.get(i + 1).map_or([0.0; 3], |next| force(&links[i + 1], state, next));
        for axis in 0..3 {
            rate[axis] = state[3 + axis];
            rate[3 + axis] = (before[axis] - after[axis]) / links[i].mass;
        }
        before = after;
    }
}

fn main() {
    let (n, steps, dt) = black_box((1_000_usize, 2_000, 0.01));
    let links = black_box(vec![Link { mass: 1.0, stiffness: 100.0, relaxed_length: 0.9, damping: 2.0 }; n]);
    let mut states: Vec<State> =
        (0..n).map(|i| [(i + 1) as f64, (i % 3) as f64 * 0.1, (i % 5) as f64 * 0.1, 0.0, 0.0, 0.0]).collect();
    let (mut trial, mut rates) = (states.clone(), [(); 4].map(|()| states.clone()));
    for _ in 0..steps {
        evaluate(&links, &states, &mut rates[0]);
        for (stage, length) in [dt / 2.0, dt / 2.0, dt].into_iter().enumerate() {
            let sums = states.as_flattened().iter().zip(rates[stage].as_flattened());
            trial.as_flattened_mut().iter_mut().zip(sums).for_each(|(own, (state, rate))| *own = state + length * rate);
            evaluate(&links, &trial, &mut rates[stage + 1]);
        }
        let [a, b, c, d] = rates.each_ref().map(|rates| &rates.as_flattened()[..6 * n]);
        for (i, state) in states.as_flattened_mut()[..6 * n].iter_mut().enumerate() {
            *state += dt / 6.0 * (a[i] + 2.0 * (b[i] + c[i]) + d[i]);
        }
    }
    println!("masses={n} mean_x={:.3}", states.iter().map(|state| state[0]).sum::<f64>() / n as f64);
}
