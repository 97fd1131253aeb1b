"""Loads each kind of data file with pandas or junitparser, with no options.

Needs pytest and those two: `SDL_BINARY=target/release/sdl pytest tests/peers/data_files.py`.
"""

import math
import os
import signal
import subprocess
from pathlib import Path

import pandas as pd
import pytest
from junitparser import JUnitXml

SDL = Path(os.environ["SDL_BINARY"]).resolve()
TEXT = '<a>, "b"\né'

SCENARIO = r"""
scenario(step = 1 s, duration = 3 s);
param fate = "pass";
let cart = create SimpleEntity(velocity = (-2 m/s, 0));
record x = cart.position.x;
record far = inf;
every 1 s {
    log("laps", {spot = cart.position, text = "<a>, \"b\"\né", late = time > 1 s, n = -3});
    print("lap");
}
at 2 s {
    expect fate != "fail", "<a> & b";
    if fate == "error" { print([1][1]); }
}
"""


def sdl(folder: Path, arguments: str, is_interrupted: bool = False) -> int:
    (folder / "a.sdl").write_text(SCENARIO, encoding="utf-8")
    with subprocess.Popen([SDL, *arguments.split()], cwd=folder, stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout
            if is_interrupted:
                process.stdout.readline()
                process.send_signal(signal.SIGINT)
            process.communicate(timeout=60)
        finally:
            process.kill()
    return process.returncode


def results(file: Path) -> list[list[str]]:
    """The kinds of trouble of each test case."""
    suites = JUnitXml.fromfile(str(file))
    return [[type(result).__name__ for result in case.result] for suite in suites for case in suite]


@pytest.mark.parametrize(
    ("verdict", "status", "trouble"),
    [("pass", 0, []), ("fail", 1, ["Failure"]), ("error", 3, ["Error"]), ("interrupted", 130, ["Error"])],
)
def test_the_files_of_a_run_load(tmp_path: Path, verdict: str, status: int, trouble: list[str]) -> None:
    files = "--trace t.jsonl --csv r.csv --log . --report r.json --junit j.xml"
    until = "1000000h" if verdict == "interrupted" else "3s"
    assert sdl(tmp_path, f"run a.sdl --set fate={verdict} --until {until} {files}", verdict == "interrupted") == status

    records = pd.read_csv(tmp_path / "r.csv")
    assert len(records) >= 2 and (records["x"] == -2 * records["time"]).all() and (records["far"] == math.inf).all()

    laps = pd.read_csv(tmp_path / "laps.csv")
    assert (laps["spot_x"] == -2 * laps["time"]).all() and (laps["late"] == (laps["time"] > 1)).all()
    assert set(laps["text"]) == {TEXT} and set(laps["n"]) == {-3}

    trace = pd.read_json(tmp_path / "t.jsonl", lines=True)
    assert (trace.iloc[0]["version"], trace.iloc[-1]["verdict"]) == (1, verdict)
    assert (trace["event"] == "log").sum() == len(laps)

    # One object, and so a series and no frame.
    report = pd.read_json(tmp_path / "r.json", typ="series")
    assert (report["verdict"], report["time"]) == (verdict, trace.iloc[-1]["time"])
    assert results(tmp_path / "j.xml") == [trouble]


def test_the_files_of_a_sweep_load(tmp_path: Path) -> None:
    assert sdl(tmp_path, "sweep a.sdl --vary fate=pass,fail,error --csv all.csv --log . --junit j.xml") == 3
    table = pd.read_csv(tmp_path / "all.csv")
    assert list(table["verdict"]) == list(table["fate"]) == ["pass", "fail", "error"]
    assert list(table["x_min"]) == [-6, -6, -2]
    assert set(pd.read_csv(tmp_path / "laps.csv")["fate"]) == {"pass", "fail", "error"}
    assert results(tmp_path / "j.xml") == [[], ["Failure"], ["Error"]]


def test_the_files_of_an_interrupted_sweep_load(tmp_path: Path) -> None:
    assert sdl(tmp_path, "sweep a.sdl --seeds 1000000000 --log . --junit j.xml", is_interrupted=True) == 130
    # The last case stands for the rows that were not run.
    rows = len(results(tmp_path / "j.xml")) - 1
    assert list(pd.read_csv(tmp_path / "laps.csv")["seed"]) == [seed for seed in range(rows) for _ in range(4)]
