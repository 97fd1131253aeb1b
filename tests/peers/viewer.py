"""Drives the pages that `--html` writes in a headless Chromium.

Needs pytest, playwright and a `chromium` on PATH: `SDL_BINARY=target/release/sdl pytest tests/peers/viewer.py`.
"""

import itertools
import json
import math
import os
import re
import shutil
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest
from playwright.sync_api import Browser, Locator, Page, expect, sync_playwright

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
MARKUP = "</script><!--<script><img src=x onerror=alert(1)>"

# Runs `sdl` with some arguments, and opens the page that it writes.
Show = Callable[..., Page]


@pytest.fixture(scope="module")
def browser() -> Iterator[Browser]:
    chromium = shutil.which("chromium")
    assert chromium, "there is no chromium on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def show(browser: Browser, tmp_path: Path) -> Iterator[Show]:
    """Also fails the test if its page complains, opens a dialog or asks for anything but itself."""
    file = tmp_path / "page.html"
    page = browser.new_page(viewport={"width": 1280, "height": 800}, offline=True)
    problems: list[str] = []
    requests: list[str] = []
    page.on("console", lambda message: problems.append(message.text) if message.type == "error" else None)
    page.on("pageerror", lambda error: problems.append(str(error)))
    page.on("dialog", lambda dialog: problems.append(f"a dialog: {dialog.message}"))
    page.on("dialog", lambda dialog: dialog.dismiss())
    page.on("request", lambda request: requests.append(request.url))

    def run_and_open(*arguments: str | Path) -> Page:
        command = [os.environ["SDL_BINARY"], *arguments, "--html", file]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        assert done.returncode in (0, 1), done.stderr
        page.goto(file.as_uri())
        await_frame(page)
        return page

    yield run_and_open
    page.close()
    assert problems == []
    assert requests == [file.as_uri()]


def await_frame(page: Page) -> None:
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")


def shown_time(page: Page) -> float:
    await_frame(page)
    return float(page.inner_text("#time").split()[0])


def picture(page: Page) -> str:
    await_frame(page)
    return str(page.locator("#scene").evaluate("(canvas) => canvas.toDataURL()"))


def scrub(page: Page, from_share: float, to_share: float) -> None:
    box = page.locator("#scrubber").bounding_box()
    assert box
    middle = box["y"] + box["height"] / 2
    page.mouse.move(box["x"] + from_share * box["width"], middle)
    page.mouse.down()
    page.mouse.move(box["x"] + to_share * box["width"], middle, steps=3)
    page.mouse.up()


def click_topmost_object(page: Page) -> str:
    """Clicks the object that was drawn last, and returns its name."""
    figure = page.evaluate("""() => {
        const { actor, left, right, top, bottom } = viewer.scene.figures.at(-1);
        return { name: actor.name, x: (left + right) / 2, y: (top + bottom) / 2 };
    }""")
    page.click("#scene", position={"x": figure["x"], "y": figure["y"]})
    return str(figure["name"])


def write_script(directory: Path, text: str) -> Path:
    script = directory / "script.sdl"
    script.write_text(text, encoding="utf-8")
    return script


@pytest.mark.parametrize(("example", "view"), [("cut_in", "plan"), ("advance", "plan"), ("hanging_cable", "side")])
def test_a_run_plays_scrubs_selects_and_jumps(show: Show, example: str, view: str) -> None:
    script = EXAMPLES / f"{example}.sdl"
    page = show("run", script)
    data = json.loads(page.text_content("#data") or "")
    expect(page.locator("#verdict")).to_have_text("pass")
    expect(page.locator(f"#{view}")).to_have_attribute("aria-pressed", "true")
    expect(page.locator(".strip:not(.ruler)")).to_have_count(len(data["records"]))

    first_picture = picture(page)
    page.keyboard.press("ArrowRight")
    assert shown_time(page) == pytest.approx(data["step"])
    stepped = page.inner_text("#time")
    page.click("#play")
    expect(page.locator("#time")).not_to_have_text(stepped)
    page.keyboard.press("Space")
    expect(page.locator("#play")).to_have_attribute("aria-label", "Play")

    scrub(page, 0.2, 0.5)
    assert shown_time(page) == pytest.approx(data["end"] / 2, rel=0.1)
    assert picture(page) != first_picture

    page.keyboard.press("Escape")
    expect(page.locator("#inspector")).to_be_hidden()
    name = click_topmost_object(page)
    expect(page.locator("#object-name")).to_have_text(name)
    expect(page.locator("#fields dd").first).to_be_visible()

    event = data["events"][0]
    page.keyboard.press("Home")
    page.locator("#events .row").first.click()
    assert shown_time(page) == pytest.approx(event["time"])
    line = int(page.inner_text("#source-place").split(":")[-2])
    assert page.inner_text("#source-text") == script.read_text(encoding="utf-8").splitlines()[line - 1].strip()


