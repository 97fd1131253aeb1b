"""Drives the page that `sdl sweep --html` writes in a headless Chromium.

Needs what `viewer.py` does: `SDL_BINARY=target/release/sdl pytest tests/peers/sweep_page.py`.
"""

import itertools
import json
import os
import signal
import subprocess
from pathlib import Path
from typing import Any

import pytest
from playwright.sync_api import Browser, Page, expect

import viewer
from viewer import EXAMPLES, MARKUP, Show, await_frame, write_script

# pytest finds fixtures by these names.
browser = viewer.browser
show = viewer.show

SPEED = "param v = 30 km/h in 0 m/s..=50 m/s;\nexpect v < 35 km/h;\n"

SEARCHED = "param v = 30 km/h in 0 km/h..=100 km/h;\nparam other = 1 m in 0 m..=9 m;\n"

# Of each point's runs, one fails where `a` is 1, and all fail where it is 2.
SHARES = """
    param a = 0;
    param b = 0;
    param c = 0;
    expect a == 0 or (a == 1 and c != 7);
"""
SHARES_GRID = ["--vary", "a=0,1,2", "--vary", "b=0,1", "--vary", "c=1..20:20"]

# It fails between `low` and `high`.
GAP = """
    param low = 2.0;
    param high = 20.0;
    param x = 0.0 in 0..=10;
    expect x < low or x > high, "crash";
"""


def listed(page: Page, heading: str) -> list[str]:
    """The texts in one column of the list of rows."""
    await_frame(page)
    place = page.locator("#row-headings .cell").all_inner_texts().index(heading)
    return [row.locator(".cell").nth(place).inner_text() for row in page.locator("#rows .row").all()]


def choose_row(page: Page, place: int) -> None:
    page.locator("#rows .row").nth(place).click()


def spots(page: Page, card: str, chart: int = 0) -> Any:
    await_frame(page)
    each = "({ x, y, counts, rows }) => ({ x, y, counts, rows: rows.map((row) => row.number) })"
    return page.evaluate(f"study.cards.{card}.charts[{chart}].spots.map({each})")


def red_pixels(page: Page, chart: str, left: float, top: float, width: int, height: int) -> int:
    """How many pixels in a part of a chart have the colour of a failure."""
    count = """(canvas, box) => {
        const pixels = canvas.getContext("2d").getImageData(...box).data;
        return pixels.filter((red, at) => at % 4 === 0 && red > 180 && pixels[at + 1] < 90 && pixels[at + 3]).length;
    }"""
    return int(page.locator(f"{chart} canvas").first.evaluate(count, [left, top, width, height]))


def drawn_texts(page: Page) -> list[str]:
    """All that the charts write when they are drawn again."""
    await_frame(page)
    return list(
        page.evaluate("""() => {
            const texts = [];
            const original = CanvasRenderingContext2D.prototype.fillText;
            CanvasRenderingContext2D.prototype.fillText = (text) => texts.push(text);
            study.refresh();
            CanvasRenderingContext2D.prototype.fillText = original;
            return texts;
        }""")
    )


def test_it_counts_verdicts_and_shows_a_clicked_row(show: Show) -> None:
    grid = ["--vary", "cut_gap=2m..40m:4", "--vary", "slower_by=10km/h..50km/h:3"]
    page = show("sweep", EXAMPLES / "cut_in.sdl", *grid)
    rows = json.loads(page.text_content("#data") or "")["rows"]
    failed = [row for row in rows if row["outcome"] == "fail"]
    expect(page.locator("#counts button")).to_have_text([f"{12 - len(failed)} pass", f"{len(failed)} fail", "0 error"])

    spot = next(spot for spot in spots(page, "verdicts") if spot["rows"] == [failed[0]["number"]])
    page.click("#verdicts", position={"x": spot["x"], "y": spot["y"]})
    expect(page.locator("#row-message")).to_have_text(failed[0]["message"])
    expect(page.locator("#row-command")).to_have_text(failed[0]["command"])

    page.locator("#counts button").first.click()
    expect(page.locator("#rows .row")).to_have_count(len(failed))


def test_values_are_in_the_unit_that_was_typed(show: Show, tmp_path: Path) -> None:
    page = show("sweep", write_script(tmp_path, SPEED), "--vary", "v=10mph..50mph:5")
    assert listed(page, "v (mph)") == ["10", "20", "30", "40", "50"]
    assert "v (mph)" in drawn_texts(page)
    choose_row(page, 2)
    expect(page.locator("#row-params dd").first).to_have_text("30 mph")
    expect(page.locator("#row-command")).to_contain_text("--set 'v=30 mph'")


