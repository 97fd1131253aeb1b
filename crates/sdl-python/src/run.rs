//! Runs and their checkpoints.

use std::io::Write;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use pyo3::prelude::*;
use pyo3::types::PyDict;
use sdl::{Event, Format, Value};

use crate::callback::{self, cancel_on_ctrl_c, with_pending_exception};
use crate::error::{Diagnostic, OrRaise, diagnostics, refusal};
use crate::object::Object;
use crate::program::seconds;
use crate::recording::Recording;
use crate::value::{Wanted, plain, to_python};

#[pyclass(frozen, module = "sdl_lang")]
pub struct Run {
    run: Mutex<sdl::Run>,
    /// It repeats the run for the viewer's page.
    engine: Arc<sdl::Engine>,
    /// It is shared with the subscriber that fills it.
    recording: Arc<Mutex<Recording>>,
    /// It is outside the lock, so that a run can be cancelled while it is in a call.
    canceller: sdl::Canceller,
}

#[pyclass(frozen, module = "sdl_lang")]
pub struct Checkpoint {
    checkpoint: sdl::Checkpoint,
    engine: Arc<sdl::Engine>,
    recording: Recording,
}

/// A value for Python, in which each handle is an [`Object`] of this run.
pub fn python_value<'py>(run: &Bound<'py, Run>, value: &Value) -> PyResult<Bound<'py, PyAny>> {
    to_python(run.py(), value, &|handle| {
        Ok(Bound::new(run.py(), Object { run: run.clone().unbind(), handle })?.into_any())
    })
}

impl Run {
    pub fn new(mut run: sdl::Run, engine: Arc<sdl::Engine>, recording: Recording) -> Self {
        let recording = Arc::new(Mutex::new(recording));
        let shared = recording.clone();
        run.subscribe(move |world, event| {
            // The other events are many, and need not take the lock.
            if matches!(event, Event::Sampled { .. } | Event::Logged { .. } | Event::Advancing { .. }) {
                shared.lock().unwrap_or_else(PoisonError::into_inner).add(world, event);
            }
        });
        cancel_on_ctrl_c(&mut run);
        Self { canceller: run.canceller(), run: Mutex::new(run), engine, recording }
    }

    /// Fails in place of waiting, since a callback that used its own run would wait for ever.
    pub fn lock(&self) -> PyResult<MutexGuard<'_, sdl::Run>> {
        self.run
            .try_lock()
            .or_else(|_| refusal("this run is in another call, on another thread or further up this one"))
    }

    /// Makes a call that can run the script, and lets other Python threads run meanwhile.
    pub fn without_gil<T: Send>(
        &self,
        py: Python,
        call: impl FnOnce(&mut sdl::Run) -> Result<T, sdl::Error> + Send,
    ) -> PyResult<T> {
        let run = &mut *self.lock()?;
        with_pending_exception(py, py.detach(|| call(run)))
    }

    fn recording(&self) -> MutexGuard<'_, Recording> {
        self.recording.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[pymethods]
impl Run {
    fn advance(&self, py: Python, time: &Bound<PyAny>) -> PyResult<String> {
        let program = self.lock()?.program();
        let time = Duration::try_from_secs_f64(seconds(&program, time)?).unwrap_or(Duration::MAX);
        self.without_gil(py, |run| run.advance(time)).map(|status| status.to_string())
    }

    fn advance_to(&self, py: Python, time: &Bound<PyAny>) -> PyResult<String> {
        let program = self.lock()?.program();
        let time = seconds(&program, time)?;
        self.without_gil(py, |run| run.advance_to(time)).map(|status| status.to_string())
    }

    #[pyo3(signature = (steps = 1))]
    pub fn advance_steps(&self, py: Python, steps: u64) -> PyResult<String> {
        self.without_gil(py, |run| run.advance_steps(steps)).map(|status| status.to_string())
    }

    fn finish(&self, py: Python) -> PyResult<String> {
        self.without_gil(py, sdl::Run::finish).map(|status| status.to_string())
    }

    fn cancel(&self) {
        self.canceller.cancel();
    }

    #[getter]
    fn time(&self) -> PyResult<f64> {
        Ok(self.lock()?.time())
    }

    #[getter]
    fn dt(&self) -> PyResult<f64> {
        Ok(self.lock()?.dt())
    }

    #[getter]
    fn status(&self) -> PyResult<String> {
        Ok(self.lock()?.status().to_string())
    }

    #[getter]
    fn verdict(&self) -> PyResult<String> {
        Ok(self.lock()?.verdict().to_string())
    }

    #[getter]
    fn margin(&self) -> PyResult<Option<f64>> {
        Ok(self.lock()?.summary().margin().map(|margin| margin.value))
    }

    #[getter]
    fn digest(&self) -> PyResult<Option<String>> {
        Ok(self.lock()?.digest().map(|digest| format!("{digest:032x}")))
    }

    #[pyo3(signature = (type_name, /, **params))]
    fn create(this: &Bound<Self>, type_name: &str, params: Option<&Bound<PyDict>>) -> PyResult<Object> {
        let program = this.get().lock()?.program();
        let fields = program.object_type(type_name).or_raise()?.fields();
        let params = Wanted { ty: None, program: Some(&program) }.params(params, &fields)?;
        let handle = this.get().without_gil(this.py(), |run| run.create(type_name, params))?;
        Ok(Object { handle, run: this.clone().unbind() })
    }

