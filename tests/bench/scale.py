"""How SDL's time and memory grow: with threads, with size, and with simulated time."""

import contextlib
import csv
import importlib.util
import itertools
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import towns
from editing import seconds_to_diagnostics
from growth import CHECKS as GROWTH_CHECKS
from measure import Command, Cost, interleaved, print_heading, print_row

ROOT = Path(__file__).resolve().parents[2]

AGENTS = """
type Oscillator {
    param x: Float;
    var v = 0.0;
    on step { let h = dt / 1 s; v += (-x - 0.1 * v) * h; x += v * h; }
}
for i in 0..COUNT { create Oscillator(x = i * 0.001); }
"""
TASKS = "for i in 0..COUNT { spawn { while true { wait (1 + i % 10) * 1 s; } } }"
MONITORS = "let fired = 0; for i in 0..COUNT { whenever time > i * 100 s / COUNT { fired += 1; } }"
COMING_AND_GOING = """
type Spark { var age = 0; on step { age += 1; if age == 20 { destroy self; } } on init { every 50 ms { } } }
let timer: Task = none;
fn again() { timer = after 10 ms { again(); }; }
again();
every dt { let n = 0; create Spark(); race { wait 1000 h; { wait 10 ms; n += 1; } } }
"""
ENTITIES = """
scenario(step = 100 ms);
for i in 0..10_000 {
    let tank = create Tank(position = (i * 20 m, 0 m));
    let corners = [tank.position + (uniform(-1 km, 1 km), uniform(-1 km, 1 km)) for corner in 0..4];
    send tank.patrol(create Route(points = corners));
}
at 10 min { expect min([tank.speed for tank in all(Tank)]) > 0; }
"""
LOOK_UPS = """
param repeats: Int;
let unit: Entity = none;
for i in 0..COUNT {
    if i % 10 == 0 { unit = create Platoon(); }
    else { create Tank(superior = unit, name = "name {i}", marking = "M{i}", label = "label {i}"); }
}
let tanks = all(Tank);
let sought = [tanks[floor(i * len(tanks) / 1000)] for i in 0..1000];
fn identities(tank: Tank) -> [String] {
    return [tank.name, tank.id, tank.uuid, tank.echelon, tank.marking, tank.label];
}
let keys = [identities(sought[i])[i % 6] for i in 0..1000];
fn look_up(kind: Int, key: String) -> Object {
    if kind == 0 { return find(Tank, key); }
    if kind == 1 { return find_id(key); }
    if kind == 2 { return find_uuid(key); }
    if kind == 3 { return find_echelon(key); }
    if kind == 4 { return find_marking(key)[0]; }
    return find_label(key)[0];
}
let found = 0;
for repeat in 0..repeats {
    for i in 0..1000 { if look_up(i % 6, keys[i]) == sought[i] { found += 1; } }
}
expect found == 1000 * repeats;
"""
SPRING = """
type Spring {
    param stiffness: N/m;
    param relaxed_length: m;
    param damping: N*s/m;
    input pos_a = (0 m, 0 m, 0 m);
    input pos_b = (0 m, 0 m, 0 m);
    input vel_a = (0 m/s, 0 m/s, 0 m/s);
    input vel_b = (0 m/s, 0 m/s, 0 m/s);
    output force_b = pull();
    output force_a = -force_b;
    fn pull() -> Vec<N> {
        let length = norm(pos_a - pos_b);
        let direction = (pos_a - pos_b) / length;
        return direction * (stiffness * (length - relaxed_length) + damping * dot(vel_a - vel_b, direction));
    }
}
"""
BRAKE = """
use "SCENARIO";
let ego = find(Vehicle, "Ego");
let target = find(Vehicle, "GVT");
expect always not ego.crashed;
when time_to_collision(ego, target) < 0.8 s { ego.change_speed(0, rate = 6 m/s^2); }
"""

# Ten times the size may cost this many times the time.
GROWTH = 12


@dataclass
class Table:
    sdl: Path
    rounds: int
    verdicts: list[str] = field(default_factory=list)

    def costs(self, *runs: tuple[str, ...]) -> list[Cost]:
        """Each run is a script and its options."""
        with tempfile.TemporaryDirectory() as folder:
            commands: dict[str, Command] = {}
            for index, (script, *options) in enumerate(runs):
                (path := Path(folder) / f"{index}.sdl").write_text(script)
                commands[path.name] = [self.sdl, "run", "--quiet", path, *options]
            return self.measure(commands)

    def measure(self, commands: dict[str, Command]) -> list[Cost]:
        found = list(interleaved(commands, self.rounds).values())
        self.verdicts.extend("wrong" for cost in found if "failed" in cost.output)
        return found

    def judge(self, measure: str, result: float, unit: str, target: float, is_least: bool = False) -> None:
        self.verdicts.append("met" if (result >= target if is_least else result <= target) else "missed")
        bound = "at least" if is_least else "at most"
        print_row(measure, f"{result:.3g} {unit}", f"{bound} {target}: {self.verdicts[-1]}")


