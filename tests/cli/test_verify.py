import json
from functools import wraps
from types import SimpleNamespace

import pytest

from lifebound import bounds
from lifebound.cli.main import main
from lifebound.verification import checker, daily_looks, suite


@pytest.fixture
def paper_only(monkeypatch):
    """Leave out the slower checks, which no size changes: the book's own, and the searches."""

    def unsearched(*options):
        return [
            (title, lambda run=run: [check for check in run() if check.kind != "search"])
            for title, run in suite.paper_checks(*options)
        ]

    monkeypatch.setattr(checker, "search", lambda *_, **__: SimpleNamespace(counterexample=None))
    monkeypatch.setattr(suite, "all_checks", unsearched)


def report(capsys, *options):
    status = main(["verify", "--json", *options])
    return status, json.loads(capsys.readouterr().out)


def test_everything_passes(capsys):
    status, result = report(capsys)
    names = [check["name"] for check in result["checks"]]
    assert status == 0
    assert result["passed"] is True
    assert all(check["passed"] is True for check in result["checks"])
    assert len(set(names)) == len(names)
    assert {name.split(".")[0] for name in names} >= {"lem-1", *(f"thm-{i}" for i in range(1, 8))}
    methods = ("sharp", "tight", "joint")
    assert {f"{method}.thm-{i}.search" for method in methods for i in (4, 7)} <= set(names)
    printed = {"joint.sizes", "betting.groups", "thm-M2.even", "thm-M3.opponent", "thm-M4.steady"}
    assert printed <= {name.rpartition(".")[0] for name in names}


def test_a_wrong_constant_gives_status_1_and_is_named(capsys, monkeypatch):
    # Theorem 1, and after it one that passes.
    monkeypatch.setattr(suite, "all_checks", lambda *options: suite.paper_checks(*options)[:2])
    real = bounds.single_task
    wrong = wraps(real)(lambda **given: SimpleNamespace(value=real(**given).value - 0.01))
    monkeypatch.setattr(bounds, "single_task", wrong)
    assert main(["verify"]) == 1
    output = capsys.readouterr().out
    assert "FAILS" in output
    assert "thm-1.coins.moment" in output.splitlines()[-1]


def test_the_seed_fixes_the_result(capsys, monkeypatch):
    def sampled(n, m, delta, graph, rng):
        return [("alarm", lambda: daily_looks.check_alarm(delta=0.5, runs=50, days=50, rng=rng))]

    monkeypatch.setattr(suite, "all_checks", sampled)
    first, again, other = (report(capsys, "--seed", seed)[1]["checks"] for seed in "112")
    assert first == again
    assert first != other


def test_sizes_and_a_graph_file_reach_the_checks(capsys, tmp_path, paper_only):
    path = tmp_path / "graph.txt"
    path.write_text("# a triangle and a loner\na b c\n\nb c\n  \nd\n")
    status, result = report(capsys, "-n", "7", "-m", "3", "--delta", "0.2", "--graph", str(path))
    checks = {check["name"]: check for check in result["checks"]}
    assert status == 0
    assert checks["thm-4.own.frequency"]["world"] == "4 tasks, 3 edges, m=3"
    assert checks["thm-7.own.frequency"]["world"].endswith("n=7, m=3")
    assert checks["thm-7.own.frequency"]["limit"] == 0.2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--seed", "-1"], "--seed"),
        (["--delta", "nan"], "delta"),
        (["-m", "0"], "m must be"),
        (["-n", "2"], "n must be"),
        (["-n", "1000000000"], "1,000,000,000"),
        (["--setting", "sequence"], "give --bound too"),
        (["--step", "within"], "give --bound too"),
        (["--bound", "mine.py:f", "--delta", "0.1"], "leave out delta"),
        (["--bound", "mine.py"], "FILE.py:NAME"),
        (["--bound", "no-such.py:f"], "no file no-such.py"),
        (["--graph", "no-such-file"], "no-such-file"),
    ],
)
def test_bad_input_gives_status_2(capsys, paper_only, options, message):
    assert main(["verify", *options]) == 2
    captured = capsys.readouterr()
    assert captured.out == ""
    assert message in captured.err.splitlines()[-1]


MINE = """
from math import log, sqrt

print("loading")

def naive(empirical, hyper_kl, mean_task_kl, n, m, delta):
    price = hyper_kl + log(1 / delta)
    return empirical + (price + 1 / 8) / sqrt(n) + (mean_task_kl + price / n + 1 / 8) / sqrt(m)

def broken(empirical):
    return log(empirical - 2)

if __name__ == "__main__":
    raise SystemExit("run as a script")
"""


@pytest.fixture
def mine(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)  # So that the path is restored afterwards.
    (tmp_path / "mine.py").write_text(MINE)
    return tmp_path / "mine.py"


def test_a_bound_that_ignores_dependence_is_refuted(capsys, mine):
    status, result = report(capsys, "--bound", f"{mine}:naive")
    found = result["counterexample"]
    assert (status, result["refuted"]) == (1, True)
    assert found["probability"] > found["delta"]
    assert found["world"]["copies"] > 1


def test_the_same_bound_survives_on_independent_tasks(capsys, mine):
    options = ("--bound", f"{mine}:naive", "--setting", "independent")
    status, result = report(capsys, *options)
    assert (status, result["refuted"], result["counterexample"]) == (0, False, None)
    assert main(["verify", *options]) == 0
    assert "no proof" in capsys.readouterr().out


def test_a_step_is_tested_and_a_library_bound_brings_its_own(capsys, mine):
    _, result = report(capsys, "--bound", f"{mine}:naive", "--step", "within")
    assert (result["refuted"], result["function"], result["step"]) == (False, "naive", "within")
    mine.write_text("from lifebound.bounds import single_task")
    status, result = report(capsys, "--bound", f"{mine}:single_task")
    assert (status, result["setting"]) == (0, "single")


@pytest.mark.parametrize(
    ("source", "name", "message"),
    [
        (MINE, "broken", "the bound raised ValueError"),
        (MINE, "niave", "no function niave; it defines naive, broken"),
        ("def f(:", "f", "raised SyntaxError"),
        ("raise SystemExit(0)", "f", "raised SystemExit"),
    ],
)
def test_a_faulty_file_gives_status_2(capsys, mine, source, name, message):
    mine.write_text(source)
    assert main(["verify", "--bound", f"{mine}:{name}"]) == 2
    captured = capsys.readouterr()
    assert captured.out == ""
    assert message in captured.err
