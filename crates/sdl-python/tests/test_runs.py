import html
import os
import re
import signal
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sdl_lang
from sdl_lang import Engine, RefusedError, RunTimeError

ROOT = Path(__file__).parents[3]


def start(source, engine=None, **settings):
    return (engine or Engine()).compile("test.sdl", source).start(**settings)


def test_the_digest_is_the_command_s():
    script = ROOT / "examples/cut_in.sdl"
    run = Engine().compile_file(script).start(digest=True)
    run.finish()
    printed = subprocess.check_output([os.environ["SDL_BINARY"], "run", "--quiet", "--digest", script], text=True)
    assert printed == f"{run.take_output()}digest {run.digest}\n"


def test_a_refusal_shows_and_holds_every_diagnostic():
    with pytest.raises(RefusedError, match="did you mean `aggressiveness`") as raised:
        Engine().compile("a.sdl", "create MechanicalBull(agressiveness = 1);\nlet x = 1 m + 1 s;")
    assert [(each.file, each.line, each.severity) for each in raised.value.diagnostics] == [
        ("a.sdl", 1, "error"),
        ("a.sdl", 2, "error"),
    ]


def test_files_are_read_only_when_allowed(tmp_path):
    (tmp_path / "part.sdl").write_text("fn seven() -> Int { return 7; }")
    (script := tmp_path / "main.sdl").write_text('use "part.sdl";')
    with pytest.raises(RefusedError, match="sandbox"):
        Engine().compile_file(script)
    assert Engine(allow_files=True).compile_file(script).start().eval("seven()") == 7


def test_settings_and_advancing():
    source = 'param limit = 9 s; expect always time < limit, "late";'
    run = start(source, params={"limit": "1500 ms"}, step="250 ms", duration=2)
    assert (run.advance(0.6), run.time, run.dt) == ("running", 0.75, 0.25)
    run.advance_steps()
    run.advance_to("1.25 s")
    assert (run.time, run.verdict) == (1.25, "pass")
    assert (run.finish(), run.time, run.verdict) == ("duration", 2, "fail")
    assert "late" in run.take_diagnostics()[0].message
    with pytest.raises(TypeError, match="params="):
        start(source, limit=3)
    for time in (-1, float("nan"), "3 m"):
        with pytest.raises(RefusedError):
            run.advance(time)


def test_fields_are_attributes():
    run = start("")
    bull = run.create("MechanicalBull", name="Ferdinand", aggressiveness=3.23, position=("1 km", 2))
    assert (bull.aggressiveness, bull.position) == (3.23, (1000, 2, 0))
    bull.aggressiveness += 1
    bull.position = np.array([1, 2, 3])
    assert run.eval("all(MechanicalBull)[0].position.z") == 3
    assert run.find("Ferdinand") == bull != "Ferdinand"
    assert (run.objects(), {bull: 1}[run.find("Ferdinand")], run.find("nobody")) == ([bull], 1, None)
    assert "meanness" in dir(bull) and "Ferdinand" in repr(bull)
    with pytest.raises(AttributeError, match="meanness"):
        _ = bull.meaness
    with pytest.raises(RefusedError, match="high"):
        bull.meanness = "huge"
    with pytest.raises(RefusedError):
        start("create MechanicalBull();").destroy(bull)
    run.destroy(bull)
    with pytest.raises(RefusedError, match="destroyed"):
        _ = bull.name


def test_lists_records_and_frames_go_in_and_come_out():
    trials = pd.DataFrame({"gap": [1.5, 2], "lane": [1, 2]})
    run = start("param trials: [{gap: m, lane: Int}];", params={"trials": trials})
    assert run.eval("trials") == [{"gap": 1.5, "lane": 1}, {"gap": 2, "lane": 2}]


def test_a_value_that_is_none_of_the_language_s_is_refused():
    circle = []
    circle.append(circle)
    run = start("type Bag { param items: [Int] = []; }")
    for items, error in [(circle, RefusedError), ([object()], TypeError), ([2**70], OverflowError)]:
        with pytest.raises(error):
            run.create("Bag", items=items)
    assert run.objects() == []


