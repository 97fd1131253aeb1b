//! The Python code that a run calls: functions, subscribers and signal handlers.
//!
//! An exception cannot pass through the run. It is kept here, and raised when the call into the run returns.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyException;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use sdl::{Arguments, Event, Fault, Handle, Type, Value, View};

use crate::error::OrRaise;
use crate::value::{Wanted, to_python};

/// How often a long call lets Python look for Ctrl-C.
pub const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

enum Pending {
    /// A function's exception, which becomes the `__cause__` of the script's run-time error.
    Cause(PyErr),
    /// Ctrl-C or a subscriber's exception, which is raised as it is.
    Raise(PyErr),
}

thread_local! {
    static PENDING: RefCell<Option<Pending>> = const { RefCell::new(None) };
}

/// The result of a call into a run, with any exception that Python code has raised during it.
pub fn with_pending_exception<T>(py: Python, result: Result<T, sdl::Error>) -> PyResult<T> {
    match PENDING.take() {
        Some(Pending::Raise(raised)) => Err(raised),
        Some(Pending::Cause(cause)) => result.or_raise().inspect_err(|error| error.set_cause(py, Some(cause))),
        None => result.or_raise(),
    }
}

/// Calls a function that the host has registered.
pub fn call_function(function: &Py<PyAny>, world: &View, arguments: &Arguments) -> Result<Value, Fault> {
    Python::attach(|py| {
        try_function(function.bind(py), world, arguments).map_err(|raised| {
            let fault = raised.to_string().into();
            // `KeyboardInterrupt` and `SystemExit` are no `Exception`s, and must reach the host as they are.
            let is_an_error = raised.is_instance_of::<PyException>(py);
            keep(if is_an_error { Pending::Cause(raised) } else { Pending::Raise(raised) });
            fault
        })
    })
}

/// Calls `subscriber` with each event. An exception in it cancels the run.
pub fn subscribe(run: &mut sdl::Run, subscriber: Py<PyAny>) {
    let canceller = run.canceller();
    run.subscribe(move |world, event| {
        if let Err(raised) = notify(&subscriber, world, event) {
            keep(Pending::Raise(raised));
            canceller.cancel();
        }
    });
}

/// Python runs a signal handler only when it is asked to, so a long run asks now and then.
pub fn cancel_on_ctrl_c(run: &mut sdl::Run) {
    let canceller = run.canceller();
    let mut next_check = Instant::now();
    run.subscribe(move |_, event| {
        if matches!(event, Event::Advancing { .. }) && Instant::now() > next_check {
            next_check = Instant::now() + SIGNAL_INTERVAL;
            if let Err(raised) = Python::attach(|py| py.check_signals()) {
                keep(Pending::Raise(raised));
                canceller.cancel();
            }
        }
    });
}

/// Nothing replaces an exception that is to be raised, since that is what has ended the run.
fn keep(pending: Pending) {
    PENDING.with_borrow_mut(|kept| {
        if !matches!(kept, Some(Pending::Raise(_))) {
            *kept = Some(pending);
        }
    });
}

fn try_function(function: &Bound<PyAny>, world: &View, arguments: &Arguments) -> PyResult<Value> {
    let py = function.py();
    let mut values = Vec::new();
    for value in arguments.values() {
        values.push(to_python(py, value, &|object| copy_of_fields(py, world, object))?);
    }
    let result = function.call1(PyTuple::new(py, values)?)?;
    if *arguments.result() == Type::Nothing {
        return Ok(Value::None);
    }
    Wanted { ty: Some(arguments.result()), program: None }.read("the result", &result)
}

/// A function cannot read an object through its run, which is busy, so it gets a copy of the fields.
fn copy_of_fields<'py>(py: Python<'py>, world: &View, object: Handle) -> PyResult<Bound<'py, PyAny>> {
    let fields = with_names(py, world, &world.fields(object).into())?;
    py.import("types")?.getattr("SimpleNamespace")?.call((), Some(fields.cast::<PyDict>()?))
}

/// A value in which each object stands as its name.
fn with_names<'py>(py: Python<'py>, world: &View, value: &Value) -> PyResult<Bound<'py, PyAny>> {
    to_python(py, value, &|object| world.name(object).into_bound_py_any(py))
}

fn notify(subscriber: &Py<PyAny>, world: &View, event: &Event) -> PyResult<()> {
    let send = |kind: &str, text: &str, value: Value| {
        Python::attach(|py| {
            let fields = (kind, world.time(), text, with_names(py, world, &value)?);
            let event = py.import("sdl_lang")?.getattr("Event")?.call1(fields)?;
            subscriber.call1(py, (event,))?;
            Ok(())
        })
    };
    match *event {
        Event::Printed { line, .. } => send("printed", line, Value::None),
        Event::Logged { table, row, .. } => send("logged", table, row.clone()),
        Event::Reported(diagnostic) => send(&diagnostic.severity().to_string(), &diagnostic.to_string(), Value::None),
        Event::Created { object, type_name, .. } => send("created", type_name, object.into()),
        Event::Destroyed(object) => send("destroyed", &world.name(object), object.into()),
        Event::Happened { kind, objects, .. } => send("happened", kind, objects.to_vec().into()),
        _ => Ok(()),
    }
}
