"""Run chapters side by side, and keep finished runs for as long as they are current."""

import hashlib
import json
import sys
from collections.abc import Mapping
from functools import cache
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

from lifebound._support.files import write_whole
from lifebound._support.parallel import stream_each
from lifebound.audit import cells, kernel
from lifebound.audit.checkout import Checkout, file_hash, library_hash
from lifebound.audit.run import Run

_LONGEST_PATH = 255


@cache
def installed_packages() -> dict[str, str]:
    """Return the version of every installed distribution."""
    found = (distribution.metadata for distribution in distributions())
    return dict(sorted((str(entry["Name"]), str(entry["Version"])) for entry in found))


def run_chapters(
    checkout: Checkout, overrides: Mapping[str, dict[str, Any]], *, reuse: bool
) -> list[Run]:
    """Run each chapter in ``overrides`` with its parameters, reporting on standard error.

    With ``reuse``, a chapter is skipped if its code, its parameters, any files that those name,
    the installed packages and the library are those of its last finished run.
    """
    digest = library_hash(checkout.library)
    environment = [sys.version, installed_packages()]
    runs: dict[str, Run] = {}
    jobs: dict[str, kernel.Job] = {}
    keys: dict[str, str] = {}
    for chapter, parameters in overrides.items():
        notebook = cells.read_page(checkout.notebook(chapter))
        settings = (cells.constants(notebook) | parameters).values()
        paths = (Path(v) for v in settings if isinstance(v, str) and len(v) < _LONGEST_PATH)
        files = [file_hash(path) for path in paths if path.is_file()]
        described = json.dumps([cells.code_cells(notebook), parameters, files, digest, environment])
        keys[chapter] = hashlib.sha256(described.encode()).hexdigest()
        if reuse and (kept := _kept(checkout, chapter, keys[chapter], notebook)):
            runs[chapter] = kept
        else:
            jobs[chapter] = kernel.Job(json.dumps(notebook), parameters, checkout.library, digest)

    _say(f"Notebooks: {len(jobs)} to run, {len(runs)} up to date")
    # Large notebooks tend to be slow, and starting them first shortens the wait for the last.
    queue = sorted(jobs.items(), key=lambda item: -len(item[1].notebook))
    try:
        for done, run in enumerate(stream_each(_run, queue, threads=True), start=1):
            outcome = "FAILED" if run.failure else f"{run.seconds:.0f} s"
            _say(f"  [{done}/{len(jobs)}] {run.chapter}: {outcome}")
            _keep(checkout, run, keys[run.chapter])
            runs[run.chapter] = run
    finally:
        kernel.stop_all()
    return [runs[chapter] for chapter in overrides]


def _run(item: tuple[str, kernel.Job]) -> Run:
    chapter, job = item
    executed, stopped = kernel.execute(job)
    try:
        notebook = json.loads(executed or "")
    except ValueError:  # It was never written, or the disk filled up.
        notebook, stopped = {"cells": [], "metadata": {}}, stopped or "it left no notebook"
    return Run(chapter, notebook, job.parameters, stopped)


def _kept(checkout: Checkout, chapter: str, key: str, notebook: cells.Notebook) -> Run | None:
    """Return the last run of this very code, with the prose that the notebook has now."""
    try:
        kept = cells.read_page(checkout.executed(chapter))
    except (FileNotFoundError, ValueError):
        return None
    if kept["metadata"].get("lifebound_key") != key:
        return None
    ran = iter(cells.code_cells(kept))
    kept["cells"] = [next(ran) if c["cell_type"] == "code" else c for c in notebook["cells"]]
    return Run(chapter, kept, reused=True)


def _keep(checkout: Checkout, run: Run, key: str) -> None:
    """Keep a finished run with the chapter's own parameters: the one that the book shows."""
    if run.overrides:
        return
    if run.failure:
        checkout.executed(run.chapter).unlink(missing_ok=True)
        return
    run.notebook["metadata"]["lifebound_key"] = key
    write_whole(checkout.executed(run.chapter), json.dumps(run.notebook))


def _say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
