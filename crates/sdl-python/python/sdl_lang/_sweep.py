"""Many runs of one program, on this machine's threads or on a Dask cluster."""

from __future__ import annotations

import contextlib
import functools
import os
import pickle
import uuid
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from ._cases import Cases, columns_of
from ._native import Engine, Program, RefusedError, Sweep
from ._table import Table

if TYPE_CHECKING:
    import pandas as pd
    from distributed import Client

# Each thread of a cluster gets about this many chunks, so that a slow one, or a lost worker, holds up little.
CHUNKS_PER_THREAD = 8
LARGEST_CHUNK = 1000

# The arguments of `Table.add`.
Row = tuple[list[Any], int, bytes]


class _Plan(NamedTuple):
    """The arguments of the native `Sweep`, after the program."""

    cases: dict[str, list[Any]] | None
    vary: dict[str, list[Any]]
    samples: int | None
    seeds: int
    boundary: str | None
    falsify: int | None
    settings: dict[str, Any]


class _Shipment(NamedTuple):
    """All that a worker needs to make the same sweep."""

    bundle: bytes
    engine_setup: dict[str, Any]
    plan: _Plan


def sweep(
    program: Program,
    *,
    vary: Mapping[str, Iterable[Any]] | None = None,
    cases: Cases | None = None,
    samples: int | None = None,
    seeds: int = 1,
    boundary: str | None = None,
    falsify: int | None = None,
    params: Mapping[str, Any] | None = None,
    step: float | str | None = None,
    duration: float | str | None = None,
    seed: int | None = None,
    resume: str | os.PathLike[str] | None = None,
    jobs: int | None = None,
    client: Client | None = None,
    files: Iterable[str | os.PathLike[str]] = (),
) -> pd.DataFrame:
    """Runs a program over a grid, samples and seeds, and gives the table of `sdl sweep`.

    `vary` has the values of each `param` in the grid. An error in one run is that row's verdict. With no `client` the
    runs share `jobs` threads, by default one for each core.

    `cases` has values that go together: a CSV file's path, a frame, or a dict for each case. `resume` names a CSV file
    that gets each row as it comes; the rows that it already has are kept. The frame's `attrs` hold `failure_shares` and
    `discarded_draws`.

    `falsify` searches for a failure with at most that many runs. `attrs["found"]` then has the number of the row with
    the simplest failure or the nearest miss, and its `params` that are not defaults.

    With a Dask `client`, the sources, the data files and the engine's functions go to the cluster once. The data files
    are those that the script names in a constant or a `param`, and `files`, by their paths from the script.
    """
    grid = {}
    for name, values in (vary or {}).items():
        if isinstance(values, str):
            raise TypeError(f"`vary` takes a list of values for `{name}`, and not one text")
        grid[name] = list(values)
    settings = {"params": dict(params or {}), "step": step, "duration": duration, "seed": seed}
    columns = None if cases is None else columns_of(program, cases)
    plan = _Plan(columns, grid, samples, seeds, boundary, falsify, settings)
    local = Sweep(program, *plan)
    jobs = jobs or os.cpu_count() or 1
    table = Table(local)
    if falsify is not None:
        if resume is not None or client is not None:
            raise RefusedError("the runs of a search depend on each other, so it takes no `resume` and no `client`")
        table.rows, row, changed = local.search(jobs)
        frame = table.frame()
        frame.attrs["found"] = None if row is None else {"row": row, "params": changed}
        return frame
    with contextlib.nullcontext() if resume is None else table.resumed(program, os.fspath(resume), jobs):
        if client is None:
            local.run(len(table.rows), local.count, jobs, table.add)
        else:
            import cloudpickle

            bundle = local.pack([os.fspath(file) for file in files])
            shipment = _Shipment(bundle, program._engine_setup(), plan)
            _on_a_cluster(client, cloudpickle.dumps(shipment), table)
    return table.frame()


def _on_a_cluster(client: Client, shipment: bytes, table: Table) -> None:
    rest = range(len(table.rows), table.sweep.count)
    threads = max(1, sum(client.nthreads().values()))
    size = max(1, min(LARGEST_CHUNK, len(rest) // (CHUNKS_PER_THREAD * threads)))
    name = f"sdl-{uuid.uuid4().hex}"
    # The shipment is a task's result, and not scattered, so that the scheduler can make it again if a worker is lost.
    held = client.submit(bytes, shipment, key=f"{name}-shipment")
    chunks = [client.submit(_chunk, held, start, size, key=(name, start)) for start in rest[::size]]
    try:
        for chunk in chunks:
            for row in chunk.result():
                table.add(*row)
    finally:
        client.cancel(chunks)


def _chunk(shipment: bytes, start: int, size: int) -> list[Row]:
    rows: list[Row] = []
    _unpacked(shipment).run(start, start + size, 1, lambda cells, draws, line: rows.append((cells, draws, line)))
    return rows


@functools.lru_cache(maxsize=2)
def _unpacked(pickled: bytes) -> Sweep:
    """The result is cached, so a worker compiles once, however many chunks it gets."""
    shipment: _Shipment = pickle.loads(pickled)
    engine = Engine(allow_libraries=shipment.engine_setup["allows_libraries"])
    for each in shipment.engine_setup["functions"]:
        engine.register_function(each["signature"], each["function"], query=each["is_query"])
    return Sweep(engine._unpack(shipment.bundle), *shipment.plan)
