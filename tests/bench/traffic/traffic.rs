//! IDM on one lane. All vehicles read the old state; then v += a*dt, x += v*dt.
//! Vehicle 0 leads on a free road; x is the front bumper.
use std::hint::black_box;

const V0: f64 = 30.0;
const HEADWAY: f64 = 1.5;
const ACCEL: f64 = 1.0;
const DECEL: f64 = 1.5;
const MIN_GAP: f64 = 2.0;
const LENGTH: f64 = 5.0;

fn free_road(v: f64) -> f64 {
    let r = v / V0;
    1.0 - (r * r) * (r * r)
}

fn interaction(v: f64, leader_v: f64, gap: f64) -> f64 {
    let braking = v * (v - leader_v) / (2.0 * (ACCEL * DECEL).sqrt());
    let r = (MIN_GAP + (v * HEADWAY + braking).max(0.0)) / gap;
    r * r
}

fn main() {
    let (n, steps, dt) = black_box((2_000_usize, 3_000, 0.1));
    let mut x: Vec<f64> = (0..n).map(|i| LENGTH + 40.0 * (n - 1 - i) as f64).collect();
    let mut v = vec![20.0; n];
    let mut a = vec![0.0; n];
    for _ in 0..steps {
        a[0] = ACCEL * free_road(v[0]);
        for i in 1..n {
            let gap = x[i - 1] - x[i] - LENGTH;
            a[i] = ACCEL * (free_road(v[i]) - interaction(v[i], v[i - 1], gap));
        }
        for i in 0..n {
            v[i] = (v[i] + a[i] * dt).max(0.0);
            x[i] += v[i] * dt;
        }
    }
    println!("vehicles={n} mean_speed={:.2}", v.iter().sum::<f64>() / n as f64);
}