def test_a_table_of_cases_gives_the_unit_in_its_heading(show: Show, tmp_path: Path) -> None:
    cases = tmp_path / "cases.csv"
    cases.write_text("v [kn]\n7\n12.5\n", encoding="utf-8")
    page = show("sweep", write_script(tmp_path, SPEED), "--vary", f"@{cases}")
    assert listed(page, "v (kn)") == ["7", "12.5"]


def test_values_are_else_in_the_unit_that_was_declared(show: Show, tmp_path: Path) -> None:
    script = write_script(tmp_path, SPEED + "param turn = 0 in 0..=90 deg;\n")
    page = show("sweep", script, "--samples", "10")
    assert 50 < max(map(float, listed(page, "v (km/h)"))) <= 180
    assert 2 < max(map(float, listed(page, "turn (deg)"))) <= 90


@pytest.mark.parametrize("first", [1742000000000, 2**62])
def test_near_values_and_long_seeds_keep_their_digits(show: Show, tmp_path: Path, first: int) -> None:
    values = ["10.01", "10.04", "10.00000001", "10.00000002"]
    script = write_script(tmp_path, "param x = 0.0;\n")
    with_seeds = ["--vary", f"x={','.join(values)}", "--seed", str(first), "--seeds", "2"]
    page = show("sweep", script, *with_seeds)
    assert listed(page, "x")[::2] == values
    assert listed(page, "seed")[:2] == [str(first), str(first + 1)]


def test_infinity_is_shown_and_plotted(show: Show, tmp_path: Path) -> None:
    page = show("sweep", write_script(tmp_path, "param x = 0.0;\nrecord less = -x;\n"), "--vary", "x=1,2,inf")
    assert listed(page, "x") == ["1", "2", "inf"]
    choose_row(page, 2)
    expect(page.locator("#row-records td").first).to_have_text("-inf")
    assert len(spots(page, "records")) == 3
    assert {"inf", "-inf"} <= set(drawn_texts(page))


def test_runs_at_one_point_show_the_share_that_fails(show: Show, tmp_path: Path) -> None:
    page = show("sweep", write_script(tmp_path, SHARES), *SHARES_GRID)
    assert [text for text in drawn_texts(page) if text.endswith("/20")] == ["1/20", "1/20", "20/20", "20/20"]
    mixed = next(spot for spot in spots(page, "verdicts") if len(spot["counts"]) == 2)
    assert 0 < red_pixels(page, "#verdicts", mixed["x"] - 9, mixed["y"] - 9, 18, 18) < 30
    page.hover("#verdicts", position={"x": mixed["x"], "y": mixed["y"]})
    assert "19 pass, 1 fail" in (page.get_attribute("#verdicts", "title") or "")

    page.get_by_role("button", name="pass").click()
    assert [text for text in drawn_texts(page) if "/" in text] == []


def test_a_third_param_filters_the_rows(show: Show, tmp_path: Path) -> None:
    page = show("sweep", write_script(tmp_path, SHARES), *SHARES_GRID)
    page.get_by_label("Only c").select_option(label="7")
    expect(page.locator("#row-count")).to_have_text("6 of 120")
    assert [spot["counts"] for spot in spots(page, "verdicts")] == [[["pass", 1]]] * 2 + [[["fail", 1]]] * 4


def test_a_param_with_many_values_filters_by_a_range(show: Show, tmp_path: Path) -> None:
    page = show("sweep", write_script(tmp_path, SPEED), "--vary", "v=1km/h..100km/h:100")
    page.get_by_label("v from").fill("34")
    page.get_by_label("v to").fill("36")
    assert listed(page, "v (km/h)") == ["34", "35", "36"]


def test_each_record_has_its_own_statistic(show: Show, tmp_path: Path) -> None:
    script = write_script(tmp_path, "param x = 0.0;\nrecord one = x;\nrecord other = x;\n")
    page = show("sweep", script, "--vary", "x=1,2")
    page.get_by_label("Statistic of other").select_option("min")
    expect(page.locator("#records .chart").first).to_have_attribute("aria-label", "max one against x")
    expect(page.locator("#records .chart").last).to_have_attribute("aria-label", "min other against x")


def test_it_says_what_was_held_fixed(show: Show, tmp_path: Path) -> None:
    script = write_script(tmp_path, SPEED + "param n = 1;\nparam turn = 30 deg;\nparam twice = 2 * n;\n")
    page = show(
        "sweep", script, "--vary", "n=1,2", "--set", "v=20mph", "--seed", "5", "--until", "2s", "--step", "50ms"
    )
    expect(page.locator("#given span")).to_have_text(["v 20 mph", "--seed 5", "--until 2 s", "--step 0.05 s"])
    expect(page.locator("#defaults span")).to_have_text(["turn 30 deg", "twice 2 * n"])
    expect(page.locator("#notes")).to_be_hidden()


