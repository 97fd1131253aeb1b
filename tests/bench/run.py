#!/usr/bin/env python3
"""Times SDL beside its peers, and holds the ratios to the targets. docs/performance.md gives the method."""

import argparse
import subprocess
import sys
from pathlib import Path

import scale
import workloads

ROOT = Path(__file__).resolve().parents[2]
PARTS = ("workloads", "scale")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="a workload, a scale check, `workloads` or `scale`")
    parser.add_argument("--rounds", type=int, default=9, help="how often each program runs (default: 9)")
    parser.add_argument("--slow-peers", action="store_true", help="also run Python, SimPy, Mesa and Rhai, once each")
    parser.add_argument("--only-results", action="store_true", help="fail only for a wrong result line")
    arguments = parser.parse_args()
    names = arguments.names or PARTS
    if unknown := set(names) - {*PARTS, *workloads.TARGETS, *scale.CHECKS}:
        parser.error(f"there is no {min(unknown)}; there are {', '.join([*workloads.TARGETS, *scale.CHECKS])}")
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")

    build = [
        "cargo",
        "build",
        "--quiet",
        "--release",
        "-p",
        "sdl-cli",
        "-p",
        "sdl-c",
        f"--target-dir={ROOT / 'target'}",
    ]
    subprocess.run(build, cwd=ROOT, check=True)
    sdl = ROOT / "target" / "release" / "sdl"

    chosen = [name for name in workloads.TARGETS if name in names or "workloads" in names]
    verdicts = workloads.compare(sdl, chosen, arguments.rounds, arguments.slow_peers) if chosen else []
    if checks := [name for name in scale.CHECKS if name in names or "scale" in names]:
        verdicts += scale.check(sdl, checks, min(arguments.rounds, 5))
    return int("wrong" in verdicts or ("missed" in verdicts and not arguments.only_results))


if __name__ == "__main__":
    sys.exit(main())
