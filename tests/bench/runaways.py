#!/usr/bin/env python3
"""Runs scripts that never end, or grow for ever, against the default limits. Usage: runaways.py SDL [NAME...]"""

import sys
import tempfile
from pathlib import Path

from measure import print_heading, print_row, run_once

MOST_SECONDS = 30
MOST_MEGABYTES = 4 * 2**30 / 1e6

ROAD = (
    'create Road(name = "a", length = 1 km); fn car() { create Vehicle(location = {road = "a", lane = -1, s = 5 m}); }'
)
SCRIPTS = {
    "loop": "while true { }",
    "long-loop": "fn f() { let x = 1.0; while true {" + "x = x * 1.5 - x / 2;" * 1000 + "} } f();",
    "calls": "fn f(n: Int) -> Int { return if n == 0 { 0 } else { f(n - 1) + f(n - 1) }; } f(80);",
    "defaults": "".join(f"fn f{i}(a: Int = f{i + 1}() + f{i + 1}()) -> Int {{ return a; }}" for i in range(80))
    + "fn f80() -> Int { return 0; } f0();",
    "recursion": "fn f() { f(); } f();",
    "step-loop": "type T { on step { while true { } } } for i in 0..1000 { create T(); } wait 1 s;",
    "step-loops": 'scenario(on_error = "continue"); type T { on step { while true { } } }'
    "for i in 0..1000 { create T(); } wait 1 s;",
    "init-loop": "type T { on init { while true { } } } create T();",
    "condition-loop": "fn f() -> Bool { while true { } return true; } when f() { }",
    "printing": 'while true { log("t", {a = 1}); expect false; }',
    "text": 'let s = "ab"; while true { s += s; }',
    "list": "let a = [1]; while true { a.push(1); }",
    "searching": "let a = [i for i in 0..3000000]; while not (-1 in a) { }",
    "sorting": "let a = [uniform(0.0, 1.0) for i in 0..3000000]; while true { sorted(a); }",
    "all": "for i in 0..1000000 { create Perceivable(); } while true { all(Object); }",
    "nearby": "for i in 0..1000000 { create Perceivable(); } while true { nearby(Perceivable, (0, 0), 1 m); }",
    "tasks": "fn f() { spawn { wait dt; f(); } spawn { wait dt; f(); } } f();",
    "deep-tasks": "fn f(n: Int) { if n > 0 { f(n - 1); } else { wait 1 h; } } every dt { f(9000); }",
    "monitors": "fn f() { every dt { f(); } } f();",
    "conditions": "fn f() { when true { f(); f(); } } f();",
    "objects": "while true { create Resource(); }",
    "breeding": "type T { on step { create T(); } } create T(); wait 1 h;",
    "breeding-at-once": "type T { on init { spawn { create T(); create T(); } } } create T();",
    "queue": "type T { on step { while true { create T(); } } } create T(); wait 1 s;",
    "wide-objects": "type T {" + "".join(f"var f{i} = 1;" for i in range(2000)) + "} while true { create T(); }",
    "tanks": "while true { create Tank(); }",
    "masses": "while true { create Body.Mass(mass = 1 kg); }",
    "vehicles": ROAD + "while true { car(); }",
    "heap": ROAD + "for i in 0..50000 { car(); } wait 1 s;",
    "roads": "while true { create Road(length = 1000 km, curvature = 1 / 200 m, lanes = 8); }",
    "for-ever": "wait inf * 1 s;",
    "tiny-steps": "scenario(step = 1e-9 s); create SimpleEntity(); wait until false;",
    "source": " " * (64 * 2**20 + 1),
}


def main() -> int:
    sdl, *names = sys.argv[1:]
    print_heading("Script", "CPU seconds", "MB", "Result", "Ends with")
    status = 0
    with tempfile.TemporaryDirectory() as folder:
        for name in names or SCRIPTS:
            (script := Path(folder) / "a.sdl").write_text(SCRIPTS[name])
            # Twice the bounds, so that a miss is measured and cannot take the machine down.
            bounds = f"ulimit -t {2 * MOST_SECONDS}; ulimit -v {int(2000 * MOST_MEGABYTES)}"
            cost = run_once(["sh", "-c", f'{bounds}; exec "$0" run --quiet "$1" 2>&1', sdl, script])
            lines = cost.output.removesuffix(" (failed)").splitlines()
            error = next((line for line in lines if line.startswith("error: ")), "")
            is_met = bool(error) and cost.cpu_seconds <= MOST_SECONDS and cost.peak_megabytes <= MOST_MEGABYTES
            print_row(
                name, f"{cost.cpu_seconds:.1f}", f"{cost.peak_megabytes:.0f}", "met" if is_met else "missed", error
            )
            status |= not is_met
    return status


if __name__ == "__main__":
    sys.exit(main())
