"""How SDL's time and memory grow: with threads, with size, and with simulated time."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from measure import Command, Cost, interleaved, print_heading, print_row

AGENTS = """
type Oscillator {
    param x: Float;
    var v = 0.0;
    on step { let h = dt / 1 s; v += (-x - 0.1 * v) * h; x += v * h; }
}
for i in 0..COUNT { create Oscillator(x = i * 0.001); }
"""
TASKS = "for i in 0..COUNT { spawn { while true { wait (1 + i % 10) * 1 s; } } }"
MONITORS = "let fired = 0; for i in 0..COUNT { whenever time > i * 1 ms { fired += 1; } }"
COMING_AND_GOING = """
type Spark { var age = 0; on step { age += 1; if age == 20 { destroy self; } } on init { every 50 ms { } } }
let timer: Task = none;
fn again() { timer = after 10 ms { again(); }; }
again();
every dt { let n = 0; create Spark(); race { wait 1000 h; { wait 10 ms; n += 1; } } }
"""

# Ten times the size may cost this many times the time.
GROWTH = 13


def check(sdl: Path, rounds: int) -> list[str]:
    """Prints the table, and gives each row's verdict."""
    print_heading("Measure", "Result", "Target")
    verdicts: list[str] = []

    def costs(*runs: tuple[str, ...]) -> list[Cost]:
        """Each run is a script and its options."""
        with tempfile.TemporaryDirectory() as folder:
            commands: dict[str, Command] = {}
            for index, (script, *options) in enumerate(runs):
                (path := Path(folder) / f"{index}.sdl").write_text(script)
                commands[path.name] = [sdl, "run", "--quiet", path, *options]
            found = list(interleaved(commands, rounds).values())
        verdicts.extend("wrong" for cost in found if "failed" in cost.output)
        return found

    def judge(measure: str, result: float, unit: str, target: float, is_least: bool = False) -> None:
        verdicts.append("met" if (result >= target if is_least else result <= target) else "missed")
        bound = "at least" if is_least else "at most"
        print_row(measure, f"{result:.3g} {unit}", f"{bound} {target}: {verdicts[-1]}")

    one, two = costs(*((sized(AGENTS, 100_000), "--until=50s", f"--threads={threads}") for threads in (1, 2)))
    judge(
        "100,000 agents on two threads, by the wall clock", one.wall_seconds / two.wall_seconds, "× as fast", 1.6, True
    )

    growing: dict[str, tuple[Callable[[int], str], int, str]] = {
        "objects": (lambda count: sized(AGENTS, count), 10_000, "10s"),
        "tasks": (lambda count: sized(TASKS, count), 10_000, "200s"),
        "monitors": (lambda count: sized(MONITORS, count), 10_000, "100s"),
        "source lines": (create_lines, 10_000, "0s"),
    }
    for things, (script, count, until) in growing.items():
        few, many = costs(*((script(size), f"--until={until}") for size in (count, 10 * count)))
        judge(f"100,000 {things} against 10,000", many.cpu_seconds / few.cpu_seconds, "× the time", GROWTH)
    judge("checking and starting 100,000 `create` lines", many.wall_seconds, "s", 2)

    traffic = (Path(__file__).parent / "traffic" / "traffic.sdl").read_text()
    cars = costs(*((traffic, f"--set=vehicles={count}") for count in (200, 2_000, 20_000)))
    judge("2,000 vehicles against 200", cars[1].cpu_seconds / cars[0].cpu_seconds, "× the time", GROWTH)
    judge("20,000 vehicles against 2,000", cars[2].cpu_seconds / cars[1].cpu_seconds, "× the time", GROWTH)

    short, long = costs((COMING_AND_GOING, "--until=10min"), (COMING_AND_GOING, "--until=100min"))
    judge("100 simulated minutes against 10", long.peak_megabytes / short.peak_megabytes, "× the memory", 1.1)
    objects, tasks = costs((sized(AGENTS, 1_000_000), "--until=10ms"), (sized(TASKS, 1_000_000), "--until=10ms"))
    judge("a million objects with two fields", objects.peak_megabytes, "MB", 150)
    judge("a million sleeping tasks", tasks.peak_megabytes, "MB", 300)
    return verdicts


def sized(script: str, count: int) -> str:
    return script.replace("COUNT", str(count))


def create_lines(count: int) -> str:
    line = 'create MechanicalBull(name = "bull {0}", aggressiveness = 3.23, position = ({0} m, 2 km));\n'
    return "".join(map(line.format, range(count)))