def test_a_collision_leads_to_its_vehicles(show: Show) -> None:
    page = show("run", EXAMPLES / "cut_in.sdl", "--set", "cut_gap=6m", "--set", "slower_by=40km/h")
    expect(page.locator("#verdict")).to_have_text("fail")
    page.keyboard.press("Escape")
    page.select_option("#event-kind", "collision")
    page.locator("#events .row").first.click()
    assert shown_time(page) > 0
    assert page.inner_text("#object-name") in ("subject", "cutter")


def test_a_narrow_window_needs_no_scrolling_sideways(show: Show) -> None:
    page = show("run", EXAMPLES / "cut_in.sdl")
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_run_with_nothing_to_show_says_so(show: Show, tmp_path: Path) -> None:
    page = show("run", write_script(tmp_path, "let nothing = 0;\n"))
    expect(page.locator("#stage")).to_be_hidden()
    expect(page.locator("#no-plots")).to_contain_text("no object that is drawn")


def test_markup_in_a_run_stays_text(show: Show, tmp_path: Path) -> None:
    script = f"""
        scenario(step = 100 ms, duration = 1 s);
        create Road(name = "road", length = 100 m);
        create Vehicle(name = "{MARKUP}", label = "{MARKUP}", location = {{road = "road", lane = -1, s = 20 m}});
        print("{MARKUP}");
        expect time > 1 s, "{MARKUP}";
    """
    page = show("run", write_script(tmp_path, script))
    page.locator("#objects .row", has_text=MARKUP).click()
    expect(page.locator("#object-name")).to_have_text(MARKUP)
    expect(page.locator("#fields dt:text-is('label') + dd")).to_contain_text(MARKUP)
    expect(page.locator("#events .row")).to_have_count(2)
    for row in page.locator("#events .row").all():
        row.click()
        expect(page.locator("#event-text")).to_contain_text(MARKUP)
        expect(page.locator("#source-text")).to_contain_text(MARKUP)
    expect(page.locator("img")).to_have_count(0)


def colour_of(page: Page, selector: str, name: str = "backgroundColor") -> str:
    await_frame(page)
    return str(page.locator(selector).first.evaluate(f"(node) => getComputedStyle(node).{name}"))


def names_in_sight(page: Page) -> set[str]:
    """Of the objects that lie wholly within the scene."""
    await_frame(page)
    names = page.evaluate("""() => {
        const { figures, camera } = viewer.scene;
        const isWithin = (one) => one.left > 0 && one.top > 0 && one.right < camera.width && one.bottom < camera.height;
        return figures.filter(isWithin).map((figure) => figure.actor.name);
    }""")
    return set(names)


def field(page: Page, name: str) -> Locator:
    return page.locator(f"#fields dt:text-is('{name}') + dd")


def test_a_record_links_to_its_extremes_and_reads_under_the_pointer(show: Show, tmp_path: Path) -> None:
    script = """
        scenario(step = 1 s, duration = 7 s);
        record room = 13 m + abs(time - 4 s) * 0.000001 m/s;
    """
    page = show("run", write_script(tmp_path, script))
    expect(page.locator(".max")).to_have_text("max 13.000004 m at 0 s")
    page.click(".min")
    assert shown_time(page) == 4
    expect(page.locator(".caption b")).to_have_text("13 m")
    page.keyboard.press("ArrowRight")
    expect(page.locator(".caption b")).to_have_text("13.000001 m")

    x = page.evaluate("viewer.tracks[1].scale.pixel(7)")
    page.hover(".strip:not(.ruler) .track", position={"x": x, "y": 30})
    expect(page.locator(".tip")).to_have_text("13.000003 m at 7 s")
    assert shown_time(page) == 5
    page.hover("#title")
    expect(page.locator(".tip")).to_be_hidden()


def test_a_thinned_record_has_exact_extremes_and_dates_its_reading(show: Show, tmp_path: Path) -> None:
    script = """
        scenario(step = 1 s, duration = 20000 s);
        record level = abs(time - 4321 s) / 1 s + 0.125;
    """
    page = show("run", write_script(tmp_path, script))
    expect(page.locator(".min")).to_contain_text("min 0.125 at")
    page.click(".min")
    expect(page.locator(".caption b")).to_have_text("0.125")
    page.keyboard.press("ArrowRight")
    expect(page.locator(".caption b")).to_contain_text("0.125 at")


