"""`lifebound audit` on a small book, with real kernels."""

import csv
import errno
import hashlib
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import chdir
from pathlib import Path

import psutil
import pytest

from lifebound.audit.checkout import INSTALLED_LIBRARY
from lifebound.cli.main import main

CELL = """
from fractions import Fraction
import numpy as np, pandas as pd
from lifebound import bounds
from lifebound.audit import Claims
from lifebound.estimate import Estimate
from lifebound.experiments.style import new_figure

claims, draws = Claims(), np.random.default_rng(seed).random(runs)
bound = bounds.single_task(empirical=0.1, kl=2, m=100, delta=0.05).value
claims.record("bound", bound, about="thm-1", published=0.612, within=0.001)
claims.record("weight", Fraction(5, 2))
claims.record("mean", Estimate.of(draws))
claims.table("table", pd.DataFrame({"mean": [Estimate.of(draws)]}, index=["=1+1"]), caption="A")
figure, axes = new_figure()
axes.plot(draws[:3])
claims.figure("picture", figure, caption="Three draws.", alt="A line.", sampled=True)
"""
ONE_CLAIM = '{"format": 1, "claims": {"a": {"chapter": "one", %s}}}'


@pytest.fixture(scope="module")
def original(tmp_path_factory, make_small_book):
    book = make_small_book(tmp_path_factory.mktemp("accepted"))
    book.write("one", CELL)
    (book.root / "README.md").write_text('[0.61](claims.json "bound") ![A](a.svg "picture")')
    with chdir(book.root):
        assert main(["audit", "--accept"]) == 0
    return book.root


@pytest.fixture
def book(original, small_book):
    shutil.copytree(original, small_book.root, dirs_exist_ok=True)
    return small_book


@pytest.fixture
def audit(capsys):
    def run(*words):
        status = main(["audit", "--json", *words])
        printed = capsys.readouterr()
        report = json.loads(printed.out)
        return status, {c["id"]: c["status"] for c in report["claims"]}, report, printed.err

    return run


def edit_claims(change):
    stored = json.loads(Path("claims.json").read_bytes())
    change(stored["claims"])
    Path("claims.json").write_text(json.dumps(stored))


def test_a_clean_rerun_gives_the_same_values_and_leaves_an_archive(book, audit):
    before = Path("claims.json").read_bytes()
    status, statuses, report, _ = audit("--output", "kept")
    assert (status, set(statuses.values())) == (0, {"ok"})
    assert all(claim["value"] == claim["expected"] for claim in report["claims"])
    assert not report["chapters"][0]["reused"]
    assert report["statements"][0]["verdict"] == "reproduced"
    assert Path("claims.json").read_bytes() == before

    hashes = json.loads(Path("kept/report.json").read_bytes())["file_hashes"]
    names = [
        "figures/picture.pdf",
        "figures/picture.svg",
        "notebooks/one.ipynb",
        "tables/table.csv",
        "notebooks/one.html",
        "mathjax.js",
    ]
    assert hashes == {n: hashlib.sha256(Path("kept", n).read_bytes()).hexdigest() for n in names}
    assert "audit: passed" in Path("kept/report.html").read_text(encoding="utf-8")
    header, row = csv.reader(Path("kept", names[3]).read_text(encoding="utf-8-sig").splitlines())
    assert (header, row[0]) == (["", "mean", "mean (standard error)"], "'=1+1")


def test_a_changed_constant_in_the_library_goes_red(book, audit):
    shutil.copytree(INSTALLED_LIBRARY, "src/lifebound")
    assert audit("--reuse")[2]["chapters"][0]["reused"]
    path = Path("src/lifebound/bounds/single.py")
    source = path.read_text(encoding="utf-8")
    path.write_text(source.replace("(8 * math.sqrt(m))", "(9 * math.sqrt(m))"), encoding="utf-8")
    status, statuses, _, said = audit("--reuse")
    assert (status, statuses["bound"], statuses["mean"]) == (1, "drifted", "ok")
    assert "bound in chapter one: got 0.5773984243, expected 0.6120732274" in said


