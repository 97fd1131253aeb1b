#!/usr/bin/env python3
"""Compares three models with SciPy's `solve_ivp`.

A damped chain of ten masses swings down under gravity, and is made of the types that ship. Van der Pol's oscillator and
the towed cable of the examples are made of scripts' continuous types.
"""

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

OSCILLATOR = """
    type Oscillator {
        param mu = 5 Hz;
        state x = 2 m;
        state v = 0 m/s;
        rate x = v;
        rate v = mu * (1 - (x / 1 m)^2) * v - x / 1 s^2;
    }
    let it = create Oscillator();
    every 1 s { print(it.x / 1 m); }"""
# More than one period, with its slow creeping and its quick jumps.
OSCILLATOR_SECONDS = 15
OSCILLATOR_SETTINGS = {"rk45": "step = 100 ms, tolerance = 1e-10", "rk4": 'step = 1 ms, integrator = "rk4"'}

TOW = f"""
    use "{Path(__file__).resolve().parents[2] / "examples/towed_cable.sdl"}";
    scenario(tolerance = 1e-8);
    every 10 s {{ for body in all(Perceivable) {{ let p = body.position / 1 m; print("at", p.x, p.y, p.z); }} }}"""
# The example's cable has this many segments, of this length. Its bodies are the vessel, five knots and the sonar.
SEGMENTS, PIECE = 6, 10
TOW_MASSES = np.array([20000, 20, 20, 20, 20, 20, 150])
TOW_WEIGHTS = np.array([0, 120, 120, 120, 120, 120, 800])
TOW_AREAS = np.array([2, 0, 0, 0, 0, 0, 0.15])


def chain(settings: str) -> str:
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


def run(sdl: Path, script: str) -> str:
    return subprocess.check_output([sdl, "run", "--quiet", "-"], input=script, text=True)


def chain_by_sdl(sdl: Path, settings: str) -> Array:
    return np.array(run(sdl, chain(settings)).split(), dtype=np.float64).reshape(SECONDS + 1, COUNT, 3)


def chain_rates(_time: float, state: Array) -> Array:
    positions, velocities = state.reshape(2, COUNT, 3)
    ways, closings = (np.diff(each, axis=0, prepend=0) for each in (positions, velocities))
    lengths = np.linalg.norm(ways, axis=1)
    tensions = STIFFNESSES * (lengths - RELAXED_LENGTH) + DAMPINGS * (ways * closings).sum(axis=1) / lengths
    pulls = ways * (tensions / lengths)[:, None]
    accelerations = np.diff(pulls, axis=0, append=0) / MASSES[:, None] - (0, 0, GRAVITY)
    return np.concatenate([velocities, accelerations], axis=None)


def chain_by_scipy() -> Array:
    start = np.concatenate([STARTS, np.zeros_like(STARTS)], axis=None)
    solution = solve_ivp(chain_rates, (0, SECONDS), start, "DOP853", range(SECONDS + 1), rtol=1e-12, atol=1e-12)
    return np.array(solution.y[: 3 * COUNT].T).reshape(SECONDS + 1, COUNT, 3)


def oscillator_by_sdl(sdl: Path, settings: str) -> Array:
    script = f"scenario({settings}, duration = {OSCILLATOR_SECONDS} s); {OSCILLATOR}"
    return np.array(run(sdl, script).split(), dtype=np.float64).reshape(OSCILLATOR_SECONDS + 1, 1)


def oscillator_rates(_time: float, state: Array) -> Array:
    x, v = state
    return np.array([v, 5 * (1 - x**2) * v - x])


def oscillator_by_scipy() -> Array:
    times = range(OSCILLATOR_SECONDS + 1)
    solution = solve_ivp(oscillator_rates, (0, times[-1]), [2, 0], "DOP853", times, rtol=1e-12, atol=1e-12)
    return np.array(solution.y[:1].T)


def tow_by_sdl(sdl: Path) -> Array:
    # The example prints a line of its own too.
    rows = [line.split()[1:] for line in run(sdl, TOW).splitlines() if line.startswith("at ")]
    return np.array(rows, dtype=np.float64).reshape(-1, SEGMENTS + 1, 3)


def drag(areas: Array | float, velocities: Array) -> Array:
    return np.array(-0.5 * 1025 * (areas * np.linalg.norm(velocities, axis=1))[:, None] * velocities)


def tow_rates(_time: float, state: Array, wanted_heading: float) -> Array:
    positions, velocities = state[:-1].reshape(2, SEGMENTS + 1, 3)
    heading = state[-1]
    ways = np.diff(positions, axis=0)
    lengths = np.linalg.norm(ways, axis=1, keepdims=True)
    alongs = ways / lengths
    pulls = 100000 * np.maximum(lengths / PIECE - 1, 0) * alongs
    flows = (velocities[:-1] + velocities[1:]) / 2
    slidings = (flows * alongs).sum(axis=1, keepdims=True) * alongs
    water = drag(1.2 * 0.02 * PIECE, flows - slidings) + drag(0.03 * 0.02 * PIECE, slidings)

    forces = drag(TOW_AREAS, velocities)
    forces[:, 2] -= TOW_WEIGHTS
    forces[:-1] += water / 2 + pulls
    forces[1:] += water / 2 - pulls
    forces[0] += 12000 * np.array([np.cos(heading), np.sin(heading), 0])
    # The vessel floats.
    forces[0, 2] = 0
    return np.concatenate([velocities, forces / TOW_MASSES[:, None], (wanted_heading - heading) / 8], axis=None)


def tow_by_scipy() -> Array:
    positions = np.outer(np.arange(SEGMENTS + 1) * PIECE, [-np.cos(np.pi / 6), 0, -np.sin(np.pi / 6)])
    states = [np.concatenate([positions, np.zeros_like(positions), 0], axis=None)]
    for start in range(0, 120, 10):
        heading = 0 if start < 60 else np.pi / 2
        solution = solve_ivp(tow_rates, (0, 10), states[-1], "DOP853", args=(heading,), rtol=1e-11, atol=1e-11)
        states.append(solution.y[:, -1])
    return np.array(states)[:, : positions.size].reshape(-1, SEGMENTS + 1, 3)


def agrees(name: str, found: Array, expected: Array) -> bool:
    worst = float(np.linalg.norm(found - expected, axis=-1).max())
    is_right = worst <= TOLERANCE
    print(f"{name}: at most {worst:.1e} m from SciPy: {'right' if is_right else 'wrong'}")
    return is_right


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sdl", type=Path, help="the command to test")
    sdl = parser.parse_args().sdl
    results = []
    expected = chain_by_scipy()
    for name, settings in SETTINGS.items():
        results.append(agrees(f"the chain, {name}", chain_by_sdl(sdl, settings), expected))
    expected = oscillator_by_scipy()
    for name, settings in OSCILLATOR_SETTINGS.items():
        results.append(agrees(f"the oscillator, {name}", oscillator_by_sdl(sdl, settings), expected))
    results.append(agrees("the towed cable", tow_by_sdl(sdl), tow_by_scipy()))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
