import os
from collections.abc import Callable
from typing import Any, final

import pandas as pd

from . import Event

__all__ = [
    "Checkpoint",
    "Diagnostic",
    "Engine",
    "Error",
    "Object",
    "Program",
    "RefusedError",
    "Run",
    "RunTimeError",
    "Sweep",
    "__version__",
]

__version__: str

class Error(Exception):
    """Why a call failed. It is shown with its source lines."""

    diagnostics: list[Diagnostic]

class RefusedError(Error):
    """A script, a setting, a file or a call was not accepted."""

class RunTimeError(Error):
    """The script failed while it ran. An exception in one of the engine's functions is its `__cause__`."""

@final
class Diagnostic:
    """An error, a warning or a failed expectation. `text` has it with its source line."""

    @property
    def severity(self) -> str: ...
    @property
    def message(self) -> str: ...
    @property
    def hints(self) -> list[str]: ...
    @property
    def file(self) -> str | None: ...
    @property
    def line(self) -> int | None: ...
    @property
    def column(self) -> int | None: ...
    @property
    def text(self) -> str: ...

@final
class Engine:
    """Compiles scripts. They can read no file and load no model library unless that is allowed here."""

    def __new__(cls, *, allow_files: bool = False, allow_libraries: bool = False) -> Engine: ...
    def register_function(self, signature: str, function: Callable[..., Any], *, query: bool = False) -> None:
        """Lets scripts call a function, declared as they would: "drag(v: m/s, area: m^2 = 2 m^2) -> N".

        Only a `query`, which gives the same result for the same arguments, may stand in a condition or in `on step`.
        An object comes as a copy of its fields.
        """

    def compile(self, name: str, source: str) -> Program:
        """Checks and compiles a script. `name` stands in diagnostics, and `use` is relative to it."""

    def compile_file(self, path: str | os.PathLike[str]) -> Program:
        """The same, for a file. It may be an OpenSCENARIO file, whose map and catalogs need `allow_files`."""

    def _unpack(self, bundle: bytes) -> Program: ...

@final
class Program:
    """A script that has passed the checker."""

    @property
    def name(self) -> str: ...
    @property
    def params(self) -> list[str]:
        """Its `param`s, as it declares them."""

    @property
    def warnings(self) -> list[Diagnostic]: ...
    def start(
        self,
        *,
        params: dict[str, Any] | None = None,
        step: float | str | None = None,
        duration: float | str | None = None,
        seed: int | None = None,
        threads: int = 1,
        digest: bool = False,
        margin: bool = False,
        journal: bool = True,
    ) -> Run:
        """Starts a run, and takes it through the instant at 0 s. The viewer needs the `journal`."""

    def prepare(
        self,
        *,
        params: dict[str, Any] | None = None,
        step: float | str | None = None,
        duration: float | str | None = None,
        seed: int | None = None,
        threads: int = 1,
        digest: bool = False,
        margin: bool = False,
        journal: bool = True,
    ) -> Run:
        """The same, but nothing happens until the run is first advanced, so that a subscriber hears it all."""

    def _engine_setup(self) -> dict[str, Any]: ...

@final
class Object:
    """An object of a run. Its fields are its attributes."""

    def __getattribute__(self, name: str, /) -> Any: ...
    def __setattr__(self, name: str, value: Any, /) -> None: ...

@final
class Run:
    """A world, its tasks and its clock. It takes one call at a time, and lets other threads run meanwhile."""

    def advance(self, time: float | str) -> str:
        """Goes on for this long, unless `duration`, `stop` or an error ends the run first. Gives the status."""

    def advance_to(self, time: float | str) -> str: ...
    def advance_steps(self, steps: int = 1) -> str: ...
    def finish(self) -> str:
        """Goes on to the end, as `sdl run` does."""

    def cancel(self) -> None:
        """Ends the run, from any thread, as Ctrl-C does."""

    @property
    def time(self) -> float: ...
    @property
    def dt(self) -> float: ...
    @property
    def status(self) -> str:
        """Either "running", or why it has ended.

        That is "duration", "stopped", "nothing left", "error", "interrupted" or "discarded".
        """

    @property
    def verdict(self) -> str:
        """One of "pass", "fail", "error", "interrupted" and "discarded"."""

    @property
    def digest(self) -> str | None: ...
    @property
    def margin(self) -> float | None:
        """How near the expectations have come to failing. It needs the setting `margin`."""

    def create(self, type_name: str, /, **params: Any) -> Object: ...
    def destroy(self, object: Object) -> None: ...
    def start_action(self, object: Object, action: str, /, **arguments: Any) -> int:
        """Starts an action or a method, such as "change_lane", and gives the number of its task. No time passes."""

    def has_task(self, task: int) -> bool:
        """Whether the task with this number has yet to end."""

    def cancel_task(self, task: int) -> None:
        """Ends a task, with its action. One that has already ended is refused."""

    def find(self, name: str) -> Object | None: ...
    def objects(self) -> list[Object]: ...
    def eval(self, text: str) -> Any:
        """Runs more text as a task, and gives the value of its last expression. Time passes while it waits."""

    def take_output(self) -> str:
        """What the script has printed since this was last called."""

    def take_diagnostics(self) -> list[Diagnostic]: ...
    def subscribe(self, subscriber: Callable[[Event], object]) -> None:
        """Calls `subscriber` with each event. An exception in it ends the run, and is raised."""

    def checkpoint(self) -> Checkpoint: ...
    def fork(self) -> Run: ...
    def restore(self, checkpoint: Checkpoint) -> None: ...
    @property
    def records(self) -> pd.DataFrame:
        """A row for each instant so far: `time`, and a column for each `record`."""

    @property
    def logs(self) -> dict[str, pd.DataFrame]:
        """Each `log` table so far."""

    def html(self) -> str:
        """The viewer's page. The run is repeated for it, so the engine's functions are called again."""

    def view(self, path: str | os.PathLike[str]) -> None:
        """Writes that page to a file, which may not be one of the run's inputs. A notebook shows it in place."""

    def journal(self) -> str:
        """The JSON that `sdl replay` and `sdl run --resume` take."""

    def write_journal(self, path: str | os.PathLike[str]) -> None:
        """Writes that JSON to a file, which may not be one of the run's inputs. Its paths start from the file."""

    def _repr_html_(self) -> str | None: ...

@final
class Checkpoint:
    """A run as it was at one moment, without its subscribers."""

    def fork(self) -> Run: ...

@final
class Sweep:
    def __new__(
        cls,
        program: Program,
        cases: dict[str, list[Any]] | None,
        vary: dict[str, list[Any]],
        samples: int | None,
        seeds: int,
        boundary: str | None,
        falsify: int | None,
        settings: dict[str, Any],
    ) -> Sweep: ...
    @property
    def count(self) -> int: ...
    @property
    def headings(self) -> list[str]: ...
    def pack(self, files: list[str]) -> bytes: ...
    def run(self, start: int, stop: int, jobs: int, take: Callable[[list[Any], int, bytes], None]) -> None: ...
    def search(self, jobs: int) -> tuple[list[list[Any]], int | None, dict[str, Any]]: ...
    def kept_rows(self, program: Program, path: str, jobs: int) -> tuple[list[list[Any]], int, int]: ...
    @property
    def line_of_headings(self) -> bytes: ...
    @property
    def verdict_column(self) -> int: ...
    def failure_shares(self, verdicts: list[str]) -> list[dict[str, Any]]: ...
    @staticmethod
    def read_cases(program: Program, path: str) -> tuple[dict[str, list[Any]], list[str]]: ...