def test_a_record_holds_over_skipped_steps_and_ends(show: Show, tmp_path: Path) -> None:
    script = """
        scenario(step = 1 ms, duration = 100 s);
        let waiting = 1;
        at 20 s { waiting = 3; }
        race { { record queue = waiting; wait 1 h; } wait 60 s; }
    """
    page = show("run", write_script(tmp_path, script))
    for share, reading in [(0.15, "1"), (0.5, "3"), (0.9, "not recorded")]:
        scrub(page, share, share)
        expect(page.locator(".caption b")).to_have_text(reading)


@pytest.mark.parametrize("width", [1280, 360])
def test_the_first_failure_brings_its_objects_and_its_source_into_view(show: Show, tmp_path: Path, width: int) -> None:
    statement = 'expect always\n    norm(hare.position - other.position) < reach,\n    "they have parted";'
    script = f"""
        scenario(step = 100 ms, duration = 20 s);
        param reach = 10 m;
        create SimpleEntity(name = "bystander");
        let hare = create SimpleEntity(position = (500 m, 0 m), velocity = (10 m/s, 0 m/s));
        let other = create SimpleEntity(name = "tortoise", position = (500 m, 5 m));\n{statement}
    """
    page = show("run", write_script(tmp_path, script), "--set", "reach=60m", "--seed", "9007199254740993")
    page.set_viewport_size({"width": width, "height": 700})
    expect(page.locator("header p")).to_have_text("reach = 60 m · seed 9007199254740993")
    expect(page.locator("#first-fault")).to_contain_text("they have parted")
    for key in "+++++wwwwwwwwwwwwdddddddddddd":
        page.keyboard.press(key)
    assert names_in_sight(page) == set()

    page.click("#first-fault")
    assert shown_time(page) == 6
    assert names_in_sight(page) == {"SimpleEntity 1", "tortoise"}
    assert page.inner_text("#fault-text") == statement
    expect(page.locator("#fault-text")).to_be_in_viewport(ratio=1)
    expect(page.locator("#scene")).to_be_in_viewport(ratio=0.99)


def test_a_thinned_run_dates_its_fields_and_keeps_a_collision_exactly(show: Show, tmp_path: Path) -> None:
    script = """
        scenario(step = 10 ms, duration = 20 s);
        type Ballast { var text = ""; on step { text = "{time} PADDING"; } }
        for i in 0..30 { create Ballast(); }
        create Road(name = "road", length = 2 km);
        let car = create Vehicle(name = "car", location = {road = "road", lane = -1, s = 10 m}, driver = "none");
        create Vehicle(name = "parked", location = ahead_of(car, 50 m), driver = "none");
        at 10.01 s { car.speed = 45 m/s; }
    """
    page = show("run", write_script(tmp_path, script.replace("PADDING", "x" * 280)))
    expect(page.locator("#notes")).to_contain_text("Fields are kept every")
    page.locator("#events .row", has_text="collision").click()
    moment = shown_time(page)
    expect(field(page, "crashed")).to_have_text("true")
    expect(page.locator("#fields-time")).to_have_text(f"Values at {moment:.2f} s")

    page.evaluate("viewer.clock.seek(10.02)")
    page.locator("#object-filter").fill("car")
    page.locator("#objects .row").click()
    expect(field(page, "speed")).to_have_text("0 m/s")
    expect(page.locator("#fields-time")).to_have_text("Last kept values, from 10.00 s")


def test_a_light_and_a_name_are_shown_as_they_were(show: Show, tmp_path: Path) -> None:
    script = """
        scenario(step = 100 ms, duration = 2 s);
        create Road(name = "road", length = 100 m);
        let light = create TrafficLight(name = "before", location = {road = "road", lane = -1, s = 50 m});
        light.hold("green");
        at 1 s { light.hold("red"); light.name = "after"; }
    """
    page = show("run", write_script(tmp_path, script))
    row = page.locator("#objects .row").first
    row.click()
    for key, name, colour in [("End", "after", "rgb(255, 59, 48)"), ("Home", "before", "rgb(47, 208, 106)")]:
        page.keyboard.press(key)
        expect(row.locator(".text")).to_have_text(name)
        expect(page.locator("#object-name")).to_have_text(name)
        assert colour_of(page, "#objects .swatch") == colour
    assert page.locator("#fields dt").all_inner_texts()[:3] == ["name", "state", "id"]


def test_birds_point_the_way_they_fly(show: Show) -> None:
    page = show("run", EXAMPLES / "flock.sdl")
    birds = page.evaluate("""() => viewer.scene.figures.map(({ actor, course }) =>
        ({ course, velocity: new Map(actor.fieldsAt(0)).get("velocity") }))""")
    assert len(birds) == 30
    for bird in birds:
        east, north = [float(number) for number in re.findall(r"-?[\d.]+", bird["velocity"])[:2]]
        assert math.cos(bird["course"] + math.atan2(north, east)) > 0.999


