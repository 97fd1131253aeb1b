import io
import os
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest
from sdl_lang import Engine, RefusedError, sweep

EXAMPLES = Path(__file__).parents[3] / "examples"


def test_the_table_is_the_command_s():
    script = EXAMPLES / "cut_in_study.sdl"
    options = ["--quiet", "--vary=ttc=0.2s,2s", "--samples=3", "--seeds=2", "--seed=5"]
    command = [os.environ["SDL_BINARY"], "sweep", script, *options]
    table = subprocess.run(command, capture_output=True, check=False).stdout
    frame = sweep(Engine().compile_file(script), vary={"ttc": [0.2, "2 s"]}, samples=3, seeds=2, seed=5)
    assert set(frame.verdict) == {"pass", "fail"}
    pd.testing.assert_frame_equal(frame, pd.read_csv(io.BytesIO(table)), check_dtype=False)


def test_an_error_is_its_row_s_verdict_and_a_wrong_plan_is_refused():
    program = Engine().compile("a.sdl", "param index = 0; print([1][index]);")
    assert list(sweep(program, vary={"index": range(2)}).verdict) == ["pass", "error"]
    with pytest.raises(RefusedError, match="`index`"):
        sweep(program, vary={"indx": [1]})
    with pytest.raises(TypeError, match="list of values"):
        sweep(program, vary={"index": "1,2"})


def test_workers_get_the_sources_the_data_and_the_functions(client, tmp_path):
    (folder := tmp_path / "study").mkdir()
    shutil.copy(EXAMPLES / "maps/crossroads.xodr", folder)
    (folder / "part.sdl").write_text("param width = 1.0 in 0..=9;")
    (folder / "main.sdl").write_text(
        'use "part.sdl"; create RoadNetwork(file = "crossroads.xodr"); record area = square(width); wait 1 s;'
    )
    engine = Engine(allow_files=True)
    engine.register_function("square(x: Float) -> Float", lambda x: x * x, query=True)
    program = engine.compile_file(folder / "main.sdl")
    local = sweep(program, samples=20)
    assert set(local.verdict) == {"pass"}

    # The workers share this disk, so it is taken away once the sweep has read it.
    class Remote:
        def __getattr__(self, name):
            shutil.rmtree(folder, ignore_errors=True)
            return getattr(client, name)

    pd.testing.assert_frame_equal(sweep(program, samples=20, client=Remote()), local)
    assert not folder.exists()


def test_a_worker_may_stop_half_way(client, tmp_path):
    reached = tmp_path / "reached"
    go_on = tmp_path / "go_on"

    def pause(row):
        if row == 32 and not go_on.exists():
            (tmp_path / "pid").write_text(str(os.getpid()))
            (tmp_path / "pid").rename(reached)
            time.sleep(60)

    engine = Engine()
    engine.register_function("pause(row: Int)", pause)
    program = engine.compile("a.sdl", "param row = 0; pause(row); let x = uniform(0.0, 1.0); record drawn = x + row;")
    with ThreadPoolExecutor() as threads:
        frame = threads.submit(sweep, program, vary={"row": range(64)}, client=client)
        while not (reached.exists() or frame.done()):
            time.sleep(0.01)
        go_on.touch()
        os.kill(int(reached.read_text()), 9)
        pd.testing.assert_frame_equal(frame.result(), sweep(program, vary={"row": range(64)}))
