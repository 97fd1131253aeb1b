#!/usr/bin/env python3
"""Runs other people's OpenSCENARIO files, and compares the runs with those of esmini.

`SDL_TEST_DATA` names a folder whose `openscenario/` holds the files, in `alks/`, `ncap/` and `esmini/`. Its `cases.json`
gives each case's file, the parameters to set, and the times of esmini's first collision and end. Its `traces/NAME.csv`
has samples of each entity's centre, as `time`, `entity`, `x`, `y` and `heading`.
"""

import argparse
import bisect
import csv
import json
import math
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

# An entity may be this far from its sample, and further by a share of the distance that it has travelled.
METRES = 0.5
SHARE_OF_DISTANCE = 0.0005
RADIANS = 0.05
# A sample is compared with the best of the poses that are this near to it in time.
SECONDS_EARLY_OR_LATE = 0.05
SECONDS_FOR_EVENTS = 0.15

BRAKE = """
use "{scenario}";
let ego = find(Vehicle, "Ego");
let target = find(Vehicle, "GVT");
expect always not ego.crashed;
when time_to_collision(ego, target) < 0.8 s {{ ego.change_speed(0, rate = 6 m/s^2); }}
"""


class Difference(NamedTuple):
    """Where we knowingly differ from esmini. Each part must differ, and all the rest must agree."""

    parts: set[str]
    reason: str


TURNED_OBSTRUCTIONS = Difference(
    {"ObstructionLarge", "ObstructionSmall"},
    "esmini ignores the relative Orientation of pi on a RoutePosition, which we apply as the standard says",
)
KNOWN_DIFFERENCES = {
    "ncap_cbfa_2023": TURNED_OBSTRUCTIONS,
    "ncap_row_cbfa_50_2023": TURNED_OBSTRUCTIONS,
    "esmini_lane_change": Difference({"refusal"}, "it has trailers, which we refuse by name"),
    "esmini_parking_demo": Difference(
        {"Camera", "Man1", "Target5", "Target6", "collision"},
        "we time and turn the camera on its NURBS differently, three others leave their trajectories "
        "with another heading or direction, and Target4 touches Target11",
    ),
}

# What is wrong, by the part that it concerns: an entity's name, "collision", "end", "refusal" and so on.
Faults = dict[str, str]


class Pose(NamedTuple):
    time: float
    x: float
    y: float
    heading: float


class Trace(NamedTuple):
    poses: dict[str, list[Pose]]
    first_collision: float | None
    end: float


@dataclass
class Sdl:
    """The command, which is run in the folder of the data."""

    binary: Path
    folder: Path

    def __call__(self, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
        command = [self.binary, *arguments]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True, timeout=120, check=False)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sdl", type=Path, help="a release build of the command")
    parser.add_argument("names", nargs="*", help="run only the checks whose names hold one of these")
    arguments = parser.parse_args()
    if "SDL_TEST_DATA" not in os.environ:
        parser.error("SDL_TEST_DATA must name the folder that holds `openscenario`")
    checks = all_checks(Sdl(arguments.sdl.resolve(), Path(os.environ["SDL_TEST_DATA"], "openscenario").resolve()))
    names = [name for name in checks if any(part in name for part in arguments.names or [""])]

    failed = 0
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for name, faults in zip(names, pool.map(lambda name: checks[name](), names)):
            surprises = unexpected(faults, KNOWN_DIFFERENCES.get(name))
            for part, fault in surprises.items():
                print(f"FAIL {name}: {part}: {fault}")
            if surprises:
                failed += 1
            elif name in KNOWN_DIFFERENCES:
                print(f"{name} differs as is known: {KNOWN_DIFFERENCES[name].reason}")
    print(f"{len(names) - failed} passed, {failed} failed")
    return int(failed > 0 or not names)


def all_checks(sdl: Sdl) -> dict[str, Callable[[], Faults]]:
    checks: dict[str, Callable[[], Faults]] = {"emergency brake": partial(sweep_emergency_brake, sdl)}
    for name, case in json.loads((sdl.folder / "cases.json").read_text(encoding="utf-8")).items():
        checks[name] = partial(compare_with_esmini, sdl, name, case)
    for path in sorted(sdl.folder.rglob("*.xosc")):
        root = ElementTree.parse(path).getroot()
        file = path.relative_to(sdl.folder)
        if root.find("Storyboard") is not None:
            checks[f"convert {file}"] = partial(run_and_convert, sdl, path)
        elif root.find("ParameterValueDistribution") is not None and file.parts[0] == "ncap":
            checks[f"sweep {file}"] = partial(sweep_variation, sdl, path)
    return checks


def unexpected(faults: Faults, known: Difference | None) -> Faults:
    if known is None:
        return faults
    surprises = {part: fault for part, fault in faults.items() if part not in known.parts}
    for part in sorted(known.parts - faults.keys()):
        surprises[part] = "this no longer differs, so take it out of KNOWN_DIFFERENCES"
    return surprises


def compare_with_esmini(sdl: Sdl, name: str, case: dict[str, Any]) -> Faults:
    settings = [f"--set={key}={value}" for key, value in case["set"].items()]
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "trace.jsonl")
        run = sdl("run", case["file"], "--step=10ms", "--trace", path, *settings)
        if run.returncode != 0:
            return {"refusal" if is_refused_by_name(run) else "run": complaint(run)}
        trace = read_trace(path)
    faults = strays(trace, sdl.folder / "traces" / f"{name}.csv")
    # A case says nothing of collisions if its boxes overlap from the start.
    if "collision" in case and not is_same_moment(trace.first_collision, case["collision"]):
        faults["collision"] = f"at {trace.first_collision}, and in esmini at {case['collision']}"
    if not is_same_moment(trace.end, case["end"]):
        faults["end"] = f"at {trace.end}, and in esmini at {case['end']}"
    return faults


