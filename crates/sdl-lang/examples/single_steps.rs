//! A host in the loop: it advances by one step at a time, and reads a field after each. The benchmark times it.

const SCRIPT: &str = "let cart = create SimpleEntity(velocity = (1 m/s, 0 m/s));";

const STEPS: u32 = 2_000_000;

fn main() -> Result<(), sdl::Error> {
    let mut run = sdl::Engine::new().compile("cart.sdl", SCRIPT)?.start(sdl::Settings::default())?;
    let cart: sdl::Handle = run.eval("cart")?;
    let mut furthest = 0.0_f64;
    for _ in 0..STEPS {
        run.advance_steps(1)?;
        furthest = furthest.max(run.get::<sdl::Vec3>(cart, "position")?.x);
    }
    println!("{STEPS} steps, to {furthest:.0} m");
    Ok(())
}