def test_a_shard_says_so_and_keeps_the_numbers_of_its_rows(show: Show, tmp_path: Path) -> None:
    page = show("sweep", write_script(tmp_path, SPEED), "--vary", "v=10km/h..100km/h:10", "--shard", "2/4")
    expect(page.locator("#total")).to_have_text("3 of 10 rows")
    expect(page.locator("#notes")).to_contain_text("shard 2/4")
    assert listed(page, "row") == ["2", "6", "10"]
    choose_row(page, 1)
    expect(page.locator("#row-name")).to_have_text("Row 6")


def test_the_totals_count_the_rows_that_have_no_room(show: Show, tmp_path: Path) -> None:
    script = write_script(tmp_path, "param n = 0;\nexpect n <= 50000;\n")
    page = show("sweep", script, "--vary", "n=1..50060:50060")
    expect(page.locator("#counts button")).to_have_text(["50,000 pass", "60 fail", "0 error"])
    expect(page.locator("#notes")).to_contain_text("first 50,000 rows. The totals also count the rest: 60 fail.")


def test_an_interrupted_sweep_says_so(browser: Browser, tmp_path: Path) -> None:
    # The run of the third row never ends.
    endless = "scenario(duration = 1000000 h); param n = 0; if n < 3 { stop; } create SimpleEntity();"
    file = tmp_path / "page.html"
    script = write_script(tmp_path, endless)
    command: list[str | Path] = [os.environ["SDL_BINARY"], "sweep", script, "--vary", "n=1..5:5", "--html", file]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as sweep:
        assert sweep.stdout
        for _ in ("the headings", "row 1", "row 2"):
            sweep.stdout.readline()
        sweep.send_signal(signal.SIGINT)
        assert sweep.wait() == 130
    with browser.new_page(offline=True) as page:
        page.goto(file.as_uri())
        expect(page.locator("#total")).to_have_text("2 of 5 rows")
        expect(page.locator("#notes")).to_have_text("The sweep was cut short after 2 of 5 rows.")


@pytest.mark.parametrize(("options", "side"), [("--vary low=2,4", "above"), ("--set low=-1 --vary high=2,4", "below")])
def test_a_boundary_says_which_side_fails(show: Show, tmp_path: Path, options: str, side: str) -> None:
    script = write_script(tmp_path, GAP)
    page = show("sweep", script, *options.split(), "--boundary", "x")
    expect(page.locator("#boundary-title")).to_have_text(f"Boundary of x fails {side}")
    assert listed(page, "x") == [f"fails {side} 2", f"fails {side} 4"]
    spot = spots(page, "boundary")[0]
    above, below = (red_pixels(page, "#boundary", spot["x"] - 3, spot["y"] + down, 6, 6) for down in (-12, 6))
    assert (above > 0, below > 0) == (side == "above", side == "below")


def test_a_row_with_no_boundary_is_no_pass(show: Show, tmp_path: Path) -> None:
    grid = ["--vary", "low=-1,2", "--vary", "high=5,20"]
    page = show("sweep", write_script(tmp_path, GAP), *grid, "--boundary", "x")
    assert listed(page, "x") == ["fails below 5", "both ends fail", "both ends pass", "fails above 2"]
    expect(page.locator("#counts button")).to_have_text(["2 found", "1 both ends pass", "1 both ends fail", "0 error"])
    expect(page.locator("#rows .mark.pass")).to_have_count(2)
    expect(page.locator("#notes")).to_contain_text("nothing between them was run")
    choose_row(page, 2)
    expect(page.locator("#row-verdict")).to_have_text("both ends pass")


def test_each_curve_is_named_and_a_narrow_window_cuts_off_no_value(show: Show, tmp_path: Path) -> None:
    script = write_script(tmp_path, GAP + "param a_name_that_takes_a_lot_of_room = 1 km;\n")
    grid = ["--vary", "low=2..4:3", "--vary", "a_name_that_takes_a_lot_of_room=1km..8km:8"]
    page = show("sweep", script, *grid, "--boundary", "x")
    expect(page.locator("#legend li")).to_have_text([f"a_name_that_takes_a_lot_of_room {n} km" for n in range(1, 9)])
    assert page.evaluate("study.cards.boundary.charts[0].curves.map((curve) => curve.rows.length)") == [3] * 8

    page.set_viewport_size({"width": 360, "height": 700})
    assert not any("…" in text for text in drawn_texts(page))
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.locator("#rows").scroll_into_view_if_needed()
    page.locator("#rows").hover()
    page.mouse.wheel(1000, 0)
    expect(page.locator("#rows .row").first.locator(".cell").last).to_be_in_viewport(ratio=0.99)
    expect(page.locator("#row-headings .cell").last).to_be_in_viewport(ratio=0.99)


