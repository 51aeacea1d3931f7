"""Trials on real Dask clusters, started on loopback."""

import json
import logging
import os
import random
import threading

import dask
import psutil
import pytest
from distributed import LocalCluster
from numpy.random import default_rng

from lifebound._support import parallel as _parallel
from lifebound._support.parallel import run_each, run_trials, workers
from lifebound.cli.main import main


def start_cluster(size, **options):
    return LocalCluster(
        n_workers=size,
        threads_per_worker=1,
        host="127.0.0.1",
        protocol="tcp://",
        dashboard_address="127.0.0.1:0",
        silence_logs=logging.CRITICAL,
        **options,
    )


@pytest.fixture(scope="module")
def address():
    # A call may lose one worker, and is given up when it loses a second.
    with dask.config.set({"distributed.scheduler.allowed-failures": 1}), start_cluster(2) as local:
        yield local.scheduler_address


def test_the_toy_prints_the_same_bytes_on_every_back_end(address, capsys):
    outputs = set()
    for where in ([], ["--jobs", "2"], ["--scheduler", address]):
        assert main(["toy", "--runs", "250", "--json", *where]) == 0
        outputs.add(capsys.readouterr().out)
    assert len(outputs) == 1


def test_the_audit_gives_the_same_claims_on_a_cluster(address, small_book, capsys):
    draw = "import random; from lifebound.audit import Claims; random.seed(seed)"
    small_book.write("one", draw, 'Claims().record("x", random.random(), one_draw=True)')
    assert main(["audit", "--accept", "--json", "--scheduler", address]) == 0
    (claim,) = json.loads(capsys.readouterr().out)["claims"]
    assert claim["value"] == random.Random(0).random()


def test_a_worker_killed_in_the_middle_of_a_run_changes_no_result(address, tmp_path):
    expected = run_trials(lambda rng: rng.random(), 30, default_rng(0))
    victim, tester = tmp_path / "victim", os.getpid()

    def trial(rng):
        draw = rng.random()
        assert os.getpid() != tester
        if draw == expected[15] and not victim.exists():
            victim.touch()
            psutil.Process().kill()
        return draw

    with workers(scheduler=address):
        assert run_trials(trial, 30, default_rng(0)) == expected
    assert victim.exists()


def test_an_error_in_a_call_reaches_the_caller(address):
    with pytest.raises(ValueError, match="eleven"), workers(scheduler=address):
        run_each(int, ["10", "eleven"])


def test_a_call_that_kills_every_worker_is_an_error_and_no_hang(address):
    with pytest.raises(ConnectionError, match="gave up"), workers(scheduler=address):
        run_each(os._exit, [1])


def test_a_cluster_with_one_thread_still_does_the_work():
    with start_cluster(1, processes=False) as local, workers(scheduler=local.scheduler_address):
        assert run_each(lambda _: threading.get_ident(), [0]) != [threading.get_ident()]


def test_a_cluster_without_workers_is_named(monkeypatch):
    monkeypatch.setattr(_parallel, "CONNECT_SECONDS", 2)
    with (
        start_cluster(0) as local,
        pytest.raises(ValueError, match="has no workers"),
        workers(scheduler=local.scheduler_address),
    ):
        pass