@pytest.mark.parametrize(
    ("change", "claim", "expected"),
    [
        (lambda claims: claims["mean"].update(value=0.6), "mean", "drifted"),
        (lambda claims: claims["weight"].update(value="7/3"), "weight", "drifted"),
        (lambda claims: claims["picture"]["value"]["panel 1 line 1 y"].pop(), "picture", "drifted"),
        (lambda claims: claims["bound"].update(published=0.6121), "bound", "drifted"),
        (lambda claims: claims["bound"].update(within=0.5), "bound", "drifted"),
        (lambda claims: claims["bound"].update(calibrated=True), "bound", "drifted"),
        (lambda claims: claims["bound"].update(consistent=True), "bound", "drifted"),
        (lambda claims: claims["bound"].update(finding="corrects"), "bound", "drifted"),
        (lambda claims: claims["bound"].pop("about"), "bound", "drifted"),
        (lambda claims: claims["mean"].update(runs=4000), "mean", "drifted"),
        (lambda claims: claims["table"].update(text="B"), "table", "drifted"),
        (lambda claims: claims.pop("mean"), "mean", "new"),
        (lambda claims: claims.update(gone=claims["mean"]), "gone", "vanished"),
    ],
)
def test_an_edited_claims_file_goes_red(book, audit, change, claim, expected):
    edit_claims(change)
    status, statuses, _, _ = audit("--reuse")
    assert (status, statuses.pop(claim), set(statuses.values())) == (1, expected, {"ok"})


def test_a_raising_cell_goes_red_without_hiding_other_chapters(book, audit):
    book.write("two", "x = 1", "x / 0")
    before = Path("claims.json").read_bytes()
    status, statuses, report, said = audit("--reuse", "--accept")
    assert (status, set(statuses.values()), report["accepted"]) == (1, {"ok"}, False)
    assert "chapter two, code cell 3 raised ZeroDivisionError" in said
    assert "Traceback" in said
    assert Path("claims.json").read_bytes() == before
    assert not Path("_build/executed/two.ipynb").exists()


def test_other_seeds_and_sizes_are_compared_by_standard_errors(book, audit):
    kept = Path("_build/executed/one.ipynb").read_bytes()
    status, statuses, report, said = audit("--seed", "1", "-p", "runs", "4000")
    mean = next(claim for claim in report["claims"] if claim["id"] == "mean")
    assert (status, statuses["mean"], statuses["picture"]) == (0, "ok", "not compared")
    assert mean["value"] != mean["expected"]
    assert mean["se"] == pytest.approx((1 / 12 / 4000) ** 0.5, rel=0.05)
    assert report["chapters"][0]["seed"] == 1
    assert Path("_build/executed/one.ipynb").read_bytes() == kept
    assert "Seed: 1\nOverridden: runs = 4000, seed = 1" in said
    assert "Audit passed (another seed or parameters)" in said


def test_accepting_one_chapter_shows_the_change_and_keeps_the_others(book, audit):
    edit_claims(lambda c: c.update(far={"chapter": "two", "value": 1}, mean=c["weight"]))
    status, _, _, said = audit("one", "--reuse", "--accept")
    stored = json.loads(Path("claims.json").read_bytes())["claims"]
    assert (status, stored["far"]["value"]) == (0, 1)
    assert stored["mean"]["value"] == pytest.approx(0.5, abs=0.06)
    assert "drifted: mean" in said


