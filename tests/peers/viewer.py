"""Drives the pages that `--html` writes in a headless Chromium.

Needs pytest, playwright and a `chromium` on PATH: `SDL_BINARY=target/release/sdl pytest tests/peers/viewer.py`.
"""

import json
import os
import shutil
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest
from playwright.sync_api import Browser, Page, expect, sync_playwright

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


def test_a_sweep_counts_verdicts_and_shows_a_clicked_row(show: Show) -> None:
    grid = ["--vary", "cut_gap=2m..40m:4", "--vary", "slower_by=10km/h..50km/h:3"]
    page = show("sweep", EXAMPLES / "cut_in.sdl", *grid)
    rows = json.loads(page.text_content("#data") or "")["rows"]
    failed = [row for row in rows if row["verdict"] == "fail"]
    expect(page.locator("#counts button")).to_have_text([f"{12 - len(failed)} pass", f"{len(failed)} fail", "0 error"])

    point = page.evaluate("study.verdictChart.points.find((point) => point.row.verdict === 'fail')")
    page.click("#verdicts", position={"x": point["x"], "y": point["y"]})
    expect(page.locator("#row-message")).to_have_text(failed[0]["message"])
    expect(page.locator("#row-command")).to_have_text(failed[0]["command"])

    page.locator("#counts button").first.click()
    expect(page.locator("#rows .row")).to_have_count(len(failed))


def test_a_sweep_draws_its_boundary(show: Show) -> None:
    page = show("sweep", EXAMPLES / "cut_in.sdl", "--vary", "slower_by=20km/h..30km/h:3", "--boundary", "cut_gap")
    expect(page.locator("#boundary-title")).to_have_text("Boundary of cut_gap")
    assert page.evaluate("study.boundaryChart.curves.map((curve) => curve.rows.length)") == [3]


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


def test_markup_in_a_sweep_stays_text(show: Show, tmp_path: Path) -> None:
    script = write_script(tmp_path, f'param size = 1 in 1..=2;\nexpect size > 2, "{MARKUP}";\n')
    page = show("sweep", script, "--vary", "size=1,2")
    page.locator("#rows .row").first.click()
    expect(page.locator("#row-message")).to_contain_text(MARKUP)
    expect(page.locator("img")).to_have_count(0)