def test_each_type_has_its_own_colour(show: Show, tmp_path: Path) -> None:
    script = """
        type Fox : Perceivable {}
        type Hen : Perceivable {}
        create Fox();
        create Hen(position = (5 m, 0 m));
        create Hen(position = (10 m, 0 m));
    """
    page = show("run", write_script(tmp_path, script))
    painted = page.evaluate("""() => viewer.scene.figures.map(({ left, top }) => {
        const [red, green, blue] = viewer.scene.canvas.getContext("2d").getImageData(left + 4, top + 4, 1, 1).data;
        return `rgb(${red}, ${green}, ${blue})`;
    })""")
    assert painted[0] != painted[1] == painted[2]
    assert colour_of(page, "#objects .swatch") == painted[0]


def test_no_control_traps_the_keys(show: Show) -> None:
    page = show("run", EXAMPLES / "cut_in.sdl")
    speed = page.input_value("#speed")
    page.focus("#speed")
    page.keyboard.press("ArrowDown")
    assert page.input_value("#speed") != speed
    page.keyboard.press("End")
    assert shown_time(page) == 15

    page.focus("#object-filter")
    page.keyboard.press("Escape")
    page.keyboard.press("Home")
    assert shown_time(page) == 0

    page.locator("#objects .row").first.click()
    page.click("#help summary")
    expect(page.locator("#help dl")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.locator("#help dl")).to_be_hidden()
    expect(page.locator("#inspector")).to_be_visible()

    page.focus("#step-back")
    page.keyboard.press("Tab")
    expect(page.locator("#play")).to_have_css("outline-style", "solid")
    assert colour_of(page, "#play", "outlineColor") != colour_of(page, "#play")


def test_the_page_and_its_canvases_follow_the_dark_scheme(show: Show) -> None:
    page = show("run", EXAMPLES / "cut_in.sdl")

    def pictures() -> list[str]:
        await_frame(page)
        return list(page.locator("canvas").evaluate_all("(all) => all.map((canvas) => canvas.toDataURL())"))

    light = pictures()
    assert colour_of(page, ".clock") == "rgb(255, 255, 255)"
    page.emulate_media(color_scheme="dark")
    assert colour_of(page, ".clock") == "rgb(29, 35, 43)"
    assert [one != other for one, other in zip(light, pictures(), strict=True)] == [True] * 5


def test_a_bunched_unit_is_spread_out_with_every_name(show: Show, tmp_path: Path) -> None:
    text = """scenario(duration = 1 s);
        let unit = create Platoon();
        for i in 0..14 { create Tank(superior = unit, position = (i * 2 m, 0 m)); }
        for x in [-5 km, 5 km] { create Truck(position = (x, 0 m)); }"""
    page = show("run", write_script(tmp_path, text))
    frames = page.evaluate("""() => [...mainFigures(viewer.scene.figures).values()].map(
        ({ actor, corners }) => ({ name: actor.name, corners, trueX: viewer.scene.camera.x(actor.positionAt(0)[0]) }))""")
    assert len(frames) == 17
    for one, other in itertools.combinations(frames, 2):
        assert math.dist(one["corners"], other["corners"]) >= 28
    for frame in frames:
        assert not frame["name"].startswith("Truck") or frame["corners"][0] == frame["trueX"]
    assert page.evaluate("viewer.scene.labels.taken.filter((place) => !place.actor).length") == len(frames)
    name = click_topmost_object(page)
    expect(page.locator("#object-name")).to_have_text(name)


def test_the_force_and_the_domain_choose_the_frame_and_shots_are_events(show: Show, tmp_path: Path) -> None:
    text = """scenario(duration = 1 s);
        let forces = ["friendly", "opposing", "neutral", "other"];
        for row in 0..4 { for domain in [1, 2, 4] {
            let place = (domain * 100 m, row * 100 m);
            create Entity(object_type = "1 {domain} 0 1 0 0 0", force = forces[row], position = place);
        } }
        all(Entity)[0].fire_at(all(Entity)[3]);"""
    page = show("run", write_script(tmp_path, text))
    frames = page.evaluate("viewer.scene.cast.map(({ mainShape }) => [mainShape.path, mainShape.fill])")
    assert len({path for path, _ in frames}) == 12
    assert len({fill for _, fill in frames}) == 4
    expect(page.locator("#events")).to_contain_text("fire: Entity 1 and Entity 4")
    expect(page.locator("#events")).to_contain_text("detonation: Entity 1 and Entity 4")
