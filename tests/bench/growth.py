"""Kinds of script whose time could easily grow with the square of their size."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from measure import Command

if TYPE_CHECKING:
    from scale import Table

# Ten times the size may cost this many times the time.
GROWTH = 12

ROAD = 'scenario(step = 100 ms, duration = 1 s); create Road(name = "1", length = COUNT * 60 m + 1 km);'
LIGHTS = """
for i in 0..COUNT {
    let car = create Vehicle(location = {road = "1", lane = -1, s = 5 m + i * 60 m}, speed = 10 m/s);
    let light = create TrafficLight(location = {road = "1", lane = -1, s = 40 m + i * 60 m});
    expect car.next_light == light;
}
"""
LEADERS = """
for i in 0..COUNT {
    let car = create Vehicle(location = {road = "1", lane = -1, s = (COUNT - i) * 60 m});
    expect gap(car, car.leader) > 50 m;
}
for car in all(Vehicle) {
    car.speed = 5 m/s;
    expect gap(car, car.leader) > 50 m;
}
"""
BENT_ROAD = """
scenario(step = 100 ms, duration = 5 s);
create Road(name = "1", length = COUNT * 40 m + 1 km, SHAPE);
for i in 0..COUNT { create Vehicle(location = {road = "1", lane = -1, s = 5 m + i * 40 m}, speed = 20 m/s); }
"""
COLUMN = """
type Drop : Perceivable { }
for i in 0..COUNT { create Drop(position = (0 m, 0 m, i * 1 m)); }
for drop in all(Drop) { expect len(nearby(Drop, drop.position, 2.5 m)) <= 5; }
"""
STRING = 'let s = ""; while len(s) < COUNT { s += "0123456789"; }'


def squares(table: "Table") -> None:
    for things, script, count in [
        ("vehicles and lights", ROAD + LIGHTS, 1_000),
        ("vehicles that are changed and asked for their leaders", ROAD + LEADERS, 1_500),
        ("vehicles on a road that runs north", BENT_ROAD.replace("SHAPE", "heading = 90 deg"), 2_000),
        ("vehicles on a circle", BENT_ROAD.replace("SHAPE", "curvature = 0.15 / (COUNT * 1 m)"), 2_000),
        ("objects along z that ask `nearby`", COLUMN, 2_000),
        ("characters that are appended and counted", STRING, 100_000),
    ]:
        few, many = table.costs(*((script.replace("COUNT", str(size)),) for size in (count, 10 * count)))
        table.judge(
            f"{10 * count:,} {things} against {count:,}", many.cpu_seconds / few.cpu_seconds, "× the time", GROWTH
        )


def repl(table: "Table") -> None:
    sessions: list[tuple[str, Callable[[int], str], int]] = [
        ("inputs", lambda count: "v += 1; wait 1 s\n" * count, 600),
        ("lines of one block", lambda count: "if true {\n" + "v += 1;\n" * count + "} v\n", 300),
        ("arms of one `if`", lambda count: "if v < 0 { }\n" + "else if v > 0 { }\n" * count, 100),
    ]
    for things, lines, count in sessions:
        with tempfile.TemporaryDirectory() as folder:
            commands: dict[str, Command] = {}
            for size in (count, 10 * count):
                path = Path(folder, str(size))
                path.write_text("let v = 0;\n" + lines(size))
                commands[path.name] = ["sh", "-c", 'exec "$0" repl < "$1"', table.sdl, path]
            few, many = table.measure(commands)
        table.judge(
            f"{10 * count:,} {things} against {count:,}", many.cpu_seconds / few.cpu_seconds, "× the time", GROWTH
        )


CHECKS = (squares, repl)
