"""Time the book, the tests and ``--help`` as a reader meets them.

The committed sources are cloned into an empty folder, so that no notebook has run and no kernel is
compiled. They use this environment's packages: installing those is not timed. Times are wall times.
Memory is the largest sum of resident memory over all the processes, sampled five times a second.
The tests run twice: before the book is built, and after, when the browser tests join in.
"""

import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from lifebound.audit.run import Run

ROOT = Path(__file__).resolve().parents[1]
PYTEST = ["pytest", "-n", "auto", "--maxprocesses", "4", "--dist", "loadfile", "-q"]
PYTEST += ["--no-loadscope-reorder"]
PARTS = {
    "the paper": ["preliminaries", "dependent_tasks", "changing_environments", "toy_example"],
    "exploration": [
        "luckiness_and_indifference",
        "active_learning",
        "contextual_bandits",
        "lifelong_exploration",
    ],
}


def resident(process):
    total = 0
    with suppress(psutil.Error):
        for member in [process, *process.children(recursive=True)]:
            with suppress(psutil.Error):
                total += member.memory_info().rss
    return total


def measure(title, clone, *words):
    environment = os.environ | {"PYTHONPATH": str(clone / "src")}
    log = clone.parent / "log.txt"
    with log.open("w") as output:
        began, peak = time.perf_counter(), 0
        command = [sys.executable, "-m", *words]
        process = psutil.Popen(command, cwd=clone, env=environment, stdout=output, stderr=output)
        while process.poll() is None:
            peak = max(peak, resident(process))
            with suppress(psutil.TimeoutExpired):
                process.wait(timeout=0.2)
    assert process.wait() == 0, log.read_text()
    print(f"{title:<34}{time.perf_counter() - began:8.2f} s{peak / 1e9:6.1f} GB", flush=True)


def main():
    with TemporaryDirectory() as name:
        cold, other = Path(name) / "cold", Path(name) / "other"
        for clone in (cold, other):
            subprocess.run(["git", "clone", "--quiet", ROOT, clone], check=True)
        measure("the whole book, cold", cold, "lifebound", "book")
        measure("the book, nothing changed", cold, "lifebound", "book")
        executed = (cold / "_build" / "executed").glob("*.ipynb")
        runs = {path.stem: Run(path.stem, json.loads(path.read_bytes())) for path in executed}
        print(
            f"{'the slowest cell':<34}{max(r.slowest_cell_seconds for r in runs.values()):8.2f} s"
        )
        for part, chapters in PARTS.items():
            print(f"{part + ', end to end':<34}{sum(runs[c].seconds for c in chapters):8.2f} s")
        measure("lifebound --help", cold, "lifebound", "--help")
        measure("lifebound verify", cold, "lifebound", "verify")
        measure("the tests, cold", other, *PYTEST)
        measure("the tests, with the built site", cold, *PYTEST)


if __name__ == "__main__":
    main()
