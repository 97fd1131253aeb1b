"""Traffic with junctions and lights, beside SUMO on the same map."""

import os
import shutil
import statistics
import subprocess
import sys
from pathlib import Path

from measure import Command, Cost

HERE = Path(__file__).resolve().parent / "town"
VEHICLES = 300

# In metres. A vehicle that has come no further in five minutes has been stuck.
LEAST_DISTANCE = 50

# The two programs time their lights and give way differently, so their mean distances agree only within this factor.
WIDEST_DISAGREEMENT = 1.5


def has_sumo() -> bool:
    return all(shutil.which(tool) for tool in ("sumo", "netconvert", "netgenerate"))


def carla_town() -> Path:
    """CARLA's Town01, which has one lane in each direction. It is not in the repository."""
    return Path(os.environ.get("SDL_TEST_DATA", ""), "opendrive", "carla_town01.xodr").resolve()


def make_grid(folder: Path) -> Path:
    """Writes a map of four by four junctions with lights, and two lanes in each direction to change between."""
    grid = "--grid --grid.number 4 --grid.length 150 --default.lanenumber 2 --default-junction-type traffic_light"
    for command in (
        f"netgenerate {grid} --no-turnarounds -o grid.net.xml",
        "netconvert -X never -s grid.net.xml --opendrive-output grid.xodr",
    ):
        subprocess.run(command.split(), cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return folder / "grid.xodr"


def prepare(sdl: Path, opendrive: Path, folder: Path) -> dict[str, Command]:
    """The commands of SDL and of SUMO, which start their vehicles at the same places."""
    subprocess.run([sys.executable, HERE / "town_sumo.py", "prepare", folder, opendrive], check=True)
    inputs = [f"--set=map={opendrive}", f"--set=starts=@{folder / 'starts.csv'}"]
    return {
        "SDL": [sdl, "run", "--quiet", HERE / "town.sdl", *inputs],
        "SUMO": [sys.executable, HERE / "town_sumo.py", "run", folder],
    }


def mean_distance(run: Cost) -> float | None:
    """In metres. It is `None` unless every vehicle is still there at the end, and has really driven."""
    try:
        distances = [float(line) for line in run.output.splitlines()]
    except ValueError:
        return None
    has_driven = len(distances) == VEHICLES and min(distances) >= LEAST_DISTANCE
    return statistics.mean(distances) if has_driven else None


def drive_alike(ours: Cost, theirs: Cost) -> bool:
    first, second = mean_distance(ours), mean_distance(theirs)
    return first is not None and second is not None and max(first / second, second / first) <= WIDEST_DISAGREEMENT
