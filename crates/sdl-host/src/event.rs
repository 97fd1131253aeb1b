//! What a run tells its host, and the host's side of that.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use sdl_interp::{Host, Machine, Moment, Sources};

use crate::ancestry::Ancestry;
use crate::files::DataFiles;
use crate::history::History;
use crate::output::Output;
use crate::{Diagnostic, Handle, Params, Place, Settings, Value, View};

/// Something that has happened in a run.
#[derive(Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// The script printed a line.
    #[non_exhaustive]
    Printed {
        /// Without its end.
        line: &'a str,
        /// The `print`, unless native code has printed it.
        place: Option<Place>,
    },
    /// A `record` has taken its sample. If an input reopens the instant, it takes another in place of this one.
    #[non_exhaustive]
    Sampled {
        /// Its name.
        record: &'a str,
        /// In SI.
        value: f64,
    },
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
    /// A model has announced something.
    #[non_exhaustive]
    Happened {
        /// What, such as `"collision"`.
        kind: &'a str,
        /// To whom.
        objects: &'a [Handle],
    },
    /// An instant is over, and the clock is about to move. A subscriber that sleeps here paces the run.
    #[non_exhaustive]
    Advancing {
        /// The time of the next instant, in seconds. It is more than a step away if nothing can happen before.
        to: f64,
    },
}

/// Stops a run from any thread, within about a millisecond.
#[derive(Clone, Debug, Default)]
pub struct Canceller(Arc<AtomicBool>);

impl Canceller {
    /// Ends the run, in the call that is advancing it or else in the next. An interactive run only pauses.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether it has been told to cancel.
    pub fn is_set(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    /// Says whether it was set.
    pub(crate) fn reset(&self) -> bool {
        self.0.swap(false, Ordering::Relaxed)
    }
}

/// Of what a script prints, this many bytes are kept for a host that has no sink and does not take them.
const KEPT_OUTPUT_BYTES: usize = 16 << 20;

/// The same for diagnostics.
const KEPT_DIAGNOSTICS: usize = 1000;

type Sink = Box<dyn FnMut(&str) + Send>;
type ReportSink = Box<dyn FnMut(&Diagnostic) + Send>;
type Subscriber = Box<dyn FnMut(&View, &Event) + Send>;

/// Who hears of events.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Audience {
    Everyone,
    /// A resumed run is catching up with its journal, and its files are to hold the whole run.
    Files,
    /// A rewind is bringing the run back to where it has been before.
    Nobody,
}

/// The host's end of a run.
pub(crate) struct Listener {
    pub sink: Option<Sink>,
    pub report_sink: Option<ReportSink>,
    pub subscribers: Vec<Subscriber>,
    pub outputs: Vec<Output>,
    pub canceller: Canceller,
    pub output: String,
    pub diagnostics: Vec<Diagnostic>,
    pub audience: Audience,
    pub flushes_each_instant: bool,
    /// The `record`s that the inputs of a journal will start, which need their columns from the beginning.
    pub later_records: Vec<String>,
    pub is_replaying: bool,
    // A checkpoint holds the rest.
    pub settings: Settings,
    pub data_files: DataFiles,
    pub history: Option<History>,
    pub ancestry: Ancestry,
}

