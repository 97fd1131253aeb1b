"""Each workload in SDL, beside the same in every peer that is installed."""

import importlib.util
import shutil
import subprocess
import sys
from pathlib import Path

from measure import Command, interleaved, print_heading, print_row

HERE = Path(__file__).resolve().parent
BUILT = HERE.parents[1] / "target" / "bench"

# The peer, and the most that SDL's CPU time may be as a share of the peer's.
TARGETS = {
    "fib": ("Lua 5.4", 0.6),
    "loop": ("Lua 5.4", 0.6),
    "lists": ("Lua 5.4", 0.7),
    "flocking": ("LuaJIT", 0.8),
    "churn": ("LuaJIT", 1.0),
    "timers": ("LuaJIT", 0.25),
    "queue": ("SimPy", 0.2),
    "agents": ("LuaJIT", 0.7),
    "monitors": ("LuaJIT", 1.0),
    "branching": ("LuaJIT", 1.0),
    "traffic": ("SUMO", 0.033),
    "chain": ("bare Rust", 5),
}


def compare(sdl: Path, names: list[str], rounds: int, with_slow_peers: bool) -> list[str]:
    """Prints the table, and gives each workload's verdict."""
    print_heading("Workload", "SDL", "Of Lua 5.4", "Of LuaJIT", "Of others", "Target", "Peak MB: SDL, Lua 5.4")
    verdicts = []
    for name in names:
        ours: dict[str, Command] = {"SDL": [sdl, "run", "--quiet", HERE / name / f"{name}.sdl"]}
        peer, target = TARGETS[name]
        # A target is judged by all rounds, also where its peer is a slow one.
        is_judged_by_a_slow_peer = peer == "SimPy"
        costs = interleaved(ours | (slow_peers(name) if is_judged_by_a_slow_peer else fast_peers(name)), rounds)
        if with_slow_peers and not is_judged_by_a_slow_peer:
            costs |= interleaved(slow_peers(name), 1)
        own = costs.pop("SDL")
        ratios = {other: own.cpu_seconds / cost.cpu_seconds for other, cost in costs.items()}
        if any(cost.output != own.output for cost in costs.values()) or "failed" in own.output:
            verdict = "wrong"
            print(f"{name}: SDL prints {own.output}, and its peers {costs}", file=sys.stderr)
        elif peer not in ratios:
            verdict = "not installed"
        else:
            verdict = "met" if ratios[peer] <= target else "missed"
        verdicts.append(verdict)
        luas = [f"{ratios.pop(lua):.2f}" if lua in ratios else "" for lua in ("Lua 5.4", "LuaJIT")]
        others = ", ".join(f"{other} {ratio:.2g}" for other, ratio in ratios.items())
        peaks = ", ".join(f"{cost.peak_megabytes:.0f}" for cost in (own, costs.get("Lua 5.4")) if cost)
        print_row(name, f"{own.cpu_seconds:.3f} s", *luas, others, f"{target} of {peer}: {verdict}", peaks)
    return verdicts


def fast_peers(name: str) -> dict[str, Command]:
    luas = {"Lua 5.4": shutil.which("lua5.4"), "LuaJIT": shutil.which("luajit")}
    twin = HERE / name / f"{name}.lua"
    peers: dict[str, Command] = {peer: [path, twin] for peer, path in luas.items() if path and twin.exists()}
    if (script := HERE / name / f"{name}_sumo.py").exists() and shutil.which("sumo"):
        subprocess.run([sys.executable, script, "prepare", BUILT / "sumo"], check=True)
        peers["SUMO"] = [sys.executable, script, "run", BUILT / "sumo"]
    if (floor := HERE / name / f"{name}.rs").exists():
        subprocess.run(["rustc", "--edition=2024", "-Copt-level=3", "--out-dir", BUILT, floor], check=True)
        peers["bare Rust"] = [BUILT / name]
    return peers


def slow_peers(name: str) -> dict[str, Command]:
    peers: dict[str, Command] = {}
    for peer, module, suffix in (("Python", "sys", ""), ("SimPy", "simpy", "_simpy"), ("Mesa", "mesa", "_mesa")):
        if (script := HERE / name / f"{name}{suffix}.py").exists() and importlib.util.find_spec(module):
            peers[peer] = [sys.executable, script]
    if (script := HERE / name / f"{name}.rhai").exists():
        subprocess.run(["cargo", "build", "--quiet", "--release", "--target-dir", BUILT], cwd=HERE / "rhai", check=True)
        peers["Rhai"] = [BUILT / "release" / "rhai-peer", script]
    return peers