    fn destroy(&self, py: Python, object: &Object) -> PyResult<()> {
        self.without_gil(py, |run| run.destroy(object.handle))
    }

    #[pyo3(signature = (object, action, /, **arguments))]
    fn start_action(
        &self,
        py: Python,
        object: &Object,
        action: &str,
        arguments: Option<&Bound<PyDict>>,
    ) -> PyResult<u64> {
        let program = self.lock()?.program();
        let parameters = self.lock()?.type_of(object.handle).or_raise()?.method_parameters(action).or_raise()?;
        let arguments = Wanted { ty: None, program: Some(&program) }.params(arguments, &parameters)?;
        self.without_gil(py, |run| run.start_action(object.handle, action, arguments))
    }

    fn has_task(&self, task: u64) -> PyResult<bool> {
        Ok(self.lock()?.has_task(task))
    }

    fn cancel_task(&self, py: Python, task: u64) -> PyResult<()> {
        self.without_gil(py, |run| run.cancel_task(task))
    }

    fn find<'py>(this: &Bound<'py, Self>, name: &str) -> PyResult<Bound<'py, PyAny>> {
        python_value(this, &this.get().lock()?.find(name).into())
    }

    fn objects<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, PyAny>> {
        python_value(this, &this.get().lock()?.objects().into())
    }

    fn eval<'py>(this: &Bound<'py, Self>, text: &str) -> PyResult<Bound<'py, PyAny>> {
        let value = this.get().without_gil(this.py(), |run| run.evaluate("<eval>", text))?;
        python_value(this, &value.unwrap_or_default())
    }

    fn take_output(&self) -> PyResult<String> {
        Ok(self.lock()?.take_output())
    }

    fn take_diagnostics(&self) -> PyResult<Vec<Diagnostic>> {
        Ok(diagnostics(&self.lock()?.take_diagnostics()))
    }

    fn subscribe(&self, subscriber: Py<PyAny>) -> PyResult<()> {
        callback::subscribe(&mut *self.lock()?, subscriber);
        Ok(())
    }

    fn checkpoint(&self) -> PyResult<Checkpoint> {
        let checkpoint = self.lock()?.checkpoint();
        Ok(Checkpoint { checkpoint, engine: self.engine.clone(), recording: self.recording().clone() })
    }

    fn fork(&self) -> PyResult<Self> {
        Ok(Self::new(self.lock()?.fork(), self.engine.clone(), self.recording().clone()))
    }

    fn restore(&self, checkpoint: &Checkpoint) -> PyResult<()> {
        self.lock()?.restore(&checkpoint.checkpoint);
        self.recording().clone_from(&checkpoint.recording);
        Ok(())
    }

    #[getter]
    fn records<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let program = self.lock()?.program();
        let series = self.recording().series(&program);
        py.import("sdl_lang._frames")?.call_method1("records", (series,))
    }

    #[getter]
    fn logs<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let tables = self.recording().tables();
        py.import("sdl_lang._frames")?.call_method1("logs", (plain(py, &tables)?,))
    }

    /// The run is repeated for the page, which thus costs nothing until it is asked for.
    fn html(&self, py: Python) -> PyResult<String> {
        // A run keeps the writer that it is given, so the page comes back through a pipe.
        let (reader, writer) = std::io::pipe()?;
        let page = std::thread::spawn(move || std::io::read_to_string(reader));
        self.without_gil(py, |run| {
            let listen = |repeated: &mut sdl::Run| {
                cancel_on_ctrl_c(repeated);
                repeated.write(Format::Page, writer);
            };
            self.engine.replay(&run.journal()?, listen)?.close_files()
        })?;
        Ok(page.join().unwrap_or_else(|_| Ok(String::new()))?)
    }

    fn view(&self, py: Python, path: PathBuf) -> PyResult<()> {
        // The page comes first, so that an old file is kept if the run cannot be repeated.
        let page = self.html(py)?;
        let mut file = self.lock()?.create_output(path).or_raise()?;
        Ok(file.write_all(page.as_bytes())?)
    }

    fn journal(&self, py: Python) -> PyResult<String> {
        self.without_gil(py, sdl::Run::journal).map(|journal| journal.to_string())
    }

    fn write_journal(&self, py: Python, path: PathBuf) -> PyResult<()> {
        self.without_gil(py, |run| run.write_journal(path))
    }

    fn _repr_html_<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        // A run without a journal cannot be repeated, so a notebook shows its plain `repr`.
        if self.without_gil(py, sdl::Run::journal).is_err() {
            return Ok(None);
        }
        Ok(Some(py.import("sdl_lang._frames")?.call_method1("inline_frame", (self.html(py)?,))?))
    }

    fn __repr__(&self) -> PyResult<String> {
        let run = self.lock()?;
        let name = run.program().name().to_owned();
        Ok(format!("<sdl_lang.Run {name:?} at {} s: {}, {}>", run.time(), run.status(), run.verdict()))
    }
}

#[pymethods]
impl Checkpoint {
    fn fork(&self) -> Run {
        Run::new(self.checkpoint.fork(), self.engine.clone(), self.recording.clone())
    }
}