impl Host for Listener {
    fn on_event(&mut self, event: sdl_interp::Event<'_>, machine: &Machine) {
        use sdl_interp::Event as Inner;
        if let (Inner::Advancing(_), Some(history)) = (&event, &mut self.history) {
            history.checkpoint_if_due(machine);
        }
        let world = machine.world();
        let sources = &machine.program().sources;
        let view = &world.view();
        match event {
            _ if self.audience == Audience::Nobody => {}
            Inner::Print(line, span) => {
                self.print(line);
                self.tell(view, &Event::Printed { line, place: span.map(|span| Place::new(span, sources)) });
            }
            Inner::Report(diagnostic) => self.report(view, diagnostic.clone(), sources),
            _ if self.subscribers.is_empty() && self.outputs.is_empty() => {}
            Inner::Sample(record, value) => self.tell(view, &Event::Sampled { record, value }),
            Inner::Log(table, row) => {
                self.tell(view, &Event::Logged { table, row: &self.ancestry.stamp_all(row.clone()) })
            }
            Inner::Created { object, ty, params, span } => {
                let (type_name, place) =
                    (world.registry().schema(ty).name.as_str(), span.map(|span| Place::new(span, sources)));
                let params = &*self.ancestry.stamp_params(params);
                self.tell(view, &Event::Created { object: self.ancestry.stamp(object), type_name, params, place });
            }
            Inner::Destroyed(object) => self.tell(view, &Event::Destroyed(self.ancestry.stamp(object))),
            Inner::Happened(kind, objects) => {
                let objects: Vec<_> = objects.iter().map(|&object| self.ancestry.stamp(object)).collect();
                self.tell(view, &Event::Happened { kind, objects: &objects });
            }
            Inner::Advancing(count) => self.tell(view, &Event::Advancing { to: world.clock.time_at(count) }),
        }
    }

    /// A rewind cannot be stopped half-way.
    fn cancellation(&self) -> &AtomicBool {
        static NEVER: AtomicBool = AtomicBool::new(false);
        if self.audience == Audience::Nobody { &NEVER } else { &self.canceller.0 }
    }

    fn interrupts(&mut self, moment: Moment, machine: &Machine) -> bool {
        let is_cancelled = self.is_cancelled();
        match &mut self.history {
            Some(history) if self.is_replaying && history.interruptions.contains(&moment) => true,
            Some(history) if is_cancelled && machine.is_interactive() && !self.is_replaying => {
                history.interruptions.push(moment);
                self.canceller.reset()
            }
            _ => is_cancelled,
        }
    }
}

impl Listener {
    pub fn new(settings: Settings, data_files: DataFiles) -> Self {
        Self {
            sink: None,
            report_sink: None,
            subscribers: Vec::new(),
            outputs: Vec::new(),
            canceller: Canceller::default(),
            output: String::new(),
            diagnostics: Vec::new(),
            audience: Audience::Everyone,
            flushes_each_instant: false,
            later_records: Vec::new(),
            is_replaying: false,
            settings,
            data_files,
            history: None,
            ancestry: Ancestry::default(),
        }
    }

    pub fn report(&mut self, view: &View, diagnostic: sdl_syntax::Diagnostic, sources: &Sources) {
        let diagnostic = Diagnostic::new(diagnostic, sources);
        self.tell(view, &Event::Reported(&diagnostic));
        match &mut self.report_sink {
            _ if self.audience != Audience::Everyone => {}
            Some(sink) => sink(&diagnostic),
            None if self.diagnostics.len() < KEPT_DIAGNOSTICS => self.diagnostics.push(diagnostic),
            None => {}
        }
    }

    fn print(&mut self, line: &str) {
        match &mut self.sink {
            _ if self.audience != Audience::Everyone => {}
            Some(sink) => sink(line),
            None if self.output.len() >= KEPT_OUTPUT_BYTES => {}
            None => {
                let kept = &line[..line.floor_char_boundary(KEPT_OUTPUT_BYTES - self.output.len())];
                self.output.extend([kept, "\n"]);
                if kept.len() < line.len() || self.output.len() >= KEPT_OUTPUT_BYTES {
                    self.output.push_str("[the rest of the output is dropped]\n");
                }
            }
        }
    }

    fn tell(&mut self, view: &View, event: &Event) {
        for output in &mut self.outputs {
            output.hear(view, event);
            // This comes before the subscribers, since one of them may sleep until the next instant is due.
            if self.flushes_each_instant && matches!(event, Event::Advancing { .. }) {
                output.flush();
            }
        }
        if self.audience == Audience::Everyone {
            for subscriber in &mut self.subscribers {
                subscriber(view, event);
            }
        }
    }
}