def run_and_convert(sdl: Sdl, scenario: Path) -> Faults:
    """A scenario is refused by name, or it runs, and then its conversion gives the same digest."""
    # Some of the files have no stop trigger, or one that only a controller would reach.
    options = ["--quiet", "--digest", "--until=60s"]
    original = sdl("run", scenario, *options)
    if is_refused_by_name(original):
        return {}
    if original.returncode != 0 or "digest " not in original.stdout:
        return {"run": complaint(original)}
    with tempfile.TemporaryDirectory() as scratch:
        script = Path(scratch, "converted.sdl")
        conversion = sdl("convert", scenario, "-o", script)
        if conversion.returncode != 0:
            return {"conversion": complaint(conversion)}
        converted = sdl("run", script, *options)
    if converted.stdout != original.stdout:
        return {"digest": f"{converted.stdout!r}, and not {original.stdout!r}; {complaint(converted)}"}
    return {}


def sweep_variation(sdl: Sdl, variation: Path) -> Faults:
    sweep = sdl("sweep", variation, "--jobs=1")
    verdicts = {row["verdict"] for row in csv.DictReader(sweep.stdout.splitlines())}
    if sweep.returncode != 0 or verdicts != {"pass"}:
        return {"sweep": f"the verdicts are {sorted(verdicts)}; {complaint(sweep)}"}
    return {}


def sweep_emergency_brake(sdl: Sdl) -> Faults:
    """Braking at 6 m/s^2 from 0.8 s before a standing car is enough below 2 * 6 * 0.8 m/s, which is 34.6 km/h."""
    folder = sdl.folder / "ncap/OpenSCENARIO/NCAP/AEB_C2C_2023"
    with tempfile.TemporaryDirectory() as scratch:
        script = Path(scratch, "brake.sdl")
        script.write_text(BRAKE.format(scenario=folder / "NCAP_AEB_C2C_CCR_2023.xosc"), encoding="utf-8")
        sweep = sdl("sweep", script, "--vary", f"@{folder}/Variations/NCAP_AEB_C2C_CCRs_Variation_2023.xosc")
    rows = list(csv.DictReader(sweep.stdout.splitlines()))
    if len(rows) != 45:
        return {"sweep": f"{len(rows)} rows, and not 45; {complaint(sweep)}"}
    faults = {}
    for number, row in enumerate(rows, start=1):
        expected = "pass" if float(row["Ego_speed_kph"]) <= 30 else "fail"
        if row["verdict"] != expected:
            faults[f"row {number}"] = f"{row['verdict']} at {row['Ego_speed_kph']} km/h"
    return faults


def is_refused_by_name(run: subprocess.CompletedProcess[str]) -> bool:
    errors = [line for line in run.stderr.splitlines() if line.startswith("error:")]
    return run.returncode == 2 and bool(errors) and all("is not supported" in error for error in errors)


def complaint(run: subprocess.CompletedProcess[str]) -> str:
    errors = [line for line in run.stderr.splitlines() if line.startswith("error")]
    return f"exit status {run.returncode}: {errors[0] if errors else run.stderr[-200:]}"


def is_same_moment(ours: float | None, theirs: float | None) -> bool:
    if ours is None or theirs is None:
        return ours is theirs
    return math.isclose(ours, theirs, abs_tol=SECONDS_FOR_EVENTS)


def read_trace(path: Path) -> Trace:
    poses: dict[str, list[Pose]] = {}
    fields: dict[str, dict[str, Any]] = {}
    first_collision = None
    time = 0.0
    for line in path.read_text(encoding="utf-8").splitlines():
        event = json.loads(line)
        time = event["time"]
        if event["event"] == "collision" and first_collision is None:
            first_collision = time
        if event["event"] == "state":
            # An event holds only the fields that have changed.
            known = fields.setdefault(event["name"], {})
            known.update(event["fields"])
            if "position" in known:
                x, y = known["position"][:2]
                poses.setdefault(event["name"], []).append(Pose(time, x, y, known["heading"]))
    return Trace(poses, first_collision, time)


def strays(trace: Trace, samples: Path) -> Faults:
    """Finds the first sample that each entity misses."""
    faults: Faults = {}
    last_seen: dict[str, tuple[float, float]] = {}
    travelled: dict[str, float] = {}
    for row in csv.DictReader(samples.read_text(encoding="utf-8").splitlines()):
        name = row["entity"]
        time = float(row["time"])
        point = (float(row["x"]), float(row["y"]))
        travelled[name] = travelled.get(name, 0.0) + math.dist(last_seen.get(name, point), point)
        last_seen[name] = point
        nearby = around(trace.poses.get(name, []), time)
        if not nearby:
            faults.setdefault(name, f"there is no such object at {time} s")
            continue
        distance = min(math.dist((pose.x, pose.y), point) for pose in nearby)
        angle = min(abs(math.remainder(pose.heading - float(row["heading"]), math.tau)) for pose in nearby)
        if distance > METRES + SHARE_OF_DISTANCE * travelled[name] or angle > RADIANS:
            faults.setdefault(name, f"{distance:.2f} m and {angle:.3f} rad off at {time} s")
    return faults


def around(poses: list[Pose], time: float) -> list[Pose]:
    first = bisect.bisect_right(poses, time - SECONDS_EARLY_OR_LATE, key=lambda pose: pose.time)
    last = bisect.bisect_right(poses, time + SECONDS_EARLY_OR_LATE, key=lambda pose: pose.time)
    # The pose before the first still holds, since a trace has none for an entity at rest.
    return poses[max(first - 1, 0) : last]


if __name__ == "__main__":
    sys.exit(main())
