#!/usr/bin/env python3
"""Compares a damped chain of ten masses, which swings down under gravity, with SciPy's `solve_ivp`."""

import argparse
import subprocess
import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.integrate import solve_ivp

Array = NDArray[np.float64]

COUNT, SECONDS = 10, 5
RELAXED_LENGTH, GRAVITY = 0.9, 9.81
# Of each mass, and of the spring before it. The first spring is held at the origin.
MASSES = 1 + 0.25 * np.arange(COUNT)
STIFFNESSES = 900 - 40.0 * np.arange(COUNT)
DAMPINGS = 3 + 0.5 * np.arange(COUNT)
STARTS = np.array([(0.8 * (i + 1), 0.2 * (i % 3), -0.5 * (i + 1)) for i in range(COUNT)])

SETTINGS = {"rk45, by default": "step = 100 ms", "rk4": 'step = 1 ms, integrator = "rk4"'}

# In metres.
TOLERANCE = 1e-6


def scenario(settings: str) -> str:
    lines = [f"scenario({settings}, duration = {SECONDS} s);"]
    for i, (x, y, z) in enumerate(STARTS):
        lines.append(f"""
            let m{i} = create Body.Mass(mass = {MASSES[i]} kg, gravity = true, pos = ({x} m, {y} m, {z} m));
            let s{i} = create Cable.LinearSpring(
                stiffness = {STIFFNESSES[i]} N/m, relaxed_length = {RELAXED_LENGTH} m, damping = {DAMPINGS[i]} N*s/m,
            );""")
        for body, end in [(i, "b"), (i - 1, "a")] if i else [(i, "b")]:
            lines.append(f"connect(m{body}.pos, s{i}.pos_{end}); connect(m{body}.vel, s{i}.vel_{end});")
            lines.append(f"connect(s{i}.force_{end}, m{body}.force);")
    lines.append("every 1 s { for body in all(Body.Mass) { let p = body.pos / 1 m; print(p.x, p.y, p.z); } }")
    return "\n".join(lines)


def by_sdl(sdl: Path, settings: str) -> Array:
    printed = subprocess.check_output([sdl, "run", "--quiet", "-"], input=scenario(settings), text=True)
    return np.array(printed.split(), dtype=np.float64).reshape(SECONDS + 1, COUNT, 3)


def rates(_time: float, state: Array) -> Array:
    positions, velocities = state.reshape(2, COUNT, 3)
    ways, closings = (np.diff(each, axis=0, prepend=0) for each in (positions, velocities))
    lengths = np.linalg.norm(ways, axis=1)
    tensions = STIFFNESSES * (lengths - RELAXED_LENGTH) + DAMPINGS * (ways * closings).sum(axis=1) / lengths
    pulls = ways * (tensions / lengths)[:, None]
    accelerations = np.diff(pulls, axis=0, append=0) / MASSES[:, None] - (0, 0, GRAVITY)
    return np.concatenate([velocities, accelerations], axis=None)


def by_scipy() -> Array:
    start = np.concatenate([STARTS, np.zeros_like(STARTS)], axis=None)
    solution = solve_ivp(rates, (0, SECONDS), start, "DOP853", range(SECONDS + 1), rtol=1e-12, atol=1e-12)
    return np.array(solution.y[: 3 * COUNT].T).reshape(SECONDS + 1, COUNT, 3)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sdl", type=Path, help="the command to test")
    sdl, expected = parser.parse_args().sdl, by_scipy()
    is_wrong = False
    for name, settings in SETTINGS.items():
        worst = np.linalg.norm(by_sdl(sdl, settings) - expected, axis=2).max()
        is_wrong |= not (agrees := worst <= TOLERANCE)
        print(f"{name}: at most {worst:.1e} m from SciPy: {'right' if agrees else 'wrong'}")
    return int(is_wrong)


if __name__ == "__main__":
    sys.exit(main())