def threads(table: Table) -> None:
    one, two = table.costs(*((sized(AGENTS, 100_000), "--until=50s", f"--threads={count}") for count in (1, 2)))
    gain = one.wall_seconds / two.wall_seconds
    table.judge("100,000 agents on two threads, by the wall clock", gain, "× as fast", 1.7, is_least=True)
    traffic = (Path(__file__).parent / "traffic" / "traffic.sdl").read_text()
    one, two = table.costs(*((traffic, "--set=vehicles=20000", f"--threads={count}") for count in (1, 2)))
    if two.output != one.output:
        table.verdicts.append("wrong")
    gain = one.wall_seconds / two.wall_seconds
    table.judge("20,000 vehicles on two threads, by the wall clock", gain, "× as fast", 1.7, is_least=True)


def growth(table: Table) -> None:
    growing: dict[str, tuple[Callable[[int], str], int, str]] = {
        "objects": (lambda count: sized(AGENTS, count), 10_000, "10s"),
        "tasks": (lambda count: sized(TASKS, count), 10_000, "200s"),
        "monitors": (lambda count: sized(MONITORS, count), 10_000, "100s"),
        "source lines": (create_lines, 10_000, "0s"),
    }
    for things, (script, count, until) in growing.items():
        few, many = table.costs(*((script(size), f"--until={until}") for size in (count, 10 * count)))
        table.judge(f"100,000 {things} against 10,000", many.cpu_seconds / few.cpu_seconds, "× the time", GROWTH)
    table.judge("checking and starting 100,000 `create` lines", many.wall_seconds, "s", 2)


def vehicles(table: Table) -> None:
    traffic = (Path(__file__).parent / "traffic" / "traffic.sdl").read_text()
    cars = table.costs(*((traffic, f"--set=vehicles={count}") for count in (200, 2_000, 20_000)))
    table.judge("2,000 vehicles against 200", cars[1].cpu_seconds / cars[0].cpu_seconds, "× the time", GROWTH)
    table.judge("20,000 vehicles against 2,000", cars[2].cpu_seconds / cars[1].cpu_seconds, "× the time", GROWTH)


def town(table: Table) -> None:
    measure = "300 vehicles in CARLA's Town01"
    if towns.carla_town().is_file():
        beside_sumo(table, measure, lambda _: towns.carla_town())
    else:
        print_row(measure, "skipped", "SDL_TEST_DATA must hold `opendrive/carla_town01.xodr`")
    beside_sumo(table, "300 vehicles that also change lane, on a grid", towns.make_grid)


def beside_sumo(table: Table, measure: str, find_map: Callable[[Path], Path]) -> None:
    """`find_map` gives the map, and may write it to the folder that it is given."""
    if not towns.has_sumo():
        print_row(measure, "skipped", "SUMO must be installed")
        return
    with tempfile.TemporaryDirectory() as folder:
        ours, theirs = table.measure(towns.prepare(table.sdl, find_map(Path(folder)), Path(folder)))
    if not towns.drive_alike(ours, theirs):
        table.verdicts.append("wrong")
        print_row(measure, "wrong", "all vehicles drive, and about as far as in SUMO")
        return
    distances = f"{towns.mean_distance(ours):.0f} m each, and {towns.mean_distance(theirs):.0f} m in SUMO"
    table.judge(f"{measure} ({distances})", ours.cpu_seconds / theirs.cpu_seconds, "of SUMO's time", 0.1)


def scripted_vehicles(table: Table) -> None:
    folder = Path(__file__).parent / "traffic"
    plain, scripted = table.costs(*(((folder / name).read_text(),) for name in ("traffic.sdl", "controlled.sdl")))
    ratio = scripted.cpu_seconds / plain.cpu_seconds
    table.judge("2,000 vehicles with a controller in `on step`, against plain ones", ratio, "× the time", 1.5)


def string_states(table: Table) -> None:
    branching = (Path(__file__).parent / "branching" / "branching.sdl").read_text()
    with_int = with_state(branching, "0", "1", "0..=1")
    with_string = with_state(branching, '"walking"', '"resting"', '["walking", "resting"]')
    numbers, strings = table.costs((with_int,), (with_string,))
    if strings.output != numbers.output:
        table.verdicts.append("wrong")
    ratio = strings.cpu_seconds / numbers.cpu_seconds
    table.judge("branching with its state in a `String`, against an `Int`", ratio, "× the time", 1.2)


