//! What a run tells its host, and the host's side of that.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use sdl_interp::{Host, Sources};
use sdl_sim::engine::World;

use crate::{Diagnostic, Handle, Params, Place, Severity, Value};

/// Something that has happened in a run.
#[derive(Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// The script printed a line.
    Printed(&'a str),
    /// The script logged a row.
    #[non_exhaustive]
    Logged {
        /// The name of the table.
        table: &'a str,
        /// A record.
        row: &'a Value,
    },
    /// An expectation failed, or there was a warning or a run-time error.
    Reported(&'a Diagnostic),
    /// The factory made an object from this typed parameter list.
    #[non_exhaustive]
    Created {
        /// The new object.
        object: Handle,
        /// The name of its type.
        type_name: &'a str,
        /// The arguments in the order written, without the defaults.
        params: &'a Params,
        /// The `create`, if a script asked for it.
        place: Option<Place>,
    },
    /// An object has left the world.
    Destroyed(Handle),
}

/// Stops a run from any thread, within about a millisecond.
#[derive(Clone, Debug, Default)]
pub struct Canceller(Arc<AtomicBool>);

impl Canceller {
    /// Stops the call that is advancing the run, or else the next.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

/// Of what a script prints, this many bytes are kept for a host that has no sink and does not take them.
const KEPT_OUTPUT_BYTES: usize = 16 << 20;

/// The same for diagnostics.
const KEPT_DIAGNOSTICS: usize = 1000;

type Sink = Box<dyn FnMut(&str) + Send>;
type Subscriber = Box<dyn FnMut(f64, &Event) + Send>;

/// The host's end of a run. No checkpoint holds it.
#[derive(Default)]
pub(crate) struct Listener {
    pub sources: Arc<Sources>,
    pub sink: Option<Sink>,
    pub subscribers: Vec<Subscriber>,
    pub canceller: Canceller,
    pub output: String,
    pub diagnostics: Vec<Diagnostic>,
    pub last_error: Option<Diagnostic>,
}

impl Host for Listener {
    fn hear(&mut self, event: sdl_interp::Event<'_>, world: &World) {
        use sdl_interp::Event as Inner;
        let time = world.clock.time();
        match event {
            Inner::Print(line) => {
                self.print(line);
                self.tell(time, &Event::Printed(line));
            }
            Inner::Report(diagnostic) => {
                let diagnostic = Diagnostic::new(diagnostic, &self.sources);
                self.tell(time, &Event::Reported(&diagnostic));
                if self.diagnostics.len() < KEPT_DIAGNOSTICS {
                    self.diagnostics.push(diagnostic.clone());
                }
                if diagnostic.severity() == Severity::Error {
                    self.last_error = Some(diagnostic);
                }
            }
            _ if self.subscribers.is_empty() => {}
            Inner::Log(table, row) => self.tell(time, &Event::Logged { table, row }),
            Inner::Created { object, ty, params, span } => {
                let (type_name, place) =
                    (world.registry().schema(ty).name.as_str(), span.map(|span| Place::new(span, &self.sources)));
                self.tell(time, &Event::Created { object, type_name, params, place });
            }
            Inner::Destroyed(object) => self.tell(time, &Event::Destroyed(object)),
            Inner::Answer(..) => {}
        }
    }

    fn is_cancelled(&self) -> bool {
        self.canceller.0.load(Ordering::Relaxed)
    }
}

impl Listener {
    fn print(&mut self, line: &str) {
        match &mut self.sink {
            Some(sink) => sink(line),
            None if self.output.len() >= KEPT_OUTPUT_BYTES => {}
            None => {
                let kept = &line[..line.floor_char_boundary(KEPT_OUTPUT_BYTES - self.output.len())];
                self.output.extend([kept, "\n"]);
                if self.output.len() >= KEPT_OUTPUT_BYTES {
                    self.output.push_str("[the rest of the output is dropped]\n");
                }
            }
        }
    }

    fn tell(&mut self, time: f64, event: &Event) {
        self.subscribers.iter_mut().for_each(|subscriber| subscriber(time, event));
    }
}
