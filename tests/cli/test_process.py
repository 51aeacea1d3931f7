"""Signals, closed pipes and full disks end a command with no orphan and no traceback."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from lifebound.cli import toy
from lifebound.cli.main import main

posix = pytest.mark.skipif(os.name != "posix", reason="it needs POSIX signals and pipes")
# A command that only prints, and so starts at once.
PRINTING = """
import sys
from lifebound.cli import main, toy
toy.run = lambda arguments: print("χ" * arguments.runs, file=getattr(sys, sys.argv[1])) or 0
sys.exit(main.main(["toy", "--runs", sys.argv[2]]))
"""
# `lifebound toy` with batches that only wait, so that no process imports the learners.
WAITING = """
import sys, time, types
from lifebound._support.parallel import stream_each
from lifebound.cli.main import main

def run_toy(setting, runs, rng, progress):
    for done, _ in enumerate(stream_each(time.sleep, [0.05] * (runs // 100)), start=1):
        progress(100 * done, runs)

study = types.SimpleNamespace(ToySetting=object, check_runs=int, run_toy=run_toy)
sys.modules["lifebound.experiments.toy.study"] = study
sys.exit(main())
"""


def printing(stream="stdout", size=3, **options):
    command = [sys.executable, "-c", PRINTING, stream, str(size)]
    return subprocess.run(command, **{"stderr": subprocess.PIPE, "text": True, **options})


@posix
@pytest.mark.parametrize("stream", ["stdout", "stderr"])
@pytest.mark.parametrize("size", [3, 100_000])
def test_a_closed_pipe_ends_the_command_quietly(stream, size):
    reader, writer = os.pipe()
    os.close(reader)
    done = printing(stream, size, **{stream: writer})
    os.close(writer)
    assert (done.returncode, done.stderr or "") == (141, "")


@posix
def test_closed_standard_output_is_no_error():
    done = printing(preexec_fn=lambda: os.close(1))
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="it needs /dev/full")
@pytest.mark.parametrize("size", [3, 100_000])
def test_a_full_disk_is_named_in_one_line(size):
    with Path("/dev/full").open("w") as full:
        done = printing(size=size, stdout=full)
    assert done.returncode == 2
    assert done.stderr == "lifebound toy: [Errno 28] No space left on device\n"


def test_a_letter_that_the_output_cannot_hold_is_spelt_out():
    done = printing(size=1, stdout=subprocess.PIPE, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert (done.returncode, done.stdout) == (0, "\\u03c7\n")


def test_an_error_that_a_signal_causes_counts_as_the_signal(monkeypatch, capsys):
    def cut_short(_):
        try:
            signal.raise_signal(signal.SIGTERM)
        finally:
            raise RuntimeError("cannot join thread before it is started")

    monkeypatch.setattr(toy, "run", cut_short)
    assert (main(["toy"]), capsys.readouterr().err) == (143, "lifebound toy: interrupted\n")
    assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL


def test_running_out_of_memory_is_named(monkeypatch, capsys):
    monkeypatch.setattr(toy, "run", lambda _: bytearray(2**62))
    assert main(["toy"]) == 2
    assert "out of memory" in capsys.readouterr().err


@posix
@pytest.mark.parametrize(
    ("name", "status", "program"),
    [
        ("SIGINT", 130, ["-m", "lifebound"]),
        ("SIGTERM", 143, ["-c", WAITING]),
        ("SIGKILL", -9, ["-c", WAITING]),
    ],
    ids=["SIGINT", "SIGTERM", "SIGKILL"],
)
def test_a_signal_leaves_no_worker(name, status, program):
    with psutil.Popen(
        [sys.executable, *program, "toy", "--jobs", "2", "--runs", "1000000"],
        stderr=subprocess.PIPE,
        start_new_session=True,
    ) as process:
        said = b""
        while b"00/1000000" not in said:  # The progress bar counts a finished batch.
            more = process.stderr.read1()
            assert more, said
            said += more
        family = process.children(recursive=True)
        # A terminal sends Ctrl-C to the workers too.
        (os.killpg if name == "SIGINT" else os.kill)(process.pid, getattr(signal, name))
        # Each worker holds the pipe, which therefore ends only when the last of them has gone.
        said += process.communicate(timeout=120)[1]
    assert len(family) >= 2
    assert process.returncode == status
    assert b"Traceback" not in said
    assert name == "SIGKILL" or said.endswith(b"lifebound toy: interrupted\n")
