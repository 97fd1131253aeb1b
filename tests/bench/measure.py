"""Runs programs in turn, and notes what each run costs."""

import shutil
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from os import wait4
from pathlib import Path

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Cost:
    cpu_seconds: float
    wall_seconds: float
    peak_megabytes: float
    output: str


def run_once(command: Command) -> Cost:
    # A child's own peak would start from that of this interpreter, so the small `time` stands between them.
    gnu_time = shutil.which("time")
    if gnu_time is None:
        raise SystemExit("the benchmark needs GNU time (Debian's package `time`)")
    with tempfile.NamedTemporaryFile("r") as peak:
        began = time.perf_counter()
        timed = [gnu_time, "--quiet", "--format=%M", f"--output={peak.name}", *command]
        with subprocess.Popen(timed, stdout=subprocess.PIPE, text=True) as process:
            output = process.stdout.read().strip() if process.stdout else ""
            _, status, usage = wait4(process.pid, 0)
        wall = time.perf_counter() - began
        megabytes = int(peak.read()) * 1024 / 1e6
    return Cost(usage.ru_utime + usage.ru_stime, wall, megabytes, output if status == 0 else f"{output} (failed)")


def interleaved(commands: dict[str, Command], rounds: int) -> dict[str, Cost]:
    """The least of each cost over the rounds, since whatever else the machine does can only add to it."""
    runs = [{name: run_once(command) for name, command in commands.items()} for _ in range(rounds)]
    return {name: least([run[name] for run in runs]) for name in commands}


def least(costs: list[Cost]) -> Cost:
    return Cost(
        min(cost.cpu_seconds for cost in costs),
        min(cost.wall_seconds for cost in costs),
        min(cost.peak_megabytes for cost in costs),
        " or ".join(sorted({cost.output for cost in costs})),
    )


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def print_heading(*cells: str) -> None:
    print()
    print_row(*cells)
    print_row(*("---" for _ in cells))
