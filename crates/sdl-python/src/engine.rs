//! Engines and programs.

use std::path::PathBuf;
use std::sync::Arc;

use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyException, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use sdl::{Arguments, Dimension, Fault, Function, Settings, Type, View};

use crate::error::{Diagnostic, OrRaise, Raised, diagnostics, keep, refusal};
use crate::run::Run;
use crate::value::{Wanted, to_python};

/// What a copy of an engine in another process needs.
#[derive(Clone, Default)]
struct Recipe {
    allows_libraries: bool,
    functions: Vec<(String, Arc<Py<PyAny>>, bool)>,
}

#[pyclass(module = "sdl_lang")]
pub struct Engine {
    engine: sdl::Engine,
    recipe: Recipe,
}

#[pyclass(frozen, module = "sdl_lang")]
pub struct Program {
    pub program: sdl::Program,
    pub engine: Arc<sdl::Engine>,
    recipe: Recipe,
}

#[pymethods]
impl Engine {
    #[new]
    #[pyo3(signature = (*, allow_files = false, allow_libraries = false))]
    fn new(allow_files: bool, allow_libraries: bool) -> Self {
        let mut engine = sdl::Engine::new();
        engine.allow_files(allow_files);
        engine.allow_libraries(allow_libraries);
        Self { engine, recipe: Recipe { allows_libraries: allow_libraries, ..Recipe::default() } }
    }

    #[pyo3(signature = (signature, function, *, query = false))]
    fn register_function(&mut self, signature: &str, function: Py<PyAny>, query: bool) -> PyResult<()> {
        let (function, kept) = (Arc::new(function), signature.to_owned());
        let own = function.clone();
        let make = |name: &str| match query {
            true => Function::query(name, move |world, arguments| call(&own, world, arguments)),
            false => Function::command(name, move |context, arguments| call(&own, &context.world(), arguments)),
        };
        self.engine.register_declared(signature, make).or_raise()?;
        self.recipe.functions.push((kept, function, query));
        Ok(())
    }

    fn compile(&self, py: Python, name: &str, source: &str) -> PyResult<Program> {
        self.program(py.detach(|| self.engine.compile(name, source)))
    }

    fn compile_file(&self, py: Python, path: PathBuf) -> PyResult<Program> {
        self.program(py.detach(|| self.engine.compile_file(path)))
    }

    fn _unpack(&self, py: Python, bundle: &[u8]) -> PyResult<Program> {
        self.program(py.detach(|| self.engine.unpack(bundle)))
    }
}

impl Engine {
    fn program(&self, compiled: Result<sdl::Program, sdl::Error>) -> PyResult<Program> {
        Ok(Program {
            program: compiled.or_raise()?,
            engine: Arc::new(self.engine.clone()),
            recipe: self.recipe.clone(),
        })
    }
}

/// The run is busy meanwhile, so an object comes as its fields.
fn call(function: &Py<PyAny>, world: &View, arguments: &Arguments) -> Result<sdl::Value, Fault> {
    Python::attach(|py| {
        let object = |handle| {
            let fields = to_python(py, &world.fields(handle).into(), &|inner| world.name(inner).into_bound_py_any(py))?;
            py.import("types")?.getattr("SimpleNamespace")?.call((), Some(fields.cast::<PyDict>()?))
        };
        let result = arguments.values().iter().map(|value| to_python(py, value, &object)).collect::<PyResult<Vec<_>>>();
        let result = result.and_then(|values| function.bind(py).call1(PyTuple::new(py, values)?));
        let wanted = Wanted { ty: Some(arguments.result()), program: None };
        let result = result.and_then(|result| {
            if *arguments.result() == Type::Nothing { Ok(sdl::Value::None) } else { wanted.read("the result", &result) }
        });
        result.map_err(|raised| {
            let fault = raised.to_string().into();
            keep(if raised.is_instance_of::<PyException>(py) { Raised::Cause(raised) } else { Raised::Stop(raised) });
            fault
        })
    })
}

#[pymethods]
impl Program {
    #[getter]
    fn name(&self) -> &str {
        self.program.name()
    }

    #[getter]
    fn params(&self) -> Vec<String> {
        self.program.params().map(ToString::to_string).collect()
    }

    #[getter]
    fn warnings(&self) -> Vec<Diagnostic> {
        diagnostics(&self.program.warnings(&Settings::default()))
    }

    #[pyo3(signature = (**settings))]
    fn start<'py>(&self, py: Python<'py>, settings: Option<&Bound<'py, PyDict>>) -> PyResult<Bound<'py, Run>> {
        let run = self.prepare(py, settings)?;
        run.get().advance_steps(py, 0).map(|_| run)
    }

    #[pyo3(signature = (**settings))]
    fn prepare<'py>(&self, py: Python<'py>, settings: Option<&Bound<'py, PyDict>>) -> PyResult<Bound<'py, Run>> {
        let run = self.program.prepare(self.settings(Settings::default().journal(true), settings)?).or_raise()?;
        Bound::new(py, Run::new(run, self.engine.clone(), Default::default()))
    }

    fn _recipe(&self, py: Python) -> (bool, Vec<(String, Py<PyAny>, bool)>) {
        let functions = self
            .recipe
            .functions
            .iter()
            .map(|(signature, function, query)| (signature.clone(), function.clone_ref(py), *query));
        (self.recipe.allows_libraries, functions.collect())
    }

    fn __repr__(&self) -> String {
        format!("<sdl_lang.Program {:?}>", self.name())
    }
}

impl Program {
    pub fn settings(&self, mut settings: Settings, given: Option<&Bound<PyDict>>) -> PyResult<Settings> {
        let program = Some(&self.program);
        for (name, value) in given.into_iter().flatten().filter(|(_, value)| !value.is_none()) {
            settings = match &*name.extract::<String>()? {
                "step" => settings.step(seconds(&self.program, &value)?),
                "duration" => settings.duration(seconds(&self.program, &value)?),
                "seed" => settings.seed(value.extract()?),
                "threads" => settings.threads(value.extract()?),
                "digest" => settings.digest(value.extract()?),
                "journal" => settings.journal(value.extract()?),
                "params" => {
                    let params = Wanted { ty: None, program }
                        .params(Some(value.cast()?), &self.program.params().cloned().collect::<Vec<_>>())?;
                    params.iter().fold(settings, |settings, (name, value)| settings.param(name, value.clone()))
                }
                other => {
                    let hint = format!("a `param` of the script is given as `params={{\"{other}\": …}}`");
                    return Err(PyTypeError::new_err(format!("there is no setting `{other}`; {hint}")));
                }
            };
        }
        Ok(settings)
    }
}

/// From a number, or a text such as `"10 ms"`.
pub fn seconds(program: &sdl::Program, given: &Bound<PyAny>) -> PyResult<f64> {
    let time = Wanted { ty: Some(&Type::Number(Dimension::TIME)), program: Some(program) }.read("time", given)?;
    time.as_f64()
        .filter(|seconds| *seconds >= 0.0)
        .map_or_else(|| refusal(format!("expected a time of 0 s or more, found {time}")), Ok)
}
