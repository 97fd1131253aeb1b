//! A model library that goes wrong in each way that Rust allows.

extern crate sdl_plugin as sdl;

sdl::export!(Stepper, Source);

#[derive(Clone, sdl::Object)]
struct Stepper {
    #[param]
    fault: String,
    #[field]
    level: f64,
}

impl sdl::Model for Stepper {
    fn step(&mut self, time: f64, _dt: f64) -> Result<(), sdl::Fault> {
        match &*self.fault {
            "error" => return Err(format!("it has jammed at {time} s").into()),
            "panic" => panic!("a gear is missing"),
            "nan" => self.level = f64::NAN,
            _ => self.fault = "long".repeat(100),
        }
        Ok(())
    }
}

#[derive(Clone, sdl::Object)]
struct Source {
    #[field(output)]
    level: f64,
}

impl sdl::Model for Source {
    fn outputs(&mut self, time: f64) {
        assert!(time < 0.5, "it has run dry");
    }
}