def test_any_sweep_plots_its_margins(show: Show, tmp_path: Path) -> None:
    page = show("sweep", write_script(tmp_path, "param x = 0.0;\nexpect x < 2.5;\n"), "--vary", "x=1,2,3,inf")
    expect(page.locator("#margin")).to_have_attribute("aria-label", "margin against x")
    downwards = sorted(spots(page, "margin"), key=lambda spot: spot["y"])
    assert [spot["rows"] for spot in downwards] == [[1], [2], [3], [4]]
    choose_row(page, 2)
    expect(page.locator("#row-params dt:text-is('margin') + dd")).to_have_text("-0.5")
    expect(page.locator("#finding")).to_be_hidden()


def test_a_search_shows_its_margin_falling_and_the_simplest_failure(show: Show, tmp_path: Path) -> None:
    condition = f'expect abs(v - 70 km/h) > 0.1 km/h, "{MARKUP}";'
    page = show("sweep", write_script(tmp_path, SEARCHED + condition), "--falsify", "500")
    expect(page.locator("#finding-title")).to_contain_text("The simplest failure is in row")
    expect(page.locator("#finding-message")).to_contain_text(MARKUP)
    expect(page.locator("#finding-values")).to_have_text("v 70 km/h, the rest by default")
    expect(page.locator("#finding-command")).to_contain_text("script.sdl --set 'v=70 km/h' --seed 0")
    expect(page.locator("#row-verdict")).to_have_text("fail")
    expect(page.locator("#total")).to_contain_text("of at most 500 rows")
    expect(page.locator("#notes")).to_be_hidden()

    expect(page.locator("#margin")).to_have_attribute("aria-label", "margin against row")
    margins = [row["margin"] for row in json.loads(page.text_content("#data") or "")["rows"]]
    lows = page.evaluate("study.cards.margin.lows.map((row) => row.margin)")
    assert lows == sorted(set(itertools.accumulate(margins, min)), reverse=True)
    assert lows[0] > 0 > lows[-1]


def test_a_search_with_no_failure_shows_the_nearest_miss(show: Show, tmp_path: Path) -> None:
    page = show("sweep", write_script(tmp_path, SEARCHED + "expect v < 200 km/h;"), "--falsify", "60")
    nearest = min(json.loads(page.text_content("#data") or "")["rows"], key=lambda row: row["margin"])
    title = f"No failure was found. The nearest miss is in row {nearest['number']}"
    expect(page.locator("#finding-title")).to_have_text(title)
    expect(page.locator("#finding-command")).to_contain_text("--set 'v=")


def test_a_search_with_no_margin_says_that_it_was_blind(show: Show, tmp_path: Path) -> None:
    page = show("sweep", write_script(tmp_path, SEARCHED + "expect true;"), "--falsify", "20")
    expect(page.locator("#finding-title")).to_contain_text("no run had a margin to follow")
    expect(page.locator("#margin-card")).to_be_hidden()


def test_the_charts_follow_a_change_to_dark(show: Show, tmp_path: Path) -> None:
    page = show("sweep", write_script(tmp_path, SPEED), "--vary", "v=50km/h")
    [spot] = spots(page, "verdicts")
    page.emulate_media(color_scheme="dark")
    await_frame(page)
    colour = "(canvas, { x, y }) => [...canvas.getContext('2d').getImageData(x, y, 1, 1).data]"
    assert page.locator("#verdicts canvas").first.evaluate(colour, spot)[:3] == [0xFF, 0x6B, 0x66]


def test_markup_stays_text(show: Show, tmp_path: Path) -> None:
    script = f"""
        param size = 1 in 1..=2;
        param word = "";
        param motto = "{MARKUP}";
        expect size > 2, "{MARKUP}";
    """
    page = show("sweep", write_script(tmp_path, script), "--vary", "size=1,2", "--vary", f'word="{MARKUP}","b"')
    assert listed(page, "word")[0] == MARKUP
    choose_row(page, 0)
    for place in ("#row-message", "#row-params", "#row-command", "#defaults", "#filters"):
        expect(page.locator(place)).to_contain_text(MARKUP)
    expect(page.locator("img")).to_have_count(0)
