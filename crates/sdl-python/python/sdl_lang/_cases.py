"""The cases of a sweep, from a file, a frame or dicts, as one list for each column."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

from ._native import Program, Sweep

if TYPE_CHECKING:
    import pandas as pd

Cases: TypeAlias = "str | os.PathLike[str] | pd.DataFrame | Iterable[Mapping[str, Any]]"


def columns_of(program: Program, cases: Cases) -> dict[str, list[Any]]:
    """A missing value, however it is written, becomes `None`."""
    import pandas as pd

    if isinstance(cases, (str, os.PathLike)):
        columns, remarks = Sweep.read_cases(program, os.fspath(cases))
        for remark in remarks:
            warnings.warn(remark, stacklevel=3)
        return columns

    if isinstance(cases, pd.DataFrame):
        if not cases.columns.is_unique:
            raise ValueError("two columns of `cases` have the same name")
        columns = {str(name): values.tolist() for name, values in cases.items()}
    else:
        rows = list(cases)
        if not all(isinstance(row, Mapping) for row in rows):
            raise TypeError("`cases` takes a path, a DataFrame, or a list with a dict for each case")
        names = dict.fromkeys(name for row in rows for name in row)
        columns = {name: [row.get(name) for row in rows] for name in names}
    return {
        name: [None if pd.api.types.is_scalar(value) and pd.isna(value) else value for value in values]
        for name, values in columns.items()
    }