def test_python_functions_are_checked_and_called():
    engine = Engine()
    engine.register_function("drag(v: m/s, by: kg/s = 2 kg/s) -> N", lambda v, by: by / v, query=True)
    engine.register_function("describe(it: SimpleEntity) -> String", lambda it: f"{it.name} at {it.position[0]}")
    engine.register_function("wrong() -> Int", lambda: "seven")
    engine.register_function("reenter()", lambda: run.advance(1))
    run = start('let it = create SimpleEntity(name = "it");', engine)
    assert (run.eval("drag(4 m/s)"), run.eval("describe(it)")) == (0.5, "it at 0.0")
    with pytest.raises(RunTimeError, match="ZeroDivisionError") as raised:
        run.eval("drag(0 m/s)")
    assert isinstance(raised.value.__cause__, ZeroDivisionError)
    for text, error, words in [
        ("drag(1 m)", RefusedError, "m/s"),
        ('wait until describe(it) == "";', RefusedError, "describe"),
        ("wrong()", RunTimeError, "Int"),
        ("reenter();", RunTimeError, "another call"),
    ]:
        with pytest.raises(error, match=words):
            run.eval(text)


def test_events():
    run = Engine().compile("a.sdl", 'create SimpleEntity(name = "it"); wait 1 s; print("hi"); wait 9 s;').prepare()
    events = []
    run.subscribe(events.append)
    run.advance(2)
    assert events == [("created", 0, "SimpleEntity", "it"), sdl_lang.Event("printed", 1, "hi", None)]
    run.subscribe(lambda event: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        run.eval('print("again");')


def test_records_and_logs_are_frames_and_follow_a_restore():
    run = start('scenario(step = 1 s); record twice = 2 * time; every 2 s { log("laps", {at_x = (time / 1 s, 0)}); }')
    run.advance(1)
    checkpoint = run.checkpoint()
    run.advance(5)
    run.restore(checkpoint)
    for each in (run, run.fork(), checkpoint.fork()):
        each.advance(1)
        assert each.records.to_dict("list") == {"time": [0, 1, 2], "twice": [0, 2, 4]}
        assert each.logs["laps"][["time", "at_x_x"]].to_numpy().tolist() == [[0, 0], [2, 2]]


def test_a_notebook_gets_the_viewer_in_a_frame(tmp_path):
    run = start("")
    run.create("SimpleEntity", name="<b>Dobbin</b>")
    run.advance(1)
    run.view(tmp_path / "run.html")
    page = (tmp_path / "run.html").read_text()
    assert "Dobbin" in page and "<b>Dobbin" not in page
    assert html.unescape(re.fullmatch('<iframe .* srcdoc="([^"]*)"></iframe>', run._repr_html_())[1]) == page
    assert start("", journal=False)._repr_html_() is None


def test_other_threads_run_meanwhile():
    run = start("while true { wait 1 s; }")
    thread = threading.Thread(target=run.finish)
    thread.start()
    # Only this thread can end it, and only if the GIL is free while the run is in its call.
    with pytest.raises(RefusedError, match="another call"):
        while thread.is_alive():
            _ = run.time
    run.cancel()
    thread.join()
    assert run.status == "interrupted"


@pytest.mark.parametrize("call", ["program.start().finish()", "sweep(program, seeds=4, duration='1e6 h')"])
def test_ctrl_c_ends_a_long_call(call):
    host = f"""
import os, pandas, signal
from sdl_lang import Engine, sweep
# A background job starts with the signal ignored.
signal.signal(signal.SIGINT, signal.default_int_handler)
engine = Engine()
engine.register_function("ready()", lambda: os.write(1, b"ready\\n"))
program = engine.compile("a.sdl", "wait 1 s; ready(); while true {{ wait dt; }}")
try:
    {call}
except KeyboardInterrupt:
    print("stopped")
"""
    with subprocess.Popen([sys.executable, "-c", host], stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline() == "ready\n"
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=60)[0].endswith("stopped\n")
        finally:
            process.kill()


def test_the_manual_s_examples_print_what_it_says(tmp_path):
    blocks = re.findall("```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
    script = "\n".join(blocks)
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert printed.splitlines() == re.findall("# out: (.*)", script) != []
