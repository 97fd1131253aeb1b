//! `:run` and `:rewind`, which move the simulated time.

use sdl::{Error, Fault};

use super::Repl;
use crate::console;
use crate::inputs::seconds;
use crate::summary::time;

/// Beyond this, a float no longer tells one step from the next.
const MOST_STEPS: f64 = (1u64 << 53) as f64;

/// `5 s` or `to 5 s`, in seconds.
enum Target {
    By(f64),
    To(f64),
}

impl Repl {
    pub(super) fn go_on(&mut self, argument: &str) -> Result<(), Error> {
        let now = self.run.time();
        let until = match self.target(":run", argument)? {
            Target::By(span) => now + span,
            Target::To(moment) => moment,
        };
        if until < now - self.run.dt() / 2.0 {
            let passed = Fault::from(format!("the time is already {}", time(now)));
            return Err(passed.hint(format!("`:rewind to {}` goes back", time(until))).into());
        }
        self.run.advance_to(until)?;
        Ok(())
    }

    pub(super) fn rewind(&mut self, argument: &str) -> Result<(), Error> {
        let moment = match self.target(":rewind", argument)? {
            Target::By(span) => self.run.time() - span,
            Target::To(moment) => moment,
        };
        self.run.rewind_to(moment)?;

        let now = self.run.time();
        let count_before = self.accepted.len();
        self.accepted.retain(|input| input.began() <= now);
        for input in &mut self.accepted {
            input.rewind_to(now);
        }
        console::tell(match count_before - self.accepted.len() {
            0 => format!("rewound to {}", time(now)),
            1 => format!("rewound to {}; 1 later input is dropped", time(now)),
            dropped => format!("rewound to {}; {dropped} later inputs are dropped", time(now)),
        });
        Ok(())
    }

    fn target(&self, command: &str, argument: &str) -> Result<Target, Error> {
        // A name such as `total` does not start with the word `to`.
        let after_to = argument.strip_prefix("to").filter(|rest| rest.starts_with(|next: char| !next.is_alphabetic()));
        let given = seconds(&self.run.program(), command, after_to.unwrap_or(argument).trim())?;
        if !given.is_finite() || given < 0.0 {
            return Err(Fault::from(format!("`{command}` needs a time of 0 s or more")).into());
        }
        if given / self.run.dt() > MOST_STEPS {
            return Err(Fault::from(format!("{} is more steps than the clock can count", time(given))).into());
        }
        Ok(if after_to.is_some() { Target::To(given) } else { Target::By(given) })
    }
}