def test_a_stale_readme_goes_red(book, audit):
    Path("README.md").write_text('[0.62](claims.json "bound") ![A](b.svg "picture")')
    status, _, report, _ = audit("--reuse")
    assert (status, len(report["faults"])) == (1, 2)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["tow"], "no chapter 'tow'; the chapters are one"),
        (["-p", "rnus", "5"], "no audited notebook has a parameter 'rnus'"),
        (["--seed", "-1"], "the seed must be"),
        (["-p", "seed", "1", "--seed", "2"], "seed is given twice"),
        (["-p", "runs", "many"], "runs is a finite number"),
        (["--accept", "--seed", "1"], "takes no --seed"),
        (["--expected", "none.json"], "none.json does not exist"),
        (["--output", "chapters"], "is not an empty folder"),
    ],
)
def test_bad_options_are_named(book, capsys, words, message):
    assert main(["audit", *words]) == 2
    assert message in capsys.readouterr().err


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"format": 1, "cla', "not JSON"),
        ("[]", "is not a lifebound claims file"),
        ('{"format": 2, "claims": {}}', "format 2, which is newer"),
        ('{"format": 1}', "is not a lifebound claims file"),
        ('{"format": 1, "claims": {"a": 3}}', "claims.a: "),
        ('{"format": 1, "claims": {"a": {"value": 3}}}', 'needs a "value" and a "chapter"'),
        (ONE_CLAIM % '"value": 1, "se": "x"', "claims.a.se: "),
        (ONE_CLAIM % '"value": 1, "se": Infinity', "Out of range"),
        (ONE_CLAIM % '"value": 1e999', "Out of range"),
        (ONE_CLAIM % f'"value": {10**400}', "not finite"),
        (ONE_CLAIM % '"value": 1, "within": NaN', "Out of range"),
        (ONE_CLAIM % '"kind": "table", "value": {"rows": [[{"mean": 1, "se": -1}]]}', "negative"),
        (ONE_CLAIM % '"value": [1], "published": 1, "within": 1', "neither a number nor text"),
        (ONE_CLAIM % '"kind": "check", "value": true, "finding": "likes"', "claims.a.finding"),
        ('{"format": 1, "claims": {}, "accepted_on": {"one": 3}}', "accepted_on.one"),
    ],
)
def test_a_broken_claims_file_is_named_and_left_alone(book, capsys, text, message):
    Path("claims.json").write_text(text)
    assert main(["audit", "--accept"]) == 2
    assert message in capsys.readouterr().err
    assert Path("claims.json").read_text() == text


def test_a_disk_that_fills_up_leaves_no_part_of_an_archive(book, capsys, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", full)
    assert main(["audit", "--reuse", "--output", "reports/kept"]) == 2
    assert "No space left" in capsys.readouterr().err
    assert not list(Path("reports").iterdir())


def test_outside_a_checkout(tmp_path, capsys):
    with chdir(tmp_path):
        assert main(["audit"]) == 2
    assert "not inside a checkout" in capsys.readouterr().err


def wait_for(condition):
    for _ in range(2400):
        if condition():
            return
        time.sleep(0.05)
    raise AssertionError("it never happened")


@pytest.mark.skipif(os.name != "posix", reason="it needs POSIX signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_an_interrupted_audit_leaves_no_kernel_and_no_result(book, name):
    blow = getattr(signal, name)
    mark = book.root / "pid"
    announce = f"import os, pathlib, time; pathlib.Path({str(mark)!r}).write_text(str(os.getpid()))"
    book.write("two", announce, "time.sleep(300)")
    before = Path("claims.json").read_bytes()
    command = [
        sys.executable,
        "-m",
        "lifebound",
        "audit",
        "--accept",
        "--reuse",
        "--output",
        "kept",
    ]
    with subprocess.Popen(command) as process:
        wait_for(lambda: mark.exists() and mark.read_text())
        kernel = psutil.Process(int(mark.read_text()))
        workplace = Path(kernel.cwd())
        process.send_signal(blow)
    if name != "SIGKILL":
        assert (process.returncode, kernel.is_running()) == (128 + blow, False)
    wait_for(lambda: not kernel.is_running() and not workplace.exists())
    assert Path("claims.json").read_bytes() == before
    assert not Path("_build/executed/two.ipynb").exists()
    assert not Path("kept").exists()
