"""SDL, a small scenario description language. An `Engine` compiles a `Program`, which starts `Run`s.

Numbers are in SI, a vector is a tuple and a record is a dict. Where a quantity is wanted, "60 km/h" will do too.
"""

from typing import Any, NamedTuple

from ._native import (
    Checkpoint,
    Diagnostic,
    Engine,
    Error,
    Object,
    Program,
    RefusedError,
    Run,
    RunTimeError,
    __version__,
)
from ._sweep import sweep


class Event(NamedTuple):
    """Something that has happened in a run. Objects stand in it by their names."""

    kind: str
    """"printed", "logged", "created", "destroyed", "happened", "warning", "failure" or "error"."""
    time: float
    text: str
    """The line, the table, the type, the name, what has happened (such as "collision"), or the diagnostic."""
    value: Any
    """The logged row, the object, or the objects that it has happened to."""


__all__ = [
    "Checkpoint",
    "Diagnostic",
    "Engine",
    "Error",
    "Event",
    "Object",
    "Program",
    "RefusedError",
    "Run",
    "RunTimeError",
    "__version__",
    "sweep",
]
