//! What a run tells its host: events, output, diagnostics and files.

use std::ffi::c_void;

use sdl::{Diagnostic, Event, Format, Severity, Value, View};

use crate::function::UserData;
use crate::guard::{Lent, SdlCode, SdlText, invalid};
use crate::run::{SdlRun, with_run, with_run_into};
use crate::value::SdlValue;

/// What has happened, and so what an event's `text` and `value` are. Ignore a kind that you do not know.
#[repr(C)]
#[expect(clippy::enum_variant_names, reason = "C has one namespace")]
pub enum SdlEventKind {
    /// `text` is the line.
    SdlEventPrinted = 0,
    /// `text` is the table, and `value` the row.
    SdlEventLogged = 1,
    /// `text` is the warning, with its source line.
    SdlEventWarning = 2,
    /// An expectation has failed. `text` is its diagnostic.
    SdlEventFailure = 3,
    /// `text` is the run-time error, with its source line.
    SdlEventError = 4,
    /// `text` is the type, and `value` the object.
    SdlEventCreated = 5,
    /// `text` is the name, and `value` the object.
    SdlEventDestroyed = 6,
    /// `text` is what a model has announced, such as "collision", and `value` a list of the objects.
    SdlEventHappened = 7,
    /// `text` is the `record`, and `value` its sample.
    SdlEventSampled = 8,
    /// An instant is over. `value` is the time of the next.
    SdlEventAdvancing = 9,
}

/// Something that has happened in a run.
#[repr(C)]
pub struct SdlEvent {
    /// The size of this struct in the library, which may be of another release than this header.
    pub size: usize,
    /// An SdlEventKind.
    pub kind: u32,
    /// The simulated time, in seconds.
    pub time: f64,
    /// Never NULL.
    pub text: SdlText,
    pub value: SdlValue,
}

/// Receives events. It is called from inside a call of the run, on that thread, so the run is busy meanwhile.
pub type SdlSubscriber = Option<unsafe extern "C" fn(user: *mut c_void, event: *const SdlEvent)>;

/// A kind of file that a run can write, as the flags of `sdl run` do.
#[repr(C)]
#[expect(clippy::enum_variant_names, reason = "C has one namespace")]
pub enum SdlFormat {
    /// `--trace`
    SdlFormatTrace = 0,
    /// `--csv`
    SdlFormatRecords = 1,
    /// `--report`
    SdlFormatReport = 2,
    /// `--junit`
    SdlFormatJunit = 3,
    /// `--html`
    SdlFormatPage = 4,
}

/// Calls `subscriber` with each event from now on. `user` must last as long as the run.
#[unsafe(no_mangle)]
pub extern "C" fn sdl_run_subscribe(run: *mut SdlRun, subscriber: SdlSubscriber, user: *mut c_void) -> SdlCode {
    with_run(run, |run| {
        let subscriber = subscriber.ok_or_else(|| invalid("`subscriber` is null"))?;
        let user = UserData::new(user);
        run.subscribe(move |world, event| {
            let mut lent = Lent::default();
            if let Some(event) = lend_event(world, event, &mut lent) {
                // SAFETY: the arguments are as `SdlSubscriber` describes them, and `lent` outlives the call.
                unsafe { subscriber(user.pointer(), &event) }
            }
        });
        Ok(())
    })
}

/// The event as C gets it, unless it is of a kind that the header does not have.
fn lend_event(world: &View, event: &Event, lent: &mut Lent) -> Option<SdlEvent> {
    use SdlEventKind::*;
    let mut lend = |kind: SdlEventKind, text: &str, value: Value| SdlEvent {
        size: size_of::<SdlEvent>(),
        kind: kind as u32,
        time: world.time(),
        text: SdlText::lend(text, lent),
        value: SdlValue::lend(&value, lent),
    };
    Some(match *event {
        Event::Printed { line, .. } => lend(SdlEventPrinted, line, Value::None),
        Event::Logged { table, row, .. } => lend(SdlEventLogged, table, row.clone()),
        Event::Reported(diagnostic) => {
            let kind = match diagnostic.severity() {
                Severity::Warning => SdlEventWarning,
                Severity::Failure => SdlEventFailure,
                _ => SdlEventError,
            };
            lend(kind, &diagnostic.to_string(), Value::None)
        }
        Event::Created { object, type_name, .. } => lend(SdlEventCreated, type_name, object.into()),
        Event::Destroyed(object) => lend(SdlEventDestroyed, &world.name(object), object.into()),
        Event::Happened { kind, objects, .. } => lend(SdlEventHappened, kind, objects.to_vec().into()),
        Event::Sampled { record, value, .. } => lend(SdlEventSampled, record, value.into()),
        Event::Advancing { to, .. } => lend(SdlEventAdvancing, "", to.into()),
        _ => return None,
    })
}

/// What the script has printed since this was last called, up to 16 MiB.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdl_run_take_output(run: *mut SdlRun, text: *mut SdlText) -> SdlCode {
    // SAFETY: the header's rule for pointers.
    unsafe { with_run_into(run, text, |run, lent| Ok(SdlText::lend(&run.take_output(), lent))) }
}

/// The same for failed expectations, warnings and errors, up to 1,000, with their source lines.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdl_run_take_diagnostics(run: *mut SdlRun, text: *mut SdlText) -> SdlCode {
    // SAFETY: the header's rule for pointers.
    unsafe { with_run_into(run, text, |run, lent| Ok(SdlText::lend(&rendered(&run.take_diagnostics()), lent))) }
}

pub fn rendered(diagnostics: &[Diagnostic]) -> String {
    diagnostics.iter().map(|diagnostic| format!("{diagnostic}\n\n")).collect()
}

/// Writes a file about all that happens from now on. `format` is an SdlFormat. sdl_run_close_files completes it.
///
/// A path that leads to a map, or to a file that the run is known to read, is SDL_REFUSED.
#[unsafe(no_mangle)]
pub extern "C" fn sdl_run_write(run: *mut SdlRun, format: u32, path: SdlText) -> SdlCode {
    with_run(run, |run| {
        let format = numbered_format(format).ok_or_else(|| invalid(format_args!("{format} is no format")))?;
        let file = run.create_output(path.read("path")?)?;
        run.write(format, file);
        Ok(())
    })
}

fn numbered_format(number: u32) -> Option<Format> {
    let formats = [
        (SdlFormat::SdlFormatTrace, Format::Trace),
        (SdlFormat::SdlFormatRecords, Format::Records),
        (SdlFormat::SdlFormatReport, Format::Report),
        (SdlFormat::SdlFormatJunit, Format::Junit),
        (SdlFormat::SdlFormatPage, Format::Page),
    ];
    formats.into_iter().find_map(|(known, format)| (known as u32 == number).then_some(format))
}

/// Completes and closes the run's files. Call it also after an error.
#[unsafe(no_mangle)]
pub extern "C" fn sdl_run_close_files(run: *mut SdlRun) -> SdlCode {
    with_run(run, |run| Ok(run.close_files()?))
}

/// Writes all that `sdl replay` needs to repeat the run up to now, with what you have created, set and started.
///
/// The settings must have asked for a journal. It refuses the same paths as sdl_run_write.
#[unsafe(no_mangle)]
pub extern "C" fn sdl_run_write_journal(run: *mut SdlRun, path: SdlText) -> SdlCode {
    with_run(run, |run| Ok(run.write_journal(path.read("path")?)?))
}
