//! Setting an engine up, and compiling.

use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use sdl::Function;

use crate::callback::call_function;
use crate::error::OrRaise;
use crate::program::Program;

#[pyclass(module = "sdl_lang")]
pub struct Engine {
    engine: sdl::Engine,
    setup: Setup,
}

/// What is needed to make the same engine in another process. Python gets it as a dict.
#[derive(IntoPyObject)]
pub struct Setup {
    allows_libraries: bool,
    functions: Vec<HostFunction>,
}

#[derive(IntoPyObject)]
struct HostFunction {
    signature: String,
    function: Py<PyAny>,
    is_query: bool,
}

#[pymethods]
impl Engine {
    #[new]
    #[pyo3(signature = (*, allow_files = false, allow_libraries = false))]
    fn new(allow_files: bool, allow_libraries: bool) -> Self {
        let mut engine = sdl::Engine::new();
        engine.allow_files(allow_files);
        engine.allow_libraries(allow_libraries);
        Self { engine, setup: Setup { allows_libraries: allow_libraries, functions: Vec::new() } }
    }

    #[pyo3(signature = (signature, function, *, query = false))]
    fn register_function(&mut self, py: Python, signature: String, function: Py<PyAny>, query: bool) -> PyResult<()> {
        let called = function.clone_ref(py);
        let make = |name: &str| {
            if query {
                Function::query(name, move |world, arguments| call_function(&called, world, arguments))
            } else {
                Function::command(name, move |context, arguments| call_function(&called, &context.world(), arguments))
            }
        };
        self.engine.register_declared(&signature, make).or_raise()?;
        self.setup.functions.push(HostFunction { signature, function, is_query: query });
        Ok(())
    }

    fn compile(&self, py: Python, name: &str, source: &str) -> PyResult<Program> {
        self.program(py, |engine| engine.compile(name, source))
    }

    fn compile_file(&self, py: Python, path: PathBuf) -> PyResult<Program> {
        self.program(py, |engine| engine.compile_file(path))
    }

    fn _unpack(&self, py: Python, bundle: &[u8]) -> PyResult<Program> {
        self.program(py, |engine| engine.unpack(bundle))
    }
}

impl Engine {
    /// The program gets copies of the engine and its setup, so that a function which is added later is not in them.
    fn program(
        &self,
        py: Python,
        compile: impl FnOnce(&sdl::Engine) -> Result<sdl::Program, sdl::Error> + Send,
    ) -> PyResult<Program> {
        let program = py.detach(|| compile(&self.engine)).or_raise()?;
        Ok(Program { program, engine: Arc::new(self.engine.clone()), setup: self.setup.clone_ref(py) })
    }
}

impl Setup {
    pub fn clone_ref(&self, py: Python) -> Self {
        let copy = |own: &HostFunction| HostFunction {
            signature: own.signature.clone(),
            function: own.function.clone_ref(py),
            is_query: own.is_query,
        };
        Self { allows_libraries: self.allows_libraries, functions: self.functions.iter().map(copy).collect() }
    }
}
