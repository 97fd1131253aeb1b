import fcntl

import pandas as pd
import pytest
from sdl_lang import Engine, RefusedError, sweep

STUDY = """
    param gap = 5 m in 1 m..=9 m;
    param laps = 1 in 0..=3;
    param wet = false in [false, true];
    require(gap < 6 m);
    let luck = uniform(0, 1);
    record drawn = luck;
    expect gap > 3 m, "-near,\\n{laps}";
"""


@pytest.fixture
def program():
    return Engine().compile("a.sdl", STUDY)


def test_cases_come_from_a_file_a_frame_or_dicts(program, tmp_path):
    (tmp_path / "cases.csv").write_text("Gap [cm];Laps\n200;\n400;3\n")
    dicts = [{"gap": "2 m"}, {"gap": 4, "laps": 3}]
    for cases in [tmp_path / "cases.csv", dicts, pd.DataFrame(dicts)]:
        assert sweep(program, cases=cases)[["gap", "laps"]].values.tolist() == [[2, 1], [4, 3]]
    with pytest.raises(RefusedError, match="did you mean `laps`"):
        sweep(program, cases=[{"lapse": 1}])
    with pytest.raises(RefusedError, match="no value"):
        sweep(program, cases=[])
    with pytest.raises(TypeError, match="a dict for each case"):
        sweep(program, cases={"laps": [1]})


def test_failing_rows_repeat_as_cases(program):
    table = sweep(program, samples=30)
    failed = table[table.verdict == "fail"].reset_index(drop=True)
    pd.testing.assert_frame_equal(sweep(program, cases=failed), failed)


def test_samples_are_drawn_again_and_give_a_share(program):
    table = sweep(program, samples=30)
    assert set(table.verdict) == {"pass", "fail"} and table.attrs["discarded_draws"] > 0
    assert table.attrs["failure_shares"][0]["share"] == (table.verdict == "fail").mean()
    [share] = sweep(program, vary={"gap": [4]}, samples=10).attrs["failure_shares"]
    assert share["point"] == {"gap": 4} and share["interval"] == pytest.approx((0, 0.27753), abs=1e-5)
    with pytest.raises(RefusedError, match="`require` at a.sdl:5"):
        sweep(program, params={"gap": 7}, samples=10, jobs=1)


def test_a_file_is_resumed_here_and_on_a_cluster(program, tmp_path, client):
    path = tmp_path / "table.csv"
    plan = {"cases": [{"laps": 0}, {"laps": 2, "seed": 4}], "samples": 15}
    whole = sweep(program, **plan, resume=path)
    written = path.read_bytes()
    for where in [None, client]:
        path.write_bytes(written[: len(written) // 2])
        resumed = sweep(program, **plan, resume=path, client=where)
        pd.testing.assert_frame_equal(resumed, whole)
        assert resumed.attrs == whole.attrs and path.read_bytes() == written
    with pytest.raises(RefusedError, match="another study"):
        sweep(program, **plan, seed=9, resume=path)
    with path.open() as held, pytest.raises(RefusedError, match="still writing"):
        fcntl.flock(held, fcntl.LOCK_EX)
        sweep(program, **plan, resume=path)
    assert path.read_bytes() == written


def test_a_search_gives_its_simplest_failure():
    script = "param a = 0 m in 0 m..=9 m; param b = 1 in 0..=9; expect abs(a - 7 m) > 1 mm;"
    program = Engine().compile("a.sdl", script)
    table = sweep(program, falsify=500)
    found = table.attrs["found"]
    assert found["params"] == {"a": 7.0}
    assert table.verdict[found["row"]] == "fail"
    run = program.start(params=found["params"], margin=True)
    run.finish()
    assert run.margin == table.margin[found["row"]] == -0.001
