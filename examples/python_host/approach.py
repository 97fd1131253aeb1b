"""Drives the subject of an OpenSCENARIO file with a cruise control written in Python.

Usage: approach.py [JOURNAL], where JOURNAL is a file to write for `sdl replay`.
"""

import sys
from pathlib import Path

from sdl_lang import Engine, Object

SCENARIO = Path(__file__).parents[1] / "openscenario/approach.xosc"

STANDING_GAP_M = 4.0
TIME_GAP_S = 1.2
GAP_GAIN = 0.6
SPEED_GAIN = 1.2
MOST_BRAKING_M_S2 = 6.0
MOST_ACCELERATION_M_S2 = 2.0


def gap_between(ego: Object, target: Object) -> float:
    """From bumper to bumper. An object's `s` is that of its centre."""
    return float(target.s - ego.s - (target.size[0] + ego.size[0]) / 2)


def cruise_control(ego: Object, target: Object, set_speed: float) -> float:
    """The acceleration that holds the set speed, or a safe gap if that asks for less."""
    spare_gap = gap_between(ego, target) - STANDING_GAP_M - TIME_GAP_S * ego.speed
    following: float = GAP_GAIN * spare_gap + SPEED_GAIN * (target.speed - ego.speed)
    cruising: float = SPEED_GAIN * (set_speed - ego.speed)
    return max(-MOST_BRAKING_M_S2, min(following, cruising, MOST_ACCELERATION_M_S2))


def main() -> None:
    # The file names a map and a catalog, so the engine must be allowed to read them.
    program = Engine(allow_files=True).compile_file(SCENARIO)
    run = program.start(params={"Ego_speed_kph": 60}, digest=True)
    ego = run.find("Ego")
    target = run.find("Target")
    assert ego is not None and target is not None

    set_speed = ego.speed
    # The storyboard brakes the van, and its stop trigger ends the run.
    while run.status == "running":
        ego.commanded_acceleration = cruise_control(ego, target, set_speed)
        run.advance_steps()

    if ego.crashed:
        print("the car has hit the van")
    else:
        print(f"the car ends {gap_between(ego, target):.0f} m behind the van")
    print(f"digest {run.digest}")
    if len(sys.argv) > 1:
        run.write_journal(sys.argv[1])


if __name__ == "__main__":
    main()
