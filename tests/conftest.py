"""What all tests share: one thread each, and a book of a few cells to audit and build."""

import gc
import json
import os
import runpy
import signal
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
# Tests run side by side, a process to a core, so more threads would only compete.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# A background job ignores Ctrl-C, and so would its children. The tests of it would never end.
signal.signal(signal.SIGINT, signal.default_int_handler)
# Containers often forbid bytecode. Each process that a test starts would compile the library anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
# This process and those that it starts all run the same few lines first.
STARTUP = ROOT / "tests" / "startup"
runpy.run_path(str(STARTUP / "sitecustomize.py"))
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(STARTUP), os.getenv("PYTHONPATH")]))


def pytest_collection_finish():
    gc.freeze()  # The modules and the tests stay to the end, so the collector need not visit them.


class SmallBook:
    def __init__(self, root):
        self.root = root
        (root / "chapters").mkdir(parents=True, exist_ok=True)
        (root / "_toc.yml").write_text("format: jb-book\nroot: chapters/one\n")
        statement = '[paper]\nthm-1 = { place = "Theorem 1", says = "A bound." }\n'
        (root / "chapters" / "statements.toml").write_text(statement)

    def write(self, chapter, *code, prose="# A chapter"):
        cells = [{"cell_type": "markdown", "source": prose, "metadata": {}}]
        for source in ("seed = 0\nruns = 400", *code):
            tags = ["parameters"] if len(cells) == 1 else []
            cell = {"cell_type": "code", "source": source, "metadata": {"tags": tags}}
            cells.append(cell | {"outputs": [], "execution_count": None})
        kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
        notebook = {
            "cells": [cell | {"id": f"cell-{i}"} for i, cell in enumerate(cells)],
            "metadata": {"kernelspec": kernel},
            "nbformat": 4,
            "nbformat_minor": 5,
        }
        (self.root / "chapters" / f"{chapter}.ipynb").write_text(json.dumps(notebook))


@pytest.fixture(scope="session")
def make_small_book():
    return SmallBook


@pytest.fixture
def small_book(tmp_path, monkeypatch):
    book = SmallBook(tmp_path / "book")
    monkeypatch.chdir(book.root)
    return book


@pytest.fixture(scope="session")
def project():
    """The root of this checkout."""
    return ROOT


@pytest.fixture(scope="session")
def breaking_edits():
    """For each of the paper's statements: its chapter, and the edit that its cell suggests."""
    no_task_kl, no_links = (" + mean_task_kl", ""), ("= cover_weight, cover_size", "= 1, 1")
    return {
        "theorem_1": ("preliminaries", ("+ 1 / 8", "+ 1 / 9")),
        "theorem_2": ("dependent_tasks", no_task_kl),
        "theorem_3": ("dependent_tasks", no_links),
        "theorem_4": ("dependent_tasks", no_links),
        "theorem_5": ("changing_environments", no_task_kl),
        "lemma_1": ("changing_environments", ("(2 *", "(8 *")),
        "theorem_6": ("changing_environments", ("+ 1 / 2", "+ 1 / 8")),
        "theorem_7": ("changing_environments", no_task_kl),
    }
