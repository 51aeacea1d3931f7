"""The real configuration and extension, on a small book."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

from lifebound.audit import kernel
from lifebound.book import hosting
from lifebound.cli.main import main

PROSE = """# One

:::{prf:theorem} A title
:label: thm-7
$$ a = b $$ (eq-B2)
:::

By {prf:ref}`thm-7` and {eq}`eq-B2` it is {eval}`claims["x"]`.
"""
RECORD = 'from lifebound.audit import Claims; Claims().record("x", 0.25, format=".1%")'


@pytest.fixture
def book(small_book, project, monkeypatch):
    for name in ("GITHUB_REPOSITORY", "LIFEBOUND_REPOSITORY", "LIFEBOUND_BRANCH"):
        monkeypatch.delenv(name, raising=False)
    Path("_config.yml").write_bytes((project / "_config.yml").read_bytes())
    Path("chapters/refs.bib").touch()
    return small_book


def page():
    return BeautifulSoup(Path("_build/html/chapters/one.html").read_bytes(), "html.parser")


def addresses():
    return {link["href"] for link in page().select("a[href^=http]")}


def test_plain_jupyter_book_runs_the_notebook_and_the_buttons_follow_the_environment(
    book, monkeypatch
):
    book.write("one", RECORD, prose=PROSE)
    subprocess.run([Path(sys.executable).with_name("jupyter-book"), "build", "-W", "."], check=True)
    assert "By Theorem 7 and (B2) it is 25.0%." in page().get_text()
    assert addresses() == set()
    record = page().find(id=page().select_one("a.traced")["href"][1:]).get_text(" ")
    assert all(fact in record for fact in ("25.0%", "seed = 0", "runs = 400", "not in a git"))

    monkeypatch.setenv("LIFEBOUND_REPOSITORY", "https://github.com/OWNER/NAME.git")
    assert main(["book"]) == 0
    assert addresses() == {
        "https://github.com/OWNER/NAME",
        "https://github.com/OWNER/NAME/blob/main/chapters/one.ipynb?plain=1",
        "https://mybinder.org/v2/gh/OWNER/NAME/main?urlpath=lab/tree/chapters/one.ipynb",
        "https://colab.research.google.com/github/OWNER/NAME/blob/notebooks/chapters/one.ipynb",
    }
    cells = json.loads(Path("_build/html/_sources/chapters/one.ipynb").read_bytes())["cells"]
    text = "".join("".join(cell["source"]) for cell in cells)
    assert "git+https://github.com/OWNER/NAME@main" in text
    assert "By [Theorem 7](#Theorem-7) and [(B2)](#Theorem-7) it is 25.0%." in text
    assert "[Contents](https://owner.github.io/NAME/)" in text
    assert "x = 25.0%" in json.dumps([cell.get("outputs") for cell in cells])

    written = Path("_build/html/chapters/one.html").stat().st_mtime_ns
    assert main(["book"]) == 0
    assert Path("_build/html/chapters/one.html").stat().st_mtime_ns == written


def test_a_raising_cell_fails_the_build_both_times(book, capsys, monkeypatch):
    book.write("one", "1 / 0")
    execute, results = kernel.execute, {}

    def once(job):
        if job.notebook not in results:
            results[job.notebook] = execute(job)
        return results[job.notebook]

    monkeypatch.setattr(kernel, "execute", once)
    for _ in range(2):
        assert main(["book"]) == 1
        assert "chapter one, code cell 2 raised ZeroDivisionError" in capsys.readouterr().err


def test_a_warning_fails_the_build_both_times(book, capfd, monkeypatch):
    monkeypatch.setattr(kernel, "execute", lambda job: (job.notebook, ""))  # No cell has output.
    book.write("one", prose=PROSE)
    for _ in range(2):
        assert main(["book"]) == 1
        assert "no cell records the claim 'x'" in capfd.readouterr().err


def test_an_address_that_is_not_a_repository_is_refused(monkeypatch):
    monkeypatch.setenv("LIFEBOUND_REPOSITORY", 'https://github.com/a/b"; rm')
    with pytest.raises(Exception, match="must be https"):
        hosting.repository()