def with_state(branching: str, walking: str, resting: str, domain: str) -> str:
    """Replaces the workload's `Bool` by a field with these two values."""
    for old, new in (
        ("var resting = false;", f"var state = {walking} in {domain};"),
        ("if resting {", f"if state == {resting} {{"),
        ("resting = false;", f"state = {walking};"),
        ("resting = true;", f"state = {resting};"),
    ):
        if old not in branching:
            raise RuntimeError(f"branching.sdl no longer has `{old}`")
        branching = branching.replace(old, new)
    return branching


def masses(table: Table) -> None:
    chain = (Path(__file__).parent / "chain" / "chain.sdl").read_text()
    few, many = table.costs(*((chain, f"--set=masses={count}") for count in (1_000, 10_000)))
    table.judge("10,000 masses against 1,000", many.cpu_seconds / few.cpu_seconds, "× the time", GROWTH)


def scripted_springs(table: Table) -> None:
    chain = (Path(__file__).parent / "chain" / "chain.sdl").read_text()
    native, scripted = table.costs((chain,), (SPRING + chain.replace("Cable.LinearSpring", "Spring"),))
    if scripted.output != native.output:
        table.verdicts.append("wrong")
    table.judge(
        "the chain with its spring in SDL, against the native one",
        scripted.cpu_seconds / native.cpu_seconds,
        "× the time",
        5,
    )


def entities(table: Table) -> None:
    (cost,) = table.costs((ENTITIES, "--until=10min"))
    table.judge("10,000 moving entities at a step of 100 ms", 600 / cost.cpu_seconds, "× real time", 50, is_least=True)


def look_ups(table: Table) -> None:
    # A run with one round has the set-up and the building of the indexes, which are taken off.
    runs = ((sized(LOOK_UPS, count), f"--set=repeats={repeats}") for count in (1_000, 100_000) for repeats in (1, 8001))
    few_once, few, many_once, many = (cost.cpu_seconds for cost in table.costs(*runs))
    table.judge("look-ups among 100,000 entities against 1,000", (many - many_once) / (few - few_once), "× the time", 3)


def sweeps(table: Table) -> None:
    sweep: Command = [table.sdl, "sweep", "--quiet", Path(__file__).parent / "sweep" / "two_cars.sdl"]
    sizes = [(10_000, 2), (10_000, 1), (1_000, 2)]
    two, one, few = table.measure({f"{n} {jobs}": [*sweep, f"--samples={n}", f"--jobs={jobs}"] for n, jobs in sizes})
    if two.output != one.output:
        table.verdicts.append("wrong")
    milliseconds = one.cpu_seconds / 10_000 * 1000
    table.judge("each of 10,000 runs of two cars for 1,000 steps, on one job", milliseconds, "ms", 0.4)
    table.judge("those on two jobs against one", one.wall_seconds / two.wall_seconds, "× as fast", 1.7, is_least=True)
    table.judge("10,000 runs against 1,000", two.peak_megabytes / few.peak_megabytes, "× the memory", 1.1)


def openscenario(table: Table) -> None:
    """Sweeps an emergency brake over one of Euro NCAP's files, and over a twin of that file in SDL."""
    ncap = Path(os.environ.get("SDL_TEST_DATA", ""), "openscenario", "ncap").resolve()
    if not ncap.is_dir():
        print_row("a sweep of an OpenSCENARIO file", "skipped", "SDL_TEST_DATA must hold `openscenario/ncap`")
        return
    tests = ncap / "OpenSCENARIO/NCAP/AEB_C2C_2023"
    road = ncap / "OpenDRIVE/NCAP/StraightRoad_NCAP_noRoadmarks.xodr"
    with tempfile.TemporaryDirectory() as folder:
        brake = Path(folder, "brake.sdl")
        brake.write_text(BRAKE.replace("SCENARIO", str(tests / "NCAP_AEB_C2C_CCR_2023.xosc")))
        twin = Path(folder, "twin.sdl")
        twin.write_text((Path(__file__).parent / "sweep" / "standing_car.sdl").read_text().replace("MAP", str(road)))
        sweep: Command = [table.sdl, "sweep", "--quiet", "--jobs=1"]
        grid = ["--vary=Ego_speed_kph=10,15,20,25,30,35,40,45,50", "--vary=Overlap=-50,-75,100,75,50"]
        commands: dict[str, Command] = {
            "imported": [*sweep, brake, f"--vary=@{tests}/Variations/NCAP_AEB_C2C_CCRs_Variation_2023.xosc"],
            "by hand": [*sweep, twin, *grid],
        }
        # Some rows are meant to fail, so the verdicts are compared and the exit status is not judged.
        imported, by_hand = interleaved(commands, table.rounds).values()
    verdicts = verdicts_of(imported)
    if len(verdicts) != 45 or verdicts != verdicts_of(by_hand) or set(verdicts) != {"pass", "fail"}:
        table.verdicts.append("wrong")
        print_row("a sweep of an OpenSCENARIO file", "wrong", "the same 45 verdicts as its twin")
        return
    measure = f"45 rows of an OpenSCENARIO file ({imported.cpu_seconds / 45 * 1000:.2g} ms each) against a twin in SDL"
    table.judge(measure, imported.cpu_seconds / by_hand.cpu_seconds, "× the time", 2)


