"""The examples of the README and the manual run as written, page by page, in an empty folder.

A Python block whose first line is `# name.py` is saved under that name. A command ends with
status 0, unless a comment on it says "status 1" or "status 2".
"""

import os
import re
import shlex
import subprocess
import sys
from contextlib import redirect_stdout
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from lifebound.cli.main import main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
# These need a checkout, a cluster or PyTorch. The build and the tests of those parts run them.
ELSEWHERE = re.compile(
    r"^(make|pip|pytest|dask|git|python3 -m venv|lifebound (audit|book))\b"
    r"|--scheduler|import torch",
    re.MULTILINE,
)


def examples(page):
    """Yield each block of Python and each shell command, with its language."""
    for block in MarkdownIt().parse(page.read_text(encoding="utf-8")):
        text = block.content.replace("\\\n", " ")
        if block.info == "python":
            yield "python", block.content
        elif block.info == "console":
            yield from (("shell", line[2:]) for line in text.splitlines() if line[:2] == "$ ")
        elif block.info in ("sh", "bash"):
            lines = [text] if "<<" in text else text.splitlines()
            yield from (("shell", line) for line in lines if line.strip())


def runnable(page):
    return [(kind, text) for kind, text in examples(page) if not ELSEWHERE.search(text)]


def status_of(command):
    if command.startswith("lifebound ") and not set("|><&") & set(command):
        return main(shlex.split(command, comments=True)[1:])  # Saves starting Python again.
    if saving := re.fullmatch(r"(lifebound [^|><&]+) > ([\w.]+)", command):
        with Path(saving[2]).open("w", encoding="utf-8") as file, redirect_stdout(file):
            return status_of(saving[1])
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    return subprocess.run(["sh", "-ec", command], env=os.environ | {"PATH": path}).returncode


@pytest.mark.skipif(os.name != "posix", reason="the examples are for a POSIX shell")
@pytest.mark.filterwarnings("error::FutureWarning")
@pytest.mark.parametrize("page", list(filter(runnable, PAGES)), ids=lambda page: page.stem)
def test_the_examples_run_in_order(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for kind, text in runnable(page):
        if kind == "shell":
            promised = re.search(r"#.*status (\d)", text)
            assert status_of(text) == int(promised[1] if promised else 0), text
        elif saved := re.match(r"# (\w+\.py)\n", text):
            Path(saved[1]).write_text(text, encoding="utf-8")
        else:
            exec(text, names)


@pytest.mark.skipif(os.name != "posix", reason="the examples are for a POSIX shell")
def test_the_shell_finds_the_command():
    assert status_of("lifebound --version | grep '^lifebound [0-9]'") == 0
