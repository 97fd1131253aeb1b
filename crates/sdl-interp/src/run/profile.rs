//! The profiler, which samples what a run is doing. It is the one part of a run that reads the wall clock.

use std::cmp::Reverse;
use std::sync::{Arc, Weak};
use std::thread;
use std::time::{Duration, Instant};

use sdl_sim::Fault;
use sdl_sim::engine::Map;
use sdl_syntax::Span;

use super::Machine;
use super::profile_reasons::{CAPTURES_DATA, reason_for_dropping_out};
use super::tree::{Role, TaskId};
use crate::bytecode::{DriverCall, Op};
use crate::vm::batch::FEWEST_LANES;
use crate::vm::probe::{Activity, Probe, Usage};

/// Short enough for a run of a tenth of a second to get hundreds of samples, and long enough not to slow it.
const SAMPLING_INTERVAL: Duration = Duration::from_micros(250);

/// Where a run's time has gone. Both lists start with what has taken the most.
pub struct Profile {
    /// Each moment of the run belongs to one of these.
    pub parts: Vec<Part>,
    /// A line's time leaves out that of the script's functions which it calls.
    pub lines: Vec<(Line, Duration)>,
}

pub struct Part {
    pub subject: Subject,
    pub time: Duration,
    /// The steps of single objects, or the tests of single conditions.
    pub count: u64,
    /// How many of those have run in batches. It is `None` where there is no script code to batch.
    pub batched: Option<u64>,
    pub hindrance: Option<Hindrance>,
}

pub enum Subject {
    Type(String),
    System(&'static str),
    /// All the monitors that one statement has started, with their bodies.
    Monitor(Option<Line>),
    Tasks,
    Other,
}

/// What has kept the most objects or conditions of a part out of batches.
pub struct Hindrance {
    pub line: Option<Line>,
    pub reason: String,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Line {
    pub file: String,
    pub number: usize,
    pub text: String,
}

impl Machine {
    /// Profiles the rest of the run. Its objects then step on one thread, since there is one place to sample.
    pub fn start_profile(&mut self) -> Result<(), Fault> {
        let probe = Arc::new(Probe::default());
        let watched = Arc::downgrade(&probe);
        let started = thread::Builder::new().spawn(move || sample_until_dropped(&watched));
        started.map_err(|error| format!("cannot start the profiler's thread: {error}"))?;
        self.memory.probe = Some(probe);
        self.execution.use_one_thread();
        Ok(())
    }

    /// The profile so far, if one has been started.
    pub fn profile(&self) -> Option<Profile> {
        let notes = self.memory.probe.as_ref()?.notes().clone();
        let mut parts: Vec<_> = notes.activities.iter().map(|(&activity, usage)| self.part(activity, usage)).collect();
        parts.sort_by_key(|part| Reverse(part.time));

        let mut time_by_line: Map<Line, Duration> = Map::default();
        for (&address, &time) in &notes.time_by_address {
            if let Some(line) = self.line_of(address) {
                *time_by_line.entry(line).or_default() += time;
            }
        }
        let mut lines: Vec<_> = time_by_line.into_iter().collect();
        lines.sort_by_key(|&(_, time)| Reverse(time));
        Some(Profile { parts, lines })
    }

    /// Tells the profiler that a task is about to run. A monitor's body counts as part of that monitor.
    #[cold]
    pub(super) fn enter_task(&mut self, task: TaskId) {
        let tree = &mut self.tasks.tree;
        let is_a_body = tree.get(task).is_some_and(|node| node.role == Role::Body);
        let monitor = tree.parent(task).filter(|_| is_a_body).and_then(|parent| tree.monitor_mut(parent));
        let activity = monitor.map_or(Activity::Tasks, |monitor| Activity::Monitor(monitor.address));
        self.memory.enter(activity, 0);
    }

    fn part(&self, activity: Activity, usage: &Usage) -> Part {
        let (subject, has_code_to_batch) = match activity {
            Activity::Step(ty) => {
                let name = self.world.registry().schema(ty).name.as_str().to_owned();
                (Subject::Type(name), !self.program.code.classes[ty.0 as usize].steps.is_empty())
            }
            Activity::System(name) => (Subject::System(name), false),
            Activity::Monitor(address) => (Subject::Monitor(self.line_of(address)), usage.count > 0),
            Activity::Tasks => (Subject::Tasks, false),
            Activity::Other => (Subject::Other, false),
        };
        Part {
            subject,
            time: usage.time,
            count: usage.count,
            batched: has_code_to_batch.then_some(usage.batched),
            hindrance: if has_code_to_batch { self.hindrance(activity, usage) } else { None },
        }
    }

    fn hindrance(&self, activity: Activity, usage: &Usage) -> Option<Hindrance> {
        if let Some((&address, _)) = usage.dropouts.iter().max_by_key(|&(_, lanes)| lanes) {
            let reason = reason_for_dropping_out(&self.program.code, self.world.registry(), address);
            return Some(Hindrance { line: self.line_of(address), reason });
        }
        // With so few, one by one is as fast, so there is nothing to mend.
        if usage.most_at_once < FEWEST_LANES {
            return None;
        }
        let Activity::Monitor(address) = activity else { return None };
        let code = &self.program.code;
        let Op::CallDriver { site, .. } = code.ops[address as usize] else { return None };
        let site = &code.driver_calls[site as usize];
        let captures_data = matches!(site.call, DriverCall::Watch(_)) && site.data > 0;
        captures_data.then(|| Hindrance { line: self.line_of(address), reason: CAPTURES_DATA.into() })
    }

    fn line_of(&self, address: u32) -> Option<Line> {
        // The first op is the `End` of every task, and stands for no code at all.
        if address == 0 {
            return None;
        }
        let code = &self.program.code;
        let span = code.span(address).or_else(|| code.branch_spans.get(&address).copied());
        let Span { file, start, .. } = self.program.sources.original(span.or_else(|| code.span_near(address))?);
        let source = self.program.sources.get(file);
        let (number, line_start) = source.line_at(start as usize);
        let text = source.text[line_start..].lines().next().unwrap_or_default();
        Some(Line { file: source.name.to_string(), number, text: text.trim().into() })
    }
}

fn sample_until_dropped(probe: &Weak<Probe>) {
    let mut last_sample = Instant::now();
    loop {
        thread::sleep(SAMPLING_INTERVAL);
        let Some(probe) = probe.upgrade() else { return };
        let now = Instant::now();
        probe.sample(now - last_sample);
        last_sample = now;
    }
}
