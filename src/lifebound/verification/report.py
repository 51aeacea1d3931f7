"""Checks as a table, as JSON and as the claims of a chapter."""

import math
from collections.abc import Sequence
from typing import Any, Protocol

import pandas as pd

from lifebound.verification.check import LARGEST, Check


class Recorder(Protocol):
    """The part of ``lifebound.audit.Claims`` that is used here."""

    def check(self, claim_id: str, holds: bool, text: str, *, about: Sequence[str]) -> None: ...

    def table(
        self,
        claim_id: str,
        frame: pd.DataFrame,
        *,
        caption: str,
        about: Sequence[str],
        sampled: bool,
        fold_after: int | None,
    ) -> None: ...


def show_checks(claims: Recorder, claim_id: str, checks: Sequence[Check], *, caption: str) -> None:
    """Show the checks as the table ``claim_id``, and record whether they passed.

    Three rows are shown and the others are folded. The first check stays first, and any that fail
    follow it. The verdict is the claim ``claim_id + ".passed"``. Both bear on the statements
    that the checks name.
    """
    if not checks:
        raise ValueError(f"{claim_id}: there are no checks to show")
    about = list(dict.fromkeys(entry for check in checks for entry in check.subject.about))
    statements = list(dict.fromkeys(check.subject.statement for check in checks))
    ordered = [checks[0], *sorted(checks[1:], key=lambda check: check.passed)]
    frame = pd.DataFrame(
        {
            "result": f"{'✓' if check.passed else '✗'} {check.verdict}",
            "version": f"{check.subject.statement}, " * (len(statements) > 1)
            + check.subject.version,
            "world": check.subject.world,
            "what happens": _finding(check),
        }
        for check in ordered
    )
    sampled = any(check.interval is not None for check in checks)
    claims.table(claim_id, frame, caption=caption, about=about, sampled=sampled, fold_after=3)
    failed = next((check for check in ordered if not check.passed), None)
    whose = ", your version" * any(check.subject.edited for check in checks)
    text = "no world that it covers breaks the bound, and each control is caught."
    text = _failure(failed) if failed else f"{'; '.join(statements)}{whose}: {text}"
    claims.check(f"{claim_id}.passed", not failed, text, about=about)


def _finding(check: Check) -> str:
    value = _value_text(check)
    if check.kind == "moment":
        return f"the proof's moment is {value} times its limit"
    if check.kind == "composition":
        if check.value >= LARGEST:
            return "it lacks a term that these results need"
        return f"these results need up to {value} times its terms"
    if check.kind == "misses":
        return f"the misses run {value} ahead of their share; the limit is {check.limit:g}"
    if check.kind == "search" and not (check.rejected and check.limit):
        return "a counterexample is found" if check.rejected else "no counterexample is found"
    how_often = f"with probability {value}"
    if check.runs is not None:
        how_often = f"in {round(check.value * check.runs):,} of {check.runs:,} runs"
    return f"violated {how_often}; δ is {check.limit:.3g}"


def _failure(check: Check) -> str:
    """Say what should have been true, and what was found."""
    subject = check.subject
    where = f"({subject.world}). Here, {_finding(check).replace('violated', 'it is violated')}."
    if subject.control is not None:
        return f"The wrong version of {subject.statement}, {subject.control}, is caught {where}"
    if check.verdict == "FAILS":
        return f"{subject.statement}, {subject.version}, holds {where}"
    return (
        f"The proof of {subject.statement} gives this version {where} "
        "The version is false, or needs another proof."
    )


def as_text(checks: Sequence[Check]) -> str:
    """Return a table for a terminal, grouped by statement, and a summary that names failures."""
    header = ("verdict", "check", "value", "limit", "version", "world")
    rows = [
        (c.verdict, c.kind, _value_text(c), f"{c.limit:.3g}", c.subject.version, c.subject.world)
        for c in checks
    ]
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]

    def line(cells: Sequence[str]) -> str:
        return "  " + "  ".join(map(str.ljust, cells, widths)).rstrip()

    lines = [line(header)]
    for statement in dict.fromkeys(check.subject.statement for check in checks):
        own = (row for row, c in zip(rows, checks, strict=True) if c.subject.statement == statement)
        lines += [statement, *map(line, own)]
    controls = sum(check.subject.control is not None for check in checks)
    failed = [check.name for check in checks if not check.passed]
    if failed:
        summary = f"{len(failed)} of {len(checks)} checks failed: {', '.join(failed)}"
    else:
        summary = (
            f"All {len(checks)} checks passed, {controls} of them controls that were rejected."
        )
    return "\n".join([*lines, "", summary])


def as_json(check: Check) -> dict[str, Any]:
    """Return the fields of a check as JSON values."""
    return {
        "name": check.name,
        "passed": check.passed,
        "statement": check.subject.statement,
        "world": check.subject.world,
        "kind": check.kind,
        "control": check.subject.control,
        "value": check.value if math.isfinite(check.value) else None,
        "limit": check.limit,
        "interval": check.interval,
        "runs": check.runs,
    }


def _value_text(check: Check) -> str:
    if check.interval is not None:
        lower, upper = check.interval
        return f"{check.value:.3g} [{lower:.3f}, {upper:.3f}]"
    if check.value >= LARGEST:
        return f"over {LARGEST:.0e}"
    # A nearly sharp moment differs from its limit in the fourth or fifth place.
    near_limit = check.kind in ("moment", "composition") and 0.1 <= check.value < 10
    return f"{check.value:.5f}" if near_limit else f"{check.value:.3g}"
