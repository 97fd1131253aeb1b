//! A run, with what it has recorded and logged.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use pyo3::prelude::*;
use pyo3::types::PyDict;
use sdl::{Event, Format, Params, Value};

use crate::engine::seconds;
use crate::error::{Diagnostic, OrRaise, Raised, diagnostics, keep, refusal, settled};
use crate::object::Object;
use crate::value::{Wanted, plain, to_python};

/// How often a long call lets Python look for Ctrl-C.
pub const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

#[pyclass(frozen, module = "sdl_lang")]
pub struct Run {
    run: Mutex<sdl::Run>,
    engine: Arc<sdl::Engine>,
    data: Arc<Mutex<Data>>,
    canceller: sdl::Canceller,
}

#[derive(Clone, Default)]
pub struct Data {
    /// Each with its times and its samples.
    records: BTreeMap<String, (Vec<f64>, Vec<f64>)>,
    logs: BTreeMap<String, Vec<Value>>,
}

#[pyclass(frozen, module = "sdl_lang")]
pub struct Checkpoint {
    checkpoint: sdl::Checkpoint,
    engine: Arc<sdl::Engine>,
    data: Data,
}

pub fn python_value<'py>(run: &Bound<'py, Run>, value: &Value) -> PyResult<Bound<'py, PyAny>> {
    to_python(run.py(), value, &|handle| {
        Ok(Bound::new(run.py(), Object { run: run.clone().unbind(), handle })?.into_any())
    })
}

impl Data {
    fn hear(&mut self, world: &sdl::View, event: &Event) {
        match *event {
            Event::Sampled { record, value, .. } => {
                let (times, samples) = self.records.entry(record.into()).or_default();
                if times.pop_if(|last| *last == world.time()).is_some() {
                    samples.pop();
                }
                times.push(world.time());
                samples.push(value);
            }
            Event::Logged { table, row, .. } => {
                let columns: Params =
                    [("time".into(), world.time().into())].into_iter().chain(world.columns(row)).collect();
                self.logs.entry(table.into()).or_default().push(columns.into());
            }
            _ => {}
        }
    }
}

impl Run {
    pub fn new(mut run: sdl::Run, engine: Arc<sdl::Engine>, data: Data) -> Self {
        let (data, canceller) = (Arc::new(Mutex::new(data)), run.canceller());
        let own = data.clone();
        run.subscribe(move |world, event| {
            if matches!(event, Event::Sampled { .. } | Event::Logged { .. }) {
                own.lock().unwrap_or_else(PoisonError::into_inner).hear(world, event);
            }
        });
        watch_signals(&mut run);
        Self { run: Mutex::new(run), engine, data, canceller }
    }

    pub fn lock(&self) -> PyResult<MutexGuard<'_, sdl::Run>> {
        self.run
            .try_lock()
            .or_else(|_| refusal("this run is in another call, on another thread or further up this one"))
    }

    /// Makes a call that can run the script, without the GIL.
    pub fn work<T: Send>(
        &self,
        py: Python,
        call: impl FnOnce(&mut sdl::Run) -> Result<T, sdl::Error> + Send,
    ) -> PyResult<T> {
        let run = &mut *self.lock()?;
        settled(py, py.detach(|| call(run)))
    }

    fn data(&self) -> MutexGuard<'_, Data> {
        self.data.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn watch_signals(run: &mut sdl::Run) {
    let (canceller, mut due) = (run.canceller(), Instant::now());
    run.subscribe(move |_, event| {
        if matches!(event, Event::Advancing { .. }) && Instant::now() > due {
            due = Instant::now() + SIGNAL_INTERVAL;
            if let Err(raised) = Python::attach(|py| py.check_signals()) {
                keep(Raised::Stop(raised));
                canceller.cancel();
            }
        }
    });
}

#[pymethods]
impl Run {
    fn advance(&self, py: Python, time: &Bound<PyAny>) -> PyResult<String> {
        let program = self.lock()?.program();
        let time = Duration::try_from_secs_f64(seconds(&program, time)?).unwrap_or(Duration::MAX);
        self.work(py, |run| run.advance(time)).map(|status| status.to_string())
    }

    fn advance_to(&self, py: Python, time: &Bound<PyAny>) -> PyResult<String> {
        let program = self.lock()?.program();
        let time = seconds(&program, time)?;
        self.work(py, |run| run.advance_to(time)).map(|status| status.to_string())
    }

    #[pyo3(signature = (steps = 1))]
    pub fn advance_steps(&self, py: Python, steps: u64) -> PyResult<String> {
        self.work(py, |run| run.advance_steps(steps)).map(|status| status.to_string())
    }

