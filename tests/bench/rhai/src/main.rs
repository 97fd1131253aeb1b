//! Runs a Rhai script for the benchmark.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut engine = rhai::Engine::new();
    engine.register_fn("fixed", |number: f64, decimals: i64| format!("{number:.*}", decimals as usize));
    Ok(engine.run_file(std::env::args().nth(1).ok_or("usage: rhai-peer SCRIPT")?.into())?)
}
