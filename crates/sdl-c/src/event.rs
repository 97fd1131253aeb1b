//! What a run tells its host: events, output, diagnostics and files.

use std::ffi::c_void;
use std::fs::File;

use sdl::{Diagnostic, Error, Event, Fault, Format, Severity, Value};

use crate::function::User;
use crate::guard::{Lent, SdlCode, SdlText, invalid};
use crate::run::{SdlRun, act, ask};
use crate::value::SdlValue;

/// What has happened, and so what an event's `text` and `value` are. Pass over a kind that you do not know.
#[repr(C)]
#[expect(clippy::enum_variant_names, reason = "C has one namespace")]
pub enum SdlEventKind {
    /// `text` is the line.
    SdlEventPrinted = 0,
    /// `text` is the table, and `value` the row.
    SdlEventLogged = 1,
    /// `text` is the diagnostic, as in the next two.
    SdlEventWarning = 2,
    /// An expectation has failed.
    SdlEventFailure = 3,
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
    /// The size that the library has for this struct.
    pub size: usize,
    /// An SdlEventKind.
    pub kind: u32,
    /// The simulated time, in seconds.
    pub time: f64,
    /// Never NULL.
    pub text: SdlText,
    pub value: SdlValue,
}

/// It is called on the thread that is in a call of the run, which is busy meanwhile.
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
    use SdlEventKind::*;
    act(run, |run| {
        let (subscriber, user) = (subscriber.ok_or_else(|| invalid("`subscriber` is null"))?, User(user));
        run.subscribe(move |world, event| {
            let (kind, text, value) = match *event {
                Event::Printed { line, .. } => (SdlEventPrinted, line.into(), Value::None),
                Event::Logged { table, row, .. } => (SdlEventLogged, table.into(), row.clone()),
                Event::Reported(diagnostic) => match diagnostic.severity() {
                    Severity::Warning => (SdlEventWarning, diagnostic.to_string(), Value::None),
                    Severity::Failure => (SdlEventFailure, diagnostic.to_string(), Value::None),
                    _ => (SdlEventError, diagnostic.to_string(), Value::None),
                },
                Event::Created { object, type_name, .. } => (SdlEventCreated, type_name.into(), object.into()),
                Event::Destroyed(object) => (SdlEventDestroyed, world.name(object), object.into()),
                Event::Happened { kind, objects, .. } => (SdlEventHappened, kind.into(), objects.to_vec().into()),
                Event::Sampled { record, value, .. } => (SdlEventSampled, record.into(), value.into()),
                Event::Advancing { to, .. } => (SdlEventAdvancing, String::new(), to.into()),
                _ => return,
            };
            let (lent, user) = (&mut Lent::default(), user);
            let (text, value) = (SdlText::lend(&text, lent), SdlValue::lend(&value, lent));
            // SAFETY: it gets what its type promises.
            unsafe {
                subscriber(
                    user.0,
                    &SdlEvent { size: size_of::<SdlEvent>(), kind: kind as u32, time: world.time(), text, value },
                )
            }
        });
        Ok(())
    })
}

/// What the script has printed since this was last called, up to 16 MiB.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdl_run_take_output(run: *mut SdlRun, text: *mut SdlText) -> SdlCode {
    // SAFETY: the header's rule for pointers.
    unsafe { ask(run, text, |run, lent| Ok(SdlText::lend(&run.take_output(), lent))) }
}

/// The same for failed expectations, warnings and errors, up to 1,000, with their source lines.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sdl_run_take_diagnostics(run: *mut SdlRun, text: *mut SdlText) -> SdlCode {
    // SAFETY: the header's rule for pointers.
    unsafe { ask(run, text, |run, lent| Ok(SdlText::lend(&rendered(&run.take_diagnostics()), lent))) }
}

pub fn rendered(diagnostics: &[Diagnostic]) -> String {
    diagnostics.iter().map(|diagnostic| format!("{diagnostic}\n\n")).collect()
}

/// Writes a file about all that happens from now on. `format` is an SdlFormat. sdl_run_close_files completes it.
#[unsafe(no_mangle)]
pub extern "C" fn sdl_run_write(run: *mut SdlRun, format: u32, path: SdlText) -> SdlCode {
    let formats = [
        (SdlFormat::SdlFormatTrace, Format::Trace),
        (SdlFormat::SdlFormatRecords, Format::Records),
        (SdlFormat::SdlFormatReport, Format::Report),
        (SdlFormat::SdlFormatJunit, Format::Junit),
        (SdlFormat::SdlFormatPage, Format::Page),
    ];
    act(run, |run| {
        let known = formats.into_iter().find_map(|(number, known)| (number as u32 == format).then_some(known));
        let (format, path) = (known.ok_or_else(|| invalid(format_args!("{format} is no format")))?, path.read("path")?);
        run.write(
            format,
            File::create(path).map_err(|error| Error::from(Fault::from(format!("cannot write `{path}`: {error}"))))?,
        );
        Ok(())
    })
}

/// Completes and closes the run's files, however it has gone.
#[unsafe(no_mangle)]
pub extern "C" fn sdl_run_close_files(run: *mut SdlRun) -> SdlCode {
    act(run, |run| Ok(run.close_files()?))
}