def verdicts_of(sweep: Cost) -> list[str]:
    return [row.get("verdict", "") for row in csv.DictReader(sweep.output.splitlines())]


def hosts(table: Table) -> None:
    folder, release = Path(__file__).parent / "hosts", table.sdl.parent
    with tempfile.TemporaryDirectory() as built:
        headers = [f"-I{ROOT}/crates/{crate}/include" for crate in ("sdl-c", "sdl-plugin")]
        build: Command = ["cc", "-O2", *headers, folder / "steps.c", release / "libsdl_lang.so", f"-o{built}/steps"]
        subprocess.run(build, check=True)
        commands: dict[str, Command] = {"C": [f"{built}/steps"]}
        if importlib.util.find_spec("sdl_lang"):
            commands["Python"] = [sys.executable, folder / "steps.py"]
        for language, cost, target in zip(commands, table.measure(commands), (1, 3)):
            each = cost.cpu_seconds / int(cost.output.split()[0])
            table.judge(f"{language} takes one step of one object, and reads a field", each * 1e6, "µs", target)


def editing(table: Table) -> None:
    seconds = seconds_to_diagnostics(table.sdl, table.rounds)
    table.judge("from a change in 5,000 lines to their diagnostics", seconds * 1000, "ms", 100)


def soak(table: Table) -> None:
    """Takes the process's own memory and CPU time at each simulated hour, which the script prints."""
    megabytes, ticks = [], []
    command: Command = [table.sdl, "run", "--quiet", Path(__file__).parent / "soak.sdl"]
    # A terminal gets each line at once, and a pipe only when the buffer is full. Its early end is an OSError.
    screen, terminal = os.openpty()
    with open(screen) as lines, subprocess.Popen(command, stdout=terminal) as process, contextlib.suppress(OSError):
        os.close(terminal)
        for _ in itertools.islice(lines, 25):
            status = Path(f"/proc/{process.pid}/stat").read_text().split()
            ticks.append(int(status[13]) + int(status[14]))
            megabytes.append(int(status[23]) * os.sysconf("SC_PAGE_SIZE") / 1e6)
    if process.returncode != 0:
        table.verdicts.append("wrong")
        return
    table.judge(
        f"the soak's last hour against its second ({megabytes[2]:.1f} MB)",
        megabytes[24] / megabytes[2],
        "× the memory",
        1.1,
    )
    table.judge(
        "its last six hours against the six from its second",
        (ticks[24] - ticks[18]) / (ticks[7] - ticks[1]),
        "× the time",
        1.2,
    )


def memory(table: Table) -> None:
    short, long = table.costs((COMING_AND_GOING, "--until=10min"), (COMING_AND_GOING, "--until=100min"))
    table.judge("100 simulated minutes against 10", long.peak_megabytes / short.peak_megabytes, "× the memory", 1.1)
    objects, tasks = table.costs(*((sized(script, 1_000_000), "--until=10ms") for script in (AGENTS, TASKS)))
    table.judge("a million objects with two fields", objects.peak_megabytes, "MB", 150)
    table.judge("a million sleeping tasks", tasks.peak_megabytes, "MB", 300)


CHECKS = {
    rows.__name__.replace("_", "-"): rows
    for rows in (
        threads,
        growth,
        vehicles,
        town,
        scripted_vehicles,
        string_states,
        masses,
        scripted_springs,
        entities,
        look_ups,
        sweeps,
        openscenario,
        hosts,
        editing,
        memory,
        soak,
        *GROWTH_CHECKS,
    )
}


def check(sdl: Path, names: list[str], rounds: int) -> list[str]:
    """Prints the table, and gives each row's verdict."""
    print_heading("Measure", "Result", "Target")
    table = Table(sdl, rounds)
    for name in names:
        CHECKS[name](table)
    return table.verdicts


def sized(script: str, count: int) -> str:
    return script.replace("COUNT", str(count))


def create_lines(count: int) -> str:
    line = 'create MechanicalBull(name = "bull {0}", aggressiveness = 3.23, position = ({0} m, 2 km));\n'
    return "".join(map(line.format, range(count)))