    fn finish(&self, py: Python) -> PyResult<String> {
        self.work(py, sdl::Run::finish).map(|status| status.to_string())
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
    fn digest(&self) -> PyResult<Option<String>> {
        Ok(self.lock()?.digest().map(|digest| format!("{digest:032x}")))
    }

    #[pyo3(signature = (type_name, /, **params))]
    fn create(this: &Bound<Self>, type_name: &str, params: Option<&Bound<PyDict>>) -> PyResult<Object> {
        let program = this.get().lock()?.program();
        let params = Wanted { ty: None, program: Some(&program) }
            .params(params, &program.object_type(type_name).or_raise()?.fields())?;
        Ok(Object {
            handle: this.get().work(this.py(), |run| run.create(type_name, params))?,
            run: this.clone().unbind(),
        })
    }

    fn destroy(&self, py: Python, object: &Object) -> PyResult<()> {
        self.work(py, |run| run.destroy(object.handle))
    }

    fn find<'py>(this: &Bound<'py, Self>, name: &str) -> PyResult<Bound<'py, PyAny>> {
        python_value(this, &this.get().lock()?.find(name).into())
    }

    fn objects<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, PyAny>> {
        python_value(this, &this.get().lock()?.objects().into())
    }

    fn eval<'py>(this: &Bound<'py, Self>, text: &str) -> PyResult<Bound<'py, PyAny>> {
        python_value(this, &this.get().work(this.py(), |run| run.evaluate("<eval>", text))?.unwrap_or_default())
    }

    fn take_output(&self) -> PyResult<String> {
        Ok(self.lock()?.take_output())
    }

    fn take_diagnostics(&self) -> PyResult<Vec<Diagnostic>> {
        Ok(diagnostics(&self.lock()?.take_diagnostics()))
    }

    /// An exception in the subscriber cancels the run.
    fn subscribe(&self, subscriber: Py<PyAny>) -> PyResult<()> {
        let canceller = self.canceller.clone();
        self.lock()?.subscribe(move |world, event| {
            let (kind, text, value) = match *event {
                Event::Printed { line, .. } => ("printed".into(), line.into(), Value::None),
                Event::Logged { table, row, .. } => ("logged".into(), table.into(), row.clone()),
                Event::Reported(diagnostic) => (diagnostic.severity().to_string(), diagnostic.to_string(), Value::None),
                Event::Created { object, type_name, .. } => ("created".into(), type_name.into(), object.into()),
                Event::Destroyed(object) => ("destroyed".into(), world.name(object), object.into()),
                Event::Happened { kind, objects, .. } => ("happened".into(), kind.into(), objects.to_vec().into()),
                _ => return,
            };
            let called = Python::attach(|py| {
                let value = to_python(py, &value, &|object| plain(py, &world.name(object).into()))?;
                let event = py.import("sdl_lang")?.getattr("Event")?.call1((kind, world.time(), text, value))?;
                subscriber.call1(py, (event,)).map(drop)
            });
            if let Err(raised) = called {
                keep(Raised::Stop(raised));
                canceller.cancel();
            }
        });
        Ok(())
    }

    fn checkpoint(&self) -> PyResult<Checkpoint> {
        Ok(Checkpoint { checkpoint: self.lock()?.checkpoint(), engine: self.engine.clone(), data: self.data().clone() })
    }

    fn fork(&self) -> PyResult<Self> {
        Ok(Self::new(self.lock()?.fork(), self.engine.clone(), self.data().clone()))
    }

    fn restore(&self, checkpoint: &Checkpoint) -> PyResult<()> {
        self.lock()?.restore(&checkpoint.checkpoint);
        self.data().clone_from(&checkpoint.data);
        Ok(())
    }

    #[getter]
    fn records<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let (program, data) = (self.lock()?.program(), self.data().records.clone());
        let series: Vec<_> =
            program.records().map(|(name, _)| (name, data.get(name).cloned().unwrap_or_default())).collect();
        py.import("sdl_lang._frames")?.call_method1("records", (series,))
    }

    #[getter]
    fn logs<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let tables: Params =
            self.data().logs.iter().map(|(name, rows)| (name.as_str(), Value::List(rows.clone()))).collect();
        py.import("sdl_lang._frames")?.call_method1("logs", (plain(py, &tables.into())?,))
    }

    /// The run is repeated for it, so that it costs nothing until it is asked for.
    fn html(&self, py: Python) -> PyResult<String> {
        let (reader, writer) = std::io::pipe()?;
        let page = std::thread::spawn(move || std::io::read_to_string(reader));
        self.work(py, |run| {
            let listen = |repeated: &mut sdl::Run| {
                watch_signals(repeated);
                repeated.write(Format::Page, writer);
            };
            self.engine.replay(&run.journal()?, listen)?.close_files()
        })?;
        Ok(page.join().unwrap_or_else(|_| Ok(String::new()))?)
    }

    fn view(&self, py: Python, path: PathBuf) -> PyResult<()> {
        Ok(std::fs::write(path, self.html(py)?)?)
    }

    fn journal(&self, py: Python) -> PyResult<String> {
        self.work(py, sdl::Run::journal).map(|journal| journal.to_string())
    }

    fn _repr_html_<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        let has_journal = self.work(py, sdl::Run::journal).is_ok();
        has_journal.then(|| py.import("sdl_lang._frames")?.call_method1("inline_frame", (self.html(py)?,))).transpose()
    }

    fn __repr__(&self) -> PyResult<String> {
        let run = self.lock()?;
        Ok(format!(
            "<sdl_lang.Run {:?} at {} s: {}, {}>",
            run.program().name(),
            run.time(),
            run.status(),
            run.verdict()
        ))
    }
}

#[pymethods]
impl Checkpoint {
    fn fork(&self) -> Run {
        Run::new(self.checkpoint.fork(), self.engine.clone(), self.data.clone())
    }
}
