"""The same town in SUMO.

`prepare FOLDER MAP` converts the map and places the vehicles for both programs. `run FOLDER` prints how many metres
each vehicle has driven.
"""

import random
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

VEHICLES = 300

# In metres, between the places where vehicles may start, and from those to a road's ends.
SPACING = 12

# No vehicle gets through this many roads before the run ends.
ROADS_IN_A_ROUTE = 100

VEHICLE_TYPE = """<vType id="idm" carFollowModel="IDM" maxSpeed="13.89" tau="1.5" accel="1.0" decel="1.5"
    minGap="2" delta="4" length="5" speedFactor="1" speedDev="0"/>"""

# SUMO's first step only inserts, so 3,000 moves take 3,001 steps. As in SDL, no vehicle may jump out of a jam.
OPTIONS = """--net-file town.net.xml --route-files town.rou.xml --step-length 0.1 --end 300.1 --no-step-log
    --xml-validation never --xml-validation.net never --xml-validation.routes never
    --time-to-teleport -1 --collision.action warn --no-warnings
    --fcd-output last.xml --fcd-output.attributes odometer --device.fcd.begin 300"""


@dataclass(frozen=True)
class Start:
    """A place on the map, in the terms of SUMO and then in those of OpenDRIVE."""

    edge: str
    index: int
    position: float
    road: str
    lane: int
    s: float


def prepare(folder: Path, opendrive: Path) -> None:
    convert = ["netconvert", "-X", "never", "--no-warnings", "--no-turnarounds", "-o", "town.net.xml"]
    subprocess.run([*convert, "--opendrive-files", opendrive], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    network = ElementTree.parse(folder / "town.net.xml").getroot()
    draws = random.Random(1)
    starts = draws.sample(possible_starts(network), VEHICLES)
    rows = [f"{start.road},{start.lane},{start.s}\n" for start in starts]
    (folder / "starts.csv").write_text("road,lane,s [m]\n" + "".join(rows))

    exits = exits_of_edges(network)
    vehicles = []
    for number, start in enumerate(starts):
        route = [start.edge]
        while len(route) < ROADS_IN_A_ROUTE:
            route.append(draws.choice(exits[route[-1]]))
        vehicles.append(
            f'<vehicle id="{number}" type="idm" depart="0" departLane="{start.index}" departPos="{start.position}"'
            f' insertionChecks="none"><route edges="{" ".join(route)}"/></vehicle>\n'
        )
    (folder / "town.rou.xml").write_text(f"<routes>{VEHICLE_TYPE}{''.join(vehicles)}</routes>")


def possible_starts(network: ElementTree.Element) -> list[Start]:
    starts = []
    for edge in network.iter("edge"):
        if edge.get("function") == "internal":
            continue
        name = edge.attrib["id"]
        lanes = edge.findall("lane")
        length = float(lanes[0].attrib["length"])
        for index in range(len(lanes)):
            # SUMO counts lanes from the kerb. It names the right side of a road with a minus sign.
            from_the_middle = len(lanes) - index
            for position in range(SPACING, int(length) - SPACING, SPACING):
                if name.startswith("-"):
                    starts.append(Start(name, index, position, name[1:], -from_the_middle, position))
                else:
                    starts.append(Start(name, index, position, name, from_the_middle, length - position))
    return starts


def exits_of_edges(network: ElementTree.Element) -> dict[str, list[str]]:
    exits: dict[str, set[str]] = {}
    for connection in network.iter("connection"):
        exits.setdefault(connection.attrib["from"], set()).add(connection.attrib["to"])
    return {edge: sorted(found) for edge, found in exits.items()}


def run(folder: Path) -> None:
    subprocess.run(["sumo", *OPTIONS.split()], cwd=folder, check=True)
    last_step = (folder / "last.xml").read_text().rpartition("<timestep")[2]
    print("\n".join(re.findall(r'odometer="([^"]+)"', last_step)))


if __name__ == "__main__":
    if sys.argv[1] == "prepare":
        prepare(Path(sys.argv[2]), Path(sys.argv[3]))
    else:
        run(Path(sys.argv[2]))
