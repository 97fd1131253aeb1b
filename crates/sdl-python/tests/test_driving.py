import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from sdl_lang import Engine, RefusedError, Run, RunTimeError

EXAMPLES = Path(__file__).parents[3] / "examples"


def approach(folder: Path = EXAMPLES / "openscenario") -> Run:
    return Engine(allow_files=True).compile_file(folder / "approach.xosc").start(digest=True)


def replayed_digest(journal: Path) -> str:
    command = [os.environ["SDL_BINARY"], "replay", "--quiet", "--digest", str(journal)]
    return subprocess.check_output(command, text=True).split()[-1]


def test_the_example_s_controller_avoids_the_file_s_crash(tmp_path: Path) -> None:
    alone = approach()
    alone.finish()
    assert alone.find("Ego").crashed

    journal = tmp_path / "run.json"
    printed = subprocess.check_output([sys.executable, EXAMPLES / "python_host/approach.py", journal], text=True)
    assert printed == f"the car ends 5 m behind the van\ndigest {replayed_digest(journal)}\n"


def test_an_external_subject_goes_where_it_is_put(tmp_path: Path) -> None:
    run = approach()
    ego = run.find("Ego")
    ego.driver = "external"
    x, y, z = ego.position
    ego.speed = 1.0
    while run.status == "running":
        ego.position = (x + run.time, y, z)
        run.advance_steps()
    assert ego.position[0] == pytest.approx(x + 12, abs=0.02)
    run.write_journal(tmp_path / "run.json")
    assert replayed_digest(tmp_path / "run.json") == run.digest


def test_an_action_goes_on_until_it_ends_or_is_cancelled() -> None:
    run = approach()
    ego = run.find("Ego")
    slowing = run.start_action(ego, "change_speed", to="18 km/h", over=1)
    assert run.time == 0 and run.has_task(slowing)
    run.advance(1.1)
    assert ego.speed == pytest.approx(5) and not run.has_task(slowing)

    stopping = run.start_action(ego, "change_speed", to=0, rate=1)
    run.advance(1)
    run.cancel_task(stopping)
    run.advance(1)
    assert ego.speed == pytest.approx(4)
    with pytest.raises(RefusedError, match="no task"):
        run.cancel_task(stopping)

    following = run.start_action(ego, "keep_gap", other=run.find("Target"), gap=5)
    run.destroy(ego)
    assert not run.has_task(following)


def test_a_script_s_method_gets_exactly_what_is_given() -> None:
    source = """
        type Clerk {
            var text = "";
            var place = (0 m, 0 m);
            fn note(words: String, spot: Vec<m>, delay: s = 1 s) { wait delay; text = words; place = spot; }
            fn blunder() { let nothing: [Int] = []; print(nothing[1]); }
        }
    """
    run = Engine().compile("a.sdl", source).start()
    clerk = run.create("Clerk")
    words = 'a "{time}" \\ é\n'
    run.start_action(clerk, "note", words=words, spot=(0.1 + 0.2, -1e-300))
    run.advance(1)
    assert (clerk.text, clerk.place) == (words, (0.1 + 0.2, -1e-300, 0))
    with pytest.raises(RunTimeError, match="a.sdl"):
        run.start_action(clerk, "blunder")


def test_a_wrong_action_is_refused_and_leaves_nothing_behind() -> None:
    run = approach()
    ego = run.find("Ego")
    before = run.journal()
    for action, arguments, words in [
        ("change_sped", {}, "did you mean `change_speed`"),
        ("change_speed", {"to": 0, "rat": 1}, "did you mean `rate`"),
        ("change_speed", {}, "`to`"),
        ("change_speed", {"to": "3 m"}, "m/s"),
        ("change_lane", {"side": "up"}, "left"),
        ("keep_gap", {"other": approach().find("Target")}, "another run"),
    ]:
        with pytest.raises(RefusedError, match=words):
            run.start_action(ego, action, **arguments)
    assert run.journal() == before
    run.finish()
    with pytest.raises(RefusedError, match="has ended"):
        run.start_action(ego, "change_speed", to=0)


def test_a_journal_holds_writes_and_actions_and_moves_with_its_scenario(tmp_path: Path) -> None:
    folder = shutil.copytree(EXAMPLES / "openscenario", tmp_path / "first")
    run = approach(folder)
    ego = run.find("Ego")
    swerving = run.start_action(ego, "change_offset", to=0.5)
    run.advance(1)
    run.cancel_task(swerving)
    ego.speed = 7.5
    run.start_action(ego, "keep_gap", other=run.find("Target"), gap="6 m")
    run.advance(2)
    run.write_journal(folder / "run.json")
    assert "Ego" in run.html()
    moved = folder.rename(tmp_path / "second")
    assert replayed_digest(moved / "run.json") == run.digest


def test_no_output_overwrites_an_input(tmp_path: Path) -> None:
    folder = shutil.copytree(EXAMPLES / "openscenario", tmp_path / "study")
    (folder / "link.html").symlink_to("approach.xosc")
    (folder / "hard.html").hardlink_to(folder / "straight.xodr")
    (folder / "unused.xodr").write_text("a map")
    run = approach(folder)
    for name in ["approach.xosc", "straight.xodr", "catalogs/vehicles.xosc", "link.html", "hard.html", "unused.xodr"]:
        before = (folder / name).read_bytes()
        for write in (run.view, run.write_journal):
            with pytest.raises(RefusedError, match="would overwrite"):
                write(folder / name)
        assert (folder / name).read_bytes() == before
    # An earlier output is no input.
    run.view(folder / "run.html")
    run.view(folder / "run.html")
