"""The same traffic in SUMO. `prepare FOLDER` writes its inputs, and `run FOLDER` prints the result line."""

import re
import subprocess
import sys
from pathlib import Path

VEHICLES = 2_000

VEHICLE_TYPE = """<vType id="idm" carFollowModel="IDM" maxSpeed="30" tau="1.5" accel="1.0" decel="1.5"
    minGap="2" delta="4" length="5" speedFactor="1" speedDev="0"/>"""

# SUMO's first step only inserts, so 3,000 moves take 3,001 steps. It writes the speeds of the last one alone.
OPTIONS = """--net-file road.net.xml --route-files road.rou.xml --step-length 0.1 --end 300.1 --no-step-log
    --xml-validation never --xml-validation.net never --xml-validation.routes never
    --fcd-output last.xml --fcd-output.attributes speed --device.fcd.begin 300 --precision 6"""


def prepare(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "road.nod.xml").write_text('<nodes><node id="a" x="0" y="0"/><node id="b" x="100000" y="0"/></nodes>')
    (folder / "road.edg.xml").write_text('<edges><edge id="road" from="a" to="b" numLanes="1" speed="30"/></edges>')
    convert = ["netconvert", "-X", "never", "-n", "road.nod.xml", "-e", "road.edg.xml", "-o", "road.net.xml"]
    subprocess.run(convert, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    vehicles = "\n".join(
        f'<vehicle id="{i}" type="idm" route="r" depart="0" departSpeed="20"'
        f' departPos="{5 + 40 * (VEHICLES - 1 - i)}" insertionChecks="none"/>'
        for i in range(VEHICLES)
    )
    (folder / "road.rou.xml").write_text(f'<routes>{VEHICLE_TYPE}<route id="r" edges="road"/>{vehicles}</routes>')


def run(folder: Path) -> None:
    subprocess.run(["sumo", *OPTIONS.split()], cwd=folder, check=True)
    last_step = (folder / "last.xml").read_text().rpartition("<timestep")[2]
    speeds = [float(speed) for speed in re.findall(r'speed="([^"]+)"', last_step)]
    print(f"vehicles={len(speeds)} mean_speed={sum(speeds) / len(speeds):.2f}")


if __name__ == "__main__":
    {"prepare": prepare, "run": run}[sys.argv[1]](Path(sys.argv[2]))
