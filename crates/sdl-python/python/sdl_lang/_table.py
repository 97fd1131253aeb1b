"""Gathers the rows of a sweep for its frame, and keeps them in a file from which it can be resumed."""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, BinaryIO

from ._native import Program, RefusedError, Sweep

if TYPE_CHECKING:
    import pandas as pd


class Table:
    def __init__(self, sweep: Sweep) -> None:
        self.sweep = sweep
        self.rows: list[list[Any]] = []
        self.discarded_draws = 0
        self.file: BinaryIO | None = None

    @contextlib.contextmanager
    def resumed(self, program: Program, path: str, jobs: int) -> Iterator[None]:
        """Starts from the rows that the file has, and appends each further one to it."""
        if os.path.exists(path) and not os.path.isfile(path):
            raise RefusedError(f"cannot resume `{path}`: it is not a regular file")
        with open(path, "ab") as self.file:
            _lock(self.file, path)
            self.rows, self.discarded_draws, end = self.sweep.kept_rows(program, path, jobs)
            if self.file.tell() > end:
                self.file.truncate(end)
            if end == 0:
                self.file.write(self.sweep.line_of_headings)
            yield

    def add(self, cells: list[Any], discarded_draws: int, line: bytes) -> None:
        self.rows.append(cells)
        self.discarded_draws += discarded_draws
        if self.file is not None:
            self.file.write(line)
            self.file.flush()

    def frame(self) -> pd.DataFrame:
        import pandas as pd

        # As in a CSV file, an empty text is missing, and a column with nothing in it is one of numbers.
        rows = [[None if cell == "" else cell for cell in row] for row in self.rows]
        frame = pd.DataFrame(rows, columns=self.sweep.headings)
        frame = frame.astype({heading: float for heading, is_empty in frame.isna().all().items() if is_empty})
        column = self.sweep.verdict_column
        frame.attrs["failure_shares"] = self.sweep.failure_shares([row[column] for row in self.rows])
        frame.attrs["discarded_draws"] = self.discarded_draws
        return frame


def _lock(file: BinaryIO, path: str) -> None:
    """Takes the same lock as the command, so that two sweeps never append to one file."""
    if sys.platform == "win32":
        return
    import fcntl

    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise RefusedError(f"another sweep is still writing `{path}`") from None
    except OSError:
        # Some network file systems have no locks, which is no reason to refuse.
        pass
